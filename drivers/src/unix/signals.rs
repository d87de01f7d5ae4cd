//! Signals that would end the process.

use std::io;
use std::sync::OnceLock;

use signal_hook::consts::signal::*;
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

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

/// Every signal that ends a process and can be caught, except those of a faulting instruction.
fn fatal() -> impl Iterator<Item = i32> {
    let usual = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGABRT];
    let of_limits = [SIGALRM, SIGVTALRM, SIGPROF, SIGXCPU, SIGXFSZ];
    #[cfg(target_os = "linux")]
    let own = [SIGIO, libc::SIGPWR, libc::SIGSTKFLT].into_iter().chain(libc::SIGRTMIN()..=libc::SIGRTMAX());
    #[cfg(not(target_os = "linux"))]
    let own = [libc::SIGEMT];
    usual.into_iter().chain(of_limits).chain(own)
}

/// Each of them, and whether our parent had us ignore it.
static FIRST_IGNORED: OnceLock<Vec<(i32, bool)>> = OnceLock::new();

/// Calls `handle`, on a thread of its own, for each signal that would have ended the process.
/// While a command from [`hold`](super::hold) runs, those that are meant for it go to it instead.
pub fn on_fatal_signals(mut handle: impl FnMut(Signal) + Send + 'static) -> io::Result<()> {
    FIRST_IGNORED.get_or_init(|| fatal().map(|signal| (signal, is_ignored(signal))).collect());
    // One that the parent had us ignore, as nohup does, stays ignored.
    let watched = fatal().filter(|&signal| signal != SIGHUP || !is_ignored(signal));
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(watched)?;
    let watch = move || {
        for info in signals.forever() {
            if !super::child::pass_on(info.si_signo, is_from_kernel(&info)) {
                handle(Signal(info.si_signo));
            }
        }
    };
    // An arena of its own for each of our few quiet threads would cost more than the threads do.
    #[cfg(target_env = "gnu")]
    // SAFETY: it takes no pointer.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1)
    };
    std::thread::Builder::new().name("signals".to_owned()).spawn(watch).map(drop)
}

fn is_from_kernel(info: &libc::siginfo_t) -> bool {
    #[cfg(target_os = "linux")]
    return info.si_code == libc::SI_KERNEL;
    #[cfg(not(target_os = "linux"))]
    return info.si_pid == 0;
}

/// Undoes [`on_fatal_signals`] in a child, with system calls alone.
pub(super) fn restore_first_dispositions() {
    for &(signal, was_ignored) in FIRST_IGNORED.get().into_iter().flatten() {
        // SAFETY: neither disposition runs any code of ours.
        unsafe { libc::signal(signal, if was_ignored { libc::SIG_IGN } else { libc::SIG_DFL }) };
    }
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid sigaction, and with no new action the call only fills in the old one.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}

/// Stops the job as the terminal's Ctrl-Z would, and returns once it is continued.
pub fn suspend() {
    // SAFETY: kill takes no pointer. Process 0 is our own group, so that sudo and a pipeline stop with us.
    unsafe { libc::kill(0, SIGTSTP) };
}
