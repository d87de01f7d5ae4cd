//! Does some work with the rights of whoever ran sudo.

use std::io;

use super::user::{is_root, sudo_caller};

/// A user's groups, the given one first.
pub(super) fn groups_of(user: libc::uid_t, first: libc::gid_t) -> Vec<libc::gid_t> {
    let listed = uzers::get_user_by_uid(user)
        .and_then(|account| uzers::get_user_groups(account.name(), first));
    let more = listed
        .unwrap_or_default()
        .into_iter()
        .map(|group| group.gid());
    [first]
        .into_iter()
        .chain(more.filter(|&id| id != first))
        .collect()
}

/// The user and group that ran sudo, if this thread has more rights than they do.
pub(super) fn lesser_caller() -> Option<(libc::uid_t, libc::gid_t)> {
    sudo_caller().filter(|&(user, _)| user != 0 && is_root())
}

/// Under sudo, runs `work` on a thread that has only the caller's rights. Otherwise it just runs it.
pub fn as_caller<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<T> {
    let Some((user, group)) = lesser_caller() else {
        return Ok(work());
    };
    as_user(user, &groups_of(user, group), work)
}

/// Runs `work` on a thread that has only a user's rights. Only root can.
pub(crate) fn as_user<T: Send>(
    user: libc::uid_t,
    groups: &[libc::gid_t],
    work: impl FnOnce() -> T + Send,
) -> io::Result<T> {
    let lowered = || {
        if lower_this_thread(user, groups) {
            Ok(work())
        } else {
            Err(io::Error::last_os_error())
        }
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, lowered)?;
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// The C library's wrappers would change every thread. The real id stays root's, so the caller cannot signal us.
#[cfg(target_os = "linux")]
fn lower_this_thread(user: libc::uid_t, groups: &[libc::gid_t]) -> bool {
    #[cfg(not(any(target_arch = "x86", target_arch = "arm")))]
    use libc::{SYS_setgroups, SYS_setresgid, SYS_setresuid};
    #[cfg(any(target_arch = "x86", target_arch = "arm"))]
    use libc::{
        SYS_setgroups32 as SYS_setgroups, SYS_setresgid32 as SYS_setresgid,
        SYS_setresuid32 as SYS_setresuid,
    };
    const SAME: libc::uid_t = libc::uid_t::MAX;
    // SAFETY: the one pointer goes with its length.
    unsafe {
        libc::syscall(SYS_setgroups, groups.len(), groups.as_ptr()) == 0
            && libc::syscall(SYS_setresgid, SAME, groups[0], SAME) == 0
            && libc::syscall(SYS_setresuid, SAME, user, SAME) == 0
    }
}

#[cfg(target_os = "macos")]
fn lower_this_thread(user: libc::uid_t, groups: &[libc::gid_t]) -> bool {
    unsafe extern "C" {
        fn pthread_setugid_np(user: libc::uid_t, group: libc::gid_t) -> libc::c_int;
    }
    // SAFETY: it takes no pointer, and the declaration is that of unistd.h.
    unsafe { pthread_setugid_np(user, groups[0]) == 0 }
}
