//! A command for [`os::hold`](crate::os::hold) to start, and how it ended.

use std::ffi::OsString;
use std::io::{self, IsTerminal, PipeWriter};
use std::process::{Command, Stdio};
use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub struct Launch<'a> {
    /// The program, then its arguments.
    pub words: &'a [OsString],
    /// Under sudo it stays root, where it would otherwise run as the caller.
    pub as_root: bool,
    /// It reads nothing, and its stdout is thrown away.
    pub is_quiet: bool,
    /// Its stderr is thrown away.
    pub hides_errors: bool,
    /// Keeps it away from our terminal: what it would write there goes into this pipe. On Unix it also
    /// leads a session of its own. Only [`os::hold`](crate::os::hold) can do that.
    pub in_place_of_terminal: Option<&'a PipeWriter>,
}

impl Launch<'_> {
    pub(crate) fn command(self) -> io::Result<Command> {
        let (program, arguments) = self
            .words
            .split_first()
            .ok_or(io::ErrorKind::InvalidInput)?;
        let mut command = Command::new(program);
        command.args(arguments);
        if self.is_quiet {
            command.stdin(Stdio::null()).stdout(Stdio::null());
        }
        if self.hides_errors {
            command.stderr(Stdio::null());
        }
        if let Some(pipe) = self.in_place_of_terminal {
            if io::stdin().is_terminal() {
                command.stdin(Stdio::null());
            }
            command.stdout(pipe.try_clone()?);
            if io::stderr().is_terminal() {
                command.stderr(pipe.try_clone()?);
            }
        }
        Ok(command)
    }
}

/// Splits a command into words, as a POSIX shell would. `None` if a quote is not closed.
pub fn split_words(command: &str) -> Option<Vec<OsString>> {
    // On Windows a backslash is part of a path.
    let escaped = command.replace('\\', "\\\\");
    let words = shlex::split(if cfg!(windows) { &escaped } else { command })?;
    Some(words.into_iter().map(OsString::from).collect())
}

/// The words that have the system's shell run a command.
pub fn shell_words(command: &str) -> Vec<OsString> {
    let [shell, option] = if cfg!(windows) {
        ["cmd", "/C"]
    } else {
        ["sh", "-c"]
    };
    [shell, option, command].map(OsString::from).to_vec()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ended {
    /// As a shell gives it: 128 + N after signal N.
    pub status: u8,
    /// We were asked to end while it ran, and left the asking to it. Start nothing more.
    pub was_interrupted: bool,
    pub usage: Usage,
}

/// What a command took, from `exec` to its end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub wall_time: Duration,
    /// How long its process had waited for a CPU before `exec`. It is zero unless a launcher was asked for it.
    pub earlier_wait: Duration,
    /// Absent on Windows, whose account of a process leaves out its children.
    pub resources: Option<Resources>,
}

/// The kernel's account of a command, with the children that it waited for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resources {
    pub user_time: Duration,
    pub system_time: Duration,
    /// The most bytes that any one of its processes had in memory.
    pub peak_memory: u64,
    /// Its process had that much before `exec`, so the program itself may have needed less.
    pub is_peak_a_bound: bool,
}

impl Ended {
    /// The status of work that stops at this run, though more were planned. It is never 0.
    pub fn failure(&self) -> u8 {
        if self.status == 0 {
            crate::interruption::status().unwrap_or(1)
        } else {
            self.status
        }
    }
}
