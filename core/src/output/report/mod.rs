//! Reports to send to someone: a self-contained HTML page, and Markdown tables.

mod chart;
mod history;
mod html;
mod markdown;

pub use html::Html;
pub use markdown::Markdown;

use super::text::{cell_text, margin_text};
use crate::derive::Frame;
use crate::machine::SharedBy;
use crate::plan::Plan;
use crate::sample::Missing;

/// A table as text: its headings, then each row's label and cells.
struct Grid {
    headings: Vec<String>,
    rows: Vec<Vec<String>>,
    /// What the marks in its cells mean.
    footnotes: Vec<String>,
}

impl Grid {
    fn of(frame: &Frame) -> Self {
        let shown: Vec<_> = frame
            .plan()
            .columns
            .iter()
            .enumerate()
            .filter(|(_, column)| column.is_shown())
            .collect();
        let headings = [String::new()]
            .into_iter()
            .chain(shown.iter().map(|(_, column)| column.heading()))
            .collect();
        let mut grid = Self {
            headings,
            rows: Vec::new(),
            footnotes: Vec::new(),
        };
        for (index, row) in frame.layout.rows.iter().enumerate() {
            let cells = || {
                shown
                    .iter()
                    .map(|&(number, column)| (&frame.cells(index)[number], column))
            };
            if cells().all(|(cell, _)| cell.value == Err(Missing::Elsewhere)) {
                continue;
            }
            let mut texts = vec![row.label.clone()];
            for ((cell, column), &(number, _)) in cells().zip(&shown) {
                let mut text = String::new();
                cell_text(cell, column, &mut text);
                text.extend(margin_text(frame, index, number).map(|margin| format!(" {margin}")));
                texts.push(text);
                let footnote = cell
                    .mark()
                    .map(|mark| format!("{mark} {}", cell.remark(column)));
                grid.footnotes
                    .extend(footnote.filter(|footnote| !grid.footnotes.contains(footnote)));
            }
            grid.rows.push(texts);
        }
        grid
    }
}

/// The machine and source, in a line.
fn describe(plan: &Plan) -> String {
    let machine = &plan.machine;
    let counts = [
        (SharedBy::Socket, "socket"),
        (SharedBy::Core, "core"),
        (SharedBy::Cpu, "CPU"),
    ]
    .map(|(scope, noun)| {
        let count = machine.count(scope);
        format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
    });
    format!(
        "{}; {}; family {}; source: {}{}",
        machine.identity.brand,
        counts.join(", "),
        plan.family,
        plan.source,
        if plan.is_user_only() {
            ", user mode only"
        } else {
            ""
        }
    )
}

fn title(plan: &Plan) -> &str {
    plan.view.as_ref().map_or("Counters", |view| &view.title)
}
