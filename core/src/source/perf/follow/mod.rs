//! Keeps tasks in a plan's slots, and checks their counts against the scheduler's accounts.

mod audit;
mod busiest;
mod command;
mod counters;
mod left_out;
mod named;
mod parent;
mod progress;
mod scanner;
mod slots;
mod trees;

use audit::Lag;
use busiest::BusiestTasks;
pub(crate) use command::CommandAudit;
use counters::Opener;
pub(crate) use counters::TaskEvents;
use named::NamedProcesses;
use pmctop_drivers::Obstacle;
use trees::Accounts;

use crate::plan::{Plan, Target};
use crate::sample::Sample;
use crate::source::backend::Context;

/// Counts a target that has slots.
pub(crate) enum TaskTracker {
    Named(Box<NamedProcesses>),
    Busiest(Box<BusiestTasks>),
}

impl TaskTracker {
    /// Absent for a target that has no slots.
    pub fn open(context: &Context, groups: Vec<TaskEvents>) -> Result<Option<Self>, Obstacle> {
        if context.target.slots().is_none() {
            return Ok(None);
        }
        let Some(accounts) = accounts(context) else {
            return Ok(None);
        };
        let opener = Opener {
            sysfs: accounts.sysfs.clone(),
            groups,
            // Among the busiest, each child has a row of its own.
            with_children: matches!(context.target, Target::Processes(_)),
        };
        Ok(match context.target {
            Target::Processes(ids) => {
                let clock = context.host.clock.clone();
                let named = NamedProcesses::open(opener, accounts, clock, ids)?;
                Some(Self::Named(Box::new(named)))
            }
            Target::Busiest(scope) => {
                let busiest = BusiestTasks::open(context, opener, accounts, scope)?;
                Some(Self::Busiest(Box::new(busiest)))
            }
            _ => None,
        })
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
            Self::Busiest(busiest) => busiest.read(plan, into),
        }
    }
}

fn accounts(context: &Context) -> Option<Accounts> {
    let sysfs = context.host.sysfs.clone();
    Some(Accounts {
        perf: context.host.perf.clone()?,
        lag: Lag {
            of_running_thread: sysfs.cpu_time_lag(),
            cpus: context.machine.cpus.len() as u64,
        },
        sysfs,
    })
}
