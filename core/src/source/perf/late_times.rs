//! Makes up for a kernel that is late to report a cgroup's time.
//!
//! If a cgroup is running on a CPU when its first event opens there, beside another event such as the NMI
//! watchdog, Linux 6.12 does not start the cgroup's clock. Counts grow while both times stand still, until
//! the CPU next switches cgroups and the times leap. Dividing by either would give nonsense.
//!
//! That the clock still stands proves that there was no switch, so the cgroup had the CPU all along, and
//! our own clock has its time. The leap then only confirms that time.

use std::io;
use std::sync::Arc;

use pmctop_drivers::perf::{GroupReading, Perf, PerfEvent, PerfGroup, PerfTarget, Refusal};

use crate::source::Clock;

/// The kernel's clock and ours may differ by this many nanoseconds, and by one part in a hundred.
const CLOCK_SLACK: u64 = 2_000_000;

/// Opens a cgroup's groups.
pub(super) struct WithTimelyClock {
    pub perf: Arc<dyn Perf>,
    pub clock: Clock,
}

impl Perf for WithTimelyClock {
    fn open(
        &self,
        events: &[PerfEvent],
        target: &PerfTarget,
    ) -> Result<Box<dyn PerfGroup>, Refusal> {
        let mut file = self.perf.open(events, target)?;
        let unreadable = |error| Refusal { member: 0, error };
        let first = file.read().map_err(unreadable)?;
        if first.enabled == 0 && first.counts.iter().any(|&count| count > 0) {
            // One more event makes the kernel note the time, so that the leap starts here and not at boot.
            drop(self.perf.open(events, target));
        }
        let read_at = self.clock.now();
        let first = file.read().map_err(unreadable)?;
        Ok(Box::new(CgroupGroup {
            kernel: Times::of(&first),
            counts: first.counts.to_vec(),
            given: Times::default(),
            advanced: 0,
            read_at,
            clock: self.clock.clone(),
            file,
        }))
    }

    fn descriptors(&self, events: usize) -> usize {
        self.perf.descriptors(events)
    }
}

#[derive(Clone, Copy, Default)]
struct Times {
    enabled: u64,
    running: u64,
}

impl Times {
    fn of(reading: &GroupReading) -> Self {
        Self {
            enabled: reading.enabled,
            running: reading.running,
        }
    }
}

struct CgroupGroup {
    file: Box<dyn PerfGroup>,
    clock: Clock,
    /// The kernel's times and counts at the last read, and when that began.
    kernel: Times,
    counts: Vec<u64>,
    read_at: u64,
    /// The running totals that we give.
    given: Times,
    /// The part of them that the kernel has yet to report.
    advanced: u64,
}

impl PerfGroup for CgroupGroup {
    fn read(&mut self) -> io::Result<GroupReading<'_>> {
        let started = self.clock.now();
        let reading = self.file.read()?;
        let last_read_at = std::mem::replace(&mut self.read_at, started);
        let earlier = std::mem::replace(&mut self.kernel, Times::of(&reading));
        let enabled = reading.enabled.saturating_sub(earlier.enabled);
        let running = reading.running.saturating_sub(earlier.running);
        let has_counted = reading.counts != self.counts;
        self.counts.clear();
        self.counts.extend(reading.counts);

        if enabled > 0 {
            let advanced = std::mem::take(&mut self.advanced);
            let possible = advanced + (self.clock.now() - last_read_at);
            if enabled > possible + possible / 100 + CLOCK_SLACK {
                // The leap is from some moment before we began, so this interval's time is lost in it.
                return Err(io::ErrorKind::Interrupted.into());
            }
            self.given.enabled += enabled.saturating_sub(advanced);
            self.given.running += running.saturating_sub(advanced);
        } else if has_counted {
            let passed = started - last_read_at;
            self.advanced += passed;
            self.given.enabled += passed;
            self.given.running += passed;
        }
        Ok(GroupReading {
            enabled: self.given.enabled,
            running: self.given.running,
            counts: &self.counts,
        })
    }
}
