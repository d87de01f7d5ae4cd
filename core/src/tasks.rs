//! The processes, threads or cgroups that a sample counts.
//!
//! A plan for them has a fixed number of slots. A slot holds one task at a time, and is one instance of
//! every group. So tasks can come and go without a new plan.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskKind {
    Process,
    Cgroup,
    Thread,
}

/// A pid or a thread id, with the start time that tells it from a later use of the number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId {
    pub id: u32,
    pub started: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Task {
    /// A pid, a thread id, or a cgroup's inode number.
    pub id: u32,
    /// When a process or thread started, in the scheduler's ticks since boot. It tells a process from a later
    /// one that got the same pid. It is 0 for a cgroup, and in a recording that does not have it.
    pub started: u64,
    /// Any text at all: its owner chose it.
    pub name: String,
    /// The name by which people know a cgroup, where that is not its path.
    pub label: Option<String>,
    /// The process of a thread. Other tasks have none.
    pub process: Option<TaskId>,
}

impl Task {
    pub fn task_id(&self) -> TaskId {
        TaskId {
            id: self.id,
            started: self.started,
        }
    }

    /// Whether the two are one task, which may have changed its name.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.id == other.id && self.started == other.started
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tasks {
    /// Who is in each slot.
    pub slots: Arc<[Option<Task>]>,
    /// In the interval that this sample ends.
    pub left_out: Option<LeftOut>,
    pub losses: Losses,
    /// The cgroup that the user named has been removed. A new plan counts it once it is back.
    pub is_cgroup_removed: bool,
    /// The processes or threads that the user named are gone, so this is the last sample.
    pub have_ended: bool,
}

/// The work that has no row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    /// Those that were seen to be active. Short-lived ones are never seen.
    pub tasks: u32,
    /// All of that work, in busy CPUs.
    pub cpus: f32,
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "left out: {:.2} CPUs of work went to ", self.cpus)?;
        match self.tasks {
            0 => f.write_str("tasks that were too new or too brief to get a row"),
            1 => f.write_str("1 task that has no row, and to any too brief to be seen"),
            tasks => write!(
                f,
                "{tasks} tasks that have no row, and to any too brief to be seen"
            ),
        }
    }
}

/// How often each slot's counters were found to have missed some of its task's work.
///
/// Like a total it only grows, so a mark survives when samples are skipped.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Losses(pub Arc<[Loss]>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loss {
    /// A command has no slots, and is 0.
    pub slot: usize,
    /// Of the latest one.
    pub cause: LossCause,
    pub times: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LossCause {
    /// The kernel took the counters off a process.
    Detached,
    /// A process was reaped, and nothing shows that it had its counters to the end.
    Unchecked,
    CgroupRemoved,
    /// One that a later release has recorded.
    #[serde(other)]
    Unknown,
}

impl Losses {
    fn of(&self, slot: usize) -> Option<&Loss> {
        self.0.iter().find(|loss| loss.slot == slot)
    }

    /// Says that the interval which ends now lacks some of a slot's counts.
    pub(crate) fn add(&mut self, slot: usize, cause: LossCause) {
        let times = self.of(slot).map_or(0, |loss| loss.times) + 1;
        let others = self.0.iter().filter(|loss| loss.slot != slot).copied();
        self.0 = others.chain([Loss { slot, cause, times }]).collect();
    }
}

impl Tasks {
    /// For each slot, its task if that was there in `earlier` too.
    pub fn since<'a>(
        &'a self,
        earlier: &'a Self,
    ) -> impl Iterator<Item = Option<&'a Task>> + Clone {
        let slots = earlier.slots.iter().zip(&*self.slots);
        slots.map(|pair| match pair {
            (Some(before), Some(now)) if before.is_same_as(now) => Some(now),
            _ => None,
        })
    }

    /// Why the counts of a slot since `earlier` are not all of its work, if they are not.
    #[inline]
    pub(crate) fn loss_since(&self, earlier: &Self, slot: usize) -> Option<LossCause> {
        if self.is_cgroup_removed {
            return Some(LossCause::CgroupRemoved);
        }
        let loss = self.losses.of(slot)?;
        if earlier.losses.of(slot) == Some(loss) {
            return None;
        }
        Some(loss.cause)
    }
}
