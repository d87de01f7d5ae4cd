//! macOS's system calls.

mod cpus;
mod kperf;

use std::sync::Arc;

#[cfg(target_arch = "aarch64")]
pub(crate) use cpus::brand;
pub use cpus::{cpu_times, run_on, topology};
pub use kperf::kperf;

use crate::Obstacle;
pub use crate::not_linux::*;
use crate::registers::RegisterFile;
use crate::sysfs::Sysfs;
use crate::topology::CpuId;
pub use crate::unix::*;

fn no_registers() -> Obstacle {
    Obstacle::without_fix("macOS gives programs no way to the CPU's registers")
}

pub fn registers(_: &Sysfs, _: CpuId) -> Result<Arc<dyn RegisterFile>, Obstacle> {
    Err(no_registers())
}

pub fn write_obstacle(_: &Sysfs) -> Option<Obstacle> {
    Some(no_registers())
}
