//! `pmctop verify` passes where counters are true, and fails where they ignore the workload.

use std::process::Output;

use serde_json::Value;

use crate::common::{Rig, objects, pmctop, stderr, stdout};

fn report(output: &Output) -> Vec<Value> {
    objects(&stdout(output))
}

fn results<'a>(report: &'a [Value], metric: &str) -> Vec<&'a str> {
    report
        .iter()
        .filter(|line| line["metric"] == metric)
        .map(|line| line["result"].as_str().unwrap())
        .collect()
}

#[test]
fn what_a_source_cannot_count_is_not_available_and_no_failure() {
    let output = pmctop("verify Instructions --source os --format json")
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    let report = report(&output);
    assert!(!report.is_empty());
    for line in report {
        assert_eq!(
            (&line["result"], &line["measured"]),
            (&"not available".into(), &Value::Null)
        );
        assert!(
            line["reason"].as_str().unwrap().contains("os source"),
            "{line}"
        );
    }
}

#[test]
fn an_unknown_check_is_bad_usage() {
    let output = pmctop("verify instrctions").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(stderr(&output).contains("instructions"));
}

#[test]
#[ignore = "needs root, for perf_event"]
fn root_the_software_checks_pass_and_the_report_names_nobody() {
    let mut command = pmctop("verify faults clock --format json");
    let output = command
        .env("USER", "a-user-name")
        .env("HOME", "/home/a-user-name")
        .output()
        .unwrap();
    let report = report(&output);
    for metric in ["page-faults:u", "page_fault_rate", "busy"] {
        assert!(
            results(&report, metric).iter().eq(&["pass"]),
            "{metric}: {}",
            stdout(&output)
        );
    }
    assert!(
        !results(&report, "tsc").contains(&"fail"),
        "{}",
        stdout(&output)
    );
    let host = std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap();
    let mut values = report
        .iter()
        .flat_map(|line| line.as_object().unwrap().values());
    assert!(values.all(|value| value != host.trim()) && !stdout(&output).contains("a-user-name"));
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_counters_that_ignore_the_workload_fail_on_each_core_type() {
    for source in ["perf", "msr"] {
        // So slow that its steady rate cannot match the host's by chance.
        let rig = Rig::new("--cpu alderlake --cores 1 --ecores 4 --mhz 100");
        let script = format!("$PMCTOP verify instructions,random --source {source} --format json");
        let output = rig.script(&script).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{}", stderr(&output));
        let report = report(&output);
        assert_eq!(
            results(&report, "instructions:u"),
            ["fail"; 2],
            "{report:?}"
        );
        assert_eq!(
            results(&report, "branch_accuracy"),
            ["fail"; 2],
            "{report:?}"
        );
        assert_eq!(
            [&report[0]["core_type"], &report[3]["core_type"]],
            ["p", "e"]
        );
        assert!(
            report.iter().all(|line| line["measured"].is_number()),
            "{report:?}"
        );
        rig.assert_tidy();
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_prefetchers_are_switched_only_when_asked_and_go_back() {
    let rig = Rig::new("--cpu haswell --cores 2");
    for arguments in ["faults --yes", "--prefetchers"] {
        let output = rig
            .script(&format!("$PMCTOP verify {arguments} </dev/null"))
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), &rig.report()["writes"]),
            (Some(1), &0.into()),
            "{arguments}"
        );
    }
    let output = rig
        .script("$PMCTOP verify --prefetchers --yes --format json")
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    let mut controls: Vec<_> = report(&output)
        .iter()
        .map(|line| line["control"].to_string())
        .collect();
    controls.sort();
    assert_eq!(
        controls.concat(),
        r#""l1d-ip""l1d-next-line""l2-adjacent""l2-stream""#
    );
    assert_ne!(rig.report()["writes"], 0);
    rig.assert_tidy();
}
