//! Opens the sampling events for a subject, and opens them again when their periods must change.
//!
//! A new period does not reach the copies of an event that threads have inherited. So each set of
//! periods is a new *generation* of events, which takes over from the last at one instant.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;

use pmctop_drivers::perf::{PerfTarget, Refusal};
use pmctop_drivers::sampling::{EventId, Rings, SampledEvent, SampledGroup};
use pmctop_drivers::sysfs::Sysfs;
use pmctop_drivers::topology::CpuId;

use crate::{EventIndex, EventKind, GroupTime, Setup, Subject};

/// Threads need a descriptor for each event on each CPU. Past this many, whole CPUs are sampled
/// where that is allowed, and other processes' samples are dropped.
const MAX_THREAD_DESCRIPTORS: usize = 4096;

/// A process that starts threads all the time would keep the search for new ones from ending.
const MAX_SEARCHES: usize = 4;

/// An event that the kernel would not sample.
#[derive(Debug)]
pub struct Refused {
    /// It is absent if the refusal is not about one event.
    pub event: Option<EventIndex>,
    pub target: PerfTarget,
    pub error: io::Error,
}

/// What an open event's samples stand for.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub(crate) event: EventIndex,
    pub(crate) period: u64,
    /// The thread that it was opened on, or 0.
    opened_on: u32,
}

/// An open group on one CPU, and its totals when it was last read.
struct Reader {
    /// The setup's group. An observer has none.
    group: Option<usize>,
    cpu: CpuId,
    open: Box<dyn SampledGroup>,
    running: u64,
    counts: Vec<u64>,
}

/// What each group did between two readings.
#[derive(Clone, Default)]
pub(crate) struct Activity {
    pub(crate) time: GroupTime,
    pub(crate) counts: Vec<u64>,
}

/// The events of one set of periods.
pub(crate) struct Generation {
    pub(crate) periods: Vec<Vec<u64>>,
    readers: Vec<Reader>,
    origins: HashMap<EventId, Origin>,
    /// A thread that started while events were being opened may have both its own and its parent's.
    /// It is sampled through those that it was first seen with.
    sampled_through: HashMap<u32, u32>,
    /// The events see whole CPUs, and not just the subject.
    pub(crate) sees_others: bool,
}

impl Generation {
    /// `processes` are those of the subject at present. A command's first generation waits for its `exec`.
    pub(crate) fn open(
        rings: &mut dyn Rings,
        sysfs: &Sysfs,
        setup: &Setup,
        periods: Vec<Vec<u64>>,
        processes: &HashSet<u32>,
        is_first: bool,
    ) -> Result<Self, Refused> {
        let mut generation = Self {
            periods,
            readers: Vec::new(),
            origins: HashMap::new(),
            sampled_through: HashMap::new(),
            sees_others: false,
        };
        match &setup.subject {
            Subject::Machine => generation.open_on(rings, setup, 0, PerfTarget::Cpu)?,
            Subject::Cgroup(folder) => generation.open_on(rings, setup, 0, |cpu| {
                PerfTarget::Cgroup(folder.clone(), cpu)
            })?,
            &Subject::Command(id) if is_first => {
                generation.open_on(rings, setup, id, |_| PerfTarget::Thread {
                    id,
                    with_children: true,
                    from_exec: true,
                })?;
            }
            Subject::Threads(threads) => {
                for &thread in threads {
                    generation.open_on_thread(rings, setup, thread, false)?;
                }
            }
            Subject::Command(_) | Subject::Processes(_) => {
                generation.open_on_processes(rings, sysfs, setup, processes)?
            }
        }
        Ok(generation)
    }

    fn open_on_processes(
        &mut self,
        rings: &mut dyn Rings,
        sysfs: &Sysfs,
        setup: &Setup,
        processes: &HashSet<u32>,
    ) -> Result<(), Refused> {
        let for_each_thread: usize = setup
            .groups
            .iter()
            .map(|group| group.cpus.len() * (group.events.len() + 1))
            .sum();
        let mut covered = HashSet::new();
        for _ in 0..MAX_SEARCHES {
            let threads = processes.iter().flat_map(|&process| sysfs.threads(process));
            let new: Vec<_> = threads.filter(|thread| !covered.contains(thread)).collect();
            if new.is_empty() {
                break;
            }
            if covered.is_empty() && new.len() * for_each_thread > MAX_THREAD_DESCRIPTORS {
                self.sees_others = self.open_on(rings, setup, 0, PerfTarget::Cpu).is_ok();
                if self.sees_others {
                    break;
                }
                self.readers.clear();
                self.origins.clear();
            }
            for thread in new {
                self.open_on_thread(rings, setup, thread, true)?;
                covered.insert(thread);
            }
        }
        Ok(())
    }

    /// A thread that has ended meanwhile is no failure.
    fn open_on_thread(
        &mut self,
        rings: &mut dyn Rings,
        setup: &Setup,
        id: u32,
        with_children: bool,
    ) -> Result<(), Refused> {
        const NO_SUCH_PROCESS: i32 = 3;
        match self.open_on(rings, setup, id, |_| PerfTarget::Thread {
            id,
            with_children,
            from_exec: false,
        }) {
            Err(refused) if refused.error.raw_os_error() == Some(NO_SUCH_PROCESS) => Ok(()),
            outcome => outcome,
        }
    }

    /// Opens an observer on each CPU, and each group on its CPUs.
    fn open_on(
        &mut self,
        rings: &mut dyn Rings,
        setup: &Setup,
        thread: u32,
        target_on: impl Fn(CpuId) -> PerfTarget,
    ) -> Result<(), Refused> {
        let cpus: BTreeSet<_> = setup.groups.iter().flat_map(|group| &group.cpus).collect();
        for &cpu in cpus {
            let target = target_on(cpu);
            match rings.open_observer(&target, cpu) {
                Ok(open) => self.keep(None, cpu, open),
                Err(error) => {
                    return Err(Refused {
                        event: None,
                        target,
                        error,
                    });
                }
            }
        }
        for (group, wanted) in setup.groups.iter().enumerate() {
            let with_periods = wanted.events.iter().zip(&self.periods[group]);
            let events: Vec<_> = with_periods
                .map(|(event, &period)| SampledEvent {
                    event: event.event,
                    period,
                    may_be_precise: event.kind
                        == EventKind::Hardware {
                            may_be_precise: true,
                        },
                })
                .collect();
            for &cpu in &wanted.cpus {
                let target = target_on(cpu);
                let open = match rings.open(&events, &target, cpu) {
                    Ok(open) => open,
                    Err(Refusal { member, error }) => {
                        return Err(Refused {
                            event: Some(EventIndex { group, member }),
                            target,
                            error,
                        });
                    }
                };
                for (member, &id) in open.ids().iter().enumerate() {
                    let origin = Origin {
                        event: EventIndex { group, member },
                        period: events[member].period,
                        opened_on: thread,
                    };
                    self.origins.insert(id, origin);
                }
                self.keep(Some(group), cpu, open);
            }
        }
        Ok(())
    }

    fn keep(&mut self, group: Option<usize>, cpu: CpuId, open: Box<dyn SampledGroup>) {
        let counts = vec![0; open.ids().len()];
        self.readers.push(Reader {
            group,
            cpu,
            open,
            running: 0,
            counts,
        });
    }

    /// Takes the hardware events off the counters, or puts them back. The observers go on, so a pause
    /// counts as time for which a group was wanted and did not run.
    pub(crate) fn pause_hardware(&mut self, setup: &Setup, is_paused: bool) {
        for reader in &mut self.readers {
            let mut events = reader
                .group
                .iter()
                .flat_map(|&group| &setup.groups[group].events);
            if events.any(|event| matches!(event.kind, EventKind::Hardware { .. })) {
                // If the kernel refuses, the group's times still say how long it ran.
                let _ = reader.open.set_paused(is_paused);
            }
        }
    }

    /// Stops the samples. Those that are in the rings can still be looked up.
    pub(crate) fn close(&mut self) {
        self.readers.clear();
    }

    /// What a sample stands for, unless it is another generation's or a thread's second.
    pub(crate) fn origin(&mut self, event: EventId, thread: u32) -> Option<Origin> {
        let origin = *self.origins.get(&event)?;
        if origin.opened_on != 0
            && *self
                .sampled_through
                .entry(thread)
                .or_insert(origin.opened_on)
                != origin.opened_on
        {
            return None;
        }
        Some(origin)
    }

    /// A thread's id may be used again.
    pub(crate) fn forget(&mut self, thread: u32) {
        self.sampled_through.remove(&thread);
    }

    /// Adds what each group did since the last reading to its activity.
    pub(crate) fn read(&mut self, setup: &Setup, activities: &mut [Activity]) {
        let mut time_on: HashMap<CpuId, u64> = HashMap::new();
        for reader in &mut self.readers {
            let Ok(reading) = reader.open.read() else {
                continue;
            };
            let running = reading.running.saturating_sub(reader.running);
            reader.running = reading.running;
            let Some(group) = reader.group else {
                *time_on.entry(reader.cpu).or_default() += running;
                continue;
            };
            let activity = &mut activities[group];
            activity.time.running += running;
            for ((sum, last), &count) in activity
                .counts
                .iter_mut()
                .zip(&mut reader.counts)
                .zip(reading.counts)
            {
                *sum += count.saturating_sub(*last);
                *last = count;
            }
        }
        for (activity, group) in activities.iter_mut().zip(&setup.groups) {
            activity.time.wanted += group
                .cpus
                .iter()
                .flat_map(|cpu| time_on.get(cpu))
                .sum::<u64>();
        }
    }
}
