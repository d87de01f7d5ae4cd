//! Who is running us, and their files. Under sudo, that is the caller and not root.

use std::fs::DirBuilder;
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use uzers::os::unix::UserExt;

pub fn is_root() -> bool {
    uzers::get_effective_uid() == 0
}

/// The user and group that ran sudo.
pub(crate) fn sudo_caller() -> Option<(u32, u32)> {
    if uzers::get_current_uid() != 0 {
        return None;
    }
    let id = |variable| std::env::var(variable).ok()?.parse().ok();
    let user = id("SUDO_UID")?;
    let group =
        id("SUDO_GID").or_else(|| uzers::get_user_by_uid(user).map(|user| user.primary_group_id()));
    Some((user, group.unwrap_or(user)))
}

/// `~/.config/pmctop`, which need not exist.
pub fn config_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_CONFIG_HOME")
        .map(PathBuf::from)
        .filter(|path| path.is_absolute());
    let home = || match sudo_caller() {
        Some((user, _)) => uzers::get_user_by_uid(user).map(|user| user.home_dir().to_owned()),
        None => std::env::home_dir(),
    };
    Some(
        chosen
            .or_else(|| Some(home()?.join(".config")))?
            .join("pmctop"),
    )
}

const STATE_FOLDER: &str = if cfg!(target_os = "linux") {
    "/run/pmctop"
} else {
    "/var/run/pmctop"
};

/// Where root's journals would be, neither created nor checked.
pub fn known_state_folder() -> Option<PathBuf> {
    is_root().then(|| STATE_FOLDER.into())
}

/// The same folder for a plain user, who can open only its public files.
pub fn public_state_folder() -> Option<PathBuf> {
    Some(STATE_FOLDER.into())
}

/// The folder for journals, which only root can list or change, and which a reboot empties.
pub fn state_folder() -> io::Result<PathBuf> {
    let folder = Path::new(STATE_FOLDER);
    let named =
        |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", folder.display()));
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(folder)
        .map_err(named)?;
    let found = folder.symlink_metadata().map_err(named)?;
    if !found.is_dir() || found.uid() != 0 || found.mode() & 0o022 != 0 {
        return Err(named(io::Error::other(
            "it is not a folder that only root can change; remove it",
        )));
    }
    // Users pass through it to read which controls are changed.
    const MODE: u32 = 0o711;
    if found.mode() & 0o777 != MODE {
        let permissions = std::os::unix::fs::PermissionsExt::from_mode(MODE);
        std::fs::set_permissions(folder, permissions).map_err(named)?;
    }
    Ok(folder.to_owned())
}

/// The limit before [`raise_file_limit`], for commands that we start.
pub(crate) static FIRST_FILE_LIMIT: OnceLock<libc::rlimit> = OnceLock::new();

/// Raises the soft limit on open files to the hard one.
pub fn raise_file_limit() {
    let mut limit = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: both calls get a pointer to one whole rlimit.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) == 0 {
            FIRST_FILE_LIMIT.get_or_init(|| limit);
            libc::setrlimit(
                libc::RLIMIT_NOFILE,
                &libc::rlimit {
                    rlim_cur: limit.rlim_max,
                    ..limit
                },
            );
        }
    }
}

/// The CPU time that this process has used.
pub fn own_cpu_time() -> Option<std::time::Duration> {
    super::read_clock(libc::CLOCK_PROCESS_CPUTIME_ID).ok()
}

/// How many seconds local time is ahead of UTC at an instant. It is 0 for one that the system cannot tell.
pub fn utc_offset(unix_seconds: i64) -> i64 {
    // SAFETY: all zeros is a valid tm, and both pointers are to whole values.
    let local = unsafe {
        let mut local: libc::tm = std::mem::zeroed();
        libc::localtime_r(&(unix_seconds as _), &mut local);
        local
    };
    i64::from(local.tm_gmtoff as i32)
}

/// This machine's name, as `hostname` gives it.
pub fn host_name() -> Option<String> {
    // POSIX allows a name of 255 bytes.
    let mut name = [0u8; 256];
    // SAFETY: the buffer goes with its length.
    super::checked(unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len()) }).ok()?;
    let name = std::ffi::CStr::from_bytes_until_nul(&name).ok()?;
    Some(name.to_string_lossy().into_owned())
}
