//! Who a process or thread is, and what it has used, by the scheduler's accounts.

use std::io;
use std::sync::Arc;

use itertools::Itertools;
use pmctop_drivers::perf::Perf;
use pmctop_drivers::processes::Stat;
use pmctop_drivers::sysfs::Sysfs;
use pmctop_drivers::{Obstacle, os};

use super::audit::Lag;
use crate::source::perf::fit::OURSELVES;
use crate::tasks::Task;

/// The most descriptors for all the tasks, unless half the file limit is less.
const MAX_DESCRIPTORS: usize = 32_768;

/// Where the scheduler's accounts are read.
#[derive(Clone)]
pub(crate) struct Accounts {
    pub perf: Arc<dyn Perf>,
    pub sysfs: Sysfs,
    pub lag: Lag,
    /// As in [`Host`](crate::source::Host).
    pub watched_command: Option<u32>,
}

impl Accounts {
    /// How many file descriptors the counters of tasks that come and go may take.
    pub fn descriptor_budget(&self) -> usize {
        let limit = self.sysfs.file_limit().unwrap_or(usize::MAX);
        MAX_DESCRIPTORS.min(limit / 2)
    }

    /// Whether these are just the command that the monitor has started.
    pub fn is_watched_command(&self, processes: &[u32]) -> bool {
        self.watched_command.is_some_and(|id| processes == [id])
    }

    /// The same processes, or for a watched command, it and its living descendants.
    pub fn with_family(&self, processes: &[u32]) -> Vec<u32> {
        if !self.is_watched_command(processes) {
            return processes.to_vec();
        }
        let threads = self.sysfs.threads_with_descendants(processes[0]);
        threads
            .into_iter()
            .map(|(process, _)| process)
            .dedup()
            .collect()
    }

    /// The process that has this pid now.
    pub fn process(&self, id: u32) -> Option<Task> {
        let stat = self.sysfs.thread_stat(id, id)?;
        Some(Task {
            id,
            started: stat.started,
            name: stat.name,
            ..Task::default()
        })
    }

    /// The thread of this process that has this id now.
    pub fn thread(&self, process: u32, id: u32) -> Option<Task> {
        let stat = self.sysfs.thread_stat(process, id)?;
        Some(Task {
            id,
            started: stat.started,
            name: stat.name,
            process: Some(self.process(process)?.task_id()),
            ..Task::default()
        })
    }

    /// The process that has a thread with the id that the user gave.
    pub fn living_process(&self, given: u32) -> Result<Task, Obstacle> {
        let found = self.sysfs.process_of(given).and_then(|id| self.process(id));
        found
            .filter(|process| self.is_alive(process))
            .ok_or_else(|| Obstacle::without_fix(format!("there is no process {given}")))
    }

    /// The thread with the id that the user gave.
    pub fn living_thread(&self, given: u32) -> Result<Task, Obstacle> {
        let process = self.sysfs.process_of(given);
        process
            .and_then(|process| self.thread(process, given))
            .filter(|thread| self.is_alive(thread))
            .ok_or_else(|| Obstacle::without_fix(format!("there is no thread {given}")))
    }

    pub fn is_alive(&self, task: &Task) -> bool {
        let process = task.process.map_or(task.id, |process| process.id);
        let stat = self.sysfs.thread_stat(process, task.id);
        stat.is_some_and(|stat| stat.started == task.started && !stat.is_dead)
    }

    /// Of a thread, or of all of a process's threads, in nanoseconds.
    pub fn cpu_time(&self, task: &Task) -> Option<u64> {
        match task.process {
            Some(process) => self.sysfs.thread_time(process.id, task.id),
            None => self.perf.process_time(task.id),
        }
    }

    /// Of a thread, or of all of a process's threads.
    pub fn stat(&self, task: &Task) -> Option<Stat> {
        match task.process {
            Some(process) => self.sysfs.thread_stat(process.id, task.id),
            None => self.sysfs.process_stat(task.id),
        }
    }

    /// Says why a process or thread that the user named cannot be counted.
    pub fn explain_refusal(&self, task: &Task, error: &io::Error) -> Obstacle {
        let known = os::explain_perf_refusal(&self.sysfs, error, &OURSELVES);
        let Obstacle { cause, fix } =
            known.unwrap_or_else(|| Obstacle::without_fix(error.to_string()));
        let kind = if task.process.is_some() {
            "thread"
        } else {
            "process"
        };
        Obstacle {
            cause: format!("cannot count {kind} {}: {cause}", task.id),
            fix,
        }
    }
}
