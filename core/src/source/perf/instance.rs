//! One group, open at one site.

use pmctop_drivers::perf::PerfGroup;

use crate::sample::{Missing, Reading};
use crate::source::Clock;

pub struct OpenSite {
    pub number: usize,
    /// Absent where no member counts.
    pub file: Option<Box<dyn PerfGroup>>,
    /// The members that count here, in the order of the kernel's group.
    pub members: Vec<usize>,
    /// For a CPU, when it was opened. Its enabled time then says exactly when it is read.
    pub opened_at: Option<u64>,
    pub last: Reading,
    /// When that was, by our own clock.
    pub read_at: u64,
    /// Its enabled time when it was last seen to run.
    pub ran_at: u64,
}

impl OpenSite {
    pub fn read(&mut self, clock: &Clock, totals: &mut [u64]) -> Result<Reading, Missing> {
        let Some(file) = &mut self.file else {
            return Ok(Reading::continuous(clock.now(), 0));
        };
        let found = file.read().map_err(|_| Missing::Unreadable)?;
        // Hotplug breaks a group up, and stops its clock for good.
        if found.counts.len() != self.members.len()
            || self.opened_at.is_some() && found.enabled <= self.last.enabled && found.enabled > 0
        {
            return Err(Missing::Offline);
        }
        self.members
            .iter()
            .zip(found.counts)
            .for_each(|(&member, &count)| totals[member] = count);
        if found.running > self.last.running {
            self.ran_at = found.enabled;
        }
        let (before, now) = (self.last.enabled.min(found.enabled), clock.now());
        let at = self
            .opened_at
            .map_or(now, |opened_at| opened_at + found.enabled);
        self.last = Reading {
            at,
            enabled: found.enabled,
            running: found.running,
            epoch: 0,
            missing: None,
        };
        // A clock that fell behind ours may have stopped in this interval, on a CPU that is already back.
        let (passed, counted) = (
            now - std::mem::replace(&mut self.read_at, now),
            self.last.enabled - before,
        );
        let has_lagged = self.opened_at.is_some() && passed > counted + counted / 200 + 1_000_000;
        if has_lagged
            && file
                .read()
                .is_ok_and(|again| again.enabled == self.last.enabled && again.enabled > 0)
        {
            return Err(Missing::Offline);
        }
        Ok(self.last)
    }
}
