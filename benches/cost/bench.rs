//! `pmctop bench`: its false alarms, the smallest change that it finds, its cost, and the truth of its times.

use serde_json::Value;

use crate::measure::{Running, command, cpu_millis, medians, report};

const EVENTS: &str = "task-clock,context-switches,cpu-migrations,page-faults";

pub fn targets() {
    cost_of_a_run();
    time_beside_hyperfine();
    small_change();
    false_alarms();
}

/// What a program prints when these commands follow its options.
pub fn output_of(line: &str, commands: &[&str]) -> String {
    let mut program = command(line);
    program.args(commands).stdout(std::process::Stdio::piped());
    let output = program.output().unwrap();
    assert!(output.status.success(), "{line}: {}", output.status);
    String::from_utf8(output.stdout).unwrap()
}

/// The last command's record of one metric.
fn finding(options: &str, commands: &[&str], metric: &str) -> Value {
    let text = output_of(&format!("pmctop bench --format json {options}"), commands);
    let mut records = text
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    records.rfind(|record| record["metric"] == metric).unwrap()
}

/// Each contender's CPU time for one more run, less what `true` itself takes by hyperfine's account.
fn cost_of_a_run() {
    const RUNS: usize = 1000;
    let contenders = [
        (
            "perf stat -r",
            format!("perf stat -e {EVENTS} -r RUNS /bin/true"),
        ),
        (
            "pmctop bench",
            format!("pmctop bench -e {EVENTS} --runs RUNS /bin/true"),
        ),
        (
            "pmctop stat -r",
            format!("pmctop stat -e {EVENTS} -r RUNS -- /bin/true"),
        ),
        (
            "hyperfine -N",
            "hyperfine -N --style none --runs RUNS /bin/true".to_owned(),
        ),
    ];
    let costs = medians(&contenders, 7, |(_, line)| {
        let [few, many] =
            [2, 2 + RUNS].map(|runs| cpu_millis(&line.replace("RUNS", &runs.to_string())));
        let alone = hyperfine("/bin/true", 200);
        let of_true = alone["user"].as_f64().unwrap() + alone["system"].as_f64().unwrap();
        1e3 * (many - few) / RUNS as f64 - 1e6 * of_true
    });
    report("CPU time added to a run of true", "us", &contenders, &costs);
}

fn hyperfine(command: &str, runs: usize) -> Value {
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().display();
    let line = format!("hyperfine -N --style none --warmup 1 --runs {runs} --export-json {path}");
    output_of(&line, &[command]);
    let mut all: Value = serde_json::from_slice(&std::fs::read(file.path()).unwrap()).unwrap();
    all["results"][0].take()
}

fn time_beside_hyperfine() {
    for command in [
        "sleep 0.0044",
        "awk 'BEGIN { for (i = 0; i < 200000; i++) n += i }'",
    ] {
        let means = medians(&[false, true], 9, |&is_ours| {
            let record = if is_ours {
                finding("--runs 100", &[command], "seconds")
            } else {
                hyperfine(command, 100)
            };
            1e3 * record["mean"].as_f64().unwrap()
        });
        println!(
            "{command}: hyperfine {:.3} ms, pmctop {:.3} ms ({:+.1}%)",
            means[0],
            means[1],
            100.0 * (means[1] / means[0] - 1.0)
        );
    }
}

/// dd touches each page of its buffer once, so 2% more bytes are nearly 2% more page faults.
fn small_change() {
    const TRIALS: usize = 20;
    let commands = [
        "dd if=/dev/zero bs=20000K count=1",
        "dd if=/dev/zero bs=20400K count=1",
    ];
    let is_found = |_: &usize| {
        let record = finding("--runs 10 -e page-faults", &commands, "page-faults");
        record["significant"] == true && record["low"].as_f64().unwrap() > 0.0
    };
    let found = (0..TRIALS).filter(is_found).count();
    println!("2% more page faults, in 10 runs: found in {found} of {TRIALS} trials");
}

fn false_alarms() {
    const TRIALS: usize = 200;
    let cpus = std::thread::available_parallelism().unwrap().get();
    let _load: Vec<_> = (0..cpus)
        .map(|_| Running::start("sha1sum /dev/zero"))
        .collect();
    let same = ["dd if=/dev/zero bs=1M count=20"; 2];
    let is_alarm = |_: &usize| finding("--runs 10", &same, "seconds")["significant"] == true;
    let alarms = (0..TRIALS).filter(is_alarm).count();
    let margin = 1.96 * (0.05 * 0.95 / TRIALS as f64).sqrt();
    println!(
        "a command against itself, with every CPU busy: {alarms} of {TRIALS} trials significant ({:.1}%; 5% has a margin of {:.1} points)",
        100.0 * alarms as f64 / TRIALS as f64,
        100.0 * margin
    );
}
