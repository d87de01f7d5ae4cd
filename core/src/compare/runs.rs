//! What the runs of one side of a comparison have measured.

use pmctop_catalog::definitions::ValueUnit;
use pmctop_catalog::name::same;

use super::RUN_TIME;
use crate::derive::{Cell, Frame, Level};
use crate::plan::{Column, Kind};
use crate::sample::Missing;
use crate::statistics::{Accumulator, Summary};

/// One metric of one run.
#[derive(Clone, Debug)]
pub struct Measurement {
    pub metric: String,
    pub measure: ValueUnit,
    pub is_in_nanoseconds: bool,
    pub value: Result<f64, Missing>,
    /// `!` for a value outside its range, `?` for one that rests on an undocumented or unreliable event.
    pub doubt: Option<char>,
    /// The share of the run for which its events were on the counters.
    pub coverage: f32,
    /// Absent if neither way is known to be the better one.
    pub higher_is_better: Option<bool>,
}

impl Measurement {
    /// A cost that is not in doubt.
    pub fn plain(metric: &str, measure: ValueUnit, value: f64) -> Self {
        Self {
            metric: metric.to_owned(),
            measure,
            is_in_nanoseconds: false,
            value: Ok(value),
            doubt: None,
            coverage: 1.0,
            higher_is_better: Some(false),
        }
    }

    /// A column's value for the whole machine, or for each core type where it differs by type.
    pub fn of_column(frame: &Frame, index: usize) -> impl Iterator<Item = Self> {
        let column = &frame.plan().columns[index];
        let is_by_type = rows_at(frame, Level::Machine).any(|row| {
            let cell = frame.cells(row)[index];
            let lack = cell.value.err().or(cell.partial);
            matches!(lack, Some(Missing::MixedTypes | Missing::NotOnThisType))
        });
        let level = if is_by_type {
            Level::Type
        } else {
            Level::Machine
        };
        rows_at(frame, level).map(move |row| {
            let metric = match &frame.layout.rows[row].name {
                Some(core_type) if is_by_type => format!("{}/{core_type}", column.name),
                _ => column.name.clone(),
            };
            Self::of_cell(metric, &frame.cells(row)[index], column)
        })
    }

    fn of_cell(metric: String, cell: &Cell, column: &Column) -> Self {
        let doubt = if cell.out_of_range {
            Some('!')
        } else if column.uncertain {
            Some('?')
        } else {
            None
        };
        Self {
            metric,
            measure: column.measure,
            is_in_nanoseconds: column.is_in_nanoseconds(),
            // Part of a value cannot be compared with the whole of another.
            value: cell.partial.map_or(cell.value, Err),
            doubt,
            coverage: cell.coverage,
            // A rate may rise just because the run is shorter, but more of a count is more work.
            higher_is_better: match column.kind {
                Kind::Metric => column.higher_is_better.then_some(true),
                Kind::Event | Kind::Input => Some(false),
            },
        }
    }
}

fn rows_at(frame: &Frame, level: Level) -> impl Iterator<Item = usize> {
    let rows = &frame.layout.rows;
    (0..rows.len()).filter(move |&row| rows[row].level == level)
}

/// A series for each metric. Its size does not depend on the number of runs.
#[derive(Clone, Debug, Default)]
pub struct Runs(Vec<Series>);

/// The measurements of one metric.
#[derive(Clone, Debug)]
pub struct Series {
    pub metric: String,
    pub measure: ValueUnit,
    pub is_in_nanoseconds: bool,
    pub doubt: Option<char>,
    pub higher_is_better: Option<bool>,
    values: Accumulator,
    /// Why some run had no value.
    lacks: Option<Missing>,
}

impl Runs {
    pub fn add(&mut self, measurement: Measurement) {
        let known = self
            .0
            .iter()
            .position(|own| own.metric == measurement.metric);
        let index = known.unwrap_or(self.0.len());
        if known.is_none() {
            self.0.push(Series {
                metric: measurement.metric,
                measure: measurement.measure,
                is_in_nanoseconds: measurement.is_in_nanoseconds,
                doubt: None,
                higher_is_better: measurement.higher_is_better,
                values: Accumulator::default(),
                lacks: None,
            });
        }
        let series = &mut self.0[index];
        series.doubt = worst([series.doubt, measurement.doubt]);
        match measurement.value {
            Ok(value) => series.values.add(value),
            Err(missing) => _ = series.lacks.get_or_insert(missing),
        }
    }

    /// Adds a run's length, and the columns that a table of it would show.
    pub fn add_run(&mut self, seconds: f64, frame: &Frame) {
        self.add(Measurement::plain(RUN_TIME, ValueUnit::Seconds, seconds));
        for (index, column) in frame.plan().columns.iter().enumerate() {
            if column.is_shown() {
                Measurement::of_column(frame, index).for_each(|found| self.add(found));
            }
        }
    }

    /// In the order in which they were first measured.
    pub fn series(&self) -> &[Series] {
        &self.0
    }

    pub fn find(&self, metric: &str) -> Option<&Series> {
        let exact = self.0.iter().find(|own| own.metric == metric);
        exact.or_else(|| self.0.iter().find(|own| same(&own.metric, metric)))
    }
}

/// The doubt that matters most.
pub(super) fn worst(doubts: [Option<char>; 2]) -> Option<char> {
    doubts.into_iter().flatten().min()
}

impl Series {
    /// A metric that one run lacks has no mean: the runs that are left would not be a fair sample.
    pub fn summary(&self) -> Result<Summary, Missing> {
        match self.lacks {
            Some(missing) => Err(missing),
            None => self.values.summary().ok_or(Missing::Unavailable),
        }
    }
}
