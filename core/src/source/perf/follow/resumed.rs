//! Takes up the counting of some processes again under a new plan.
//!
//! Counters reach a process's children by inheritance, which ends when they are closed. So the new
//! ones are opened on each thread of each descendant that the old ones had reached.

use std::io::ErrorKind;

use pmctop_drivers::{Obstacle, os};

use super::accounts::Accounts;
use super::command::CommandAudit;
use super::counters::{Heirs, Opener, TaskCounters, TaskEvents};
use crate::plan::{Plan, Target};
use crate::sample::{Reading, Sample};
use crate::source::Clock;
use crate::source::backend::Context;

/// What a plan leaves for the next, in case that has the same target.
pub(crate) struct Counted {
    pub target: Target,
    pub descendants: Descendants,
    /// It has counters of its own, which go on through every plan.
    pub audit: Option<CommandAudit>,
}

/// Which of a process's descendants have been counted with it.
#[derive(Clone, Copy)]
pub(crate) enum Descendants {
    /// All of a command's, and the orphans that have come to us from it.
    OfCommand,
    /// Those that were started after this time, in ticks since boot.
    StartedAfter(u64),
}

impl Descendants {
    /// The threads of those that live now.
    pub(super) fn threads(self, root: u32, accounts: &Accounts) -> Vec<u32> {
        let mut family = vec![root];
        for process in accounts.all_processes() {
            let (id, stat) = (process.id, &process.stat);
            let is_counted = match self {
                Self::OfCommand => {
                    family.contains(&stat.parent) || os::is_orphan_of(root, id, stat)
                }
                Self::StartedAfter(time) => family.contains(&stat.parent) && stat.started > time,
            };
            if is_counted && id != root {
                family.push(id);
            }
        }
        let threads = family[1..].iter().map(|&id| accounts.sysfs.threads(id));
        threads.flatten().collect()
    }
}

/// The counters of a command that was running already when they were opened.
pub(crate) struct RunningCommand {
    opener: Opener,
    counters: TaskCounters,
    clock: Clock,
}

impl RunningCommand {
    pub fn open(context: &Context, groups: Vec<TaskEvents>, id: u32) -> Result<Self, Obstacle> {
        let fail = |why: &dyn std::fmt::Display| {
            Obstacle::without_fix(format!("cannot go on counting the command: {why}"))
        };
        let accounts = super::accounts(context).ok_or_else(|| fail(&ErrorKind::Unsupported))?;
        let opener = Opener {
            sysfs: accounts.sysfs.clone(),
            groups,
            heirs: Heirs::ThreadsAndChildren,
        };
        let descendants = || Descendants::OfCommand.threads(id, &accounts);
        let counters = opener.family(id, usize::MAX, descendants);
        Ok(Self {
            counters: counters.map_err(|error| fail(&error))?,
            opener,
            clock: context.host.clock.clone(),
        })
    }

    pub fn read(&mut self, plan: &Plan, into: &mut Sample) {
        for (number, events) in self.opener.groups.iter().enumerate() {
            let group = &plan.groups[events.index];
            let read = self
                .counters
                .read(number, &mut into.totals[group.totals(0)]);
            into.readings[group.reading(0)] = match read {
                Ok(times) => Reading {
                    at: self.clock.now(),
                    ..times
                },
                Err(missing) => Reading::absent(missing),
            };
        }
    }
}
