//! Appends samples to a recording.

use std::io::{self, Write};
use std::sync::Arc;

use serde::Serialize;
use zstd::bulk::Compressor;

use super::format::{
    BesidePlanLine, ChangesLine, CommandEnd, End, EndLine, Header, PlanLine, ProfileWriter, Run,
    RunLine, SampleLine,
};
use super::frames::{MARK_AFTER_FILE_BYTES, MARK_AFTER_LINE_BYTES, MAX_LINE_BYTES, Mark, too_long};
use super::limits;
use crate::escape::push_json;
use crate::plan::Plan;
use crate::sample::{ControlChange, Sample, Track};

/// Each sample goes out whole, in one write, so a crash loses none.
///
/// After an error the file still opens, but must not be written to again.
pub struct Writer<W> {
    out: W,
    encoder: Encoder,
    /// The last plan of each track.
    plans: [Option<WrittenPlan>; 3],
    changes: Arc<[ControlChange]>,
    sample: SampleLine,
    profiles: ProfileWriter,
    /// What a mark would say after the bytes that have gone out.
    here: Mark,
    last_mark_offset: u64,
}

/// Gives a new plan its number. It is offered the next one in the file.
type Numbering<'a> = dyn FnMut(&Arc<Plan>, u64) -> u64 + 'a;

#[derive(Clone)]
struct WrittenPlan {
    plan: Arc<Plan>,
    number: u64,
    offset: u64,
}

struct Encoder {
    compressor: Compressor<'static>,
    line: Vec<u8>,
    frame: Vec<u8>,
    /// Frames that have not gone out yet.
    pending: Vec<u8>,
    line_bytes_since_mark: usize,
}

impl Encoder {
    fn push(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.line.clear();
        // `zstd -dc` shows these lines, and the names in them, on a terminal.
        push_json(&mut self.line, value);
        self.line.push(b'\n');
        if self.line.len() > MAX_LINE_BYTES {
            return Err(io::Error::other(too_long()));
        }
        self.frame.clear();
        self.frame
            .reserve(zstd::zstd_safe::compress_bound(self.line.len()));
        self.compressor
            .compress_to_buffer(&self.line, &mut self.frame)?;
        self.pending.extend_from_slice(&self.frame);
        self.line_bytes_since_mark += self.line.len();
        Ok(())
    }
}

impl<W: Write> Writer<W> {
    /// Starts a recording in `out`, which must be empty. It takes the oldest version of the format
    /// that can hold the plans that are known so far.
    pub fn new<'a>(out: W, plans: impl IntoIterator<Item = &'a Plan>) -> io::Result<Self> {
        let version = plans.into_iter().map(limits::version_for).max();
        Self::with_header(out, &Header::of_version(version.unwrap_or(1)))
    }

    /// Starts a recording that counts as cut short until it is [finished](Self::finish).
    /// It takes the oldest version of the format that can hold its first plan.
    pub fn with_end(out: W, first_plan: &Plan) -> io::Result<Self> {
        Self::with_header(
            out,
            &Header {
                has_end: true,
                ..Header::of_version(limits::version_for(first_plan))
            },
        )
    }

    /// Starts one of the files of a folder.
    pub(super) fn of_part(out: W, first_plan: &Plan) -> io::Result<Self> {
        let header = Header {
            has_end: true,
            is_part: true,
            ..Header::of_version(limits::version_for(first_plan))
        };
        Self::with_header(out, &header)
    }

    fn with_header(out: W, header: &Header) -> io::Result<Self> {
        let mut compressor = Compressor::new(1)?;
        compressor.include_checksum(true)?;
        let mut writer = Self {
            out,
            encoder: Encoder {
                compressor,
                line: Vec::new(),
                frame: Vec::new(),
                pending: Vec::new(),
                line_bytes_since_mark: 0,
            },
            plans: Default::default(),
            changes: Arc::default(),
            sample: SampleLine::default(),
            profiles: ProfileWriter::default(),
            here: Mark::default(),
            last_mark_offset: 0,
        };
        writer.encoder.push(header)?;
        writer.send()?;
        Ok(writer)
    }

    /// Appends a sample, after its plan if that is not the last sample's.
    pub fn write(&mut self, sample: &Sample) -> io::Result<()> {
        self.write_with(sample, &mut |_, next_in_file| next_in_file)
    }

    /// The same, for a caller that gives each plan its number.
    pub(super) fn write_numbered(
        &mut self,
        sample: &Sample,
        mut number_of: impl FnMut(&Arc<Plan>) -> u64,
    ) -> io::Result<()> {
        self.write_with(sample, &mut |plan, _| number_of(plan))
    }

    fn write_with(&mut self, sample: &Sample, numbering: &mut Numbering) -> io::Result<()> {
        if self.here.offset - self.last_mark_offset >= MARK_AFTER_FILE_BYTES
            || self.encoder.line_bytes_since_mark >= MARK_AFTER_LINE_BYTES
        {
            self.push_mark();
        }
        let main = self.plan_on(Track::Main, &sample.plan, numbering)?;
        self.here.plan_offset = main.offset;
        if self.changes != sample.changes {
            self.here.changes_offset = self.next_offset();
            self.encoder.push(&ChangesLine::of(&sample.changes))?;
            self.changes = sample.changes.clone();
        }
        self.sample.set(sample, main.number);
        self.sample.set_triggers(&sample.triggers);
        self.sample
            .beside
            .resize_with(sample.beside.len(), SampleLine::default);
        for (index, other) in sample.beside.iter().enumerate() {
            let written = self.plan_on(Track::beside(&other.plan), &other.plan, numbering)?;
            let line = &mut self.sample.beside[index];
            line.set(other, written.number);
            line.plan_offset = written.offset;
        }
        self.set_profile(sample);
        self.encoder.push(&self.sample)?;
        self.send()?;
        self.here.samples += 1;
        Ok(())
    }

    fn push_mark(&mut self) {
        self.encoder.pending.extend(self.here.bytes());
        self.last_mark_offset = self.here.offset;
        self.encoder.line_bytes_since_mark = 0;
    }

    /// Writes a plan, unless it is the last one of its track.
    fn plan_on(
        &mut self,
        track: Track,
        plan: &Arc<Plan>,
        numbering: &mut Numbering,
    ) -> io::Result<WrittenPlan> {
        let number = match &self.plans[track as usize] {
            Some(last) if Arc::ptr_eq(&last.plan, plan) => return Ok(last.clone()),
            Some(last) => numbering(plan, last.number + 1),
            None => numbering(plan, 0),
        };
        // What could not be read back is refused now.
        limits::check(plan).map_err(io::Error::other)?;
        let offset = self.next_offset();
        let line = PlanLine::of(plan, number);
        match track {
            Track::Main => self.encoder.push(&line)?,
            Track::Tasks => self.encoder.push(&BesidePlanLine::Tasks(line))?,
            Track::Functions => self.encoder.push(&BesidePlanLine::Functions(line))?,
        }
        if plan.profile.is_some() {
            self.profiles = ProfileWriter::default();
        }
        let written = WrittenPlan {
            plan: plan.clone(),
            number,
            offset,
        };
        Ok(self.plans[track as usize].insert(written).clone())
    }

    /// Gives the line the profile of whichever track has one.
    fn set_profile(&mut self, sample: &Sample) {
        self.sample.profile = None;
        let mut sampled = (&mut self.sample.profile, sample.profile.as_ref());
        for (line, other) in self.sample.beside.iter_mut().zip(&sample.beside) {
            line.profile = None;
            if other.profile.is_some() {
                sampled = (&mut line.profile, other.profile.as_ref());
            }
        }
        *sampled.0 = self.profiles.next(sampled.1);
    }

    /// Says that the samples since the last such line are one run of a benchmark.
    pub fn end_run(&mut self, run: &Run) -> io::Result<()> {
        self.encoder.push(&RunLine { run: run.clone() })?;
        self.send()
    }

    /// Marks the recording as whole, and says how its command ended if it had one. No sample may follow.
    pub fn finish(&mut self, command: Option<CommandEnd>) -> io::Result<()> {
        self.push_end(End::after(command))
    }

    /// A mark comes first, so that opening a folder of many files reads no sample of any.
    pub(super) fn close_part(&mut self, end: End) -> io::Result<()> {
        self.push_mark();
        self.push_end(end)
    }

    fn push_end(&mut self, end: End) -> io::Result<()> {
        self.encoder.push(&EndLine { end })?;
        self.send()
    }

    fn next_offset(&self) -> u64 {
        self.here.offset + self.encoder.pending.len() as u64
    }

    fn send(&mut self) -> io::Result<()> {
        self.out.write_all(&self.encoder.pending)?;
        self.here.offset = self.next_offset();
        self.encoder.pending.clear();
        self.out.flush()
    }

    /// How long the file is.
    pub fn bytes(&self) -> u64 {
        self.here.offset
    }

    pub(super) fn get_mut(&mut self) -> &mut W {
        &mut self.out
    }

    pub fn into_inner(self) -> W {
        self.out
    }
}
