//! Who answers a request to end while commands are run: the command, the series of them, or we ourselves.
//!
//! Signal handlers come here, so nothing locks or allocates.

use std::io;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64};
use std::time::UNIX_EPOCH;

/// A request this soon after another is the same one: `timeout` signals us, and then our group.
const ECHO_MILLIS: u64 = 1000;

/// The signal of the last request that was left to a command or a series; 0 before any.
static ASKED_BY: AtomicU8 = AtomicU8::new(0);
static ASKED_AT_MILLIS: AtomicU64 = AtomicU64::new(0);
static IS_IN_SERIES: AtomicBool = AtomicBool::new(false);
static ARE_WE_ENDING: AtomicBool = AtomicBool::new(false);

/// In a series, a request that falls between two commands only keeps the next from starting.
pub fn set_in_series(is_in_series: bool) {
    IS_IN_SERIES.store(is_in_series, SeqCst);
}

pub(crate) fn is_in_series() -> bool {
    IS_IN_SERIES.load(SeqCst)
}

pub(crate) fn now_millis() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

/// Whether something that happens now has the same cause as what happened at that time.
pub(crate) fn is_recent(millis: u64) -> bool {
    now_millis().abs_diff(millis) < ECHO_MILLIS
}

/// Notes a request to end. True if it is left to a command or a series, and false if we must act on it now.
pub(crate) fn leave_request(signal: u8, is_running: bool) -> bool {
    let is_first = status().is_none();
    if is_running || (is_in_series() && is_first) {
        ASKED_AT_MILLIS.store(now_millis(), SeqCst);
        ASKED_BY.store(signal, SeqCst);
        return true;
    }
    if !is_first && is_recent(ASKED_AT_MILLIS.load(SeqCst)) {
        return true;
    }
    ARE_WE_ENDING.store(true, SeqCst);
    false
}

/// If a request was left to a command or a series, the status that a shell gives for its signal.
pub fn status() -> Option<u8> {
    match ASKED_BY.load(SeqCst) {
        0 => None,
        signal => Some(128 + signal),
    }
}

/// Lets no command start after a request. If another thread is ending the process, this waits for that.
pub(crate) fn check_wanted() -> io::Result<()> {
    while ARE_WE_ENDING.load(SeqCst) {
        std::thread::park();
    }
    status().map_or(Ok(()), |_| Err(io::ErrorKind::Interrupted.into()))
}
