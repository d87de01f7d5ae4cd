//! However a run ends, nothing is lost and the status is true. The demo counts here, so that no privilege is needed.

use serde_json::Value;

use crate::common::{pmctop, signal, stderr, stdout};
use crate::helpers::{Process, count, report, shell};

const STAT: &str = "$PMCTOP stat --demo zen2:2 --by machine";

/// Defines `interrupt SIGNAL PID FILE`, which signals a run once it has emptied the file and so has a first sample.
const INTERRUPT: &str =
    r#"interrupt() { while grep -q old $3; do sleep 0.01; done; kill -$1 $2; wait $2; echo $?; }"#;

#[test]
fn a_signal_prints_the_unfinished_interval() {
    for name in ["INT", "TERM", "HUP"] {
        let output = shell(&format!(
            "{INTERRUPT}; echo old > out; env --default-signal {STAT} -e cycles -I 1h --format json -o out & interrupt {name} $! out; cat out"
        ));
        let text = stdout(&output);
        let (status, frame) = text.split_once('\n').unwrap();
        assert_eq!(status, "0", "{name}");
        let frame: Value = serde_json::from_str(frame).unwrap();
        assert!(count(&frame, "cycles") > 0.0, "{frame}");
    }
}

#[test]
fn any_other_signal_leaves_a_page_and_its_own_status() {
    for (name, status) in [("QUIT", 131), ("USR1", 138), ("ALRM", 142)] {
        let output = shell(&format!(
            "{INTERRUPT}; ulimit -c 0; echo old > out; env --default-signal {STAT} -I 1h --format html -o out &
            interrupt {name} $! out; grep -c '</html>' out"
        ));
        assert_eq!(stdout(&output), format!("{status}\n1\n"), "{name}");
    }
}

#[test]
fn an_interrupted_replay_ends_its_table_and_is_no_success() {
    // The table is far longer than a pipe holds, so the replay cannot end before it is read.
    let output = shell(
        "$PMCTOP record --demo zen2:32 -I 1 -n 100 -o run.pmc; mkfifo out
        $PMCTOP stat --replay run.pmc --by cpu -o out & exec 3< out
        head -c 20000 <&3 > /dev/null; kill $!; grep -c '^Totals of' <&3; wait $!; echo $?",
    );
    assert_eq!(stdout(&output), "1\n143\n");
}

#[test]
fn a_repeat_that_cannot_start_leaves_the_report_of_those_before() {
    let output = shell(&format!(
        "echo '[ -e ran ] && rm job; touch ran' > script; (echo '#!/bin/sh'; cat script) > job; chmod +x job
        {STAT} -a -r 5 --format json -- ./job"
    ));
    assert_eq!(output.status.code(), Some(127));
    assert_eq!(report(&output)[0]["runs"], 2);
}

#[test]
fn a_recording_shares_stdout_with_no_command() {
    for name in ["-", "/dev/stdout", "/dev/fd/1"] {
        let output = shell(&format!(
            "$PMCTOP record --demo -a --force -o {name} -- echo text"
        ));
        assert_eq!(output.status.code(), Some(2), "{name}");
        assert_eq!(stdout(&output), "", "{name}");
    }
}

#[test]
fn a_table_of_several_intervals_ends_with_their_sum() {
    let output = shell(
        "$PMCTOP record --demo zen2:2 -e cycles -I 10 -n 3 -o run.pmc
        $PMCTOP stat --replay run.pmc --by machine --format json >&2
        $PMCTOP stat --replay run.pmc --by machine -n 1
        $PMCTOP stat --replay run.pmc --by machine",
    );
    let frames = report(&output);
    assert_eq!(frames.len(), 3);
    let sum: f64 = frames.iter().map(|frame| count(frame, "cycles")).sum();
    let text = stdout(&output);
    assert_eq!(text.matches("Totals of").count(), 1, "{text}");
    let (_, totals) = text.split_once("Totals of 3 intervals:\n").unwrap();
    let row = totals.lines().find_map(|line| line.strip_prefix("total"));
    let total: f64 = row.unwrap().trim().replace(',', "").parse().unwrap();
    // Each of the four is rounded.
    assert!((total - sum).abs() <= 2.0, "{total} against {sum}");
}

#[test]
fn a_failed_write_is_never_a_success() {
    for arguments in [
        "--help",
        "--version",
        "list views --demo",
        "info --demo",
        "stat --demo zen2:2 -I 1 -n 1",
        "stat --demo zen2:2 -I 1 -n 1 --format html",
        "stat --demo zen2:2 -a -o - -- true",
        "record --demo zen2:2 -I 1 -n 1 -o -",
    ] {
        let output = shell(&format!("$PMCTOP {arguments} > /dev/full"));
        assert_eq!(output.status.code(), Some(1), "{arguments}");
        assert!(stderr(&output).contains("cannot write"), "{arguments}");
    }
}

#[test]
fn a_page_that_cannot_be_written_after_a_signal_is_a_failure() {
    // The note on the event comes as the counting begins.
    let mut command = std::process::Command::new("sh");
    let script = r#"exec "$0" stat --source os -M ipc,busy --format html -o /dev/full 2>&1"#;
    let mut stat = Process::start(command.args(["-c", script]).arg(pmctop("").get_program()));
    assert!(stat.line().unwrap().contains("cannot count ipc"));
    signal("INT", stat.id());
    let said: Vec<_> = std::iter::from_fn(|| stat.line()).collect();
    assert!(said.concat().contains("cannot write /dev/full"), "{said:?}");
    assert_eq!(stat.child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_command_that_cannot_start_leaves_the_output_as_it_was() {
    for start in [
        "stat",
        "stat -I 10",
        "stat --format html -n 1",
        "stat -r 2",
        "record --force",
        "compare l2-stream --yes",
    ] {
        let run = format!("$PMCTOP {start} --demo haswell:2 -a");
        let output = shell(&format!(
            "echo kept > old; {run} -o old -- ./typo; echo $?; {run} -o new -- ./typo; cat old; ls"
        ));
        assert_eq!(
            stdout(&output),
            "127\nkept\nold\n",
            "{start}: {}",
            stderr(&output)
        );
    }
}

#[test]
fn a_file_is_overwritten_whole_and_a_standard_stream_is_appended_to() {
    let run = format!("{STAT} -a -e cycles --format csv");
    let output = shell(&format!(
        "seq 9999 > long; {run} -o long -- true; wc -l < long
        echo before > log; {run} -o /dev/stdout -- echo during >> log; cut -d, -f1 log | head -3
        {{ {run} -o /dev/stdout -- echo during; echo after; }} > log; cut -d, -f1 log | grep -v ^2
        echo before > log; {run} -o /dev/fd/3 -- true 3>> log; cut -d, -f1 log | head -2"
    ));
    let expected = "2 before during time during time after before time";
    assert_eq!(stdout(&output).replace('\n', " ").trim(), expected);
}

#[test]
fn a_named_metric_that_cannot_be_counted_gives_the_rest_and_a_failure() {
    let named = "--source os -M ipc,busy -I 20 -n 1";
    let output = shell(&format!(
        "$PMCTOP stat {named} --format csv -o out; echo $?; grep -c busy out
        $PMCTOP stat {named} -- true; echo $?
        $PMCTOP stat {named} -- sh -c 'exit 7'; echo $?
        $PMCTOP record {named} -o run.pmc; echo $?
        $PMCTOP stat --replay run.pmc -o out; echo $?
        $PMCTOP diff run.pmc run.pmc -M ipc,busy -o out; echo $?
        $PMCTOP diff run.pmc run.pmc -M busy -o out; echo $?
        $PMCTOP stat --source os -I 20 -n 1 -o out; echo $?"
    ));
    assert_eq!(
        stdout(&output),
        "1\n1\n1\n7\n1\n0\n1\n0\n0\n",
        "{}",
        stderr(&output)
    );
}

#[test]
fn an_end_that_nobody_reads_is_no_success() {
    // We hold the pipe open and fill it, so the last interval can never be written.
    let output = shell(&format!(
        "mkfifo out; exec 3<> out; {STAT} -I 1 -o out & read -r _ <&3
        dd if=/dev/zero of=out oflag=nonblock bs=1 2> /dev/null; kill $!; wait $!; echo $?"
    ));
    assert_eq!(stdout(&output), "143\n");
}

#[test]
fn repeats_take_no_more_memory_as_they_go_on() {
    // The command's parent is pmctop. Each run's frame and plan take about 100 KB.
    let output = shell(
        "$PMCTOP stat --demo zen4:64 -a -r 40 -o /dev/null -- sh -c 'grep RssAnon /proc/$PPID/status'",
    );
    let kilobytes = |line: &str| line.split_whitespace().nth(1).unwrap().parse().unwrap();
    let sizes: Vec<u32> = stdout(&output).lines().map(kilobytes).collect();
    assert!(sizes[39] < sizes[9] + 1000, "{sizes:?}");
}
