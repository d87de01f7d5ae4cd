//! A recording as the source of history. Memory holds an outline of it, and all samples near the cursor.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use pmctop_core::catalog::Catalog;
use pmctop_core::plan::{OfferedView, Plan, Selection};
use pmctop_core::recording::{Recording, Replay};
use pmctop_core::sample::Sample;
use pmctop_core::stream::FileStream;

use super::History;
use crate::replay;

/// An outline has about this many totals in all, within these numbers of samples.
const OUTLINE: (usize, [usize; 2]) = (200_000, [32, 512]);
/// More than the longest step.
const NEAR: u64 = 12;

pub struct Playback {
    recording: Recording,
    replay: Replay,
    load: Vec<std::path::PathBuf>,
    /// Each recorded plan that was met, and how it is shown if it can serve the selection.
    plans: Vec<(Arc<Plan>, Option<Arc<Plan>>)>,
    /// The number and the time of samples that were read, in order. History has most of them.
    known: Vec<(u64, u64)>,
    /// Only every so many samples are used, to make the interval that was asked for.
    stride: u64,
    pub catalog: Catalog,
    pub interval: Duration,
    pub is_playing: bool,
    /// How many more intervals to play before the end of the program.
    pub left: Option<u64>,
    pub damage: Option<String>,
}

impl Playback {
    pub fn new(
        replaying: FileStream,
        load: &[std::path::PathBuf],
        count: Option<u64>,
    ) -> Result<Self> {
        let FileStream {
            mut recording,
            replay,
            plan,
        } = replaying;
        let middle = recording.len() / 2;
        let mut time_of = |number| recording.sample(number).ok().map(|sample| sample.at);
        let times: Vec<_> = (middle.saturating_sub(4)..middle + 4)
            .filter_map(&mut time_of)
            .collect();
        let mut gaps: Vec<_> = times
            .windows(2)
            .map(|pair| pair[1].saturating_sub(pair[0]))
            .collect();
        gaps.sort_unstable();
        let recorded = Duration::from_nanos(gaps.get(gaps.len() / 2).map_or(1, |&gap| gap.max(1)));
        let stride = replay.interval.map_or(1.0, |asked| {
            asked.div_duration_f64(recorded).round().max(1.0)
        }) as u32;
        Ok(Self {
            catalog: Catalog::for_family(&plan.family)
                .unwrap_or_else(|_| Catalog::for_cpu(&plan.machine.identity)),
            damage: recording.damage().map(ToString::to_string),
            load: load.to_vec(),
            plans: Vec::new(),
            known: Vec::new(),
            stride: stride.into(),
            interval: recorded.saturating_mul(stride),
            is_playing: true,
            left: count,
            recording,
            replay,
        })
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
        (self.replay, self.plans) = (replay, Vec::new());
        Ok(())
    }

    fn read(&mut self, number: u64) -> Option<Sample> {
        let place = self.place_of(number);
        let sample = self
            .recording
            .sample(number)
            .inspect_err(|error| self.damage = Some(error.to_string()))
            .ok()?;
        if let Err(place) = place {
            self.known.insert(place, (number, sample.at));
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
            self.plans
                .push((sample.plan.clone(), self.replay.plan(&sample.plan).ok()));
            self.plans.len() - 1
        });
        Some(Sample {
            plan: self.plans[index].1.clone()?,
            ..sample.clone()
        })
    }

    fn place_of(&self, number: u64) -> Result<usize, usize> {
        self.known.binary_search_by_key(&number, |known| known.0)
    }

    fn plan_of(&mut self, number: u64) -> Option<Arc<Plan>> {
        self.recording
            .sample(number)
            .ok()
            .map(|sample| sample.plan.clone())
    }

    /// Evenly spaced samples of the whole run, with the last and the first where the plan changes.
    pub fn outline(&mut self) -> History {
        let (mut samples, last) = (Vec::new(), self.recording.len().saturating_sub(1));
        let totals = self
            .recording
            .sample(0)
            .map_or(0, |sample| sample.totals.len())
            .max(1);
        let count = (OUTLINE.0 / totals).clamp(OUTLINE.1[0], OUTLINE.1[1]) as u64;
        let step = last.div_ceil(count).next_multiple_of(self.stride).max(1);
        let mut earlier: Option<(u64, Arc<Plan>)> = None;
        for number in (0..last).step_by(step as usize).chain([last]) {
            let plan = self.plan_of(number);
            if let Some(((from, earlier), plan)) = earlier.zip(plan.as_ref())
                && !Arc::ptr_eq(&earlier, plan)
                && let Ok(end) = self
                    .recording
                    .last_where(from, None, |sample| Arc::ptr_eq(&sample.plan, &earlier))
            {
                samples.extend(
                    [end, last.min(end + 1)]
                        .into_iter()
                        .filter_map(|edge| self.read(edge)),
                );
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
            .split_at(self.known.partition_point(|known| known.1 <= at));
        let guess = match (before.last(), after.first()) {
            (Some(&(number, time)), _) if time == at => return Some(number),
            (Some(from), Some(to)) => {
                let share = at.saturating_sub(from.1) as f64 / to.1.saturating_sub(from.1) as f64;
                Some(
                    from.0
                        .saturating_add((share * (to.0 - from.0) as f64) as u64),
                )
            }
            (from, to) => from.or(to).map(|known| known.0),
        };
        self.recording.sample_at(at, guess).ok()
    }

    /// Puts the samples around a time into history.
    pub fn fill(&mut self, history: &mut History, at: u64, reach: u64) {
        if self.known.len() > 2 * history.samples().len() {
            self.known.retain(|known| history.has(known.1));
        }
        let Some(middle) = self.number_at(at).map(|number| number / self.stride) else {
            return;
        };
        let (reach, stride, len) = (reach.min(NEAR), self.stride, self.recording.len());
        let is_new = |number: &u64| {
            !self
                .place_of(*number)
                .is_ok_and(|place| history.has(self.known[place].1))
        };
        let numbers = (middle.saturating_sub(reach)..=middle + reach).map(|nth| nth * stride);
        let numbers: Vec<_> = numbers
            .filter(|&number| number < len)
            .filter(is_new)
            .collect();
        history.insert(numbers.into_iter().filter_map(|number| self.read(number)));
    }
}
