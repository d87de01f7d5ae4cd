//! Finds a sample in a file by its marks, decompressing nothing on the way.

use std::collections::BTreeMap;
use std::io;
use std::ops::Bound::{Excluded, Unbounded};

use super::frames::{Frames, Mark};

#[derive(Default)]
pub struct Index {
    /// The marks found so far, by the number of samples before each. They narrow later searches.
    marks: BTreeMap<u64, Mark>,
    /// The mark last found, and the offset of each sample from there to the next if they are known.
    latest: (Mark, Vec<u64>),
}

impl Index {
    /// The place of a sample, or one that is a short walk before it. `None` if that is the file's start.
    pub fn place_of(&mut self, number: u64, frames: &mut Frames) -> io::Result<Option<Mark>> {
        if self.latest_place_of(number).is_none() {
            let (Some(mark), next) = self.marks_around(number, frames)? else {
                return Ok(None);
            };
            let offsets = next
                .map(|next| frames.samples_between(mark, next))
                .transpose()?;
            self.latest = (mark, offsets.flatten().unwrap_or_default());
        }
        Ok(self.latest_place_of(number).or(Some(self.latest.0)))
    }

    fn latest_place_of(&self, number: u64) -> Option<Mark> {
        let (mark, offsets) = &self.latest;
        let offset = *offsets.get(usize::try_from(number.checked_sub(mark.samples)?).ok()?)?;
        Some(Mark {
            offset,
            samples: number,
            ..*mark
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
                Some(mark) if mark.samples <= number => (before, low) = (found, mark.offset + 1),
                _ => (after, high) = (found.or(after), middle),
            }
        }
        Ok((before, after))
    }
}
