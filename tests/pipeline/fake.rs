//! A fake `/sys`, and a perf_event whose rates are scripted.

use std::sync::Arc;

use pmctop_catalog::family::Vendor;
use pmctop_catalog::numbers::NumberList;
use pmctop_core::catalog::Catalog;
use pmctop_core::machine::{Identity, Machine};
use pmctop_core::source::{Clock, Host};
use pmctop_drivers::perf::{GroupReading, Perf, PerfEvent, PerfGroup, PerfTarget, Refusal};
use pmctop_drivers::sysfs::Sysfs;

use crate::Run;

/// Where a CPU sits.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub id: u32,
    pub socket: u32,
    pub node: u32,
    pub l3: u32,
    pub core: u32,
}

pub struct Tree(tempfile::TempDir);

impl Tree {
    pub fn new(cpus: &[Place]) -> Self {
        let tree = Self(tempfile::tempdir().unwrap());
        let list = |is_in: &dyn Fn(&Place) -> bool| {
            let mut ids: Vec<_> = cpus
                .iter()
                .filter(|cpu| is_in(cpu))
                .map(|cpu| cpu.id)
                .collect();
            ids.sort_unstable();
            ids.into_iter().collect::<NumberList>()
        };
        tree.write("sys/devices/system/cpu/online", list(&|_| true));
        tree.write("proc/stat", "cpu 0\n");
        for cpu in cpus {
            let folder = format!("sys/devices/system/cpu/cpu{}", cpu.id);
            tree.write(
                &format!("{folder}/topology/physical_package_id"),
                cpu.socket,
            );
            tree.write(&format!("{folder}/topology/core_id"), cpu.core);
            tree.write(
                &format!("{folder}/topology/thread_siblings_list"),
                list(&|other| (other.socket, other.core) == (cpu.socket, cpu.core)),
            );
            tree.write(&format!("{folder}/cache/index3/level"), 3);
            tree.write(&format!("{folder}/cache/index3/id"), cpu.l3);
            tree.write(
                &format!("{folder}/cache/index3/shared_cpu_list"),
                list(&|other| other.l3 == cpu.l3),
            );
            tree.write(
                &format!("sys/devices/system/node/node{}/cpulist", cpu.node),
                list(&|other| other.node == cpu.node),
            );
        }
        tree
    }

    pub fn write(&self, path: &str, text: impl std::fmt::Display) {
        let path = self.0.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, format!("{text}\n")).unwrap();
    }

    pub fn unit(&self, name: &str, number: u32, files: &[(&str, &str)]) {
        self.write(&format!("sys/bus/event_source/devices/{name}/type"), number);
        files.iter().for_each(|(file, text)| {
            self.write(&format!("sys/bus/event_source/devices/{name}/{file}"), text)
        });
    }

    pub fn sysfs(&self) -> Sysfs {
        Sysfs::at(self.0.path())
    }

    pub fn machine(&self, identity: Identity) -> Machine {
        Machine::with_identity(&self.sysfs(), identity).unwrap()
    }

    /// A source on this tree. `rate` gives the counts a second of a unit's number and config, on a CPU.
    pub fn run(&self, (vendor, family, model): (Vendor, u32, u32), rate: Rate) -> Run {
        let (identity, clock) = (
            Identity {
                vendor,
                family,
                model,
                ..Identity::default()
            },
            Clock::stepped(),
        );
        let catalog = Catalog::for_cpu(&identity);
        let perf = Arc::new(Scripted {
            clock: clock.clone(),
            rate,
            halves: (family, model) == (6, 0x3c),
        });
        Run::on(
            Host::new(self.machine(identity), self.sysfs(), Some(perf), clock),
            catalog,
        )
    }
}

type Rate = fn(u32, u64, u32) -> u64;

struct Scripted {
    clock: Clock,
    rate: Rate,
    halves: bool,
}

struct Group {
    clock: Clock,
    rates: Vec<u64>,
    counts: Vec<u64>,
    reads: u64,
    is_starved: bool,
}

impl Perf for Scripted {
    fn open(
        &self,
        events: &[PerfEvent],
        target: &PerfTarget,
    ) -> Result<Box<dyn PerfGroup>, Refusal> {
        let PerfTarget::Cpu(cpu) = target else {
            panic!("only CPUs are scripted")
        };
        // As Linux halves the counters beside event 0xd1, on Haswell with SMT.
        let is_starved =
            self.halves && events.len() > 2 && events.iter().any(|event| event.config[0] == 0x1d1);
        let rates = events
            .iter()
            .map(|event| (self.rate)(event.unit, event.config[0], cpu.0))
            .collect();
        Ok(Box::new(Group {
            clock: self.clock.clone(),
            rates,
            counts: Vec::new(),
            reads: 0,
            is_starved,
        }))
    }
}

impl PerfGroup for Group {
    fn read(&mut self) -> std::io::Result<GroupReading<'_>> {
        let millis = self.clock.now() / 1_000_000;
        self.counts = self.rates.iter().map(|rate| rate * millis / 1000).collect();
        // The kernel's clock never stands still between two reads.
        self.reads += 1;
        let time = self.clock.now() + self.reads;
        Ok(GroupReading {
            enabled: time,
            running: if self.is_starved { 0 } else { time },
            counts: &self.counts,
        })
    }
}
