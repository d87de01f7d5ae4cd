//! Signals that would end the process.

use std::io;

use signal_hook::consts::signal::*;
use signal_hook::iterator::Signals;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal(pub(crate) i32);

impl Signal {
    /// Whether this is one of the usual ways to end a monitor: Ctrl-C, `kill`, or a closed terminal.
    pub fn is_polite(self) -> bool {
        matches!(self.0, SIGINT | SIGTERM | SIGHUP)
    }

    /// Ends the process as the signal would have.
    pub fn die(self) -> ! {
        // It returns only for a signal that it does not know, and then the shell's status will do.
        let _ = signal_hook::low_level::emulate_default_handler(self.0);
        std::process::exit(128 + self.0)
    }
}

/// Calls `handle`, on a thread of its own, for each signal that would have ended the process.
pub fn on_fatal_signals(mut handle: impl FnMut(Signal) + Send + 'static) -> io::Result<()> {
    let fatal = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGXCPU, SIGXFSZ];
    // One that the parent had us ignore, as nohup does, stays ignored.
    let mut signals =
        Signals::new(fatal.into_iter().filter(|&signal| signal != SIGHUP || !is_ignored(signal)))?;
    let watch = move || signals.forever().for_each(|signal| handle(Signal(signal)));
    std::thread::Builder::new().name("signals".to_owned()).spawn(watch).map(drop)
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid sigaction, and with no new action the call only fills in the old one.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}
