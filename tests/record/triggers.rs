//! `record --when`, on the simulated machine.

use serde_json::json;

use crate::common::{json_lines, pmctop, rows, stderr};

#[test]
fn a_trigger_is_told_marked_listed_and_has_functions_in_every_run_of_a_folder() {
    let scratch = tempfile::tempdir().unwrap();
    let run = |line: &str| pmctop(line).current_dir(scratch.path()).output().unwrap();
    let record = "record --demo zen2:4 -o f --retain 1h -I 20 -n 4 --with process";
    for _ in 0..2 {
        let output = run(&format!(
            "{record} --when ipc>0 --when ipc>99 --when page_faults<0"
        ));
        let said = stderr(&output);
        assert!(output.status.success(), "{said}");
        assert_eq!(said.matches("trigger at").count(), 1, "{said}");
        assert!(said.contains(": ipc>0 (ipc is "), "{said}");
    }
    let info = &json_lines(&run("info --replay f --format json"))[0];
    assert_eq!(info["triggers"].as_array().unwrap().len(), 2, "{info}");
    assert_eq!(info["view"], "overview");
    for level in ["cpu", "process"] {
        let frames = json_lines(&run(&format!("stat --replay f --by {level} --format json")));
        let marked = frames
            .iter()
            .map(|frame| frame["triggers"] == json!(["ipc>0"]));
        assert!(marked.eq([true, false, false, false].repeat(2)));
    }
    let joined = json_lines(&run("stat --replay f -I 1h --format json"));
    assert!(
        joined
            .iter()
            .all(|frame| frame["triggers"] == json!(["ipc>0"]))
    );
    let frames = json_lines(&run("stat --replay f --by function --format json"));
    assert_eq!(frames.len(), 6);
    // After a late sample, the next interval may be too short to have a hit.
    for run in frames.chunks(3) {
        assert!(run.iter().any(|frame| !rows(frame, "function").is_empty()));
    }
}

#[test]
fn wrong_options_are_refused_before_a_folder_is_made() {
    let scratch = tempfile::tempdir().unwrap();
    for (options, why) in [
        ("--retain 1h --when ipcc<1", "ipc"),
        ("--retain 1h --when ipc<", "--when"),
        ("--retain 24", "with its unit"),
        ("--max-size 500", "at least 64K"),
        ("--retain 1h --with process --by cgroup", "whole CPUs"),
    ] {
        let mut command = pmctop(&format!("record --demo zen2:2 -n 1 -o f {options}"));
        let output = command.current_dir(scratch.path()).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{options}");
        assert!(stderr(&output).contains(why), "{}", stderr(&output));
        assert!(!scratch.path().join("f").exists());
    }
}
