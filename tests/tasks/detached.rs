//! The kernel takes the counters off set-user-ID and unreadable programs, and that must be marked.

use std::process::Command;

use serde_json::Value;

use crate::common::{AS_NOBODY, json_lines, number, pmctop, stderr, stdout};
use crate::helpers::{Cgroup, Process, count, load, mark, report, row, shell};

const STAT: &str = "stat -e task-clock --format json";

/// Makes `./load`, and `./hidden` with this owner and mode.
fn programs(owner: &str, mode: u32) -> String {
    let load = load().display();
    format!("install {load} load && install -o {owner} -m {mode} {load} hidden")
}

fn is_detached(row: &Value) -> bool {
    mark(row).is_some_and(|why| why.contains("set-user-ID"))
}

#[test]
#[ignore = "needs root"]
fn root_a_commands_total_keeps_what_was_counted_and_says_what_it_lacks() {
    let as_root = format!("{} && $PMCTOP", programs("nobody", 4755));
    let as_user = format!("{} && {AS_NOBODY}", programs("root", 711));
    for start in [as_root, as_user] {
        let output = shell(&format!(
            "{start} {STAT} -- sh -c './load burn 300; ./hidden burn 80; :'"
        ));
        let frame = &report(&output)[0];
        assert!(is_detached(&frame["rows"][0]), "{frame}");
        assert!(count(frame, "task-clock") > 0.29e9, "{frame}");
        assert!(stderr(&output).contains("the kernel stops counting"));
    }
}

#[test]
#[ignore = "needs root"]
fn root_the_mark_is_in_a_recording_and_in_every_format() {
    let output = shell(&format!(
        "{} && $PMCTOP record -o run -e task-clock -I 20 -- sh -c './hidden burn 150; ./load burn 50' &&
        for format in table csv json markdown html; do
            $PMCTOP stat --replay run -I 1h --format $format | grep -c set-user-ID
        done",
        programs("nobody", 4755)
    ));
    let found = stdout(&output);
    assert_eq!(
        found.lines().filter(|&lines| lines != "0").count(),
        5,
        "{found}"
    );
}

#[test]
#[ignore = "needs root"]
fn root_ordinary_commands_are_not_marked() {
    for command in [
        "true",
        "./load forks 400 1",
        "./load forks 10 20000",
        "sh -c 'for n in $(seq 100); do ./load loop 1; done'",
        "sh -c '(./load burn 100 &); ./load burn 30'",
        "sh -c 'for n in 1 2 3; do ./load burn 60 & done; wait'",
    ] {
        for interval in ["", "-I 20"] {
            let output = shell(&format!(
                "install {} load && $PMCTOP {STAT} {interval} -- {command}",
                load().display()
            ));
            for frame in report(&output) {
                assert_eq!(mark(&frame["rows"][0]), None, "{command} {interval}");
            }
        }
    }
}

#[test]
#[ignore = "needs root"]
fn root_a_child_from_before_the_count_is_no_loss() {
    let script = "$0 burn 200 & echo started; wait; sleep 0.2";
    let mut parent = Process::start(Command::new("sh").args(["-c", script]).arg(load()));
    parent.line();
    let arguments = format!("{STAT} -I 50 -p {}", parent.id());
    let frames = json_lines(&pmctop(&arguments).output().unwrap());
    assert!(!frames.is_empty());
    for frame in frames {
        assert_eq!(mark(&frame["rows"][0]), None, "{frame}");
    }
}

#[test]
#[ignore = "needs root and cgroups"]
fn root_a_process_that_lost_its_counters_has_no_zeros() {
    let folder = tempfile::tempdir().unwrap();
    let install = format!(
        "cd {} && {}",
        folder.path().display(),
        programs("nobody", 4755)
    );
    assert!(shell(&install).status.success());
    let start = |script: &str| {
        Process::start(
            Command::new("bash")
                .args(["-c", script])
                .current_dir(&folder),
        )
    };

    // The program is the process itself, and then its child.
    for script in [
        "read; exec ./hidden trickle",
        "read; ./hidden burn 300; read",
    ] {
        let mut work = start(script);
        let mut stat = Process::start(&mut pmctop(&format!("{STAT} -I 50 -p {}", work.id())));
        assert_eq!(mark(&stat.frame()["rows"][0]), None);
        work.say();
        let frame = stat.frame_where(|frame| frame["rows"][0]["missing"].is_object());
        assert!(is_detached(&frame["rows"][0]), "{frame}");
        work.say();
    }

    let cgroup = Cgroup::new("detached");
    let mut work = start("until read -t 0; do sleep 0.005; done; exec ./hidden trickle");
    cgroup.take(&work);
    let mut stat = Process::start(&mut pmctop(&format!(
        "{STAT} -I 100 --by process -G {}",
        cgroup.name
    )));
    stat.frame_where(|frame| row(frame, "process", "bash").is_some());
    work.say();
    let hidden = |frame: &Value| row(frame, "process", "hidden").cloned();
    stat.frame_where(|frame| hidden(frame).is_some_and(|row| is_detached(&row)));
    // Root may count it anew.
    let frame = stat.frame_where(|frame| hidden(frame).is_some_and(|row| mark(&row).is_none()));
    assert!(number(&hidden(&frame).unwrap()["counts"]["task-clock"]) > 0.0);
}
