//! The files through which `start` and `stop` reach the process that counts in between.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result};
use pmctop_drivers::os;

/// One for each user.
#[derive(Clone)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn find() -> Result<Self> {
        let variable = |name| {
            std::env::var_os(name)
                .map(PathBuf::from)
                .filter(|path| path.is_absolute())
        };
        let parent = if let Some(folder) = variable("PMCTOP_START_DIR") {
            folder
        } else if os::is_root() {
            os::state_folder()?
        } else if let Some(folder) = variable("XDG_RUNTIME_DIR") {
            folder.join("pmctop")
        } else {
            os::config_folder().context("you have no home folder; set PMCTOP_START_DIR")?
        };
        Ok(Self(parent.join("started")))
    }

    /// A recording of the samples that the totals need. It stays until `stop` has printed them.
    pub fn samples(&self) -> PathBuf {
        self.0.join("samples")
    }

    /// The counting goes on for as long as this file is there.
    pub fn go_on(&self) -> PathBuf {
        self.0.join("go-on")
    }

    /// What the counting process had to say after `start` returned, a line each. `stop` tells it.
    pub fn notices(&self) -> PathBuf {
        self.0.join("notices")
    }

    /// Written last: empty, or what went wrong.
    pub fn outcome(&self) -> PathBuf {
        self.0.join("outcome")
    }

    fn lock_file(&self) -> Result<File> {
        let open =
            os::private_folder(&self.0).and_then(|()| os::open_private(&self.0.join("lock"), true));
        open.with_context(|| format!("cannot use {}", self.0.display()))
    }

    /// The lock that the counting process holds for its whole life, if it is free.
    pub fn try_lock(&self) -> Result<Option<File>> {
        let file = self.lock_file()?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => {
                Err(error).with_context(|| format!("cannot lock {}", self.0.display()))
            }
        }
    }

    pub fn remove(&self, paths: &[PathBuf]) -> Result<()> {
        for path in paths {
            if let Err(error) = fs::remove_file(path)
                && error.kind() != ErrorKind::NotFound
            {
                return Err(error).with_context(|| format!("cannot remove {}", path.display()));
            }
        }
        Ok(())
    }

    pub fn clear(&self) -> Result<()> {
        self.remove(&[self.go_on(), self.samples(), self.notices(), self.outcome()])
    }
}
