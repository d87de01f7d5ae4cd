//! Starts a command and holds it just before `exec`, so that its counters can be opened first.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicI32, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use uzers::os::unix::UserExt;

use super::caller::groups_of;
use super::checked;
use super::signals::{SelfPipe, fork_catching, tell_of_answer};
use super::start::{Start, steady_time};
use super::user::{FIRST_FILE_LIMIT, sudo_caller};
use crate::interruption::{self, check_wanted, leave_request};
use crate::launch::{Ended, Launch};

const REQUESTS_TO_END: [i32; 4] = [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM];
const MESSAGES: [i32; 2] = [libc::SIGUSR1, libc::SIGUSR2];

/// What a held process waits to read.
pub(crate) const GO: u32 = u32::MAX;

/// The id of the command that gets our signals, or 0.
static RUNNING: AtomicI32 = AtomicI32::new(0);
/// When the last command was first seen to have ended, by [`interruption::now_millis`]; 0 while it runs.
static ENDED_AT_MILLIS: AtomicU64 = AtomicU64::new(0);
/// The same, in nanoseconds by [`steady_time`].
static ENDED_AT_NANOS: AtomicU64 = AtomicU64::new(0);
/// It gets a byte whenever a child of ours may have ended.
static WAKE_UPS: OnceLock<SelfPipe> = OnceLock::new();

/// A process that has not run its program yet. If this is dropped, it never does.
pub struct Held {
    id: libc::pid_t,
    gate: Arc<PipeWriter>,
    report: Report,
}

/// Where we learn whether `exec` has succeeded.
pub(crate) enum Report {
    /// The pipe closes at `exec`, or else gives a failed [`Start`].
    AtOnce(PipeReader),
    /// The pipe gives a [`Start`] either way. It is read only after the run, as waiting for its writer
    /// could make us late to see the end of a short command.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    AfterRun(Arc<PipeReader>),
}

/// A command that gets our signals until it ends.
pub struct Running {
    id: libc::pid_t,
    report: Report,
    released_at: Duration,
}

struct Caller {
    user: libc::uid_t,
    group: libc::gid_t,
    groups: Vec<libc::gid_t>,
}

/// Gives the command the environment of whoever ran sudo, and returns their ids.
fn caller_for(command: &mut Command) -> Option<Caller> {
    let (user, group) = sudo_caller()?;
    match uzers::get_user_by_uid(user) {
        Some(account) => {
            command
                .env("HOME", account.home_dir())
                .env("USER", account.name())
                .env("LOGNAME", account.name());
        }
        // Root's would be wrong, and an id with no account has none.
        None => drop(
            command
                .env_remove("HOME")
                .env_remove("USER")
                .env_remove("LOGNAME"),
        ),
    }
    Some(Caller {
        user,
        group,
        groups: groups_of(user, group),
    })
}

/// Sets the command's environment, and gives the step that its process must take before `exec`.
pub(crate) fn take_identity(
    launch: Launch,
    command: &mut Command,
) -> impl Fn() -> io::Result<()> + Send + Sync + use<> {
    let caller = if launch.as_root {
        None
    } else {
        caller_for(command)
    };
    let file_limit = FIRST_FILE_LIMIT.get().copied();
    move || {
        // SAFETY: each pointer is to a live value of the given length.
        unsafe {
            if let Some(Caller {
                user,
                group,
                groups,
            }) = &caller
            {
                checked(libc::setgroups(groups.len() as _, groups.as_ptr()))?;
                checked(libc::setgid(*group))?;
                checked(libc::setuid(*user))?;
            }
            if let Some(limit) = &file_limit {
                checked(libc::setrlimit(libc::RLIMIT_NOFILE, limit))?;
            }
        }
        Ok(())
    }
}

/// Forks, and has the signals that are meant for a command passed on from now on.
///
/// # Safety
/// The child may do only what is safe after a fork.
pub(crate) unsafe fn fork_for_command() -> io::Result<libc::pid_t> {
    if WAKE_UPS.get().is_none() {
        let pipe = SelfPipe::new()?;
        WAKE_UPS.get_or_init(|| pipe);
    }
    // SAFETY: the caller answers for it.
    unsafe { fork_catching(REQUESTS_TO_END.into_iter().chain(MESSAGES)) }
}

pub fn hold(launch: Launch) -> io::Result<Held> {
    let mut command = launch.command()?;
    let become_caller = take_identity(launch, &mut command);
    // SAFETY: the closure makes only system calls.
    unsafe { command.pre_exec(become_caller) };
    if launch.in_place_of_terminal.is_some() {
        // SAFETY: the closure makes one system call, which takes no pointer.
        unsafe { command.pre_exec(|| checked(libc::setsid()).map(drop)) };
    }
    let (mut gate_reader, gate) = io::pipe()?;
    let (failure, mut failure_writer) = io::pipe()?;
    // `spawn` would return only after `exec`, and so need a thread of its own.
    // SAFETY: the child never returns. Beside system calls it may allocate, which the C library keeps
    // working across a fork, and read the environment, whose lock no thread of ours takes to write.
    let id = unsafe { fork_for_command() }?;
    if id == 0 {
        drop(gate);
        if gate_reader.read_exact(&mut GO.to_ne_bytes()).is_ok() {
            // Nobody may be left to hear of it.
            let _ = failure_writer.write_all(&Start::failed(&command.exec()).bytes());
        }
        // SAFETY: it only ends the process.
        unsafe { libc::_exit(1) }
    }
    Ok(Held::new(id, Arc::new(gate), Report::AtOnce(failure)))
}

impl Held {
    pub(crate) fn new(id: libc::pid_t, gate: Arc<PipeWriter>, report: Report) -> Self {
        Self { id, gate, report }
    }

    pub fn id(&self) -> u32 {
        self.id as u32
    }

    /// Lets it run its program. Fails if we have been asked to end. If there is no such program, either
    /// this fails, or for a process from a launcher, [`Running::wait`] does.
    pub fn release(self) -> io::Result<Running> {
        ENDED_AT_MILLIS.store(0, SeqCst);
        ENDED_AT_NANOS.store(0, SeqCst);
        RUNNING.store(self.id, SeqCst);
        check_wanted().inspect_err(|_| RUNNING.store(0, SeqCst))?;
        let running = Running {
            id: self.id,
            report: self.report,
            released_at: steady_time(),
        };
        // If it was killed while held, its status will say so.
        let _ = (&*self.gate).write_all(&GO.to_ne_bytes());
        if let Report::AtOnce(pipe) = &running.report
            && let Ok(failure) = Start::read_from(pipe)
        {
            running.wait()?;
            return Err(io::Error::from_raw_os_error(failure.error));
        }
        Ok(running)
    }
}

/// Whether a child has ended, without reaping it. It is also true if there is no such child; reaping then gives the error.
fn has_ended(id: libc::pid_t) -> bool {
    let options = libc::WNOHANG | libc::WEXITED | libc::WNOWAIT;
    // SAFETY: all zeros is a valid siginfo_t, and the call only fills it in.
    let mut info: libc::siginfo_t = unsafe { std::mem::zeroed() };
    // SAFETY: as above.
    match checked(unsafe { libc::waitid(libc::P_PID, id as libc::id_t, &mut info, options) }) {
        Ok(_) => info.si_signo != 0,
        Err(error) => error.kind() != io::ErrorKind::Interrupted,
    }
}

fn is_readable_within(file: &impl AsRawFd, time: Duration) -> io::Result<bool> {
    let mut wanted = libc::pollfd {
        fd: file.as_raw_fd(),
        events: libc::POLLIN,
        revents: 0,
    };
    let time = time.min(Duration::from_secs(86_400));
    #[cfg(target_os = "linux")]
    #[allow(
        clippy::field_reassign_with_default,
        reason = "some targets give it private fields"
    )]
    let ready = {
        let mut limit = libc::timespec::default();
        limit.tv_sec = time.as_secs() as _;
        limit.tv_nsec = time.subsec_nanos() as _;
        // SAFETY: each pointer is to one live value, and the mask may be null.
        unsafe { libc::ppoll(&mut wanted, 1, &limit, std::ptr::null()) }
    };
    #[cfg(not(target_os = "linux"))]
    // SAFETY: the pointer is to one live value.
    let ready = unsafe { libc::poll(&mut wanted, 1, time.as_nanos().div_ceil(1_000_000) as _) };
    checked(ready).map(|count| count > 0)
}

impl Running {
    /// Waits for its end, but no longer than the deadline.
    pub fn ends_by(&mut self, deadline: Instant) -> bool {
        let mut wake_ups = &WAKE_UPS.wait().reader;
        loop {
            match is_readable_within(wake_ups, deadline.saturating_duration_since(Instant::now())) {
                Ok(false) if Instant::now() >= deadline => return false,
                Ok(true) => drop(wake_ups.read(&mut [0; 64])),
                _ => {}
            }
            crate::os::reap_orphans(self.id as u32);
            if has_ended(self.id) {
                note_end();
                return true;
            }
        }
    }

    /// Asks it to end, and kills it if it has not by the deadline. If it leads a session, that goes for
    /// the processes of its group too.
    pub fn end_by(&mut self, deadline: Instant) {
        let id = self.id;
        // SAFETY: neither call takes a pointer. It has not been reaped, so no other process or group has its id.
        let send = |signal| unsafe {
            if libc::killpg(id, signal) != 0 {
                libc::kill(id, signal);
            }
        };
        send(libc::SIGTERM);
        if !self.ends_by(deadline) {
            send(libc::SIGKILL);
        }
    }

    pub fn wait(mut self) -> io::Result<Ended> {
        // It is reaped only once signals no longer go to its id, which could then be another's.
        while !has_ended(self.id) {
            self.ends_by(Instant::now() + Duration::from_secs(1));
        }
        note_end();
        RUNNING.store(0, SeqCst);
        let mut status = 0;
        // SAFETY: all zeros is a valid rusage. The call only fills in that and the status.
        let account = unsafe {
            let mut account: libc::rusage = std::mem::zeroed();
            checked(libc::wait4(self.id, &mut status, 0, &mut account))?;
            account
        };
        let mut start = match &self.report {
            Report::AtOnce(_) => Start::default(),
            Report::AfterRun(pipe) => Start::read_from(pipe)?,
        };
        if start.error != 0 {
            return Err(io::Error::from_raw_os_error(start.error));
        }
        start.at = start.at.max(self.released_at);
        let ended_at = Duration::from_nanos(ENDED_AT_NANOS.load(SeqCst));
        let status = ExitStatus::from_raw(status);
        Ok(Ended {
            status: status
                .code()
                .unwrap_or_else(|| 128 + status.signal().unwrap_or(0)) as u8,
            // Ctrl-C may end the command before our own copy of the signal is handled.
            was_interrupted: interruption::status().is_some()
                || status.signal() == Some(libc::SIGINT),
            usage: start.usage(ended_at, &account),
        })
    }
}

/// Wakes the waiter, and notes the command's end even if the waiter is stuck in a write.
pub(super) fn look_for_end() {
    let id = RUNNING.load(SeqCst);
    if id != 0 && has_ended(id) {
        note_end();
    }
    if let Some(wake_ups) = WAKE_UPS.get() {
        wake_ups.send(0);
    }
}

fn note_end() {
    // Only the first time counts.
    let _ = ENDED_AT_NANOS.compare_exchange(0, steady_time().as_nanos() as u64, SeqCst, SeqCst);
    let _ = ENDED_AT_MILLIS.compare_exchange(0, interruption::now_millis(), SeqCst, SeqCst);
    tell_if_answered();
}

/// The request to end and the command's end may be seen in either order.
fn tell_if_answered() {
    if ENDED_AT_MILLIS.load(SeqCst) != 0 && interruption::status().is_some() {
        tell_of_answer();
    }
}

/// The command that a signal is meant for. A signal to the whole job may reach our handler just after
/// the end that it caused, so a command that has not been reaped keeps its signals for a moment.
fn receiver_of_signals() -> Option<libc::pid_t> {
    let id = RUNNING.load(SeqCst);
    let ended_at = ENDED_AT_MILLIS.load(SeqCst);
    if id != 0 && (ended_at == 0 || interruption::is_recent(ended_at)) {
        Some(id)
    } else {
        None
    }
}

/// Leaves a signal to the running command. False if it is for us to act on.
pub(super) fn pass_on(signal: i32, is_from_terminal: bool) -> bool {
    let receiver = receiver_of_signals();
    let is_left = if REQUESTS_TO_END.contains(&signal) {
        leave_request(signal as u8, receiver.is_some())
    } else {
        MESSAGES.contains(&signal) && (receiver.is_some() || interruption::is_in_series())
    };
    if is_left && let Some(id) = receiver {
        // The terminal sends its keys' signals to the whole job, so the command has its own copy.
        let has_own_copy = is_from_terminal && matches!(signal, libc::SIGINT | libc::SIGQUIT);
        if !has_own_copy {
            // SAFETY: it takes no pointer.
            unsafe { libc::kill(id, signal) };
        }
        tell_if_answered();
    }
    is_left
}
