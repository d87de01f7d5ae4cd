//! Reads one event of one group in every L3.

use std::io;

use pmctop_drivers::resctrl::{Value, ValueFile};

use crate::plan::Event;
use crate::sample::Missing;

/// A level's total is in this many bytes, times microseconds. At 1 GiB it lasts 200 days.
const LEVEL_BYTES: u64 = 1024;

/// What one event is in resctrl.
pub(super) struct Quantity {
    /// The name of its files.
    pub file: String,
    /// The files hold a level, as for occupancy, and not a running total.
    pub is_level: bool,
}

impl Quantity {
    pub fn of(event: &Event) -> Self {
        Self {
            file: event.named.clone().unwrap_or_default(),
            is_level: event.kind().is_gauge,
        }
    }

    /// What one count of its total is, in bytes or in bytes times seconds.
    pub fn scale(&self) -> f64 {
        if self.is_level {
            LEVEL_BYTES as f64 / 1e6
        } else {
            1.0
        }
    }

    /// What its total grows by, given a meter's bytes for this many nanoseconds.
    pub fn growth(&self, bytes: u64, nanos: u64) -> u64 {
        if self.is_level {
            (bytes / LEVEL_BYTES).saturating_mul(nanos / 1000)
        } else {
            bytes
        }
    }
}

pub(super) struct Meter {
    is_level: bool,
    /// Each L3's file, with the last number that it gave.
    files: Vec<(ValueFile, Option<u64>)>,
}

/// What a meter has to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Metered {
    /// The level now, or the growth of a total since the last read.
    Bytes(u64),
    /// A total has started anew, as it does when resctrl is configured.
    Restarted,
    Absent(Missing),
}

impl Meter {
    pub fn new(quantity: &Quantity, files: Vec<ValueFile>) -> Self {
        Self {
            is_level: quantity.is_level,
            files: files.into_iter().map(|file| (file, None)).collect(),
        }
    }

    /// Fails once the group or an L3 is gone.
    pub fn read(&mut self) -> io::Result<Metered> {
        let mut sum = 0u64;
        let mut has_restarted = false;
        let mut missing = None;
        // Every file is read even if one has no number, so that all have the same start next time.
        for (file, last) in &mut self.files {
            let before = last.take();
            match file.read()? {
                Value::Unavailable => missing = Some(Missing::NotMonitored),
                Value::Unassigned => missing = Some(Missing::Unassigned),
                Value::Bytes(level) if self.is_level => sum = sum.saturating_add(level),
                Value::Bytes(total) => {
                    *last = Some(total);
                    match total.checked_sub(before.unwrap_or(total)) {
                        Some(growth) => sum = sum.saturating_add(growth),
                        None => has_restarted = true,
                    }
                }
            }
        }
        Ok(match missing {
            Some(missing) => Metered::Absent(missing),
            None if has_restarted => Metered::Restarted,
            None => Metered::Bytes(sum),
        })
    }
}
