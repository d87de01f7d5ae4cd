//! Keeps processes or cgroups in a plan's slots: the ones that the user named, or the busiest.

mod counters;
mod scanner;

use std::cmp::Reverse;
use std::io::{self, ErrorKind};
use std::time::Duration;

use counters::TaskCounters;
pub use counters::{Opener, TaskEvents};
use pmctop_drivers::{Obstacle, os};
use scanner::TaskScanner;

use super::fit::OURSELVES;
use crate::plan::{Busiest, Plan};
use crate::sample::{Missing, Reading, Sample};
use crate::source::Clock;
use crate::tasks::{LeftOut, Task, Tasks};

/// The most descriptors for the busiest tasks, unless half the file limit is less.
const MAX_DESCRIPTORS: usize = 32_768;
/// How long the CPUs are watched before the first choice.
const FIRST_LOOK: Duration = Duration::from_millis(100);
/// The least time between two looks, in nanoseconds like the next.
const LOOK_PERIOD: u64 = 450_000_000;
/// A task gives its slot up after this long without work.
const MAX_IDLE: u64 = 5_000_000_000;
/// A task is active if it keeps a CPU busy for one part in this many.
const ACTIVE_ONE_IN: u64 = 1000;

pub struct TaskTracker {
    opener: Opener,
    clock: Clock,
    /// Absent when the user named the processes.
    scanner: Option<TaskScanner>,
    slots: Vec<Option<Followed>>,
    tasks: Tasks,
    budget: usize,
    last_epoch: u32,
    looked_at: u64,
}

struct Followed {
    task: Task,
    counters: TaskCounters,
    /// 0 once its counters are known to have missed some of its work.
    epoch: u32,
    /// Of a named process, when it started.
    started: u64,
    active_at: u64,
    /// Its counters' enabled time: now, and at the last look.
    enabled: [u64; 2],
    /// This sample is its last.
    is_leaving: bool,
}

impl TaskTracker {
    fn new(opener: Opener, clock: Clock, scanner: Option<TaskScanner>, slots: usize) -> Self {
        let budget = opener
            .sysfs
            .file_limit()
            .map_or(MAX_DESCRIPTORS, |limit| MAX_DESCRIPTORS.min(limit / 2));
        let (slots, looked_at) = ((0..slots).map(|_| None).collect(), clock.now());
        Self {
            opener,
            clock,
            scanner,
            slots,
            tasks: Tasks::default(),
            budget,
            last_epoch: 0,
            looked_at,
        }
    }

    pub fn of_processes(opener: Opener, clock: Clock, ids: &[u32]) -> Result<Self, Obstacle> {
        let mut tracker = Self::new(opener, clock, None, ids.len());
        for (slot, &given) in ids.iter().enumerate() {
            let sysfs = &tracker.opener.sysfs;
            let none = || Obstacle::without_fix(format!("there is no process {given}"));
            let id = sysfs.process_of(given).ok_or_else(none)?;
            let stat = sysfs
                .thread_stat(id, id)
                .filter(|stat| !stat.is_dead)
                .ok_or_else(none)?;
            if tracker.followed().any(|followed| followed.task.id == id) {
                continue;
            }
            let counters = tracker.opener.process(id, usize::MAX).map_err(|error| {
                let Obstacle { cause, fix } = explain(&tracker.opener, &error);
                Obstacle {
                    cause: format!("cannot count process {id}: {cause}"),
                    fix,
                }
            })?;
            tracker
                .seat(
                    slot,
                    Task {
                        id,
                        started: stat.started,
                        name: stat.name,
                    },
                    counters,
                )
                .started = stat.started;
        }
        Ok(tracker)
    }

    pub fn of_busiest(opener: Opener, clock: Clock, scope: &Busiest) -> Result<Self, Obstacle> {
        let mut scanner = TaskScanner::new(scope, &opener)?;
        scanner.look(&opener);
        Ok(Self::new(opener, clock, Some(scanner), Busiest::SLOTS))
    }

    /// Makes the first choice of the busiest, once they have been watched for long enough.
    pub fn settle(&mut self) {
        if self.scanner.is_some() {
            self.clock.advance(
                FIRST_LOOK.saturating_sub(Duration::from_nanos(self.clock.now() - self.looked_at)),
            );
            self.choose();
        }
    }

    fn followed(&self) -> impl Iterator<Item = &Followed> + Clone {
        self.slots.iter().flatten()
    }

    fn seat(&mut self, slot: usize, task: Task, counters: TaskCounters) -> &mut Followed {
        self.last_epoch += 1;
        let (epoch, active_at) = (self.last_epoch, self.clock.now());
        self.slots[slot].insert(Followed {
            task,
            counters,
            epoch,
            started: 0,
            active_at,
            enabled: [0; 2],
            is_leaving: false,
        })
    }

    /// Fills in the sample. False if a CPU has gone offline under the counters.
    pub fn read(&mut self, plan: &Plan, into: &mut Sample) -> bool {
        self.slots
            .iter_mut()
            .for_each(|slot| drop(slot.take_if(|followed| followed.is_leaving)));
        if self.scanner.is_none() {
            self.check_named();
        }
        let mut is_whole = true;
        for slot in 0..self.slots.len() {
            is_whole &= self.read_slot(slot, plan, into);
        }
        if self.scanner.is_some() && self.clock.now() - self.looked_at >= LOOK_PERIOD {
            let known_epoch = self.last_epoch;
            self.choose();
            for slot in 0..self.slots.len() {
                match &self.slots[slot] {
                    Some(followed) if followed.epoch > known_epoch => {
                        is_whole &= self.read_slot(slot, plan, into)
                    }
                    Some(followed) if followed.epoch == 0 => {
                        let readings = self
                            .opener
                            .groups
                            .iter()
                            .map(|group| plan.groups[group.index].reading(slot));
                        readings.for_each(|index| {
                            into.readings[index].missing = Some(Missing::Interrupted)
                        });
                    }
                    _ => {}
                }
            }
        }
        let tasks = self
            .slots
            .iter()
            .map(|slot| slot.as_ref().map(|followed| &followed.task));
        if !tasks
            .clone()
            .eq(self.tasks.slots.iter().map(Option::as_ref))
        {
            self.tasks.slots = tasks.map(|task| task.cloned()).collect();
        }
        into.tasks.clone_from(&self.tasks);
        is_whole
    }

    fn read_slot(&mut self, slot: usize, plan: &Plan, into: &mut Sample) -> bool {
        let mut is_whole = true;
        for (number, wanted) in self.opener.groups.iter().enumerate() {
            let group = &plan.groups[wanted.index];
            let totals = &mut into.totals[group.totals(slot)];
            let Some(followed) = &mut self.slots[slot] else {
                totals.fill(0);
                into.readings[group.reading(slot)] = Reading::absent(Missing::NotFollowed);
                continue;
            };
            let outcome = followed.counters.read(number, totals);
            is_whole &= outcome != Err(Missing::Offline);
            let elsewhere = followed.counters.time_on_other_types(number);
            followed.enabled[0] = outcome.map_or(u64::MAX, |reading| reading.enabled + elsewhere);
            let timed = |reading| Reading {
                at: self.clock.now(),
                epoch: followed.epoch,
                ..reading
            };
            into.readings[group.reading(slot)] = outcome.map_or_else(Reading::absent, timed);
        }
        is_whole
    }

    /// Sees whether the named processes still live, and what they are called now.
    fn check_named(&mut self) {
        const PERIOD: u64 = 45_000_000;
        let now = self.clock.now();
        if now - self.looked_at < PERIOD {
            return;
        }
        (self.looked_at, self.tasks.have_ended) = (now, true);
        for Followed { task, started, .. } in self.slots.iter_mut().flatten() {
            if let Some(stat) = self
                .opener
                .sysfs
                .thread_stat(task.id, task.id)
                .filter(|s| s.started == *started)
            {
                self.tasks.have_ended &= stat.is_dead;
                task.name = stat.name;
            }
        }
    }

    /// Accounts for the time since the last look, and chooses whom to follow next.
    fn choose(&mut self) {
        let Some(mut scanner) = self.scanner.take() else {
            return;
        };
        scanner.look(&self.opener);
        let now = self.clock.now();
        let elapsed = (now - std::mem::replace(&mut self.looked_at, now)).max(1);
        let mut followed_busy = 0;
        for followed in self.slots.iter_mut().flatten() {
            followed_busy += followed.review(&scanner, &self.opener, now, elapsed);
        }
        let is_new = |id: u32| self.followed().all(|followed| followed.task.id != id);
        let active = scanner
            .known
            .iter()
            .filter(|(id, known)| known.busy * ACTIVE_ONE_IN >= elapsed && is_new(**id));
        let mut others: Vec<_> = active.map(|(&id, known)| (known.busy, id)).collect();
        others.sort_unstable_by_key(|&(busy, id)| (Reverse(busy), id));

        // The scheduler's ticks are coarse, so a little that is unaccounted for is no news.
        let unaccounted = Some(scanner.machine_busy.saturating_sub(followed_busy))
            .filter(|busy| 20 * busy > elapsed);
        let busy = unaccounted
            .unwrap_or(0)
            .max(others.iter().map(|(busy, _)| busy).sum());
        let cpus = (1e3 * busy as f32 / elapsed as f32).round() / 1e3;
        self.tasks.left_out = (busy > 0).then_some(LeftOut {
            tasks: others.len() as u32,
            cpus,
        });

        for (busy, id) in others {
            self.consider(&mut scanner, id, busy);
        }
        self.scanner = Some(scanner);
    }

    /// Follows a task if there is room, or if it is clearly busier than one that is followed.
    fn consider(&mut self, scanner: &mut TaskScanner, id: u32, busy: u64) {
        let Some(slot) = self.slots.iter().position(Option::is_none) else {
            return;
        };
        let busy_of = |followed: &Followed| {
            scanner
                .known
                .get(&followed.task.id)
                .map_or(0, |known| known.busy)
        };
        let staying = self.followed().filter(|followed| !followed.is_leaving);
        let weakest = staying.clone().min_by_key(|followed| busy_of(followed));
        // The margin keeps two equals from trading places at every look.
        let beaten = weakest
            .filter(|weakest| 2 * busy_of(weakest) < busy)
            .map(|weakest| weakest.task.id);
        let is_full = staying.count() >= Busiest::MAX_FOLLOWED;
        if is_full && beaten.is_none()
            || scanner.known.get(&id).is_none_or(|known| known.is_refused)
        {
            return;
        }
        let (Some(name), Some(known)) =
            (scanner.name(&self.opener, id), scanner.known.get_mut(&id))
        else {
            return;
        };
        let left = self.budget.saturating_sub(
            self.followed()
                .map(|followed| followed.counters.descriptors)
                .sum(),
        );
        let opened = match &known.folder {
            Some(folder) => self.opener.cgroup(folder, left),
            None => self.opener.process(id, left),
        };
        let makes_room = match opened {
            Ok(counters) => {
                let started = match &known.folder {
                    Some(_) => 0,
                    None => self
                        .opener
                        .sysfs
                        .thread_stat(id, id)
                        .map_or(0, |stat| stat.started),
                };
                self.seat(slot, Task { id, started, name }, counters);
                is_full
            }
            Err(error) => {
                known.is_refused = error.kind() == ErrorKind::PermissionDenied;
                // Descriptors are freed for the next look, unless this task would never fit.
                let threads = || {
                    known
                        .folder
                        .is_none()
                        .then(|| self.opener.sysfs.threads(id).len())
                };
                error.kind() == ErrorKind::QuotaExceeded
                    && self.opener.descriptors(threads()) <= self.budget
            }
        };
        for followed in self.slots.iter_mut().flatten().filter(|_| makes_room) {
            followed.is_leaving |= Some(followed.task.id) == beaten;
        }
    }
}

impl Followed {
    /// Decides whether it stays, and gives the CPU time that its counters saw since the last look.
    fn review(&mut self, scanner: &TaskScanner, opener: &Opener, now: u64, elapsed: u64) -> u64 {
        let counted = self.enabled[0].saturating_sub(self.enabled[1]);
        self.enabled[1] = self.enabled[0];
        let Some(busy) = scanner.known.get(&self.task.id).map(|known| known.busy) else {
            self.is_leaving = true;
            return counted.min(scanner.machine_busy);
        };
        if busy * ACTIVE_ONE_IN >= elapsed {
            self.active_at = now;
            self.task.name = scanner
                .name(opener, self.task.id)
                .unwrap_or_else(|| self.task.name.clone());
        }
        // It worked and its counters did not: a set-user-ID program took them off, or the id is another's.
        if counted == 0 && 5 * busy > elapsed && scanner.is_of_processes() {
            (self.epoch, self.is_leaving) = (0, true);
            return 0;
        }
        self.is_leaving =
            now - self.active_at > MAX_IDLE || busy == 0 && counted > 0 && scanner.is_narrowed();
        busy
    }
}

fn explain(opener: &Opener, error: &io::Error) -> Obstacle {
    let known = os::explain_perf_refusal(&opener.sysfs, error, &OURSELVES);
    known.unwrap_or_else(|| Obstacle::without_fix(error.to_string()))
}
