//! The kinds of row, and what tells one row from another.
//!
//! This file has all that is particular to a kind. To add one that is a set of CPUs, give it a
//! [`Level`] and a place in [`Level::ALL`], and a [`RowId`]; the compiler then asks for the rest.
//! `--by`, every output and the monitor take their levels from here.

use std::sync::Arc;

use pmctop_catalog::definitions::ViewRows;

use crate::machine::{Cpu, CpuId, Machine, SharedBy};
use crate::plan::Detail;
use crate::tasks::{Task, TaskId, TaskKind};

/// A kind of row. Outputs call it the row's `scope`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    Line,
    Function,
    /// A task's part on one core type of a hybrid CPU.
    TaskType,
    Thread,
    Process,
    Cgroup,
    Cpu,
    Core,
    /// One slice, channel or link of a shared unit.
    Box,
    L3,
    Node,
    Socket,
    Type,
    Machine,
}

impl Level {
    /// The finest first. A frame has its rows in the reverse order.
    ///
    /// The order does not say which row holds which, as a node may be a part of an L3 or hold
    /// several. [`Layout::holds`](crate::derive::Layout::holds) does.
    pub const ALL: [Self; 14] = [
        Self::Line,
        Self::Function,
        Self::TaskType,
        Self::Thread,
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
            Self::Line => "line",
            Self::Function => "function",
            Self::TaskType => "task_type",
            Self::Thread => "thread",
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

    /// Whether each of its rows is a set of CPUs.
    pub fn is_of_cpus(self) -> bool {
        self.row_of(&Cpu::default()).is_some()
    }

    /// Whether `--by` takes it.
    pub fn can_be_chosen(self) -> bool {
        self != Self::TaskType
    }

    /// Whether its rows are parents in the machine's tree. Nodes and core types cut across that
    /// tree, so they have a parent and are nobody's.
    pub fn is_tier(self) -> bool {
        self.is_of_cpus() && !matches!(self, Self::Node | Self::Type)
    }

    /// What its rows are, if they are tasks. Such rows need a target of their own.
    pub fn task_kind(self) -> Option<TaskKind> {
        match self {
            Self::Thread => Some(TaskKind::Thread),
            Self::Process => Some(TaskKind::Process),
            Self::Cgroup => Some(TaskKind::Cgroup),
            _ => None,
        }
    }

    /// What has to be sampled, if its rows are code.
    pub fn detail(self) -> Option<Detail> {
        match self {
            Self::Function => Some(Detail::Functions),
            Self::Line => Some(Detail::Lines),
            _ => None,
        }
    }

    /// The finest level that a profile has.
    pub fn of_detail(detail: Detail) -> Self {
        match detail {
            Detail::Functions => Self::Function,
            Detail::Lines => Self::Line,
        }
    }

    /// The level whose rows are tasks of this kind.
    pub fn of_tasks(kind: TaskKind) -> Self {
        match kind {
            TaskKind::Thread => Self::Thread,
            TaskKind::Process => Self::Process,
            TaskKind::Cgroup => Self::Cgroup,
        }
    }

    /// The level that a view asks for.
    pub fn of_view(rows: ViewRows) -> Self {
        match rows {
            ViewRows::Socket => Self::Socket,
            ViewRows::Cgroup => Self::Cgroup,
            ViewRows::Process => Self::Process,
        }
    }

    /// The level that shows a shared counter when the chosen one is too fine for it.
    pub(in crate::derive) fn of_counter(scope: SharedBy) -> Self {
        match scope {
            SharedBy::Cpu => Self::Cpu,
            SharedBy::Core => Self::Core,
            SharedBy::L3 => Self::L3,
            SharedBy::Die | SharedBy::Socket => Self::Socket,
        }
    }

    /// The row of this level that a CPU is in; `None` if its rows are not sets of CPUs.
    pub(crate) fn row_of(self, cpu: &Cpu) -> Option<RowId> {
        let socket = cpu.socket;
        Some(match self {
            Self::Machine => RowId::Machine,
            Self::Type => RowId::CoreType(cpu.core_type),
            Self::Socket => RowId::Socket(socket),
            Self::Node => RowId::Node(cpu.node),
            Self::L3 => match cpu.l3 {
                Some(id) => RowId::L3 { socket, id },
                None => RowId::NoL3 { socket },
            },
            Self::Core => RowId::Core {
                socket,
                first_thread: cpu.first_thread,
            },
            Self::Cpu => RowId::Cpu(cpu.id),
            Self::Box
            | Self::Cgroup
            | Self::Process
            | Self::Thread
            | Self::TaskType
            | Self::Function
            | Self::Line => {
                return None;
            }
        })
    }
}

/// Tells a row from all others, from frame to frame and from plan to plan.
///
/// Its order is the order of the rows within a level, and means nothing else.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RowId {
    #[default]
    Machine,
    /// An index into [`Machine::core_types`].
    CoreType(usize),
    Socket(u32),
    Node(u32),
    /// An L3, or its part in one socket if the system says that it spans several.
    L3 {
        socket: u32,
        id: u32,
    },
    /// Those of a socket's CPUs that have no L3.
    NoL3 {
        socket: u32,
    },
    /// One box of a shared unit.
    Device {
        socket: u32,
        unit: Arc<str>,
        number: u32,
    },
    /// The system's core ids repeat, so a core is known by its first thread.
    Core {
        socket: u32,
        first_thread: CpuId,
    },
    Cpu(CpuId),
    /// By its path, so that a service keeps its row when it restarts.
    Cgroup(Arc<str>),
    /// A process keeps its row when it changes its name, and a later one with its pid gets another.
    Process(TaskId),
    Thread {
        process: TaskId,
        thread: TaskId,
    },
    TaskOnType {
        task: Arc<RowId>,
        core_type: usize,
    },
    /// A number that lasts for the run.
    Function(u32),
    /// Likewise. The code of a function that has no known line is one row, with the function's number.
    Line(u32),
}

/// What outputs give as the `id` of the CPUs with no L3. It is -1, which no cache has.
const NO_L3: u32 = u32::MAX;

/// How outputs and the screen name a row, before any namesakes are told apart.
pub(super) struct Naming {
    pub number: u32,
    pub name: Option<String>,
    /// Given where the numbers start anew in each socket.
    pub socket: Option<u32>,
    pub label: String,
}

impl RowId {
    pub(crate) fn of_task(kind: TaskKind, task: &Task) -> Self {
        match kind {
            TaskKind::Thread => Self::Thread {
                process: task.process.unwrap_or(task.task_id()),
                thread: task.task_id(),
            },
            TaskKind::Process => Self::Process(task.task_id()),
            TaskKind::Cgroup => Self::Cgroup(task.name.as_str().into()),
        }
    }

    /// The part of this task's work that was on one core type.
    pub fn on_type(&self, core_type: usize) -> Self {
        Self::TaskOnType {
            task: Arc::new(self.clone()),
            core_type,
        }
    }

    pub fn level(&self) -> Level {
        match self {
            Self::Machine => Level::Machine,
            Self::CoreType(_) => Level::Type,
            Self::Socket(_) => Level::Socket,
            Self::Node(_) => Level::Node,
            Self::L3 { .. } | Self::NoL3 { .. } => Level::L3,
            Self::Device { .. } => Level::Box,
            Self::Core { .. } => Level::Core,
            Self::Cpu(_) => Level::Cpu,
            Self::Cgroup(_) => Level::Cgroup,
            Self::Process(_) => Level::Process,
            Self::Thread { .. } => Level::Thread,
            Self::TaskOnType { .. } => Level::TaskType,
            Self::Function(_) => Level::Function,
            Self::Line(_) => Level::Line,
        }
    }

    /// The pid of a thread's process.
    pub fn pid_of_thread(&self) -> Option<u32> {
        match self {
            Self::Thread { process, .. } => Some(process.id),
            Self::TaskOnType { task, .. } => task.pid_of_thread(),
            _ => None,
        }
    }

    /// What a row belongs to, if it is not a set of CPUs.
    pub(super) fn owner(&self) -> Option<Self> {
        match self {
            Self::Device { socket, .. } => Some(Self::Socket(*socket)),
            Self::Thread { process, .. } => Some(Self::Process(*process)),
            Self::TaskOnType { task, .. } => Some((**task).clone()),
            _ if self.level().is_of_cpus() => None,
            _ => Some(Self::Machine),
        }
    }

    /// `own_name` is the name of a task or a function. Hardware has none.
    pub(super) fn naming(&self, machine: &Machine, own_name: &str) -> Naming {
        match self {
            Self::Machine => Naming::labelled(0, "total"),
            Self::CoreType(index) => {
                Naming::labelled(*index as u32, core_type_label(machine, *index))
                    .named(&machine.core_types[*index].name)
            }
            Self::Socket(id) => Naming::numbered("socket", *id),
            Self::Node(id) => Naming::numbered("node", *id),
            Self::L3 { id, .. } => Naming::numbered("L3", *id),
            Self::NoL3 { .. } => Naming::labelled(NO_L3, "no L3").named("none"),
            Self::Device {
                socket,
                unit,
                number,
            } => {
                let name = format!("{unit}_{number}");
                Naming::labelled(*number, name.trim_start_matches("uncore_"))
                    .named(&name)
                    .in_socket(*socket)
            }
            Self::Core {
                socket,
                first_thread,
            } => {
                let id = machine
                    .cpu(*first_thread)
                    .map_or(first_thread.0, |cpu| cpu.core);
                Naming::numbered("core", id).in_socket(*socket)
            }
            Self::Cpu(id) => Naming::numbered("CPU", id.0),
            // Its task gives its number.
            Self::TaskOnType { core_type, .. } => {
                let place = core_type_label(machine, *core_type);
                Naming::labelled(0, format!("  on {place}"))
                    .named(&format!("{own_name} on {place}"))
            }
            // A cgroup's number is not a part of its identity, so its task gives that.
            Self::Cgroup(_) => Naming::labelled(0, own_name).named(own_name),
            Self::Function(id) | Self::Line(id) => Naming::labelled(*id, own_name).named(own_name),
            Self::Process(task) | Self::Thread { thread: task, .. } => {
                Naming::numbered(own_name, task.id).named(own_name)
            }
        }
    }
}

pub(in crate::derive) fn core_type_label(machine: &Machine, core_type: usize) -> String {
    let name = &machine.core_types[core_type].name;
    if name.len() <= 2 {
        format!("{}-cores", name.to_uppercase())
    } else {
        name.clone()
    }
}

impl Naming {
    fn labelled(number: u32, label: impl Into<String>) -> Self {
        Self {
            number,
            name: None,
            socket: None,
            label: label.into(),
        }
    }

    fn numbered(word: &str, number: u32) -> Self {
        Self::labelled(number, format!("{word} {number}"))
    }

    fn named(mut self, name: &str) -> Self {
        self.name = Some(name.to_owned());
        self
    }

    fn in_socket(mut self, socket: u32) -> Self {
        self.socket = Some(socket);
        self
    }
}
