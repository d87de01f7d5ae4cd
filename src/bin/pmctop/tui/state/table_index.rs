//! What the screen looks up in a layout, worked out once for it.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use pmctop_catalog::program::Load;
use pmctop_core::derive::{Cell, Deriver, Frame, Grouping, Layout, Level, Row};
use pmctop_core::machine::CpuId;
use pmctop_core::plan::Column;
use pmctop_core::sample::Sample;

use crate::tui::canvas::width;

/// The machine's row, which every layout has first.
pub const TOTAL: usize = 0;

/// A layout's rows, and the columns that a table has. A column's number here is its place among those.
pub struct TableIndex {
    pub layout: Arc<Layout>,
    pub columns: Vec<Shown>,
    pub widest_label: u16,
    rows: HashMap<String, usize>,
    holders: HashMap<(Level, CpuId), usize>,
    sizes: HashMap<Level, usize>,
}

pub struct Shown {
    /// Its place in the plan.
    pub index: usize,
    /// It is a count, which grows with the interval; so intervals are compared by the second.
    pub grows: bool,
    /// The levels that have it, the finest first.
    pub levels: Vec<Level>,
}

/// Whether the value doubles when the interval and all of its counts do.
fn grows(column: &Column) -> bool {
    column
        .bindings
        .iter()
        .flatten()
        .next()
        .is_some_and(|binding| {
            let [once, twice] = [1.0, 2.0].map(|length| {
                binding
                    .program
                    .evaluate(&mut Vec::new(), |load| match load {
                        Load::Count(input) => length * 1e6 / (input as f64 + 1.5),
                        Load::Time(_) | Load::Seconds => length,
                    })
            });
            (twice / once - 2.0).abs() < 1e-9
        })
}

impl TableIndex {
    pub fn new(layout: Arc<Layout>) -> Self {
        let (mut holders, mut sizes) = (HashMap::new(), HashMap::new());
        let mut levels = vec![Vec::new(); layout.plan.columns.len()];
        for (number, row) in layout.rows.iter().enumerate().rev() {
            let cpus = row.cpus.iter().filter(|_| row.level.task_kind().is_none());
            holders.extend(cpus.map(|&cpu| ((row.level, cpu), number)));
            *sizes.entry(row.level).or_default() += 1;
            for column in layout.columns_of(number) {
                if levels[column].last() != Some(&row.level) {
                    levels[column].push(row.level);
                }
            }
        }
        let all = layout.plan.columns.iter().zip(levels).enumerate();
        let columns =
            all.filter(|(_, (column, _))| column.is_shown())
                .map(|(index, (column, levels))| Shown {
                    index,
                    grows: grows(column),
                    levels,
                });
        let rows = layout
            .rows
            .iter()
            .enumerate()
            .map(|(number, row)| (row.label.clone(), number))
            .collect();
        let widest_label = layout
            .rows
            .iter()
            .map(|row| width(&row.label))
            .max()
            .unwrap_or(0);
        Self {
            columns: columns.collect(),
            widest_label,
            rows,
            holders,
            sizes,
            layout,
        }
    }

    pub fn row(&self, row: usize) -> &Row {
        &self.layout.rows[row]
    }

    pub fn column(&self, column: usize) -> &Column {
        &self.layout.plan.columns[self.columns[column].index]
    }

    pub fn find_row(&self, label: &str) -> Option<usize> {
        self.rows.get(label).copied()
    }

    pub fn find_column(&self, name: &str) -> Option<usize> {
        (0..self.columns.len()).find(|&column| self.column(column).name == name)
    }

    /// About what it and its layout take in memory.
    pub fn bytes(&self) -> usize {
        self.layout.rows.len() * (256 + 24 * self.layout.plan.columns.len())
            + 32 * self.holders.len()
    }

    /// How many rows a level has.
    pub fn size(&self, level: Level) -> usize {
        self.sizes.get(&level).copied().unwrap_or(0)
    }

    /// The row of `level` that holds this one.
    pub fn holder(&self, row: usize, level: Level) -> Option<usize> {
        self.holders
            .get(&(level, *self.row(row).cpus.first()?))
            .copied()
    }

    /// The row itself if it has the column, or else the nearest that holds it and does.
    pub fn home(&self, row: usize, column: usize) -> usize {
        let (level, levels) = (self.row(row).level, &self.columns[column].levels);
        let above = levels
            .iter()
            .filter(|&&above| above > level && above != Level::Box);
        let holder = || {
            above
                .filter_map(|&above| self.holder(row, above))
                .next()
                .unwrap_or(TOTAL)
        };
        if levels.contains(&level) {
            row
        } else {
            holder()
        }
    }
}

/// The values of one interval, with their sheet.
pub struct ShownFrame {
    pub frame: Frame,
    pub table_index: Rc<TableIndex>,
}

impl ShownFrame {
    pub fn cell(&self, row: usize, column: usize) -> &Cell {
        &self.frame.cells(row)[self.table_index.columns[column].index]
    }

    pub fn value(&self, row: usize, column: usize) -> Option<f64> {
        self.cell(row, column).value.ok()
    }

    /// The value in a form that holds for intervals of any length.
    pub fn comparable(&self, row: usize, column: usize) -> Option<f64> {
        let seconds = if self.table_index.columns[column].grows {
            self.frame.seconds
        } else {
            1.0
        };
        self.value(row, column)
            .map(|value| value / seconds)
            .filter(|value| value.is_finite())
    }
}

/// Makes moments, keeping the sheet for as long as the layout lasts.
pub struct Moments {
    deriver: Deriver,
    table_index: Option<Rc<TableIndex>>,
}

impl Default for Moments {
    fn default() -> Self {
        Self {
            deriver: Deriver::new(Grouping::Everywhere),
            table_index: None,
        }
    }
}

impl Moments {
    pub fn between(&mut self, earlier: &Sample, later: &Sample) -> Option<ShownFrame> {
        let frame = self.deriver.derive(earlier, later)?.clone();
        self.table_index
            .take_if(|table_index| !Arc::ptr_eq(&table_index.layout, &frame.layout));
        let table_index = self
            .table_index
            .get_or_insert_with(|| Rc::new(TableIndex::new(frame.layout.clone())))
            .clone();
        Some(ShownFrame { frame, table_index })
    }
}
