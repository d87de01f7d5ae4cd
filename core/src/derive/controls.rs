//! Which controls pmctop had changed while a frame was counted.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::sync::Arc;

use pmctop_catalog::numbers::NumberList;
use serde::Serialize;

use crate::sample::{ControlChange, Sample};

/// A control that had a value other than the machine's own, on some CPUs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ChangedControl {
    pub control: String,
    pub value: String,
    pub cpus: NumberList,
}

impl From<ControlChange> for ChangedControl {
    fn from(change: ControlChange) -> Self {
        Self {
            control: change.control,
            value: change.value,
            cpus: change.cpus,
        }
    }
}

impl fmt::Display for ChangedControl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={} on CPU {}", self.control, self.value, self.cpus)
    }
}

/// The controls that were changed for all or part of some time. A clone allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct ChangedControls {
    list: Arc<[ChangedControl]>,
    /// How many changes the two samples behind `list` had. Changes only grow, so this tells when it is stale.
    changes_seen: (usize, usize),
}

/// The CPUs of each control and value.
type CpuSets<'a> = BTreeMap<(&'a str, &'a str), BTreeSet<u32>>;

impl ChangedControls {
    pub fn list(&self) -> &[ChangedControl] {
        &self.list
    }

    /// Becomes those of the time between two samples. This does no work unless a control changes.
    pub fn update(&mut self, earlier: &Sample, later: &Sample) {
        let seen = (earlier.changes.len(), later.changes.len());
        if seen != self.changes_seen {
            self.changes_seen = seen;
            self.list = to_list(changed_since(&later.changes, earlier.changes.len()));
        }
    }

    /// Adds the controls of another time.
    pub fn include(&mut self, others: &[ChangedControl]) {
        if others.iter().all(|other| self.list.contains(other)) {
            return;
        }
        let mut sets = CpuSets::new();
        for changed in self.list.iter().chain(others) {
            let cpus = sets.entry((&changed.control, &changed.value)).or_default();
            cpus.extend(changed.cpus.iter());
        }
        self.list = to_list(sets);
    }
}

fn to_list(sets: CpuSets) -> Arc<[ChangedControl]> {
    sets.into_iter()
        .map(|((control, value), cpus)| ChangedControl {
            control: control.to_owned(),
            value: value.to_owned(),
            cpus: cpus.into_iter().collect(),
        })
        .collect()
}

/// What was changed once the first `start` changes had been made, or at any time after that.
fn changed_since(changes: &[ControlChange], start: usize) -> CpuSets<'_> {
    let mut first_changes = HashMap::new();
    let mut at_start = HashMap::new();
    let mut sets = CpuSets::new();
    for (index, change) in changes.iter().enumerate() {
        for cpu in change.cpus.iter() {
            let place = (&*change.control, cpu);
            let first: &ControlChange = first_changes.entry(place).or_insert(change);
            let is_changed = match &first.was {
                Some(own_value) => change.value != *own_value,
                // Some recordings lack `was`. A first change always leads away from the machine's own value.
                None => change.value == first.value,
            };
            if index < start {
                at_start.insert(place, is_changed.then_some(&*change.value));
            } else if is_changed {
                let cpus = sets.entry((&change.control, &change.value)).or_default();
                cpus.insert(cpu);
            }
        }
    }
    for ((control, cpu), value) in at_start {
        if let Some(value) = value {
            sets.entry((control, value)).or_default().insert(cpu);
        }
    }
    sets
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(was: Option<&str>, value: &str, cpus: &str) -> ControlChange {
        ControlChange {
            unix_nanos: 0,
            control: "x".to_owned(),
            was: was.map(str::to_owned),
            value: value.to_owned(),
            cpus: cpus.parse().unwrap(),
        }
    }

    fn since(changes: &[ControlChange], start: usize) -> String {
        itertools::join(to_list(changed_since(changes, start)).iter(), "; ")
    }

    #[test]
    fn a_control_counts_as_changed_until_it_is_back() {
        for knows_old_values in [true, false] {
            let old = |value| knows_old_values.then_some(value);
            let changes = [
                change(old("on"), "off", "0-3"),
                change(old("off"), "on", "0-1"),
                change(old("off"), "on", "2-3"),
            ];
            assert_eq!(since(&changes, 0), "x=off on CPU 0-3");
            assert_eq!(since(&changes, 1), "x=off on CPU 0-3");
            assert_eq!(since(&changes, 2), "x=off on CPU 2-3");
            assert_eq!(since(&changes, 3), "");
        }
    }

    #[test]
    fn a_text_is_back_only_at_its_first_value() {
        let changes = [
            change(Some("own"), "a", "0"),
            change(Some("a"), "b", "0"),
            change(Some("b"), "own", "0"),
        ];
        assert_eq!(since(&changes, 1), "x=a on CPU 0; x=b on CPU 0");
        assert_eq!(since(&changes, 2), "x=b on CPU 0");
        assert_eq!(since(&changes, 3), "");
    }
}
