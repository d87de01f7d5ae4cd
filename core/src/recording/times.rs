//! Times as users give them, and the samples between two of them.

use std::time::Duration;

use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use jiff::{Span, civil};
use pmctop_drivers::os;

use super::Recording;
use crate::sample::{Sample, timestamp};
use crate::{Error, Result};

/// A time that may need a recording to say when it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Time {
    Instant(jiff::Timestamp),
    Local(DateTime),
    /// The latest such time in the recording, in local time or else in UTC.
    OfDay {
        time: civil::Time,
        is_utc: bool,
    },
    AfterStart(Duration),
    BeforeEnd(Duration),
}

/// A time on one of a sample's clocks, in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Wall(i128),
    Steady(i128),
}

/// The part of a recording that `--from` and `--to` choose: every interval with some of that time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period<T = Time> {
    pub from: Option<T>,
    pub to: Option<T>,
}

const DAY_NANOS: i128 = 86_400_000_000_000;

impl Time {
    /// When it is, in a run from one sample to another.
    pub fn moment(self, first: &Sample, last: &Sample) -> Moment {
        match self {
            Self::Instant(instant) => Moment::Wall(instant.as_nanosecond()),
            Self::Local(local) => Moment::Wall(unix_nanos(local, false)),
            Self::AfterStart(offset) => Moment::Steady(i128::from(first.at) + nanos(offset)),
            Self::BeforeEnd(offset) => Moment::Steady(i128::from(last.at) - nanos(offset)),
            Self::OfDay { time, is_utc } => {
                // The day in UTC is at most one from the local day.
                let today = Offset::UTC.to_datetime(timestamp(last.unix_nanos)).date();
                let on_day = |days: i64| {
                    let day: Date = today.saturating_add(Span::new().days(days));
                    unix_nanos(day.to_datetime(time), is_utc)
                };
                let distance = |&nanos: &i128| {
                    let before = i128::from(first.unix_nanos) - nanos;
                    before.max(nanos - i128::from(last.unix_nanos)).max(0)
                };
                // Of equals the first is taken, which is the latest.
                let nearest = (-2..=2).rev().map(on_day).min_by_key(distance);
                Moment::Wall(nearest.unwrap_or_default())
            }
        }
    }

    /// Whether it can be told from the first sample alone.
    fn needs_end(self) -> bool {
        matches!(self, Self::OfDay { .. } | Self::BeforeEnd(_))
    }
}

fn nanos(duration: Duration) -> i128 {
    duration.as_nanos() as i128
}

fn unix_nanos(time: DateTime, is_utc: bool) -> i128 {
    let as_utc = time.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0));
    if is_utc {
        return as_utc.as_nanos();
    }
    // The offset depends on the instant that we are after, so the first is only an estimate.
    let estimate = as_utc.as_secs() - os::utc_offset(as_utc.as_secs());
    as_utc.as_nanos() - i128::from(os::utc_offset(estimate)) * 1_000_000_000
}

impl Moment {
    /// How long after this moment a sample was taken. It is negative for an earlier one.
    pub fn until(self, sample: &Sample) -> i128 {
        match self {
            Self::Wall(nanos) => i128::from(sample.unix_nanos) - nanos,
            Self::Steady(nanos) => i128::from(sample.at) - nanos,
        }
    }

    /// When it is on the steady clock, going by a sample that is near it.
    pub fn on_clock_of(self, sample: &Sample) -> i128 {
        i128::from(sample.at) - self.until(sample)
    }

    /// Whether an interval has some of the time after this moment. Samples are never quite on time,
    /// so a sliver of a tenth of the interval does not count.
    pub fn is_passed_in(self, start: &Sample, end: &Sample) -> bool {
        10 * self.until(end) > self.until(end) - self.until(start)
    }

    /// Likewise, whether an interval has none of the time before this moment.
    pub fn is_reached_by(self, start: &Sample, end: &Sample) -> bool {
        -10 * self.until(start) <= self.until(end) - self.until(start)
    }
}

impl Period {
    /// When it is, in a run from one sample to another.
    pub fn moments(self, first: &Sample, last: &Sample) -> Result<Period<Moment>> {
        let from = self.from.map(|time| time.moment(first, last));
        let mut to = self.to.map(|time| time.moment(first, last));
        if let (Some(from), Some(until)) = (from, &mut to) {
            // The run may end between the two times of day.
            if let (Some(Time::OfDay { .. }), Moment::Wall(nanos)) = (self.to, *until)
                && matches!(self.from, Some(Time::OfDay { .. }))
                && until.until(last) > from.until(last)
                && nanos + DAY_NANOS > i128::from(last.unix_nanos)
                && nanos + DAY_NANOS / 2 < i128::from(last.unix_nanos)
            {
                *until = Moment::Wall(nanos + DAY_NANOS);
            }
            if until.until(last) >= from.until(last) {
                return Err(Error::Usage("--to must be later than --from".to_owned()));
            }
        }
        Ok(Period { from, to })
    }

    /// When it is, in a stream of which only the first sample is known.
    pub(crate) fn moments_in_pipe(self, first: &Sample) -> Result<Period<Moment>> {
        if [self.from, self.to]
            .into_iter()
            .flatten()
            .any(Time::needs_end)
        {
            let why = "a pipe has no end to count back from; give a time with its date, or one such as +10s";
            return Err(Error::Usage(why.to_owned()));
        }
        self.moments(first, first)
    }
}

impl Recording {
    /// When a period is in this recording.
    pub(crate) fn moments(&mut self, period: Period) -> Result<Period<Moment>> {
        let first = self.sample(0)?.clone();
        period.moments(&first, self.sample(self.len() - 1)?)
    }

    /// When a time is on the steady clock. It may lie outside the recording.
    pub fn steady_time(&mut self, time: Time) -> Result<i128> {
        let first = self.sample(0)?.clone();
        let moment = time.moment(&first, self.sample(self.len() - 1)?);
        let (_, start, _) = self.interval_at(moment)?;
        Ok(moment.on_clock_of(&start))
    }

    /// Leaves out the samples that the period's intervals do not need. Fails if it has no interval.
    pub fn narrow(&mut self, period: Period) -> Result<()> {
        if period.from.is_none() && period.to.is_none() {
            return Ok(());
        }
        let Period { from, to } = self.moments(period)?;
        let first = match from {
            Some(from) => self.first_needed(from)?,
            None => 0,
        };
        let mut last = self.len() - 1;
        if let Some(to) = to {
            let (number, start, end) = self.interval_at(to)?;
            last = last.min(number + u64::from(!to.is_reached_by(&start, &end)));
            // However short the period is, it has the interval that holds it.
            if first == last && to.until(&start) < 0 && to.until(&end) > 0 {
                last += 1;
            }
        }
        if first >= last {
            return Err(self.no_interval()?);
        }
        self.keep_only(first..last + 1);
        Ok(())
    }

    /// The sample that starts the first interval with some of the time after a moment.
    pub(crate) fn first_needed(&mut self, from: Moment) -> Result<u64> {
        let (number, start, end) = self.interval_at(from)?;
        let first = number + u64::from(!from.is_passed_in(&start, &end));
        Ok(first.min(self.len() - 1))
    }

    /// The number and the two ends of the interval that holds a moment, or else of the first or the last.
    fn interval_at(&mut self, moment: Moment) -> Result<(u64, Sample, Sample)> {
        let last = self.len() - 1;
        let number = self.last_where(0, None, |sample| moment.until(sample) <= 0)?;
        let number = number.min(last.saturating_sub(1));
        let start = self.sample(number)?.clone();
        Ok((number, start, self.sample(last.min(number + 1))?.clone()))
    }

    fn no_interval(&mut self) -> Result<Error> {
        let start = timestamp(self.sample(0)?.unix_nanos);
        let end = timestamp(self.sample(self.len() - 1)?.unix_nanos);
        Ok(Error::Recording(format!(
            "{} has no interval at that time; it runs from {start:.0} to {end:.0}",
            self.name()
        )))
    }
}
