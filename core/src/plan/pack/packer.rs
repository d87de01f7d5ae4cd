//! Makes the groups of one pool.

use std::cmp::Reverse;

use itertools::Itertools;
use pmctop_drivers::Obstacle;

use super::{Answer, EventId, Set};
use crate::plan::assign::assign;
use crate::plan::{CounterPool, FreeCounters, GroupSize};
use crate::{Error, Result};

/// A plan with fewer groups is left as it is, so that the usual views start at once.
const WORTH_A_SEARCH: usize = 4;
/// How often the search packs anew for each group of the first packing, and at most.
const ROUNDS_PER_GROUP: usize = 2;
const MAX_ROUNDS: usize = 64;

pub(super) struct Packer<'a> {
    answers: &'a [Answer],
    pool: &'a CounterPool,
    /// The pool's counters that these groups may use.
    free: &'a FreeCounters,
    groups: Vec<Vec<EventId>>,
    /// For each event, whether only a general counter can count it.
    is_general: Vec<bool>,
}

impl<'a> Packer<'a> {
    pub fn new(answers: &'a [Answer], pool: &'a CounterPool, free: &'a FreeCounters) -> Self {
        let is_general = |answer: &Answer| {
            let is_here = answer
                .offer
                .as_ref()
                .is_ok_and(|offer| std::ptr::eq(&*offer.pool, pool));
            // An event by itself gets a fixed counter if it can use one.
            is_here
                && assign(&pool.unit, free, &[&answer.event])
                    .is_some_and(|alone| GroupSize::of(&alone).general == 1)
        };
        Self {
            answers,
            pool,
            free,
            groups: Vec::new(),
            is_general: answers.iter().map(is_general).collect(),
        }
    }

    pub fn pack(mut self, mut sets: Vec<Set>) -> Result<Vec<Vec<EventId>>> {
        let all: Vec<_> = sets.iter().flat_map(|set| set.events.clone()).collect();
        if self.place(&all) {
            return Ok(self.groups);
        }
        sets.sort_by_key(|set| Reverse(set.events.len()));
        let mut whole = Vec::new();
        let mut loose = Vec::new();
        let mut has_oversized = false;
        for set in sets {
            if self.place(&set.events) {
                whole.push(set.events);
            } else if !set.is_required {
                loose.extend(set.events);
            } else if self.place_oversized(&set.events) {
                has_oversized = true;
            } else {
                return Err(braces_do_not_fit(&set));
            }
        }
        for event in loose {
            if self.place(&[event]) {
                whole.push(vec![event]);
            } else {
                has_oversized |= self.place_oversized(&[event]);
            }
        }
        if self.groups.len() < WORTH_A_SEARCH || has_oversized {
            return Ok(self.groups);
        }
        Ok(self.search(without_subsets(whole)))
    }

    /// The fewest groups that placing these sets in other orders gives. This is Culberson's iterated greedy search:
    /// sets that shared a group stay next to each other, so a round keeps what was good and seldom does worse.
    fn search(mut self, sets: Vec<Vec<EventId>>) -> Vec<Vec<EventId>> {
        let mut best = self.groups.clone();
        let general_events = self.general_among(sets.iter().flatten().unique());
        let floor = general_events.div_ceil(self.general_counters().max(1));
        // The seed is fixed, so that one request always has one plan.
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..MAX_ROUNDS.min(ROUNDS_PER_GROUP * best.len()) {
            if best.len() <= floor {
                break;
            }
            let mut previous = std::mem::take(&mut self.groups);
            random.shuffle(&mut previous);
            let mut ordered: Vec<_> = sets.iter().collect();
            ordered.sort_by_cached_key(|set| previous.iter().position(|group| holds(group, set)));
            let is_complete = ordered.into_iter().all(|set| self.place(set));
            if !is_complete || self.groups.len() > previous.len() {
                self.groups = previous;
            } else if self.groups.len() < best.len() {
                best.clone_from(&self.groups);
            }
        }
        best
    }

    fn general_counters(&self) -> usize {
        self.free.general.count_ones() as usize
    }

    fn general_among<'e>(&self, events: impl Iterator<Item = &'e EventId>) -> usize {
        events.filter(|&&id| self.is_general[id]).count()
    }

    /// Adds the events to the group that grows least by them, or else to a new one. False if they fit neither.
    fn place(&mut self, events: &[EventId]) -> bool {
        let size = self.pool.preferred_size;
        // Counting rules out most groups, and is much cheaper than assigning counters.
        let mut candidates = Vec::new();
        for (index, group) in self.groups.iter().enumerate() {
            let joined = self.union(group, events);
            if self.general_among(joined.iter()) <= self.general_counters() {
                candidates.push((joined.len() - group.len(), index, joined));
            }
        }
        candidates.sort_by_key(|(growth, ..)| *growth);
        let mut fitting = candidates
            .into_iter()
            .filter(|(.., joined)| self.fits(joined, size));
        if let Some((_, index, joined)) = fitting.next() {
            self.groups[index] = joined;
            return true;
        }
        let alone = self.union(&[], events);
        let fits = self.fits(&alone, size);
        if fits {
            self.groups.push(alone);
        }
        fits
    }

    /// Gives events that cannot be split a group above the preferred size. It runs once a rival leaves room.
    fn place_oversized(&mut self, events: &[EventId]) -> bool {
        let alone = self.union(&[], events);
        if !self.fits(&alone, GroupSize::ANY) {
            return false;
        }
        if !self.groups.contains(&alone) {
            self.groups.push(alone);
        }
        true
    }

    /// The group with these events added, and their leader at its head.
    fn union(&self, group: &[EventId], added: &[EventId]) -> Vec<EventId> {
        let mut joined = group.to_vec();
        for &id in added {
            if let Some(leader) = self.answers[id].leader {
                joined.retain(|&other| other != leader);
                joined.insert(0, leader);
            }
            if !joined.contains(&id) {
                joined.push(id);
            }
        }
        joined
    }

    /// Whether all of these can count at once within `size`.
    fn fits(&self, group: &[EventId], size: GroupSize) -> bool {
        let events: Vec<_> = group.iter().map(|&id| &self.answers[id].event).collect();
        let Some(assignments) = assign(&self.pool.unit, self.free, &events) else {
            return false;
        };
        let arbiter = self.pool.arbiter.as_ref();
        GroupSize::of(&assignments).is_within(size)
            && arbiter.is_none_or(|arbiter| arbiter.fits(&events))
    }
}

pub(super) fn holds(group: &[EventId], events: &[EventId]) -> bool {
    events.iter().all(|event| group.contains(event))
}

/// Drops each set that another holds, as it gets that one's group. The largest come first.
fn without_subsets(sets: Vec<Vec<EventId>>) -> Vec<Vec<EventId>> {
    let mut kept: Vec<Vec<EventId>> = Vec::new();
    for set in sets {
        if !kept.iter().any(|larger| holds(larger, &set)) {
            kept.push(set);
        }
    }
    kept
}

fn braces_do_not_fit(set: &Set) -> Error {
    let count = set.events.iter().unique().count();
    Error::Unavailable(Obstacle::new(
        format!("{count} events in braces do not fit the free counters at once"),
        "leave out the braces, and they take turns",
    ))
}
