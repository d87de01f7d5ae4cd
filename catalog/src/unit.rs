//! Counter units: their fields, which counters take which events, and their registers.
//!
//! These are built in. `docs/adding-a-cpu.md` describes each key.

use serde::{Deserialize, Serialize};

use crate::numbers::{Config, Field, NumberList};
use crate::yaml::Entries;

/// The names of one core type of an Intel hybrid.
pub struct HybridType {
    /// As definitions and rows have it.
    pub name: &'static str,
    /// Linux's name for its counters.
    pub unit: &'static str,
    /// As Intel's `mapfile.csv` has it.
    pub role: &'static str,
}

pub const HYBRID_TYPES: [HybridType; 3] = [
    HybridType {
        name: "p",
        unit: "cpu_core",
        role: "Core",
    },
    HybridType {
        name: "e",
        unit: "cpu_atom",
        role: "Atom",
    },
    HybridType {
        name: "lp",
        unit: "cpu_lowpower",
        role: "LowPower_Atom",
    },
];

/// Who shares one instance of a counter.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum SharedBy {
    #[default]
    Cpu,
    Core,
    L3,
    Die,
    Socket,
}

/// The address of a model-specific register.
pub type Register = u32;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pmu {
    pub pmu: String,
    pub kernel: Option<String>,
    pub scope: SharedBy,
    pub boxed: bool,
    pub ports: Option<Ports>,
    pub labels: Option<BoxLabels>,
    pub format: Entries<Field>,
    pub counters: u8,
    pub counters_without_smt: Option<u8>,
    pub fixed: Vec<Fixed>,
    pub free_running: Vec<FreeRunning>,
    pub perf_metrics: bool,
    pub constraints: Vec<Constraint>,
    pub pair: Option<Pair>,
    pub filters: Vec<Filter>,
    pub defaults: Vec<Bits>,
    pub kernel_drops: u64,
    pub leaks_with_smt: Option<NumberList>,
    pub registers: Option<Registers>,
    pub readings: Entries<Reading>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fixed {
    pub counter: u8,
    pub configs: Vec<u64>,
}

/// A counter that is never programmed, and counts the same as one of the unit's events.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FreeRunning {
    pub config: u64,
    /// Its name in the kernel's `msr` unit.
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Constraint {
    pub events: NumberList,
    pub umasks: Option<NumberList>,
    pub counters: NumberList,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pair {
    pub events: NumberList,
    pub partner: u64,
    /// Those of `events` that Linux's driver leaves without a partner.
    pub kernel_misses: Option<NumberList>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Filter {
    pub events: NumberList,
    pub umasks: Option<NumberList>,
    /// The bits of `config1` that the register takes.
    pub bits: u64,
    #[serde(default)]
    pub shift: u8,
    pub choices: Vec<FilterChoice>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FilterChoice {
    pub register: Register,
    pub config: Option<u16>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bits {
    pub mask: u64,
    pub value: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Registers {
    pub select: [Register; 2],
    pub counter: [Register; 2],
    pub width: u8,
    #[serde(default = "usual_enable_bit")]
    pub enable: u8,
    pub gate: Option<Register>,
    #[serde(default)]
    pub clock: bool,
    #[serde(default)]
    pub shared_enable: bool,
    /// Full counters stop, where others wrap.
    #[serde(default)]
    pub saturates: bool,
    pub count: Option<CpuidField>,
    pub boxes: Option<Boxes>,
    #[serde(default)]
    pub setup: Vec<Setup>,
}

fn usual_enable_bit() -> u8 {
    22
}

/// A field of EBX in a CPUID leaf.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CpuidField {
    pub leaf: u32,
    pub bits: NumberList,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Boxes {
    #[serde(default)]
    pub offsets: Vec<Register>,
    pub count: Option<BoxCount>,
    /// The counters of all the boxes together. The leaf's ECX has a bit for each box, and they lie end to end.
    pub cpuid: Option<CpuidField>,
}

impl Boxes {
    /// The most boxes that an instance can have.
    pub fn most(&self) -> u32 {
        if self.cpuid.is_some() {
            u32::BITS
        } else {
            self.offsets.len() as u32
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BoxCount {
    pub register: Register,
    pub bits: NumberList,
    #[serde(default)]
    pub minus: u64,
}

/// Bits that must hold while the unit counts.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    pub register: Register,
    pub mask: u64,
    pub value: u64,
    #[serde(default)]
    pub per_box: bool,
}

/// Boxes that share one set of counters, and that the event's number tells apart.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ports {
    pub count: u32,
    /// What each port adds to the event number of the one before it.
    pub event_step: u64,
}

/// What Linux says of each box of a unit, in its `dieN` files.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BoxLabels {
    OtherEnd,
    RootBus,
}

/// A register that is only read.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reading {
    pub register: Register,
    pub bits: Option<NumberList>,
    pub scale: Option<f64>,
    pub energy_unit: Option<Register>,
    #[serde(default)]
    pub gauge: bool,
}

/// Intel's any-thread bit.
pub const ANY_THREAD: u64 = 1 << 21;
/// The config of the slots counter, which the top-down register divides up.
pub const SLOTS: u64 = 0x400;

impl Pmu {
    /// Where its boxes' registers are, if it has several.
    pub fn boxes(&self) -> Option<&Boxes> {
        self.registers.as_ref()?.boxes.as_ref()
    }

    pub fn most_boxes(&self) -> u32 {
        self.boxes().map_or(1, Boxes::most)
    }

    /// The kernel's name for the unit.
    pub fn kernel_name(&self) -> &str {
        self.kernel.as_deref().unwrap_or(&self.pmu)
    }

    pub fn field(&self, name: &str, config: &Config) -> u32 {
        self.format
            .get(name)
            .map_or(0, |field| field.get(config).try_into().unwrap_or(u32::MAX))
    }

    fn matches(&self, config: &Config, events: &NumberList, umasks: Option<&NumberList>) -> bool {
        events.contains(self.field("event", config))
            && umasks.is_none_or(|umasks| umasks.contains(self.field("umask", config)))
    }

    /// The config that counts at one port what this one counts at the first; `None` if no event has that number.
    pub fn at_port(&self, mut config: Config, port: u32) -> Option<Config> {
        let event = self.format.get("event")?;
        let number = event.get(&config) + u64::from(port) * self.ports?.event_step;
        event.set(&mut config, number).then_some(config)
    }

    /// The bits of `config` that the unit's fields cover.
    pub fn valid_bits(&self) -> u64 {
        let mut all = Config::default();
        for (_, field) in self.format.iter() {
            field.set(&mut all, u64::MAX >> (64 - field.width().clamp(1, 64)));
        }
        all[0]
    }

    pub fn counts_whole_core(&self, config: &Config) -> bool {
        self.field("any", config) == 1
    }

    /// Whether an erratum can move the event's counts to the core's other thread.
    pub fn leaks_to_sibling(&self, config: &Config) -> bool {
        self.leaks_with_smt
            .as_ref()
            .is_some_and(|events| self.matches(config, events, None))
    }

    /// The byte of Intel's top-down register that this pseudo-event stands for.
    pub fn perf_metric(&self, config: &Config) -> Option<u8> {
        let is_metric = self.perf_metrics && config[0] & !0x700 == 0x8000;
        is_metric.then_some((config[0] >> 8 & 7) as u8)
    }

    pub fn fixed_counter(&self, config: &Config) -> Option<u8> {
        let plain = if self.counts_whole_core(config) {
            config[0] & !ANY_THREAD
        } else {
            config[0]
        };
        self.fixed
            .iter()
            .find(|fixed| fixed.configs.contains(&plain))
            .map(|fixed| fixed.counter)
    }

    /// The general counters that can count this config, as bits.
    pub fn general_counters(&self, config: &Config) -> u64 {
        if !self.fixed.is_empty() && self.field("event", config) == 0 {
            return 0;
        }
        let rule = self
            .constraints
            .iter()
            .find(|rule| self.matches(config, &rule.events, rule.umasks.as_ref()));
        rule.map_or(u64::MAX, |rule| rule.counters.mask())
    }

    /// The config that the next counter must hold, for an event that takes two.
    pub fn partner(&self, config: &Config) -> Option<u64> {
        self.pair
            .as_ref()
            .filter(|pair| self.matches(config, &pair.events, None))
            .map(|pair| pair.partner)
    }

    /// Whether the event needs a partner that Linux does not give it.
    pub fn kernel_misses_partner(&self, config: &Config) -> bool {
        let missed = self
            .pair
            .as_ref()
            .and_then(|pair| pair.kernel_misses.as_ref());
        missed.is_some_and(|events| self.matches(config, events, None))
    }

    pub fn filters_of(&self, config: &Config) -> impl Iterator<Item = &Filter> {
        self.filters
            .iter()
            .filter(move |filter| self.matches(config, &filter.events, filter.umasks.as_ref()))
    }

    /// The config with its empty masks filled in, as Linux does.
    pub fn with_defaults(&self, config: u64) -> u64 {
        self.defaults
            .iter()
            .filter(|bits| config & bits.mask == 0)
            .fold(config, |all, bits| all | bits.value)
    }
}
