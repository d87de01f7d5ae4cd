//! `record`, and `--replay` in `stat` and `info`.

use std::io::Read;
use std::path::Path;
use std::process::{Output, Stdio};
use std::time::Duration;

use pmctop_core::recording::Recording;
use serde_json::json;

use crate::common::{Rig, assert_close, json_lines, number, pmctop, rows, stderr, stdout};

pub fn eventually<T>(attempt: impl Fn() -> Option<T>) -> Option<T> {
    (0..300).find_map(|_| {
        attempt().or_else(|| {
            std::thread::sleep(Duration::from_millis(250));
            None
        })
    })
}

pub fn run_in(folder: &Path, arguments: &str) -> Output {
    pmctop(arguments).current_dir(folder).output().unwrap()
}

#[track_caller]
pub fn assert_fails(output: &Output, status: i32, why: &str) {
    assert!(
        output.status.code() == Some(status) && stderr(output).contains(why),
        "{output:?}"
    );
}

#[test]
fn a_count_of_both_modes_is_not_replayed_as_one_of_the_kernel() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| run_in(folder.path(), arguments);
    assert!(
        run("record -o a.pmc --demo zen2:2 -e cycles,{instructions}:u -I 10 -n 1")
            .status
            .success()
    );
    for events in ["cycles:k", "{cycles}:k", "{instructions}:k"] {
        assert_fails(
            &run(&format!("stat --replay a.pmc -e {events}")),
            1,
            "not all of the events were recorded",
        );
    }
    let frame = &json_lines(&run(
        "stat --replay a.pmc -e cycles,{instructions}:u --format json",
    ))[0];
    assert!(
        ["cycles", "instructions"]
            .iter()
            .all(|name| frame["rows"][0]["counts"][name].is_u64()),
        "{frame}"
    );
}

#[test]
fn a_recording_replays_through_stat_and_info() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| run_in(folder.path(), arguments);
    assert!(
        stderr(&run(
            "record -o a.pmc --demo zen2:8 --view branches -I 20 -n 6"
        ))
        .contains("wrote 6 intervals")
    );

    let frames = json_lines(&run("stat --replay a.pmc --format json"));
    assert_eq!((frames.len(), rows(&frames[0], "cpu").len()), (6, 8));
    assert_eq!(
        (&frames[0]["view"], &frames[0]["simulated"]),
        (&json!("branches"), &json!(true))
    );
    assert_eq!(
        json_lines(&run("stat --replay a.pmc --format json -n 2")),
        frames[..2]
    );

    let seconds: f64 = frames.iter().map(|frame| number(&frame["seconds"])).sum();
    let whole = json_lines(&run("stat --replay a.pmc --format json -I 1h --by machine"));
    assert_eq!(
        (whole.len(), whole[0]["rows"].as_array().unwrap().len()),
        (1, 1)
    );
    assert_close(
        number(&whole[0]["seconds"]),
        seconds,
        1e-9,
        "one long interval",
    );

    let info = json_lines(&run("info --replay a.pmc --format json")).remove(0);
    assert_eq!(
        (&info["family"], &info["cpus"], &info["samples"]),
        (&json!("zen2"), &json!(8), &json!(7))
    );
    assert_close(number(&info["seconds"]), seconds, 1e-9, "its length");
    assert!(
        stdout(&run("stat --replay a.pmc --format html"))
            .trim_end()
            .ends_with("</html>")
    );
    assert!(stdout(&run("stat --replay a.pmc --format markdown")).contains("| CPU 7"));

    assert_fails(
        &run("stat --replay a.pmc --view power"),
        1,
        "not all of the events were recorded",
    );
    assert_fails(&run("stat --replay a.pmc -C 1"), 2, "give -C");
    assert_fails(&run("stat --replay a.pmc -- true"), 2, "takes no command");
    assert_fails(&run("stat --replay none.pmc"), 1, "cannot open none.pmc");
}

#[test]
fn a_recording_holds_its_definitions_and_takes_new_ones() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| run_in(folder.path(), arguments);
    let save = |name, text| std::fs::write(folder.path().join(name), text).unwrap();
    save(
        "old.yaml",
        "events: {divides: cpu/event=0xd4/}\nterms: {kilo: instructions / 1000}\nmetrics: {pki: divides / kilo, ipc: 2 * instructions / cycles}\nviews: {mine: {metrics: [ipc, pki]}}",
    );
    save(
        "new.yaml",
        "metrics: {half: pki / 2 + ipc, cpi: cycles / instructions, per_cycle: divides / cycles}",
    );
    save("ipc.yaml", "metrics: {ipc: 3 * instructions / cycles}");
    assert!(
        run("record -o a.pmc --demo zen2:2 --load old.yaml --view mine -e r00c2 -I 20 -n 1")
            .status
            .success()
    );

    let total = |options| {
        json_lines(&run(&format!(
            "stat --replay a.pmc --format json {options}"
        )))[0]["rows"][0]
            .clone()
    };
    let recorded = total("");
    let [divides, instructions, cycles] =
        ["divides", "instructions", "cycles"].map(|name| number(&recorded["counts"][name]));
    let (pki, ipc) = (1000.0 * divides / instructions, instructions / cycles);
    assert!(pki > 0.0);
    for (options, name, expected) in [
        ("", "ipc", 2.0 * ipc),
        ("-M ipc", "ipc", 2.0 * ipc),
        ("--view mine", "pki", pki),
        ("--load new.yaml -M half", "half", pki / 2.0 + 2.0 * ipc),
        ("--load new.yaml -M cpi", "cpi", 1.0 / ipc),
        (
            "--load new.yaml -M per_cycle",
            "per_cycle",
            divides / cycles,
        ),
        ("--load ipc.yaml", "ipc", 3.0 * ipc),
    ] {
        assert_close(
            number(&total(options)["metrics"][name]),
            expected,
            1e-9,
            options,
        );
    }
    let counts = &total("-e divides,r00c2,cpu/event=0xc2,name=same/")["counts"];
    let branches = &recorded["counts"]["r00c2"];
    assert_eq!(
        *counts,
        json!({"divides": divides as u64, "r00c2": branches, "same": branches})
    );
}

#[test]
fn no_file_is_overwritten_unasked() {
    let folder = tempfile::tempdir().unwrap();
    let (run, path) = (
        |arguments: &str| run_in(folder.path(), arguments),
        folder.path().join("a.pmc"),
    );
    std::fs::write(&path, "precious").unwrap();
    assert_fails(&run("record -o a.pmc --demo -n 1"), 1, "--force");
    assert_fails(&run("record -o a.pmc --demo -- touch ran"), 1, "--force");
    assert_fails(
        &run("record -o a.pmc --force --demo --view nothing"),
        2,
        "unknown view",
    );
    assert!(std::fs::read(&path).unwrap() == b"precious" && !folder.path().join("ran").exists());

    assert!(
        run("record -o a.pmc --force --demo zen2:2 -n 1 -I 5")
            .status
            .success()
    );
    assert_fails(&run("stat --replay a.pmc -o ./a.pmc"), 2, "would overwrite");
    assert_fails(&run("info --replay a.pmc -o ./a.pmc"), 2, "would overwrite");
    assert_eq!(Recording::open(&path).unwrap().len(), 2);
}

#[test]
fn a_killed_recorder_leaves_every_sample() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.pmc");
    let mut recorder = pmctop("record --demo zen2:4 -I 2 -o")
        .arg(&path)
        .spawn()
        .unwrap();
    let seen = eventually(|| {
        Recording::open(&path)
            .ok()
            .map(|recording| recording.len())
            .filter(|&samples| samples > 20)
    });
    recorder.kill().and_then(|()| recorder.wait()).unwrap();
    assert!(
        json_lines(&run_in(folder.path(), "stat --replay a.pmc --format json")).len() as u64
            >= seen.unwrap() - 1
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_the_interval_under_way() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.pmc");
    let recorder = pmctop("record --demo zen2:2 -I 1h -o")
        .arg(&path)
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let has_begun = eventually(|| {
        Recording::open(&path)
            .ok()
            .filter(|recording| !recording.is_empty())
    })
    .is_some();
    crate::common::signal("INT", recorder.id());
    assert!(recorder.wait_with_output().unwrap().status.success() && has_begun);
    assert_eq!(Recording::open(&path).unwrap().len(), 2);
}

#[test]
fn a_closed_pipe_ends_the_recorder_quietly() {
    let mut command = pmctop("record --demo zen2:4 -I 2 -o -");
    let mut recorder = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut bytes = [0; 20_000];
    recorder
        .stdout
        .take()
        .unwrap()
        .read_exact(&mut bytes)
        .unwrap();
    let output = recorder.wait_with_output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
    assert!(crate::made::open(&bytes).unwrap().len() > 2);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    assert_fails(
        &pmctop("record --demo zen2:2 --force -o /dev/full")
            .output()
            .unwrap(),
        1,
        "No space left",
    );
}

#[cfg(unix)]
#[test]
fn a_command_is_recorded_from_start_to_end_and_gives_its_status() {
    let folder = tempfile::tempdir().unwrap();
    assert_fails(
        &run_in(folder.path(), "record -o a.pmc --demo zen2:2 -- ./nothing"),
        127,
        "cannot run",
    );
    let mut command = pmctop("record -o a.pmc --demo zen2:2 -I 1h -- sh -c");
    let output = command
        .arg("sleep 0.1; echo out; exit 7")
        .current_dir(&folder)
        .output()
        .unwrap();
    assert_eq!(
        (output.status.code(), &*stdout(&output)),
        (Some(7), "out\n")
    );
    let frames = json_lines(&run_in(folder.path(), "stat --replay a.pmc --format json"));
    assert!(
        frames.len() == 1 && number(&frames[0]["seconds"]) >= 0.1,
        "{frames:?}"
    );
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_recordings_replay_off_the_machine_with_its_true_rates() {
    for source in ["perf", "msr"] {
        let rig = Rig::new("--cpu haswell");
        let script = format!("exec $PMCTOP record -o a.pmc --source {source} -e r00c4 -I 200 -n 4");
        assert!(rig.script(&script).status().unwrap().success());
        rig.assert_tidy();
        let frames = json_lines(
            &pmctop("stat --format json -I 1h --replay")
                .arg(rig.path("a.pmc"))
                .output()
                .unwrap(),
        );
        let rate = number(&frames[0]["rows"][0]["counts"]["r00c4"]) / number(&frames[0]["seconds"]);
        assert_close(
            rate,
            rig.rates("cpu", "0xc4").iter().map(|(_, rate)| rate).sum(),
            0.1,
            source,
        );
    }
}
