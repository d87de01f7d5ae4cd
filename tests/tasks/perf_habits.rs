//! The options that `stat` takes over from perf, on this machine's own kernel and in the demo.

use crate::common::{json_lines, number, pmctop, stderr, stdout};
use crate::helpers::shell;

/// The first field of each of perf's lines.
fn counts(text: &str) -> Vec<f64> {
    let first = |line: &str| line.split(',').next()?.parse().ok();
    text.lines().map(|line| first(line).expect(text)).collect()
}

/// Runs a script in a folder of its own, and gives the counts that it prints.
fn counts_of(script: &str) -> Vec<f64> {
    let folder = tempfile::tempdir().unwrap();
    let output = shell(&format!("cd {}; {script}", folder.path().display()));
    assert!(output.status.success(), "{}", stderr(&output));
    counts(&stdout(&output))
}

const FAULTS: &str = "$PMCTOP stat -x, -e page-faults:u";

#[test]
fn a_command_needs_no_dashes_and_keeps_its_own_options() {
    let output = pmctop("stat -e page-faults echo -x -e --help")
        .output()
        .unwrap();
    assert_eq!(stdout(&output), "-x -e --help\n");
    assert!(stderr(&output).contains("page-faults"));
}

#[test]
fn control_counts_only_while_enabled() {
    // Each `env` makes about the same faults, so the counts tell how many ran while enabled.
    let runs = |times: u32| format!("for i in $(seq {times}); do env true; done");
    let say = |word: &str| format!("echo {word} >ask; head -c5 answer >>answers");
    let (enable, disable) = (say("enable"), say("disable"));
    let (few, many) = (runs(10), runs(40));
    let found = counts_of(&format!(
        "mkfifo ask answer
        {FAULTS} -o - sh -c '{few}; {few}'
        {FAULTS} -o - -D -1 --control fifo:ask,answer sh -c '{many}; {enable}; {few}; {disable}; {many}; {enable}; {few}; {disable}; {many}'
        printf 'ack\\n\\0%.0s' 1 2 3 4 | cmp - answers"
    ));
    assert!((0.8..1.5).contains(&(found[1] / found[0])), "{found:?}");
}

#[test]
fn a_timeout_ends_the_command_and_a_delay_can_outlast_it() {
    assert_eq!(
        counts_of(&format!("{FAULTS} -o - --timeout 20 sleep 1000")).len(),
        1
    );
    let output = pmctop("stat -e page-faults -D 1h true").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(stderr(&output).contains("before counting was enabled"));
}

#[test]
fn children_and_hooks_can_stay_out_of_a_count() {
    let many = "for i in 1 2 3 4 5 6 7 8 9 10; do env true; done";
    let found = counts_of(&format!(
        "{FAULTS} -o log --append sh -c '{many}'
        {FAULTS} -o log --append -i sh -c '{many}'
        {FAULTS} --log-fd 3 -r 2 --pre 'echo pre >>order; {many}' --post 'echo post >>order' sh -c 'echo run >>order' 3>>log
        printf 'pre\\nrun\\npost\\n%.0s' 1 2 | cmp - order && cat log"
    ));
    assert!(
        found[1] < found[0] / 2.0 && found[2] < found[0] / 2.0,
        "{found:?}"
    );
}

#[test]
fn listed_events_bring_metrics_to_the_table_alone() {
    let run = |format: &str| {
        let line = "stat --demo skylake -n 1 -I 10 -e cycles,instructions,branches:u --format";
        pmctop(&format!("{line} {format}")).output().unwrap()
    };
    let table = stdout(&run("table"));
    // The share of branches would mix two modes.
    assert!(
        table.contains("IPC") && !table.contains("Branches"),
        "{table}"
    );
    assert!(!stdout(&run("csv")).contains("ipc") && !stdout(&run("json")).contains("ipc"));
}

#[test]
fn a_formula_is_a_metric() {
    let line =
        "stat --demo zen2 -n 1 -I 10 --format json -M ipc,mine=max(cycles,0)/instructions,2*ipc";
    let frame = &json_lines(&pmctop(line).output().unwrap())[0];
    let value = |name: &str| number(&frame["rows"][0]["metrics"][name]);
    assert!((value("ipc") * value("mine") - 1.0).abs() < 1e-9);
    assert_eq!(value("formula_1"), 2.0 * value("ipc"));
}

#[test]
fn what_cannot_be_done_is_refused_with_the_nearest_thing() {
    for (arguments, status, words) in [
        ("--smi-cost true", 2, "msr/smi/"),
        ("-n true", 2, "--null"),
        ("record true", 2, "pmctop record"),
        ("-D -1 true", 2, "--control"),
        ("--control fd:99 true", 1, "descriptor 99"),
        ("-x, -A true", 2, "-a gives"),
        ("--demo zen2 -M ipc=cycles", 2, "already names"),
        ("--demo zen2 -M page-faults/seconds", 2, "`_`"),
        (
            "--demo zen2 --no-multiplex -n 1 -e r1,r2,r4,r5,r6,r7,r8",
            1,
            "2 turns",
        ),
    ] {
        let output = pmctop(&format!("stat {arguments}")).output().unwrap();
        let text = stderr(&output);
        assert_eq!(output.status.code(), Some(status), "{arguments}: {text}");
        assert!(
            text.contains(words) && !text.contains("'-- -"),
            "{arguments}: {text}"
        );
    }
    let fits = pmctop("stat --demo zen2 --no-multiplex -n 1 -I 10 -e r1,r2,r4,r5,r6,r7").output();
    assert!(fits.unwrap().status.success());
}
