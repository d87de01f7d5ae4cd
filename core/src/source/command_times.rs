//! A command's user and system time, as the scheduler accounts for it: perf's `user_time` and `system_time`.

use pmctop_catalog::unit_kind::Provider;
use pmctop_drivers::Obstacle;
use pmctop_drivers::processes::Spent;
use pmctop_drivers::sysfs::Sysfs;

use super::Clock;
use super::backend::{Assigned, Backend, Context, Opened, Pools};
use crate::Result;
use crate::machine::SharedBy;
use crate::plan::{BackendId, Event, Offer, Plan, Target};
use crate::sample::{Missing, Reading, Sample};

#[derive(Default)]
pub(super) struct CommandTimes {
    pools: Pools,
    running: Option<Running>,
}

struct Running {
    command: u32,
    group: usize,
    sysfs: Sysfs,
    clock: Clock,
}

/// How to take an event's count from what a command has spent.
fn part(event: &Event) -> Option<fn(Spent) -> u64> {
    match event.named.as_deref()? {
        "user" => Some(|spent| spent.cpu_time.saturating_sub(spent.system_time)),
        "kernel" => Some(|spent| spent.system_time),
        _ => None,
    }
}

fn command_of(target: &Target) -> Option<u32> {
    match *target {
        Target::Thread { id, .. } if *target == Target::command(id) => Some(id),
        _ => None,
    }
}

impl Backend for CommandTimes {
    fn backend_id(&self) -> BackendId {
        BackendId::CommandTimes
    }

    fn offer(&mut self, context: &Context, event: &Event) -> Option<Result<Offer, Obstacle>> {
        if event.kind().provider != Provider::Scheduler {
            return None;
        }
        command_of(context.target).and(part(event))?;
        let pool = self.pools.get(event, || {
            let mut pool = context.unlimited(BackendId::CommandTimes, &event.unit, SharedBy::Cpu);
            pool.instances = context.places(None, SharedBy::Cpu);
            Ok((pool, ()))
        });
        Some(pool.map(|(pool, ())| Offer {
            pool: pool.clone(),
            scale: 1e-9,
        }))
    }

    fn open(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        self.running = command_of(context.target).map(|command| Running {
            command,
            group: groups[0].index,
            sysfs: context.host.sysfs.clone(),
            clock: context.host.clock.clone(),
        });
        Ok(Opened::Counting)
    }

    fn move_to_command(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        self.open(context, groups)
    }

    /// A child's time is added when its parent has waited for it.
    fn read(&mut self, plan: &Plan, into: &mut Sample) {
        let Some(running) = &self.running else { return };
        let group = &plan.groups[running.group];
        let reading = &mut into.readings[group.reading(0)];
        let Some(stat) = running.sysfs.process_stat(running.command) else {
            *reading = Reading::absent(Missing::Unreadable);
            return;
        };
        *reading = Reading::continuous(running.clock.now(), 0);
        for (total, member) in into.totals[group.totals(0)].iter_mut().zip(&group.members) {
            *total = part(&member.event).map_or(0, |part| part(stat.own.plus(stat.children)));
        }
    }

    fn close(&mut self) -> Result<()> {
        *self = Self::default();
        Ok(())
    }
}
