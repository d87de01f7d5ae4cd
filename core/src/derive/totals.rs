//! One frame for a whole run, across new plans, lost counts and tasks that come and go.
//!
//! The run is cut into the longest stretches in which nothing changed. Each value's counts are
//! summed over the stretches, and divided once at the end.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use pmctop_catalog::graph::{Graph, GraphBuilder, NodeId, Values};
use pmctop_catalog::program::{Load, Program};

use super::formulas::CellOrigin;
use super::hits::Hits;
use super::tree_totals::{after_moves, wake_nodes};
use super::{Cell, ChangedControls, Deriver, Frame, Grouping, Layout, Row, RowId};
use crate::plan::{Column, Plan, Target};
use crate::sample::{Missing, Sample, Trigger};
use crate::tasks::LeftOut;

#[derive(Clone)]
pub struct Totals {
    deriver: Deriver,
    /// The first and the latest sample of the current stretch.
    stretch: Option<(Sample, Sample)>,
    /// The first plan, whose columns are those of the result. Nodes that later plans count are woken in it.
    plan: Option<Arc<Plan>>,
    /// The tree was followed through several plans.
    has_moved_in_tree: bool,
    rows: Vec<RowTotal>,
    places: HashMap<RowId, usize>,
    programs: Programs,
    hits: Hits,
    seconds: f64,
    unix_nanos: i64,
    controls: ChangedControls,
    triggers: Vec<Trigger>,
    /// The most tasks that were left out at once, and the seconds of work.
    left_out: Option<(u32, f64)>,
    /// In how many stretches some work had no row.
    lacking_stretches: u64,
}

#[derive(Clone)]
struct RowTotal {
    row: Row,
    cells: Vec<Option<CellTotal>>,
    coverage: Mean,
    /// In how many of [`Totals::lacking_stretches`] it was a row. The work of the others may have been its own.
    lacking_stretches: u64,
}

#[derive(Clone, Default)]
struct CellTotal {
    /// An index into [`Programs::distinct`]; `None` until the cell has had a value.
    program: Option<usize>,
    inputs: Vec<InputTotal>,
    seconds: f64,
    lacks: Option<Missing>,
    coverage: Mean,
}

#[derive(Clone, Copy, Default)]
struct InputTotal {
    count: f64,
    enabled: f64,
}

/// The formulas of the run. A new plan may give a column another, whose inputs cannot be added on.
#[derive(Clone, Default)]
struct Programs {
    distinct: Vec<Arc<Program>>,
    latest_layout: Option<Arc<Layout>>,
    /// For each cell formula of that layout, its program's place among the distinct ones.
    places: Vec<usize>,
}

impl Programs {
    fn learn(&mut self, layout: &Arc<Layout>) {
        if self
            .latest_layout
            .as_ref()
            .is_some_and(|latest| Arc::ptr_eq(latest, layout))
        {
            return;
        }
        self.latest_layout = Some(layout.clone());
        self.places.clear();
        for formula in &layout.formulas.cells {
            let known = self
                .distinct
                .iter()
                .position(|known| *known == formula.program);
            self.places.push(known.unwrap_or(self.distinct.len()));
            if known.is_none() {
                self.distinct.push(formula.program.clone());
            }
        }
    }
}

/// Evaluates the run's programs. Each cell has sums of its own, from the stretches in which it had a value.
struct Evaluator {
    graph: Graph<Load>,
    /// For each program, the nodes that it needs. The last has its value.
    nodes: Vec<Vec<NodeId>>,
    values: Values,
}

impl Evaluator {
    fn new(programs: &[Arc<Program>]) -> Self {
        let mut builder = GraphBuilder::default();
        let mut nodes = Vec::new();
        for program in programs {
            let root = builder.add(program, &|load| load);
            nodes.push(builder.graph().needed_for([root]));
        }
        Self {
            graph: builder.finish(),
            nodes,
            values: Values::default(),
        }
    }

    fn value(&mut self, total: &CellTotal) -> Option<f64> {
        let nodes = &self.nodes[total.program?];
        self.graph
            .evaluate(nodes, &mut self.values, |load| match load {
                Load::Count(input) => Some(total.inputs[input].count),
                Load::Time(input) => Some(total.inputs[input].enabled),
                Load::Seconds => Some(total.seconds),
            });
        self.values.get(*nodes.last()?)
    }
}

/// A weighted mean of shares.
#[derive(Clone, Copy, Default)]
struct Mean {
    sum: f64,
    weight: f64,
}

impl Mean {
    fn add(&mut self, value: f64, weight: f64) {
        self.sum += value * weight;
        self.weight += weight;
    }

    fn get(self) -> f64 {
        if self.weight > 0.0 {
            (self.sum / self.weight).min(1.0)
        } else {
            0.0
        }
    }
}

impl Totals {
    pub fn new(grouping: Grouping) -> Self {
        Self {
            deriver: Deriver::new(grouping),
            stretch: None,
            plan: None,
            has_moved_in_tree: false,
            rows: Vec::new(),
            places: HashMap::new(),
            programs: Programs::default(),
            hits: Hits::default(),
            seconds: 0.0,
            unix_nanos: 0,
            controls: ChangedControls::default(),
            triggers: Vec::new(),
            left_out: None,
            lacking_stretches: 0,
        }
    }

    /// Whether nothing changed between two samples, so that neither has to end a stretch.
    pub fn is_unbroken(earlier: &Sample, later: &Sample) -> bool {
        let mut readings = earlier.readings.iter().zip(&later.readings);
        // A joined recording repeats a time to go on from other totals.
        earlier.shares_plan_with(later)
            && earlier.at != later.at
            && earlier.tasks.left_out == later.tasks.left_out
            && earlier.tasks.slots == later.tasks.slots
            && earlier.threads.is_empty()
            && later.threads.is_empty()
            && earlier.tasks.is_cgroup_removed == later.tasks.is_cgroup_removed
            && readings.all(|(a, b)| (a.epoch, a.missing) == (b.epoch, b.missing))
    }

    /// Takes the run's next sample.
    pub fn add(&mut self, sample: &Sample) {
        match &mut self.stretch {
            Some((_, latest)) if Self::is_unbroken(latest, sample) => latest.copy_from(sample),
            _ => {
                if let Some((first, latest)) =
                    self.stretch.replace((sample.clone(), sample.clone()))
                {
                    self.fold_stretch(first, &latest);
                    self.fold(&latest, sample);
                }
            }
        }
    }

    /// Takes an interval that stands by itself, as another thread's does.
    pub fn add_interval(&mut self, earlier: &Sample, later: &Sample) {
        self.fold(earlier, later);
    }

    fn fold_stretch(&mut self, mut first: Sample, latest: &Sample) {
        // Every sample of the stretch was seen to have the same tasks, so none was missed.
        first.number = latest.number;
        self.fold(&first, latest);
    }

    fn fold(&mut self, earlier: &Sample, later: &Sample) {
        if earlier.at == later.at || self.deriver.derive_counts(earlier, later).is_none() {
            return;
        }
        self.hits.add(self.deriver.grouping, earlier, later);
        let Some(frame) = &self.deriver.frame else {
            return;
        };
        self.controls.include(frame.controls.list());
        for trigger in &frame.triggers {
            self.triggers
                .retain(|other| other.formula != trigger.formula);
            self.triggers.push(trigger.clone());
        }
        let layout = &frame.layout;
        let plan = self.plan.get_or_insert_with(|| layout.plan.clone());
        self.has_moved_in_tree |= wake_nodes(plan, &layout.plan);
        let columns = &plan.columns;
        let place = |column: &Column| columns.iter().position(|first| first.is_same_as(column));
        let column_places: Vec<_> = layout.plan.columns.iter().map(place).collect();
        self.programs.learn(layout);
        self.seconds += frame.seconds;
        self.unix_nanos = frame.unix_nanos;
        if let Some(LeftOut { tasks, cpus }) = frame.left_out {
            let (most, work) = self.left_out.get_or_insert_default();
            self.lacking_stretches += 1;
            *most = tasks.max(*most);
            *work += f64::from(cpus) * frame.seconds;
        }
        for (index, row) in layout.rows.iter().enumerate() {
            let place = *self.places.entry(row.id.clone()).or_insert_with(|| {
                let cells = columns.iter().map(|_| None).collect();
                self.rows.push(RowTotal {
                    row: row.clone(),
                    cells,
                    coverage: Mean::default(),
                    lacking_stretches: 0,
                });
                self.rows.len() - 1
            });
            let total = &mut self.rows[place];
            let sums = self.deriver.sums.of_row(layout, index, frame.seconds);
            total.row.clone_from(row);
            total.lacking_stretches += u64::from(frame.left_out.is_some());
            total.coverage.add(frame.coverage(index), frame.seconds);
            for &(column, source) in &layout.row_cells[index].sources {
                let Some(place) = column_places[column] else {
                    continue;
                };
                let cell = frame.cells(index)[column];
                let total = total.cells[place].get_or_insert_default();
                total.coverage.add(cell.coverage.into(), frame.seconds);
                match (source, cell.value) {
                    (CellOrigin::CellFormula(number), Ok(_) | Err(Missing::DividedByZero)) => {
                        let formula = &layout.formulas.cells[number];
                        total.add(
                            self.programs.places[number],
                            formula.program.inputs.len(),
                            |load| sums.load(formula.leaf(load)).unwrap_or(0.0),
                        );
                        total.lacks = match (total.lacks, cell.partial) {
                            // What the thread's first interval lacked has come.
                            (Some(Missing::SeenLate), Some(Missing::StartAdded)) => None,
                            (earlier, now) => earlier.or(now),
                        };
                    }
                    (_, value) => total.lacks = total.lacks.or(value.err()),
                }
            }
        }
    }

    /// The whole run as one interval; `None` without two samples of one plan.
    pub fn finish(mut self) -> Option<Frame> {
        if let Some((first, latest)) = self.stretch.take() {
            self.fold_stretch(first, &latest);
        }
        let plan = self.plan?;
        self.rows
            .sort_by_key(|total| (Reverse(total.row.level.rank()), total.row.id.clone()));
        for row in &mut self.rows {
            if row.lacking_stretches < self.lacking_stretches {
                for total in row.cells.iter_mut().flatten() {
                    total.lacks.get_or_insert(Missing::NotFollowed);
                }
            }
        }
        if let Target::CommandThreads { .. } = plan.target {
            // A thread did nothing outside its life, so its rates are over the whole time, and add up.
            let threads = self
                .rows
                .iter_mut()
                .filter(|total| !total.row.level.is_of_cpus());
            for total in threads.flat_map(|thread| thread.cells.iter_mut().flatten()) {
                total.seconds = self.seconds;
            }
        }
        let mut evaluator = Evaluator::new(&self.programs.distinct);
        let mut cells = Vec::new();
        for row in &self.rows {
            for (total, column) in row.cells.iter().zip(&plan.columns) {
                cells.push(match total {
                    Some(total) if self.has_moved_in_tree => {
                        let cell = total.cell(column, &mut evaluator);
                        after_moves(cell, column, total.coverage.weight / row.coverage.weight)
                    }
                    Some(total) => total.cell(column, &mut evaluator),
                    None => Cell::absent(Missing::Elsewhere),
                });
            }
        }
        let coverage = self.rows.iter().map(|total| total.coverage.get()).collect();
        let rows = self.rows.into_iter().map(|total| {
            let columns = (0..total.cells.len()).filter(|&column| total.cells[column].is_some());
            (total.row.clone(), columns.collect())
        });
        let mean = |(tasks, work): (u32, f64)| LeftOut {
            tasks,
            cpus: (work / self.seconds) as f32,
        };
        let left_out = self.left_out.map(mean);
        let layout = Arc::new(Layout::of_rows(plan, rows));
        let mut frame = Frame {
            layout,
            unix_nanos: self.unix_nanos,
            seconds: self.seconds,
            left_out,
            is_total: true,
            spread: None,
            estimates: None,
            controls: self.controls,
            triggers: self.triggers,
            cells,
            coverage,
        };
        frame.fill_tasks_of_one_type();
        Some(frame.with_hits(&self.hits).unwrap_or(frame))
    }
}

impl CellTotal {
    fn add(&mut self, program: usize, input_count: usize, load: impl Fn(Load) -> f64) {
        if *self.program.get_or_insert(program) != program {
            self.lacks = Some(Missing::Interrupted);
            return;
        }
        self.inputs.resize(input_count, InputTotal::default());
        for (input, total) in self.inputs.iter_mut().enumerate() {
            total.count += load(Load::Count(input));
            total.enabled += load(Load::Time(input));
        }
        self.seconds += load(Load::Seconds);
    }

    fn cell(&self, column: &Column, evaluator: &mut Evaluator) -> Cell {
        match evaluator.value(self) {
            Some(value) => Cell::computed(value, column.range, self.lacks, self.coverage.get()),
            None => Cell::absent(self.lacks.unwrap_or(Missing::Elsewhere)),
        }
    }
}
