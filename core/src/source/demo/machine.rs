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
    // Small cores have one thread each, and come after the big ones.
    let small = total * shape.sockets * shape.small_cores / usual.max(1);
    let big_cpus = total - small;
    let big_cores = big_cpus.div_ceil(threads);
    let cores = big_cores + small;
    let sockets = cores
        .div_ceil(CORES_A_SOCKET.max(shape.cores + shape.small_cores))
        .max(shape.sockets)
        .min(cores);
    let per_socket = cores.div_ceil(sockets);
    let per_l3 = shape.cores_per_l3.unwrap_or(per_socket).max(1);
    let mut core_types = core_types(hardware);
    core_types.truncate(small as usize + 1);
    let mut cpus = Vec::new();
    for id in 0..total {
        let is_big = id < big_cpus;
        let core = if is_big {
            id / threads
        } else {
            big_cores + id - big_cpus
        };
        let thread = if is_big { id % threads } else { 0 };
        let core_type = if is_big {
            0
        } else {
            small_core_type(total - id, core_types.len())
        };
        let socket = core / per_socket;
        let within = core % per_socket;
        cpus.push(Cpu {
            id: CpuId(id),
            online: true,
            socket,
            die: 0,
            node: socket,
            l3: Some(socket * per_socket.div_ceil(per_l3) + within / per_l3),
            core: within,
            first_thread: CpuId(id - thread),
            core_type,
        });
    }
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
        cpus,
        core_types,
        cache_line: Some(64),
        name: pmctop_drivers::os::host_name(),
        simulated: true,
    })
}

fn core_types(hardware: &CpuModel) -> Vec<CoreType> {
    let mut core_types = Vec::new();
    for (name, _) in &hardware.cores {
        let hybrid = HYBRID_TYPES.iter().find(|known| known.name == name);
        core_types.push(CoreType::of_unit(hybrid.map_or("cpu", |known| known.unit)));
    }
    core_types
}

/// Small cores are of the second type, except that the last are the low-power ones, one of each further
/// type. `from_end` is 1 for the machine's last CPU.
fn small_core_type(from_end: u32, type_count: usize) -> usize {
    let core_type = type_count.saturating_sub(from_end as usize);
    core_type.max(1).min(type_count - 1)
}

/// How many boxes each instance of a unit has.
pub fn boxes(hardware: &CpuModel, unit: &Pmu) -> u32 {
    if !unit.boxed {
        return 1;
    }
    if let Some(ports) = unit.ports {
        return ports.count;
    }
    let most = unit.boxes().map_or(u32::MAX, |boxes| boxes.most());
    hardware.family.demo.boxes.unwrap_or(4).min(most)
}

/// The CPUID fields that count boxes.
fn leaves(hardware: &CpuModel) -> BTreeMap<u32, [u32; 4]> {
    let mut leaves: BTreeMap<_, [u32; 4]> = BTreeMap::new();
    for unit in &hardware.units {
        if let Some(field) = unit.boxes().and_then(|boxes| boxes.cpuid.as_ref()) {
            let count = boxes(hardware, unit);
            let [_, ebx, ecx, _] = leaves.entry(field.leaf).or_default();
            *ebx |= field
                .bits
                .deposit(u64::from(count) * u64::from(unit.counters))
                .unwrap_or(0) as u32;
            // ECX has a bit for each box.
            *ecx = ((1u64 << count) - 1) as u32;
        }
    }
    leaves
}
