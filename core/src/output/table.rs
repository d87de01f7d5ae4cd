//! Frames as aligned columns, for people.

use std::io::Write;
use std::ops::Range;

use pmctop_catalog::definitions::ValueUnit;
use unicode_width::UnicodeWidthStr;

use super::bands::{bands, usual_width};
use super::code_table::CodeTable;
use super::remarks::{Footnote, Footnotes, controls_note, coverage_note, source_text};
use super::text::{cell_text, clean, exact, margin_text, relative_margin, timestamp};
use super::tree_table::tree_tables;
use super::{FrameWriter, PerLayout};
use crate::derive::{Frame, Level};
use crate::labels::shorten;
use crate::plan::Kind;
use crate::sample::Missing;

// Results of `write!` are dropped in this file, since writing to memory cannot fail.

/// What follows a row that has a coverage of its own, at its widest.
const COVERAGE_WIDTH: usize = "  (99% of the time)".len();
/// Rows whose coverages are this close share one note.
const ALIKE_COVERAGE: f64 = 0.1;

#[derive(Default)]
pub struct Table {
    /// The width of the terminal that it goes to, if it does.
    width: Option<usize>,
    prepared: PerLayout<Prepared>,
    cell: String,
    row_order: Vec<usize>,
    footnotes: Footnotes,
}

/// What is the same in every frame of a layout.
struct Prepared {
    title: String,
    /// Each row's label, padded to the widest.
    labels: Vec<String>,
    columns: Vec<ShownColumn>,
    /// The columns that go side by side; and those that do if each row ends with its coverage.
    bands: Vec<Range<usize>>,
    bands_with_coverage: Vec<Range<usize>>,
}

struct ShownColumn {
    /// Its place among the plan's columns.
    index: usize,
    width: usize,
    /// Padded to that width.
    heading: String,
}

/// The spaces that make text as wide as `width` on a terminal.
fn padding(text: &str, width: usize) -> String {
    " ".repeat(width - text.width())
}

impl Prepared {
    fn new(frame: &Frame, room: usize) -> Self {
        let plan = frame.plan();
        let mut labels: Vec<_> = frame
            .counted_rows()
            .iter()
            .map(|row| clean(&row.label))
            .collect();
        if labels.iter().any(|label| label.width() > room / 2) {
            labels = shorten(
                &labels.iter().map(String::as_str).collect::<Vec<_>>(),
                room / 2,
            );
        }
        let label_width = labels.iter().map(|label| label.width()).max().unwrap_or(0);
        for label in &mut labels {
            *label += &padding(label, label_width);
        }
        let mut columns = Vec::new();
        for (index, column) in plan.columns.iter().enumerate() {
            if column.is_shown() {
                let heading = clean(&column.heading());
                let width = heading.width().max(value_width(frame, index)) + 2;
                let heading = padding(&heading, width) + &heading;
                columns.push(ShownColumn {
                    index,
                    width,
                    heading,
                });
            }
        }
        let mut title = match plan.view_name() {
            Some(view) => format!("{view}, {}", source_text(plan)),
            None => source_text(plan),
        };
        if let Some(host) = &plan.machine.name {
            title += &format!(", on {host}");
        }
        let widths = columns.iter().map(|column| column.width);
        let room = room.saturating_sub(label_width);
        Self {
            title: clean(&title),
            bands: bands(widths.clone(), room),
            bands_with_coverage: bands(widths, room.saturating_sub(COVERAGE_WIDTH)),
            labels,
            columns,
        }
    }
}

/// Rows stay in their order, except that tasks go by `column` if there is one, the largest first.
/// Each task is followed by the core types that it ran on.
pub(super) fn order_rows(frame: &Frame, column: Option<usize>, order: &mut Vec<usize>) {
    let layout = &frame.layout;
    let rows = frame.counted_rows();
    order.clear();
    order.extend((0..rows.len()).filter(|&row| !frame.is_unused_type(row)));
    let is_task = |row: usize| rows[row].level.task_kind().is_some();
    let Some(first_task) = order.iter().position(|&row| is_task(row)) else {
        return;
    };
    let task_of = |row| {
        if is_task(row) {
            row
        } else {
            layout.parent(row).unwrap_or(row)
        }
    };
    let size = |row| column.map_or(0.0, |column| frame.cells(row)[column].value.unwrap_or(-1.0));
    order[first_task..].sort_unstable_by(|&a, &b| {
        let (task_a, task_b) = (task_of(a), task_of(b));
        size(task_b)
            .total_cmp(&size(task_a))
            .then((task_a, a).cmp(&(task_b, b)))
    });
}

/// The room that a column's values need: what is usual, unless this frame's are wider.
fn value_width(frame: &Frame, index: usize) -> usize {
    let mut width = usual_width(frame.plan().columns[index].measure);
    let mut text = String::new();
    for row in 0..frame.counted_rows().len() {
        value_text(frame, row, index, &mut text);
        let margin = margin_text(frame, row, index).unwrap_or_default();
        width = width.max(text.len()).max(margin.len());
    }
    width
}

/// A run's counts are given to the last digit, since runs are compared by them.
fn value_text(frame: &Frame, row: usize, index: usize, out: &mut String) {
    let column = &frame.plan().columns[index];
    let cell = &frame.cells(row)[index];
    let is_count = column.kind != Kind::Metric && column.measure == ValueUnit::Count;
    match cell.value {
        Ok(count) if frame.is_total && is_count && !column.is_in_nanoseconds() => {
            out.clear();
            out.extend(cell.mark());
            exact(count, out);
        }
        _ => cell_text(cell, column, out),
    }
}

/// The least coverage of these rows, if one note can speak for all that have any.
fn shared_coverage(frame: &Frame, rows: &[usize]) -> Option<f64> {
    let scaled = || {
        rows.iter()
            .filter(|&&row| coverage_note(frame.coverage(row)).is_some())
    };
    let least = scaled().map(|&row| frame.coverage(row)).reduce(f64::min)?;
    // A socket's power takes no turns, but a CPU that takes none must be told from those that do.
    let mut is_level_scaled = [false; Level::ALL.len()];
    for &row in scaled() {
        is_level_scaled[frame.layout.rows[row].level.rank()] = true;
    }
    let differs = |&row: &usize| {
        is_level_scaled[frame.layout.rows[row].level.rank()]
            && frame.coverage(row) > least + ALIKE_COVERAGE
    };
    (!rows.iter().any(differs)).then_some(least)
}

fn push_margins(
    frame: &Frame,
    row: usize,
    indent: usize,
    columns: &[ShownColumn],
    out: &mut Vec<u8>,
) {
    let mut line = " ".repeat(indent);
    for &ShownColumn { index, width, .. } in columns {
        let margin = margin_text(frame, row, index).unwrap_or_default();
        line += &format!("{margin:>width$}");
    }
    if !line.trim().is_empty() {
        let _ = writeln!(out, "{}", line.trim_end());
    }
}

/// The whole run's counts behind its metrics, and how the runs' times spread.
fn push_summary(frame: &Frame, out: &mut Vec<u8>) {
    let start = out.len();
    let mut text = String::new();
    for (index, column) in frame.plan().columns.iter().enumerate() {
        if column.kind != Kind::Input || frame.cells(0)[index].value.is_err() {
            continue;
        }
        value_text(frame, 0, index, &mut text);
        let _ = write!(out, "{text:>20}  {}", clean(&column.heading()));
        if let Some(margin) = margin_text(frame, 0, index) {
            let _ = write!(out, "  {margin}");
        }
        out.push(b'\n');
    }
    if let Some(spread) = &frame.spread
        && let Some(margin) = spread.seconds_margin
    {
        let margin = relative_margin(margin, frame.seconds);
        let _ = writeln!(out, "{:>20.6}  seconds  {margin}", frame.seconds);
        let runs = spread.runs;
        let _ = writeln!(out, "Means of {runs} runs, with 95% confidence intervals.");
    }
    if out.len() > start {
        out.push(b'\n');
    }
}

fn push_notes(frame: &Frame, footnotes: &Footnotes, out: &mut Vec<u8>) {
    for Footnote { mark, meaning } in &footnotes.0 {
        let _ = writeln!(out, "{mark} {}", clean(meaning));
    }
    if let Some(left_out) = &frame.left_out {
        let _ = writeln!(out, "{left_out}");
    }
    for trigger in &frame.triggers {
        let _ = writeln!(out, "trigger: {}", clean(&trigger.to_string()));
    }
    if let Some(note) = controls_note(frame.controls.list()) {
        let _ = writeln!(out, "{}", clean(&note));
    }
}

impl FrameWriter for Table {
    fn set_width(&mut self, width: usize) {
        self.width = Some(width);
    }

    fn conclude(&mut self, sentence: &str, out: &mut Vec<u8>) {
        let _ = writeln!(out, "{}", clean(sentence));
    }

    fn write(&mut self, frame: &Frame, out: &mut Vec<u8>) {
        let room = self.width.unwrap_or(usize::MAX);
        let prepared = self
            .prepared
            .get(&frame.layout, |_| Prepared::new(frame, room));
        let time = timestamp(frame.unix_nanos);
        let _ = writeln!(out, "{time:.3}  {:.3} s  {}", frame.seconds, prepared.title);
        if let Some(tables) = tree_tables(frame) {
            if let Some(note) = controls_note(frame.controls.list()) {
                let _ = writeln!(out, "{}", clean(&note));
            }
            for table in tables.into_iter().chain(CodeTable::all_of(frame)) {
                table.push_aligned(room, out);
            }
            return;
        }
        self.footnotes.0.clear();
        let first_column = prepared.columns.first().map(|column| column.index);
        order_rows(frame, first_column, &mut self.row_order);
        let shared = shared_coverage(frame, &self.row_order);
        let own_coverage = |row| match shared {
            Some(_) => None,
            None => coverage_note(frame.coverage(row)),
        };
        let bands = if self
            .row_order
            .iter()
            .any(|&row| own_coverage(row).is_some())
        {
            &prepared.bands_with_coverage
        } else {
            &prepared.bands
        };
        let indent = prepared.labels.first().map_or(0, |label| label.width());
        for band in bands {
            let columns = &prepared.columns[band.clone()];
            let gap = if band.start > 0 { "\n" } else { "" };
            let _ = write!(out, "{gap}{:indent$}", "");
            out.extend(columns.iter().flat_map(|column| column.heading.bytes()));
            out.push(b'\n');
            for &row in &self.row_order {
                let cells = frame.cells(row);
                let is_blank =
                    |column: &ShownColumn| cells[column.index].value == Err(Missing::Elsewhere);
                if columns.iter().all(is_blank) {
                    continue;
                }
                out.extend_from_slice(prepared.labels[row].as_bytes());
                for &ShownColumn { index, width, .. } in columns {
                    value_text(frame, row, index, &mut self.cell);
                    // A value that outgrows its column still stands apart from the one before it.
                    let _ = write!(out, " {:>1$}", self.cell, width - 1);
                    self.footnotes
                        .explain(&cells[index], &frame.plan().columns[index]);
                }
                out.truncate(out.trim_ascii_end().len());
                if let Some(note) = own_coverage(row) {
                    let _ = write!(out, "  ({note})");
                }
                out.push(b'\n');
                if frame.spread.is_some() {
                    push_margins(frame, row, indent, columns, out);
                }
            }
        }
        if let Some(note) = shared.and_then(coverage_note) {
            let _ = writeln!(
                out,
                "Events took turns on the counters ({note}), and were scaled."
            );
        }
        push_notes(frame, &self.footnotes, out);
        out.push(b'\n');
        for table in CodeTable::all_of(frame) {
            table.push_aligned(room, out);
        }
        if frame.is_total {
            push_summary(frame, out);
        }
    }
}
