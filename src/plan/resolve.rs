//! The one resolver of event names: loaded files, built-in names, then the kernel's.

use pmctop_catalog::definitions;
use pmctop_catalog::family::Hardware;
use pmctop_catalog::name::{excerpt, same, suggestion};
use pmctop_catalog::namespace::{Item, Namespace};
use pmctop_catalog::numbers::Config;
use pmctop_catalog::spec::{self, Form, Spec, Term};
use pmctop_catalog::unit::Scope;
use pmctop_drivers::kernel_units::KernelUnits;
use pmctop_drivers::perf::FIXED_TYPES;

use super::{CORE, Event};
use crate::machine::CoreType;

/// The user, kernel, interrupt and enable bits of an x86 select. The source owns them, as the kernel does.
const CONTROL_BITS: u64 = 0x53_0000;
/// The longest chain of names that stand for other names.
const MAX_ALIASES: usize = 16;
/// Units that pmctop reads from the operating system, and their events.
pub const SYSTEM_UNITS: [(&str, &[&str]); 2] =
    [("os", &["busy", "user", "kernel", "idle", "iowait", "steal", "total"]), ("hwmon", &["temperature"])];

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
    pub hardware: &'a Hardware,
    pub names: Namespace<'a>,
    /// Absent for a CPU other than the one that we run on.
    pub kernel: Option<&'a KernelUnits>,
    pub core_types: &'a [CoreType],
    pub core_type: usize,
}

impl Resolver<'_> {
    pub fn type_name(&self) -> &str {
        &self.core_types[self.core_type].name
    }

    pub fn resolve(&self, spec: &Spec) -> Resolved {
        self.follow(spec, 0)
    }

    /// Resolves a name as a formula has it.
    pub fn resolve_name(&self, name: &str) -> Resolved {
        self.by_name(name, 0)
    }

    /// The definition that a name, or a vendor's name, stands for.
    pub fn definition(&self, name: &str) -> Option<&definitions::Event> {
        match self.names.get(name).map(|entry| &entry.item) {
            Some(Item::Event(event)) => Some(event),
            _ => self
                .names
                .events()
                .rev()
                .map(|(_, event, _)| event)
                .find(|e| e.vendor_names().any(|v| same(v, name))),
        }
    }

    /// The message for a name that nothing has.
    pub fn unknown(&self, name: &str) -> String {
        let known = self.names.events().flat_map(|(name, event, _)| event.vendor_names().chain([name]));
        match self.names.get(name).map(|entry| &entry.item) {
            Some(Item::Metric(_)) => format!("`{name}` is a metric, not an event; use -M {name}"),
            _ => format!("unknown event `{}`{}", excerpt(name), suggestion(name, known)),
        }
    }

    /// Whether the family's tables say that the CPU has this event.
    pub fn is_in_tables(&self, event: &Event) -> bool {
        match event.unit_in(self.hardware, self.type_name()) {
            Some(unit) => unit.readings.0.is_empty() || event.reading_in(unit).is_some(),
            None => is_fixed_type(&event.unit) || SYSTEM_UNITS.iter().any(|(unit, _)| *unit == event.unit),
        }
    }

    fn follow(&self, spec: &Spec, depth: usize) -> Resolved {
        let mut event = match &spec.form {
            Form::Name(name) => self.by_name(name, depth)?,
            Form::Fields { unit, terms } => self.by_fields(unit, terms, spec.text, depth)?,
        };
        event.rings = spec.rings.unwrap_or(event.rings);
        Ok(event)
    }

    fn by_name(&self, name: &str, depth: usize) -> Resolved {
        if depth > MAX_ALIASES {
            return Err(Unresolved::Invalid(format!(
                "the event `{}` is defined through itself",
                excerpt(name)
            )));
        }
        if let Some(definition) = self.definition(name) {
            let spec =
                spec::parse(&definition.spec).map_err(|mistake| Unresolved::Invalid(mistake.message))?;
            let event = self.follow(&spec, depth + 1)?;
            return Ok(Event {
                counters: definition.counters.as_ref().map(|list| list.mask()).or(event.counters),
                scope: definition.scope.or(event.scope),
                uncertain: definition.uncertain || event.uncertain,
                ..event
            });
        }
        if let Some(config) = spec::raw_config(name) {
            return self.by_fields(CORE, &[Term { name: "config", value: Some(config) }], name, depth);
        }
        let owner = self.kernel.and_then(|kernel| {
            let core = kernel.find(&self.core_types[self.core_type].unit);
            if core.iter().any(|unit| unit.event(name).is_some()) {
                Some(CORE)
            } else {
                kernel.owner_of(name)
            }
        });
        match owner {
            Some(unit) => self.by_fields(unit, &[Term { name, value: None }], name, MAX_ALIASES),
            None => Err(Unresolved::Unknown(name.to_owned())),
        }
    }

    fn by_fields(&self, pmu: &str, terms: &[Term], text: &str, depth: usize) -> Resolved {
        let own_type = &self.core_types[self.core_type];
        let is_core = same(pmu, CORE) || same(pmu, &own_type.unit);
        if !is_core && self.core_types.iter().any(|other| same(pmu, &other.unit)) {
            return Err(Unresolved::Absent(format!("`{}` is for another core type", excerpt(text))));
        }
        let (units, only_box) = self.hardware.units_named(if is_core { CORE } else { pmu }, &own_type.name);
        let ours = units.first().copied();
        let name = ours.map_or_else(|| pmu.to_ascii_lowercase(), |unit| unit.pmu.clone());
        let kernel_name = if is_core { &own_type.unit } else { ours.map_or(pmu, |unit| unit.kernel_name()) };
        let kernels =
            self.kernel.filter(|_| !is_fixed_type(&name)).and_then(|kernel| kernel.find(kernel_name).pop());
        let system_events = SYSTEM_UNITS.iter().find(|(unit, _)| *unit == name).map(|(_, events)| *events);
        if ours.is_none() && kernels.is_none() && system_events.is_none() && !is_fixed_type(&name) {
            let known = self.hardware.units.iter().map(|unit| &*unit.pmu).chain([CORE]);
            let message = format!("this machine has no unit `{}`{}", excerpt(pmu), suggestion(pmu, known));
            return Err(Unresolved::Absent(message));
        }
        let is_of_core = is_core || name == "hardware" || name == "hw_cache";
        let mut event =
            Event { core_type: is_of_core.then_some(self.core_type), only_box, ..Event::default() };

        let our_format = ours.into_iter().flat_map(|unit| unit.format.iter());
        // The kernel's files are read only for a field that our tables lack.
        let format = our_format.chain(kernels.iter().flat_map(|unit| unit.format()));
        let is_field = |word: &str| format.clone().any(|(field, _)| same(field, word));
        let (words, fields): (Vec<Term>, Vec<Term>) =
            terms.iter().partition(|t| t.value.is_none() && !is_field(t.name));
        let mut config = Some(Config::default());
        match words[..] {
            [] => {}
            [Term { name: word, .. }] => {
                let defined =
                    (is_core && depth < MAX_ALIASES).then(|| self.by_name(word, MAX_ALIASES).ok()).flatten();
                let named = kernels.as_ref().and_then(|unit| unit.event(word));
                match defined.filter(|defined| defined.unit == CORE && defined.named.is_none()) {
                    Some(defined) => (config, event) = (defined.config, defined),
                    None => {
                        if system_events.is_some_and(|known| !known.iter().any(|known| same(known, word))) {
                            return Err(Unresolved::Invalid(format!(
                                "`{name}` has no event `{}`",
                                excerpt(word)
                            )));
                        }
                        (config, event.kernel_scale) = (named.map(|e| e.config), named.map(|e| e.scale));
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
            spec::encode(config, &fields, format, text)
                .map_err(|mistake| Unresolved::Invalid(format!("in `{}`: {mistake}", excerpt(text))))?;
            if let Some(unit) = ours.filter(|unit| is_core && !unit.format.0.is_empty()) {
                config[0] &= !CONTROL_BITS;
                event.scope = event.scope.or(unit.counts_whole_core(config).then_some(Scope::Core));
            }
        }
        Ok(Event { unit: name, config, ..event })
    }
}

fn is_fixed_type(unit: &str) -> bool {
    FIXED_TYPES.iter().any(|(name, _)| *name == unit)
}
