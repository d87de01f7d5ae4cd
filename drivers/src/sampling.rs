//! perf_event_open(2) in sampling mode: what is opened, and the records that come back.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use crate::perf::{GroupReading, PerfEvent, PerfTarget, Refusal};
use crate::sysfs::Sysfs;
use crate::topology::CpuId;

/// An event that interrupts the program once in every `period` counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SampledEvent {
    pub event: PerfEvent,
    pub period: u64,
    /// The hardware may note the exact instruction, so ask for that first.
    pub may_be_precise: bool,
}

/// The kernel's number for an open event. Its samples, and its children's, carry it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EventId(pub u64);

/// A ring buffer on each CPU, which all the events that are opened here write to.
pub trait Rings: Send {
    /// Opens a group for the time that `target` spends on `cpu`, and starts it unless it waits for an `exec`.
    fn open(
        &mut self,
        events: &[SampledEvent],
        target: &PerfTarget,
        cpu: CpuId,
    ) -> Result<Box<dyn SampledGroup>, Refusal>;

    /// Opens an event that samples nothing. It reports the target's mappings, forks and exits on `cpu`,
    /// and its running time is the target's time there.
    fn open_observer(
        &mut self,
        target: &PerfTarget,
        cpu: CpuId,
    ) -> io::Result<Box<dyn SampledGroup>>;

    /// Moves the records of every ring to `records`. Gives the share of the fullest ring that they took.
    fn drain(&mut self, records: &mut Vec<Record>) -> f64;

    /// The present on the clock of [`Record::time`].
    fn now(&self) -> u64;
}

/// Open sampling events. Dropping them stops their samples.
pub trait SampledGroup: Send {
    /// One for each event.
    fn ids(&self) -> &[EventId];

    /// The events count as well as sample.
    fn read(&mut self) -> io::Result<GroupReading<'_>>;

    /// Takes the events off the counters, or puts them back.
    fn set_paused(&mut self, is_paused: bool) -> io::Result<()>;
}

/// Something that happened to a thread.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// Nanoseconds on a steady clock that all CPUs share.
    pub time: u64,
    pub process: u32,
    pub thread: u32,
    pub kind: RecordKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RecordKind {
    /// An event's period ran out.
    Hit {
        event: EventId,
        address: u64,
        mode: Mode,
    },
    /// The process mapped some code.
    Mapped(Arc<Mapping>),
    /// The thread got a name, as it does when its process begins another program.
    Named {
        name: String,
        is_exec: bool,
    },
    /// The thread was started by this process, which is its own unless it is a new process.
    Started {
        parent: u32,
        parent_thread: u32,
    },
    Ended,
    /// This many records did not fit the ring.
    Lost(u64),
    /// The kernel paused an event that interrupted too often.
    Throttled,
}

/// Whose code a CPU was running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    User,
    Kernel,
    /// A guest or a hypervisor, whose addresses mean nothing here.
    Virtual,
}

/// Code in a process's memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mapping {
    pub addresses: Range<u64>,
    /// Where in the file the first address is.
    pub offset: u64,
    /// It is 0 for memory with no file.
    pub inode: u64,
    /// As the process sees it, or a word such as `[vdso]`.
    pub path: String,
}

impl Mapping {
    /// Reads a line of `/proc/PID/maps`, if it is of code.
    pub fn parse(line: &str) -> Option<Self> {
        let mut fields = line.splitn(6, ' ');
        let (start, end) = fields.next()?.split_once('-')?;
        if !fields.next()?.contains('x') {
            return None;
        }
        let hexadecimal = |text| u64::from_str_radix(text, 16).ok();
        Some(Self {
            addresses: hexadecimal(start)?..hexadecimal(end)?,
            offset: hexadecimal(fields.next()?)?,
            inode: fields.nth(1)?.parse().ok()?,
            path: fields.next().unwrap_or_default().trim_start().to_owned(),
        })
    }

    /// The path without the remark that the kernel adds once the file is removed.
    pub fn original_path(&self) -> &str {
        self.path.strip_suffix(" (deleted)").unwrap_or(&self.path)
    }
}

impl Sysfs {
    /// The code that a process has mapped at present.
    pub fn code_mappings(&self, process: u32) -> Vec<Mapping> {
        let bytes = std::fs::read(self.path(format!("proc/{process}/maps"))).unwrap_or_default();
        String::from_utf8_lossy(&bytes)
            .lines()
            .filter_map(Mapping::parse)
            .collect()
    }
}

/// Reads the fields of a record in turn.
pub(crate) struct Fields<'a>(pub &'a [u8]);

impl Fields<'_> {
    fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (first, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*first)
    }

    fn u16(&mut self) -> Option<u16> {
        self.bytes().map(u16::from_ne_bytes)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.bytes().map(u32::from_ne_bytes)
    }

    pub fn u64(&mut self) -> Option<u64> {
        self.bytes().map(u64::from_ne_bytes)
    }

    /// The last field.
    fn text(self) -> Option<String> {
        let text = std::ffi::CStr::from_bytes_until_nul(self.0).ok()?;
        Some(text.to_string_lossy().into_owned())
    }
}

// The numbers and layouts are those of linux/perf_event.h, for a `sample_type` of IDENTIFIER, IP, TID
// and TIME with `sample_id_all`.
const LOST: u32 = 2;
const COMM: u32 = 3;
const EXIT: u32 = 4;
const THROTTLE: u32 = 5;
const FORK: u32 = 7;
const SAMPLE: u32 = 9;
const MMAP2: u32 = 10;
const CPU_MODE_MASK: u16 = 7;
const COMM_IS_EXEC: u16 = 1 << 13;
const HEADER_BYTES: usize = 8;
/// Every record but a sample ends with the running thread, the time and the event.
const TRAILER_BYTES: usize = 24;

/// Each whole record in bytes taken from a ring, with its header.
pub(crate) fn split_records(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let &[.., low, high] = bytes.first_chunk::<HEADER_BYTES>()?;
        let size = usize::from(u16::from_ne_bytes([low, high])).max(HEADER_BYTES);
        let (record, rest) = bytes.split_at_checked(size)?;
        bytes = rest;
        Some(record)
    })
}

impl Record {
    /// Decodes the records in bytes taken from a ring, and passes over kinds that we do not use.
    pub fn decode_all(bytes: &[u8], records: &mut Vec<Self>) {
        records.extend(split_records(bytes).filter_map(Self::decode));
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let mut fields = Fields(bytes);
        let kind = fields.u32()?;
        let flags = fields.u16()?;
        let _size = fields.u16()?;
        if kind == SAMPLE {
            return Self::decode_hit(fields, flags);
        }
        let (body, trailer) = fields.0.split_last_chunk::<TRAILER_BYTES>()?;
        let mut trailer = Fields(trailer);
        let mut record = Self {
            process: trailer.u32()?,
            thread: trailer.u32()?,
            time: trailer.u64()?,
            kind: RecordKind::Throttled,
        };
        let mut fields = Fields(body);
        record.kind = match kind {
            THROTTLE => RecordKind::Throttled,
            LOST => {
                let _event = fields.u64()?;
                RecordKind::Lost(fields.u64()?)
            }
            COMM => {
                // One thread may name another.
                record.process = fields.u32()?;
                record.thread = fields.u32()?;
                RecordKind::Named {
                    name: fields.text()?,
                    is_exec: flags & COMM_IS_EXEC != 0,
                }
            }
            MMAP2 => RecordKind::Mapped(Arc::new(decode_mapping(fields)?)),
            FORK | EXIT => {
                // The trailer of a fork names the parent.
                record.process = fields.u32()?;
                let parent = fields.u32()?;
                record.thread = fields.u32()?;
                let parent_thread = fields.u32()?;
                if kind == FORK {
                    RecordKind::Started {
                        parent,
                        parent_thread,
                    }
                } else {
                    RecordKind::Ended
                }
            }
            _ => return None,
        };
        Some(record)
    }

    fn decode_hit(mut fields: Fields, flags: u16) -> Option<Self> {
        let kind = RecordKind::Hit {
            event: EventId(fields.u64()?),
            address: fields.u64()?,
            mode: match flags & CPU_MODE_MASK {
                1 => Mode::Kernel,
                2 => Mode::User,
                _ => Mode::Virtual,
            },
        };
        Some(Self {
            process: fields.u32()?,
            thread: fields.u32()?,
            time: fields.u64()?,
            kind,
        })
    }
}

fn decode_mapping(mut fields: Fields) -> Option<Mapping> {
    let _process_and_thread = fields.u64()?;
    let start = fields.u64()?;
    let length = fields.u64()?;
    let offset = fields.u64()?;
    let _device = fields.u64()?;
    let inode = fields.u64()?;
    let _generation_protection_and_flags = fields.bytes::<16>()?;
    Some(Mapping {
        addresses: start..start.checked_add(length)?,
        offset,
        inode,
        path: fields.text()?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(kind: u32, flags: u16, words: &[u64]) -> Vec<u8> {
        let size = (HEADER_BYTES + 8 * words.len()) as u16;
        let mut bytes = [
            &kind.to_ne_bytes()[..],
            &flags.to_ne_bytes(),
            &size.to_ne_bytes(),
        ]
        .concat();
        bytes.extend(words.iter().flat_map(|word| word.to_ne_bytes()));
        bytes
    }

    fn pair(first: u64, second: u64) -> u64 {
        first | second << 32
    }

    #[test]
    fn records_are_decoded_and_a_cut_one_is_not() {
        let path = u64::from_ne_bytes(*b"/bin/x\0\0");
        let bytes = [
            record(SAMPLE, 2, &[77, 0x4010, pair(5, 6), 100]),
            record(
                MMAP2,
                2,
                &[
                    pair(5, 6),
                    0x4000,
                    0x1000,
                    0x2000,
                    0,
                    99,
                    0,
                    0,
                    path,
                    pair(5, 6),
                    101,
                    77,
                ],
            ),
            record(FORK, 0, &[pair(8, 5), pair(8, 6), 102, pair(5, 6), 102, 77]),
            record(COMM, 0, &[pair(8, 8), path, pair(5, 6), 103, 77]),
            record(LOST, 0, &[77, 12, pair(5, 6), 104, 77]),
            record(THROTTLE, 0, &[105, 77, 77, pair(5, 6), 105, 77]),
        ]
        .concat();
        let mapping = Mapping::parse("4000-5000 r-xp 00002000 fe:00 99       /bin/x").unwrap();
        let expected = [
            (
                100,
                5,
                RecordKind::Hit {
                    event: EventId(77),
                    address: 0x4010,
                    mode: Mode::User,
                },
            ),
            (101, 5, RecordKind::Mapped(Arc::new(mapping))),
            (
                102,
                8,
                RecordKind::Started {
                    parent: 5,
                    parent_thread: 6,
                },
            ),
            (
                103,
                8,
                RecordKind::Named {
                    name: "/bin/x".to_owned(),
                    is_exec: false,
                },
            ),
            (104, 5, RecordKind::Lost(12)),
            (105, 5, RecordKind::Throttled),
        ];
        for length in 0..=bytes.len() {
            let mut records = Vec::new();
            Record::decode_all(&bytes[..length], &mut records);
            let found: Vec<_> = records
                .into_iter()
                .map(|r| (r.time, r.process, r.kind))
                .collect();
            assert_eq!(found, expected[..found.len()]);
            assert_eq!(found.len() == expected.len(), length == bytes.len());
        }
    }
}
