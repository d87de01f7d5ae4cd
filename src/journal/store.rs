//! Journals on disk: for each process `PID.json`, and `PID.lock`, which is locked while it lives.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use pmctop_drivers::Obstacle;

use super::{Claim, Entry};
use crate::{Error, Result};

pub struct Store {
    folder: PathBuf,
    /// Held from the first entry on.
    own_lock: Option<File>,
}

fn open_lock(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).open(path)
}

fn read(path: &Path) -> io::Result<Vec<Entry>> {
    Ok(serde_json::from_slice(&fs::read(path)?)?)
}

/// Replaces a journal in one step, so that a kill leaves either the old one or the new.
fn replace(path: &Path, entries: &[Entry]) -> io::Result<()> {
    let ignore_absence =
        |error: io::Error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) };
    if entries.is_empty() {
        return fs::remove_file(path).or_else(ignore_absence);
    }
    let draft = path.with_extension("new");
    fs::remove_file(&draft).or_else(ignore_absence)?;
    File::create_new(&draft)?.write_all(&serde_json::to_vec(entries)?)?;
    fs::rename(draft, path)
}

impl Store {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), own_lock: None }
    }

    fn own_path(&self) -> PathBuf {
        self.folder.join(format!("{}.json", std::process::id()))
    }

    fn failure(&self) -> impl FnOnce(io::Error) -> Error + use<> {
        Error::doing(format!("keep a journal in {}, so no register is written", self.folder.display()))
    }

    /// Keeps other processes from claiming or recovering until the file is dropped.
    pub fn lock_folder(&self) -> Result<File> {
        open_lock(&self.folder.join("folder.lock"))
            .and_then(|file| file.lock().map(|()| file))
            .map_err(self.failure())
    }

    pub fn save(&mut self, entries: &[Entry]) -> Result<()> {
        let path = self.own_path();
        if self.own_lock.is_none() {
            let lock = open_lock(&path.with_extension("lock")).map_err(self.failure())?;
            lock.try_lock().map_err(io::Error::from).map_err(self.failure())?;
            self.own_lock = Some(lock);
        }
        replace(&path, entries).map_err(self.failure())
    }

    /// Every journal but this one, and whether its process is alive.
    fn others(&self) -> impl Iterator<Item = (PathBuf, bool)> {
        let own = self.own_lock.as_ref().map(|_| self.own_path());
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        paths
            .filter(move |path| {
                path.extension().is_some_and(|end| end == "json") && Some(path) != own.as_ref()
            })
            .map(|path| {
                let is_alive =
                    File::open(path.with_extension("lock")).is_ok_and(|lock| lock.try_lock_shared().is_err());
                (path, is_alive)
            })
    }

    pub fn check_unheld(&self, claims: &[Claim]) -> Result<(), Obstacle> {
        for (path, _) in self.others().filter(|(_, is_alive)| *is_alive) {
            let entries = read(&path).unwrap_or_default();
            if let Some(held) =
                claims.iter().find(|claim| entries.iter().any(|entry| entry.claim.overlaps(claim)))
            {
                let pid = path.file_stem().unwrap_or_default().display();
                let cause = format!(
                    "another pmctop, pid {pid}, holds register {:#x} on CPU {}",
                    held.register, held.cpus
                );
                return Err(Obstacle::new(cause, "quit that one first"));
            }
        }
        Ok(())
    }

    /// Lets `restore` work on the journal of each process that died, and keeps what it leaves.
    pub fn visit_abandoned(&self, mut restore: impl FnMut(&mut Vec<Entry>)) -> Result<()> {
        let _no_other_recovery = self.lock_folder()?;
        for (path, _) in self.others().filter(|(_, is_alive)| !is_alive) {
            let mut entries =
                read(&path).map_err(Error::doing(format!("read the journal {}", path.display())))?;
            restore(&mut entries);
            replace(&path, &entries).map_err(self.failure())?;
            // Without it, the journal still counts as abandoned.
            let _ = fs::remove_file(path.with_extension("lock"));
        }
        Ok(())
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if self.own_lock.is_some() {
            let _ = fs::remove_file(self.own_path().with_extension("lock"));
        }
    }
}
