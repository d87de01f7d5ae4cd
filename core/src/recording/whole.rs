//! A file or a folder as one run of numbered samples, of which it holds only one at a time.

use std::io::{Read, Seek};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::parts::{self, Contents, Part};
use super::reader::FileReader;
use super::{Ending, Run};
use crate::plan::Plan;
use crate::sample::{Sample, Trigger};
use crate::{Error, Result, history};

/// An open recording. Opening it, and finding a sample, bisect its files; reading in order just goes on.
pub struct Recording {
    name: String,
    /// Absent for bytes in memory.
    path: Option<PathBuf>,
    /// Its files in order of time. They stay open, so that a recorder may delete them meanwhile.
    parts: Vec<Part>,
    /// Of all the files together.
    contents: Contents,
    /// The reader of one file, and the numbers that its samples have among all.
    reader: FileReader,
    in_reader: Range<u64>,
    /// The samples that it is narrowed to. Callers count from the first of them.
    shown: Range<u64>,
    /// The sample last read, and its number among all.
    current: Option<(u64, Sample)>,
}

impl Recording {
    /// Opens a file, or a recorder's folder, with the whole samples that it has now.
    pub fn open(path: &Path) -> Result<Self> {
        let parts = parts::open(path, &[])?;
        Ok(Self {
            path: Some(path.to_owned()),
            ..Self::of_parts(parts, path.display().to_string())?
        })
    }

    /// Opens any bytes. Messages call them `name`.
    pub fn new(input: impl Read + Seek + Send + 'static, name: &str) -> Result<Self> {
        let mut reader = FileReader::new(input, name)?;
        let contents = reader.scan()?;
        Ok(Self::with_reader(name.to_owned(), reader, contents))
    }

    pub(super) fn of_parts(parts: Vec<Part>, name: String) -> Result<Self> {
        let Some(first) = parts.first() else {
            return Err(Error::Recording(format!(
                "{name} is a folder with no samples that `pmctop record` wrote"
            )));
        };
        let reader = first.reader()?;
        let whole = Self::with_reader(name, reader, Contents::of_all(&parts));
        Ok(Self {
            in_reader: 0..first.contents.samples,
            parts,
            ..whole
        })
    }

    fn with_reader(name: String, reader: FileReader, contents: Contents) -> Self {
        Self {
            name,
            path: None,
            parts: Vec::new(),
            reader,
            in_reader: 0..contents.samples,
            shown: 0..contents.samples,
            contents,
            current: None,
        }
    }

    /// Takes in what has been written since it was opened. If that is anything, all samples are
    /// shown again, and those of a folder may have other numbers.
    pub(crate) fn refresh(&mut self) -> Result<bool> {
        let Some(path) = &self.path else {
            return Ok(false);
        };
        let parts = parts::open(path, &self.parts)?;
        if parts
            .iter()
            .map(Part::state)
            .eq(self.parts.iter().map(Part::state))
        {
            return Ok(false);
        }
        let mut fresh = Self::of_parts(parts, self.name.clone())?;
        fresh.path = self.path.take();
        fresh.reader.take_plans_of(&mut self.reader);
        *self = fresh;
        Ok(true)
    }

    /// How many samples there are.
    pub fn len(&self) -> u64 {
        self.shown.end - self.shown.start
    }

    pub fn is_empty(&self) -> bool {
        self.shown.is_empty()
    }

    /// Leaves out all but these samples, which are then counted from 0.
    pub(super) fn keep_only(&mut self, numbers: Range<u64>) {
        self.shown = self.shown.start + numbers.start..self.shown.start + numbers.end;
    }

    /// Whether some samples are left out.
    pub fn is_narrowed(&self) -> bool {
        self.len() < self.contents.samples
    }

    /// Whether the monitor may have saved it. Its tracks then come and go without a trigger.
    pub fn may_be_saved_history(&self) -> bool {
        self.contents.ending == Ending::Unknown
            && self.contents.samples <= history::MAX_SAMPLES as u64
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.parts.iter().map(|part| part.state().0)
    }

    /// The program and release that wrote it.
    pub fn written_by(&self) -> &str {
        self.reader.written_by()
    }

    pub fn bytes(&self) -> u64 {
        self.contents.bytes
    }

    /// Why a file's samples end before the file does. One that was merely cut short has no damage.
    pub fn damage(&self) -> Option<&str> {
        self.contents.damage.as_deref()
    }

    pub fn ending(&self) -> Ending {
        if self.shown.end < self.contents.samples {
            return Ending::Unknown;
        }
        self.contents.ending
    }

    /// A sample, counted from 0. Samples of one plan share one `Arc`, in whatever order they are read.
    pub fn sample(&mut self, number: u64) -> Result<&Sample> {
        if number >= self.len() {
            return Err(Error::Recording(match (self.len(), self.damage()) {
                (0, Some(damage)) => damage.to_owned(),
                (0, None) => format!("{} has no samples", self.name),
                (len, _) => format!("{} has only {len} samples", self.name),
            }));
        }
        let number = self.shown.start + number;
        let current = match self.current.take_if(|(current, _)| *current == number) {
            Some(current) => current,
            None => (number, self.read(number)?),
        };
        Ok(&self.current.insert(current).1)
    }

    fn read(&mut self, number: u64) -> Result<Sample> {
        if !self.in_reader.contains(&number) {
            self.turn_to_part_with(number)?;
        }
        let mut sample = self.reader.sample(number - self.in_reader.start)?;
        sample.set_number(number + 1);
        Ok(sample)
    }

    fn turn_to_part_with(&mut self, number: u64) -> Result<()> {
        let mut start = 0;
        for part in &self.parts {
            let numbers = start..start + part.contents.samples;
            if numbers.contains(&number) {
                let mut reader = part.reader()?;
                reader.take_plans_of(&mut self.reader);
                self.reader = reader;
                self.in_reader = numbers;
                break;
            }
            start = numbers.end;
        }
        Ok(())
    }

    /// The runs of a benchmark, each with the numbers of its samples. Other recordings have none.
    pub fn runs(&mut self) -> Result<Vec<(Run, Range<u64>)>> {
        self.reader.runs()
    }

    /// The number that a plan of one of its samples has in the files.
    pub(super) fn number_of(&self, plan: &Arc<Plan>) -> Option<u64> {
        self.reader.number_of(plan)
    }

    /// The number of the last sample taken no later than `at` on the steady clock, or else 0.
    pub fn sample_at(&mut self, at: u64, guess: Option<u64>) -> Result<u64> {
        self.last_where(0, guess, |sample| sample.at <= at)
    }

    /// The end of the run of samples after `from` for which `holds` is true. It must be false for all later ones.
    /// With a guess, the search goes outward from there in ever longer steps.
    pub fn last_where(
        &mut self,
        from: u64,
        mut guess: Option<u64>,
        mut holds: impl FnMut(&Sample) -> bool,
    ) -> Result<u64> {
        let mut low = from;
        let mut high = self.len();
        let mut step = 1u64;
        while low + 1 < high {
            let tried = match guess {
                Some(guess) => guess.clamp(low + 1, high - 1),
                None => low.midpoint(high),
            };
            let has_held = holds(self.sample(tried)?);
            if has_held {
                low = tried;
            } else {
                high = tried;
            }
            // Once a step would cover half of what is left, bisecting is quicker.
            if guess.is_some() && 2 * step < high - low {
                guess = Some(if has_held { low + step } else { high - step });
            } else {
                guess = None;
            }
            step = step.saturating_mul(2).min(self.len());
        }
        Ok(low)
    }

    /// The first sample after this one that ends an interval in which a trigger fired.
    pub fn next_trigger(&mut self, after: u64) -> Result<Option<u64>> {
        let seen = self.sample(after)?.last_trigger();
        if self.sample(self.len() - 1)?.last_trigger() <= seen {
            return Ok(None);
        }
        let quiet = self.last_where(after, None, |sample| sample.last_trigger() <= seen)?;
        Ok(Some(quiet + 1))
    }

    /// The last such sample before this one.
    pub fn previous_trigger(&mut self, before: u64) -> Result<Option<u64>> {
        let latest = self.sample(before.saturating_sub(1))?.last_trigger();
        if self.sample(0)?.last_trigger() >= latest {
            return Ok(None);
        }
        let quiet = self.last_where(0, None, |sample| sample.last_trigger() < latest)?;
        Ok(Some(quiet + 1))
    }

    /// Every trigger in order of time, each with the number of the sample that ends its interval.
    pub fn triggers(&mut self) -> Result<Vec<(u64, Trigger)>> {
        let mut found = Vec::new();
        let mut number = 0;
        while let Some(next) = self.next_trigger(number)? {
            let earlier = self.sample(number)?.clone();
            let fired = self.sample(next)?.triggers_since(&earlier);
            found.extend(fired.map(|trigger| (next, trigger.clone())));
            number = next;
        }
        Ok(found)
    }

    /// The next sample worth trying after this one has failed.
    pub(crate) fn after_damage(&mut self, number: u64) -> u64 {
        let in_file = self.reader.after_damage();
        let next = in_file.map_or(self.in_reader.end, |next| self.in_reader.start + next);
        next.saturating_sub(self.shown.start).max(number + 1)
    }
}
