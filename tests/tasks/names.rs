//! Cgroups by their labels, several of them at once, and processes by their program's name.

use std::process::Command;

use serde_json::Value;

use crate::common::{PMCTOP, assert_close, isolated, json_lines, number, pmctop, rows, stderr};
use crate::helpers::{Cgroup, Process, count, load, mark, row};

const STAT: &str = "stat -e task-clock --format json";

fn labels(frame: &Value) -> Vec<&str> {
    let rows = rows(frame, "cgroup").into_iter();
    let mut labels: Vec<_> = rows.map(|row| row["label"].as_str().unwrap()).collect();
    labels.sort_unstable();
    labels
}

#[test]
fn the_demo_takes_labels_and_program_names() {
    let frame = |options| {
        let mut stat = pmctop(&format!("{STAT} --demo -n 1 -I 10 {options}"));
        json_lines(&stat.output().unwrap()).remove(0)
    };
    assert_eq!(
        labels(&frame("-G reindex,logship")),
        ["batch/reindex-29471/reindex", "logship.service"]
    );
    let processes = frame("-p search,913");
    assert_eq!(rows(&processes, "process").len(), 2);
    assert!(row(&processes, "process", "search").is_some());
}

#[test]
fn names_that_cannot_be_counted_are_refused() {
    for (options, status, message) in [
        ("-p nonesuch", 1, "no process is named `nonesuch`"),
        ("-p 1,,2", 2, "a program's name"),
        ("-p 99999999999", 2, "a program's name"),
        ("-G search,,shop", 2, "empty name"),
        ("-G search,shop --by cpu", 2, "several cgroups"),
        ("-G search -G nonesuch", 1, "no cgroup `nonesuch`"),
    ] {
        let mut stat = pmctop(&format!("stat --demo -n 1 {options}"));
        let output = stat.output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{options}");
        assert!(stderr(&output).contains(message), "{}", stderr(&output));
    }
}

#[test]
#[ignore = "needs root and cgroups"]
fn root_a_container_is_labelled_and_followed_by_its_label_when_it_starts_again() {
    let top = Cgroup::new("pods");
    let logs = tempfile::tempdir().unwrap();
    std::fs::create_dir(logs.path().join("containers")).unwrap();
    let pod = format!("web-{}", std::process::id());
    let start = |number: u32| {
        let id = format!("{number:064x}");
        let log = format!("containers/{pod}_shop_server-{id}.log");
        std::fs::write(logs.path().join(log), "").unwrap();
        let cgroup = top.child(&format!("cri-containerd-{id}.scope"));
        (cgroup.run("trickle", "server"), cgroup)
    };
    let stat = |options: &str| {
        let script = format!("mount --bind \"$0\" /var/log && exec \"$1\" {STAT} -I 50 {options}");
        let mut command = isolated(Command::new("unshare"));
        command.args(["--mount", "sh", "-c", &script]);
        Process::start(command.arg(logs.path()).arg(PMCTOP))
    };
    let label = format!("shop/{pod}/server");
    let first = start(1);
    let service = top.child("other.service");

    let mut busiest = stat(&format!("--by cgroup -G {}", top.name));
    let frame = busiest.frame_where(|frame| !labels(frame).is_empty());
    assert_eq!(labels(&frame), [&label]);
    assert!(row(&frame, "cgroup", &first.1.name).is_some());

    let mut one = stat(&format!("-G {label}"));
    let mut both = stat(&format!("-G {pod}/server,{}", service.name));
    one.frame_where(|frame| count(frame, "task-clock") > 0.0);
    let frame = both.frame_where(|frame| count(frame, "task-clock") > 0.0);
    assert_eq!(labels(&frame), ["other.service", &label]);
    let idle = row(&frame, "cgroup", &service.name).unwrap();
    assert_eq!(number(&idle["counts"]["task-clock"]), 0.0);

    drop(first);
    for stat in [&mut one, &mut both] {
        stat.frame_where(|frame| {
            mark(&frame["rows"][0]).is_some_and(|why| why.contains("removed"))
        });
    }
    let second = start(2);
    let is_counted =
        |frame: &Value| mark(&frame["rows"][0]).is_none() && count(frame, "task-clock") > 0.0;
    one.frame_where(is_counted);
    let frame = both.frame_where(is_counted);
    let counted = &row(&frame, "cgroup", &second.1.name).unwrap()["counts"]["task-clock"];
    assert_close(number(counted), count(&frame, "task-clock"), 0.0, "total");
}

#[test]
#[ignore = "needs root and cgroups"]
fn root_cgroups_that_overlap_or_share_a_label_are_refused() {
    let top = Cgroup::new("twins");
    let unit = format!("twin-{}.service", std::process::id());
    let parents = ["a", "b,c"].map(|name| top.child(name));
    let _twins = [0, 1].map(|index| parents[index].child(&unit));
    let stat = |names: &str| {
        pmctop(&format!("{STAT} -n 1 -I 1 -G {names}"))
            .output()
            .unwrap()
    };
    for (names, message) in [
        (unit.clone(), "stands for 2 cgroups"),
        (format!("{0},{0}/a", top.name), "one holds the other"),
    ] {
        let output = stat(&names);
        assert_eq!(output.status.code(), Some(1), "{names}");
        assert!(stderr(&output).contains(message), "{}", stderr(&output));
    }
    assert!(
        stat(&parents[1].name).status.success(),
        "a name may have a comma"
    );
}

#[test]
#[ignore = "needs root"]
fn root_a_program_is_found_by_a_name_longer_than_the_kernel_keeps() {
    let folder = tempfile::tempdir().unwrap();
    let name = |ending| format!("program-{:07}-{ending}", std::process::id());
    let processes = ["one", "one", "two"].map(|ending| {
        let path = folder.path().join(name(ending));
        let _ = std::os::unix::fs::symlink(load(), &path);
        let mut process = Process::start(Command::new(path).args(["faults", "1", "1"]));
        process.line();
        process
    });
    let mut stat = pmctop(&format!("{STAT} -n 1 -I 1 -p {}", name("one")));
    let frames = json_lines(&stat.output().unwrap());
    let found = rows(&frames[0], "process").into_iter();
    let mut expected = [processes[0].id(), processes[1].id()];
    expected.sort_unstable();
    assert!(found.map(|row| number(&row["id"]) as u32).eq(expected));
}

#[test]
#[ignore = "needs root"]
fn root_a_worker_that_has_ended_is_left_out_and_a_mistyped_pid_is_refused() {
    let mut ended = Command::new("true").spawn().unwrap();
    let stat_file = format!("/proc/{}/stat", ended.id());
    while !std::fs::read_to_string(&stat_file).unwrap().contains(") Z") {
        std::thread::yield_now();
    }
    let beside_us = |id: u32| {
        let line = format!("{STAT} -n 1 -I 1 -p {},{id}", std::process::id());
        pmctop(&line).output().unwrap()
    };
    let output = beside_us(ended.id());
    ended.wait().unwrap();
    assert_eq!(rows(&json_lines(&output)[0], "process").len(), 1);
    assert!(stderr(&beside_us(2_147_483_647)).contains("no process 2147483647"));
}
