//! The one way to make a resctrl group, which would outlive its maker.
//!
//! Before its first group, a process makes the file `PID-TIME.groups` among the journals, and keeps it locked
//! while it lives. Each of its groups is named `pmctop-PID-TIME-N`. So the file's name alone says what must go,
//! no kill can come between a group and its record, and no file can name someone else's group.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use pmctop_drivers::resctrl::{GroupName, Resctrl};
use pmctop_drivers::sysfs::Sysfs;
use pmctop_drivers::{Obstacle, os};

use super::guardian::{GROUPS_EXTENSION, Guardian, is_of_groups};
use super::store::{self, Folder};
use crate::{Error, Result};

/// The groups of this process. Any thread may close it.
#[derive(Default)]
pub(crate) struct GroupJournal(Mutex<State>);

#[derive(Default)]
enum State {
    #[default]
    Unused,
    Open(OpenRecord),
    /// The process is ending, so no group may be made.
    Closed,
}

struct OpenRecord {
    record: Record,
    resctrl: Resctrl,
    guardian: Option<Guardian>,
    groups_made: u64,
    /// While this is held, other processes know that we are alive.
    _lock: File,
}

/// The file that stands for one process's groups.
struct Record(PathBuf);

impl Record {
    fn prefix(&self) -> String {
        let name = self.0.file_stem().unwrap_or_default();
        format!("pmctop-{}-", name.display())
    }

    /// Removes its groups, and then itself. Gives their number.
    fn clear(&self, resctrl: &Resctrl) -> Result<usize> {
        // A program that keeps the lock must not keep our groups in place.
        let _lock = resctrl.lock();
        let prefix = self.prefix();
        let mut groups = resctrl.groups();
        groups.retain(|group| group.monitor.starts_with(&prefix));
        let mut failure = None;
        for group in &groups {
            if let Err(error) = resctrl.remove(group) {
                failure = Some(format!("the resctrl group {}: {error}", group.monitor));
            }
        }
        if let Some(failure) = failure {
            return Err(Error::NotRestored(failure));
        }
        // If the file stays, the next start finds that it has no groups.
        let _ = fs::remove_file(&self.0);
        Ok(groups.len())
    }
}

impl GroupJournal {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Puts this process on record, so that it may make groups. A further call only checks on the guardian.
    pub fn open(&self, resctrl: &Resctrl, is_guarded: bool) -> Result<()> {
        let no_record = || Error::doing("keep a journal, without which no resctrl group is made");
        let folder = Folder(os::state_folder().map_err(no_record())?);
        // A recovery must not see the file before it is locked.
        let _folder_lock = folder.lock()?;
        let mut state = self.state();
        if let State::Unused = *state {
            let path = folder.0.join(folder.new_file().name());
            let record = Record(path.with_extension(GROUPS_EXTENSION));
            *state = State::Open(OpenRecord {
                _lock: store::lock(&record.0).map_err(no_record())?,
                record,
                resctrl: resctrl.clone(),
                guardian: None,
                groups_made: 0,
            });
        }
        let State::Open(open) = &mut *state else {
            return Err(Obstacle::without_fix("pmctop is ending").into());
        };
        if is_guarded && !open.guardian.as_mut().is_some_and(Guardian::is_alive) {
            let name = open.record.0.file_name().unwrap_or_default();
            let no_guardian =
                Error::doing("start the guardian, without which no resctrl group is made");
            open.guardian = Some(Guardian::start(&name.to_string_lossy()).map_err(no_guardian)?);
        }
        Ok(())
    }

    /// Makes a monitor group under a control group.
    pub fn make(&self, control: &str) -> io::Result<GroupName> {
        let State::Open(open) = &mut *self.state() else {
            return Err(io::Error::other("the journal is not open"));
        };
        let group = GroupName {
            control: control.to_owned(),
            monitor: format!("{}{}", open.record.prefix(), open.groups_made),
        };
        open.resctrl.make(&group)?;
        open.groups_made += 1;
        Ok(group)
    }

    /// Whether this process made the group.
    pub fn owns(&self, group: &GroupName) -> bool {
        match &*self.state() {
            State::Open(open) => group.monitor.starts_with(&open.record.prefix()),
            State::Unused | State::Closed => false,
        }
    }

    /// Removes a group if it is one of ours. One that stays is tried again, and reported, at the end.
    pub fn remove(&self, group: &GroupName) {
        if self.owns(group)
            && let State::Open(open) = &*self.state()
        {
            let _ = open.resctrl.remove(group);
        }
    }

    /// Removes every group of ours, and refuses to make more.
    pub fn close(&self) -> Result<()> {
        // The lock stays held, so that no other thread ends the process halfway through.
        let mut state = self.state();
        let State::Open(open) = std::mem::replace(&mut *state, State::Closed) else {
            return Ok(());
        };
        let cleared = open.record.clear(&open.resctrl);
        // What failed here stays on record for the next start.
        if let Some(guardian) = open.guardian {
            guardian.dismiss();
        }
        cleared.map(drop)
    }
}

/// Removes the groups that processes which died have left, and gives their number.
pub fn recover_groups(folder: &Path) -> Result<usize> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let records: Vec<_> = entries
        .filter(|entry| is_of_groups(&entry.file_name().to_string_lossy()))
        .map(|entry| Record(entry.path()))
        .collect();
    if records.is_empty() {
        return Ok(0);
    }
    // Where resctrl is not in sight, as in a container, the records wait for a pmctop that sees it.
    let Ok(resctrl) = Resctrl::find(&Sysfs::default()) else {
        return Ok(0);
    };
    let _folder_lock = Folder(folder.to_owned()).lock()?;
    let mut removed = 0;
    for record in records {
        if !store::is_locked(&record.0) {
            removed += record.clear(&resctrl)?;
        }
    }
    Ok(removed)
}
