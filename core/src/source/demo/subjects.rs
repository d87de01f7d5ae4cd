//! Finds the simulated threads that a target stands for.

use itertools::Itertools;
use pmctop_catalog::name::excerpt;
use pmctop_drivers::Obstacle;

use super::placement::{Thread, threads};
use crate::machine::Machine;
use crate::plan::Target;
use crate::tasks::{Task, Tasks};

/// Why a command or a region cannot be counted.
pub const NO_REAL_PROGRAMS: &str = "the demo cannot count a real program";

/// The threads that a target counts.
#[derive(Default)]
pub struct Subjects {
    pub threads: Vec<Thread>,
    /// Who is in each of the target's slots. That never changes.
    pub tasks: Tasks,
}

impl Subjects {
    pub fn of(machine: &Machine, target: &Target) -> Result<Self, Obstacle> {
        let mut threads = threads(machine);
        if let Some(name) = target.cgroup() {
            threads.retain(|thread| thread.is_in(name));
            if threads.is_empty() {
                let cause = format!("the demo has no cgroup `{}`", excerpt(name));
                return Err(Obstacle::new(cause, "`--by cgroup` shows those it has"));
            }
        }
        match target {
            Target::Thread { .. } => return Err(Obstacle::new(NO_REAL_PROGRAMS, "add -a")),
            Target::Processes(ids) => {
                threads.retain(|thread| ids.contains(&thread.program.pid));
                let is_known = |&&id: &&u32| threads.iter().any(|own| own.program.pid == id);
                if let Some(id) = ids.iter().find(|id| !is_known(id)) {
                    let cause = format!("the demo has no process {id}");
                    return Err(Obstacle::new(cause, "`--by process` shows those it has"));
                }
            }
            _ => keep_those_on_cpus(&mut threads, target),
        }
        let mut tasks = Tasks::default();
        if let Some((kind, slots)) = target.slots() {
            let all = threads.iter().map(|thread| thread.task(kind));
            let mut followed: Vec<_> = all.unique_by(|task| task.id).map(Some).collect();
            followed.resize(slots, None);
            tasks.slots = followed.into();
        }
        Ok(Self { threads, tasks })
    }

    /// The task in a slot, if there is one.
    pub fn in_slot(&self, slot: usize) -> Option<&Task> {
        self.tasks.slots.get(slot)?.as_ref()
    }
}

/// A process that runs on the chosen CPUs is counted wherever it runs, and a cgroup only there.
fn keep_those_on_cpus(threads: &mut Vec<Thread>, target: &Target) {
    let Some(cpus) = target.cpu_list() else {
        return;
    };
    let is_there = |thread: &Thread| cpus.contains(thread.cpu.0);
    if target.is_on_threads() {
        let there = threads.iter().filter(|thread| is_there(thread));
        let pids: Vec<_> = there.map(|thread| thread.program.pid).unique().collect();
        threads.retain(|thread| pids.contains(&thread.program.pid));
    } else {
        threads.retain(is_there);
    }
}
