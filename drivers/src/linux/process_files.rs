//! Opens the files of another process, whose user chose their paths and may mean harm.

use std::ffi::CString;
use std::fs::{File, OpenOptions};
use std::io;
use std::os::fd::{AsFd, AsRawFd, FromRawFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::Duration;

use crate::sampling::Mapping;
use crate::unix::{as_caller, as_user, checked, is_root};

/// The file system as one process sees it, and that process's rights.
///
/// Any call may block for ever, on a network or FUSE file system.
#[derive(Debug)]
pub struct ProcessFiles {
    root: File,
    user: libc::uid_t,
    /// The main group first.
    groups: Vec<libc::gid_t>,
    /// The process's id in its own namespace.
    own_id: u32,
}

fn refused() -> io::Error {
    io::ErrorKind::PermissionDenied.into()
}

/// Names a file without opening it, which for a device could do something.
fn handle(path: impl AsRef<Path>) -> io::Result<File> {
    OpenOptions::new()
        .read(true)
        .custom_flags(libc::O_PATH)
        .open(path)
}

/// Opens a handle's file if it is a plain one with content. That leaves out `/proc`, whose files have size 0.
fn open_plain(handle: &File) -> io::Result<File> {
    let metadata = handle.metadata()?;
    if !metadata.is_file() || metadata.len() == 0 {
        return Err(refused());
    }
    // Without O_NONBLOCK, a lease would make this wait.
    OpenOptions::new()
        .read(true)
        .custom_flags(libc::O_NONBLOCK)
        .open(format!("/proc/self/fd/{}", handle.as_raw_fd()))
}

/// Opens a path at which someone may have put a pipe or a device.
pub fn open_plain_file(path: &Path) -> io::Result<File> {
    open_plain(&handle(path)?)
}

impl ProcessFiles {
    /// Of a process that is running.
    pub fn of(process: u32) -> io::Result<Self> {
        let root = handle(format!("/proc/{process}/root"))?;
        let status = std::fs::read(format!("/proc/{process}/status"))?;
        let status = String::from_utf8_lossy(&status);
        let numbers = |key: &str| -> Vec<u32> {
            let line = status.lines().find_map(|line| line.strip_prefix(key));
            line.unwrap_or_default()
                .split_whitespace()
                .flat_map(str::parse)
                .collect()
        };
        // The real ids come first. A set-user-ID program's own rights are not its user's to lend.
        let user = *numbers("Uid:").first().ok_or_else(refused)?;
        let mut groups = vec![*numbers("Gid:").first().ok_or_else(refused)?];
        groups.extend(numbers("Groups:"));
        let own_id = numbers("NSpid:").last().copied().unwrap_or(process);
        Ok(Self {
            root,
            user,
            groups,
            own_id,
        })
    }

    /// For a process that has ended: our own root, and the rights of whoever owns its program.
    pub fn of_ended(process: u32, program: &File) -> io::Result<Self> {
        let owner = program.metadata()?;
        Ok(Self {
            root: handle("/")?,
            user: owner.uid(),
            groups: vec![owner.gid()],
            own_id: process,
        })
    }

    /// Finds a path. No link or `..` leads out of the process's root.
    fn find(&self, path: &str) -> io::Result<File> {
        let path = CString::new(path)?;
        let flags = (libc::O_PATH | libc::O_CLOEXEC) as u64;
        // The flags, mode and resolve fields of a struct open_how.
        let how = [
            flags,
            0,
            libc::RESOLVE_IN_ROOT | libc::RESOLVE_NO_MAGICLINKS,
        ];
        // SAFETY: the path ends in a NUL, `how` goes with its size, and nothing else owns the new descriptor.
        unsafe {
            let root = self.root.as_raw_fd();
            let fd = checked(libc::syscall(
                libc::SYS_openat2,
                root,
                path.as_ptr(),
                how.as_ptr(),
                size_of_val(&how),
            ))?;
            Ok(File::from_raw_fd(fd as libc::c_int))
        }
    }

    /// Opens a plain file that the process's user may read.
    pub fn open(&self, path: &str) -> io::Result<File> {
        let open = || open_plain(&self.find(path)?);
        if is_root() && self.user != 0 {
            return as_user(self.user, &self.groups, open)?;
        }
        open()
    }

    /// The same, for a file whose text is shown: whoever ran sudo must be able to read it too.
    pub fn open_to_show(&self, path: &str) -> io::Result<File> {
        as_caller(|| open_plain(&self.find(path)?))??;
        self.open(path)
    }

    /// The file in which a JIT compiler names its code, if the process's user or root wrote it.
    pub fn open_perf_map(&self) -> io::Result<File> {
        let file = self.open(&format!("/tmp/perf-{}.map", self.own_id))?;
        if ![0, self.user].contains(&file.metadata()?.uid()) {
            return Err(refused());
        }
        Ok(file)
    }
}

/// Opens the very file that a process mapped, also if it was deleted or is in a container.
pub fn open_mapped_file(process: u32, mapping: &Mapping) -> io::Result<File> {
    let addresses = &mapping.addresses;
    let path = mapping.original_path();
    let candidates = [
        // Only root may follow this link.
        format!(
            "/proc/{process}/map_files/{:x}-{:x}",
            addresses.start, addresses.end
        ),
        format!("/proc/{process}/exe"),
        format!("/proc/{process}/root{path}"),
        // The process may have ended.
        path.to_owned(),
    ];
    let is_mapped = |handle: &File| {
        handle
            .metadata()
            .is_ok_and(|found| found.ino() == mapping.inode)
    };
    let found = candidates.iter().flat_map(handle).find(is_mapped);
    open_plain(&found.ok_or(io::ErrorKind::NotFound)?)
}

/// The standard input as a file, in which one can seek.
pub fn stdin_file() -> io::Result<File> {
    Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
}

/// Has the kernel end this process if it takes more, as it may on a damaged file. It leaves no core file.
pub fn limit_own_resources(bytes: u64, cpu_time: Duration) -> io::Result<()> {
    for (resource, most) in [
        (libc::RLIMIT_AS, bytes),
        (libc::RLIMIT_CPU, cpu_time.as_secs()),
        (libc::RLIMIT_CORE, 0),
    ] {
        let mut limit = libc::rlimit {
            rlim_cur: 0,
            rlim_max: 0,
        };
        // SAFETY: both calls get a pointer to one whole rlimit.
        unsafe {
            checked(libc::getrlimit(resource, &mut limit))?;
            limit.rlim_max = limit.rlim_max.min(most as libc::rlim_t);
            limit.rlim_cur = limit.rlim_max;
            checked(libc::setrlimit(resource, &limit))?;
        }
    }
    Ok(())
}
