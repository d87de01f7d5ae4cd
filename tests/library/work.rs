//! Work whose counts are known, and a count of this thread's allocations.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// Pages that nothing has touched.
pub struct Pages {
    start: *mut u8,
    count: usize,
    size: usize,
}

impl Pages {
    pub fn new(count: usize) -> Self {
        // Its first run would fault in the code of `touch`.
        Self::map(1).touch();
        Self::map(count)
    }

    fn map(count: usize) -> Self {
        // SAFETY: a new private mapping, and advice on that alone.
        unsafe {
            let size = libc::sysconf(libc::_SC_PAGESIZE) as usize;
            let (access, kind) = (
                libc::PROT_READ | libc::PROT_WRITE,
                libc::MAP_PRIVATE | libc::MAP_ANONYMOUS,
            );
            let start = libc::mmap(std::ptr::null_mut(), count * size, access, kind, -1, 0);
            assert_ne!(start, libc::MAP_FAILED);
            libc::madvise(start, count * size, libc::MADV_NOHUGEPAGE);
            Self {
                start: start.cast(),
                count,
                size,
            }
        }
    }

    pub fn touch(&self) {
        for page in 0..self.count {
            // SAFETY: the page is in the mapping.
            unsafe { self.start.add(page * self.size).write_volatile(1) };
        }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: this is the whole mapping, and nothing else refers to it.
        unsafe { libc::munmap(self.start.cast(), self.count * self.size) };
    }
}

/// A fork by another test makes this process's pages fault again, so a few more are allowed.
#[track_caller]
pub fn assert_faults(found: pmctop::Result<f64>, pages: u32) {
    let (found, least) = (found.unwrap(), f64::from(pages));
    assert!(
        (least..least + 50.0).contains(&found),
        "{found} faults for {pages} pages"
    );
}

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: both calls are passed on unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The allocations and the `read` system calls that `work` makes on this thread.
pub fn cost_of(work: impl FnOnce()) -> (u64, u64) {
    let reads = || -> u64 {
        let text = std::fs::read_to_string("/proc/thread-self/io").unwrap();
        text.lines()
            .find_map(|line| line.strip_prefix("syscr: "))
            .unwrap()
            .parse()
            .unwrap()
    };
    let (first, second) = (reads(), reads());
    let before = ALLOCATIONS.get();
    work();
    (
        ALLOCATIONS.get() - before,
        reads() - second - (second - first),
    )
}
