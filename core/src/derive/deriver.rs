//! Makes the frame between two samples.

use std::sync::Arc;

use pmctop_catalog::graph::Values;

use super::formulas::CellOrigin;
use super::hits::Hits;
use super::sums::{NANOS_PER_SECOND, Sums};
use super::{Cell, Frame, Grouping, Layout, Totals};
use crate::plan::{Plan, Target};
use crate::sample::{Missing, Sample};
use crate::tasks::Task;

/// Makes frames, reusing its memory for as long as the plan stays the same.
#[derive(Clone, Debug)]
pub struct Deriver {
    pub(super) grouping: Grouping,
    pub(super) frame: Option<Frame>,
    /// That frame with the rows of functions or lines, where it has any.
    with_hits: Option<Frame>,
    pub(super) sums: Sums,
    values: Values,
}

impl Deriver {
    pub fn new(grouping: Grouping) -> Self {
        Self {
            grouping,
            frame: None,
            with_hits: None,
            sums: Sums::default(),
            values: Values::default(),
        }
    }

    /// The frame between two samples; `None` if their plans differ, as no difference crosses a plan.
    pub fn derive(&mut self, earlier: &Sample, later: &Sample) -> Option<&Frame> {
        self.derive_counts(earlier, later)?;
        let frame = self.frame.as_mut()?;
        frame.fill_tasks_of_one_type();
        let frame = &*frame;
        let mut hits = Hits::default();
        hits.add(self.grouping, earlier, later);
        self.with_hits = frame.with_hits(&hits);
        Some(self.with_hits.as_ref().unwrap_or(frame))
    }

    /// The same, without the rows that come from a profile.
    pub(super) fn derive_counts(&mut self, earlier: &Sample, later: &Sample) -> Option<&Frame> {
        if !earlier.shares_plan_with(later) {
            return None;
        }
        // A plan has either slots or a command's threads.
        let threads = later.threads.iter().map(|thread| Some(&thread.task));
        let tasks = later.tasks.since(&earlier.tasks).chain(threads);
        let mut frame = match self.frame.take() {
            Some(frame) if frame.layout.is_for(&later.plan, tasks.clone()) => frame,
            _ => {
                let tasks = tasks.map(Option::<&_>::cloned).collect();
                Frame::empty(Layout::with_tasks(later.plan.clone(), self.grouping, tasks))
            }
        };
        frame.unix_nanos = later.unix_nanos;
        frame.left_out = later.tasks.left_out;
        frame.seconds = later.at.saturating_sub(earlier.at) as f64 / NANOS_PER_SECOND;
        frame.controls.update(earlier, later);
        frame.triggers.clear();
        frame
            .triggers
            .extend(later.triggers_since(earlier).cloned());
        self.sums.fill(&frame.layout, earlier, later);
        for row in 0..frame.layout.rows.len() {
            self.fill_row(&mut frame, row);
        }
        if later.plan.target.slots().is_some() {
            frame.mark_sums_of_tasks(earlier, later);
        }
        Some(self.frame.insert(frame))
    }

    fn fill_row(&mut self, frame: &mut Frame, row: usize) {
        let layout = &*frame.layout;
        let row_cells = &layout.row_cells[row];
        let sums = self.sums.of_row(layout, row, frame.seconds);
        let graph = &layout.formulas.graph;
        graph.evaluate(&row_cells.nodes, &mut self.values, |leaf| sums.load(leaf));

        let cells = &mut frame.cells[row * layout.plan.columns.len()..];
        let mut coverage = 1.0f64;
        for &(column, source) in &row_cells.sources {
            cells[column] = match source {
                CellOrigin::Absent(missing) => Cell::absent(missing),
                CellOrigin::CellFormula(formula) => {
                    let formula = &layout.formulas.cells[formula];
                    coverage = coverage.min(sums.coverage(formula));
                    sums.cell(formula, self.values.get(formula.root))
                }
            };
        }
        frame.coverage[row] = coverage;
    }
}

impl Layout {
    fn is_for<'a>(
        &self,
        plan: &Arc<Plan>,
        mut tasks: impl Iterator<Item = Option<&'a Task>>,
    ) -> bool {
        let mut own = self.tasks.iter().map(Option::as_ref);
        Arc::ptr_eq(&self.plan, plan)
            && tasks.all(|task| own.next() == Some(task))
            && own.next().is_none()
    }
}

impl Frame {
    fn empty(layout: Layout) -> Self {
        let cell_count = layout.rows.len() * layout.plan.columns.len();
        Self {
            cells: vec![Cell::absent(Missing::Elsewhere); cell_count],
            coverage: vec![0.0; layout.rows.len()],
            layout: Arc::new(layout),
            unix_nanos: 0,
            seconds: 0.0,
            left_out: None,
            is_total: false,
            spread: None,
            estimates: None,
            controls: Default::default(),
            triggers: Vec::new(),
        }
    }

    /// The machine's and the core types' rows add up only the tasks that have rows. This marks
    /// them where those are not all.
    fn mark_sums_of_tasks(&mut self, earlier: &Sample, later: &Sample) {
        let mut lacks = None;
        if self.left_out.is_some() {
            lacks = Some(Missing::NotFollowed);
        } else if may_have_missed_tasks(earlier, later) {
            lacks = Some(Missing::CameOrWent);
        }
        let width = self.layout.plan.columns.len();
        for (index, row) in self.layout.rows.iter().enumerate() {
            if !row.level.is_of_cpus() {
                continue;
            }
            for column in self.layout.columns_of(index) {
                let cell = &mut self.cells[index * width + column];
                match cell.value {
                    Ok(_) => cell.partial = cell.partial.or(lacks),
                    Err(Missing::Elsewhere) => *cell = Cell::absent(Missing::NotFollowed),
                    Err(_) => {}
                }
            }
        }
    }
}

/// Two samples give only the tasks that are in both. If there were samples between the two, a
/// task may have worked in some of those.
fn may_have_missed_tasks(earlier: &Sample, later: &Sample) -> bool {
    if later.number <= earlier.number + 1 {
        return false;
    }
    // One of the busiest can come and go without a trace in either sample.
    let is_open_to_all = matches!(later.plan.target, Target::Busiest(_));
    let stayed = later.tasks.since(&earlier.tasks).flatten().count();
    is_open_to_all || stayed < earlier.tasks.slots.iter().flatten().count()
}

/// Makes the frame of each interval between the samples that it is given.
pub struct IntervalFrames {
    deriver: Deriver,
    earlier: Option<Sample>,
    /// The interval so far, while it is given in [parts](Sample::is_mid_interval).
    parts: Option<Totals>,
    /// The last frame that was summed from parts.
    joined: Option<Frame>,
}

impl IntervalFrames {
    pub fn new(grouping: Grouping) -> Self {
        Self {
            deriver: Deriver::new(grouping),
            earlier: None,
            parts: None,
            joined: None,
        }
    }

    /// The frame that ends at this sample; `None` for the first of a plan, and within an interval.
    pub fn frame_to(&mut self, sample: &Sample) -> Option<&Frame> {
        let Some(earlier) = &mut self.earlier else {
            self.earlier = Some(sample.clone());
            return None;
        };
        if !sample.is_mid_interval && self.parts.is_none() {
            let frame = self.deriver.derive(earlier, sample);
            earlier.copy_from(sample);
            return frame;
        }
        let parts = self
            .parts
            .get_or_insert_with(|| Totals::new(self.deriver.grouping));
        parts.add_interval(earlier, sample);
        earlier.copy_from(sample);
        if sample.is_mid_interval {
            return None;
        }
        let joined = self.joined.insert(self.parts.take()?.finish()?);
        joined.is_total = false;
        Some(joined)
    }
}
