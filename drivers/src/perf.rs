//! perf_event_open(2) in counting mode, as traits so that tests can script it.

use std::fs::File;
use std::io;
use std::sync::Arc;

use pmctop_catalog::numbers::Config;
use pmctop_catalog::spec::{Exclusions, Privilege};

use crate::topology::CpuId;

/// The kernel's fixed `type` numbers, by the names that event specs use.
pub const FIXED_TYPES: [(&str, u32); 4] = [
    ("hardware", 0),
    ("software", 1),
    ("tracepoint", 2),
    ("hw_cache", 3),
];

/// An event, as the kernel takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PerfEvent {
    /// perf_event's `type`.
    pub unit: u32,
    pub config: Config,
    pub privilege: Privilege,
    pub exclusions: Exclusions,
}

impl PerfEvent {
    /// An event of user mode, which anyone may count who may count at all.
    pub const fn in_user_mode(unit: u32, config: u64) -> Self {
        Self {
            unit,
            config: [config, 0, 0],
            privilege: Privilege::User,
            exclusions: Exclusions::NONE,
        }
    }
}

/// Whose events a group counts.
#[derive(Clone, Debug)]
pub enum PerfTarget {
    /// Everything that runs on a CPU, or the shared unit that the CPU reaches.
    Cpu(CpuId),
    /// A thread on any CPU; id 0 is the caller.
    Thread {
        id: u32,
        with_children: bool,
        from_exec: bool,
    },
    /// A thread and the threads that it starts, without its child processes. Needs Linux 5.13.
    ThreadAndLaterThreads(u32),
    /// A command that is held before `exec`, with its children. Each thread that they start also
    /// reports its own counts as it ends; see [`PerfGroup::read_ended`]. The kernel allows that only
    /// within [`Self::ThreadsOnCpu`].
    CommandByThread {
        id: u32,
        /// The machine's CPUs, which share the memory for the reports.
        cpus: usize,
    },
    /// A cgroup, by its open folder, on one CPU.
    Cgroup(Arc<File>, CpuId),
    /// Threads, only while they run on this CPU. Their enabled time runs on every CPU.
    ThreadsOnCpu(Box<PerfTarget>, CpuId),
}

/// Why a group did not open.
#[derive(Debug)]
pub struct Refusal {
    /// The index of the event that the kernel refused.
    pub member: usize,
    pub error: io::Error,
}

/// One read of a group. Times are in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub struct GroupReading<'a> {
    pub enabled: u64,
    pub running: u64,
    /// Fewer than the group's events once its CPU has been offline.
    pub counts: &'a [u64],
}

/// Opens groups of events.
pub trait Perf: Send + Sync {
    /// Opens the events as one group, and starts it unless it waits for an `exec`.
    fn open(
        &self,
        events: &[PerfEvent],
        target: &PerfTarget,
    ) -> Result<Box<dyn PerfGroup>, Refusal>;

    /// As [`Self::open`], for a group that keeps its counters while others take turns, if it can get them.
    fn open_pinned(
        &self,
        events: &[PerfEvent],
        target: &PerfTarget,
    ) -> Result<Box<dyn PerfGroup>, Refusal> {
        self.open(events, target)
    }

    /// How many file descriptors it takes to open this many events once.
    fn descriptors(&self, events: usize) -> usize {
        events
    }

    /// Whether an event has been opened that does not count while a virtual machine runs.
    fn leaves_out_guests(&self) -> bool {
        false
    }

    /// Whether [`PerfTarget::CommandByThread`] works. Many kernels since Linux 5.13 accept it, and
    /// then write no reports.
    fn reports_ended_threads(&self) -> bool {
        false
    }

    /// The CPU time of all of a process's threads so far, in nanoseconds, to choose whom to count.
    fn process_time(&self, _process: u32) -> Option<u64> {
        None
    }
}

/// An open group. Dropping it stops the counting.
pub trait PerfGroup: Send {
    /// One system call at most, and no allocation.
    fn read(&mut self) -> io::Result<GroupReading<'_>>;

    /// Has later reads use the counters directly, where the kernel allows that. Only for a group that
    /// counts the calling thread and no other.
    fn avoid_system_calls(&mut self) {}

    /// Takes it off the counters, or puts it back. While it is paused, its enabled time stands still.
    fn set_paused(&mut self, _is_paused: bool) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// As of the last read, the time that its threads ran on other core types, which is not in `enabled`.
    fn time_on_other_types(&self) -> u64 {
        0
    }

    /// Forgets the reports of the threads that are `done`, and takes in the new ones. There is room
    /// for a few hundred or more between two calls.
    fn collect_ended(&mut self, _done: &[u32]) {}

    /// What a thread counted in its whole life, once all of its report has been collected.
    fn read_ended(&mut self, _thread: u32) -> Option<GroupReading<'_>> {
        None
    }
}
