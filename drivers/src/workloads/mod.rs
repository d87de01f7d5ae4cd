//! Small loops whose instructions, branches, loads and FLOPs are known by arithmetic.
//!
//! They are assembly, so that no compiler or build profile changes their counts.

mod memory;

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg_attr(
    not(any(target_arch = "x86_64", target_arch = "aarch64")),
    path = "none.rs"
)]
mod native;

use std::num::NonZeroU64;

pub use memory::{Caches, Order, Pages, Ring, map, page_size};
pub use native::{EXIST, has_fma, ticks};

/// In each round of [`spin`], one of which is a branch.
pub const SPIN_INSTRUCTIONS: u64 = 8;
/// In each round of [`add_chain`], which has two more instructions.
pub const CHAIN_ADDS: u64 = 100;
/// For each load of [`Ring::chase`].
pub const CHASE_INSTRUCTIONS: u64 = 3;
/// For each byte of [`branch_on`] that is zero; another byte takes one more. Two are branches.
pub const BRANCH_INSTRUCTIONS: u64 = 5;
/// In each round of [`multiply_and_add`].
pub const MIXED_FLOPS: u64 = 6;
/// In each round of [`fused_multiply_add`].
pub const FUSED_FLOPS: u64 = 8;

/// Runs a loop that touches no memory.
pub fn spin(rounds: NonZeroU64) {
    native::spin(rounds);
}

/// Runs additions that each wait for the last, so that each takes one cycle.
pub fn add_chain(rounds: NonZeroU64) {
    native::add_chain(rounds);
}

/// Branches on whether each byte is zero.
pub fn branch_on(bytes: &[u8]) {
    if !bytes.is_empty() {
        // SAFETY: there is at least one byte.
        unsafe { native::branch_on(bytes) }
    }
}

/// Multiplies and adds doubles, one at a time and in pairs.
pub fn multiply_and_add(rounds: NonZeroU64) {
    native::multiply_and_add(rounds);
}

/// Runs fused multiply-adds on four doubles; nothing unless [`has_fma`].
pub fn fused_multiply_add(rounds: NonZeroU64) {
    if has_fma() {
        // SAFETY: the CPU has the instructions.
        unsafe { native::fused_multiply_add(rounds) }
    }
}

/// Reads one byte in every 32, in order, which touches every cache line.
pub fn stream(bytes: &[u8]) {
    if !bytes.is_empty() {
        // SAFETY: there is at least one byte.
        unsafe { native::stream(bytes) }
    }
}

/// Causes every common event: it writes memory back, misses every cache on reading it, hits in the
/// cache that holds this many bytes, and mispredicts branches.
pub fn provoke(bytes: usize) -> std::io::Result<()> {
    /// Flushing is slow, and a few lines make the point.
    const MAX_FLUSHED: usize = 32 << 10;
    let mut ring = Ring::new(bytes, 64, Order::Random, Pages::Small)?;
    ring.flush(MAX_FLUSHED);
    let two_laps = NonZeroU64::new(2 * bytes as u64 / 64).unwrap_or(NonZeroU64::MIN);
    ring.chase(two_laps.min(NonZeroU64::MIN.saturating_add(20_000)));
    branch_on(&coin_flips(256));
    Ok(())
}

/// Bytes for [`branch_on`], each 0 or 1 with equal chance.
pub fn coin_flips(count: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(|_| random.bool().into()).collect()
}
