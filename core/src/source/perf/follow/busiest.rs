//! Follows the busiest processes, threads or cgroups, as they come and go.

use std::io::ErrorKind;

use pmctop_drivers::Obstacle;

use super::accounts::Accounts;
use super::counters::Opener;
use super::left_out::{Interval, LeftOutMeter, ScopeTime, Unfollowed};
use super::progress::{Outcome, Progress};
use super::scanner::{Candidate, TaskScanner};
use super::slots::{Followed, Slots};
use crate::plan::{Busiest, Plan};
use crate::sample::Sample;
use crate::source::Clock;
use crate::source::backend::Context;
use crate::tasks::{Task, Tasks};

/// How long the CPUs are watched before the first choice, in nanoseconds like the next two.
const FIRST_LOOK: u64 = 100_000_000;
/// The least time between two looks.
const LOOK_PERIOD: u64 = 450_000_000;
/// A task gives its slot up after this long without work.
const MAX_IDLE: u64 = 5_000_000_000;
/// A task is active if it keeps a CPU busy for one part in this many.
const ACTIVE_ONE_IN: u64 = 1000;

struct Stay {
    progress: Progress,
    active_at: u64,
    /// This sample is its last.
    is_leaving: bool,
}

pub(crate) struct BusiestTasks {
    opener: Opener,
    accounts: Accounts,
    clock: Clock,
    scanner: TaskScanner,
    slots: Slots<Stay>,
    tasks: Tasks,
    /// The processes whose threads these are, if the user named any.
    named: Vec<Task>,
    max_followed: usize,
    descriptor_budget: usize,
    looked_at: u64,
    /// The user chose CPUs, so the scheduler's account of a task is of more than the scope.
    is_on_some_cpus: bool,
    scope_time: Option<ScopeTime>,
    meter: LeftOutMeter,
    /// Those that the last look found no room for.
    passed_over: Unfollowed,
    last_sample: Option<ScopeReading>,
}

#[derive(Clone, Copy)]
struct ScopeReading {
    at: u64,
    cpu_time: Option<u64>,
}

/// The kernel stops a task's counters before the last of its exit. This much of that, in nanoseconds,
/// is not worth a remark.
const EXIT_TIME: u64 = 1_000_000;

impl BusiestTasks {
    pub fn open(
        context: &Context,
        opener: Opener,
        accounts: Accounts,
        scope: &Busiest,
    ) -> Result<Self, Obstacle> {
        let named = named_processes(&opener, &accounts, &scope.processes)?;
        let resolved = Busiest {
            processes: named.iter().map(|process| process.id).collect(),
            ..scope.clone()
        };
        let mut scanner = TaskScanner::new(resolved, accounts.clone())?;
        scanner.look();
        let scope_time = if named.is_empty() {
            ScopeTime::open(context, scanner.named_cgroup())
        } else {
            Some(ScopeTime::of_processes(accounts.perf.clone(), &named))
        };
        let descriptor_budget = accounts.descriptor_budget();
        let clock = context.host.clock.clone();
        Ok(Self {
            opener,
            accounts,
            looked_at: clock.now(),
            clock,
            scanner,
            slots: Slots::new(scope.slots()),
            tasks: Tasks::default(),
            named,
            max_followed: scope.max_followed(),
            descriptor_budget,
            is_on_some_cpus: scope.cpus.is_some(),
            meter: LeftOutMeter::new(scope_time.as_ref().is_some_and(ScopeTime::is_exact)),
            scope_time,
            passed_over: Unfollowed::default(),
            last_sample: None,
        })
    }

    /// Makes the first choice, once the tasks have been watched for long enough.
    pub(crate) fn settle(&mut self) {
        let left = FIRST_LOOK.saturating_sub(self.clock.now() - self.looked_at);
        self.clock.advance(std::time::Duration::from_nanos(left));
        self.look();
    }

    /// Fills in the sample. False if a CPU has gone offline under the counters.
    pub fn read(&mut self, plan: &Plan, into: &mut Sample) -> bool {
        for slot in &mut self.slots.followed {
            slot.take_if(|followed| followed.state.is_leaving);
        }
        let is_alive = |process| self.accounts.is_alive(process);
        self.tasks.have_ended = !self.named.is_empty() && !self.named.iter().any(is_alive);
        let is_look = self.clock.now() - self.looked_at >= LOOK_PERIOD;
        let unfollowed = if is_look {
            self.look()
        } else {
            self.passed_over
        };

        let scope = ScopeReading {
            at: self.clock.now(),
            cpu_time: self.scope_time.as_mut().and_then(ScopeTime::read),
        };
        let is_whole = self
            .slots
            .read(&self.opener.groups, &self.clock, plan, into);
        let followed = self.check_progress(is_look);
        if let Some(earlier) = self.last_sample.replace(scope) {
            let in_scope = match (earlier.cpu_time, scope.cpu_time) {
                (Some(before), Some(now)) => now.saturating_sub(before),
                _ => 0,
            };
            let interval = Interval {
                elapsed: scope.at - earlier.at,
                in_scope,
                followed,
            };
            self.tasks.left_out = self.meter.measure(interval, unfollowed);
        }
        if is_look {
            self.meter.restart(unfollowed);
        }
        self.slots.name_in(&mut self.tasks);
        into.tasks.clone_from(&self.tasks);
        is_whole
    }

    /// Lets go of the tasks that have ended or lost their counters. Gives the CPU time that has rows.
    fn check_progress(&mut self, is_look: bool) -> u64 {
        let mut in_rows = 0;
        for (slot, followed) in self.slots.numbered() {
            let Followed {
                task,
                counters,
                state,
                ..
            } = followed;
            let step = state.progress.step(&self.accounts, task, counters, is_look);
            in_rows += match step.outcome {
                Outcome::Worked(cpu_time) if !self.is_on_some_cpus => cpu_time,
                Outcome::Ended if !self.is_on_some_cpus => step.counted + step.ahead + EXIT_TIME,
                _ => step.counted,
            };
            state.is_leaving |= !matches!(step.outcome, Outcome::Worked(_));
            if let Outcome::Lost(cause) = step.outcome {
                self.tasks.losses.add(slot, cause);
            }
        }
        in_rows
    }

    /// Chooses whom to follow from now on. Gives the active tasks that had no row until now.
    fn look(&mut self) -> Unfollowed {
        self.scanner.look();
        let now = self.clock.now();
        let elapsed = (now - self.looked_at).max(1);
        self.looked_at = now;
        let least_active = elapsed.div_ceil(ACTIVE_ONE_IN);
        let least_followed = if self.named.is_empty() {
            least_active
        } else {
            0
        };
        for (_, Followed { task, state, .. }) in self.slots.numbered() {
            if self.scanner.busy(task.id) >= least_followed {
                state.active_at = now;
            }
            state.is_leaving =
                now - state.active_at > MAX_IDLE || self.scanner.worked_outside(task.id);
        }

        let mut candidates = self.scanner.busiest_first(least_followed);
        candidates.retain(|candidate| !self.slots.has(candidate.id));
        let had_no_row = unfollowed(&candidates, elapsed, least_active);
        for &candidate in &candidates {
            self.consider(candidate);
        }
        candidates.retain(|candidate| !self.slots.has(candidate.id));
        self.passed_over = unfollowed(&candidates, elapsed, least_active);
        had_no_row
    }

    /// Follows a task if there is room, or if it is clearly busier than one that is followed.
    fn consider(&mut self, candidate: Candidate) {
        let Some(slot) = self.slots.followed.iter().position(Option::is_none) else {
            return;
        };
        let staying = self
            .slots
            .iter()
            .filter(|followed| !followed.state.is_leaving);
        let is_full = staying.count() >= self.max_followed;
        let displaced = self.clearly_less_busy_than(candidate);
        if is_full && displaced.is_none() {
            return;
        }
        let Some(task) = self.scanner.identify(candidate.id) else {
            return;
        };
        let in_use = self
            .slots
            .iter()
            .map(|followed| followed.counters.descriptors);
        let budget = self.descriptor_budget.saturating_sub(in_use.sum());
        let folder = self.scanner.folder(task.id);
        let opened = match folder {
            Some(folder) => self.opener.cgroup(folder, budget),
            None if task.process.is_some() => self.opener.threads(&[task.id], budget),
            None => self.opener.process(task.id, budget),
        };
        let needs_room = match opened {
            Ok(counters) => {
                let stay = Stay {
                    progress: Progress::new(folder),
                    active_at: self.clock.now(),
                    is_leaving: false,
                };
                self.slots.fill(slot, task, counters, stay);
                is_full
            }
            // Descriptors are freed for the next look, unless this task would never fit.
            Err(error) if error.kind() == ErrorKind::QuotaExceeded => {
                let needed = match folder {
                    Some(_) => self.opener.descriptors_for_cgroup(),
                    None if task.process.is_some() => self.opener.descriptors_for_threads(1),
                    None => {
                        let threads = self.accounts.sysfs.threads(task.id).len();
                        self.opener.descriptors_for_threads(threads)
                    }
                };
                needed <= self.descriptor_budget
            }
            Err(error) => {
                if error.kind() == ErrorKind::PermissionDenied {
                    self.scanner.refuse(&task);
                }
                false
            }
        };
        if needs_room
            && let Some(slot) = displaced
            && let Some(followed) = &mut self.slots.followed[slot]
        {
            followed.state.is_leaving = true;
        }
    }

    /// The slot of the least busy task. The margin keeps two equals from trading places at every look.
    fn clearly_less_busy_than(&mut self, candidate: Candidate) -> Option<usize> {
        let staying = self
            .slots
            .numbered()
            .filter(|(_, followed)| !followed.state.is_leaving);
        let (busy, slot) = staying
            .map(|(slot, followed)| (self.scanner.busy(followed.task.id), slot))
            .min()?;
        (2 * busy < candidate.busy).then_some(slot)
    }
}

/// Finds the processes that the user named, and refuses one whose threads may not be counted.
fn named_processes(
    opener: &Opener,
    accounts: &Accounts,
    ids: &[u32],
) -> Result<Vec<Task>, Obstacle> {
    let mut named = Vec::new();
    for &given in ids {
        let process = accounts.living_process(given)?;
        // Its first thread may have ended, and is then not found.
        if let Err(error) = opener.threads(&[process.id], usize::MAX)
            && error.kind() != ErrorKind::NotFound
        {
            return Err(accounts.explain_refusal(&process, &error));
        }
        if !named.contains(&process) {
            named.push(process);
        }
    }
    Ok(named)
}

fn unfollowed(candidates: &[Candidate], elapsed: u64, least_active: u64) -> Unfollowed {
    let times = candidates.iter().map(|candidate| candidate.busy);
    let active = times.filter(|&busy| busy >= least_active);
    Unfollowed {
        tasks: active.clone().count() as u32,
        cpus: active.sum::<u64>() as f64 / elapsed as f64,
    }
}
