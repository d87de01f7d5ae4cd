//! The samples of a whole run in bounded memory, with a cursor on one interval.
//!
//! Totals are running, so dropping a sample joins two intervals and loses no count. When memory is
//! full, the intervals that are shortest for their distance from the cursor and from now are joined.

mod packed;
mod series;
mod table;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

pub use packed::{PackedSample, unpack_all};
pub use series::{Mark, MarkKind, Point};
pub use table::{Table, TableColumn, TableDeriver, TableFrame};

use crate::sample::{Sample, Track};
use crate::tasks::LeftOut;

const MAX_BYTES: usize = 48 << 20;
pub(crate) const MAX_SAMPLES: usize = 2048;
/// However large a sample is, this many are kept.
const MIN_SAMPLES: usize = 16;
const REPEAT_NANOS: u64 = 1;
/// To get any one sample back, about this many are unpacked at most.
const LONGEST_CHAIN: usize = 8;

struct Entry {
    packed: PackedSample,
    /// What the sample said was left out, before the intervals of dropped samples were joined to its own.
    own_left_out: Option<LeftOut>,
    /// The interval that ends at this sample. The first sample of a plan ends none.
    interval: Option<IntervalValues>,
}

impl Entry {
    fn head(&self) -> &Sample {
        &self.packed.head
    }
}

/// An interval's [comparable](TableFrame::comparable) value for each of its table's cells. A missing one is NaN.
struct IntervalValues {
    table: Arc<Table>,
    values: Box<[f32]>,
}

impl IntervalValues {
    fn of(frame: &TableFrame) -> Self {
        let values = frame.table.cells().map(|(row, column)| {
            let value = frame.comparable(row, column);
            value.map_or(f32::NAN, |value| value as f32)
        });
        Self {
            table: frame.table.clone(),
            values: values.collect(),
        }
    }
}

/// Makes what `next` says was left out cover the interval from `start` to `dropped` too.
/// It is the one figure of a sample that is no running total.
pub fn join_left_out(start: u64, dropped: &Sample, next: &mut Sample) {
    let mut tasks = None;
    let mut work = 0.0;
    for (from, sample) in [(start, dropped), (dropped.at, &*next)] {
        if let Some(left_out) = sample.tasks.left_out
            && sample.at > from
        {
            tasks = tasks.max(Some(left_out.tasks));
            work += f64::from(left_out.cpus) * (sample.at - from) as f64;
        }
    }
    let cpus = (work / next.at.saturating_sub(start).max(1) as f64) as f32;
    next.tasks.left_out = tasks.map(|tasks| LeftOut { tasks, cpus });
}

/// Moves a sample that repeats the time of the one before it, as a recorder's folder has them, to where
/// history keeps both. It then only starts the next interval.
pub fn place_as_repeat(sample: &mut Sample) {
    sample.at = sample.at.saturating_add(REPEAT_NANOS);
    sample.beside.iter_mut().for_each(place_as_repeat);
}

/// The memory of a sample's profile and of those beside it, less what they share with the sample before.
fn profile_bytes(sample: &Sample, earlier: Option<&Sample>) -> usize {
    let earlier_profile = earlier.and_then(|earlier| earlier.profile.as_deref());
    let profile = sample.profile.as_ref();
    let mut bytes = profile.map_or(0, |profile| profile.own_bytes(earlier_profile));
    for other in &sample.beside {
        let track = Track::beside(&other.plan);
        bytes += profile_bytes(other, earlier.and_then(|earlier| earlier.on(track)));
    }
    bytes
}

/// Samples in order of time. All times are nanoseconds on the source's clock.
#[derive(Default)]
pub struct History {
    entries: Vec<Entry>,
    /// The sample that was added last, whole, as the next one mostly follows it.
    last_added: Option<Sample>,
    /// An upper bound on the entries' memory. It is worked out exactly only when it passes the limit.
    bytes: usize,
    /// The end of the current interval, or `None` while the cursor follows the newest.
    cursor: Option<u64>,
    current: Option<TableFrame>,
    current_times: Range<u64>,
    /// A deriver keeps one layout, so the newest plan and an earlier one each have their own.
    present: TableDeriver,
    past: TableDeriver,
}

impl History {
    /// Adds samples among the others, unless they are there already. Give them in order of time.
    pub fn insert(&mut self, samples: impl IntoIterator<Item = Sample>) {
        // These are the times of the intervals that new samples have cut short.
        let mut split = Vec::new();
        for sample in samples {
            if self.has(sample.at) {
                continue;
            }
            let index = self.index_of(sample.at);
            if let Some(next) = self.entries.get(index) {
                split.push(next.head().at);
                self.entries[index].packed.head.tasks.left_out = next.own_left_out;
                self.make_stand_alone(index);
            }
            let earlier = self.sample_before(index);
            let entry = Entry {
                packed: self.pack(earlier.as_ref(), &sample, index..index),
                own_left_out: sample.tasks.left_out,
                interval: None,
            };
            self.entries.insert(index, entry);
            self.derive_values(index, earlier.as_ref(), &sample);
            self.last_added = Some(sample);
        }
        split.dedup();
        for at in split {
            let index = self.index_of(at);
            self.replace_with_last(index..index + 1);
        }
        self.trim(MAX_SAMPLES);
    }

    /// Packs a sample that is to take the place of these entries.
    fn pack(&self, earlier: Option<&Sample>, sample: &Sample, place: Range<usize>) -> PackedSample {
        let is_chained = |entry: &&Entry| !entry.packed.stands_alone;
        let before = self.entries[..place.start].iter().rev();
        let after = self.entries[place.end..].iter();
        let chain = before.take_while(is_chained).count() + after.take_while(is_chained).count();
        if chain + 1 < LONGEST_CHAIN {
            PackedSample::new(earlier, sample)
        } else {
            PackedSample::new(None, sample)
        }
    }

    /// Lets the entry before this one change.
    fn make_stand_alone(&mut self, index: usize) {
        if !self.entries[index].packed.stands_alone {
            self.entries[index].packed = PackedSample::new(None, &self.unpack(index));
        }
    }

    /// Keeps only the last of some entries, whose interval then starts at the entry before them all.
    fn replace_with_last(&mut self, entries: Range<usize>) {
        let index = entries.start;
        let earlier = index.checked_sub(1).map(|before| self.unpack(before));
        let sample = self.unpack(entries.end - 1);
        let packed = self.pack(earlier.as_ref(), &sample, entries.clone());
        self.entries.drain(index..entries.end - 1);
        self.entries[index].packed = packed;
        self.derive_values(index, earlier.as_ref(), &sample);
    }

    fn unpack(&self, index: usize) -> Sample {
        let stands_alone = |entry: &Entry| entry.packed.stands_alone;
        let first = self.entries[..=index].iter().rposition(stands_alone);
        let mut earlier = None;
        for entry in &self.entries[first.unwrap_or(0)..index] {
            earlier = Some(entry.packed.unpack(earlier.as_ref()));
        }
        self.entries[index].packed.unpack(earlier.as_ref())
    }

    fn sample_before(&mut self, index: usize) -> Option<Sample> {
        let before = index.checked_sub(1)?;
        match self.last_added.take() {
            Some(sample) if sample.at == self.entries[before].head().at => Some(sample),
            _ => Some(self.unpack(before)),
        }
    }

    /// Whether it has the sample that was taken at this time.
    pub fn has(&self, at: u64) -> bool {
        let entry = self.entries.get(self.index_of(at));
        entry.is_some_and(|entry| entry.head().at == at)
    }

    /// Works out the values of an entry whose interval is new or has changed.
    fn derive_values(&mut self, index: usize, earlier: Option<&Sample>, later: &Sample) {
        let frame = earlier.and_then(|earlier| self.frame_between(earlier, later));
        self.entries[index].interval = frame.as_ref().map(IntervalValues::of);
        self.bytes += self.bytes_at(index);
        if let Some(frame) = frame
            && self.is_following()
            && index + 1 == self.entries.len()
        {
            self.set_current(index, frame);
        }
    }

    fn bytes_at(&self, index: usize) -> usize {
        let Entry {
            packed, interval, ..
        } = &self.entries[index];
        let before = self.entries[..index].last();
        let own = packed.bytes() + profile_bytes(&packed.head, before.map(Entry::head));
        let Some(interval) = interval else {
            // The first sample of a plan is charged for the plan, which is about six times its size.
            return 6 * packed.bytes() + own;
        };
        let mut bytes = own + size_of_val(&*interval.values);
        // Likewise, a table is charged to the first interval that uses it.
        let earlier = before.and_then(|before| before.interval.as_ref());
        if !earlier.is_some_and(|earlier| Arc::ptr_eq(&earlier.table, &interval.table)) {
            bytes += interval.table.bytes();
        }
        bytes
    }

    fn is_too_large(&mut self) -> bool {
        if self.bytes > MAX_BYTES {
            self.bytes = (0..self.entries.len())
                .map(|index| self.bytes_at(index))
                .sum();
        }
        self.bytes > MAX_BYTES && self.entries.len() > MIN_SAMPLES
    }

    fn trim(&mut self, max_samples: usize) {
        while self.entries.len() > max_samples || self.is_too_large() {
            // A join costs one derivation however many samples it drops, so dropping three is
            // preferred. Where plans change so often that nothing can be joined, the oldest goes.
            let dropped = self
                .cheapest_to_drop(3)
                .or_else(|| self.cheapest_to_drop(1))
                .unwrap_or(0..1);
            if let Some(before) = dropped.start.checked_sub(1) {
                let start = self.entries[before].head().at;
                for index in dropped.clone() {
                    let (earlier, later) = self.entries.split_at_mut(index + 1);
                    let (dropped, next) = (earlier[index].head(), &mut later[0].packed.head);
                    join_left_out(start, dropped, next);
                    for (dropped, next) in dropped.beside.iter().zip(&mut next.beside) {
                        if dropped.shares_plan_with(next) {
                            join_left_out(start, dropped, next);
                        }
                    }
                }
            }
            self.replace_with_last(dropped.start..dropped.end + 1);
        }
    }

    /// The run of `count` samples of one plan whose removal makes the shortest interval for its
    /// distance from the cursor and from now. No interval is made longer than that distance.
    fn cheapest_to_drop(&self, count: usize) -> Option<Range<usize>> {
        let now = self.span().end;
        let cursor = self.cursor.unwrap_or(now);
        let mut cheapest = None;
        let mut least_loss = 1.0;
        // Each window has the run, and the sample that stays on each side of it.
        for (index, window) in self.entries.windows(count + 2).enumerate() {
            let length = window[count + 1].head().at - window[0].head().at;
            let first = window[1].head().at;
            let last = window[count].head().at;
            let distance = cursor.abs_diff(cursor.clamp(first, last)).min(now - last);
            let loss = length as f64 / distance as f64;
            if loss < least_loss && window[1..].iter().all(|entry| entry.interval.is_some()) {
                least_loss = loss;
                cheapest = Some(index + 1..index + 1 + count);
            }
        }
        cheapest
    }

    /// The frame of the interval that ends at an entry.
    fn frame_at(&mut self, index: usize) -> Option<TableFrame> {
        let earlier = self.unpack(index.checked_sub(1)?);
        let later = self.entries[index].packed.unpack(Some(&earlier));
        self.frame_between(&earlier, &later)
    }

    fn frame_between(&mut self, earlier: &Sample, later: &Sample) -> Option<TableFrame> {
        if later.at - earlier.at == REPEAT_NANOS {
            return None;
        }
        if self.entries.last()?.head().shares_plan_with(later) {
            self.present.between(earlier, later)
        } else {
            self.past.between(earlier, later)
        }
    }

    /// Every sample without its readings and totals. [`sample`](Self::sample) gives those too.
    pub fn heads(&self) -> impl DoubleEndedIterator<Item = &Sample> + ExactSizeIterator {
        self.entries.iter().map(Entry::head)
    }

    /// The heads from one time to another, with both ends.
    pub fn heads_in(&self, times: Range<u64>) -> impl DoubleEndedIterator<Item = &Sample> {
        self.heads()
            .filter(move |head| (times.start..=times.end).contains(&head.at))
    }

    /// The whole sample that was taken at this time.
    pub fn sample(&self, at: u64) -> Option<Sample> {
        self.has(at).then(|| self.unpack(self.index_of(at)))
    }

    /// The first and the last whole sample from one time to another, if there are two.
    pub fn ends_of(&self, times: Range<u64>) -> Option<(Sample, Sample)> {
        let mut heads = self.heads_in(times);
        let (first, last) = (heads.next()?, heads.next_back()?);
        self.sample(first.at).zip(self.sample(last.at))
    }

    /// Every sample, for [`unpack_all`].
    pub fn packed(&self) -> impl Iterator<Item = &PackedSample> {
        self.entries.iter().map(|entry| &entry.packed)
    }

    /// From the first sample to the last.
    pub fn span(&self) -> Range<u64> {
        match (self.entries.first(), self.entries.last()) {
            (Some(first), Some(last)) => first.head().at..last.head().at,
            _ => 0..0,
        }
    }

    /// The interval at the cursor, once there is one.
    pub fn current(&self) -> Option<&TableFrame> {
        self.current.as_ref()
    }

    pub fn current_times(&self) -> Range<u64> {
        self.current_times.clone()
    }

    /// Whether the cursor moves on to each new interval.
    pub fn is_following(&self) -> bool {
        self.cursor.is_none()
    }

    pub fn follow(&mut self) {
        self.seek(u64::MAX);
        self.cursor = None;
    }

    /// Stays on the interval that holds a time, or else on the next one, or else on the last.
    pub fn seek(&mut self, at: u64) {
        let first = self.index_of(at);
        let mut candidates = (first..self.entries.len()).chain((0..first).rev());
        let found = candidates.find(|&index| self.entries[index].interval.is_some());
        self.stay_at(found);
    }

    /// Moves by whole intervals, as far as there are any, and stays there.
    pub fn step(&mut self, by: isize) {
        let here = self.index_of(self.current_times.end);
        let count = by.unsigned_abs();
        let ends_interval = |&index: &usize| self.entries[index].interval.is_some();
        let found = if by < 0 {
            (0..here).rev().filter(ends_interval).take(count).last()
        } else {
            (here..self.entries.len())
                .filter(ends_interval)
                .take(count + 1)
                .last()
        };
        self.stay_at(found);
    }

    /// The first entry that is not earlier than this.
    fn index_of(&self, at: u64) -> usize {
        self.entries.partition_point(|entry| entry.head().at < at)
    }

    /// Stops following: at an entry's interval, or with no entry, where the cursor is.
    fn stay_at(&mut self, index: Option<usize>) {
        if let Some(index) = index
            && let Some(frame) = self.frame_at(index)
        {
            self.set_current(index, frame);
        }
        if self.current.is_some() {
            self.cursor = Some(self.current_times.end);
        }
    }

    fn set_current(&mut self, index: usize, frame: TableFrame) {
        self.current_times = self.entries[index - 1].head().at..self.entries[index].head().at;
        self.current = Some(frame);
    }
}
