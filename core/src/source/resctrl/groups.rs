//! Makes, fills and removes the resctrl groups of one plan. The caller holds resctrl's lock.

use std::cell::Cell;
use std::io::{self, ErrorKind};
use std::sync::Arc;

use pmctop_drivers::resctrl::{Entrance, GroupName, Resctrl};

use super::meter::{Meter, Quantity};
use crate::journal::GroupJournal;
use crate::sample::Missing;

pub(super) struct Groups {
    pub resctrl: Resctrl,
    pub quantities: Vec<Quantity>,
    journal: Arc<GroupJournal>,
    caches: Vec<String>,
    /// The groups that take the threads which inherited a task's group and are not its own. The other way out of
    /// a group is a write to a control group, which could undo the cache allocation that its owner has just made.
    spares: Vec<(GroupName, Entrance)>,
    last_epoch: Cell<u32>,
}

/// A group that holds some or all of one task's threads.
pub(super) struct Group {
    pub name: GroupName,
    /// Absent if it is someone else's, and so is only read.
    pub entrance: Option<Entrance>,
    /// It is someone else's, and counts more than this task.
    pub is_shared: bool,
    /// One for each quantity.
    pub meters: Vec<Meter>,
}

impl Groups {
    pub fn new(resctrl: Resctrl, journal: Arc<GroupJournal>, quantities: Vec<Quantity>) -> Self {
        Self {
            caches: resctrl.caches(),
            resctrl,
            quantities,
            journal,
            spares: Vec::new(),
            last_epoch: Cell::new(0),
        }
    }

    /// An epoch that no task has had, so that no difference is taken between two that held the same slot.
    pub fn new_epoch(&self) -> u32 {
        self.last_epoch.update(|last| last.wrapping_add(1));
        self.last_epoch.get()
    }

    /// Whether an L3 has come online or gone since the last call, so that each group has other files.
    pub fn have_caches_changed(&mut self) -> bool {
        let caches = self.resctrl.caches();
        std::mem::replace(&mut self.caches, caches) != self.caches
    }

    pub fn is_ours(&self, name: &GroupName) -> bool {
        self.journal.owns(name)
    }

    /// A new group of ours under a control group.
    pub fn make(&self, control: &str) -> Result<Group, Missing> {
        let (name, entrance) = self.make_empty(control)?;
        let group = self.open(name.clone(), Some(entrance));
        group.inspect_err(|_| self.remove(&name))
    }

    fn make_empty(&self, control: &str) -> Result<(GroupName, Entrance), Missing> {
        let name = self.journal.make(control).map_err(|error| why(&error))?;
        match self.resctrl.entrance(&name) {
            Ok(entrance) => Ok((name, entrance)),
            Err(error) => {
                self.remove(&name);
                Err(why(&error))
            }
        }
    }

    /// Someone else's group, to be read.
    pub fn borrow(&self, name: GroupName) -> Result<Group, Missing> {
        self.open(name, None)
    }

    fn open(&self, name: GroupName, entrance: Option<Entrance>) -> Result<Group, Missing> {
        let mut meters = Vec::new();
        for quantity in &self.quantities {
            let open = |cache: &String| self.resctrl.value_file(&name, cache, &quantity.file);
            let files: io::Result<Vec<_>> = self.caches.iter().map(open).collect();
            match files {
                Ok(files) if !files.is_empty() => meters.push(Meter::new(quantity, files)),
                _ => return Err(Missing::Unreadable),
            }
        }
        Ok(Group {
            name,
            entrance,
            is_shared: false,
            meters,
        })
    }

    /// Removes a group, unless it is someone else's.
    pub fn remove(&self, name: &GroupName) {
        self.journal.remove(name);
    }

    /// Moves a thread out of a group of ours, if it is still there.
    pub fn evict(&mut self, thread: u32, from: &GroupName) -> Result<(), Missing> {
        let is_its = |(spare, _): &(GroupName, _)| spare.control == from.control;
        let place = self.spares.iter().position(is_its);
        let place = place.unwrap_or(self.spares.len());
        if place == self.spares.len() {
            self.spares.push(self.make_empty(&from.control)?);
        }
        if self.resctrl.group_of(thread).as_ref() != Some(from) {
            return Ok(());
        }
        let (_, entrance) = &mut self.spares[place];
        if entrance.admit(thread).is_err() && self.resctrl.group_of(thread).as_ref() == Some(from) {
            // The spare may have gone with its control group, so the next eviction makes another.
            let (spare, _) = self.spares.swap_remove(place);
            self.remove(&spare);
            return Err(Missing::Unreadable);
        }
        Ok(())
    }

    pub fn remove_spares(&mut self) {
        if self.spares.is_empty() {
            return;
        }
        let _lock = self.resctrl.lock();
        for (spare, _) in std::mem::take(&mut self.spares) {
            self.remove(&spare);
        }
    }
}

/// Why a group could not be made. The kernel calls itself busy while the ids that were freed still have lines in the L3.
fn why(error: &io::Error) -> Missing {
    match error.kind() {
        ErrorKind::StorageFull | ErrorKind::ResourceBusy => Missing::NoMonitoringId,
        _ => Missing::Unreadable,
    }
}
