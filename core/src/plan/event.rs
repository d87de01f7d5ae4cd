//! An event whose name has been looked up.

use pmctop_catalog::family::CpuModel;
use pmctop_catalog::numbers::Config;
use pmctop_catalog::spec::{Exclusions, Privilege};
use pmctop_catalog::unit::{Pmu, Reading, SharedBy};
use pmctop_catalog::unit_kind::UnitKind;

/// The name of a core's own unit in event specs.
pub const CORE: &str = "cpu";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Event {
    /// Its unit's name in event specs, without a box number.
    pub unit: String,
    /// For an event of a core, the core's type.
    pub core_type: Option<usize>,
    pub only_box: Option<u32>,
    /// Its name within the unit, as in `power/energy-pkg/`.
    pub named: Option<String>,
    /// As perf_event takes it. A named event has one only if the kernel knows the name.
    pub config: Option<Config>,
    /// What the kernel says that one count of a named event is, in base units.
    pub kernel_scale: Option<f64>,
    /// That scale makes bytes of its counts.
    pub is_in_bytes: bool,
    pub privilege: Privilege,
    pub exclusions: Exclusions,
    /// The general counters that its definition allows, as bits.
    pub counters: Option<u64>,
    /// Who shares the count, where that is wider than its unit.
    pub scope: Option<SharedBy>,
    pub uncertain: bool,
}

impl Event {
    /// Who provides its unit, and what that measures.
    pub fn kind(&self) -> &'static UnitKind {
        UnitKind::of(&self.unit)
    }

    /// Whether one counter can serve both.
    pub fn counts_same_as(&self, other: &Self) -> bool {
        let is_same_selector = match (&self.named, &other.named) {
            (None, None) => self.config == other.config,
            (own, others) => own == others,
        };
        is_same_selector
            && self.core_type == other.core_type
            && self.only_box == other.only_box
            && self.privilege == other.privilege
            && self.exclusions == other.exclusions
            && self.scope == other.scope
            && self.unit == other.unit
    }

    /// Whether `config` is in the unit's own fields, and not one of the kernel's generic numbers.
    pub(crate) fn is_raw(&self) -> bool {
        self.core_type.is_none() || self.unit == CORE
    }

    /// Its unit in the family's tables. `core_type` names its core type.
    pub fn unit_in<'a>(&self, hardware: &'a CpuModel, core_type: &str) -> Option<&'a Pmu> {
        let pmu = if self.core_type.is_some() {
            CORE
        } else {
            &self.unit
        };
        let (units, _) = hardware.units_named(pmu, core_type);
        let has_it = units.iter().find(|unit| self.reading_in(unit).is_some());
        has_it.or(units.first()).copied()
    }

    /// The register that holds it, if it needs no programming.
    pub(crate) fn reading_in<'a>(&self, unit: &'a Pmu) -> Option<&'a Reading> {
        unit.readings.get(self.named.as_deref()?)
    }
}

impl std::fmt::Display for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.named, self.config) {
            (Some(name), _) => write!(f, "{}/{name}/", self.unit),
            (None, Some([config, 0, _])) => write!(f, "{}/config={config:#x}/", self.unit),
            (None, Some([config, extra, _])) => {
                write!(f, "{}/config={config:#x},config1={extra:#x}/", self.unit)
            }
            (None, None) => f.write_str(&self.unit),
        }
    }
}
