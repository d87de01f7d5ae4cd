//! The rows that a machine has at each level.

use std::collections::BTreeMap;

use crate::machine::{Cpu, CpuId, Domain, SharedBy, domain};
use crate::plan::Plan;
use crate::tasks::{Task, TaskKind};

/// The kinds of row, the finest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    Process,
    Cgroup,
    Cpu,
    Core,
    /// One slice or channel of a shared unit.
    Box,
    L3,
    Node,
    Socket,
    Type,
    Machine,
}

impl Level {
    pub const ALL: [Self; 10] = [
        Self::Process,
        Self::Cgroup,
        Self::Cpu,
        Self::Core,
        Self::Box,
        Self::L3,
        Self::Node,
        Self::Socket,
        Self::Type,
        Self::Machine,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Process => "process",
            Self::Cgroup => "cgroup",
            Self::Cpu => "cpu",
            Self::Core => "core",
            Self::Box => "box",
            Self::L3 => "l3",
            Self::Node => "node",
            Self::Socket => "socket",
            Self::Type => "type",
            Self::Machine => "machine",
        }
    }

    /// What its rows are, if they are not hardware. Such rows need a target of their own.
    pub fn task_kind(self) -> Option<TaskKind> {
        match self {
            Self::Process => Some(TaskKind::Process),
            Self::Cgroup => Some(TaskKind::Cgroup),
            _ => None,
        }
    }

    /// The level at which a scope's counts are at home.
    pub(super) fn of(scope: SharedBy) -> Self {
        match scope {
            SharedBy::Cpu => Self::Cpu,
            SharedBy::Core => Self::Core,
            SharedBy::L3 => Self::L3,
            SharedBy::Die | SharedBy::Socket => Self::Socket,
        }
    }

    /// What tells apart the rows of this level, for the row that holds `cpu`. Its order is the rows' order.
    pub(super) fn key(self, cpu: &Cpu) -> (u32, Option<Domain>) {
        match self {
            Self::Cpu => (cpu.id.0, None),
            Self::Core => (cpu.socket, Some(domain(cpu, SharedBy::Core))),
            Self::L3 => (cpu.socket, Some(domain(cpu, SharedBy::L3))),
            Self::Node => (cpu.node, None),
            Self::Socket | Self::Box => (cpu.socket, None),
            Self::Type => (cpu.core_type as u32, None),
            Self::Machine | Self::Process | Self::Cgroup => (0, None),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub level: Level,
    /// The operating system's own.
    pub id: u32,
    /// Types, boxes, processes and cgroups have one.
    pub name: Option<String>,
    /// Given for cores and boxes, whose ids repeat from socket to socket.
    pub socket: Option<u32>,
    /// The counted CPUs that it holds; for a box, those of its socket.
    pub cpus: Vec<CpuId>,
    /// A short name for people, which no other row of the plan has.
    pub label: String,
}

/// Tells a row from all others, from plan to plan. A process keeps its key when it changes its name.
pub type RowKey = (Level, u32, Option<u32>, Option<String>);

impl Row {
    pub fn key(&self) -> RowKey {
        (
            self.level,
            self.id,
            self.socket,
            self.name.clone().filter(|_| self.level == Level::Box),
        )
    }
}

/// The rows of a level, in order.
pub(super) fn rows_of(plan: &Plan, level: Level, tasks: &[Option<Task>]) -> Vec<Row> {
    let machine = &*plan.machine;
    if level.task_kind().is_some() {
        return task_rows(plan, level, tasks);
    }
    let mut members: BTreeMap<_, Vec<&Cpu>> = BTreeMap::new();
    for cpu in plan.target.cpus(machine) {
        members.entry(level.key(cpu)).or_default().push(cpu);
    }
    let has_sockets = machine.count(SharedBy::Socket) > 1;
    let row = |id: u32, name: Option<String>, cpus: &[&Cpu]| {
        let socket = matches!(level, Level::Core | Level::Box).then_some(cpus[0].socket);
        let label = match (level, &name) {
            (Level::Machine, _) => "total".to_owned(),
            (Level::Type, Some(name)) if name.len() <= 2 => {
                format!("{}-cores", name.to_uppercase())
            }
            (_, Some(name)) => name.trim_start_matches("uncore_").to_owned(),
            (Level::Cpu | Level::L3, _) => format!("{} {id}", level.name().to_uppercase()),
            _ => format!("{} {id}", level.name()),
        };
        let label = socket
            .filter(|_| has_sockets)
            .map(|socket| format!("S{socket} {label}"))
            .unwrap_or(label);
        Row {
            level,
            id,
            name,
            socket,
            cpus: cpus.iter().map(|cpu| cpu.id).collect(),
            label,
        }
    };
    let mut rows = Vec::new();
    for ((number, _), cpus) in &members {
        match level {
            Level::Core => rows.push(row(cpus[0].core, None, cpus)),
            Level::L3 => rows.push(row(cpus[0].l3.unwrap_or(*number), None, cpus)),
            Level::Type => rows.push(row(
                *number,
                Some(machine.core_types[cpus[0].core_type].name.clone()),
                cpus,
            )),
            Level::Box => {
                let instances = plan.groups.iter().flat_map(|group| {
                    group
                        .instances
                        .iter()
                        .map(move |instance| (&group.unit, instance))
                });
                let here = instances.filter(|(_, instance)| {
                    instance
                        .cpu
                        .and_then(|id| machine.cpu(id))
                        .is_some_and(|cpu| cpu.socket == *number)
                });
                let boxes: std::collections::BTreeSet<_> = here
                    .filter_map(|(unit, instance)| Some((unit, instance.box_number?)))
                    .collect();
                rows.extend(
                    boxes
                        .into_iter()
                        .map(|(unit, id)| row(id, Some(box_name(unit, id)), cpus)),
                );
            }
            _ => rows.push(row(*number, None, cpus)),
        }
    }
    rows
}

fn task_rows(plan: &Plan, level: Level, tasks: &[Option<Task>]) -> Vec<Row> {
    let cpus: Vec<_> = plan.target.cpus(&plan.machine).map(|cpu| cpu.id).collect();
    let row = |Task { id, name, .. }: &Task| {
        let label = if level == Level::Process {
            format!("{name} {id}")
        } else {
            name.clone()
        };
        Row {
            level,
            id: *id,
            name: Some(name.clone()),
            socket: None,
            cpus: cpus.clone(),
            label,
        }
    };
    let mut rows: Vec<_> = tasks.iter().flatten().map(row).collect();
    rows.sort_by_key(|row| row.id);
    rows
}

pub(super) fn box_name(unit: &str, number: u32) -> String {
    format!("{unit}_{number}")
}
