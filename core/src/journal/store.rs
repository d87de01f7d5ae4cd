//! Journals on disk. Each process has `PID-TIME.json`, and `PID-TIME.lock`, which is locked while it lives.
//! `kept.json` has what users chose to keep.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use pmctop_drivers::os;
use pmctop_drivers::sysfs::Sysfs;

use super::Limits;
use super::entry::Entry;
use crate::{Error, Result};

/// Far above what 4,096 CPUs need.
const MAX_BYTES: u64 = 256 << 20;
/// The file whose lock is the folder's. It holds the id of the boot that the journals are from.
const FOLDER_LOCK: &str = "turn";

/// Whose a journal is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    /// It is `kept.json`, which belongs to no process.
    User,
    Dead,
    Alive,
}

/// One journal's file, which need not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct JournalFile(PathBuf);

impl JournalFile {
    pub fn name(&self) -> String {
        self.0.file_stem().unwrap_or_default().display().to_string()
    }

    pub fn pid(&self) -> String {
        self.name().split('-').next().unwrap_or_default().to_owned()
    }

    /// Marks the journal's process as alive, until the file is dropped.
    pub fn lock(&self) -> io::Result<File> {
        lock(&self.0.with_extension("lock"))
    }

    fn is_locked(&self) -> bool {
        is_locked(&self.0.with_extension("lock"))
    }

    pub(crate) fn wait_until_dead(&self) {
        wait_for_lock(&self.0.with_extension("lock"));
    }

    /// Fails with a message that names the file and the fix.
    pub fn read(&self, limits: &Limits) -> Result<Vec<Entry>, String> {
        let entries = match self.bytes() {
            Ok(bytes) => limits.parse(&bytes),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => Err(error.to_string()),
        };
        let path = self.0.display();
        entries.map_err(|cause| format!("the journal {path} is refused ({cause}): remove it"))
    }

    fn bytes(&self) -> io::Result<Vec<u8>> {
        let file = os::open_private(&self.0, false)?;
        let mut bytes = Vec::new();
        file.take(MAX_BYTES).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Replaces the journal in one step, so that a kill leaves either the old one or the new.
    pub fn replace(&self, entries: &[Entry]) -> Result<()> {
        let draft = self.0.with_extension("new");
        let write = || {
            remove(&draft)?;
            if entries.is_empty() {
                return self.remove();
            }
            os::open_private(&draft, true)?.write_all(&serde_json::to_vec(entries)?)?;
            fs::rename(&draft, &self.0)
        };
        write().map_err(no_journal(&self.0))
    }

    fn remove(&self) -> io::Result<()> {
        remove(&self.0)
    }

    pub(crate) fn remove_lock(&self) {
        // If the file stays, nobody holds its lock, and that too says that the process is dead.
        let _ = fs::remove_file(self.0.with_extension("lock"));
    }
}

/// Empty where the system has no such id.
fn this_boot() -> String {
    Sysfs::default()
        .value("proc/sys/kernel/random/boot_id")
        .unwrap_or_default()
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

pub(super) fn is_locked(path: &Path) -> bool {
    os::open_private(path, false).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

pub(super) fn wait_for_lock(path: &Path) {
    // With no lock, there is nobody to wait for.
    let _ = os::open_private(path, false).and_then(|lock| lock.lock_shared());
}

pub(super) fn lock(path: &Path) -> io::Result<File> {
    let file = os::open_private(path, true)?;
    file.lock()?;
    Ok(file)
}

pub(crate) fn no_journal(path: &Path) -> impl FnOnce(io::Error) -> Error + use<> {
    Error::doing(format!(
        "keep a journal in {}, without which no register is changed",
        path.display()
    ))
}

#[derive(Clone, Debug)]
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn file(&self, name: &str) -> JournalFile {
        JournalFile(self.0.join(format!("{name}.json")))
    }

    /// The time is in its name because pids come round again.
    pub(crate) fn new_file(&self) -> JournalFile {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        self.file(&format!("{}-{:x}", std::process::id(), now.as_nanos()))
    }

    pub fn kept(&self) -> JournalFile {
        self.file("kept")
    }

    /// Keeps other processes from claiming or recovering until the file is dropped.
    pub fn lock(&self) -> Result<File> {
        self.lock_for_this_boot().map_err(no_journal(&self.0))
    }

    /// Takes the lock, and throws away the journals of an earlier boot.
    fn lock_for_this_boot(&self) -> io::Result<File> {
        let mut held = lock(&self.0.join(FOLDER_LOCK))?;
        if self.is_of_earlier_boot() {
            for (_, file) in self.every_file()? {
                file.remove()?;
            }
            held.set_len(0)?;
        }
        if held.metadata()?.len() == 0 {
            held.write_all(this_boot().as_bytes())?;
        }
        Ok(held)
    }

    /// A reboot resets the registers, but does not empty a container's `/run`.
    fn is_of_earlier_boot(&self) -> bool {
        let noted = os::open_private(&self.0.join(FOLDER_LOCK), false)
            .and_then(|file| io::read_to_string(file.take(100)));
        noted.is_ok_and(|noted| {
            let now = this_boot();
            noted.len() == now.len() && noted != now
        })
    }

    /// Every journal, the kept one first. A lock alone counts as an empty journal.
    pub fn files(&self) -> io::Result<Vec<(Owner, JournalFile)>> {
        if self.is_of_earlier_boot() {
            Ok(Vec::new())
        } else {
            self.every_file()
        }
    }

    fn every_file(&self) -> io::Result<Vec<(Owner, JournalFile)>> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.0)? {
            let path = entry?.path();
            let file = JournalFile(path.with_extension("json"));
            let extension = path.extension().unwrap_or_default();
            let is_journal = extension == "json" || extension == "lock";
            if !is_journal || files.iter().any(|(_, known)| *known == file) {
                continue;
            }
            let owner = if file == self.kept() {
                Owner::User
            } else if file.is_locked() {
                Owner::Alive
            } else {
                Owner::Dead
            };
            files.push((owner, file));
        }
        files.sort_by_key(|(owner, _)| *owner);
        Ok(files)
    }
}
