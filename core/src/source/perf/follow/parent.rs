//! Bounds what a process used in all, once it has been reaped and its own accounts are gone.
//!
//! Its parent's account of ended children has grown by that much, and by any other child that ended.

use pmctop_drivers::cpu_times::USER_TICK;
use pmctop_drivers::processes::{Spent, Stat};
use pmctop_drivers::sysfs::Sysfs;

/// A process's parent, as it was when the process was last seen.
pub(crate) struct Parent {
    id: u32,
    started: u64,
    children: Spent,
    /// The process had this many page faults already. Unlike times, they are not rounded.
    faults_to_come: u64,
}

impl Parent {
    pub fn of(child: &Stat, sysfs: &Sysfs) -> Option<Self> {
        let stat = sysfs.thread_stat(child.parent, child.parent)?;
        Some(Self {
            id: child.parent,
            started: stat.started,
            children: stat.children,
            faults_to_come: child.own.page_faults + child.children.page_faults,
        })
    }

    /// The most that the process can have used, to within a few ticks.
    ///
    /// Absent if the parent has gone too, or has no account of it, as when it ignores SIGCHLD.
    pub fn bound_on_child(&self, sysfs: &Sysfs) -> Option<Spent> {
        let stat = sysfs.thread_stat(self.id, self.id)?;
        let mut grown = stat.children.since(self.children);
        if stat.started != self.started || grown.page_faults < self.faults_to_come.max(1) {
            return None;
        }
        // The user and system times are each rounded down, so either may have grown by a tick too much.
        grown.cpu_time = grown.cpu_time.saturating_sub(2 * USER_TICK);
        Some(grown)
    }
}
