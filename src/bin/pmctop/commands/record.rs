//! `pmctop record`

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use pmctop::Error;
use pmctop_core::recording::Writer;
use pmctop_core::stream::SampleStream;
use pmctop_drivers::os;

use crate::launch::{CommandLine, Counting, NotStarted};
use crate::options::{CountOptions, SourceOptions};
use crate::session::Session;
use crate::sink::tell;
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
        self.record(&mut sampler)?;
        Ok(ExitCode::SUCCESS)
    }

    fn record_command(&self) -> Result<ExitCode> {
        let held = self.command.hold()?;
        let session = Session::open(&self.source)?;
        session.check_level(&self.count)?;
        let counting = Counting {
            request: session.request_for_command(&self.count),
            interval: self.count.interval(),
        };
        let mut stream = self.command.count(held, &session, &counting)?;
        let recorded = self.record(&mut stream);
        let ended = stream.wait();
        if !self.force && ended.as_ref().is_err_and(|error| error.is::<NotStarted>()) {
            // It holds no interval, and would stand in the way of the corrected command.
            let _ = os::remove_file(&self.output);
        }
        let ended = ended?;
        recorded.map(|()| ended.status.into())
    }

    /// The counters are open by now, so a refused request leaves no file, and overwrites none.
    fn record(&self, stream: &mut dyn SampleStream) -> Result<()> {
        let name = self.output.display();
        let cannot_write = || format!("cannot write {name}");
        let mut writer = Writer::new(self.create()?).with_context(cannot_write)?;
        let mut has_reader = true;
        let intervals = run::consume(stream, self.count.count, |sample| {
            match writer.write(sample) {
                Ok(()) => Ok(ControlFlow::Continue(())),
                Err(error) if error.kind() == ErrorKind::BrokenPipe => {
                    has_reader = false;
                    Ok(ControlFlow::Break(()))
                }
                Err(error) => Err(error).with_context(cannot_write),
            }
        })?;
        if has_reader && intervals > 0 {
            let plural = if intervals == 1 { "" } else { "s" };
            let bytes = writer.bytes();
            tell(format_args!(
                "wrote {intervals} interval{plural} to {name} ({bytes} bytes)"
            ));
        }
        Ok(())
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
