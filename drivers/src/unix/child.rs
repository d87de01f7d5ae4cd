//! Starts a command and holds it just before `exec`, so that its counters can be opened first.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use uzers::os::unix::UserExt;

use super::caller::groups_of;
use super::checked;
use super::signals::prepare_dispositions;
use super::user::{FIRST_FILE_LIMIT, sudo_caller};
use crate::launch::{Ended, Launch};

/// The running command's id, and whether we have been asked to end since it started.
static RUNNING: Mutex<Option<(libc::pid_t, bool)>> = Mutex::new(None);

fn running() -> MutexGuard<'static, Option<(libc::pid_t, bool)>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

type Then = Box<dyn FnOnce(io::Result<Ended>) + Send>;

static AWAITED: Mutex<Option<(Running, Then)>> = Mutex::new(None);

/// A process that has not run its program yet. If this is dropped, it never does.
pub struct Held {
    id: libc::pid_t,
    gate: PipeWriter,
    /// It closes at `exec`, or else gives the error's number.
    failure: PipeReader,
}

/// A command that gets our signals until it has been waited for.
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
        None => drop(command.env_remove("HOME").env_remove("USER").env_remove("LOGNAME")),
    }
    Some(Caller { user, group, groups: groups_of(user, group) })
}

pub fn hold(launch: Launch) -> io::Result<Held> {
    let mut command = launch.command()?;
    let caller = if launch.as_root { None } else { caller_for(&mut command) };
    let file_limit = FIRST_FILE_LIMIT.get().copied();
    let prepare = move || {
        // SAFETY: each pointer is to a live value of the given length.
        unsafe {
            if let Some(Caller { user, group, groups }) = &caller {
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
    let ((mut gate_reader, gate), (failure, mut failure_writer)) = (io::pipe()?, io::pipe()?);
    // `spawn` would return only after `exec`, and so need a thread of its own.
    // SAFETY: the child never returns. Beside system calls it may allocate, which the C library keeps
    // working across a fork, and read the environment, whose lock no thread of ours takes to write.
    let id = checked(unsafe { libc::fork() })?;
    if id == 0 {
        prepare_dispositions();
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

    /// Lets it run its program. Fails if there is no such program.
    pub fn release(mut self) -> io::Result<Running> {
        *running() = Some((self.id, false));
        // If it was killed while held, its status will say so.
        let _ = self.gate.write_all(&[1]);
        let (running, mut error) = (Running(self.id), [0; 4]);
        match self.failure.read_exact(&mut error) {
            Ok(()) => running.wait().and(Err(io::Error::from_raw_os_error(i32::from_ne_bytes(error)))),
            Err(_) => Ok(running),
        }
    }
}

impl Running {
    /// Has the thread of [`on_fatal_signals`](super::on_fatal_signals) wait for it, and call `then`.
    pub fn when_ended(self, then: impl FnOnce(io::Result<Ended>) + Send + 'static) {
        *AWAITED.lock().unwrap_or_else(PoisonError::into_inner) = Some((self, Box::new(then)));
        look_for_end();
    }

    /// Leaves it unreaped. With no such child, it is true too, and reaping gives the error.
    fn has_ended(&self, options: libc::c_int) -> bool {
        let options = options | libc::WEXITED | libc::WNOWAIT;
        // SAFETY: all zeros is a valid siginfo_t, and the call only fills it in.
        let mut info: libc::siginfo_t = unsafe { std::mem::zeroed() };
        // SAFETY: as above.
        match checked(unsafe { libc::waitid(libc::P_PID, self.0 as libc::id_t, &mut info, options) }) {
            Ok(_) => info.si_signo != 0,
            Err(error) => error.kind() != io::ErrorKind::Interrupted,
        }
    }

    pub fn wait(self) -> io::Result<Ended> {
        // It is reaped only once signals no longer go to its id, which could then be another's.
        while !self.has_ended(0) {}
        let was_asked = running().take().is_some_and(|(_, was_asked)| was_asked);
        let (mut status, mut usage) = (0, libc::rusage::default());
        // SAFETY: the call only fills in the two values.
        checked(unsafe { libc::wait4(self.0, &mut status, 0, &mut usage) })?;
        let status = ExitStatus::from_raw(status);
        let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, 1000 * time.tv_usec as u32);
        Ok(Ended {
            cpu_time: Some(duration(usage.ru_utime) + duration(usage.ru_stime)),
            status: status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)) as u8,
            // Ctrl-C may end the command before our own copy of the signal is handled.
            was_interrupted: was_asked || status.signal() == Some(libc::SIGINT),
        })
    }
}

/// Tells whoever awaits the command, if it has ended.
pub(super) fn look_for_end() {
    let mut awaited = AWAITED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((running, then)) = awaited.take_if(|(running, _)| running.has_ended(libc::WNOHANG)) {
        then(running.wait());
    }
}

/// Leaves a signal to the running command. False if there is none, or the signal is about us.
pub(super) fn pass_on(signal: i32, is_from_terminal: bool) -> bool {
    let asks_to_end = matches!(signal, libc::SIGHUP | libc::SIGINT | libc::SIGQUIT | libc::SIGTERM);
    let mut running = running();
    let is_passed = asks_to_end || matches!(signal, libc::SIGUSR1 | libc::SIGUSR2);
    let Some((id, was_asked)) = running.as_mut().filter(|_| is_passed) else { return false };
    *was_asked |= asks_to_end;
    // The terminal sends its keys' signals to the whole job, so the command has its own copy.
    if !(is_from_terminal && matches!(signal, libc::SIGINT | libc::SIGQUIT)) {
        // SAFETY: it takes no pointer.
        unsafe { libc::kill(*id, signal) };
    }
    true
}
