//! What is true of a unit on every CPU: who provides it, and what its counts are.
//!
//! A family's tables describe only the hardware that the family has. These facts also hold for the
//! operating system's units, and for a unit that only the kernel knows.

use crate::definitions::ValueUnit;

/// Who keeps a unit's counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    /// The CPU, through perf_event, kperf or its registers.
    Hardware,
    /// The kernel's own code, through perf_event.
    Kernel,
    /// The scheduler's accounts of CPU time.
    Scheduler,
    /// The kernel's accounts of the time that tasks were kept from running.
    Waits,
    /// The driver of a sensor.
    Sensor,
    /// The CPU's cache and bandwidth monitoring, through Linux's resctrl.
    Resctrl,
}

/// The facts about one unit.
#[derive(Clone, Copy, Debug)]
pub struct UnitKind {
    /// The unit's name in event specs.
    pub name: &'static str,
    pub provider: Provider,
    /// What its scaled counts are.
    pub measure: ValueUnit,
    /// It reports a level, such as a temperature. Its total is that level times the time.
    pub is_gauge: bool,
    /// Its events, if pmctop reads them itself from the operating system.
    pub events: &'static [&'static str],
    /// The configs that give a false zero, or no count at all, to one who may count only user mode.
    pub kernel_only: Configs,
    /// The configs that every Linux has.
    pub in_every_kernel: Configs,
    /// The configs whose counts are nanoseconds.
    pub in_nanoseconds: Configs,
}

/// Some of a unit's events, by their `config`.
#[derive(Clone, Copy, Debug)]
pub enum Configs {
    All,
    Listed(&'static [u64]),
}

impl Configs {
    pub fn contains(self, config: Option<u64>) -> bool {
        match self {
            Self::All => true,
            Self::Listed(listed) => config.is_some_and(|config| listed.contains(&config)),
        }
    }
}

/// Any unit that is not listed counts events in hardware.
const COUNTERS: UnitKind = UnitKind {
    name: "",
    provider: Provider::Hardware,
    measure: ValueUnit::Count,
    is_gauge: false,
    events: &[],
    kernel_only: Configs::Listed(&[]),
    in_every_kernel: Configs::Listed(&[]),
    in_nanoseconds: Configs::Listed(&[]),
};

const KINDS: &[UnitKind] = &[
    UnitKind {
        name: "os",
        provider: Provider::Scheduler,
        measure: ValueUnit::Seconds,
        events: &["busy", "user", "kernel", "idle", "iowait", "steal", "total"],
        ..COUNTERS
    },
    UnitKind {
        name: "runqueue",
        provider: Provider::Waits,
        measure: ValueUnit::Seconds,
        events: &["wait"],
        ..COUNTERS
    },
    UnitKind {
        name: "pressure",
        provider: Provider::Waits,
        measure: ValueUnit::Seconds,
        events: &["cpu_some", "memory_some", "io_some"],
        ..COUNTERS
    },
    UnitKind {
        name: "quota",
        provider: Provider::Waits,
        measure: ValueUnit::Seconds,
        events: &["throttled"],
        ..COUNTERS
    },
    UnitKind {
        name: "hwmon",
        provider: Provider::Sensor,
        measure: ValueUnit::Ratio,
        is_gauge: true,
        events: &["temperature"],
        ..COUNTERS
    },
    UnitKind {
        name: "resctrl_l3",
        provider: Provider::Resctrl,
        measure: ValueUnit::Ratio,
        is_gauge: true,
        events: &["llc_occupancy"],
        ..COUNTERS
    },
    UnitKind {
        name: "resctrl_mbm",
        provider: Provider::Resctrl,
        measure: ValueUnit::Bytes,
        events: &["mbm_total_bytes", "mbm_local_bytes"],
        ..COUNTERS
    },
    UnitKind {
        name: "thermal",
        measure: ValueUnit::Ratio,
        is_gauge: true,
        ..COUNTERS
    },
    UnitKind {
        name: "power",
        measure: ValueUnit::Joules,
        ..COUNTERS
    },
    UnitKind {
        name: "power_core",
        measure: ValueUnit::Joules,
        ..COUNTERS
    },
    UnitKind {
        name: "msr",
        // Its registers cannot leave a mode out.
        kernel_only: Configs::All,
        ..COUNTERS
    },
    UnitKind {
        name: "software",
        provider: Provider::Kernel,
        // Context switches, migrations and cgroup switches.
        kernel_only: Configs::Listed(&[3, 4, 11]),
        // Up to `PERF_COUNT_SW_EMULATION_FAULTS`, from Linux 2.6.33.
        in_every_kernel: Configs::Listed(&[0, 1, 2, 3, 4, 5, 6, 7, 8]),
        // The CPU clock and the task clock.
        in_nanoseconds: Configs::Listed(&[0, 1]),
        ..COUNTERS
    },
    UnitKind {
        name: "tracepoint",
        provider: Provider::Kernel,
        kernel_only: Configs::All,
        ..COUNTERS
    },
];

impl UnitKind {
    /// The kind of the unit with this name, which is in lower case.
    pub fn of(unit: &str) -> &'static Self {
        KINDS
            .iter()
            .find(|kind| kind.name == unit)
            .unwrap_or(&COUNTERS)
    }

    /// Whether pmctop reads it from the operating system, with no counter of any kind.
    pub fn is_system(&self) -> bool {
        matches!(
            self.provider,
            Provider::Scheduler | Provider::Waits | Provider::Sensor | Provider::Resctrl
        )
    }
}
