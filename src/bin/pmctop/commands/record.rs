//! `pmctop record`

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use pmctop::Error;
use pmctop_core::recording::Writer;
use pmctop_core::stream::SampleStream;

use crate::launch::CommandLine;
use crate::options::{CountOptions, SourceOptions};
use crate::session::Session;
use crate::sink::{FileRules, Sink, flow_after_write, tell};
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
    source: SourceOptions,
    #[command(flatten)]
    command: CommandLine,
}

impl Record {
    pub fn run(self) -> Result<ExitCode> {
        if self.is_to_stdout() && (io::stdout().is_terminal() || self.command.is_given()) {
            return Err(Error::Usage(
                "-o - needs a pipe or a file of its own; name a file".to_owned(),
            )
            .into());
        }
        if self.command.is_given() {
            return self.record_command();
        }
        let session = Session::open(&self.source)?;
        shutdown::end_on_signals()?;
        let mut sampler = session.sampler(&self.count)?;
        Ok(self.record(&mut sampler)?.status())
    }

    fn record_command(&self) -> Result<ExitCode> {
        let held = self.command.hold()?;
        let session = Session::open(&self.source)?;
        let counting = session.counting_for_command(&self.count)?;
        let mut stream = self.command.count(held, &session, &counting)?;
        let recorded = self.record(&mut stream);
        let ended = stream.wait()?;
        Ok(recorded?.status_after_command(ended.status))
    }

    /// The file is left as it was until the first sample comes, by when a command has started.
    fn record(&self, stream: &mut dyn SampleStream) -> Result<run::Outcome> {
        let rules = FileRules {
            may_overwrite: self.force || self.is_to_stdout(),
            is_private: true,
        };
        let sink = Sink::with_rules(&self.output, rules)?;
        let cannot_write = sink.cannot_write();
        let mut unused_sink = Some(sink);
        let mut writer = None;
        let mut has_reader = true;
        let outcome = run::consume(stream, &self.count, |sample| {
            let mut write = || {
                if let Some(sink) = unused_sink.take() {
                    writer = Some(Writer::new(sink)?);
                }
                writer
                    .as_mut()
                    .map_or(Ok(()), |writer| writer.write(sample))
            };
            let flow = flow_after_write(write(), || cannot_write.clone())?;
            has_reader = flow.is_continue();
            Ok(flow)
        })?;
        if has_reader && let Some(writer) = writer {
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
        ["-", "/dev/stdout"].map(Path::new).contains(&&*self.output)
    }
}
