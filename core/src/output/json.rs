//! A frame as one line of JSON.

use pmctop_catalog::definitions::ValueUnit;
use serde::Serialize;
use serde_json::{Map, json};

use super::remarks::OUT_OF_RANGE;
use super::{FrameWriter, Judge, PerLayout, push_number, push_time};
use crate::derive::{Cell, Frame, Layout, Level, Row, RowId};
use crate::escape::push_json;
use crate::plan::{Column, Kind, Plan};
use crate::tree::Trees;

#[derive(Default)]
pub struct Json {
    prepared: PerLayout<Prepared>,
    judge: Option<Judge>,
}

/// The text that is the same in every frame of a layout.
struct Prepared {
    plan_members: Vec<u8>,
    /// Each row's object, up to its values.
    row_heads: Vec<Vec<u8>>,
    /// Each column's name in quotes, and a colon.
    keys: Vec<Vec<u8>>,
    trees: Option<Trees>,
}

impl Prepared {
    fn new(layout: &Layout) -> Self {
        Self {
            plan_members: plan_members(&layout.plan),
            row_heads: layout
                .rows
                .iter()
                .map(|row| row_head(row, &layout.plan))
                .collect(),
            keys: layout.plan.columns.iter().map(key).collect(),
            trees: Trees::of(&layout.plan),
        }
    }
}

/// Appends the key of an object's member that is not its first. The key needs no escaping.
fn push_key(out: &mut Vec<u8>, key: &str) {
    for part in [",\"", key, "\":"] {
        out.extend_from_slice(part.as_bytes());
    }
}

fn push_member(out: &mut Vec<u8>, key: &str, value: &(impl Serialize + ?Sized)) {
    push_key(out, key);
    push_json(out, value);
}

/// Ends a list or an object whose items each end with a comma.
fn close(out: &mut Vec<u8>, bracket: u8) {
    out.pop_if(|last| *last == b',');
    out.push(bracket);
}

fn plan_members(plan: &Plan) -> Vec<u8> {
    let mut out = Vec::new();
    push_member(&mut out, "view", &plan.view_name());
    push_member(&mut out, "simulated", &plan.machine.simulated);
    push_member(&mut out, "cpu", &plan.machine.identity.brand);
    push_member(&mut out, "source", &plan.source);
    push_member(&mut out, "host", &plan.machine.name);
    if plan.is_user_only() {
        push_member(&mut out, "user_only", &true);
    }
    let uncertain = plan.columns.iter().filter(|column| column.uncertain);
    let uncertain: Vec<_> = uncertain.map(|column| &column.name).collect();
    if !uncertain.is_empty() {
        push_member(&mut out, "uncertain", &uncertain);
    }
    if !plan.notes.is_empty() {
        push_member(&mut out, "notes", &plan.notes);
    }
    out
}

fn row_head(row: &Row, plan: &Plan) -> Vec<u8> {
    let mut out = Vec::from(br#"{"scope":"#);
    push_json(&mut out, row.level.name());
    push_member(&mut out, "id", &row.number);
    if let Some(name) = &row.name {
        push_member(&mut out, "name", name);
    }
    if row.level.task_kind().is_some() || row.level == Level::Box {
        push_member(&mut out, "label", &row.label);
    }
    if let Some(socket) = &row.socket {
        push_member(&mut out, "socket", socket);
    }
    if let Some(pid) = row.id.pid_of_thread() {
        push_member(&mut out, "pid", &pid);
    }
    if let RowId::TaskOnType { core_type, .. } = row.id {
        push_member(
            &mut out,
            "core_type",
            &plan.machine.core_types[core_type].name,
        );
    }
    if let Some(code) = &row.code {
        if row.level == Level::Line {
            push_member(&mut out, "function", &*code.function);
        }
        push_member(&mut out, "module", &*code.module);
    }
    out
}

fn key(column: &Column) -> Vec<u8> {
    let mut out = Vec::new();
    push_json(&mut out, &column.name);
    out.push(b':');
    out
}

/// The object of a row that holds a column's value.
#[derive(Clone, Copy, PartialEq)]
enum Section {
    Metrics,
    Counts,
}

impl Section {
    fn of(column: &Column) -> Self {
        if column.kind == Kind::Metric {
            Self::Metrics
        } else {
            Self::Counts
        }
    }
}

/// Writes the members of one row.
struct RowWriter<'a> {
    frame: &'a Frame,
    row: usize,
    keys: &'a [Vec<u8>],
}

impl RowWriter<'_> {
    /// The row's cells, each with the index of its column.
    fn cells(&self) -> impl Iterator<Item = (usize, &Column, &Cell)> {
        let columns = &self.frame.plan().columns;
        let cells = self.frame.cells(self.row);
        let indices = self.frame.layout.columns_of(self.row);
        indices.map(move |index| (index, &columns[index], &cells[index]))
    }

    fn write(&self, out: &mut Vec<u8>) {
        self.push_values(out, "metrics", Section::Metrics);
        self.push_values(out, "counts", Section::Counts);
        push_key(out, "coverage");
        push_number(out, self.frame.coverage(self.row), ValueUnit::Fraction);
        let is_sampled = self.frame.layout.rows[self.row].code.is_some();
        if is_sampled {
            self.push_samples(out);
        }
        if is_sampled || self.frame.spread.is_some() {
            self.push_margins(out);
        }
        if self.cells().all(|(_, _, cell)| cell.is_plain()) {
            return;
        }
        self.push_remarks(out, "missing", Cell::reason_in_parts);
        self.push_remarks(out, "partial", |cell, _| {
            Some([cell.partial?.reason(), "", ""])
        });
        self.push_remarks(out, "flagged", |cell, _| {
            cell.out_of_range.then_some([OUT_OF_RANGE, "", ""])
        });
    }

    fn push_values(&self, out: &mut Vec<u8>, key: &str, section: Section) {
        push_key(out, key);
        out.push(b'{');
        for (index, column, cell) in self.cells() {
            if Section::of(column) != section {
                continue;
            }
            out.extend_from_slice(&self.keys[index]);
            match cell.value {
                Ok(value) => push_number(out, value, column.measure),
                Err(_) => out.extend_from_slice(b"null"),
            }
            out.push(b',');
        }
        close(out, b'}');
    }

    /// For each event of a function or a line: its samples, and its share among such rows.
    fn push_samples(&self, out: &mut Vec<u8>) {
        let mut samples = Map::new();
        let mut shares = Map::new();
        for (index, column, _) in self.cells() {
            if let Some(estimate) = self.frame.estimate(self.row, index)
                && let Some(hits) = estimate.hits
            {
                samples.insert(column.name.clone(), json!(hits));
                shares.insert(column.name.clone(), json!(estimate.share));
            }
        }
        push_member(out, "samples", &samples);
        push_member(out, "shares", &shares);
    }

    fn push_margins(&self, out: &mut Vec<u8>) {
        let mut metrics = Map::new();
        let mut counts = Map::new();
        for (index, column, _) in self.cells() {
            let section = match Section::of(column) {
                Section::Metrics => &mut metrics,
                Section::Counts => &mut counts,
            };
            section.insert(
                column.name.clone(),
                json!(self.frame.margin(self.row, index)),
            );
        }
        push_member(
            out,
            "margins",
            &json!({"metrics": metrics, "counts": counts}),
        );
    }

    /// Appends an object with the remark of each cell that has one, unless none has.
    fn push_remarks(
        &self,
        out: &mut Vec<u8>,
        key: &str,
        remark: for<'c> fn(&Cell, &'c Column) -> Option<[&'c str; 3]>,
    ) {
        let mut is_open = false;
        for (index, column, cell) in self.cells() {
            let Some([first, second, third]) = remark(cell, column) else {
                continue;
            };
            if !is_open {
                push_key(out, key);
                out.push(b'{');
                is_open = true;
            }
            out.extend_from_slice(&self.keys[index]);
            push_json(out, &format_args!("{first}{second}{third}"));
            out.push(b',');
        }
        if is_open {
            close(out, b'}');
        }
    }
}

/// The path to the total's bottleneck, and the share of the time for which each node was counted.
fn push_tree(out: &mut Vec<u8>, frame: &Frame, trees: &Trees) {
    let mut path = Vec::new();
    let mut coverage = Map::new();
    if let Some(tree) = trees.of_row(frame, Layout::TOTAL) {
        let name = |node| &tree.column(node).name;
        path.extend(tree.bottleneck().into_iter().map(name));
        for node in tree.counted() {
            coverage.insert(name(node).clone(), json!(tree.cell(node).coverage));
        }
    }
    push_member(out, "bottleneck", &path);
    push_member(out, "node_coverage", &coverage);
}

impl FrameWriter for Json {
    fn set_judge(&mut self, judge: Judge) {
        self.judge = Some(judge);
    }

    fn write(&mut self, frame: &Frame, out: &mut Vec<u8>) {
        let prepared = self.prepared.get(&frame.layout, Prepared::new);
        out.extend_from_slice(br#"{"time":""#);
        push_time(out, frame.unix_nanos);
        out.push(b'"');
        push_key(out, "seconds");
        push_number(out, frame.seconds, ValueUnit::Seconds);
        if let Some(spread) = &frame.spread {
            push_member(out, "runs", &spread.runs);
            push_member(out, "seconds_margin", &spread.seconds_margin);
        }
        out.extend_from_slice(&prepared.plan_members);
        if !frame.controls.list().is_empty() {
            push_member(out, "controls", frame.controls.list());
        }
        if !frame.triggers.is_empty() {
            let formulas = frame.triggers.iter().map(|trigger| &trigger.formula);
            push_member(out, "triggers", &formulas.collect::<Vec<_>>());
        }
        let verdict = self.judge.as_mut().and_then(|judge| judge(frame));
        push_member(out, "verdict", &verdict);
        if let Some(trees) = &prepared.trees {
            push_tree(out, frame, trees);
        }
        push_key(out, "rows");
        out.push(b'[');
        for (row, head) in prepared.row_heads.iter().enumerate() {
            out.extend_from_slice(head);
            let keys = &prepared.keys;
            RowWriter { frame, row, keys }.write(out);
            out.extend_from_slice(b"},");
        }
        close(out, b']');
        if let Some(left_out) = &frame.left_out {
            push_member(out, "left_out", left_out);
        }
        out.extend_from_slice(b"}\n");
    }
}
