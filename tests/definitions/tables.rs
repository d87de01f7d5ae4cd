//! Vendors' tables as people save them. The expected configs are worked out from the select layouts.

use serde_json::{Value, json};

use crate::common::{json_lines, pmctop, stderr};
use crate::with_file;

/// Each loaded event's name, unit, config and config1.
fn loaded(output: &std::process::Output) -> Value {
    let events = json_lines(output)
        .into_iter()
        .filter(|event| !event["from"].as_str().unwrap().starts_with("metrics/"));
    events
        .map(|event| {
            json!([
                event["name"],
                event["pmu"],
                event["config"],
                event["config1"]
            ])
        })
        .collect()
}

const LIST: &str = "list events --family haswell --load {} --format json";

#[test]
fn a_csv_gives_the_same_events_however_it_was_saved() {
    let clean = "my.stalls,0x65306a3\nmy.latency,0x1cd,3\nmy.faults,2,0,1\n";
    let expected = json!([
        ["my.stalls", "cpu", "0x60006a3", null],
        ["my.latency", "cpu", "0x1cd", "0x3"],
        ["my.faults", "software", "0x2", null]
    ]);
    for text in [
        clean.to_owned(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("sep=;\n{}", clean.replace(',', ";")),
        clean.replace(',', "\t").replace("\t3\n", "\t3.0\n"),
        clean.replace(',', " , ").replace("0x", "0X"),
        format!("My events,,,\n,,,\nName,Config,Config1,Type\n{clean},,,\n\n"),
        "type,config,name,config1\n,0x65306a3,\"my.stalls\",\n4,0x1cd,my.latency,3\n1,2,my.faults,\n"
            .to_owned(),
    ] {
        assert_eq!(loaded(&with_file("mine.csv", &text, LIST)), expected, "{text}");
    }
}

#[test]
fn a_bad_row_is_never_skipped() {
    for (name, text, words) in [
        ("a.csv", "first,0xZZ\n", "a.csv:1"),
        ("a.csv", "first,c0\nsecond,0x1\n", "write hexadecimal"),
        ("a.csv", "first,0x1\nsecond,1.2E+10\n", "a.csv:2"),
        ("a.csv", "first,0x1\nsecond\n", "no config"),
        ("a.csv", "first,0x1\nFirst,0x2\n", "twice"),
        ("a.csv", "only a title\n", "no events"),
        (
            "a.json",
            r#"[{"EventName": "x", "EventCode": "0x1", "UMsk": "0x2"}]"#,
            "did you mean `UMask`",
        ),
        (
            "a.json",
            r#"[{"EventName": "x", "EventCode": "0x1", "EventCode": "0x2"}]"#,
            "twice",
        ),
        (
            "a.json",
            "[\n{\"EventName\": \"x\", \"EventCode\": \"0x1\",\n\"UMask\": \"0x10000\"}]",
            "a.json:3",
        ),
        ("a.json", "[\n{\"EventName\": }]", "a.json:2"),
    ] {
        let output = with_file(name, text, "check {}");
        assert!(
            output.status.code() == Some(1) && stderr(&output).contains(words),
            "{text}: {}",
            stderr(&output)
        );
    }
}

const INTEL: &str = r#"{"Header": {}, "Events": [
  {"EventName": "MY.STALLS", "EventCode": "0xA3", "UMask": "0x04", "CounterMask": "4", "Invert": "1", "EdgeDetect": "0", "MSRIndex": "0"},
  {"EventName": "MY.OFFCORE", "EventCode": "0xB7, 0xBB", "UMask": "0x01", "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0x10001"},
  {"EventName": "MY.TURBO", "EventCode": "0x01", "MSRIndex": "0x1a0", "MSRValue": "0x4000000000"},
  {"EventName": "MY.SLICE", "Unit": "CBO", "EventCode": "0x34", "UMask": "0x8f", "Filter": "null"}]}"#;

#[test]
fn intel_json_gives_configs_and_filters() {
    let expected = json!([
        ["MY.STALLS", "cpu", "0x48004a3", null],
        ["MY.OFFCORE", "cpu", "0x1b7", "0x10001"],
        ["MY.TURBO", "cpu", "0x1", "0x4000000000"],
        ["MY.SLICE", "uncore_cbox", "0x8f34", null]
    ]);
    assert_eq!(
        loaded(&with_file("mine.json", format!("\u{feff}{INTEL}"), LIST)),
        expected
    );
}

#[test]
fn what_would_count_something_else_is_refused() {
    for (file, family, event, words) in [
        ("mine.json", "haswell", "my.turbo", "register 0x1a0"),
        (
            "skylake_core.json",
            "haswell",
            "my.stalls",
            "this CPU is haswell",
        ),
        ("mine.json", "alderlake", "my.stalls", "core type"),
    ] {
        let output = with_file(
            file,
            INTEL,
            &format!("stat --demo {family} --load {{}} -e {event} -I 5 -n 1"),
        );
        assert!(
            output.status.code() == Some(1) && stderr(&output).contains(words),
            "{file}: {}",
            stderr(&output)
        );
    }
    assert!(
        with_file(
            "haswell_core.json",
            INTEL,
            "stat --demo haswell --load {} -e my.stalls,my.offcore -I 5 -n 1"
        )
        .status
        .success()
    );
}

#[test]
fn a_tree_gives_each_cpu_its_own_tables() {
    let tree = tempfile::tempdir().unwrap();
    let event = |code: &str| {
        format!(
            r#"[{{"EventName": "mine", "EventCode": "{code}"}}, {{"MetricName": "m", "MetricExpr": "1"}}]"#
        )
    };
    let map = "Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name
AuthenticAMD-23-([12][0-9A-F]|[0-9A-F]),v2,old,core
AuthenticAMD-23-[[:xdigit:]]+,v1,new,core
GenuineIntel-6-97,V1,/small.json,hybridcore,0x20,0x000001,Atom
GenuineIntel-6-97,V1,/big.json,hybridcore,0x40,0x000001,Core
";
    for (path, text) in [
        ("mapfile.csv", map.to_owned()),
        ("old/a.json", event("0x11")),
        ("new/a.json", event("0x1c7")),
        ("small.json", event("0x71")),
        ("big.json", event("0x9c")),
    ] {
        std::fs::create_dir_all(tree.path().join(path).parent().unwrap()).unwrap();
        std::fs::write(tree.path().join(path), text).unwrap();
    }
    for (family, expected) in [
        ("zen1", json!([["mine", "cpu", "0x11", null]])),
        ("zen2", json!([["mine", "cpu", "0x1000000c7", null]])),
        (
            "alderlake",
            json!([
                ["mine", "cpu_core", "0x9c", null],
                ["mine", "cpu_atom", "0x71", null]
            ]),
        ),
        ("haswell", json!([])),
    ] {
        let output = pmctop(&format!(
            "list events --family {family} --format json --load"
        ))
        .arg(tree.path())
        .output()
        .unwrap();
        assert_eq!(loaded(&output), expected, "{family}");
    }
}

#[test]
fn an_unknown_name_gets_near_ones_and_where_to_look() {
    let output = pmctop("stat --demo zen2 -e ex_ret_brn_mis")
        .output()
        .unwrap();
    let message = stderr(&output);
    assert!(
        output.status.code() == Some(2)
            && message.contains("`ex_ret_brn_misp`")
            && message.contains("pmu-events"),
        "{message}"
    );
}

#[test]
fn check_says_when_it_found_nothing_to_check() {
    let output = with_file(
        "mapfile.csv",
        "GenuineIntel-6-FFF,V1,/none.json,core\n",
        "check {}",
    );
    assert!(
        output.status.success() && stderr(&output).contains("no file was checked"),
        "{}",
        stderr(&output)
    );
    assert_eq!(stderr(&with_file("a.csv", "first,0x1\n", "check {}")), "");
}
