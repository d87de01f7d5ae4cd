//! Every event that has a name, for lists and searches.

use pmctop_catalog::definitions::{self, File};
use pmctop_catalog::name::Folded;
use pmctop_catalog::numbers::Config;
use pmctop_drivers::libpfm::Libpfm;

use super::{CORE, Event, MachineCatalog, Resolver};

/// One line of `list events`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EventInfo {
    /// As `-e` takes it.
    pub name: String,
    pub vendor: Option<String>,
    /// For a core's event, the kernel's name for the unit of its core type.
    pub unit: String,
    /// Absent where only another machine's kernel could say.
    pub config: Option<Config>,
    /// A file, `kernel` or `libpfm4`.
    pub from: String,
    pub uncertain: bool,
    pub about: Option<String>,
}

fn listed(resolver: &Resolver, name: &str, event: &Event, from: &str) -> EventInfo {
    let unit = if event.unit == CORE {
        &resolver.core_types[resolver.core_type].unit
    } else {
        &event.unit
    };
    EventInfo {
        name: name.to_owned(),
        unit: unit.clone(),
        config: event.config,
        from: from.to_owned(),
        uncertain: event.uncertain,
        ..EventInfo::default()
    }
}

/// How a definition is listed for one core type, if it is.
fn defined(
    resolver: &Resolver,
    name: &str,
    definition: &definitions::Event,
    file: &File,
) -> Option<EventInfo> {
    if definition.is_helper {
        return None;
    }
    // What does not belong to a core type is listed once, with the first.
    let is_first_type = resolver.core_type == 0;
    if let Ok(event) = resolver.encode(definition) {
        if event.core_type.is_none() && !is_first_type {
            return None;
        }
        if event.config.is_some() || resolver.is_in_tables(&event) {
            return Some(listed(resolver, name, &event, &file.path));
        }
    }
    // This machine cannot encode it. A user's event is listed even so, to show that its file was read.
    if file.built_in || !is_first_type {
        return None;
    }
    let (unit, _) = definition.spec.split_once('/').unwrap_or_default();
    Some(EventInfo {
        name: name.to_owned(),
        unit: unit.to_owned(),
        from: file.path.clone(),
        ..EventInfo::default()
    })
}

impl MachineCatalog<'_> {
    /// The built-in and loaded events; with `everything`, also the kernel's and libpfm4's.
    pub fn list_events(&self, everything: bool) -> Vec<EventInfo> {
        let mut all = Vec::new();
        for resolver in &self.resolvers {
            for (name, definition, file) in resolver.names.events() {
                let Some(found) = defined(resolver, name, definition, file) else {
                    continue;
                };
                all.push(EventInfo {
                    vendor: resolver.vendor_name(definition).map(str::to_owned),
                    about: definition
                        .refused
                        .clone()
                        .or_else(|| definition.about.clone()),
                    ..found
                });
            }
        }
        if everything {
            all.extend(self.kernel_events());
            all.extend(self.resolvers.iter().flat_map(libpfm_events));
        }
        all
    }

    fn kernel_events(&self) -> Vec<EventInfo> {
        let mut all: Vec<EventInfo> = Vec::new();
        let Some(kernel) = self.resolvers[0].kernel else {
            return all;
        };
        // Every box has the same events, so the first speaks for all.
        for unit in kernel
            .names()
            .iter()
            .flat_map(|name| kernel.find(name))
            .filter(|unit| unit.box_number.is_none_or(|n| n == 0))
        {
            let stem = if unit.box_number.is_some() {
                unit.name.trim_end_matches("_0")
            } else {
                &unit.name
            };
            all.extend(unit.event_names().iter().map(|name| EventInfo {
                name: format!("{stem}/{name}/"),
                unit: stem.to_owned(),
                config: unit.event(name).map(|event| event.config),
                from: "kernel".to_owned(),
                ..EventInfo::default()
            }));
        }
        all
    }
}

/// libpfm4's events, but for those whose names a definition has taken.
fn libpfm_events(resolver: &Resolver) -> Vec<EventInfo> {
    let defined: std::collections::HashSet<_> = resolver.defined_names().map(Folded).collect();
    let names = resolver
        .libpfm_unit()
        .and_then(|unit| Some(Libpfm::get()?.names(unit)))
        .unwrap_or_default();
    let event = |name: &String| {
        Some(EventInfo {
            vendor: Some(name.clone()),
            ..listed(resolver, name, &resolver.by_libpfm(name)?.ok()?, "libpfm4")
        })
    };
    names
        .iter()
        .filter(|name| !defined.contains(&Folded(name)))
        .filter_map(event)
        .collect()
}
