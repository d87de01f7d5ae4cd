//! Frames as aligned columns, for people.

use std::io::Write;

use unicode_width::UnicodeWidthStr;

use super::text::{VALUE_WIDTH, cell_text, clean, timestamp};
use super::{FrameWriter, PerLayout};
use crate::derive::{Frame, Layout};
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
    fn new(layout: &Layout) -> Self {
        let plan = &layout.plan;
        let labels: Vec<_> = layout.rows.iter().map(|row| clean(&row.label)).collect();
        let width = labels.iter().map(|label| label.width()).max().unwrap_or(0);
        let (mut header, mut columns) = (" ".repeat(width), Vec::new());
        for (index, column) in plan.columns.iter().enumerate().filter(|(_, column)| column.is_shown()) {
            let heading = clean(&column.heading());
            let width = heading.width().max(VALUE_WIDTH) + 2;
            header += &format!("{}{heading}", " ".repeat(width - heading.width()));
            columns.push((index, width));
        }
        let view = plan.view_name().map(|view| format!("{}, ", clean(view))).unwrap_or_default();
        Self {
            title: format!(
                "{view}{}{}",
                clean(&plan.source),
                if plan.is_user_only() { ", user mode only" } else { "" }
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

impl FrameWriter for Table {
    fn write(&mut self, frame: &Frame, out: &mut Vec<u8>) {
        let (fixed, columns) = (self.fixed.get(&frame.layout, Fixed::new), &frame.plan().columns);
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
        let first_task = frame.layout.rows.partition_point(|row| row.level.task_kind().is_none());
        let size = |row| {
            fixed.columns.first().and_then(|&(column, _)| frame.cells(row)[column].value.ok()).unwrap_or(-1.0)
        };
        self.order[first_task..].sort_unstable_by(|&a, &b| size(b).total_cmp(&size(a)).then(a.cmp(&b)));
        for &row in &self.order {
            let (label, cells) = (&fixed.labels[row], frame.cells(row));
            if fixed.columns.iter().all(|&(column, _)| cells[column].value == Err(Missing::Elsewhere)) {
                continue;
            }
            out.extend_from_slice(label.as_bytes());
            for &(index, width) in &fixed.columns {
                let (column, cell) = (&columns[index], &cells[index]);
                cell_text(cell, column, &mut self.cell);
                let _ = write!(out, "{:>width$}", self.cell);
                let footnote = cell.mark().map(|mark| (mark, cell.remark(column)));
                self.footnotes.extend(footnote.filter(|footnote| !self.footnotes.contains(footnote)));
            }
            out.truncate(out.trim_ascii_end().len());
            if (0.0001..0.995).contains(&frame.coverage(row)) {
                let _ = write!(out, "  ({:.0}% of the time)", 100.0 * frame.coverage(row));
            }
            out.push(b'\n');
        }
        for (mark, text) in &self.footnotes {
            let _ = writeln!(out, "{mark} {}", clean(text));
        }
        if let Some(left_out) = frame.left_out {
            let _ = writeln!(out, "{left_out}");
        }
        out.push(b'\n');
    }
}
