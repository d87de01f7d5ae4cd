//! Marks the counts of a command whose counters the kernel has taken off some of its processes.

use pmctop_catalog::spec::Privilege;
use pmctop_drivers::perf::{PerfEvent, PerfGroup, PerfTarget};

use super::accounts::Accounts;
use super::trees::{AuditRounds, ProcessTree};
use crate::source::Clock;
use crate::source::backend::Context;
use crate::source::perf::user_mode::PROBE;
use crate::tasks::{Losses, Tasks};

/// In fewer nanoseconds than this, a command cannot have missed more than the audit allows for.
const TOO_SHORT: u64 = 3_000_000;

pub(crate) struct CommandAudit {
    id: u32,
    opened_at: u64,
    accounts: Accounts,
    clock: Clock,
    /// It is opened like the plan's groups, and is enabled whichever core type the command runs on.
    task_clock: Box<dyn PerfGroup>,
    rounds: AuditRounds,
    tree: ProcessTree,
    losses: Losses,
}

impl CommandAudit {
    /// Absent unless the target is a held command, and the kernel gives its CPU time.
    pub fn open(context: &Context) -> Option<Self> {
        let id = context.target.command_id().filter(|&id| id > 0)?;
        let accounts = super::accounts(context)?;
        let cpu_time = accounts.perf.process_time(id)?;
        let event = PerfEvent {
            privilege: Privilege::User,
            ..PROBE
        };
        let target = PerfTarget::Thread {
            id,
            with_children: true,
            from_exec: true,
        };
        let clock = context.host.clock.clone();
        Some(Self {
            id,
            opened_at: clock.now(),
            task_clock: accounts.perf.open(&[event], &target).ok()?,
            accounts,
            rounds: AuditRounds::new(id, clock.now()),
            clock,
            tree: ProcessTree::of_held_command(id, cpu_time),
            losses: Losses::default(),
        })
    }

    /// The last sample must be taken before the command is reaped, while its accounts are still there.
    pub fn mark(&mut self, tasks: &mut Tasks) {
        if self.clock.now() - self.opened_at < TOO_SHORT {
            return;
        }
        let counted = self.task_clock.read().map_or(0, |reading| reading.enabled);
        let has_begun = counted > 0;
        if has_begun && (self.rounds.is_due(self.clock.now()) || self.has_exited()) {
            let round = self.rounds.begin(&self.accounts, self.clock.now());
            let recount = || Some(self.task_clock.read().ok()?.enabled);
            self.tree.audit(&self.accounts, &round, counted, recount);
            self.rounds.end(self.tree.processes());
        }
        if let Some(cause) = self.tree.take_loss() {
            self.losses.add(0, cause);
        }
        tasks.losses.clone_from(&self.losses);
    }

    fn has_exited(&self) -> bool {
        let stat = self.accounts.sysfs.thread_stat(self.id, self.id);
        stat.is_some_and(|stat| stat.is_dead)
    }
}
