//! Where `record` writes: a file, a pipe, or a folder that is kept within limits.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use pmctop::Error;
use pmctop_core::recording::{CommandEnd, FolderWriter, Limits, Writer};
use pmctop_core::sample::Sample;

use crate::sink::{FileRules, Sink, flow_after_write, tell};
use crate::times::{parse_length, parse_size};

#[derive(clap::Args)]
pub struct DestinationOptions {
    /// The recording; - for stdout. With --retain or --max-size, a folder
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Overwrite the file if it exists
    #[arg(long)]
    force: bool,
    /// Keep this much of the past, as in 24h or 7d. Intervals older than an hour are joined
    #[arg(long, value_name = "TIME", value_parser = parse_length)]
    retain: Option<Duration>,
    /// Keep the folder under this size, as in 500M. Old intervals are joined before any are dropped
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_size: Option<u64>,
}

pub struct Destination {
    path: PathBuf,
    out: Out,
}

enum Out {
    /// The file is left as it was until the first sample comes, by when a command has started.
    File {
        unused_sink: Option<Sink>,
        writer: Option<Box<Writer<Sink>>>,
        cannot_write: String,
    },
    Folder(Box<FolderWriter>),
}

impl DestinationOptions {
    pub fn check(&self, has_command: bool) -> Result<(), Error> {
        let name = self.output.display();
        let why = if self.is_to_stdout() && self.is_folder() {
            format!("--retain and --max-size need a folder, and -o {name} is none")
        } else if self.is_to_stdout() && (io::stdout().is_terminal() || has_command) {
            format!("-o {name} needs a pipe or a file of its own; name a file")
        } else if self.output.is_dir() && !self.is_folder() {
            format!(
                "{name} is a folder; name a file, or limit the folder with --retain or --max-size"
            )
        } else {
            return Ok(());
        };
        Err(Error::Usage(why))
    }

    fn is_folder(&self) -> bool {
        self.retain.is_some() || self.max_size.is_some()
    }

    fn is_to_stdout(&self) -> bool {
        ["-", "/dev/stdout", "/dev/fd/1"]
            .map(Path::new)
            .contains(&&*self.output)
    }

    pub fn open(&self, interval: Duration) -> Result<Destination> {
        let out = if self.is_folder() {
            let limits = Limits {
                retain: self.retain,
                max_bytes: self.max_size,
                interval,
            };
            Out::Folder(Box::new(FolderWriter::open(&self.output, limits)?))
        } else {
            let rules = FileRules {
                may_overwrite: self.force || self.is_to_stdout(),
                is_private: true,
            };
            let sink = Sink::with_rules(&self.output, rules)?;
            Out::File {
                cannot_write: sink.cannot_write(),
                unused_sink: Some(sink),
                writer: None,
            }
        };
        let path = self.output.clone();
        Ok(Destination { path, out })
    }
}

impl Destination {
    /// Breaks when the reader of a pipe has gone.
    pub fn write(&mut self, sample: &Sample) -> Result<ControlFlow<()>> {
        match &mut self.out {
            Out::Folder(folder) => Ok(ControlFlow::Continue(folder.write(sample)?)),
            Out::File {
                unused_sink,
                writer,
                cannot_write,
            } => {
                let mut write = || {
                    if let Some(sink) = unused_sink.take() {
                        *writer = Some(Box::new(Writer::with_end(sink, &sample.plan)?));
                    }
                    writer
                        .as_mut()
                        .map_or(Ok(()), |writer| writer.write(sample))
                };
                flow_after_write(write(), || cannot_write.clone())
            }
        }
    }

    /// Writes the last line, and says what was written.
    pub fn finish(self, intervals: u64, command: Option<CommandEnd>) -> Result<()> {
        let bytes = match self.out {
            Out::Folder(mut folder) => {
                folder.finish(command)?;
                folder.bytes()
            }
            Out::File { writer: None, .. } => return Ok(()),
            Out::File {
                writer: Some(mut writer),
                cannot_write,
                ..
            } => {
                if flow_after_write(writer.finish(command), || cannot_write)?.is_break() {
                    return Ok(());
                }
                writer.bytes()
            }
        };
        let plural = if intervals == 1 { "" } else { "s" };
        let name = self.path.display();
        tell(format_args!(
            "wrote {intervals} interval{plural} to {name} ({bytes} bytes)"
        ));
        Ok(())
    }
}
