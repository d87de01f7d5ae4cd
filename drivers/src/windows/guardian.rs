//! What the journal and its guardian need: files that nobody else can have written, and a process apart.

use std::fs::File;
use std::io;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Command;

/// Opens a journal's file, to read or else to create and append. Only administrators can enter its folder.
pub fn open_private(path: &Path, append: bool) -> io::Result<File> {
    File::options().read(true).append(append).create(append).open(path)
}

/// This program again, with no console whose closing or Ctrl-C could reach it.
pub fn detached_self() -> io::Result<Command> {
    use windows::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS};
    let mut command = Command::new(std::env::current_exe()?);
    command.creation_flags(DETACHED_PROCESS.0 | CREATE_NEW_PROCESS_GROUP.0);
    Ok(command)
}

/// Windows names a process after its file.
pub fn name_process(_name: &str) {}
