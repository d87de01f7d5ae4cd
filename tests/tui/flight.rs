//! A flight recorder's folder in the monitor, and the machine's history beside processes.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use pmctop_core::catalog::Catalog;
use pmctop_core::plan::{Request, Selection};
use pmctop_core::recording::{FolderWriter, Limits};
use pmctop_core::sample::Sample;
use pmctop_core::source::demo::{Scene, Simulation};
use pmctop_core::source::{Choice, Clock, Host, Live, Source, WithTasks};
use pmctop_core::tasks::{Task, TaskKind};
use pmctop_core::trigger::{Condition, Triggered};
use tempfile::tempdir;

use crate::common::{PMCTOP, json_lines, pmctop, rows};
use crate::terminal::{ESC, Terminal};

/// A minute from 08:00:00 UTC. The intervals that end at 08:00:21 and 08:00:42 last two seconds, and so fire.
/// `logship` is first seen in the second of them.
fn record_a_minute(folder: &Path) {
    let catalog = Arc::new(Catalog::for_family("zen2").unwrap());
    let clock = Clock::stepped();
    let simulation = Simulation::new(&catalog, Some(8), Scene::Story, clock.clone()).unwrap();
    let host = Arc::new(Host::simulated(simulation));
    let live = move || Live::new(host.clone(), catalog.clone(), Choice::Auto);
    let both = Box::new(WithTasks::new(live(), live(), TaskKind::Process));
    let mut request = Request {
        selection: Selection {
            metrics: vec!["busy".to_owned(), "ipc".to_owned()],
            ..Selection::default()
        },
        ..Request::default()
    };
    let when = [Condition::parse("seconds > 1.5 and ipc > 0").unwrap()];
    let mut source =
        Triggered::new(both, Box::new(live), clock.clone(), &when, &mut request).unwrap();
    let mut sample = Sample::new(source.start(&request).unwrap());
    source.settle();
    let limits = Limits {
        retain: Some(Duration::from_secs(160)),
        max_bytes: None,
        interval: Duration::from_secs(1),
    };
    let mut writer = FolderWriter::open(folder, limits).unwrap();
    for second in 0..=60 {
        if ![20, 41].contains(&second) {
            source.sample(&mut sample).unwrap();
            let mut sample = sample.clone();
            let wall = |second: i64| (1_800_000_000 + second) * 1_000_000_000;
            sample.unix_nanos = wall(second);
            for other in &mut sample.beside {
                other.unix_nanos = wall(second);
            }
            if second < 42 {
                let slots = Arc::make_mut(&mut sample.beside[0].tasks.slots);
                let is_logship = |task: &mut Task| task.name == "logship";
                slots
                    .iter_mut()
                    .for_each(|slot| drop(slot.take_if(is_logship)));
            }
            for trigger in Arc::make_mut(&mut sample.triggers) {
                trigger.unix_nanos = wall(21 * trigger.number as i64);
            }
            writer.write(&sample).unwrap();
        }
        clock.advance(Duration::from_secs(1));
    }
    writer.finish(None).unwrap();
}

/// From a trigger to its processes and functions, and back to the machine at a typed time.
fn find_the_stall(terminal: &mut Terminal) {
    terminal.press("@08:00:05Z\r").wait_for("PAUSED 08:00:06");
    terminal
        .press(")")
        .wait_for("Trigger at 08:00:21 UTC: seconds > 1.5");
    terminal.wait_for("PAUSED 08:00:21");
    terminal.wait_for("! seconds > 1.5");
    terminal.wait_for("─ IPC total");
    terminal.press(")").wait_for("PAUSED 08:00:42");
    terminal.press(")").wait_for("No later trigger");
    terminal.press("P").wait_for("give --with cgroup");
    terminal.press("p").wait_for("─ IPC search 4121");
    terminal.wait_for("Busy only since this interval: logship.");
    terminal.wait_for("PAUSED 08:00:42");
    terminal.press("\r").wait_for("│ lookup");
    terminal.wait_for("PAUSED 08:00:43");
    terminal.press("(").wait_for("PAUSED 08:00:22");
    terminal.wait_for("│ lookup");
    terminal.press(ESC).wait_for("by process");
    terminal.press(ESC).wait_for("by cpu");
    terminal.wait_for("PAUSED 08:00:22");
    terminal.press("@-2s\r").wait_for("PAUSED 08:00:59");
    terminal.press("f").wait_for("these are the nearest");
    terminal.wait_for("│ lookup");
    terminal
        .press(ESC)
        .press("@soon\r")
        .wait_for("write a time as in");
    terminal
        .press("\x15+1h\r")
        .wait_for("Nothing was counted at +1h");
}

#[test]
fn a_folder_and_a_broken_pipe_lead_from_a_trigger_to_its_process_and_function() {
    let folder = tempdir().unwrap();
    record_a_minute(&folder.path().join("flight"));
    let mut terminal = Terminal::pmctop(folder.path(), "--replay flight");
    terminal.wait_for("( ) trigger");
    find_the_stall(&mut terminal);

    // The pipe lacks the end of its last line.
    let mut shell = Command::new("sh");
    let line = "\"$0\" record --replay flight -o - 2>/dev/null | head -c -3 | \"$0\" --replay -";
    shell.args(["-c", line, PMCTOP]);
    let mut terminal = Terminal::start(folder.path(), &shell, (80, 30));
    terminal.wait_for("stdin was cut short");
    find_the_stall(&mut terminal);
}

#[test]
fn the_machine_s_history_has_no_gap_while_processes_are_shown() {
    let folder = tempdir().unwrap();
    let mut terminal = Terminal::pmctop(folder.path(), "--demo zen2:8 -I 50");
    terminal.wait_for("total");
    terminal.press("p").wait_for("by process");
    terminal.press("f").wait_for("│ lookup");
    terminal.press(ESC).wait_for("by process");
    terminal.press(ESC).wait_for("by cpu");
    terminal.press("E").wait_for("--replay");
    let replay = |options: &str| {
        let mut replay = pmctop(&format!("stat {options} --format json --replay"));
        json_lines(&replay.arg(terminal.file(".zst")).output().unwrap())
    };
    // A new plan would end the one long interval, and start another.
    let machine = replay("-I 1h");
    assert_eq!(machine.len(), 1);
    assert_eq!(rows(&machine[0], "cpu").len(), 8);
    for level in ["process", "function"] {
        assert!(!rows(&replay(&format!("--by {level}"))[0], level).is_empty());
    }
}
