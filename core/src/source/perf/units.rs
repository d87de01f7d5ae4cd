//! Makes a pool of counters from one of the kernel's units, and refuses what its driver would count wrongly.

use std::sync::Arc;

use pmctop_catalog::family::Vendor;
use pmctop_catalog::numbers::Config;
use pmctop_catalog::unit::{Pmu, SharedBy};
use pmctop_drivers::Obstacle;
use pmctop_drivers::kernel_units::KernelUnit;
use pmctop_drivers::perf::{FIXED_TYPES, Perf, PerfEvent};

use super::clocks::{self, StandIn};
use super::fit::OURSELVES;
use super::placement::{self, CORE_FILLER, InOrder};
use super::{advice, readers};
use crate::plan::{BackendId, CORE, CounterPool, Event, PmuInstance};
use crate::source::backend::Context;

/// No core has more general counters.
const MAX_GENERAL_COUNTERS: usize = 16;

/// The kernel modules that give units, by the start of the units' names.
const MODULES: [(&str, &str); 7] = [
    ("amd_df", "amd-uncore"),
    ("amd_l3", "amd-uncore"),
    ("amd_nb", "amd-uncore"),
    ("amd_umc", "amd-uncore"),
    ("uncore_", "intel-uncore"),
    ("power", "rapl"),
    ("cstate_", "intel-cstate"),
];

/// Units that a die has at most one of, even on a CPU that our tables lack. An AMD die here is a node.
const ONE_FOR_EACH_DIE: [&str; 3] = ["amd_df", "amd_umc", "power"];

/// The kernel module that gives a unit.
pub(super) fn module(unit: &str) -> Option<&'static str> {
    let (_, module) = MODULES.iter().find(|(start, _)| unit.starts_with(start))?;
    Some(module)
}

/// An instance of a pool.
#[derive(Clone, Copy)]
pub(super) struct KernelInstance {
    pub place: PmuInstance,
    /// perf_event's `type` there; `None` if the hardware has the instance and the kernel does not.
    pub unit_number: Option<u32>,
}

/// What the kernel needs to be told of a pool's events.
pub(super) struct KernelPool {
    /// One for each of the pool's instances.
    instances: Vec<KernelInstance>,
    /// Present if its boxes are ports, each with events of its own.
    unit_with_ports: Option<Pmu>,
    /// It is a core type's pool, but the kernel's unit counts on every type.
    pub is_of_every_type: bool,
    /// Present if the kernel does not know which counters can take which events.
    pub in_order: Option<Arc<InOrder>>,
    /// The NMI watchdog holds one of its counters.
    pub has_watchdog: bool,
    pub stand_ins: Vec<StandIn>,
}

fn fixed_type(unit: &str) -> Option<u32> {
    let (_, number) = FIXED_TYPES.iter().find(|(name, _)| *name == unit)?;
    Some(*number)
}

impl KernelPool {
    pub(crate) fn unit_number(&self, instance: usize) -> Option<u32> {
        self.instances.get(instance)?.unit_number
    }

    /// The event at an instance. With `names_unit`, a generic event has its core type's unit in its upper half.
    pub fn event(&self, instance: usize, event: &Event, names_unit: bool) -> Option<PerfEvent> {
        let unit_number = self.unit_number(instance)?;
        let mut config = event.config.unwrap_or_default();
        if let Some(unit) = &self.unit_with_ports {
            config = unit.at_port(config, self.instances[instance].place.box_number?)?;
        }
        if names_unit && !event.is_raw() {
            config[0] |= u64::from(unit_number) << 32;
        }
        Some(PerfEvent {
            unit: fixed_type(&event.unit).unwrap_or(unit_number),
            config,
            privilege: event.privilege,
            exclusions: event.exclusions,
        })
    }
}

fn find(context: &Context, name: &str) -> Vec<Arc<KernelUnit>> {
    let kernel = context.host.kernel.as_ref();
    kernel.map(|kernel| kernel.find(name)).unwrap_or_default()
}

/// The kernel's unit for the cores of a type.
pub(super) fn core_driver(context: &Context, core_type: usize) -> Option<Arc<KernelUnit>> {
    find(context, &context.machine.core_types[core_type].unit).pop()
}

/// Whether the kernel has one unit for all core types of a hybrid.
pub(super) fn merges_core_types(context: &Context) -> bool {
    let kernel = context.host.kernel.as_ref();
    kernel.is_some_and(|kernel| kernel.merges_core_types())
}

/// The pool of the event's unit.
pub(super) fn pool(
    context: &Context,
    perf: &dyn Perf,
    event: &Event,
) -> Result<(CounterPool, KernelPool), Obstacle> {
    let (unit, instances) = locate(context, event)?;
    let places = instances.iter().map(|instance| instance.place).collect();
    let mut pool = CounterPool::new(
        BackendId::Perf,
        unit,
        context.machine,
        event.core_type,
        places,
    );
    let mut kernel_pool = KernelPool {
        instances,
        unit_with_ports: pool.unit.ports.map(|_| pool.unit.clone()),
        is_of_every_type: false,
        in_order: None,
        has_watchdog: false,
        stand_ins: Vec::new(),
    };
    if let Some(core_type) = event.core_type {
        kernel_pool.is_of_every_type = merges_core_types(context);
        kernel_pool.has_watchdog = context.host.sysfs.nmi_watchdog();
        let known_general = pool.free.general;
        if kernel_pool.has_watchdog {
            pool.free.set_watchdogs_counter(&pool.unit, false);
        }
        let held = known_general & !pool.free.general;
        kernel_pool.in_order = keep_constraints(context, perf, core_type, &mut pool, held);
        let stand_ins = clocks::stand_ins(context, perf, &pool, &kernel_pool);
        kernel_pool.stand_ins = stand_ins.unwrap_or_default();
        pool.free_running = kernel_pool.stand_ins.iter().map(|own| own.config).collect();
    }
    Ok((pool, kernel_pool))
}

/// The event's unit, and its instances for the plan's target.
fn locate(context: &Context, event: &Event) -> Result<(Pmu, Vec<KernelInstance>), Obstacle> {
    let ours = context.unit_of(event);
    let name = match event.core_type {
        Some(_) => CORE,
        None => &event.unit,
    };
    let mut unit = ours.cloned().unwrap_or_else(|| Pmu {
        pmu: name.to_owned(),
        ..Pmu::default()
    });
    if let Some(number) = fixed_type(name) {
        return Ok((unit, own_instances(context, None, SharedBy::Cpu, number)));
    }
    let boxes = match event.core_type {
        Some(core_type) => Vec::from_iter(core_driver(context, core_type)),
        None => find(context, unit.kernel_name()),
    };
    let Some(first) = boxes.first() else {
        return Err(advice::missing_unit(context, unit.kernel_name(), ours));
    };
    let has_mask = event.core_type.is_none() && first.readers().is_some();
    if has_mask || unit.scope > SharedBy::Cpu {
        context.require_cpus(name)?;
    }
    if !has_mask {
        let instances = own_instances(context, event.core_type, unit.scope, first.number);
        return Ok((unit, instances));
    }
    if ours.is_none() {
        unit.boxed = first.name != name && first.box_number.is_some();
    }
    let true_scope = if ours.is_some() {
        readers::scope_of_one_instance(context.machine, &unit)
    } else if ONE_FOR_EACH_DIE.contains(&name) {
        unit.scope = SharedBy::Socket;
        Some(SharedBy::Die)
    } else {
        unit.scope = readers::guess_scope(context.machine, first);
        None
    };
    let instances = readers::shared_instances(context, &unit, &boxes, true_scope);
    Ok((unit, instances))
}

/// The instances of a unit for which the kernel names no CPUs: one for each task, or for each domain.
fn own_instances(
    context: &Context,
    core_type: Option<usize>,
    scope: SharedBy,
    unit_number: u32,
) -> Vec<KernelInstance> {
    let places = context.places(core_type, scope);
    let unit_number = Some(unit_number);
    places
        .into_iter()
        .map(|place| KernelInstance { place, unit_number })
        .collect()
}

/// Takes over the choice of counters if the kernel would ignore the core's constraints.
///
/// It does on an Intel model that it does not list. Some kernels do on AMD's family 15h, the only one of
/// AMD's with constraints, and nothing tells which. `held` has the watchdog's general counter, if any.
fn keep_constraints(
    context: &Context,
    perf: &dyn Perf,
    core_type: usize,
    pool: &mut CounterPool,
    held: u64,
) -> Option<Arc<InOrder>> {
    let identity = &context.machine.identity;
    let may_ignore_them = match identity.vendor {
        Vendor::Intel => core_driver(context, core_type)?.is_generic_driver(),
        _ => !pool.unit.constraints.is_empty(),
    };
    if !may_ignore_them {
        return None;
    }
    // Such a driver has only the counters that all core types have.
    if let Some(perfmon) = identity.perfmon() {
        pool.free.fixed &= perfmon.fixed;
        pool.present.fixed &= perfmon.fixed;
    }
    let count = placement::counters_for(perf, CORE_FILLER, &OURSELVES, MAX_GENERAL_COUNTERS)?;
    let kernel_general = (1 << count) - 1;
    pool.free.general &= kernel_general;
    pool.present.general &= kernel_general;
    let in_order = Arc::new(InOrder {
        unit: pool.unit.clone(),
        free: pool.free.clone(),
        kernel_general: kernel_general & !held,
    });
    pool.arbiter = Some(in_order.clone());
    Some(in_order)
}

/// Refuses what the kernel would count wrongly without a word.
pub(super) fn check(context: &Context, event: &Event, pool: &CounterPool) -> Result<(), Obstacle> {
    let Some(config) = event.config else {
        let cause = format!("the kernel has no event {event}");
        return Err(Obstacle::without_fix(cause));
    };
    if pool.unit.kernel_misses_partner(&config) {
        let cause =
            format!("the kernel's driver does not give {event} the second counter that it needs");
        return Err(advice::driver_fault(context, &pool.unit, cause));
    }
    if config[0] & pool.unit.kernel_drops != 0 {
        let cause = format!("the kernel's driver drops a bit of {event}");
        return Err(advice::driver_fault(context, &pool.unit, cause));
    }
    if event.scope.is_some() && context.target.is_task() {
        return Err(Obstacle::new(
            format!("{event} counts other CPUs' work too"),
            "count the whole machine with -a",
        ));
    }
    check_driver(context, event, pool, &config)
}

/// Refuses what our tables have and this kernel's driver lacks, since it would count something else.
fn check_driver(
    context: &Context,
    event: &Event,
    pool: &CounterPool,
    config: &Config,
) -> Result<(), Obstacle> {
    let is_topdown = pool.unit.perf_metric(config).is_some();
    // Every driver has an event number and a umask, so most events need none of its files.
    let is_plain = !is_topdown && config[0] >> 16 == 0 && config[1..] == [0, 0];
    if is_plain || !event.is_raw() || pool.unit.format.0.is_empty() {
        return Ok(());
    }
    let driver = match event.core_type {
        Some(core_type) => core_driver(context, core_type),
        None => find(context, pool.unit.kernel_name()).pop(),
    };
    let Some(driver) = driver else {
        return Ok(());
    };
    if is_topdown && !names_topdown_event(&driver, config) {
        let cause = format!("the kernel has no top-down register for {event} here");
        return Err(Obstacle::without_fix(cause));
    }
    // No unit in our tables has fields in `config2`, so only the user can have set that, and perf passes it on too.
    if !driver.has_fields_for(&[config[0], config[1], 0]) {
        let cause = format!("the kernel's driver drops a bit of {event}");
        let mut obstacle = advice::driver_fault(context, &pool.unit, cause);
        if !context.machine.identity.hypervisor {
            obstacle.fix = Some(match obstacle.fix {
                Some(fix) => format!("use a newer kernel, or {fix}"),
                None => "use a newer kernel".to_owned(),
            });
        }
        return Err(obstacle);
    }
    Ok(())
}

fn names_topdown_event(driver: &KernelUnit, config: &Config) -> bool {
    driver
        .event_names()
        .iter()
        .filter(|name| name.starts_with("topdown-"))
        .filter_map(|name| driver.event(name))
        .any(|named| named.config == *config)
}
