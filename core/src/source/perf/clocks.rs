//! Puts the kernel's `msr` unit, whose counters run free, in a group with a core's events.
//!
//! Reading a group interrupts its CPU, so the clocks are read with a core's group and not by themselves.
//! And APERF or IRPERF can stand in there for an event that would need a counter.

use pmctop_drivers::perf::{Perf, PerfEvent, PerfTarget};

use super::is_online;
use super::units::KernelPool;
use crate::plan::{CounterPool, Event};
use crate::source::backend::Context;

/// The kernel's name for the unit.
pub(super) const UNIT: &str = "msr";

/// An event of a core, and the event of the `msr` unit that counts the same.
pub(super) struct StandIn {
    pub config: u64,
    pub event: PerfEvent,
}

/// The stand-ins that work for a core's pool on this host.
///
/// They count everything on a CPU, so they serve only where the core's events do too. Under a
/// hypervisor they may count something else.
pub(super) fn stand_ins(
    context: &Context,
    perf: &dyn Perf,
    pool: &CounterPool,
    kernel_pool: &KernelPool,
) -> Option<Vec<StandIn>> {
    let is_unfit = context.target.is_task()
        || context.machine.identity.hypervisor
        || kernel_pool.in_order.is_some();
    if is_unfit {
        return None;
    }
    let cycles = pool.unit.free_running.first()?;
    let unit = context.host.kernel.as_ref()?.find(UNIT).pop()?;
    let mut instances = pool.instances.iter();
    let instance = instances.position(|instance| is_online(context, instance))?;
    let target = PerfTarget::Cpu(pool.instances[instance].cpu?);
    let cycles = Event {
        config: Some([cycles.config, 0, 0]),
        ..Event::default()
    };
    let cycles = kernel_pool.event(instance, &cycles, false)?;
    let mut found = Vec::new();
    for known in &pool.unit.free_running {
        let Some(named) = unit.event(&known.name) else {
            continue;
        };
        let event = PerfEvent {
            unit: unit.number,
            config: named.config,
            ..cycles
        };
        // Some kernels list IRPERF and leave it switched off.
        let mut file = perf.open(&[event], &target).ok()?;
        if file.read().is_ok_and(|reading| reading.counts != [0]) {
            let config = known.config;
            found.push(StandIn { config, event });
        }
    }
    let can_join = perf.open(&[cycles, found.first()?.event], &target).is_ok();
    (can_join && !perf.leaves_out_guests()).then_some(found)
}
