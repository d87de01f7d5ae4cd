//! Finds source lines in DWARF, in a helper process with limits on its memory and time.
//!
//! The helper gets the open file as its input, and ranges of addresses as its arguments. It writes
//! their spans as JSON.

use std::borrow::Cow;
use std::error::Error;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::process::{Command, Stdio};
use std::time::Duration;

use addr2line::gimli;
use object::{Object, ObjectSection, ReadCache};
use pmctop_drivers::os;
use serde::{Deserialize, Serialize};

pub(super) const MAX_CPU_TIME: Duration = Duration::from_secs(20);
const MAX_MEMORY: u64 = 3 << 30;
const MAX_ANSWER_BYTES: u64 = 64 << 20;

/// This keeps a command line well within the kernel's limit.
const MAX_RANGES_A_RUN: usize = 2000;

/// Code from these folders is the language's or the system's. Where it was inlined, the line that
/// called it is the one that the user can change.
const LIBRARY_FOLDERS: [&str; 5] = [
    "/rustc/",
    "/rust/deps/",
    "/usr/include/",
    "/usr/lib/",
    "/usr/local/go/",
];

pub(super) type Helper = fn() -> io::Result<Command>;

/// Some addresses that belong to one line.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Span {
    pub(super) addresses: Range<u64>,
    pub(super) file: String,
    pub(super) line: u32,
}

/// The spans in some ranges of a file's addresses, unless the helper fails.
pub(super) fn ask(helper: Helper, file: &File, ranges: &[Range<u64>]) -> Option<Vec<Span>> {
    let mut spans = Vec::new();
    for ranges in ranges.chunks(MAX_RANGES_A_RUN) {
        let mut command = helper().ok()?;
        command.args(
            ranges
                .iter()
                .flat_map(|range| [range.start.to_string(), range.end.to_string()]),
        );
        command
            .stdin(file.try_clone().ok()?)
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = os::spawn_helper(&mut command).ok()?;
        let output = BufReader::new(child.stdout.take()?.take(MAX_ANSWER_BYTES));
        let answer: serde_json::Result<Vec<Span>> = serde_json::from_reader(output);
        let _ = child.wait();
        spans.extend(answer.ok()?);
    }
    Some(spans)
}

/// The helper's work. `bounds` are the numbers on its command line: the start and end of each range.
pub fn answer_line_query(bounds: &[u64]) -> Result<(), Box<dyn Error + Send + Sync>> {
    os::limit_own_resources(MAX_MEMORY, MAX_CPU_TIME)?;
    let data = ReadCache::new(os::stdin_file()?);
    let program = object::File::parse(&data)?;
    let endian = if program.is_little_endian() {
        gimli::RunTimeEndian::Little
    } else {
        gimli::RunTimeEndian::Big
    };
    let sections = gimli::DwarfSections::load(|id| match program.section_by_name(id.name()) {
        // The places of variables are large, and tell nothing of lines.
        Some(section)
            if ![gimli::SectionId::DebugLoc, gimli::SectionId::DebugLocLists].contains(&id) =>
        {
            section.uncompressed_data()
        }
        _ => Ok(Cow::Borrowed(&[][..])),
    })?;
    let context = addr2line::Context::from_dwarf(
        sections.borrow(|bytes| gimli::EndianSlice::new(bytes, endian)),
    )?;
    let mut spans = Vec::new();
    for &[start, end] in bounds.as_chunks().0 {
        for (address, length, _) in context.find_location_range(start, end)? {
            let addresses = address.max(start)..address.saturating_add(length).min(end);
            spans.extend(span_of(&context, addresses));
        }
    }
    serde_json::to_writer(io::BufWriter::new(io::stdout().lock()), &spans)?;
    Ok(())
}

/// The innermost line of the inlined calls at an address that is not a library's, or else the outermost.
fn span_of<R: gimli::Reader>(
    context: &addr2line::Context<R>,
    addresses: Range<u64>,
) -> Option<Span> {
    let mut frames = context.find_frames(addresses.start).skip_all_loads().ok()?;
    let mut span = None;
    while let Ok(Some(frame)) = frames.next() {
        let Some(addr2line::Location {
            file: Some(file),
            line: Some(line),
            ..
        }) = frame.location
        else {
            continue;
        };
        span = Some(Span {
            addresses: addresses.clone(),
            file: file.to_owned(),
            line,
        });
        if !LIBRARY_FOLDERS
            .iter()
            .any(|folder| file.starts_with(folder))
        {
            break;
        }
    }
    span
}
