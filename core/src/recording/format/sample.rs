//! The line of one sample. Only its profile depends on other samples.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::if_known;
use super::profile::StoredProfile;
use super::thread::StoredThread;
use crate::plan::Plan;
use crate::recording::limits;
use crate::sample::{Missing, Reading, Sample, Trigger};
use crate::tasks::{LeftOut, Loss, LossCause, Losses, Task, TaskId, Tasks};

/// A reading's times are stored as differences, which are short. A list of zeros is left out.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SampleLine {
    time: i64,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub plan: u64,
    /// Of a sample beside another: where in the file its plan is.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub plan_offset: u64,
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
    /// It does not end an interval.
    #[serde(default, skip_serializing_if = "super::is_default")]
    mid_interval: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    triggers: Vec<StoredTrigger>,
    totals: Vec<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    threads: Vec<StoredThread>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<StoredProfile>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub beside: Vec<SampleLine>,
}

#[derive(Serialize, Deserialize)]
struct Absence {
    reading: usize,
    #[serde(default, deserialize_with = "if_known")]
    why: Option<Missing>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredTask {
    id: u32,
    #[serde(default, skip_serializing_if = "super::is_default")]
    started: u64,
    name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    /// Of a thread: its process's id and start time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    process: Option<(u32, u64)>,
}

impl StoredTask {
    fn is_same_as(&self, task: &Task) -> bool {
        self.id == task.id
            && self.started == task.started
            && self.name == task.name
            && self.label == task.label
    }
}

impl From<Task> for StoredTask {
    fn from(task: Task) -> Self {
        Self {
            id: task.id,
            started: task.started,
            name: task.name,
            label: task.label,
            process: task.process.map(|process| (process.id, process.started)),
        }
    }
}

impl From<StoredTask> for Task {
    fn from(stored: StoredTask) -> Self {
        Self {
            id: stored.id,
            started: stored.started,
            name: stored.name,
            label: stored.label,
            process: stored.process.map(|(id, started)| TaskId { id, started }),
        }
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

#[derive(Serialize, Deserialize)]
struct StoredTrigger {
    number: u64,
    time: i64,
    formula: String,
    detail: String,
}

impl From<&Trigger> for StoredTrigger {
    fn from(trigger: &Trigger) -> Self {
        Self {
            number: trigger.number,
            time: trigger.unix_nanos,
            formula: trigger.formula.clone(),
            detail: trigger.detail.clone(),
        }
    }
}

impl From<StoredTrigger> for Trigger {
    fn from(stored: StoredTrigger) -> Self {
        Self {
            number: stored.number,
            unix_nanos: stored.time,
            formula: stored.formula,
            detail: stored.detail,
        }
    }
}

fn is_zeros<T: Default + PartialEq>(list: &[T]) -> bool {
    list.iter().all(super::is_default)
}

fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    list.clear();
    list.extend(items);
}

fn difference(a: u64, b: u64) -> i64 {
    a.wrapping_sub(b).cast_signed()
}

/// An item of a list of differences, which is empty if all were zero. Wrapping arithmetic restores its sign.
fn difference_at(list: &[i64], index: usize) -> u64 {
    list.get(index).map_or(0, |nanos| nanos.cast_unsigned())
}

impl SampleLine {
    /// Becomes the line of `sample`, reusing its memory.
    pub fn set(&mut self, sample: &Sample, plan_number: u64) {
        self.time = sample.unix_nanos;
        self.plan = plan_number;
        self.at = sample.at;
        self.mid_interval = sample.is_mid_interval;
        self.totals.clone_from(&sample.totals);
        self.set_readings(&sample.readings);
        self.set_tasks(&sample.tasks);
        refill(
            &mut self.threads,
            sample.threads.iter().map(StoredThread::from),
        );
    }

    /// Only the main line has them. They are copied only when they change.
    pub fn set_triggers(&mut self, triggers: &[Trigger]) {
        let numbers = triggers.iter().map(|trigger| trigger.number);
        if !numbers.eq(self.triggers.iter().map(|stored| stored.number)) {
            refill(&mut self.triggers, triggers.iter().map(StoredTrigger::from));
        }
    }

    /// How many samples earlier the last whole profile is. Only one track of a line has a profile.
    pub fn profile_back(&self) -> u64 {
        let mut lines = std::iter::once(self).chain(&self.beside);
        let profile = lines.find_map(|line| line.profile.as_ref());
        profile.map_or(0, |profile| profile.back)
    }

    fn set_readings(&mut self, readings: &[Reading]) {
        self.lag.clear();
        self.off.clear();
        self.waited.clear();
        self.epochs.clear();
        self.missing.clear();
        for (index, reading) in readings.iter().enumerate() {
            self.lag.push(difference(reading.at, self.at));
            self.off.push(difference(reading.at, reading.enabled));
            self.waited
                .push(difference(reading.enabled, reading.running));
            self.epochs.push(reading.epoch);
            if reading.missing.is_some() {
                self.missing.push(Absence {
                    reading: index,
                    why: reading.missing,
                });
            }
        }
    }

    fn set_tasks(&mut self, tasks: &Tasks) {
        let Tasks {
            slots,
            left_out,
            losses,
            is_cgroup_removed,
            have_ended,
        } = tasks;
        // Copying the names allocates, so it is done only when they change.
        if !self.has_tasks(slots) {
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

    fn has_tasks(&self, slots: &[Option<Task>]) -> bool {
        self.tasks.len() == slots.len()
            && self.tasks.iter().zip(slots).all(|pair| match pair {
                (Some(stored), Some(task)) => stored.is_same_as(task),
                (stored, task) => stored.is_none() && task.is_none(),
            })
    }

    pub(crate) fn into_sample(
        self,
        plan: Arc<Plan>,
        plan_number: u64,
    ) -> Result<Sample, &'static str> {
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
        sample.threads = self.threads.into_iter().map(Into::into).collect();
        let lengths = [
            self.lag.len(),
            self.off.len(),
            self.waited.len(),
            self.epochs.len(),
        ];
        if self.plan != plan_number
            || self.totals.len() != sample.totals.len()
            || self.triggers.len() > Trigger::MAX_FORMULAS
            || !limits::holds_tasks(&sample.plan, &sample.tasks)
            || !limits::holds_threads(&sample)
            || lengths
                .iter()
                .any(|&length| length != 0 && length != sample.readings.len())
        {
            return Err(MISFIT);
        }
        for (index, reading) in sample.readings.iter_mut().enumerate() {
            let at = self.at.wrapping_add(difference_at(&self.lag, index));
            let enabled = at.wrapping_sub(difference_at(&self.off, index));
            *reading = Reading {
                at,
                enabled,
                running: enabled.wrapping_sub(difference_at(&self.waited, index)),
                epoch: self.epochs.get(index).copied().unwrap_or(0),
                missing: None,
            };
        }
        for Absence { reading, why } in self.missing {
            let reading = sample.readings.get_mut(reading).ok_or(MISFIT)?;
            reading.missing = Some(why.unwrap_or(Missing::Unreadable));
        }
        sample.unix_nanos = self.time;
        sample.at = self.at;
        sample.is_mid_interval = self.mid_interval;
        if !self.triggers.is_empty() {
            sample.triggers = self.triggers.into_iter().map(Trigger::from).collect();
        }
        sample.totals = self.totals;
        Ok(sample)
    }
}
