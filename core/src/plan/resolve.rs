//! The one resolver of event names: loaded files, built-in names, the kernel's, then libpfm4's.

use pmctop_catalog::definitions;
use pmctop_catalog::family::{CpuModel, Vendor};
use pmctop_catalog::name::{excerpt, same, suggestion};
use pmctop_catalog::namespace::{Item, Namespace};
use pmctop_catalog::numbers::Config;
use pmctop_catalog::spec::{self, Form, Spec, Term};
use pmctop_catalog::unit::SharedBy;
use pmctop_catalog::unit_kind::UnitKind;
use pmctop_drivers::kernel_units::KernelUnits;
use pmctop_drivers::libpfm::Libpfm;
use pmctop_drivers::perf::FIXED_TYPES;

use super::{CORE, Event};
use crate::machine::CoreType;

/// The user, kernel, interrupt and enable bits of an x86 select. The source owns them, as the kernel does.
const CONTROL_BITS: u64 = 0x53_0000;
/// The longest chain of names that stand for other names.
const MAX_ALIASES: usize = 16;
const WHERE_TABLES_ARE: &str = "`pmctop list events PATTERN` searches the known ones. For more, install libpfm4, or --load \
    a vendor's table: github.com/intel/perfmon, or tools/perf/pmu-events in Linux's source";

/// Why a spec gave no event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unresolved {
    /// Nothing has this name.
    Unknown(String),
    /// This CPU or core type lacks the unit or the event.
    Absent(String),
    /// The spec is wrong.
    Invalid(String),
}

type Resolved = Result<Event, Unresolved>;

/// Resolves specs for one core type.
pub struct Resolver<'a> {
    pub hardware: &'a CpuModel,
    pub names: Namespace<'a>,
    /// Absent for a CPU other than the one that we run on.
    pub kernel: Option<&'a KernelUnits>,
    pub core_types: &'a [CoreType],
    pub core_type: usize,
    pub has_smt: bool,
    /// Specs that stand for the events of a recording.
    pub recorded: Vec<(String, Event)>,
}

impl Resolver<'_> {
    pub fn type_name(&self) -> &str {
        &self.core_types[self.core_type].name
    }

    pub fn resolve(&self, spec: &Spec) -> Resolved {
        self.follow(spec, 0)
    }

    /// Resolves a name as a formula has it. Only definitions count: a name that this family does not
    /// bind must not pick up whatever the kernel or libpfm4 calls so.
    pub fn resolve_name(&self, name: &str) -> Resolved {
        self.by_definition(name, 0)
            .unwrap_or_else(|| Err(Unresolved::Unknown(name.to_owned())))
    }

    /// The definition that a name, or a vendor's name, stands for.
    pub fn definition(&self, name: &str) -> Option<&definitions::Event> {
        let named = self.names.get(name).and_then(|entry| {
            if let Item::Event(event) = entry.item {
                Some(&**event)
            } else {
                None
            }
        });
        let is_usable = |event: &&definitions::Event| event.refused.is_none();
        let by_vendor = || {
            let mut usable = self
                .names
                .events()
                .rev()
                .map(|(_, event, _)| event)
                .filter(is_usable);
            usable.find(|event| {
                self.vendor_name(event)
                    .is_some_and(|vendor| same(vendor, name))
            })
        };
        named.filter(is_usable).or_else(by_vendor).or(named)
    }

    pub fn vendor_name<'e>(&self, event: &'e definitions::Event) -> Option<&'e str> {
        event.vendor_name(self.hardware, self.type_name())
    }

    /// Every name that a definition answers to.
    pub fn defined_names(&self) -> impl Iterator<Item = &str> {
        self.names
            .events()
            .flat_map(|(name, event, _)| self.vendor_name(event).into_iter().chain([name]))
    }

    /// libpfm4's name for this core type.
    pub fn libpfm_unit(&self) -> Option<&str> {
        let (core_type, _) = self.hardware.core(self.type_name())?;
        self.hardware
            .family
            .libpfm4
            .get(core_type)
            .map(String::as_str)
    }

    /// The message for a name that nothing has.
    pub fn unknown(&self, name: &str) -> String {
        match self.names.get(name).map(|entry| &entry.item) {
            Some(Item::Metric(_)) => format!("`{name}` is a metric, not an event; use -M {name}"),
            _ => {
                let tracefs = self.kernel.and_then(|kernel| kernel.tracepoint(name).err());
                let near = tracefs.map_or_else(
                    || suggestion(name, self.defined_names()),
                    |obstacle| format!("; {obstacle}"),
                );
                format!(
                    "unknown event `{}`{near}\n{WHERE_TABLES_ARE}",
                    excerpt(name)
                )
            }
        }
    }

    /// Whether the family's tables say that the CPU has this event.
    pub fn is_in_tables(&self, event: &Event) -> bool {
        match event.unit_in(self.hardware, self.type_name()) {
            Some(unit) => unit.readings.0.is_empty() || event.reading_in(unit).is_some(),
            None => is_fixed_type(&event.unit) || event.kind().is_system(),
        }
    }

    fn follow(&self, spec: &Spec, depth: usize) -> Resolved {
        // The modifier of a pair of braces is not in the text.
        let mut recorded = self.recorded.iter().filter(|(_, event)| {
            spec.privilege
                .is_none_or(|privilege| privilege == event.privilege)
        });
        if let Some((_, event)) = recorded.find(|(text, _)| same(text, spec.text)) {
            return Ok(event.clone());
        }
        let mut event = match &spec.form {
            Form::Name(name) => self.by_name(name, depth)?,
            Form::Fields { unit, terms } => self.by_fields(unit, terms, spec.text, depth)?,
        };
        event.privilege = spec.privilege.unwrap_or(event.privilege);
        Ok(event)
    }

    fn by_name(&self, name: &str, depth: usize) -> Resolved {
        (self.by_definition(name, depth))
            .or_else(|| Some(self.raw(CORE, [spec::raw_config(name)?, 0], name)))
            .or_else(|| self.by_kernel(name))
            .or_else(|| self.by_libpfm(name))
            .unwrap_or_else(|| Err(Unresolved::Unknown(name.to_owned())))
    }

    fn by_definition(&self, name: &str, depth: usize) -> Option<Resolved> {
        let definition = self.definition(name)?;
        Some(match &definition.refused {
            Some(why) => Err(Unresolved::Absent(why.clone())),
            None if depth > MAX_ALIASES => Err(Unresolved::Invalid(format!(
                "the event `{}` is defined through itself",
                excerpt(name)
            ))),
            None => self.encode_at(definition, depth + 1),
        })
    }

    /// What a definition would count, whether or not it may.
    pub fn encode(&self, definition: &definitions::Event) -> Resolved {
        self.encode_at(definition, 1)
    }

    fn encode_at(&self, definition: &definitions::Event, depth: usize) -> Resolved {
        let spec = spec::parse(&definition.spec)
            .map_err(|mistake| Unresolved::Invalid(mistake.message))?;
        let event = self.follow(&spec, depth)?;
        Ok(Event {
            counters: definition
                .counters
                .as_ref()
                .map(|list| list.mask())
                .or(event.counters),
            scope: definition.scope.or(event.scope),
            uncertain: definition.uncertain || event.uncertain,
            ..event
        })
    }

    fn by_kernel(&self, name: &str) -> Option<Resolved> {
        let kernel = self.kernel?;
        if let Ok(Some(id)) = kernel.tracepoint(name) {
            return Some(self.raw("tracepoint", [id, 0], name));
        }
        let is_of_core = kernel
            .find(&self.core_types[self.core_type].unit)
            .iter()
            .any(|unit| unit.event(name).is_some());
        let unit = if is_of_core {
            CORE
        } else {
            kernel.owner_of(name)?
        };
        Some(self.by_fields(unit, &[Term { name, value: None }], name, MAX_ALIASES))
    }

    /// Resolves a name that libpfm4 has for this core type.
    pub fn by_libpfm(&self, name: &str) -> Option<Resolved> {
        let full_name = match self.libpfm_unit() {
            Some(unit) => format!(
                "{unit}::{}",
                name.strip_prefix(unit)
                    .and_then(|rest| rest.strip_prefix("::"))
                    .unwrap_or(name)
            ),
            // The library takes a bare name for one of the CPU that it runs on.
            None if self.kernel.is_some() && self.core_types.len() == 1 && !name.contains("::") => {
                name.to_owned()
            }
            None => return None,
        };
        let ([mut select, filter], _) = Libpfm::get()?
            .encode(&full_name)
            .filter(|(_, is_of_core)| *is_of_core)?;
        match self.hardware.models.vendor {
            // Above the event number are the privilege filters.
            Vendor::Arm => select &= 0xffff,
            // Release 4.13 gives some top-down events the pseudo-codes of fixed counters, which count other things.
            Vendor::Intel if select & 0xff == 0 && select & 0xff00 != 0x300 => return None,
            _ => {}
        }
        Some(self.raw(CORE, [select, filter], name))
    }

    fn raw(&self, unit: &str, [config, config1]: [u64; 2], text: &str) -> Resolved {
        let terms = [("config", config), ("config1", config1)].map(|(name, value)| Term {
            name,
            value: Some(value),
        });
        self.by_fields(unit, &terms, text, MAX_ALIASES)
    }

    fn by_fields(&self, pmu: &str, terms: &[Term], text: &str, depth: usize) -> Resolved {
        let own_type = &self.core_types[self.core_type];
        let is_core = same(pmu, CORE) || same(pmu, &own_type.unit);
        if !is_core && self.core_types.iter().any(|other| same(pmu, &other.unit)) {
            return Err(Unresolved::Absent(format!(
                "`{}` is for another core type",
                excerpt(text)
            )));
        }
        let (units, only_box) = self
            .hardware
            .units_named(if is_core { CORE } else { pmu }, &own_type.name);
        let ours = units.first().copied();
        let name = ours.map_or_else(|| pmu.to_ascii_lowercase(), |unit| unit.pmu.clone());
        let kernel_name = if is_core {
            &own_type.unit
        } else {
            ours.map_or(pmu, |unit| unit.kernel_name())
        };
        let kernels = self
            .kernel
            .filter(|_| !is_fixed_type(&name))
            .and_then(|kernel| kernel.find(kernel_name).pop());
        let kind = UnitKind::of(&name);
        if ours.is_none() && kernels.is_none() && !kind.is_system() && !is_fixed_type(&name) {
            let known = self
                .hardware
                .units
                .iter()
                .map(|unit| &*unit.pmu)
                .chain([CORE]);
            let message = format!(
                "this machine has no unit `{}`{}",
                excerpt(pmu),
                suggestion(pmu, known)
            );
            return Err(Unresolved::Absent(message));
        }
        let is_of_core = is_core || name == "hardware" || name == "hw_cache";
        let mut event = Event {
            core_type: is_of_core.then_some(self.core_type),
            only_box,
            ..Event::default()
        };

        let our_format = ours.into_iter().flat_map(|unit| unit.format.iter());
        // The kernel's files are read only for a field that our tables lack.
        let format = our_format.chain(kernels.iter().flat_map(|unit| unit.format()));
        let is_field = |word: &str| format.clone().any(|(field, _)| same(field, word));
        let (words, fields): (Vec<Term>, Vec<Term>) = terms
            .iter()
            .partition(|t| t.value.is_none() && !is_field(t.name));
        let mut config = Some(Config::default());
        match words[..] {
            [] => {}
            [Term { name: word, .. }] => {
                let defined = (is_core && depth < MAX_ALIASES)
                    .then(|| self.by_definition(word, depth + 1)?.ok())
                    .flatten();
                let named = kernels.as_ref().and_then(|unit| unit.event(word));
                match defined.filter(|defined| defined.unit == CORE && defined.named.is_none()) {
                    Some(defined) => (config, event) = (defined.config, defined),
                    None => {
                        if kind.is_system() && !kind.events.iter().any(|known| same(known, word)) {
                            return Err(Unresolved::Invalid(format!(
                                "`{name}` has no event `{}`",
                                excerpt(word)
                            )));
                        }
                        (config, event.kernel_scale) =
                            (named.map(|e| e.config), named.map(|e| e.scale));
                        let is_plain = config.is_some() && (is_core || !fields.is_empty());
                        event.named = (!is_plain).then(|| word.to_ascii_lowercase());
                    }
                }
            }
            [_, second, ..] => {
                return Err(Unresolved::Invalid(format!(
                    "`{}` is not a field of `{name}`",
                    excerpt(second.name)
                )));
            }
        }
        if let Some(config) = &mut config {
            spec::encode(config, &fields, format, text).map_err(|mistake| {
                Unresolved::Invalid(format!("in `{}`: {mistake}", excerpt(text)))
            })?;
            if let Some(unit) = ours.filter(|unit| is_core && !unit.format.0.is_empty()) {
                config[0] &= !CONTROL_BITS;
                event.scope = event
                    .scope
                    .or(unit.counts_whole_core(config).then_some(SharedBy::Core));
                event.uncertain |= self.has_smt && unit.leaks_to_sibling(config);
            }
        }
        Ok(Event {
            unit: name,
            config,
            ..event
        })
    }
}

fn is_fixed_type(unit: &str) -> bool {
    FIXED_TYPES.iter().any(|(name, _)| *name == unit)
}
