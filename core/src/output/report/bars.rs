//! Each row's top-down classes as one stacked bar.

use pmctop_catalog::definitions::BarPart;

use super::html_text::escape;
use crate::catalog::Catalog;
use crate::derive::Frame;

/// The style sheet has a colour for this many parts.
const COLOURS: usize = 5;

/// A bar for each row that has every class, with a legend. `None` if no row has.
pub fn html(frame: &Frame) -> Option<String> {
    let mut parts = Catalog::for_cpu(&frame.plan().machine.identity)
        .screen()
        .bar;
    let is_counted = |part: &BarPart| {
        let mut columns = frame.plan().columns.iter();
        columns.any(|column| column.name == part.metric && column.is_shown())
    };
    parts.retain(|part| !part.optional || is_counted(part));
    let mut lines = String::new();
    for (index, row) in frame.counted_rows().iter().enumerate() {
        if let Some(bar) = bar(frame, index, &parts) {
            lines += &format!("<span>{}</span><div>{bar}</div>\n", escape(&row.label));
        }
    }
    if lines.is_empty() {
        return None;
    }
    let mut legend = String::new();
    for (index, part) in parts.iter().enumerate() {
        legend += &format!(
            r#"<i class="part{}"></i> {} "#,
            index % COLOURS,
            escape(&part.label)
        );
    }
    Some(format!(
        r#"<p class="legend">{legend}</p><div class="scroll bars">{lines}</div>"#
    ))
}

/// `None` if any part is missing or in doubt.
fn bar(frame: &Frame, row: usize, parts: &[BarPart]) -> Option<String> {
    let mut bar = String::new();
    for (index, part) in parts.iter().enumerate() {
        let cell = frame
            .cell(row, &part.metric)
            .filter(|cell| cell.is_plain())?;
        let percent = 100.0 * cell.value.ok()?;
        bar += &format!(
            r#"<i class="part{}" style="width:{percent:.1}%" title="{}: {percent:.1}%"></i>"#,
            index % COLOURS,
            escape(&part.label)
        );
    }
    Some(bar)
}
