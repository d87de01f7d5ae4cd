//! The kernels for 64-bit Arm.

use std::arch::asm;
use std::num::NonZeroU64;

/// Whether this architecture has kernels.
pub const EXIST: bool = true;

/// The time-stamp counter, where there is one.
pub fn ticks() -> Option<u64> {
    None
}

pub fn has_fma() -> bool {
    true
}

/// Does nothing, as not every system lets a program flush its caches.
pub fn flush(_: &[u8]) {}

pub fn spin(rounds: NonZeroU64) {
    // SAFETY: it changes only the registers that it declares.
    unsafe {
        asm!("2:", ".rept 6", "add {sum}, {sum}, {n}", ".endr", "subs {n}, {n}, #1", "b.ne 2b",
            n = inout(reg) rounds.get() => _, sum = inout(reg) 0u64 => _, options(nomem, nostack));
    }
}

pub fn add_chain(rounds: NonZeroU64) {
    // SAFETY: it changes only the registers that it declares.
    unsafe {
        asm!("2:", ".rept {adds}", "add {sum}, {sum}, {sum}", ".endr", "subs {n}, {n}, #1", "b.ne 2b",
            adds = const super::CHAIN_ADDS,
            n = inout(reg) rounds.get() => _, sum = inout(reg) rounds.get() => _, options(nomem, nostack));
    }
}

/// # Safety
/// `bytes` is not empty.
pub unsafe fn branch_on(bytes: &[u8]) {
    let range = bytes.as_ptr_range();
    // SAFETY: it reads from the start of `bytes` to just before its end.
    unsafe {
        asm!("2:", "ldrb {byte:w}, [{at}]", "cbz {byte:w}, 3f", "nop", "3:", "add {at}, {at}, #1", "cmp {at}, {end}", "b.lo 2b",
            at = inout(reg) range.start => _, end = in(reg) range.end, byte = out(reg) _, options(readonly, nostack));
    }
}

/// # Safety
/// `bytes` is not empty.
pub unsafe fn stream(bytes: &[u8]) {
    let range = bytes.as_ptr_range();
    // SAFETY: it reads from the start of `bytes` to just before its end.
    unsafe {
        asm!("2:", "ldrb {byte:w}, [{at}], #32", "cmp {at}, {end}", "b.lo 2b",
            at = inout(reg) range.start => _, end = in(reg) range.end, byte = out(reg) _, options(readonly, nostack));
    }
}

/// # Safety
/// At `offset` in `memory`, and at each offset so found, are the eight bytes of another offset.
pub unsafe fn chase(memory: &[u8], mut offset: u64, loads: NonZeroU64) -> u64 {
    // SAFETY: the caller vouches for each address.
    unsafe {
        asm!("2:", "ldr {at}, [{base}, {at}]", "subs {n}, {n}, #1", "b.ne 2b", base = in(reg) memory.as_ptr(),
            at = inout(reg) offset, n = inout(reg) loads.get() => _, options(readonly, nostack));
    }
    offset
}

pub fn multiply_and_add(rounds: NonZeroU64) {
    // SAFETY: it changes only the registers that it declares, and zeros raise no exception.
    unsafe {
        asm!("movi v0.2d, #0", "2:", "fmul d1, d0, d0", "fadd d2, d0, d0", "fmul v3.2d, v0.2d, v0.2d",
            "fadd v4.2d, v0.2d, v0.2d", "subs {n}, {n}, #1", "b.ne 2b", n = inout(reg) rounds.get() => _,
            out("v0") _, out("v1") _, out("v2") _, out("v3") _, out("v4") _, options(nomem, nostack));
    }
}

/// # Safety
/// The CPU has FMA, as all of this architecture do.
pub unsafe fn fused_multiply_add(rounds: NonZeroU64) {
    // SAFETY: it changes only the registers that it declares, and zeros raise no exception.
    unsafe {
        asm!("movi v0.2d, #0", "movi v1.2d, #0", "2:", "fmla v0.2d, v0.2d, v0.2d", "fmla v1.2d, v1.2d, v1.2d",
            "subs {n}, {n}, #1", "b.ne 2b", n = inout(reg) rounds.get() => _,
            out("v0") _, out("v1") _, options(nomem, nostack));
    }
}
