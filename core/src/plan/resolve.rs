//! Turns the text of an event into an [`Event`], for one core type.
//!
//! A name is looked for among the user's files, the built-in definitions, the kernel's names, the
//! installed tables and libpfm4's names, in that order. Each of those gives another spec, and in the end a spec of the form
//! `unit/field=value/`, which the `fields` module encodes.

mod fields;
mod spellings;

use pmctop_catalog::definitions;
use pmctop_catalog::family::{CpuModel, Vendor};
use pmctop_catalog::name::{excerpt, same, suggestion};
use pmctop_catalog::namespace::{Item, Namespace};
use pmctop_catalog::spec::{self, Exclusions, Form, Spec, Term};
use pmctop_drivers::kernel_units::KernelUnits;
use pmctop_drivers::libpfm::Libpfm;
use pmctop_drivers::perf::FIXED_TYPES;

use super::{CORE, Event};
use crate::catalog::Catalog;
use crate::machine::CoreType;

/// The longest chain of names that stand for other names.
const MAX_ALIASES: usize = 16;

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
    pub(super) catalog: &'a Catalog,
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

    pub(crate) fn resolve(&self, spec: &Spec) -> Resolved {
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
        let named = match self.names.get(name).map(|entry| &entry.item) {
            Some(&Item::Event(event)) => Some(&**event),
            _ => None,
        };
        if named.is_some_and(|event| event.refused.is_none()) {
            return named;
        }
        for (_, event, _) in self.names.events().rev() {
            let has_name = self
                .vendor_name(event)
                .is_some_and(|vendor| same(vendor, name));
            if has_name && event.refused.is_none() {
                return Some(event);
            }
        }
        // A refused event is better than none, as it can say why it is refused.
        named
    }

    pub fn vendor_name<'e>(&self, event: &'e definitions::Event) -> Option<&'e str> {
        event.vendor_name(self.hardware, self.type_name())
    }

    /// Every name that a definition answers to.
    pub(crate) fn defined_names(&self) -> impl Iterator<Item = &str> {
        self.names
            .events()
            .filter(|(_, event, _)| !event.is_helper)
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
                if let Some(obstacle) = tracefs {
                    return format!("unknown event `{}`; {obstacle}", excerpt(name));
                }
                format!(
                    "unknown event `{}`{}\n{}",
                    excerpt(name),
                    suggestion(name, self.defined_names()),
                    self.catalog.where_to_look("events")
                )
            }
        }
    }

    /// Whether the family's tables say that the CPU has this event.
    pub(crate) fn is_in_tables(&self, event: &Event) -> bool {
        match event.unit_in(self.hardware, self.type_name()) {
            Some(unit) => unit.readings.0.is_empty() || event.reading_in(unit).is_some(),
            None => is_fixed_type(&event.unit) || event.kind().is_system(),
        }
    }

    /// `depth` counts the names that have led to this spec, so that a circle of them ends.
    fn follow(&self, spec: &Spec, depth: usize) -> Resolved {
        // The modifier of a pair of braces is not in the text.
        let privilege = spec.modifiers.privilege();
        let exclusions = spec.modifiers.exclusions();
        let mut recorded = self.recorded.iter().filter(|(_, event)| {
            privilege.is_none_or(|privilege| privilege == event.privilege)
                && (exclusions == Exclusions::NONE || exclusions == event.exclusions)
        });
        if let Some((_, event)) = recorded.find(|(text, _)| same(text, spec.text)) {
            return Ok(event.clone());
        }
        if spec.modifiers.is_retirement_latency {
            let why =
                "the modifier R asks for a retirement latency, which only `perf stat` samples";
            return Err(Unresolved::Invalid(why.to_owned()));
        }
        let mut event = match &spec.form {
            // To libpfm4, `:e` means edges. To perf it only means that the counters are not shared.
            Form::Name(name) if spec.text.ends_with(":e") && name.contains(':') => self
                .by_libpfm(spec.text)
                .unwrap_or_else(|| self.by_name(name, depth))?,
            Form::Name(name) => self.by_name(name, depth)?,
            Form::Fields { unit, terms } => {
                self.by_word_and_terms(unit, terms, spec.text, depth)?
            }
        };
        event.privilege = privilege.unwrap_or(event.privilege);
        if exclusions != Exclusions::NONE {
            event.exclusions = exclusions;
        }
        Ok(event)
    }

    fn by_name(&self, name: &str, depth: usize) -> Resolved {
        (self.by_definition(name, depth))
            .or_else(|| Some(self.raw(CORE, [spec::raw_config(name)?, 0], name)))
            .or_else(|| self.by_numbers(name))
            .or_else(|| self.by_cache_name(name, depth))
            .or_else(|| self.by_kernel(name))
            .or_else(|| self.by_installed_table(name))
            .or_else(|| self.by_libpfm(name))
            .unwrap_or_else(|| Err(Unresolved::Unknown(name.to_owned())))
    }

    fn by_definition(&self, name: &str, depth: usize) -> Option<Resolved> {
        Some(self.follow_definition(name, self.definition(name)?, depth))
    }

    fn by_installed_table(&self, name: &str) -> Option<Resolved> {
        match self.catalog.event_in_tables(name, self.type_name()) {
            Ok(found) => Some(self.follow_definition(name, &found?, MAX_ALIASES)),
            Err(problem) => Some(Err(Unresolved::Invalid(problem.0))),
        }
    }

    fn follow_definition(
        &self,
        name: &str,
        definition: &definitions::Event,
        depth: usize,
    ) -> Resolved {
        match &definition.refused {
            Some(why) => Err(Unresolved::Absent(why.clone())),
            None if depth > MAX_ALIASES => Err(Unresolved::Invalid(format!(
                "the event `{}` is defined through itself",
                excerpt(name)
            ))),
            None => self.encode_at(definition, depth + 1),
        }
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
    pub(crate) fn by_libpfm(&self, name: &str) -> Option<Resolved> {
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
}

fn is_fixed_type(unit: &str) -> bool {
    FIXED_TYPES.iter().any(|(name, _)| *name == unit)
}
