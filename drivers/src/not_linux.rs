//! The answers of Windows and macOS to what only Linux has.

use std::io;
use std::sync::Arc;

use crate::Obstacle;
use crate::perf::{Perf, PerfTarget};
use crate::sysfs::Sysfs;

pub fn perf() -> Option<Arc<dyn Perf>> {
    None
}

pub fn explain_perf_refusal(_: &Sysfs, _: &io::Error, _: &PerfTarget) -> Option<Obstacle> {
    None
}
