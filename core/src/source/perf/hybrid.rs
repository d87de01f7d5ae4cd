//! Counts threads on one core type of a hybrid CPU, and measures their time on that type.
//!
//! The kernel calls a thread's group enabled whenever the thread runs, on any core type. Scaling by that
//! time would invent counts for the time on other types. Nor does the group's running time tell, as it
//! also stops while other groups have the counters.
//!
//! So each thread gets a *clock* on each CPU: a software event that counts nothing, takes no counter, and
//! runs just while the thread is on that CPU. The clocks of a type add up to the time on it, which
//! [`OnCoreType`] gives as the group's enabled time.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use pmctop_drivers::perf::{GroupReading, Perf, PerfEvent, PerfGroup, PerfTarget, Refusal};

use super::each_cpu::{Copies, READ_GAP, READ_SKEW_ONE_IN, missed};
use crate::machine::{CpuId, Machine};

/// `PERF_COUNT_SW_DUMMY`.
const CLOCK: PerfEvent = PerfEvent::in_user_mode(1, 9);

/// The clocks of each thread that is counted. All of a thread's groups share them, and close them.
pub(super) struct TypeClocks {
    perf: Arc<dyn Perf>,
    /// The CPUs of each core type.
    cpus: Vec<Vec<CpuId>>,
    by_thread: Mutex<HashMap<u32, Weak<Mutex<ThreadClocks>>>>,
}

/// One for each core type.
type ThreadClocks = Vec<TimeOnType>;

#[derive(Default)]
struct TimeOnType {
    /// One for each CPU. They are opened with the first group of their type.
    clocks: Copies,
    /// The thread has been on this type for at least this long.
    known: u64,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl TimeOnType {
    fn measure(&mut self) -> io::Result<u64> {
        let total = self.clocks.read()?.running;
        self.known = self.known.max(total);
        Ok(total)
    }
}

impl TypeClocks {
    pub fn new(perf: Arc<dyn Perf>, machine: &Machine) -> Self {
        let mut cpus = vec![Vec::new(); machine.core_types.len()];
        for cpu in &machine.cpus {
            cpus[cpu.core_type].push(cpu.id);
        }
        Self {
            perf,
            cpus,
            by_thread: Mutex::default(),
        }
    }

    fn of_thread(&self, id: u32) -> Arc<Mutex<ThreadClocks>> {
        let mut by_thread = lock(&self.by_thread);
        if let Some(clocks) = by_thread.get(&id).and_then(Weak::upgrade) {
            return clocks;
        }
        by_thread.retain(|_, clocks| clocks.strong_count() > 0);
        let unopened = self.cpus.iter().map(|_| TimeOnType::default()).collect();
        let clocks = Arc::new(Mutex::new(unopened));
        by_thread.insert(id, Arc::downgrade(&clocks));
        clocks
    }
}

/// Opens threads' groups that count on one core type.
pub(super) struct OnCoreType {
    pub perf: Arc<dyn Perf>,
    pub clocks: Arc<TypeClocks>,
    pub core_type: usize,
    /// The kernel would not keep the group to its core type, so it gets a copy on each CPU of the type.
    pub copies_to_each_cpu: bool,
    /// How many groups this type has. Each answers for a part of the clocks' descriptors.
    pub groups: usize,
}

impl Perf for OnCoreType {
    fn open(
        &self,
        events: &[PerfEvent],
        target: &PerfTarget,
    ) -> Result<Box<dyn PerfGroup>, Refusal> {
        let (&PerfTarget::Thread { id, .. }
        | &PerfTarget::ThreadAndLaterThreads(id)
        | &PerfTarget::CommandByThread { id, .. }) = target
        else {
            return self.perf.open(events, target);
        };
        let clocks = self.clocks.of_thread(id);
        let mut all_types = lock(&clocks);
        let own = &mut all_types[self.core_type];
        let cpus = &self.clocks.cpus[self.core_type];
        if own.clocks.is_empty() {
            own.clocks = Copies::on_each(cpus, &*self.clocks.perf, &[CLOCK], target)?;
        }
        let copies =
            if self.copies_to_each_cpu || matches!(target, PerfTarget::CommandByThread { .. }) {
                Copies::on_each(cpus, &*self.perf, events, target)?
            } else {
                Copies::of(vec![self.perf.open(events, target)?], events)
            };
        let start = own
            .measure()
            .map_err(|error| Refusal { member: 0, error })?;
        drop(all_types);
        Ok(Box::new(GroupOnType {
            copies,
            clocks,
            core_type: self.core_type,
            start,
            last: Times::default(),
        }))
    }

    fn descriptors(&self, events: usize) -> usize {
        let cpus = self.clocks.cpus[self.core_type].len();
        let copies = if self.copies_to_each_cpu { cpus } else { 1 };
        copies * self.perf.descriptors(events) + cpus.div_ceil(self.groups)
    }
}

struct GroupOnType {
    copies: Copies,
    clocks: Arc<Mutex<ThreadClocks>>,
    core_type: usize,
    /// What its type's clocks showed when it was opened.
    start: u64,
    last: Times,
}

/// Running totals, in nanoseconds.
#[derive(Clone, Copy, Default)]
struct Times {
    /// The thread's time on any CPU, which is the kernel's enabled time.
    anywhere: u64,
    on_own_type: u64,
    /// The least that it has had on other types.
    on_other_types: u64,
    running: u64,
}

impl PerfGroup for GroupOnType {
    fn read(&mut self) -> io::Result<GroupReading<'_>> {
        let reading = self.copies.read()?;
        let mut now = Times {
            anywhere: reading.enabled,
            running: reading.running,
            ..Times::default()
        };
        let passed = now.anywhere.saturating_sub(self.last.anywhere);
        let ran = now.running.saturating_sub(self.last.running);
        let skew = passed / READ_SKEW_ONE_IN;
        let mut all_types = lock(&self.clocks);
        let known_anywhere: u64 = all_types.iter().map(|time| time.known).sum();
        let own = &mut all_types[self.core_type];
        now.on_other_types = known_anywhere - own.known;
        now.on_own_type = self.last.on_own_type + ran;

        // The clocks cost a system call for each CPU, and in the two usual cases they have nothing to add.
        let ran_throughout = ran + skew >= passed;
        let was_elsewhere_throughout = ran == 0
            && now.on_other_types > self.last.on_other_types
            && now.anywhere <= known_anywhere + skew + READ_GAP;
        if !ran_throughout && !was_elsewhere_throughout {
            let measured = own.measure()?.saturating_sub(self.start);
            if measured > now.on_own_type + skew {
                now.on_own_type = measured;
            }
        }
        own.known = own.known.max(self.start + now.on_own_type);
        self.last = now;
        Ok(GroupReading {
            enabled: now.on_own_type,
            running: now.running,
            counts: reading.counts,
        })
    }

    fn collect_ended(&mut self, done: &[u32]) {
        self.copies.collect_ended(done);
        lock(&self.clocks)[self.core_type]
            .clocks
            .collect_ended(done);
    }

    fn read_ended(&mut self, thread: u32) -> Option<GroupReading<'_>> {
        let on_own_type = lock(&self.clocks)[self.core_type]
            .clocks
            .read_ended(thread)?
            .running;
        let reading = self.copies.read_ended(thread)?;
        Some(GroupReading {
            enabled: reading.running + missed(on_own_type, reading.running),
            ..reading
        })
    }

    fn time_on_other_types(&self) -> u64 {
        self.last.anywhere.saturating_sub(self.last.on_own_type)
    }
}
