//! What the user asks for.

use pmctop_catalog::numbers::NumberList;
use pmctop_catalog::spec::Privilege;

use super::{ProfileRequest, TreeSelection};
use crate::machine::{Cpu, Machine};
use crate::tasks::TaskKind;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Request {
    pub selection: Selection,
    pub target: Target,
    /// Also sample the events, to tell functions or lines apart.
    pub profile: Option<ProfileRequest>,
}

/// What to show. With nothing chosen, that is `overview`, or `system` where there are no counters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    pub view: Option<String>,
    pub metrics: Vec<String>,
    /// Lists, as `-e` takes them.
    pub events: Vec<String>,
    pub tree: TreeSelection,
    pub manner: Manner,
}

/// How the selection is counted, where that is not the usual way.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Manner {
    /// More events, which are no failure where the machine lacks them.
    pub optional_events: Vec<String>,
    /// The mode of the listed events that name none.
    pub privilege: Option<Privilege>,
    pub core_types: CoreTypes,
    /// The listed events bring the metrics that they allow.
    pub brings_metrics: bool,
    /// Each count has a hidden column with the time for which it was enabled, and keeps its own column
    /// even if it is optional and unavailable. perf's formats need both.
    pub has_enabled_times: bool,
    /// It is an error if events would have to take turns on the counters.
    pub forbids_turns: bool,
}

/// What becomes of a listed event on a hybrid CPU.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum CoreTypes {
    #[default]
    Summed,
    /// It has a column for each core type, named as in `cpu_core/cycles/`.
    Apart,
    /// It has such a column for this type alone.
    Only(String),
}

impl Selection {
    /// Each name or formula in the lists of metrics.
    pub fn metric_names(&self) -> impl Iterator<Item = &str> {
        let names = self.metrics.iter().flat_map(|list| {
            let mut depth = 0;
            list.split(move |c| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                c == ',' && depth <= 0
            })
        });
        names.map(str::trim)
    }

    /// Whether it leaves the choice to the default view.
    pub fn names_nothing(&self) -> bool {
        self.view.is_none()
            && self.metrics.is_empty()
            && self.events.is_empty()
            && self.manner.optional_events.is_empty()
    }

    pub fn view(name: &str) -> Self {
        Self {
            view: Some(name.to_owned()),
            ..Self::default()
        }
    }
}

/// Whose events to count.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Target {
    #[default]
    Machine,
    Cpus(NumberList),
    /// A thread, wherever it runs; id 0 is the one that starts the source.
    Thread {
        id: u32,
        with_children: bool,
        from_exec: bool,
    },
    /// A command with its children, like [`Target::COMMAND`], and a row for every thread that they have.
    CommandThreads {
        /// It is 0 until the launcher fills it in.
        id: u32,
        /// Threads are also read while they run, and not only as they end.
        in_intervals: bool,
    },
    /// These processes, each with all its threads and the children that it starts from now on.
    Processes(Vec<u32>),
    /// These running threads, each by itself.
    Threads(Vec<u32>),
    /// A cgroup and those under it, on each CPU.
    Cgroup {
        name: String,
        cpus: Option<NumberList>,
    },
    /// Several cgroups, each with those under it and on all of these CPUs together.
    Cgroups {
        names: Vec<String>,
        cpus: Option<NumberList>,
    },
    Busiest(Busiest),
}

/// The busiest processes, threads or leaf cgroups, as they come and go.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Busiest {
    pub kind: TaskKind,
    /// Tasks that run on these CPUs, each counted wherever it runs; or cgroups' work on them.
    pub cpus: Option<NumberList>,
    /// Only those in this cgroup.
    pub within: Option<String>,
    /// Only the threads of these processes, unless there are none. Idle ones then have rows too.
    pub processes: Vec<u32>,
}

impl Busiest {
    /// The busiest on the whole machine.
    pub fn all(kind: TaskKind) -> Self {
        Self {
            kind,
            cpus: None,
            within: None,
            processes: Vec::new(),
        }
    }

    pub fn threads_of(processes: Vec<u32>) -> Self {
        Self {
            processes,
            ..Self::all(TaskKind::Thread)
        }
    }

    pub fn max_followed(&self) -> usize {
        if self.processes.is_empty() { 32 } else { 128 }
    }

    /// The spare ones let a task start in the same sample in which another leaves.
    pub fn slots(&self) -> usize {
        self.max_followed() + 16
    }
}

impl Target {
    /// A command that is yet to be started, with its children. The launcher fills in its id.
    pub const COMMAND: Self = Self::command(0);

    /// A command that is held before `exec`, with its children.
    pub const fn command(id: u32) -> Self {
        Self::Thread {
            id,
            with_children: true,
            from_exec: true,
        }
    }

    /// The pid of the command that it counts from `exec`, if it counts one.
    pub fn command_id(&self) -> Option<u32> {
        match *self {
            Self::Thread {
                id,
                with_children: true,
                from_exec: true,
            }
            | Self::CommandThreads { id, .. } => Some(id),
            _ => None,
        }
    }

    /// Whether this is some code, and not some hardware.
    pub fn is_task(&self) -> bool {
        !matches!(self, Self::Machine | Self::Cpus(_))
    }

    /// The busiest tasks of a kind: on the whole machine, or on some CPUs.
    pub fn busiest(kind: TaskKind, cpus: Option<NumberList>) -> Self {
        Self::Busiest(Busiest {
            cpus,
            ..Busiest::all(kind)
        })
    }

    /// The kind of task in its slots and their number, if its samples name [`Tasks`](crate::tasks::Tasks).
    pub fn slots(&self) -> Option<(TaskKind, usize)> {
        match self {
            Self::Processes(ids) => Some((TaskKind::Process, ids.len())),
            Self::Threads(ids) => Some((TaskKind::Thread, ids.len())),
            // The second slot of each is for the cgroup that replaces it.
            Self::Cgroups { names, .. } => Some((TaskKind::Cgroup, 2 * names.len())),
            Self::Busiest(busiest) => Some((busiest.kind, busiest.slots())),
            _ => None,
        }
    }

    /// The kind of task that its frames have rows for, if they have any.
    pub fn task_kind(&self) -> Option<TaskKind> {
        match self {
            Self::CommandThreads { .. } => Some(TaskKind::Thread),
            _ => self.slots().map(|(kind, _)| kind),
        }
    }

    /// Whether its counters go with threads from CPU to CPU.
    pub(crate) fn is_on_threads(&self) -> bool {
        match self.task_kind() {
            Some(kind) => kind != TaskKind::Cgroup,
            None => matches!(self, Self::Thread { .. }),
        }
    }

    /// Whether it is some particular processes or threads, and so ends when they do.
    pub fn names_tasks(&self) -> bool {
        match self {
            Self::Thread { .. }
            | Self::CommandThreads { .. }
            | Self::Processes(_)
            | Self::Threads(_) => true,
            Self::Busiest(busiest) => !busiest.processes.is_empty(),
            Self::Machine | Self::Cpus(_) | Self::Cgroup { .. } | Self::Cgroups { .. } => false,
        }
    }

    /// The cgroup that the user named.
    pub fn cgroup(&self) -> Option<&str> {
        match self {
            Self::Cgroup { name, .. } => Some(name),
            Self::Busiest(busiest) => busiest.within.as_deref(),
            _ => None,
        }
    }

    /// Whether it is worth waiting for while it cannot be counted. A cgroup may return, but a process cannot.
    pub(crate) fn can_wait(&self) -> bool {
        !self.is_task() || self.cgroup().is_some() || matches!(self, Self::Cgroups { .. })
    }

    /// The CPUs that the user chose.
    pub fn cpu_list(&self) -> Option<&NumberList> {
        match self {
            Self::Cpus(list) => Some(list),
            Self::Cgroup { cpus, .. }
            | Self::Cgroups { cpus, .. }
            | Self::Busiest(Busiest { cpus, .. }) => cpus.as_ref(),
            _ => None,
        }
    }

    pub fn includes(&self, cpu: &Cpu) -> bool {
        self.is_on_threads() || self.cpu_list().is_none_or(|list| list.contains(cpu.id.0))
    }

    /// The CPUs that are counted, online or not.
    pub fn cpus<'a>(&'a self, machine: &'a Machine) -> impl Iterator<Item = &'a Cpu> + Clone {
        machine.cpus.iter().filter(|cpu| self.includes(cpu))
    }
}
