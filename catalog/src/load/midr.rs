//! Which Arm core a table is for. A [`Model`] holds MIDR's implementer as its family, the part number as its
//! model, and the variant and revision as the two hexadecimal digits of its stepping.

use crate::family::{Model, Vendor};

pub const ARM: u32 = 0x41;
pub const NEOVERSE_N2: u32 = 0xd49;
/// Microsoft gives its Neoverse N2 under its own implementer's number.
const MICROSOFT: u32 = 0x6d;
/// The operations that a core issues in a cycle, by Arm's part number, as `num_slots` in Arm's files has them.
const SLOTS: [(u32, u32); 4] = [(0xd40, 8), (NEOVERSE_N2, 5), (0xd4f, 8), (0xd84, 10)];

/// Whether the CPU is this core, in any revision.
pub fn is_part(cpu: Model, implementer: u32, part: u32) -> bool {
    let is_rebadged = (cpu.family, implementer, part) == (MICROSOFT, ARM, NEOVERSE_N2);
    cpu.vendor == Vendor::Arm && cpu.model == part && (cpu.family == implementer || is_rebadged)
}

/// Whether the CPU is the core of this MIDR, in that revision or a later one. `None` if its own is not known.
pub fn is_at_least(cpu: Model, midr: u64) -> Option<bool> {
    if cpu.vendor != Vendor::Arm || cpu.model == 0 {
        return None;
    }
    let midr = midr as u32;
    let revision = midr >> 16 & 0xf0 | midr & 0xf;
    Some(is_part(cpu, midr >> 24, midr >> 4 & 0xfff) && cpu.stepping >= revision)
}

pub fn slots(cpu: Model) -> Option<u32> {
    let known = SLOTS.iter().find(|(part, _)| is_part(cpu, ARM, *part));
    known.map(|(_, slots)| *slots)
}
