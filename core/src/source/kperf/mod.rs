//! Counts through macOS's kperf: on every CPU, or for the calling thread.

mod arrange;
mod turns;

use std::sync::Arc;
use std::time::Duration;

use arrange::Arranger;
use pmctop_catalog::family::Vendor;
use pmctop_catalog::spec::Privilege;
use pmctop_catalog::unit::Pmu;
use pmctop_catalog::unit_kind::Provider;
use pmctop_drivers::Obstacle;
use turns::Turns;

use super::backend::{Assigned, Backend, Context, Opened, Pools, turn_length};
use crate::machine::SharedBy;
use crate::plan::{
    Arbiter, BackendId, CORE, CounterPool, Event, FreeCounters, Offer, Plan, PmuInstance, Target,
};
use crate::sample::Sample;
use crate::{Error, Result};

#[derive(Default)]
pub(crate) struct KperfCounters {
    pools: Pools<Arc<Arranger>>,
    /// An event that was asked for in both modes will be counted in one.
    omits_kernel: bool,
    open: Option<Turns>,
}

pub fn not_restored(error: std::io::Error) -> Error {
    Error::doing("put the counters' earlier configuration back")(error)
}

fn pool(context: &Context, event: &Event) -> Result<(CounterPool, Arc<Arranger>), Obstacle> {
    let client = context.host.kperf()?;
    client.check()?;
    let instances = match context.target {
        Target::Thread {
            id: 0,
            with_children: false,
            from_exec: false,
        } => vec![PmuInstance::TASK],
        target if target.is_task() => {
            let cause = "macOS counts whole CPUs or the calling thread, and no other code";
            return Err(Obstacle::new(cause, "count the whole machine with -a"));
        }
        _ => context.instances(event.core_type, SharedBy::Cpu),
    };
    let unit = context.unit_of(event).cloned().unwrap_or_default();
    let arranger = Arc::new(Arranger {
        kperf: client.kperf.clone(),
        free: FreeCounters::all(&unit, context.machine),
        unit,
    });
    let unlimited = Pmu {
        pmu: CORE.to_owned(),
        scope: SharedBy::Cpu,
        ..Pmu::default()
    };
    let pool = CounterPool::new(
        BackendId::Kperf,
        unlimited,
        context.machine,
        event.core_type,
        instances,
    );
    Ok((
        CounterPool {
            arbiter: Some(arranger.clone()),
            ..pool
        },
        arranger,
    ))
}

impl KperfCounters {
    fn try_event(&mut self, context: &Context, event: &Event) -> Result<Offer, Obstacle> {
        let cannot = |why: &str| {
            Err(Obstacle::without_fix(format!(
                "kperf cannot count {event}: {why}"
            )))
        };
        if event.core_type.is_none() {
            return cannot("it has only the cores' counters");
        }
        let (pool, arranger) = self.pools.get(event, || pool(context, event))?;
        let is_apple = context.machine.identity.vendor == Vendor::Apple;
        match &event.named {
            Some(name) if arranger.kperf.find(name).is_none() => {
                return cannot("macOS's database lacks it");
            }
            Some(_) if event.privilege == Privilege::Kernel => {
                return cannot("it cannot leave out user mode");
            }
            None if is_apple || !event.is_raw() => return cannot("it takes events by their names"),
            _ if event.scope.is_some() && context.target.is_task() => {
                return cannot("it counts a whole core");
            }
            _ => {}
        }
        if !arranger.fits(&[event]) {
            return cannot("none of its counters can");
        }
        let is_fixed = |slot: &usize| *slot < arranger.kperf.layout().fixed;
        self.omits_kernel |= is_apple
            && event.privilege == Privilege::Both
            && arranger
                .arrange(&[event])
                .is_some_and(|alone| !alone.slots.iter().all(is_fixed));
        Ok(Offer {
            pool: pool.clone(),
            scale: 1.0,
        })
    }
}

impl Backend for KperfCounters {
    fn backend_id(&self) -> BackendId {
        BackendId::Kperf
    }

    fn offer(&mut self, context: &Context, event: &Event) -> Option<Result<Offer, Obstacle>> {
        if matches!(
            event.kind().provider,
            Provider::Scheduler | Provider::Resctrl | Provider::Waits
        ) {
            return None;
        }
        Some(self.try_event(context, event))
    }

    fn note(&self) -> Option<&'static str> {
        self.omits_kernel.then_some(
            "on Apple silicon, events count user mode only, but for all_cycles and all_instructions",
        )
    }

    fn open(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        let mut arranged = Vec::new();
        for &assigned in groups
            .iter()
            .filter(|assigned| !assigned.group.instances.is_empty())
        {
            let events: Vec<_> = assigned
                .group
                .members
                .iter()
                .map(|member| &member.event)
                .collect();
            let encoded = self
                .pools
                .about(assigned.pool)
                .and_then(|arranger| arranger.arrange(&events));
            let changed =
                || Obstacle::without_fix("macOS's database now refuses events that it had taken");
            arranged.push((assigned, encoded.ok_or_else(changed)?));
        }
        if !arranged.is_empty() {
            self.open = Some(Turns::start(context, context.host.kperf()?, arranged)?);
        }
        Ok(Opened::Counting)
    }

    fn read(&mut self, plan: &Plan, into: &mut Sample) {
        self.upkeep();
        self.open.iter().for_each(|turns| turns.report(plan, into));
    }

    fn close(&mut self) -> Result<()> {
        std::mem::take(self)
            .open
            .map_or(Ok(()), |mut turns| turns.stop())
    }

    fn upkeep_period(&self, interval: Duration) -> Option<Duration> {
        turn_length(interval, self.open.as_ref()?.count())
    }

    fn upkeep(&mut self) {
        self.open.iter_mut().for_each(Turns::collect);
    }
}
