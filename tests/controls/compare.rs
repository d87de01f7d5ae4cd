//! `compare` finds the rig's known effects, and nothing in a spoiled run.

use serde_json::Value;

use crate::common::{Rig, number, objects};
use crate::{ODD_HASWELL, assert_has, run};

fn findings(rig: &Rig, arguments: &str) -> Vec<Value> {
    let printed = run(
        rig,
        &format!("$PMCTOP compare {arguments} --yes --format json -o - -- sleep 0.1"),
    );
    rig.assert_tidy();
    objects(&printed)
}

#[track_caller]
fn assert_effect(findings: &[Value], control: &str, metric: &str, factor: f64, tolerance: f64) {
    let found = findings
        .iter()
        .find(|found| found["control"] == control && found["metric"] == metric)
        .unwrap();
    let [on, off, change, low, high] =
        ["on", "off", "change", "low", "high"].map(|key| number(&found[key]));
    assert!(
        (change - (factor - 1.0)).abs() < tolerance && (off / on - 1.0 - change).abs() < 1e-9,
        "{found}"
    );
    assert!(
        low <= change && change <= high && found["significant"] == (high < 0.0 || low > 0.0),
        "{found}"
    );
    assert!(factor == 1.0 || found["significant"] == true, "{found}");
}

/// The factors are those in the rig's README.
#[test]
#[ignore = "needs the virtual PMU"]
fn rig_compare_finds_what_each_prefetcher_is_worth() {
    let found = findings(&Rig::new(ODD_HASWELL), "prefetchers --runs 3 -M ipc");
    let factors = [
        ("l2-stream", 0.90),
        ("l2-adjacent", 0.98),
        ("l1d-next-line", 0.95),
        ("l1d-ip", 0.97),
    ];
    for (control, factor) in factors
        .into_iter()
        .chain([("prefetchers", 0.90 * 0.98 * 0.95 * 0.97)])
    {
        assert_effect(&found, control, "ipc", factor, 0.005);
    }
    assert_eq!(found.len(), 5 * 2);
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_compare_tells_the_clock_from_the_ipc() {
    let found = findings(
        &Rig::new("--cpu zen2 --cores 2"),
        "op-cache boost --undocumented --runs 4",
    );
    assert_effect(&found, "op-cache", "ipc", 0.85, 0.005);
    assert_effect(&found, "boost", "ipc", 1.0, 0.005);
    assert_effect(&found, "boost", "frequency", 0.8, 0.02);
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_compare_counts_through_registers_and_on_a_hybrid() {
    for (machine, source) in [
        ("zen4 --cores 1", "msr"),
        ("alderlake --cores 2 --ecores 4", "perf"),
    ] {
        let found = findings(
            &Rig::new(&format!("--cpu {machine}")),
            &format!("l2-stream --source {source} -M ipc"),
        );
        assert_effect(&found, "l2-stream", "ipc", 0.9, 0.05);
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_compare_warms_up_and_interleaves() {
    let rig = Rig::new("--cpu haswell");
    let printed = run(
        &rig,
        "$PMCTOP compare l2-stream --yes -- sh -c 'rdmsr 0x1a4 >> seen'; tr -d '\\n' < seen",
    );
    let (warm_up, rounds) = printed.as_bytes().split_at(1);
    assert!(
        warm_up == b"0" && rounds.len() == 20 && rounds.chunks(2).all(|round| round[0] != round[1]),
        "{printed}"
    );
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_failed_command_or_a_meddler_spoils_the_run() {
    for (command, cause) in [
        (
            "[ $(rdmsr -p 3 0x1a4) = 0 ] || exit 9",
            "failed with status 9. There is no result\nstatus 9",
        ),
        (
            "wrmsr -p 3 0x1a4 0",
            "someone else changed l2-stream on CPU 3,7. There is no result\nstatus 1",
        ),
    ] {
        let rig = Rig::new(ODD_HASWELL);
        let printed = run(
            &rig,
            &format!("$PMCTOP compare l2-stream --yes -- sh -c '{command}' 2>&1; echo status $?"),
        );
        assert_has(&printed, &["(l2-stream off) is spoiled", cause]);
        assert!(!printed.contains("CHANGE"), "{printed}");
        rig.assert_tidy();
    }
}
