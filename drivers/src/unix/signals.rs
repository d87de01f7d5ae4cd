//! Signals that would end the process, and the one that tells of a command's end.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use signal_hook::consts::signal::*;

use super::child;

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

/// These wake whoever waits for the command. Without SIGCONT, a wait that was stopped would go on
/// for all the time that it had left.
const WAKING: [i32; 2] = [SIGCHLD, SIGCONT];

/// The signals that have our handler.
static CAUGHT: Mutex<Vec<Caught>> = Mutex::new(Vec::new());
/// The signals that were blocked before the first fork.
static FIRST_MASK: OnceLock<libc::sigset_t> = OnceLock::new();
/// The way to the thread of [`on_fatal_signals`]. Each byte is a signal's number.
static TO_THREAD: OnceLock<SelfPipe> = OnceLock::new();

struct Caught {
    signal: i32,
    /// Our parent had us ignore it, and a command must inherit that.
    was_ignored: bool,
}

/// Bytes from a signal handler, for a thread to wait for.
pub(super) struct SelfPipe {
    pub reader: UnixStream,
    writer: UnixStream,
}

impl SelfPipe {
    pub fn new() -> io::Result<Self> {
        let (reader, writer) = UnixStream::pair()?;
        writer.set_nonblocking(true)?;
        Ok(Self { reader, writer })
    }

    pub fn send(&self, byte: u8) {
        // With the socket full, a hundred or more are waiting already.
        let _ = (&self.writer).write(&[byte]);
    }
}

/// All that it calls is async-signal-safe.
fn on_signal(signal: i32, info: &libc::siginfo_t) {
    if WAKING.contains(&signal) {
        child::look_for_end();
    } else if !child::pass_on(signal, is_from_kernel(info)) {
        match TO_THREAD.get() {
            Some(pipe) => pipe.send(signal as u8),
            // There is nothing to clean up, so the signal may do what it would have done.
            None => _ = signal_hook::low_level::emulate_default_handler(signal),
        }
    }
}

/// Gives the thread of [`on_fatal_signals`] the signal that [is answered](Signal::is_answered), at most once.
pub(super) fn tell_of_answer() {
    static HAS_TOLD: AtomicBool = AtomicBool::new(false);
    if let Some(pipe) = TO_THREAD.get()
        && !HAS_TOLD.swap(true, Ordering::SeqCst)
    {
        pipe.send(SIGCHLD as u8);
    }
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid sigaction. With no new action, the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Gives these signals to [`on_signal`], from now on.
fn catch(signals: impl IntoIterator<Item = i32>) {
    let mut caught = CAUGHT.lock().unwrap_or_else(PoisonError::into_inner);
    for signal in signals {
        if caught.iter().any(|known| known.signal == signal) {
            continue;
        }
        let was_ignored = is_ignored(signal);
        // Under nohup, a closed terminal must not end us.
        if signal == SIGHUP && was_ignored {
            continue;
        }
        // SAFETY: the handler is async-signal-safe.
        let registered = unsafe {
            signal_hook_registry::register_sigaction(signal, move |info| on_signal(signal, info))
        };
        // Valgrind and user-mode emulators refuse the last real-time signals, which then never reach us.
        if registered.is_ok() {
            caught.push(Caught {
                signal,
                was_ignored,
            });
        }
    }
}

pub(crate) fn all_signals() -> libc::sigset_t {
    // SAFETY: all zeros is a valid set, which the call fills in.
    unsafe {
        let mut all = std::mem::zeroed();
        libc::sigfillset(&mut all);
        all
    }
}

/// Sets the signals that this thread blocks. Gives those that it did.
pub(crate) fn replace_mask(mask: libc::sigset_t) -> libc::sigset_t {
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
            for known in caught.iter() {
                let as_found = if known.was_ignored {
                    libc::SIG_IGN
                } else {
                    libc::SIG_DFL
                };
                libc::signal(known.signal, as_found);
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
    TO_THREAD
        .set(SelfPipe::new()?)
        .map_err(|_| io::ErrorKind::AlreadyExists)?;
    catch(fatal());
    let watch = move || {
        let mut number = [0];
        while (&TO_THREAD.wait().reader).read_exact(&mut number).is_ok() {
            handle(Signal(number[0].into()));
        }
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
