//! Keeps tasks in a plan's slots, and checks their counts against the scheduler's accounts.

mod accounts;
mod audit;
mod busiest;
mod command;
mod command_threads;
mod counters;
mod left_out;
mod lives;
mod named;
mod named_cgroups;
mod named_threads;
mod parent;
mod progress;
mod resumed;
mod scanner;
mod slots;
mod trees;

use accounts::Accounts;
use audit::Lag;
use busiest::BusiestTasks;
pub(crate) use command::CommandAudit;
pub(crate) use command_threads::CommandThreads;
pub(crate) use counters::TaskEvents;
use counters::{Heirs, Opener};
use named::NamedProcesses;
use named_cgroups::NamedCgroups;
use named_threads::NamedThreads;
use pmctop_drivers::Obstacle;
pub(crate) use resumed::{Counted, Descendants, RunningCommand};

use crate::plan::{Plan, Target};
use crate::sample::Sample;
use crate::source::backend::Context;
use crate::tasks::TaskKind;

/// Counts a target that has slots.
pub(crate) enum TaskTracker {
    Named(Box<NamedProcesses>),
    Threads(Box<NamedThreads>),
    Cgroups(Box<NamedCgroups>),
    Busiest(Box<BusiestTasks>),
}

impl TaskTracker {
    /// Absent for a target that has no slots. `earlier` are those that the last plan counted with the same target.
    pub fn open(
        context: &Context,
        groups: Vec<TaskEvents>,
        earlier: Option<Descendants>,
    ) -> Result<Option<Self>, Obstacle> {
        if context.target.slots().is_none() {
            return Ok(None);
        }
        let Some(accounts) = accounts(context) else {
            return Ok(None);
        };
        let opener = Opener {
            sysfs: accounts.sysfs.clone(),
            groups,
            heirs: match context.target {
                Target::Processes(_) => Heirs::ThreadsAndChildren,
                // Among the busiest, each child has a row of its own.
                target if target.task_kind() == Some(TaskKind::Process) => Heirs::Threads,
                _ => Heirs::Nobody,
            },
        };
        Ok(match context.target {
            Target::Processes(ids) => {
                let clock = context.host.clock.clone();
                let named = NamedProcesses::open(opener, accounts, clock, ids, earlier)?;
                Some(Self::Named(Box::new(named)))
            }
            Target::Threads(ids) => {
                let clock = context.host.clock.clone();
                let named = NamedThreads::open(opener, accounts, clock, ids)?;
                Some(Self::Threads(Box::new(named)))
            }
            Target::Cgroups { names, .. } => {
                let named = NamedCgroups::open(opener, context.host.clock.clone(), names)?;
                Some(Self::Cgroups(Box::new(named)))
            }
            Target::Busiest(scope) => {
                let busiest = BusiestTasks::open(context, opener, accounts, scope)?;
                Some(Self::Busiest(Box::new(busiest)))
            }
            _ => None,
        })
    }

    /// The descendants that it counts with its tasks, if it counts any.
    pub(crate) fn descendants(&self) -> Option<Descendants> {
        match self {
            Self::Named(named) => Some(named.descendants),
            _ => None,
        }
    }

    pub(crate) fn settle(&mut self) {
        if let Self::Busiest(busiest) = self {
            busiest.settle();
        }
    }

    /// Fills in the sample. False if a CPU has gone offline under the counters.
    pub fn read(&mut self, plan: &Plan, into: &mut Sample) -> bool {
        match self {
            Self::Named(named) => named.read(plan, into),
            Self::Threads(named) => named.read(plan, into),
            Self::Cgroups(named) => named.read(plan, into),
            Self::Busiest(busiest) => busiest.read(plan, into),
        }
    }
}

pub(super) fn accounts(context: &Context) -> Option<Accounts> {
    let sysfs = context.host.sysfs.clone();
    Some(Accounts {
        perf: context.host.perf.clone()?,
        lag: Lag {
            of_running_thread: sysfs.cpu_time_lag(),
            cpus: context.machine.cpus.len() as u64,
        },
        sysfs,
        watched_command: context.host.watched_command.get().copied(),
    })
}
