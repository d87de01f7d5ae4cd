//! Which counters are free in each box of a unit, and how the groups take turns on them there.
//!
//! Other owners may hold different counters on each CPU. So each box places the groups for itself,
//! and one that has no room for a group loses only its own part of that group.

use std::ops::Range;

use itertools::Itertools;
use pmctop_catalog::unit::{Pmu, Register};

use crate::journal::Journal;
use crate::machine::CpuId;
use crate::plan::assign::{Assignment, assign};
use crate::plan::{Arbiter, Event, FreeCounters, Group, Member};

/// What a survey of a unit found.
#[derive(Debug)]
pub(crate) struct Vacancies {
    pub unit: Pmu,
    /// One for each of the pool's instances.
    pub boxes: Vec<Vacancy>,
}

#[derive(Clone, Debug)]
pub(crate) struct Vacancy {
    pub free: FreeCounters,
    pub foreign: Vec<ForeignCounter>,
}

/// A counter that someone else has turned on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ForeignCounter {
    pub cpu: CpuId,
    pub register: Register,
    pub enable: u64,
}

impl ForeignCounter {
    pub(crate) fn is_released(&self, journal: &Journal) -> bool {
        journal
            .read(self.cpu, self.register)
            .is_ok_and(|value| value & self.enable == 0)
    }
}

impl Vacancies {
    /// The counters that are free in some box.
    pub fn anywhere(&self) -> Option<FreeCounters> {
        let mut all = self.boxes.iter().map(|vacancy| &vacancy.free);
        let mut union = all.next()?.clone();
        for free in all {
            union.general |= free.general;
            union.fixed |= free.fixed;
            union
                .busy_filters
                .retain(|register| free.busy_filters.contains(register));
        }
        Some(union)
    }
}

impl Arbiter for Vacancies {
    /// A group must fit each box that could count all of its events by taking turns.
    fn fits(&self, events: &[&Event]) -> bool {
        self.boxes
            .iter()
            .map(|vacancy| &vacancy.free)
            .dedup()
            .all(|free| {
                let fit = |events: &[&Event]| assign(&self.unit, free, events).is_some();
                fit(events) || !events.iter().all(|event| fit(&[event]))
            })
    }
}

/// The members that count at the same time in one box, and their counters.
pub(crate) struct Turn<'a> {
    pub members: Vec<&'a Member>,
    pub assignments: Vec<Assignment>,
}

/// Where one group's members are among a box's turns.
#[derive(Clone)]
pub(crate) struct Seat {
    pub turn: usize,
    pub members: Range<usize>,
}

/// Puts each group in the first turn that has room for it. A group that fits in none has no seat.
pub(crate) fn share_out<'a>(
    unit: &Pmu,
    free: &FreeCounters,
    groups: &[&'a Group],
) -> (Vec<Turn<'a>>, Vec<Option<Seat>>) {
    let mut turns: Vec<Turn> = Vec::new();
    let mut seats = Vec::new();
    for group in groups {
        let joined = |earlier: &[&'a Member]| {
            let members: Vec<_> = earlier.iter().copied().chain(&group.members).collect();
            let events: Vec<_> = members.iter().map(|member| &member.event).collect();
            let assignments = assign(unit, free, &events)?;
            Some(Turn {
                members,
                assignments,
            })
        };
        let with_room = turns
            .iter()
            .enumerate()
            .find_map(|(number, turn)| Some((number, joined(&turn.members)?)));
        let number = if let Some((number, turn)) = with_room {
            turns[number] = turn;
            number
        } else if let Some(turn) = joined(&[]) {
            turns.push(turn);
            turns.len() - 1
        } else {
            seats.push(None);
            continue;
        };
        let end = turns[number].members.len();
        seats.push(Some(Seat {
            turn: number,
            members: end - group.members.len()..end,
        }));
    }
    (turns, seats)
}
