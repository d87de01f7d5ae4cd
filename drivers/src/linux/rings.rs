//! Sampling events, with a ring buffer on each CPU.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};

use perf_event_open_sys::{self as sys, bindings};

use super::perf::{Arguments, Group, Kernel};
use super::ring::Ring;
use crate::perf::{GroupReading, PerfEvent, PerfGroup, PerfTarget, Refusal};
use crate::sampling::{EventId, Record, Rings, SampledEvent, SampledGroup};
use crate::topology::CpuId;
use crate::unix::{checked, read_clock};

/// Half of what the kernel lets a plain user lock on each CPU. It holds 6,500 samples.
const RING_BYTES: usize = 256 << 10;

/// Asks for the exact instruction, but takes less.
const MAX_PRECISION: u64 = 2;

/// Nothing is opened yet.
pub fn rings() -> Option<Box<dyn Rings>> {
    Some(Box::new(KernelRings::default()))
}

#[derive(Default)]
struct KernelRings {
    kernel: Kernel,
    rings: BTreeMap<CpuId, CpuRing>,
    bytes: Vec<u8>,
}

struct CpuRing {
    ring: Ring,
    /// The event that the ring was mapped from. It stays open, so it must be one that takes no samples.
    owner: OwnedFd,
}

struct OpenGroup {
    group: Group,
    ids: Vec<EventId>,
}

impl SampledGroup for OpenGroup {
    fn ids(&self) -> &[EventId] {
        &self.ids
    }

    fn read(&mut self) -> io::Result<GroupReading<'_>> {
        self.group.read()
    }

    fn set_paused(&mut self, is_paused: bool) -> io::Result<()> {
        self.group.set_paused(is_paused)
    }
}

/// An event that counts nothing. Leaving out the kernel lets a plain user open it.
pub(super) const DUMMY: PerfEvent = PerfEvent::in_user_mode(
    bindings::PERF_TYPE_SOFTWARE,
    bindings::PERF_COUNT_SW_DUMMY as u64,
);

/// For the records that [`Record::decode_all`] reads.
fn arguments(
    event: &PerfEvent,
    target: &PerfTarget,
    cpu: CpuId,
    leader: Option<&OwnedFd>,
) -> Arguments {
    let mut arguments = Arguments::new(event, target, leader);
    arguments.cpu = cpu.0 as i32;
    // With PERF_SAMPLE_PERIOD, the kernel would sample every page fault whatever the period.
    arguments.attr.sample_type = (bindings::PERF_SAMPLE_IDENTIFIER
        | bindings::PERF_SAMPLE_IP
        | bindings::PERF_SAMPLE_TID
        | bindings::PERF_SAMPLE_TIME)
        .into();
    arguments.attr.set_sample_id_all(1);
    arguments.attr.set_use_clockid(1);
    arguments.attr.clockid = libc::CLOCK_MONOTONIC;
    arguments
}

impl KernelRings {
    fn open_sampled(&self, event: &SampledEvent, mut arguments: Arguments) -> io::Result<OwnedFd> {
        arguments.attr.__bindgen_anon_1.sample_period = event.period;
        if event.may_be_precise {
            for precision in (1..=MAX_PRECISION).rev() {
                let mut precise = arguments;
                precise.attr.set_precise_ip(precision);
                if let Ok(file) = self.kernel.open_with(precise) {
                    return Ok(file);
                }
            }
        }
        self.kernel.open_with(arguments)
    }

    fn ring_of(&mut self, cpu: CpuId) -> io::Result<&CpuRing> {
        if !self.rings.contains_key(&cpu) {
            // It is our own thread's and stays disabled, so it needs no privilege and costs nothing.
            let own_thread = PerfTarget::Thread {
                id: std::process::id(),
                with_children: false,
                from_exec: false,
            };
            let owner = self
                .kernel
                .open_with(arguments(&DUMMY, &own_thread, cpu, None))?;
            let ring = Ring::map(&owner, RING_BYTES)?;
            self.rings.insert(cpu, CpuRing { ring, owner });
        }
        Ok(&self.rings[&cpu])
    }

    /// Sends the events' records to the CPU's ring, and starts them.
    fn start(
        &mut self,
        files: Vec<OwnedFd>,
        target: &PerfTarget,
        cpu: CpuId,
    ) -> io::Result<Box<dyn SampledGroup>> {
        let ring = self.ring_of(cpu)?.owner.as_raw_fd();
        let mut ids = Vec::new();
        for file in &files {
            let mut id = 0;
            // SAFETY: both descriptors are open, and the kernel writes one u64 to `id`.
            unsafe {
                checked(sys::ioctls::SET_OUTPUT(file.as_raw_fd(), ring))?;
                checked(sys::ioctls::ID(file.as_raw_fd(), &mut id))?;
            }
            ids.push(EventId(id));
        }
        Ok(Box::new(OpenGroup {
            group: Group::start(files, target)?,
            ids,
        }))
    }
}

impl Rings for KernelRings {
    fn open(
        &mut self,
        events: &[SampledEvent],
        target: &PerfTarget,
        cpu: CpuId,
    ) -> Result<Box<dyn SampledGroup>, Refusal> {
        let mut files = Vec::new();
        for (member, event) in events.iter().enumerate() {
            let opened =
                self.open_sampled(event, arguments(&event.event, target, cpu, files.first()));
            files.push(opened.map_err(|error| Refusal { member, error })?);
        }
        self.start(files, target, cpu)
            .map_err(|error| Refusal { member: 0, error })
    }

    fn open_observer(
        &mut self,
        target: &PerfTarget,
        cpu: CpuId,
    ) -> io::Result<Box<dyn SampledGroup>> {
        let mut arguments = arguments(&DUMMY, target, cpu, None);
        arguments.attr.set_mmap(1);
        arguments.attr.set_mmap2(1);
        arguments.attr.set_comm(1);
        arguments.attr.set_comm_exec(1);
        arguments.attr.set_task(1);
        let file = self.kernel.open_with(arguments)?;
        self.start(vec![file], target, cpu)
    }

    fn drain(&mut self, records: &mut Vec<Record>) -> f64 {
        let mut fullest: f64 = 0.0;
        for CpuRing { ring, .. } in self.rings.values_mut() {
            fullest = fullest.max(ring.take(&mut self.bytes));
            Record::decode_all(&self.bytes, records);
        }
        fullest
    }

    fn now(&self) -> u64 {
        read_clock(libc::CLOCK_MONOTONIC).map_or(0, |time| time.as_nanos() as u64)
    }
}
