//! The topology of a simulated machine.

use std::collections::BTreeMap;

use pmctop_catalog::family::{CpuModel, Model};
use pmctop_catalog::unit::{HYBRID_TYPES, Pmu};

use super::MAX_CPUS;
use crate::machine::{CoreType, Cpu, CpuId, Identity, Machine};
use crate::{Error, Result};

/// A socket holds at most this many simulated cores, unless the family's own shape has more.
const CORES_A_SOCKET: u32 = 64;

pub fn simulate(hardware: &CpuModel, cpus: Option<u32>) -> Result<Machine> {
    let shape = &hardware.family.demo;
    let threads = shape.threads.max(1);
    let usual = shape.sockets * (shape.cores * threads + shape.small_cores);
    let total = cpus.unwrap_or(usual);
    if !(1..=MAX_CPUS).contains(&total) {
        return Err(Error::Usage(format!(
            "the demo takes from 1 to {MAX_CPUS} CPUs"
        )));
    }
    let small = total * shape.sockets * shape.small_cores / usual.max(1);
    let big_cores = (total - small).div_ceil(threads);
    let cores = (total - small).div_ceil(threads) + small;
    let sockets = cores
        .div_ceil(CORES_A_SOCKET.max(shape.cores + shape.small_cores))
        .max(shape.sockets)
        .min(cores);
    let per_socket = cores.div_ceil(sockets);
    let per_l3 = shape.cores_per_l3.unwrap_or(per_socket).max(1);
    let unit = |name: &str| {
        HYBRID_TYPES
            .iter()
            .find(|known| known.name == name)
            .map_or("cpu", |known| known.unit)
    };
    let mut core_types: Vec<_> = hardware
        .cores
        .iter()
        .map(|(name, _)| CoreType::of_unit(unit(name)))
        .collect();
    core_types.truncate(small as usize + 1);
    let cpu = |id: u32| {
        let (core, thread, core_type) = match id.checked_sub(total - small) {
            None => (id / threads, id % threads, 0),
            // The last small cores are the low-power ones, one of each further type.
            Some(nth) => (
                big_cores + nth,
                0,
                (core_types.len().saturating_sub((small - nth) as usize))
                    .max(1)
                    .min(core_types.len() - 1),
            ),
        };
        let socket = core / per_socket;
        let within = core % per_socket;
        Cpu {
            id: CpuId(id),
            online: true,
            socket,
            die: 0,
            node: socket,
            l3: Some(socket * per_socket.div_ceil(per_l3) + within / per_l3),
            core: within,
            first_thread: CpuId(id - thread),
            core_type,
        }
    };
    let Model {
        vendor,
        family,
        model,
        ..
    } = hardware.models.first();
    let identity = Identity {
        vendor,
        family,
        model,
        brand: format!("{} (simulated)", hardware.family.title),
        leaves: leaves(hardware),
        ..Identity::default()
    };
    Ok(Machine {
        identity,
        cpus: (0..total).map(cpu).collect(),
        core_types,
        cache_line: Some(64),
        name: pmctop_drivers::os::host_name(),
        simulated: true,
    })
}

/// How many boxes each instance of a unit has.
pub fn boxes(hardware: &CpuModel, unit: &Pmu) -> u32 {
    let most = unit.boxes().map(|boxes| boxes.most());
    if unit.boxed {
        hardware
            .family
            .demo
            .boxes
            .unwrap_or(4)
            .min(most.unwrap_or(u32::MAX))
    } else {
        1
    }
}

/// The CPUID fields that count boxes.
fn leaves(hardware: &CpuModel) -> BTreeMap<u32, [u32; 4]> {
    let mut leaves: BTreeMap<_, [u32; 4]> = BTreeMap::new();
    for unit in &hardware.units {
        if let Some(field) = unit.boxes().and_then(|boxes| boxes.cpuid.as_ref()) {
            let (count, [_, ebx, active, _]) =
                (boxes(hardware, unit), leaves.entry(field.leaf).or_default());
            *ebx |= field
                .bits
                .deposit(u64::from(count) * u64::from(unit.counters))
                .unwrap_or(0) as u32;
            *active = ((1u64 << count) - 1) as u32;
        }
    }
    leaves
}
