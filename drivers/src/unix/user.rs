//! Who is running us, and their files. Under sudo, that is the caller and not root.

use std::fs::{DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use uzers::os::unix::UserExt;

pub fn is_root() -> bool {
    uzers::get_effective_uid() == 0
}

/// The user and group that ran sudo.
pub(crate) fn sudo_caller() -> Option<(u32, u32)> {
    let id = |variable| std::env::var(variable).ok()?.parse().ok();
    let user = id("SUDO_UID").filter(|_| uzers::get_current_uid() == 0)?;
    let group = id("SUDO_GID").or_else(|| uzers::get_user_by_uid(user).map(|user| user.primary_group_id()));
    Some((user, group.unwrap_or(user)))
}

/// `~/.config/pmctop`, which need not exist.
pub fn config_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let home = || match sudo_caller() {
        Some((user, _)) => uzers::get_user_by_uid(user).map(|user| user.home_dir().to_owned()),
        None => std::env::home_dir(),
    };
    Some(chosen.or_else(|| Some(home()?.join(".config")))?.join("pmctop"))
}

/// Creates a file for the user, not following a link in its place. An existing file is an error unless `overwrite`.
pub fn create_file(path: &Path, overwrite: bool) -> io::Result<File> {
    match File::create_new(path) {
        Ok(file) => {
            if let Some((user, group)) = sudo_caller() {
                // Some file systems have no owners; the data matters more.
                let _ = std::os::unix::fs::fchown(&file, Some(user), Some(group));
            }
            Ok(file)
        }
        Err(error) if overwrite && error.kind() == io::ErrorKind::AlreadyExists => open_existing(path),
        Err(error) => Err(error),
    }
}

fn open_existing(path: &Path) -> io::Result<File> {
    // Links such as /dev/stdout are the system's own.
    let is_system_link =
        path.parent().is_some_and(|folder| folder == Path::new("/dev") || folder == Path::new("/dev/fd"));
    let flags = if is_system_link { 0 } else { libc::O_NOFOLLOW };
    File::options().write(true).truncate(true).custom_flags(flags).open(path).map_err(|error| {
        let is_link = error.raw_os_error() == Some(libc::ELOOP);
        if is_link { io::Error::other("it is a symbolic link; name the file itself") } else { error }
    })
}

const STATE_FOLDER: &str = if cfg!(target_os = "linux") { "/run/pmctop" } else { "/var/run/pmctop" };

/// Where root's journals would be, neither created nor checked.
pub fn known_state_folder() -> Option<PathBuf> {
    is_root().then(|| STATE_FOLDER.into())
}

/// The folder for journals, which only root can enter and which a reboot empties.
pub fn state_folder() -> io::Result<PathBuf> {
    let folder = Path::new(STATE_FOLDER);
    let named = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", folder.display()));
    DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(named)?;
    let found = folder.symlink_metadata().map_err(named)?;
    if !found.is_dir() || found.uid() != 0 || found.mode() & 0o022 != 0 {
        return Err(named(io::Error::other("it is not a folder that only root can change; remove it")));
    }
    Ok(folder.to_owned())
}

/// The limit before [`raise_file_limit`], for commands that we start.
pub(crate) static FIRST_FILE_LIMIT: OnceLock<libc::rlimit> = OnceLock::new();

/// Raises the soft limit on open files to the hard one.
pub fn raise_file_limit() {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both calls get a pointer to one whole rlimit.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) == 0 {
            FIRST_FILE_LIMIT.get_or_init(|| limit);
            libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur: limit.rlim_max, ..limit });
        }
    }
}

/// Creates a folder for the user, and those above it that are missing.
pub fn create_folder(path: &Path) -> io::Result<()> {
    let missing: Vec<_> = path.ancestors().take_while(|folder| !folder.exists()).collect();
    for folder in missing.into_iter().rev() {
        std::fs::create_dir(folder)?;
        if let Some((user, group)) = sudo_caller() {
            std::os::unix::fs::lchown(folder, Some(user), Some(group))?;
        }
    }
    Ok(())
}

/// The CPU time that this process has used.
pub fn own_cpu_time() -> Option<std::time::Duration> {
    let mut time = libc::timespec::default();
    // SAFETY: the call gets a pointer to one whole timespec.
    let is_read = unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) } == 0;
    is_read.then(|| std::time::Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}
