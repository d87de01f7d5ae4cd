//! At which levels a column has a meaning, and at which of those it is shown.
//!
//! A column's *extent* is where its counts are made: on CPUs, in shared units, or in boxes.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::{Grouping, Level, RowId};
use crate::machine::{Machine, SharedBy, domain};
use crate::plan::{Binding, Column, Group, Kind, Member, Plan};

/// Whether core types with these bindings mean different things by the column.
pub(super) fn differs_by_type(column: &Column, bindings: &[&Binding]) -> bool {
    bindings
        .windows(2)
        .any(|pair| column.per_type || pair[0].program != pair[1].program)
}

/// The boxes that hold all of a column's inputs.
#[derive(Clone, Copy, PartialEq)]
struct Boxes<'a> {
    unit: &'a str,
    /// The one box that the events name, if they do.
    only: Option<u32>,
}

impl<'a> Boxes<'a> {
    fn of(group: &'a Group, member: &Member) -> Option<Self> {
        group.instances.first()?.box_number?;
        Some(Self {
            unit: &group.unit,
            only: member.event.only_box,
        })
    }
}

/// Where a column's counts are made.
#[derive(Clone, Copy)]
pub(super) struct ColumnExtent<'a> {
    /// The least and the most widely shared of its counters.
    pub narrowest: SharedBy,
    pub widest: SharedBy,
    boxes: Option<Boxes<'a>>,
    has_inputs: bool,
    /// Some of its counts go with tasks, or are the whole machine's, and so belong to no one CPU.
    is_off_cpus: bool,
    /// All of its inputs are on the cores' own counters.
    is_of_cores: bool,
    /// A row that mixes core types cannot have it.
    is_split_by_type: bool,
    is_count: bool,
}

impl<'a> ColumnExtent<'a> {
    pub fn of(plan: &'a Plan, column: &Column) -> Self {
        let bindings: Vec<_> = column.bindings.iter().flatten().collect();
        let inputs = bindings.iter().flat_map(|binding| &binding.inputs);
        let scopes = inputs.clone().map(|&id| plan.member(id).scope);
        let mut boxes = inputs
            .clone()
            .map(|&id| Boxes::of(&plan.groups[id.group], plan.member(id)));
        let lacks_a_type = bindings.len() < column.bindings.len();
        let finest = if column.needs_whole_core {
            SharedBy::Core
        } else {
            SharedBy::Cpu
        };
        Self {
            narrowest: scopes.clone().min().unwrap_or_default(),
            widest: scopes.max().unwrap_or_default().max(finest),
            boxes: boxes.all_equal_value().ok().flatten(),
            has_inputs: inputs.clone().next().is_some(),
            is_off_cpus: inputs
                .clone()
                .flat_map(|id| plan.groups[id.group].instances.first())
                .any(|instance| instance.cpu.is_none()),
            is_of_cores: inputs
                .clone()
                .all(|id| plan.groups[id.group].core_type.is_some()),
            is_count: column.kind != Kind::Metric,
            is_split_by_type: column.kind == Kind::Metric
                && (lacks_a_type || differs_by_type(column, &bindings)),
        }
    }

    /// Whether a row, at a level that shows the column, has it. A box has only its own unit's.
    pub(crate) fn covers(&self, row: &RowId) -> bool {
        let RowId::Device { unit, number, .. } = row else {
            return true;
        };
        self.boxes.is_some_and(|boxes| {
            boxes.unit == &**unit && boxes.only.is_none_or(|only| only == *number)
        })
    }
}

/// Chooses the levels at which each column of a plan is shown.
pub(super) struct Placement<'a> {
    plan: &'a Plan,
    grouping: Grouping,
    /// Some metric needs the core types' rows. They then have the counts too, which tell the busiest type.
    has_types: bool,
    /// The pairs for which each counter of that scope lies within one row of that level.
    nested: HashSet<(SharedBy, Level)>,
}

impl<'a> Placement<'a> {
    pub fn new(plan: &'a Plan, grouping: Grouping, extents: &[ColumnExtent<'_>]) -> Self {
        let scopes = extents.iter().map(|extent| extent.widest).unique();
        let grouping = match grouping {
            // Such rows come from a profile. Beside them, counts give only the total.
            Grouping::By(level) if level.detail().is_some() => Grouping::By(Level::Machine),
            other => other,
        };
        Self {
            plan,
            grouping,
            has_types: extents
                .iter()
                .any(|extent| extent.is_split_by_type && extent.has_inputs),
            nested: scopes
                .cartesian_product(Level::ALL)
                .filter(|&(scope, level)| nests(&plan.machine, scope, level))
                .collect(),
        }
    }

    pub fn shows(&self, extent: &ColumnExtent<'_>, level: Level) -> bool {
        if level == Level::Machine {
            return true;
        }
        if level == Level::TaskType {
            let of_tasks = self.plan.target.task_kind().map(Level::of_tasks);
            let has_task_rows = of_tasks.is_some_and(|level| self.shows(extent, level));
            return self.has_types && extent.is_of_cores && has_task_rows;
        }
        if !self.has_meaning(extent, level) {
            return false;
        }
        match self.grouping {
            Grouping::Everywhere => match level {
                Level::Type => self.plan.machine.is_hybrid(),
                Level::L3 => self.plan.machine.has_l3(),
                _ => true,
            },
            Grouping::By(_) if level == Level::Type && extent.is_split_by_type => true,
            Grouping::By(_) if level == Level::Type && self.has_types && extent.is_count => true,
            Grouping::By(chosen) if self.has_meaning(extent, chosen) => level == chosen,
            Grouping::By(_) if extent.boxes.is_some() => level == Level::Box,
            // Boxes belong to sockets, so those have what no box counts.
            Grouping::By(Level::Box) => level == Level::Socket,
            Grouping::By(_) => level == Level::of_counter(extent.widest),
        }
    }

    fn has_meaning(&self, extent: &ColumnExtent<'_>, level: Level) -> bool {
        if level == Level::Machine {
            return true;
        }
        if !extent.has_inputs {
            return false;
        }
        if let Some(kind) = level.task_kind() {
            return self.plan.target.task_kind() == Some(kind);
        }
        if extent.is_off_cpus {
            return level == Level::Type && extent.is_of_cores;
        }
        match level {
            Level::Box => extent.boxes.is_some(),
            _ => self.nested.contains(&(extent.widest, level)),
        }
    }
}

/// Whether rows of `level` can show counters that are shared by `scope`: none of those counters
/// may span two rows.
fn nests(machine: &Machine, scope: SharedBy, level: Level) -> bool {
    // An L3's counts are not a core's, even where each core has an L3 to itself.
    let finest = match scope {
        SharedBy::Die => Level::L3,
        _ => Level::of_counter(scope),
    };
    if !level.is_of_cpus() || level.is_finer_than(finest) {
        return false;
    }
    if scope == SharedBy::Cpu {
        return true;
    }
    if level == Level::Type {
        return scope == SharedBy::Core;
    }
    let mut rows = HashMap::new();
    machine.cpus.iter().all(|cpu| {
        let row = level.row_of(cpu);
        *rows.entry(domain(cpu, scope)).or_insert(row.clone()) == row
    })
}
