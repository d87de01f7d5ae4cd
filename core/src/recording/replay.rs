//! Gives a consumer a recording's samples, as a sampler would have.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::{Recording, rebind};
use crate::plan::{Plan, Selection};
use crate::sample::Sample;
use crate::sampler::Update;
use crate::{Error, Result};

/// The default is every sample, with the columns that it was recorded with.
#[derive(Clone, Debug, Default)]
pub struct Replay {
    pub selection: Selection,
    /// More definitions.
    pub load: Vec<PathBuf>,
    /// Leave out samples, to make intervals of about this length.
    pub interval: Option<Duration>,
}

/// The samples of one plan.
struct Stretch {
    recorded: Arc<Plan>,
    /// The number and the time of the last that was given. Later ones are expected at the pace since.
    given: (u64, u64),
    /// The latest sample, with the plan that is shown.
    latest: Sample,
    is_given: bool,
    /// When the interval after the last given sample ends.
    due: u64,
}

/// With more samples than this left in an interval, it is quicker to search for its end.
const MAX_PASSED_OVER: u64 = 4;

impl Replay {
    /// The plan as it is shown.
    pub fn plan(&self, recorded: &Arc<Plan>) -> Result<Arc<Plan>> {
        if self.selection == Selection::default() && self.load.is_empty() {
            return Ok(recorded.clone());
        }
        rebind(recorded, &self.selection, &self.load).map(Arc::new)
    }

    /// The first plan that can serve the selection, as it is shown; or else why the first cannot.
    pub fn first_plan(&self, recording: &mut Recording) -> Result<Arc<Plan>> {
        let (mut number, mut refusal) = (0, None);
        loop {
            match recording.sample(number).map(|sample| sample.plan.clone()) {
                Ok(recorded) => match self.plan(&recorded) {
                    Ok(plan) => return Ok(plan),
                    Err(error) => {
                        (refusal, number) =
                            (refusal.or(Some(error)), after(recording, number, &recorded))
                    }
                },
                Err(error) if number >= recording.len() => return Err(refusal.unwrap_or(error)),
                Err(error) => {
                    (refusal, number) = (refusal.or(Some(error)), recording.after_damage(number))
                }
            }
        }
    }

    /// Plays all that can be read, and only then fails if any of the file is damaged.
    /// A plan that cannot serve the selection is refused, and its samples are left out.
    pub fn run(
        &self,
        recording: &mut Recording,
        mut consume: impl FnMut(Update) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut damage = None;
        if self
            .play(recording, &mut consume, &mut damage)
            .is_continue()
        {
            damage = damage.or_else(|| {
                recording
                    .damage()
                    .map(|error| Error::Recording(error.to_string()))
            });
        }
        damage.map_or(Ok(()), Err)
    }

    fn play(
        &self,
        recording: &mut Recording,
        consume: &mut dyn FnMut(Update) -> ControlFlow<()>,
        damage: &mut Option<Error>,
    ) -> ControlFlow<()> {
        let period = self.interval.map_or(0, |interval| {
            u64::try_from(interval.as_nanos()).unwrap_or(u64::MAX)
        });
        let (mut stretch, mut number) = (None::<Stretch>, 0);
        while number < recording.len() {
            let sample = match recording.sample(number) {
                Ok(sample) => sample,
                Err(error) => {
                    damage.get_or_insert(error);
                    number = recording.after_damage(number);
                    continue;
                }
            };
            let current =
                match stretch.take_if(|stretch| Arc::ptr_eq(&stretch.recorded, &sample.plan)) {
                    Some(current) => stretch.insert(current),
                    None => {
                        Stretch::end(stretch.take(), consume)?;
                        let recorded = sample.plan.clone();
                        match self.plan(&recorded) {
                            Ok(plan) => {
                                let latest = Sample {
                                    plan,
                                    ..sample.clone()
                                };
                                let (given, due) = ((number, sample.at), sample.at);
                                stretch.insert(Stretch {
                                    recorded,
                                    given,
                                    latest,
                                    is_given: false,
                                    due,
                                })
                            }
                            Err(error) => {
                                consume(Update::Refused(error))?;
                                number = after(recording, number, &recorded);
                                continue;
                            }
                        }
                    }
                };
            let gap = current.advance(sample, period);
            if current.is_given {
                consume(Update::Sample(&current.latest))?;
            }
            number = current.skip_early(recording, number, gap);
            number += 1;
        }
        Stretch::end(stretch, consume)
    }
}

impl Stretch {
    fn hold(&mut self, sample: &Sample) {
        let shown = self.latest.plan.clone();
        self.latest.copy_from(sample);
        self.latest.plan = shown;
    }

    /// Takes the next sample, which is to be given if it is the nearest to the end of an interval.
    /// Gives the time since the one before.
    fn advance(&mut self, sample: &Sample, period: u64) -> u64 {
        let gap = sample.at.saturating_sub(self.latest.at);
        self.hold(sample);
        let reach = sample.at.saturating_add((gap / 2).min(period / 2));
        self.is_given = reach >= self.due || period == 0;
        if self.is_given && period > 0 {
            self.due = (reach - (reach - self.due) % period).saturating_add(period);
        }
        gap
    }

    /// Passes over the samples that are far too early to be given. Gives the number of the latest.
    fn skip_early(&mut self, recording: &mut Recording, number: u64, gap: u64) -> u64 {
        let ((from, then), now) = (self.given, self.latest.at);
        if self.is_given {
            self.given = (number, now);
        }
        let Some(usual_gap @ 1..) = now.saturating_sub(then).checked_div(number - from) else {
            return number;
        };
        let early = self.due.saturating_sub(gap.max(usual_gap) / 4 * 3);
        let count = early.saturating_sub(now) / usual_gap;
        if count <= MAX_PASSED_OVER {
            return number;
        }
        let hold_if_early = |sample: &Sample| {
            let is_early = Arc::ptr_eq(&sample.plan, &self.recorded) && sample.at < early;
            if is_early {
                self.hold(sample);
                self.is_given = false;
            }
            is_early
        };
        // If the search meets damage, reading on in order will too.
        recording
            .last_where(number, Some(number.saturating_add(count)), hold_if_early)
            .unwrap_or(number)
    }

    /// The last interval of a plan may be short, so that no count is lost.
    fn end(
        stretch: Option<Self>,
        consume: &mut dyn FnMut(Update) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let rest = stretch.filter(|stretch| !stretch.is_given);
        rest.map_or(ControlFlow::Continue(()), |stretch| {
            consume(Update::Sample(&stretch.latest))
        })
    }
}

/// The number of the first sample after those of a plan.
fn after(recording: &mut Recording, number: u64, plan: &Arc<Plan>) -> u64 {
    recording
        .last_where(number, None, |sample| Arc::ptr_eq(&sample.plan, plan))
        .unwrap_or(number)
        + 1
}
