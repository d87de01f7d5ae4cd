//! Computes the values of one function or line from its hits, each with a margin.
//!
//! A count is estimated as its hits times their periods, and goes through the plan's own formulas.
//! For the margin, each count in turn is moved by its standard deviation, and the effects on the
//! value are added in quadrature.

use std::collections::BTreeSet;

use itertools::Itertools;
use pmctop_catalog::formula::Operator;
use pmctop_catalog::graph::{NodeId, Values};
use pmctop_catalog::program::{Load, Step};

use super::formulas::{CellFormula, CellOrigin, CoreTypes, Formulas, FormulasBuilder, Leaf};
use super::hits::{Hits, RowHits};
use super::{Cell, Estimate, Level, Row, RowId};
use crate::plan::{Kind, MemberId, Plan};
use crate::profile::{EventState, Tally};
use crate::sample::Missing;

/// With fewer hits in its denominator, a ratio may be off by two thirds.
const MIN_DENOMINATOR_HITS: u64 = 30;
/// The standard deviations in half of a 95% interval.
const DEVIATIONS_IN_MARGIN: f64 = 1.96;
/// With no hit, a count is under this many periods 95 times in 100.
const PERIODS_UNSEEN: f64 = 3.0;
/// Chance cannot explain a shortfall of this many samples, if it is also most of them.
const MAX_UNEXPLAINED_PERIODS: f64 = 100.0;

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
pub(super) struct Estimator<'a> {
    plan: &'a Plan,
    hits: &'a Hits,
    members: &'a [MemberId],
    formulas: Formulas,
    nodes: Vec<NodeId>,
    /// For each of the formulas' members, its number among the sampled events.
    event_of_member: Vec<Option<usize>>,
    columns: Vec<SampledColumn>,
    /// For each event whose samples fall far short of its count, the share that they account for.
    shortfalls: Vec<Option<f64>>,
    seconds: f64,
}

impl<'a> Estimator<'a> {
    /// `plan` has the columns, and samples the same events as the plan of `hits`.
    pub(super) fn new(
        plan: &'a Plan,
        members: &'a [MemberId],
        hits: &'a Hits,
        seconds: f64,
    ) -> Self {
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
            shortfalls: vec![None; members.len()],
            seconds,
        };
        for (index, source) in sources.into_iter().enumerate() {
            if let CellOrigin::CellFormula(formula) = source {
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

    /// Holds each event's samples against its counted total. A counter may count and never interrupt,
    /// and each function would then seem to have none of its event.
    pub(super) fn find_shortfalls(&mut self, totals: &[Cell]) {
        let level = self.hits.rows.keys().next().map(RowId::level);
        for column in &self.columns {
            let is_count = self.plan.columns[column.index].kind != Kind::Metric;
            // The clock counts the kernel's time also where only user mode is sampled.
            let is_clock = |&event: &usize| self.plan.member(self.members[event]).event.is_clock();
            if !is_count || column.events.iter().any(is_clock) {
                continue;
            }
            let Ok(counted) = totals[column.index].value else {
                continue;
            };
            let mut sampled = 0.0;
            let mut slack = 0.0;
            for &event in &column.events {
                let rows = self.hits.rows.iter();
                let of_level = rows.filter(|(id, _)| Some(id.level()) == level);
                let count: f64 = of_level
                    .map(|(_, row)| row.tallies[event].count as f64)
                    .sum();
                sampled += count * self.weight(event);
                slack +=
                    MAX_UNEXPLAINED_PERIODS * self.state(event).period as f64 * self.weight(event);
            }
            if counted - sampled > slack.max(counted / 2.0) {
                for &event in &column.events {
                    self.shortfalls[event] = Some(sampled / counted);
                }
            }
        }
    }

    /// The plan's columns that a function can have.
    pub(super) fn columns(&self) -> Vec<usize> {
        self.columns.iter().map(|column| column.index).collect()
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
        let shortfall = column
            .events
            .iter()
            .filter_map(|&event| self.shortfalls[event])
            .reduce(f64::min);
        if shortfall == Some(0.0) {
            return Cell::absent(self.hits.lacks.unwrap_or(Missing::Unsampled));
        }
        let mut denominators = column.denominators.iter();
        if denominators.any(|events| hits_of(events, tallies) < MIN_DENOMINATOR_HITS) {
            return Cell {
                coverage: coverage as f32,
                ..Cell::absent(Missing::FewSamples)
            };
        }
        let formula = &self.formulas.cells[column.formula];
        let lacks = self
            .hits
            .lacks
            .or(shortfall.map(|_| Missing::Unsampled))
            .or(formula.partial);
        Cell::computed(value, formula.range, lacks, coverage)
    }

    pub(super) fn row(&self, id: &RowId, hits: &RowHits, values: &mut Values) -> SampledRow {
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
pub(super) struct SampledRow {
    pub row: Row,
    pub columns: Vec<usize>,
    /// One for each of the plan's columns, as are the estimates.
    pub cells: Vec<Cell>,
    pub estimates: Vec<Option<Estimate>>,
    pub coverage: f64,
    /// With `hits`, this says how busy it was.
    pub time: u64,
    pub hits: u64,
}
