//! Where data and messages go.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use pmctop_core::output::text::clean;
use pmctop_drivers::os;

/// Writes a message to stderr. With stderr gone there is nobody left to tell.
pub fn tell(message: impl Display) {
    let lines: Vec<_> = message.to_string().lines().map(clean).collect();
    let _ = io::stderr().write_all(format!("pmctop: {}\n", lines.join("\n")).as_bytes());
}

/// The width of the terminal, if this stream is one.
pub fn terminal_width(stream: &impl IsTerminal) -> Option<usize> {
    if !stream.is_terminal() {
        return None;
    }
    let (width, _) = crossterm::terminal::size().ok()?;
    (width > 0).then_some(width.into())
}

/// Stdout, stderr or a file.
///
/// A file is opened at once, so that a wrong name wastes no run. But it is emptied only when the
/// output [begins](Self::begin); if that never happens, the file is left as it was found.
pub struct Sink {
    out: Box<dyn Write + Send>,
    name: String,
    /// Present if it is a terminal.
    pub width: Option<usize>,
    /// Set until the output begins.
    untouched: Option<Untouched>,
}

enum Untouched {
    /// We made the file, which is to be removed if it gets no output.
    New(PathBuf),
    /// The file still has its old contents.
    Old { file: File, make_private: bool },
}

/// How to open the file of a sink.
#[derive(Clone, Copy)]
pub struct FileRules {
    pub may_overwrite: bool,
    /// Only its owner may read it.
    pub is_private: bool,
}

impl Sink {
    /// The file, or stdout if there is no path or it is `-`.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let rules = FileRules {
            may_overwrite: true,
            is_private: false,
        };
        Self::with_rules(path.unwrap_or(Path::new("-")), rules)
    }

    /// Beside a command, whose stdout stays its own: stderr, unless a path is given.
    pub fn beside_command(path: Option<&Path>) -> Result<Self> {
        match path {
            None => Ok(Self::of_stream(io::stderr(), "the report").with_width_of(&io::stderr())),
            path => Self::open(path),
        }
    }

    /// Like [`open`](Self::open), but what the file holds stays, and the output follows it.
    pub fn appending(path: &Path) -> Result<Self> {
        let mut sink = Self::open(Some(path))?;
        if let Some(Untouched::New(_)) = sink
            .untouched
            .take_if(|own| matches!(own, Untouched::New(_)))
        {
            // Another run may write to the new file before we do.
            sink = Self::open(Some(path))?;
        }
        if let Some(Untouched::Old { file, .. }) = sink.untouched.take() {
            os::write_at_end(&file).with_context(|| sink.cannot_write())?;
        }
        Ok(sink)
    }

    /// A descriptor that our parent left open.
    pub fn of_descriptor(number: u16) -> Result<Self> {
        let name = format!("to the descriptor {number}");
        let file = os::inherited_file(number).with_context(|| format!("cannot write {name}"))?;
        Ok(Self::of_stream(file, &name))
    }

    pub fn discarding() -> Self {
        Self::of_stream(io::sink(), "the report")
    }

    pub fn with_rules(path: &Path, rules: FileRules) -> Result<Self> {
        if path == Path::new("-") {
            let out = os::unbuffered_stdout().context("cannot write the output")?;
            return Ok(Self::of_stream(out, "the output").with_width_of(&io::stdout()));
        }
        let name = path.display().to_string();
        match Self::of_file(path, &name, rules) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                bail!("{name} exists; choose another name, or overwrite it with --force")
            }
            opened => opened.with_context(|| format!("cannot create {name}")),
        }
    }

    fn of_stream(out: impl Write + Send + 'static, name: &str) -> Self {
        Self {
            out: Box::new(out),
            name: name.to_owned(),
            width: None,
            untouched: None,
        }
    }

    fn with_width_of(mut self, stream: &impl IsTerminal) -> Self {
        self.width = terminal_width(stream);
        self
    }

    fn of_file(path: &Path, name: &str, rules: FileRules) -> io::Result<Self> {
        if rules.may_overwrite && os::is_systems_own(path) {
            return Ok(Self::of_stream(os::open_existing(path)?, name));
        }
        let created = if rules.is_private {
            os::create_private_file(path, false)
        } else {
            os::create_file(path, false)
        };
        let (file, untouched) = match created {
            Ok(file) => (file, Untouched::New(path.to_owned())),
            Err(error) if rules.may_overwrite && error.kind() == ErrorKind::AlreadyExists => {
                let file = os::open_existing(path)?;
                let make_private = rules.is_private;
                (file.try_clone()?, Untouched::Old { file, make_private })
            }
            Err(error) => return Err(error),
        };
        let mut sink = Self::of_stream(file, name);
        sink.untouched = Some(untouched);
        Ok(sink)
    }

    /// Empties the file, the first time that it is called. Writing does so too.
    pub fn begin(&mut self) -> Result<()> {
        self.empty_once().with_context(|| self.cannot_write())
    }

    fn empty_once(&mut self) -> io::Result<()> {
        if let Some(Untouched::Old { file, make_private }) = self.untouched.take()
            && file.metadata()?.is_file()
        {
            if make_private {
                os::make_private(&file)?;
            }
            file.set_len(0)?;
        }
        Ok(())
    }

    /// Writes whole lines at once. Breaks, quietly, when the reader has gone.
    pub fn write(&mut self, lines: &[u8]) -> Result<ControlFlow<()>> {
        self.begin()?;
        let written = self.out.write_all(lines).and_then(|()| self.out.flush());
        flow_after_write(written, || self.cannot_write())
    }

    pub fn cannot_write(&self) -> String {
        format!("cannot write {}", self.name)
    }
}

/// A reader that closes its pipe has had all that it wants, as `head` has. Any other failure is an error.
pub fn flow_after_write(
    written: io::Result<()>,
    context: impl FnOnce() -> String,
) -> Result<ControlFlow<()>> {
    match written {
        Ok(()) => Ok(ControlFlow::Continue(())),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(ControlFlow::Break(())),
        Err(error) => Err(error).with_context(context),
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.empty_once()?;
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl Drop for Sink {
    fn drop(&mut self) {
        if let Some(Untouched::New(path)) = &self.untouched {
            // If this fails, all that stays is an empty file.
            let _ = os::remove_file(path);
        }
    }
}
