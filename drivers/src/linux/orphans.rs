//! Takes in the processes that outlive their parents under a command, so that their CPU time is known.
//!
//! They would otherwise go to init, which reaps them before anyone can read their accounts.

use std::io;
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::processes::{Spent, Stat};
use crate::sysfs::Sysfs;
use crate::unix::checked;

/// What tells our children apart. Each one that is neither a helper nor the command is an orphan.
struct Children {
    is_adopting: bool,
    /// Their exit statuses belong to whoever started them.
    helpers: Vec<u32>,
    /// By the latest command's orphans that have been reaped.
    spent: Spent,
}

static CHILDREN: Mutex<Children> = Mutex::new(Children {
    is_adopting: false,
    helpers: Vec::new(),
    spent: Spent::NOTHING,
});

fn children() -> MutexGuard<'static, Children> {
    let mut children = CHILDREN.lock().unwrap_or_else(PoisonError::into_inner);
    // The id of a helper that has been reaped may go to an orphan.
    let is_our_child = |&id: &u32| first_ended(libc::P_PID, id).is_ok();
    children.helpers.retain(is_our_child);
    children
}

/// Starts a child whose exit status is left to the caller, even while orphans are being reaped.
pub fn spawn_helper(command: &mut Command) -> io::Result<Child> {
    let mut children = children();
    let child = command.spawn()?;
    children.helpers.push(child.id());
    Ok(child)
}

/// The same, for a child that was forked before any command ran.
pub(super) fn note_helper(id: u32) {
    children().helpers.push(id);
}

/// Makes us the parent of the orphans of the command that is about to run. Waiting for it reaps them.
pub fn adopt_orphans() {
    let mut children = children();
    children.spent = Spent::NOTHING;
    // SAFETY: this option takes no pointer.
    children.is_adopting |= unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1_usize) } == 0;
}

/// Whether a process has come to us from this command.
pub fn is_orphan_of(command: u32, id: u32, stat: &Stat) -> bool {
    stat.parent == std::process::id()
        && !children().helpers.contains(&id)
        && is_younger_than(command, id, stat)
}

/// What the latest command's orphans used, of those that have been reaped.
pub fn spent_by_reaped_orphans() -> Spent {
    children().spent
}

/// Reaps the orphans that have ended, and waits for none.
pub fn reap_orphans(command: u32) {
    let mut children = children();
    if !children.is_adopting {
        return;
    }
    while let Ok(Some(id)) = first_ended(libc::P_ALL, 0) {
        if id == command {
            return;
        }
        if !children.reap_if_orphan(command, id) {
            // The kernel would name this child again and again, so the others must be tried one by one.
            for id in Sysfs::default().processes() {
                if matches!(first_ended(libc::P_PID, id), Ok(Some(_))) {
                    children.reap_if_orphan(command, id);
                }
            }
            return;
        }
    }
}

impl Children {
    /// False if this child, which has ended, is left as it was.
    fn reap_if_orphan(&mut self, command: u32, id: u32) -> bool {
        if id == command || self.helpers.contains(&id) {
            return false;
        }
        let stat = Sysfs::default().thread_stat(id, id);
        let Some(spent) = reap(id) else {
            return false;
        };
        // With `hidepid`, the very programs that lose their counters have no `stat`.
        if stat.is_none_or(|stat| is_younger_than(command, id, &stat)) {
            self.spent = self.spent.plus(spent);
        }
        true
    }
}

/// An older process was left by an earlier run, or by the program that became us through `exec`.
fn is_younger_than(command: u32, id: u32, stat: &Stat) -> bool {
    let of_command = Sysfs::default().thread_stat(command, command);
    of_command.is_none_or(|of_command| (stat.started, id) > (of_command.started, command))
}

/// One of the chosen children that has ended, without reaping it. Fails if there is no such child at all.
fn first_ended(choice: libc::idtype_t, id: u32) -> io::Result<Option<u32>> {
    let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
    // SAFETY: all zeros is a valid siginfo_t. The call fills it in for a child, or leaves its pid at 0.
    let ended = unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        checked(libc::waitid(choice, id, &mut info, options))?;
        info.si_pid()
    };
    Ok((ended != 0).then_some(ended as u32))
}

/// Gives what the child used, with the children that it waited for.
fn reap(id: u32) -> Option<Spent> {
    // SAFETY: all zeros is a valid rusage.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: the call only fills in the usage, and the status may be null.
    let reaped = unsafe { libc::wait4(id as _, std::ptr::null_mut(), libc::WNOHANG, &mut usage) };
    if reaped <= 0 {
        return None;
    }
    let nanos =
        |time: libc::timeval| time.tv_sec as u64 * 1_000_000_000 + time.tv_usec as u64 * 1_000;
    Some(Spent {
        cpu_time: nanos(usage.ru_utime) + nanos(usage.ru_stime),
        system_time: nanos(usage.ru_stime),
        page_faults: usage.ru_minflt as u64 + usage.ru_majflt as u64,
    })
}
