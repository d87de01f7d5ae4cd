//! The line of one sample. Only its profile depends on other samples.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::if_known;
use super::profile::StoredProfile;
use crate::plan::Plan;
use crate::recording::limits;
use crate::sample::{Missing, Reading, Sample};
use crate::tasks::{LeftOut, Loss, LossCause, Losses, Task, Tasks};

/// A reading's times are stored as differences, which are short. A list of zeros is left out.
#[derive(Default, Serialize, Deserialize)]
pub struct SampleLine {
    time: i64,
    #[serde(default, skip_serializing_if = "super::is_default")]
    plan: u64,
    at: u64,
    /// When each reading was taken, less `at`.
    #[serde(default, skip_serializing_if = "is_zeros")]
    lag: Vec<i64>,
    /// When it was taken, less the time enabled.
    #[serde(default, skip_serializing_if = "is_zeros")]
    off: Vec<i64>,
    /// The time enabled, less the time running.
    #[serde(default, skip_serializing_if = "is_zeros")]
    waited: Vec<i64>,
    #[serde(default, skip_serializing_if = "is_zeros")]
    epochs: Vec<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    missing: Vec<Absence>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tasks: Vec<Option<StoredTask>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    left_out: Option<StoredLeftOut>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    losses: Vec<StoredLoss>,
    #[serde(default, skip_serializing_if = "super::is_default")]
    cgroup_removed: bool,
    #[serde(default, skip_serializing_if = "super::is_default")]
    ended: bool,
    totals: Vec<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<StoredProfile>,
}

#[derive(Serialize, Deserialize)]
struct Absence {
    reading: usize,
    #[serde(default, deserialize_with = "if_known")]
    why: Option<Missing>,
}

#[derive(Serialize, Deserialize)]
struct StoredTask {
    id: u32,
    #[serde(default, skip_serializing_if = "super::is_default")]
    started: u64,
    name: String,
}

impl From<Task> for StoredTask {
    fn from(Task { id, started, name }: Task) -> Self {
        Self { id, started, name }
    }
}

impl From<StoredTask> for Task {
    fn from(StoredTask { id, started, name }: StoredTask) -> Self {
        Self { id, started, name }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredLeftOut {
    tasks: u32,
    cpus: f32,
}

#[derive(Serialize, Deserialize)]
struct StoredLoss {
    slot: usize,
    cause: LossCause,
    times: u64,
}

impl From<&Loss> for StoredLoss {
    fn from(&Loss { slot, cause, times }: &Loss) -> Self {
        Self { slot, cause, times }
    }
}

impl From<StoredLoss> for Loss {
    fn from(StoredLoss { slot, cause, times }: StoredLoss) -> Self {
        Self { slot, cause, times }
    }
}

fn is_zeros<T: Default + PartialEq>(list: &[T]) -> bool {
    list.iter().all(super::is_default)
}

fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    list.clear();
    list.extend(items);
}

impl SampleLine {
    /// Becomes the line of `sample`, reusing its memory.
    pub fn set(&mut self, sample: &Sample, plan_number: u64) {
        (self.time, self.plan, self.at) = (sample.unix_nanos, plan_number, sample.at);
        let (readings, less) = (
            || sample.readings.iter(),
            |a: u64, b| a.wrapping_sub(b).cast_signed(),
        );
        refill(
            &mut self.lag,
            readings().map(|reading| less(reading.at, sample.at)),
        );
        refill(
            &mut self.off,
            readings().map(|reading| less(reading.at, reading.enabled)),
        );
        refill(
            &mut self.waited,
            readings().map(|reading| less(reading.enabled, reading.running)),
        );
        refill(&mut self.epochs, readings().map(|reading| reading.epoch));
        let absences = readings().enumerate().map(|(reading, found)| Absence {
            reading,
            why: found.missing,
        });
        refill(
            &mut self.missing,
            absences.filter(|absence| absence.why.is_some()),
        );
        self.totals.clone_from(&sample.totals);
        let Tasks {
            slots,
            left_out,
            losses,
            is_cgroup_removed,
            have_ended,
        } = &sample.tasks;
        let stored = self.tasks.iter().map(|task| {
            task.as_ref()
                .map(|task| (task.id, task.started, &task.name))
        });
        if !stored.eq(slots.iter().map(|task| {
            task.as_ref()
                .map(|task| (task.id, task.started, &task.name))
        })) {
            refill(
                &mut self.tasks,
                slots.iter().map(|task| task.clone().map(StoredTask::from)),
            );
        }
        self.left_out = left_out.map(|LeftOut { tasks, cpus }| StoredLeftOut { tasks, cpus });
        refill(&mut self.losses, losses.0.iter().map(StoredLoss::from));
        self.cgroup_removed = *is_cgroup_removed;
        self.ended = *have_ended;
    }

    pub fn into_sample(self, plan: Arc<Plan>, plan_number: u64) -> Result<Sample, &'static str> {
        const MISFIT: &str = "a sample does not fit its plan";
        let mut sample = Sample::new(plan);
        sample.tasks = Tasks {
            slots: self
                .tasks
                .into_iter()
                .map(|task| task.map(Task::from))
                .collect(),
            left_out: self
                .left_out
                .map(|StoredLeftOut { tasks, cpus }| LeftOut { tasks, cpus }),
            losses: Losses(self.losses.into_iter().map(Loss::from).collect()),
            is_cgroup_removed: self.cgroup_removed,
            have_ended: self.ended,
        };
        let lengths = [
            self.lag.len(),
            self.off.len(),
            self.waited.len(),
            self.epochs.len(),
        ];
        if self.plan != plan_number
            || self.totals.len() != sample.totals.len()
            || !limits::holds_tasks(&sample.plan, &sample.tasks)
            || lengths
                .iter()
                .any(|&length| length != 0 && length != sample.readings.len())
        {
            return Err(MISFIT);
        }
        for (index, reading) in sample.readings.iter_mut().enumerate() {
            let of = |list: &[i64]| list.get(index).map_or(0, |nanos| nanos.cast_unsigned());
            let at = self.at.wrapping_add(of(&self.lag));
            let enabled = at.wrapping_sub(of(&self.off));
            let (running, epoch) = (
                enabled.wrapping_sub(of(&self.waited)),
                self.epochs.get(index),
            );
            *reading = Reading {
                at,
                enabled,
                running,
                epoch: epoch.copied().unwrap_or(0),
                missing: None,
            };
        }
        for Absence { reading, why } in self.missing {
            sample.readings.get_mut(reading).ok_or(MISFIT)?.missing =
                why.or(Some(Missing::Unreadable));
        }
        (sample.unix_nanos, sample.at, sample.totals) = (self.time, self.at, self.totals);

        Ok(sample)
    }
}
