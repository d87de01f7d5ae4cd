//! The CPU and its topology, as stored.

use pmctop_catalog::family::Vendor;
use serde::{Deserialize, Serialize};

use super::if_known;
use crate::machine::{CoreType, Cpu, CpuId, Identity, Machine};

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredMachine {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    host: Option<String>,
    #[serde(default, deserialize_with = "if_known")]
    vendor: Option<Vendor>,
    family: u32,
    model: u32,
    stepping: u32,
    brand: String,
    hypervisor: bool,
    simulated: bool,
    cache_line: Option<u32>,
    /// Each is a leaf's number, then EAX to EDX.
    cpuid: Vec<[u32; 5]>,
    core_types: Vec<StoredCoreType>,
    cpus: Vec<StoredCpu>,
}

#[derive(Serialize, Deserialize)]
struct StoredCoreType {
    name: String,
    unit: String,
}

#[derive(Serialize, Deserialize)]
struct StoredCpu {
    id: u32,
    online: bool,
    socket: u32,
    die: u32,
    node: u32,
    l3: Option<u32>,
    core: u32,
    first_thread: u32,
    core_type: usize,
}

impl From<&Machine> for StoredMachine {
    fn from(machine: &Machine) -> Self {
        let identity = &machine.identity;
        let core_type = |kind: &CoreType| StoredCoreType {
            name: kind.name.clone(),
            unit: kind.unit.clone(),
        };
        let cpu = |&Cpu {
                       id,
                       online,
                       socket,
                       die,
                       node,
                       l3,
                       core,
                       first_thread,
                       core_type,
                   }: &Cpu| StoredCpu {
            id: id.0,
            online,
            socket,
            die,
            node,
            l3,
            core,
            first_thread: first_thread.0,
            core_type,
        };
        Self {
            host: machine.name.clone(),
            vendor: Some(identity.vendor),
            family: identity.family,
            model: identity.model,
            stepping: identity.stepping,
            brand: identity.brand.clone(),
            hypervisor: identity.hypervisor,
            simulated: machine.simulated,
            cache_line: machine.cache_line,
            cpuid: identity
                .leaves
                .iter()
                .map(|(&leaf, &[a, b, c, d])| [leaf, a, b, c, d])
                .collect(),
            core_types: machine.core_types.iter().map(core_type).collect(),
            cpus: machine.cpus.iter().map(cpu).collect(),
        }
    }
}

impl From<StoredMachine> for Machine {
    fn from(stored: StoredMachine) -> Self {
        let core_type = |StoredCoreType { name, unit }| CoreType { name, unit };
        let cpu = |StoredCpu {
                       id,
                       online,
                       socket,
                       die,
                       node,
                       l3,
                       core,
                       first_thread,
                       core_type,
                   }| {
            let (id, first_thread) = (CpuId(id), CpuId(first_thread));
            Cpu {
                id,
                online,
                socket,
                die,
                node,
                l3,
                core,
                first_thread,
                core_type,
            }
        };
        Self {
            name: stored.host,
            identity: Identity {
                vendor: stored.vendor.unwrap_or_default(),
                family: stored.family,
                model: stored.model,
                stepping: stored.stepping,
                brand: stored.brand,
                hypervisor: stored.hypervisor,
                leaves: stored
                    .cpuid
                    .into_iter()
                    .map(|[leaf, registers @ ..]| (leaf, registers))
                    .collect(),
            },
            cpus: stored.cpus.into_iter().map(cpu).collect(),
            core_types: stored.core_types.into_iter().map(core_type).collect(),
            simulated: stored.simulated,
            cache_line: stored.cache_line,
        }
    }
}
