//! Which track the timeline shows: the machine, or the tasks or the functions that are beside it.

use itertools::Itertools;
use pmctop_core::history::{History, unpack_all};
use pmctop_core::sample::{Sample, Track};

use super::timeline::Timeline;

impl Timeline {
    pub fn track(&self) -> Track {
        self.track
    }

    /// All that a stream has given, whichever track is shown.
    pub fn whole(&self) -> &History {
        self.hidden_main.as_ref().unwrap_or(&self.history)
    }

    /// Takes a stream's next sample.
    pub fn take(&mut self, sample: Sample) {
        match &mut self.hidden_main {
            Some(main) => {
                self.history.insert(sample.on(self.track).cloned());
                main.insert([sample]);
            }
            None => self.history.insert([sample]),
        }
    }

    /// Takes a live sample, which may have the machine's beside it. It is kept the other way round, as a
    /// recorder does, so that the machine has one history. What was asked for is shown once it has an interval.
    pub fn take_live(&mut self, mut asked: Sample) {
        let (sample, track) = match asked.beside.pop() {
            Some(mut machine) => {
                let track = Track::beside(&asked.plan);
                machine.beside.push(asked);
                (machine, track)
            }
            None => (asked, Track::Main),
        };
        let earlier = self.whole().heads().next_back();
        let ends_interval = (earlier.and_then(|earlier| earlier.on(track)))
            .zip(sample.on(track))
            .is_some_and(|(earlier, later)| earlier.shares_plan_with(later));
        self.take(sample);
        if ends_interval && self.history.is_following() {
            self.show(track);
        }
    }

    /// The head of a sample of a track near the shown time, if there is any.
    pub fn nearest_on(&mut self, track: Track) -> Option<Sample> {
        let at = self.middle_of_shown();
        if let Some(playback) = &mut self.playback {
            return playback.nearest_on(track, at);
        }
        let on_track = self.whole().heads().filter_map(|sample| sample.on(track));
        let intervals = on_track
            .tuple_windows()
            .filter(|(start, end): &(&Sample, &Sample)| start.shares_plan_with(end));
        let (_, end) = intervals.min_by_key(|(_, end)| end.at.abs_diff(at))?;
        Some(end.clone())
    }

    /// Tracks are read one after the other, so the ends of their intervals differ a little.
    fn middle_of_shown(&self) -> u64 {
        let shown = self.history.current_times();
        shown.start.midpoint(shown.end)
    }

    /// Shows a track at the same time, or as near to that as it has samples.
    pub fn show(&mut self, track: Track) {
        if track == self.track {
            return;
        }
        let at = self.middle_of_shown();
        let was_following = self.playback.is_none() && self.history.is_following();
        self.track = track;
        if let Some(playback) = &mut self.playback {
            playback.set_track(track);
            self.history = playback.outline();
        } else {
            if let Some(main) = self.hidden_main.take() {
                self.history = main;
            }
            self.history.follow();
            if track != Track::Main {
                let mut shown = History::default();
                let samples = unpack_all(self.history.packed());
                shown.insert(samples.filter_map(|sample| sample.on(track).cloned()));
                self.hidden_main = Some(std::mem::replace(&mut self.history, shown));
            }
        }
        if !was_following {
            self.seek(at);
        }
    }
}
