//! What is particular to the rows of functions and lines: shares, margins, files and source text.

use pmctop_core::derive::{Layout, Level, Row};
use pmctop_core::output::text::cell_text;
use pmctop_core::plan::Kind;
use ratatui::layout::Rect;

use super::canvas::{Canvas, Cut};
use crate::tui::state::app::App;
use crate::tui::state::navigation::Focus;

/// The room that a margin takes after a value, as in ` ±12%`.
const MARGIN_WIDTH: u16 = 6;
/// As in `~100.0%`.
const SHARE_WIDTH: u16 = 7;
const SHARE_BAR_WIDTH: u16 = 10;

/// The room for a sampled column, given that of its value alone.
pub fn values_width(kind: Kind, value: u16) -> u16 {
    match kind {
        Kind::Metric => value + MARGIN_WIDTH,
        Kind::Event | Kind::Input => SHARE_WIDTH,
    }
}

pub fn label(row: &Row) -> &str {
    match &row.code {
        Some(code) if row.level == Level::Line && code.line.is_none() => "[no line]",
        _ => &row.label,
    }
}

/// A sampled row's share of a count. Lines that were reached through their function share out its count.
pub fn share(app: &App, cell: Focus) -> Option<f64> {
    let holder = app.navigation.view.holder_of_code(cell.table);
    let column = cell.table.columns[cell.column].index;
    let frame = &cell.shown.frame;
    frame.share(cell.row, column, holder.unwrap_or(Layout::TOTAL))
}

/// A cell of a table of code: a count as its share, and a metric with its margin.
pub fn value_text(app: &App, cell: Focus, text: &mut String) {
    let column = cell.table.column(cell.column);
    let own = cell.shown.cell(cell.row, cell.column);
    cell_text(own, column, text);
    if let Some(share) = share(app, cell) {
        *text = String::from_iter(own.mark()) + &format!("{:.1}%", 100.0 * share);
    } else if column.kind == Kind::Metric {
        let index = cell.table.columns[cell.column].index;
        let margin = match (own.value, cell.shown.frame.margin(cell.row, index)) {
            (Ok(value), Some(margin)) if value != 0.0 => {
                format!("±{:.0}%", (100.0 * margin / value.abs()).min(999.0))
            }
            _ => String::new(),
        };
        *text += &format!("{margin:>width$}", width = MARGIN_WIDTH.into());
    }
}

/// Draws a line's share of the chosen event as a bar, and its source text after that.
pub fn source(app: &App, cell: Focus, canvas: &mut Canvas, mut area: Rect) {
    let theme = canvas.theme;
    let Some(code) = &cell.table.row(cell.row).code else {
        return;
    };
    if area.width >= 5 * SHARE_BAR_WIDTH {
        let length = share(app, cell).unwrap_or(0.0) * f64::from(SHARE_BAR_WIDTH);
        let mut bar = area.cut_left(SHARE_BAR_WIDTH);
        canvas.fill(bar.cut_left(length.round() as u16), '▇', theme.graph);
        area.cut_left(1);
    }
    let text = code.line.as_ref().and_then(|line| line.text.as_deref());
    if app.navigation.view.holder_of_code(cell.table).is_none() {
        canvas.text(&mut area, &format!("{}: ", code.function), theme.faint);
    }
    match (text, &code.line) {
        (Some(text), _) => canvas.text(&mut area, text, theme.text),
        (None, Some(line)) => canvas.text(&mut area, &line.file, theme.faint),
        (None, None) => canvas.text(&mut area, "no debug information", theme.faint),
    };
}
