//! Follows the threads that `-t` names.

use pmctop_drivers::Obstacle;

use super::accounts::Accounts;
use super::counters::Opener;
use super::progress::{Outcome, Progress};
use super::slots::{Followed, Slots};
use crate::plan::Plan;
use crate::sample::Sample;
use crate::source::Clock;
use crate::tasks::Tasks;

pub(crate) struct NamedThreads {
    opener: Opener,
    accounts: Accounts,
    clock: Clock,
    slots: Slots<Progress>,
    tasks: Tasks,
}

impl NamedThreads {
    pub fn open(
        opener: Opener,
        accounts: Accounts,
        clock: Clock,
        ids: &[u32],
    ) -> Result<Self, Obstacle> {
        let mut slots = Slots::new(ids.len());
        for (slot, &id) in ids.iter().enumerate() {
            if slots.has(id) {
                continue;
            }
            let thread = accounts.living_thread(id)?;
            let counters = opener
                .threads(&[id], usize::MAX)
                .map_err(|error| accounts.explain_refusal(&thread, &error))?;
            slots.fill(slot, thread, counters, Progress::new(None));
        }
        Ok(Self {
            opener,
            accounts,
            clock,
            slots,
            tasks: Tasks::default(),
        })
    }

    /// Fills in the sample. False if a CPU has gone offline under the counters.
    pub fn read(&mut self, plan: &Plan, into: &mut Sample) -> bool {
        // This comes first, so that the last sample has all of the threads' work.
        let is_alive = |followed: &Followed<_>| self.accounts.is_alive(&followed.task);
        self.tasks.have_ended = !self.slots.iter().any(is_alive);
        let is_whole = self
            .slots
            .read(&self.opener.groups, &self.clock, plan, into);
        for (slot, followed) in self.slots.numbered() {
            let Followed {
                task,
                counters,
                state,
                ..
            } = followed;
            if let Outcome::Lost(cause) = state.step(&self.accounts, task, counters, true).outcome {
                self.tasks.losses.add(slot, cause);
            }
        }
        self.slots.name_in(&mut self.tasks);
        into.tasks.clone_from(&self.tasks);
        is_whole
    }
}
