//! Which CPU this is, and how its logical CPUs share cores, caches and sockets.

use std::collections::HashSet;

use pmctop_catalog::family::Vendor;
use pmctop_catalog::numbers::{NumberList, parse_number};
pub use pmctop_catalog::unit::SharedBy;
pub use pmctop_drivers::cpuid::Identity;
use pmctop_drivers::sysfs::Sysfs;
pub use pmctop_drivers::topology::{CoreType, Cpu, CpuId, Topology};
use pmctop_drivers::{cpuid, os};

use crate::{Error, Result};

/// One computer's CPUs, real or simulated.
#[derive(Clone, Debug, PartialEq)]
pub struct Machine {
    /// Its host name. Recordings of pmctop 0.1 lack it.
    pub name: Option<String>,
    pub identity: Identity,
    /// Sorted by id. A CPU that has gone offline stays, so that its row can say so.
    pub cpus: Vec<Cpu>,
    pub core_types: Vec<CoreType>,
    /// The bytes in a cache line, where the system says.
    pub cache_line: Option<u32>,
    pub simulated: bool,
}

/// Tells apart the instances of one [`SharedBy`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Domain {
    socket: u32,
    within_socket: u32,
}

/// The instance of `scope` that a CPU is in. Without an L3, that scope is the socket.
pub fn domain(cpu: &Cpu, scope: SharedBy) -> Domain {
    let within_socket = match scope {
        SharedBy::Cpu => cpu.id.0,
        SharedBy::Core => cpu.first_thread.0,
        SharedBy::L3 => cpu.l3.unwrap_or(u32::MAX),
        SharedBy::Die => cpu.die,
        SharedBy::Socket => 0,
    };
    Domain {
        socket: cpu.socket,
        within_socket,
    }
}

/// The Main ID Register of an Arm machine whose cores are all alike. Each kind of core has a run of
/// CPU numbers, so the first and the last tell.
fn common_midr(sysfs: &Sysfs, cpus: &[Cpu]) -> Option<u32> {
    let midr = |cpu: &Cpu| {
        let id = cpu.id;
        let path = format!("sys/devices/system/cpu/cpu{id}/regs/identification/midr_el1");
        parse_number(&sysfs.value::<String>(path)?)
    };
    let first = midr(cpus.iter().find(|cpu| cpu.online)?)?;
    let last = midr(cpus.iter().rfind(|cpu| cpu.online)?)?;
    (first == last).then_some(first as u32)
}

impl Machine {
    /// This machine.
    pub fn detect(sysfs: &Sysfs) -> Result<Self> {
        Self::with_identity(sysfs, cpuid::identify())
    }

    pub fn with_identity(sysfs: &Sysfs, mut identity: Identity) -> Result<Self> {
        let mut topology = os::topology(sysfs, &identity).map_err(Error::doing("list the CPUs"))?;
        if identity.vendor == Vendor::Amd {
            let mut nodes = identity.amd_nodes();
            // A package that does not say has one node, except in family 10h, where each L3 is one.
            if nodes.is_none() && identity.family > 0x10 {
                nodes = Some(1);
            }
            topology.make_dies_of_nodes(nodes);
        }
        let Topology { cpus, core_types } = topology;
        if identity.vendor == Vendor::Arm
            && core_types.len() == 1
            && let Some(midr) = common_midr(sysfs, &cpus)
        {
            identity.set_midr(midr);
        }
        let cache_line = cpus.first().and_then(|cpu| {
            sysfs.value(format!(
                "sys/devices/system/cpu/cpu{}/cache/index0/coherency_line_size",
                cpu.id
            ))
        });
        Ok(Self {
            name: os::host_name(),
            identity,
            cpus,
            core_types,
            cache_line,
            simulated: false,
        })
    }

    /// The machine after a hotplug. Known CPUs keep their place, so that rows stay as they were.
    pub fn after_hotplug(&self, sysfs: &Sysfs) -> Result<Self> {
        let now = Self::with_identity(sysfs, self.identity.clone())?;
        let mut next = self.clone();
        for cpu in &mut next.cpus {
            cpu.online = now.cpu(cpu.id).is_some();
        }
        for new in now.cpus.iter().filter(|cpu| self.cpu(cpu.id).is_none()) {
            next.add_cpu(new, &now);
        }
        Ok(next)
    }

    /// Adds a CPU of `now`, which may number its core types, cores and L3s in another way.
    fn add_cpu(&mut self, new: &Cpu, now: &Self) {
        let mut cpu = new.clone();
        let core_type = &now.core_types[new.core_type];
        cpu.core_type = match self.core_types.iter().position(|known| known == core_type) {
            Some(index) => index,
            None => {
                self.core_types.push(core_type.clone());
                self.core_types.len() - 1
            }
        };
        if let Some(thread) = self.known_sharer(new, now, SharedBy::Core) {
            cpu.first_thread = thread.first_thread;
        }
        if let Some(neighbour) = self.known_sharer(new, now, SharedBy::L3) {
            cpu.l3 = neighbour.l3;
        } else if new.l3.is_some() && self.sharing(new, SharedBy::L3).any(|other| other.online) {
            // Another L3 has this id already.
            let highest = self.cpus.iter().filter_map(|known| known.l3).max();
            cpu.l3 = highest.map(|id| id.wrapping_add(1));
        }
        let place = self.cpus.partition_point(|known| known.id < cpu.id);
        self.cpus.insert(place, cpu);
    }

    /// One of these CPUs that, in `now`, shares an instance of `scope` with a new one.
    fn known_sharer(&self, new: &Cpu, now: &Self, scope: SharedBy) -> Option<&Cpu> {
        now.sharing(new, scope).find_map(|other| self.cpu(other.id))
    }

    /// The machine for a source that cannot tell core types apart.
    pub(crate) fn with_one_type(&self) -> Self {
        let cpus = self
            .cpus
            .iter()
            .map(|cpu| Cpu {
                core_type: 0,
                ..cpu.clone()
            })
            .collect();
        Self {
            cpus,
            core_types: vec![CoreType::of_unit("cpu")],
            ..self.clone()
        }
    }

    pub fn cpu(&self, id: CpuId) -> Option<&Cpu> {
        self.cpus
            .binary_search_by_key(&id, |cpu| cpu.id)
            .ok()
            .map(|index| &self.cpus[index])
    }

    pub fn online(&self) -> impl Iterator<Item = &Cpu> + Clone {
        self.cpus.iter().filter(|cpu| cpu.online)
    }

    /// The CPUs, online or not, that share an instance of `scope` with this one.
    pub(crate) fn sharing(
        &self,
        cpu: &Cpu,
        scope: SharedBy,
    ) -> impl Iterator<Item = &Cpu> + Clone + use<'_> {
        let wanted = domain(cpu, scope);
        let candidates = if scope == SharedBy::Cpu {
            // A CPU shares itself with no other, so a large machine need not be walked.
            let index = self.cpus.partition_point(|other| other.id < cpu.id);
            self.cpus.get(index..=index).unwrap_or_default()
        } else {
            &self.cpus
        };
        candidates
            .iter()
            .filter(move |other| domain(other, scope) == wanted)
    }

    /// How many instances of `scope` there are.
    pub fn count(&self, scope: SharedBy) -> usize {
        self.cpus
            .iter()
            .map(|cpu| domain(cpu, scope))
            .collect::<HashSet<_>>()
            .len()
    }

    pub(crate) fn has_smt(&self) -> bool {
        self.cpus.iter().any(|cpu| cpu.id != cpu.first_thread)
    }

    pub fn has_l3(&self) -> bool {
        self.cpus.iter().any(|cpu| cpu.l3.is_some())
    }

    pub fn is_hybrid(&self) -> bool {
        self.core_types.len() > 1
    }

    /// Refuses a list that names a CPU which is not there.
    pub fn check_cpus(&self, list: &NumberList) -> Result<()> {
        let known: NumberList = self.online().map(|cpu| cpu.id.0).collect();
        if let Some(id) = list.iter().find(|&id| self.cpu(CpuId(id)).is_none()) {
            return Err(Error::Usage(format!(
                "there is no CPU {id} online; the CPUs are {known}"
            )));
        }
        if list.first().is_none() {
            return Err(Error::Usage(format!(
                "no CPU is listed; the CPUs are {known}"
            )));
        }
        Ok(())
    }
}
