//! Reads any sample of one file, or the samples of a pipe in order.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::sync::{Arc, Weak};

use super::format::{
    BesidePlanLine, ChangesLine, End, EndLine, Header, LineKind, MAX_CHAIN, PlanLine, Run, RunLine,
    SampleLine, parse,
};
use super::frames::{Found, Frames, MARK_AFTER_LINE_BYTES, MAX_LINE_BYTES, Mark};
use super::index::Index;
use super::parts::Contents;
use super::{Ending, VERSION};
use crate::plan::Plan;
use crate::profile::Profile;
use crate::sample::{ControlChange, Sample, Track};
use crate::{Error, Result};

pub(crate) struct FileReader {
    name: String,
    header: Header,
    frames: Frames,
    /// The place after the header.
    start: Mark,
    /// The place after the last frame read.
    cursor: Mark,
    index: Index,
    /// The last line, once it has been read.
    end: Option<End>,
    /// With their numbers, and by offset or in a folder by number. A plan is read again only once nobody holds it.
    plans: HashMap<u64, (Weak<Plan>, u64)>,
    /// The list last read, and its offset.
    changes: (u64, Arc<[ControlChange]>),
    /// The profile last read, and its sample's number. The next sample's may only add to it.
    profile: Option<(u64, Arc<Profile>)>,
}

impl FileReader {
    /// Reads the header. Messages call the bytes `name`.
    pub fn new(input: impl Read + Seek + Send + 'static, name: &str) -> Result<Self> {
        let frames = Frames::new(Box::new(input)).map_err(Error::doing(format!("read {name}")))?;
        Self::after_header(frames, name)
    }

    /// Whether a file ends within its first line, or has only zeros there, as after a crash or a power cut.
    pub(super) fn is_stillborn(input: impl Read + Seek + Send + 'static) -> bool {
        Frames::new(Box::new(input)).is_ok_and(|mut frames| {
            matches!(frames.read(0), Ok((Found::End, _))) || frames.has_only_zeros_at(0)
        })
    }

    /// Finds the end of the whole samples.
    pub(super) fn scan(&mut self) -> Result<Contents> {
        self.approach(u64::MAX)
            .map_err(|error| self.damaged(error))?;
        let mut damage = self.walk_past(u64::MAX).err();
        // After a power cut, a file may be longer than what had reached the disk.
        if self.is_part()
            && damage.is_some()
            && !self
                .frames
                .has_frame_after(self.cursor.offset)
                .unwrap_or(true)
        {
            damage = None;
        }
        Ok(Contents {
            samples: self.cursor.samples,
            bytes: self.frames.length,
            ending: self.ending_at_cursor(),
            is_closed: self.end.is_some(),
            goes_on: self.end.is_some_and(|end| end.goes_on),
            damage: damage.map(|error| self.damaged(error).to_string()),
        })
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
            end: None,
            plans: HashMap::new(),
            changes: Default::default(),
            profile: None,
        })
    }

    /// The program and release that wrote it.
    pub fn written_by(&self) -> &str {
        &self.header.written_by
    }

    /// Whether a recorder wrote it as a part of a folder.
    pub fn is_part(&self) -> bool {
        self.header.is_part
    }

    /// Takes over from the reader of another part, or of an earlier state of this file.
    pub fn take_plans_of(&mut self, other: &mut Self) {
        self.plans = std::mem::take(&mut other.plans);
    }

    pub fn number_of(&self, plan: &Arc<Plan>) -> Option<u64> {
        let mut known = self.plans.values();
        let found = known.find(|(known, _)| known.as_ptr() == Arc::as_ptr(plan));
        found.map(|(_, number)| *number)
    }

    /// A sample, counted from 0.
    pub fn sample(&mut self, number: u64) -> Result<Sample> {
        self.read(number).map_err(|error| self.damaged(error))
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

    /// The next sample worth trying after one has failed, if the file has any.
    pub fn after_damage(&mut self) -> Option<u64> {
        let found = self
            .frames
            .first_mark(self.cursor.offset + 1, self.frames.length);
        self.cursor = found.ok()??;
        Some(self.cursor.samples)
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
        for other in &mut beside {
            other.triggers = main.triggers.clone();
        }
        Ok(Sample { beside, ..main })
    }

    fn one_sample_of(&mut self, plan_offset: u64, mut line: SampleLine) -> io::Result<Sample> {
        let (plan, plan_number) = self.plan(plan_offset, line.plan)?;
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

    fn plan(&mut self, offset: u64, number: u64) -> io::Result<(Arc<Plan>, u64)> {
        let key = if self.is_part() { number } else { offset };
        if let Some(held) = self
            .plans
            .get(&key)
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
        self.plans.insert(key, (Arc::downgrade(&plan), number));
        Ok((plan, number))
    }
}

fn missing_line() -> io::Error {
    io::Error::other("a line that the sample needs is missing")
}
