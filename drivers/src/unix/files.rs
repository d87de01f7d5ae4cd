//! Creates users' files so that no link which a user planted is followed with root's rights.

use std::ffi::{CString, OsStr};
use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::fd::{AsFd, AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::caller::{as_caller, lesser_caller};
use super::checked;
use super::user::is_root;

/// As Linux allows in one path.
const MAX_LINKS: usize = 40;
const FOLDER: libc::c_int = libc::O_RDONLY | libc::O_DIRECTORY;
const OWNER_ONLY: u32 = 0o600;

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
        self.open_with_mode(flags | libc::O_NOFOLLOW, 0)
    }

    fn follow(&self, flags: libc::c_int) -> io::Result<File> {
        self.open_with_mode(flags, 0)
    }

    /// Anything that is already in this place, even a link to nowhere, is an error.
    fn create_file(&self, mode: u32) -> io::Result<File> {
        self.open_with_mode(libc::O_WRONLY | libc::O_CREAT | libc::O_EXCL, mode)
    }

    fn create_folder(&self, mode: libc::mode_t) -> io::Result<()> {
        // SAFETY: the name ends in a NUL.
        checked(unsafe { libc::mkdirat(self.folder(), self.name.as_ptr(), mode) }).map(drop)
    }

    fn open_with_mode(&self, flags: libc::c_int, mode: libc::c_uint) -> io::Result<File> {
        let flags = flags | libc::O_CLOEXEC;
        #[cfg(target_os = "linux")]
        let flags = flags | libc::O_LARGEFILE;
        // SAFETY: the name ends in a NUL, and nothing else owns the new descriptor.
        unsafe {
            checked(libc::openat(self.folder(), self.name.as_ptr(), flags, mode))
                .map(|descriptor| File::from_raw_fd(descriptor))
        }
    }

    /// The symbolic link in this place, if there is one.
    fn link(&self) -> Option<Link> {
        let name = self.name.as_ptr();
        let mut target = [0u8; libc::PATH_MAX as usize];
        // SAFETY: the name ends in a NUL, the buffer goes with its length, and all zeros is a valid stat.
        unsafe {
            let mut found: libc::stat = std::mem::zeroed();
            checked(libc::fstatat(
                self.folder(),
                name,
                &mut found,
                libc::AT_SYMLINK_NOFOLLOW,
            ))
            .ok()?;
            let length = libc::readlinkat(
                self.folder(),
                name,
                target.as_mut_ptr().cast(),
                target.len(),
            );
            let length = checked(length).ok()? as usize;
            Some(Link {
                owner: found.st_uid,
                target: OsStr::from_bytes(&target[..length]).into(),
            })
        }
    }

    fn folder_metadata(&self) -> io::Result<Metadata> {
        match &self.folder {
            Some(folder) => folder.metadata(),
            None => Path::new(".").metadata(),
        }
    }
}

struct Link {
    owner: libc::uid_t,
    target: PathBuf,
}

impl Link {
    /// Who other than root could have put this link in its folder, if anyone.
    fn planter(&self, folder: &Metadata) -> Option<Planter> {
        // Whoever can change a folder can move root's links about in it, unless it is sticky.
        let is_shared = folder.mode() & 0o022 != 0 && folder.mode() & 0o1000 == 0;
        if self.owner != 0 {
            Some(Planter::User(self.owner))
        } else if folder.uid() != 0 {
            Some(Planter::User(folder.uid()))
        } else if is_shared {
            Some(Planter::Anyone)
        } else {
            None
        }
    }
}

enum Planter {
    User(libc::uid_t),
    Anyone,
}

enum Walk {
    Reached(Place),
    /// It ended at a link that is not root's own.
    Planted(Planter),
}

/// Opens a path's folders one by one, through those links only that are root's own.
fn walk(path: &Path) -> io::Result<Walk> {
    let name = match path.file_name() {
        // `file_name` overlooks a final `/` or `/.`.
        Some(name) if path.as_os_str().as_bytes().ends_with(name.as_bytes()) => name,
        _ => return Err(io::ErrorKind::IsADirectory.into()),
    };
    let steps = path.parent().into_iter().flatten();
    let mut steps_left: Vec<_> = steps.rev().map(OsStr::to_owned).collect();
    let mut folder = None;
    let mut links_followed = 0;
    while let Some(step) = steps_left.pop() {
        let place = Place::new(folder, step)?;
        let error = match place.open(FOLDER) {
            Ok(next) => {
                folder = Some(next);
                continue;
            }
            Err(error) => error,
        };
        let link = match place.link() {
            Some(link) if links_followed < MAX_LINKS => link,
            _ => return Err(error),
        };
        let around = place.folder_metadata()?;
        if let Some(planter) = link.planter(&around) {
            return Ok(Walk::Planted(planter));
        }
        links_followed += 1;
        // A link such as /proc/PID/root leads elsewhere than its text says.
        let proc = Path::new("/proc/self").metadata();
        if proc.is_ok_and(|proc| proc.dev() == around.dev()) {
            folder = Some(place.follow(FOLDER)?);
        } else {
            steps_left.extend(link.target.iter().rev().map(OsStr::to_owned));
            folder = place.folder;
        }
    }
    Place::new(folder, name).map(Walk::Reached)
}

/// Under sudo, whose rights are tried first. The other's are tried if permission is denied.
#[derive(Clone, Copy, PartialEq)]
enum First {
    /// For making something, which then belongs to the caller just where the caller could have made it.
    Caller,
    /// The caller comes second because root is nobody on a network's file system, where the caller may have a home.
    Root,
}

fn is_denied<T>(outcome: &io::Result<T>) -> bool {
    matches!(outcome, Err(error) if error.kind() == io::ErrorKind::PermissionDenied)
}

/// Acts on a path's last name. Behind a link of sudo's caller it has only the caller's rights, and it refuses
/// any other user's link.
fn at<T: Send>(
    path: &Path,
    first: First,
    act: impl Fn(&Place) -> io::Result<T> + Sync,
) -> io::Result<T> {
    let by_whole_path = || act(&Place::new(None, path)?);
    if !is_root() {
        return by_whole_path();
    }
    let caller = lesser_caller().map(|(user, _)| user);
    let place = match walk(path) {
        Ok(Walk::Reached(place)) => Ok(place),
        Err(error) => Err(error),
        Ok(Walk::Planted(planter)) => {
            let may_be_callers = match planter {
                Planter::User(user) => caller == Some(user),
                Planter::Anyone => caller.is_some(),
            };
            if may_be_callers {
                let outcome = as_caller(by_whole_path)?;
                if !is_denied(&outcome) {
                    return outcome;
                }
            }
            return Err(io::Error::other(
                "a folder in its path is a user's symbolic link; name the folder itself",
            ));
        }
    };
    if caller.is_some()
        && first == First::Caller
        && let Ok(outcome) = as_caller(by_whole_path)
        && !is_denied(&outcome)
    {
        return outcome;
    }
    let outcome = place.and_then(|place| act(&place));
    if caller.is_some() && first == First::Root && is_denied(&outcome) {
        return as_caller(by_whole_path)?;
    }
    outcome
}

/// Creates a file, not following a link in its place. An existing file is an error unless `overwrite`.
///
/// Under sudo a new file is the caller's if the caller could have made it, and otherwise root's.
pub fn create_file(path: &Path, overwrite: bool) -> io::Result<File> {
    create_with_mode(path, overwrite, 0o666)
}

/// The same as [`create_file`], for a file that only its owner may read.
pub fn create_private_file(path: &Path, overwrite: bool) -> io::Result<File> {
    let file = create_with_mode(path, overwrite, OWNER_ONLY)?;
    if overwrite && !is_systems_own(path) {
        make_private(&file)?;
    }
    Ok(file)
}

/// Lets only its owner read a plain file. Root takes it over from any user but sudo's caller.
pub fn make_private(file: &File) -> io::Result<()> {
    let found = file.metadata()?;
    if found.is_file() {
        let is_callers = lesser_caller().is_some_and(|(user, _)| user == found.uid());
        // Some file systems have no owners or modes, and the data matters more.
        if is_root() && !is_callers {
            let _ = std::os::unix::fs::fchown(file, Some(0), None);
        }
        let _ = file.set_permissions(Permissions::from_mode(OWNER_ONLY));
    }
    Ok(())
}

/// Whether this is a name such as /dev/stdout, whose link only the system can have made.
/// What it leads to is appended to, and never emptied.
pub fn is_systems_own(path: &Path) -> bool {
    path.parent()
        .is_some_and(|folder| ["/dev", "/dev/fd"].map(Path::new).contains(&folder))
}

fn create_with_mode(path: &Path, overwrite: bool, mode: u32) -> io::Result<File> {
    if overwrite && is_systems_own(path) {
        return open_existing(path);
    }
    match at(path, First::Caller, |place| place.create_file(mode)) {
        Err(error) if overwrite && error.kind() == io::ErrorKind::AlreadyExists => {
            let file = open_existing(path)?;
            if file.metadata()?.is_file() {
                file.set_len(0)?;
            }
            Ok(file)
        }
        created => created,
    }
}

/// Opens a file that [`create_file`] would overwrite, and leaves what is in it.
pub fn open_existing(path: &Path) -> io::Result<File> {
    // Opened anew, these would have a position of their own, and a command's output would overwrite ours.
    match path.to_str() {
        Some("/dev/stdout" | "/dev/fd/1") => {
            io::stdout().as_fd().try_clone_to_owned().map(File::from)
        }
        Some("/dev/stderr" | "/dev/fd/2") => {
            io::stderr().as_fd().try_clone_to_owned().map(File::from)
        }
        _ if is_systems_own(path) => File::options().append(true).open(path),
        _ => at(path, First::Root, open_unless_link),
    }
}

fn open_unless_link(place: &Place) -> io::Result<File> {
    let file = place
        .open(libc::O_WRONLY)
        .map_err(|error| match error.raw_os_error() {
            Some(libc::ELOOP) => io::Error::other("it is a symbolic link; name the file itself"),
            _ => error,
        })?;
    if file.metadata()?.nlink() > 1 {
        return Err(io::Error::other(
            "it is a hard link; remove it, or choose another name",
        ));
    }
    Ok(file)
}

/// Removes a file that [`create_file`] made.
pub fn remove_file(path: &Path) -> io::Result<()> {
    at(path, First::Root, |place| {
        // SAFETY: the name ends in a NUL.
        checked(unsafe { libc::unlinkat(place.folder(), place.name.as_ptr(), 0) }).map(drop)
    })
}

/// Creates a folder of the user's settings, and those above it that are missing. It is never root's under sudo.
pub fn create_folder(path: &Path) -> io::Result<()> {
    as_caller(|| std::fs::create_dir_all(path))?
}

/// Creates a folder, and those above it that are missing, by the rules of [`create_file`] on links and owners.
pub fn create_output_folder(path: &Path) -> io::Result<()> {
    create_missing_folders(path, First::Caller, 0o777)
}

fn create_missing_folders(path: &Path, first: First, mode: libc::mode_t) -> io::Result<()> {
    let mut folder = PathBuf::new();
    for step in path.components() {
        folder.push(step);
        if folder.file_name().is_none() || folder.exists() {
            continue;
        }
        match at(&folder, first, |place| place.create_folder(mode)) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

/// Creates a folder for state, with those above it, and makes sure that nobody else can change it.
pub fn private_folder(path: &Path) -> io::Result<()> {
    if let Some(above) = path.parent() {
        create_missing_folders(above, First::Root, 0o700)?;
    }
    let opened = at(path, First::Root, |place| {
        let made = place.create_folder(0o700);
        place
            .open(FOLDER)
            .map_err(|error| made.err().unwrap_or(error))
    });
    match opened.and_then(|folder| folder.metadata()) {
        Ok(found) if found.uid() == uzers::get_effective_uid() && found.mode() & 0o022 == 0 => {
            Ok(())
        }
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Err(io::Error::other(
            "it is not a folder that only this user can change; remove it",
        )),
    }
}
