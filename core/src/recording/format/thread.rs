//! One of a command's threads, as stored in a sample's line.

use serde::{Deserialize, Serialize};

use super::if_known;
use super::sample::StoredTask;
use crate::sample::{CommandThread, Missing, Reading};

#[derive(Serialize, Deserialize)]
pub(super) struct StoredThread {
    task: StoredTask,
    /// For each group, the times enabled and running, or `null` if it has no counts.
    times: Vec<Option<(u64, u64)>>,
    totals: Vec<u64>,
    /// Why some have none.
    #[serde(
        default,
        deserialize_with = "if_known",
        skip_serializing_if = "Option::is_none"
    )]
    missing: Option<Missing>,
    #[serde(
        default,
        deserialize_with = "if_known",
        skip_serializing_if = "Option::is_none"
    )]
    partial: Option<Missing>,
}

impl From<&CommandThread> for StoredThread {
    fn from(thread: &CommandThread) -> Self {
        let times = |reading: &Reading| {
            (reading.missing.is_none()).then_some((reading.enabled, reading.running))
        };
        Self {
            task: thread.task.clone().into(),
            times: thread.readings.iter().map(times).collect(),
            totals: thread.totals.clone(),
            missing: thread.readings.iter().find_map(|reading| reading.missing),
            partial: thread.partial,
        }
    }
}

impl From<StoredThread> for CommandThread {
    fn from(stored: StoredThread) -> Self {
        let reading = |times| match times {
            Some((enabled, running)) => Reading {
                enabled,
                running,
                ..Reading::default()
            },
            None => Reading::absent(stored.missing.unwrap_or(Missing::Unreadable)),
        };
        Self {
            task: stored.task.into(),
            readings: stored.times.into_iter().map(reading).collect(),
            totals: stored.totals,
            partial: stored.partial,
        }
    }
}
