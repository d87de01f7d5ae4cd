//! Descriptors and FIFOs through which a script talks to us.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use super::{as_caller, checked};

/// A copy of a descriptor that our parent left open.
pub fn inherited_file(number: u16) -> io::Result<File> {
    // SAFETY: it takes no pointer.
    let flags = checked(unsafe { libc::fcntl(number.into(), libc::F_GETFD) });
    // All that we open ourselves closes at `exec`, and nothing inherited does.
    if !flags.is_ok_and(|flags| flags & libc::FD_CLOEXEC == 0) {
        return Err(io::Error::other("it is not open"));
    }
    // SAFETY: it is open, and nothing of ours owns or closes an inherited descriptor.
    let inherited = unsafe { BorrowedFd::borrow_raw(number.into()) };
    inherited.try_clone_to_owned().map(File::from)
}

/// Opens both ends, so that it neither waits for the other side nor ends when that closes.
pub fn open_fifo(path: &Path) -> io::Result<File> {
    let not_fifo = || io::Error::other("it is not a FIFO; make one with mkfifo");
    as_caller(|| {
        if !path.metadata()?.file_type().is_fifo() {
            return Err(not_fifo());
        }
        File::options().read(true).write(true).open(path)
    })?
}

/// Makes every write go to the end, also while others write to the file.
pub fn write_at_end(file: &File) -> io::Result<()> {
    // SAFETY: the file is open, and the calls take no pointer.
    unsafe {
        let flags = checked(libc::fcntl(file.as_raw_fd(), libc::F_GETFL))?;
        checked(libc::fcntl(
            file.as_raw_fd(),
            libc::F_SETFL,
            flags | libc::O_APPEND,
        ))
        .map(drop)
    }
}
