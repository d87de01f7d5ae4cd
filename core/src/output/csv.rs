//! Frames as CSV: one header, and a line for each row.

use std::fmt::Write;
use std::sync::Arc;

use pmctop_catalog::definitions::ValueUnit;

use super::remarks::{USER_MODE_ONLY, controls_note};
use super::text::clean;
use super::{FrameWriter, PerLayout, push_number, push_time};
use crate::derive::{ChangedControl, Frame, Layout, Row, Spread};
use crate::escape::{csv_fields, push_csv_field};
use crate::plan::{Column, Kind, Plan};
use crate::tasks::TaskKind;

const BEFORE_VALUES: [&str; 6] = ["time", "seconds", "scope", "id", "name", "socket"];
const AFTER_VALUES: [&str; 3] = ["coverage", "source", "remarks"];

#[derive(Default)]
pub struct Csv {
    /// The columns of the first frame. They never change.
    header: Option<Vec<Column>>,
    /// The header has the columns of functions and lines.
    is_sampled: bool,
    /// The header has a column for each thread's process.
    has_pids: bool,
    prepared: PerLayout<Prepared>,
    /// The `time` and `seconds` of the frame being written.
    stamp: Vec<u8>,
    remarks: Remarks,
}

/// What is the same in every frame of a layout.
struct Prepared {
    /// Each row's fields from `scope` to `socket`.
    row_heads: Vec<Vec<u8>>,
    /// For each column of the header, its index in this plan and its unit.
    columns: Vec<Option<(usize, ValueUnit)>>,
    source: Vec<u8>,
    is_user_only: bool,
    has_uncertain: bool,
}

impl Prepared {
    fn new(layout: &Layout, header: &[Column]) -> Self {
        let plan = &layout.plan;
        let find = |wanted: &Column| {
            let index = plan
                .columns
                .iter()
                .position(|column| column.is_same_as(wanted))?;
            Some((index, plan.columns[index].measure))
        };
        Self {
            row_heads: layout.rows.iter().map(row_head).collect(),
            columns: header.iter().map(find).collect(),
            source: csv_fields([&*plan.source]),
            is_user_only: plan.is_user_only(),
            has_uncertain: plan.columns.iter().any(|column| column.uncertain),
        }
    }
}

fn row_head(row: &Row) -> Vec<u8> {
    let socket = row.socket.map(|socket| socket.to_string());
    csv_fields([
        row.level.name(),
        &row.number.to_string(),
        row.name.as_deref().unwrap_or_default(),
        socket.as_deref().unwrap_or_default(),
    ])
}

/// Names that differ in more than letter case. One that is taken gets `_count` or `_metric` added.
fn header_names(frame: &Frame) -> Vec<String> {
    let mut names = Vec::from(BEFORE_VALUES.map(str::to_owned));
    for column in &frame.plan().columns {
        let suffix = if column.kind == Kind::Metric {
            "_metric"
        } else {
            "_count"
        };
        add_unique(&mut names, clean(&column.name), suffix);
    }
    let values = BEFORE_VALUES.len()..names.len();
    names.extend(AFTER_VALUES.map(str::to_owned));
    if frame.spread.is_some() {
        add_unique(&mut names, "runs".to_owned(), "_");
        add_unique(&mut names, "seconds_margin".to_owned(), "_");
    }
    if frame.spread.is_some() || frame.estimates.is_some() {
        for value in values.clone() {
            let name = format!("{}_margin", names[value]);
            add_unique(&mut names, name, "_");
        }
    }
    if frame.estimates.is_some() {
        for (value, column) in values.zip(&frame.plan().columns) {
            if column.kind != Kind::Metric {
                let name = format!("{}_samples", names[value]);
                add_unique(&mut names, name, "_");
            }
        }
        add_unique(&mut names, "function".to_owned(), "_");
        add_unique(&mut names, "module".to_owned(), "_");
    }
    if is_of_threads(frame.plan()) {
        add_unique(&mut names, "pid".to_owned(), "_");
    }
    names
}

fn is_of_threads(plan: &Plan) -> bool {
    plan.target.task_kind() == Some(TaskKind::Thread)
}

fn add_unique(names: &mut Vec<String>, mut name: String, suffix: &str) {
    let taken = || names.iter().map(String::as_str).chain(AFTER_VALUES);
    while taken().any(|taken| taken.eq_ignore_ascii_case(&name)) {
        name += suffix;
    }
    names.push(name);
}

/// Builds the `remarks` field of each row, reusing its memory.
#[derive(Default)]
struct Remarks {
    text: String,
    /// The latest frame's changed controls, and the remark on them.
    controls: Vec<ChangedControl>,
    controls_note: Option<String>,
    /// The plan whose notes have been given. They are long, so only its first line has them.
    noted: Option<Arc<Plan>>,
}

impl Remarks {
    /// The text, ready for one more remark.
    fn next(text: &mut String) -> &mut String {
        if !text.is_empty() {
            text.push_str("; ");
        }
        text
    }

    fn of_row(&mut self, frame: &Frame, row: usize, prepared: &Prepared) -> &str {
        self.text.clear();
        if prepared.is_user_only {
            self.text.push_str(USER_MODE_ONLY);
        }
        if row == 0 {
            self.start_frame(frame);
        }
        if let Some(note) = &self.controls_note {
            Self::next(&mut self.text).push_str(note);
        }
        let cells = frame.cells(row);
        for index in frame.layout.columns_of(row) {
            let cell = &cells[index];
            // Most frames have no remark, and then need not fetch the columns from memory.
            if cell.is_plain() && !prepared.has_uncertain {
                continue;
            }
            let column = &frame.plan().columns[index];
            if column.kind != Kind::Input && (column.uncertain || !cell.is_plain()) {
                Self::next(&mut self.text).extend([&column.name, ": "]);
                cell.push_remark(column, &mut self.text);
            }
        }
        &self.text
    }

    /// Takes in a frame's controls, and adds what only its first row says.
    fn start_frame(&mut self, frame: &Frame) {
        if self.controls != frame.controls.list() {
            self.controls = frame.controls.list().to_vec();
            self.controls_note = controls_note(&self.controls);
        }
        if let Some(left_out) = &frame.left_out {
            // Writing to memory cannot fail.
            let _ = write!(Self::next(&mut self.text), "{left_out}");
        }
        for trigger in &frame.triggers {
            Self::next(&mut self.text).extend(["trigger: ", &trigger.formula]);
        }
        let plan = frame.plan();
        if !self
            .noted
            .as_ref()
            .is_some_and(|noted| Arc::ptr_eq(noted, plan))
        {
            self.noted = Some(plan.clone());
            for note in &plan.notes {
                Self::next(&mut self.text).push_str(note);
            }
        }
    }
}

fn push_margins(
    out: &mut Vec<u8>,
    frame: &Frame,
    row: usize,
    spread: &Spread,
    prepared: &Prepared,
) {
    out.extend(format!(",{}", spread.runs).bytes());
    let of_values = prepared
        .columns
        .iter()
        .map(|column| column.and_then(|(index, _)| frame.margin(row, index)));
    for margin in [spread.seconds_margin].into_iter().chain(of_values) {
        out.push(b',');
        if let Some(margin) = margin {
            push_number(out, margin, ValueUnit::Ratio);
        }
    }
}

/// The fields that only a function or a line fills.
fn push_estimates(
    out: &mut Vec<u8>,
    frame: &Frame,
    row: usize,
    prepared: &Prepared,
    header: &[Column],
) {
    let estimates = || {
        let columns = prepared.columns.iter();
        columns.map(|column| frame.estimate(row, column.as_ref()?.0))
    };
    for estimate in estimates() {
        out.push(b',');
        if let Some(margin) = estimate.and_then(|estimate| estimate.margin) {
            push_number(out, margin, ValueUnit::Ratio);
        }
    }
    for (estimate, column) in estimates().zip(header) {
        if column.kind == Kind::Metric {
            continue;
        }
        out.push(b',');
        if let Some(hits) = estimate.and_then(|estimate| estimate.hits) {
            push_number(out, hits as f64, ValueUnit::Count);
        }
    }
    let code = frame.layout.rows[row].code.as_deref();
    out.push(b',');
    push_csv_field(out, code.map_or("", |code| &code.function));
    out.push(b',');
    push_csv_field(out, code.map_or("", |code| &code.module));
}

impl FrameWriter for Csv {
    fn write(&mut self, frame: &Frame, out: &mut Vec<u8>) {
        let header = self.header.get_or_insert_with(|| {
            out.extend(csv_fields(header_names(frame).iter().map(String::as_str)));
            out.push(b'\n');
            self.is_sampled = frame.estimates.is_some();
            self.has_pids = is_of_threads(frame.plan());
            frame.plan().columns.clone()
        });
        let prepared = self
            .prepared
            .get(&frame.layout, |layout| Prepared::new(layout, header));
        self.stamp.clear();
        push_time(&mut self.stamp, frame.unix_nanos);
        self.stamp.push(b',');
        push_number(&mut self.stamp, frame.seconds, ValueUnit::Seconds);
        self.stamp.push(b',');
        for (row, head) in prepared.row_heads.iter().enumerate() {
            let cells = frame.cells(row);
            out.extend_from_slice(&self.stamp);
            out.extend_from_slice(head);
            for &column in &prepared.columns {
                out.push(b',');
                if let Some((index, measure)) = column
                    && let Ok(value) = cells[index].value
                {
                    push_number(out, value, measure);
                }
            }
            out.push(b',');
            push_number(out, frame.coverage(row), ValueUnit::Fraction);
            out.push(b',');
            out.extend_from_slice(&prepared.source);
            out.push(b',');
            push_csv_field(out, self.remarks.of_row(frame, row, prepared));
            if let Some(spread) = &frame.spread {
                push_margins(out, frame, row, spread, prepared);
            }
            if self.is_sampled {
                push_estimates(out, frame, row, prepared, header);
            }
            if self.has_pids {
                out.push(b',');
                if let Some(pid) = frame.layout.rows[row].id.pid_of_thread() {
                    push_number(out, pid.into(), ValueUnit::Count);
                }
            }
            out.push(b'\n');
        }
    }
}
