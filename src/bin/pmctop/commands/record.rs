//! `pmctop record`

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use pmctop::Error;
use pmctop_core::recording::{CommandEnd, Writer};
use pmctop_core::stream::SampleStream;

use crate::launch::CommandLine;
use crate::options::{CountOptions, SourceOptions};
use crate::session::Session;
use crate::sink::{FileRules, Sink, flow_after_write, tell};
use crate::with::WithOption;
use crate::{run, shutdown};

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
    with: WithOption,
    #[command(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    command: CommandLine,
}

/// A recording that lacks only its last line.
struct Recorded {
    /// Absent if no sample came.
    writer: Option<Writer<Sink>>,
    cannot_write: String,
    outcome: run::Outcome,
}

impl Record {
    pub fn run(mut self) -> Result<ExitCode> {
        if self.is_to_stdout() && (io::stdout().is_terminal() || self.command.is_given()) {
            let name = self.output.display();
            let why = format!("-o {name} needs a pipe or a file of its own; name a file");
            return Err(Error::Usage(why).into());
        }
        if self.command.is_given() {
            return self.record_command();
        }
        let session = Session::open(&self.source)?;
        self.with.resolve(&session, &mut self.count)?;
        shutdown::end_on_signals()?;
        let mut sampler = self.with.sampler(&session, &self.count)?;
        let recorded = self.record(&mut sampler)?;
        Ok(self.finish(recorded, None)?.status())
    }

    fn record_command(&mut self) -> Result<ExitCode> {
        let held = self.command.hold()?;
        let session = Session::open(&self.source)?;
        self.with.resolve(&session, &mut self.count)?;
        let counting = session.counting_for_command(&self.count)?;
        let source = self.with.source(&session, &counting.request)?;
        let mut stream = self.command.count_on(source, held, &session, &counting)?;
        let recorded = self.record(&mut stream);
        let outlived_counting = !stream.has_ended();
        let ended = stream.wait()?;
        let command = CommandEnd {
            status: ended.status,
            interrupted: ended.was_interrupted,
            outlived_counting,
        };
        let outcome = self.finish(recorded?, Some(command))?;
        Ok(outcome.status_after_command(ended.status))
    }

    /// The file is left as it was until the first sample comes, by when a command has started.
    fn record(&self, stream: &mut dyn SampleStream) -> Result<Recorded> {
        let rules = FileRules {
            may_overwrite: self.force || self.is_to_stdout(),
            is_private: true,
        };
        let sink = Sink::with_rules(&self.output, rules)?;
        let cannot_write = sink.cannot_write();
        let mut unused_sink = Some(sink);
        let mut writer = None;
        let outcome = run::consume(stream, &self.count, |sample| {
            let mut write = || {
                if let Some(sink) = unused_sink.take() {
                    writer = Some(Writer::with_end(sink, &sample.plan)?);
                }
                writer
                    .as_mut()
                    .map_or(Ok(()), |writer| writer.write(sample))
            };
            flow_after_write(write(), || cannot_write.clone())
        })?;
        Ok(Recorded {
            writer,
            cannot_write,
            outcome,
        })
    }

    fn finish(&self, recorded: Recorded, command: Option<CommandEnd>) -> Result<run::Outcome> {
        let Recorded {
            writer,
            cannot_write,
            outcome,
        } = recorded;
        if let Some(mut writer) = writer
            && flow_after_write(writer.finish(command), || cannot_write)?.is_continue()
        {
            let intervals = outcome.intervals;
            let plural = if intervals == 1 { "" } else { "s" };
            tell(format_args!(
                "wrote {intervals} interval{plural} to {} ({} bytes)",
                self.output.display(),
                writer.bytes()
            ));
        }
        Ok(outcome)
    }

    fn is_to_stdout(&self) -> bool {
        ["-", "/dev/stdout", "/dev/fd/1"]
            .map(Path::new)
            .contains(&&*self.output)
    }
}
