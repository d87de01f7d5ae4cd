//! Each metric before and after the last change of a control, for as long as the chart shows its mark.

use pmctop_core::compare::percent;
use pmctop_core::history::TableFrame;
use pmctop_core::output::text::human;
use ratatui::layout::{Margin, Rect};

use super::canvas::{Canvas, Cut, width};
use crate::tui::state::app::App;
use crate::tui::state::effect::Comparison;
use crate::tui::state::navigation::Focus;
use crate::tui::state::wording::span_text;

struct Figure {
    text: String,
    is_chosen: bool,
}

/// Takes a few lines off the foot of `area`.
pub fn draw(app: &App, focus: Focus, canvas: &mut Canvas, area: &mut Rect) {
    let Some(comparison) = &app.timeline.effect.comparison else {
        return;
    };
    if comparison.at < app.timeline.window().start() {
        return;
    }
    let mut figures = Vec::new();
    for column in 0..focus.table.columns.len() {
        if let Some(text) = figure_text(comparison, Focus { column, ..focus }) {
            figures.push(Figure {
                text,
                is_chosen: column == focus.column,
            });
        }
    }
    let Some(widest) = figures.iter().map(|figure| width(&figure.text) + 3).max() else {
        return;
    };
    let across = usize::from(area.width.saturating_sub(1) / widest).max(1);
    let lines = (figures.len().div_ceil(across) as u16).min(area.height / 5);
    if lines == 0 {
        return;
    }
    let mut strip = area.cut_bottom(lines + 1).inner(Margin::new(1, 0));
    let heading = format!(
        "{}, {}: {} before → {} after",
        comparison.what,
        focus.table.row(focus.row).label,
        span_text((comparison.before.frame.seconds * 1e9) as u64),
        span_text((comparison.after.frame.seconds * 1e9) as u64),
    );
    canvas.text(&mut strip.cut_top(1), &heading, canvas.theme.warning);
    // Where not all fit, the chosen column is among those that do.
    let chosen = figures
        .iter()
        .position(|figure| figure.is_chosen)
        .unwrap_or(0);
    let first_line = (chosen / across + 1).saturating_sub(lines.into());
    for figures in figures.chunks(across).skip(first_line) {
        let mut line = strip.cut_top(1);
        for figure in figures {
            let style = if figure.is_chosen {
                canvas.theme.strong
            } else {
                canvas.theme.text
            };
            canvas.text(&mut line.cut_left(widest), &figure.text, style);
        }
    }
}

/// As in `IPC 1.20 → 1.08 (-10%)`.
fn figure_text(comparison: &Comparison, cell: Focus) -> Option<String> {
    let mut text = cell.table.column(cell.column).heading();
    text += if cell.table.columns[cell.column].grows {
        "/s "
    } else {
        " "
    };
    let before = append_value(&comparison.before, cell, &mut text)?;
    text += " → ";
    let after = append_value(&comparison.after, cell, &mut text)?;
    let change = after / before - 1.0;
    if change.is_finite() {
        text += &format!(" ({})", percent(change));
    }
    Some(text)
}

/// Writes the value that a cell had on one side of the change, and gives it.
fn append_value(side: &TableFrame, cell: Focus, text: &mut String) -> Option<f64> {
    let definition = cell.table.column(cell.column);
    let row = side.table.layout.find(&cell.table.row(cell.home()).id)?;
    let column = side.table.find_column(&definition.name)?;
    let value = side.comparable(row, column)?;
    text.extend(side.cell(row, column).mark());
    human(value, definition.measure, text);
    Some(value)
}
