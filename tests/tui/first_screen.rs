//! What the monitor shows before any key is pressed, and what draws the eye there.

use std::process::Command;

use tempfile::tempdir;

use crate::common::{PMCTOP, json_lines, pmctop};
use crate::terminal::{RIGHT, Terminal, row};

fn start(folder: &std::path::Path, arguments: &str, shape: (u16, u16)) -> Terminal {
    Terminal::start(
        folder,
        Command::new(PMCTOP).args(arguments.split(' ')),
        shape,
    )
}

/// The screen's cell at the last character of some text, in the first line that has `in_line`.
fn cell_of(terminal: &Terminal, in_line: &str, text: &str) -> Option<vt100::Cell> {
    let screen = terminal.text();
    let (y, line) = (screen.lines().enumerate()).find(|(_, line)| line.contains(in_line))?;
    let end = line.find(text)? + text.len();
    let x = line[..end].chars().count() - 1;
    terminal.screen().cell(y as u16, x as u16).cloned()
}

#[test]
fn the_busiest_processes_are_listed_with_no_counter_open() {
    let folder = tempdir().unwrap();
    // This source opens nothing, and the monitor itself is sure to have worked.
    let mut terminal = start(folder.path(), "--source os -I 50", (100, 30));
    let screen = terminal.wait("a busy process", |screen| {
        let mut lines = screen
            .lines()
            .skip_while(|line| !line.contains("Busiest processes"));
        lines.nth(1)?.ends_with("% │").then(|| screen.to_owned())
    });
    let host = std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap();
    let start_of_host: String = host
        .trim()
        .split('.')
        .next()
        .unwrap()
        .chars()
        .take(8)
        .collect();
    assert!(
        screen.lines().next().unwrap().contains(&start_of_host),
        "{screen}"
    );
    let files = std::fs::read_dir(format!("/proc/{}/fd", terminal.process_id())).unwrap();
    let mut targets = files.filter_map(|file| std::fs::read_link(file.ok()?.path()).ok());
    assert!(!targets.any(|target| target.to_string_lossy().contains("perf_event")));

    // In the demo's story, logship keeps its one CPU 97% busy.
    let mut terminal = Terminal::pmctop(folder.path(), "--demo");
    terminal.wait_for("logship 913        97.0%");
    terminal.click("logship 913").wait_for("by process");
    terminal.wait_for_no("Busiest processes");
}

#[test]
fn views_that_cannot_work_are_dimmed_and_last_and_the_notice_shrinks() {
    let listed = json_lines(
        &pmctop("list views --source os --format json")
            .output()
            .unwrap(),
    );
    let works: Vec<_> = listed
        .iter()
        .map(|view| view["unavailable"].is_null())
        .collect();
    assert!(works.is_sorted_by(|a, b| a >= b) && works[0], "{listed:?}");
    let overview = listed
        .iter()
        .find(|view| view["name"] == "overview")
        .unwrap();
    assert!(
        overview["unavailable"]
            .as_str()
            .unwrap()
            .contains("--source")
    );

    let folder = tempdir().unwrap();
    let mut terminal = start(folder.path(), "--source os --theme mono", (120, 24));
    terminal.wait_for("no hardware counters: ");
    terminal.wait_for(" overview ");
    assert!(cell_of(&terminal, "1 system", "overview").unwrap().dim());
    assert!(!cell_of(&terminal, "1 system", "system").unwrap().dim());
    terminal.press(RIGHT).wait_for("d no hardware counters");
    terminal.wait_for_no("no hardware counters: ");
    terminal.press("vbranches").wait_for("Unavailable: ");
}

#[test]
fn the_cpu_that_mispredicts_stands_out_in_every_theme() {
    let folder = tempdir().unwrap();
    for theme in ["auto", "dark", "light", "mono"] {
        let arguments = format!("--demo zen4:16 -M ipc,branch_mpki --theme {theme}");
        let mut terminal = start(folder.path(), &arguments, (80, 40));
        let is_marked = |terminal: &Terminal, label: &str| {
            let screen = terminal.text();
            let cell = cell_of(terminal, &format!("{label} "), row(&screen, label)?.get(1)?)?;
            Some(cell.inverse() || cell.bgcolor() != vt100::Color::Default)
        };
        terminal.wait_until("outlier", |terminal| {
            ["CPU 4", "CPU 5", "CPU 6"].map(|cpu| is_marked(terminal, cpu))
                == [Some(false), Some(true), Some(false)]
        });
    }
}

#[test]
fn the_column_that_the_verdict_names_is_never_hidden() {
    let folder = tempdir().unwrap();
    for width in [60, 80, 120] {
        let mut terminal = start(folder.path(), "--demo", (width, 24));
        terminal.wait("the verdict and its columns", |screen| {
            let headings = screen
                .lines()
                .skip_while(|line| !line.contains(" more ←→"))
                .nth(1)?;
            let has_both = headings.contains("Back end") && headings.contains("L3 hit");
            (screen.contains("Back-end bound") && has_both).then_some(())
        });
    }
}

#[test]
fn tables_fit_the_terminal_and_lose_no_column() {
    let folder = tempdir().unwrap();
    let mut terminal = start(folder.path(), "stat --demo zen4:2 -n 1 -I 200", (60, 50));
    assert!(terminal.end().success());
    let written = String::from_utf8_lossy(&terminal.bytes).into_owned();
    assert!(
        written.lines().all(|line| line.trim_end().len() <= 60),
        "{written}"
    );
    for text in ["Busy", "Br MPKI", "Pkg W", "Retiring"] {
        assert!(written.contains(text), "{written}");
    }
}
