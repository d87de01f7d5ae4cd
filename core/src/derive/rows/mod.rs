//! The rows of a frame: their kinds (`kinds`), which ones a plan has (here), and which holds
//! which (`tree`).

mod kinds;
mod tree;

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use kinds::Naming;
pub(super) use kinds::core_type_label;
pub use kinds::{Level, RowId};
pub(super) use tree::RowTree;

use crate::machine::{Cpu, CpuId, Machine, SharedBy};
use crate::plan::Plan;
use crate::profile::{Code, IDLE};
use crate::tasks::{Task, TaskKind};

/// One line of a frame: some CPUs, a device or a task.
///
/// Code tells rows apart by `id`. Outputs do by `level`, `number`, `name` and `socket`, which no
/// two rows of a frame share.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub id: RowId,
    pub level: Level,
    /// The operating system's own number, which outputs call `id`.
    pub number: u32,
    /// Core types, boxes and tasks have one. So have rows that nothing else would tell apart.
    pub name: Option<String>,
    /// Given for cores and boxes, and for other rows whose numbers repeat from socket to socket.
    pub socket: Option<u32>,
    /// The counted CPUs that it holds; for a box those of its socket, and for a task all of them.
    pub cpus: Vec<CpuId>,
    /// A short name for people. It may change from frame to frame, so it is only for display.
    pub label: String,
    /// For a function or a line. Such a row has no `cpus`.
    pub code: Option<Arc<Code>>,
}

impl Row {
    fn new(id: RowId, naming: Naming, cpus: Vec<CpuId>) -> Self {
        Self {
            level: id.level(),
            id,
            number: naming.number,
            name: naming.name,
            socket: naming.socket,
            cpus,
            label: naming.label,
            code: None,
        }
    }

    /// Whether it is the row of code that holds idle CPUs' time.
    pub fn is_idle_time(&self) -> bool {
        self.code
            .as_ref()
            .is_some_and(|code| &*code.function == IDLE)
    }

    pub(super) fn of_code(id: RowId, code: Arc<Code>, machine: &Machine) -> Self {
        let mut naming = id.naming(machine, &code.function);
        if let Some(line) = &code.line {
            let file_name = line.file.rsplit('/').next().unwrap_or_default();
            naming.name = Some(format!("{}:{}", line.file, line.number));
            naming.label = format!("{file_name}:{}", line.number);
        }
        Self {
            code: Some(code),
            ..Self::new(id, naming, Vec::new())
        }
    }
}

impl Level {
    /// The level with this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|level| level.name().eq_ignore_ascii_case(name))
    }

    /// Every level, the finest first.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> + Clone {
        Self::ALL.into_iter()
    }

    /// Its place in [`Level::ALL`].
    pub fn rank(self) -> usize {
        Self::all().take_while(|&level| level != self).count()
    }

    pub fn is_finer_than(self, other: Self) -> bool {
        self.rank() < other.rank()
    }

    /// The levels above this one, the nearest first.
    pub fn coarser(self) -> impl Iterator<Item = Self> + Clone {
        Self::all().skip(self.rank() + 1)
    }

    /// The levels below this one, the nearest first.
    pub fn finer(self) -> impl Iterator<Item = Self> + Clone {
        Self::ALL.into_iter().take(self.rank()).rev()
    }
}

/// The rows of a level, in order. `tasks` says who is in each of the plan's slots.
pub(super) fn rows_of(plan: &Plan, level: Level, tasks: &[Option<Task>]) -> Vec<Row> {
    let mut rows = match level.task_kind() {
        Some(kind) => task_rows(plan, kind, tasks),
        None if level == Level::TaskType => task_type_rows(plan, tasks),
        None if level == Level::Box => device_rows(plan),
        None => cpu_set_rows(plan, level),
    };
    if plan.machine.count(SharedBy::Socket) > 1 {
        for row in &mut rows {
            if let Some(socket) = row.socket {
                row.label = format!("S{socket} {}", row.label);
            }
        }
    }
    rows
}

fn cpu_set_rows(plan: &Plan, level: Level) -> Vec<Row> {
    let machine = &*plan.machine;
    let mut members: BTreeMap<RowId, Vec<CpuId>> = BTreeMap::new();
    for cpu in &machine.cpus {
        if let Some(id) = level.row_of(cpu) {
            members.entry(id).or_default().push(cpu.id);
        }
    }
    let mut rows = Vec::new();
    for (id, cpus) in members {
        let naming = id.naming(machine, "");
        rows.push(Row::new(id, naming, cpus));
    }
    // Rows are named among all of the machine's, so that a name does not depend on what is counted.
    tell_namesakes_apart(&mut rows, machine);
    let is_counted = |cpu: &Cpu| plan.target.includes(cpu);
    for row in &mut rows {
        row.cpus
            .retain(|&id| machine.cpu(id).is_some_and(is_counted));
    }
    rows.retain(|row| !row.cpus.is_empty());
    rows
}

/// Systems repeat numbers: an L3's in each socket, or a core's in each die or cluster. Such rows
/// get their socket, and if that is not enough, a name from their first CPU.
fn tell_namesakes_apart(rows: &mut [Row], machine: &Machine) {
    if has_namesakes(rows) {
        for row in rows.iter_mut() {
            row.socket = machine.cpu(row.cpus[0]).map(|cpu| cpu.socket);
        }
    }
    if has_namesakes(rows) {
        for row in rows {
            row.name = Some(format!("cpu{}", row.cpus[0]));
            row.label = format!("{} (CPU {})", row.label, row.cpus[0]);
        }
    }
}

fn has_namesakes(rows: &[Row]) -> bool {
    !rows.iter().map(|row| (row.number, row.socket)).all_unique()
}

fn device_rows(plan: &Plan) -> Vec<Row> {
    let machine = &*plan.machine;
    let mut devices = BTreeMap::new();
    for group in &plan.groups {
        for (index, instance) in group.instances.iter().enumerate() {
            let reader = instance.cpu.and_then(|id| machine.cpu(id));
            if let (Some(reader), Some(number)) = (reader, instance.box_number) {
                let wiring = group.wiring.get(index).and_then(Option::as_ref);
                devices.insert((reader.socket, &*group.unit, number), wiring);
            }
        }
    }
    let mut rows = Vec::new();
    for ((socket, unit, number), wiring) in devices {
        let in_socket = plan.target.cpus(machine).filter(|cpu| cpu.socket == socket);
        let cpus: Vec<_> = in_socket.map(|cpu| cpu.id).collect();
        if !cpus.is_empty() {
            let id = RowId::Device {
                socket,
                unit: unit.into(),
                number,
            };
            let mut naming = id.naming(machine, "");
            if let Some(wiring) = wiring {
                naming.label = format!("{} {wiring}", naming.label);
            }
            rows.push(Row::new(id, naming, cpus));
        }
    }
    rows
}

fn task_rows(plan: &Plan, kind: TaskKind, tasks: &[Option<Task>]) -> Vec<Row> {
    let cpus: Vec<_> = plan.target.cpus(&plan.machine).map(|cpu| cpu.id).collect();
    let mut rows = Vec::new();
    for task in tasks.iter().flatten() {
        let id = RowId::of_task(kind, task);
        let mut naming = id.naming(&plan.machine, &task.name);
        naming.number = task.id;
        if let Some(label) = &task.label {
            naming.label.clone_from(label);
        }
        rows.push(Row::new(id, naming, cpus.clone()));
    }
    rows.sort_by(|a, b| a.id.cmp(&b.id));
    rows.dedup_by(|a, b| a.id == b.id);
    // Two cgroups can have one label, as a container and the one that it replaces do.
    let labels = rows.iter().map(|row| &row.label);
    let shared: Vec<_> = labels.duplicates().cloned().collect();
    for row in &mut rows {
        if shared.contains(&row.label) {
            row.label = format!("{} ({})", row.label, row.number);
        }
    }
    rows
}

fn task_type_rows(plan: &Plan, tasks: &[Option<Task>]) -> Vec<Row> {
    let Some(kind) = plan.target.task_kind() else {
        return Vec::new();
    };
    let core_types = cpu_set_rows(plan, Level::Type);
    let mut rows = Vec::new();
    for task in task_rows(plan, kind, tasks) {
        for core_type in &core_types {
            let id = task.id.on_type(core_type.number as usize);
            let naming = Naming {
                number: task.number,
                ..id.naming(&plan.machine, task.name.as_deref().unwrap_or_default())
            };
            rows.push(Row::new(id, naming, core_type.cpus.clone()));
        }
    }
    rows
}
