//! The line that lists every change of a control so far. It holds for the samples after it.

use std::sync::Arc;

use pmctop_catalog::numbers::NumberList;
use serde::{Deserialize, Serialize};

use crate::sample::ControlChange;

#[derive(Serialize, Deserialize)]
pub(crate) struct ChangesLine {
    changes: Vec<StoredChange>,
}

#[derive(Serialize, Deserialize)]
struct StoredChange {
    time: i64,
    control: String,
    value: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    was: Option<String>,
    cpus: NumberList,
}

impl ChangesLine {
    pub fn of(changes: &[ControlChange]) -> Self {
        let changes = changes.iter().cloned().map(|change| StoredChange {
            time: change.unix_nanos,
            control: change.control,
            value: change.value,
            was: change.was,
            cpus: change.cpus,
        });
        Self {
            changes: changes.collect(),
        }
    }

    pub(crate) fn into_changes(self) -> Arc<[ControlChange]> {
        let changes = self.changes.into_iter().map(|stored| ControlChange {
            unix_nanos: stored.time,
            control: stored.control,
            value: stored.value,
            was: stored.was,
            cpus: stored.cpus,
        });
        changes.collect()
    }
}
