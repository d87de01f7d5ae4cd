//! Reports to send to someone: a self-contained HTML page, and Markdown tables.

mod bars;
mod chart;
mod history;
mod html;
mod html_text;
pub mod markdown;

pub use html::Html;
use indexmap::IndexMap;
use itertools::Itertools;
pub use markdown::Markdown;

use super::code_table::CodeTable;
use super::remarks::{Footnotes, coverage_note, source_text};
use super::text::{cell_text, margin_text};
use super::tree_table::tree_tables;
use crate::derive::Frame;
use crate::machine::SharedBy;
use crate::plan::Plan;
use crate::sample::Missing;

/// A table as text: its headings, then each row's label and cells.
#[derive(Default)]
struct Grid {
    headings: Vec<String>,
    rows: Vec<Vec<String>>,
    footnotes: Footnotes,
    /// Remarks on the whole table.
    notes: Vec<String>,
}

impl Grid {
    /// The counted rows, and then the functions or lines if there are any.
    fn all_of(frame: &Frame) -> Vec<Self> {
        let grid_of = |table: CodeTable| Self {
            headings: table.headings,
            rows: table.rows,
            footnotes: table.footnotes,
            notes: table.notes,
        };
        let mut grids = match tree_tables(frame) {
            Some(tables) => tables.into_iter().map(grid_of).collect(),
            None => vec![Self::of(frame)],
        };
        grids.extend(CodeTable::all_of(frame).into_iter().map(grid_of));
        grids
    }

    /// Moves the rows that have few of the columns, as a socket has only its power, to tables of their own.
    fn without_blanks(mut self) -> Vec<Self> {
        let mut others: IndexMap<Vec<usize>, Vec<Vec<String>>> = IndexMap::new();
        for row in std::mem::take(&mut self.rows) {
            let filled: Vec<_> = row.iter().positions(|cell| !cell.is_empty()).collect();
            // Its label is one of the filled cells.
            if 2 * filled.len() > row.len() + 1 || filled.len() == row.len() {
                self.rows.push(row);
            } else {
                others.entry(filled).or_default().push(row);
            }
        }
        let mut grids = Vec::new();
        for (filled, rows) in others {
            let pick = |cells: &Vec<String>| filled.iter().map(|&at| cells[at].clone()).collect();
            grids.push(Self {
                headings: pick(&self.headings),
                rows: rows.iter().map(pick).collect(),
                ..Self::default()
            });
        }
        // The notes are on all of them, and so come last.
        if let Some(last) = grids.last_mut() {
            last.footnotes = std::mem::take(&mut self.footnotes);
            last.notes = std::mem::take(&mut self.notes);
        }
        grids.insert(0, self);
        grids
    }

    fn of(frame: &Frame) -> Self {
        let columns = &frame.plan().columns;
        let shown: Vec<_> = (0..columns.len())
            .filter(|&index| columns[index].is_shown())
            .collect();
        let mut grid = Self::default();
        grid.headings.push(String::new());
        grid.headings
            .extend(shown.iter().map(|&index| columns[index].heading()));
        let mut order = Vec::new();
        super::table::order_rows(frame, None, &mut order);
        for row_index in order {
            let row = &frame.layout.rows[row_index];
            let cells = frame.cells(row_index);
            if shown
                .iter()
                .all(|&index| cells[index].value == Err(Missing::Elsewhere))
            {
                continue;
            }
            let mut texts = vec![label_with_coverage(&row.label, frame.coverage(row_index))];
            for &index in &shown {
                let mut text = String::new();
                cell_text(&cells[index], &columns[index], &mut text);
                if let Some(margin) = margin_text(frame, row_index, index) {
                    text += &format!(" {margin}");
                }
                texts.push(text);
                grid.footnotes.explain(&cells[index], &columns[index]);
            }
            grid.rows.push(texts);
        }
        if let Some(left_out) = &frame.left_out {
            grid.notes.push(left_out.to_string());
        }
        grid
    }
}

fn label_with_coverage(label: &str, coverage: f64) -> String {
    match coverage_note(coverage) {
        Some(note) => format!("{label} ({note})"),
        None => label.to_owned(),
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
    let host = machine.name.as_ref().map(|name| format!("{name}: "));
    format!(
        "{}{}; {}; family {}; source: {}",
        host.unwrap_or_default(),
        machine.identity.brand,
        counts.join(", "),
        plan.family,
        source_text(plan)
    )
}

fn title(plan: &Plan) -> &str {
    plan.view.as_ref().map_or("Counters", |view| &view.title)
}
