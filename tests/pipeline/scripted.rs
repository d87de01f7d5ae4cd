//! A perf_event whose totals and refusals come from a function.

use std::io::{self, ErrorKind};

use pmctop_core::source::Clock;
use pmctop_drivers::perf::{GroupReading, Perf, PerfEvent, PerfGroup, PerfTarget, Refusal};

/// A group that has been open for a while.
pub struct Open {
    pub events: Vec<PerfEvent>,
    pub target: PerfTarget,
    pub since: u64,
    pub now: u64,
}

pub struct Totals {
    pub enabled: u64,
    pub running: u64,
    pub counts: Vec<u64>,
}

impl Open {
    /// Each event counts once a microsecond while the group runs.
    pub fn running_for(&self, running: u64) -> Totals {
        Totals {
            enabled: self.now - self.since,
            running,
            counts: vec![running / 1000; self.events.len()],
        }
    }
}

/// A kernel, as the totals of any group at any time, or the index of the event that it refuses.
pub type Script = fn(&Open) -> Result<Totals, usize>;

pub struct Kernel(pub Clock, pub Script);

struct Group {
    clock: Clock,
    script: Script,
    open: Open,
    counts: Vec<u64>,
}

impl Perf for Kernel {
    fn open(
        &self,
        events: &[PerfEvent],
        target: &PerfTarget,
    ) -> Result<Box<dyn PerfGroup>, Refusal> {
        let open = Open {
            events: events.to_vec(),
            target: target.clone(),
            since: self.0.now(),
            now: self.0.now(),
        };
        self.1(&open).map_err(|member| Refusal {
            member,
            error: ErrorKind::InvalidInput.into(),
        })?;
        Ok(Box::new(Group {
            clock: self.0.clone(),
            script: self.1,
            open,
            counts: Vec::new(),
        }))
    }
}

impl PerfGroup for Group {
    fn read(&mut self) -> io::Result<GroupReading<'_>> {
        // A read takes a little time.
        self.open.now = self.clock.now().max(self.open.now + 10);
        let totals = (self.script)(&self.open).unwrap();
        self.counts = totals.counts;
        Ok(GroupReading {
            enabled: totals.enabled,
            running: totals.running,
            counts: &self.counts,
        })
    }
}
