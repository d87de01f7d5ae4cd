//! `pmctop stat`

use std::ops::ControlFlow;
use std::process::ExitCode;

use anyhow::{Context, Result};
use pmctop_core::derive::{Frame, Grouping, Level, Totals};
use pmctop_core::output::Format;
use pmctop_core::plan::Target;
use pmctop_core::stream::SampleStream;
use pmctop_core::verdict::Verdicts;
use pmctop_drivers::interruption;

use crate::launch::{CommandLine, Counting, Ended};
use crate::options::{CountOptions, OutputOptions, SourceOptions, offer_replay};
use crate::printer::{Intervals, Printer};
use crate::session::Session;
use crate::sink::{Sink, tell};
use crate::{replay, run, shutdown};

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
        if self.command.is_given() {
            return self.run_command().map(|ended| ended.status.into());
        }
        if let Some(path) = &self.source.replay {
            let mut stream = replay::open_stream(path, &self.count, &self.source, &self.output)?;
            let level = self.count.level_for(&stream.first_plan().target);
            self.print_intervals(&mut *stream, level)?;
        } else {
            let session = Session::open(&self.source)?.ignoring_controls();
            shutdown::end_on_signals()?;
            self.print_intervals(&mut session.sampler(&self.count)?, self.count.level())?;
        }
        Ok(ExitCode::SUCCESS)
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

    fn print_intervals(&self, stream: &mut dyn SampleStream, level: Level) -> Result<()> {
        let mut intervals = Intervals::new(self.printer()?, Grouping::By(level));
        let consumed = run::consume(stream, self.count.count, |sample| intervals.take(sample));
        // What was read before a failure is still printed.
        let finished = intervals.finish();
        consumed.and(finished)
    }

    fn run_command(&self) -> Result<Ended> {
        let held = self.command.hold()?;
        let session = &Session::open(&self.source)?.ignoring_controls();
        session.check_level(&self.count)?;
        let counting = Counting {
            request: session.request_for_command(&self.count),
            interval: self.count.interval(),
        };
        let is_of_cpus = |level| !matches!(level, Level::Type | Level::Machine);
        if counting.request.target == Target::COMMAND && self.count.by.is_some_and(is_of_cpus) {
            tell("a command is counted wherever it runs; -a gives rows for the whole machine");
        }
        let mut stream = self.command.count(held, session, &counting)?;
        if self.count.interval.is_some() || self.count.count.is_some() {
            let printed = self.print_intervals(&mut stream, self.count.level());
            let ended = stream.wait()?;
            return printed.map(|()| ended);
        }

        let printer = self.printer()?;
        interruption::set_in_series(self.repeat.is_some());
        let mut totals = Totals::new(Grouping::By(self.count.level()));
        let consumed = run::consume(&mut stream, None, |sample| {
            totals.add(sample);
            Ok(ControlFlow::Continue(()))
        });
        let mut ended = stream.wait()?;
        consumed?;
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
