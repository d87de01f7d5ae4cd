//! Topology, pinning and CPU time, across processor groups.

use std::io;

use windows::Wdk::System::SystemInformation::{
    NtQuerySystemInformation, SystemProcessorPerformanceInformation,
};
use windows::Win32::System::SystemInformation::{
    GROUP_AFFINITY, GetLogicalProcessorInformationEx, RelationAll,
};
use windows::Win32::System::Threading::{
    GetCurrentProcessorNumberEx, GetCurrentThread, SetThreadGroupAffinity,
};
use windows::Win32::System::WindowsProgramming::SYSTEM_PROCESSOR_PERFORMANCE_INFORMATION;

use super::os_error;
use crate::cpu_times::{CpuTime, CpuTimes};
use crate::cpuid::Identity;
use crate::processor_groups::{self, Processor, Processors};
use crate::sysfs::Sysfs;
use crate::topology::{CpuId, Topology};

pub(super) fn processors() -> io::Result<Processors> {
    let mut length = 0;
    // SAFETY: with no buffer, the call fails and only gives the length.
    let _ = unsafe { GetLogicalProcessorInformationEx(RelationAll, None, &mut length) };
    let mut words = vec![0u64; (length as usize).div_ceil(8)];
    // SAFETY: the buffer is aligned for the records, and has `length` bytes.
    unsafe {
        GetLogicalProcessorInformationEx(RelationAll, Some(words.as_mut_ptr().cast()), &mut length)
    }
    .map_err(os_error)?;
    let bytes: Vec<_> = words
        .into_iter()
        .flat_map(u64::to_ne_bytes)
        .take(length as usize)
        .collect();
    processor_groups::parse(&bytes)
}

pub fn topology(_: &Sysfs, identity: &Identity) -> io::Result<Topology> {
    let Processors {
        addresses,
        mut topology,
    } = processors()?;
    if identity.is_hybrid() {
        topology.ask_each_core(|cpu, ask| pinned(address(&addresses, cpu).ok()?, ask).ok());
    }
    Ok(topology)
}

pub(super) fn address(addresses: &[Processor], cpu: CpuId) -> io::Result<Processor> {
    let absent = || io::Error::new(io::ErrorKind::NotFound, "the CPU is offline");
    addresses.get(cpu.0 as usize).copied().ok_or_else(absent)
}

/// Gives this thread an affinity, and returns the one that it had.
fn swap_affinity(affinity: &GROUP_AFFINITY) -> io::Result<GROUP_AFFINITY> {
    let mut earlier = GROUP_AFFINITY::default();
    // SAFETY: both pointers are to whole structures, and the handle of one's own thread is always valid.
    unsafe { SetThreadGroupAffinity(GetCurrentThread(), affinity, Some(&mut earlier)) }
        .ok()
        .map_err(os_error)?;
    Ok(earlier)
}

/// Runs `work` on one CPU or not at all, then frees this thread again.
pub(super) fn pinned<T>(cpu: Processor, work: impl FnOnce() -> T) -> io::Result<T> {
    let only = GROUP_AFFINITY {
        Mask: 1 << cpu.number,
        Group: cpu.group,
        ..GROUP_AFFINITY::default()
    };
    let earlier = swap_affinity(&only).map_err(|error| {
        io::Error::other(format!(
            "cannot run on that CPU; start pmctop with no affinity set: {error}"
        ))
    })?;
    // SAFETY: the call has no requirements.
    let found = unsafe { GetCurrentProcessorNumberEx() };
    let outcome = (Processor {
        group: found.Group,
        number: found.Number,
    } == cpu)
        .then(work);
    swap_affinity(&earlier)?;
    outcome.ok_or_else(|| io::Error::other("Windows did not move the thread to that CPU"))
}

/// Runs `work` on a thread that is pinned to `cpu`.
pub fn run_on<T: Send>(cpu: CpuId, work: impl FnOnce() -> T + Send) -> io::Result<T> {
    pinned(address(&processors()?.addresses, cpu)?, work)
}

pub fn cpu_times(_: &Sysfs) -> io::Result<Box<dyn CpuTimes>> {
    Ok(Box::new(GroupTimes(processors()?.addresses)))
}

struct GroupTimes(Vec<Processor>);

impl CpuTimes for GroupTimes {
    fn read(&mut self, each: &mut dyn FnMut(CpuId, CpuTime)) -> io::Result<()> {
        let mut ids = (0..).map(CpuId);
        for group in self.0.chunk_by(|a, b| a.group == b.group) {
            let mut rows = [SYSTEM_PROCESSOR_PERFORMANCE_INFORMATION::default(); 64];
            let rows = &mut rows[..group.len()];
            let buffer = rows.as_mut_ptr().cast();
            let size = size_of_val(rows) as u32;
            // SAFETY: the call writes at most `size` bytes of plain numbers.
            let query = || unsafe {
                NtQuerySystemInformation(
                    SystemProcessorPerformanceInformation,
                    buffer,
                    size,
                    &mut 0,
                )
            };
            // It answers for the group that the caller is in.
            if group.len() == self.0.len() {
                query()
            } else {
                pinned(group[0], query)?
            }
            .ok()?;
            for (row, id) in rows.iter().zip(&mut ids) {
                // These are in units of 100 ns, and the kernel's time includes the idle loop.
                let [user, kernel, idle] =
                    [row.UserTime, row.KernelTime - row.IdleTime, row.IdleTime]
                        .map(|time| time.max(0) as u64 * 100);
                each(
                    id,
                    CpuTime {
                        user,
                        kernel,
                        idle,
                        ..CpuTime::default()
                    },
                );
            }
        }
        Ok(())
    }
}
