//! A ring buffer that the kernel writes events' records to.

use std::io;
use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicU64, Ordering};

use memmap2::{MmapOptions, MmapRaw};
use perf_event_open_sys::bindings;

pub(super) struct Ring {
    /// A page of control fields, and then the records.
    memory: MmapRaw,
}

impl Ring {
    /// `bytes` is a power of two. The ring is smaller if no more memory may be locked.
    pub fn map(event: &OwnedFd, bytes: usize) -> io::Result<Self> {
        let page = page_size::get();
        let mut bytes = bytes.max(page);
        loop {
            match MmapOptions::new().len(page + bytes).map_raw(event) {
                // Other profilers of this user share the allowance of locked memory.
                Err(error) if error.raw_os_error() == Some(libc::EPERM) && bytes > page => {
                    bytes /= 2
                }
                // As EPERM, this would pass for a refusal of the events themselves.
                Err(error) if error.raw_os_error() == Some(libc::EPERM) => {
                    return Err(io::ErrorKind::QuotaExceeded.into());
                }
                memory => return Ok(Self { memory: memory? }),
            }
        }
    }

    /// Copies out the records that the kernel has written, and gives it their room back.
    pub fn take(&mut self, bytes: &mut Vec<u8>) -> f64 {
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
