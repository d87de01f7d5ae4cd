//! A cgroup that is removed and made again, as when its service restarts.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;

use crate::common::{json_lines, number, pmctop, rows};
use crate::helpers::{Cgroup, Process, count, load, mark, report, row, shell};

const STAT: &str = "stat -e task-clock --format json";

fn says_removed(row: &Value) -> bool {
    mark(row).is_some_and(|why| why.contains("cgroup was removed"))
}

/// A script that runs a program in the cgroup, restarts the cgroup, and runs it there again.
fn restart_script(cgroup: &Cgroup, program: &str) -> String {
    let folder = cgroup.folder.display();
    let work = format!("(echo 0 > {folder}/cgroup.procs; exec {program})");
    format!("{work}; rmdir {folder}; mkdir {folder}; {work}")
}

#[test]
#[ignore = "needs root and cgroups"]
fn root_a_total_across_a_restart_is_marked() {
    let cgroup = Cgroup::new("total");
    let script = restart_script(&cgroup, &format!("{} burn 50", load().display()));
    let output = shell(&format!(
        "$PMCTOP {STAT} -G {} -- sh -c '{script}'",
        cgroup.name
    ));
    let frame = &report(&output)[0];
    assert!(says_removed(&frame["rows"][0]), "{frame}");
    assert!(count(frame, "task-clock") > 49e6, "{frame}");
}

#[test]
#[ignore = "needs root and cgroups"]
fn root_stat_waits_for_a_cgroup_and_gives_no_zeros_meanwhile() {
    let cgroup = Cgroup::new("returning");
    let mut stat = Process::start(&mut pmctop(&format!("{STAT} -I 20 -G {}", cgroup.name)));
    let first = stat.frame();
    assert_eq!(
        count(&first, "task-clock"),
        0.0,
        "an empty cgroup has true zeros"
    );
    assert_eq!(mark(&first["rows"][0]), None);

    std::fs::remove_dir(&cgroup.folder).unwrap();
    stat.frame_where(|frame| says_removed(&frame["rows"][0]));
    for frame in [stat.frame(), stat.frame(), stat.frame()] {
        let total = &frame["rows"][0];
        assert!(
            says_removed(total) && total["counts"]["task-clock"].is_null(),
            "{frame}"
        );
    }

    std::fs::create_dir(&cgroup.folder).unwrap();
    let _work = cgroup.run("trickle", "work");
    stat.frame_where(|frame| mark(&frame["rows"][0]).is_none() && count(frame, "task-clock") > 0.0);
}

#[test]
#[ignore = "needs root and cgroups"]
fn root_serve_and_record_say_that_they_wait() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("run");
    let record = format!("record -o {}", file.display());
    for command in ["serve --listen 0", "serve --listen 0 --by process", &record] {
        let cgroup = Cgroup::new("waiting");
        let is_record = command == record;
        // The count ends a run that never says what is awaited.
        let mut command = pmctop(&format!(
            "{command} -e task-clock -I 20 -n 1000 -G {}",
            cgroup.name
        ));
        let mut running = Process::start(command.stderr(Stdio::piped()));
        let mut lines = BufReader::new(running.child.stderr.take().unwrap()).lines();
        let mut await_line = |text: &str| assert!(lines.any(|line| line.unwrap().contains(text)));
        if is_record {
            while !file.exists() {
                assert!(running.child.try_wait().unwrap().is_none());
                std::thread::sleep(std::time::Duration::from_millis(5));
            }
        } else {
            await_line("serving");
        }
        std::fs::remove_dir(&cgroup.folder).unwrap();
        await_line("waiting for it to return");
        std::fs::create_dir(&cgroup.folder).unwrap();
        await_line("is back");
        crate::common::signal("TERM", running.id());
        running.child.wait().unwrap();
    }
    let replay = pmctop("stat --format json -I 1h --replay")
        .arg(file)
        .output()
        .unwrap();
    assert!(
        json_lines(&replay)
            .iter()
            .any(|frame| says_removed(&frame["rows"][0]))
    );
}

#[test]
#[ignore = "needs root and cgroups"]
fn root_a_restarted_cgroup_keeps_its_row() {
    let top = Cgroup::new("service");
    let leaf = top.child("leaf");
    let work = leaf.run("trickle", "work");
    let mut stat = Process::start(&mut pmctop(&format!(
        "{STAT} -I 500 --by cgroup -G {}",
        top.name
    )));
    stat.frame_where(|frame| row(frame, "cgroup", &leaf.name).is_some());
    drop(work);
    leaf.remake();
    let _work = leaf.run("trickle", "work");
    let frame =
        stat.frame_where(|frame| row(frame, "cgroup", &leaf.name).is_some_and(says_removed));
    assert!(says_removed(&frame["rows"][0]), "{frame}");
    let frame = stat.frame_where(|frame| !rows(frame, "cgroup").is_empty());
    let back = row(&frame, "cgroup", &leaf.name).unwrap();
    assert!(
        mark(back).is_none() && number(&back["counts"]["task-clock"]) > 0.0,
        "{frame}"
    );
}
