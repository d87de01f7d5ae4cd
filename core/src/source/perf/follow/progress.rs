//! What became of a followed task between two samples, by the scheduler's accounts.

use std::path::{Path, PathBuf};

use pmctop_drivers::cgroups;

use super::accounts::Accounts;
use super::audit::{Audit, Usage};
use super::counters::TaskCounters;
use crate::tasks::{LossCause, Task};

pub struct Progress {
    /// Absent for a process or a thread.
    cgroup: Option<PathBuf>,
    /// Absent for a cgroup, and until a process's first sample.
    audit: Option<Audit>,
    /// The CPU time at the last sample, by the counters and by the scheduler.
    counted: Option<u64>,
    cpu_time: Option<u64>,
    /// How far the counters are ahead of the scheduler's account, which lags while a thread runs.
    ahead: u64,
}

pub struct Step {
    /// The CPU time that its counters saw.
    pub counted: u64,
    /// Earlier CPU time that its counters saw, and that no [`Outcome::Worked`] has had.
    pub ahead: u64,
    pub outcome: Outcome,
}

#[derive(Clone, Copy)]
pub enum Outcome {
    /// It goes on, and has used this much CPU time.
    Worked(u64),
    /// Its counts are whole, and there will be no more.
    Ended,
    /// It goes on, but its counters no longer count it.
    Lost(LossCause),
}

impl Progress {
    pub fn new(cgroup: Option<&Path>) -> Self {
        Self {
            cgroup: cgroup.map(Path::to_owned),
            audit: None,
            counted: None,
            cpu_time: None,
            ahead: 0,
        }
    }

    /// Call it just after the counters were read. A process gets its new name if `is_look`.
    pub fn step(
        &mut self,
        accounts: &Accounts,
        task: &mut Task,
        counters: &mut TaskCounters,
        is_look: bool,
    ) -> Step {
        let counted = growth(&mut self.counted, counters.cpu_time());
        let cpu_time = match &self.cgroup {
            Some(folder) => cgroup_time(folder, task),
            None => self.process_time(accounts, task, counters, is_look),
        };
        let outcome = match cpu_time {
            Ok(cpu_time) => Outcome::Worked(growth(&mut self.cpu_time, cpu_time)),
            Err(outcome) => outcome,
        };
        if let Outcome::Worked(cpu_time) = outcome {
            self.ahead = (self.ahead + counted).saturating_sub(cpu_time);
        }
        Step {
            counted,
            ahead: self.ahead,
            outcome,
        }
    }

    fn process_time(
        &mut self,
        accounts: &Accounts,
        task: &mut Task,
        counters: &mut TaskCounters,
        is_look: bool,
    ) -> Result<u64, Outcome> {
        let cpu_time = accounts.cpu_time(task).ok_or(Outcome::Ended)?;
        let counted = counters.cpu_time();
        if !is_look
            && self
                .audit
                .is_some_and(|audit| audit.is_level(counted, cpu_time))
        {
            return Ok(cpu_time);
        }
        let stat = accounts.stat(task).ok_or(Outcome::Ended)?;
        if stat.started != task.started {
            // Another process has its pid now.
            return Err(Outcome::Ended);
        }
        let mut usage = Usage::default();
        usage.add_process(cpu_time, &stat, accounts.lag);
        task.name = stat.name;
        let audit = self.audit.get_or_insert(Audit::new(counted, usage));
        audit.check(counted, usage, || counters.recount());
        if audit.is_losing() {
            return Err(Outcome::Lost(LossCause::Detached));
        }
        Ok(cpu_time)
    }
}

fn cgroup_time(folder: &Path, task: &Task) -> Result<u64, Outcome> {
    let cpu_time = cgroups::cpu_time(folder);
    match cgroups::id(folder) {
        Some(id) if id == task.id => cpu_time.ok_or(Outcome::Ended),
        // Another has its name, as after a service's restart. The next look finds that one.
        Some(_) => Err(Outcome::Lost(LossCause::CgroupRemoved)),
        None => Err(Outcome::Ended),
    }
}

/// How much a running total has grown since it was last given.
fn growth(last: &mut Option<u64>, total: u64) -> u64 {
    total.saturating_sub(last.replace(total).unwrap_or(total))
}
