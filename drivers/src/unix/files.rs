//! Creates users' files so that no link which a user planted is followed with root's rights.

use std::ffi::{CString, OsStr};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::caller::as_caller;
use super::checked;
use super::user::{is_root, sudo_caller};

/// As Linux allows in one path.
const MAX_LINKS: usize = 40;

/// Stdout without the standard library's lock and search for line ends.
pub fn unbuffered_stdout() -> io::Result<impl io::Write + Send> {
    io::stdout().as_fd().try_clone_to_owned().map(File::from)
}

/// A name in an open folder, which no later change to the folder's path can move. Without one, a whole path.
struct Place {
    folder: Option<File>,
    name: CString,
}

impl Place {
    fn new(folder: Option<File>, name: impl AsRef<OsStr>) -> io::Result<Self> {
        Ok(Self {
            folder,
            name: CString::new(name.as_ref().as_bytes())?,
        })
    }

    fn folder(&self) -> libc::c_int {
        self.folder
            .as_ref()
            .map_or(libc::AT_FDCWD, AsRawFd::as_raw_fd)
    }

    /// A link in this very place is an error.
    fn open(&self, flags: libc::c_int) -> io::Result<File> {
        self.follow(flags | libc::O_NOFOLLOW)
    }

    fn follow(&self, flags: libc::c_int) -> io::Result<File> {
        let flags = flags | libc::O_CLOEXEC;
        #[cfg(target_os = "linux")]
        let flags = flags | libc::O_LARGEFILE;
        // SAFETY: the name ends in a NUL, and nothing else owns the new descriptor.
        unsafe {
            checked(libc::openat(
                self.folder(),
                self.name.as_ptr(),
                flags,
                0o666,
            ))
            .map(|descriptor| File::from_raw_fd(descriptor))
        }
    }

    /// The owner and target of the symbolic link in this place, if there is one.
    fn link(&self) -> Option<(u32, PathBuf)> {
        let (folder, name, mut target) = (
            self.folder(),
            self.name.as_ptr(),
            [0u8; libc::PATH_MAX as usize],
        );
        // SAFETY: the name ends in a NUL, the buffer goes with its length, and all zeros is a valid stat.
        unsafe {
            let mut found: libc::stat = std::mem::zeroed();
            checked(libc::fstatat(
                folder,
                name,
                &mut found,
                libc::AT_SYMLINK_NOFOLLOW,
            ))
            .ok()?;
            let length = checked(libc::readlinkat(
                folder,
                name,
                target.as_mut_ptr().cast(),
                target.len(),
            ));
            Some((
                found.st_uid,
                OsStr::from_bytes(&target[..length.ok()? as usize]).into(),
            ))
        }
    }
}

enum Walk {
    Reached(Place),
    /// It ended at a link that this user could have put there.
    Planted(u32),
}

/// Opens a path's folders one by one, through those links only that are root's own.
fn walk(path: &Path) -> io::Result<Walk> {
    const FOLDER: libc::c_int = libc::O_RDONLY | libc::O_DIRECTORY;
    let names_a_file = |name: &&OsStr| path.as_os_str().as_bytes().ends_with(name.as_bytes());
    let name = path
        .file_name()
        .filter(names_a_file)
        .ok_or(io::ErrorKind::IsADirectory)?;
    let mut ahead: Vec<_> = path
        .parent()
        .into_iter()
        .flatten()
        .rev()
        .map(OsStr::to_owned)
        .collect();
    let (mut folder, mut links) = (None, 0);
    while let Some(step) = ahead.pop() {
        let place = Place::new(folder, step)?;
        folder = match place.open(FOLDER) {
            Ok(next) => Some(next),
            Err(error) => {
                let (owner, target) = place.link().filter(|_| links < MAX_LINKS).ok_or(error)?;
                let around = place
                    .folder
                    .as_ref()
                    .map_or_else(|| Path::new(".").metadata(), File::metadata)?;
                // Whoever can change a folder can move root's links about in it, unless it is sticky.
                let is_shared = around.mode() & 0o022 != 0 && around.mode() & 0o1000 == 0;
                match (owner, around.uid()) {
                    (0, 0) if !is_shared => {}
                    (0, user) | (user, _) => return Ok(Walk::Planted(user)),
                }
                links += 1;
                // A link such as /proc/PID/root leads elsewhere than its text says.
                if Path::new("/proc/self")
                    .metadata()
                    .is_ok_and(|proc| proc.dev() == around.dev())
                {
                    Some(place.follow(FOLDER)?)
                } else {
                    ahead.extend(target.iter().rev().map(OsStr::to_owned));
                    place.folder
                }
            }
        };
    }
    Place::new(folder, name).map(Walk::Reached)
}

/// Acts on a path's last name. Behind a link of sudo's caller, it acts with the caller's rights.
fn at<T: Send>(path: &Path, act: impl Fn(&Place) -> io::Result<T> + Sync) -> io::Result<T> {
    let plainly = || act(&Place::new(None, path)?);
    if !is_root() {
        return plainly();
    }
    let caller = sudo_caller()
        .map(|(user, _)| user)
        .filter(|&user| user != 0);
    let refusal = || {
        io::Error::other("a folder in its path is a user's symbolic link; name the folder itself")
    };
    let outcome = match walk(path) {
        Ok(Walk::Planted(user)) if caller.is_none_or(|caller| user != 0 && user != caller) => {
            return Err(refusal());
        }
        Ok(Walk::Planted(_)) => {
            let is_denied = |error: &io::Error| error.kind() == io::ErrorKind::PermissionDenied;
            return as_caller(plainly)?
                .map_err(|error| if is_denied(&error) { refusal() } else { error });
        }
        Ok(Walk::Reached(place)) => act(&place),
        Err(error) => Err(error),
    };
    match outcome {
        // Root is nobody on a network's file system, where the caller may have a home.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied && caller.is_some() => {
            as_caller(plainly)?
        }
        outcome => outcome,
    }
}

/// Creates a file for the user, not following a link in its place. An existing file is an error unless `overwrite`.
pub fn create_file(path: &Path, overwrite: bool) -> io::Result<File> {
    // Links such as /dev/stdout are the system's own.
    if overwrite
        && path
            .parent()
            .is_some_and(|folder| ["/dev", "/dev/fd"].map(Path::new).contains(&folder))
    {
        return File::options().write(true).truncate(true).open(path);
    }
    at(path, |place| {
        match place.open(libc::O_WRONLY | libc::O_CREAT | libc::O_EXCL) {
            Ok(file) => {
                if let Some((user, group)) = sudo_caller() {
                    // Some file systems have no owners; the data matters more.
                    let _ = std::os::unix::fs::fchown(&file, Some(user), Some(group));
                }
                Ok(file)
            }
            Err(error) if overwrite && error.kind() == io::ErrorKind::AlreadyExists => {
                empty_existing(place)
            }
            Err(error) => Err(error),
        }
    })
}

fn empty_existing(place: &Place) -> io::Result<File> {
    let file = place
        .open(libc::O_WRONLY)
        .map_err(|error| match error.raw_os_error() {
            Some(libc::ELOOP) => io::Error::other("it is a symbolic link; name the file itself"),
            _ => error,
        })?;
    let found = file.metadata()?;
    if found.nlink() > 1 {
        return Err(io::Error::other(
            "it is a hard link; remove it, or choose another name",
        ));
    }
    if found.is_file() {
        file.set_len(0)?;
    }
    Ok(file)
}

/// Removes a file that [`create_file`] made.
pub fn remove_file(path: &Path) -> io::Result<()> {
    at(path, |place| {
        // SAFETY: the name ends in a NUL.
        checked(unsafe { libc::unlinkat(place.folder(), place.name.as_ptr(), 0) }).map(drop)
    })
}

/// Creates a folder, and those above it that are missing, with the user's own rights.
pub fn create_folder(path: &Path) -> io::Result<()> {
    as_caller(|| std::fs::create_dir_all(path))?
}

/// Creates a folder for state, with those above it, and makes sure that nobody else can change it.
pub fn private_folder(path: &Path) -> io::Result<()> {
    let create = |place: &Place| {
        // SAFETY: the name ends in a NUL.
        let made = checked(unsafe { libc::mkdirat(place.folder(), place.name.as_ptr(), 0o700) });
        place
            .open(libc::O_RDONLY | libc::O_DIRECTORY)
            .map_err(|error| made.err().unwrap_or(error))
    };
    let missing = path
        .ancestors()
        .skip(1)
        .take_while(|above| above.file_name().is_some() && !above.exists());
    for above in missing.collect::<Vec<_>>().into_iter().rev() {
        at(above, create)?;
    }
    let refusal =
        || io::Error::other("it is not a folder that only this user can change; remove it");
    match at(path, create).and_then(|folder| folder.metadata()) {
        Ok(found) if found.uid() == uzers::get_effective_uid() && found.mode() & 0o022 == 0 => {
            Ok(())
        }
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Err(refusal()),
    }
}
