//! Sampling events, and the ring buffers that the kernel writes their records to.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::atomic::{AtomicU64, Ordering};

use memmap2::{MmapOptions, MmapRaw};
use perf_event_open_sys::{self as sys, bindings};
use pmctop_catalog::spec::Privilege;

use super::perf::{Arguments, Group, Kernel};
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
    rings: BTreeMap<CpuId, Ring>,
    bytes: Vec<u8>,
}

struct Ring {
    /// A page of control fields, and then the records.
    memory: MmapRaw,
    /// The event that the ring was mapped from. It stays open, so it must be one that takes no samples.
    owner: OwnedFd,
}

impl Ring {
    fn map(owner: OwnedFd) -> io::Result<Self> {
        let page = page_size::get();
        let mut bytes = RING_BYTES.max(page);
        loop {
            match MmapOptions::new().len(page + bytes).map_raw(&owner) {
                // Other profilers of this user share the allowance of locked memory.
                Err(error) if error.raw_os_error() == Some(libc::EPERM) && bytes > page => {
                    bytes /= 2
                }
                // As EPERM, this would pass for a refusal of the events themselves.
                Err(error) if error.raw_os_error() == Some(libc::EPERM) => {
                    return Err(io::ErrorKind::QuotaExceeded.into());
                }
                memory => {
                    return Ok(Self {
                        memory: memory?,
                        owner,
                    });
                }
            }
        }
    }

    /// Copies out the records that the kernel has written, and gives it their room back.
    fn take(&mut self, bytes: &mut Vec<u8>) -> f64 {
        let control = self
            .memory
            .as_mut_ptr()
            .cast::<bindings::perf_event_mmap_page>();
        // SAFETY: the mapping starts with this struct, and both fields are at multiples of eight.
        let (head, tail) = unsafe {
            (
                AtomicU64::from_ptr(&raw mut (*control).data_head),
                AtomicU64::from_ptr(&raw mut (*control).data_tail),
            )
        };
        let page = page_size::get();
        let size = self.memory.len() - page;
        let end = head.load(Ordering::Acquire);
        let start = tail.load(Ordering::Relaxed);
        let length = end.wrapping_sub(start).min(size as u64) as usize;
        let offset = (start % size as u64) as usize;
        let before_wrap = length.min(size - offset);
        bytes.clear();
        for (offset, length) in [(offset, before_wrap), (0, length - before_wrap)] {
            // SAFETY: the range is in the mapping, and the kernel leaves it alone until the tail passes it.
            bytes.extend(unsafe {
                std::slice::from_raw_parts(self.memory.as_ptr().add(page + offset), length)
            });
        }
        tail.store(end, Ordering::Release);
        length as f64 / size as f64
    }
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
}

/// An event that counts nothing. Leaving out the kernel lets a plain user open it.
const DUMMY: PerfEvent = PerfEvent {
    unit: bindings::PERF_TYPE_SOFTWARE,
    config: [bindings::PERF_COUNT_SW_DUMMY as u64, 0, 0],
    privilege: Privilege::User,
};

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

    fn ring_of(&mut self, cpu: CpuId) -> io::Result<&Ring> {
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
            self.rings.insert(cpu, Ring::map(owner)?);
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
        for ring in self.rings.values_mut() {
            fullest = fullest.max(ring.take(&mut self.bytes));
            Record::decode_all(&self.bytes, records);
        }
        fullest
    }

    fn now(&self) -> u64 {
        read_clock(libc::CLOCK_MONOTONIC).map_or(0, |time| time.as_nanos() as u64)
    }
}
