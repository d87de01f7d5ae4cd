//! What the journal and its guardian need: files that nobody else can have written, and a process apart.

use std::fs::File;
use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Command;

use windows::Win32::Foundation::{HANDLE, HANDLE_FLAG_INHERIT, HANDLE_FLAGS, SetHandleInformation};

/// Opens a journal's file, to read or else to create and append. Only administrators can enter its folder.
pub fn open_private(path: &Path, append: bool) -> io::Result<File> {
    File::options()
        .read(true)
        .append(append)
        .create(append)
        .open(path)
}

/// This program again, with no console whose closing or Ctrl-C could reach it.
pub fn detached_self() -> io::Result<Command> {
    use windows::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS};
    // A child gets every inheritable handle, and would keep whoever reads our output waiting for its end.
    // A command that is meant to share them gets copies.
    for handle in [
        io::stdin().as_raw_handle(),
        io::stdout().as_raw_handle(),
        io::stderr().as_raw_handle(),
    ] {
        // SAFETY: the call takes no pointer, and just fails for a handle that is absent.
        let _ =
            unsafe { SetHandleInformation(HANDLE(handle), HANDLE_FLAG_INHERIT.0, HANDLE_FLAGS(0)) };
    }
    let mut command = Command::new(std::env::current_exe()?);
    command.creation_flags(DETACHED_PROCESS.0 | CREATE_NEW_PROCESS_GROUP.0);
    Ok(command)
}

/// Windows names a process after its file.
pub fn name_process(_name: &str) {}
