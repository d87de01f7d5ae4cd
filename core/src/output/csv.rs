//! Frames as CSV: one header, and a line for each row.

use pmctop_catalog::definitions::ValueUnit;

use super::text::{clean, csv_fields, push_csv_field};
use super::{FrameWriter, PerLayout, push_number, push_time};
use crate::derive::{Frame, Layout};
use crate::plan::{Column, Kind};

#[derive(Default)]
pub struct Csv {
    /// The columns of the first frame. They never change.
    header: Option<Vec<Column>>,
    fixed: PerLayout<Fixed>,
    stamp: Vec<u8>,
    remarks: String,
}

struct Fixed {
    row_heads: Vec<Vec<u8>>,
    /// For each column of the header, its place in this plan and its unit.
    places: Vec<Option<(usize, ValueUnit)>>,
    source: Vec<u8>,
    is_user_only: bool,
    has_uncertain: bool,
}

impl Fixed {
    fn new(layout: &Layout, header: &[Column]) -> Self {
        let columns = &layout.plan.columns;
        let row_head = |row: &crate::derive::Row| {
            let socket = row
                .socket
                .map(|socket| socket.to_string())
                .unwrap_or_default();
            csv_fields([
                row.level.name(),
                &row.number.to_string(),
                row.name.as_deref().unwrap_or_default(),
                &socket,
            ])
        };
        let place = |first: &Column| columns.iter().position(|column| column.is_same_as(first));
        Self {
            row_heads: layout.rows.iter().map(row_head).collect(),
            places: header
                .iter()
                .map(|first| place(first).map(|n| (n, columns[n].measure)))
                .collect(),
            source: csv_fields([&*layout.plan.source]),
            is_user_only: layout.plan.is_user_only(),
            has_uncertain: columns.iter().any(|column| column.uncertain),
        }
    }
}

/// Names that differ in more than letter case. One that is taken gets `_count` or `_metric` added.
fn header_names(frame: &Frame) -> Vec<String> {
    const BEFORE: [&str; 6] = ["time", "seconds", "scope", "id", "name", "socket"];
    const AFTER: [&str; 3] = ["coverage", "source", "remarks"];
    let mut names = Vec::from(BEFORE.map(str::to_owned));
    let add = |names: &mut Vec<String>, mut name: String, suffix: &str| {
        while names
            .iter()
            .map(String::as_str)
            .chain(AFTER)
            .any(|taken| taken.eq_ignore_ascii_case(&name))
        {
            name += suffix;
        }
        names.push(name);
    };
    for column in &frame.plan().columns {
        add(
            &mut names,
            clean(&column.name),
            if column.kind == Kind::Metric {
                "_metric"
            } else {
                "_count"
            },
        );
    }
    let values = BEFORE.len()..names.len();
    names.extend(AFTER.map(str::to_owned));
    if frame.spread.is_some() {
        let margins: Vec<_> = names[values]
            .iter()
            .map(|name| format!("{name}_margin"))
            .collect();
        for name in ["runs", "seconds_margin"]
            .map(str::to_owned)
            .into_iter()
            .chain(margins)
        {
            add(&mut names, name, "_");
        }
    }
    names
}

impl FrameWriter for Csv {
    fn write(&mut self, frame: &Frame, out: &mut Vec<u8>) {
        let columns = &frame.plan().columns;
        let header = self.header.get_or_insert_with(|| {
            out.extend(csv_fields(header_names(frame).iter().map(String::as_str)));
            out.push(b'\n');
            columns.clone()
        });
        let fixed = self
            .fixed
            .get(&frame.layout, |layout| Fixed::new(layout, header));
        self.stamp.clear();
        push_time(&mut self.stamp, frame.unix_nanos);
        self.stamp.push(b',');
        push_number(&mut self.stamp, frame.seconds, ValueUnit::Seconds);
        self.stamp.push(b',');
        for (row, head) in fixed.row_heads.iter().enumerate() {
            let cells = frame.cells(row);
            out.extend_from_slice(&self.stamp);
            out.extend_from_slice(head);
            for &place in &fixed.places {
                out.push(b',');
                if let Some((Ok(value), measure)) =
                    place.map(|(n, measure)| (cells[n].value, measure))
                {
                    push_number(out, value, measure);
                }
            }
            out.push(b',');
            push_number(out, frame.coverage(row), ValueUnit::Fraction);
            out.push(b',');
            out.extend_from_slice(&fixed.source);
            out.push(b',');
            self.remarks.clear();
            self.remarks
                .extend(fixed.is_user_only.then_some("user mode only"));
            if let Some(left_out) = frame.left_out.filter(|_| row == 0) {
                self.remarks.extend([
                    if fixed.is_user_only { "; " } else { "" },
                    &left_out.to_string(),
                ]);
            }
            // Most frames have no remark, and then need not fetch the columns from memory.
            let suspects = frame
                .layout
                .columns_of(row)
                .filter(|&n| fixed.has_uncertain || !cells[n].is_plain());
            for (column, cell) in suspects.map(|n| (&columns[n], &cells[n])) {
                if column.kind != Kind::Input && (column.uncertain || !cell.is_plain()) {
                    let separator = if self.remarks.is_empty() { "" } else { "; " };
                    self.remarks.extend([separator, &column.name, ": "]);
                    self.remarks.extend(cell.remark_in_parts(column));
                }
            }
            push_csv_field(out, &self.remarks);
            if let Some(spread) = &frame.spread {
                out.extend(format!(",{}", spread.runs).bytes());
                let margins = fixed
                    .places
                    .iter()
                    .map(|&place| frame.margin(row, place?.0));
                for margin in [spread.seconds_margin].into_iter().chain(margins) {
                    out.push(b',');
                    margin
                        .into_iter()
                        .for_each(|margin| push_number(out, margin, ValueUnit::Ratio));
                }
            }
            out.push(b'\n');
        }
    }
}
