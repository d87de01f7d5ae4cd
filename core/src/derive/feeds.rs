//! Which rows each reading of a sample is added to.

use super::{Layout, Level, RowId};
use crate::plan::{Group, Subject, Target};
use crate::tasks::{Task, TaskKind};

/// The rows that one reading is added to.
#[derive(Debug)]
pub(super) struct Feed {
    pub rows: Vec<usize>,
    /// The plan knows that its CPU does no work, so nothing is lost when it has no counts.
    pub is_offline: bool,
}

impl Layout {
    /// One feed for each reading of a sample, in their order, and the same for each of a command's threads.
    pub(super) fn find_feeds(&self) -> Vec<Feed> {
        let mut feeds = Vec::new();
        for (number, group) in self.plan.groups.iter().enumerate() {
            for subject in self.plan.subjects(group) {
                feeds.push(Feed {
                    rows: self.rows_using(number, &self.rows_fed_by(group, subject)),
                    is_offline: matches!(
                        subject,
                        Subject::Cpu(cpu) | Subject::Device { reader: cpu, .. } if !cpu.online
                    ),
                });
            }
        }
        if let Target::CommandThreads { .. } = self.plan.target {
            for thread in self.tasks.iter().flatten() {
                for (number, group) in self.plan.groups.iter().enumerate() {
                    let ids = rows_of_task(TaskKind::Thread, thread, group);
                    feeds.push(Feed {
                        rows: self.rows_using(number, &ids),
                        is_offline: false,
                    });
                }
            }
        }
        feeds
    }

    fn rows_using(&self, group: usize, ids: &[RowId]) -> Vec<usize> {
        let rows = ids.iter().filter_map(|id| self.find(id));
        rows.filter(|&row| self.uses_group(row, group)).collect()
    }

    fn rows_fed_by(&self, group: &Group, subject: Subject<'_>) -> Vec<RowId> {
        let mut ids = Vec::new();
        match subject {
            Subject::Cpu(cpu) => ids.extend(Level::all().filter_map(|level| level.row_of(cpu))),
            Subject::Device { reader, number } => {
                ids.extend(Level::all().filter_map(|level| level.row_of(reader)));
                ids.push(RowId::Device {
                    socket: reader.socket,
                    unit: group.unit.as_str().into(),
                    number,
                });
            }
            Subject::Task => {
                ids.push(RowId::Machine);
                ids.extend(group.core_type.map(RowId::CoreType));
            }
            Subject::TaskSlot { kind, slot } => {
                // An empty slot feeds nothing.
                if let Some(Some(task)) = self.tasks.get(slot) {
                    ids = self.rows_fed_by(group, Subject::Task);
                    ids.extend(rows_of_task(kind, task, group));
                }
            }
        }
        ids
    }
}

/// A task's own row, and its part on the group's core type.
fn rows_of_task(kind: TaskKind, task: &Task, group: &Group) -> Vec<RowId> {
    let own = RowId::of_task(kind, task);
    let part = group.core_type.map(|core_type| own.on_type(core_type));
    part.into_iter().chain([own]).collect()
}
