//! Linux's system calls.

mod cpus;
mod msr;
mod perf;
mod perf_refusals;

pub use cpus::{cpu_times, run_on, topology};
pub use msr::{registers, write_obstacle};
pub use perf::perf;
pub use perf_refusals::explain_perf_refusal;

pub use crate::not_macos::*;
pub use crate::unix::*;
