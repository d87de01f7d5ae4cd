//! Pausing, zooming, finding spikes and changing the interval.

use std::ops::Range;
use std::time::Duration;

use pmctop_core::sampler::Command;

use super::{App, LoopAction, Origin, Point};
use crate::tui::feed::FRAME_NANOS;

const INTERVALS_MS: [u64; 13] = [
    1, 10, 20, 50, 100, 250, 500, 1000, 2000, 5000, 10_000, 30_000, 60_000,
];
/// A chart grows with the run between these numbers of intervals. Each zoom shows four times as many.
const CHART_INTERVALS: Range<u64> = 20..120;

impl App {
    pub fn is_paused(&self) -> bool {
        self.playback()
            .map_or(!self.history.is_following(), |playback| {
                !playback.is_playing
            })
    }

    pub fn toggle_pause(&mut self) {
        if self.is_paused() {
            self.resume()
        } else {
            self.step(0)
        }
    }

    /// Goes to the present; or plays a recording on, from its start if it has ended.
    pub(super) fn resume(&mut self) {
        if self.playback().is_some() && self.history.shown_times().end == self.history.span().end {
            self.seek(0);
        }
        match &mut self.origin {
            Origin::Live { .. } => self.history.follow(),
            Origin::Replay(playback) => playback.is_playing = true,
        }
    }

    /// Stops, with `reach` intervals on each side of a time at hand.
    fn stop_near(&mut self, at: u64, reach: u64) {
        if let Origin::Replay(playback) = &mut self.origin {
            playback.is_playing = false;
            playback.fill(&mut self.history, at, reach + 1);
        }
    }

    pub fn step(&mut self, by: isize) {
        self.stop_near(self.history.shown_times().end, by.unsigned_abs() as u64);
        self.history.step(by);
    }

    pub fn seek(&mut self, at: u64) {
        self.stop_near(at, u64::MAX - 1);
        self.history.seek(at);
    }

    /// Reads a recording's outline, and plays it from the start with the whole run in the chart.
    pub(super) fn rewind(&mut self) -> anyhow::Result<()> {
        if let Origin::Replay(playback) = &mut self.origin {
            (self.history, self.interval) = (playback.outline(), playback.interval);
            self.seek(0);
            let name = self.playback().map_or("", |playback| playback.name());
            anyhow::ensure!(
                self.history.shown().is_some(),
                "{name} has no whole interval"
            );
            self.resume();
            while !self.shows_whole_run() {
                self.zoom += 1;
            }
            self.refresh();
        }
        Ok(())
    }

    /// How long a playing recording shows an interval.
    pub fn replay_pace(&self) -> Option<Duration> {
        let pace = self
            .interval
            .clamp(Duration::from_nanos(FRAME_NANOS), Duration::from_secs(1));
        self.playback()
            .filter(|playback| playback.is_playing)
            .map(|_| pace)
    }

    pub fn play(&mut self) {
        let before = self.history.shown_times();
        self.step((FRAME_NANOS / (self.interval.as_nanos() as u64).max(1)).clamp(1, 10) as isize);
        if let Origin::Replay(playback) = &mut self.origin {
            playback.is_playing = self.history.shown_times() != before;
            playback.left = playback.left.map(|left| {
                if playback.is_playing {
                    left.saturating_sub(1)
                } else {
                    0
                }
            });
            self.loop_action = (playback.left == Some(0)).then_some(LoopAction::Quit);
        }
        self.refresh();
    }

    pub fn step_interval(&mut self, by: isize) {
        let mut choices = INTERVALS_MS.into_iter().map(Duration::from_millis);
        let next = match by {
            ..0 => choices.rfind(|&choice| choice < self.interval),
            _ => choices.find(|&choice| choice > self.interval),
        };
        let interval = next.unwrap_or(self.interval);
        match self.live() {
            Ok((_, sampler_handle)) => {
                sampler_handle.send(Command::Interval(interval));
                self.interval = interval;
            }
            Err(error) => self.report(Err(error)),
        }
    }

    fn intervals(&self, count: u64) -> u64 {
        (self.interval.as_nanos() as u64)
            .max(FRAME_NANOS)
            .saturating_mul(count)
    }

    fn longest_window(&self) -> u64 {
        self.intervals(
            CHART_INTERVALS
                .end
                .saturating_mul(4u64.saturating_pow(self.zoom)),
        )
    }

    pub fn shows_whole_run(&self) -> bool {
        let run = self.history.span();
        run.end.saturating_sub(run.start) <= self.longest_window()
    }

    pub fn zoom_by(&mut self, by: isize) {
        if by > 0 && self.shows_whole_run() {
            self.tell("The chart shows the whole run; Z zooms in");
        } else {
            self.zoom = self.zoom.saturating_add_signed(by as i32);
        }
    }

    /// The time at a chart's right edge, and the length that it covers. It keeps the cursor in sight.
    pub fn window(&self) -> (u64, u64) {
        let run = self.history.span();
        let length = run
            .end
            .saturating_sub(run.start)
            .clamp(self.intervals(CHART_INTERVALS.start), self.longest_window());
        let shown = self.history.shown_times();
        let is_in_sight = shown.start >= run.end.saturating_sub(length);
        let around = shown
            .end
            .saturating_add(length / 2)
            .max(run.start.saturating_add(length));
        (
            if is_in_sight {
                run.end
            } else {
                around.min(run.end)
            },
            length,
        )
    }

    /// Goes to the last or the next time that the chosen cell was far from its usual value.
    pub fn seek_spike(&mut self, direction: isize) {
        let Some(focus) = self.focus() else { return };
        let mut points: Vec<_> = self
            .history
            .series(focus.table_index, focus.home(), focus.column, u64::MAX)
            .collect();
        points.reverse();
        let (here, peaks) = (self.history.shown_times().end, peaks(&points));
        let found = match direction {
            ..0 => peaks.iter().rfind(|&&at| at < here),
            _ => peaks.iter().find(|&&at| at > here),
        };
        let name = focus.table_index.column(focus.column).heading();
        match found {
            Some(&at) => self.seek(at),
            None => self.tell(format!(
                "No {} spike in {name}",
                if direction < 0 { "earlier" } else { "later" }
            )),
        }
    }
}

/// The peak of each stretch that strays from the median by most of the largest distance.
fn peaks(points: &[Point]) -> Vec<u64> {
    let mut values: Vec<_> = points.iter().filter_map(|point| point.value).collect();
    values.sort_by(f32::total_cmp);
    let Some(&median) = values.get(values.len() / 2) else {
        return Vec::new();
    };
    let distance = |point: &Point| point.value.map_or(0.0, |value| (value - median).abs());
    let least = 0.7 * points.iter().map(distance).fold(0.0, f32::max);
    let peak = |stretch: &[Point]| {
        stretch
            .iter()
            .max_by(|a, b| distance(a).total_cmp(&distance(b)))
            .map(|point| point.to)
    };
    points
        .split(|point| distance(point) <= least)
        .filter_map(peak)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spike_is_a_peak_or_a_dip_but_not_a_gap_or_a_ripple() {
        let peaks_of = |values: &[f32]| {
            let point = |(at, value): (u64, &f32)| Point {
                from: at,
                to: at,
                value: Some(*value).filter(|v| v.is_finite()),
            };
            peaks(&(0..).zip(values).map(point).collect::<Vec<_>>())
        };
        assert_eq!(
            peaks_of(&[5.0, 5.2, 8.5, 9.0, 5.0, f32::NAN, 4.9, 1.0, 5.0, 5.0]),
            [3, 7]
        );
        assert!(peaks_of(&[2.0; 5]).is_empty());
    }
}
