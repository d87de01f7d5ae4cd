//! Samples programs, and names the functions and source lines that the samples fell in.
//!
//! Each event has its own period, and a sample stands for one period of counts. Reading a whole group
//! at its leader's overflow would instead give every short function its thread's average.
//!
//! A [`Profiler`] keeps one thread, the `collector`. It opens the `events`, empties the kernel's rings,
//! and finds each sample's file through the `address_spaces` of processes. The `namer` has other threads
//! read those files, since a file can block for ever; `names` has the readers.
//!
//! This crate is not a stable interface.

mod address_spaces;
mod collector;
mod events;
mod namer;
mod names;
mod periods;

use std::fs::File;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

pub use collector::Profiler;
pub use events::Refused;
pub use names::lines::answer_line_query;
use pmctop_drivers::perf::PerfEvent;
use pmctop_drivers::topology::CpuId;

/// What to sample.
#[derive(Clone, Debug)]
pub struct Setup {
    pub subject: Subject,
    pub groups: Vec<EventGroup>,
    /// The samples a second to aim for on each busy CPU. The events on a CPU share them evenly.
    pub rate: u32,
    pub detail: Detail,
}

/// Whose work is sampled.
#[derive(Clone, Debug)]
pub enum Subject {
    /// Everything on the groups' CPUs.
    Machine,
    /// A cgroup, by its open folder, and those under it.
    Cgroup(Arc<File>),
    /// A process that waits to `exec`, with all that it starts.
    Command(u32),
    /// Processes, with the threads that they have and all that they start.
    Processes(Vec<u32>),
    /// Just these threads.
    Threads(Vec<u32>),
}

/// Events that are on the counters together. All of them are software events, or none is.
#[derive(Clone, Debug)]
pub struct EventGroup {
    pub cpus: Vec<CpuId>,
    pub events: Vec<Event>,
}

/// An event to sample.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub event: PerfEvent,
    pub kind: EventKind,
}

/// What decides an event's first period and its shortest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// It counts nanoseconds.
    Clock,
    Software,
    Hardware {
        /// The hardware may note the exact instruction, as Intel's does.
        may_be_precise: bool,
    },
}

/// How finely code is named.
#[derive(Clone, Debug)]
pub enum Detail {
    Functions,
    Lines {
        /// Makes the command of a process that calls [`answer_line_query`]. Debug information is
        /// read there, so that a damaged file can take only that process's memory and time.
        helper: fn() -> std::io::Result<Command>,
        /// Lines are looked up only in the function of this name, and other code gets none.
        only_in: Option<String>,
    },
}

/// A function, or a line of one. Its texts are as the files have them, control characters included.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Code {
    /// Demangled. Code with no symbol has its file's name and an offset, as in `libz.so.1+0x3a40`.
    pub function: Arc<str>,
    /// The path of the file, or a word such as `[kernel]`.
    pub module: Arc<str>,
    pub line: Option<SourceLine>,
}

/// A line of source code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceLine {
    pub file: Arc<str>,
    pub number: u32,
    /// It is absent unless both the program's user and ours may read the file.
    pub text: Option<Arc<str>>,
}

/// The place of a [`Code`] among all that [`Batch::new_codes`] have given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CodeId(pub u32);

/// An event of a [`Setup`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventIndex {
    pub group: usize,
    pub member: usize,
}

/// Some samples of one event. Periods change, so the sums are kept apart.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub samples: u64,
    /// The sum of their periods, which estimates the event's count.
    pub count: u64,
    /// The variance of that estimate. It is 0 where every event was sampled.
    pub variance: f64,
}

impl Tally {
    fn one(period: u64) -> Self {
        Self {
            samples: 1,
            count: period,
            variance: period as f64 * (period - 1) as f64,
        }
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.samples += other.samples;
        self.count = self.count.saturating_add(other.count);
        self.variance += other.variance;
    }
}

/// Samples of one event that fell in one thread's code. A batch may have several for the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hits {
    pub process: u32,
    pub thread: u32,
    pub code: CodeId,
    pub event: EventIndex,
    pub tally: Tally,
}

/// How long a group should have sampled, and how long it had the counters, in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GroupTime {
    pub wanted: u64,
    pub running: u64,
}

/// What is new since the last batch.
#[derive(Debug, Default)]
pub struct Batch {
    pub new_codes: Vec<Code>,
    pub hits: Vec<Hits>,
    /// One for each group. Counts are not scaled by these.
    pub times: Vec<GroupTime>,
    /// Each group's periods at present.
    pub periods: Vec<Vec<u64>>,
    /// Records that did not fit a ring.
    pub lost: u64,
    /// How often the kernel paused an event.
    pub throttled: u64,
    /// Samples whose file is still being read. A later batch has them.
    pub waiting: u64,
}

/// How long a file may take to give its names, before its code is shown by offset.
const MAX_NAMING_TIME: Duration = Duration::from_secs(5);
