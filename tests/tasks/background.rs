//! `start` and `stop`.

use crate::common::{Rig, assert_close, json_lines, number, rows, stderr, stdout};
use crate::helpers::{count, shell};

#[test]
fn it_counts_between_them_by_cpu_and_mode() {
    let output = shell(
        "$PMCTOP start --demo zen2:4 cycles:u cycles:k cycles:uk && sleep 1.2 && $PMCTOP stop --format json",
    );
    let frame = &json_lines(&output)[0];
    assert!(number(&frame["seconds"]) >= 1.2 && frame["simulated"] == true);
    assert_close(
        count(frame, "cycles:u") + count(frame, "cycles:k"),
        count(frame, "cycles:uk"),
        1e-3,
        "both modes",
    );
    let by_cpu: Vec<_> = rows(frame, "cpu")
        .iter()
        .map(|row| number(&row["counts"]["cycles:k"]))
        .collect();
    assert_eq!(
        (by_cpu.len(), by_cpu.iter().sum()),
        (4, count(frame, "cycles:k"))
    );
}

#[test]
fn each_wrong_step_is_a_clear_error_and_loses_nothing() {
    let output = shell(
        "step() { $PMCTOP \"$@\" > out; echo -n \"$? \"; }
        step stop; step start --demo zen2 no_such_event; step start --demo zen2 cycles uncore_cbox/event=0x34/; step stop
        step start --demo zen2 cycles; step start --demo zen2 instructions; step stop -o no/folder; step start --demo zen2 cycles
        step stop; grep -c cycles out; step stop",
    );
    assert_eq!(
        stdout(&output),
        "1 2 1 1 0 1 1 1 0 1\n1 ",
        "{}",
        stderr(&output)
    );
    let times = |message| stderr(&output).matches(message).count();
    assert_eq!(
        [
            "nothing was started by",
            "already been started",
            "cannot count uncore_cbox"
        ]
        .map(times),
        [3, 2, 1]
    );
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_more_events_than_counters_are_all_counted_through_a_wrap() {
    let configs = ["c0", "c4", "c5", "1c2", "10e", "3c", "4f2e", "412e"];
    for source in ["perf", "msr"] {
        let rig = Rig::new("--cpu haswell --cores 2 --fault wrap");
        let events = configs.map(|config| format!("r{config}:u")).join(" ");
        let script = format!(
            "$PMCTOP start --source {source} {events} && sleep 3 && $PMCTOP stop --format json"
        );
        let frame = &json_lines(&rig.script(&script).output().unwrap())[0];
        for config in configs {
            let user_mode = 0x10000 | u64::from_str_radix(config, 16).unwrap();
            let rate: f64 = rig
                .rates("cpu", &format!("{user_mode:#x}"))
                .iter()
                .map(|(_, rate)| rate)
                .sum();
            assert_close(
                count(frame, &format!("r{config}:u")),
                rate * number(&frame["seconds"]),
                0.05,
                config,
            );
        }
        rig.assert_tidy();
    }
}
