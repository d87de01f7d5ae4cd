//! Everything else that a user calls, on small and large inputs.

use std::time::Duration;

use crate::measure::{Running, cpu_millis, medians, micros_each};
use crate::screens::Screen;

pub fn everything_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    let metrics = |count: usize| {
        (0..count).fold("metrics:\n".to_owned(), |text, n| {
            text + &format!("  m{n}: {n} * branches / instructions\n")
        })
    };
    std::fs::write(path("small.yaml"), metrics(3)).unwrap();
    std::fs::write(path("large.yaml"), metrics(500)).unwrap();
    let mut lines = [
        "info",
        "list families",
        "list views --family zen2",
        "list metrics --family zen2",
        "list events l2 --family skylake",
    ]
    .map(str::to_owned)
    .to_vec();
    lines.extend(["small.yaml", "large.yaml"].map(|name| format!("check {}", path(name))));
    lines.extend(
        std::env::var("PMCTOP_TABLES")
            .map(|tree| format!("list events --family haswell-ep --load {tree}")),
    );
    for (line, cost) in lines.iter().zip(medians(&lines, 3, |line| {
        cpu_millis(&format!("pmctop {line}"))
    })) {
        println!("{}: {cost:.1} ms", line.replace(&path(""), ""));
    }

    let _sleepers: Vec<_> = (0..2000).map(|_| Running::start("sleep 600")).collect();
    let running = Running::start("pmctop stat --by process -I 500 --format csv");
    println!(
        "--by process, 2,000 processes: {:.1} ms a sample",
        micros_each(running.0.id(), None, Duration::from_millis(500), 6) / 1e3
    );
    drop(running);
    let first = medians(&["pmctop --by process"], 5, |line| {
        Screen::open(line).first_frame_millis
    });
    println!("its first frame in the monitor: {:.1} ms", first[0]);
}
