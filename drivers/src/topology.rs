//! Which CPUs there are, and what they share.

use std::collections::{BTreeSet, HashMap};
use std::{fmt, io};

use pmctop_catalog::numbers::NumberList;
use pmctop_catalog::unit::HYBRID_TYPES;

use crate::kernel_units::DEVICES;
use crate::sysfs::Sysfs;

/// The operating system's number for a logical CPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CpuId(pub u32);

impl fmt::Display for CpuId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A logical CPU. Its ids are the operating system's own, unless two L3s of a socket have the same.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cpu {
    pub id: CpuId,
    pub online: bool,
    pub socket: u32,
    pub die: u32,
    pub node: u32,
    pub l3: Option<u32>,
    /// Core ids repeat from socket to socket; `first_thread` tells cores apart.
    pub core: u32,
    pub first_thread: CpuId,
    /// An index into [`Topology::core_types`].
    pub core_type: usize,
}

/// One kind of core. A hybrid has several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CoreType {
    /// `all`; on an Intel hybrid `p`, `e` or `lp`; on other hybrids, the name of the unit.
    pub name: String,
    /// The kernel's name for the counters of these cores.
    pub unit: String,
}

impl CoreType {
    pub fn of_unit(unit: &str) -> Self {
        let hybrid = HYBRID_TYPES.iter().find(|known| known.unit == unit);
        let name = hybrid.map_or(if unit == "cpu" { "all" } else { unit }, |known| known.name);
        Self {
            name: name.to_owned(),
            unit: unit.to_owned(),
        }
    }
}

/// A machine's logical CPUs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Topology {
    /// Sorted by id.
    pub cpus: Vec<Cpu>,
    pub core_types: Vec<CoreType>,
}

impl Topology {
    /// Gives each CPU the core type of the unit that `unit_of` names. Performance cores come first.
    pub fn assign_core_types<'a>(&mut self, unit_of: impl Fn(CpuId) -> &'a str) {
        let units: Vec<_> = self.cpus.iter().map(|cpu| unit_of(cpu.id)).collect();
        let mut distinct = units.clone();
        distinct.sort_unstable_by_key(|&unit| (unit != "cpu_core", unit));
        distinct.dedup();
        for (cpu, unit) in self.cpus.iter_mut().zip(units) {
            cpu.core_type = distinct
                .iter()
                .position(|&known| known == unit)
                .unwrap_or(0);
        }
        self.core_types = distinct.into_iter().map(CoreType::of_unit).collect();
    }

    /// Makes each die one of AMD's nodes, which share out a package's L3s. With no count, each L3 is one.
    ///
    /// What a system calls a die is the node, the chiplet or the whole package, by its version.
    pub fn make_dies_of_nodes(&mut self, nodes: Option<u32>) {
        let mut l3s: HashMap<u32, BTreeSet<_>> = HashMap::new();
        for cpu in &self.cpus {
            l3s.entry(cpu.socket).or_default().insert(cpu.l3);
        }
        for cpu in &mut self.cpus {
            let own = &l3s[&cpu.socket];
            let before = own.range(..cpu.l3).count() as u32;
            let all = own.len() as u32;
            cpu.die = before * nodes.unwrap_or(all) / all;
        }
    }

    /// Finds the core types of an Intel hybrid by asking each CPU, for when the system does not say.
    pub fn ask_each_core(
        &mut self,
        run_on: impl Fn(CpuId, fn() -> &'static str) -> Option<&'static str>,
    ) {
        let answers: HashMap<_, _> = self
            .cpus
            .iter()
            .filter_map(|cpu| Some((cpu.id, run_on(cpu.id, crate::cpuid::hybrid_unit)?)))
            .collect();
        let has_two_small = answers.values().any(|&unit| unit == "cpu_atom");
        self.assign_core_types(|cpu| match answers.get(&cpu) {
            Some(&"cpu_lowpower") if !has_two_small => "cpu_atom",
            Some(unit) => unit,
            // No family has this type, so nothing is counted on a core that could not be asked.
            None => "unknown",
        });
    }
}

const CPUS: &str = "sys/devices/system/cpu";

/// An L3 as `/sys` describes it.
#[derive(Clone, Copy)]
struct L3 {
    id: u32,
    /// The first of the CPUs that share it.
    first_cpu: u32,
}

/// Reads the online CPUs from Linux's `/sys`.
pub fn from_sysfs(sysfs: &Sysfs) -> io::Result<Topology> {
    let online = sysfs
        .online_cpus()
        .filter(|list| list.first().is_some())
        .ok_or_else(|| {
            io::Error::other(format!(
                "cannot read {}; mount sysfs",
                sysfs.path(CPUS).join("online").display()
            ))
        })?;
    let nodes = members(sysfs, "sys/devices/system/node", "node", "cpulist");
    // Threads of one core, and cores of one L3, give the same answers: read them once.
    let mut cores: HashMap<u32, Cpu> = HashMap::new();
    let mut l3s: HashMap<u32, L3> = HashMap::new();
    let mut cpus = Vec::new();
    for id in online.iter() {
        let core = match cores.remove(&id) {
            Some(core) => core,
            None => {
                let core = read_core(sysfs, id, &nodes, &mut l3s);
                let siblings = format!("{CPUS}/cpu{id}/topology/thread_siblings_list");
                for thread in sysfs
                    .value::<NumberList>(siblings)
                    .unwrap_or_default()
                    .iter()
                {
                    cores.insert(thread, core.clone());
                }
                core
            }
        };
        cpus.push(Cpu {
            id: CpuId(id),
            ..core
        });
    }
    tell_l3s_apart(&mut cpus, &l3s);
    let mut topology = Topology {
        cpus,
        core_types: Vec::new(),
    };
    let has_one_type = sysfs.path(DEVICES).join("cpu").exists();
    let units = if has_one_type {
        Vec::new()
    } else {
        members(sysfs, DEVICES, "", "cpus")
    };
    topology.assign_core_types(|cpu| {
        units
            .iter()
            .find(|(_, cpus)| cpus.contains(cpu.0))
            .map_or("cpu", |(unit, _)| unit)
    });
    Ok(topology)
}

/// What all threads of a core have in common, read from its first. `l3s` has the L3 of each CPU seen so far.
fn read_core(
    sysfs: &Sysfs,
    id: u32,
    nodes: &[(String, NumberList)],
    l3s: &mut HashMap<u32, L3>,
) -> Cpu {
    let number = |file| sysfs.value::<u32>(format!("{CPUS}/cpu{id}/topology/{file}"));
    let node = nodes
        .iter()
        .find(|(_, cpus)| cpus.contains(id))
        .and_then(|(name, _)| name.strip_prefix("node")?.parse().ok());
    let l3 = l3s.get(&id).copied().or_else(|| find_l3(sysfs, id, l3s));
    Cpu {
        online: true,
        socket: number("physical_package_id").unwrap_or(0),
        die: number("die_id").unwrap_or(0),
        node: node.unwrap_or(0),
        l3: l3.map(|l3| l3.id),
        core: number("core_id").unwrap_or(id),
        first_thread: CpuId(id),
        ..Cpu::default()
    }
}

/// Each child of `folder` whose name starts with `prefix`, and that has a list of CPUs in `file`.
fn members(sysfs: &Sysfs, folder: &str, prefix: &str, file: &str) -> Vec<(String, NumberList)> {
    let with_cpus = |name| Some((sysfs.value(format!("{folder}/{name}/{file}"))?, name));
    sysfs
        .list(folder)
        .into_iter()
        .filter(|name| name.starts_with(prefix))
        .filter_map(with_cpus)
        .map(|(cpus, name)| (name, cpus))
        .collect()
}

fn find_l3(sysfs: &Sysfs, cpu: u32, known: &mut HashMap<u32, L3>) -> Option<L3> {
    let mut caches = [3, 2, 4]
        .into_iter()
        .map(|index| format!("{CPUS}/cpu{cpu}/cache/index{index}"));
    let cache = caches.find(|cache| sysfs.value(format!("{cache}/level")) == Some(3))?;
    let sharers: NumberList = sysfs.value(format!("{cache}/shared_cpu_list"))?;
    let l3 = L3 {
        id: sysfs.value(format!("{cache}/id")).unwrap_or(cpu),
        first_cpu: sharers.first().unwrap_or(cpu),
    };
    known.extend(sharers.iter().chain([cpu]).map(|sharer| (sharer, l3)));
    Some(l3)
}

/// Numbers all L3s anew, in the order of their CPUs, if the system gives one id to two in a socket.
fn tell_l3s_apart(cpus: &mut [Cpu], l3s: &HashMap<u32, L3>) {
    let mut owners = HashMap::new();
    let mut first_cpus = BTreeSet::new();
    let mut has_clash = false;
    for cpu in cpus.iter() {
        if let Some(l3) = l3s.get(&cpu.first_thread.0) {
            let owner = *owners.entry((cpu.socket, l3.id)).or_insert(l3.first_cpu);
            has_clash |= owner != l3.first_cpu;
            first_cpus.insert(l3.first_cpu);
        }
    }
    if has_clash {
        for cpu in cpus {
            let l3 = l3s.get(&cpu.first_thread.0);
            cpu.l3 = l3.map(|l3| first_cpus.range(..l3.first_cpu).count() as u32);
        }
    }
}
