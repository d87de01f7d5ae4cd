//! The run so far and the user's place in it: pausing, zooming, spikes and the baseline.

use std::ops::{ControlFlow, Range};
use std::time::Duration;

use anyhow::{Result, ensure};
use pmctop_core::history::{History, Point};
use pmctop_core::plan::Selection;
use pmctop_core::sample::Track;

use super::baseline::Baseline;
use super::effect::Effect;
use super::navigation::Focus;
use super::playback::Playback;

/// The least time between frames, in nanoseconds.
pub const FRAME_NANOS: u64 = 40_000_000;
const INTERVALS_MS: [u64; 13] = [
    1, 10, 20, 50, 100, 250, 500, 1000, 2000, 5000, 10_000, 30_000, 60_000,
];
/// A chart grows with the run between these numbers of intervals. Each zoom shows four times as many.
const CHART_INTERVALS: Range<u64> = 20..120;

pub struct Timeline {
    /// The samples of the track that is shown.
    pub history: History,
    pub(super) track: Track,
    /// A stream's own samples, with all that is beside them, while another track is shown.
    pub(super) hidden_main: Option<History>,
    /// The time between samples. For a pipe it is known only from its second sample on.
    pub interval: Option<Duration>,
    /// The recording that history is read from, if it is one that can seek.
    pub playback: Option<Playback>,
    pub baseline: Option<Baseline>,
    pub effect: Effect,
    zoom: u32,
}

/// The time that a chart covers. Early in a run it starts before the clock's zero.
#[derive(Clone, Copy)]
pub struct Window {
    pub end: u64,
    pub length: u64,
}

impl Window {
    pub fn start(self) -> u64 {
        self.end.saturating_sub(self.length)
    }
}

impl Timeline {
    pub fn new(interval: Option<Duration>) -> Self {
        Self {
            history: History::default(),
            track: Track::Main,
            hidden_main: None,
            interval,
            playback: None,
            baseline: None,
            effect: Effect::default(),
            zoom: 0,
        }
    }

    /// Reads a recording's outline, and plays it from the start with the whole run in the chart.
    pub fn open(&mut self, mut playback: Playback) -> Result<()> {
        let name = playback.name().to_owned();
        self.track = playback.track();
        self.history = playback.outline();
        self.interval = Some(playback.interval);
        self.playback = Some(playback);
        // The chart starts out with the whole run, for which the outline is enough.
        while !self.shows_whole_run() {
            self.zoom += 1;
        }
        self.seek(0);
        ensure!(
            self.history.current().is_some(),
            "{name} has no whole interval"
        );
        self.resume();
        Ok(())
    }

    /// Shows other columns of a recording, at the same time.
    pub fn select(&mut self, selection: Selection) -> Result<()> {
        if let Some(playback) = &mut self.playback {
            playback.select(selection)?;
            let at = self.history.current_times().end;
            self.history = playback.outline();
            self.seek(at);
        }
        Ok(())
    }

    pub fn is_paused(&self) -> bool {
        match &self.playback {
            Some(playback) => !playback.is_playing,
            None => !self.history.is_following(),
        }
    }

    pub fn toggle_pause(&mut self) {
        if self.is_paused() {
            self.resume()
        } else {
            self.step(0)
        }
    }

    /// Goes to the present; or plays a recording on, from its start if it has ended.
    pub fn resume(&mut self) {
        if self.playback.is_some() && self.history.current_times().end == self.history.span().end {
            self.seek(0);
        }
        match &mut self.playback {
            Some(playback) => playback.is_playing = true,
            None => self.history.follow(),
        }
    }

    /// Stops a recording, and reads `reach` samples on each side of a time.
    fn stop_near(&mut self, at: u64, reach: u64) {
        if let Some(playback) = &mut self.playback {
            playback.is_playing = false;
            playback.fill(&mut self.history, at, reach);
        }
    }

    pub fn step(&mut self, by: isize) {
        self.stop_near(
            self.history.current_times().end,
            by.unsigned_abs() as u64 + 1,
        );
        self.history.step(by);
    }

    pub fn seek(&mut self, mut at: u64) {
        if self.track == Track::Functions
            && let Some(playback) = &mut self.playback
            && let Some(nearest) = playback.nearest_on(self.track, at)
            && nearest.at.abs_diff(at) > self.interval.unwrap_or_default().as_nanos() as u64
        {
            at = nearest.at;
        }
        self.stop_near(at, u64::MAX);
        self.history.seek(at);
        self.fill_chart();
    }

    /// An outline is too coarse for a chart that is zoomed in.
    fn fill_chart(&mut self) {
        let window = self.window();
        if !self.shows_whole_run()
            && let Some(playback) = &mut self.playback
        {
            playback.fill_chart(&mut self.history, window.start()..window.end);
        }
    }

    /// The interval for the header. A recorder's folder has longer ones further back.
    pub fn shown_interval(&self) -> Option<u64> {
        let usual = self.interval?.as_nanos() as u64;
        let shown = self.history.current_times();
        let is_joined = self.playback.is_some() && (shown.end - shown.start) / 2 >= usual;
        Some(if is_joined {
            shown.end - shown.start
        } else {
            usual
        })
    }

    fn interval_nanos(&self) -> u64 {
        self.interval.unwrap_or_default().as_nanos() as u64
    }

    /// How long a playing recording shows an interval.
    pub fn playing_pace(&self) -> Option<Duration> {
        let pace = Duration::from_nanos(self.interval_nanos().max(FRAME_NANOS));
        let is_playing = self.playback.as_ref()?.is_playing;
        is_playing.then_some(pace.min(Duration::from_secs(1)))
    }

    /// Moves a recording on by a frame. Breaks once it has played what `-n` asked for.
    pub fn play_next(&mut self) -> ControlFlow<()> {
        let before = self.history.current_times();
        let intervals = (FRAME_NANOS / self.interval_nanos().max(1)).clamp(1, 10);
        self.step(intervals as isize);
        let Some(playback) = &mut self.playback else {
            return ControlFlow::Continue(());
        };
        playback.is_playing = self.history.current_times() != before;
        if let Some(left) = &mut playback.intervals_left {
            *left = left.saturating_sub(intervals);
            if *left == 0 || !playback.is_playing {
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    }

    /// The next longer interval on offer, or for a negative `by` the next shorter.
    pub fn next_interval(&self, by: isize) -> Duration {
        let now = self.interval.unwrap_or_default();
        let mut choices = INTERVALS_MS.into_iter().map(Duration::from_millis);
        let next = if by < 0 {
            choices.rfind(|&choice| choice < now)
        } else {
            choices.find(|&choice| choice > now)
        };
        next.unwrap_or(now)
    }

    /// The time that so many of history's intervals take.
    fn length_of(&self, intervals: u64) -> u64 {
        self.interval_nanos()
            .max(FRAME_NANOS)
            .saturating_mul(intervals)
    }

    fn longest_window(&self) -> u64 {
        self.length_of(
            CHART_INTERVALS
                .end
                .saturating_mul(4u64.saturating_pow(self.zoom)),
        )
    }

    pub fn shows_whole_run(&self) -> bool {
        let run = self.history.span();
        run.end.saturating_sub(run.start) <= self.longest_window()
    }

    /// Zooms out, or for a negative `by` in.
    pub fn zoom_by(&mut self, by: isize) {
        self.zoom = self.zoom.saturating_add_signed(by as i32);
        self.fill_chart();
    }

    /// It ends at the newest sample, unless that would leave the cursor out of sight.
    pub fn window(&self) -> Window {
        let run = self.history.span();
        let shortest = self.length_of(CHART_INTERVALS.start);
        let length = run
            .end
            .saturating_sub(run.start)
            .clamp(shortest, self.longest_window());
        let newest = Window {
            end: run.end,
            length,
        };
        let shown = self.history.current_times();
        if shown.start >= newest.start() {
            return newest;
        }
        let centred = shown.end.saturating_add(length / 2);
        let end = centred.max(run.start.saturating_add(length)).min(run.end);
        Window { end, length }
    }

    /// The last or the next time that the chosen cell was far from its usual value.
    pub fn find_spike(&self, focus: Focus, direction: isize) -> Option<u64> {
        let series = self
            .history
            .series(focus.table, focus.home(), focus.column, u64::MAX);
        let mut points: Vec<_> = series.collect();
        points.reverse();
        let here = self.history.current_times().end;
        let mut peaks = peaks(&points).into_iter();
        if direction < 0 {
            peaks.rfind(|&at| at < here)
        } else {
            peaks.find(|&at| at > here)
        }
    }

    /// Marks the shown interval; then, from another one, the stretch between the two; then nothing.
    pub fn cycle_baseline(&mut self) -> Result<String> {
        let here = self.history.current_times();
        let (baseline, next) = match self.baseline.take() {
            None => (
                Baseline::mark(&self.history, here, true)?,
                "B at another time extends it to there",
            ),
            Some(Baseline {
                times: Some(first),
                can_extend: true,
                ..
            }) if first != here => {
                let stretch = first.start.min(here.start)..first.end.max(here.end);
                (Baseline::mark(&self.history, stretch, false)?, "B drops it")
            }
            Some(_) => return Ok("Baseline dropped".to_owned()),
        };
        let message = format!("Baseline: {}. {next}", baseline.name);
        self.baseline = Some(baseline);
        Ok(message)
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
