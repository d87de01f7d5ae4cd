//! The samples of a file or a folder that is still being written, each once it is there.

use std::thread;
use std::time::Duration;

use crate::Result;
use crate::recording::{Ending, Recording};
use crate::sample::Sample;

/// How often the recording is looked at while it has nothing new.
const LOOK_PERIOD: Duration = Duration::from_millis(100);

pub(super) struct Follower {
    recording: Recording,
    next: u64,
    /// The time and the number of the last sample that was given.
    last: Option<(u64, u64)>,
}

impl Follower {
    pub fn starting_at(recording: Recording, number: u64) -> Self {
        Self {
            recording,
            next: number,
            last: None,
        }
    }

    /// Waits for the next sample. `None` once the recorder has finished.
    pub fn next_sample(&mut self) -> Result<Option<Sample>> {
        while self.next >= self.recording.len() {
            if matches!(self.recording.ending(), Ending::Finished(_)) {
                return Ok(None);
            }
            thread::sleep(LOOK_PERIOD);
            // A folder's samples get other numbers when old ones are joined or dropped.
            if self.recording.refresh()?
                && let Some((at, _)) = self.last
            {
                let guess = Some(self.recording.len());
                let number = self.recording.sample_at(at, guess)?;
                let was_given = self.recording.sample(number)?.at <= at;
                self.next = number + u64::from(was_given);
            }
        }
        let mut sample = self.recording.sample(self.next)?.clone();
        self.next += 1;
        sample.set_number(self.last.map_or(1, |(_, number)| number + 1));
        self.last = Some((sample.at, sample.number));
        Ok(Some(sample))
    }
}
