//! Finds an event's unit among the kernel's, and where its instances are read.

use std::collections::HashSet;
use std::sync::Arc;

use pmctop_catalog::numbers::Config;
use pmctop_catalog::unit::{Pmu, SharedBy};
use pmctop_drivers::Obstacle;
use pmctop_drivers::kernel_units::KernelUnit;
use pmctop_drivers::perf::{FIXED_TYPES, PerfEvent};

use crate::machine::{CpuId, domain};
use crate::plan::{BackendId, CORE, CounterPool, Event, PmuInstance};
use crate::source::backend::Context;

/// perf_event's `type` at each site of a bank.
pub struct UnitNumbers {
    at_instance: Vec<u32>,
    /// On a hybrid, a generic event names its core type's unit in its upper half.
    is_hybrid: bool,
}

fn fixed_type(unit: &str) -> Option<u32> {
    FIXED_TYPES
        .iter()
        .find(|(name, _)| *name == unit)
        .map(|(_, number)| *number)
}

impl UnitNumbers {
    pub fn event(&self, instance: usize, event: &Event) -> PerfEvent {
        let mut config = event.config.unwrap_or_default();
        if self.is_hybrid && !event.is_raw() {
            config[0] |= u64::from(self.at_instance[instance]) << 32;
        }
        PerfEvent {
            unit: fixed_type(&event.unit).unwrap_or(self.at_instance[instance]),
            config,
            privilege: event.privilege,
        }
    }
}

/// The kernel module that gives a unit.
pub fn module(unit: &str) -> Option<&'static str> {
    let modules = [
        ("amd_", "amd-uncore"),
        ("uncore_", "intel-uncore"),
        ("power", "rapl"),
        ("cstate_", "intel-cstate"),
    ];
    modules
        .into_iter()
        .find(|(prefix, _)| unit.starts_with(prefix))
        .map(|(_, module)| module)
}

fn missing_unit(context: &Context, name: &str, ours: Option<&Pmu>) -> Obstacle {
    let has_registers =
        ours.is_some_and(|unit| unit.registers.is_some() || !unit.readings.0.is_empty());
    let or_msr = if has_registers {
        ", or use --source msr"
    } else {
        ""
    };
    let cause = format!("the kernel has no `{name}` unit");
    match module(name) {
        _ if context.machine.identity.hypervisor && name == CORE => Obstacle::new(
            "this virtual machine has no PMU",
            "have its host pass one through (KVM: -cpu host), or try --demo",
        ),
        _ if context.machine.identity.hypervisor => {
            Obstacle::without_fix(format!("this virtual machine has no `{name}` unit"))
        }
        _ if name == CORE && has_registers => Obstacle::new(
            "the kernel has no driver for this CPU's counters",
            "use --source msr",
        ),
        Some(module) if ours.is_some() => {
            Obstacle::new(cause, format!("run `sudo modprobe {module}`{or_msr}"))
        }
        _ => Obstacle::without_fix(cause),
    }
}

pub fn pool(context: &Context, event: &Event) -> Result<(CounterPool, UnitNumbers), Obstacle> {
    let (machine, ours) = (context.machine, context.unit_of(event));
    let name = if event.core_type.is_some() {
        CORE
    } else {
        &event.unit
    };
    let kernel_name = match event.core_type {
        Some(core_type) => &machine.core_types[core_type].unit,
        None => ours.map_or(name, Pmu::kernel_name),
    };
    let mut unit = ours.cloned().unwrap_or_else(|| Pmu {
        pmu: name.to_owned(),
        ..Pmu::default()
    });
    let on_each_cpu = |number: u32| {
        let instances = match context.target.slots() {
            Some((_, slots)) => vec![PmuInstance::TASK; slots],
            None if context.target.is_on_threads() => vec![PmuInstance::TASK],
            None => context.instances(event.core_type, SharedBy::Cpu),
        };
        instances
            .into_iter()
            .map(|instance| (instance, number))
            .collect::<Vec<_>>()
    };
    let placed = match fixed_type(name) {
        Some(number) => on_each_cpu(number),
        None => {
            let boxes = context
                .host
                .kernel
                .as_ref()
                .map(|kernel| kernel.find(kernel_name))
                .unwrap_or_default();
            let first = boxes
                .first()
                .ok_or_else(|| missing_unit(context, name, ours))?;
            match first.readers().filter(|_| event.core_type.is_none()) {
                None => on_each_cpu(first.number),
                Some(readers) => {
                    context.require_cpus(name)?;
                    if ours.is_none() {
                        let mut scopes =
                            [SharedBy::Socket, SharedBy::L3, SharedBy::Core].into_iter();
                        unit.scope = scopes
                            .find(|&scope| machine.count(scope) == readers.iter().count())
                            .unwrap_or(SharedBy::Socket);
                        unit.boxed = first.name != name && first.box_number.is_some();
                    }
                    shared_instances(context, &unit, &boxes)
                }
            }
        }
    };
    let (instances, at_instance) = placed.into_iter().unzip();
    let mut pool = CounterPool::new(BackendId::Perf, unit, machine, event.core_type, instances);
    if event.core_type.is_some() && context.host.sysfs.nmi_watchdog() {
        // It counts cycles, on the fixed counter for them if there is one.
        let holder = if pool.free.fixed & 0b10 != 0 {
            &mut pool.free.fixed
        } else {
            &mut pool.free.general
        };
        *holder &= if pool.unit.fixed.is_empty() {
            !0b01
        } else {
            !0b10
        };
    }
    Ok((
        pool,
        UnitNumbers {
            at_instance,
            is_hybrid: machine.is_hybrid(),
        },
    ))
}

/// The kernel names one CPU for each instance, so each is counted once whatever the NUMA mode.
fn shared_instances(
    context: &Context,
    unit: &Pmu,
    boxes: &[Arc<KernelUnit>],
) -> Vec<(PmuInstance, u32)> {
    let counted: HashSet<_> = context
        .cpus(None)
        .map(|cpu| domain(cpu, unit.scope))
        .collect();
    let (mut instances, mut metered) = (Vec::new(), HashSet::new());
    for kernel_unit in boxes {
        for id in kernel_unit.readers().unwrap_or_default().iter().map(CpuId) {
            let cpu_domain = context.machine.cpu(id).map(|cpu| domain(cpu, unit.scope));
            // Some kernels name a CPU for each of AMD's dies, and all read the package's one meter.
            let is_repeat =
                unit.pmu == "power" && !unit.readings.0.is_empty() && !metered.insert(cpu_domain);
            if !is_repeat && cpu_domain.is_some_and(|cpu_domain| counted.contains(&cpu_domain)) {
                let box_number = kernel_unit.box_number.or(Some(0)).filter(|_| unit.boxed);
                instances.push((
                    PmuInstance {
                        cpu: Some(id),
                        box_number,
                        represents: unit.scope,
                    },
                    kernel_unit.number,
                ));
            }
        }
    }
    instances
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
    let name = event.core_type.map_or(pool.unit.kernel_name(), |own| {
        &context.machine.core_types[own].unit
    });
    let Some(driver) = context
        .host
        .kernel
        .as_ref()
        .and_then(|kernel| kernel.find(name).pop())
    else {
        return Ok(());
    };
    let names_it = |name: &String| {
        name.starts_with("topdown-")
            && driver
                .event(name)
                .is_some_and(|named| named.config == *config)
    };
    if is_topdown && !driver.event_names().iter().any(names_it) {
        return Err(Obstacle::without_fix(format!(
            "the kernel has no top-down register for {event} here"
        )));
    }
    if !driver.has_fields_for(config) {
        let cause = format!("the kernel's driver drops a bit of {event}");
        return Err(Obstacle::new(cause, "use a newer kernel, or --source msr"));
    }
    Ok(())
}

/// Refuses what the kernel would count wrongly without a word.
pub fn check(context: &Context, event: &Event, pool: &CounterPool) -> Result<(), Obstacle> {
    let config = event
        .config
        .ok_or_else(|| Obstacle::without_fix(format!("the kernel has no event {event}")))?;
    if pool.unit.kernel_misses_partner(&config) {
        let cause =
            format!("the kernel's driver does not give {event} the second counter that it needs");
        return Err(Obstacle::new(cause, "use --source msr"));
    }
    match config[0] & pool.unit.kernel_drops {
        0 if event.scope.is_some() && context.target.is_task() => Err(Obstacle::new(
            format!("{event} counts other CPUs' work too"),
            "count the whole machine with -a",
        )),
        0 => check_driver(context, event, pool, &config),
        _ => Err(Obstacle::new(
            format!("the kernel's driver drops a bit of {event}"),
            "use --source msr",
        )),
    }
}
