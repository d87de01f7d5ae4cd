//! The process that outlives a `kill -9`. It sleeps on a pipe that only the guarded process holds open.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Stdio};

use pmctop_drivers::os;

use super::store::{self, Folder};

/// The hidden command that a program with a guardian must answer, by calling [`wait_for_guarded`].
pub const GUARDIAN_COMMAND: &str = "guardian";
pub(super) const GROUPS_EXTENSION: &str = "groups";
const READY: [u8; 1] = *b"R";

pub(super) struct Guardian(Child);

impl Guardian {
    /// Returns once the guardian of this journal is ready.
    pub fn start(journal: &str) -> io::Result<Self> {
        let mut command = os::detached_self()?;
        command
            .args([GUARDIAN_COMMAND, journal])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = os::spawn_helper(&mut command)?;
        let mut answer = [0];
        let heard = child
            .stdout
            .take()
            .is_some_and(|mut out| out.read_exact(&mut answer).is_ok());
        let guardian = Self(child);
        if heard && answer == READY {
            return Ok(guardian);
        }
        guardian.dismiss();
        Err(io::Error::other("it ended before it was ready"))
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.0.try_wait(), Ok(None))
    }

    /// Ends it, when nothing is left to put back.
    pub(crate) fn dismiss(mut self) {
        // Failing that, it ends by itself when we do.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Whether the journal with this name is one of resctrl groups, and not of registers.
pub fn is_of_groups(journal: &str) -> bool {
    Path::new(journal).extension() == Some(GROUPS_EXTENSION.as_ref())
}

/// In the guardian: says that it is ready, and returns when the journal's process is dead.
pub fn wait_for_guarded(folder: &Path, journal: &str) -> io::Result<()> {
    os::name_process("pmc-guardian");
    io::stdout()
        .write_all(&READY)
        .and_then(|()| io::stdout().flush())?;
    // A dying process closes its files one by one, so the pipe may end while its lock is still held.
    // Recovery would then take it for alive, so the lock is awaited too.
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    if is_of_groups(journal) {
        store::wait_for_lock(&folder.join(journal));
    } else {
        Folder(folder.to_owned()).file(journal).wait_until_dead();
    }
    Ok(())
}
