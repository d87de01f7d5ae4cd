//! The `system` view's waits, against this kernel's own files.

use std::process::Command;

use serde_json::Value;

use crate::common::{assert_close, json_lines, number, pmctop, rows};
use crate::helpers::{Cgroup, Process, load, row};

/// Three such loads share one CPU, so each waits at least twice as long as it runs.
fn spinner_on_one_cpu(name: &str) -> Process {
    let mut command = Command::new("taskset");
    Process::start(
        command
            .args(["-c", "0"])
            .arg(load())
            .arg("spin")
            .env("LOAD_NAME", name),
    )
}

fn frame(options: &str) -> Value {
    let mut stat = pmctop(&format!("stat {options} -I 600 -n 1 --format json"));
    json_lines(&stat.output().unwrap()).remove(0)
}

#[test]
#[ignore = "needs root, cgroups and PSI"]
fn root_tasks_that_share_a_cpu_wait_for_it() {
    let cgroup = Cgroup::new("queued");
    let spinners = ["one", "two", "three"].map(spinner_on_one_cpu);
    spinners.iter().for_each(|spinner| cgroup.take(spinner));
    let id = spinners[0].id();
    for (option, scope) in [("-p", "process"), ("-t", "thread")] {
        let frame = frame(&format!("--view system {option} {id}"));
        let metrics = &rows(&frame, scope)[0]["metrics"];
        let [busy, waiting] = ["busy", "run_queue_wait"].map(|name| number(&metrics[name]));
        // It is always either running or ready. A wait that has not ended is not yet counted.
        assert_close(busy + waiting, 1.0, 0.3, &frame.to_string());
        assert!(waiting > busy, "{frame}");
        let verdict = frame["verdict"].as_str().unwrap();
        assert!(
            verdict.starts_with(&format!("Waiting for a CPU: one {id}")),
            "{verdict}"
        );
        assert!(metrics.get("cpu_pressure").is_none());
    }
    let alone = frame(&format!(
        "-M run_queue_wait --by process -G {}",
        cgroup.name
    ));
    assert!(number(&row(&alone, "process", "two").unwrap()["metrics"]["run_queue_wait"]) > 0.3);

    let of_cgroup = frame(&format!("--view system -G {}", cgroup.name));
    assert!(
        number(&of_cgroup["rows"][0]["metrics"]["cpu_pressure"]) > 0.9,
        "{of_cgroup}"
    );
    assert!(
        of_cgroup["verdict"]
            .as_str()
            .unwrap()
            .starts_with("Waiting for a CPU")
    );
    let cpu = &rows(&of_cgroup, "cpu")[0]["metrics"];
    assert!(cpu["busy"].is_number() && cpu.get("cpu_pressure").is_none());

    let machine = frame("--view system");
    assert!(number(&machine["rows"][0]["metrics"]["cpu_pressure"]) > 0.0);
    assert!(rows(&machine, "cpu")[0]["metrics"]["major_fault_rate"].is_number());
}

#[test]
#[ignore = "needs root"]
fn root_a_command_has_no_wait_if_its_children_took_theirs_away() {
    let total = |script: &str| {
        let mut stat = pmctop("stat --view system --format json -o - -- sh -c");
        json_lines(&stat.arg(script).output().unwrap()).remove(0)["rows"][0].clone()
    };
    assert!(total("exit")["metrics"]["run_queue_wait"].is_number());
    let why = total("sleep 0; exit")["missing"]["run_queue_wait"].to_string();
    assert!(why.contains("threads have ended"), "{why}");
}
