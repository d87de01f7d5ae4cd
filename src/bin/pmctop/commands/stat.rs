//! `pmctop stat`

use std::ops::ControlFlow;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use pmctop::Error;
use pmctop_core::derive::{Frame, Grouping, Level, Repeats, Totals};
use pmctop_core::output::Format;
use pmctop_core::plan::Target;
use pmctop_core::stream::SampleStream;
use pmctop_drivers::interruption;

use crate::launch::{CommandLine, CommandStream, Counting, Ended};
use crate::options::{CountOptions, OutputOptions, SourceOptions, offer_formats, offer_replay};
use crate::printer::{Intervals, Printer};
use crate::runner::{Commands, NO_FRAME, Runner};
use crate::session::Session;
use crate::sink::{Sink, tell};
use crate::times::ReplayOptions;
use crate::{replay, run, shutdown};

/// How often the tree is checked against a command's work, where no interval is printed.
const TREE_INTERVAL: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pmctop stat -- make -j8
  pmctop stat -r 10 -e instructions,branch-misses -- ./bench
  pmctop stat --by function -- ./bench
  pmctop stat --view tree -- ./bench
  sudo pmctop stat --by process -n 3
  sudo pmctop stat -G system.slice/postgresql.service --by machine
  sudo pmctop stat --view l3 --by l3 -n 5
  sudo pmctop stat -M ipc,branch_mpki -I 100 --format csv -o run.csv
  pmctop stat --demo haswell -e cycles:u,r01c2 -n 1 --format json")]
#[command(mut_arg("replay", offer_replay))]
#[command(mut_arg("format", offer_formats(&[Format::Markdown, Format::Html])))]
pub struct Stat {
    #[command(flatten)]
    pub count: CountOptions,
    #[command(flatten)]
    pub output: OutputOptions,
    #[command(flatten)]
    pub source: SourceOptions,
    #[command(flatten)]
    pub replay: ReplayOptions,
    #[command(flatten)]
    pub command: CommandLine,
    /// Run CMD this many times, and give means with 95% confidence intervals
    #[arg(short, long, value_name = "N", requires = "words", conflicts_with_all = ["interval", "count"],
        value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub repeat: Option<u32>,
}

impl Stat {
    pub fn run(mut self) -> Result<ExitCode> {
        if self.command.is_given() {
            return self.run_command();
        }
        if let Some(path) = &self.source.replay {
            let mut stream =
                replay::open_stream(path, &self.count, &self.source, &self.replay, &self.output)?;
            let level = self.count.level_for(stream.first_plan());
            return Ok(self.print_intervals(&mut *stream, level, None)?.status());
        }
        let session = Session::open(&self.source)?;
        session.resolve(&mut self.count)?;
        shutdown::end_on_signals()?;
        let mut sampler = session.sampler(&self.count)?;
        Ok(self
            .print_intervals(&mut sampler, self.count.level(), Some(&session))?
            .status())
    }

    fn printer(&self, session: Option<&Session>) -> Result<Printer> {
        let path = self.output.output.as_deref();
        let sink = if self.command.is_given() {
            Sink::beside_command(path)?
        } else {
            Sink::open(path)?
        };
        Ok(Printer::new(sink, self.output.format, session))
    }

    fn print_intervals(
        &self,
        stream: &mut dyn SampleStream,
        level: Level,
        session: Option<&Session>,
    ) -> Result<run::Outcome> {
        let mut intervals = Intervals::new(self.printer(session)?, Grouping::By(level));
        let outcome = run::consume(stream, &self.count, |sample| intervals.take(sample));
        // What was read before a failure is still printed.
        let finished = intervals.finish();
        let outcome = outcome?;
        finished.map(|()| outcome)
    }

    /// Whether a command's report is one frame for its whole life.
    fn is_one_frame(&self) -> bool {
        self.count.interval.is_none() && self.count.count.is_none()
    }

    fn counting(&self, session: &Session) -> Result<Counting> {
        let mut counting = session.counting_for_command(&self.count)?;
        if let Target::CommandThreads { in_intervals, .. } = &mut counting.request.target {
            *in_intervals = !self.is_one_frame();
            if self.repeat.is_some() {
                let why = "-r gives no threads, as each run has others";
                return Err(Error::Usage(why.to_owned()).into());
            }
        }
        let is_of_cpus = |level: Level| {
            level.detail().is_none() && !matches!(level, Level::Type | Level::Machine)
        };
        if counting.request.target == Target::COMMAND && self.count.by.is_some_and(is_of_cpus) {
            tell("a command is counted wherever it runs; -a gives rows for the whole machine");
        }
        Ok(counting)
    }

    fn run_command(&mut self) -> Result<ExitCode> {
        if let Some(repeat) = self.repeat {
            return self.repeat_command(repeat);
        }
        let held = self.command.hold()?;
        let session = Session::open(&self.source)?;
        session.resolve(&mut self.count)?;
        let mut counting = self.counting(&session)?;
        if self.is_one_frame() && session.is_tree(&counting.request) {
            counting.interval = TREE_INTERVAL;
        }
        let mut stream = self.command.count(held, &session, &counting)?;
        if self.is_one_frame() {
            return self.print_command_totals(stream, &session);
        }
        let printed = self.print_intervals(&mut stream, self.count.level(), Some(&session));
        let ended = stream.wait()?;
        Ok(printed?.status_after_command(ended.status))
    }

    /// Prints one frame, for the command's whole life.
    fn print_command_totals(
        &self,
        mut stream: CommandStream,
        session: &Session,
    ) -> Result<ExitCode> {
        let printer = self.printer(Some(session))?;
        let mut totals = Totals::new(Grouping::By(self.count.level()));
        let outcome = run::consume(&mut stream, &self.count, |sample| {
            totals.add(sample);
            Ok(ControlFlow::Continue(()))
        });
        let ended = stream.wait()?;
        let outcome = outcome?;
        let frame = totals.finish().context(NO_FRAME)?;
        // Nothing more is written, so it does not matter whether the reader has gone.
        let _ = printer.print_only(&frame)?;
        Ok(outcome.status_after_command(ended.status))
    }

    /// Prints one frame, with the mean of the command's runs.
    fn repeat_command(&mut self, repeat: u32) -> Result<ExitCode> {
        if self.count.level().detail().is_some() {
            let why = "-r gives no functions or lines; one run has their margins, and a higher --rate narrows them";
            return Err(Error::Usage(why.to_owned()).into());
        }
        let commands = Commands::new(vec![self.command.clone()])?;
        let session = Session::open(&self.source)?;
        session.resolve(&mut self.count)?;
        let mut runner = Runner::new(commands, &session, self.counting(&session)?.request)?;
        let printer = self.printer(Some(&session))?;
        interruption::set_in_series(true);
        let (mut ended, first) = runner.total(0, Grouping::By(self.count.level()))?;
        let frame = self.mean_of_runs(&mut runner, repeat, first, &mut ended);
        let outcome = runner.outcome();
        interruption::set_in_series(false);
        let _ = printer.print_only(&frame)?;
        Ok(outcome.status_after_command(ended.status))
    }

    /// Adds the other runs to the first. `ended` becomes the first failure, or the interruption.
    fn mean_of_runs(
        &self,
        runner: &mut Runner,
        repeat: u32,
        first: Frame,
        ended: &mut Ended,
    ) -> Frame {
        let grouping = Grouping::By(self.count.level());
        let mut runs = Repeats::new(first);
        if ended.was_interrupted {
            ended.status = ended.failure();
            tell("interrupted in the first run; the report is of as much of it as ran");
            return runs.mean();
        }
        let mut failures = u32::from(ended.status != 0);
        while runs.count() < repeat as usize && !ended.was_interrupted {
            let run = runner.total(0, grouping);
            if run.is_err() && interruption::status().is_some() {
                ended.was_interrupted = true;
                break;
            }
            let (this, frame) = match run {
                Ok(run) => run,
                Err(error) => {
                    // The runs that have finished are still worth their report.
                    let status = crate::report(&error);
                    if ended.status == 0 {
                        ended.status = status;
                    }
                    let finished = runs.count();
                    tell(format_args!("the report is of {finished} of {repeat} runs"));
                    break;
                }
            };
            ended.was_interrupted = this.was_interrupted;
            if ended.status == 0 {
                ended.status = this.status;
            }
            // A run that was cut short would pull every mean down.
            if !this.was_interrupted {
                failures += u32::from(this.status != 0);
                runs.add(&frame);
            }
        }
        if ended.was_interrupted {
            ended.status = ended.failure();
            let finished = runs.count();
            tell(format_args!(
                "interrupted; the report is of {finished} of {repeat} runs"
            ));
        } else if failures > 0 {
            let command = self.command.text();
            let finished = runs.count();
            tell(format_args!(
                "`{command}` failed in {failures} of {finished} runs"
            ));
        }
        runs.mean()
    }
}
