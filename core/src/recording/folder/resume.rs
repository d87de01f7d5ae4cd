//! Makes a recorder's samples go on from those that an earlier one left in the folder.

use std::sync::Arc;

use crate::sample::{Sample, Trigger};

/// The least time between two runs, should the wall clock have gone back.
const MIN_PAUSE_NANOS: u64 = 1_000_000;

/// Readers bisect by the steady clock and by the triggers' numbers, and both start anew in each run.
pub(super) struct Resumption {
    /// The last sample of the earlier run, until we have a sample of our own.
    earlier: Option<Sample>,
    /// What is added to every time on the steady clock.
    offset: u64,
    /// Those of the earlier run's last sample, and the highest of their numbers.
    earlier_triggers: Arc<[Trigger]>,
    last_earlier_trigger: u64,
}

impl Resumption {
    pub fn after(earlier: Option<Sample>) -> Self {
        let triggers = earlier.as_ref().map(|last| last.triggers.clone());
        Self {
            earlier_triggers: triggers.unwrap_or_default(),
            last_earlier_trigger: earlier.as_ref().map_or(0, Sample::last_trigger),
            earlier,
            offset: 0,
        }
    }

    /// Makes a sample of this run into the one that is to be written.
    pub fn adjust(&mut self, sample: &mut Sample) {
        if let Some(earlier) = self.earlier.take() {
            let pause = sample.unix_nanos.saturating_sub(earlier.unix_nanos);
            let pause = u64::try_from(pause).unwrap_or(0).max(MIN_PAUSE_NANOS);
            self.offset = earlier.at.saturating_add(pause).saturating_sub(sample.at);
        }
        shift(sample, self.offset);
        if sample.triggers.is_empty() {
            sample.triggers = self.earlier_triggers.clone();
        } else if self.last_earlier_trigger > 0 {
            for trigger in Arc::make_mut(&mut sample.triggers) {
                trigger.number += self.last_earlier_trigger;
            }
        }
    }
}

/// A reading's times all move together, which changes no difference and keeps its line short.
fn shift(sample: &mut Sample, offset: u64) {
    sample.at = sample.at.saturating_add(offset);
    for reading in &mut sample.readings {
        reading.at = reading.at.saturating_add(offset);
        reading.enabled = reading.enabled.saturating_add(offset);
        reading.running = reading.running.saturating_add(offset);
    }
    for other in &mut sample.beside {
        shift(other, offset);
    }
}
