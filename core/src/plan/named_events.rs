//! The columns of the events that the user lists with `-e`.

use itertools::Itertools;
use pmctop_catalog::name::{excerpt, same};
use pmctop_catalog::spec::{self, Form, MAX_EVENTS, Spec};
use pmctop_drivers::Obstacle;

use super::column_requests::ColumnRequests;
use super::variants::{Check, WantedColumn};
use super::{CORE, Column, CoreTypes, Event, Kind, MachineCatalog, Manner};
use crate::{Error, Result};

/// It parts the name of an event that is listed again from its number, as in `cycles#2`.
const REPEAT_MARK: char = '#';

/// A column's name as the user wrote it.
pub fn without_repeat_number(name: &str) -> &str {
    match name.rsplit_once(REPEAT_MARK) {
        Some((written, number)) if number.parse::<u32>().is_ok() => written,
        _ => name,
    }
}

impl MachineCatalog<'_> {
    /// Adds the events of one list.
    pub(super) fn add_events(
        &self,
        wanted: &mut ColumnRequests,
        list: &str,
        manner: &Manner,
        check: Check,
    ) -> Result<()> {
        let sets = spec::parse_list(list)
            .map_err(|mistake| Error::Usage(format!("in `{}`: {mistake}", excerpt(list))))?;
        for set in sets {
            let mut columns = Vec::new();
            for spec in &set {
                let modifiers = spec.modifiers.or_in(manner.privilege);
                let spec = Spec {
                    modifiers,
                    ..spec.clone()
                };
                self.add_columns_of(&spec, &mut columns, check)?;
            }
            let mut columns = self.part_by_type(columns, &manner.core_types)?;
            if set.iter().any(|spec| spec.modifiers.is_weak) {
                let of_type = |core_type| events_on(&columns, core_type);
                wanted
                    .weak_groups
                    .extend((0..self.resolvers.len()).map(of_type));
            } else if set.len() > 1 {
                for core_type in 0..self.resolvers.len() {
                    make_companions(&mut columns, core_type);
                }
            }
            for mut new in columns {
                let listed = wanted.columns.iter().map(|old| &old.column);
                let namesakes = listed.filter(|old| {
                    old.kind == Kind::Event && without_repeat_number(&old.name) == new.column.name
                });
                let earlier = namesakes.count();
                if earlier > 0 {
                    new.column.name += &format!("{REPEAT_MARK}{}", earlier + 1);
                    new.column.title.clone_from(&new.column.name);
                }
                wanted.columns.push(new);
            }
        }
        Ok(())
    }

    /// Gives each core's event a column for each of the chosen core types.
    fn part_by_type(
        &self,
        columns: Vec<WantedColumn>,
        choice: &CoreTypes,
    ) -> Result<Vec<WantedColumn>> {
        let core_types = &self.machine.core_types;
        let chosen: Vec<usize> = match choice {
            CoreTypes::Apart if self.machine.is_hybrid() => (0..core_types.len()).collect(),
            CoreTypes::Summed | CoreTypes::Apart => return Ok(columns),
            CoreTypes::Only(name) => {
                let unit = format!("cpu_{name}");
                let found = core_types.iter().position(|own| {
                    same(&own.name, name) || same(&own.unit, name) || same(&own.unit, &unit)
                });
                vec![found.ok_or_else(|| {
                    let units = core_types.iter().map(|own| &own.unit).join(", ");
                    let name = excerpt(name);
                    Error::Usage(format!(
                        "no core type is named `{name}`; this CPU has {units}"
                    ))
                })?]
            }
        };
        let mut parted = Vec::new();
        for whole in columns {
            if whole.column.is_of_one_type || whole.events().all(|own| own.core_type.is_none()) {
                parted.push(whole);
                continue;
            }
            for &core_type in &chosen {
                let unit = &core_types[core_type].unit;
                let name = match whole.column.name.split_once('/') {
                    Some((CORE, rest)) => format!("{unit}/{rest}"),
                    _ => format!("{unit}/{}/", whole.column.name),
                };
                let other = Obstacle::without_fix(format!("`{name}` is for another core type"));
                let mut variants = vec![Err(other); core_types.len()];
                variants[core_type].clone_from(&whole.variants[core_type]);
                let column = Column {
                    title: name.clone(),
                    name,
                    is_of_one_type: true,
                    unavailable: variants[core_type].as_ref().err().cloned(),
                    ..whole.column.clone()
                };
                // As in perf, a type that lacks the event is passed over, unless it is the chosen one.
                if column.unavailable.is_none() || chosen.len() == 1 {
                    parted.push(WantedColumn { column, variants });
                }
            }
        }
        Ok(parted)
    }

    /// Adds one column, or for a pattern of tracepoints, one for each.
    fn add_columns_of(
        &self,
        spec: &Spec,
        columns: &mut Vec<WantedColumn>,
        check: Check,
    ) -> Result<()> {
        let pattern = match spec.form {
            Form::Name(name) if name.contains(['*', '?', '[']) => name,
            _ => {
                columns.push(self.event(spec, check)?);
                return Ok(());
            }
        };
        let refuse = |why: &str| Error::Usage(format!("`{}` {why}", excerpt(pattern)));
        if !pattern.contains(':') {
            return Err(refuse(
                "is a pattern, which only tracepoints may be; `pmctop list events PATTERN` finds events",
            ));
        }
        let kernel = self.resolvers[0].kernel;
        let names = kernel
            .map(|kernel| kernel.tracepoints(pattern))
            .transpose()?;
        let names = names.unwrap_or_default();
        if names.is_empty() {
            return Err(refuse("matches no tracepoint"));
        }
        if names.len() > MAX_EVENTS {
            let count = names.len();
            return Err(refuse(&format!(
                "matches {count} tracepoints, and the limit is {MAX_EVENTS}"
            )));
        }
        for name in &names {
            let one = Spec {
                text: name,
                form: Form::Name(name),
                ..spec.clone()
            };
            columns.push(self.event(&one, check)?);
        }
        Ok(())
    }
}

fn events_on(columns: &[WantedColumn], core_type: usize) -> Vec<Event> {
    let variants = columns
        .iter()
        .flat_map(|column| &column.variants[core_type]);
    variants
        .flat_map(|variant| variant.events.clone())
        .collect()
}

/// Tells each of the columns of one pair of braces about the events of all, on one core type.
fn make_companions(columns: &mut [WantedColumn], core_type: usize) {
    let all = events_on(columns, core_type);
    for column in columns {
        if let Ok(variant) = &mut column.variants[core_type] {
            variant.companions.clone_from(&all);
        }
    }
}
