//! `stat` and `record` beside perf at its best, and beside the floor.

use std::time::Duration;

use crate::measure::{Running, command, cpu_millis, medians, micros_each, peak_mebibytes, report};

const KINDS: [(&str, u32); 6] = [
    ("cpu-clock", 0),
    ("cs", 3),
    ("migrations", 4),
    ("faults", 2),
    ("minor-faults", 5),
    ("major-faults", 6),
];

/// perf first. `PMCTOP_PERF` may name a second perf, new enough to be cheap with `-A`.
fn contenders(millis: u64, events: usize, all_outputs: bool) -> Vec<(&'static str, String)> {
    let kinds = || KINDS.iter().cycle().take(events).enumerate();
    let theirs = kinds()
        .map(|(_, (name, _))| *name)
        .collect::<Vec<_>>()
        .join(",");
    // The kernel ignores config1 here. It keeps pmctop from serving the repeats with one counter.
    let ours = kinds()
        .map(|(n, (name, config))| format!("software/config={config},config1={n},name={name}{n}/"))
        .collect::<Vec<_>>()
        .join(",");
    let perf = |program: &str, rows: &str| {
        format!("{program} stat -a {rows} -x, --log-fd 1 -I {millis} -e {{{theirs}}}")
    };
    let mut all = vec![("perf", perf("perf", "--per-core"))];
    all.extend(std::env::var("PMCTOP_PERF").map(|newer| ("newer perf", perf(&newer, "-A"))));
    all.extend(
        std::env::var("PMCTOP_FLOOR")
            .map(|floor| ("floor", format!("{floor} {millis} 10000000 {events} wide"))),
    );
    all.push((
        "CSV",
        format!("pmctop stat -I {millis} --format csv -e {ours}"),
    ));
    if all_outputs {
        let recording = std::env::temp_dir().join("pmctop-cost.zst");
        all.push((
            "JSON",
            format!("pmctop stat -I {millis} --format json -e {ours}"),
        ));
        all.push((
            "record",
            format!(
                "pmctop record -I {millis} --force -o {} -e {ours}",
                recording.display()
            ),
        ));
    }
    all
}

fn per_sample(millis: u64, rounds: usize, intervals: u32, all_outputs: impl Fn(usize) -> bool) {
    for events in [6, 24, 96] {
        let contenders = contenders(millis, events, all_outputs(events));
        let costs = medians(&contenders, rounds, |(_, line)| {
            micros_each(
                Running::start(line).0.id(),
                None,
                Duration::from_millis(millis),
                intervals,
            )
        });
        report(
            &format!("{events} events a CPU at {millis} ms"),
            "us",
            &contenders,
            &costs,
        );
    }
}

pub fn busy() {
    let cpus = std::thread::available_parallelism().unwrap().get();
    let _loops: Vec<_> = (0..cpus)
        .map(|cpu| Running::start(&format!("taskset -c {cpu} sha256sum /dev/zero")))
        .collect();
    per_sample(10, 7, 60, |events| events == 96);
}

pub fn idle() {
    // Waking from idle varies most. Nine intervals hold one of each check that is made once a second.
    per_sample(100, 41, 9, |_| false);
}

pub fn system_calls() {
    let count = |line: &str, samples: u32| {
        let limit = if line.starts_with("pmctop") {
            "-n"
        } else {
            "--interval-count"
        };
        let log = tempfile::NamedTempFile::new().unwrap();
        command(&format!(
            "strace -f -o {} {line} {limit} {samples}",
            log.path().display()
        ))
        .status()
        .unwrap();
        std::fs::read_to_string(log.path())
            .unwrap()
            .lines()
            .filter(|line| !line.contains("resumed>"))
            .count() as f64
    };
    let mut contenders = contenders(10, 6, false);
    contenders.retain(|(name, _)| *name != "floor");
    report(
        "a sample",
        "calls",
        &contenders,
        &medians(&contenders, 1, |(_, line)| {
            (count(line, 210) - count(line, 10)) / 200.0
        }),
    );
}

pub fn keeping_time() {
    for (name, line) in contenders(1, 6, false) {
        let output = command(&format!("timeout 10 {line}"))
            .stdout(std::process::Stdio::piped())
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        let is_first_row = |line: &&str| {
            if name == "CSV" {
                line.contains(",machine,")
            } else {
                line.contains("CPU0,") || line.contains("-C0,")
            }
        };
        let rows_a_sample = if name.ends_with("perf") {
            KINDS.len()
        } else {
            1
        };
        println!(
            "{name}: {} of 10000 samples",
            text.lines().filter(is_first_row).count() / rows_a_sample
        );
    }
}

pub fn start_up() {
    let mut contenders = vec![("perf", "perf stat -- true".to_owned())];
    contenders.extend(
        std::env::var("PMCTOP_PERF").map(|newer| ("newer perf", format!("{newer} stat -- true"))),
    );
    contenders.extend(
        [("pmctop", "pmctop stat -- true"), ("true alone", "true")]
            .map(|(name, line)| (name, line.to_owned())),
    );
    report(
        "stat -- true",
        "ms",
        &contenders,
        &medians(&contenders, 401, |(_, line)| cpu_millis(line)),
    );
}

pub fn memory() {
    let contenders = contenders(10, 24, true);
    let settled = |line: &str| {
        let running = Running::start(line);
        std::thread::sleep(Duration::from_millis(400));
        running
    };
    let peak = |(_, line): &(&str, String)| peak_mebibytes(settled(line).0.id());
    report(
        "peak while streaming, as cached now",
        "MiB",
        &contenders,
        &medians(&contenders, 5, peak),
    );
    // A file that was just written is cached in larger pieces, and each is mapped whole.
    for (_, line) in &contenders {
        let running = settled(line);
        let program = std::fs::read_link(format!("/proc/{}/exe", running.0.id())).unwrap();
        drop(running);
        std::fs::File::open(&program)
            .and_then(|file| file.sync_all())
            .unwrap();
        cpu_millis(&format!(
            "dd if={} iflag=nocache count=0",
            program.display()
        ));
    }
    report(
        "with each program read from disk",
        "MiB",
        &contenders,
        &medians(&contenders, 5, peak),
    );
}
