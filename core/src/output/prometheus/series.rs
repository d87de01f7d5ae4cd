//! The rows that a page has for one stream of frames, with the running totals of their counts.

use std::collections::HashMap;
use std::sync::Arc;

use super::OWN_GAUGES;
use super::names::{self, Names};
use crate::derive::{Frame, Layout, Level};
use crate::plan::{Column, Kind};

/// How many rows that have left keep their totals, in case they come back.
const MAX_RETIRED: usize = 4096;

#[derive(Default)]
pub(super) struct Series {
    extra_level: Option<Level>,
    /// Each row's series also have the name that the screen shows for it.
    has_labels: bool,
    pub latest: Option<Frame>,
    /// Of the latest frame's plan.
    pub names: Names,
    /// The exported rows of the latest frame, each with its index there.
    pub rows: Vec<(usize, RowTotals)>,
    /// By their labels, each with the number of the frame at which it left.
    retired: HashMap<String, (u64, RowTotals)>,
    pub frames: u64,
}

#[derive(Default)]
pub(super) struct RowTotals {
    pub labels: String,
    /// For each column of the plan, its name and its total if it is a count.
    pub totals: Vec<(String, f64)>,
}

impl Series {
    pub fn new(extra_level: Option<Level>) -> Self {
        Self {
            extra_level,
            ..Self::default()
        }
    }

    pub fn with_labels() -> Self {
        Self {
            has_labels: true,
            ..Self::default()
        }
    }

    pub fn add(&mut self, frame: &Frame) {
        match &mut self.latest {
            Some(latest) if Arc::ptr_eq(&latest.layout, &frame.layout) => latest.copy_from(frame),
            _ => {
                self.lay_out(&frame.layout);
                self.latest = Some(frame.clone());
            }
        }
        for (row, kept) in &mut self.rows {
            for ((_, total), cell) in kept.totals.iter_mut().zip(frame.cells(*row)) {
                *total += cell.value.unwrap_or(0.0).max(0.0);
            }
        }
        self.frames += 1;
    }

    /// Totals go on across plans, by their row's labels and their column's name.
    fn lay_out(&mut self, layout: &Layout) {
        let plan = &*layout.plan;
        self.names = Names::of(plan, &OWN_GAUGES);
        self.retired.extend(
            self.rows
                .drain(..)
                .map(|(_, row)| (row.labels.clone(), (self.frames, row))),
        );
        let is_exported = |level| match plan.target.slots() {
            // The sum of some tasks is not the machine.
            Some((kind, _)) => Level::task_kind(level) == Some(kind),
            None => {
                matches!(
                    level,
                    Level::Machine | Level::Type | Level::Socket | Level::L3
                ) || Some(level) == self.extra_level
            }
        };
        for (index, row) in layout
            .rows
            .iter()
            .enumerate()
            .filter(|(_, row)| is_exported(row.level))
        {
            let mut labels = names::row_labels(row, plan);
            if self.has_labels {
                labels = format!("{labels},{}", names::row_label(row));
            }
            let mut earlier = self.retired.remove(&labels).unwrap_or_default().1.totals;
            let carried = |column: &Column| {
                let name = if column.kind == Kind::Metric {
                    String::new()
                } else {
                    column.name.clone()
                };
                let place = earlier.iter().position(|(known, _)| *known == name);
                place.map_or((name, 0.0), |place| earlier.swap_remove(place))
            };
            let mut totals: Vec<_> = plan.columns.iter().map(carried).collect();
            // Counts that this plan lacks wait after its own.
            totals.extend(earlier.into_iter().filter(|(name, _)| !name.is_empty()));
            self.rows.push((index, RowTotals { labels, totals }));
        }
        if self.retired.len() > MAX_RETIRED {
            let mut departures: Vec<_> = self.retired.values().map(|(left, _)| *left).collect();
            let oldest_kept = *departures.select_nth_unstable(MAX_RETIRED / 2).1;
            self.retired.retain(|_, (left, _)| *left > oldest_kept);
        }
    }
}
