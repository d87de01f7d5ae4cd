//! Notices when a sample's time cannot be trusted: we were held up while taking it, or the machine slept.

use std::time::SystemTime;

use super::Clock;

const MILLISECOND: u64 = 1_000_000;
/// How often a sample is taken, when each time is slower than usual.
const MAX_TRIES: usize = 3;
/// The shortest suspend, in nanoseconds.
const MIN_SLEEP: i64 = 250_000_000;

/// Compares each sample's times with those of earlier ones.
#[derive(Default)]
pub(crate) struct Timing {
    /// When the last sample began.
    last: Option<Moment>,
    /// How long the slower samples take. It falls slowly, as a second try gains little on a machine that jitters.
    usual: u64,
}

/// Both clocks, at the start of a sample.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub at: u64,
    pub unix_nanos: i64,
}

impl Moment {
    pub fn now(clock: &Clock) -> Self {
        let at = clock.now();
        Self {
            at,
            unix_nanos: SystemTime::UNIX_EPOCH
                .elapsed()
                .map_or(0, |time| time.as_nanos() as i64),
        }
    }
}

impl Timing {
    /// Whether the readings from `start` to `end` are too far apart to be one sample, as after a SIGSTOP.
    pub(crate) fn was_held_up(&mut self, start: Moment, end: u64) -> bool {
        let took = end - start.at;
        let interval = self.last.map_or(0, |last| start.at - last.at);
        let usual = self.usual;
        self.usual = took.clamp(usual - usual / 16, 2 * usual + MILLISECOND);
        took > 2 * usual + MILLISECOND.max(interval / 100)
    }

    /// Whether the wall clock has run ahead since the last sample.
    ///
    /// In a suspend the steady clock stands still, while some counters run on and others are reset.
    pub(crate) fn may_have_slept(&mut self, start: Moment, end: u64) -> bool {
        let Some(last) = self.last.replace(start) else {
            return false;
        };
        // The steady clock is taken at the end, as we may have been stopped between the two clocks.
        let by_wall_clock = start.unix_nanos.saturating_sub(last.unix_nanos);
        by_wall_clock.saturating_sub_unsigned(end - last.at) > MIN_SLEEP
    }
}

/// The readings of one sample that were slower than usual.
#[derive(Default)]
pub(crate) struct SlowTries {
    count: usize,
    fastest: Option<u64>,
}

impl SlowTries {
    /// Notes one more, and says whether it stands all the same.
    ///
    /// The machine may just be slow to read, which the first sample cannot know. But a try that is far
    /// slower than an earlier one was held up, and its groups would cover different times.
    pub fn accept(&mut self, took: u64) -> bool {
        self.count += 1;
        let fastest = took.min(self.fastest.unwrap_or(took));
        self.fastest = Some(fastest);
        let is_even = took <= 2 * fastest + MILLISECOND;
        self.count >= MAX_TRIES && is_even || self.count == 3 * MAX_TRIES
    }
}

/// Runs `read` until nothing interrupts it, so that the time that it gives is that of its readings.
pub(crate) fn uninterrupted<E>(
    clock: &Clock,
    mut read: impl FnMut() -> Result<(), E>,
) -> Result<u64, E> {
    let mut now = clock.now();
    for _ in 0..MAX_TRIES {
        read()?;
        let start = std::mem::replace(&mut now, clock.now());
        if now - start < 2 * MILLISECOND {
            break;
        }
    }
    Ok(now)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moment(at: u64, wall: i64) -> Moment {
        Moment {
            at: at * MILLISECOND,
            unix_nanos: wall * MILLISECOND as i64,
        }
    }

    #[test]
    fn only_a_wall_clock_that_runs_ahead_is_a_sleep() {
        let mut timing = Timing::default();
        let mut slept =
            |at, wall, end: u64| timing.may_have_slept(moment(at, wall), end * MILLISECOND);
        assert!(!slept(0, 5000, 1));
        assert!(!slept(1000, 6000, 1001));
        assert!(!slept(2000, 9000, 4001), "a stop between the two clocks");
        assert!(!slept(5000, 3000, 5001), "a clock that is set back");
        assert!(slept(6000, 5000, 6001));
    }

    #[test]
    fn a_machine_that_is_always_slow_to_read_is_soon_not_read_twice() {
        let mut timing = Timing::default();
        let mut held_up = |took: u64| timing.was_held_up(moment(0, 0), took * MILLISECOND);
        assert_eq!(
            [10, 10, 10, 10, 10, 500, 10].map(&mut held_up),
            [true, true, true, false, false, true, false]
        );
    }

    #[test]
    fn a_last_try_that_was_held_up_does_not_stand() {
        let tries = |times: &[u64]| {
            let mut slow = SlowTries::default();
            1 + times
                .iter()
                .take_while(|&took| !slow.accept(took * MILLISECOND))
                .count()
        };
        assert_eq!(tries(&[10, 10, 10, 10]), 3);
        assert_eq!(tries(&[10, 10, 120, 11, 10]), 4);
        assert_eq!(tries(&[1, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9]), 9);
    }
}
