//! The processes or cgroups that a sample counts.
//!
//! A plan for them has a fixed number of slots, each one site of every group, so they can come and
//! go without a new plan.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskKind {
    Process,
    Cgroup,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Task {
    /// A pid, or a cgroup's inode number.
    pub id: u32,
    /// When a process started, in the scheduler's ticks since boot. It tells a process from a later
    /// one that got the same pid. It is 0 for a cgroup, and in a recording that does not have it.
    pub started: u64,
    /// Any text at all: its owner chose it.
    pub name: String,
}

impl Task {
    /// Whether the two are one task, which may have changed its name.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.id == other.id && self.started == other.started
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tasks {
    /// Who is in each slot. A slot is empty for at least one sample between two tasks.
    pub slots: Arc<[Option<Task>]>,
    /// In the interval that this sample ends.
    pub left_out: Option<LeftOut>,
    /// The processes or the cgroup that the user named are gone, so this is the last sample.
    pub have_ended: bool,
}

/// The work that no followed task did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    /// Those that were seen to be active. Short-lived ones are never seen.
    pub tasks: u32,
    /// All of that work, in busy CPUs.
    pub cpus: f32,
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "left out: {:.2} CPUs of work, by {} not followed and any short-lived",
            self.cpus, self.tasks
        )
    }
}

impl Tasks {
    /// For each slot, its task if that was there in `earlier` too.
    pub fn since<'a>(
        &'a self,
        earlier: &'a Self,
    ) -> impl Iterator<Item = Option<&'a Task>> + Clone {
        let stayed = |(before, now): (&Option<Task>, &'a Option<Task>)| {
            now.as_ref()
                .filter(|now| before.as_ref().is_some_and(|before| before.is_same_as(now)))
        };
        earlier.slots.iter().zip(&*self.slots).map(stayed)
    }
}
