//! Keeps the counts of tasks that come and go within a joined interval.
//!
//! A frame has only the tasks that are in the same slot at both of its ends. So each task's counts
//! are summed over the recorded intervals, and it is put into both ends, that much apart.

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::plan::Target;
use crate::sample::{Missing, Reading, Sample};
use crate::tasks::{LeftOut, LossCause, Task, TaskId};

#[derive(Default)]
pub(super) struct TaskSums(IndexMap<TaskId, TaskSum>);

struct TaskSum {
    task: Task,
    /// The slot in which it was first seen, and its counts then.
    slot: usize,
    first: Counts,
    added: Counts,
    loss: Option<LossCause>,
}

/// One slot's part of a sample: for each group, a reading and its totals.
#[derive(Clone)]
struct Counts(Vec<(Reading, Vec<u64>)>);

impl Counts {
    fn of(sample: &Sample, slot: usize) -> Self {
        let groups = sample.plan.groups.iter().map(|group| {
            let totals = sample.totals[group.totals(slot)].to_vec();
            (sample.readings[group.reading(slot)], totals)
        });
        Self(groups.collect())
    }

    /// Every reading gets the sample's own time, so that a task's rates are means over the whole interval.
    fn put(&self, sample: &mut Sample, slot: usize) {
        for (group, (reading, totals)) in sample.plan.groups.iter().zip(&self.0) {
            sample.readings[group.reading(slot)] = Reading {
                at: sample.at,
                ..*reading
            };
            sample.totals[group.totals(slot)].copy_from_slice(totals);
        }
    }

    fn emptied(mut self, reading: Reading) -> Self {
        for (own, totals) in &mut self.0 {
            *own = reading;
            totals.fill(0);
        }
        self
    }

    /// Adds what was counted between two others. False if a group has no counts for that time.
    fn add_difference(&mut self, earlier: &Self, later: &Self) -> bool {
        let mut is_whole = true;
        let pairs = earlier.0.iter().zip(&later.0);
        for ((sum, sums), ((before, from), (after, to))) in self.0.iter_mut().zip(pairs) {
            let went_back = from.iter().zip(to).any(|(from, to)| to < from);
            if before.missing.or(after.missing).is_some()
                || before.epoch != after.epoch
                || went_back
            {
                is_whole = false;
                continue;
            }
            let add = |sum: u64, from: u64, to: u64| sum.saturating_add(to.saturating_sub(from));
            sum.enabled = add(sum.enabled, before.enabled, after.enabled);
            sum.running = add(sum.running, before.running, after.running);
            sum.missing = None;
            for (sum, (&from, &to)) in sums.iter_mut().zip(from.iter().zip(to)) {
                *sum = add(*sum, from, to);
            }
        }
        is_whole
    }

    /// A task's groups are enabled only while it runs.
    fn cpu_time(&self) -> u64 {
        let enabled = self.0.iter().map(|(reading, _)| reading.enabled);
        enabled.max().unwrap_or(0)
    }

    /// These counts, and then those that were added. A group that never had any stays without.
    fn plus(mut self, added: &Self) -> Self {
        for ((reading, totals), (more, more_totals)) in self.0.iter_mut().zip(&added.0) {
            reading.enabled = reading.enabled.saturating_add(more.enabled);
            reading.running = reading.running.saturating_add(more.running);
            reading.missing = more.missing.and(reading.missing.or(more.missing));
            for (total, more) in totals.iter_mut().zip(more_totals) {
                *total = total.saturating_add(*more);
            }
        }
        self
    }
}

impl TaskSums {
    /// Takes a recorded interval.
    pub fn add(&mut self, earlier: &Sample, later: &Sample) {
        for (slot, task) in later.tasks.since(&earlier.tasks).enumerate() {
            let Some(task) = task else { continue };
            let before = Counts::of(earlier, slot);
            let sum = self.0.entry(task.task_id()).or_insert_with(|| TaskSum {
                task: task.clone(),
                slot,
                first: before.clone(),
                added: before
                    .clone()
                    .emptied(Reading::absent(Missing::Interrupted)),
                loss: None,
            });
            sum.task.clone_from(task);
            if !sum.added.add_difference(&before, &Counts::of(later, slot)) {
                sum.loss = Some(LossCause::Unknown);
            }
            sum.loss = later.tasks.loss_since(&earlier.tasks, slot).or(sum.loss);
        }
    }

    /// Puts the tasks into the two ends of the joined interval. `start` has the last interval's
    /// tasks already. If the slots run out, the work of the least busy is left out, and said to be.
    pub fn give_slots(
        self,
        before_start: &[Option<Task>],
        start: &mut Sample,
        end: &mut Sample,
        is_joined: bool,
    ) {
        let slot_count = start.tasks.slots.len().min(end.tasks.slots.len());
        let mut sums: Vec<_> = self.0.into_values().collect();
        sums.sort_by_key(|sum| Reverse(sum.added.cpu_time()));
        // Some slots are kept free for those that will be new in the next interval.
        let is_open_to_all = matches!(end.plan.target, Target::Busiest(_));
        let most = if is_joined && is_open_to_all {
            slot_count - slot_count / 6
        } else {
            slot_count
        };
        let mut at_start = start.tasks.slots.to_vec();
        let mut at_end = vec![None; end.tasks.slots.len()];
        for slot in 0..slot_count {
            let empty = Counts::of(end, slot).emptied(Reading::absent(Missing::NotFollowed));
            empty.put(end, slot);
        }
        end.tasks.losses = start.tasks.losses.clone();
        for (rank, sum) in sums.into_iter().enumerate() {
            let is_own = |other: &Option<Task>| {
                other
                    .as_ref()
                    .is_some_and(|other| other.is_same_as(&sum.task))
            };
            // In the slot that it has just left, it would seem to have stayed.
            let is_free = |&slot: &usize| {
                at_start[slot].is_none() && !before_start.get(slot).is_some_and(is_own)
            };
            let mut candidates = [sum.slot].into_iter().chain((0..slot_count).rev());
            let slot = at_start
                .iter()
                .position(is_own)
                .or_else(|| candidates.find(is_free));
            let (Some(slot), true) = (slot, rank < most) else {
                leave_out(&sum, start, end);
                continue;
            };
            if at_start[slot].is_none() {
                sum.first.put(start, slot);
                at_start[slot] = Some(sum.task.clone());
            }
            Counts::of(start, slot).plus(&sum.added).put(end, slot);
            at_end[slot] = Some(sum.task);
            if let Some(cause) = sum.loss {
                end.tasks.losses.add(slot, cause);
            }
        }
        start.tasks.slots = Arc::from(at_start);
        end.tasks.slots = Arc::from(at_end);
    }
}

fn leave_out(sum: &TaskSum, start: &Sample, end: &mut Sample) {
    let none = LeftOut {
        tasks: 0,
        cpus: 0.0,
    };
    let length = end.at.saturating_sub(start.at).max(1);
    let left_out = end.tasks.left_out.get_or_insert(none);
    left_out.tasks = left_out.tasks.saturating_add(1);
    left_out.cpus += (sum.added.cpu_time() as f64 / length as f64) as f32;
}
