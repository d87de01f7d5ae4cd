//! The mean of several runs, with its confidence interval.

use std::sync::Arc;

use super::{Cell, Frame};
use crate::sample::Missing;
use crate::statistics::{CONFIDENCE, Summary};

/// How far the means of a frame can be trusted. Each margin is half a confidence interval.
#[derive(Clone, Debug)]
pub struct Spread {
    pub runs: usize,
    pub seconds_margin: Option<f64>,
    /// One for each cell of the frame.
    margins: Vec<Option<f64>>,
}

fn mean_and_margin(values: &[f64]) -> Option<(f64, Option<f64>)> {
    let summary = Summary::of(values)?;
    Some((
        summary.mean,
        summary
            .interval(CONFIDENCE)
            .map(|interval| interval.margin()),
    ))
}

impl Frame {
    /// The mean of whole runs of one request, with the first's rows and columns.
    pub fn mean(runs: &[Self]) -> Option<Self> {
        let mut mean = runs.first()?.clone();
        for run in runs {
            mean.controls.include(run.controls.list());
        }
        let (layout, mut margins) = (mean.layout.clone(), Vec::new());
        for (index, row) in layout.rows.iter().enumerate() {
            let rows: Vec<_> = runs
                .iter()
                .filter_map(|run| Some((run, run.layout.find(&row.id)?)))
                .collect();
            mean.coverage[index] = rows
                .iter()
                .map(|(run, row)| run.coverage(*row))
                .sum::<f64>()
                / rows.len() as f64;
            for (number, column) in layout.plan.columns.iter().enumerate() {
                let cell = |&(run, row): &(&Self, usize)| {
                    let place = run
                        .plan()
                        .columns
                        .iter()
                        .position(|other| other.is_same_as(column));
                    place.map(|place| run.cells(row)[place])
                };
                let cells: Vec<_> = rows.iter().filter_map(cell).collect();
                let values: Vec<_> = cells.iter().filter_map(|cell| cell.value.ok()).collect();
                let found = mean_and_margin(&values);
                margins.push(found.and_then(|(_, margin)| margin));
                if let Some((value, _)) = found {
                    let lacks = cells
                        .iter()
                        .find_map(|cell| cell.value.err().or(cell.partial));
                    let lacks =
                        lacks.or((values.len() < runs.len()).then_some(Missing::Interrupted));
                    let coverage = cells
                        .iter()
                        .map(|cell| f64::from(cell.coverage))
                        .sum::<f64>()
                        / cells.len() as f64;
                    mean.cells[index * layout.plan.columns.len() + number] =
                        Cell::computed(value, column.range, lacks, coverage);
                }
            }
        }
        let (seconds, seconds_margin) =
            mean_and_margin(&runs.iter().map(|run| run.seconds).collect::<Vec<_>>())?;
        let spread = Some(Arc::new(Spread {
            runs: runs.len(),
            seconds_margin,
            margins,
        }));
        Some(Self {
            seconds,
            spread,
            unix_nanos: runs.last()?.unix_nanos,
            ..mean
        })
    }

    /// Half the confidence interval of a cell that is a mean of runs.
    pub fn margin(&self, row: usize, column: usize) -> Option<f64> {
        self.spread.as_ref()?.margins[row * self.plan().columns.len() + column]
    }
}
