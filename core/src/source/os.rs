//! The `os` unit: CPU time as the scheduler accounts for it.

use pmctop_catalog::unit_kind::Provider;
use pmctop_drivers::cpu_times::{CpuTime, CpuTimes};
use pmctop_drivers::{IS_LINUX, Obstacle, os};

use super::Clock;
use super::backend::{Assigned, Backend, Context, Opened, Pools};
use crate::machine::SharedBy;
use crate::plan::{BackendId, Event, Offer, Plan};
use crate::sample::{Missing, Reading, Sample};
use crate::{Error, Result};

pub(super) const ONLY_FOR_CPUS: &str = "the scheduler's times are for whole CPUs";

#[derive(Default)]
pub struct Os {
    pools: Pools,
    running: Option<Running>,
}

struct Running {
    times: Box<dyn CpuTimes>,
    clock: Clock,
    group: usize,
    parts: Vec<fn(&CpuTime) -> u64>,
    /// The largest totals so far: the kernel's iowait can step back.
    totals: Vec<u64>,
}

/// How to take an event's count from a CPU's times.
fn part(event: &Event) -> Option<fn(&CpuTime) -> u64> {
    Some(match event.named.as_deref()? {
        "busy" => |time| time.user + time.kernel,
        "user" => |time| time.user,
        "kernel" => |time| time.kernel,
        "idle" => |time| time.idle,
        "iowait" => |time| time.iowait,
        "steal" => |time| time.steal,
        "total" => |time| time.user + time.kernel + time.idle + time.iowait + time.steal,
        _ => return None,
    })
}

impl Backend for Os {
    fn backend_id(&self) -> BackendId {
        BackendId::Os
    }

    fn offer(&mut self, context: &Context, event: &Event) -> Option<Result<Offer, Obstacle>> {
        if event.kind().provider != Provider::Scheduler || part(event).is_none() {
            return None;
        }
        if !IS_LINUX && matches!(event.named.as_deref(), Some("iowait" | "steal")) {
            return Some(Err(Obstacle::without_fix(format!(
                "only Linux accounts for {event}"
            ))));
        }
        if context.target.is_task() {
            return Some(Err(Obstacle::without_fix(ONLY_FOR_CPUS)));
        }
        let pool = self.pools.get(event, || {
            Ok((
                context.unlimited(BackendId::Os, &event.unit, SharedBy::Cpu),
                (),
            ))
        });
        Some(pool.map(|(pool, ())| Offer {
            pool: pool.clone(),
            scale: 1e-9,
        }))
    }

    fn open(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        let Assigned { index, group, .. } = groups[0];
        self.running = Some(Running {
            times: os::cpu_times(&context.host.sysfs)
                .map_err(Error::doing("read the CPUs' times"))?,
            clock: context.host.clock.clone(),
            group: index,
            parts: group
                .members
                .iter()
                .filter_map(|member| part(&member.event))
                .collect(),
            totals: vec![0; group.instances.len() * group.members.len()],
        });
        Ok(Opened::Counting)
    }

    fn read(&mut self, plan: &Plan, into: &mut Sample) {
        let Some(Running {
            times,
            clock,
            group,
            parts,
            totals,
        }) = &mut self.running
        else {
            return;
        };
        let group = &plan.groups[*group];
        let readings = &mut into.readings[group.reading(0)..][..group.instances.len()];
        readings.fill(Reading::absent(Missing::Offline));
        let now = clock.now();
        let outcome = times.read(&mut |cpu, time| {
            let Ok(instance) = group
                .instances
                .binary_search_by_key(&Some(cpu), |instance| instance.cpu)
            else {
                return;
            };
            readings[instance] = Reading::continuous(now, 0);
            let own = &mut totals[instance * parts.len()..][..parts.len()];
            for (total, part) in own.iter_mut().zip(&*parts) {
                *total = part(&time).max(*total);
            }
            into.totals[group.totals(instance)].copy_from_slice(own);
        });
        if outcome.is_err() {
            readings.fill(Reading::absent(Missing::Unreadable));
        }
    }

    fn close(&mut self) -> Result<()> {
        *self = Self::default();
        Ok(())
    }
}
