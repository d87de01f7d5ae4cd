//! Going back in time, exporting, replaying and comparing.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use pmctop_core::catalog::Catalog;
use pmctop_core::plan::Request;
use pmctop_core::recording::Writer;
use pmctop_core::sample::Sample;
use pmctop_core::source::demo::{Scene, Simulation};
use pmctop_core::source::{Choice, Clock, Host, Live, Source};
use serde_json::Value;
use tempfile::tempdir;

use crate::common::{PMCTOP, json_lines, number, pmctop};
use crate::terminal::{Terminal, row};

fn exported(terminal: &mut Terminal) -> Value {
    terminal.press("e").wait_for("Saved pmctop-");
    serde_json::from_slice(&std::fs::read(terminal.file(".json")).unwrap()).unwrap()
}

fn ipc(frame: &Value) -> f64 {
    number(&frame["rows"][0]["metrics"]["ipc"])
}

fn shown_ipc(screen: &str) -> Option<&str> {
    screen
        .lines()
        .next()?
        .split("IPC ")
        .nth(1)?
        .split(' ')
        .next()
}

/// Records the demo's first seconds, on a clock that does not wait for them.
fn record_story(path: &Path, seconds: u32) {
    let catalog = Catalog::for_family("zen4").unwrap();
    let clock = Clock::stepped();
    let simulation = Simulation::new(&catalog, Some(64), Scene::Story, clock.clone()).unwrap();
    let mut source = Live::new(
        Arc::new(Host::simulated(simulation)),
        Arc::new(catalog),
        Choice::Auto,
    );
    let mut sample = Sample::new(source.start(&Request::default()).unwrap());
    let mut writer = Writer::new(std::fs::File::create(path).unwrap(), []).unwrap();
    for _ in 0..=seconds {
        source.sample(&mut sample).unwrap();
        writer.write(&sample).unwrap();
        // Groups of events take turns within each interval.
        for _ in 0..4 {
            clock.advance(Duration::from_millis(250));
            source.upkeep();
        }
    }
}

/// The demo's burst is 12 s into the run. It is found from a minute after. A pipe fills the history
/// as live counting does, and needs no minute for it.
#[test]
fn a_spike_of_a_minute_ago_is_found_and_exported() {
    let folder = tempdir().unwrap();
    record_story(&folder.path().join("story"), 72);
    let mut shell = Command::new("sh");
    shell.args(["-c", "cat story | \"$0\" --replay -", PMCTOP]);
    let mut terminal = Terminal::start(folder.path(), &shell, (80, 24));
    terminal.wait_for("the recording has ended");
    let screen = terminal.wait_for("─ -72 s ");
    let usual: f64 = shown_ipc(&screen).unwrap().parse().unwrap();
    let paused = terminal.press("<").wait_for("PAUSED");
    let frame = exported(&mut terminal);
    assert!(
        ipc(&frame) < 0.6 * usual && frame["simulated"] == true,
        "{} against {usual}",
        ipc(&frame)
    );
    assert_eq!(shown_ipc(&paused), Some(&*format!("{:.2}", ipc(&frame))));
    assert!(
        paused.contains(&frame["time"].as_str().unwrap()[11..19]),
        "{paused}"
    );
    for ending in [".csv", ".html", ".md"] {
        assert!(
            std::fs::read_to_string(terminal.file(ending))
                .unwrap()
                .contains("simulated"),
            "{ending}"
        );
    }
    let first = terminal.file(".json");
    std::fs::write(&first, "mine").unwrap();
    terminal.press("e").wait_for("-2.csv");
    assert_eq!(std::fs::read_to_string(first).unwrap(), "mine");
}

fn record(folder: &Path, arguments: &str) -> Vec<Value> {
    let run = |arguments: &str| pmctop(arguments).current_dir(folder).output().unwrap();
    assert!(
        run(&format!("record -o run.zst {arguments}"))
            .status
            .success()
    );
    json_lines(&run("stat --replay run.zst --format json"))
}

#[test]
fn a_long_replay_steps_through_single_intervals() {
    let folder = tempdir().unwrap();
    let frames = record(folder.path(), "--demo zen2:2 -I 1 -n 1500 -M ipc");
    let mut terminal = Terminal::pmctop(folder.path(), "--replay run.zst");
    assert!(terminal.wait_for("total").contains("simulated replay"));
    terminal
        .press(&"{".repeat(160))
        .press("}}]]]")
        .wait_for("PAUSED");
    let frame = exported(&mut terminal);
    assert_eq!(
        (&frame["time"], ipc(&frame)),
        (&frames[23]["time"], ipc(&frames[23]))
    );
    terminal.press("+").wait_for("this is a recording");
    assert!(
        Terminal::pmctop(folder.path(), "--replay run.zst -n 2")
            .end()
            .success()
    );
}

#[test]
fn saved_history_has_every_view_and_charts_mark_the_change() {
    let folder = tempdir().unwrap();
    let mut terminal = Terminal::pmctop(folder.path(), "--demo zen2:2 -I 50");
    terminal.wait_for("total");
    terminal.press("vbranches\r").wait_for("┊");
    terminal.wait_for(" Branch prediction by cpu");
    terminal.press("E").wait_for("--replay");
    let path = terminal.file(".zst");
    let mut views: Vec<_> = json_lines(
        &pmctop("stat --format json --replay")
            .arg(&path)
            .output()
            .unwrap(),
    );
    views.dedup_by_key(|frame| frame["view"].clone());
    assert_eq!(
        views.iter().map(|frame| &frame["view"]).collect::<Vec<_>>(),
        ["overview", "branches"]
    );
}

#[test]
fn quitting_waits_for_history_to_be_saved() {
    let folder = tempdir().unwrap();
    let mut terminal = Terminal::pmctop(folder.path(), "--demo zen4:256 -I 50");
    terminal.wait_for("total");
    terminal.press(" ").wait_for("PAUSED");
    let shown = exported(&mut terminal);
    assert!(terminal.press("Eq").end().success());
    let replayed = pmctop("stat --format json --replay")
        .arg(terminal.file(".zst"))
        .output()
        .unwrap();
    assert!(
        json_lines(&replayed)
            .iter()
            .any(|frame| frame["time"] == shown["time"])
    );
}

#[test]
fn a_baseline_shows_each_cell_s_change() {
    let folder = tempdir().unwrap();
    let frames = record(folder.path(), "--demo zen2:2 -I 300 -n 6 -e instructions");
    let count = |frame: &Value| number(&frame["rows"][0]["counts"]["instructions"]);
    let seconds = |frame: &Value| number(&frame["seconds"]);
    let rate = |frames: &[Value]| {
        frames.iter().map(count).sum::<f64>() / frames.iter().map(seconds).sum::<f64>()
    };
    let expect = |terminal: &mut Terminal, now: &[Value], then: &[Value]| {
        let change = 100.0 * (rate(now) / rate(then) - 1.0);
        terminal.wait(&format!("{change}%"), |screen| {
            let shown: f64 = row(screen, "total")?
                .get(1)?
                .strip_suffix('%')?
                .parse()
                .ok()?;
            ((shown - change).abs() < 0.6).then_some(())
        });
    };
    let mut terminal = Terminal::pmctop(folder.path(), "--replay run.zst --baseline run.zst");
    terminal.wait_for("against run.zst");
    expect(terminal.press("{"), &frames[..1], &frames);
    terminal.press("B").wait_for_no("against");
    expect(terminal.press("B}"), &frames[5..], &frames[..1]);
    terminal.press("[[[B").wait_for("B drops it");
    expect(terminal.press("}"), &frames[5..], &frames[..3]);
    terminal
        .press("Lnone.zst\r")
        .wait_for("cannot open none.zst");
}

#[test]
fn a_pipe_is_watched_as_it_arrives() {
    let folder = tempdir().unwrap();
    let mut shell = Command::new("sh");
    shell.args([
        "-c",
        "\"$0\" record --demo zen2:2 -I 50 -o - 2>/dev/null | \"$0\" --replay -",
        PMCTOP,
    ]);
    let mut terminal = Terminal::start(folder.path(), &shell, (80, 24));
    assert!(!terminal.wait_for("total").contains("has ended"));
    terminal.press("+").wait_for("this is a recording");
    assert!(terminal.press("q").end().success());
}

#[test]
fn each_file_of_a_snapshot_names_a_changed_control() {
    let folder = tempdir().unwrap();
    let mut terminal = Terminal::pmctop(folder.path(), "--demo haswell -I 50");
    terminal.wait_for("total");
    terminal.press("cu\r\rchange").wait_for("› change");
    // The panel takes a quicker Enter for part of a paste.
    std::thread::sleep(Duration::from_millis(100));
    terminal.press("\r").wait_for("before →");
    exported(&mut terminal);
    for ending in [".csv", ".json", ".html", ".md"] {
        let text = std::fs::read_to_string(terminal.file(ending)).unwrap();
        assert!(text.contains("l2-stream"), "{ending}: {text}");
    }
}
