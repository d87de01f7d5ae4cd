//! Starts a command and holds it just before `exec`, so that its counters can be opened first.

use std::io::{self, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use uzers::os::unix::UserExt;

use super::caller::groups_of;
use super::checked;
use super::signals::restore_first_dispositions;
use super::user::{FIRST_FILE_LIMIT, sudo_caller};
use crate::launch::{Ended, Launch};

/// The running command's id, and whether we have been asked to end since it started.
static RUNNING: Mutex<Option<(libc::pid_t, bool)>> = Mutex::new(None);

fn running() -> MutexGuard<'static, Option<(libc::pid_t, bool)>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A process that has not run its program yet. If this is dropped, it never does.
pub struct Held {
    id: u32,
    gate: PipeWriter,
    spawner: JoinHandle<io::Result<Child>>,
}

/// A command that gets our signals until it has been waited for.
pub struct Running(Child);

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
    // Where our parent had us ignore it, the system would throw the command's status away.
    // SAFETY: the default disposition runs no code of ours.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
    let caller = if launch.as_root { None } else { caller_for(&mut command) };
    let ((mut ids, id_writer), (gate_reader, gate)) = (io::pipe()?, io::pipe()?);
    let (file_limit, our_end) = (FIRST_FILE_LIMIT.get().copied(), gate.as_raw_fd());
    let prepare = move || {
        restore_first_dispositions();
        // SAFETY: each pointer is to a live value of the given length. The descriptor is the child's
        // copy of ours, which nothing in the child uses.
        unsafe {
            libc::close(our_end);
            if let Some(Caller { user, group, groups }) = &caller {
                checked(libc::setgroups(groups.len() as _, groups.as_ptr()))?;
                checked(libc::setgid(*group))?;
                checked(libc::setuid(*user))?;
            }
            if let Some(limit) = &file_limit {
                checked(libc::setrlimit(libc::RLIMIT_NOFILE, limit))?;
            }
        }
        (&id_writer).write_all(&std::process::id().to_ne_bytes())?;
        if (&gate_reader).read_exact(&mut [0]).is_err() {
            // SAFETY: it only ends the process. Nobody may be left to hear of an error.
            unsafe { libc::_exit(1) }
        }
        Ok(())
    };
    // SAFETY: the closure makes only system calls: it takes no lock and allocates nothing.
    unsafe { command.pre_exec(prepare) };
    // `spawn` returns only after `exec`.
    let spawner = std::thread::Builder::new().name("launcher".to_owned()).spawn(move || command.spawn())?;
    let mut id = [0; 4];
    match ids.read_exact(&mut id) {
        Ok(()) => Ok(Held { id: u32::from_ne_bytes(id), gate, spawner }),
        Err(error) => Err(spawned(spawner).err().unwrap_or(error)),
    }
}

fn spawned(spawner: JoinHandle<io::Result<Child>>) -> io::Result<Child> {
    spawner.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

impl Held {
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Lets it run its program. Fails if there is no such program.
    pub fn release(mut self) -> io::Result<Running> {
        *running() = Some((self.id as libc::pid_t, false));
        // If it was killed while held, its status will say so.
        let _ = self.gate.write_all(&[1]);
        spawned(self.spawner).map(Running).inspect_err(|_| *running() = None)
    }
}

impl Running {
    pub fn wait(mut self) -> io::Result<Ended> {
        // It is reaped only once signals no longer go to its id, which could then be another's.
        // SAFETY: all zeros is a valid siginfo_t, and the call only fills it in.
        let has_ended = || unsafe {
            checked(libc::waitid(
                libc::P_PID,
                self.0.id(),
                &mut std::mem::zeroed(),
                libc::WEXITED | libc::WNOWAIT,
            ))
        };
        while has_ended().is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {}
        let was_asked = running().take().is_some_and(|(_, was_asked)| was_asked);
        let before = time_of_children();
        let status = self.0.wait()?;
        Ok(Ended {
            cpu_time: Some(time_of_children().saturating_sub(before)),
            status: status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)) as u8,
            // Ctrl-C may end the command before our own copy of the signal is handled.
            was_interrupted: was_asked || status.signal() == Some(libc::SIGINT),
        })
    }
}

/// The CPU time of all the children that have been reaped.
fn time_of_children() -> Duration {
    // SAFETY: all zeros is a valid rusage, and the call only fills it in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime]
        .map(|time| Duration::new(time.tv_sec as u64, 1000 * time.tv_usec as u32))
        .iter()
        .sum()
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
