//! Topology and CPU time.

use std::collections::HashMap;
use std::ffi::CStr;
use std::{io, ptr};

use core_foundation::base::{CFType, TCFType, kCFAllocatorDefault};
use core_foundation::data::CFData;
use core_foundation::number::CFNumber;
use core_foundation::string::CFString;
use io_kit_sys as io_kit;
use mach2::mach_init::mach_host_self;
use mach2::traps::mach_task_self;
use mach2::vm::mach_vm_deallocate;

use crate::cpu_times::{CpuTime, CpuTimes};
use crate::cpuid::Identity;
use crate::mac_topology::Shape;
use crate::sysfs::Sysfs;
use crate::topology::{CpuId, Topology};

/// A value, padded with zeros.
fn sysctl<const N: usize>(name: &CStr) -> io::Result<[u8; N]> {
    let mut value = [0; N];
    let mut length = N;
    // SAFETY: the kernel writes at most `length` bytes, and nothing is set.
    match unsafe {
        libc::sysctlbyname(
            name.as_ptr(),
            value.as_mut_ptr().cast(),
            &mut length,
            ptr::null_mut(),
            0,
        )
    } {
        0 => Ok(value),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Numbers have 32 or 64 bits, the low ones first.
pub(super) fn number(name: &CStr) -> io::Result<u32> {
    sysctl(name).map(|bytes| u64::from_le_bytes(bytes) as u32)
}

/// An Intel Mac has it in CPUID.
#[cfg(target_arch = "aarch64")]
pub fn brand() -> Option<String> {
    let bytes = sysctl::<128>(c"machdep.cpu.brand_string").ok()?;
    Some(
        CStr::from_bytes_until_nul(&bytes)
            .ok()?
            .to_string_lossy()
            .into_owned(),
    )
}

pub fn topology(_: &Sysfs, _: &Identity) -> io::Result<Topology> {
    let shape = Shape {
        cpus: number(c"hw.logicalcpu_max")?,
        cores: number(c"hw.physicalcpu_max")?,
        packages: number(c"hw.packages").unwrap_or(1),
        has_l3: number(c"hw.l3cachesize").is_ok_and(|size| size > 0),
        clusters: clusters(),
    };
    Ok(shape.topology())
}

/// The device tree's `cluster-type` of each CPU. Intel Macs and virtual machines have none.
fn clusters() -> HashMap<CpuId, u8> {
    let mut found = HashMap::new();
    let mut children = 0;
    // SAFETY: the strings are terminated, each object is released once, and IOKit refuses a null one.
    unsafe {
        let cpus = io_kit::IORegistryEntryFromPath(0, c"IODeviceTree:/cpus".as_ptr().cast_mut());
        io_kit::IORegistryEntryGetChildIterator(
            cpus,
            c"IODeviceTree".as_ptr().cast_mut(),
            &mut children,
        );
        while let cpu @ 1.. = io_kit::IOIteratorNext(children) {
            let property = |name| {
                let key = CFString::from_static_string(name);
                let value = io_kit::IORegistryEntryCreateCFProperty(
                    cpu,
                    key.as_concrete_TypeRef(),
                    kCFAllocatorDefault,
                    0,
                );
                (!value.is_null()).then(|| CFType::wrap_under_create_rule(value))
            };
            let id = property("logical-cpu-id").and_then(|id| id.downcast::<CFNumber>()?.to_i32());
            let letter = property("cluster-type")
                .and_then(|text| text.downcast::<CFData>()?.first().copied());
            found.extend(id.map(|id| CpuId(id as u32)).zip(letter));
            io_kit::IOObjectRelease(cpu);
        }
        io_kit::IOObjectRelease(children);
        io_kit::IOObjectRelease(cpus);
    }
    found
}

pub fn run_on<T: Send>(_: CpuId, _: impl FnOnce() -> T + Send) -> io::Result<T> {
    Err(io::Error::new(
        io::ErrorKind::Unsupported,
        "macOS cannot pin a thread to a CPU",
    ))
}

pub fn cpu_times(_: &Sysfs) -> io::Result<Box<dyn CpuTimes>> {
    // SAFETY: the call has no requirements.
    Ok(Box::new(HostTimes(unsafe { mach_host_self() })))
}

struct HostTimes(libc::mach_port_t);

impl CpuTimes for HostTimes {
    fn read(&mut self, each: &mut dyn FnMut(CpuId, CpuTime)) -> io::Result<()> {
        const TICK: u64 = 10_000_000;
        let mut cpus = 0;
        let mut info = ptr::null_mut();
        let mut words = 0;
        // SAFETY: the three pointers are to what the call fills in.
        let status = unsafe {
            libc::host_processor_info(
                self.0,
                libc::PROCESSOR_CPU_LOAD_INFO,
                &mut cpus,
                &mut info,
                &mut words,
            )
        };
        if status != libc::KERN_SUCCESS {
            return Err(io::Error::other(format!(
                "host_processor_info failed with {status}"
            )));
        }
        // SAFETY: the kernel has mapped `words` numbers there, which stay until they are freed below.
        let ticks = unsafe { std::slice::from_raw_parts(info.cast::<u32>(), words as usize) };
        for (id, row) in (0..cpus).zip(ticks.as_chunks().0) {
            let [user, kernel, idle, nice] = row.map(|ticks| u64::from(ticks) * TICK);
            each(
                CpuId(id),
                CpuTime {
                    user: user + nice,
                    kernel,
                    idle,
                    ..CpuTime::default()
                },
            );
        }
        // SAFETY: this is the mapping above, and nothing refers to it any more.
        unsafe { mach_vm_deallocate(mach_task_self(), info as u64, size_of_val(ticks) as u64) };
        Ok(())
    }
}
