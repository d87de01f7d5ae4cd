//! The memory that kernels walk, and the sizes of the caches in front of it.

use std::io;
use std::num::NonZeroU64;

use memmap2::MmapMut;

use crate::sysfs::Sysfs;
use crate::topology::CpuId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pages {
    Small,
    /// Where the system has them, so that page walks add no cache misses.
    Huge,
}

pub fn page_size() -> usize {
    page_size::get()
}

/// Memory that nothing has touched yet.
pub fn map(bytes: usize, pages: Pages) -> io::Result<MmapMut> {
    let memory = MmapMut::map_anon(bytes)?;
    // Only Linux gives huge pages unasked, and a kernel that has none refuses the advice.
    #[cfg(target_os = "linux")]
    let _ = memory.advise(match pages {
        Pages::Small => memmap2::Advice::NoHugePage,
        Pages::Huge => memmap2::Advice::HugePage,
    });
    #[cfg(not(target_os = "linux"))]
    let _ = pages;
    Ok(memory)
}

/// The order in which a ring visits its nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Random,
    /// A random node, and then its neighbour.
    Pairs,
    Ascending,
}

/// Nodes in a cycle, each of which holds the offset of the next.
pub struct Ring {
    memory: MmapMut,
    offset: u64,
}

impl Ring {
    /// One node in each `stride` bytes, of which there are at least 64.
    pub fn new(bytes: usize, stride: usize, order: Order, pages: Pages) -> io::Result<Self> {
        let stride = stride.max(64);
        let nodes = (bytes / stride).max(1);
        let mut memory = map(nodes * stride, pages)?;
        // Nodes a page apart would all fall in one cache set.
        let places = if order == Order::Random {
            stride / 64
        } else {
            1
        };
        let offset = |node: u32| node as usize * stride + node as usize % places * 64;
        let (mut visits, mut random) =
            (Vec::from_iter(0..nodes as u32), fastrand::Rng::with_seed(1));
        match order {
            Order::Random => random.shuffle(&mut visits),
            Order::Pairs => random.shuffle(visits.as_chunks_mut::<2>().0),
            Order::Ascending => {}
        }
        for (&node, &next) in visits.iter().zip(visits.iter().cycle().skip(1)) {
            memory[offset(node)..][..8].copy_from_slice(&(offset(next) as u64).to_ne_bytes());
        }
        Ok(Self { memory, offset: 0 })
    }

    /// Puts up to this many bytes out of every cache. The chase starts among them.
    pub fn flush(&self, bytes: usize) {
        super::native::flush(&self.memory[..bytes.min(self.memory.len())]);
    }

    /// Goes on from where the last call ended.
    pub fn chase(&mut self, loads: NonZeroU64) {
        // SAFETY: there is a node at 0, each node holds the offset of a node, and nothing else writes here.
        self.offset = unsafe { super::native::chase(&self.memory, self.offset, loads) };
    }
}

/// The data caches of one CPU.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Caches {
    /// The bytes in L1, L2 and L3.
    pub sizes: [Option<usize>; 3],
}

impl Caches {
    /// Call it on a thread that is pinned to `cpu`.
    pub fn of(sysfs: &Sysfs, cpu: CpuId) -> Self {
        let folder = format!("sys/devices/system/cpu/cpu{cpu}/cache");
        let listed = sysfs.list(&folder).into_iter().filter_map(|index| {
            let text = |file| sysfs.value::<String>(format!("{folder}/{index}/{file}"));
            text("type").filter(|kind| kind != "Instruction")?;
            let kibibytes: usize = text("size")?.strip_suffix('K')?.parse().ok()?;
            Some((text("level")?.parse().ok()?, kibibytes * 1024))
        });
        let found: Vec<(u8, usize)> = listed.chain(announced()).collect();
        Self {
            sizes: [1, 2, 3].map(|level| {
                found
                    .iter()
                    .find(|cache| cache.0 == level)
                    .map(|cache| cache.1)
            }),
        }
    }
}

#[cfg(target_arch = "x86_64")]
fn announced() -> impl Iterator<Item = (u8, usize)> {
    let caches = raw_cpuid::CpuId::new()
        .get_cache_parameters()
        .into_iter()
        .flatten();
    caches
        .filter(|cache| cache.cache_type() != raw_cpuid::CacheType::Instruction)
        .map(|cache| {
            let lines = cache.associativity() * cache.physical_line_partitions() * cache.sets();
            (cache.level(), lines * cache.coherency_line_size())
        })
}

#[cfg(not(target_arch = "x86_64"))]
fn announced() -> impl Iterator<Item = (u8, usize)> {
    std::iter::empty()
}

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use super::*;

    #[test]
    fn a_ring_visits_every_page_once_a_lap() -> io::Result<()> {
        let mut ring = Ring::new(100 * 4096, 4096, Order::Random, Pages::Small)?;
        let mut visit = || {
            ring.chase(NonZeroU64::MIN);
            ring.offset / 4096
        };
        let mut pages: Vec<_> = (0..100).map(|_| visit()).collect();
        assert_eq!(pages.last(), Some(&0));
        pages.sort_unstable();
        assert!(pages.into_iter().eq(0..100));
        Ok(())
    }
}
