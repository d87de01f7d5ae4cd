//! A command's group on one CPU, whose threads each report their own counts as they end.
//!
//! With `inherit_stat`, the kernel writes a record for each event of a thread that ends. It does so on
//! whichever CPU the thread ends, and a ring takes one writer at a time. Only a lock of the event keeps
//! two threads apart, so each event has a ring to itself.

use std::collections::HashMap;
use std::io;
use std::os::fd::OwnedFd;

use perf_event_open_sys::bindings;

use super::perf::{Arguments, Group, Kernel};
use super::ring::Ring;
use super::rings::DUMMY;
use crate::perf::{GroupReading, PerfEvent, PerfGroup, PerfTarget, Refusal};
use crate::sampling::{Fields, split_records};
use crate::topology::CpuId;

/// For all the rings of a group on all CPUs, unless that leaves a ring less than the least.
const GROUP_BYTES: usize = 2 << 20;
const LEAST_RING_BYTES: usize = 16 << 10;
const MOST_RING_BYTES: usize = 256 << 10;

pub(super) struct ReportingGroup {
    group: Group,
    /// One for each event.
    rings: Vec<Ring>,
    _anchor: OwnedFd,
    bytes: Vec<u8>,
    ended: HashMap<u32, Report>,
}

/// What has come so far from one thread.
struct Report {
    enabled: u64,
    running: u64,
    counts: Vec<u64>,
    records: usize,
}

/// One `PERF_RECORD_READ`.
struct ReadRecord {
    thread: u32,
    enabled: u64,
    running: u64,
    count: u64,
}

impl ReadRecord {
    /// Only the leader has `PERF_FORMAT_GROUP`. Kernels differ in whether its record still has the
    /// other members, so just its own count is taken.
    fn decode(record: &[u8], is_leader: bool) -> Option<Self> {
        let mut fields = Fields(record);
        if fields.u32()? != bindings::PERF_RECORD_READ {
            return None;
        }
        let _flags_and_size = fields.u32()?;
        let _process = fields.u32()?;
        let thread = fields.u32()?;
        let count_or_members = fields.u64()?;
        Some(Self {
            thread,
            enabled: fields.u64()?,
            running: fields.u64()?,
            count: if is_leader {
                fields.u64()?
            } else {
                count_or_members
            },
        })
    }
}

impl ReportingGroup {
    pub fn open(
        kernel: &Kernel,
        events: &[PerfEvent],
        target: &PerfTarget,
        cpus: usize,
    ) -> Result<Self, Refusal> {
        let share = GROUP_BYTES / (cpus * events.len()).max(1);
        let ring_bytes = 1 << share.clamp(LEAST_RING_BYTES, MOST_RING_BYTES).ilog2();
        let mut files: Vec<OwnedFd> = Vec::new();
        let mut rings = Vec::new();
        for (member, event) in events.iter().enumerate() {
            let refused = |error| Refusal { member, error };
            let mut arguments = Arguments::new(event, target, files.first());
            arguments.attr.set_inherit_stat(1);
            if member > 0 {
                arguments.attr.read_format &= !u64::from(bindings::PERF_FORMAT_GROUP);
            }
            let file = kernel.open_with(arguments).map_err(refused)?;
            rings.push(Ring::map(&file, ring_bytes).map_err(refused)?);
            files.push(file);
        }
        let refused = |error| Refusal { member: 0, error };
        Ok(Self {
            group: Group::start(files, target).map_err(refused)?,
            _anchor: open_anchor(kernel, &events[0], target).map_err(refused)?,
            rings,
            bytes: Vec::new(),
            ended: HashMap::new(),
        })
    }
}

/// The kernel may swap the events of two threads whose events are all inherited, and an original event
/// makes no report. One that is not inherited keeps the originals on the first thread. It is of the
/// group's kind, since Linux before 6.2 decides that for hardware and software events apart. It is
/// never enabled, so it takes no counter.
fn open_anchor(kernel: &Kernel, like: &PerfEvent, target: &PerfTarget) -> io::Result<OwnedFd> {
    let mut arguments = Arguments::new(like, target, None);
    arguments.attr.set_inherit(0);
    arguments.attr.set_enable_on_exec(0);
    kernel.open_with(arguments)
}

/// Tries it on a child of our own, which ends at once.
pub(super) fn are_reported(kernel: &Kernel) -> bool {
    let ourselves = PerfTarget::CommandByThread { id: 0, cpus: 1 };
    let target = PerfTarget::ThreadsOnCpu(ourselves.into(), CpuId(0));
    let Ok(mut group) = ReportingGroup::open(kernel, &[DUMMY], &target, 1) else {
        return false;
    };
    // SAFETY: the child calls only `_exit`, which is safe after a fork. `waitpid` takes a null status.
    // If another thread reaps the child first, it has ended all the same.
    let child = unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::_exit(0);
        }
        while child > 0
            && libc::waitpid(child, std::ptr::null_mut(), 0) < 0
            && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
        child
    };
    group.collect_ended(&[]);
    u32::try_from(child).is_ok_and(|child| group.read_ended(child).is_some())
}

impl PerfGroup for ReportingGroup {
    fn read(&mut self) -> io::Result<GroupReading<'_>> {
        self.group.read()
    }

    fn collect_ended(&mut self, done: &[u32]) {
        for thread in done {
            self.ended.remove(thread);
        }
        let members = self.rings.len();
        for (member, ring) in self.rings.iter_mut().enumerate() {
            ring.take(&mut self.bytes);
            let records = split_records(&self.bytes);
            for record in records.filter_map(|record| ReadRecord::decode(record, member == 0)) {
                let report = self.ended.entry(record.thread).or_insert_with(|| Report {
                    enabled: 0,
                    running: 0,
                    counts: vec![0; members],
                    records: 0,
                });
                report.counts[member] = record.count;
                report.records += 1;
                if member == 0 {
                    report.enabled = record.enabled;
                    report.running = record.running;
                }
            }
        }
    }

    fn read_ended(&mut self, thread: u32) -> Option<GroupReading<'_>> {
        let report = self.ended.get(&thread)?;
        (report.records == self.rings.len()).then_some(GroupReading {
            enabled: report.enabled,
            running: report.running,
            counts: &report.counts,
        })
    }
}
