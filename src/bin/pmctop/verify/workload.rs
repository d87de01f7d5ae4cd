//! The workloads, cut into steps of about a millisecond and sized for this machine.

use std::num::NonZeroU64;

use pmctop_drivers::workloads::{self, Caches, Order, Pages, Ring};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    Spin,
    AddChain,
    SteadyBranches,
    RandomBranches,
    /// A pointer chase that fits this level of cache, from 1, and not the level before.
    Chase(usize),
    ChaseMemory,
    ChasePages,
    Flops,
    FusedFlops,
    Stream,
    PageFaults,
    /// A chase through memory that a prefetcher can foresee, with nodes so many lines apart.
    Walk(Order, usize),
    /// The same through L2, line by line.
    WalkL2,
}

/// Does some work, and says how much: rounds, bytes, loads or pages.
pub type Step = Box<dyn FnMut() -> std::io::Result<u64>>;

const MIB: usize = 1 << 20;

fn rounds(kernel: fn(NonZeroU64), count: u64) -> Step {
    let count = NonZeroU64::new(count).unwrap_or(NonZeroU64::MIN);
    Box::new(move || {
        kernel(count);
        Ok(count.get())
    })
}

fn branches(bytes: Vec<u8>) -> Step {
    Box::new(move || {
        workloads::branch_on(&bytes);
        Ok(bytes.len() as u64)
    })
}

fn chase(mut ring: Ring, loads: u64) -> Step {
    let loads = NonZeroU64::new(loads).unwrap_or(NonZeroU64::MIN);
    Box::new(move || {
        ring.chase(loads);
        Ok(loads.get())
    })
}

fn stream(bytes: usize) -> std::io::Result<Step> {
    let mut memory = workloads::map(bytes, Pages::Huge)?;
    // Pages that were never written are all one page of zeros.
    memory.fill(1);
    let part = bytes.min(8 * MIB);
    let mut next = 0;
    Ok(Box::new(move || {
        for _ in 0..8 * MIB / part {
            workloads::stream(&memory[next * part..][..part]);
            next = (next + 1) % (bytes / part);
        }
        Ok((8 * MIB / part * part) as u64)
    }))
}

fn touch_new_pages() -> std::io::Result<u64> {
    const PAGES: usize = 256;
    let mut memory = workloads::map(PAGES * workloads::page_size(), Pages::Small)?;
    for byte in memory.iter_mut().step_by(workloads::page_size()) {
        *byte = 1;
    }
    std::hint::black_box(&memory);
    Ok(PAGES as u64)
}

/// A size that fits a level of cache easily, and is far too large for the level before.
fn size_within(caches: &Caches, level: usize) -> Result<usize, String> {
    let size = |level: usize| {
        caches.sizes[level - 1].ok_or(format!("the system reports no size for L{level}"))
    };
    if level == 1 {
        return Ok(size(1)? / 4);
    }
    let inner = size(level - 1)?;
    let half = size(level)? / 2;
    if half < 3 * inner {
        return Err(format!(
            "L{level} is too close to L{} in size to tell them apart",
            level - 1
        ));
    }
    Ok(half.min(6 * inner))
}

/// A size that is far too large for all caches together.
fn size_beyond(caches: &Caches) -> Result<usize, String> {
    let cached: usize = caches.sizes.iter().flatten().sum();
    if cached == 0 {
        return Err("the system reports no cache sizes".to_owned());
    }
    let size = (8 * cached).clamp(64 * MIB, 1024 * MIB);
    if size < 3 * cached {
        return Err("the caches are too large to overflow with 1 GiB".to_owned());
    }
    Ok(size)
}

impl Workload {
    /// Fails with why this machine cannot run it.
    pub fn prepare(self, caches: &Caches, line: usize) -> Result<Step, String> {
        if !workloads::EXIST {
            return Err(format!(
                "there are no kernels for {}",
                std::env::consts::ARCH
            ));
        }
        let no_memory = |error| format!("cannot get its memory: {error}");
        let ring = |bytes, stride, pages| {
            Ring::new(bytes, stride, Order::Random, pages).map_err(no_memory)
        };
        let walk = |bytes, lines: usize, order| {
            Ring::new(bytes, lines * line, order, Pages::Huge).map_err(no_memory)
        };
        Ok(match self {
            Self::Spin => rounds(workloads::spin, 500_000),
            Self::AddChain => rounds(workloads::add_chain, 20_000),
            Self::SteadyBranches => branches(vec![0; MIB]),
            // Far more than any predictor remembers.
            Self::RandomBranches => branches(workloads::coin_flips(MIB)),
            Self::Chase(level) => chase(
                ring(size_within(caches, level)?, line, Pages::Huge)?,
                100_000,
            ),
            Self::ChaseMemory => chase(ring(size_beyond(caches)?, line, Pages::Huge)?, 20_000),
            Self::ChasePages => chase(
                ring(256 * MIB, workloads::page_size(), Pages::Small)?,
                20_000,
            ),
            Self::Flops => rounds(workloads::multiply_and_add, 500_000),
            Self::FusedFlops if !workloads::has_fma() => {
                return Err("this CPU has no FMA".to_owned());
            }
            Self::FusedFlops => rounds(workloads::fused_multiply_add, 500_000),
            Self::Stream => stream(size_beyond(caches)?).map_err(no_memory)?,
            Self::Walk(order, lines) => chase(walk(size_beyond(caches)?, lines, order)?, 20_000),
            Self::WalkL2 => chase(walk(size_within(caches, 2)?, 1, Order::Ascending)?, 100_000),
            Self::PageFaults => Box::new(touch_new_pages),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_lie_well_between_two_levels_or_are_refused() {
        let caches = |kib: [usize; 3]| Caches {
            sizes: kib.map(|size| Some(size * 1024)),
        };
        let skylake = caches([32, 256, 8192]);
        assert_eq!(
            [1, 2, 3].map(|level| size_within(&skylake, level)),
            [8, 128, 1536].map(|kib| Ok(kib * 1024))
        );
        assert_eq!(size_beyond(&skylake), Ok(8 * 8480 * 1024));
        assert!(size_within(&caches([32, 2048, 6144]), 3).is_err());
        assert!(size_beyond(&caches([48, 2048, 504 * 1024])).is_err());
        assert!(size_beyond(&Caches::default()).is_err());
    }
}
