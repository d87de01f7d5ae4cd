//! A frame as a Markdown table.

use std::io::Write;

use super::{Grid, describe, title};
use crate::derive::Frame;
use crate::output::FrameWriter;
use crate::output::text::{clean, timestamp};

pub struct Markdown;

fn escape(text: &str) -> String {
    clean(text)
        .chars()
        .flat_map(|c| {
            "\\`*_[]<>|~&#"
                .contains(c)
                .then_some('\\')
                .into_iter()
                .chain([c])
        })
        .collect()
}

impl FrameWriter for Markdown {
    fn conclude(&mut self, sentence: &str, out: &mut Vec<u8>) {
        out.extend((escape(sentence) + "\n").bytes());
    }

    fn write(&mut self, frame: &Frame, out: &mut Vec<u8>) {
        let (plan, grid) = (frame.plan(), Grid::of(frame));
        let line = |cells: &[String]| {
            format!(
                "| {} |\n",
                cells
                    .iter()
                    .map(|cell| escape(cell))
                    .collect::<Vec<_>>()
                    .join(" | ")
            )
        };
        let rows: String = grid.rows.iter().map(|row| line(row)).collect();
        let notes = grid
            .footnotes
            .iter()
            .map(|note| format!("`{}`{}", &note[..1], escape(&note[1..])));
        let notes: String = notes
            .chain(plan.notes.iter().map(|note| escape(note)))
            .map(|note| note + "\n\n")
            .collect();
        // Writing to memory cannot fail.
        let _ = write!(
            out,
            "**{}**, {:.3} s to {:.3}. {}\n\n{}|---|{}\n{rows}\n{notes}",
            escape(title(plan)),
            frame.seconds,
            timestamp(frame.unix_nanos),
            escape(&describe(plan)),
            line(&grid.headings),
            "--:|".repeat(grid.headings.len() - 1),
        );
    }
}
