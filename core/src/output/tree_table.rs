//! The top-down tree of a frame, as tables for people: its nodes, and then each row's bottleneck.

use pmctop_catalog::definitions::ValueUnit;

use super::code_table::CodeTable;
use super::remarks::coverage_note;
use super::text::{cell_text, clean, margin_text};
use crate::derive::{Frame, Layout, Level};
use crate::tree::{RowTree, Trees};

/// The characters in the bar of a node at 100%.
const BAR_WIDTH: f64 = 20.0;

/// The tables of a frame; `None` if it is not of a tree.
pub(super) fn tree_tables(frame: &Frame) -> Option<Vec<CodeTable>> {
    let trees = &Trees::of(frame.plan())?;
    let mut tables = Vec::new();
    let total = trees.of_row(frame, Layout::TOTAL);
    tables.extend(total.map(|tree| nodes(frame, &tree)));
    tables.extend(bottlenecks(frame, trees));
    if let (Some(table), Some(left_out)) = (tables.last_mut(), &frame.left_out) {
        table.notes.push(left_out.to_string());
    }
    Some(tables)
}

fn value_text(frame: &Frame, row: usize, column: usize, table: &mut CodeTable) -> String {
    let (cell, own) = (&frame.cells(row)[column], &frame.plan().columns[column]);
    let mut text = String::new();
    cell_text(cell, own, &mut text);
    table.footnotes.explain(cell, own);
    match margin_text(frame, row, column) {
        Some(margin) => format!("{text} {margin}"),
        None => text,
    }
}

/// The total's nodes, and under them its other values and what to do next.
fn nodes(frame: &Frame, tree: &RowTree) -> CodeTable {
    let label = &frame.layout.rows[tree.row].label;
    let mut table = CodeTable::new(&[&clean(label), "", "", "share", "counted"], 3);
    let path = tree.bottleneck();
    for node in tree.counted() {
        let (column, cell) = (tree.column(node), tree.cell(node));
        // Dots indent it, as a page would drop spaces.
        let indent = ". ".repeat(usize::from(tree.nodes[node].level) - 1);
        let doubt = if column.uncertain { "?" } else { "" };
        let mark = if path.contains(&node) {
            "<=="
        } else if tree.matters(node) {
            "*"
        } else {
            ""
        };
        let mut bar = String::new();
        if let (Ok(share), ValueUnit::Fraction) = (cell.value, column.measure) {
            bar = "#".repeat((share.clamp(0.0, 1.0) * BAR_WIDTH).round() as usize);
        }
        let value = value_text(frame, tree.row, tree.nodes[node].column, &mut table);
        table.rows.push(vec![
            format!("{indent}{}{doubt}", clean(&column.name)),
            mark.to_owned(),
            bar,
            value,
            format!("{:.0}%", 100.0 * cell.coverage),
        ]);
    }
    let mut others = Vec::new();
    for (index, column) in frame.plan().columns.iter().enumerate() {
        if column.is_shown() && column.node.is_none() {
            let value = value_text(frame, Layout::TOTAL, index, &mut table);
            others.push(format!("{} {value}", column.heading()));
        }
    }
    let mut notes = vec![
        "<== marks the path to the bottleneck, and * any other node that is past its threshold."
            .into(),
    ];
    notes.extend((!others.is_empty()).then(|| others.join(", ")));
    notes.extend(tree.sentence(Layout::TOTAL));
    if let Some(&last) = path.last() {
        if !tree.nodes[last].children.is_empty() && !tree.nodes[last].is_open {
            let depth = tree.nodes[last].level + 1;
            let name = &tree.column(last).name;
            notes.push(format!(
                "The parts of {name} were not counted; --depth {depth} counts them from the start."
            ));
        }
        notes.extend(tree.advice(last).map(str::to_owned));
        let find = |event| format!("To find the code: --by function -e {event}");
        notes.extend(tree.event_to_sample(last).map(find));
    }
    table.notes = notes.iter().map(|note| clean(note)).collect();
    table
}

/// A line for each row but the total, unless there is only one.
fn bottlenecks(frame: &Frame, trees: &Trees) -> Option<CodeTable> {
    let mut table = CodeTable::new(&["", "bottleneck, as far as it was counted"], 2);
    for (index, row) in frame.counted_rows().iter().enumerate() {
        let Some(tree) = trees.of_row(frame, index) else {
            continue;
        };
        let has_values = tree.counted().any(|node| tree.cell(node).value.is_ok());
        if row.level == Level::Machine || tree.row != index || !has_values {
            continue;
        }
        let path = tree.bottleneck();
        let mut text = clean(&tree.describe(&path));
        if path.is_empty() {
            text.push_str("none");
        }
        if let Some(note) = coverage_note(frame.coverage(index)) {
            text += &format!("  ({note})");
        }
        table.rows.push(vec![clean(&row.label), text]);
    }
    (table.rows.len() > 1).then_some(table)
}
