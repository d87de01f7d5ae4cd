//! A command for [`os::hold`](crate::os::hold) to start, and how it ended.

use std::ffi::OsString;
use std::io;
use std::process::{Command, Stdio};

#[derive(Clone, Copy, Debug)]
pub struct Launch<'a> {
    /// The program, then its arguments.
    pub words: &'a [OsString],
    /// Under sudo it stays root, where it would otherwise run as the caller.
    pub as_root: bool,
    /// It reads nothing, and its stdout is thrown away.
    pub is_quiet: bool,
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
        Ok(command)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ended {
    /// As a shell gives it: 128 + N after signal N.
    pub status: u8,
    /// We were asked to end while it ran, and left the asking to it. Start nothing more.
    pub was_interrupted: bool,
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
