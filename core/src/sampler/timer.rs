//! When the next sample, or the next upkeep, is due.

use std::time::{Duration, Instant};

/// Ticks on a fixed grid, so that the time that sampling takes adds no drift.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Timer {
    pub due: Instant,
    pub period: Duration,
}

impl Timer {
    pub fn starting_now(period: Duration) -> Self {
        Self {
            due: Instant::now() + period,
            period,
        }
    }

    /// Moves on after a tick. Ticks missed in a stall are dropped, and so is one that would follow too soon.
    pub fn advance(&mut self, now: Instant) {
        self.due += self.period;
        if self.due <= now {
            let behind = (now + self.period / 2 - self.due).as_nanos();
            let into_period = Duration::from_nanos((behind % self.period.as_nanos()) as u64);
            self.due = now + self.period / 2 + (self.period - into_period);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_timer_keeps_its_grid_and_makes_no_burst() {
        let (start, ms) = (Instant::now(), Duration::from_millis);
        let after_tick_at = |late| {
            let mut timer = Timer {
                due: start,
                period: ms(100),
            };
            timer.advance(start + ms(late));
            timer.due - start
        };
        assert_eq!(
            [3, 99, 530, 590].map(after_tick_at),
            [100, 100, 600, 700].map(ms)
        );
    }
}
