//! At which levels a column has a meaning.

use std::collections::{HashMap, HashSet};

use super::rows::box_name;
use super::{Grouping, Level, Row};
use crate::machine::{Machine, SharedBy, domain};
use crate::plan::{Binding, Column, Kind, Plan};

pub fn differs_by_type(column: &Column, bindings: &[&Binding]) -> bool {
    bindings
        .windows(2)
        .any(|pair| column.per_type || pair[0].program != pair[1].program)
}

pub const SCOPES: [SharedBy; 5] = [
    SharedBy::Cpu,
    SharedBy::Core,
    SharedBy::L3,
    SharedBy::Die,
    SharedBy::Socket,
];

/// The pairs of a scope and a level such that no instance of the scope spans two rows.
pub struct Nesting(HashSet<(SharedBy, Level)>);

impl Nesting {
    pub fn of(machine: &Machine) -> Self {
        let nests = |&(scope, level): &(SharedBy, Level)| {
            let finest = if scope == SharedBy::Die {
                Level::L3
            } else {
                Level::of(scope)
            };
            let mut rows = HashMap::new();
            let in_one_row =
                |cpu| *rows.entry(domain(cpu, scope)).or_insert(level.key(cpu)) == level.key(cpu);
            match level {
                Level::Box => false,
                Level::Type => scope <= SharedBy::Core,
                _ => {
                    level >= finest
                        && (scope <= SharedBy::Core || machine.cpus.iter().all(in_one_row))
                }
            }
        };
        Self(
            SCOPES
                .into_iter()
                .flat_map(|scope| Level::ALL.map(|level| (scope, level)))
                .filter(nests)
                .collect(),
        )
    }
}

/// Where a column's counts are made.
#[derive(Clone, Copy)]
pub struct ColumnExtent<'a> {
    pub narrowest: SharedBy,
    pub widest: SharedBy,
    /// The unit whose boxes hold all of its inputs, and the one box if it names one.
    boxes: Option<(&'a str, Option<u32>)>,
    has_inputs: bool,
    is_of_cores: bool,
    is_split_by_type: bool,
}

impl<'a> ColumnExtent<'a> {
    pub fn of(plan: &'a Plan, column: &Column) -> Self {
        let bindings: Vec<_> = column.bindings.iter().flatten().collect();
        let inputs = || {
            bindings
                .iter()
                .flat_map(|binding| &binding.inputs)
                .map(|&id| (&plan.groups[id.group], plan.member(id)))
        };
        let mut boxes = inputs().map(|(group, member)| {
            group
                .instances
                .first()?
                .box_number
                .map(|_| (&*group.unit, member.event.only_box))
        });
        let scopes = || inputs().map(|(_, member)| member.scope);
        Self {
            narrowest: scopes().min().unwrap_or_default(),
            widest: scopes().max().unwrap_or_default(),
            boxes: boxes
                .next()
                .flatten()
                .filter(|&first| boxes.all(|other| other == Some(first))),
            has_inputs: inputs().next().is_some(),
            is_of_cores: inputs().all(|(group, _)| group.core_type.is_some()),
            is_split_by_type: column.kind == Kind::Metric
                && (bindings.len() < column.bindings.len() || differs_by_type(column, &bindings)),
        }
    }

    pub fn has_box(&self, row: &Row) -> bool {
        self.boxes
            .is_some_and(|(unit, only)| row.name == Some(box_name(unit, only.unwrap_or(row.id))))
    }

    pub fn shows_at(
        &self,
        level: Level,
        grouping: Grouping,
        plan: &Plan,
        nesting: &Nesting,
    ) -> bool {
        let is_anywhere = plan
            .groups
            .iter()
            .flat_map(|group| group.instances.first())
            .any(|instance| instance.cpu.is_none());
        let has_meaning = |level| match level {
            Level::Machine => true,
            _ if !self.has_inputs => false,
            Level::Process | Level::Cgroup => {
                level.task_kind() == plan.target.slots().map(|(kind, _)| kind)
            }
            Level::Type if is_anywhere => self.is_of_cores,
            _ if is_anywhere => false,
            Level::Box => self.boxes.is_some(),
            _ => nesting.0.contains(&(self.widest, level)),
        };
        has_meaning(level)
            && match grouping {
                _ if level == Level::Machine => true,
                Grouping::Everywhere => {
                    (level != Level::Type || plan.machine.is_hybrid())
                        && (level != Level::L3 || plan.machine.has_l3())
                }
                Grouping::By(_) if level == Level::Type && self.is_split_by_type => true,
                Grouping::By(by) if has_meaning(by) => level == by,
                Grouping::By(_) if self.boxes.is_some() => level == Level::Box,
                Grouping::By(_) => level == Level::of(self.widest),
            }
    }
}
