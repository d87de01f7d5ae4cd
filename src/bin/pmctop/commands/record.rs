//! `pmctop record`

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use pmctop::Error;
use pmctop_core::plan::Plan;
use pmctop_core::recording::Writer;
use pmctop_core::sample::Sample;
use pmctop_core::sampler::Update;
use pmctop_drivers::os;

use crate::launch::{CommandLine, Counting, NotStarted};
use crate::options::{CountOptions, SourceOptions};
use crate::session::Session;
use crate::shutdown;
use crate::sink::tell;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sudo pmctop record -o night.pmc
  pmctop record -o build.pmc --view branches -I 100 -- make
  pmctop stat --replay night.pmc -I 1m --by socket --format csv")]
pub struct Record {
    /// The recording; - for stdout
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Overwrite the file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    count: CountOptions,
    #[command(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    command: CommandLine,
}

/// The file is made at the first sample, so that a refused request leaves none, and overwrites none.
struct Recorder<'a> {
    options: &'a Record,
    writer: Option<Writer<Box<dyn Write>>>,
    plan: Option<std::sync::Arc<Plan>>,
    intervals: u64,
    failure: Option<anyhow::Error>,
}

impl Record {
    pub fn run(self) -> Result<ExitCode> {
        if self.is_to_stdout() && (io::stdout().is_terminal() || self.command.is_given()) {
            return Err(Error::Usage(
                "-o - needs a pipe or a file of its own; name a file".to_owned(),
            )
            .into());
        }
        let held = self
            .command
            .is_given()
            .then(|| self.command.hold())
            .transpose()?;
        let session = Session::open(&self.source)?;
        let mut recorder = Recorder {
            options: &self,
            writer: None,
            plan: None,
            intervals: 0,
            failure: None,
        };
        let status = if let Some(held) = held {
            session.check_level(&self.count)?;
            let request = session.request_for_command(&self.count);
            let counting = Counting {
                request,
                interval: self.count.interval(),
            };
            let ended = self
                .command
                .sample(held, &session, &counting, |sample| recorder.take(sample));
            let is_ours = recorder.writer.is_some() && !self.force;
            if is_ours && ended.as_ref().is_err_and(|error| error.is::<NotStarted>()) {
                // It holds no interval, and would stand in the way of the corrected command.
                let _ = os::remove_file(&self.output);
            }
            ended?.status.into()
        } else {
            shutdown::end_on_signals()?;
            let sampler = session.sampler(&self.count)?;
            shutdown::finish_on_signals(sampler.handle());
            sampler.run(|update| match update {
                Update::Sample(sample) => recorder.take(sample),
                _ => ControlFlow::Continue(()),
            })?;
            ExitCode::SUCCESS
        };
        recorder.finish().map(|()| status)
    }

    fn is_to_stdout(&self) -> bool {
        self.output == Path::new("-")
    }

    fn create(&self) -> Result<Box<dyn Write>> {
        if self.is_to_stdout() {
            return Ok(Box::new(
                os::unbuffered_stdout().context("cannot write the output")?,
            ));
        }
        let name = self.output.display();
        match os::create_file(&self.output, self.force) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(anyhow!(
                "{name} exists; choose another name, or overwrite it with --force"
            )),
            created => Ok(Box::new(
                created.with_context(|| format!("cannot create {name}"))?,
            )),
        }
    }
}

impl Recorder<'_> {
    fn take(&mut self, sample: &Sample) -> ControlFlow<()> {
        self.failure = self.write(sample).err();
        let is_done = self.failure.is_some() || Some(self.intervals) == self.options.count.count;
        if is_done {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    fn write(&mut self, sample: &Sample) -> Result<()> {
        let cannot_write = || format!("cannot write {}", self.options.output.display());
        let writer = match &mut self.writer {
            Some(writer) => writer,
            none => {
                let writer = Writer::new(self.options.create()?).with_context(cannot_write)?;
                sample.plan.notes.iter().for_each(tell);
                none.insert(writer)
            }
        };
        writer.write(sample).with_context(cannot_write)?;
        let earlier = self.plan.replace(sample.plan.clone());
        self.intervals +=
            u64::from(earlier.is_some_and(|plan| std::sync::Arc::ptr_eq(&plan, &sample.plan)));
        Ok(())
    }

    fn finish(self) -> Result<()> {
        let is_closed = |error: &io::Error| error.kind() == ErrorKind::BrokenPipe;
        match (self.failure, self.writer) {
            (Some(failure), _) if failure.downcast_ref().is_some_and(is_closed) => {}
            (Some(failure), _) => return Err(failure),
            (None, writer) => {
                let (name, bytes) = (
                    self.options.output.display(),
                    writer.map_or(0, |writer| writer.bytes()),
                );
                let plural = if self.intervals == 1 { "" } else { "s" };
                tell(format_args!(
                    "wrote {} interval{plural} to {name} ({bytes} bytes)",
                    self.intervals
                ));
            }
        }
        Ok(())
    }
}
