//! Scales each instance's differences, adds them up for each row, and computes cells from the sums.

use super::formulas::{CellFormula, Formulas, Leaf};
use super::{Cell, Layout};
use crate::sample::{Missing, Reading, Sample};

/// Dividing by it gives the nearest number, where multiplying by 1e-9 gives 0.10001942500000001.
pub const NANOS_PER_SECOND: f64 = 1e9;

/// One group, summed over the instances of one row.
#[derive(Clone, Copy, Debug, Default)]
struct GroupSum {
    present: u32,
    /// Why an instance is not in the sums.
    lacks: Option<Missing>,
    /// An instance is missing whose CPU may have been doing work.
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

/// What a set of groups says of every value that draws on it, in one row.
#[derive(Clone, Copy, Debug)]
struct SetSum {
    lacks: Option<Missing>,
    has_lost: bool,
    coverage: f64,
    /// The time between the readings of the first group that has any.
    seconds: Option<f64>,
}

impl SetSum {
    fn of(groups: impl Iterator<Item = GroupSum>) -> Self {
        groups.fold(
            Self {
                lacks: None,
                has_lost: false,
                coverage: 1.0,
                seconds: None,
            },
            |set, group| Self {
                lacks: group.lacks.or(set.lacks),
                has_lost: set.has_lost || group.has_lost,
                coverage: set.coverage.min(group.coverage()),
                seconds: set
                    .seconds
                    .or((group.present > 0).then(|| group.elapsed / f64::from(group.present))),
            },
        )
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct MemberSum {
    is_present: bool,
    count: f64,
    enabled: f64,
}

/// The sums of every row, for one interval.
#[derive(Clone, Debug, Default)]
pub struct Sums {
    groups: Vec<GroupSum>,
    sets: Vec<SetSum>,
    members: Vec<MemberSum>,
}

impl Sums {
    pub fn of_row<'a>(&'a self, layout: &'a Layout, row: usize, seconds: f64) -> RowSums<'a> {
        let sets = layout.formulas.group_sets.len();
        RowSums {
            formulas: &layout.formulas,
            sets: &self.sets[row * sets..][..sets],
            members: &self.members[row * layout.formulas.member_count()..]
                [..layout.formulas.member_count()],
            seconds,
        }
    }

    pub fn fill(&mut self, layout: &Layout, earlier: &Sample, later: &Sample) {
        let plan = &*layout.plan;
        self.groups.clear();
        self.groups
            .resize(layout.rows.len() * plan.groups.len(), GroupSum::default());
        self.members.clear();
        self.members.resize(
            layout.rows.len() * layout.formulas.member_count(),
            MemberSum::default(),
        );
        for (index, group) in plan.groups.iter().enumerate() {
            for instance in 0..group.instances.len() {
                let (reading, totals) = (group.reading(instance), group.totals(instance));
                let scales = &layout.scales[totals.clone()];
                let totals = || {
                    earlier.totals[totals.clone()]
                        .iter()
                        .zip(&later.totals[totals.clone()])
                };
                let went_back = totals().any(|(before, after)| after < before);
                let mut span = Span::between(
                    &earlier.readings[reading],
                    &later.readings[reading],
                    went_back,
                );
                let loss = later.tasks.loss_since(&earlier.tasks, instance);
                let loss = loss.map(Missing::from);
                // Counters that saw none of the work have no value to give, and least of all a zero.
                if let (Some(loss), Ok(Span { enabled: 0.0, .. })) = (loss, span) {
                    span = Err((loss, 0.0));
                }
                let feed = &layout.feeds[reading];
                for &row in &feed.rows {
                    let sum = &mut self.groups[row * plan.groups.len() + index];
                    let span = match span {
                        Ok(span) => span,
                        Err((missing, enabled)) => {
                            sum.enabled += enabled;
                            sum.has_lost |= !feed.is_offline;
                            // A lost count matters more than an offline CPU, so its reason is the one kept.
                            if !feed.is_offline || sum.lacks.is_none() {
                                sum.lacks = Some(missing);
                            }
                            continue;
                        }
                    };
                    sum.lacks = loss.or(sum.lacks);
                    sum.present += 1;
                    sum.enabled += span.enabled;
                    sum.running += span.running;
                    sum.elapsed += span.elapsed;
                    let sums = &mut self.members[row * layout.formulas.member_count()
                        + layout.formulas.group_members[index].start..];
                    for ((scale, (before, after)), sum) in scales.iter().zip(totals()).zip(sums) {
                        if let Some(scale) = scale {
                            sum.is_present = true;
                            sum.count += (after - before) as f64 * span.stretch * scale;
                            sum.enabled += span.enabled;
                        }
                    }
                }
            }
        }
        self.sets.clear();
        for row in 0..layout.rows.len() {
            let groups = &self.groups[row * plan.groups.len()..];
            for set in &layout.formulas.group_sets {
                self.sets
                    .push(SetSum::of(set.iter().map(|&group| groups[group])));
            }
        }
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
    fn between(
        earlier: &Reading,
        later: &Reading,
        went_back: bool,
    ) -> Result<Self, (Missing, f64)> {
        if let Some(missing) = later.missing.or(earlier.missing) {
            return Err((missing, 0.0));
        }
        if went_back || earlier.epoch != later.epoch {
            return Err((Missing::Interrupted, 0.0));
        }
        let elapsed = seconds_between(earlier.at, later.at)?;
        let enabled = seconds_between(earlier.enabled, later.enabled)?;
        let running = seconds_between(earlier.running, later.running)?;
        match (enabled, running) {
            // A task that slept has true zeros.
            (0.0, _) => Ok(Self {
                elapsed,
                enabled,
                running,
                stretch: 1.0,
            }),
            (_, 0.0) => Err((Missing::NeverRan, enabled)),
            _ => Ok(Self {
                elapsed,
                enabled,
                running,
                stretch: (enabled / running).max(1.0),
            }),
        }
    }
}

fn seconds_between(earlier: u64, later: u64) -> Result<f64, (Missing, f64)> {
    let nanos = later
        .checked_sub(earlier)
        .ok_or((Missing::Interrupted, 0.0))?;
    Ok(nanos as f64 / NANOS_PER_SECOND)
}

/// The sums of one row.
pub struct RowSums<'a> {
    formulas: &'a Formulas,
    sets: &'a [SetSum],
    members: &'a [MemberSum],
    seconds: f64,
}

impl RowSums<'_> {
    /// `None` for an input of which no part was counted.
    #[inline]
    pub fn load(&self, leaf: Leaf) -> Option<f64> {
        let (input, is_count) = match leaf {
            Leaf::Seconds { group_set } => {
                return Some(self.sets[group_set].seconds.unwrap_or(self.seconds));
            }
            Leaf::Count(input) => (input, true),
            Leaf::Time(input) => (input, false),
        };
        let mut total = None;
        for &member in self.formulas.members_of(input) {
            let sum = &self.members[member];
            if sum.is_present {
                *total.get_or_insert(0.0) += if is_count { sum.count } else { sum.enabled };
            }
        }
        total
    }

    /// The least share of the interval for which the formula's groups were on the counters.
    pub fn coverage(&self, formula: &CellFormula) -> f64 {
        self.sets[formula.group_set].coverage
    }

    /// The cell, given the value of its formula over these sums.
    pub fn cell(&self, formula: &CellFormula, value: Option<f64>) -> Cell {
        let set = &self.sets[formula.group_set];
        let lacks = set.lacks.or(formula.partial);
        let is_skewed = set.has_lost && formula.needs_every_part;
        match value {
            Some(value) if !is_skewed => Cell::computed(value, formula.range, lacks, set.coverage),
            _ => Cell::absent(lacks.unwrap_or(Missing::Elsewhere)),
        }
    }
}
