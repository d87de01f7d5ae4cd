//! A recording as the source of history. Memory holds an outline of it, and all samples near the cursor.

use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use pmctop_core::history::{History, join_left_out, place_as_repeat};
use pmctop_core::plan::{OfferedView, Plan, Selection};
use pmctop_core::recording::{Recording, Replay, Time};
use pmctop_core::sample::{Sample, Track};
use pmctop_core::stream::FileStream;
use pmctop_core::tasks::TaskKind;

use crate::replay;

/// An outline has about this many totals in all.
const OUTLINE_TOTALS: usize = 200_000;
const OUTLINE_SAMPLES: RangeInclusive<usize> = 32..=512;
/// The most samples that are read on each side of the cursor. It is more than the longest step.
const NEAR: u64 = 12;

/// About how many samples are read for a chart that is zoomed in.
const CHART_SAMPLES: u64 = 64;

/// A sample that has been read.
struct Known {
    number: u64,
    at: u64,
}

/// The median time between some samples at the end of a recording, where a folder's are not joined.
fn usual_interval(recording: &mut Recording) -> Duration {
    let mut times = Vec::new();
    for number in recording.len().saturating_sub(8)..recording.len() {
        if let Ok(sample) = recording.sample(number) {
            times.push(sample.at);
        }
    }
    let mut gaps: Vec<_> = times
        .windows(2)
        .map(|pair| pair[1].saturating_sub(pair[0]))
        .collect();
    gaps.sort_unstable();
    Duration::from_nanos(gaps.get(gaps.len() / 2).map_or(1, |&gap| gap.max(1)))
}

pub struct Playback {
    recording: Recording,
    replay: Replay,
    load: Vec<PathBuf>,
    /// Each recorded plan that was met, and how it is shown if it can serve the selection.
    plans: Vec<(Arc<Plan>, Option<Arc<Plan>>)>,
    /// In order. History has most of them.
    known: Vec<Known>,
    /// Only every so many samples are used, to make the interval that was asked for.
    stride: u64,
    pub interval: Duration,
    pub is_playing: bool,
    /// How many more intervals to play before the end of the program.
    pub intervals_left: Option<u64>,
    pub damage: Option<String>,
    /// Those beside its first sample.
    pub kind_of_tasks: Option<TaskKind>,
}

impl Playback {
    pub fn new(file: FileStream, load: &[PathBuf], count: Option<u64>) -> Self {
        let FileStream {
            mut recording,
            replay,
            ..
        } = file;
        let recorded = usual_interval(&mut recording);
        let asked = replay.interval.unwrap_or(recorded);
        let stride = asked.div_duration_f64(recorded).round().max(1.0) as u32;
        let first = recording.sample(0).ok();
        let tasks = first.and_then(|first| first.on(Track::Tasks));
        Self {
            kind_of_tasks: tasks.and_then(|tasks| tasks.plan.target.task_kind()),
            damage: recording.damage().map(ToString::to_string),
            load: load.to_vec(),
            plans: Vec::new(),
            known: Vec::new(),
            stride: stride.into(),
            interval: recorded.saturating_mul(stride),
            is_playing: true,
            intervals_left: count,
            recording,
            replay,
        }
    }

    pub fn name(&self) -> &str {
        self.recording.name()
    }

    /// Whether a view was recorded, or all of its metrics were.
    pub fn has(&self, view: &OfferedView) -> bool {
        let has_all = |plan: &Plan| {
            view.metrics
                .iter()
                .all(|name| plan.columns.iter().any(|column| column.name == *name))
        };
        self.plans
            .iter()
            .any(|(plan, _)| plan.view_name() == Some(&view.name) || has_all(plan))
    }

    /// Shows other columns from the next outline on, if the recording has their events.
    pub fn select(&mut self, selection: Selection) -> Result<()> {
        let replay = replay::settings(selection, &self.load);
        replay.first_plan(&mut self.recording)?;
        self.replay = Replay {
            track: self.replay.track,
            ..replay
        };
        self.plans.clear();
        Ok(())
    }

    /// A burst of functions may be shorter than the interval that was asked for.
    fn stride(&self) -> u64 {
        match self.replay.track {
            Track::Functions => 1,
            _ => self.stride,
        }
    }

    pub fn track(&self) -> Track {
        self.replay.track
    }

    /// Shows this track from the next outline on.
    pub fn set_track(&mut self, track: Track) {
        self.replay.track = track;
        self.known.clear();
    }

    /// The sample on a track that is at a time, or else the nearest that follows a trigger.
    pub fn nearest_on(&mut self, track: Track, at: u64) -> Option<Sample> {
        let here = self.number_at(at)?;
        if let Some(sample) = self.in_interval_on(track, here) {
            return Some(sample);
        }
        let earlier = self.recording.previous_trigger(here + 1).ok()?;
        let later = self.recording.next_trigger(here).ok()?;
        // The chosen time of a recording may start just after a trigger.
        let mut candidates = vec![earlier.unwrap_or(0)];
        candidates.extend(later);
        if self.recording.may_be_saved_history() {
            candidates.extend(self.ends_of_track(track, here));
        }
        let found = candidates
            .into_iter()
            .filter_map(|number| self.in_interval_on(track, number));
        found.min_by_key(|sample| sample.at.abs_diff(at))
    }

    /// A sample on a track, if it starts or ends an interval there.
    fn in_interval_on(&mut self, track: Track, number: u64) -> Option<Sample> {
        let sample = self.recording.sample(number).ok()?.on(track)?.clone();
        let mut neighbours = [number + 1].into_iter().chain(number.checked_sub(1));
        let has_interval = neighbours.any(|number| {
            let other = self
                .recording
                .sample(number)
                .ok()
                .and_then(|other| other.on(track));
            other.is_some_and(|other| other.shares_plan_with(&sample))
        });
        has_interval.then_some(sample)
    }

    /// The nearest sample on each side that has a track. A saved history has no triggers to lead there.
    fn ends_of_track(&mut self, track: Track, here: u64) -> impl Iterator<Item = u64> + use<> {
        let length = self.recording.len();
        let mut has_track = |&number: &u64| {
            let sample = self.recording.sample(number);
            sample.is_ok_and(|sample| sample.on(track).is_some())
        };
        let earlier = (0..here).rfind(&mut has_track);
        earlier.into_iter().chain((here..length).find(has_track))
    }

    /// The sample that ends the interval of the last trigger up to a time, or of the first after it.
    pub fn trigger_from(&mut self, at: u64, direction: isize) -> Option<Sample> {
        let here = self.number_at(at)?;
        let found = if direction < 0 {
            self.recording.previous_trigger(here + 1)
        } else {
            self.recording.next_trigger(here)
        };
        self.recording.sample(found.ok()??).ok().cloned()
    }

    pub fn steady_time(&mut self, time: Time) -> Result<i128> {
        Ok(self.recording.steady_time(time)?)
    }

    /// A sample of the track as it was recorded, without those of the others.
    fn on_track(&mut self, number: u64) -> Option<Sample> {
        let read = self.recording.sample(number);
        let sample = read
            .inspect_err(|error| self.damage = Some(error.to_string()))
            .ok()?;
        let mut sample = sample.on(self.replay.track)?.clone();
        sample.beside.clear();
        Some(sample)
    }

    fn read(&mut self, number: u64) -> Option<Sample> {
        let place = self.place_of(number);
        let skipped = self.skipped_before(number);
        // Only the tasks of a repeated sample differ from those of the one before it.
        let before = match self.replay.track {
            Track::Tasks => self.on_track(number.saturating_sub(1)),
            _ => None,
        };
        let mut sample = self.on_track(number)?;
        if number > 0 && before.is_some_and(|before| before.at == sample.at) {
            place_as_repeat(&mut sample);
        }
        if let Err(place) = place {
            self.known.insert(
                place,
                Known {
                    number,
                    at: sample.at,
                },
            );
        }
        let known = self
            .plans
            .iter()
            .rposition(|(recorded, _)| Arc::ptr_eq(recorded, &sample.plan));
        let index = known.unwrap_or_else(|| {
            self.plans.retain(|(_, shown)| {
                shown
                    .as_ref()
                    .is_none_or(|shown| Arc::strong_count(shown) > 1)
            });
            let mut shown = self.replay.plan(&sample.plan).ok();
            if self.replay.track != Track::Main {
                // It need not have the events of the machine's columns.
                shown.get_or_insert_with(|| sample.plan.clone());
            }
            self.plans.push((sample.plan.clone(), shown));
            self.plans.len() - 1
        });
        let plan = self.plans[index].1.clone()?;
        if let Some((start, skipped)) = skipped
            && skipped.shares_plan_with(&sample)
        {
            join_left_out(start, &skipped, &mut sample);
        }
        Some(Sample { plan, ..sample })
    }

    /// Where the stride passes over samples of tasks: when that stretch starts, and its last sample,
    /// with the work that was left out in all of it.
    fn skipped_before(&mut self, number: u64) -> Option<(u64, Sample)> {
        let first = number.checked_sub(1)? / self.stride() * self.stride();
        if first + 1 == number {
            return None;
        }
        let mut joined = self.on_track(first)?;
        joined.plan.target.slots()?;
        let mut start = joined.at;
        for skipped in first + 1..number {
            let mut sample = self.on_track(skipped)?;
            if sample.shares_plan_with(&joined) {
                join_left_out(start, &joined, &mut sample);
            } else {
                start = sample.at;
            }
            joined = sample;
        }
        Some((start, joined))
    }

    fn place_of(&self, number: u64) -> Result<usize, usize> {
        self.known
            .binary_search_by_key(&number, |known| known.number)
    }

    fn plan_of(&mut self, number: u64) -> Option<Arc<Plan>> {
        let sample = self.recording.sample(number).ok()?;
        Some(sample.on(self.replay.track)?.plan.clone())
    }

    /// Evenly spaced samples of the whole run, and those on each side of a change of plan.
    pub fn outline(&mut self) -> History {
        let track = self.replay.track;
        // Functions are there for a few seconds at a time, so they are read only near the cursor.
        if track == Track::Functions {
            return History::default();
        }
        let last = self.recording.len().saturating_sub(1);
        let totals = self
            .recording
            .sample(0)
            .map_or(0, |sample| sample.totals.len());
        let count = (OUTLINE_TOTALS / totals.max(1))
            .clamp(*OUTLINE_SAMPLES.start(), *OUTLINE_SAMPLES.end());
        let step = last
            .div_ceil(count as u64)
            .next_multiple_of(self.stride)
            .max(1);
        let mut samples = Vec::new();
        let mut earlier: Option<(u64, Arc<Plan>)> = None;
        for number in (0..last).step_by(step as usize).chain([last]) {
            let plan = self.plan_of(number);
            if let Some((from, earlier_plan)) = earlier
                && plan
                    .as_ref()
                    .is_some_and(|plan| !Arc::ptr_eq(plan, &earlier_plan))
                && let Ok(end) = self.recording.last_where(from, None, |sample| {
                    let sample = sample.on(track);
                    sample.is_some_and(|sample| Arc::ptr_eq(&sample.plan, &earlier_plan))
                })
            {
                samples.extend(self.read(end));
                samples.extend(self.read(last.min(end + 1)));
            }
            samples.extend(self.read(number));
            earlier = plan.map(|plan| (number, plan));
        }
        let mut history = History::default();
        history.insert(samples);
        history
    }

    /// The number of the last sample taken no later than this.
    fn number_at(&mut self, at: u64) -> Option<u64> {
        let (before, after) = self
            .known
            .split_at(self.known.partition_point(|known| known.at <= at));
        let guess = match (before.last(), after.first()) {
            (Some(known), _) if known.at == at => return Some(known.number),
            (Some(from), Some(to)) => {
                let share =
                    at.saturating_sub(from.at) as f64 / to.at.saturating_sub(from.at) as f64;
                let ahead = share * (to.number - from.number) as f64;
                Some(from.number.saturating_add(ahead as u64))
            }
            (from, to) => from.or(to).map(|known| known.number),
        };
        self.recording.sample_at(at, guess).ok()
    }

    /// Puts the samples around a time into history.
    pub fn fill(&mut self, history: &mut History, at: u64, reach: u64) {
        if self.known.len() > 2 * history.heads().len() {
            self.known.retain(|known| history.has(known.at));
        }
        let Some(middle) = self.number_at(at).map(|number| number / self.stride()) else {
            return;
        };
        let reach = reach.min(NEAR);
        let stride = self.stride();
        let near = middle.saturating_sub(reach)..=middle + reach;
        self.insert(history, near.map(|nth| nth * stride));
    }

    /// Puts enough samples into history for a chart of these times.
    pub fn fill_chart(&mut self, history: &mut History, times: Range<u64>) {
        if let (Some(first), Some(last)) = (self.number_at(times.start), self.number_at(times.end))
            && self.replay.track != Track::Functions
        {
            // With a power of two, a chart that has moved needs mostly the same samples.
            let strides = last.saturating_sub(first) / self.stride;
            let step = (strides / CHART_SAMPLES).next_power_of_two() * self.stride;
            self.insert(
                history,
                (first / step..=last.div_ceil(step)).map(|nth| nth * step),
            );
        }
    }

    fn insert(&mut self, history: &mut History, numbers: impl Iterator<Item = u64>) {
        let mut samples = Vec::new();
        for number in numbers {
            let is_there = self
                .place_of(number)
                .is_ok_and(|place| history.has(self.known[place].at));
            if number < self.recording.len() && !is_there {
                samples.extend(self.read(number));
            }
        }
        history.insert(samples);
    }
}
