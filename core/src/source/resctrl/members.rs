//! Which threads are a task's.

use std::path::Path;

use pmctop_drivers::Obstacle;
use pmctop_drivers::cgroups::{self, Hierarchy};
use pmctop_drivers::sysfs::Sysfs;

use crate::plan::Target;
use crate::source::backend::Context;
use crate::tasks::{Task, TaskKind};

pub(super) struct Members {
    sysfs: Sysfs,
    kind: Kind,
}

enum Kind {
    Cgroups(Hierarchy),
    Processes {
        /// Those that `-p` names are counted with the children that they start.
        with_children: bool,
    },
    Threads,
}

impl Members {
    pub fn of(context: &Context) -> Result<Self, Obstacle> {
        let sysfs = context.host.sysfs.clone();
        let kind = match context.target.slots() {
            Some((TaskKind::Cgroup, _)) => Kind::Cgroups(Hierarchy::find(&sysfs)?),
            Some((TaskKind::Thread, _)) => Kind::Threads,
            _ => Kind::Processes {
                with_children: matches!(context.target, Target::Processes(_)),
            },
        };
        Ok(Self { sysfs, kind })
    }

    /// In the order of their ids. A thread outside our PID namespace has the id 0. It is empty for a task that
    /// has ended, even if another has its name or its pid now.
    pub fn threads(&self, task: &Task) -> Vec<u32> {
        let is_alive = || {
            let stat = self.sysfs.thread_stat(task.id, task.id);
            stat.is_some_and(|stat| stat.started == task.started)
        };
        let mut threads = match &self.kind {
            Kind::Cgroups(hierarchy) => match hierarchy.folder(&task.name) {
                Ok(folder) if cgroups::id(&folder) == Some(task.id) => cgroups::threads(&folder),
                _ => Vec::new(),
            },
            Kind::Processes { .. } if is_alive() => self.sysfs.threads(task.id),
            Kind::Threads if is_alive() => vec![task.id],
            _ => Vec::new(),
        };
        threads.sort_unstable();
        threads
    }

    /// Whether a thread lives and is not the task's. Asking for one thread leaves no time for it to be born
    /// or to end between two lists.
    pub fn is_stranger(&self, task: &Task, thread: u32) -> bool {
        match self.kind {
            Kind::Cgroups(_) => {
                let cgroup = self.sysfs.cgroup_of(thread);
                cgroup.is_some_and(|own| !Path::new(&own).starts_with(&task.name))
            }
            Kind::Processes { .. } => {
                let process = self.sysfs.process_of(thread);
                process.is_some_and(|process| process != task.id)
            }
            Kind::Threads => thread != task.id,
        }
    }

    /// Whether whatever inherits a task's own group is to be counted with it.
    pub fn keeps_heirs(&self) -> bool {
        matches!(self.kind, Kind::Processes { with_children } if with_children)
    }
}
