//! The bytes of a recording: a zstd frame for each line, and marks between them to seek by.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use zstd::zstd_safe::{DCtx, DParameter, ResetDirective, find_frame_compressed_size};

use super::format::LineKind;

/// The most that one line may decompress to.
pub(crate) const MAX_LINE_BYTES: usize = 16 << 20;
/// A mark is due after this many bytes of the file, or this many of its lines.
pub(crate) const MARK_AFTER_FILE_BYTES: u64 = 64 << 10;
pub(crate) const MARK_AFTER_LINE_BYTES: usize = 1 << 20;

/// Where a reader may start. Other programs pass over it, as it is a skippable frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mark {
    /// Its own place in the file.
    pub offset: u64,
    /// How many samples come before it.
    pub samples: u64,
    /// The place of the last plan before it; 0 if there is none.
    pub plan_offset: u64,
    /// Likewise, of the last list of changes.
    pub changes_offset: u64,
}

impl Mark {
    /// A skippable frame's magic number, and the length of the rest.
    const HEAD: [u8; 8] = [0x5c, 0x2a, 0x4d, 0x18, 40, 0, 0, 0];
    const BYTES: usize = 48;

    pub fn bytes(self) -> [u8; Self::BYTES] {
        let Self {
            offset,
            samples,
            plan_offset,
            changes_offset,
        } = self;
        let check = !(offset ^ samples ^ plan_offset ^ changes_offset);
        let words = [
            u64::from_le_bytes(Self::HEAD),
            offset,
            samples,
            plan_offset,
            changes_offset,
            check,
        ];
        std::array::from_fn(|index| words[index / 8].to_le_bytes()[index % 8])
    }

    fn parse(bytes: &[u8], offset: u64) -> Option<Self> {
        let bytes = bytes.get(..Self::BYTES)?;
        let word = |index: usize| {
            bytes[8 * index..]
                .first_chunk()
                .copied()
                .map(u64::from_le_bytes)
        };
        let mark = Self {
            offset,
            samples: word(2)?,
            plan_offset: word(3)?,
            changes_offset: word(4)?,
        };
        // Whatever a mark counts or points to lies before it.
        let is_possible = mark.samples.max(mark.plan_offset).max(mark.changes_offset) < offset;
        if mark.bytes() == bytes && is_possible {
            Some(mark)
        } else {
            None
        }
    }
}

pub trait Input: Read + Seek + Send {}

impl<T: Read + Seek + Send> Input for T {}

/// A pipe as an [`Input`]. It can tell how far it has been read, but cannot move.
struct Unseekable<R> {
    pipe: R,
    position: u64,
}

impl<R: Read> Read for Unseekable<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.pipe.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl<R> Seek for Unseekable<R> {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::NotSeekable.into())
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        Ok(self.position)
    }
}

/// A line of a pipe that later samples refer to.
struct KeptLine {
    kind: LineKind,
    offset: u64,
    next_offset: u64,
    line: Vec<u8>,
}

pub(crate) enum Found {
    /// It is in [`Frames::line`].
    Line,
    Mark(Mark),
    /// The file ends here, or within this frame.
    End,
}

pub(crate) struct Frames {
    input: BufReader<Box<dyn Input>>,
    /// Where `input` is, unless a read has failed.
    position: Option<u64>,
    context: DCtx<'static>,
    /// For a pipe, which cannot go back: the latest line of each kind other than samples.
    kept_lines: Option<Vec<KeptLine>>,
    /// Of a pipe, the bytes that have been read so far.
    pub length: u64,
    pub line: Vec<u8>,
}

impl Frames {
    pub(crate) const CHUNK: usize = 32 << 10;

    pub fn new(mut input: Box<dyn Input>) -> io::Result<Self> {
        let length = input.seek(SeekFrom::End(0))?;
        Self::with_length(input, length)
    }

    /// Frames that can be read only in order, each as it arrives.
    pub(crate) fn of_pipe(pipe: impl Read + Send + 'static) -> io::Result<Self> {
        let mut frames = Self::with_length(Box::new(Unseekable { pipe, position: 0 }), 0)?;
        frames.position = Some(0);
        frames.kept_lines = Some(Vec::new());
        Ok(frames)
    }

    fn with_length(input: Box<dyn Input>, length: u64) -> io::Result<Self> {
        let mut context = DCtx::create();
        context
            .set_parameter(DParameter::WindowLogMax(MAX_LINE_BYTES.ilog2()))
            .map_err(zstd_error)?;
        Ok(Self {
            input: BufReader::with_capacity(Self::CHUNK, input),
            position: None,
            context,
            kept_lines: None,
            length,
            line: Vec::new(),
        })
    }

    /// Reads the frame at `offset`, and gives the offset of the next.
    pub fn read(&mut self, offset: u64) -> io::Result<(Found, u64)> {
        let mut kept_lines = self.kept_lines.iter().flatten();
        if let Some(kept) = kept_lines.find(|kept| kept.offset == offset) {
            self.line.clone_from(&kept.line);
            return Ok((Found::Line, kept.next_offset));
        }
        let (found, next_offset) = match self.read_whole(offset) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => (Found::End, offset),
            other => other?,
        };
        if let Some(kept_lines) = &mut self.kept_lines {
            self.length = self.input.stream_position()?;
            let kind = LineKind::of(&self.line);
            if matches!(found, Found::Line) && kind != LineKind::Sample {
                kept_lines.retain(|kept| kept.kind != kind);
                kept_lines.push(KeptLine {
                    kind,
                    offset,
                    next_offset,
                    line: self.line.clone(),
                });
            }
        }
        Ok((found, next_offset))
    }

    fn read_whole(&mut self, offset: u64) -> io::Result<(Found, u64)> {
        if self.position.take() != Some(offset) {
            self.input.seek(SeekFrom::Start(offset))?;
        }
        let found = match self.input.fill_buf()?.first() {
            None => Found::End,
            Some(&first) if first == Mark::HEAD[0] => {
                let mut bytes = [0; Mark::BYTES];
                self.input.read_exact(&mut bytes)?;
                Found::Mark(
                    Mark::parse(&bytes, offset)
                        .ok_or_else(|| io::Error::other("a mark is wrong"))?,
                )
            }
            Some(_) => {
                self.context
                    .reset(ResetDirective::SessionOnly)
                    .map_err(zstd_error)?;
                let frame =
                    zstd::Decoder::with_context(&mut self.input, &mut self.context).single_frame();
                self.line.clear();
                if frame
                    .take(MAX_LINE_BYTES as u64 + 1)
                    .read_to_end(&mut self.line)?
                    > MAX_LINE_BYTES
                {
                    return Err(io::Error::other(too_long()));
                }
                Found::Line
            }
        };
        Ok((found, *self.position.insert(self.input.stream_position()?)))
    }

    /// Whether a whole frame follows one that seems cut short. That one is then damaged, and not the file's end.
    pub(crate) fn has_frame_after(&mut self, offset: u64) -> io::Result<bool> {
        const MAGIC: [u8; 4] = zstd::zstd_safe::MAGICNUMBER.to_le_bytes();
        if self.kept_lines.is_some() {
            return Ok(false);
        }
        // A damaged block can claim at most this length, so any frame that it hides starts within it.
        self.load(offset + 1, zstd::zstd_safe::BLOCKSIZE_MAX as usize)?;
        let places: Vec<_> = memchr::memmem::find_iter(&self.line, &MAGIC)
            .take(4)
            .collect();
        Ok(places
            .into_iter()
            .any(|place| matches!(self.read(offset + 1 + place as u64), Ok((Found::Line, _)))))
    }

    pub(crate) fn has_only_zeros_at(&mut self, offset: u64) -> bool {
        self.load(offset, Self::CHUNK).is_ok() && self.line.iter().all(|&byte| byte == 0)
    }

    /// Puts bytes of the file in `line`, as they are.
    fn load(&mut self, offset: u64, length: usize) -> io::Result<()> {
        self.position = None;
        self.input.seek(SeekFrom::Start(offset))?;
        self.line.clear();
        (&mut self.input)
            .take(length as u64)
            .read_to_end(&mut self.line)
            .map(drop)
    }

    /// The first mark that starts in `from..to`.
    pub(crate) fn first_mark(&mut self, from: u64, to: u64) -> io::Result<Option<Mark>> {
        for start in (from..to).step_by(Self::CHUNK) {
            self.load(start, Self::CHUNK + Mark::BYTES)?;
            let mut places = memchr::memmem::find_iter(&self.line, &Mark::HEAD);
            if let Some(mark) =
                places.find_map(|place| Mark::parse(&self.line[place..], start + place as u64))
            {
                return Ok(Some(mark).filter(|mark| mark.offset < to));
            }
        }
        Ok(None)
    }

    /// The offset of each frame from one mark to the next, if all of them are samples.
    /// That is so when there are as many frames as the marks have samples between them.
    pub(crate) fn samples_between(
        &mut self,
        mark: Mark,
        next: Mark,
    ) -> io::Result<Option<Vec<u64>>> {
        // Marks are further apart only if the frames are huge. They are then few, and a walk over them is short.
        const MAX_BYTES: u64 = 4 * MARK_AFTER_FILE_BYTES;
        let start = mark.offset + Mark::BYTES as u64;
        let Some(length @ ..=MAX_BYTES) = next.offset.checked_sub(start) else {
            return Ok(None);
        };
        self.load(start, length as usize)?;
        let mut offsets = Vec::new();
        let mut passed = 0;
        while let Some(Ok(size @ 1..)) = self.line.get(passed..).map(find_frame_compressed_size) {
            offsets.push(start + passed as u64);
            passed += size;
        }
        let is_all_samples = passed as u64 == length
            && next
                == Mark {
                    offset: next.offset,
                    samples: mark.samples + offsets.len() as u64,
                    ..mark
                };
        Ok(is_all_samples.then_some(offsets))
    }
}

pub(crate) fn too_long() -> String {
    format!("a line is past the limit of {} MiB", MAX_LINE_BYTES >> 20)
}

fn zstd_error(code: usize) -> io::Error {
    io::Error::other(zstd::zstd_safe::get_error_name(code))
}
