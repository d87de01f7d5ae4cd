//! Finds a sample in a file by its marks, decompressing nothing on the way.

use std::collections::BTreeMap;
use std::io;
use std::ops::Bound::{Excluded, Unbounded};

use super::frames::{Frames, Mark};

#[derive(Default)]
pub struct Index {
    /// The marks found so far, by the number of samples before each. They narrow later searches.
    marks: BTreeMap<u64, Mark>,
    /// The mark last found.
    latest: Mark,
    /// The offset of each sample from `latest` to the next mark. Empty if they are not known.
    offsets: Vec<u64>,
}

impl Index {
    /// The place of a sample, or one that is a short walk before it. `None` if that is the file's start.
    pub fn place_of(&mut self, number: u64, frames: &mut Frames) -> io::Result<Option<Mark>> {
        if let Some(place) = self.known_place_of(number) {
            return Ok(Some(place));
        }
        let (Some(mark), next) = self.marks_around(number, frames)? else {
            return Ok(None);
        };
        self.offsets = match next {
            Some(next) => frames.samples_between(mark, next)?.unwrap_or_default(),
            None => Vec::new(),
        };
        self.latest = mark;
        Ok(Some(self.known_place_of(number).unwrap_or(mark)))
    }

    fn known_place_of(&self, number: u64) -> Option<Mark> {
        let index = usize::try_from(number.checked_sub(self.latest.samples)?).ok()?;
        Some(Mark {
            offset: *self.offsets.get(index)?,
            samples: number,
            ..self.latest
        })
    }

    /// The last mark with at most this many samples before it, and the next, by bisection.
    fn marks_around(
        &mut self,
        number: u64,
        frames: &mut Frames,
    ) -> io::Result<(Option<Mark>, Option<Mark>)> {
        let mut before = self
            .marks
            .range(..=number)
            .next_back()
            .map(|(_, &mark)| mark);
        let mut after = self
            .marks
            .range((Excluded(number), Unbounded))
            .next()
            .map(|(_, &mark)| mark);
        let mut low = before.map_or(0, |mark| mark.offset + 1);
        let mut high = after.map_or(frames.length, |mark| mark.offset);
        while low < high {
            let middle = if high - low <= Frames::CHUNK as u64 {
                low
            } else {
                low.midpoint(high)
            };
            let found = frames.first_mark(middle, high)?;
            self.marks.extend(found.map(|mark| (mark.samples, mark)));
            match found {
                Some(mark) if mark.samples <= number => {
                    before = found;
                    low = mark.offset + 1;
                }
                _ => {
                    after = found.or(after);
                    high = middle;
                }
            }
        }
        Ok((before, after))
    }
}
