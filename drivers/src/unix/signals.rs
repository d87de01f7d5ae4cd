//! Signals that would end the process.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;

use signal_hook::consts::signal::*;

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

/// Each of them that we catch, and whether our parent had us ignore it.
static FIRST_IGNORED: OnceLock<Vec<(i32, bool)>> = OnceLock::new();
/// Where [`note`] writes.
static NOTES: OnceLock<UnixStream> = OnceLock::new();

/// Passes a signal's number on to the watching thread, and whether the kernel sent it.
extern "C" fn note(signal: i32, info: &libc::siginfo_t, _: *mut libc::c_void) {
    let interrupted = errno::errno();
    // With the socket full, a hundred or more are waiting already.
    NOTES
        .get()
        .into_iter()
        .for_each(|mut notes| _ = notes.write(&[signal as u8, is_from_kernel(info).into()]));
    errno::set_errno(interrupted);
}

/// Sets the action for a signal, if one is given. Gives whether it was ignored; `None` if the system refuses.
fn replace_action(signal: i32, action: Option<&libc::sigaction>) -> Option<bool> {
    // SAFETY: all zeros is a valid sigaction, which the call fills in. Our one handler is async-signal-safe.
    unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        let outcome = libc::sigaction(signal, action.map_or(std::ptr::null(), std::ptr::from_ref), &mut old);
        (outcome == 0).then_some(old.sa_sigaction == libc::SIG_IGN)
    }
}

/// Calls `handle`, on a thread of its own, for each signal that would have ended the process.
/// While a command from [`hold`](super::hold) runs, those that are meant for it go to it instead.
pub fn on_fatal_signals(mut handle: impl FnMut(Signal) + Send + 'static) -> io::Result<()> {
    let (mut notes, writer) = UnixStream::pair()?;
    writer.set_nonblocking(true)?;
    NOTES.set(writer).map_err(|_| io::ErrorKind::AlreadyExists)?;
    // signal-hook copies its whole table for each signal that it adds, which would slow every start.
    // SAFETY: all zeros is a valid sigaction.
    let mut action: libc::sigaction = unsafe { std::mem::zeroed() };
    (action.sa_sigaction, action.sa_flags) =
        (note as *const () as usize, libc::SA_SIGINFO | libc::SA_RESTART);
    // One that the parent had us ignore, as nohup does, stays ignored.
    let wanted = fatal().filter(|&signal| signal != SIGHUP || replace_action(signal, None) != Some(true));
    // Valgrind and user-mode emulators refuse the last real-time signals, which then never reach us.
    let caught = wanted.filter_map(|signal| Some((signal, replace_action(signal, Some(&action))?)));
    FIRST_IGNORED.get_or_init(|| caught.collect());
    replace_action(SIGCHLD, Some(&action));
    let watch = move || {
        // Our parent may have blocked it, and a command's end would then go unnoticed.
        // SAFETY: the set is a live value, and all zeros is an empty one.
        unsafe {
            let mut set: libc::sigset_t = std::mem::zeroed();
            libc::sigaddset(&mut set, SIGCHLD);
            libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, std::ptr::null_mut());
        }
        let mut note = [0; 2];
        while notes.read_exact(&mut note).is_ok() {
            let signal = note[0].into();
            if signal != SIGCHLD && !super::child::pass_on(signal, note[1] != 0) {
                handle(Signal(signal));
            }
            // After any signal, as a flood of others may have crowded out the one that says so.
            super::child::look_for_end();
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
pub(super) fn prepare_dispositions() {
    for &(signal, was_ignored) in FIRST_IGNORED.get().into_iter().flatten().chain(&[(SIGCHLD, false)]) {
        // SAFETY: neither disposition runs any code of ours.
        unsafe { libc::signal(signal, if was_ignored { libc::SIG_IGN } else { libc::SIG_DFL }) };
    }
}

/// Stops the job as the terminal's Ctrl-Z would, and returns once it is continued.
pub fn suspend() {
    // SAFETY: kill takes no pointer. Process 0 is our own group, so that sudo and a pipeline stop with us.
    unsafe { libc::kill(0, SIGTSTP) };
}
