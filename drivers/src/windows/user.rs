//! Who is running us, and their files.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use windows::Win32::Security::{
    CheckTokenMembership, CreateWellKnownSid, PSID, SECURITY_MAX_SID_SIZE,
    WinBuiltinAdministratorsSid,
};
use windows::core::BOOL;

/// Whether this is an administrator's process, and elevated.
pub fn is_root() -> bool {
    let mut buffer = [0u32; SECURITY_MAX_SID_SIZE as usize / 4];
    let mut size = size_of_val(&buffer) as u32;
    let mut is_member = BOOL(0);
    let administrators = PSID(buffer.as_mut_ptr().cast());
    // SAFETY: the buffer holds any SID, and is read only once it is filled in.
    let asked = unsafe {
        CreateWellKnownSid(
            WinBuiltinAdministratorsSid,
            None,
            Some(administrators),
            &mut size,
        )
        .and_then(|()| CheckTokenMembership(None, administrators, &mut is_member))
    };
    asked.is_ok() && is_member.as_bool()
}

/// `%APPDATA%\pmctop`, which need not exist.
pub fn config_folder() -> Option<PathBuf> {
    let chosen = ["XDG_CONFIG_HOME", "APPDATA"]
        .into_iter()
        .find_map(std::env::var_os);
    chosen.map(|folder| Path::new(&folder).join("pmctop"))
}

/// Creates a file, not following a link in its place. An existing file is an error unless `overwrite`.
pub fn create_file(path: &Path, overwrite: bool) -> io::Result<File> {
    if !overwrite {
        return File::create_new(path);
    }
    refuse_link(path)?;
    File::create(path)
}

/// Opens a file that [`create_file`] would overwrite, and leaves what is in it.
pub fn open_existing(path: &Path) -> io::Result<File> {
    refuse_link(path)?;
    File::options().write(true).open(path)
}

fn refuse_link(path: &Path) -> io::Result<()> {
    if path.is_symlink() {
        return Err(io::Error::other(
            "it is a symbolic link; name the file itself",
        ));
    }
    Ok(())
}

/// Whether this is a device's name, which is never created or emptied.
pub fn is_systems_own(path: &Path) -> bool {
    ["NUL", "CON"]
        .iter()
        .any(|name| path.as_os_str().eq_ignore_ascii_case(name))
}

/// A file has the rights of its folder here.
pub fn make_private(_: &File) -> io::Result<()> {
    Ok(())
}

/// An elevated process is still the same user's, so this just runs `work`.
pub fn as_caller<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<T> {
    Ok(work())
}

/// Windows has no limit on handles to raise.
pub fn raise_file_limit() {}

/// Creates a folder, and those above it that are missing.
pub fn create_folder(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path)
}

/// The CPU time that this process has used.
pub fn own_cpu_time() -> Option<std::time::Duration> {
    use windows::Win32::Foundation::FILETIME;
    use windows::Win32::System::Threading::{GetCurrentProcess, GetProcessTimes};
    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the handle is this process's own, and each pointer is to one whole FILETIME.
    unsafe {
        GetProcessTimes(
            GetCurrentProcess(),
            &mut start,
            &mut end,
            &mut kernel,
            &mut user,
        )
    }
    .ok()?;
    let ticks =
        |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Some(std::time::Duration::from_nanos(
        100 * (ticks(kernel) + ticks(user)),
    ))
}

/// How many seconds local time is ahead of UTC at an instant. It is 0 for one that the system cannot tell.
pub fn utc_offset(unix_seconds: i64) -> i64 {
    /// The C runtime's `struct tm`.
    type Fields = [std::ffi::c_int; 9];
    unsafe extern "C" {
        fn _localtime64(time: *const i64) -> *mut Fields;
        fn _mkgmtime64(fields: *mut Fields) -> i64;
    }
    // SAFETY: the first call gives null, or this thread's own whole `tm`, which the second may change.
    let as_utc = unsafe {
        let local = _localtime64(&unix_seconds);
        if local.is_null() {
            -1
        } else {
            _mkgmtime64(local)
        }
    };
    if as_utc < 0 { 0 } else { as_utc - unix_seconds }
}

/// This machine's name.
pub fn host_name() -> Option<String> {
    std::env::var("COMPUTERNAME").ok()
}
