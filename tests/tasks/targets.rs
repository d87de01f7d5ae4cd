//! `-p` and `-G`, on this machine's own kernel.

use std::process::Command;

use crate::commands::perf_count;
use crate::common::{PMCTOP, assert_close, pmctop, rows, stderr, stdout};
use crate::helpers::{Cgroup, Process, count, shell};

/// Counts one round of a waiting `load faults`, with perf around us. Gives our frame and perf's lines.
fn count_a_round(
    work: &mut Process,
    perf_target: &str,
    target: &str,
) -> (serde_json::Value, String) {
    let mut command = Command::new("perf");
    command
        .args(
            format!("stat -x, -o /dev/stdout -e page-faults,task-clock {perf_target} --")
                .split(' '),
        )
        .arg(PMCTOP);
    command.args(
        format!("stat -e page-faults,task-clock --format json -o - {target} -- sh -c").split(' '),
    );
    let mut stat = Process::start(command.arg("echo counting; read line"));
    while stat.line().unwrap() != "counting" {}
    work.say();
    assert_eq!(work.line().unwrap(), "done");
    stat.say();
    let lines: Vec<_> = std::iter::from_fn(|| stat.line()).collect();
    (
        lines
            .iter()
            .find_map(|line| serde_json::from_str(line).ok())
            .unwrap(),
        lines.join("\n"),
    )
}

#[test]
#[ignore = "needs root and perf"]
fn peer_a_process_has_its_old_and_new_threads() {
    let mut work = Process::load("faults 3 3000", "work");
    work.line();
    let target = format!("-p {}", work.id());
    let (frame, perf) = count_a_round(&mut work, &target, &target);
    assert_close(
        count(&frame, "page-faults"),
        6.0 * 3000.0,
        0.01,
        "six threads' pages",
    );
    for event in ["page-faults", "task-clock"] {
        assert_close(count(&frame, event), perf_count(&perf, event), 0.01, event);
    }
    assert_eq!(rows(&frame, "process")[0]["name"], "work");
}

#[test]
#[ignore = "needs root, cgroups and perf"]
fn peer_a_cgroup_agrees_with_perf_and_the_scheduler() {
    let cgroup = Cgroup::new("named");
    let mut work = Process::load("faults 2 8000", "work");
    cgroup.take(&work);
    work.line();
    let (before, stolen_before) = (cgroup.nanoseconds(), stolen_seconds());
    let (frame, perf) = count_a_round(
        &mut work,
        &format!("-a -G {0},{0}", &cgroup.name[1..]),
        &format!("-G {}", cgroup.name),
    );
    assert_close(
        count(&frame, "page-faults"),
        4.0 * 8000.0,
        0.01,
        "four threads' pages",
    );
    for event in ["page-faults", "task-clock"] {
        assert_close(count(&frame, event), perf_count(&perf, event), 0.01, event);
    }
    // The scheduler leaves out what a hypervisor stole, and task-clock does not.
    let stolen = 1e9 * (stolen_seconds() - stolen_before);
    let (ours, its) = (count(&frame, "task-clock"), cgroup.nanoseconds() - before);
    assert!(
        (0.99 * its..1.01 * its + stolen).contains(&ours),
        "{ours} ns, and cpu.stat has {its}"
    );
}

fn stolen_seconds() -> f64 {
    let stat = std::fs::read_to_string("/proc/stat").unwrap();
    stat.split_whitespace()
        .nth(8)
        .unwrap()
        .parse::<f64>()
        .unwrap()
        / 100.0
}

#[test]
#[ignore = "needs root"]
fn root_counting_ends_with_the_process() {
    let mut work = Process::load("faults 1 1", "work");
    work.line();
    let arguments = format!("stat -I 50 --format json -p {0},{0}", work.id());
    let mut stat = Process::start(&mut pmctop(&arguments));
    assert_eq!(
        rows(&stat.frame(), "process").len(),
        1,
        "a process that is named twice is counted once"
    );
    work.child.kill().unwrap();
    while stat.line().is_some() {}
    assert!(stat.child.wait().unwrap().success());
}

#[test]
#[ignore = "needs root"]
fn root_a_target_that_is_not_there_is_named() {
    for (target, message) in [
        ("-p 2147483647", "no process 2147483647"),
        ("-G no/such", "no cgroup `no/such`"),
        ("-G ..", "no cgroup"),
    ] {
        let output = shell(&format!("$PMCTOP stat -n 1 {target}"));
        assert!(
            output.status.code() == Some(1) && stderr(&output).contains(message),
            "{}",
            stderr(&output)
        );
        assert_eq!(stdout(&output), "");
    }
}

#[test]
fn options_that_contradict_are_refused() {
    for options in [
        "-p 1 -C 0",
        "-p 1 -a",
        "-p 0",
        "-p 1 --by cpu",
        "-r 2",
        "-r 100001 -- true",
        "-r 2 -I 5 -- true",
    ] {
        assert_eq!(
            pmctop(&format!("stat {options}"))
                .output()
                .unwrap()
                .status
                .code(),
            Some(2),
            "{options}"
        );
    }
}
