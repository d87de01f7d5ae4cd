//! A group of the plan, open at each of its instances.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use pmctop_drivers::perf::PerfGroup;

use super::fit::{Limit, Limits, Sentinel};
use crate::plan::assign::assign;
use crate::plan::{CounterPool, GroupSize, Plan};
use crate::sample::{Missing, Reading, Sample};
use crate::source::Clock;
use crate::source::backend::Opened;

pub(super) struct OpenGroup {
    /// Its index in the plan.
    pub index: usize,
    pub pool: Arc<CounterPool>,
    /// The size to try if it starves; none if it cannot be split.
    pub smaller: Option<GroupSize>,
    /// How long it may have to wait for its turn.
    pub patience: Duration,
    pub instances: Vec<OpenInstance>,
}

pub(super) struct OpenInstance {
    /// Its index among the group's instances.
    pub number: usize,
    pub state: State,
}

pub(super) enum State {
    Counting(Box<Counting>),
    /// Other instances count all of the group's events for this one.
    NothingToCount,
    /// The kernel does not count here, although it does elsewhere.
    Refused,
}

pub(super) struct Counting {
    file: Box<dyn PerfGroup>,
    place: Place,
    /// Present if it counts a whole CPU or shared unit, and not a task.
    on_cpu: Option<OnCpu>,
    last: Reading,
    /// When that was read, by our own clock.
    read_at: u64,
    /// Its enabled time when it was last seen to run.
    ran_at: u64,
    is_paused: bool,
    /// It has been paused since the last reading.
    was_paused: bool,
    /// The time of all pauses. The kernel leaves it out of the enabled time, and a sample has it in.
    paused_time: u64,
}

/// Where a sample has one of the kernel's groups, which may hold several of the plan's.
pub(super) struct Place {
    pub readings: Vec<usize>,
    /// One for each event.
    pub totals: Vec<usize>,
}

pub(super) struct OnCpu {
    /// With its enabled time, this says exactly when it is read.
    pub opened_at: u64,
    /// What is needed to open it again, if it starves and has to be watched.
    pub as_sentinel: Sentinel,
    /// A rival is known to hold all the counters of its CPU, so its starving calls for no new plan.
    pub is_taken: bool,
}

impl Counting {
    pub fn new(file: Box<dyn PerfGroup>, place: Place, on_cpu: Option<OnCpu>) -> Self {
        Self {
            file,
            place,
            read_at: on_cpu.as_ref().map_or(0, |on_cpu| on_cpu.opened_at),
            on_cpu,
            last: Reading::default(),
            ran_at: 0,
            is_paused: false,
            was_paused: false,
            paused_time: 0,
        }
    }

    fn read(&mut self, clock: &Clock, totals: &mut [u64]) -> Result<Reading, Missing> {
        let found = self.file.read().map_err(|error| match error.kind() {
            ErrorKind::Interrupted => Missing::Interrupted,
            _ => Missing::Unreadable,
        })?;
        // When its CPU goes offline, a group is broken up, and its clock stops for good.
        let has_stopped = found.enabled > 0 && found.enabled <= self.last.enabled;
        if found.counts.len() != self.place.totals.len() || self.on_cpu.is_some() && has_stopped {
            return Err(Missing::Offline);
        }
        for (&total, &count) in self.place.totals.iter().zip(found.counts) {
            totals[total] = count;
        }
        if found.running > self.last.running {
            self.ran_at = found.enabled;
        }
        let now = clock.now();
        let passed = now - self.read_at;
        let counted = found.enabled.saturating_sub(self.last.enabled);
        self.read_at = now;
        let was_paused = std::mem::replace(&mut self.was_paused, self.is_paused);
        if was_paused {
            self.paused_time += passed.saturating_sub(counted);
        }
        self.last = Reading {
            at: match &self.on_cpu {
                Some(on_cpu) => on_cpu.opened_at + found.enabled,
                None => now,
            },
            enabled: found.enabled,
            running: found.running,
            epoch: 0,
            missing: None,
        };
        // If its enabled time fell behind our clock, its CPU may have gone offline within this interval.
        // A second read tells. The two clocks may differ by 0.5% and a millisecond without that.
        let has_lagged = !was_paused && passed > counted + counted / 200 + 1_000_000;
        if self.on_cpu.is_some() && has_lagged && self.clock_stands_still() {
            return Err(Missing::Offline);
        }
        Ok(Reading {
            at: self.last.at + self.paused_time,
            enabled: self.last.enabled + self.paused_time,
            ..self.last
        })
    }

    fn set_paused(&mut self, is_paused: bool) {
        // If the kernel refuses, the times of the next reading still say how long the group ran.
        if is_paused != self.is_paused && self.file.set_paused(is_paused).is_ok() {
            self.is_paused = is_paused;
            self.was_paused = true;
        }
    }

    fn clock_stands_still(&mut self) -> bool {
        let again = self.file.read();
        again.is_ok_and(|again| again.enabled > 0 && again.enabled == self.last.enabled)
    }

    /// Whether it has waited too long for a turn, on a CPU where a smaller group might get one.
    fn is_newly_starved(&self, patience: Duration) -> bool {
        self.on_cpu.as_ref().is_some_and(|on_cpu| !on_cpu.is_taken)
            && Duration::from_nanos(self.last.enabled.saturating_sub(self.ran_at)) > patience
    }

    /// Waits for its first turn. Gives it as a sentinel if it has had none by the deadline.
    fn starved_at(&mut self, deadline: u64, clock: &Clock) -> Option<Sentinel> {
        let on_cpu = self.on_cpu.as_ref().filter(|on_cpu| !on_cpu.is_taken)?;
        while self.file.read().is_ok_and(|reading| reading.running == 0) {
            if clock.now() > deadline {
                return Some(on_cpu.as_sentinel.clone());
            }
            clock.advance(Duration::from_millis(2));
        }
        None
    }
}

impl OpenGroup {
    /// Fills in its part of a sample. False if the machine has changed, so that a new plan is needed.
    pub fn read(&mut self, clock: &Clock, plan: &Plan, into: &mut Sample) -> bool {
        let group = &plan.groups[self.index];
        let mut plan_holds = true;
        for instance in &mut self.instances {
            into.readings[group.reading(instance.number)] = match &mut instance.state {
                State::NothingToCount => Reading::continuous(clock.now(), 0),
                State::Refused => Reading::absent(Missing::Unreadable),
                State::Counting(counting) => {
                    let outcome = counting.read(clock, &mut into.totals);
                    if outcome == Err(Missing::Offline)
                        || self.smaller.is_some() && counting.is_newly_starved(self.patience)
                    {
                        plan_holds = false;
                    }
                    let reading = outcome.unwrap_or_else(Reading::absent);
                    for &carried in &counting.place.readings[1..] {
                        into.readings[carried] = reading;
                    }
                    reading
                }
            };
        }
        plan_holds
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        for instance in &mut self.instances {
            if let State::Counting(counting) = &mut instance.state {
                counting.set_paused(is_paused);
            }
        }
    }

    /// The kernel's group, where the plan's has just one instance.
    pub fn only_file(&mut self) -> Option<&mut dyn PerfGroup> {
        match &mut self.instances[..] {
            [
                OpenInstance {
                    state: State::Counting(counting),
                    ..
                },
            ] => Some(&mut *counting.file),
            _ => None,
        }
    }

    /// The instances that have had no turn since `start`, once they have waited long enough.
    fn starved(&mut self, start: u64, clock: &Clock) -> Vec<Sentinel> {
        let deadline = start + self.patience.as_nanos() as u64;
        let mut starved = Vec::new();
        for instance in &mut self.instances {
            if let State::Counting(counting) = &mut instance.state {
                starved.extend(counting.starved_at(deadline, clock));
            }
        }
        starved
    }
}

/// Whether each core's counters can hold all of its groups twice over.
pub(super) fn fit_twice(groups: &[OpenGroup], plan: &Plan) -> bool {
    let pools = groups.chunk_by(|one, next| Arc::ptr_eq(&one.pool, &next.pool));
    let mut of_cores = pools.filter(|of_pool| of_pool[0].pool.core_type.is_some());
    of_cores.all(|of_pool| {
        let members = of_pool
            .iter()
            .flat_map(|own| &plan.groups[own.index].members);
        let events: Vec<_> = members.map(|member| &member.event).collect();
        let pool = &of_pool[0].pool;
        assign(&pool.unit, &pool.free, &events.repeat(2)).is_some()
    })
}

/// Finds out at once whether a rival holds a counter that a group needs, so that no interval is lost to it.
pub(super) fn await_first_turns(
    groups: &mut [OpenGroup],
    limits: &mut Limits,
    clock: &Clock,
) -> Opened {
    let start = clock.now();
    let mut opened = Opened::Counting;
    for of_pool in groups.chunk_by_mut(|one, next| Arc::ptr_eq(&one.pool, &next.pool)) {
        let limit = limits.of(&of_pool[0].pool);
        if split_starved(of_pool, limit, start, clock)
            || unsplit_if_cpus_are_taken(of_pool, limit, start, clock)
        {
            opened = Opened::OfferedTooMuch;
        }
    }
    opened
}

/// Lowers the pool's group size if a group starves that can be split. True if it did.
fn split_starved(groups: &mut [OpenGroup], limit: &mut Limit, start: u64, clock: &Clock) -> bool {
    for group in groups.iter_mut().filter(|group| group.smaller.is_some()) {
        if let Some(starved) = group.starved(start, clock).into_iter().next() {
            limit.size = group.smaller;
            limit.first_starved.get_or_insert(starved);
            return true;
        }
    }
    false
}

/// Looks for CPUs on which no group runs even after splitting. A rival has all of their counters, so they
/// are noted as *taken*, and the other CPUs get whole groups again. True if it found any.
fn unsplit_if_cpus_are_taken(
    groups: &mut [OpenGroup],
    limit: &mut Limit,
    start: u64,
    clock: &Clock,
) -> bool {
    if limit.first_starved.is_none() {
        return false;
    }
    let mut taken = groups[0].starved(start, clock);
    for group in &mut groups[1..] {
        if taken.is_empty() {
            break;
        }
        let starved = group.starved(start, clock);
        taken.retain(|first| starved.iter().any(|other| other.cpu == first.cpu));
    }
    if taken.is_empty() {
        return false;
    }
    limit.on_taken_cpus.extend(taken);
    limit.size = None;
    limit.first_starved = None;
    true
}
