//! Finds where the instances of a shared unit are read, and checks the kernel's word against the topology.
//!
//! A unit's `cpumask` should name one CPU for each instance. Some kernels name several for one instance,
//! which would count it twice, and a mask can lack an instance, which would leave it out of every total.

use std::collections::HashSet;
use std::sync::Arc;

use itertools::Itertools;
use pmctop_catalog::family::Vendor;
use pmctop_catalog::unit::{Pmu, Ports, SharedBy};
use pmctop_drivers::kernel_units::KernelUnit;

use super::units::KernelInstance;
use crate::machine::{CpuId, Machine, domain};
use crate::plan::PmuInstance;
use crate::source::backend::Context;

/// The scope of a unit that our tables lack: the one with as many domains as the kernel names CPUs.
pub(super) fn guess_scope(machine: &Machine, unit: &KernelUnit) -> SharedBy {
    let readers = unit.readers().unwrap_or_default().iter().count();
    [SharedBy::Socket, SharedBy::L3, SharedBy::Core]
        .into_iter()
        .find(|&scope| machine.count(scope) == readers)
        .unwrap_or(SharedBy::Socket)
}

/// The scope in which each box of a known unit has exactly one instance; `None` if the topology cannot tell.
pub(super) fn scope_of_one_instance(machine: &Machine, unit: &Pmu) -> Option<SharedBy> {
    let has_counters = unit.readings.0.is_empty();
    match unit.scope {
        SharedBy::L3 if !machine.has_l3() => None,
        // Each die of an Intel package has its own set of boxes.
        SharedBy::Socket if has_counters && machine.identity.vendor == Vendor::Intel => {
            Some(SharedBy::Die)
        }
        scope => Some(scope),
    }
}

/// The instances that serve the counted CPUs. They are checked if the unit's true scope is known.
pub(super) fn shared_instances(
    context: &Context,
    unit: &Pmu,
    boxes: &[Arc<KernelUnit>],
    true_scope: Option<SharedBy>,
) -> Vec<KernelInstance> {
    let counted: HashSet<_> = context
        .cpus(None)
        .map(|cpu| domain(cpu, unit.scope))
        .collect();
    let instance_of = |kernel_unit: &KernelUnit, cpu: CpuId| PmuInstance {
        cpu: Some(cpu),
        box_number: unit.boxed.then(|| kernel_unit.box_number.unwrap_or(0)),
        represents: unit.scope,
    };
    let mut instances = Vec::new();
    let mut read_by_any_box = HashSet::new();
    for kernel_unit in boxes {
        let mut read_by_this_box = HashSet::new();
        for id in kernel_unit.readers().unwrap_or_default().iter().map(CpuId) {
            let Some(cpu) = context.machine.cpu(id) else {
                continue;
            };
            let is_repeat =
                true_scope.is_some_and(|scope| !read_by_this_box.insert(domain(cpu, scope)));
            if is_repeat || !counted.contains(&domain(cpu, unit.scope)) {
                continue;
            }
            read_by_any_box.insert(domain(cpu, unit.scope));
            instances.push(KernelInstance {
                place: instance_of(kernel_unit, id),
                unit_number: Some(kernel_unit.number),
            });
        }
    }
    if true_scope.is_none() {
        return instances;
    }
    // Opening the unit on a CPU that the mask lacks might only reach another instance again.
    let unread = context
        .cpus(None)
        .filter(|cpu| cpu.online && !read_by_any_box.contains(&domain(cpu, unit.scope)))
        .unique_by(|cpu| domain(cpu, unit.scope));
    instances.extend(unread.map(|cpu| KernelInstance {
        place: instance_of(&boxes[0], cpu.id),
        unit_number: None,
    }));
    match unit.ports {
        Some(ports) => for_each_port(instances, ports),
        None => instances,
    }
}

/// The kernel has one instance for all ports, which is opened once for each.
fn for_each_port(instances: Vec<KernelInstance>, ports: Ports) -> Vec<KernelInstance> {
    let mut all = Vec::new();
    for mut instance in instances {
        for port in 0..ports.count {
            instance.place.box_number = Some(port);
            all.push(instance);
        }
    }
    all
}
