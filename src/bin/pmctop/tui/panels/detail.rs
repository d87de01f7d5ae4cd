//! What the chosen cell means, and the counts that it was computed from.

use pmctop_core::output::text::{cell_text, exact, human};
use pmctop_core::plan::{Kind, Plan};
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::{span_text, value_text};
use crate::tui::canvas::{Canvas, Cut, first_line};
use crate::tui::keys::Action;
use crate::tui::state::{App, Focus};

/// Text for the left of a line, with its style, and for its right.
pub type Line = (String, Style, String);

pub fn title(focus: Focus) -> String {
    format!(
        "{} of {}",
        focus.table_index.column(focus.column).name,
        focus.table_index.row(focus.home()).label
    )
}

/// The columns that count the events which a column uses.
fn inputs(plan: &Plan, column: usize) -> impl Iterator<Item = usize> {
    let events = move |column: usize| {
        plan.columns[column]
            .bindings
            .iter()
            .flatten()
            .flat_map(|binding| &binding.inputs)
            .map(|&id| &plan.member(id).event)
    };
    let is_used =
        move |&count: &usize| events(count).any(|event| events(column).any(|used| used == event));
    (0..plan.columns.len())
        .filter(|&count| plan.columns[count].kind != Kind::Metric)
        .filter(is_used)
}

pub fn lines(app: &App, focus: Focus, with_notes: bool, room: u16) -> Vec<Line> {
    let (theme, frame, row) = (&app.theme, &focus.moment.frame, focus.home());
    let (column, cell) = (
        focus.table_index.column(focus.column),
        focus.moment.cell(row, focus.column),
    );
    let wrapped = |lines: &mut Vec<Line>, mut text: &str, style| {
        while !text.is_empty() {
            let (line, rest) = first_line(text, room);
            lines.push((line.to_owned(), style, String::new()));
            text = rest;
        }
    };
    let (mut lines, mut value) = (Vec::new(), String::new());
    wrapped(&mut lines, &cell.remark(column), theme.warning);
    wrapped(&mut lines, &column.about, theme.text);
    cell_text(cell, column, &mut value);
    wrapped(
        &mut lines,
        &format!("{value} = {}", column.formula),
        theme.accent,
    );
    for index in inputs(frame.plan(), focus.table_index.columns[focus.column].index) {
        let (count, cell) = (&frame.plan().columns[index], &frame.cells(row)[index]);
        let mut number = String::new();
        match cell.value {
            Ok(value) if value >= 1e3 => exact(value, &mut number),
            Ok(value) => human(value, count.measure, &mut number),
            Err(_) => number.push('-'),
        }
        lines.push((count.name.clone(), theme.faint, number));
    }
    let length = span_text((frame.seconds * 1e9) as u64);
    lines.push((
        "coverage".to_owned(),
        theme.faint,
        format!("{:.0}% of {length}", 100.0 * cell.coverage),
    ));
    let (end, window) = app.window();
    let charted = app
        .history
        .series(focus.table_index, row, focus.column, end)
        .take_while(|point| point.to > end.saturating_sub(window));
    let extremes = charted
        .filter_map(|point| point.value)
        .map(|value| (value, value))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    if let Some((least, most)) = extremes {
        let [least, most] = [least, most].map(|value| value_text(value.into(), column.measure));
        lines.push((
            "charted".to_owned(),
            theme.faint,
            format!("{least} to {most}"),
        ));
    }
    for note in app.notes().filter(|_| with_notes) {
        lines.push(Line::default());
        wrapped(&mut lines, note, theme.warning);
    }
    lines
}

pub fn write(canvas: &mut Canvas, mut area: Rect, lines: &[Line]) {
    for (left, style, right) in lines {
        let mut line = area.cut_top(1);
        canvas.text_right(&mut line, right, canvas.theme.text);
        line.cut_right(u16::from(!right.is_empty()));
        canvas.text(&mut line, left, *style);
    }
}

pub fn draw(app: &App, focus: Focus, canvas: &mut Canvas, area: Rect) {
    let mut panel = canvas.panel(area, &title(focus));
    let lines = lines(app, focus, false, panel.inside.width);
    if lines.len() > panel.inside.height.into() {
        canvas.text_right(&mut panel.bottom, " d more ", canvas.theme.faint);
    }
    write(canvas, panel.inside, &lines);
    canvas.on_click(area, Action::Details);
}
