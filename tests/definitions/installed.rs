//! Installed tables, and vendors' metrics, on small files that are written here.

use std::process::Output;

use serde_json::{Value, json};

use crate::common::{json_lines, number, pmctop, rows, stderr};

const MAP: &str =
    "GenuineIntel-6-3C,V1,/events.json,core\nGenuineIntel-6-3C,V1,/metrics.json,metrics\n";
const EVENTS: &str = r#"{"Events": [
  {"EventName": "MY.INSTRUCTIONS", "EventCode": "0xc0"},
  {"BriefDescription": "Has {braces}", "EventName": "MY.BRACES", "EventCode": "0xc5"},
  {"EventName": "cycles", "EventCode": "0xc4"}]}"#;
const METRICS: &str = r#"{"Metrics": [
  {"MetricName": "My_Share", "Category": "TMA", "Level": 1, "UnitOfMeasure": "percent", "MetricGroup": "Mine",
   "Events": [{"Name": "MY.INSTRUCTIONS", "Alias": "a"}, {"Name": "CPU_CLK_UNHALTED.THREAD_P", "Alias": "b"}],
   "Formula": "100 * ( a / ( 4 * b ) if b > = 0 else 7 )", "ResolutionLevels": "CORE, SOCKET, SYSTEM"},
  {"MetricName": "ipc", "MetricGroup": "Mine", "Formula": "42"},
  {"MetricName": "unreadable", "Formula": "3 % 2"}]}"#;

struct Config(tempfile::TempDir);

impl Config {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = folder.path().join("pmctop").join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    fn with_tables(metrics: &str, more: &[(&str, &str)]) -> Self {
        let tables = [
            ("tables/intel/mapfile.csv", MAP),
            ("tables/intel/events.json", EVENTS),
            ("tables/intel/metrics.json", metrics),
        ];
        Self::with(&[&tables, more].concat())
    }

    fn run(&self, arguments: &str) -> Output {
        let mut command = pmctop(arguments);
        command
            .env("XDG_CONFIG_HOME", self.0.path())
            .current_dir(&self.0);
        command.output().unwrap()
    }

    fn stat(&self, arguments: &str) -> Output {
        self.run(&format!(
            "stat --demo haswell -I 5 -n 1 --format json {arguments}"
        ))
    }

    fn total(&self, arguments: &str) -> Value {
        rows(&json_lines(&self.stat(arguments))[0], "machine")[0].clone()
    }
}

#[test]
fn a_metric_answers_to_each_of_its_names_and_replaces_nothing() {
    let saved_on_windows = format!("\u{feff}{}", METRICS.replace('\n', "\r\n"));
    let config = Config::with_tables(&saved_on_windows, &[]);
    for name in ["tma_my_share,ipc", "MY_SHARE,ipc", "topdownl1,ipc", "mine"] {
        let metrics = &config.total(&format!("-M {name}"))["metrics"];
        let quarter = number(&metrics["ipc"]) / 4.0;
        assert!(
            (number(&metrics["tma_my_share"]) - quarter).abs() < 1e-9,
            "{metrics}"
        );
    }
    assert_eq!(
        config.total("-M vendor.ipc,ipc")["metrics"]["vendor.ipc"],
        json!(42.0)
    );
    let events = json_lines(&config.run("list events cycles --family haswell --format json"));
    let cycles = events.iter().find(|event| event["name"] == "cycles");
    assert_eq!(cycles.unwrap()["config"], "0x3c");
}

#[test]
fn a_metric_of_a_whole_core_is_not_given_for_one_thread() {
    let frame = &json_lines(&Config::with_tables(METRICS, &[]).stat("-M my_share,ipc --by cpu"))[0];
    assert!(rows(frame, "cpu")[0]["metrics"]["tma_my_share"].is_null());
    assert!(rows(frame, "core")[0]["metrics"]["tma_my_share"].is_number());
}

#[test]
fn a_formula_that_cannot_be_read_is_refused_alone() {
    let output = Config::with_tables(METRICS, &[]).stat("-M unreadable");
    assert!(!output.status.success() && stderr(&output).contains("cannot be read"));
}

#[test]
fn only_what_a_name_needs_is_read() {
    let config = Config::with_tables("{ damaged", &[]);
    for arguments in [
        "",
        "-M ipc -e cycles",
        "-e my.instructions,my.braces",
        "-e cpu/my.instructions,cmask=1/",
    ] {
        assert!(config.stat(arguments).status.success(), "{arguments}");
    }
    assert!(stderr(&config.stat("-M tma_my_share")).contains("metrics.json:1"));
}

#[test]
fn own_definitions_may_use_the_tables_names() {
    let own = "metrics: {twice: 2 * tma_my_share * MY.INSTRUCTIONS / instructions}";
    let config = Config::with_tables(METRICS, &[("definitions/own.yaml", own)]);
    let metrics = &config.total("-M twice,tma_my_share")["metrics"];
    assert!((number(&metrics["twice"]) - 2.0 * number(&metrics["tma_my_share"])).abs() < 1e-9);
}

#[test]
fn a_recording_replays_without_the_tables() {
    let config = Config::with_tables(METRICS, &[]);
    assert!(
        config
            .run("record --demo haswell -I 5 -n 1 -M my_share -o run.pmc")
            .status
            .success()
    );
    let replay = |more: &str| {
        let frames =
            json_lines(&config.run(&format!("stat --replay run.pmc --format json {more}")));
        number(&rows(&frames[0], "machine")[0]["metrics"]["tma_my_share"])
    };
    let with_tables = replay("-M My_Share");
    std::fs::remove_dir_all(config.0.path().join("pmctop/tables")).unwrap();
    assert_eq!([replay(""), replay("-M tma_my_share")], [with_tables; 2]);
}

#[test]
fn an_unknown_name_offers_the_update_only_where_it_would_help() {
    for (arguments, near) in [
        ("-e my.instruction", "`MY.INSTRUCTIONS`"),
        ("-M tma_my_shar", "`tma_my_share`"),
    ] {
        let without = stderr(&Config::with(&[]).stat(arguments));
        assert!(without.contains("pmctop tables update"), "{without}");
        let with = stderr(&Config::with_tables(METRICS, &[]).stat(arguments));
        assert!(
            with.contains(near) && !with.contains("tables update"),
            "{with}"
        );
    }
}

#[test]
fn a_packages_tables_are_found_beside_the_program() {
    let prefix = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (bin, tables) = (
        prefix.path().join("bin"),
        prefix.path().join("share/pmctop/tables/intel"),
    );
    std::fs::create_dir_all(&bin).unwrap();
    std::fs::create_dir_all(&tables).unwrap();
    std::fs::hard_link(crate::common::PMCTOP, bin.join("pmctop.exe")).unwrap();
    std::fs::write(tables.join("mapfile.csv"), MAP).unwrap();
    std::fs::write(tables.join("metrics.json"), METRICS).unwrap();
    let mut command = crate::common::isolated(std::process::Command::new(bin.join("pmctop.exe")));
    let output = command
        .args(["tables", "--family", "haswell", "--format", "json"])
        .output();
    assert_eq!(json_lines(&output.unwrap())[0]["metrics"], 3);
}

/// The driver keeps bits 32 to 63 of `config1` for these events.
#[test]
fn a_cha_filter_goes_in_the_upper_half_in_events_and_in_metrics() {
    let table = r#"[
      {"EventName": "MISSES", "Unit": "CHA", "EventCode": "0x35", "UMask": "0x21", "Filter": "config1=0x40433"},
      {"EventName": "ANY", "Unit": "CHA", "EventCode": "0x35", "UMask": "0x21"},
      {"MetricName": "m", "MetricExpr": "cha@ANY\\,config1\\=0x40432@"}]"#;
    let config = Config::with(&[("cha.json", table)]);
    let mut catalog = pmctop_core::catalog::Catalog::for_family("skylake-sp").unwrap();
    catalog
        .load(&[config.0.path().join("pmctop/cha.json")])
        .unwrap();
    let names = catalog.names("all");
    let spec = |name: &str| {
        names
            .events()
            .find(|(known, ..)| *known == name)
            .unwrap()
            .1
            .spec
            .to_string()
    };
    assert_eq!(
        spec("MISSES"),
        "uncore_cha/event=0x35,umask=0x21,config1=0x4043300000000/"
    );
    assert_eq!(
        spec(&names.metric("m").unwrap().1.formula),
        "uncore_cha/event=0x35,umask=0x21,config1=0x4043200000000/"
    );
}
