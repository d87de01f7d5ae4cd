//! Adds the rows of functions and lines to a frame, with what stands behind their values.

use std::sync::Arc;

use pmctop_catalog::graph::Values;

use super::estimator::{Estimator, SampledRow};
use super::hits::Hits;
use super::{Frame, Layout, Row};

/// A row with less than this share of every event is too small for a table.
pub const MINOR_SHARE: f64 = 0.005;

/// What a frame knows of its sampled rows, which are its last.
#[derive(Clone, Debug)]
pub struct Estimates {
    first_row: usize,
    /// One for each cell of those rows.
    cells: Vec<Option<Estimate>>,
}

/// What stands behind one value of a sampled row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// Half of its 95% confidence interval.
    pub margin: Option<f64>,
    /// For a count, its hits.
    pub hits: Option<u64>,
    /// For a count, its share of that of all rows of its level.
    pub share: Option<f64>,
}

/// Gives each count its share among these rows.
fn add_shares(rows: &mut [SampledRow], columns: &[usize]) {
    for &column in columns {
        let total: f64 = rows.iter().flat_map(|row| row.cells[column].value).sum();
        for row in rows.iter_mut() {
            if let (Ok(count), Some(estimate)) =
                (row.cells[column].value, &mut row.estimates[column])
                && estimate.hits.is_some()
            {
                estimate.share = Some(if total > 0.0 { count / total } else { 0.0 });
            }
        }
    }
}

impl Frame {
    /// This frame with a row for each function or line that was hit, the busiest first.
    /// `None` if its plan is not the one that the hits were sampled for.
    pub(super) fn with_hits(&self, hits: &Hits) -> Option<Self> {
        let plan = self.plan();
        if !Arc::ptr_eq(plan, hits.plan.as_ref()?) {
            return None;
        }
        let profile = plan.profile.as_ref()?;
        let mut estimator = Estimator::new(plan, &profile.events, hits, self.seconds);
        if !profile.is_narrowed {
            estimator.find_shortfalls(self.cells(Layout::TOTAL));
        }
        let columns = estimator.columns();
        let mut values = Values::default();
        let mut sampled: Vec<_> = (hits.rows.iter())
            .map(|(id, row)| estimator.row(id, row, &mut values))
            .collect();
        sampled.sort_by_key(|own| std::cmp::Reverse((own.row.level.rank(), own.time, own.hits)));
        for of_level in sampled.chunk_by_mut(|a, b| a.row.level == b.row.level) {
            add_shares(of_level, &columns);
        }

        let mut frame = self.clone();
        let mut rows = Vec::new();
        for (index, row) in self.layout.rows.iter().enumerate() {
            rows.push((row.clone(), self.layout.columns_of(index).collect()));
        }
        let mut estimates = Estimates {
            first_row: rows.len(),
            cells: Vec::new(),
        };
        for own in sampled {
            rows.push((own.row, own.columns));
            frame.cells.extend(own.cells);
            frame.coverage.push(own.coverage);
            estimates.cells.extend(own.estimates);
        }
        frame.layout = Arc::new(Layout::of_rows(plan.clone(), rows.into_iter()));
        frame.estimates = Some(Arc::new(estimates));
        Some(frame)
    }

    /// The rows before those of functions and lines.
    pub(crate) fn counted_rows(&self) -> &[Row] {
        match &self.estimates {
            Some(estimates) => &self.layout.rows[..estimates.first_row],
            None => &self.layout.rows,
        }
    }

    /// What stands behind a value, if its row is sampled and has that column.
    pub fn estimate(&self, row: usize, column: usize) -> Option<Estimate> {
        let estimates = self.estimates.as_ref()?;
        let place = row.checked_sub(estimates.first_row)?;
        estimates.cells[place * self.plan().columns.len() + column]
    }

    /// Whether a row is sampled, and has less than [`MINOR_SHARE`] of every event.
    pub(crate) fn is_minor(&self, row: usize) -> bool {
        let columns = self.layout.columns_of(row);
        let mut shares = columns.filter_map(|column| self.estimate(row, column)?.share);
        self.layout.rows[row].code.is_some() && shares.all(|share| share < MINOR_SHARE)
    }
}
