//! Topology, pinning and CPU time.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use crate::cpu_times::{CpuTime, CpuTimes, parse_proc_stat};
use crate::cpuid::Identity;
use crate::sysfs::Sysfs;
use crate::topology::{self, CpuId, Topology};

pub fn topology(sysfs: &Sysfs, identity: &Identity) -> io::Result<Topology> {
    let mut topology = topology::from_sysfs(sysfs)?;
    if identity.is_hybrid()
        && topology
            .core_types
            .iter()
            .all(|core_type| core_type.unit == "cpu")
    {
        topology.ask_each_core(|cpu, ask| run_on(cpu, ask).ok());
    }
    Ok(topology)
}

/// Runs `work` on a thread that is pinned to `cpu`.
pub fn run_on<T: Send>(cpu: CpuId, work: impl FnOnce() -> T + Send) -> io::Result<T> {
    let pinned = move || {
        // A cpu_set_t ends at 1,024 CPUs.
        let (word, bit) = ((cpu.0 / usize::BITS) as usize, cpu.0 % usize::BITS);
        let mut mask =
            vec![0usize; (word + 1).max(size_of::<libc::cpu_set_t>() / size_of::<usize>())];
        mask[word] = 1 << bit;
        // SAFETY: the kernel reads only the given length of `mask`.
        match unsafe { libc::sched_setaffinity(0, size_of_val(&mask[..]), mask.as_ptr().cast()) } {
            0 => Ok(work()),
            _ => Err(io::Error::last_os_error()),
        }
    };
    std::thread::scope(|scope| {
        scope
            .spawn(pinned)
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

pub fn cpu_times(sysfs: &Sysfs) -> io::Result<Box<dyn CpuTimes>> {
    Ok(Box::new(ProcStat {
        file: File::open(sysfs.path("proc/stat"))?,
        buffer: vec![0; 8192],
    }))
}

struct ProcStat {
    file: File,
    buffer: Vec<u8>,
}

impl CpuTimes for ProcStat {
    fn read(&mut self, each: &mut dyn FnMut(CpuId, CpuTime)) -> io::Result<()> {
        // One read is one snapshot, so a buffer that fills up grows and starts again.
        loop {
            let length = self.file.read_at(&mut self.buffer, 0)?;
            if length < self.buffer.len() {
                parse_proc_stat(
                    str::from_utf8(&self.buffer[..length]).map_err(io::Error::other)?,
                    each,
                );
                return Ok(());
            }
            self.buffer.resize(2 * length, 0);
        }
    }
}
