//! Which CPU this is, and how its logical CPUs share cores, caches and sockets.

use std::collections::HashSet;

use pmctop_catalog::family::Vendor;
use pmctop_catalog::numbers::NumberList;
pub use pmctop_catalog::unit::SharedBy;
pub use pmctop_drivers::cpuid::Identity;
use pmctop_drivers::sysfs::Sysfs;
pub use pmctop_drivers::topology::{CoreType, Cpu, CpuId, Topology};
use pmctop_drivers::{cpuid, os};

use crate::{Error, Result};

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
pub struct Domain(u32, u32);

/// The instance of `scope` that a CPU is in. Without an L3, that scope is the socket.
pub fn domain(cpu: &Cpu, scope: SharedBy) -> Domain {
    let within_socket = match scope {
        SharedBy::Cpu => cpu.id.0,
        SharedBy::Core => cpu.first_thread.0,
        SharedBy::L3 => cpu.l3.unwrap_or(u32::MAX),
        SharedBy::Die => cpu.die,
        SharedBy::Socket => 0,
    };
    Domain(cpu.socket, within_socket)
}

impl Machine {
    /// This machine.
    pub fn detect(sysfs: &Sysfs) -> Result<Self> {
        Self::with_identity(sysfs, cpuid::identify())
    }

    pub fn with_identity(sysfs: &Sysfs, identity: Identity) -> Result<Self> {
        let mut topology = os::topology(sysfs, &identity).map_err(Error::doing("list the CPUs"))?;
        if identity.vendor == Vendor::Amd {
            topology.make_dies_of_nodes(
                identity
                    .amd_nodes()
                    .or((identity.family > 0x10).then_some(1)),
            );
        }
        let Topology { cpus, core_types } = topology;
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
        let (now, mut next) = (
            Self::with_identity(sysfs, self.identity.clone())?,
            self.clone(),
        );
        for cpu in &mut next.cpus {
            cpu.online = now.cpu(cpu.id).is_some();
        }
        for new in now.cpus.iter().filter(|cpu| self.cpu(cpu.id).is_none()) {
            let core_type = &now.core_types[new.core_type];
            if !next.core_types.contains(core_type) {
                next.core_types.push(core_type.clone());
            }
            let threads = now
                .cpus
                .iter()
                .filter(|thread| thread.first_thread == new.first_thread);
            let known = threads.filter_map(|thread| self.cpu(thread.id)).next();
            next.cpus.push(Cpu {
                core_type: next
                    .core_types
                    .iter()
                    .position(|known| known == core_type)
                    .unwrap_or(0),
                first_thread: known.map_or(new.first_thread, |thread| thread.first_thread),
                ..new.clone()
            });
        }
        next.cpus.sort_by_key(|cpu| cpu.id);
        Ok(next)
    }

    /// The machine for a source that cannot tell core types apart.
    pub fn with_one_type(&self) -> Self {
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
    pub fn sharing(
        &self,
        cpu: &Cpu,
        scope: SharedBy,
    ) -> impl Iterator<Item = &Cpu> + Clone + use<'_> {
        let (wanted, index) = (
            domain(cpu, scope),
            self.cpus.partition_point(|other| other.id < cpu.id),
        );
        let candidates = if scope == SharedBy::Cpu {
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

    pub fn has_smt(&self) -> bool {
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
        match list.iter().find(|&id| self.cpu(CpuId(id)).is_none()) {
            Some(id) => Err(Error::Usage(format!(
                "there is no CPU {id} online; the CPUs are {known}"
            ))),
            None if list.first().is_none() => Err(Error::Usage(format!(
                "no CPU is listed; the CPUs are {known}"
            ))),
            None => Ok(()),
        }
    }
}
