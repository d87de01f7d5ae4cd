//! The monitor's guarded panel, in a pseudo-terminal.

use std::time::Duration;

use crate::common::Rig;
use crate::terminal::{DOWN, ESC, Terminal};
use crate::{ODD_HASWELL, assert_has};

const MONITOR: &str = "$PMCTOP -I 200";

fn start(rig: &Rig, script: &str) -> Terminal {
    let mut terminal = Terminal::start(&rig.path(""), &rig.script(script), (100, 30));
    terminal.wait_for("total");
    terminal
}

/// Types a word as a hand does.
fn type_word(terminal: &mut Terminal, word: &str) {
    terminal.wait_for(&format!("Type {word} and Enter"));
    terminal.press(word).wait_for(&format!("› {word}"));
    // The panel takes a quicker Enter for part of a paste.
    std::thread::sleep(Duration::from_millis(100));
    terminal.press("\r");
}

/// Turns off the first control, which is `l2-stream`.
fn turn_off(terminal: &mut Terminal, cpus: &str) {
    terminal.press(&format!("cu\r{cpus}\r"));
    type_word(terminal, "change");
    terminal.wait_for("CHANGED (R restores): l2-stream=off");
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_no_key_held_key_or_paste_changes_hardware() {
    let rig = Rig::new(ODD_HASWELL);
    let mut terminal = start(&rig, MONITOR);
    assert_has(
        &terminal.press("c").wait_for("Controls: locked"),
        &["mixed (off on CPU 0,4; on on CPU 1-3,5-7)"],
    );
    let held_keys: String = (' '..='~')
        .chain(['\r'])
        .filter(|key| !"qu".contains(*key))
        .map(|key| key.to_string().repeat(8))
        .collect();
    terminal
        .press(&held_keys)
        .press("\x1b[200~u\r\rchange\r\x1b[201~")
        .press(&"k".repeat(9))
        .press("uuuu");
    terminal.wait_for("Enter picks CPUs");
    terminal.press(&"\r".repeat(50)).wait_for("Type change");
    terminal
        .press(&held_keys)
        .press("\x1b[200~change\r\x1b[201~")
        .wait_for("A paste does not count");
    // A terminal that does not bracket its pastes.
    terminal
        .press("\rchange\r\r")
        .wait_for("as quick as a paste");
    terminal.press("\x03").end();
    assert_eq!(rig.report()["writes"], 0);
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_change_is_shown_marked_measured_and_restored_by_one_key() {
    let rig = Rig::new("--cpu haswell");
    let mut terminal = start(&rig, MONITOR);
    let review = terminal.press("cu\r1\r").wait_for("Type change");
    assert_has(
        &review,
        &[
            "CPU 1,5: register 0x1a4 bit 0: 0x0 -> 0x1 (on -> off)",
            "CPU 5 too: sibling threads",
        ],
    );
    terminal.press(ESC).press(ESC).wait_for_no("Controls:");
    turn_off(&mut terminal, "");
    terminal.wait_for("┊");
    terminal.wait(
        "the 10% of IPC that the rig gives the L2 streamer",
        |screen| {
            let figure = screen.split_once("before →")?.1.split_once("IPC ")?.1;
            figure
                .split_once('(')?
                .1
                .split_once('%')?
                .0
                .parse()
                .ok()
                .filter(|percent: &f64| (percent + 10.0).abs() < 1.0)
        },
    );
    assert_has(&terminal.press("?").wait_for("Help"), &["CHANGED"]);
    assert_has(
        &terminal.press(ESC).press("c").wait_for("Controls: locked"),
        &["l2-stream is off"],
    );
    terminal.press("R").wait_for("l2-stream is on");
    terminal.wait_for_no("CHANGED");
    assert!(terminal.press("q").end().success());
    rig.assert_tidy();
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_the_panel_follows_the_hardware_and_the_banner_other_pmctops() {
    let rig = Rig::new("--cpu haswell");
    let meddler = "read < go; wrmsr -p 2 0x1a4 1; read < go; $PMCTOP controls set boost=off --keep --yes 2> /dev/null";
    let mut terminal = start(&rig, &format!("mkfifo go; ({meddler}) & {MONITOR}"));
    terminal.press(" c").wait_for("l2-stream is on");
    for shown in [
        "off on CPU 2,6",
        "CHANGED (kept, or by another pmctop): boost=off",
    ] {
        std::fs::write(rig.path("go"), "\n").unwrap();
        terminal.wait_for(shown);
    }
    terminal.press("R").wait_for("has changed no control");
    terminal.press("q").end();
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_quitting_restores_unless_the_user_keeps() {
    let rig = Rig::new(ODD_HASWELL);
    let mut terminal = start(&rig, MONITOR);
    turn_off(&mut terminal, "");
    terminal.press("q").end();
    rig.assert_tidy();

    let mut terminal = start(
        &rig,
        &format!("{MONITOR}; rdmsr -a 0x1a4 | xargs; $PMCTOP controls restore"),
    );
    turn_off(&mut terminal, "1");
    type_word(terminal.press("cuK"), "keep");
    terminal.end();
    assert_has(
        &terminal.text(),
        &["kept l2-stream=off on CPU 1,5", "1 7 c 0 1 7 c 0"],
    );
    rig.assert_tidy();
}

/// `script` holds an inner terminal, which closes when it is killed, as that of a dropped connection does.
#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_closed_terminal_restores_controls_and_counters() {
    let rig = Rig::new(ODD_HASWELL);
    // With SIGHUP ignored, as under nohup, only the dead terminal itself tells the monitor.
    for preamble in ["", "trap '' HUP;"] {
        let script = format!(
            r#"rm -f errors; mkfifo errors; cat errors & export MONITOR="{preamble} exec {MONITOR} --source msr 2> errors"
               sh -c 'echo $$ > holder; exec script -qc "$MONITOR" /dev/null'; wait; echo ENDED"#
        );
        let mut terminal = start(&rig, &script);
        turn_off(&mut terminal, "");
        let holder = std::fs::read_to_string(rig.path("holder")).unwrap();
        crate::common::signal("KILL", holder.trim());
        terminal.wait_for("ENDED");
        while terminal.read(Duration::from_secs(1)) {}
        rig.assert_tidy();
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_signal_restores_while_the_terminal_does_not_read() {
    let rig = Rig::new(ODD_HASWELL);
    let script = format!(
        r#"flow() {{ python3 -c "import termios; termios.tcflow(1, termios.$1)"; }}
           mkfifo go; (read < go; flow TCOOFF; kill $(cat pid)) &
           sh -c 'echo $$ > pid; exec {MONITOR}'; status=$?; flow TCOON; echo ENDED $status"#
    );
    let mut terminal = start(&rig, &script);
    turn_off(&mut terminal, "");
    std::fs::write(rig.path("go"), "\n").unwrap();
    terminal.wait_for("ENDED 0");
    while terminal.read(Duration::from_secs(1)) {}
    rig.assert_tidy();
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_under_lockdown_the_panel_says_so_and_stays_locked() {
    let rig = Rig::new("--cpu haswell --fault lockdown");
    let mut terminal = start(&rig, MONITOR);
    assert_has(
        &terminal
            .press("c")
            .wait_for("Nothing can be changed: kernel lockdown"),
        &["l2-stream is on"],
    );
    terminal.press("u\r\r").press(DOWN);
    assert_has(
        &terminal.wait_for("l2-adjacent is on"),
        &["Controls: locked"],
    );
    terminal.press("q").end();
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_the_prompt_takes_only_the_word() {
    for (answer, status) in [("y\r", "status 1"), ("change\r", "status 0")] {
        let rig = Rig::new("--cpu haswell");
        let script = rig.script("$PMCTOP controls set l2-stream=off -- true; echo status $?");
        let mut terminal = Terminal::start(&rig.path(""), &script, (100, 30));
        assert_has(
            &terminal.wait_for("type `change`"),
            &["register 0x1a4 bit 0: 0x0 -> 0x1"],
        );
        terminal.press(answer).wait_for(status);
        terminal.end();
        assert_eq!(rig.report()["writes"] == 0, answer == "y\r");
        rig.assert_tidy();
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_replay_says_which_controls_were_changed() {
    let rig = Rig::new("--cpu haswell");
    crate::run(
        &rig,
        "$PMCTOP controls set boost=off --yes -- $PMCTOP record -I 100 -n 3 -o run.zst",
    );
    let mut terminal = Terminal::pmctop(&rig.path(""), "--replay run.zst");
    terminal.wait_for("Recorded with boost=off on CPU 0-7");
    terminal.press("c").wait_for("needs a live machine");
    terminal.press("q").end();
}

#[test]
fn an_undocumented_control_takes_a_second_word() {
    let folder = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::pmctop(folder.path(), "--demo zen2 -I 100");
    terminal.wait_for("total");
    assert_has(
        &terminal.press("cu\r\r").wait_for("UNDOCUMENTED"),
        &["simulated"],
    );
    type_word(&mut terminal, "undocumented");
    assert!(!terminal.wait_for("Type change").contains("CHANGED"));
    type_word(&mut terminal, "change");
    assert_has(
        &terminal.wait_for("before →"),
        &["CHANGED (R restores): l2-stream=off on CPU 0-15", "┊"],
    );
    terminal.press("R").wait_for_no("CHANGED");
    assert!(terminal.press("q").end().success());
}

#[test]
fn every_file_of_a_snapshot_names_a_change_that_was_just_made() {
    let folder = tempfile::tempdir().unwrap();
    let monitor = crate::common::pmctop("--demo haswell");
    let mut terminal = Terminal::start(folder.path(), &monitor, (100, 30));
    terminal.wait_for("total");
    turn_off(&mut terminal, "");
    terminal.press(ESC).wait_for("export");
    terminal.press("e").wait_for("Saved");
    let mut saved = 0;
    for file in std::fs::read_dir(folder.path()).unwrap().flatten() {
        if file.file_name().to_string_lossy().starts_with("pmctop-") {
            assert_has(
                &std::fs::read_to_string(file.path()).unwrap(),
                &["l2-stream"],
            );
            saved += 1;
        }
    }
    assert_eq!(saved, 4);
}
