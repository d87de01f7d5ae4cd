//! Adds up the hits of each function or line, over one interval or many.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Grouping, Level, RowId};
use crate::plan::{Detail, Plan};
use crate::profile::{Code, EventState, Profile, Tally};
use crate::sample::{Missing, Sample};

/// The hits of one row.
#[derive(Clone, Debug)]
pub(super) struct RowHits {
    pub code: Arc<Code>,
    /// One for each event.
    pub tallies: Vec<Tally>,
}

/// The hits in some intervals. It is empty where the plan or the grouping has no such rows.
#[derive(Clone, Debug, Default)]
pub(super) struct Hits {
    /// The first plan that had a profile.
    pub plan: Option<Arc<Plan>>,
    pub rows: BTreeMap<RowId, RowHits>,
    /// Each event's latest period, and its times in these intervals.
    pub events: Vec<EventState>,
    /// Why the hits are not all that there should be.
    pub lacks: Option<Missing>,
}

impl Grouping {
    /// The levels of code at which a plan's frames have rows.
    pub(super) fn code_levels(self, plan: &Plan) -> &'static [Level] {
        let detail = plan.profile.as_ref().map(|profile| profile.detail);
        match (self, detail) {
            (Self::By(Level::Function), Some(_)) => &[Level::Function],
            (Self::By(Level::Line), Some(Detail::Lines)) => &[Level::Line],
            (Self::Everywhere, Some(Detail::Functions)) => &[Level::Function],
            (Self::Everywhere, Some(Detail::Lines)) => &[Level::Function, Level::Line],
            _ => &[],
        }
    }
}

/// Whether two plans sample the same events in the same order, as those around a hotplug do.
fn sample_alike(a: &Plan, b: &Plan) -> bool {
    let (Some(of_a), Some(of_b)) = (&a.profile, &b.profile) else {
        return false;
    };
    let mut events = of_a.events.iter();
    of_a == of_b && events.all(|&id| a.member(id).event.counts_same_as(&b.member(id).event))
}

impl Hits {
    /// Adds the hits between two samples of one plan.
    pub fn add(&mut self, grouping: Grouping, earlier: &Sample, later: &Sample) {
        let levels = grouping.code_levels(&later.plan);
        if self.plan.is_none() && levels.is_empty() {
            return;
        }
        let plan = self.plan.get_or_insert_with(|| later.plan.clone());
        match (&earlier.profile, &later.profile) {
            (Some(before), Some(after)) if sample_alike(plan, &later.plan) => {
                self.add_states(before, after);
                self.add_rows(levels, before, after);
            }
            _ => self.lacks = Some(Missing::Interrupted),
        }
    }

    fn add_states(&mut self, before: &Profile, after: &Profile) {
        self.events
            .resize(after.events.len(), EventState::default());
        let states = before.events.iter().zip(&after.events);
        for (sum, (before, after)) in self.events.iter_mut().zip(states) {
            let wanted = after.wanted.saturating_sub(before.wanted);
            let running = after.running.saturating_sub(before.running);
            sum.period = after.period;
            sum.wanted = sum.wanted.saturating_add(wanted);
            sum.running = sum.running.saturating_add(running);
        }
        if after.lost > before.lost {
            self.lacks = Some(Missing::SamplesLost);
        } else if after.throttled > before.throttled {
            self.lacks = Some(Missing::Throttled);
        } else if before.is_behind || after.is_behind {
            self.lacks.get_or_insert(Missing::NamedLate);
        }
    }

    fn add_rows(&mut self, levels: &[Level], before: &Profile, after: &Profile) {
        for new in after.hits_since(before) {
            let line = &after.entries[new.id as usize].code.line;
            for &level in levels {
                let id = match line {
                    Some(line) if level == Level::Function => line.function_id,
                    _ => new.id,
                };
                let row_id = match level {
                    Level::Line => RowId::Line(id),
                    _ => RowId::Function(id),
                };
                let row = self.rows.entry(row_id).or_insert_with(|| RowHits {
                    code: after.entries[id as usize].code.clone(),
                    tallies: vec![Tally::default(); after.events.len()],
                });
                row.tallies[new.event].add(new.tally);
            }
        }
    }
}
