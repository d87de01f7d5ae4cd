//! `pmctop stat`

mod hooks;
mod perf_options;
mod repeat;

use std::ops::ControlFlow;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use pmctop::Error;
use pmctop_core::derive::{Frame, Grouping, Level, Totals};
use pmctop_core::output::{Format, PerfStyle};
use pmctop_core::plan::Target;
use pmctop_core::stream::SampleStream;

use self::hooks::Hooks;
use self::perf_options::PerfOptions;
use crate::launch::{CommandLine, Counting};
use crate::options::{CountOptions, OutputOptions, SourceOptions, offer_formats, offer_replay};
use crate::printer::{Intervals, Printer};
use crate::runner::why_no_frame;
use crate::session::Session;
use crate::sink::{Sink, tell};
use crate::times::ReplayOptions;
use crate::window::Window;
use crate::{replay, run, shutdown};

/// How often the tree is checked against a command's work, where no interval is printed.
const TREE_INTERVAL: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pmctop stat -- make -j8
  pmctop stat -r 10 -e instructions,branch-misses -- ./bench
  pmctop stat -x, -e cycles,instructions -- ./bench
  pmctop stat --by function -- ./bench
  pmctop stat --view tree -- ./bench
  sudo pmctop stat --by process -n 3
  sudo pmctop stat -G system.slice/postgresql.service --by machine
  sudo pmctop stat --view l3 --by l3 -n 5
  sudo pmctop stat -M ipc,branch_mpki -I 100 --format csv -o run.csv
  pmctop stat --demo haswell -e cycles:u,r01c2 -n 1 --format json")]
#[command(mut_arg("replay", offer_replay))]
#[command(mut_arg("format", offer_formats(&[Format::Markdown, Format::Html])))]
// As in perf, the command needs no `--`, an option may be shortened, and the last of two wins.
#[command(mut_arg("words", |words| words.last(false).trailing_var_arg(true).help("The command and its arguments")))]
#[command(infer_long_args = true, args_override_self = true)]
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
    /// Run CMD this many times, and give means with 95% confidence intervals; 0 runs it until Ctrl-C
    #[arg(short, long, value_name = "N", requires = "words", conflicts_with_all = ["interval", "count"],
        value_parser = clap::value_parser!(u32).range(..=100_000))]
    pub repeat: Option<u32>,
    /// Refuse events that would have to take turns on the counters
    #[arg(
        long,
        alias = "no-scale",
        conflicts_with = "replay",
        help_heading = "What to count"
    )]
    no_multiplex: bool,
    #[command(flatten)]
    perf: PerfOptions,
}

impl Stat {
    pub fn run(mut self) -> Result<ExitCode> {
        self.settle_options()?;
        if self.command.is_given() {
            return self.run_command();
        }
        if let Some(path) = &self.source.replay {
            let mut stream =
                replay::open_stream(path, &self.count, &self.source, &self.replay, &self.output)?;
            let level = self.count.level_for(stream.first_plan());
            return Ok(self.print_intervals(&mut *stream, level, None)?.status());
        }
        let session = self.open_session()?;
        let window = self.window()?;
        shutdown::end_on_signals()?;
        let sampler = session.sampler(&self.count)?;
        let mut stream: Box<dyn SampleStream> = match window.clone() {
            Some(window) => Box::new(window.over(sampler)),
            None => Box::new(sampler),
        };
        if !self.is_one_frame() {
            let outcome = self.print_intervals(&mut *stream, self.count.level(), Some(&session))?;
            return Ok(outcome.status());
        }
        let printer = self.printer(Some(&session))?;
        let (outcome, frame) = self.sum(&mut *stream)?;
        let _ = printer.print_only(&frame.context(why_no_frame(window.as_ref()))?)?;
        Ok(outcome.status())
    }

    /// Turns perf's options into our own, and refuses what cannot go together.
    fn settle_options(&mut self) -> Result<(), Error> {
        let first_word = self.command.words.first().and_then(|word| word.to_str());
        let is_after_dashes = std::env::args_os().rev().nth(self.command.words.len());
        let why = match first_word {
            Some(_) if is_after_dashes.is_some_and(|word| word == "--") => None,
            Some("record") => Some("for perf's `stat record`, run `pmctop record -o FILE -- CMD`"),
            Some("report") => Some("for perf's `stat report`, run `pmctop stat --replay FILE`"),
            None if !self.hooks().is_empty() => Some("--pre, --post and --sync go with a command"),
            _ => None,
        };
        if let Some(why) = why {
            return Err(Error::Usage(why.to_owned()));
        }
        let count = &mut self.count;
        let counts_command = self.command.is_given()
            && !count.all
            && count.cpus.is_none()
            && count.cgroups.is_empty();
        self.perf.apply(count, counts_command)?;
        let is_for_people =
            !self.perf.writes_lines() && !matches!(self.output.format, Format::Csv | Format::Json);
        let is_counted = count.level().detail().is_none();
        let selection = &mut count.selection;
        let lists_events =
            !selection.events.is_empty() || !selection.manner.optional_events.is_empty();
        selection.manner.brings_metrics =
            is_for_people && is_counted && lists_events && selection.view.is_none();
        selection.manner.forbids_turns = self.no_multiplex;
        Ok(())
    }

    fn open_session(&mut self) -> Result<Session> {
        let session = Session::open(&self.source)?;
        session.resolve(&mut self.count)?;
        self.perf.fit_to(&session.host, &mut self.count)?;
        Ok(session)
    }

    fn window(&self) -> Result<Option<Window>> {
        let perf = &self.perf;
        Window::new(
            perf.delay.unwrap_or_default(),
            perf.timeout,
            perf.control.as_ref(),
        )
    }

    fn hooks(&self) -> Hooks {
        Hooks::new(&self.perf, &self.command)
    }

    fn style(&self) -> Option<PerfStyle> {
        self.perf.style(&self.count, !self.is_one_frame())
    }

    fn grouping(&self, level: Level) -> Grouping {
        self.style()
            .map_or(Grouping::By(level), |style| style.grouping())
    }

    fn printer(&self, session: Option<&Session>) -> Result<Printer> {
        let sink = match (self.output.output.as_deref(), self.perf.log_fd) {
            _ if self.perf.quiet => Sink::discarding(),
            (Some(path), _) if self.perf.append => Sink::appending(path)?,
            (_, Some(number)) => Sink::of_descriptor(number)?,
            // Scripts look for perf's lines on stderr, also where there is no command.
            (path, _) if self.command.is_given() || self.perf.writes_lines() => {
                Sink::beside_command(path)?
            }
            (path, _) => Sink::open(path)?,
        };
        let mut printer = match self.style() {
            Some(style) => Printer::like_perf(sink, style, self.perf.summary),
            None => Printer::new(sink, self.output.format, session),
        };
        printer.clears_screen = self.perf.interval_clear;
        Ok(printer)
    }

    fn print_intervals(
        &self,
        stream: &mut dyn SampleStream,
        level: Level,
        session: Option<&Session>,
    ) -> Result<run::Outcome> {
        let mut intervals = Intervals::new(self.printer(session)?, self.grouping(level));
        let outcome = run::consume(stream, &self.count, |sample| intervals.take(sample));
        // What was read before a failure is still printed.
        let finished = intervals.finish();
        let outcome = outcome?;
        finished.map(|()| outcome)
    }

    /// Plays a stream to its end, and gives one frame for all of it.
    fn sum(&self, stream: &mut dyn SampleStream) -> Result<(run::Outcome, Option<Frame>)> {
        let mut totals = Totals::new(self.grouping(self.count.level()));
        let outcome = run::consume(stream, &self.count, |sample| {
            totals.add(sample);
            Ok(ControlFlow::Continue(()))
        })?;
        Ok((outcome, totals.finish()))
    }

    /// Whether the report is one frame for the whole run.
    fn is_one_frame(&self) -> bool {
        let is_for_whole =
            self.command.is_given() || self.perf.timeout.is_some() || self.perf.writes_lines();
        let asks_for_intervals = self.count.interval.is_some() || self.count.count.is_some();
        is_for_whole && !asks_for_intervals && self.source.replay.is_none()
    }

    fn counting(&self, session: &Session) -> Result<Counting> {
        let mut counting = session.counting_for_command(&self.count)?;
        let target = &mut counting.request.target;
        if let Target::CommandThreads { in_intervals, .. } = target {
            let has_gaps = self.perf.delay.is_some() || self.perf.control.is_some();
            *in_intervals = !self.is_one_frame() || has_gaps || self.perf.timeout.is_some();
            if self.repeat.is_some() {
                let why = "-r gives no threads, as each run has others";
                return Err(Error::Usage(why.to_owned()).into());
            }
        }
        let is_of_cpus = |level: Level| {
            level.detail().is_none() && !matches!(level, Level::Type | Level::Machine)
        };
        if *target == Target::COMMAND && self.count.by.is_some_and(is_of_cpus) {
            let why = "a command is counted wherever it runs; -a gives rows for the whole machine";
            // A script would take the command's counts for those of one CPU.
            if self.perf.writes_lines() {
                return Err(Error::Usage(why.to_owned()).into());
            }
            tell(why);
        }
        if self.perf.no_inherit {
            let is_sampled = counting.request.profile.is_some();
            match target {
                Target::Thread { with_children, .. } if !is_sampled => *with_children = false,
                Target::Thread { .. } | Target::CommandThreads { .. } => {
                    let why = "--no-inherit gives no threads, functions or lines";
                    return Err(Error::Usage(why.to_owned()).into());
                }
                _ => {}
            }
        }
        Ok(counting)
    }

    fn run_command(&mut self) -> Result<ExitCode> {
        if let Some(repeat) = self.repeat {
            return self.repeat_command(repeat);
        }
        let hooks = self.hooks();
        hooks.before(|_, hook| hook.run())?;
        let held = self.command.hold()?;
        let session = self.open_session()?;
        let window = self.window()?;
        let mut counting = self.counting(&session)?;
        if self.is_one_frame() && session.is_tree(&counting.request) {
            counting.interval = TREE_INTERVAL;
        }
        let stream = self.command.count(held, &session, &counting)?;
        let mut stream = stream.within(window.as_ref());
        let (outcome, ended) = if self.is_one_frame() {
            let printer = self.printer(Some(&session))?;
            let summed = self.sum(&mut stream);
            let ended = stream.wait()?;
            let (outcome, frame) = summed?;
            // Nothing more is written, so it does not matter whether the reader has gone.
            let _ = printer.print_only(&frame.context(why_no_frame(window.as_ref()))?)?;
            (outcome, ended)
        } else {
            let printed = self.print_intervals(&mut stream, self.count.level(), Some(&session));
            let ended = stream.wait()?;
            (printed?, ended)
        };
        if !ended.was_interrupted {
            hooks.after(|_, hook| hook.run())?;
        }
        Ok(outcome.status_after_command(ended.status))
    }
}
