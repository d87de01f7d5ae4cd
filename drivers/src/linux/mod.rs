//! Linux's system calls.

mod cpus;
mod msr;
mod perf;

pub use cpus::{cpu_times, run_on, topology};
pub use msr::{registers, write_obstacle};
pub use perf::{explain_perf_refusal, perf};

pub use crate::not_macos::*;
pub use crate::unix::*;
