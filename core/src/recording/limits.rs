//! What a plan from a file must satisfy before any other code may trust it.

use std::collections::HashSet;

use pmctop_catalog::program::Program;

use crate::plan::{Column, MemberId, Plan, Target};
use crate::sample::{CommandThread, Sample};
use crate::tasks::Tasks;

const MAX_CPUS: usize = 8192;
const MAX_CORE_TYPES: usize = 8;
/// Of one sample.
const MAX_TOTALS: usize = 1 << 20;
/// Rows times columns, which is what deriving and printing a frame take in memory.
pub(crate) const MAX_CELLS: usize = 1 << 21;
/// Of all formulas together, and of those times the rows, which is what a frame takes in time.
const MAX_STEPS: usize = 1 << 22;
const MAX_WORK: usize = 1 << 31;
/// The same for formulas that are written out. Readers of version 1 refuse more.
const MAX_VERSION_1_STEPS: usize = 1 << 16;
const MAX_VERSION_1_WORK: usize = 1 << 25;
/// Of a name that rows repeat.
const MAX_NAME_BYTES: usize = 256;

const MAX_SLOTS: usize = 1024;
/// A cgroup's name is a path, whose odd bytes each take three.
const MAX_TASK_NAME_BYTES: usize = 3 * 4096;

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds {
        Ok(())
    } else {
        Err(format!("the plan {otherwise}"))
    }
}

fn at_most(found: usize, limit: usize, what: &str) -> Result<(), String> {
    require(
        found <= limit,
        &format!("has {found} {what}, and the limit is {limit}"),
    )
}

pub fn check(plan: &Plan) -> Result<(), String> {
    check_size(plan)?;
    let machine = &plan.machine;
    let is_type = |core_type: usize| core_type < machine.core_types.len();
    require(!machine.cpus.is_empty(), "has no CPU")?;
    require(
        machine.cpus.is_sorted_by(|a, b| a.id < b.id),
        "lists its CPUs out of order",
    )?;
    require(
        machine.cpus.iter().all(|cpu| is_type(cpu.core_type)),
        "has a CPU of no core type",
    )?;
    require(
        plan.target.cpus(machine).next().is_some(),
        "counts none of its CPUs",
    )?;
    for group in &plan.groups {
        let events = group.members.iter().map(|member| &member.event);
        let mut core_types = events
            .filter_map(|event| event.core_type)
            .chain(group.core_type);
        require(core_types.all(is_type), "has an event of no core type")?;
        require(!group.members.is_empty(), "has a group with no events")?;
        let mut cpus = group.instances.iter().filter_map(|instance| instance.cpu);
        require(
            cpus.all(|cpu| machine.cpu(cpu).is_some()),
            "counts on a CPU that it does not list",
        )?;
    }
    if let Some(profile) = &plan.profile {
        require(
            are_members(&profile.events, plan),
            "samples an event that it does not list",
        )?;
    }
    for column in &plan.columns {
        require(
            column.bindings.len() == machine.core_types.len(),
            "lacks a binding for a core type",
        )?;
        let mut bindings = column.bindings.iter().flatten();
        require(
            bindings.all(|binding| are_members(&binding.inputs, plan)),
            "has a formula that cannot be computed",
        )?;
    }
    Ok(())
}

/// Whether a sample's tasks fit its plan.
pub(crate) fn holds_tasks(plan: &Plan, tasks: &Tasks) -> bool {
    // A later release may follow more of the busiest.
    tasks.slots.len() <= plan.target.slots().map_or(0, |_| MAX_SLOTS)
        && tasks.losses.0.len() <= MAX_SLOTS
        && tasks
            .left_out
            .is_none_or(|left_out| left_out.cpus.is_finite())
        && tasks
            .slots
            .iter()
            .flatten()
            .flat_map(|task| task.label.iter().chain([&task.name]))
            .all(|name| name.len() <= MAX_TASK_NAME_BYTES)
}

/// Whether a command's threads fit their sample, and a frame of them is within bounds.
pub(crate) fn holds_threads(sample: &Sample) -> bool {
    let Sample { plan, threads, .. } = sample;
    let fits = |thread: &CommandThread| {
        thread.readings.len() == sample.readings.len()
            && thread.totals.len() == sample.totals.len()
            && thread.task.name.len() <= MAX_NAME_BYTES
    };
    threads.is_empty()
        || matches!(plan.target, Target::CommandThreads { .. })
            && plan.groups.iter().all(|group| group.instances.len() == 1)
            && threads.len() <= plan.max_threads_in_sample()
            && threads.iter().all(fits)
            && threads.is_sorted_by(|a, b| a.task.task_id() < b.task.task_id())
}

/// Whether the plan has each of these.
fn are_members(ids: &[MemberId], plan: &Plan) -> bool {
    ids.iter().all(|id| {
        let group = plan.groups.get(id.group);
        group.is_some_and(|group| id.member < group.members.len())
    })
}

fn programs(plan: &Plan) -> impl Iterator<Item = &Program> {
    let bindings = plan
        .columns
        .iter()
        .flat_map(|column| column.bindings.iter().flatten());
    bindings.map(|binding| &binding.program)
}

fn box_count(plan: &Plan) -> usize {
    let mut boxes = HashSet::new();
    for group in &plan.groups {
        for instance in group
            .instances
            .iter()
            .filter(|instance| instance.box_number.is_some())
        {
            boxes.insert((&group.unit, instance.box_number, instance.cpu));
        }
    }
    boxes.len()
}

/// The rows at the finest level, or for tasks the most that there can be.
fn row_count(plan: &Plan) -> usize {
    plan.machine.cpus.len() + box_count(plan) + plan.target.slots().map_or(0, |_| MAX_SLOTS)
}

fn reading_count(plan: &Plan) -> usize {
    plan.groups.iter().map(|group| group.instances.len()).sum()
}

fn input_steps(program: &Program) -> usize {
    program.inputs.iter().map(|name| 1 + name.len() / 64).sum()
}

/// The oldest version of the format that can hold a plan. Version 1 has each formula written out.
pub(crate) fn version_for(plan: &Plan) -> u32 {
    let steps = programs(plan).map(|program| program.written_out_len() + input_steps(program));
    let steps = steps.fold(0, usize::saturating_add);
    let work = row_count(plan)
        .max(reading_count(plan))
        .saturating_mul(steps.max(plan.columns.len()));
    if steps <= MAX_VERSION_1_STEPS && work <= MAX_VERSION_1_WORK {
        1
    } else {
        2
    }
}

/// The steps of a program and of the terms that have not been `seen`.
fn new_steps(program: &Program, seen: &mut HashSet<*const Program>) -> usize {
    let mut steps = program.own_len() + input_steps(program);
    for term in program.terms() {
        if seen.insert(std::sync::Arc::as_ptr(&term.program)) {
            steps += new_steps(&term.program, seen);
        }
    }
    steps
}

fn check_formulas(plan: &Plan) -> Result<(), String> {
    let mut steps = 0;
    for program in programs(plan) {
        // Two columns may have a term over different copies of its events, so each counts it anew.
        steps += new_steps(program, &mut HashSet::new());
        at_most(steps, MAX_STEPS, "or more steps in its formulas")?;
    }
    at_most(
        row_count(plan).saturating_mul(steps),
        MAX_WORK,
        "steps in a frame",
    )?;
    // Laying out a frame looks at each column for each reading.
    let pairs = reading_count(plan).saturating_mul(plan.columns.len());
    at_most(pairs, MAX_VERSION_1_WORK, "readings times columns")
}

fn check_size(plan: &Plan) -> Result<(), String> {
    let (machine, groups) = (&plan.machine, || plan.groups.iter());
    at_most(machine.cpus.len(), MAX_CPUS, "CPUs")?;
    let listed = plan
        .target
        .cpu_list()
        .map_or(0, |list| list.iter().take(MAX_CPUS + 1).count());
    at_most(listed, MAX_CPUS, "or more CPUs in its target")?;
    at_most(machine.core_types.len(), MAX_CORE_TYPES, "core types")?;
    let names = groups()
        .map(|group| &group.unit)
        .chain(machine.core_types.iter().map(|kind| &kind.name));
    let longest = names
        .chain([&plan.source])
        .map(String::len)
        .max()
        .unwrap_or(0);
    at_most(longest, MAX_NAME_BYTES, "bytes in a name")?;
    let totals = groups().map(|group| group.instances.len().saturating_mul(group.members.len()));
    at_most(
        totals.fold(0, usize::saturating_add),
        MAX_TOTALS,
        "totals in a sample",
    )?;

    let boxes = box_count(plan);
    let slots = plan.target.slots().map(|(_, slots)| slots);
    at_most(slots.unwrap_or(0), MAX_SLOTS, "processes")?;
    let rows = row_count(plan);
    // Outputs repeat a column's text in each row, so long text counts as more columns.
    let width = |column: &Column| {
        let reason = column
            .unavailable
            .as_ref()
            .map_or(0, |obstacle| obstacle.to_string().len());
        1 + (column.name.len() + column.title.len() + reason) / 64
    };
    let members: usize = groups().map(|group| 1 + group.members.len()).sum();
    let columns = plan.columns.iter().map(width).sum::<usize>() + members + boxes;
    at_most(rows.saturating_mul(columns), MAX_CELLS, "cells in a frame")?;
    check_formulas(plan)
}
