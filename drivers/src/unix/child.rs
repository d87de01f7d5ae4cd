//! Starts a command and holds it just before `exec`, so that its counters can be opened first.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use uzers::os::unix::UserExt;

use super::caller::groups_of;
use super::checked;
use super::signals::{SelfPipe, fork_catching, tell_of_answer};
use super::user::{FIRST_FILE_LIMIT, sudo_caller};
use crate::interruption::{self, check_wanted, leave_request};
use crate::launch::{Ended, Launch};

const REQUESTS_TO_END: [i32; 4] = [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM];
const MESSAGES: [i32; 2] = [libc::SIGUSR1, libc::SIGUSR2];

/// The id of the command that gets our signals, or 0.
static RUNNING: AtomicI32 = AtomicI32::new(0);
/// When the last command was first seen to have ended, by [`interruption::now_millis`]; 0 while it runs.
static ENDED_AT_MILLIS: AtomicU64 = AtomicU64::new(0);
/// It gets a byte whenever a child of ours may have ended.
static WAKE_UPS: OnceLock<SelfPipe> = OnceLock::new();

/// A process that has not run its program yet. If this is dropped, it never does.
pub struct Held {
    id: libc::pid_t,
    gate: PipeWriter,
    /// It closes at `exec`, or else gives the error's number.
    failure: PipeReader,
}

/// A command that gets our signals until it ends.
pub struct Running(libc::pid_t);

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

pub fn hold(launch: Launch) -> io::Result<Held> {
    let mut command = launch.command()?;
    let caller = if launch.as_root {
        None
    } else {
        caller_for(&mut command)
    };
    let file_limit = FIRST_FILE_LIMIT.get().copied();
    let prepare = move || {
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
    };
    // SAFETY: the closure makes only system calls.
    unsafe { command.pre_exec(prepare) };
    let (mut gate_reader, gate) = io::pipe()?;
    let (failure, mut failure_writer) = io::pipe()?;
    if WAKE_UPS.get().is_none() {
        let pipe = SelfPipe::new()?;
        WAKE_UPS.get_or_init(|| pipe);
    }
    // `spawn` would return only after `exec`, and so need a thread of its own.
    // SAFETY: the child never returns. Beside system calls it may allocate, which the C library keeps
    // working across a fork, and read the environment, whose lock no thread of ours takes to write.
    let id = unsafe { fork_catching(REQUESTS_TO_END.into_iter().chain(MESSAGES)) }?;
    if id == 0 {
        drop(gate);
        if gate_reader.read_exact(&mut [0]).is_ok() {
            let error = command.exec().raw_os_error().unwrap_or(libc::EINVAL);
            // Nobody may be left to hear of it.
            let _ = failure_writer.write_all(&error.to_ne_bytes());
        }
        // SAFETY: it only ends the process.
        unsafe { libc::_exit(1) }
    }
    Ok(Held { id, gate, failure })
}

impl Held {
    pub fn id(&self) -> u32 {
        self.id as u32
    }

    /// Lets it run its program. Fails if there is no such program, or we have been asked to end.
    pub fn release(mut self) -> io::Result<Running> {
        ENDED_AT_MILLIS.store(0, SeqCst);
        RUNNING.store(self.id, SeqCst);
        check_wanted().inspect_err(|_| RUNNING.store(0, SeqCst))?;
        // If it was killed while held, its status will say so.
        let _ = self.gate.write_all(&[1]);
        let running = Running(self.id);
        let mut error_number = [0; 4];
        if self.failure.read_exact(&mut error_number).is_err() {
            // The pipe closed with nothing in it, so `exec` has succeeded.
            return Ok(running);
        }
        running.wait()?;
        Err(io::Error::from_raw_os_error(i32::from_ne_bytes(
            error_number,
        )))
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
            crate::os::reap_orphans(self.0 as u32);
            if has_ended(self.0) {
                return true;
            }
        }
    }

    pub fn wait(mut self) -> io::Result<Ended> {
        // It is reaped only once signals no longer go to its id, which could then be another's.
        while !has_ended(self.0) {
            self.ends_by(Instant::now() + Duration::from_secs(1));
        }
        note_end();
        RUNNING.store(0, SeqCst);
        let mut status = 0;
        // SAFETY: the call only fills in the status.
        checked(unsafe { libc::waitpid(self.0, &mut status, 0) })?;
        let status = ExitStatus::from_raw(status);
        Ok(Ended {
            status: status
                .code()
                .unwrap_or_else(|| 128 + status.signal().unwrap_or(0)) as u8,
            // Ctrl-C may end the command before our own copy of the signal is handled.
            was_interrupted: interruption::status().is_some()
                || status.signal() == Some(libc::SIGINT),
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
