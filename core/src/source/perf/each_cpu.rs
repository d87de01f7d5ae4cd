//! Opens threads' groups on each CPU apart, and reads the copies as one group.
//!
//! A copy is enabled wherever its threads run, and runs only while they are on its CPU.

use std::io;
use std::sync::Arc;

use pmctop_drivers::perf::{GroupReading, Perf, PerfEvent, PerfGroup, PerfTarget, Refusal};

use crate::machine::CpuId;

/// Groups are read one after another, so their times differ by up to one part in this many.
pub(super) const READ_SKEW_ONE_IN: u64 = 500;
/// The nanoseconds that may pass between the reads of two groups.
pub(super) const READ_GAP: u64 = 5_000;

/// The time for which a group waited for the counters, if that is more than the skew of reading.
pub(super) fn missed(wanted: u64, running: u64) -> u64 {
    let missed = wanted.saturating_sub(running);
    if missed > wanted / READ_SKEW_ONE_IN + READ_GAP {
        missed
    } else {
        0
    }
}

pub(super) fn add_counts(sums: &mut [u64], counts: &[u64]) {
    for (sum, count) in sums.iter_mut().zip(counts) {
        *sum = sum.wrapping_add(*count);
    }
}

/// Its counts and running time are the copies' sums.
#[derive(Default)]
pub(super) struct Copies {
    copies: Vec<Box<dyn PerfGroup>>,
    counts: Vec<u64>,
}

impl Copies {
    pub fn of(copies: Vec<Box<dyn PerfGroup>>, events: &[PerfEvent]) -> Self {
        let counts = vec![0; events.len()];
        Self { copies, counts }
    }

    pub fn on_each(
        cpus: &[CpuId],
        perf: &dyn Perf,
        events: &[PerfEvent],
        threads: &PerfTarget,
    ) -> Result<Self, Refusal> {
        let open = |&cpu| {
            perf.open(
                events,
                &PerfTarget::ThreadsOnCpu(threads.clone().into(), cpu),
            )
        };
        Ok(Self::of(
            cpus.iter().map(open).collect::<Result<_, _>>()?,
            events,
        ))
    }

    pub fn is_empty(&self) -> bool {
        self.copies.is_empty()
    }

    fn sum(
        &mut self,
        read: impl for<'a> Fn(&'a mut Box<dyn PerfGroup>) -> io::Result<GroupReading<'a>>,
    ) -> io::Result<GroupReading<'_>> {
        let mut enabled = None;
        let mut running = 0;
        self.counts.fill(0);
        for copy in &mut self.copies {
            let reading = read(copy)?;
            if reading.counts.len() != self.counts.len() {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            add_counts(&mut self.counts, reading.counts);
            // The first read's is taken, so that the time of the later reads does not seem missed.
            enabled.get_or_insert(reading.enabled);
            running += reading.running;
        }
        Ok(GroupReading {
            enabled: enabled.unwrap_or(0),
            running,
            counts: &self.counts,
        })
    }
}

impl PerfGroup for Copies {
    fn read(&mut self) -> io::Result<GroupReading<'_>> {
        self.sum(|copy| copy.read())
    }

    fn collect_ended(&mut self, done: &[u32]) {
        for copy in &mut self.copies {
            copy.collect_ended(done);
        }
    }

    fn read_ended(&mut self, thread: u32) -> Option<GroupReading<'_>> {
        self.sum(|copy| {
            copy.read_ended(thread)
                .ok_or(io::ErrorKind::NotFound.into())
        })
        .ok()
    }
}

/// Opens a command's groups so that its threads can report apart. Any other target is opened as it is.
pub(super) struct OnEachCpu {
    pub perf: Arc<dyn Perf>,
    pub cpus: Vec<CpuId>,
}

impl Perf for OnEachCpu {
    fn open(
        &self,
        events: &[PerfEvent],
        target: &PerfTarget,
    ) -> Result<Box<dyn PerfGroup>, Refusal> {
        if !matches!(target, PerfTarget::CommandByThread { .. }) {
            return self.perf.open(events, target);
        }
        Ok(Box::new(GroupOnEachCpu {
            copies: Copies::on_each(&self.cpus, &*self.perf, events, target)?,
            missed: 0,
        }))
    }

    fn descriptors(&self, events: usize) -> usize {
        self.perf.descriptors(events)
    }
}

/// It keeps the skew between its copies from passing for missed turns, which would scale exact counts.
struct GroupOnEachCpu {
    copies: Copies,
    /// A running total.
    missed: u64,
}

impl PerfGroup for GroupOnEachCpu {
    fn read(&mut self) -> io::Result<GroupReading<'_>> {
        let reading = self.copies.read()?;
        self.missed = self.missed.max(missed(reading.enabled, reading.running));
        Ok(GroupReading {
            enabled: reading.running + self.missed,
            ..reading
        })
    }

    fn collect_ended(&mut self, done: &[u32]) {
        self.copies.collect_ended(done);
    }

    fn read_ended(&mut self, thread: u32) -> Option<GroupReading<'_>> {
        let reading = self.copies.read_ended(thread)?;
        Some(GroupReading {
            enabled: reading.running + missed(reading.enabled, reading.running),
            ..reading
        })
    }
}
