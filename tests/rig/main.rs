//! The real binary on a virtual PMU, against its true rates and against likwid and perf.

#![allow(clippy::unwrap_used)]

mod bench;
#[path = "../common/mod.rs"]
mod common;
mod first_run;
mod hosts;
mod peers;
mod perf_stat;
mod rates;
mod servers;
#[path = "../common/stalls.rs"]
mod stalls;
mod tree;
mod vendor_metrics;
mod views;

/// The CPUs that every part is checked on.
const CPUS: [&str; 4] = [
    "zen2 --cores 8 --smt 1",
    "piledriver --cores 2",
    "sandybridge --cores 2",
    "haswell --cores 2",
];
const SOURCES: [&str; 2] = ["perf", "msr"];
