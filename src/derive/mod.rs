//! From two samples to a frame of rows and values. Counts are summed over a row, then divided.

mod layout;
mod repeats;
mod rows;
mod totals;

use std::sync::Arc;

pub use layout::{Grouping, Layout};
use layout::{Recipe, Source};
use pmctop_catalog::program::Load;
pub use repeats::Spread;
pub use rows::{Level, Row};
pub use totals::Totals;

use crate::plan::{Column, Plan};
use crate::sample::{Missing, Reading, Sample};
use crate::tasks::LeftOut;

/// The values of one interval.
#[derive(Clone, Debug)]
pub struct Frame {
    pub layout: Arc<Layout>,
    /// The wall clock at the interval's end, in nanoseconds since 1970.
    pub unix_nanos: i64,
    /// The measured length of the interval.
    pub seconds: f64,
    /// Where the busiest tasks are followed, the work of all others.
    pub left_out: Option<LeftOut>,
    /// It is of a whole run, and not one interval of many.
    pub is_total: bool,
    /// Where its values are means of several runs.
    pub spread: Option<Arc<Spread>>,
    cells: Vec<Cell>,
    coverage: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub value: Result<f64, Missing>,
    /// The value is a total that lacks some of its parts, for this reason.
    pub partial: Option<Missing>,
    pub out_of_range: bool,
    /// The least share of the interval that its groups were on the counters.
    pub coverage: f32,
}

impl Cell {
    fn absent(missing: Missing) -> Self {
        Self { value: Err(missing), partial: None, out_of_range: false, coverage: 0.0 }
    }

    fn computed(value: f64, column: &Column, partial: Option<Missing>, coverage: f64) -> Self {
        let coverage = coverage as f32;
        if !value.is_finite() {
            return Self { coverage, ..Self::absent(Missing::DividedByZero) };
        }
        // Rounding alone must not flag a value.
        const SLACK: f64 = 1e-9;
        let out_of_range = value < column.range[0] - SLACK || value > column.range[1] + SLACK;
        Self { value: Ok(value), partial, out_of_range, coverage }
    }

    /// As a sum of the tasks that are followed.
    fn of_followed(self, left_out: Option<LeftOut>) -> Self {
        match self.value {
            Err(Missing::Elsewhere) => Self::absent(Missing::NotFollowed),
            Err(_) => self,
            Ok(_) => Self { partial: self.partial.or(left_out.map(|_| Missing::NotFollowed)), ..self },
        }
    }

    /// Whether there is a value, and nothing to say about it.
    pub fn is_plain(&self) -> bool {
        self.value.is_ok() && self.partial.is_none() && !self.out_of_range
    }

    /// Why the value is absent, if it is.
    pub fn reason(&self, column: &Column) -> Option<std::borrow::Cow<'static, str>> {
        self.reason_in_parts(column).map(|parts| parts.concat().into())
    }

    /// The same, for writers that allocate nothing.
    pub(crate) fn reason_in_parts<'a>(&self, column: &'a Column) -> Option<[&'a str; 3]> {
        Some(match (self.value.err()?, &column.unavailable) {
            (Missing::Unavailable, Some(obstacle)) => obstacle.parts(),
            (missing, _) => [missing.reason(), "", ""],
        })
    }
}

impl Frame {
    pub fn plan(&self) -> &Arc<Plan> {
        &self.layout.plan
    }

    /// Becomes a copy of `other`, reusing this frame's memory.
    pub fn copy_from(&mut self, other: &Self) {
        let (mut cells, mut coverage) = (std::mem::take(&mut self.cells), std::mem::take(&mut self.coverage));
        cells.clone_from(&other.cells);
        coverage.clone_from(&other.coverage);
        *self =
            Self { layout: other.layout.clone(), cells, coverage, spread: other.spread.clone(), ..*other };
    }

    /// A row's cells, one for each of the plan's columns.
    pub fn cells(&self, row: usize) -> &[Cell] {
        let width = self.plan().columns.len();
        &self.cells[row * width..][..width]
    }

    /// The least running ÷ enabled among the row's groups.
    pub fn coverage(&self, row: usize) -> f64 {
        self.coverage[row]
    }

    /// The cell of the metric or count with this name.
    pub fn cell(&self, row: usize, name: &str) -> Option<&Cell> {
        let named = |column: &Column| pmctop_catalog::name::same(&column.name, name);
        self.plan().columns.iter().position(named).map(|column| &self.cells(row)[column])
    }
}

/// One group, summed over the sites of one row.
#[derive(Clone, Copy, Debug, Default)]
struct GroupSum {
    present: u32,
    /// Why a site is not in the sums.
    lacks: Option<Missing>,
    /// A site is missing whose CPU may have been doing work.
    has_lost: bool,
    enabled: f64,
    running: f64,
    elapsed: f64,
}

impl GroupSum {
    fn coverage(&self) -> f64 {
        match self.enabled {
            0.0 if self.present > 0 => 1.0,
            0.0 => 0.0,
            enabled => (self.running / enabled).min(1.0),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct MemberSum {
    present: u32,
    count: f64,
    enabled: f64,
}

/// Makes frames, reusing its memory for as long as the plan stays the same.
#[derive(Clone, Debug)]
pub struct Deriver {
    grouping: Grouping,
    frame: Option<Frame>,
    groups: Vec<GroupSum>,
    members: Vec<MemberSum>,
    stack: Vec<f64>,
}

const SECONDS_PER_NANO: f64 = 1e-9;

impl Deriver {
    pub fn new(grouping: Grouping) -> Self {
        Self { grouping, frame: None, groups: Vec::new(), members: Vec::new(), stack: Vec::new() }
    }

    /// The frame between two samples; `None` if their plans differ, as no difference crosses a plan.
    pub fn derive(&mut self, earlier: &Sample, later: &Sample) -> Option<&Frame> {
        if !earlier.shares_plan_with(later) {
            return None;
        }
        let still_fits = |frame: &Frame| {
            Arc::ptr_eq(frame.plan(), &later.plan)
                && later.tasks.since(&earlier.tasks).eq(frame.layout.tasks.iter().map(Option::as_ref))
        };
        let mut frame = self.frame.take().filter(still_fits).unwrap_or_else(|| {
            let tasks = later.tasks.since(&earlier.tasks).map(Option::<&_>::cloned).collect();
            let layout = Arc::new(Layout::with_tasks(later.plan.clone(), self.grouping, tasks));
            let cells = vec![Cell::absent(Missing::Elsewhere); layout.rows.len() * later.plan.columns.len()];
            Frame {
                coverage: vec![0.0; layout.rows.len()],
                layout,
                unix_nanos: 0,
                seconds: 0.0,
                left_out: None,
                is_total: false,
                spread: None,
                cells,
            }
        });
        (frame.unix_nanos, frame.left_out) = (later.unix_nanos, later.tasks.left_out);
        frame.seconds = later.at.saturating_sub(earlier.at) as f64 * SECONDS_PER_NANO;
        self.sum(&frame.layout, earlier, later);

        let (layout, plan) = (&*frame.layout, &*later.plan);
        let mut stack = std::mem::take(&mut self.stack);
        for (row, sources) in layout.sources.iter().enumerate() {
            let sums = self.sums(layout, row, frame.seconds);
            let is_sum_of_tasks =
                plan.target.slots().is_some() && layout.rows[row].level.task_kind().is_none();
            let mut coverage = 1.0f64;
            for &(column, source) in sources {
                frame.cells[row * plan.columns.len() + column] = match source {
                    Source::Absent(missing) => Cell::absent(missing),
                    Source::Recipe(recipe) => {
                        let (cell, covered) =
                            sums.cell(&layout.recipes[recipe], &plan.columns[column], &mut stack);
                        coverage = coverage.min(covered);
                        if is_sum_of_tasks { cell.of_followed(frame.left_out) } else { cell }
                    }
                };
            }
            frame.coverage[row] = coverage;
        }
        self.stack = stack;
        Some(self.frame.insert(frame))
    }

    fn sums(&self, layout: &Layout, row: usize, seconds: f64) -> RowSums<'_> {
        let groups = layout.plan.groups.len();
        RowSums {
            groups: &self.groups[row * groups..][..groups],
            members: &self.members[row * layout.member_count..][..layout.member_count],
            seconds,
        }
    }

    fn sum(&mut self, layout: &Layout, earlier: &Sample, later: &Sample) {
        let plan = &*layout.plan;
        self.groups.clear();
        self.groups.resize(layout.rows.len() * plan.groups.len(), GroupSum::default());
        self.members.clear();
        self.members.resize(layout.rows.len() * layout.member_count, MemberSum::default());
        for (index, group) in plan.groups.iter().enumerate() {
            for (number, site) in group.sites.iter().enumerate() {
                let (reading, totals) = (group.reading(number), group.totals(number));
                let totals = || earlier.totals[totals.clone()].iter().zip(&later.totals[totals.clone()]);
                let went_back = totals().any(|(before, after)| after < before);
                let span = Span::between(&earlier.readings[reading], &later.readings[reading], went_back);
                let feed = &layout.feeds[reading];
                for &row in &feed.rows {
                    let sum = &mut self.groups[row * plan.groups.len() + index];
                    let span = match span {
                        Ok(span) => span,
                        Err((missing, enabled)) => {
                            sum.enabled += enabled;
                            sum.has_lost |= !feed.is_offline;
                            sum.lacks = sum.lacks.filter(|_| feed.is_offline).or(Some(missing));
                            continue;
                        }
                    };
                    sum.present += 1;
                    sum.enabled += span.enabled;
                    sum.running += span.running;
                    sum.elapsed += span.elapsed;
                    let sums = &mut self.members[row * layout.member_count + layout.first_members[index]..];
                    for ((member, (before, after)), sum) in group.members.iter().zip(totals()).zip(sums) {
                        if member.counts_at(site) {
                            sum.present += 1;
                            sum.count += (after - before) as f64 * span.stretch * member.scale;
                            sum.enabled += span.enabled;
                        }
                    }
                }
            }
        }
    }
}

/// Makes the frame of each interval between the samples that it is given.
#[derive(Debug)]
pub struct Successive {
    deriver: Deriver,
    earlier: Option<Sample>,
}

impl Successive {
    pub fn new(grouping: Grouping) -> Self {
        Self { deriver: Deriver::new(grouping), earlier: None }
    }

    /// The frame that ends at this sample; `None` for the first of a plan.
    pub fn frame_to(&mut self, sample: &Sample) -> Option<&Frame> {
        let frame = self.earlier.as_ref().and_then(|earlier| self.deriver.derive(earlier, sample));
        self.earlier.get_or_insert_with(|| sample.clone()).copy_from(sample);
        frame
    }
}

/// The seconds between two readings.
#[derive(Clone, Copy)]
struct Span {
    elapsed: f64,
    enabled: f64,
    running: f64,
    /// What scales a count from the time that it ran to the time that it was enabled.
    stretch: f64,
}

impl Span {
    /// Fails with the reason, and the time that was enabled in vain.
    fn between(earlier: &Reading, later: &Reading, went_back: bool) -> Result<Self, (Missing, f64)> {
        if let Some(missing) = later.missing.or(earlier.missing) {
            return Err((missing, 0.0));
        }
        let seconds = |of: fn(&Reading) -> u64| {
            let nanos =
                of(later).checked_sub(of(earlier)).filter(|_| earlier.epoch == later.epoch && !went_back);
            nanos.map(|nanos| nanos as f64 * SECONDS_PER_NANO).ok_or((Missing::Interrupted, 0.0))
        };
        let (elapsed, enabled, running) =
            (seconds(|r| r.at)?, seconds(|r| r.enabled)?, seconds(|r| r.running)?);
        match (enabled, running) {
            // A task that slept has true zeros.
            (0.0, _) => Ok(Self { elapsed, enabled, running, stretch: 1.0 }),
            (_, 0.0) => Err((Missing::NeverRan, enabled)),
            _ => Ok(Self { elapsed, enabled, running, stretch: (enabled / running).max(1.0) }),
        }
    }
}

struct RowSums<'a> {
    groups: &'a [GroupSum],
    members: &'a [MemberSum],
    seconds: f64,
}

impl RowSums<'_> {
    fn parts(&self, members: &[usize]) -> impl Iterator<Item = &MemberSum> {
        members.iter().map(|&member| &self.members[member])
    }

    fn load(&self, recipe: &Recipe, load: Load) -> f64 {
        match load {
            Load::Count(input) => self.parts(&recipe.inputs[input]).map(|sum| sum.count).sum(),
            Load::Time(input) => self.parts(&recipe.inputs[input]).map(|sum| sum.enabled).sum(),
            Load::Seconds => {
                let read = recipe.groups.iter().map(|&group| &self.groups[group]).find(|sum| sum.present > 0);
                read.map_or(self.seconds, |sum| sum.elapsed / f64::from(sum.present))
            }
        }
    }

    /// The cell, and its coverage.
    fn cell(&self, recipe: &Recipe, column: &Column, stack: &mut Vec<f64>) -> (Cell, f64) {
        let (mut lacks, mut has_lost, mut coverage) = (recipe.partial, false, 1.0f64);
        for sum in recipe.groups.iter().map(|&group| &self.groups[group]) {
            lacks = sum.lacks.or(lacks);
            has_lost |= sum.has_lost;
            coverage = coverage.min(sum.coverage());
        }
        let is_empty = |members: &Vec<usize>| self.parts(members).all(|sum| sum.present == 0);
        if has_lost && recipe.needs_every_part || recipe.inputs.iter().any(is_empty) {
            return (Cell::absent(lacks.unwrap_or(Missing::Elsewhere)), coverage);
        }
        let value = recipe.program.evaluate(stack, |load| self.load(recipe, load));
        (Cell::computed(value, column, lacks, coverage), coverage)
    }
}
