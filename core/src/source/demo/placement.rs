//! Which threads run on which simulated CPU.
//!
//! A thread stays on one CPU, and has a fixed share of all that happens there. So the tasks add up
//! to the machine.

use super::Scene;
use super::programs::{LOGSHIP, ORDERS, Program, REINDEX, SEARCH, SHOP};
use crate::machine::{Cpu, CpuId, Machine};
use crate::tasks::{Task, TaskKind};

/// The threads after a process's first are numbered from here, above every pid.
const FIRST_THREAD_ID: u32 = 10_000;

#[derive(Clone, Copy)]
pub struct Thread {
    pub id: u32,
    /// Its place among the threads of its process.
    number: usize,
    pub program: &'static Program,
    pub cpu: CpuId,
    /// Of its CPU's work.
    pub share: f64,
}

impl Thread {
    /// This thread, or the process or the cgroup that it is in.
    pub fn task(&self, kind: TaskKind) -> Task {
        let (id, name) = match kind {
            TaskKind::Thread => (
                self.id,
                format!("{}-{}", self.program.thread_name, self.number),
            ),
            TaskKind::Process => (self.program.pid, self.program.name.to_owned()),
            TaskKind::Cgroup => (self.program.cgroup_id, self.program.cgroup.to_owned()),
        };
        Task {
            id,
            started: 0,
            name,
            label: (kind == TaskKind::Cgroup).then(|| self.program.label.to_owned()),
            process: (kind == TaskKind::Thread).then(|| self.task(TaskKind::Process).task_id()),
        }
    }

    /// Whether it is on one of the CPUs that the story is about.
    pub fn is_of_story(&self, machine: &Machine) -> bool {
        let is_thrashing = |cpu| Scene::is_thrashing(machine, cpu);
        self.cpu == Scene::branchy_cpu(machine).id
            || machine.cpu(self.cpu).is_some_and(is_thrashing)
    }

    /// Whether it is in this cgroup, or in one under it.
    pub fn is_in(&self, cgroup: &str) -> bool {
        let parts = |path| str::split(path, '/').filter(|part| !part.is_empty());
        let mut own = parts(self.program.cgroup);
        parts(cgroup).all(|part| own.next() == Some(part))
    }
}

/// The programs on a CPU, each with its share. `has_room` says that the neighbour has CPUs of its own.
fn programs_on(machine: &Machine, cpu: &Cpu, has_room: bool) -> Vec<(&'static Program, f64)> {
    if cpu.id == Scene::branchy_cpu(machine).id {
        vec![(&LOGSHIP, 1.0)]
    } else if Scene::is_slowest(machine, cpu) && has_room {
        vec![(&SEARCH, 1.0)]
    } else if Scene::is_slowest(machine, cpu) {
        vec![(&SEARCH, 0.4), (&REINDEX, 0.6)]
    } else if Scene::is_thrashing(machine, cpu) {
        vec![(&REINDEX, 1.0)]
    } else if cpu.core % 4 == 3 {
        vec![(&ORDERS, 1.0)]
    } else {
        vec![(&SHOP, 1.0)]
    }
}

/// Every thread of the machine, in the order of the CPUs.
pub fn threads(machine: &Machine) -> Vec<Thread> {
    let is_neighbours =
        |cpu: &Cpu| Scene::is_thrashing(machine, cpu) && !Scene::is_slowest(machine, cpu);
    let has_room = machine.cpus.iter().any(is_neighbours);
    let mut counts = std::collections::HashMap::new();
    let mut threads = Vec::new();
    for cpu in &machine.cpus {
        for (program, share) in programs_on(machine, cpu, has_room) {
            let number = counts.entry(program.pid).or_insert(0);
            threads.push(Thread {
                id: match *number {
                    0 => program.pid,
                    _ => FIRST_THREAD_ID + threads.len() as u32,
                },
                number: *number,
                program,
                cpu: cpu.id,
                share,
            });
            *number += 1;
        }
    }
    threads
}
