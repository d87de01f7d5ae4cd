//! The tutorial's keys lead to the screens that it shows.
//!
//! Its first `sh` block starts the monitor. Each key after the word "Press" is then pressed, and each `text`
//! block is awaited. Such a block starts at the verdict, which is the line above the table.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use regex_lite::Regex;

use crate::common::PMCTOP;
use crate::output::without_host;
use crate::pages::{Block, REFRESH, is_refreshing, manual_page};
use crate::shape::shape;
use crate::terminal::{ESC, Terminal};

/// The size that the tutorial asks for.
const SIZE: (u16, u16) = (100, 30);
/// A refresh takes the screen as it is after this time, which is enough for several intervals.
const SETTLED: Duration = Duration::from_secs(5);

fn press_keys(terminal: &mut Terminal, prose: &str) {
    for found in Regex::new(r"[Pp]ress\s`(\w+)`")
        .unwrap()
        .captures_iter(prose)
    {
        terminal.press(match &found[1] {
            "Enter" => "\r",
            "Esc" => ESC,
            key => key,
        });
    }
}

/// The part of the screen that a block stands for.
fn excerpt(terminal: &Terminal, block: &Block) -> String {
    let screen = without_host(&terminal.text());
    let table = screen.lines().position(|line| line.starts_with('╭'));
    let lines = screen.lines().skip(table.unwrap_or(0).saturating_sub(1));
    let lines = lines.take(block.text.lines().count());
    lines.flat_map(|line| [line.trim_end(), "\n"]).collect()
}

/// Waits for the screen of a block. If it does not come, this gives the one that came instead.
fn other_screen(terminal: &mut Terminal, block: &Block) -> Option<String> {
    let patience = if is_refreshing() {
        SETTLED
    } else {
        terminal.patience
    };
    let start = Instant::now();
    loop {
        let is_open = terminal.read(Duration::from_millis(100));
        let now = excerpt(terminal, block);
        if now.lines().map(shape).eq(block.text.lines().map(shape)) {
            return None;
        }
        if !is_open || start.elapsed() > patience {
            return Some(now);
        }
    }
}

#[test]
fn shown_screens_follow_from_the_tutorials_keys() {
    let (page, folder) = (manual_page("tutorial.md"), tempfile::tempdir().unwrap());
    let start = page
        .blocks
        .iter()
        .find(|block| block.language == "sh")
        .unwrap();
    let mut command = Command::new(PMCTOP);
    command.args(
        start
            .text
            .strip_prefix("pmctop")
            .unwrap()
            .split_whitespace(),
    );
    let mut terminal = Terminal::start(folder.path(), &command, SIZE);

    let mut read_to = start.place.end;
    for block in page.blocks.iter().filter(|block| block.language == "text") {
        press_keys(&mut terminal, &page.text[read_to..block.place.start]);
        read_to = block.place.end;
        if let Some(now) = other_screen(&mut terminal, block)
            && let Some(message) = page.refresh(block, &now)
        {
            panic!("{message}\n{REFRESH}");
        }
    }
    // A refresh takes any screen, so the place where the story must end is checked apart.
    terminal.wait_for("`index.c:44` has ");
    assert!(
        fs::read_to_string(&page.path)
            .unwrap()
            .contains("entry = entry->next;")
    );
    press_keys(&mut terminal, &page.text[read_to..]);
    assert!(terminal.end().success());
}
