//! On a hybrid CPU, a task's part on each core type has the metrics that its own row cannot mix.

use super::{Frame, Layout, Level, RowId};
use crate::sample::Missing;

impl Layout {
    /// As in "P-cores", for the row of a core type or of a task's part on one.
    pub fn core_type_label(&self, row: usize) -> Option<String> {
        match self.rows[row].id {
            RowId::CoreType(core_type) | RowId::TaskOnType { core_type, .. } => {
                Some(super::rows::core_type_label(&self.plan.machine, core_type))
            }
            _ => None,
        }
    }
}

impl Frame {
    /// A task that ran on just one core type has nothing to mix, so its own row gets that type's values.
    pub(super) fn fill_tasks_of_one_type(&mut self) {
        let layout = self.layout.clone();
        let width = layout.plan.columns.len();
        let parts: Vec<_> = layout.rows_at(Level::TaskType).collect();
        let task_of = |part: usize| layout.parent(part);
        for parts in parts.chunk_by(|&one, &next| task_of(one) == task_of(next)) {
            let mut ran = parts.iter().filter(|&&part| !self.is_unused_type(part));
            let (Some(&only), None, Some(task)) = (ran.next(), ran.next(), task_of(parts[0]))
            else {
                continue;
            };
            for column in layout.columns_of(only) {
                if self.cells[task * width + column].value == Err(Missing::MixedTypes) {
                    self.cells[task * width + column] = self.cells[only * width + column];
                }
            }
        }
    }

    /// Whether a row is a task's part on a core type where it did not run. Tables leave such rows out.
    pub fn is_unused_type(&self, row: usize) -> bool {
        self.layout.rows[row].level == Level::TaskType
            && self.layout.columns_of(row).all(|column| {
                matches!(
                    self.cells(row)[column].value,
                    Ok(0.0) | Err(Missing::DividedByZero | Missing::NotOnThisType)
                )
            })
    }
}
