//! Gives a consumer a recording's samples, as a sampler would have.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::{Recording, rebind};
use crate::derive::Level;
use crate::plan::{Plan, Selection};
use crate::sample::{Sample, Track};
use crate::sampler::{Consumer, Update};
use crate::{Error, Result};

/// The default is every sample, with the columns that it was recorded with.
#[derive(Clone, Debug, Default)]
pub struct Replay {
    pub selection: Selection,
    /// More definitions.
    pub load: Vec<PathBuf>,
    /// Leave out samples, to make intervals of about this length.
    pub interval: Option<Duration>,
    /// Added to the notes of each plan, so that every output has them.
    pub notes: Vec<String>,
    pub track: Track,
}

/// Turns recorded samples, given in order, into those that a [`Replay`] asks for.
pub(crate) struct Player<'a> {
    replay: &'a Replay,
    /// The interval that was asked for, in nanoseconds; 0 for every sample.
    period: u64,
    /// `None` before the first sample, and during a plan that cannot serve the selection.
    stretch: Option<Stretch>,
    /// The plan of the last sample, as it was recorded.
    recorded: Option<Arc<Plan>>,
}

/// The samples of one plan.
struct Stretch {
    /// The latest sample, with the plan that is shown.
    latest: Sample,
    /// Whether the consumer has had `latest`.
    is_given: bool,
    /// The nanoseconds from the sample before `latest` to it.
    gap: u64,
    /// When the interval after the last given sample ends.
    due: u64,
    /// The last sample that was given. Later ones are expected at the pace since then.
    last_given: Option<Position>,
}

/// Where a sample is in a recording.
#[derive(Clone, Copy)]
struct Position {
    number: u64,
    at: u64,
}

/// With more samples than this left in an interval, it is quicker to search for its end.
const MAX_PASSED_OVER: u64 = 4;

impl Replay {
    /// Chooses the track that has the rows of a level, in a recording with this main plan.
    pub fn choose_track(&mut self, main: &Plan, level: Option<Level>) {
        self.track = match level {
            Some(level) if level.detail().is_some() && main.profile.is_none() => Track::Functions,
            Some(level) if level.task_kind().is_some() && !main.target.is_task() => Track::Tasks,
            _ => Track::Main,
        };
    }

    /// The plan as it is shown.
    pub fn plan(&self, recorded: &Arc<Plan>) -> Result<Arc<Plan>> {
        let mut shown = if self.selection == Selection::default() && self.load.is_empty() {
            recorded.clone()
        } else {
            Arc::new(rebind(recorded, &self.selection, &self.load)?)
        };
        if !self.notes.is_empty() {
            Arc::make_mut(&mut shown)
                .notes
                .extend_from_slice(&self.notes);
        }
        Ok(shown)
    }

    /// The first plan that can serve the selection, as it is shown; or else why the first cannot.
    pub fn first_plan(&self, recording: &mut Recording) -> Result<Arc<Plan>> {
        let mut number = 0;
        let mut first_error = None;
        loop {
            let found = recording.sample(number);
            match found.map(|sample| Some(sample.on(self.track)?.plan.clone())) {
                Ok(None) => {
                    first_error.get_or_insert_with(no_such_rows);
                    number = self.next_on_track(recording, number);
                }
                Ok(Some(recorded)) => match self.plan(&recorded) {
                    Ok(plan) => return Ok(plan),
                    Err(error) => {
                        first_error.get_or_insert(error);
                        number = self.first_after_plan(recording, number, &recorded);
                    }
                },
                Err(error) if number >= recording.len() => return Err(first_error.unwrap_or(error)),
                Err(error) => {
                    first_error.get_or_insert(error);
                    number = recording.after_damage(number);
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
        let flow = self.play(recording, &mut consume, &mut damage);
        match (damage, recording.damage()) {
            (Some(error), _) => Err(error),
            (None, Some(at_end)) if flow.is_continue() => Err(Error::Recording(at_end.to_string())),
            (None, _) => Ok(()),
        }
    }

    fn play(
        &self,
        recording: &mut Recording,
        consume: &mut Consumer,
        damage: &mut Option<Error>,
    ) -> ControlFlow<()> {
        let mut player = Player::new(self);
        let mut number = 0;
        while number < recording.len() {
            match recording.sample(number) {
                Ok(sample) => {
                    player.take(sample, consume)?;
                    number = player.next_needed(recording, number);
                }
                Err(error) => {
                    damage.get_or_insert(error);
                    number = recording.after_damage(number);
                }
            }
        }
        player.end_stretch(consume)
    }

    /// The next sample that may have the track, after one that does not.
    fn next_on_track(&self, recording: &mut Recording, number: u64) -> u64 {
        match self.track {
            Track::Functions if recording.may_be_saved_history() => number + 1,
            Track::Functions => match recording.next_trigger(number) {
                Ok(next) => next.unwrap_or(recording.len()),
                // Reading on in order meets the damage too, and tells of it.
                Err(_) => number + 1,
            },
            _ => number + 1,
        }
    }

    /// The number of the first sample after those of a plan.
    fn first_after_plan(&self, recording: &mut Recording, number: u64, plan: &Arc<Plan>) -> u64 {
        let last = recording.last_where(number, None, |sample| {
            let on_track = sample.on(self.track);
            on_track.is_some_and(|sample| Arc::ptr_eq(&sample.plan, plan))
        });
        last.unwrap_or(number) + 1
    }
}

impl<'a> Player<'a> {
    pub(crate) fn new(replay: &'a Replay) -> Self {
        let nanos = replay.interval.unwrap_or_default().as_nanos();
        Self {
            replay,
            period: u64::try_from(nanos).unwrap_or(u64::MAX),
            stretch: None,
            recorded: None,
        }
    }

    /// Takes the next sample, and gives it to the consumer if it ends an interval.
    pub(crate) fn take(&mut self, sample: &Sample, consume: &mut Consumer) -> ControlFlow<()> {
        let Some(sample) = sample.on(self.replay.track) else {
            self.recorded = None;
            return self.end_stretch(consume);
        };
        let is_same_plan = |plan| Arc::ptr_eq(plan, &sample.plan);
        let is_known_plan = self.recorded.as_ref().is_some_and(is_same_plan);
        if !is_known_plan {
            self.end_stretch(consume)?;
            self.recorded = Some(sample.plan.clone());
            match self.replay.plan(&sample.plan) {
                Ok(shown) => self.stretch = Some(Stretch::starting_at(sample, shown)),
                Err(error) => consume(Update::Refused(error))?,
            }
        }
        if let Some(stretch) = &mut self.stretch {
            if is_known_plan && sample.at == stretch.latest.at {
                return stretch.repeat(sample, consume);
            }
            if stretch.needs_every_sample() && !stretch.is_given && sample.at > stretch.latest.at {
                // Only now is it known that the sample before was not the last.
                stretch.latest.is_mid_interval = true;
                consume(Update::Sample(&stretch.latest))?;
            }
            stretch.advance(sample, self.period);
            if stretch.is_given {
                consume(Update::Sample(&stretch.latest))?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Ends the last interval of a plan, which may be short, so that no count is lost.
    pub(crate) fn end_stretch(&mut self, consume: &mut Consumer) -> ControlFlow<()> {
        match self.stretch.take() {
            Some(stretch) if !stretch.is_given => consume(Update::Sample(&stretch.latest)),
            _ => ControlFlow::Continue(()),
        }
    }

    /// The next sample that has to be read, when the last one taken has this number.
    fn next_needed(&mut self, recording: &mut Recording, number: u64) -> u64 {
        match (&mut self.stretch, &self.recorded) {
            (Some(stretch), _) if stretch.needs_every_sample() => number + 1,
            (Some(_), _) if self.replay.track != Track::Main => number + 1,
            (Some(stretch), Some(plan)) => stretch.skip_early(recording, number, plan) + 1,
            (None, Some(refused)) => self.replay.first_after_plan(recording, number, refused),
            (_, None) => self.replay.next_on_track(recording, number),
        }
    }
}

impl Stretch {
    fn starting_at(sample: &Sample, shown: Arc<Plan>) -> Self {
        Self {
            latest: Sample {
                plan: shown,
                ..sample.clone()
            },
            is_given: false,
            gap: 0,
            due: sample.at,
            last_given: None,
        }
    }

    /// Where tasks come and go, the ends of a long interval do not have all of its counts.
    fn needs_every_sample(&self) -> bool {
        self.latest.plan.target.task_kind().is_some()
    }

    fn hold(&mut self, sample: &Sample) {
        let shown = self.latest.plan.clone();
        self.latest.copy_from(sample);
        self.latest.plan = shown;
    }

    /// Takes a sample that repeats the last one's time. It starts the next interval from other totals.
    fn repeat(&mut self, sample: &Sample, consume: &mut Consumer) -> ControlFlow<()> {
        if !self.is_given && self.needs_every_sample() {
            self.latest.is_mid_interval = true;
            consume(Update::Sample(&self.latest))?;
        }
        self.hold(sample);
        if !self.is_given {
            return ControlFlow::Continue(());
        }
        self.latest.is_mid_interval = true;
        consume(Update::Sample(&self.latest))
    }

    /// Takes the next sample, which is to be given if it is the nearest to the end of an interval.
    fn advance(&mut self, sample: &Sample, period: u64) {
        self.gap = sample.at.saturating_sub(self.latest.at);
        self.hold(sample);
        // Up to this time, no later sample is likely to be nearer.
        let nearest_until = sample.at.saturating_add(self.gap.min(period) / 2);
        self.is_given = period == 0 || nearest_until >= self.due;
        if self.is_given && period > 0 {
            let past_due = (nearest_until - self.due) % period;
            self.due = (nearest_until - past_due).saturating_add(period);
        }
    }

    /// Passes over the samples that are far too early to be given. Gives the number of the latest.
    fn skip_early(&mut self, recording: &mut Recording, number: u64, recorded: &Arc<Plan>) -> u64 {
        let here = Position {
            number,
            at: self.latest.at,
        };
        let earlier = self.last_given.unwrap_or(here);
        if self.is_given {
            self.last_given = Some(here);
        }
        let elapsed = here.at.saturating_sub(earlier.at);
        let Some(usual_gap @ 1..) = elapsed.checked_div(here.number - earlier.number) else {
            return number;
        };
        let too_early_until = self.due.saturating_sub(self.gap.max(usual_gap) / 4 * 3);
        let expected_count = too_early_until.saturating_sub(here.at) / usual_gap;
        if expected_count <= MAX_PASSED_OVER {
            return number;
        }
        let hold_if_early = |sample: &Sample| {
            let is_early = Arc::ptr_eq(&sample.plan, recorded) && sample.at < too_early_until;
            if is_early {
                self.hold(sample);
                self.is_given = false;
            }
            is_early
        };
        let guess = number.saturating_add(expected_count);
        // If the search meets damage, reading on in order will too.
        recording
            .last_where(number, Some(guess), hold_if_early)
            .unwrap_or(number)
    }
}

/// The error for a level at which a recording has no rows.
pub fn no_such_rows() -> Error {
    let why = "the recording has no such rows; give that --by or --with to `pmctop record`";
    Error::Usage(why.to_owned())
}
