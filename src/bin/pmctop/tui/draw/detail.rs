//! What the chosen cell means, and the counts that it was computed from.

use pmctop_core::output::text::{cell_text, exact, human};
use pmctop_core::plan::{Column, Event, Kind, Plan};
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::canvas::{Canvas, Cut, value_text, wrap};
use super::theme::Theme;
use crate::tui::input::action::Action;
use crate::tui::state::app::App;
use crate::tui::state::navigation::Focus;
use crate::tui::state::wording::span_text;

#[derive(Default)]
pub struct Line {
    left: String,
    style: Style,
    right: String,
}

/// The text on a cell, wrapped to a width.
pub struct Details {
    pub lines: Vec<Line>,
    room: u16,
}

pub fn title(focus: Focus) -> String {
    format!(
        "{} of {}",
        focus.table.column(focus.column).name,
        focus.table.row(focus.home()).label
    )
}

fn events_of<'a>(plan: &'a Plan, column: &'a Column) -> impl Iterator<Item = &'a Event> {
    let inputs = column
        .bindings
        .iter()
        .flatten()
        .flat_map(|binding| &binding.inputs);
    inputs.map(|&id| &plan.member(id).event)
}

/// Whether `count` counts one of the events that `column` uses.
fn is_input(plan: &Plan, count: &Column, column: &Column) -> bool {
    count.kind != Kind::Metric
        && events_of(plan, count).any(|event| events_of(plan, column).any(|used| used == event))
}

impl Details {
    pub fn of(app: &App, focus: Focus, theme: &Theme, room: u16) -> Self {
        let frame = &focus.shown.frame;
        let row = focus.home();
        let column = focus.table.column(focus.column);
        let cell = focus.shown.cell(row, focus.column);
        let mut details = Self {
            lines: Vec::new(),
            room,
        };
        details.add_paragraph(&cell.remark(column), theme.warning);
        details.add_paragraph(&column.about, theme.text);
        let mut value = String::new();
        cell_text(cell, column, &mut value);
        details.add_paragraph(&format!("{value} = {}", column.formula), theme.accent);
        for (count, cell) in frame.plan().columns.iter().zip(frame.cells(row)) {
            if is_input(frame.plan(), count, column) {
                let mut number = String::new();
                match cell.value {
                    Ok(value) if value >= 1e3 => exact(value, &mut number),
                    Ok(value) => human(value, count.measure, &mut number),
                    Err(_) => number.push('-'),
                }
                details.add_figure(&count.name, number, theme);
            }
        }
        details.add_sampling(focus, theme);
        let length = span_text((frame.seconds * 1e9) as u64);
        details.add_figure(
            "coverage",
            format!("{:.0}% of {length}", 100.0 * cell.coverage),
            theme,
        );
        let window = app.timeline.window();
        let series = app
            .timeline
            .history
            .series(focus.table, row, focus.column, window.end);
        let charted = series
            .take_while(|point| point.to > window.start())
            .filter_map(|point| point.value);
        if let Some((least, most)) = itertools::Itertools::minmax(charted).into_option() {
            let least = value_text(least.into(), column.measure);
            let most = value_text(most.into(), column.measure);
            details.add_figure("charted", format!("{least} to {most}"), theme);
        }
        details
    }

    /// What stands behind the value of a function or a line, and where that code is.
    fn add_sampling(&mut self, focus: Focus, theme: &Theme) {
        let Some(code) = &focus.table.row(focus.row).code else {
            return;
        };
        let index = focus.table.columns[focus.column].index;
        if let Some(estimate) = focus.shown.frame.estimate(focus.row, index) {
            if let Some(hits) = estimate.hits {
                self.add_figure("samples", hits.to_string(), theme);
            }
            if let Some(margin) = estimate.margin {
                let margin = value_text(margin, focus.table.column(focus.column).measure);
                self.add_figure("95% margin", format!("±{margin}"), theme);
            }
        }
        let place = match &code.line {
            Some(line) => format!("{} at {}:{}", code.function, line.file, line.number),
            None => format!("{} in {}", code.function, code.module),
        };
        self.add_paragraph(&place, theme.faint);
    }

    pub fn add_paragraph(&mut self, text: &str, style: Style) {
        for line in wrap(text, self.room) {
            self.lines.push(Line {
                left: line.into_owned(),
                style,
                right: String::new(),
            });
        }
    }

    fn add_figure(&mut self, name: &str, figure: String, theme: &Theme) {
        self.lines.push(Line {
            left: name.to_owned(),
            style: theme.faint,
            right: figure,
        });
    }
}

pub fn write(canvas: &mut Canvas, mut area: Rect, lines: &[Line]) {
    for Line { left, style, right } in lines {
        let mut line = area.cut_top(1);
        if !right.is_empty() {
            canvas.text_right(&mut line, right, canvas.theme.text);
            line.cut_right(1);
        }
        canvas.text(&mut line, left, *style);
    }
}

pub fn draw(app: &App, focus: Focus, canvas: &mut Canvas, area: Rect) {
    let mut panel = canvas.panel(area, &title(focus));
    let lines = Details::of(app, focus, canvas.theme, panel.inside.width).lines;
    if lines.len() > panel.inside.height.into() {
        canvas.text_right(&mut panel.bottom, " d more ", canvas.theme.faint);
    }
    write(canvas, panel.inside, &lines);
    canvas.on_click(area, Action::Details);
}
