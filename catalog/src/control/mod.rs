//! Controls: which bits turn what on and off, on which exact models. These are only ever built in.

mod value;

use serde::{Deserialize, Serialize};
pub use value::Value;

use crate::family::CpuModel;
use crate::problem::Problem;
use crate::unit::{Register, SharedBy};
use crate::yaml::Entries;

/// A file in `metrics/controls/`, or all of them together.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ControlTable {
    controls: Entries<About>,
    registers: Vec<ControlRegister>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct About {
    pub title: String,
    pub prefetcher: bool,
    /// The system's own switches, any of which keeps it off whatever its register says.
    pub overridden_by: Vec<Override>,
    pub demo: DemoEffect,
}

/// A file of the kernel's, and the value with which it keeps a control off.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Override {
    pub file: String,
    pub value: u8,
}

/// What `--demo` leaves of a core's speed while a control is off.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DemoEffect {
    pub ipc: f64,
    pub clock: f64,
}

impl Default for DemoEffect {
    fn default() -> Self {
        Self {
            ipc: 1.0,
            clock: 1.0,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ControlRegister {
    families: Vec<String>,
    register: Register,
    scope: SharedBy,
    needs: Option<Feature>,
    #[serde(default)]
    undocumented: bool,
    /// Bits that turn their control off when set, and bits that turn it on.
    #[serde(default)]
    off_bits: Entries<u8>,
    #[serde(default)]
    on_bits: Entries<u8>,
    /// Texts, and how many registers each fills.
    #[serde(default)]
    texts: Entries<u8>,
    #[serde(default)]
    demo_value: u64,
}

/// A bit of CPUID.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Feature {
    pub leaf: u32,
    pub word: Word,
    pub bit: u8,
    /// The bit reads 0 while the control is off.
    #[serde(default)]
    pub hidden_while_off: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Word {
    Eax,
    Ebx,
    Ecx,
    Edx,
}

/// A control that one machine has.
#[derive(Clone, Debug)]
pub struct Control {
    pub name: String,
    pub about: About,
    /// For each of the machine's core types, where it is.
    pub places: Vec<Option<Place>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub register: Register,
    pub form: Form,
    /// Who is affected by a change.
    pub scope: SharedBy,
    pub undocumented: bool,
    /// CPUID denies it, as it would if it were off. It exists only if it reads as off.
    pub is_denied: bool,
    pub demo_value: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Switch {
        bit: u8,
        set_means_on: bool,
    },
    /// Eight bytes a register, the first lowest, ending in at least one zero.
    Text {
        registers: u8,
    },
}

impl Place {
    /// Each register, and the control's bits in it.
    pub fn bits(&self) -> impl Iterator<Item = (Register, u64)> + use<> {
        let (count, mask) = match self.form {
            Form::Switch { bit, .. } => (1, 1 << bit),
            Form::Text { registers } => (registers.into(), u64::MAX),
        };
        (self.register..self.register + count).map(move |register| (register, mask))
    }
}

impl Control {
    /// Its place on a core type; `None` if that type lacks it.
    pub fn place_on(&self, core_type: usize) -> Option<&Place> {
        self.places.get(core_type)?.as_ref()
    }

    /// Its place on the first core type that has it.
    pub fn place(&self) -> &Place {
        self.places
            .iter()
            .flatten()
            .next()
            .expect("a control with no place is not made")
    }

    pub fn is_undocumented(&self) -> bool {
        self.places.iter().flatten().any(|place| place.undocumented)
    }
}

impl ControlRegister {
    fn forms(&self) -> impl Iterator<Item = (&str, Form)> {
        let switch = |set_means_on| move |(name, &bit)| (name, Form::Switch { bit, set_means_on });
        let texts = self
            .texts
            .iter()
            .map(|(name, &registers)| (name, Form::Text { registers }));
        self.off_bits
            .iter()
            .map(switch(false))
            .chain(self.on_bits.iter().map(switch(true)))
            .chain(texts)
    }

    fn is_for(&self, hardware: &CpuModel, core_type: &str) -> bool {
        let knows_type =
            core_type == "all" || hardware.cores.iter().any(|(name, _)| name == core_type);
        knows_type
            && self
                .families
                .iter()
                .any(|family| names_exactly(family, hardware, Some(core_type)))
    }
}

/// Whether a selector names this hardware's own family, and not just its vendor.
fn names_exactly(selector: &str, hardware: &CpuModel, core_type: Option<&str>) -> bool {
    hardware.is_exact()
        && hardware.models.models.is_some()
        && hardware
            .rank([selector], core_type)
            .is_some_and(|rank| rank >= 2)
}

impl ControlTable {
    /// The controls of every CPU.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.controls.iter().map(|(name, _)| name)
    }

    pub fn add(&mut self, other: Self) {
        self.controls.0.extend(other.controls.0);
        self.registers.extend(other.registers);
    }

    /// Where a core type has a control: in the first register for it that the CPU offers.
    fn place(
        &self,
        name: &str,
        hardware: &CpuModel,
        core_type: &str,
        has: &impl Fn(&Feature) -> bool,
    ) -> Option<Place> {
        for entry in &self.registers {
            if !entry.is_for(hardware, core_type) {
                continue;
            }
            let Some((_, form)) = entry.forms().find(|(known, _)| *known == name) else {
                continue;
            };
            let lacked = entry.needs.filter(|feature| !has(feature));
            if lacked.is_none_or(|feature| feature.hidden_while_off) {
                return Some(Place {
                    register: entry.register,
                    form,
                    scope: entry.scope,
                    undocumented: entry.undocumented,
                    is_denied: lacked.is_some(),
                    demo_value: entry.demo_value,
                });
            }
        }
        None
    }

    /// The controls of a machine with these core types. `has` asks its CPUID.
    pub fn of(
        &self,
        hardware: &CpuModel,
        core_types: &[&str],
        has: impl Fn(&Feature) -> bool,
    ) -> Vec<Control> {
        let all = self.controls.iter().map(|(name, about)| Control {
            name: name.to_owned(),
            about: about.clone(),
            places: core_types
                .iter()
                .map(|core_type| self.place(name, hardware, core_type, &has))
                .collect(),
        });
        all.filter(|control| control.places.iter().any(Option::is_some))
            .collect()
    }

    /// Finds what would make a control write the wrong bit, or never show.
    pub fn check(&self, hardware: &[CpuModel]) -> Result<(), Problem> {
        let mut problems = Vec::new();
        for entry in &self.registers {
            let place = format!("metrics/controls, register {:#x}", entry.register);
            let mut complain = |message: String| problems.push(Problem::with(&place, message));
            for family in &entry.families {
                if !hardware
                    .iter()
                    .any(|hardware| names_exactly(family, hardware, None))
                {
                    complain(format!("`{family}` is not a family of exact models"));
                }
            }
            if entry.needs.is_some_and(|feature| feature.bit >= 32) {
                complain("a CPUID word has 32 bits".to_owned());
            }
            let mut taken = 0u64;
            for (name, form) in entry.forms() {
                let mask = match form {
                    Form::Switch { bit, .. } => 1u64.checked_shl(bit.into()),
                    Form::Text { registers } => (registers > 0).then_some(u64::MAX),
                };
                match mask.filter(|mask| taken & mask == 0) {
                    Some(mask) => taken |= mask,
                    None => complain(format!("`{name}` has no bits of its own")),
                }
                if self
                    .controls
                    .iter()
                    .filter(|(known, _)| *known == name)
                    .count()
                    != 1
                {
                    complain(format!("`{name}` is not listed once under `controls`"));
                }
            }
        }
        Problem::all(problems)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::family::{Models, Vendor};

    #[test]
    fn the_check_refuses_a_vendor_a_stray_name_and_a_shared_bit() {
        let models = Models {
            vendor: Vendor::Amd,
            family: Some(0x17),
            models: "1".parse().ok(),
            ..Models::default()
        };
        let hardware = [CpuModel {
            name: "zen1".to_owned(),
            models,
            ..CpuModel::default()
        }];
        let check = |family: &str, bits: &str| {
            let text = format!(
                "controls: {{a: {{}}, b: {{}}}}\nregisters: [{{families: [{family}], register: 1, scope: core, off_bits: {{{bits}}}}}]"
            );
            crate::yaml::parse::<ControlTable>("test", &text)
                .expect("it parses")
                .check(&hardware)
                .is_ok()
        };
        assert!(check("zen1", "a: 0, b: 63"));
        for (family, bits) in [
            ("amd", "a: 0"),
            ("zen9", "a: 0"),
            ("zen1", "c: 0"),
            ("zen1", "a: 1, b: 1"),
            ("zen1", "a: 64"),
        ] {
            assert!(!check(family, bits), "{family}: {bits}");
        }
    }
}
