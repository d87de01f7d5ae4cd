//! pmctop's own cost beside its peers', as ratios from one run: `sudo -E cargo bench --bench cost [-- PART...]`.
//!
//! It needs Linux, root, perf, hyperfine, atop, btop, htop, strace, GNU time and prometheus-node-exporter. With `PMCTOP_FLOOR` naming a sampler that does
//! the bare minimum, that is measured too; docs/cost.md gives its command line.

#![allow(
    clippy::unwrap_used,
    reason = "a benchmark that cannot run should stop"
)]

mod bench;
mod drill;
mod functions;
mod large;
mod measure;
mod neighbours;
mod recorder;
mod recordings;
mod scaling;
mod scrapes;
mod screens;
mod shares;
mod streaming;
mod tables;
mod wide;

const PARTS: &[(&str, fn())] = &[
    ("busy", streaming::busy),
    ("idle", streaming::idle),
    ("calls", streaming::system_calls),
    ("timer", streaming::keeping_time),
    ("start", streaming::start_up),
    ("memory", streaming::memory),
    ("screens", screens::frames),
    ("drill", drill::beside_perf_top),
    ("functions", functions::beside_perf_record),
    ("shares", shares::beside_perf_report),
    ("scaling", scaling::by_cpu_count),
    ("recordings", recordings::by_length),
    ("recorder", recorder::targets),
    ("day", recorder::day),
    ("scrapes", scrapes::by_size),
    ("serve", scrapes::at_the_usual_interval),
    ("bench", bench::targets),
    ("tables", tables::by_need),
    ("neighbours", neighbours::among_many_cgroups),
    ("large", large::ten_times_the_input),
    ("wide", wide::everything_else),
];

fn main() {
    let wanted: Vec<_> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    for (name, part) in PARTS
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|w| w == name))
    {
        println!("\n## {name}\n");
        part();
    }
}
