//! Whose events a plan counts, as stored.

use pmctop_catalog::numbers::NumberList;
use serde::{Deserialize, Serialize};

use crate::plan::{Busiest, Target};
use crate::tasks::TaskKind;

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum StoredTarget {
    Machine {
        cpus: Option<NumberList>,
    },
    Thread {
        id: u32,
        with_children: bool,
        from_exec: bool,
    },
    CommandThreads {
        id: u32,
    },
    Processes {
        ids: Vec<u32>,
    },
    Threads {
        ids: Vec<u32>,
    },
    Cgroup {
        cgroup: String,
        cpus: Option<NumberList>,
    },
    Cgroups {
        cgroups: Vec<String>,
        cpus: Option<NumberList>,
    },
    BusiestProcesses {
        cgroup: Option<String>,
        cpus: Option<NumberList>,
    },
    BusiestThreads {
        cgroup: Option<String>,
        cpus: Option<NumberList>,
        processes: Vec<u32>,
    },
    BusiestCgroups {
        cgroup: Option<String>,
        cpus: Option<NumberList>,
    },
}

impl From<Target> for StoredTarget {
    fn from(target: Target) -> Self {
        match target {
            Target::Machine => Self::Machine { cpus: None },
            Target::Cpus(cpus) => Self::Machine { cpus: Some(cpus) },
            Target::Thread {
                id,
                with_children,
                from_exec,
            } => Self::Thread {
                id,
                with_children,
                from_exec,
            },
            Target::CommandThreads { id, .. } => Self::CommandThreads { id },
            Target::Processes(ids) => Self::Processes { ids },
            Target::Threads(ids) => Self::Threads { ids },
            Target::Cgroup { name, cpus } => Self::Cgroup { cgroup: name, cpus },
            Target::Cgroups { names, cpus } => Self::Cgroups {
                cgroups: names,
                cpus,
            },
            Target::Busiest(Busiest {
                kind,
                cpus,
                within: cgroup,
                processes,
            }) => match kind {
                TaskKind::Thread => Self::BusiestThreads {
                    cgroup,
                    cpus,
                    processes,
                },
                TaskKind::Process => Self::BusiestProcesses { cgroup, cpus },
                TaskKind::Cgroup => Self::BusiestCgroups { cgroup, cpus },
            },
        }
    }
}

impl From<StoredTarget> for Target {
    fn from(stored: StoredTarget) -> Self {
        let busiest = |kind, within, cpus| {
            Self::Busiest(Busiest {
                cpus,
                within,
                ..Busiest::all(kind)
            })
        };
        match stored {
            StoredTarget::Machine { cpus } => cpus.map_or(Self::Machine, Self::Cpus),
            StoredTarget::Thread {
                id,
                with_children,
                from_exec,
            } => Self::Thread {
                id,
                with_children,
                from_exec,
            },
            StoredTarget::CommandThreads { id } => Self::CommandThreads {
                id,
                in_intervals: true,
            },
            StoredTarget::Processes { ids } => Self::Processes(ids),
            StoredTarget::Threads { ids } => Self::Threads(ids),
            StoredTarget::BusiestThreads {
                cgroup,
                cpus,
                processes,
            } => Self::Busiest(Busiest {
                cpus,
                within: cgroup,
                ..Busiest::threads_of(processes)
            }),
            StoredTarget::Cgroup { cgroup, cpus } => Self::Cgroup { name: cgroup, cpus },
            StoredTarget::Cgroups { cgroups, cpus } => Self::Cgroups {
                names: cgroups,
                cpus,
            },
            StoredTarget::BusiestProcesses { cgroup, cpus } => {
                busiest(TaskKind::Process, cgroup, cpus)
            }
            StoredTarget::BusiestCgroups { cgroup, cpus } => {
                busiest(TaskKind::Cgroup, cgroup, cpus)
            }
        }
    }
}
