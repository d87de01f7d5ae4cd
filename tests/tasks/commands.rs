//! A command's counts.

use std::process::Command;

use serde_json::Value;

use crate::common::{AS_NOBODY, Rig, assert_close, json_lines, number, pmctop, rows, stderr};
use crate::helpers::{Process, count, load, report, shell};

/// What `perf stat -x,` gave for an event.
pub fn perf_count(text: &str, event: &str) -> f64 {
    let line = text
        .lines()
        .find(|line| line.split(',').nth(2) == Some(event))
        .unwrap_or_else(|| panic!("no {event} in {text}"));
    line.split(',').next().unwrap().parse::<f64>().unwrap()
        * if event == "task-clock" { 1e6 } else { 1.0 }
}

fn on_rig(rig: &Rig, arguments: &str) -> Vec<Value> {
    report(
        &rig.script(&format!("$PMCTOP stat --format json {arguments}"))
            .output()
            .unwrap(),
    )
}

#[test]
fn repeats_give_a_mean_and_a_margin() {
    // Runs of 0.1, 0.6 and 1.1 s or more. The margin is several times their standard error.
    let output = shell(
        "$PMCTOP stat --demo -a -e cycles -r 3 --format json -- sh -c 'echo >> runs; sleep $((5 * $(wc -l < runs) - 4))e-1'",
    );
    let frame = &report(&output)[0];
    assert!(number(&frame["seconds"]) >= 0.6);
    assert!(number(&frame["seconds_margin"]) > 0.5 / 3f64.sqrt());
    assert!(number(&frame["rows"][0]["margins"]["counts"]["cycles"]) > 0.0);
}

#[test]
fn the_table_ends_with_a_verdict() {
    let table = stderr(&shell(
        "$PMCTOP stat --demo skylake -a --view topdown -- sleep 0.3",
    ));
    let last = table.lines().last().unwrap();
    assert!(
        last.contains('%') && last.contains('.') && last.starts_with(char::is_uppercase),
        "{table}"
    );
}

#[test]
#[ignore = "needs root and perf"]
fn peer_faults_and_time_agree_with_perf() {
    // perf joins the same run while the command waits, so it misses only the start.
    let mut command = pmctop("stat -e page-faults,task-clock --format json -o - -- sh -c");
    let mut stat = Process::start(command.arg("echo $$; exec $0 faults 2 10000").arg(load()));
    let (id, _ready) = (stat.line().unwrap(), stat.line());
    let options = format!("stat -x, -o /dev/stdout -e page-faults,task-clock -p {id} -- sh -c");
    let mut perf = Process::start(
        Command::new("perf")
            .args(options.split(' '))
            .arg("echo counting; read line"),
    );
    while perf.line().unwrap() != "counting" {}
    for _ in 0..4 {
        stat.say();
        stat.line();
    }
    perf.say();
    let perfs = std::iter::from_fn(|| perf.line())
        .collect::<Vec<_>>()
        .join("\n");
    drop(stat.child.stdin.take());
    let frame = stat.frame();
    for event in ["page-faults", "task-clock"] {
        assert_close(count(&frame, event), perf_count(&perfs, event), 0.01, event);
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_hybrids_other_type_is_not_scaled_up() {
    let rig = Rig::new("--cpu alderlake");
    let rates = rig.rates("cpu", "0xc0");
    for (cpu, rate) in [rates[0], rates[rates.len() - 1]] {
        let script = format!(
            "taskset -c {cpu} $PMCTOP stat --format json -e instructions,task-clock -- sleep 0.3"
        );
        let frame = &report(&rig.script(&script).output().unwrap())[0];
        assert_close(
            count(frame, "instructions"),
            rate * count(frame, "task-clock") / 1e9,
            0.05,
            "instructions",
        );
        assert_close(number(&frame["rows"][0]["coverage"]), 1.0, 1e-3, "coverage");
        assert!(frame["rows"][0].get("partial").is_none());
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_groups_fit_beside_someone_elses_counter() {
    let rig = Rig::new("--cpu haswell --fault foreign=pmc1");
    let events = ["0xc4", "0xc5", "0x1c2", "0x10e"];
    let list = events.map(|config| format!("r{}", &config[2..])).join(",");
    // Long enough that a stall between the reads of two groups stays within the tolerance.
    let frame = &on_rig(&rig, &format!("-e {list},task-clock -- sleep 3"))[0];
    for config in events {
        let expected = rig.rates("cpu", config)[0].1 * count(frame, "task-clock") / 1e9;
        assert_close(
            count(frame, &format!("r{}", &config[2..])),
            expected,
            0.01,
            config,
        );
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_long_run_sees_every_wrap() {
    let rig = Rig::new("--cpu haswell --cores 2 --width 32");
    // A stall that is long enough to hide a wrap is reported as such, and a loaded machine has some.
    let mut runs = (0..6).map(|_| on_rig(&rig, "--source msr -e cycles -- sleep 2.5").remove(0));
    let frame = &runs
        .find(|frame| frame["rows"][0].get("partial").is_none())
        .expect("a run without a stall");
    let rate: f64 = rig.rates("cpu", "0x3c").iter().map(|(_, rate)| rate).sum();
    assert!(
        rows(frame, "cpu")
            .iter()
            .any(|row| number(&row["counts"]["cycles"]) > 2f64.powi(32))
    );
    assert_close(
        count(frame, "cycles"),
        rate * number(&frame["seconds"]),
        0.03,
        "cycles",
    );
    rig.assert_tidy();
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_totals_survive_a_new_plan() {
    let rig = Rig::new("--cpu zen2 --cores 2");
    let frame = &on_rig(
        &rig,
        "-a -e cycles -- sh -c 'sleep 1.3; echo offline=3 > /dev/vpmu/fault; sleep 1.9'",
    )[0];
    let (seconds, cpus) = (number(&frame["seconds"]), rows(frame, "cpu"));
    assert!(seconds > 2.5);
    assert_close(
        number(&cpus[0]["counts"]["cycles"]),
        rig.rates("cpu", "0x76")[0].1 * seconds,
        0.03,
        "CPU 0",
    );
    for row in [cpus[3], &frame["rows"][0]] {
        assert_eq!(row["partial"]["cycles"], "CPU is offline");
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_shared_units_are_left_out_with_the_reason() {
    let frame = &on_rig(&Rig::new("--cpu zen2"), "-- true")[0];
    let row = &frame["rows"][0];
    assert!(number(&row["metrics"]["ipc"]) > 0.0 && frame.get("user_only").is_none());
    assert!(
        row["missing"]["package_power"]
            .as_str()
            .unwrap()
            .contains("no share"),
        "{row}"
    );
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_without_privilege_it_is_user_mode_and_says_so() {
    let rig = Rig::new("--cpu zen2 --paranoid 2");
    let script = &format!(
        "{AS_NOBODY} stat --format json -M frequency -e instructions,task-clock,context-switches -- sleep 0.2"
    );
    let frame = &report(&rig.script(script).output().unwrap())[0];
    assert_eq!(frame["user_only"], true);
    let expected =
        Rig::new("--cpu zen2").rates("cpu", "0x100c0")[0].1 * count(frame, "task-clock") / 1e9;
    assert_close(
        count(frame, "instructions"),
        expected,
        0.01,
        "instructions in user mode",
    );
    // Each would be a plausible wrong number: no switches, and a clock that is too low.
    assert!(
        frame["rows"][0]["counts"]["context-switches"].is_null()
            && frame["rows"][0]["metrics"]["frequency"].is_null()
    );
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_recording_of_user_mode_gives_no_clock_either() {
    let script = &format!(
        "{AS_NOBODY} record -o run -M ipc -- sleep 0.1 && ./pmctop stat --replay run -M ipc,frequency --format json; [ $? = 1 ]"
    );
    let frame = &crate::common::json_lines(
        &Rig::new("--cpu zen2 --paranoid 2")
            .script(script)
            .output()
            .unwrap(),
    )[0];
    let metrics = &frame["rows"][0]["metrics"];
    assert!(
        frame["user_only"] == true && metrics["ipc"].is_number() && metrics["frequency"].is_null(),
        "{frame}"
    );
}

#[test]
fn a_command_shorter_than_a_usual_turn_gets_every_group() {
    // Zen 4's overview needs more counters than a core has. A stalled machine may miss its turns once.
    let has_all = |_| {
        let output = pmctop("stat --demo zen4:2 --format json -o - -- sleep 0.2")
            .output()
            .unwrap();
        let metrics = &json_lines(&output)[0]["rows"][0]["metrics"];
        ["ipc", "frontend_bound", "backend_bound", "retiring"]
            .iter()
            .all(|name| metrics[name].is_number())
    };
    assert!((0..10).any(has_all));
}

#[test]
fn a_command_to_record_without_its_dashes_gets_a_tip() {
    let output = pmctop("record -o /dev/null ./bench").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(
        stderr(&output).contains("write '-- ./bench'"),
        "{}",
        stderr(&output)
    );
}
