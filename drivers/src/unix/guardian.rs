//! What the journal and its guardian need: files that nobody else can have written, and a process apart.

use std::fs::File;
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

/// Opens a plain file that only we can change, to read or else to create and append. A link is refused.
pub fn open_private(path: &Path, append: bool) -> io::Result<File> {
    open_owned_by(uzers::get_effective_uid(), path, append)
}

/// The same, for a file that root writes and everyone may read.
pub fn open_public(path: &Path, append: bool) -> io::Result<File> {
    if !append && !super::is_root() {
        return open_owned_by(0, path, false);
    }
    let file = open_private(path, append)?;
    if append {
        // The mode at creation would be narrowed by the umask.
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644))?;
    }
    Ok(file)
}

fn open_owned_by(owner: libc::uid_t, path: &Path, append: bool) -> io::Result<File> {
    let mut options = File::options();
    // Without O_NONBLOCK, a planted pipe would hang the open.
    options
        .read(true)
        .append(append)
        .create(append)
        .mode(0o600)
        .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
    let file = options
        .open(path)
        .map_err(|error| match error.raw_os_error() {
            Some(libc::ELOOP) => io::Error::other("it is a symbolic link"),
            _ => error,
        })?;
    let found = file.metadata()?;
    if !found.is_file() || found.nlink() > 1 {
        return Err(io::Error::other("it is a hard link, or not a plain file"));
    }
    if found.uid() != owner || found.mode() & 0o022 != 0 {
        return Err(io::Error::other("someone other than root can change it"));
    }
    Ok(file)
}

/// This program again, in a session of its own and deaf to every signal that it can be deaf to.
pub fn detached_self() -> io::Result<Command> {
    // Linux's link still leads to this very program after an upgrade has replaced its file.
    let program = if cfg!(target_os = "linux") {
        "/proc/self/exe".into()
    } else {
        std::env::current_exe()?
    };
    let mut command = Command::new(program);
    command.arg0("pmctop").current_dir("/");
    let detach = || {
        // SAFETY: neither call takes a pointer. SIGKILL, SIGSTOP and unknown numbers just refuse.
        unsafe {
            (1..=64).for_each(|signal| _ = libc::signal(signal, libc::SIG_IGN));
            super::checked(libc::setsid()).map(drop)
        }
    };
    // SAFETY: `detach` makes only async-signal-safe calls.
    unsafe { command.pre_exec(detach) };
    Ok(command)
}

/// Sets the name that `ps` shows and that a kill by name matches, where the system has a way.
pub fn name_process(name: &str) {
    let _ = std::fs::write("/proc/self/comm", name);
}
