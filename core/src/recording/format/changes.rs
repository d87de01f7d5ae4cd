//! The line that lists every change of a control so far. It holds for the samples after it.

use std::sync::Arc;

use pmctop_catalog::numbers::NumberList;
use serde::{Deserialize, Serialize};

use crate::sample::ControlChange;

#[derive(Serialize, Deserialize)]
pub struct ChangesLine {
    changes: Vec<StoredChange>,
}

#[derive(Serialize, Deserialize)]
struct StoredChange {
    time: i64,
    control: String,
    value: String,
    cpus: NumberList,
}

impl ChangesLine {
    pub fn of(changes: &[ControlChange]) -> Self {
        let stored = |ControlChange {
                          unix_nanos,
                          control,
                          value,
                          cpus,
                      }| StoredChange {
            time: unix_nanos,
            control,
            value,
            cpus,
        };
        Self {
            changes: changes.iter().cloned().map(stored).collect(),
        }
    }

    pub fn into_changes(self) -> Arc<[ControlChange]> {
        let change = |StoredChange {
                          time,
                          control,
                          value,
                          cpus,
                      }| ControlChange {
            unix_nanos: time,
            control,
            value,
            cpus,
        };
        self.changes.into_iter().map(change).collect()
    }
}
