//! A layout as a table: its rows, and only those columns that the user asked for.

use std::sync::Arc;

use pmctop_catalog::program::Scaling;

use crate::derive::{Cell, Deriver, Frame, Grouping, Layout, Level, Row};
use crate::plan::Column;
use crate::sample::Sample;

/// A layout without the columns that are only inputs, unless they are sampled. A column's number here
/// is its place among the rest.
pub struct Table {
    pub layout: Arc<Layout>,
    pub columns: Vec<TableColumn>,
    /// The row and the column of each cell that can have a value, in order. A CPU has none in the L3's columns.
    cells: Vec<(u32, u32)>,
}

/// What is worked out once for each of a [`Table`]'s columns.
pub struct TableColumn {
    /// Its place in the plan.
    pub index: usize,
    /// It grows with the interval, as a count does, so intervals are compared by the second.
    pub grows: bool,
    /// The levels that have it, the finest first.
    pub levels: Vec<Level>,
}

impl Table {
    pub fn new(layout: Arc<Layout>) -> Self {
        let mut levels = vec![Vec::new(); layout.plan.columns.len()];
        for (number, row) in layout.rows.iter().enumerate().rev() {
            for column in layout.columns_of(number) {
                if levels[column].last() != Some(&row.level) {
                    levels[column].push(row.level);
                }
            }
        }
        let mut columns = Vec::new();
        for (index, levels) in levels.into_iter().enumerate() {
            let column = &layout.plan.columns[index];
            let is_sampled = layout.plan.profile.is_some() && layout.plan.is_shared_out(column);
            if column.is_shown() || is_sampled {
                columns.push(TableColumn {
                    index,
                    grows: column.scaling() == Scaling::Amount,
                    levels,
                });
            }
        }
        let mut cells = Vec::new();
        for row in 0..layout.rows.len() {
            for index in layout.columns_of(row) {
                if let Ok(column) = columns.binary_search_by_key(&index, |column| column.index) {
                    cells.push((row as u32, column as u32));
                }
            }
        }
        Self {
            layout,
            columns,
            cells,
        }
    }

    pub(super) fn cells(&self) -> impl ExactSizeIterator<Item = (usize, usize)> {
        let cells = self.cells.iter();
        cells.map(|&(row, column)| (row as usize, column as usize))
    }

    /// A cell's place among [`cells`](Self::cells).
    pub(super) fn position_of(&self, row: usize, column: usize) -> Option<usize> {
        self.cells.binary_search(&(row as u32, column as u32)).ok()
    }

    pub fn row(&self, row: usize) -> &Row {
        &self.layout.rows[row]
    }

    pub fn column(&self, column: usize) -> &Column {
        &self.layout.plan.columns[self.columns[column].index]
    }

    pub fn find_column(&self, name: &str) -> Option<usize> {
        (0..self.columns.len()).find(|&column| self.column(column).name == name)
    }

    /// The count that tells which code is behind a column: the event that makes it worse, or else the time.
    pub fn cause_of(&self, column: usize) -> Option<usize> {
        let plan = &self.layout.plan;
        let cause = plan.cause_of(self.columns[column].index);
        let cause = cause.or_else(|| plan.clock_column())?;
        self.columns.iter().position(|own| own.index == cause)
    }

    /// Roughly the memory that it and its layout take.
    pub(super) fn bytes(&self) -> usize {
        self.layout.rows.len() * (400 + 24 * self.layout.plan.columns.len())
    }

    /// How many rows a level has.
    pub fn size(&self, level: Level) -> usize {
        self.layout.rows_at(level).len()
    }

    /// The row itself if it has the column, or else the nearest that holds it and does.
    /// A CPU has no L3 hitrate, but its L3 has.
    pub fn home(&self, row: usize, column: usize) -> usize {
        let levels = &self.columns[column].levels;
        if levels.contains(&self.row(row).level) {
            return row;
        }
        let holder = levels
            .iter()
            .find_map(|&level| self.layout.holder(row, level));
        holder.unwrap_or(Layout::TOTAL)
    }
}

/// The values of one interval, with the table that finds them.
pub struct TableFrame {
    pub frame: Frame,
    pub table: Arc<Table>,
}

impl TableFrame {
    pub fn new(frame: Frame) -> Self {
        let table = Arc::new(Table::new(frame.layout.clone()));
        Self { frame, table }
    }

    pub fn cell(&self, row: usize, column: usize) -> &Cell {
        &self.frame.cells(row)[self.table.columns[column].index]
    }

    pub fn value(&self, row: usize, column: usize) -> Option<f64> {
        self.cell(row, column).value.ok()
    }

    /// The value in a form that can be compared between intervals of any length.
    pub fn comparable(&self, row: usize, column: usize) -> Option<f64> {
        let mut value = self.value(row, column)?;
        if self.table.columns[column].grows {
            value /= self.frame.seconds;
        }
        value.is_finite().then_some(value)
    }
}

/// Makes frames with rows at every level. They share a table for as long as the layout lasts.
pub struct TableDeriver {
    deriver: Deriver,
    table: Option<Arc<Table>>,
}

impl Default for TableDeriver {
    fn default() -> Self {
        Self {
            deriver: Deriver::new(Grouping::Everywhere),
            table: None,
        }
    }
}

impl TableDeriver {
    /// `None` if the two samples are of different plans.
    pub fn between(&mut self, earlier: &Sample, later: &Sample) -> Option<TableFrame> {
        let frame = self.deriver.derive(earlier, later)?.clone();
        if let Some(table) = &self.table
            && Arc::ptr_eq(&table.layout, &frame.layout)
        {
            return Some(TableFrame {
                frame,
                table: table.clone(),
            });
        }
        let frame = TableFrame::new(frame);
        self.table = Some(frame.table.clone());
        Some(frame)
    }
}
