//! `pmctop stat`

use std::ops::ControlFlow;
use std::process::ExitCode;

use anyhow::{Context, Result};
use pmctop_core::derive::{Frame, Grouping, Level, Totals};
use pmctop_core::output::Format;
use pmctop_core::plan::Target;
use pmctop_core::sample::Sample;
use pmctop_core::sampler::Update;
use pmctop_core::verdict::Verdicts;
use pmctop_drivers::interruption;
use pmctop_drivers::os::Held;

use crate::launch::{CommandLine, Counting, Ended};
use crate::options::{CountOptions, OutputOptions, SourceOptions, offer_replay};
use crate::printer::{Intervals, Printer};
use crate::replay::Replaying;
use crate::session::Session;
use crate::shutdown;
use crate::sink::{Sink, tell};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pmctop stat -- make -j8
  pmctop stat -r 10 -e instructions,branch-misses -- ./bench
  sudo pmctop stat --by process -n 3
  sudo pmctop stat -G system.slice/postgresql.service --by machine
  sudo pmctop stat --view l3 --by l3 -n 5
  sudo pmctop stat -M ipc,branch_mpki -I 100 --format csv -o run.csv
  pmctop stat --demo haswell -e cycles:u,r01c2 -n 1 --format json")]
#[command(mut_arg("replay", offer_replay))]
pub struct Stat {
    #[command(flatten)]
    pub count: CountOptions,
    #[command(flatten)]
    pub output: OutputOptions,
    #[command(flatten)]
    pub source: SourceOptions,
    #[command(flatten)]
    pub command: CommandLine,
    /// Run CMD this many times, and give means with 95% confidence intervals
    #[arg(short, long, value_name = "N", requires = "words", conflicts_with_all = ["interval", "count"],
        value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub repeat: Option<u32>,
}

impl Stat {
    pub fn run(self) -> Result<ExitCode> {
        if let Some(path) = self
            .source
            .replay
            .as_deref()
            .filter(|_| !self.command.is_given())
        {
            let replaying = Replaying::open(path, &self.count, &self.source, &self.output)?;
            replaying.plan.notes.iter().for_each(tell);
            let level = self.count.level_for(&replaying.plan.target);
            return self.print(level, |consume| replaying.run(self.output.format, consume));
        }
        let held = self
            .command
            .is_given()
            .then(|| self.command.hold())
            .transpose()?;
        let session = Session::open(&self.source)?.ignoring_controls();
        if let Some(held) = held {
            return self
                .run_command(held, &session)
                .map(|ended| ended.status.into());
        }
        shutdown::end_on_signals()?;
        let sampler = session.sampler(&self.count)?;
        sampler.plan().notes.iter().for_each(tell);
        self.print(self.count.level(), |consume| sampler.run(consume))
    }

    fn printer(&self) -> Result<Printer> {
        if self.command.is_given() && self.output.format == Format::Html {
            // The page is written on the way out.
            shutdown::fail_on_signals()?;
        }
        let open = if self.command.is_given() {
            Sink::beside_command
        } else {
            Sink::open
        };
        Ok(Printer::new(
            open(self.output.output.as_deref())?,
            self.output.format,
        ))
    }

    /// Prints a frame for each interval of the samples that `feed` gives.
    fn print(
        &self,
        level: Level,
        feed: impl FnOnce(&mut dyn FnMut(Update) -> ControlFlow<()>) -> pmctop::Result<()>,
    ) -> Result<ExitCode> {
        let mut intervals = Intervals::new(self.printer()?, Grouping::By(level), self.count.count);
        let fed = feed(&mut |update| {
            let sample = match update {
                Update::Sample(sample) => sample,
                Update::Refused(error) => {
                    tell(error);
                    return ControlFlow::Continue(());
                }
            };
            if sample.tasks.have_ended {
                tell("nothing is left to count");
            }
            intervals.take(sample)
        });
        let written = intervals.finish();
        fed?;
        written.map(|()| ExitCode::SUCCESS)
    }

    fn run_command(&self, held: Held, session: &Session) -> Result<Ended> {
        session.check_level(&self.count)?;
        let counting = Counting {
            request: session.request_for_command(&self.count),
            interval: self.count.interval(),
        };
        let is_of_cpus = |level| !matches!(level, Level::Type | Level::Machine);
        if counting.request.target == Target::COMMAND && self.count.by.is_some_and(is_of_cpus) {
            tell("a command is counted wherever it runs; -a gives rows for the whole machine");
        }
        let grouping = Grouping::By(self.count.level());
        if self.count.interval.is_some() || self.count.count.is_some() {
            let begin = |printer| Intervals::new(printer, grouping, self.count.count);
            let (ended, intervals) =
                self.run_first(held, session, &counting, begin, Intervals::take)?;
            return intervals.finish().map(|()| ended);
        }

        let add = |(_, totals): &mut (Printer, Totals), sample: &Sample| {
            totals.add(sample);
            ControlFlow::Continue(())
        };
        let begin = |printer| {
            interruption::set_in_series(self.repeat.is_some());
            (printer, Totals::new(grouping))
        };
        let (mut ended, (printer, totals)) =
            self.run_first(held, session, &counting, begin, add)?;
        let mut frame = totals
            .finish()
            .context("what was to be counted ended before the command began")?;
        if let Some(repeat) = self.repeat {
            let runs = self.run_again(session, &counting, repeat, frame, &mut ended)?;
            frame = Frame::mean(&runs).context("the runs have no mean")?;
        }
        let has_counters = frame
            .plan()
            .groups
            .iter()
            .any(|group| group.core_type.is_some());
        let verdict = has_counters
            .then(|| Verdicts::new(&session.definitions()).judge(&frame, 0))
            .flatten();
        interruption::set_in_series(false);
        if printer.print(&frame)?.is_continue() {
            printer.finish(verdict.map(|verdict| verdict.to_string()).as_deref())?;
        }
        Ok(ended)
    }

    /// Runs the command, and opens the output once the counters are open and before the command starts.
    /// So a mistake in the events empties no file, and one in the file's name wastes no run.
    fn run_first<T>(
        &self,
        held: Held,
        session: &Session,
        counting: &Counting,
        begin: impl Fn(Printer) -> T,
        take: impl Fn(&mut T, &Sample) -> ControlFlow<()>,
    ) -> Result<(Ended, T)> {
        let mut consumer = None;
        let ended = self.command.sample(held, session, counting, |sample| {
            let open = || {
                sample.plan.notes.iter().for_each(tell);
                self.printer().map(&begin)
            };
            consumer
                .get_or_insert_with(open)
                .as_mut()
                .map_or(ControlFlow::Break(()), |consumer| take(consumer, sample))
        })?;
        Ok((ended, consumer.context("no sample was taken")??))
    }

    /// Adds the other runs to the first. `ended` becomes the first failure, or the interruption.
    fn run_again(
        &self,
        session: &Session,
        counting: &Counting,
        repeat: u32,
        first: Frame,
        ended: &mut Ended,
    ) -> Result<Vec<Frame>> {
        let (mut runs, mut failures) = (vec![first], u32::from(ended.status != 0));
        while runs.len() < repeat as usize && !ended.was_interrupted {
            let run =
                self.command
                    .total(session, &counting.request, Grouping::By(self.count.level()));
            if run.is_err() && interruption::status().is_some() {
                ended.was_interrupted = true;
                break;
            }
            let (this, frame) = run?;
            let first_failure = if ended.status == 0 {
                this.status
            } else {
                ended.status
            };
            *ended = Ended {
                status: first_failure,
                ..this
            };
            // A run that was cut short would pull every mean down.
            if !this.was_interrupted {
                failures += u32::from(this.status != 0);
                runs.push(frame);
            }
        }
        if ended.was_interrupted {
            ended.status = ended.failure();
            tell(format_args!(
                "interrupted; the report is of {} of {repeat} runs",
                runs.len()
            ));
        } else if failures > 0 {
            tell(format_args!(
                "`{}` failed in {failures} of {repeat} runs",
                self.command.text()
            ));
        }
        Ok(runs)
    }
}
