//! Makes the frame between two samples.

use std::sync::Arc;

use super::layout::Source;
use super::sums::{NANOS_PER_SECOND, Sums};
use super::{Cell, Frame, Grouping, Layout};
use crate::sample::{Missing, Sample};

/// Makes frames, reusing its memory for as long as the plan stays the same.
#[derive(Clone, Debug)]
pub struct Deriver {
    grouping: Grouping,
    pub(super) frame: Option<Frame>,
    pub(super) sums: Sums,
    stack: Vec<f64>,
}

impl Deriver {
    pub fn new(grouping: Grouping) -> Self {
        Self {
            grouping,
            frame: None,
            sums: Sums::default(),
            stack: Vec::new(),
        }
    }

    /// The frame between two samples; `None` if their plans differ, as no difference crosses a plan.
    pub fn derive(&mut self, earlier: &Sample, later: &Sample) -> Option<&Frame> {
        if !earlier.shares_plan_with(later) {
            return None;
        }
        let still_fits = |frame: &Frame| {
            Arc::ptr_eq(frame.plan(), &later.plan)
                && later.tasks.since(&earlier.tasks).eq(frame
                    .layout
                    .tasks
                    .iter()
                    .map(Option::as_ref))
        };
        let mut frame = self.frame.take().filter(still_fits).unwrap_or_else(|| {
            let tasks = later
                .tasks
                .since(&earlier.tasks)
                .map(Option::<&_>::cloned)
                .collect();
            let layout = Arc::new(Layout::with_tasks(later.plan.clone(), self.grouping, tasks));
            let cells = vec![
                Cell::absent(Missing::Elsewhere);
                layout.rows.len() * later.plan.columns.len()
            ];
            Frame {
                coverage: vec![0.0; layout.rows.len()],
                layout,
                unix_nanos: 0,
                seconds: 0.0,
                left_out: None,
                is_total: false,
                spread: None,
                controls: Default::default(),
                cells,
            }
        });
        (frame.unix_nanos, frame.left_out) = (later.unix_nanos, later.tasks.left_out);
        frame.seconds = later.at.saturating_sub(earlier.at) as f64 / NANOS_PER_SECOND;
        frame.controls.update(earlier, later);
        self.sums.fill(&frame.layout, earlier, later);

        let (layout, plan) = (&*frame.layout, &*later.plan);
        for (row, sources) in layout.sources.iter().enumerate() {
            let sums = self.sums.of_row(layout, row, frame.seconds);
            let is_sum_of_tasks =
                plan.target.slots().is_some() && layout.rows[row].level.task_kind().is_none();
            let mut coverage = 1.0f64;
            let cells = &mut frame.cells[row * plan.columns.len()..];
            for &(column, source) in sources.iter() {
                cells[column] = match source {
                    Source::Absent(missing) => Cell::absent(missing),
                    Source::CellFormula(cell_formula) => {
                        let (cell, covered) =
                            sums.cell(&layout.cell_formulas[cell_formula], &mut self.stack);
                        coverage = coverage.min(covered);
                        if is_sum_of_tasks {
                            cell.of_followed(frame.left_out)
                        } else {
                            cell
                        }
                    }
                };
            }
            frame.coverage[row] = coverage;
        }
        Some(self.frame.insert(frame))
    }
}

/// Makes the frame of each interval between the samples that it is given.
#[derive(Debug)]
pub struct IntervalFrames {
    deriver: Deriver,
    earlier: Option<Sample>,
}

impl IntervalFrames {
    pub fn new(grouping: Grouping) -> Self {
        Self {
            deriver: Deriver::new(grouping),
            earlier: None,
        }
    }

    /// The frame that ends at this sample; `None` for the first of a plan.
    pub fn frame_to(&mut self, sample: &Sample) -> Option<&Frame> {
        let frame = self
            .earlier
            .as_ref()
            .and_then(|earlier| self.deriver.derive(earlier, sample));
        self.earlier
            .get_or_insert_with(|| sample.clone())
            .copy_from(sample);
        frame
    }
}
