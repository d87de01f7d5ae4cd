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
        "sh -c '(./load burn 100 &) | cat'",
        "sh -c 'for n in $(seq 50); do (./load loop 1 &); done | cat'",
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
fn root_an_orphan_that_no_sample_finds_is_checked() {
    let as_root = format!("{} && $PMCTOP", programs("nobody", 4755));
    let as_user = format!("{} && {AS_NOBODY}", programs("root", 711));
    for start in [as_root, as_user] {
        // `cat` ends when the orphan does.
        let output = shell(&format!(
            "{start} {STAT} -I 1h -- sh -c '(./hidden burn 150 &) | cat; ./load burn 50'"
        ));
        let frame = &report(&output)[0];
        assert!(is_detached(&frame["rows"][0]), "{frame}");
    }
}

#[test]
#[ignore = "needs root"]
fn root_orphans_are_reaped_and_not_waited_for() {
    // A zombie still takes signals, so the loop ends only once the orphan has been reaped.
    let command = "sleep 0.05; id=$(true & echo $!); while kill -0 $id; do sleep 0.01; done; \
        sleep 60 >&- 2>&- & echo $! >daemon; exit 7";
    // With `-n`, the command outlasts the counting.
    for options in ["-I 1h", "-I 10 -n 1"] {
        let output = shell(&format!(
            "timeout 20 $PMCTOP {STAT} {options} -- sh -c '{command}'; echo $?; kill $(cat daemon) && echo alive"
        ));
        assert_eq!(stdout(&output), "7\nalive\n", "{options}");
    }
}

#[test]
#[ignore = "needs root"]
fn root_a_child_that_is_not_the_commands_is_no_loss() {
    let output = shell(&format!(
        "mkfifo pipe; {} burn 100 >pipe & exec $PMCTOP {STAT} -- sh -c 'cat pipe; sleep 0.05'",
        load().display()
    ));
    assert_eq!(mark(&report(&output)[0]["rows"][0]), None);
}

/// The last row of `-p` for a process that runs `work`, and is reaped before the next sample.
fn last_row_of_reaped(work: &str, parent_then: &str) -> Value {
    let script = format!(
        "{} && {{ bash -c 'echo $$; read; {work}' <&0 & {parent_then}; }}",
        programs("nobody", 4755)
    );
    let folder = tempfile::tempdir().unwrap();
    let mut parent = Process::start(
        Command::new("bash")
            .args(["-c", &script])
            .current_dir(&folder),
    );
    let id = parent.line().unwrap();
    let mut stat = Process::start(&mut pmctop(&format!("{STAT} -I 50 -p {id}")));
    stat.frame();
    let signal_stat = |name: &str| {
        assert!(
            shell(&format!("kill -{name} {}", stat.id()))
                .status
                .success()
        );
    };
    signal_stat("STOP");
    parent.say();
    let reaped = format!("timeout 20 sh -c 'while kill -0 {id}; do sleep 0.01; done'");
    assert!(shell(&reaped).status.success());
    signal_stat("CONT");
    // If it was stopped in the middle of a sample, the frame before the last has the mark.
    let frames = std::iter::from_fn(|| stat.line());
    let rows = frames.map(|line| serde_json::from_str::<Value>(&line).unwrap()["rows"][0].take());
    rows.max_by_key(|row| mark(row).is_some()).unwrap()
}

#[test]
#[ignore = "needs root"]
fn root_a_reaped_process_is_whole_or_says_that_it_is_unchecked() {
    let ordinary = last_row_of_reaped("./load burn 50; exec ./load burn 100", "wait; read");
    assert_eq!(mark(&ordinary), None, "{ordinary}");

    let ignore_children = "exec env --ignore-signal=CHLD sleep 60";
    for parent_then in ["wait; read", ignore_children] {
        let row = last_row_of_reaped("./load burn 30; exec ./hidden burn 200", parent_then);
        let is_unchecked = mark(&row).is_some_and(|why| why.contains("could be checked"));
        assert!(is_unchecked, "{parent_then}: {row}");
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
