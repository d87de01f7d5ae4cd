//! A sample whose counts take a third of the memory, with none of their digits lost.
//!
//! A count is kept as its step from the sample before, in as few bytes as that step needs.

use serde::{Deserialize, Serialize};

use crate::sample::{Missing, Reading, Sample};

/// One of a run of samples, which [`unpack_all`] gives back whole.
#[derive(Clone)]
pub struct PackedSample {
    /// The sample without its readings and totals.
    pub(super) head: Sample,
    steps: Box<[u8]>,
    /// Its steps are from zero, so it can be unpacked without the sample before it.
    pub(super) stands_alone: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct Steps {
    readings: Vec<[i64; 4]>,
    /// The readings that are missing, by index.
    missing: Vec<(usize, Missing)>,
    totals: Vec<i64>,
    beside: Vec<Steps>,
}

/// A reading as four numbers that hardly change from one sample to the next, or zeros if there is none.
fn offsets(sample: Option<&Sample>, index: usize) -> [u64; 4] {
    let Some((sample, reading)) = sample.and_then(|own| Some((own, own.readings.get(index)?)))
    else {
        return [0; 4];
    };
    [
        reading.at.wrapping_sub(sample.at),
        reading.enabled.wrapping_sub(reading.at),
        reading.running.wrapping_sub(reading.enabled),
        reading.epoch.into(),
    ]
}

/// A sample's totals, and then zeros without end.
fn padded_totals(sample: Option<&Sample>) -> impl Iterator<Item = u64> {
    let totals = sample.map_or(&[][..], |sample| &sample.totals);
    totals.iter().copied().chain(std::iter::repeat(0))
}

fn step(before: u64, after: u64) -> i64 {
    after.wrapping_sub(before).cast_signed()
}

fn beside(sample: Option<&Sample>, index: usize) -> Option<&Sample> {
    sample?.beside.get(index)
}

impl Steps {
    fn between(earlier: Option<&Sample>, later: &Sample) -> Self {
        let mut steps = Self::default();
        for (index, reading) in later.readings.iter().enumerate() {
            let (before, after) = (offsets(earlier, index), offsets(Some(later), index));
            let numbers = std::array::from_fn(|nth| step(before[nth], after[nth]));
            steps.readings.push(numbers);
            steps
                .missing
                .extend(reading.missing.map(|why| (index, why)));
        }
        let totals = padded_totals(earlier).zip(&later.totals);
        steps.totals = totals.map(|(before, &after)| step(before, after)).collect();
        for (index, other) in later.beside.iter().enumerate() {
            let steps_beside = Self::between(beside(earlier, index), other);
            steps.beside.push(steps_beside);
        }
        steps
    }

    /// Gives a head its readings and totals back.
    fn fill(self, earlier: Option<&Sample>, head: &mut Sample) {
        for (index, steps) in self.readings.into_iter().enumerate() {
            let before = offsets(earlier, index);
            let [at, enabled, running, epoch] =
                std::array::from_fn(|nth| before[nth].wrapping_add_signed(steps[nth]));
            let at = at.wrapping_add(head.at);
            let enabled = enabled.wrapping_add(at);
            head.readings.push(Reading {
                at,
                enabled,
                running: running.wrapping_add(enabled),
                epoch: epoch as u32,
                missing: None,
            });
        }
        for (index, why) in self.missing {
            head.readings[index].missing = Some(why);
        }
        let totals = self.totals.into_iter().zip(padded_totals(earlier));
        head.totals = totals
            .map(|(step, before)| before.wrapping_add_signed(step))
            .collect();
        for (index, steps) in self.beside.into_iter().enumerate() {
            steps.fill(beside(earlier, index), &mut head.beside[index]);
        }
    }
}

fn drop_counts(sample: &mut Sample) {
    sample.readings = Vec::new();
    sample.totals = Vec::new();
    sample.beside.iter_mut().for_each(drop_counts);
}

impl PackedSample {
    /// With no earlier sample, it stands alone.
    pub(super) fn new(earlier: Option<&Sample>, sample: &Sample) -> Self {
        let steps = postcard::to_allocvec(&Steps::between(earlier, sample));
        let mut head = sample.clone();
        drop_counts(&mut head);
        Self {
            head,
            // A copy takes just the room that it needs, where shrinking would leave a hole in the heap.
            steps: steps.expect("lists of numbers can be encoded")[..].into(),
            stands_alone: earlier.is_none(),
        }
    }

    /// `earlier` is the whole of the sample before it.
    pub(super) fn unpack(&self, earlier: Option<&Sample>) -> Sample {
        let steps: Steps = postcard::from_bytes(&self.steps).expect("`new` encoded these bytes");
        let mut sample = self.head.clone();
        steps.fill(if self.stands_alone { None } else { earlier }, &mut sample);
        sample
    }

    /// All of the sample but its readings and totals.
    pub fn head(&self) -> &Sample {
        &self.head
    }

    /// The memory that its readings and totals take.
    pub(super) fn bytes(&self) -> usize {
        self.steps.len()
    }
}

/// The whole samples of a run, from its start.
pub fn unpack_all<'a>(run: impl Iterator<Item = &'a PackedSample>) -> impl Iterator<Item = Sample> {
    let mut earlier = None;
    run.map(move |packed| {
        let sample = packed.unpack(earlier.as_ref());
        earlier.insert(sample).clone()
    })
}
