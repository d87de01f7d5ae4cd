//! The mean of several runs, with its confidence interval.

use std::sync::Arc;

use super::{Cell, Frame};
use crate::sample::Missing;
use crate::statistics::{Accumulator, standard_error};

/// How far the means of a frame can be trusted. Each margin is half a confidence interval.
#[derive(Clone, Debug)]
pub struct Spread {
    pub runs: usize,
    pub seconds_margin: Option<f64>,
    /// One for each cell of the frame.
    margins: Vec<Option<f64>>,
}

/// Sums up whole runs of one request as they come. Its size does not depend on their number.
pub struct Repeats {
    /// The first run, whose rows and columns the mean has.
    frame: Frame,
    count: usize,
    seconds: Accumulator,
    /// One for each row.
    coverage: Vec<Accumulator>,
    /// One for each cell.
    cells: Vec<CellRuns>,
}

#[derive(Clone, Default)]
struct CellRuns {
    values: Accumulator,
    coverage: Accumulator,
    /// The first reason why a run had no value, or only part of one.
    lacks: Option<Missing>,
}

fn mean_of(values: &Accumulator) -> f64 {
    values.summary().map_or(0.0, |summary| summary.mean)
}

impl Repeats {
    pub fn new(first: Frame) -> Self {
        let mut repeats = Self {
            frame: first.clone(),
            count: 0,
            seconds: Accumulator::default(),
            coverage: vec![Accumulator::default(); first.coverage.len()],
            cells: vec![CellRuns::default(); first.cells.len()],
        };
        repeats.add(&first);
        repeats
    }

    /// How many runs there have been, the first included.
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn add(&mut self, run: &Frame) {
        self.count += 1;
        self.seconds.add(run.seconds);
        self.frame.unix_nanos = run.unix_nanos;
        self.frame.controls.include(run.controls.list());

        let layout = &self.frame.layout;
        let columns = &layout.plan.columns;
        let columns_in_run: Vec<_> = columns
            .iter()
            .map(|column| {
                run.plan()
                    .columns
                    .iter()
                    .position(|other| other.is_same_as(column))
            })
            .collect();
        for (index, row) in layout.rows.iter().enumerate() {
            let Some(row_in_run) = run.layout.find(&row.id) else {
                continue;
            };
            self.coverage[index].add(run.coverage(row_in_run));
            let row_sums = &mut self.cells[index * columns.len()..];
            for (sums, column_in_run) in row_sums.iter_mut().zip(&columns_in_run) {
                if let Some(column_in_run) = *column_in_run {
                    sums.add(&run.cells(row_in_run)[column_in_run]);
                }
            }
        }
    }

    /// The mean of the runs. A value that some of them lack is marked as partial.
    pub fn mean(self) -> Frame {
        let mut mean = self.frame;
        let columns = mean.layout.plan.columns.iter().cycle();
        let mut margins = Vec::new();
        for ((cell, sums), column) in mean.cells.iter_mut().zip(&self.cells).zip(columns) {
            let summary = sums.values.summary();
            margins.push(summary.and_then(|summary| summary.margin()));
            if let Some(summary) = summary {
                let mut lacks = sums.lacks;
                if summary.count < self.count {
                    lacks.get_or_insert(Missing::Interrupted);
                }
                *cell = Cell::computed(summary.mean, column.range, lacks, mean_of(&sums.coverage));
            }
        }
        mean.coverage = self.coverage.iter().map(mean_of).collect();
        mean.seconds = mean_of(&self.seconds);
        mean.spread = Some(Arc::new(Spread {
            runs: self.count,
            seconds_margin: self.seconds.summary().and_then(|summary| summary.margin()),
            margins,
        }));
        mean
    }
}

impl CellRuns {
    fn add(&mut self, cell: &Cell) {
        self.coverage.add(cell.coverage.into());
        self.lacks = self.lacks.or(cell.value.err()).or(cell.partial);
        if let Ok(value) = cell.value {
            self.values.add(value);
        }
    }
}

impl Frame {
    /// The standard error of a cell that is a mean of runs.
    pub(crate) fn standard_error(&self, row: usize, column: usize) -> Option<f64> {
        standard_error(self.margin(row, column)?, self.spread.as_ref()?.runs)
    }

    /// Half the confidence interval of a cell that is a mean of runs, or an estimate from samples.
    pub fn margin(&self, row: usize, column: usize) -> Option<f64> {
        if let Some(estimate) = self.estimate(row, column) {
            return estimate.margin;
        }
        self.spread.as_ref()?.margins[row * self.plan().columns.len() + column]
    }
}
