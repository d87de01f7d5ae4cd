//! From two samples to a frame of rows and values. Counts are summed over a row, then divided.
//!
//! Once for a plan, a [`Layout`] prepares all that does not change:
//!
//! 1. `rows` lists the rows of each level, and says which holds which.
//! 2. `extent` chooses the levels at which each column is shown.
//! 3. `formulas` puts the columns' formulas into one expression graph.
//! 4. `feeds` says to which rows each reading of a sample is added.
//!
//! For each interval, a [`Deriver`] then does two things, and allocates nothing:
//!
//! 1. `sums` takes each reading's difference, scales it for multiplexing, and adds it to its rows.
//! 2. The graph is evaluated over each row's sums, which gives that row's [`Cell`]s.
//!
//! Where a plan samples, `hits`, `estimator` and `estimates` then add a row for each function or line.
//! Those rows change with every interval, so each such frame has its own layout. `shares` says
//! which of them are behind a value.
//!
//! [`Totals`] adds up the sums of many intervals, and [`Repeats`] averages whole runs.

mod controls;
mod deriver;
mod estimates;
mod estimator;
mod extent;
mod feeds;
mod formulas;
mod hits;
mod layout;
mod repeats;
mod rows;
mod shares;
mod span;
mod sums;
mod task_types;
mod totals;
mod tree_totals;

use std::sync::Arc;

pub use controls::{ChangedControl, ChangedControls};
pub use deriver::{Deriver, IntervalFrames};
pub use estimates::{Estimate, Estimates, MINOR_SHARE};
pub use layout::{Grouping, Layout};
pub use repeats::{Repeats, Spread};
pub use rows::{Level, Row, RowId};
pub use totals::Totals;

use crate::plan::{Column, Plan};
use crate::sample::{Missing, Trigger};
use crate::tasks::LeftOut;
pub use crate::tasks::TaskId;

/// The values of one interval.
#[derive(Clone, Debug)]
pub struct Frame {
    pub layout: Arc<Layout>,
    /// The wall clock at the interval's end, in nanoseconds since 1970.
    pub unix_nanos: i64,
    /// The measured length of the interval.
    pub seconds: f64,
    /// Where the busiest tasks are followed, the work of all others.
    pub left_out: Option<LeftOut>,
    /// It is of a whole run, and not one interval of many.
    pub is_total: bool,
    /// Where its values are means of several runs.
    pub spread: Option<Arc<Spread>>,
    /// Where it has rows of functions or lines, or would have if any had been hit.
    pub estimates: Option<Arc<Estimates>>,
    /// The controls that pmctop had changed for all or part of it.
    pub controls: ChangedControls,
    /// The latest trigger of each formula that fired in it.
    pub triggers: Vec<Trigger>,
    cells: Vec<Cell>,
    coverage: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub value: Result<f64, Missing>,
    /// The value is a total that lacks some of its parts, for this reason.
    pub partial: Option<Missing>,
    pub out_of_range: bool,
    /// The least share of the interval that its groups were on the counters.
    pub coverage: f32,
}

impl Cell {
    fn absent(missing: Missing) -> Self {
        Self {
            value: Err(missing),
            partial: None,
            out_of_range: false,
            coverage: 0.0,
        }
    }

    fn computed(
        value: f64,
        [least, most]: [f64; 2],
        partial: Option<Missing>,
        coverage: f64,
    ) -> Self {
        let coverage = coverage as f32;
        if !value.is_finite() {
            return Self {
                coverage,
                ..Self::absent(Missing::DividedByZero)
            };
        }
        // Rounding alone must not flag a value.
        const SLACK: f64 = 1e-9;
        let out_of_range = value < least - SLACK || value > most + SLACK;
        Self {
            value: Ok(value),
            partial,
            out_of_range,
            coverage,
        }
    }

    /// Whether there is a value, and nothing to say about it.
    pub fn is_plain(&self) -> bool {
        self.value.is_ok() && self.partial.is_none() && !self.out_of_range
    }

    /// Why the value is absent, if it is.
    pub fn reason(&self, column: &Column) -> Option<std::borrow::Cow<'static, str>> {
        self.reason_in_parts(column)
            .map(|parts| parts.concat().into())
    }

    /// The same, for writers that allocate nothing.
    pub(crate) fn reason_in_parts<'a>(&self, column: &'a Column) -> Option<[&'a str; 3]> {
        Some(match (self.value.err()?, &column.unavailable) {
            (Missing::Unavailable, Some(obstacle)) => obstacle.parts(),
            (missing, _) => [missing.reason(), "", ""],
        })
    }
}

impl Frame {
    pub fn plan(&self) -> &Arc<Plan> {
        &self.layout.plan
    }

    /// Becomes a copy of `other`, reusing this frame's memory.
    pub fn copy_from(&mut self, other: &Self) {
        let mut cells = std::mem::take(&mut self.cells);
        let mut coverage = std::mem::take(&mut self.coverage);
        cells.clone_from(&other.cells);
        coverage.clone_from(&other.coverage);
        *self = Self {
            layout: other.layout.clone(),
            cells,
            coverage,
            spread: other.spread.clone(),
            estimates: other.estimates.clone(),
            controls: other.controls.clone(),
            triggers: other.triggers.clone(),
            ..*other
        };
    }

    /// A row's cells, one for each of the plan's columns.
    pub fn cells(&self, row: usize) -> &[Cell] {
        let width = self.plan().columns.len();
        &self.cells[row * width..][..width]
    }

    /// The least running ÷ enabled among the row's groups.
    pub fn coverage(&self, row: usize) -> f64 {
        self.coverage[row]
    }

    /// The row of the core type that did the most of a row's work, by the first of `measures` that is counted.
    pub fn busiest_type(&self, row: usize, measures: &[impl AsRef<str>]) -> Option<usize> {
        let layout = &self.layout;
        let is_task = layout.rows[row].level.task_kind().is_some();
        let parts = if is_task {
            Level::TaskType
        } else {
            Level::Type
        };
        let work = |&core_type: &usize| {
            let mut names = measures.iter();
            let found = names.find_map(|name| self.cell(core_type, name.as_ref())?.value.ok());
            found.unwrap_or(0.0)
        };
        let core_types = layout.overlapping(row, parts);
        core_types.max_by(|a, b| work(a).total_cmp(&work(b)))
    }

    /// The cell of the metric or count with this name.
    pub fn cell(&self, row: usize, name: &str) -> Option<&Cell> {
        let named = |column: &Column| pmctop_catalog::name::same(&column.name, name);
        self.plan()
            .columns
            .iter()
            .position(named)
            .map(|column| &self.cells(row)[column])
    }
}
