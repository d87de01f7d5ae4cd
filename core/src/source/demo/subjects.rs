//! Finds the simulated threads that a target stands for.

use itertools::Itertools;
use pmctop_catalog::name::excerpt;
use pmctop_drivers::Obstacle;

use super::placement::{Thread, threads};
use crate::labels::known_as;
use crate::machine::Machine;
use crate::plan::Target;
use crate::tasks::{Task, TaskKind, Tasks};

/// Why a command or a region cannot be counted.
pub const NO_REAL_PROGRAMS: &str = "the demo cannot count a real program";

/// The threads that a target counts.
#[derive(Default)]
pub struct Subjects {
    pub threads: Vec<Thread>,
    /// Who is in each of the target's slots. That never changes.
    pub tasks: Tasks,
    /// Those of the threads that found no slot.
    pub unfollowed: Vec<Thread>,
}

impl Subjects {
    pub fn of(machine: &Machine, target: &Target) -> Result<Self, Obstacle> {
        let mut threads = threads(machine);
        if let Some(name) = target.cgroup() {
            let path = find_cgroup(&threads, name)?;
            threads.retain(|thread| thread.is_in(&path));
        }
        if let Target::Cgroups { names, .. } = target {
            let paths: Vec<_> = names
                .iter()
                .map(|name| find_cgroup(&threads, name))
                .try_collect()?;
            threads.retain(|thread| paths.iter().any(|path| thread.is_in(path)));
        }
        match target {
            Target::Thread { .. } => return Err(Obstacle::new(NO_REAL_PROGRAMS, "add -a")),
            Target::Processes(ids) => keep_named(&mut threads, TaskKind::Process, ids)?,
            Target::Threads(ids) => keep_named(&mut threads, TaskKind::Thread, ids)?,
            Target::Busiest(busiest) if !busiest.processes.is_empty() => {
                keep_named(&mut threads, TaskKind::Process, &busiest.processes)?
            }
            _ => keep_those_on_cpus(&mut threads, target),
        }
        let mut tasks = Tasks::default();
        let mut unfollowed = Vec::new();
        if let Some((kind, slots)) = target.slots() {
            // The story's own programs are the busiest, so they get their rows first.
            threads.sort_by_key(|thread| !thread.is_of_story(machine));
            let all = threads.iter().map(|thread| thread.task(kind));
            let mut followed: Vec<_> = all.unique_by(|task| task.id).map(Some).collect();
            followed.resize(slots, None);
            let has_slot = |id| followed.iter().flatten().any(|task| task.id == id);
            unfollowed = threads.clone();
            unfollowed.retain(|thread| !has_slot(thread.task(kind).id));
            tasks.slots = followed.into();
        }
        Ok(Self {
            threads,
            tasks,
            unfollowed,
        })
    }

    /// The task in a slot, if there is one.
    pub fn in_slot(&self, slot: usize) -> Option<&Task> {
        self.tasks.slots.get(slot)?.as_ref()
    }
}

fn keep_named(threads: &mut Vec<Thread>, kind: TaskKind, ids: &[u32]) -> Result<(), Obstacle> {
    threads.retain(|thread| ids.contains(&thread.task(kind).id));
    for &id in ids {
        if !threads.iter().any(|thread| thread.task(kind).id == id) {
            let word = match kind {
                TaskKind::Thread => "thread",
                _ => "process",
            };
            let fix = format!("`--by {word}` shows those it has");
            return Err(Obstacle::new(format!("the demo has no {word} {id}"), fix));
        }
    }
    Ok(())
}

/// The path of the cgroup with this path or label.
fn find_cgroup(threads: &[Thread], name: &str) -> Result<String, Obstacle> {
    if threads.iter().any(|thread| thread.is_in(name)) {
        return Ok(name.to_owned());
    }
    let labelled: Vec<_> = threads
        .iter()
        .map(|thread| (thread.program.label, thread.program.cgroup))
        .unique()
        .map(|(label, path)| (label.to_owned(), path.to_owned()))
        .collect();
    match known_as(name, &labelled)[..] {
        [(_, path)] => Ok(path.clone()),
        _ => {
            let cause = format!("the demo has no cgroup `{}`", excerpt(name));
            Err(Obstacle::new(cause, "`--by cgroup` shows those it has"))
        }
    }
}

/// The pids of a simulated program.
pub fn processes_named(machine: &Machine, name: &str) -> Vec<u32> {
    let programs = threads(machine).into_iter().map(|thread| thread.program);
    let named = programs.filter(|program| program.name == name);
    named.map(|program| program.pid).unique().collect()
}

/// A process that runs on the chosen CPUs is counted wherever it runs, and a cgroup only there.
fn keep_those_on_cpus(threads: &mut Vec<Thread>, target: &Target) {
    let Some(cpus) = target.cpu_list() else {
        return;
    };
    let is_there = |thread: &Thread| cpus.contains(thread.cpu.0);
    if target.task_kind() == Some(TaskKind::Process) {
        let there = threads.iter().filter(|thread| is_there(thread));
        let pids: Vec<_> = there.map(|thread| thread.program.pid).unique().collect();
        threads.retain(|thread| pids.contains(&thread.program.pid));
    } else {
        threads.retain(is_there);
    }
}
