//! Signals that would end the process, and the one that tells of a command's end.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::{Mutex, OnceLock, PoisonError};

use signal_hook::consts::signal::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal(pub(crate) i32);

impl Signal {
    /// Whether this is one of the usual ways to end a monitor: Ctrl-C, `kill`, or a closed terminal.
    pub fn is_polite(self) -> bool {
        matches!(self.0, SIGINT | SIGTERM | SIGHUP)
    }

    /// Whether this tells only that a command has ended after we passed a request to end on to it.
    pub fn is_answered(self) -> bool {
        self.0 == SIGCHLD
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
    let own = [SIGIO, libc::SIGPWR, libc::SIGSTKFLT]
        .into_iter()
        .chain(libc::SIGRTMIN()..=libc::SIGRTMAX());
    #[cfg(not(target_os = "linux"))]
    let own = [libc::SIGEMT];
    usual.into_iter().chain(of_limits).chain(own)
}

/// They end a wait for the command. After a stop, the wait would otherwise go on for the time that it had left.
const WAKING: [i32; 2] = [SIGCHLD, SIGCONT];

/// Each signal that we catch, and whether our parent had us ignore it.
static CAUGHT: Mutex<Vec<(i32, bool)>> = Mutex::new(Vec::new());
static FIRST_MASK: OnceLock<libc::sigset_t> = OnceLock::new();
/// The way to the thread of [`on_fatal_signals`].
static FATAL: OnceLock<Notes> = OnceLock::new();

/// Bytes from a signal handler, for a thread to wait for.
pub(super) struct Notes {
    pub reader: UnixStream,
    writer: UnixStream,
}

impl Notes {
    pub fn new() -> io::Result<Self> {
        let (reader, writer) = UnixStream::pair()?;
        writer.set_nonblocking(true)?;
        Ok(Self { reader, writer })
    }

    pub fn add(&self, note: u8) {
        // With the socket full, a hundred or more are waiting already.
        let _ = (&self.writer).write(&[note]);
    }
}

/// All that it calls is async-signal-safe.
extern "C" fn on_signal(signal: i32, info: &libc::siginfo_t, _: *mut libc::c_void) {
    let interrupted = errno::errno();
    if WAKING.contains(&signal) {
        if super::child::look_for_end() && crate::interruption::status().is_some() {
            FATAL
                .get()
                .into_iter()
                .for_each(|notes| notes.add(SIGCHLD as u8));
        }
    } else if !super::child::pass_on(signal, is_from_kernel(info)) {
        match FATAL.get() {
            Some(notes) => notes.add(signal as u8),
            None => _ = signal_hook::low_level::emulate_default_handler(signal),
        }
    }
    errno::set_errno(interrupted);
}

/// Sets the action for a signal, if one is given. Gives whether it was ignored; `None` if the system refuses.
fn replace_action(signal: i32, action: Option<&libc::sigaction>) -> Option<bool> {
    // SAFETY: all zeros is a valid sigaction, which the call fills in. Our one handler is async-signal-safe.
    unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        let outcome = libc::sigaction(
            signal,
            action.map_or(std::ptr::null(), std::ptr::from_ref),
            &mut old,
        );
        (outcome == 0).then_some(old.sa_sigaction == libc::SIG_IGN)
    }
}

/// Gives signals to [`on_signal`]. signal-hook would copy its whole table for each, and slow every start.
fn catch(signals: impl IntoIterator<Item = i32>) {
    // SAFETY: all zeros is a valid sigaction.
    let mut action: libc::sigaction = unsafe { std::mem::zeroed() };
    // One at a time, so that a signal to the whole job is seen before the command's end that it causes.
    action.sa_mask = all_signals();
    (action.sa_sigaction, action.sa_flags) = (
        on_signal as *const () as usize,
        libc::SA_SIGINFO | libc::SA_RESTART,
    );
    let mut caught = CAUGHT.lock().unwrap_or_else(PoisonError::into_inner);
    for signal in signals {
        // One that the parent had us ignore, as nohup does, stays ignored.
        let is_settled = caught.iter().any(|&(known, _)| known == signal)
            || signal == SIGHUP && replace_action(signal, None) == Some(true);
        if !is_settled {
            // Valgrind and user-mode emulators refuse the last real-time signals, which then never reach us.
            caught.extend(
                replace_action(signal, Some(&action)).map(|was_ignored| (signal, was_ignored)),
            );
        }
    }
}

fn all_signals() -> libc::sigset_t {
    // SAFETY: all zeros is a valid set, which the call fills in.
    unsafe {
        let mut all = std::mem::zeroed();
        libc::sigfillset(&mut all);
        all
    }
}

/// Sets the signals that this thread blocks. Gives those that it did.
fn replace_mask(mask: libc::sigset_t) -> libc::sigset_t {
    let mut old = mask;
    // SAFETY: both sets are live values.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &mask, &mut old) };
    old
}

/// Forks. The parent catches `meant_for_child` and the child's end; the child has signals as we found them.
///
/// # Safety
/// The child may do only what is safe after a fork.
pub(super) unsafe fn fork_catching(
    meant_for_child: impl IntoIterator<Item = i32>,
) -> io::Result<libc::pid_t> {
    catch(meant_for_child.into_iter().chain(WAKING));
    let caught = CAUGHT.lock().unwrap_or_else(PoisonError::into_inner);
    // No handler of ours may run in the child.
    let mut mask = replace_mask(all_signals());
    let first_mask = *FIRST_MASK.get_or_init(|| mask);
    // SAFETY: the caller answers for the fork. Neither disposition runs code of ours, and the mask is live.
    unsafe {
        let id = super::checked(libc::fork());
        if matches!(id, Ok(0)) {
            for &(signal, was_ignored) in caught.iter() {
                libc::signal(
                    signal,
                    if was_ignored {
                        libc::SIG_IGN
                    } else {
                        libc::SIG_DFL
                    },
                );
            }
            mask = first_mask;
        } else {
            // Our parent may have blocked it, and the end would then go unnoticed.
            libc::sigdelset(&mut mask, SIGCHLD);
        }
        replace_mask(mask);
        id
    }
}

/// Calls `handle`, on a thread of its own, for each signal that would have ended the process.
/// While a command from [`hold`](super::hold) runs, those that are meant for it go to it instead;
/// see [`Signal::is_answered`].
pub fn on_fatal_signals(mut handle: impl FnMut(Signal) + Send + 'static) -> io::Result<()> {
    FATAL
        .set(Notes::new()?)
        .map_err(|_| io::ErrorKind::AlreadyExists)?;
    catch(fatal());
    let watch = move || {
        // Here a command's end could overtake a signal that the main thread has yet to see.
        let mut mask = replace_mask(all_signals());
        // SAFETY: the mask is a live value.
        unsafe { libc::sigaddset(&mut mask, SIGCHLD) };
        replace_mask(mask);
        let mut note = [0];
        while (&FATAL.wait().reader).read_exact(&mut note).is_ok() {
            handle(Signal(note[0].into()));
        }
    };
    // An arena of its own for each of our few quiet threads would cost more than the threads do.
    #[cfg(target_env = "gnu")]
    // SAFETY: it takes no pointer.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1)
    };
    std::thread::Builder::new()
        .name("signals".to_owned())
        .spawn(watch)
        .map(drop)
}

fn is_from_kernel(info: &libc::siginfo_t) -> bool {
    #[cfg(target_os = "linux")]
    return info.si_code == libc::SI_KERNEL;
    #[cfg(not(target_os = "linux"))]
    return info.si_pid == 0;
}

/// Stops the job as the terminal's Ctrl-Z would, and returns once it is continued.
pub fn suspend() {
    // SAFETY: kill takes no pointer. Process 0 is our own group, so that sudo and a pipeline stop with us.
    unsafe { libc::kill(0, SIGTSTP) };
}
