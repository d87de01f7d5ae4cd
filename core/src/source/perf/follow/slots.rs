//! The tasks that are in a plan's slots, with their counters.

use super::counters::{TaskCounters, TaskEvents};
use crate::plan::Plan;
use crate::sample::{Missing, Reading, Sample};
use crate::source::Clock;
use crate::tasks::{Task, Tasks};

/// A task in a slot. `State` is what its tracker keeps about it.
pub(crate) struct Followed<State> {
    pub task: Task,
    pub counters: TaskCounters,
    pub state: State,
    /// Each task gets a new one, so that no difference is taken between two tasks' counts.
    epoch: u32,
}

pub(crate) struct Slots<State> {
    pub followed: Vec<Option<Followed<State>>>,
    last_epoch: u32,
}

impl<State> Slots<State> {
    pub fn new(count: usize) -> Self {
        Self {
            followed: (0..count).map(|_| None).collect(),
            last_epoch: 0,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Followed<State>> + Clone {
        self.followed.iter().flatten()
    }

    /// Each task, with the number of its slot.
    pub(crate) fn numbered(&mut self) -> impl Iterator<Item = (usize, &mut Followed<State>)> {
        let slots = self.followed.iter_mut().enumerate();
        slots.filter_map(|(slot, followed)| Some((slot, followed.as_mut()?)))
    }

    pub fn has(&self, id: u32) -> bool {
        self.iter().any(|followed| followed.task.id == id)
    }

    pub fn fill(&mut self, slot: usize, task: Task, counters: TaskCounters, state: State) {
        self.last_epoch += 1;
        self.followed[slot] = Some(Followed {
            task,
            counters,
            state,
            epoch: self.last_epoch,
        });
    }

    /// Reads every slot's counters. False if a CPU has gone offline under them.
    pub fn read(
        &mut self,
        groups: &[TaskEvents],
        clock: &Clock,
        plan: &Plan,
        into: &mut Sample,
    ) -> bool {
        let mut is_whole = true;
        for (slot, followed) in self.followed.iter_mut().enumerate() {
            for (number, events) in groups.iter().enumerate() {
                let group = &plan.groups[events.index];
                let totals = &mut into.totals[group.totals(slot)];
                let reading = &mut into.readings[group.reading(slot)];
                let Some(followed) = followed else {
                    totals.fill(0);
                    *reading = Reading::absent(Missing::NotFollowed);
                    continue;
                };
                *reading = match followed.counters.read(number, totals) {
                    Ok(times) => Reading {
                        at: clock.now(),
                        epoch: followed.epoch,
                        ..times
                    },
                    Err(missing) => Reading::absent(missing),
                };
                is_whole &= reading.missing != Some(Missing::Offline);
            }
        }
        is_whole
    }

    /// Makes `tasks` say who is in each slot. It allocates only when that has changed.
    pub(crate) fn name_in(&self, tasks: &mut Tasks) {
        let slots = self.followed.iter();
        let current = slots.map(|slot| slot.as_ref().map(|followed| &followed.task));
        if !current.clone().eq(tasks.slots.iter().map(Option::as_ref)) {
            tasks.slots = current.map(|task| task.cloned()).collect();
        }
    }
}
