//! Follows the processes that `-p` names, each with the children that it starts.

use pmctop_drivers::Obstacle;

use super::accounts::Accounts;
use super::counters::Opener;
use super::resumed::Descendants;
use super::slots::Slots;
use super::trees::{AuditRounds, ProcessTree, Round};
use crate::plan::Plan;
use crate::sample::Sample;
use crate::source::Clock;
use crate::tasks::{Task, Tasks};

/// The least time between two looks at whether they still live, in nanoseconds.
const LOOK_PERIOD: u64 = 45_000_000;

pub(crate) struct NamedProcesses {
    pub descendants: Descendants,
    opener: Opener,
    accounts: Accounts,
    clock: Clock,
    slots: Slots<ProcessTree>,
    rounds: AuditRounds,
    tasks: Tasks,
    looked_at: u64,
}

impl NamedProcesses {
    pub fn open(
        opener: Opener,
        accounts: Accounts,
        clock: Clock,
        ids: &[u32],
        earlier: Option<Descendants>,
    ) -> Result<Self, Obstacle> {
        let earlier = earlier.or(accounts
            .is_watched_command(ids)
            .then_some(Descendants::OfCommand));
        let mut opened: Vec<(Task, _)> = Vec::new();
        // A program's workers come and go, so those that have ended since they were named are left out.
        let mut why_gone = None;
        for &given in ids {
            let task = match accounts.living_process(given) {
                Ok(task) => task,
                Err(gone) => {
                    why_gone.get_or_insert(gone);
                    continue;
                }
            };
            if opened.iter().any(|(known, _)| known.id == task.id) {
                continue;
            }
            let descendants =
                || earlier.map_or_else(Vec::new, |own| own.threads(task.id, &accounts));
            match opener.family(task.id, usize::MAX, descendants) {
                Ok(counters) => opened.push((task, counters)),
                Err(error) => match accounts.living_process(given) {
                    Ok(_) => return Err(accounts.explain_refusal(&task, &error)),
                    Err(gone) => why_gone = Some(gone),
                },
            }
        }
        if let Some(gone) = why_gone.filter(|_| opened.is_empty()) {
            return Err(gone);
        }
        let rounds = AuditRounds::new(accounts.sysfs.last_pid().unwrap_or(0), clock.now());
        let everyone = accounts.all_processes();
        let mut slots = Slots::new(ids.len());
        for (slot, (task, counters)) in opened.into_iter().enumerate() {
            let tree = ProcessTree::of_running_process(task.id, task.started, &everyone);
            slots.fill(slot, task, counters, tree);
        }
        let now = everyone.last().map_or(0, |newest| newest.stat.started);
        let mut named = Self {
            descendants: earlier.unwrap_or(Descendants::StartedAfter(now)),
            opener,
            accounts,
            looked_at: clock.now(),
            clock,
            slots,
            rounds,
            tasks: Tasks::default(),
        };
        named.audit(&Round {
            new: everyone,
            starts: 0,
        });
        Ok(named)
    }

    /// Fills in the sample. False if a CPU has gone offline under the counters.
    pub fn read(&mut self, plan: &Plan, into: &mut Sample) -> bool {
        // A command takes its name at `exec`, and may end a moment later.
        let is_command = matches!(self.descendants, Descendants::OfCommand);
        if is_command || self.clock.now() - self.looked_at >= LOOK_PERIOD {
            self.look();
        }
        let is_whole = self
            .slots
            .read(&self.opener.groups, &self.clock, plan, into);
        if self.rounds.is_due(self.clock.now()) || self.tasks.have_ended {
            let round = self.rounds.begin(&self.accounts, self.clock.now());
            self.audit(&round);
            let processes = self.slots.iter().map(|followed| followed.state.processes());
            self.rounds.end(processes.sum());
        }
        for (slot, followed) in self.slots.numbered() {
            if let Some(cause) = followed.state.take_loss() {
                self.tasks.losses.add(slot, cause);
            }
        }
        self.slots.name_in(&mut self.tasks);
        into.tasks.clone_from(&self.tasks);
        is_whole
    }

    /// Sees whether they still live, and what they are called now.
    fn look(&mut self) {
        self.looked_at = self.clock.now();
        self.tasks.have_ended = true;
        for (_, followed) in self.slots.numbered() {
            let task = &mut followed.task;
            if let Some(stat) = self.accounts.sysfs.thread_stat(task.id, task.id)
                && stat.started == task.started
            {
                self.tasks.have_ended &= stat.is_dead;
                task.name = stat.name;
            }
        }
    }

    fn audit(&mut self, round: &Round) {
        for (_, followed) in self.slots.numbered() {
            let counters = &mut followed.counters;
            let counted = counters.cpu_time();
            followed
                .state
                .audit(&self.accounts, round, counted, || counters.recount());
        }
    }
}
