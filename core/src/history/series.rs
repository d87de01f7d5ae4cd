//! One cell's values through time, and what changed on the way.

use super::{History, Table};
use crate::sample::{ControlChange, Trigger};

/// One interval of one cell.
#[derive(Clone, Copy)]
pub struct Point {
    pub from: u64,
    pub to: u64,
    pub value: Option<f32>,
}

/// Something that changed at a time.
pub struct Mark<'a> {
    pub at: u64,
    pub kind: MarkKind<'a>,
}

/// What a [`Mark`] is of.
pub enum MarkKind<'a> {
    Control(&'a ControlChange),
    Trigger(&'a Trigger),
    /// Another view was opened, or with no name, some columns.
    View(Option<&'a str>),
}

impl History {
    /// A cell's intervals from the one that holds `until` backwards, through every plan.
    pub fn series<'a>(
        &'a self,
        table: &'a Table,
        row: usize,
        column: usize,
        until: u64,
    ) -> impl Iterator<Item = Point> + 'a {
        // Neighbouring intervals mostly share a table, so the cell is looked up once for each.
        let mut known_table = table;
        let mut position = table.position_of(row, column);
        let end = (self.index_of(until) + 1).min(self.entries.len());
        self.entries[..end]
            .windows(2)
            .rev()
            .filter_map(move |pair| {
                let interval = pair[1].interval.as_ref()?;
                if !std::ptr::eq(known_table, &*interval.table) {
                    known_table = &interval.table;
                    position = position_in(known_table, table, row, column);
                }
                let value = position.map(|position| interval.values[position]);
                Some(Point {
                    from: pair[0].head().at,
                    to: pair[1].head().at,
                    value: value.filter(|value| value.is_finite()),
                })
            })
    }

    /// Each trigger, and each change of view or of a control, since a time, the newest first.
    pub fn marks(&self, since: u64) -> Vec<Mark<'_>> {
        let mut marks = Vec::new();
        let first = self.index_of(since).saturating_sub(1);
        for pair in self.entries[first..].windows(2).rev() {
            let earlier = pair[0].head();
            let later = pair[1].head();
            let steady = |unix_nanos: i64| {
                let ago = later.unix_nanos.saturating_sub(unix_nanos).max(0);
                later.at.saturating_sub(ago.unsigned_abs()).max(earlier.at)
            };
            for trigger in later.triggers_since(earlier) {
                marks.push(Mark {
                    at: steady(trigger.unix_nanos),
                    kind: MarkKind::Trigger(trigger),
                });
            }
            for change in later.changes_since(earlier).iter().rev() {
                marks.push(Mark {
                    at: steady(change.unix_nanos),
                    kind: MarkKind::Control(change),
                });
            }
            if !earlier.shares_plan_with(later) && earlier.plan.view != later.plan.view {
                marks.push(Mark {
                    at: later.at,
                    kind: MarkKind::View(later.plan.view_name()),
                });
            }
        }
        marks.sort_by_key(|mark| std::cmp::Reverse(mark.at));
        marks
    }
}

/// Where a cell of `table` lies among the values of `other`.
fn position_in(other: &Table, table: &Table, row: usize, column: usize) -> Option<usize> {
    // The total of some processes is not the machine's.
    if other.layout.plan.target != table.layout.plan.target {
        return None;
    }
    let row = other.layout.find(&table.row(row).id)?;
    let column = other.find_column(&table.column(column).name)?;
    other.position_of(row, column)
}
