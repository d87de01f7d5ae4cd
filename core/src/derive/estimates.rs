//! Turns hits into rows of functions or lines, with a margin for each value.
//!
//! A count is estimated as its hits times their periods, and goes through the plan's own formulas.
//! For the margin, each count in turn is moved by its standard deviation, and the effects on the
//! value are added in quadrature.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use pmctop_catalog::formula::Operator;
use pmctop_catalog::graph::{NodeId, Values};
use pmctop_catalog::program::{Load, Step};

use super::formulas::{CellFormula, CoreTypes, Formulas, FormulasBuilder, Leaf, Source};
use super::hits::{Hits, RowHits};
use super::{Cell, Frame, Layout, Level, Row, RowId};
use crate::plan::{Kind, MemberId, Plan};
use crate::profile::{EventState, Tally};
use crate::sample::Missing;

/// With fewer hits in its denominator, a ratio may be off by two thirds.
const MIN_DENOMINATOR_HITS: u64 = 30;
/// The standard deviations in half of a 95% interval.
const DEVIATIONS_IN_MARGIN: f64 = 1.96;
/// With no hit, a count is under this many periods 95 times in 100.
const PERIODS_UNSEEN: f64 = 3.0;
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

/// A column whose inputs are all sampled.
struct SampledColumn {
    index: usize,
    formula: usize,
    /// The events that it rests on.
    events: Vec<usize>,
    /// The events of each divisor that has any.
    denominators: Vec<Vec<usize>>,
}

/// A plan's formulas over sampled events.
struct Estimator<'a> {
    plan: &'a Plan,
    hits: &'a Hits,
    members: &'a [MemberId],
    formulas: Formulas,
    nodes: Vec<NodeId>,
    /// For each of the formulas' members, its number among the sampled events.
    event_of_member: Vec<Option<usize>>,
    columns: Vec<SampledColumn>,
    seconds: f64,
}

impl<'a> Estimator<'a> {
    /// `plan` has the columns, and samples the same events as the plan of `hits`.
    fn new(plan: &'a Plan, members: &'a [MemberId], hits: &'a Hits, seconds: f64) -> Self {
        let core_types = CoreTypes::of(plan.target.cpus(&plan.machine));
        let mut builder = FormulasBuilder::new(plan);
        let sources: Vec<_> = (0..plan.columns.len())
            .map(|column| builder.source(column, core_types))
            .collect();
        let nodes = builder.nodes_for(sources.iter().copied());
        let formulas = builder.finish();
        let mut event_of_member = vec![None; formulas.member_count()];
        for (event, id) in members.iter().enumerate() {
            event_of_member[formulas.group_members[id.group].start + id.member] = Some(event);
        }
        let mut estimator = Self {
            plan,
            hits,
            members,
            formulas,
            nodes,
            event_of_member,
            columns: Vec::new(),
            seconds,
        };
        for (index, source) in sources.into_iter().enumerate() {
            if let Source::CellFormula(formula) = source {
                let column = estimator.sampled_column(index, formula);
                estimator.columns.extend(column);
            }
        }
        estimator
    }

    /// `None` if the column has no meaning for a function.
    fn sampled_column(&self, index: usize, number: usize) -> Option<SampledColumn> {
        let formula = &self.formulas.cells[number];
        // A counter's time is that of a whole CPU or task, and no function's.
        if formula.program.uses_event_time() || formula.program.inputs.is_empty() {
            return None;
        }
        let mut events_of_inputs = Vec::new();
        for input in 0..formula.program.inputs.len() {
            let Leaf::Count(input) = formula.leaf(Load::Count(input)) else {
                return None;
            };
            let members = self.formulas.members_of(input).iter();
            let events = members.map(|&member| self.event_of_member[member]);
            events_of_inputs.push(events.collect::<Option<Vec<_>>>()?);
        }
        let denominators = divisors(formula).into_iter().map(|inputs| {
            let events = inputs
                .into_iter()
                .flat_map(|input| &events_of_inputs[input]);
            events.copied().unique().collect()
        });
        Some(SampledColumn {
            index,
            formula: number,
            denominators: denominators.collect(),
            events: events_of_inputs
                .iter()
                .flatten()
                .copied()
                .unique()
                .collect(),
        })
    }

    fn state(&self, event: usize) -> EventState {
        self.hits.events.get(event).copied().unwrap_or_default()
    }

    /// The share of the time for which an event had a counter.
    fn coverage(&self, event: usize) -> f64 {
        let state = self.state(event);
        if state.running >= state.wanted {
            return 1.0;
        }
        state.running as f64 / state.wanted as f64
    }

    /// What one sampled count stands for, in base units.
    fn weight(&self, event: usize) -> f64 {
        match self.coverage(event) {
            0.0 => 0.0,
            coverage => self.plan.member(self.members[event]).scale / coverage,
        }
    }

    fn deviation(&self, event: usize, tally: &Tally) -> f64 {
        let period = self.state(event).period;
        let deviation = if tally.hits == 0 && period > 1 {
            PERIODS_UNSEEN * period as f64 / DEVIATIONS_IN_MARGIN
        } else {
            tally.variance.sqrt()
        };
        deviation * self.weight(event)
    }

    /// The value of each sampled column, given the count of each event.
    fn evaluate(&self, counts: &[f64], values: &mut Values) -> Vec<f64> {
        let load = |leaf| match leaf {
            Leaf::Count(input) => {
                let members = self.formulas.members_of(input).iter();
                members
                    .map(|&member| Some(counts[self.event_of_member[member]?]))
                    .sum()
            }
            Leaf::Time(_) => None,
            Leaf::Seconds { .. } => Some(self.seconds),
        };
        self.formulas.graph.evaluate(&self.nodes, values, load);
        let roots = self.columns.iter();
        roots
            .map(|column| values.get(self.formulas.cells[column.formula].root))
            .map(|value| value.unwrap_or(f64::NAN))
            .collect()
    }

    /// The margin of each sampled column.
    fn margins(&self, tallies: &[Tally], counts: &[f64], values: &mut Values) -> Vec<f64> {
        let mut variances = vec![0.0; self.columns.len()];
        let mut moved = counts.to_vec();
        for (event, tally) in tallies.iter().enumerate() {
            let deviation = self.deviation(event, tally);
            moved[event] = counts[event] + deviation;
            let above = self.evaluate(&moved, values);
            moved[event] = counts[event] - deviation;
            let below = self.evaluate(&moved, values);
            moved[event] = counts[event];
            for (variance, (above, below)) in variances.iter_mut().zip(above.iter().zip(below)) {
                let effect = (above - below) / 2.0;
                *variance += effect * effect;
            }
        }
        let deviations = variances.into_iter().map(f64::sqrt);
        deviations.map(|one| DEVIATIONS_IN_MARGIN * one).collect()
    }

    fn cell(&self, column: &SampledColumn, tallies: &[Tally], value: f64) -> Cell {
        let coverages = column.events.iter().map(|&event| self.coverage(event));
        let coverage = coverages.fold(1.0, f64::min);
        if coverage == 0.0 {
            return Cell::absent(Missing::NeverRan);
        }
        let mut denominators = column.denominators.iter();
        if denominators.any(|events| hits_of(events, tallies) < MIN_DENOMINATOR_HITS) {
            return Cell {
                coverage: coverage as f32,
                ..Cell::absent(Missing::FewSamples)
            };
        }
        let formula = &self.formulas.cells[column.formula];
        let lacks = self.hits.lacks.or(formula.partial);
        Cell::computed(value, formula.range, lacks, coverage)
    }

    fn row(&self, id: &RowId, hits: &RowHits, values: &mut Values) -> SampledRow {
        let tallies = &hits.tallies;
        let counts: Vec<_> = (0..tallies.len())
            .map(|event| tallies[event].count as f64 * self.weight(event))
            .collect();
        let found = self.evaluate(&counts, values);
        let margins = self.margins(tallies, &counts, values);
        let width = self.plan.columns.len();
        let mut row = SampledRow {
            row: Row::of_code(id.clone(), hits.code.clone(), &self.plan.machine),
            columns: Vec::new(),
            cells: vec![Cell::absent(Missing::Elsewhere); width],
            estimates: vec![None; width],
            coverage: 1.0,
            time: self.clock().map_or(0, |clock| tallies[clock].count),
            hits: tallies
                .iter()
                .fold(0, |sum, own| own.hits.saturating_add(sum)),
        };
        for (place, column) in self.columns.iter().enumerate() {
            let is_metric = self.plan.columns[column.index].kind == Kind::Metric;
            // Each event's hits land a few instructions late, and not equally so. That bends a line's ratios.
            if is_metric && row.row.level == Level::Line {
                continue;
            }
            let cell = self.cell(column, tallies, found[place]);
            let has_margin = cell.value.is_ok() && margins[place].is_finite();
            row.columns.push(column.index);
            row.cells[column.index] = cell;
            row.coverage = row.coverage.min(cell.coverage.into());
            row.estimates[column.index] = Some(Estimate {
                margin: has_margin.then_some(margins[place]),
                hits: (!is_metric).then(|| hits_of(&column.events, tallies)),
                share: None,
            });
        }
        row
    }

    fn clock(&self) -> Option<usize> {
        let mut members = self.members.iter();
        members.position(|&id| self.plan.member(id).event.is_clock())
    }
}

fn hits_of(events: &[usize], tallies: &[Tally]) -> u64 {
    let hits = events.iter().map(|&event| tallies[event].hits);
    hits.fold(0, u64::saturating_add)
}

/// The inputs of each divisor in a formula, other than those of constants and of time.
fn divisors(formula: &CellFormula) -> BTreeSet<BTreeSet<usize>> {
    let mut divisors = BTreeSet::new();
    // The inputs behind each value on the formula's stack.
    let mut stack: Vec<BTreeSet<usize>> = Vec::new();
    for step in formula.program.written_out() {
        let operands = match step {
            Step::Apply(_) => 2,
            Step::Select => 3,
            _ => 0,
        };
        if step == Step::Apply(Operator::Divide) {
            divisors.extend(stack.last().cloned());
        }
        let first = stack.len().saturating_sub(operands);
        let mut inputs: BTreeSet<_> = stack.drain(first..).flatten().collect();
        if let Step::Load(Load::Count(input)) = step {
            inputs.insert(input);
        }
        stack.push(inputs);
    }
    divisors.retain(|inputs| !inputs.is_empty());
    divisors
}

/// A row that is about to join a frame.
struct SampledRow {
    row: Row,
    columns: Vec<usize>,
    /// One for each of the plan's columns, as are the estimates.
    cells: Vec<Cell>,
    estimates: Vec<Option<Estimate>>,
    coverage: f64,
    /// With `hits`, this says how busy it was.
    time: u64,
    hits: u64,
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
        let estimator = Estimator::new(plan, &plan.profile.as_ref()?.events, hits, self.seconds);
        let columns: Vec<_> = estimator.columns.iter().map(|own| own.index).collect();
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
    pub fn counted_rows(&self) -> &[Row] {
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
    pub fn is_minor(&self, row: usize) -> bool {
        let columns = self.layout.columns_of(row);
        let mut shares = columns.filter_map(|column| self.estimate(row, column)?.share);
        self.layout.rows[row].code.is_some() && shares.all(|share| share < MINOR_SHARE)
    }
}
