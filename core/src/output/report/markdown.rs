//! A frame as a Markdown table.

use super::{Grid, describe, title};
use crate::derive::Frame;
use crate::output::FrameWriter;
use crate::output::remarks::{Footnote, controls_note};
use crate::output::text::{clean, timestamp};

pub struct Markdown;

pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in clean(text).chars() {
        if "\\`*_[]<>|~&#".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

fn table_line(cells: &[String]) -> String {
    let cells: Vec<_> = cells.iter().map(|cell| escape(cell)).collect();
    format!("| {} |\n", cells.join(" | "))
}

fn table(grid: &Grid) -> String {
    let mut text = table_line(&grid.headings);
    text += &format!("|---|{}\n", "--:|".repeat(grid.headings.len() - 1));
    text.extend(grid.rows.iter().map(|row| table_line(row)));
    text.push('\n');
    for Footnote { mark, meaning } in &grid.footnotes.0 {
        text += &format!("`{mark}` {}\n\n", escape(meaning));
    }
    for note in &grid.notes {
        text += &format!("{}\n\n", escape(note));
    }
    text
}

impl FrameWriter for Markdown {
    fn conclude(&mut self, sentence: &str, out: &mut Vec<u8>) {
        out.extend((escape(sentence) + "\n").bytes());
    }

    fn write(&mut self, frame: &Frame, out: &mut Vec<u8>) {
        let plan = frame.plan();
        let mut text = format!(
            "**{}**, {:.3} s to {:.3}. {}\n\n",
            escape(title(plan)),
            frame.seconds,
            timestamp(frame.unix_nanos),
            escape(&describe(plan)),
        );
        text.extend(Grid::all_of(frame).iter().map(table));
        let controls = controls_note(frame.controls.list());
        for note in controls.iter().chain(&plan.notes) {
            text += &format!("{}\n\n", escape(note));
        }
        out.extend(text.bytes());
    }
}
