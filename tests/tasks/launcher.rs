//! What a command gets from us. The demo counts here, so that no privilege is needed.

use crate::common::signal;
use crate::common::{pmctop, stderr, stdout};
use crate::helpers::{Process, report, shell};
use crate::terminal::Terminal;

const STAT: &str = "$PMCTOP stat --demo -a --format json";

#[test]
fn its_status_and_stdout_are_its_own() {
    let output = shell(&format!("echo in | {STAT} -- sh -c 'cat; exit 7'"));
    assert_eq!(
        (
            output.status.code(),
            &*stdout(&output),
            report(&output).len()
        ),
        (Some(7), "in\n", 1)
    );
    assert_eq!(
        shell(&format!("trap '' CHLD; exec {STAT} -- sh -c 'exit 7'"))
            .status
            .code(),
        Some(7)
    );
    let status = |command| shell(&format!("{STAT} -- {command}")).status.code();
    assert_eq!(
        ["sh -c 'kill -9 $$'", "no-such-program", "/dev/null"].map(status),
        [137, 127, 126].map(Some)
    );
}

#[test]
fn its_end_is_noticed_though_our_parent_blocked_the_signal() {
    let output = shell(&format!(
        "timeout -s KILL 20 env --block-signal=CHLD {STAT} -- sh -c 'sleep 0.2; exit 7'"
    ));
    assert_eq!((output.status.code(), report(&output).len()), (Some(7), 1));
    let mask = |prefix: &str| {
        stdout(&shell(&format!(
            "env --block-signal=CHLD {prefix} grep SigBlk /proc/self/status"
        )))
    };
    assert_eq!(mask(&format!("{STAT} -r 2 --")), mask("").repeat(2));
}

#[test]
fn it_starts_as_it_would_without_us() {
    // The masks' last digits are the standard signals; the C library has its own use for two others.
    let state = r#"sh -c 'ulimit -Sn; ls /proc/self/fd; grep -E "^Sig(Ign|Blk)" /proc/self/status | cut -c 18-; env | grep -v ^_= | sort | cksum'"#;
    let run = |prefix: &str| {
        stdout(&shell(&format!(
            "cd /; unset PMCTOP_START_DIR OLDPWD; ulimit -Sn 99; trap '' INT; {prefix} {state}; true"
        )))
    };
    assert!(run("").starts_with("99\n"));
    assert_eq!(run(&format!("{STAT} -o /dev/null --")), run(""));
}

#[test]
fn a_mistake_runs_nothing_and_empties_no_file() {
    let output = shell(&format!(
        "echo kept > out; {STAT} -e no_such_event -o out -- touch ran; echo $?; {STAT} -o no/folder -- touch ran; echo $?; cat out; ls"
    ));
    assert_eq!(stdout(&output), "2\n1\nkept\nout\n");
}

#[test]
fn a_signal_reaches_it_and_ends_the_repeats() {
    let mut command = pmctop("stat --demo -a -r 5 -o /dev/null -- bash -c");
    let mut stat = Process::start(command.arg(
        "trap 'echo usr1' USR1; trap 'exit 42' TERM; echo ready; while :; do read -t 0.05; done",
    ));
    assert_eq!(stat.line().unwrap(), "ready");
    signal("USR1", stat.id());
    assert_eq!(stat.line().unwrap(), "usr1");
    signal("TERM", stat.id());
    assert_eq!(
        (stat.line(), stat.child.wait().unwrap().code()),
        (None, Some(42))
    );
}

#[test]
fn ctrl_c_reaches_it_once_and_the_report_still_comes() {
    let script = "n=0; trap 'n=$((n+1))' INT; echo ready; until [ $n != 0 ]; do sleep 0.05; done; sleep 0.3; exit $((10+n))";
    let mut command = pmctop("stat --demo -a -- bash -c");
    let folder = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::start(folder.path(), command.arg(script), (80, 24));
    terminal.wait_for("ready");
    assert_eq!(terminal.press("\x03").end().exit_code(), 11);
    assert!(String::from_utf8_lossy(&terminal.bytes).contains("total"));
}

#[test]
fn a_signal_between_repeats_still_gives_the_finished_runs() {
    // With so short a command, most of these fall between two runs.
    for (name, status) in [("TERM", 143), ("INT", 130)].repeat(5) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        let mut command = pmctop("stat --demo -a -r 100000 --format json -o");
        let mut stat = Process::start(command.arg(&path).args(["--", "echo"]));
        (0..3).for_each(|_| assert_eq!(stat.line().unwrap(), ""));
        signal(name, stat.id());
        while stat.line().is_some() {}
        assert_eq!(stat.child.wait().unwrap().code(), Some(status));
        let frame: serde_json::Value =
            serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        assert!((2..100_000).contains(&frame["runs"].as_u64().unwrap()));
    }
}

#[test]
fn an_interrupted_series_gives_its_first_failure_and_never_success() {
    let status = |first: u8| {
        let later = "trap 'exit 0' TERM; kill $PPID; while :; do sleep 0.05; done";
        shell(&format!(
            r#"{STAT} -r 5 -- sh -c "mkdir once && exit {first}; {}""#,
            later.replace('$', "\\$")
        ))
        .status
        .code()
    };
    assert_eq!([0, 4].map(status), [143, 4].map(Some));
}

#[test]
fn a_signal_before_it_starts_is_no_success() {
    // Nobody reads the pipe, so opening the output waits for ever.
    let output = shell(&format!(
        "mkfifo out; timeout --preserve-status -k 20 0.5 {STAT} -o out -- touch ran; echo $?; ls"
    ));
    assert_eq!(stdout(&output), "143\nout\n");
}

#[test]
fn repeats_say_how_many_failed() {
    let output = shell(&format!(
        "{STAT} -r 3 -- sh -c 'mkdir once 2>/dev/null || exit 4'"
    ));
    assert_eq!(
        (output.status.code(), &report(&output)[0]["runs"]),
        (Some(4), &3.into())
    );
    assert!(stderr(&output).contains("failed in 2 of 3 runs"));
}

#[test]
#[ignore = "needs root"]
fn root_under_sudo_it_runs_as_the_caller() {
    let show = "sh -c 'id; echo $HOME $USER $LOGNAME'";
    let output = shell(&format!(
        "chmod 777 .; export SUDO_UID=$(id -u nobody) SUDO_GID=$(id -g nobody) HOME=/root USER=root LOGNAME=root
        {STAT} -o out -- {show}; id nobody; echo ~nobody nobody nobody; {STAT} --as-root -- id -u; stat -c %U out"
    ));
    let lines: Vec<_> = stdout(&output).lines().map(str::to_owned).collect();
    assert_eq!(lines[..2], lines[2..4]);
    assert_eq!(lines[4..], ["0", "nobody"]);
}

#[test]
fn the_rarer_fatal_signals_are_caught_too() {
    // The command's parent is pmctop.
    let output = shell("$PMCTOP stat --demo -- sh -c 'grep SigCgt /proc/$PPID/status'");
    let caught =
        u64::from_str_radix(stdout(&output).split_whitespace().last().unwrap(), 16).unwrap();
    // SIGABRT, SIGPROF, SIGIO, SIGPWR and SIGRTMAX.
    assert_eq!(
        [6, 27, 29, 30, 64].map(|signal| caught >> (signal - 1) & 1),
        [1; 5]
    );
}
