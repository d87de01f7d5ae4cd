//! A Mac's CPUs, from what `sysctl` and the device tree say.

use std::collections::HashMap;

use crate::topology::{Cpu, CpuId, Topology};

#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub cpus: u32,
    pub cores: u32,
    pub packages: u32,
    pub has_l3: bool,
    /// On Apple silicon, the letter of each CPU's kind of cluster. An Ultra has them die by die.
    pub clusters: HashMap<CpuId, u8>,
}

impl Shape {
    /// macOS numbers the threads of a core, and the cores of a package, one after another.
    pub fn topology(&self) -> Topology {
        let [threads, per_package] =
            [self.cores, self.packages].map(|parts| (self.cpus / parts.max(1)).max(1));
        let cpu = |id| Cpu {
            id: CpuId(id),
            online: true,
            socket: id / per_package,
            l3: self.has_l3.then_some(id / per_package),
            core: id % per_package / threads,
            first_thread: CpuId(id - id % threads),
            ..Cpu::default()
        };
        let mut topology = Topology {
            cpus: (0..self.cpus).map(cpu).collect(),
            core_types: Vec::new(),
        };
        topology.assign_core_types(|cpu| match self.clusters.get(&cpu) {
            None => "cpu",
            Some(b'P') => "cpu_core",
            Some(b'E') => "cpu_atom",
            Some(_) => "m",
        });
        topology
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ultra_has_efficiency_cores_on_each_die() {
        let letters = "EEPPPPPPPPEEPPPPPPPP";
        let clusters = (0..).map(CpuId).zip(letters.bytes()).collect();
        let Topology { cpus, core_types } = Shape {
            cpus: 20,
            cores: 20,
            packages: 1,
            has_l3: false,
            clusters,
        }
        .topology();
        let found: String = cpus
            .iter()
            .map(|cpu| core_types[cpu.core_type].name.to_uppercase())
            .collect();
        assert_eq!(found, letters);
        assert!(
            cpus.iter()
                .all(|cpu| cpu.first_thread == cpu.id && cpu.l3.is_none())
        );
    }

    #[test]
    fn an_intel_mac_has_its_threads_side_by_side() {
        let shape = Shape {
            cpus: 8,
            cores: 4,
            packages: 2,
            has_l3: true,
            ..Shape::default()
        };
        let cpu = &shape.topology().cpus[7];
        assert_eq!(
            (cpu.socket, cpu.l3, cpu.core, cpu.first_thread),
            (1, Some(1), 1, CpuId(6))
        );
    }
}
