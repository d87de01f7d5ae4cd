//! Scales each instance's differences, adds them up for each row, and computes cells from the sums.

use super::feeds::Feed;
use super::formulas::{CellFormula, Formulas, Leaf};
use super::span::{Gap, Span};
use super::{Cell, Layout};
use crate::sample::{Missing, Reading, Sample};

/// Dividing by it gives the nearest number, where multiplying by 1e-9 gives 0.10001942500000001.
pub(crate) const NANOS_PER_SECOND: f64 = 1e9;

/// One group, summed over the instances of one row.
#[derive(Clone, Copy, Debug, Default)]
struct GroupSum {
    /// How many instances are in the sums.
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
    fn add(&mut self, span: &Span) {
        self.present += 1;
        self.enabled += span.enabled;
        self.running += span.running;
        self.elapsed += span.elapsed;
    }

    fn add_gap(&mut self, gap: Gap, is_offline: bool) {
        self.enabled += gap.enabled;
        self.has_lost |= !is_offline;
        // A lost count matters more than an offline CPU, so its reason is the one kept.
        if !is_offline || self.lacks.is_none() {
            self.lacks = Some(gap.why);
        }
    }

    fn coverage(&self) -> f64 {
        match self.enabled {
            0.0 if self.present > 0 => 1.0,
            0.0 => 0.0,
            enabled => (self.running / enabled).min(1.0),
        }
    }
}

/// The groups that a formula draws on, taken together in one row: what they lack, and their least coverage.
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
        let mut set = Self {
            lacks: None,
            has_lost: false,
            coverage: 1.0,
            seconds: None,
        };
        for group in groups {
            set.lacks = group.lacks.or(set.lacks);
            set.has_lost |= group.has_lost;
            set.coverage = set.coverage.min(group.coverage());
            if set.seconds.is_none() && group.present > 0 {
                set.seconds = Some(group.elapsed / f64::from(group.present));
            }
        }
        set
    }
}

/// One event of a group, scaled and summed over the instances of one row.
#[derive(Clone, Copy, Debug, Default)]
struct MemberSum {
    is_present: bool,
    count: f64,
    enabled: f64,
}

/// The sums of every row, for one interval. Each list has all of the first row's, then the second's, and so on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sums {
    groups: Vec<GroupSum>,
    sets: Vec<SetSum>,
    members: Vec<MemberSum>,
}

impl Sums {
    pub(crate) fn of_row<'a>(
        &'a self,
        layout: &'a Layout,
        row: usize,
        seconds: f64,
    ) -> RowSums<'a> {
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
                self.add_instance(layout, index, instance, earlier, later);
            }
        }
        if !later.threads.is_empty() {
            self.add_threads(layout, earlier, later);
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

    /// Adds what one instance of a group has counted to each row that it feeds.
    fn add_instance(
        &mut self,
        layout: &Layout,
        group_index: usize,
        instance: usize,
        earlier: &Sample,
        later: &Sample,
    ) {
        let group = &layout.plan.groups[group_index];
        let reading = group.reading(instance);
        let totals = group.totals(instance);
        let difference = Difference {
            readings: [earlier.readings[reading], later.readings[reading]],
            before: &earlier.totals[totals.clone()],
            after: &later.totals[totals.clone()],
            scales: &layout.scales[totals],
            loss: later
                .tasks
                .loss_since(&earlier.tasks, instance)
                .map(Missing::from),
        };
        self.add_difference(layout, group_index, &layout.feeds[reading], difference);
    }

    /// Adds what each of a command's threads has counted. One that `earlier` lacks starts from zero.
    fn add_threads(&mut self, layout: &Layout, earlier: &Sample, later: &Sample) {
        let zeros = vec![0; later.totals.len()];
        let loss = later.tasks.loss_since(&earlier.tasks, 0).map(Missing::from);
        let groups = &layout.plan.groups;
        let feeds = layout.feeds[later.readings.len()..].chunks(groups.len().max(1));
        for (thread, feeds) in later.threads.iter().zip(feeds) {
            let known = earlier.thread(&thread.task);
            for (index, group) in groups.iter().enumerate() {
                let reading = group.reading(0);
                let totals = group.totals(0);
                // A thread is read with its command, and what voids the command's counts voids its own.
                let as_in = |sample: &Sample, own: Reading| Reading {
                    at: sample.readings[reading].at,
                    missing: sample.readings[reading].missing.or(own.missing),
                    ..own
                };
                let start = known.map_or_else(Reading::default, |known| known.readings[reading]);
                let difference = Difference {
                    readings: [
                        as_in(earlier, start),
                        as_in(later, thread.readings[reading]),
                    ],
                    before: &known.map_or(&zeros, |known| &known.totals)[totals.clone()],
                    after: &thread.totals[totals.clone()],
                    scales: &layout.scales[totals],
                    loss,
                };
                self.add_difference(layout, index, &feeds[index], difference);
                for &row in &feeds[index].rows {
                    let sum = &mut self.groups[row * groups.len() + index];
                    sum.lacks = sum.lacks.or(thread.partial);
                }
            }
        }
    }

    fn add_difference(
        &mut self,
        layout: &Layout,
        group_index: usize,
        feed: &Feed,
        difference: Difference,
    ) {
        let groups = &layout.plan.groups;
        let Difference {
            readings,
            before,
            after,
            scales,
            loss,
        } = difference;
        let went_back = before
            .iter()
            .zip(after)
            .any(|(before, after)| after < before);
        let mut span = Span::between(&readings[0], &readings[1], went_back);
        // If some of a task's work was missed and the counters saw no other, a zero would be wrong.
        if let (Some(loss), Ok(Span { enabled: 0.0, .. })) = (loss, span) {
            span = Err(Gap::because(loss));
        }

        let first_member = layout.formulas.group_members[group_index].start;
        for &row in &feed.rows {
            let group_sum = &mut self.groups[row * groups.len() + group_index];
            let span = match span {
                Ok(span) => span,
                Err(gap) => {
                    group_sum.add_gap(gap, feed.is_offline);
                    continue;
                }
            };
            group_sum.add(&span);
            group_sum.lacks = loss.or(group_sum.lacks);
            let sums = &mut self.members[row * layout.formulas.member_count() + first_member..];
            for (member, scale) in scales.iter().enumerate() {
                // With no scale, another instance counts this member.
                let Some(scale) = scale else { continue };
                let sum = &mut sums[member];
                sum.is_present = true;
                sum.count += (after[member] - before[member]) as f64 * span.stretch * scale;
                sum.enabled += span.enabled;
            }
        }
    }
}

/// One group at one instance, at the two ends of an interval.
struct Difference<'a> {
    readings: [Reading; 2],
    before: &'a [u64],
    after: &'a [u64],
    scales: &'a [Option<f64>],
    /// Why its counters missed some of its task's work.
    loss: Option<Missing>,
}

/// The sums of one row.
pub(crate) struct RowSums<'a> {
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
