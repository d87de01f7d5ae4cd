//! The text of a rule, with its placeholders.

use pmctop_catalog::definitions::ValueUnit;
use pmctop_catalog::name::same;

use super::value;
use crate::derive::{Frame, Level};
use crate::output::text::human;
use crate::plan::Target;

/// The metrics whose values a rule's text gives.
pub(super) fn metrics_in(template: &str) -> Vec<String> {
    let placeholders = template.split('{').filter_map(|part| part.split_once('}'));
    placeholders
        .map(|(name, _)| name.strip_prefix("rest ").unwrap_or(name))
        .filter(|name| !["row", "share"].contains(name))
        .map(str::to_owned)
        .collect()
}

/// Fills in a rule's text; `None` if a value that it names cannot be trusted.
pub(super) fn fill(template: &str, frame: &Frame, row: usize) -> Option<String> {
    let mut text = String::new();
    let mut rest = template;
    while let Some((before, more)) = rest.split_once('{')
        && let Some((placeholder, after)) = more.split_once('}')
    {
        text.push_str(before);
        if placeholder == "row" {
            text.push_str(row_name(frame, row));
        } else if let Some(metric) = placeholder.strip_prefix("rest ") {
            push_value(&mut text, frame, metric, 1.0 - value(frame, row, metric)?)?;
        } else {
            push_value(
                &mut text,
                frame,
                placeholder,
                value(frame, row, placeholder)?,
            )?;
        }
        rest = after;
    }
    Some(text + rest)
}

fn row_name(frame: &Frame, row: usize) -> &str {
    let layout = &frame.layout;
    let row = match layout.rows[row].level {
        Level::TaskType => &layout.rows[layout.parent(row).unwrap_or(row)],
        _ => &layout.rows[row],
    };
    if row.level != Level::Machine {
        &row.label
    } else if let Target::Cgroup { .. } = frame.plan().target {
        "the cgroup"
    } else if frame.plan().target.is_task() {
        "the program"
    } else {
        "the machine"
    }
}

/// Writes a value in a metric's unit; `None` if the frame lacks the metric.
fn push_value(text: &mut String, frame: &Frame, metric: &str, value: f64) -> Option<()> {
    let mut columns = frame.plan().columns.iter();
    match columns.find(|column| same(&column.name, metric))?.measure {
        ValueUnit::Fraction => text.push_str(&format!("{:.0}%", 100.0 * value)),
        measure => human(value, measure, text),
    }
    Some(())
}
