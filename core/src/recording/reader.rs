//! Reads any sample of a recording, holding only one at a time.

use std::collections::HashMap;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Weak};

use super::format::{
    BesidePlanLine, ChangesLine, End, EndLine, Header, LineKind, MAX_CHAIN, PlanLine, Run, RunLine,
    SampleLine, parse,
};
use super::frames::{Found, Frames, MARK_AFTER_LINE_BYTES, MAX_LINE_BYTES, Mark};
use super::index::Index;
use super::{Ending, VERSION};
use crate::plan::Plan;
use crate::profile::Profile;
use crate::sample::{ControlChange, Sample, Track};
use crate::{Error, Result};

/// An open recording. Opening it, and finding a sample, bisect the file; reading in order just goes on.
pub struct Recording {
    name: String,
    header: Header,
    frames: Frames,
    /// The place after the header.
    start: Mark,
    /// The place after the last frame read.
    cursor: Mark,
    index: Index,
    len: u64,
    damage: Option<Error>,
    /// The last line, once it has been read.
    end: Option<End>,
    ending: Ending,
    /// By offset, with their numbers. A plan is read again only once nobody holds it.
    plans: HashMap<u64, (Weak<Plan>, u64)>,
    /// The list last read, and its offset.
    changes: (u64, Arc<[ControlChange]>),
    /// The sample last read, and its number.
    current: Option<(u64, Sample)>,
    /// The profile last read, and its sample's number. The next sample's may only add to it.
    profile: Option<(u64, Arc<Profile>)>,
}

impl Recording {
    /// Opens a file with the whole samples that it has now.
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let cannot_open = || Error::doing(format!("open {name}"));
        if !path.metadata().map_err(cannot_open())?.is_file() {
            return Err(Error::Recording(format!(
                "{name} is not a plain file, as a recording has to be"
            )));
        }
        Self::new(File::open(path).map_err(cannot_open())?, &name)
    }

    /// Opens any bytes. Messages call them `name`.
    pub fn new(input: impl Read + Seek + Send + 'static, name: &str) -> Result<Self> {
        let frames = Frames::new(Box::new(input)).map_err(Error::doing(format!("read {name}")))?;
        let mut recording = Self::after_header(frames, name)?;
        recording
            .approach(u64::MAX)
            .map_err(|error| recording.damaged(error))?;
        recording.damage = recording
            .walk_past(u64::MAX)
            .err()
            .map(|error| recording.damaged(error));
        recording.len = recording.cursor.samples;
        recording.ending = recording.ending_at_cursor();
        Ok(recording)
    }

    /// Waits for a pipe's header. Its samples can be read only with [`next_from_pipe`](Self::next_from_pipe).
    pub(crate) fn from_pipe(pipe: impl Read + Send + 'static, name: &str) -> Result<Self> {
        let frames = Frames::of_pipe(pipe).map_err(Error::doing(format!("read {name}")))?;
        Self::after_header(frames, name)
    }

    /// Waits for a pipe's next sample. `None` if the recording is finished, and an error if it was cut.
    pub(crate) fn next_from_pipe(&mut self) -> Result<Option<Sample>> {
        let has_next = self
            .walk_past(self.cursor.samples)
            .map_err(|error| self.damaged(error))?;
        if has_next {
            return parse(&self.frames.line)
                .and_then(|line| self.sample_of(line))
                .map(Some)
                .map_err(|error| self.damaged(error));
        }
        if self.ending_at_cursor() == Ending::CutShort {
            return Err(Error::Recording(format!(
                "{} was cut short after {} samples: the recorder died, or the link to it broke",
                self.name, self.cursor.samples
            )));
        }
        Ok(None)
    }

    /// How the recording ends, given that no whole line follows the cursor.
    fn ending_at_cursor(&self) -> Ending {
        let ends_within_line = self.cursor.offset < self.frames.length;
        match self.end {
            Some(end) => Ending::Finished(end.command),
            None if self.header.has_end || ends_within_line => Ending::CutShort,
            None => Ending::Unknown,
        }
    }

    fn after_header(mut frames: Frames, name: &str) -> Result<Self> {
        let refuse = |why: &str| Error::Recording(format!("{name} {why}"));
        let foreign = || refuse("is not a recording as `pmctop record` writes it");
        let (header, offset): (Header, _) = match frames.read(0) {
            Ok((Found::Line, next)) => (parse(&frames.line).map_err(|_| foreign())?, next),
            Ok((Found::End, _)) => {
                return Err(refuse("ends within its header, so it has no samples"));
            }
            Err(error) if error.raw_os_error().is_some() => {
                return Err(Error::doing(format!("read {name}"))(error));
            }
            _ => return Err(foreign()),
        };
        if !(1..=VERSION).contains(&header.pmctop_recording) {
            let version = header.pmctop_recording;
            return Err(refuse(&format!(
                "has format {version}, and this pmctop reads up to {VERSION}; use a newer one"
            )));
        }
        let start = Mark {
            offset,
            ..Mark::default()
        };
        Ok(Self {
            name: name.to_owned(),
            header,
            frames,
            start,
            cursor: start,
            index: Index::default(),
            len: 0,
            damage: None,
            end: None,
            ending: Ending::Unknown,
            plans: HashMap::new(),
            changes: Default::default(),
            current: None,
            profile: None,
        })
    }

    /// How many samples there are.
    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The program and release that wrote it.
    pub fn written_by(&self) -> &str {
        &self.header.written_by
    }

    pub fn bytes(&self) -> u64 {
        self.frames.length
    }

    /// Why the samples end before the file does. A file that was merely cut short has no damage.
    pub fn damage(&self) -> Option<&Error> {
        self.damage.as_ref()
    }

    pub fn ending(&self) -> Ending {
        self.ending
    }

    /// A sample, counted from 0. Samples of one plan share one `Arc`, in whatever order they are read.
    pub fn sample(&mut self, number: u64) -> Result<&Sample> {
        if number >= self.len {
            return Err(Error::Recording(match self.len {
                0 => self
                    .damage
                    .as_ref()
                    .map_or_else(|| format!("{} has no samples", self.name), Error::to_string),
                len => format!("{} has only {len} samples", self.name),
            }));
        }
        let current = match self.current.take_if(|(current, _)| *current == number) {
            Some(current) => current,
            None => (
                number,
                self.read(number).map_err(|error| self.damaged(error))?,
            ),
        };
        Ok(&self.current.insert(current).1)
    }

    /// The runs of a benchmark, each with the numbers of its samples. Other recordings have none.
    pub fn runs(&mut self) -> Result<Vec<(Run, Range<u64>)>> {
        let mut runs = Vec::new();
        let mut samples = 0..0;
        let mut offset = self.start.offset;
        loop {
            let (found, next) = self.frames.read(offset).map_err(|why| self.damaged(why))?;
            offset = next;
            match (found, LineKind::of(&self.frames.line)) {
                (Found::End, _) => return Ok(runs),
                (Found::Line, LineKind::Sample) => samples.end += 1,
                (Found::Line, LineKind::Run) => {
                    let line: RunLine =
                        parse(&self.frames.line).map_err(|why| self.damaged(why))?;
                    runs.push((line.run, samples.clone()));
                    samples.start = samples.end;
                }
                _ => {}
            }
        }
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
        let mut high = self.len;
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
            step = step.saturating_mul(2).min(self.len);
        }
        Ok(low)
    }

    /// The next sample worth trying after this one has failed.
    pub(crate) fn after_damage(&mut self, number: u64) -> u64 {
        let mark = self
            .frames
            .first_mark(self.cursor.offset + 1, self.frames.length)
            .ok()
            .flatten();
        self.cursor = mark.unwrap_or(self.cursor);
        mark.map_or(self.len, |mark| mark.samples.max(number + 1))
    }

    fn damaged(&self, why: impl Display) -> Error {
        let Mark {
            offset, samples, ..
        } = self.cursor;
        Error::Recording(format!(
            "{} is damaged near byte {offset}, after {samples} samples: {why}",
            self.name
        ))
    }

    /// Puts the cursor at a place from which this sample is a short walk.
    fn approach(&mut self, number: u64) -> io::Result<()> {
        let mark = self
            .index
            .place_of(number, &mut self.frames)?
            .unwrap_or(self.start);
        // The cursor may be further along the same way.
        if self.cursor.offset <= mark.offset || self.cursor.samples > number {
            self.cursor = mark;
        }
        Ok(())
    }

    /// Reads on until this sample is the last line read. False if the file ends first.
    fn walk_past(&mut self, number: u64) -> io::Result<bool> {
        let mut line_bytes = 0;
        while self.cursor.samples <= number {
            let (found, next) = self.frames.read(self.cursor.offset)?;
            match found {
                Found::End if self.frames.has_frame_after(self.cursor.offset)? => {
                    return Err(io::Error::other("a frame does not end"));
                }
                Found::End => return Ok(false),
                Found::Mark(mark) if mark == self.cursor => line_bytes = 0,
                Found::Mark(_) => {
                    return Err(io::Error::other("a mark does not fit the lines before it"));
                }
                Found::Line => {
                    line_bytes += self.frames.line.len();
                    if line_bytes > MARK_AFTER_LINE_BYTES + 3 * MAX_LINE_BYTES {
                        return Err(io::Error::other("a mark is missing"));
                    }
                    match LineKind::of(&self.frames.line) {
                        LineKind::Header => {
                            return Err(io::Error::other("another recording starts there"));
                        }
                        LineKind::Plan(Track::Main) => self.cursor.plan_offset = self.cursor.offset,
                        LineKind::Changes => self.cursor.changes_offset = self.cursor.offset,
                        LineKind::Sample => self.cursor.samples += 1,
                        LineKind::End => self.end = Some(parse::<EndLine>(&self.frames.line)?.end),
                        LineKind::Plan(_) | LineKind::Run | LineKind::Unknown => {}
                    }
                }
            }
            self.cursor.offset = next;
        }
        Ok(true)
    }

    fn read(&mut self, number: u64) -> io::Result<Sample> {
        let line = self.sample_line(number)?;
        let back = line.profile_back();
        if back > MAX_CHAIN.min(number) {
            return Err(io::Error::other("a profile builds on one too far back"));
        }
        // The samples before it are read for their profiles, as far as those are not known.
        let first_unknown = match self.profile {
            Some((known, _)) if (number - back..number).contains(&known) => known + 1,
            _ => number - back,
        };
        if first_unknown == number {
            return self.sample_of(line);
        }
        for earlier in first_unknown..number {
            let line = self.sample_line(earlier)?;
            self.sample_of(line)?;
        }
        let line = self.sample_line(number)?;
        self.sample_of(line)
    }

    fn sample_line(&mut self, number: u64) -> io::Result<SampleLine> {
        if number != self.cursor.samples {
            self.approach(number)?;
        }
        if !self.walk_past(number)? {
            return Err(io::Error::other("the file ends there"));
        }
        parse(&self.frames.line)
    }

    /// The sample in the line last read.
    fn sample_of(&mut self, mut line: SampleLine) -> io::Result<Sample> {
        let mut beside = Vec::new();
        for other in std::mem::take(&mut line.beside) {
            if other.plan_offset == self.cursor.plan_offset || beside.len() == 2 {
                return Err(io::Error::other("a sample has a wrong one beside it"));
            }
            beside.push(self.one_sample_of(other.plan_offset, other)?);
        }
        let main = self.one_sample_of(self.cursor.plan_offset, line)?;
        Ok(Sample { beside, ..main })
    }

    fn one_sample_of(&mut self, plan_offset: u64, mut line: SampleLine) -> io::Result<Sample> {
        let (plan, plan_number) = self.plan(plan_offset)?;
        let profile = self.profile_of(&mut line, &plan)?;
        let sample = line
            .into_sample(plan, plan_number)
            .map_err(io::Error::other)?;
        Ok(Sample {
            number: self.cursor.samples,
            changes: self.changes(self.cursor.changes_offset)?,
            profile,
            ..sample
        })
    }

    fn profile_of(
        &mut self,
        line: &mut SampleLine,
        plan: &Plan,
    ) -> io::Result<Option<Arc<Profile>>> {
        let Some(stored) = line.profile.take() else {
            return Ok(None);
        };
        let number = self.cursor.samples - 1;
        let earlier = match self.profile.take() {
            _ if stored.back == 0 => Profile::default(),
            Some((known, profile)) if known + 1 == number => Arc::unwrap_or_clone(profile),
            _ => return Err(io::Error::other("a profile lacks the one that it adds to")),
        };
        let profile = Arc::new(stored.add_to(earlier, plan).map_err(io::Error::other)?);
        self.profile = Some((number, profile.clone()));
        Ok(Some(profile))
    }

    /// Reads a line that a sample refers to.
    fn kind_of_line_at(&mut self, offset: u64) -> io::Result<LineKind> {
        match self.frames.read(offset)?.0 {
            Found::Line => Ok(LineKind::of(&self.frames.line)),
            _ => Err(missing_line()),
        }
    }

    fn changes(&mut self, offset: u64) -> io::Result<Arc<[ControlChange]>> {
        if offset == 0 {
            return Ok(Arc::default());
        }
        if self.changes.0 != offset {
            if self.kind_of_line_at(offset)? != LineKind::Changes {
                return Err(missing_line());
            }
            let line: ChangesLine = parse(&self.frames.line)?;
            self.changes = (offset, line.into_changes());
        }
        Ok(self.changes.1.clone())
    }

    fn plan(&mut self, offset: u64) -> io::Result<(Arc<Plan>, u64)> {
        if let Some(held) = self
            .plans
            .get(&offset)
            .and_then(|(plan, number)| Some((plan.upgrade()?, *number)))
        {
            return Ok(held);
        }
        let line: PlanLine = match self.kind_of_line_at(offset)? {
            LineKind::Plan(Track::Main) => parse(&self.frames.line)?,
            LineKind::Plan(_) => match parse(&self.frames.line)? {
                BesidePlanLine::Tasks(line) | BesidePlanLine::Functions(line) => line,
            },
            _ => return Err(missing_line()),
        };
        let number = line.plan;
        let plan = Arc::new(line.into_plan().map_err(io::Error::other)?);
        self.plans.retain(|_, (plan, _)| plan.strong_count() > 0);
        self.plans.insert(offset, (Arc::downgrade(&plan), number));
        Ok((plan, number))
    }
}

fn missing_line() -> io::Error {
    io::Error::other("a line that the sample needs is missing")
}
