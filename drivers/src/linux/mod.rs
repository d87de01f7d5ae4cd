//! Linux's system calls.

mod cpus;
mod ended_threads;
mod launcher;
mod msr;
mod orphans;
mod own_counters;
mod perf;
mod perf_refusals;
mod process_files;
mod ring;
mod rings;

pub use cpus::{cpu_times, run_on, topology};
pub use launcher::Launcher;
pub use msr::{registers, write_obstacle};
pub use orphans::{
    adopt_orphans, is_orphan_of, reap_orphans, spawn_helper, spent_by_reaped_orphans,
};
pub use perf::perf;
pub use perf_refusals::explain_perf_refusal;
pub use process_files::{
    ProcessFiles, limit_own_resources, open_mapped_file, open_plain_file, stdin_file,
};
pub use rings::rings;

pub use crate::not_macos::*;
pub use crate::unix::*;
