//! What each link or PCIe stack leads to, where the kernel says.

use std::sync::Arc;

use itertools::Itertools;
use pmctop_catalog::unit::BoxLabels;

use super::{CounterPool, Group, MachineCatalog, PmuInstance};
use crate::machine::{Machine, SharedBy};

/// Gives the groups their [`Group::wiring`].
pub(super) fn add(definitions: &MachineCatalog, groups: &mut [Group], pools: &[Arc<CounterPool>]) {
    let machine = definitions.machine;
    for (group, pool) in groups.iter_mut().zip(pools) {
        let (Some(kind), Some(kernel)) = (pool.unit.labels, definitions.resolvers[0].kernel) else {
            continue;
        };
        if !dies_are_sockets(machine) {
            continue;
        }
        let boxes = kernel.find(pool.unit.kernel_name());
        let wiring = |instance: &PmuInstance| {
            let mut boxes = boxes.iter();
            let own = boxes.find(|own| own.box_number == instance.box_number)?;
            in_words(kind, &own.wiring(machine.cpu(instance.cpu?)?.socket)?)
        };
        group.wiring = group.instances.iter().map(wiring).collect();
    }
}

/// The kernel numbers dies as it finds them, and does not publish those numbers. They are sure only
/// where each socket is one die, and the sockets are numbered in that order too.
fn dies_are_sockets(machine: &Machine) -> bool {
    let sockets = machine.cpus.iter().map(|cpu| cpu.socket).unique();
    sockets.eq(0..machine.count(SharedBy::Die) as u32)
}

/// The kernel writes a link's other end as `upi_1,die_0`, and a bus as `0000:40`.
fn in_words(kind: BoxLabels, text: &str) -> Option<String> {
    match kind {
        BoxLabels::OtherEnd => {
            let (link, die) = text.strip_prefix("upi_")?.split_once(",die_")?;
            let (link, die): (u8, u8) = (link.parse().ok()?, die.parse().ok()?);
            Some(format!("to S{die} upi_{link}"))
        }
        BoxLabels::RootBus => {
            let (segment, bus) = text.split_once(':')?;
            let segment = u32::from_str_radix(segment, 16).ok()?;
            let bus = u8::from_str_radix(bus, 16).ok()?;
            Some(format!("bus {segment:04x}:{bus:02x}"))
        }
    }
}
