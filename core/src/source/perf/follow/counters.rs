//! The counters of one process or cgroup: each group on each thread or CPU, added up.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use pmctop_drivers::perf::{Perf, PerfEvent, PerfGroup, PerfTarget};
use pmctop_drivers::sysfs::Sysfs;

use crate::machine::CpuId;
use crate::sample::{Missing, Reading};

/// How often to start again on a process that starts threads while its counters are being opened.
const ATTEMPTS: usize = 8;

/// One of the plan's groups.
pub struct TaskEvents {
    pub index: usize,
    pub events: Vec<PerfEvent>,
    /// Opens them.
    pub perf: Arc<dyn Perf>,
    /// Where a cgroup's copies go.
    pub cpus: Vec<CpuId>,
}

pub struct Opener {
    pub perf: Arc<dyn Perf>,
    pub sysfs: Sysfs,
    pub groups: Vec<TaskEvents>,
    /// A process's counters take in the children that it starts from now on.
    pub with_children: bool,
}

pub struct TaskCounters {
    /// For each of the opener's groups.
    files: Vec<Vec<Box<dyn PerfGroup>>>,
    pub descriptors: usize,
}

/// The kernel's "no such process".
fn is_gone(error: &io::Error) -> bool {
    error.raw_os_error() == Some(3)
}

fn within(descriptors: usize, budget: usize) -> io::Result<usize> {
    if descriptors > budget {
        Err(ErrorKind::QuotaExceeded.into())
    } else {
        Ok(descriptors)
    }
}

impl Opener {
    /// How many a cgroup takes, or a process with this many threads.
    pub fn descriptors(&self, threads: Option<usize>) -> usize {
        self.groups
            .iter()
            .map(|group| {
                group.perf.descriptors(group.events.len()) * threads.unwrap_or(group.cpus.len())
            })
            .sum()
    }

    pub fn cgroup(&self, folder: &Path, budget: usize) -> io::Result<TaskCounters> {
        let descriptors = within(self.descriptors(None), budget)?;
        let folder = Arc::new(File::open(folder)?);
        let on_each_cpu = |group: &TaskEvents| {
            let open = |&cpu| {
                group
                    .perf
                    .open(&group.events, &PerfTarget::Cgroup(folder.clone(), cpu))
            };
            group
                .cpus
                .iter()
                .map(open)
                .collect::<Result<_, _>>()
                .map_err(|refusal| refusal.error)
        };
        Ok(TaskCounters {
            files: self
                .groups
                .iter()
                .map(on_each_cpu)
                .collect::<io::Result<_>>()?,
            descriptors,
        })
    }

    /// Opens the groups on each thread; later threads inherit them.
    ///
    /// A thread that starts meanwhile may have inherited all, some or none, and nothing says which.
    /// So this starts again until it sees no such thread, or only ones that soon end.
    pub fn process(&self, id: u32, budget: usize) -> io::Result<TaskCounters> {
        let mut attempts = 0;
        loop {
            attempts += 1;
            let threads = self.sysfs.threads(id);
            match self.threads(&threads, budget) {
                Ok(counters)
                    if attempts == ATTEMPTS
                        || self
                            .sysfs
                            .threads(id)
                            .iter()
                            .all(|new| threads.contains(new)) =>
                {
                    return Ok(counters);
                }
                // A new thread can also take over the half-made group, and then the next member is refused.
                Err(error) if attempts == ATTEMPTS || error.kind() != ErrorKind::InvalidInput => {
                    return Err(error);
                }
                _ => {}
            }
        }
    }

    fn threads(&self, threads: &[u32], budget: usize) -> io::Result<TaskCounters> {
        let descriptors = within(self.descriptors(Some(threads.len())), budget)?;
        let mut files: Vec<Vec<_>> = self.groups.iter().map(|_| Vec::new()).collect();
        for &id in threads {
            let target = match self.with_children {
                true => PerfTarget::Thread {
                    id,
                    with_children: true,
                    from_exec: false,
                },
                false => PerfTarget::ThreadAndLaterThreads(id),
            };
            for (group, files) in self.groups.iter().zip(&mut files) {
                match group.perf.open(&group.events, &target) {
                    Ok(file) => files.push(file),
                    Err(refusal) if is_gone(&refusal.error) => {}
                    Err(refusal) => return Err(refusal.error),
                }
            }
        }
        if files.iter().any(Vec::is_empty) {
            return Err(ErrorKind::NotFound.into());
        }
        // A group cannot be read while a thread lives that inherited only a part of it.
        if files.iter_mut().flatten().any(|file| file.read().is_err()) {
            return Err(ErrorKind::InvalidInput.into());
        }
        Ok(TaskCounters { files, descriptors })
    }
}

impl TaskCounters {
    /// As of its last read, the time on other core types, which a group's enabled time leaves out.
    pub fn time_on_other_types(&self, group: usize) -> u64 {
        let files = self.files[group].iter();
        files.map(|file| file.time_on_other_types()).sum()
    }

    /// Reads the opener's group with this number. The caller adds the time and the epoch.
    pub fn read(&mut self, group: usize, totals: &mut [u64]) -> Result<Reading, Missing> {
        let mut sum = Reading::default();
        totals.fill(0);
        for file in &mut self.files[group] {
            let found = file.read().map_err(|_| Missing::Unreadable)?;
            if found.counts.len() != totals.len() {
                return Err(Missing::Offline);
            }
            totals
                .iter_mut()
                .zip(found.counts)
                .for_each(|(total, count)| *total = total.wrapping_add(*count));
            sum.enabled += found.enabled;
            sum.running += found.running;
        }
        Ok(sum)
    }
}
