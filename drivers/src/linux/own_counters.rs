//! Reads the calling thread's counters with the RDPMC instruction, and so with no system call.
//!
//! The kernel keeps a page for each event, which says which counter has it now and what to add to that.
//! `perf_event_mmap_page` in Linux's `perf_event.h` gives the protocol. Whenever a page does not give a
//! sure answer, the caller asks the kernel.

use std::mem::ManuallyDrop;
use std::os::fd::OwnedFd;
use std::sync::atomic::{Ordering, compiler_fence};

use memmap2::{MmapMut, MmapOptions, MmapRaw};
use perf_event_open_sys::bindings::perf_event_mmap_page;

/// In a page's capabilities: RDPMC is allowed, and the page says how to turn the TSC into its times.
const NEEDED_CAPABILITIES: u64 = 1 << 2 | 1 << 3;
/// In RDPMC's operand: Intel's top-down register, which holds shares and no count.
const TOPDOWN_REGISTER: u32 = 1 << 29;

pub(super) struct OwnCounters {
    /// One for each event of the group. A forked child does not inherit them.
    pages: ManuallyDrop<Vec<MmapRaw>>,
    /// Its first byte is 1, except in a forked child, where the kernel wipes it.
    fork_mark: MmapMut,
    /// The thread whose events these are. On another, RDPMC would read that thread's counters.
    thread: usize,
    /// The counts of the reading that is being taken.
    counts: Vec<u64>,
}

/// Reads a field of an event's page, which the kernel changes whenever it interrupts this thread.
macro_rules! field {
    ($page:expr, $($name:ident).+) => {{
        let page = $page.as_ptr().cast::<perf_event_mmap_page>();
        // SAFETY: the mapping starts with this struct, is still there if `is_ours`, and any bits make an integer.
        unsafe { (&raw const (*page).$($name).+).read_volatile() }
    }};
}

impl OwnCounters {
    /// `None` if the kernel does not let this thread read all of the events. They must count this thread only.
    pub fn map(events: &[OwnedFd]) -> Option<Self> {
        let mut pages = Vec::new();
        for event in events {
            let mut options = MmapOptions::new();
            let page = options
                .len(page_size::get())
                .map_raw_read_only(event)
                .ok()?;
            if !is_readable(&page) {
                return None;
            }
            pages.push(page);
        }
        let mut fork_mark = MmapMut::map_anon(1).ok()?;
        // SAFETY: the page is ours, and nothing is harmed if it turns to zeros.
        if unsafe { libc::madvise(fork_mark.as_mut_ptr().cast(), 1, libc::MADV_WIPEONFORK) } != 0 {
            return None;
        }
        fork_mark[0] = 1;
        Some(Self {
            counts: vec![0; pages.len()],
            pages: ManuallyDrop::new(pages),
            fork_mark,
            thread: this_thread(),
        })
    }

    fn is_ours(&self) -> bool {
        // SAFETY: the byte is mapped, in a child too.
        unsafe { self.fork_mark.as_ptr().read_volatile() == 1 }
    }

    /// Brings the last reading up to date: the enabled time, the running time, and then each count.
    /// Leaves it alone and gives false if the kernel has to be asked.
    pub fn read(&mut self, last: &mut [u64]) -> bool {
        let [enabled, running, counts @ ..] = last else {
            return false;
        };
        if !self.is_ours() || self.thread != this_thread() {
            return false;
        }
        let leader = &self.pages[0];
        cpu::wait_for_earlier_instructions();
        // The leader's page changes whenever the group leaves its counters, so all counts are of one turn.
        let times = undisturbed(leader, || {
            for ((page, count), &last) in self.pages.iter().zip(&mut self.counts).zip(&*counts) {
                *count = undisturbed(page, || count_of(page, last))?;
            }
            Some(times_of(leader))
        });
        cpu::wait_for_earlier_instructions();
        let Some([now_enabled, now_running]) = times else {
            return false;
        };
        // The kernel's own figures may be ahead by a rounding error.
        *enabled = now_enabled.max(*enabled);
        *running = now_running.max(*running);
        counts.copy_from_slice(&self.counts);
        true
    }
}

impl Drop for OwnCounters {
    fn drop(&mut self) {
        // In a child, something else may be at the pages' addresses by now.
        if self.is_ours() {
            drop(std::mem::take(&mut *self.pages));
        }
    }
}

fn this_thread() -> usize {
    // SAFETY: it has no preconditions.
    unsafe { libc::pthread_self() as usize }
}

fn is_readable(page: &MmapRaw) -> bool {
    let capabilities = field!(page, __bindgen_anon_1.capabilities);
    cpu::HAS_RDPMC && capabilities & NEEDED_CAPABILITIES == NEEDED_CAPABILITIES
}

/// Runs `read` again until the kernel has not changed the page meanwhile.
fn undisturbed<T>(page: &MmapRaw, mut read: impl FnMut() -> Option<T>) -> Option<T> {
    loop {
        let version = field!(page, lock);
        compiler_fence(Ordering::SeqCst);
        let found = read()?;
        compiler_fence(Ordering::SeqCst);
        if field!(page, lock) == version {
            return Some(found);
        }
    }
}

fn count_of(page: &MmapRaw, last: u64) -> Option<u64> {
    // The index is 0 while the event waits for its turn.
    let counter = field!(page, index).checked_sub(1)?;
    let width = u32::from(field!(page, pmc_width));
    if !is_readable(page) || counter & TOPDOWN_REGISTER != 0 || !(1..=64).contains(&width) {
        return None;
    }
    // SAFETY: the page is this thread's, and says that it may read this counter.
    let raw = unsafe { cpu::read_counter(counter) };
    let signed = (raw << (64 - width)) as i64 >> (64 - width);
    let count = field!(page, offset).wrapping_add(signed) as u64;
    // An offset that the kernel has worked out from a read, and not from a start, is off by one whole wrap.
    (count.wrapping_sub(last) < 1 << (width - 1)).then_some(count)
}

/// The enabled and running times of an event that is on a counter.
fn times_of(page: &MmapRaw) -> [u64; 2] {
    let scaled = u128::from(cpu::time_stamp()) * u128::from(field!(page, time_mult));
    let nanos = scaled.wrapping_shr(field!(page, time_shift).into()) as u64;
    let since_update = nanos.wrapping_add(field!(page, time_offset));
    [field!(page, time_enabled), field!(page, time_running)]
        .map(|time| time.wrapping_add(since_update))
}

#[cfg(target_arch = "x86_64")]
mod cpu {
    use std::arch::asm;
    use std::arch::x86_64::{_mm_lfence, _rdtsc};

    pub const HAS_RDPMC: bool = true;

    /// # Safety
    /// The kernel must allow this process to read the counter.
    pub unsafe fn read_counter(counter: u32) -> u64 {
        let (low, high): (u32, u32);
        // SAFETY: the instruction touches only these registers, and the caller has the permission.
        unsafe {
            asm!("rdpmc", in("ecx") counter, out("eax") low, out("edx") high, options(nostack, preserves_flags));
        }
        u64::from(high) << 32 | u64::from(low)
    }

    pub fn time_stamp() -> u64 {
        // SAFETY: every x86-64 CPU has the instruction.
        unsafe { _rdtsc() }
    }

    /// RDPMC by itself may run before the work ahead of it, or after the work behind it.
    pub fn wait_for_earlier_instructions() {
        // SAFETY: every x86-64 CPU has the instruction.
        unsafe { _mm_lfence() }
    }
}

/// On other CPUs no page is readable, so none of this is called.
#[cfg(not(target_arch = "x86_64"))]
mod cpu {
    pub const HAS_RDPMC: bool = false;

    pub unsafe fn read_counter(_counter: u32) -> u64 {
        0
    }

    pub fn time_stamp() -> u64 {
        0
    }

    pub fn wait_for_earlier_instructions() {}
}
