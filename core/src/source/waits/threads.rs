//! Adds up the run-queue waits of a process's threads, which the kernel keeps only while each one lives.

use std::collections::HashMap;
use std::sync::Arc;

use pmctop_drivers::cpu_times::USER_TICK;
use pmctop_drivers::perf::Perf;
use pmctop_drivers::processes::Schedule;
use pmctop_drivers::sysfs::Sysfs;

use crate::sample::Missing;

/// Threads that have ended may have done up to one part in this many of an interval's work.
const UNSEEN_ONE_IN: u64 = 10;

pub(super) struct ProcessWaits {
    id: u32,
    with_descendants: bool,
    sysfs: Sysfs,
    perf: Arc<dyn Perf>,
    last: Option<Look>,
    total: u64,
}

#[derive(Default)]
struct Look {
    threads: HashMap<u32, Schedule>,
    /// Of the processes, with their threads that have ended.
    cpu_time: u64,
    /// Of the children that they have reaped. Even the shortest child has some.
    faults_of_children: u64,
}

impl ProcessWaits {
    pub fn new(id: u32, with_descendants: bool, sysfs: Sysfs, perf: Arc<dyn Perf>) -> Self {
        Self {
            id,
            with_descendants,
            sysfs,
            perf,
            last: None,
            total: 0,
        }
    }

    fn look(&self) -> Look {
        let threads = if self.with_descendants {
            self.sysfs.threads_with_descendants(self.id)
        } else {
            let own = self.sysfs.threads(self.id).into_iter();
            own.map(|thread| (self.id, thread)).collect()
        };
        let mut look = Look::default();
        for (process, thread) in threads {
            if thread == process {
                look.cpu_time += self.perf.process_time(process).unwrap_or(0);
                if self.with_descendants
                    && let Some(stat) = self.sysfs.thread_stat(process, thread)
                {
                    look.faults_of_children += stat.children.page_faults;
                }
            }
            if let Some(schedule) = self.sysfs.thread_schedule(process, thread) {
                look.threads.insert(thread, schedule);
            }
        }
        look
    }

    /// A running total in nanoseconds, unless much of the work since the last call has left no account.
    pub fn read(&mut self) -> Result<u64, Missing> {
        let now = self.look();
        let mut is_whole = !now.threads.is_empty();
        if let Some(last) = &self.last {
            let mut ran = 0;
            for (id, schedule) in &now.threads {
                let before = last.threads.get(id).copied().unwrap_or_default();
                ran += schedule.ran.saturating_sub(before.ran);
                self.total += schedule.waited.saturating_sub(before.waited);
            }
            let worked = now.cpu_time.saturating_sub(last.cpu_time);
            // A timer's tick may come between the reads of a process and of its threads.
            is_whole &= worked <= ran + worked / UNSEEN_ONE_IN + USER_TICK
                && now.faults_of_children == last.faults_of_children;
        } else if self.with_descendants {
            // A command's total runs from its birth, as does the account that it gives of itself at `exec`.
            self.total = now.threads.values().map(|own| own.waited).sum();
        }
        self.last = Some(now);
        if is_whole {
            Ok(self.total)
        } else {
            Err(Missing::WaitsGone)
        }
    }
}
