//! The times between two readings of a group, or why they give no counts.

use super::sums::NANOS_PER_SECOND;
use crate::sample::{Missing, Reading};

/// The seconds between two readings.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub elapsed: f64,
    pub enabled: f64,
    pub running: f64,
    /// What scales a count from the time that it ran to the time that it was enabled.
    pub stretch: f64,
}

/// Two readings that give no counts.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub why: Missing,
    /// The seconds for which the group was enabled and did not run. They lower the row's coverage.
    pub enabled: f64,
}

impl Gap {
    pub fn because(why: Missing) -> Self {
        Self { why, enabled: 0.0 }
    }
}

impl Span {
    /// `went_back` says that one of the group's totals has fallen.
    pub fn between(earlier: &Reading, later: &Reading, went_back: bool) -> Result<Self, Gap> {
        if let Some(missing) = later.missing.or(earlier.missing) {
            return Err(Gap::because(missing));
        }
        if went_back || earlier.epoch != later.epoch {
            return Err(Gap::because(Missing::Interrupted));
        }
        let elapsed = seconds_between(earlier.at, later.at)?;
        let enabled = seconds_between(earlier.enabled, later.enabled)?;
        let running = seconds_between(earlier.running, later.running)?;
        let stretch = match (enabled, running) {
            // A task that slept has true zeros.
            (0.0, _) => 1.0,
            (_, 0.0) => {
                return Err(Gap {
                    why: Missing::NeverRan,
                    enabled,
                });
            }
            _ => (enabled / running).max(1.0),
        };
        Ok(Self {
            elapsed,
            enabled,
            running,
            stretch,
        })
    }
}

fn seconds_between(earlier: u64, later: u64) -> Result<f64, Gap> {
    match later.checked_sub(earlier) {
        Some(nanos) => Ok(nanos as f64 / NANOS_PER_SECOND),
        None => Err(Gap::because(Missing::Interrupted)),
    }
}
