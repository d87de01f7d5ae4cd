//! The kernels for x86-64.

use std::arch::asm;
use std::num::NonZeroU64;

/// Whether this architecture has kernels.
pub const EXIST: bool = true;

/// The time-stamp counter, where there is one.
pub fn ticks() -> Option<u64> {
    // SAFETY: every x86-64 CPU has the instruction.
    Some(unsafe { std::arch::x86_64::_rdtsc() })
}

pub fn has_fma() -> bool {
    is_x86_feature_detected!("fma")
}

pub fn flush(bytes: &[u8]) {
    for line in bytes.chunks(64) {
        // SAFETY: the address is mapped, and every x86-64 CPU has the instruction.
        unsafe { std::arch::x86_64::_mm_clflush(line.as_ptr()) }
    }
    // SAFETY: every x86-64 CPU has the instruction.
    unsafe { std::arch::x86_64::_mm_mfence() }
}

pub fn spin(rounds: NonZeroU64) {
    // SAFETY: it changes only the registers that it declares.
    unsafe {
        asm!("2:", ".rept 6", "add {sum}, {n}", ".endr", "dec {n}", "jnz 2b",
            n = inout(reg) rounds.get() => _, sum = inout(reg) 0u64 => _, options(nomem, nostack));
    }
}

pub fn add_chain(rounds: NonZeroU64) {
    // Recent cores fold the addition of a constant away, so this adds a register.
    // SAFETY: it changes only the registers that it declares.
    unsafe {
        asm!("2:", ".rept {adds}", "add {sum}, {sum}", ".endr", "dec {n}", "jnz 2b", adds = const super::CHAIN_ADDS,
            n = inout(reg) rounds.get() => _, sum = inout(reg) rounds.get() => _, options(nomem, nostack));
    }
}

/// # Safety
/// `bytes` is not empty.
pub unsafe fn branch_on(bytes: &[u8]) {
    let range = bytes.as_ptr_range();
    // SAFETY: it reads from the start of `bytes` to just before its end.
    unsafe {
        asm!("2:", "cmp byte ptr [{at}], 0", "je 3f", "nop", "3:", "inc {at}", "cmp {at}, {end}", "jb 2b",
            at = inout(reg) range.start => _, end = in(reg) range.end, options(readonly, nostack));
    }
}

/// # Safety
/// `bytes` is not empty.
pub unsafe fn stream(bytes: &[u8]) {
    let range = bytes.as_ptr_range();
    // SAFETY: it reads from the start of `bytes` to just before its end.
    unsafe {
        asm!("2:", "movzx {byte:e}, byte ptr [{at}]", "add {at}, 32", "cmp {at}, {end}", "jb 2b",
            at = inout(reg) range.start => _, end = in(reg) range.end, byte = out(reg) _, options(readonly, nostack));
    }
}

/// # Safety
/// At `offset` in `memory`, and at each offset so found, are the eight bytes of another offset.
pub unsafe fn chase(memory: &[u8], mut offset: u64, loads: NonZeroU64) -> u64 {
    // SAFETY: the caller vouches for each address.
    unsafe {
        asm!("2:", "mov {at}, [{base} + {at}]", "dec {n}", "jnz 2b", base = in(reg) memory.as_ptr(),
            at = inout(reg) offset, n = inout(reg) loads.get() => _, options(readonly, nostack));
    }
    offset
}

pub fn multiply_and_add(rounds: NonZeroU64) {
    // SAFETY: it changes only the registers that it declares, and zeros raise no exception.
    unsafe {
        asm!("xorpd {a}, {a}", "xorpd {b}, {b}", "xorpd {c}, {c}", "xorpd {d}, {d}",
            "2:", "mulsd {a}, {a}", "addsd {b}, {b}", "mulpd {c}, {c}", "addpd {d}, {d}", "dec {n}", "jnz 2b",
            a = out(xmm_reg) _, b = out(xmm_reg) _, c = out(xmm_reg) _, d = out(xmm_reg) _,
            n = inout(reg) rounds.get() => _, options(nomem, nostack));
    }
}

/// # Safety
/// The CPU has FMA.
pub unsafe fn fused_multiply_add(rounds: NonZeroU64) {
    // SAFETY: the caller vouches for the instructions; every vector register is declared as changed.
    unsafe {
        asm!("vxorpd ymm0, ymm0, ymm0", "2:", "vfmadd231pd ymm0, ymm0, ymm0", "dec rcx", "jnz 2b", "vzeroupper",
            inout("rcx") rounds.get() => _, clobber_abi("sysv64"), options(nomem, nostack));
    }
}
