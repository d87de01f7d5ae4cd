//! An architecture without kernels. [`EXIST`] says so, and the rest do nothing.

#![allow(clippy::missing_safety_doc, reason = "they do nothing")]

use std::num::NonZeroU64;

/// Whether this architecture has kernels.
pub const EXIST: bool = false;

pub fn ticks() -> Option<u64> {
    None
}

pub fn has_fma() -> bool {
    false
}

pub fn flush(_: &[u8]) {}

pub fn spin(_: NonZeroU64) {}

pub fn add_chain(_: NonZeroU64) {}

pub unsafe fn branch_on(_: &[u8]) {}

pub unsafe fn stream(_: &[u8]) {}

pub unsafe fn chase(_: &[u8], offset: u64, _: NonZeroU64) -> u64 {
    offset
}

pub fn multiply_and_add(_: NonZeroU64) {}

pub unsafe fn fused_multiply_add(_: NonZeroU64) {}
