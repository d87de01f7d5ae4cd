//! Functions and lines of `phases.c`, whose shares of time and of page faults are known.

use serde_json::Value;

use crate::common::{AS_NOBODY, number, objects, rows, stderr, stdout};
use crate::helpers::{report, shell};

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/profile/tests/phases.c");

/// Runs a script beside the program `phases`, and its source.
fn with_phases(script: &str) -> std::process::Output {
    let output = shell(&format!(
        "set -e; cp '{SOURCE}' .; cc -O1 -g -pthread phases.c -o phases; {script}"
    ));
    assert!(output.status.success(), "{}", stderr(&output));
    output
}

fn of_function(frame: &Value, name: &str, key: &str, event: &str) -> f64 {
    let functions = rows(frame, "function");
    let row = functions.iter().find(|row| row["name"] == name);
    number(&row.unwrap_or_else(|| panic!("no {name} in {frame}"))[key][event])
}

/// Checks that the first function has three times the count of the second, within two points.
#[track_caller]
fn assert_three_to_one(frame: &Value, event: &str, names: [&str; 2]) {
    let [many, few] = names.map(|name| of_function(frame, name, "counts", event));
    let share = many / (many + few);
    assert!((share - 0.75).abs() < 0.02, "{event}: {share} in {frame}");
}

#[test]
#[ignore = "needs root"]
fn root_functions_have_their_own_time_and_faults() {
    let output = with_phases(
        "$PMCTOP stat --by function --view system --rate 40000 --format json -- ./phases 4000",
    );
    let frame = &report(&output)[0];
    assert_three_to_one(frame, "task_clock", ["spin_long", "spin_short"]);
    assert_three_to_one(frame, "page_faults", ["touch_many", "touch_few"]);
    assert_eq!(
        of_function(frame, "spin_long", "counts", "page_faults"),
        0.0
    );
    assert_eq!(frame["rows"][1]["name"], "spin_long");

    let functions = rows(frame, "function");
    let counts = functions.iter().map(|row| &row["counts"]["page_faults"]);
    let exact = number(&frame["rows"][0]["counts"]["page_faults"]);
    let share_seen = counts.map(number).sum::<f64>() / exact;
    assert!((share_seen - 1.0).abs() < 0.02, "{share_seen}");
    assert!(frame["rows"][0]["counts"]["context_switches"].is_number());
    assert!(frame["rows"][1]["counts"].get("context_switches").is_none());
}

#[test]
#[ignore = "needs root"]
fn root_a_plain_user_finds_the_line_that_faults() {
    let output = with_phases(&format!(
        "{AS_NOBODY} stat --by line -e page-faults -- ./phases 300"
    ));
    let table = stderr(&output);
    let faults_of = |function: &str| {
        let text = format!("// faults of {function}");
        let line = table.lines().find(|line| line.ends_with(&text));
        let mut words = line.unwrap_or_else(|| panic!("{table}")).split_whitespace();
        assert!(words.next().unwrap().starts_with("phases.c:"));
        let share = words.nth(1).unwrap().trim_matches(['~', '%']);
        share.parse::<f64>().unwrap()
    };
    assert!(
        faults_of("touch_many") > 2.0 * faults_of("touch_few"),
        "{table}"
    );
}

#[test]
#[ignore = "needs root"]
fn root_recordings_need_no_binary_and_diff_puts_the_largest_change_first() {
    let output = with_phases(
        "$PMCTOP record -o a.pmc --by line --view system -I 20 -- ./phases 500
        sed -i 's/spin_short(10000/spin_short(90000/' phases.c
        cc -O1 -pthread phases.c -o slower
        $PMCTOP record -o b.pmc --by function --view system -- ./slower 500
        rm phases slower phases.c
        $PMCTOP stat --replay a.pmc -I 1h --format json
        $PMCTOP diff a.pmc b.pmc --format json",
    );
    let records = objects(&stdout(&output));
    let lines = rows(&records[0], "line");
    let faults = |row: &&&Value| number(&row["counts"]["page_faults"]) as u64;
    assert_eq!(
        lines.iter().max_by_key(faults).unwrap()["function"],
        "touch_many"
    );
    let first = records.iter().find(|record| record["scope"] == "function");
    assert_eq!(first.unwrap()["name"], "spin_short");
}

#[test]
#[ignore = "needs root"]
fn root_a_process_and_the_machine_have_functions() {
    let output = with_phases(
        "./phases 100000 & trap \"kill $!\" EXIT
        until [ $(ls /proc/$!/task | wc -l) = 2 ]; do sleep 0.01; done
        for target in \"-p $!\" -a; do
            $PMCTOP stat $target --by function --view system -I 300 -n 1 --format json
        done",
    );
    let frames = objects(&stdout(&output));
    assert!(of_function(&frames[0], "spin_long", "samples", "task_clock") > 0.0);
    assert!(of_function(&frames[1], "spin_long", "samples", "cpu_clock") > 0.0);
}

#[test]
fn what_cannot_have_functions_is_refused() {
    for (arguments, why) in [
        ("stat --by function -r 2 -- true", "-r gives no functions"),
        ("stat --rate 100 -n 1", "--rate goes with"),
        (
            "serve --by line --listen 127.0.0.1:0",
            "no series for functions",
        ),
        (
            "stat --source os --by function -n 1",
            "cannot tell functions apart",
        ),
    ] {
        let output = shell(&format!("$PMCTOP {arguments}"));
        assert!(!output.status.success());
        assert!(stderr(&output).contains(why), "{}", stderr(&output));
    }
}
