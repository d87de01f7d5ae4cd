//! Rewrites some parts as one with longer intervals.
//!
//! Totals are running, so leaving out a sample loses no count. The samples that stay are the first and
//! the last, one in every few, those around a trigger, and those on both sides of a break in the counts.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::join_tasks::TaskSums;
use super::part_writer::PartWriter;
use super::policy::{JOINED, StoredPart};
use crate::Result;
use crate::history::join_left_out;
use crate::recording::Recording;
use crate::recording::format::End;
use crate::recording::parts::{Part, PartName};
use crate::sample::{Reading, Sample, Track};
use crate::tasks::Task;

/// The intervals that stay on each side of one in which a trigger fired.
const AROUND_TRIGGER: u64 = 10;
/// How many samples are read for each that the recorder takes, so that joining keeps well ahead.
const SAMPLES_AT_A_TIME: usize = 48;

pub(super) struct Join {
    pub out: PartWriter,
    /// The parts to join, and their neighbours for the triggers in them.
    recording: Recording,
    /// The samples that are yet to be read.
    unread: Range<u64>,
    /// The time of the last of them.
    end_at: u64,
    /// The times around triggers, whose samples all stay.
    in_detail: Vec<Range<u64>>,
    /// The start of the interval that is being joined. It is written once that interval's tasks are known.
    start: Sample,
    /// Who is in each slot of the sample before `start`.
    before_start: Arc<[Option<Task>]>,
    /// The last sample that was read, as it was recorded, but with all that was left out since `start`.
    latest: Sample,
    /// How many intervals lie between the two.
    intervals: u64,
    tasks: TaskSums,
}

impl Join {
    pub fn start(folder: &Path, parts: &[StoredPart], chosen: Range<usize>) -> Result<Self> {
        let samples_in = |parts: &[StoredPart]| parts.iter().map(|part| part.samples).sum::<u64>();
        let mut read = chosen.clone();
        while read.start > 0 && samples_in(&parts[read.start..chosen.start]) <= 2 * AROUND_TRIGGER {
            read.start -= 1;
        }
        while read.end < parts.len()
            && samples_in(&parts[chosen.end..read.end]) <= 2 * AROUND_TRIGGER
        {
            read.end += 1;
        }
        let open = |part: &StoredPart| Part::open(&part.name.path_in(folder))?.scan();
        let files: Vec<_> = parts[read.clone()]
            .iter()
            .map(open)
            .collect::<Result<_>>()?;
        let number_at = |index: usize| {
            let earlier = files[..index - read.start].iter();
            earlier.map(|file| file.contents.samples).sum::<u64>()
        };
        let numbers = number_at(chosen.start)..number_at(chosen.end);
        let mut recording = Recording::of_parts(files, folder.display().to_string())?;
        let in_detail = around_triggers(&mut recording)?;
        let end_at = recording.sample(numbers.end.saturating_sub(1))?.at;
        let before_start = slots_of(recording.sample(numbers.start.saturating_sub(1))?);
        let start = recording.sample(numbers.start)?.clone();
        let first = parts[chosen.start].name;
        let name = PartName {
            last: parts[chosen.end - 1].name.last,
            joins: first.joins + 1,
            ..first
        };
        Ok(Self {
            out: PartWriter::create(folder, name, &start.plan)?,
            recording,
            unread: numbers.start + 1..numbers.end,
            end_at,
            in_detail,
            before_start,
            latest: start.clone(),
            start,
            intervals: 0,
            tasks: TaskSums::default(),
        })
    }

    /// Does some of the work, and leaves its lines in `out`. True once all is done.
    pub fn work(&mut self) -> Result<bool> {
        for _ in 0..SAMPLES_AT_A_TIME {
            let Some(number) = self.unread.next() else {
                self.push_last()?;
                return Ok(true);
            };
            let sample = self.recording.sample(number)?.clone();
            self.take(sample)?;
        }
        Ok(false)
    }

    fn take(&mut self, mut sample: Sample) -> Result<()> {
        if sample.at == self.latest.at && sample.shares_plan_with(&self.latest) {
            // An earlier join ended here, and repeated its last sample with the tasks' own totals.
            if let (Some(repeated), Some(own)) = (tasks_mut(&mut sample), tasks_of(&self.latest)) {
                repeated.tasks.left_out = own.tasks.left_out;
            }
            self.latest = sample;
            return Ok(());
        }
        let is_break = !is_unbroken(&self.latest, &sample);
        if is_break {
            self.end_interval()?;
        }
        if let (Some(earlier), Some(later)) = (tasks_of(&self.latest), tasks_mut(&mut sample))
            && earlier.shares_plan_with(later)
        {
            self.tasks.add(earlier, later);
            if let Some(start) = tasks_of(&self.start) {
                join_left_out(start.at, earlier, later);
            }
        }
        self.intervals += 1;
        let stays = is_break
            || self.intervals == JOINED
            || sample.at == self.end_at
            || sample.on(Track::Functions).is_some()
            || self
                .in_detail
                .iter()
                .any(|times| times.contains(&sample.at));
        self.latest = sample;
        if stays {
            self.end_interval()?;
        }
        Ok(())
    }

    /// Ends the joined interval at the latest sample.
    fn end_interval(&mut self) -> Result<()> {
        if self.intervals == 0 {
            return Ok(());
        }
        let mut end = self.latest.clone();
        if let (Some(start), Some(end)) = (tasks_mut(&mut self.start), tasks_mut(&mut end))
            && start.shares_plan_with(end)
        {
            std::mem::take(&mut self.tasks).give_slots(
                &self.before_start,
                start,
                end,
                self.intervals > 1,
            );
        }
        self.intervals = 0;
        let start = std::mem::replace(&mut self.start, end);
        self.before_start = slots_of(&start);
        self.push(&start)
    }

    /// The next part goes on from the tasks as they were recorded. Where they have got other slots or
    /// totals here, the last sample is repeated with those that were recorded.
    fn push_last(&mut self) -> Result<()> {
        self.end_interval()?;
        self.push(&self.start.clone())?;
        if let (Some(joined), Some(recorded)) = (tasks_of(&self.start), tasks_of(&self.latest))
            && !has_same_counts(joined, recorded)
        {
            self.push(&self.latest.clone())?;
        }
        self.out.push_end(End::BEFORE_NEXT_PART)
    }

    fn push(&mut self, sample: &Sample) -> Result<()> {
        let recording = &self.recording;
        self.out.push(sample, |plan| {
            recording.number_of(plan).unwrap_or(sample.at)
        })
    }

    /// Waits until the disk has the joined part, so that the others can go.
    pub fn finish(self) -> Result<StoredPart> {
        self.out.sync()?;
        Ok(self.out.part)
    }

    pub fn give_up(self, folder: &Path) -> Result<()> {
        let name = self.out.part.name;
        drop(self);
        super::remove(folder, name)
    }
}

fn around_triggers(recording: &mut Recording) -> Result<Vec<Range<u64>>> {
    let mut times = Vec::new();
    for (number, _) in recording.triggers()? {
        let start = recording.sample(number - 1)?.at;
        let end = recording.sample(number)?.at;
        // Half an interval more allows for samples that are not quite on time.
        let reach = (end.saturating_sub(start) / 2).saturating_mul(2 * AROUND_TRIGGER + 1);
        times.push(start.saturating_sub(reach)..end.saturating_add(reach));
    }
    Ok(times)
}

/// The sample, or the one beside it, whose tasks come and go.
fn tasks_of(sample: &Sample) -> Option<&Sample> {
    let mut all = std::iter::once(sample).chain(&sample.beside);
    all.find(|sample| sample.plan.target.slots().is_some())
}

fn slots_of(sample: &Sample) -> Arc<[Option<Task>]> {
    tasks_of(sample).unwrap_or(sample).tasks.slots.clone()
}

fn tasks_mut(sample: &mut Sample) -> Option<&mut Sample> {
    if sample.plan.target.slots().is_some() {
        return Some(sample);
    }
    sample.beside.iter_mut().find_map(tasks_mut)
}

/// Whether an interval can be part of a longer one, with no value lost. Tasks may come and go in it.
fn is_unbroken(earlier: &Sample, later: &Sample) -> bool {
    let mut readings = earlier.readings.iter().zip(&later.readings);
    let mut beside = earlier.beside.iter().zip(&later.beside);
    earlier.shares_plan_with(later)
        && earlier.tasks.is_cgroup_removed == later.tasks.is_cgroup_removed
        // A command's threads are not running totals: each is gone from the sample after its last.
        && earlier.threads.is_empty()
        && later.threads.is_empty()
        && earlier.changes.len() == later.changes.len()
        && (later.plan.target.slots().is_some()
            || readings.all(|(a, b)| (a.epoch, a.missing) == (b.epoch, b.missing)))
        && earlier.beside.len() == later.beside.len()
        && beside.all(|(a, b)| is_unbroken(a, b))
}

fn has_same_counts(joined: &Sample, recorded: &Sample) -> bool {
    let mut readings = joined.readings.iter().zip(&recorded.readings);
    joined.tasks.slots == recorded.tasks.slots
        && joined.tasks.losses == recorded.tasks.losses
        && joined.totals == recorded.totals
        && readings.all(|(a, b)| b.missing.is_some() || *b == Reading { at: b.at, ..*a })
}
