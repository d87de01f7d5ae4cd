//! A recording that is replayed as it arrives.

use crate::common::{stderr, stdout};
use crate::helpers::shell;

const RECORD: &str = "$PMCTOP record --demo zen2:2 --view branches";

#[test]
fn a_pipe_gives_what_the_file_gives() {
    // So many samples have marks between them.
    let output = shell(&format!(
        r#"{RECORD} -I 1 -n 550 -o run.pmc; mkfifo fifo; test $(wc -c < run.pmc) -gt 70000 || echo short
        for options in "--format json" "-I 1h --by machine -M ipc" "-n 2 --format csv"; do
            $PMCTOP stat --replay run.pmc $options > expected; test -s expected || echo empty
            cat run.pmc | $PMCTOP stat --replay - $options | cmp - expected
            cat run.pmc | $PMCTOP stat --replay /dev/stdin $options | cmp - expected
            cat run.pmc > fifo & $PMCTOP stat --replay fifo $options | cmp - expected
        done 2>&1"#
    ));
    assert_eq!(stdout(&output), "", "{}", stderr(&output));
}

#[test]
fn intervals_are_printed_before_the_pipe_closes_and_a_signal_gives_their_totals() {
    // We hold the pipe open, so it never ends.
    let output = shell(&format!(
        "{RECORD} -I 5 -n 2 -o run.pmc; mkfifo fifo; exec 3<> fifo; cat run.pmc >&3; : > out
        $PMCTOP stat --replay fifo --by machine > out &
        until [ $(grep -c ^total out) = 2 ] || ! kill -0 $!; do sleep 0.01; done
        kill $!; wait $!; echo $?; grep Totals out"
    ));
    assert_eq!(stdout(&output), "0\nTotals of 2 intervals:\n");
}

#[test]
fn a_cut_or_damaged_stream_gives_what_came_and_then_fails() {
    let replay = |filter: &str| {
        let output = shell(&format!(
            "{RECORD} -I 5 -n 5 -o run.pmc; {filter} | $PMCTOP stat --replay - --format json"
        ));
        (
            output.status.code(),
            stdout(&output).lines().count(),
            stderr(&output),
        )
    };
    let (status, frames, _) = replay("cat run.pmc");
    assert_eq!((status, frames), (Some(0), 5));
    for (filter, least_frames, message) in [
        ("head -c -150 run.pmc", 3, "stdin was cut short"),
        ("cat run.pmc run.pmc", 5, "stdin is damaged"),
        ("yes", 0, "stdin is not a recording"),
        ("true", 0, "has no samples"),
    ] {
        let (status, frames, said) = replay(filter);
        assert_eq!(status, Some(1), "{filter}");
        assert!(
            frames >= least_frames && said.contains(message),
            "{filter}: {frames} frames, {said}"
        );
    }
}

#[test]
fn a_recorder_that_is_killed_between_two_samples_is_noticed() {
    let output = shell(&format!(
        "mkfifo fifo; : > out; {RECORD} -I 20 -o - > fifo & recorder=$!
        $PMCTOP stat --replay - < fifo > out &
        until test -s out || ! kill -0 $!; do sleep 0.01; done
        kill -9 $recorder; wait $!; echo $?"
    ));
    assert_eq!(stdout(&output), "1\n");
    assert!(stderr(&output).contains("stdin was cut short"));
}

#[test]
fn what_cannot_read_a_pipe_says_how_to_make_a_file_of_it() {
    for arguments in ["info --replay -", "diff - -", "bench --baseline - true"] {
        let output = shell(&format!("$PMCTOP {arguments} </dev/null"));
        let said = stderr(&output);
        assert_eq!(output.status.code(), Some(2), "{said}");
        assert!(said.contains("record --replay - -o FILE"), "{said}");
    }
}
