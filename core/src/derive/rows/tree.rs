//! Finds rows, and says which holds which. A row is given by its index in [`Layout::rows`].

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use super::{Level, Row, RowId};
use crate::derive::Layout;

/// What a layout keeps to answer these questions.
#[derive(Debug)]
pub(crate) struct RowTree {
    indices: HashMap<RowId, usize>,
    /// The children of each row. Only the monitor asks, so they are found when it does.
    children: OnceLock<Vec<Vec<usize>>>,
}

impl RowTree {
    pub fn of(rows: &[Row]) -> Self {
        let ids = rows.iter().map(|row| row.id.clone());
        Self {
            indices: ids.zip(0..).collect(),
            children: OnceLock::new(),
        }
    }
}

impl Layout {
    /// The machine's row, which comes first.
    pub const TOTAL: usize = 0;

    pub fn find(&self, id: &RowId) -> Option<usize> {
        self.tree.indices.get(id).copied()
    }

    /// The rows of a level, which lie side by side.
    pub fn rows_at(&self, level: Level) -> Range<usize> {
        let start = self
            .rows
            .partition_point(|row| level.is_finer_than(row.level));
        let count = self.rows[start..].partition_point(|row| row.level == level);
        start..start + count
    }

    /// The row of `level` that holds all of this one. At the row's own level, that is itself.
    pub fn holder(&self, row: usize, level: Level) -> Option<usize> {
        let row = &self.rows[row];
        if level.is_finer_than(row.level) {
            return None;
        }
        if row.level.is_of_cpus() {
            let machine = &self.plan.machine;
            let mut holders = row.cpus.iter().map(|&id| level.row_of(machine.cpu(id)?));
            let first = holders.next()?;
            if holders.any(|other| other != first) {
                return None;
            }
            return self.find(&first?);
        }
        if level == Level::Machine {
            return self.find(&RowId::Machine);
        }
        if let (RowId::Line(id), Level::Function) = (&row.id, level) {
            let line = row.code.as_ref()?.line.as_ref();
            return self.find(&RowId::Function(line.map_or(*id, |line| line.function_id)));
        }
        let mut owners = std::iter::successors(Some(row.id.clone()), RowId::owner);
        self.find(&owners.find(|owner| owner.level() == level)?)
    }

    /// Whether `inner` is a part of `outer`. No row holds itself.
    pub fn holds(&self, outer: usize, inner: usize) -> bool {
        outer != inner && self.holder(inner, self.rows[outer].level) == Some(outer)
    }

    /// The rows of `level` that this one holds.
    pub fn parts(&self, row: usize, level: Level) -> impl Iterator<Item = usize> + Clone {
        self.rows_at(level)
            .filter(move |&part| self.holds(row, part))
    }

    /// The rows of `level` that have something in common with this one: some of its CPUs, or for a
    /// task, what it holds or what holds it.
    pub(crate) fn overlapping(
        &self,
        row: usize,
        level: Level,
    ) -> impl Iterator<Item = usize> + Clone {
        let is_hardware = |level: Level| level.is_of_cpus() || level == Level::Box;
        let by_cpus = is_hardware(level) && is_hardware(self.rows[row].level);
        self.rows_at(level).filter(move |&other| {
            if by_cpus {
                let (own, others) = (&self.rows[row].cpus, &self.rows[other].cpus);
                others.iter().any(|cpu| own.binary_search(cpu).is_ok())
            } else {
                other == row || self.holds(row, other) || self.holds(other, row)
            }
        })
    }

    /// Every row that holds this one, the nearest first.
    pub fn holders(&self, row: usize) -> impl Iterator<Item = usize> + Clone {
        let levels = self.rows[row].level.coarser();
        levels.filter_map(move |level| self.holder(row, level))
    }

    /// The nearest row above this one in the tree. Only the machine's row has none.
    pub fn parent(&self, row: usize) -> Option<usize> {
        self.holders(row).find(|&holder| {
            let level = self.rows[holder].level;
            level.is_tier() || !level.is_of_cpus()
        })
    }

    /// The rows whose parent this is, in order. They may be of several levels, as a socket has
    /// nodes, L3s and boxes; those of one level do not overlap. A task's core types are its
    /// [`parts`](Self::parts), and not its children.
    pub fn children(&self, row: usize) -> &[usize] {
        let children = self.tree.children.get_or_init(|| {
            let mut children = vec![Vec::new(); self.rows.len()];
            for child in 0..self.rows.len() {
                if let Some(parent) = self.parent(child)
                    && self.rows[child].level != Level::TaskType
                {
                    children[parent].push(child);
                }
            }
            children
        });
        &children[row]
    }
}
