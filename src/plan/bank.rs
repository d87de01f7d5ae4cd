//! What a source tells the planner: which counters it has, where, and which are free.

use std::collections::HashSet;
use std::sync::Arc;

use pmctop_catalog::unit::{Register, Scope, Unit};
use serde::{Deserialize, Serialize};

use crate::machine::{Cpu, CpuId, Machine, domain};

/// The part of a source that reads a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    Perf,
    /// Counters that we program through registers.
    Counters,
    /// Registers that are only read.
    Readings,
    Os,
    Sensors,
    Simulated,
    Kperf,
}

/// One place where a group counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// The CPU that reads it; none for a task, which may run anywhere.
    pub cpu: Option<CpuId>,
    pub box_number: Option<u32>,
    /// The widest scope in which no other site comes before it.
    pub first_of: Scope,
}

impl Site {
    pub const TASK: Self = Self { cpu: None, box_number: None, first_of: Scope::Cpu };
}

/// A site for each instance of `scope` that holds one of `cpus`, read on one of its online CPUs.
pub fn sites<'a>(machine: &Machine, cpus: impl Iterator<Item = &'a Cpu>, scope: Scope) -> Vec<Site> {
    const WIDEST_FIRST: [Scope; 4] = [Scope::Socket, Scope::Die, Scope::L3, Scope::Core];
    let (mut instances, mut led) = (HashSet::new(), HashSet::new());
    let firsts = cpus.filter(|cpu| instances.insert(domain(cpu, scope)));
    let site = |cpu: &Cpu| {
        let reader = machine.sharing(cpu, scope).find(|cpu| cpu.online).unwrap_or(cpu);
        let leads = WIDEST_FIRST
            .into_iter()
            .filter(|&wider| reader.online && led.insert((wider, domain(reader, wider))));
        Site { cpu: Some(reader.id), box_number: None, first_of: leads.fold(scope, Scope::max) }
    };
    firsts.map(site).collect()
}

/// The counters of a unit that nobody else holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Free {
    /// As bits.
    pub general: u64,
    pub fixed: u64,
    /// Filter registers that someone else's events rely on.
    pub busy_filters: Vec<Register>,
    /// The most general counters, and the most events, that the kernel has been seen to run at once.
    pub most_general: usize,
    pub most_events: usize,
}

impl Free {
    /// All of a unit's counters on this machine. A virtual machine may have fewer than the tables say.
    pub fn all(unit: &Unit, machine: &Machine) -> Self {
        let identity = &machine.identity;
        let mut count = unit.counters;
        let mut fixed = unit.fixed.iter().fold(0, |mask, fixed| mask | 1 << fixed.counter);
        // On a hybrid the leaf gives only what every core type has.
        let perfmon = identity.perfmon().filter(|perfmon| perfmon.version > 0 && unit.pmu == super::CORE);
        if let Some(perfmon) = perfmon.filter(|_| !identity.is_hybrid() || identity.hypervisor) {
            count = unit.counters_without_smt.unwrap_or(count).min(perfmon.general);
            fixed &= perfmon.fixed;
        }
        if let Some(field) = unit.registers.as_ref().and_then(|registers| registers.count.as_ref()) {
            let reported = field.bits.extract(identity.leaf(field.leaf)[1].into());
            count = if reported > 0 { u64::from(count).min(reported) as u8 } else { count };
        }
        let general = (1u64 << count.min(63)) - 1;
        Self { general, fixed, busy_filters: Vec::new(), most_general: usize::MAX, most_events: usize::MAX }
    }
}

/// Knows which events can count at once, where our tables do not.
pub trait Arbiter: std::fmt::Debug + Send + Sync {
    fn fits(&self, events: &[&super::Event]) -> bool;
}

/// Counters whose events can be grouped. A unit with no `counters` takes any number of events.
#[derive(Clone, Debug)]
pub struct Bank {
    pub route: Route,
    pub unit: Unit,
    pub core_type: Option<usize>,
    pub sites: Vec<Site>,
    pub free: Free,
    pub arbiter: Option<Arc<dyn Arbiter>>,
}

impl Bank {
    /// A bank with all of its counters free.
    pub fn new(
        route: Route,
        unit: Unit,
        machine: &Machine,
        core_type: Option<usize>,
        sites: Vec<Site>,
    ) -> Self {
        Self { route, free: Free::all(&unit, machine), unit, core_type, sites, arbiter: None }
    }
}

/// Where a source would count an event.
#[derive(Clone, Debug)]
pub struct Offer {
    pub bank: Arc<Bank>,
    /// What one count is in base units.
    pub scale: f64,
}
