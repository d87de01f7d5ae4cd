//! The functions or lines of a frame, as a table for people.

use std::io::Write;

use unicode_width::UnicodeWidthStr;

use super::bands::bands;
use super::remarks::{Footnotes, coverage_note};
use super::text::{cell_text, clean};
use crate::derive::{Frame, Level, MINOR_SHARE};
use crate::plan::Kind;

/// A longer name loses its middle. CSV and JSON have all of it.
const MAX_NAME_CHARS: usize = 56;
/// Text that is cut shorter than this says nothing.
const MIN_NAME_CHARS: usize = 12;
/// The spaces between two columns.
const GAP: usize = 2;

/// The table as text. Every row has a cell under each heading.
pub(super) struct CodeTable {
    pub headings: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// How many of the first columns hold names, and not numbers.
    name_columns: usize,
    /// Each row's line of source, which only a terminal's table shows.
    sources: Vec<String>,
    pub footnotes: Footnotes,
    pub notes: Vec<String>,
}

fn shortened(name: &str, most_chars: usize) -> String {
    let most_chars = most_chars.max(MIN_NAME_CHARS);
    let length = name.chars().count();
    if length <= most_chars {
        return name.to_owned();
    }
    let kept = most_chars / 2 - 2;
    let start: String = name.chars().take(kept).collect();
    let end: String = name.chars().skip(length - kept).collect();
    format!("{start}...{end}")
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A count as its share, or a metric with its margin.
fn value_text(frame: &Frame, row: usize, column: usize) -> String {
    let cell = &frame.cells(row)[column];
    let estimate = frame.estimate(row, column);
    let mut text = String::new();
    if let Some(share) = estimate.and_then(|estimate| estimate.share) {
        text.extend(cell.mark());
        return text + &format!("{:.1}%", 100.0 * share);
    }
    cell_text(cell, &frame.plan().columns[column], &mut text);
    if let (Ok(value), Some(margin)) = (cell.value, frame.margin(row, column))
        && value != 0.0
    {
        text += &format!(" +-{:.0}%", 100.0 * margin / value.abs());
    }
    text
}

impl CodeTable {
    /// With no rows yet. The tree's tables have this form too.
    pub(super) fn new(headings: &[&str], name_columns: usize) -> Self {
        Self {
            headings: headings.iter().map(|&name| name.to_owned()).collect(),
            rows: Vec::new(),
            name_columns,
            sources: Vec::new(),
            footnotes: Footnotes::default(),
            notes: Vec::new(),
        }
    }

    /// One for each level at which the frame has sampled rows.
    pub(crate) fn all_of(frame: &Frame) -> Vec<Self> {
        if frame.estimates.is_none() {
            return Vec::new();
        }
        let levels = [Level::Function, Level::Line].into_iter();
        let tables = levels.filter_map(|level| Self::of(frame, level));
        tables.collect()
    }

    fn of(frame: &Frame, level: Level) -> Option<Self> {
        let rows = frame.layout.rows_at(level);
        let columns = &frame.plan().columns;
        let mut shown: Vec<_> = frame.layout.columns_of(rows.clone().next()?).collect();
        // The counts that only serve the metrics come last, as they are many.
        shown.sort_by_key(|&index| match columns[index].kind {
            Kind::Event => 0,
            Kind::Metric => 1,
            Kind::Input => 2,
        });
        let names: &[&str] = match level {
            Level::Line => &["line", "function"],
            _ => &["function", "module"],
        };
        let mut table = Self::new(names, names.len());
        let headings = shown.iter().map(|&index| clean(&columns[index].heading()));
        table.headings.extend(headings);
        for row in rows.clone().filter(|&row| !frame.is_minor(row)) {
            table.add_row(frame, row, &shown);
        }
        table.add_notes(frame, rows, &shown);
        Some(table)
    }

    fn add_row(&mut self, frame: &Frame, index: usize, columns: &[usize]) {
        let row = &frame.layout.rows[index];
        let Some(code) = &row.code else { return };
        let names = match (row.level, &code.line) {
            (Level::Line, Some(_)) => [&*row.label, &code.function],
            (Level::Line, None) => ["[no line]", &code.function],
            _ => [&*row.label, file_name(&code.module)],
        };
        let mut texts = names.map(|name| shortened(name, MAX_NAME_CHARS)).to_vec();
        for &column in columns {
            texts.push(value_text(frame, index, column));
            self.footnotes
                .explain(&frame.cells(index)[column], &frame.plan().columns[column]);
        }
        self.rows.push(texts);
        let source = code.line.as_ref().and_then(|line| line.text.as_deref());
        self.sources.push(source.unwrap_or_default().to_owned());
    }

    fn add_notes(&mut self, frame: &Frame, rows: std::ops::Range<usize>, columns: &[usize]) {
        let mut hits = 0u64;
        for row in rows.clone() {
            let estimates = columns.iter().flat_map(|&index| frame.estimate(row, index));
            hits = estimates
                .flat_map(|own| own.hits)
                .fold(hits, u64::saturating_add);
        }
        let mut note = format!("Estimated from {hits} samples");
        if let Some(coverage) = coverage_note(frame.coverage(rows.start)) {
            note += &format!(", taken {coverage}");
        }
        note += ". Under an event is each row's share of it.";
        let is_metric = |&index: &usize| frame.plan().columns[index].kind == Kind::Metric;
        if columns.iter().any(is_metric) {
            note += " After +- is a metric's 95% margin.";
        }
        self.notes.push(note);
        let hidden = rows.len() - self.rows.len();
        if hidden > 0 {
            self.notes.push(format!(
                "CSV and JSON have {hidden} more, each with under {}% of every event.",
                100.0 * MINOR_SHARE
            ));
        }
    }

    /// How long names may be, so that the values get the room that they need, or a third of it all.
    fn longest_name(&self, widths: &[usize], room: usize) -> usize {
        let (of_names, of_values) = widths.split_at(self.name_columns);
        let for_values: usize = of_values.iter().map(|width| width + GAP).sum();
        let for_names = room - for_values.min(room / 3);
        let fits = |longest: &usize| {
            let widths = of_names.iter().map(|width| width.min(longest) + GAP);
            widths.sum::<usize>() <= for_names
        };
        let widest = of_names.iter().copied().max().unwrap_or(0);
        (0..=widest).rfind(fits).unwrap_or(0)
    }

    /// Appends it as aligned columns, in bands that fit `room`. Writing to memory cannot fail.
    pub(crate) fn push_aligned(&self, room: usize, out: &mut Vec<u8>) {
        let mut lines: Vec<_> = std::iter::once(&self.headings)
            .chain(&self.rows)
            .cloned()
            .collect();
        let widths_of = |lines: &[Vec<String>]| -> Vec<usize> {
            let widest = |column: usize| lines.iter().map(|line| line[column].width()).max();
            (0..self.headings.len()).filter_map(widest).collect()
        };
        let longest = self.longest_name(&widths_of(&lines), room);
        for name in lines
            .iter_mut()
            .flat_map(|line| &mut line[..self.name_columns])
        {
            *name = shortened(name, longest);
        }
        let widths = widths_of(&lines);
        let (of_names, of_values) = widths.split_at(self.name_columns);
        let for_names: usize = of_names.iter().map(|width| width + GAP).sum();
        let of_values = of_values.iter().map(|width| width + GAP);
        for band in bands(
            of_values,
            room.saturating_add(GAP).saturating_sub(for_names),
        ) {
            if band.start > 0 {
                out.push(b'\n');
            }
            let sources = std::iter::once("").chain(self.sources.iter().map(String::as_str));
            for (cells, source) in lines.iter().zip(sources.chain(std::iter::repeat(""))) {
                let mut line = String::new();
                let padding = |column: usize| " ".repeat(widths[column] - cells[column].width());
                for (column, name) in cells[..self.name_columns].iter().enumerate() {
                    line.extend([name, &*padding(column), "  "]);
                }
                for column in band.clone().map(|value| value + self.name_columns) {
                    line.extend([&*padding(column), &cells[column], "  "]);
                }
                let left = room.saturating_sub(line.width());
                if band.end + self.name_columns == widths.len() && left >= MIN_NAME_CHARS {
                    line += &shortened(source, left);
                }
                let _ = writeln!(out, "{}", line.trim_end());
            }
        }
        for footnote in &self.footnotes.0 {
            let _ = writeln!(out, "{} {}", footnote.mark, clean(&footnote.meaning));
        }
        for note in &self.notes {
            let _ = writeln!(out, "{note}");
        }
        out.push(b'\n');
    }
}
