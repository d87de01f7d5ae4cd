//! Families: which CPU models have which units.

use serde::{Deserialize, Serialize};

use crate::name::same;
use crate::numbers::NumberList;
use crate::unit::Pmu;
use crate::yaml::Entries;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Vendor {
    Intel,
    Amd,
    Arm,
    Apple,
    Hygon,
    /// In a family, every vendor; of a CPU, one that is not listed.
    #[default]
    Any,
}

impl Vendor {
    pub const NAMED: [Self; 5] = [Self::Intel, Self::Amd, Self::Arm, Self::Apple, Self::Hygon];

    pub fn name(self) -> &'static str {
        match self {
            Self::Intel => "intel",
            Self::Amd => "amd",
            Self::Arm => "arm",
            Self::Apple => "apple",
            Self::Hygon => "hygon",
            Self::Any => "any",
        }
    }

    /// The text that CPUID gives for an x86 vendor.
    pub fn cpuid_text(self) -> Option<&'static str> {
        match self {
            Self::Intel => Some("GenuineIntel"),
            Self::Amd => Some("AuthenticAMD"),
            Self::Hygon => Some("HygonGenuine"),
            Self::Arm | Self::Apple | Self::Any => None,
        }
    }
}

/// A family's file, `metrics/VENDOR/NAME.yaml`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Family {
    pub title: String,
    pub cpus: Vec<Models>,
    /// Emulators give these old model numbers to CPUs that they make up, so a guest or a 64-bit CPU is not of the family.
    pub predates_x86_64: bool,
    /// The unit of each core type.
    pub cores: Entries<String>,
    pub units: Vec<String>,
    /// Definition files and folders in the vendor's folder, for `all` of the family, a core type or a variant.
    pub include: Entries<Vec<String>>,
    pub tables: Entries<String>,
    /// libpfm4's name for each core type.
    pub libpfm4: Entries<String>,
    pub checked: String,
    pub demo: DemoShape,
}

/// Some of a family's CPUs. With no `family` number, it is the fallback for the vendor.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Models {
    pub vendor: Vendor,
    pub family: Option<u32>,
    pub models: Option<NumberList>,
    pub steppings: Option<NumberList>,
    pub variant: Option<String>,
    pub units: Vec<String>,
    /// The sockets of its demo machine, where they are not the family's.
    pub demo_sockets: Option<u32>,
}

/// One CPU, as CPUID numbers it. For Arm, these are MIDR's implementer, part, and variant and revision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Model {
    pub vendor: Vendor,
    pub family: u32,
    pub model: u32,
    pub stepping: u32,
}

impl Models {
    /// The one that stands for all of them where there is no such CPU at hand.
    pub fn first(&self) -> Model {
        let model = self
            .models
            .as_ref()
            .and_then(NumberList::first)
            .unwrap_or(0);
        Model {
            vendor: self.vendor,
            family: self.family.unwrap_or(0),
            model,
            stepping: self
                .steppings
                .as_ref()
                .and_then(NumberList::first)
                .unwrap_or(0),
        }
    }

    /// How closely these fit a CPU, if they do: more is closer.
    pub fn fit(&self, cpu: Model) -> Option<u8> {
        let allows = |list: &Option<NumberList>, number| {
            list.as_ref().is_none_or(|list| list.contains(number))
        };
        let fits = (self.vendor == cpu.vendor || self.vendor == Vendor::Any)
            && self.family.is_none_or(|wanted| wanted == cpu.family)
            && allows(&self.models, cpu.model)
            && allows(&self.steppings, cpu.stepping);
        if !fits {
            return None;
        }
        let named = [
            self.vendor != Vendor::Any,
            self.family.is_some(),
            self.models.is_some(),
        ];
        Some(named.into_iter().map(u8::from).sum())
    }

    pub fn is_variant(&self, name: &str) -> bool {
        self.variant.as_ref().is_some_and(|own| same(own, name))
    }
}

/// The machine that `--demo` simulates.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DemoShape {
    pub sockets: u32,
    pub cores: u32,
    pub threads: u32,
    pub small_cores: u32,
    pub cores_per_l3: Option<u32>,
    pub boxes: Option<u32>,
}

impl Default for DemoShape {
    fn default() -> Self {
        Self {
            sockets: 1,
            cores: 4,
            threads: 1,
            small_cores: 0,
            cores_per_l3: None,
            boxes: None,
        }
    }
}

/// One CPU model's family, with its units written out.
#[derive(Clone, Debug, Default)]
pub struct CpuModel {
    pub name: String,
    pub family: Family,
    pub models: Models,
    /// Each core type's name and unit.
    pub cores: Vec<(String, Pmu)>,
    pub units: Vec<Pmu>,
}

impl CpuModel {
    /// The family's name, and its variant's if it has one.
    pub fn full_name(&self) -> String {
        self.models.variant.as_ref().map_or_else(
            || self.name.clone(),
            |variant| format!("{}/{variant}", self.name),
        )
    }

    /// Whether the tables know this model, and not just its vendor.
    pub fn is_exact(&self) -> bool {
        self.models.family.is_some()
    }

    /// The unit of a core type. A hybrid with one type turned off shows as its first.
    pub fn core(&self, core_type: &str) -> Option<&(String, Pmu)> {
        self.cores
            .iter()
            .find(|(name, _)| name == core_type)
            .or(self.cores.first())
    }

    /// The units that `pmu` names in a spec, and the box if it names one, as `uncore_cbox_2` does.
    pub fn units_named<'a>(&'a self, pmu: &str, core_type: &str) -> (Vec<&'a Pmu>, Option<u32>) {
        if same(pmu, "cpu") {
            let core = self.core(core_type).map(|(_, unit)| unit);
            return (Vec::from_iter(core), None);
        }
        let named = |pmu: &str| -> Vec<_> {
            self.units
                .iter()
                .filter(|unit| same(&unit.pmu, pmu))
                .collect()
        };
        let whole = named(pmu);
        if whole.is_empty()
            && let Some((stem, number)) = pmu.rsplit_once('_')
            && let Ok(number) = number.parse()
            && named(stem).iter().any(|unit| unit.boxed)
        {
            return (named(stem), Some(number));
        }
        (whole, None)
    }

    /// How closely a file's `families` fit one core type, or any if `None`. It is 0 for a file that
    /// is for every CPU, 1 for the vendor, 2 for the family, and 3 for a variant or core type.
    pub fn rank<S: AsRef<str>>(
        &self,
        families: impl IntoIterator<Item = S>,
        core_type: Option<&str>,
    ) -> Option<u8> {
        let mut families = families.into_iter().peekable();
        if families.peek().is_none() {
            return Some(0);
        }
        families
            .filter_map(|selector| self.rank_of(selector.as_ref(), core_type))
            .max()
    }

    fn rank_of(&self, selector: &str, core_type: Option<&str>) -> Option<u8> {
        match selector.split_once('/') {
            None if same(selector, &self.name) => Some(2),
            None if same(selector, self.models.vendor.name()) => Some(1),
            Some((family, part)) if same(family, &self.name) => {
                let is_core_type = match core_type {
                    Some(own) => self.core(own).is_some_and(|(name, _)| same(name, part)),
                    None => self.cores.iter().any(|(name, _)| same(name, part)),
                };
                (is_core_type || self.models.is_variant(part)).then_some(3)
            }
            _ => None,
        }
    }
}
