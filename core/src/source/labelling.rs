//! Gives the cgroups in a sample their labels, which are looked up only when the cgroups change.

use std::collections::HashMap;
use std::sync::Arc;

use pmctop_drivers::sysfs::Sysfs;

use crate::labels::CgroupLabels;
use crate::sample::Sample;
use crate::tasks::{Task, TaskKind};

/// How often a container that has no name yet is looked up again, and for how long, in nanoseconds.
const RETRY_PERIOD: u64 = 900_000_000;
const RETRY_TIME: u64 = 30_000_000_000;

#[derive(Default)]
pub(super) struct Labelling {
    /// The slots as the backend last gave them, and the same with labels.
    bare: Arc<[Option<Task>]>,
    labelled: Arc<[Option<Task>]>,
    /// The labels of those slots that will not change, by their cgroups' paths.
    final_labels: HashMap<String, String>,
    changed_at: u64,
    /// Present while some label is not final.
    retry_at: Option<u64>,
}

impl Labelling {
    pub fn apply(&mut self, sysfs: &Sysfs, sample: &mut Sample) {
        if !matches!(sample.plan.target.slots(), Some((TaskKind::Cgroup, _))) {
            return;
        }
        let now = sample.at;
        let has_changed = !Arc::ptr_eq(&self.bare, &sample.tasks.slots);
        if has_changed {
            self.bare = sample.tasks.slots.clone();
            self.changed_at = now;
        }
        if has_changed || self.retry_at.is_some_and(|due| now >= due) {
            let are_final = self.look_up(sysfs);
            let is_worth_retrying = !are_final && now.saturating_sub(self.changed_at) < RETRY_TIME;
            self.retry_at = is_worth_retrying.then_some(now + RETRY_PERIOD);
        }
        sample.tasks.slots = self.labelled.clone();
    }

    /// Labels every slot. False if an id still stands in for some name.
    fn look_up(&mut self, sysfs: &Sysfs) -> bool {
        let labels = CgroupLabels::new(sysfs);
        let known = std::mem::take(&mut self.final_labels);
        let mut are_final = true;
        let mut slots = self.bare.to_vec();
        for task in slots.iter_mut().flatten() {
            let (text, is_final) = match known.get(&task.name) {
                Some(text) => (text.clone(), true),
                None => {
                    let label = labels.of(&task.name);
                    (label.text, label.is_final)
                }
            };
            if is_final {
                self.final_labels.insert(task.name.clone(), text.clone());
            }
            are_final &= is_final;
            task.label = (text != task.name).then_some(text);
        }
        self.labelled = slots.into();
        are_final
    }
}
