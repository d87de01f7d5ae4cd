//! Where data and messages go.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result};
use pmctop_core::output::text::clean;
use pmctop_drivers::os;

/// Writes a message to stderr. With stderr gone there is nobody left to tell.
pub fn tell(message: impl Display) {
    let lines: Vec<_> = message.to_string().lines().map(clean).collect();
    let _ = io::stderr().write_all(format!("pmctop: {}\n", lines.join("\n")).as_bytes());
}

/// Stdout or a file.
pub struct Sink {
    out: Box<dyn Write + Send>,
    name: String,
}

impl Sink {
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            let out = Box::new(os::unbuffered_stdout().context("cannot write the output")?);
            return Ok(Self {
                out,
                name: "the output".to_owned(),
            });
        };
        let name = path.display().to_string();
        Ok(Self {
            out: Box::new(
                os::create_file(path, true).with_context(|| format!("cannot create {name}"))?,
            ),
            name,
        })
    }

    /// Beside a command, whose stdout stays its own: stderr, unless a path is given.
    pub fn beside_command(path: Option<&Path>) -> Result<Self> {
        match path {
            None => Ok(Self {
                out: Box::new(io::stderr()),
                name: "the report".to_owned(),
            }),
            path => Self::open(path),
        }
    }

    /// Writes whole lines at once. Breaks, quietly, when the reader has gone.
    pub fn write(&mut self, lines: &[u8]) -> Result<ControlFlow<()>> {
        match self.out.write_all(lines).and_then(|()| self.out.flush()) {
            Ok(()) => Ok(ControlFlow::Continue(())),
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(ControlFlow::Break(())),
            Err(error) => Err(error).with_context(|| format!("cannot write {}", self.name)),
        }
    }
}
