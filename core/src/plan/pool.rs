//! What a source tells the planner: which counters it has, where, and which are free.

use std::collections::HashSet;
use std::sync::Arc;

use pmctop_catalog::spec::{Exclusions, Privilege};
use pmctop_catalog::unit::{Pmu, Register, SharedBy};
use serde::{Deserialize, Serialize};

use super::assign::{Assignment, Counter};
use crate::machine::{Cpu, CpuId, Machine, domain};

/// The part of a source that reads a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BackendId {
    Perf,
    /// Counters that we program through registers.
    #[serde(rename = "counters")]
    MsrCounters,
    /// Registers that are only read.
    #[serde(rename = "readings")]
    ReadOnlyMsrs,
    Os,
    /// The scheduler's account of one command.
    CommandTimes,
    Waits,
    Sensors,
    Resctrl,
    Simulated,
    Kperf,
    /// Nobody: its events are known to stay at 0, so it is not opened.
    Dead,
}

/// One place where a group counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PmuInstance {
    /// The CPU that reads it; none for a task, which may run anywhere.
    pub cpu: Option<CpuId>,
    pub box_number: Option<u32>,
    /// The widest scope of which this is the first instance. An event that all CPUs of a core or socket
    /// would see alike is counted only on the instance that represents that core or socket.
    pub represents: SharedBy,
}

impl PmuInstance {
    pub const TASK: Self = Self {
        cpu: None,
        box_number: None,
        represents: SharedBy::Cpu,
    };
}

/// An instance for each domain of `scope` that holds one of `cpus`, read on one of its online CPUs.
pub fn instances<'a>(
    machine: &Machine,
    cpus: impl Iterator<Item = &'a Cpu>,
    scope: SharedBy,
) -> Vec<PmuInstance> {
    const WIDEST_FIRST: [SharedBy; 4] = [
        SharedBy::Socket,
        SharedBy::Die,
        SharedBy::L3,
        SharedBy::Core,
    ];
    let mut seen = HashSet::new();
    let mut represented = HashSet::new();
    let mut instances = Vec::new();
    for cpu in cpus {
        if !seen.insert(domain(cpu, scope)) {
            continue;
        }
        let reader = machine
            .sharing(cpu, scope)
            .find(|cpu| cpu.online)
            .unwrap_or(cpu);
        let mut represents = scope;
        for wider in WIDEST_FIRST {
            if reader.online && represented.insert((wider, domain(reader, wider))) {
                represents = represents.max(wider);
            }
        }
        instances.push(PmuInstance {
            cpu: Some(reader.id),
            box_number: None,
            represents,
        });
    }
    instances
}

/// The counters of a unit that nobody else holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FreeCounters {
    /// The general counters, as bits.
    pub general: u64,
    /// The fixed counters, as bits.
    pub fixed: u64,
    /// Filter registers that someone else's events rely on.
    pub busy_filters: Vec<Register>,
    /// The most general counters, and the most events, that the kernel lets one group have.
    pub max_general: usize,
    pub max_events: usize,
}

impl FreeCounters {
    /// All of a unit's counters on this machine. A virtual machine may have fewer than the tables say.
    pub fn all(unit: &Pmu, machine: &Machine) -> Self {
        let identity = &machine.identity;
        let mut count = unit.counters;
        let mut fixed = unit
            .fixed
            .iter()
            .fold(0, |mask, fixed| mask | 1 << fixed.counter);
        // On a hybrid the leaf gives only what every core type has.
        let perfmon = identity
            .perfmon()
            .filter(|perfmon| perfmon.version > 0 && unit.pmu == super::CORE);
        if let Some(perfmon) = perfmon
            && (!identity.is_hybrid() || identity.hypervisor)
        {
            count = unit
                .counters_without_smt
                .unwrap_or(count)
                .min(perfmon.general);
            fixed &= perfmon.fixed;
        }
        if let Some(field) = unit
            .registers
            .as_ref()
            .and_then(|registers| registers.count.as_ref())
        {
            let reported = field.bits.extract(identity.leaf(field.leaf)[1].into());
            count = if reported > 0 {
                u64::from(count).min(reported) as u8
            } else {
                count
            };
        }
        let general = (1u64 << count.min(63)) - 1;
        Self {
            general,
            fixed,
            busy_filters: Vec::new(),
            max_general: usize::MAX,
            max_events: usize::MAX,
        }
    }

    /// Marks the counter that Linux's NMI watchdog takes as free or held. It counts cycles: on the fixed
    /// counter for them where there is one, and else on the first general counter.
    pub(crate) fn set_watchdogs_counter(&mut self, unit: &Pmu, is_free: bool) {
        const FIXED_CYCLES: u64 = 0b10;
        const FIRST_GENERAL: u64 = 0b01;
        match (unit.fixed.is_empty(), is_free) {
            (true, true) => self.general |= FIRST_GENERAL,
            (true, false) => self.general &= !FIRST_GENERAL,
            (false, true) => self.fixed |= FIXED_CYCLES,
            (false, false) => self.fixed &= !FIXED_CYCLES,
        }
    }
}

/// How many counters a group takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroupSize {
    pub general: usize,
    /// General and fixed counters together.
    pub counters: usize,
}

impl GroupSize {
    pub const ANY: Self = Self {
        general: usize::MAX,
        counters: usize::MAX,
    };

    pub fn of(assignments: &[Assignment]) -> Self {
        let mut size = Self {
            general: 0,
            counters: 0,
        };
        for assignment in assignments {
            match assignment.counter {
                Counter::General(_) => {
                    size.general += 1;
                    size.counters += 1;
                }
                Counter::Fixed(_) | Counter::Any => size.counters += 1,
                Counter::Topdown(_) => {}
            }
        }
        size
    }

    pub(crate) fn is_within(self, limit: Self) -> bool {
        self.general <= limit.general && self.counters <= limit.counters
    }
}

/// Knows which events can count at once, where our tables do not.
pub trait Arbiter: std::fmt::Debug + Send + Sync {
    fn fits(&self, events: &[&super::Event]) -> bool;
}

/// Counters whose events can be grouped. A unit with no `counters` takes any number of events.
#[derive(Clone, Debug)]
pub struct CounterPool {
    pub backend_id: BackendId,
    pub unit: Pmu,
    pub core_type: Option<usize>,
    pub instances: Vec<PmuInstance>,
    /// The counters that the source could use if nobody else held any.
    pub present: FreeCounters,
    pub free: FreeCounters,
    /// What has been seen to run beside other programs' events. Only what cannot be split exceeds it.
    pub preferred_size: GroupSize,
    pub arbiter: Option<Arc<dyn Arbiter>>,
    /// The configs of the events that the source can also count with no counter. It then follows a
    /// group's [`Seating`](super::Seating).
    pub free_running: Vec<u64>,
}

impl CounterPool {
    /// A pool with all of its counters free.
    pub fn new(
        backend_id: BackendId,
        unit: Pmu,
        machine: &Machine,
        core_type: Option<usize>,
        instances: Vec<PmuInstance>,
    ) -> Self {
        let present = FreeCounters::all(&unit, machine);
        Self {
            backend_id,
            free: present.clone(),
            present,
            unit,
            core_type,
            instances,
            preferred_size: GroupSize::ANY,
            arbiter: None,
            free_running: Vec::new(),
        }
    }

    /// Whether a free-running counter can count the event. It has no filters, and counts in all modes.
    pub(crate) fn runs_free(&self, event: &super::Event) -> bool {
        let is_plain = |&config: &u64| event.config == Some([config, 0, 0]);
        event.is_raw()
            && event.privilege == Privilege::Both
            && event.exclusions == Exclusions::NONE
            && self.free_running.iter().any(is_plain)
    }
}

/// Where a source would count an event.
#[derive(Clone, Debug)]
pub struct Offer {
    pub pool: Arc<CounterPool>,
    /// What one count is in base units.
    pub scale: f64,
}
