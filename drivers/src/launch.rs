//! A command for [`os::hold`](crate::os::hold) to start, and how it ended.

use std::ffi::OsString;
use std::io;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::SeqCst};
use std::time::Duration;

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
        let (program, arguments) = self.words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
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
    /// Its own and that of the children that it waited for, where the system says.
    pub cpu_time: Option<Duration>,
}

/// The number of the signal that asked us to end and was left to a command or a series; 0 before any.
static ASKED_BY: AtomicU8 = AtomicU8::new(0);
static IS_IN_SERIES: AtomicBool = AtomicBool::new(false);

/// Notes a request to end. False if it is for us to act on now. A signal handler may call this.
pub(crate) fn note_request_to_end(signal: u8, is_running: bool) -> bool {
    if !is_running && !IS_IN_SERIES.load(SeqCst) {
        return false;
    }
    ASKED_BY.swap(signal, SeqCst) == 0 || is_running
}

/// If we have been asked to end, the end of a command that therefore never ran.
pub fn interruption() -> Option<Ended> {
    let signal = ASKED_BY.load(SeqCst);
    (signal != 0).then_some(Ended { status: 128 + signal, was_interrupted: true, cpu_time: None })
}

/// Fails once we have been asked to end.
pub(crate) fn check_wanted() -> io::Result<()> {
    interruption().map_or(Ok(()), |_| Err(io::ErrorKind::Interrupted.into()))
}

/// While `work` runs commands, a first request to end that falls between two only keeps the next from starting.
pub fn in_series<T>(work: impl FnOnce() -> T) -> T {
    IS_IN_SERIES.store(true, SeqCst);
    let outcome = work();
    IS_IN_SERIES.store(false, SeqCst);
    outcome
}
