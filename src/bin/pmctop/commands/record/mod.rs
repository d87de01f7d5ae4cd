//! `pmctop record`

mod destination;

use std::ops::ControlFlow;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use destination::{Destination, DestinationOptions};
use pmctop::Error;
use pmctop_core::output::text::timestamp;
use pmctop_core::plan::{Request, Selection};
use pmctop_core::recording::CommandEnd;
use pmctop_core::sampler::Sampler;
use pmctop_core::source::Source;
use pmctop_core::stream::SampleStream;
use pmctop_core::trigger::{Condition, Triggered};

use crate::launch::CommandLine;
use crate::options::{CountOptions, OutputOptions, SourceOptions, offer_replay};
use crate::session::Session;
use crate::sink::tell;
use crate::times::ReplayOptions;
use crate::with::WithOption;
use crate::{replay, run, shutdown};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sudo pmctop record -o night.pmc
  pmctop record -o build.pmc --view branches -I 100 -- make
  sudo pmctop record -o flight --retain 24h --max-size 500M --with process --when 'ipc < 0.5'
  pmctop record --replay night.pmc --from -5m -o end.pmc
  pmctop stat --replay night.pmc -I 1m --by socket --format csv")]
#[command(mut_arg("replay", |replay| offer_replay(replay).conflicts_with_all(["retain", "max_size", "with", "when"])))]
pub struct Record {
    #[command(flatten)]
    destination: DestinationOptions,
    /// When this formula over the total becomes true, mark the moment and sample functions for 5 s
    #[arg(long, value_name = "FORMULA", value_parser = Condition::parse)]
    when: Vec<Condition>,
    #[command(flatten)]
    count: CountOptions,
    #[command(flatten)]
    with: WithOption,
    #[command(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    replay: ReplayOptions,
    #[command(flatten)]
    command: CommandLine,
}

impl Record {
    pub fn run(mut self) -> Result<ExitCode> {
        self.destination.check(self.command.is_given())?;
        if self.command.is_given() {
            return self.record_command();
        }
        if let Some(path) = &self.source.replay {
            return self.copy_part(path);
        }
        let session = Session::open(&self.source)?;
        self.with.resolve(&session, &mut self.count)?;
        shutdown::end_on_signals()?;
        session.check_level(&self.count)?;
        let mut request = self.count.request();
        let source = self.source_for(&session, &mut request)?;
        let mut sampler = Sampler::start(source, request, self.count.interval())?;
        let (destination, outcome) = self.record(&mut sampler)?;
        destination.finish(outcome.intervals, None)?;
        Ok(outcome.status())
    }

    /// The request gets whatever `--when` needs.
    fn source_for(&self, session: &Session, request: &mut Request) -> Result<Box<dyn Source>> {
        let source = self.with.source(session, request)?;
        if self.when.is_empty() {
            return Ok(source);
        }
        let clock = session.host.clock.clone();
        let own_session = session.clone();
        let new_source = Box::new(move || own_session.source());
        let triggered = Triggered::new(source, new_source, clock, &self.when, request)?;
        Ok(Box::new(triggered))
    }

    fn record_command(&mut self) -> Result<ExitCode> {
        let held = self.command.hold()?;
        let session = Session::open(&self.source)?;
        self.with.resolve(&session, &mut self.count)?;
        let mut counting = session.counting_for_command(&self.count)?;
        let source = self.source_for(&session, &mut counting.request)?;
        let mut stream = self.command.count_on(source, held, &session, &counting)?;
        let recorded = self.record(&mut stream);
        let outlived_counting = !stream.has_ended();
        let ended = stream.wait()?;
        let command = CommandEnd {
            status: ended.status,
            interrupted: ended.was_interrupted,
            outlived_counting,
        };
        let (destination, outcome) = recorded?;
        destination.finish(outcome.intervals, Some(command))?;
        Ok(outcome.status_after_command(ended.status))
    }

    /// Writes the chosen time of a recording as one file, with all that was recorded then.
    fn copy_part(&self, path: &Path) -> Result<ExitCode> {
        let count = &self.count;
        let changes_columns =
            count.selection.get() != Selection::default() || !self.source.load.is_empty();
        if changes_columns || count.interval.is_some() || count.by.is_some() {
            let why = "`record --replay` copies samples as they are; choose columns, rows and intervals when you replay the copy";
            return Err(Error::Usage(why.to_owned()).into());
        }
        let output = OutputOptions {
            output: Some(self.destination.output.clone()),
            ..OutputOptions::default()
        };
        let mut stream = replay::open_stream(path, count, &self.source, &self.replay, &output)?;
        let (destination, outcome) = self.record(&mut *stream)?;
        // A copy that was interrupted must not pass for a whole one.
        if !shutdown::is_cut_short() {
            let mut command = None;
            if let Ok(file) = stream.into_seekable()
                && !file.recording.is_narrowed()
                && count.count.is_none()
            {
                command = file.recording.ending().command();
            }
            destination.finish(outcome.intervals, command)?;
        }
        Ok(outcome.status())
    }

    /// Gives a recording that lacks only its last line.
    fn record(&self, stream: &mut dyn SampleStream) -> Result<(Destination, run::Outcome)> {
        let mut destination = self.destination.open(self.count.interval())?;
        let mut last_told = 0;
        let outcome = run::consume(stream, &self.count, |sample| {
            if destination.write(sample)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
            for trigger in &*sample.triggers {
                if !self.when.is_empty() && trigger.number > last_told {
                    last_told = trigger.number;
                    let time = timestamp(trigger.unix_nanos);
                    tell(format_args!("trigger at {time:.3}: {trigger}"));
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok((destination, outcome))
    }
}
