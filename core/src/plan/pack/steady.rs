//! Uses a core's free-running counters to end turns, or else to keep IPC out of them.
//!
//! While groups take turns, the kernel interrupts each CPU every few milliseconds. APERF and IRPERF count
//! cycles and instructions with no counter of their own, so a plan that is a little too large may fit with
//! them. Where it still does not, IPC gets a pinned group of its own, if that costs the other values nothing.

use itertools::Itertools;

use super::packer::{Packer, holds};
use super::{Answer, EventId, Set};
use crate::plan::assign::{Counter, assign};
use crate::plan::{CounterPool, FreeCounters, Seating};

/// Free-running counters free two counters at most, which cannot make one group of more than this many.
const MAX_GROUPS_TO_MERGE: usize = 3;

pub(super) struct SeatedGroup {
    pub events: Vec<EventId>,
    pub seating: Seating,
}

impl SeatedGroup {
    pub fn on_counters(events: Vec<EventId>) -> Self {
        Self {
            events,
            seating: Seating::default(),
        }
    }
}

pub(super) struct Steadier<'a> {
    pub answers: &'a [Answer],
    pub pool: &'a CounterPool,
    pub sets: &'a [Set],
}

impl Steadier<'_> {
    /// The best groups for the sets. `plain` has them on the unit's own counters only.
    pub fn improve(&self, plain: Vec<Vec<EventId>>) -> Vec<SeatedGroup> {
        let improved = match plain.len() {
            1 => None,
            ..=MAX_GROUPS_TO_MERGE => self.in_one_group().or_else(|| self.with_pinned(&plain)),
            _ => self.with_pinned(&plain),
        };
        let mut groups =
            improved.unwrap_or_else(|| plain.into_iter().map(SeatedGroup::on_counters).collect());
        let is_alone = groups.len() == 1;
        if let Some(first) = groups.first_mut() {
            first.seating.carries_clocks = is_alone || first.seating.is_pinned;
        }
        groups
    }

    fn in_one_group(&self) -> Option<Vec<SeatedGroup>> {
        let groups = self.pack(self.sets.iter().collect(), &self.pool.free)?;
        (groups.len() == 1).then_some(groups)
    }

    /// A pinned group and then the others, unless those are more than in `plain`, or split more sets.
    fn with_pinned(&self, plain: &[Vec<EventId>]) -> Option<Vec<SeatedGroup>> {
        let (pinned, fixed) = self.sets.iter().find_map(|set| self.pin(set))?;
        let free = FreeCounters {
            fixed: self.pool.free.fixed & !fixed,
            ..self.pool.free.clone()
        };
        let others = self.sets.iter();
        let others = others.filter(|set| !holds(&pinned.events, &set.events));
        let mut groups = self.pack(others.collect(), &free)?;
        if groups.len() > plain.len() {
            return None;
        }
        groups.insert(0, pinned);
        let splits_more = self.sets.iter().any(|set| {
            plain.iter().any(|group| holds(group, &set.events))
                && !groups.iter().any(|group| holds(&group.events, &set.events))
        });
        (!splits_more).then_some(groups)
    }

    /// A ratio's events as a pinned group, and the fixed counters that it takes, if it needs no general one.
    fn pin(&self, set: &Set) -> Option<(SeatedGroup, u64)> {
        let (free_running, counted) = self.split(&set.events);
        if free_running.is_empty() || free_running.len() + counted.len() < 2 {
            return None;
        }
        let events: Vec<_> = counted.iter().map(|&id| &self.answers[id].event).collect();
        let mut fixed = 0;
        for assignment in assign(&self.pool.unit, &self.pool.free, &events)? {
            let Counter::Fixed(counter) = assignment.counter else {
                return None;
            };
            fixed |= 1 << counter;
        }
        let group = SeatedGroup {
            seating: Seating {
                free_running: free_running.len(),
                is_pinned: true,
                ..Seating::default()
            },
            events: [counted, free_running].concat(),
        };
        Some((group, fixed))
    }

    /// Packs the events that need counters. Each group then gets the others that its sets need.
    fn pack(&self, sets: Vec<&Set>, free: &FreeCounters) -> Option<Vec<SeatedGroup>> {
        let parts: Vec<_> = sets.iter().map(|set| self.split(&set.events)).collect();
        let counted = parts.iter().filter(|(_, counted)| !counted.is_empty());
        let counted = counted.map(|(_, counted)| Set {
            events: counted.clone(),
            is_required: false,
        });
        let packer = Packer::new(self.answers, self.pool, free);
        let packed = packer.pack(counted.collect()).ok()?;
        let mut groups = Vec::new();
        for events in &packed {
            // A set that is split over several groups needs them in any.
            let may_need = |counted: &[EventId]| {
                holds(events, counted) || !packed.iter().any(|other| holds(other, counted))
            };
            let needed = parts.iter().filter(|(_, counted)| may_need(counted));
            let added: Vec<_> = needed.flat_map(|(own, _)| own).copied().unique().collect();
            let mut group = SeatedGroup::on_counters([&events[..], &added].concat());
            // The unit's own counters come first, wherever there is room on them.
            while group.seating.free_running < added.len() && !self.fits(&group, free) {
                group.seating.free_running += 1;
            }
            groups.push(group);
        }
        Some(groups)
    }

    fn fits(&self, group: &SeatedGroup, free: &FreeCounters) -> bool {
        let counted = &group.events[..group.events.len() - group.seating.free_running];
        let events: Vec<_> = counted.iter().map(|&id| &self.answers[id].event).collect();
        assign(&self.pool.unit, free, &events).is_some()
    }

    /// The events that a free-running counter can count, and the others.
    fn split(&self, events: &[EventId]) -> (Vec<EventId>, Vec<EventId>) {
        let ids = events.iter().copied().unique();
        ids.partition(|&id| self.pool.runs_free(&self.answers[id].event))
    }
}
