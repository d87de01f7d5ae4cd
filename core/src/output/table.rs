//! Frames as aligned columns, for people.

use std::io::Write;

use pmctop_catalog::definitions::ValueUnit;
use unicode_width::UnicodeWidthStr;

use super::text::{VALUE_WIDTH, cell_text, clean, exact, margin_text, relative_margin, timestamp};
use super::{FrameWriter, PerLayout};
use crate::derive::Frame;
use crate::plan::Kind;
use crate::sample::Missing;

#[derive(Default)]
pub struct Table {
    fixed: PerLayout<Fixed>,
    cell: String,
    order: Vec<usize>,
    footnotes: Vec<(char, std::borrow::Cow<'static, str>)>,
}

struct Fixed {
    title: String,
    header: String,
    labels: Vec<String>,
    /// Each shown column, and its width.
    columns: Vec<(usize, usize)>,
}

impl Fixed {
    fn new(frame: &Frame) -> Self {
        let (layout, plan) = (&frame.layout, frame.plan());
        let labels: Vec<_> = layout.rows.iter().map(|row| clean(&row.label)).collect();
        let width = labels.iter().map(|label| label.width()).max().unwrap_or(0);
        let (mut header, mut columns) = (" ".repeat(width), Vec::new());
        for (index, column) in plan
            .columns
            .iter()
            .enumerate()
            .filter(|(_, column)| column.is_shown())
        {
            let heading = clean(&column.heading());
            let mut text = String::new();
            let widest = (0..labels.len()).filter(|_| frame.is_total).map(|row| {
                value_text(frame, row, index, &mut text);
                text.len()
            });
            let width = widest.fold(heading.width().max(VALUE_WIDTH), usize::max) + 2;
            header += &format!("{}{heading}", " ".repeat(width - heading.width()));
            columns.push((index, width));
        }
        let view = plan
            .view_name()
            .map(|view| format!("{}, ", clean(view)))
            .unwrap_or_default();
        Self {
            title: format!(
                "{view}{}{}",
                clean(&plan.source),
                if plan.is_user_only() {
                    ", user mode only"
                } else {
                    ""
                }
            ),
            labels: labels
                .iter()
                .map(|label| format!("{label}{}", " ".repeat(width - label.width())))
                .collect(),
            header,
            columns,
        }
    }
}

/// A run's counts are given to the last digit, since runs are compared by them.
fn value_text(frame: &Frame, row: usize, index: usize, out: &mut String) {
    let (column, cell) = (&frame.plan().columns[index], &frame.cells(row)[index]);
    match cell.value {
        Ok(count)
            if frame.is_total
                && column.kind != Kind::Metric
                && column.measure == ValueUnit::Count =>
        {
            out.clear();
            out.extend(cell.mark());
            exact(count, out);
        }
        _ => cell_text(cell, column, out),
    }
}

fn push_margins(frame: &Frame, row: usize, fixed: &Fixed, out: &mut Vec<u8>) {
    let cell = |&(column, width): &(usize, usize)| {
        format!(
            "{:>width$}",
            margin_text(frame, row, column).unwrap_or_default()
        )
    };
    let line: String = [" ".repeat(fixed.labels[row].width())]
        .into_iter()
        .chain(fixed.columns.iter().map(cell))
        .collect();
    if !line.trim().is_empty() {
        let _ = writeln!(out, "{}", line.trim_end());
    }
}

/// The whole run's counts behind its metrics, and how the runs' times spread.
fn push_summary(frame: &Frame, out: &mut Vec<u8>) {
    let (start, mut text) = (out.len(), String::new());
    let inputs = frame
        .plan()
        .columns
        .iter()
        .enumerate()
        .filter(|(_, column)| column.kind == Kind::Input);
    for (index, column) in inputs.filter(|&(index, _)| frame.cells(0)[index].value.is_ok()) {
        value_text(frame, 0, index, &mut text);
        let margin = margin_text(frame, 0, index)
            .map(|margin| format!("  {margin}"))
            .unwrap_or_default();
        let _ = writeln!(out, "{text:>20}  {}{margin}", clean(&column.heading()));
    }
    if let Some((spread, margin)) = frame
        .spread
        .as_ref()
        .and_then(|spread| Some((spread, spread.seconds_margin?)))
    {
        let (seconds, margin) = (frame.seconds, relative_margin(margin, frame.seconds));
        let _ = writeln!(
            out,
            "{seconds:>20.6}  seconds  {margin}\nMeans of {} runs, with 95% confidence intervals.",
            spread.runs
        );
    }
    if out.len() > start {
        out.push(b'\n');
    }
}

impl FrameWriter for Table {
    fn conclude(&mut self, sentence: &str, out: &mut Vec<u8>) {
        let _ = writeln!(out, "{}", clean(sentence));
    }

    fn write(&mut self, frame: &Frame, out: &mut Vec<u8>) {
        let (fixed, columns) = (
            self.fixed.get(&frame.layout, |_| Fixed::new(frame)),
            &frame.plan().columns,
        );
        // Writing to memory cannot fail.
        let _ = writeln!(
            out,
            "{:.3}  {:.3} s  {}\n{}",
            timestamp(frame.unix_nanos),
            frame.seconds,
            fixed.title,
            fixed.header
        );
        self.footnotes.clear();
        self.order.clear();
        self.order.extend(0..fixed.labels.len());
        // Tasks come last, the largest in the first column first.
        let first_task = frame
            .layout
            .rows
            .partition_point(|row| row.level.task_kind().is_none());
        let size = |row| {
            fixed
                .columns
                .first()
                .and_then(|&(column, _)| frame.cells(row)[column].value.ok())
                .unwrap_or(-1.0)
        };
        self.order[first_task..]
            .sort_unstable_by(|&a, &b| size(b).total_cmp(&size(a)).then(a.cmp(&b)));
        for &row in &self.order {
            let (label, cells) = (&fixed.labels[row], frame.cells(row));
            if fixed
                .columns
                .iter()
                .all(|&(column, _)| cells[column].value == Err(Missing::Elsewhere))
            {
                continue;
            }
            out.extend_from_slice(label.as_bytes());
            for &(index, width) in &fixed.columns {
                let (column, cell) = (&columns[index], &cells[index]);
                value_text(frame, row, index, &mut self.cell);
                let _ = write!(out, "{:>width$}", self.cell);
                let footnote = cell.mark().map(|mark| (mark, cell.remark(column)));
                self.footnotes
                    .extend(footnote.filter(|footnote| !self.footnotes.contains(footnote)));
            }
            out.truncate(out.trim_ascii_end().len());
            if (0.0001..0.995).contains(&frame.coverage(row)) {
                let _ = write!(out, "  ({:.0}% of the time)", 100.0 * frame.coverage(row));
            }
            out.push(b'\n');
            if frame.spread.is_some() {
                push_margins(frame, row, fixed, out);
            }
        }
        for (mark, text) in &self.footnotes {
            let _ = writeln!(out, "{mark} {}", clean(text));
        }
        if let Some(left_out) = frame.left_out {
            let _ = writeln!(out, "{left_out}");
        }
        out.push(b'\n');
        if frame.is_total {
            push_summary(frame, out);
        }
    }
}
