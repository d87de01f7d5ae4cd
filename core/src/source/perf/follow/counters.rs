//! The counters of one process, thread or cgroup: each group on each thread or CPU, added up.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use pmctop_drivers::perf::{Perf, PerfEvent, PerfGroup, PerfTarget};
use pmctop_drivers::sysfs::Sysfs;

use crate::machine::CpuId;
use crate::sample::{Missing, Reading};
use crate::source::perf::each_cpu::add_counts;

/// How often to start again on a process that starts threads while its counters are being opened.
const ATTEMPTS: usize = 8;
/// The kernel's "no such process".
const ESRCH: i32 = 3;

/// One of the plan's groups, as each task gets it.
pub(crate) struct TaskEvents {
    /// Its place in the plan.
    pub index: usize,
    pub events: Vec<PerfEvent>,
    /// Opens them.
    pub perf: Arc<dyn Perf>,
    /// Where a cgroup's copies go.
    pub cpus: Vec<CpuId>,
}

impl TaskEvents {
    /// On one thread or CPU.
    fn descriptors(&self) -> usize {
        self.perf.descriptors(self.events.len())
    }
}

pub(crate) struct Opener {
    pub sysfs: Sysfs,
    pub groups: Vec<TaskEvents>,
    pub heirs: Heirs,
}

/// Who inherits a thread's counters, among those that it starts from now on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Heirs {
    Nobody,
    Threads,
    ThreadsAndChildren,
}

pub(crate) struct TaskCounters {
    /// For each of the opener's groups.
    copies: Vec<Vec<GroupCopy>>,
    pub descriptors: usize,
}

/// One group on one thread or CPU.
struct GroupCopy {
    file: Box<dyn PerfGroup>,
    /// It is the first on its thread or CPU, so its enabled time stands for the task's time there.
    keeps_time: bool,
    /// At the last read.
    enabled: u64,
}

impl GroupCopy {
    fn new(file: Box<dyn PerfGroup>, keeps_time: bool) -> Self {
        Self {
            file,
            keeps_time,
            enabled: 0,
        }
    }
}

impl Opener {
    pub(crate) fn descriptors_for_cgroup(&self) -> usize {
        let groups = self.groups.iter();
        groups
            .map(|group| group.descriptors() * group.cpus.len())
            .sum()
    }

    pub(crate) fn descriptors_for_threads(&self, threads: usize) -> usize {
        let on_each: usize = self.groups.iter().map(TaskEvents::descriptors).sum();
        on_each * threads
    }

    /// Opens the groups on each CPU, with at most `budget` descriptors.
    pub fn cgroup(&self, folder: &Path, budget: usize) -> io::Result<TaskCounters> {
        let descriptors = self.descriptors_for_cgroup();
        if descriptors > budget {
            return Err(ErrorKind::QuotaExceeded.into());
        }
        let folder = Arc::new(File::open(folder)?);
        let mut timed_cpus = HashSet::new();
        let mut copies = Vec::new();
        for group in &self.groups {
            let mut of_group = Vec::new();
            for &cpu in &group.cpus {
                let target = PerfTarget::Cgroup(folder.clone(), cpu);
                let file = group
                    .perf
                    .open(&group.events, &target)
                    .map_err(|refusal| refusal.error)?;
                of_group.push(GroupCopy::new(file, timed_cpus.insert(cpu)));
            }
            copies.push(of_group);
        }
        Ok(TaskCounters {
            copies,
            descriptors,
        })
    }

    /// Opens the groups on each thread, with at most `budget` descriptors. Later threads inherit them.
    ///
    /// A thread that starts meanwhile may have inherited all, some or none, and nothing says which.
    /// So this starts again until it sees no such thread, or only ones that soon end.
    pub fn process(&self, id: u32, budget: usize) -> io::Result<TaskCounters> {
        self.family(id, budget, Vec::new)
    }

    /// The same, and also on the threads that `descendants` lists.
    pub fn family(
        &self,
        id: u32,
        budget: usize,
        descendants: impl Fn() -> Vec<u32>,
    ) -> io::Result<TaskCounters> {
        let list = || [self.sysfs.threads(id), descendants()].concat();
        for attempt in 1..3 * ATTEMPTS {
            let threads = list();
            match self.threads(&threads, budget) {
                Ok(counters) => {
                    if attempt >= ATTEMPTS || list().iter().all(|now| threads.contains(now)) {
                        return Ok(counters);
                    }
                }
                // A new thread can also take over the half-made group, and then the next member is refused.
                Err(error) if error.kind() == ErrorKind::InvalidInput => {}
                Err(error) => return Err(error),
            }
        }
        self.threads(&list(), budget)
    }

    /// Opens the groups on just these threads, with at most `budget` descriptors.
    pub fn threads(&self, threads: &[u32], budget: usize) -> io::Result<TaskCounters> {
        self.open_threads(threads, budget, false)
    }

    /// Opens the groups on the first thread of a command that is held before `exec`.
    pub fn held_thread(&self, id: u32) -> io::Result<TaskCounters> {
        self.open_threads(&[id], usize::MAX, true)
    }

    fn open_threads(
        &self,
        threads: &[u32],
        budget: usize,
        from_exec: bool,
    ) -> io::Result<TaskCounters> {
        let descriptors = self.descriptors_for_threads(threads.len());
        if descriptors > budget {
            return Err(ErrorKind::QuotaExceeded.into());
        }
        let mut copies: Vec<Vec<_>> = self.groups.iter().map(|_| Vec::new()).collect();
        for &id in threads {
            let target = match self.heirs {
                Heirs::Threads => PerfTarget::ThreadAndLaterThreads(id),
                heirs => PerfTarget::Thread {
                    id,
                    with_children: heirs == Heirs::ThreadsAndChildren,
                    from_exec,
                },
            };
            for (number, group) in self.groups.iter().enumerate() {
                match group.perf.open(&group.events, &target) {
                    Ok(file) => copies[number].push(GroupCopy::new(file, number == 0)),
                    Err(refusal) if refusal.error.raw_os_error() == Some(ESRCH) => {}
                    // A descendant may run a set-user-ID program, which nobody was counting either.
                    Err(refusal)
                        if refusal.error.kind() == ErrorKind::PermissionDenied
                            && !copies[number].is_empty() => {}
                    Err(refusal) => return Err(refusal.error),
                }
            }
        }
        if copies.iter().any(Vec::is_empty) {
            return Err(ErrorKind::NotFound.into());
        }
        // A group cannot be read while a thread lives that inherited only a part of it.
        for copy in copies.iter_mut().flatten() {
            copy.enabled = copy.file.read().or(Err(ErrorKind::InvalidInput))?.enabled;
        }
        Ok(TaskCounters {
            copies,
            descriptors,
        })
    }
}

impl TaskCounters {
    /// Reads the opener's group with this number. The caller adds the time and the epoch.
    pub fn read(&mut self, group: usize, totals: &mut [u64]) -> Result<Reading, Missing> {
        let mut sum = Reading::default();
        totals.fill(0);
        for copy in &mut self.copies[group] {
            let found = copy.file.read().map_err(|_| Missing::Unreadable)?;
            if found.counts.len() != totals.len() {
                return Err(Missing::Offline);
            }
            add_counts(totals, found.counts);
            copy.enabled = found.enabled;
            sum.enabled += found.enabled;
            sum.running += found.running;
        }
        Ok(sum)
    }

    /// How long the task had run under these counters, at the last read.
    pub fn cpu_time(&self) -> u64 {
        let copies = self.copies.iter().flatten();
        copies
            .filter(|copy| copy.keeps_time)
            .map(|copy| copy.enabled + copy.file.time_on_other_types())
            .sum()
    }

    /// How long it has run under them by now.
    pub(crate) fn recount(&mut self) -> Option<u64> {
        for copy in self.copies.iter_mut().flatten() {
            if copy.keeps_time {
                copy.enabled = copy.file.read().ok()?.enabled;
            }
        }
        Some(self.cpu_time())
    }
}
