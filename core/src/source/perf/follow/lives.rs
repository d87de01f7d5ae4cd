//! The threads that a command starts, with their names, as the kernel reports them.
//!
//! That takes locked memory. A user who has none left gets the threads that `/proc` lists from time to time.

use std::collections::HashMap;

use pmctop_drivers::cpu_times::USER_TICK;
use pmctop_drivers::os;
use pmctop_drivers::perf::PerfTarget;
use pmctop_drivers::sampling::{Record, RecordKind, Rings, SampledGroup};

use super::accounts::Accounts;
use crate::machine::CpuId;
use crate::tasks::{Task, TaskId};

/// A ring that was found this full may have had no room for a record.
const FULL: f64 = 0.98;

/// A thread. `State` is what its tracker keeps about it.
pub(super) struct Life<State> {
    pub task: Task,
    pub has_ended: bool,
    pub state: State,
}

pub(super) struct Lives<State> {
    /// By thread id. A thread stays until its tracker removes it.
    pub threads: HashMap<u32, Life<State>>,
    /// Some threads may never have been seen.
    pub has_lost: bool,
    command: u32,
    accounts: Accounts,
    observers: Option<Observers>,
}

struct Observers {
    rings: Box<dyn Rings>,
    _events: Vec<Box<dyn SampledGroup>>,
    records: Vec<Record>,
}

impl Observers {
    fn open(command: u32, cpus: impl Iterator<Item = CpuId>) -> Option<Self> {
        let mut rings = os::rings()?;
        let target = PerfTarget::Thread {
            id: command,
            with_children: true,
            from_exec: true,
        };
        let events = cpus.map(|cpu| rings.open_observer(&target, cpu).ok());
        Some(Self {
            _events: events.collect::<Option<_>>()?,
            rings,
            records: Vec::new(),
        })
    }
}

impl<State: Default> Lives<State> {
    /// Watches a command that is held before `exec`, and has this one thread.
    pub fn watch(first: Task, cpus: impl Iterator<Item = CpuId>, accounts: Accounts) -> Self {
        let mut lives = Self {
            threads: HashMap::new(),
            has_lost: false,
            command: first.id,
            accounts,
            observers: Observers::open(first.id, cpus),
        };
        lives.add(first);
        lives
    }

    /// Whether it learns of every thread, however short its life.
    pub fn sees_all(&self) -> bool {
        self.observers.is_some()
    }

    fn add(&mut self, task: Task) {
        let life = Life {
            task,
            has_ended: false,
            state: State::default(),
        };
        self.has_lost |= self.threads.insert(life.task.id, life).is_some();
    }

    /// Takes in what has happened up to now.
    pub fn update(&mut self) {
        let Some(Observers { rings, records, .. }) = &mut self.observers else {
            return self.look();
        };
        // The rings are read one after another, so a record from after this moment may come before
        // one that it follows from. It waits for the next call.
        let now = rings.now();
        self.has_lost |= rings.drain(records) >= FULL;
        records.sort_by_key(|record| record.time);
        let later = records.split_off(records.partition_point(|record| record.time <= now));
        for record in std::mem::replace(records, later) {
            self.take_in(record);
        }
    }

    fn look(&mut self) {
        for life in self.threads.values_mut() {
            match self.accounts.stat(&life.task) {
                Some(stat) if stat.started == life.task.started => life.task.name = stat.name,
                _ => life.has_ended = true,
            }
        }
        for (process, id) in self.accounts.sysfs.threads_with_descendants(self.command) {
            if !self.threads.contains_key(&id)
                && let Some(thread) = self.accounts.thread(process, id)
                && self.accounts.is_alive(&thread)
            {
                self.add(thread);
            }
        }
    }

    fn take_in(&mut self, record: Record) {
        match (record.kind, self.threads.get_mut(&record.thread)) {
            (
                RecordKind::Started {
                    parent,
                    parent_thread,
                },
                _,
            ) => {
                let own = TaskId {
                    id: record.process,
                    started: record.time / USER_TICK,
                };
                let starter = self.threads.get(&parent_thread).map(|life| &life.task);
                self.add(Task {
                    id: record.thread,
                    started: own.started,
                    name: starter.map(|task| task.name.clone()).unwrap_or_default(),
                    process: match starter {
                        Some(starter) if parent == record.process => starter.process,
                        _ => Some(own),
                    },
                    ..Task::default()
                });
            }
            (RecordKind::Named { name, .. }, Some(life)) => life.task.name = name,
            (RecordKind::Ended, Some(life)) => life.has_ended = true,
            (RecordKind::Lost(_), _) => self.has_lost = true,
            _ => {}
        }
    }
}
