//! Encodes a spec of the form `unit/event,field=value/`.
//!
//! A unit can be known from the family's tables, from the kernel, or from both. Where both give
//! a field, the tables win, so that the kernel's files need not be read.

use std::sync::Arc;

use pmctop_catalog::family::Vendor;
use pmctop_catalog::name::{excerpt, same, suggestion};
use pmctop_catalog::numbers::{Config, Field};
use pmctop_catalog::spec::{self, Term};
use pmctop_catalog::unit::{Pmu, SharedBy};
use pmctop_catalog::unit_kind::UnitKind;
use pmctop_drivers::kernel_units::KernelUnit;

use super::{MAX_ALIASES, Resolved, Resolver, Unresolved, is_fixed_type};
use crate::plan::{CORE, Event};

/// The user, kernel, interrupt and enable bits of an x86 select. The source owns them, as the kernel does.
const CONTROL_BITS: u64 = 0x53_0000;

/// What is known of the unit that a spec names.
struct NamedUnit<'a> {
    /// As [`Event::unit`] has it.
    name: String,
    /// Whether it is the core's own unit, by any of its names.
    is_core: bool,
    only_box: Option<u32>,
    in_tables: Option<&'a Pmu>,
    in_kernel: Option<Arc<KernelUnit>>,
}

impl NamedUnit<'_> {
    fn format(&self) -> impl Iterator<Item = (&str, &Field)> + Clone {
        let ours = self
            .in_tables
            .into_iter()
            .flat_map(|unit| unit.format.iter());
        ours.chain(self.in_kernel.iter().flat_map(|unit| unit.format()))
    }

    /// Whether a term is the name of an event. A field with no value is a flag, such as `edge`.
    fn is_event_name(&self, term: &Term) -> bool {
        term.value.is_none()
            && Field::whole_word(term.name).is_none()
            && !self.format().any(|(field, _)| same(field, term.name))
    }
}

impl Resolver<'_> {
    /// `text` is the whole spec, for messages.
    pub(super) fn by_fields(
        &self,
        pmu: &str,
        terms: &[Term],
        text: &str,
        depth: usize,
    ) -> Resolved {
        let unit = self.unit_named(pmu, text)?;
        let (names, fields): (Vec<Term>, Vec<Term>) =
            terms.iter().partition(|term| unit.is_event_name(term));
        let event = match names[..] {
            [] => self.blank_event(&unit),
            [only] => self.named_event(&unit, only.name, !fields.is_empty(), depth)?,
            [_, second, ..] => {
                let word = excerpt(second.name);
                let message = format!("`{word}` is not a field of `{}`", unit.name);
                return Err(Unresolved::Invalid(message));
            }
        };
        // A generic event has only a number of the kernel's, to which no field can be added.
        if unit.is_core && !event.is_raw() {
            return self.with_fields(event, &fields, text);
        }
        self.set_fields(event, &unit, &fields, text)
    }

    /// An event that has been found by its name, with some of its unit's fields changed.
    pub(super) fn with_fields(&self, mut event: Event, fields: &[Term], text: &str) -> Resolved {
        let Some(first) = fields.first() else {
            return Ok(event);
        };
        if event.config.is_none() || is_fixed_type(&event.unit) {
            let message = format!(
                "in `{}`: the event has no field `{}`",
                excerpt(text),
                excerpt(first.name)
            );
            return Err(Unresolved::Invalid(message));
        }
        event.named = None;
        let unit = self.unit_named(&event.unit, text)?;
        self.set_fields(event, &unit, fields, text)
    }

    fn set_fields(
        &self,
        mut event: Event,
        unit: &NamedUnit,
        fields: &[Term],
        text: &str,
    ) -> Resolved {
        let Some(config) = &mut event.config else {
            return Ok(event);
        };
        spec::encode(config, fields, unit.format(), text)
            .map_err(|mistake| Unresolved::Invalid(format!("in `{}`: {mistake}", excerpt(text))))?;
        // Only x86 cores have their fields in our tables.
        if unit.is_core
            && let Some(core) = unit.in_tables
            && !core.format.0.is_empty()
        {
            config[0] &= !CONTROL_BITS;
            if core.counts_whole_core(config) {
                event.scope.get_or_insert(SharedBy::Core);
            }
            event.uncertain |= self.has_smt && core.leaks_to_sibling(config);
        }
        Ok(event)
    }

    fn unit_named(&self, pmu: &str, text: &str) -> Result<NamedUnit<'_>, Unresolved> {
        let own_type = &self.core_types[self.core_type];
        let is_core = same(pmu, CORE) || same(pmu, &own_type.unit);
        if !is_core && self.core_types.iter().any(|other| same(pmu, &other.unit)) {
            let message = format!("`{}` is for another core type", excerpt(text));
            return Err(Unresolved::Absent(message));
        }
        let name_in_tables = if is_core { CORE } else { pmu };
        let (units, only_box) = self.hardware.units_named(name_in_tables, &own_type.name);
        let in_tables = units.first().copied();
        let name = in_tables.map_or_else(|| pmu.to_ascii_lowercase(), |unit| unit.pmu.clone());
        let in_kernel = match self.kernel {
            Some(_) if is_fixed_type(&name) => None,
            Some(kernel) if is_core => kernel.find(&own_type.unit).pop(),
            Some(kernel) => kernel.find(in_tables.map_or(pmu, Pmu::kernel_name)).pop(),
            None => None,
        };
        let is_everywhere = is_fixed_type(&name) || UnitKind::of(&name).is_system();
        if in_tables.is_none() && in_kernel.is_none() && !is_everywhere {
            let known = self.hardware.units.iter().map(|unit| &*unit.pmu);
            let near = suggestion(pmu, known.chain([CORE]));
            let message = format!("this machine has no unit `{}`{near}", excerpt(pmu));
            return Err(Unresolved::Absent(message));
        }
        Ok(NamedUnit {
            name,
            is_core,
            only_box,
            in_tables,
            in_kernel,
        })
    }

    /// An event of the unit with no field set.
    fn blank_event(&self, unit: &NamedUnit) -> Event {
        // The kernel's generic events count on the core's counters too.
        let is_on_core = unit.is_core || unit.name == "hardware" || unit.name == "hw_cache";
        Event {
            unit: unit.name.clone(),
            core_type: is_on_core.then_some(self.core_type),
            only_box: unit.only_box,
            config: Some(Config::default()),
            ..Event::default()
        }
    }

    /// An event of the unit that the kernel has no name for, as in `cpu/r3c/`, `cpu_core/LLC-loads/` and `software/cs/`.
    fn known_elsewhere(&self, unit: &NamedUnit, word: &str, depth: usize) -> Option<Event> {
        let named = match depth {
            // Only what the user wrote may pick up libpfm4's names.
            0 if unit.is_core || is_fixed_type(&unit.name) => Some(self.by_name(word, 1)),
            1..MAX_ALIASES if unit.is_core => self.by_installed_table(word),
            _ => None,
        };
        if let Some(Ok(event)) = named
            && (unit.name == event.unit || unit.is_core && event.core_type.is_some())
        {
            return Some(event);
        }
        Some(Event {
            config: Some([spec::raw_config(word)?, 0, 0]),
            ..self.blank_event(unit)
        })
    }

    /// The event that a word between the slashes names, before any fields change it.
    fn named_event(
        &self,
        unit: &NamedUnit,
        word: &str,
        has_fields: bool,
        depth: usize,
    ) -> Resolved {
        // A built-in `cpu/NAME/` asks the kernel, which knows whether this core has the event. No table may answer for it.
        let may_be_in_table = depth == 0 || has_fields;
        let is_from_table = self
            .names
            .get(word)
            .is_some_and(|entry| entry.file.is_table());
        if unit.is_core
            && depth < MAX_ALIASES
            && (may_be_in_table || !is_from_table || self.hardware.models.vendor != Vendor::Arm)
            && let Some(Ok(defined)) = self.by_definition(word, depth + 1)
            && defined.unit == CORE
            && defined.named.is_none()
        {
            return Ok(defined);
        }
        let kind = UnitKind::of(&unit.name);
        if kind.is_system() && !kind.events.iter().any(|known| same(known, word)) {
            let message = format!("`{}` has no event `{}`", unit.name, excerpt(word));
            return Err(Unresolved::Invalid(message));
        }
        let kernels = unit.in_kernel.as_ref().and_then(|unit| unit.event(word));
        if kernels.is_none()
            && may_be_in_table
            && let Some(event) = self.known_elsewhere(unit, word, depth)
        {
            return Ok(event);
        }
        let mut event = Event {
            is_in_bytes: kernels.is_some_and(|event| event.is_in_bytes),
            config: kernels.map(|event| event.config),
            kernel_scale: kernels.map(|event| event.scale),
            ..self.blank_event(unit)
        };
        // Other sources know an event by its name, so that is kept unless the config alone says what is counted.
        let is_just_a_config = kernels.is_some() && (unit.is_core || has_fields);
        if !is_just_a_config {
            event.named = Some(word.to_ascii_lowercase());
        }
        Ok(event)
    }
}
