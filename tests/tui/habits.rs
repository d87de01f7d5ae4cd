//! Keys, the mouse, sizes, locales and the config file.

use std::process::Command;
use std::time::Duration;

use tempfile::tempdir;

use crate::common::PMCTOP;
use crate::terminal::{ESC, Terminal, row, table};

#[test]
fn the_picker_the_filter_and_the_mouse() {
    let folder = tempdir().unwrap();
    let mut terminal = Terminal::pmctop(folder.path(), "--demo zen2:32 -I 100");
    let screen = terminal.wait_for("total");
    assert!(
        ["IPC", "L3 hit", " W "]
            .iter()
            .all(|part| screen.contains(part)),
        "{screen}"
    );
    terminal
        .press("vbranches\r")
        .wait_for(" Branch prediction by cpu");
    terminal.click("1 overview").wait_for(" Overview by cpu");
    terminal
        .press("/pu 2\r")
        .wait("CPU 2 and 20 to 29", |screen| {
            (screen.contains("/pu 2") && table(screen).get(2)?[..2] == ["CPU", "20"]).then_some(())
        });
    terminal.press(ESC).press(" ").wait_for("PAUSED");
    let busy: Vec<f64> = terminal.click("Busy").wait("rows by Busy", |screen| {
        let share = |words: &Vec<&str>| words.get(2)?.strip_suffix('%')?.parse().ok();
        screen.contains("▼Busy").then(|| {
            table(screen)
                .iter()
                .filter(|words| words[0] == "CPU")
                .filter_map(share)
                .collect()
        })
    });
    assert!(
        busy.len() > 4 && busy.is_sorted_by(|a, b| a >= b),
        "{busy:?}"
    );
    terminal
        .press(&"\x1b[<65;9;9M".repeat(50))
        .wait("the last row", |screen| {
            let (range, all) = screen
                .lines()
                .find(|line| line.starts_with("╰─ "))?
                .split_once(" of ")?;
            (range.rsplit('-').next() == all.split(' ').next()).then_some(())
        });
    let details = terminal.press("gd").wait_for("coverage");
    assert!(
        details.contains("busy_time / total_time") && details.contains("IPC "),
        "{details}"
    );
}

#[test]
fn a_paused_screen_is_not_drawn_while_sampling_goes_on() {
    let folder = tempdir().unwrap();
    let mut terminal = Terminal::pmctop(folder.path(), "--demo zen2:2 -I 10");
    terminal.wait_for("total");
    let paused = terminal.press(" ").wait_for("resume");
    terminal.read(Duration::from_millis(300));
    let written = terminal.bytes.len();
    terminal.read(Duration::from_millis(500));
    assert_eq!(terminal.bytes.len(), written);
    terminal.press("}").wait("a later interval", |screen| {
        (row(screen, "total") != row(&paused, "total")).then_some(())
    });
}

#[test]
fn an_ascii_locale_gets_only_ascii() {
    let (folder, mut command) = (tempdir().unwrap(), Command::new(PMCTOP));
    command
        .args(["--demo", "zen4:16", "-I", "50"])
        .env("LC_ALL", "C");
    let mut terminal = Terminal::start(folder.path(), &command, (130, 50));
    for (keys, text) in [
        ("", "total"),
        ("tw", "Overview tree"),
        ("m", "Worst:"),
        ("?", "Help"),
        ("xv", "Views"),
    ] {
        let screen = terminal.press(keys).wait_for(text);
        assert!(
            screen.contains("simulated") && !screen.contains("??"),
            "{screen}"
        );
    }
    assert!(terminal.bytes.is_ascii());
}

#[test]
fn every_panel_survives_every_size() {
    let folder = tempdir().unwrap();
    for demo in ["zen4:96", "alderlake"] {
        let mut terminal = Terminal::pmctop(folder.path(), &format!("--demo {demo} -I 60s"));
        terminal.wait_for("total");
        for (keys, shown) in [
            ("B", "against"),
            ("tw[", "PAUSED"),
            ("m", "map of"),
            ("?", "Help: keys"),
            ("xd", "↑↓ scroll"),
            ("xv", "to search"),
            ("\x1b[27u/", "Show rows"),
        ] {
            terminal.press(keys).wait_for(shown);
            for shape in [
                (0, 0),
                (1, 1),
                (3, 40),
                (9, 6),
                (200, 2),
                (30, 9),
                (61, 18),
                (111, 60),
            ] {
                let written = terminal.bytes.len();
                terminal.resize(shape);
                // A new size clears the screen, in the same write as the frame that was drawn for it.
                terminal.wait_until(&format!("{keys} at {shape:?}"), |terminal| {
                    terminal.was_cleared_since(written)
                });
            }
        }
        terminal.press(ESC).wait_for("total");
        assert!(terminal.press("q").end().success());
    }
}

#[test]
fn the_config_file_gives_defaults_and_options_outrank_it() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("config/pmctop/config.yaml");
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let text = "\u{feff}view: Branches\r\ninterval: 250\r\ntheme: light\r\nmouse: false\r\n";
    std::fs::write(&path, text).unwrap();
    let mut terminal = Terminal::pmctop(folder.path(), "--demo zen2:2");
    assert!(
        terminal
            .wait_for(" Branch prediction by cpu")
            .contains("250 ms")
    );
    assert_eq!(
        terminal.screen().mouse_protocol_mode(),
        vt100::MouseProtocolMode::None
    );
    terminal.press("+T").wait_for("500 ms");
    assert!(terminal.press("q").end().success());
    assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
    assert!(
        Terminal::pmctop(folder.path(), "--demo zen2:2 -M ipc -I 50")
            .wait_for("Columns by cpu")
            .contains(" 50 ms")
    );

    for (text, told) in [
        ("intervall: 2s", "interval"),
        ("interval: soon", "250ms"),
        ("view: nonesuch", "unknown view"),
    ] {
        std::fs::write(&path, text).unwrap();
        let mut terminal =
            Terminal::start(folder.path(), Command::new(PMCTOP).arg("--demo"), (250, 24));
        assert!(!terminal.end().success());
        assert!(
            terminal.text().contains("config.yaml") && terminal.text().contains(told),
            "{}",
            terminal.text()
        );
    }
}

#[test]
fn a_narrow_overview_keeps_core_l3_and_power() {
    let folder = tempdir().unwrap();
    for family in ["haswell", "zen4"] {
        let screen = Terminal::pmctop(folder.path(), &format!("--demo {family}")).wait_for("total");
        assert!(
            ["IPC", "L3 hit", "Pkg W"]
                .iter()
                .all(|heading| screen.contains(heading)),
            "{screen}"
        );
    }
}
