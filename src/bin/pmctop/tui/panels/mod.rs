//! Draws the state, one file a panel. This file shares out the screen.

mod chart;
pub mod detail;
mod footer;
mod header;
mod heat;
mod sparkline;
mod table;
mod topdown;
mod verdict;

use pmctop_catalog::definitions::ValueUnit;
use pmctop_core::output::text::{human, timestamp};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::canvas::{Canvas, Cut, cells};
use super::keys::Action;
use super::state::{App, DisplayMode, Focus};
use super::theme::in_ascii;

/// What drawing remembers from frame to frame.
#[derive(Default)]
pub struct Screen {
    targets: Vec<(Rect, Action)>,
    first_line: usize,
    page: u16,
    verdict: verdict::Room,
}

impl Screen {
    pub fn target_at(&self, position: Position) -> Option<Action> {
        self.targets
            .iter()
            .rfind(|(area, _)| area.contains(position))
            .map(|&(_, action)| action)
    }

    /// How many rows were in sight.
    pub fn page(&self) -> isize {
        self.page.max(1) as isize
    }

    pub fn draw(&mut self, app: &App, buffer: &mut Buffer) {
        let (mut area, mut targets) = (buffer.area, std::mem::take(&mut self.targets));
        targets.clear();
        let canvas = &mut Canvas {
            buffer,
            theme: &app.theme,
            targets: &mut targets,
        };
        header::draw(app, canvas, &mut area);
        footer::keys(app, canvas, area.cut_bottom(1));
        let mut below_header = area;
        header::tabs(app, canvas, area.cut_top(u16::from(area.height >= 10)));
        header::notes(app, canvas, &mut area);
        match app.focus() {
            Some(focus) => self.body(app, focus, canvas, area),
            None => {
                let mut inside = canvas.panel(area, table::title(app)).inside;
                canvas.text(&mut inside, "Counting…", app.theme.faint);
            }
        }
        footer::message(app, canvas, &mut below_header);
        if let Some(overlay) = &app.overlay {
            overlay.draw(app, canvas, below_header);
        }
        if app.theme.is_ascii {
            for cell in &mut buffer.content {
                if let Some(character) = cell.symbol().chars().next().filter(|c| !c.is_ascii()) {
                    cell.set_char(in_ascii(character));
                }
            }
        }
        self.targets = targets;
    }

    fn body(&mut self, app: &App, focus: Focus, canvas: &mut Canvas, mut area: Rect) {
        const MIN_CHART: u16 = 7;
        const DETAIL_WIDTH: u16 = 44;
        verdict::draw(app, focus, canvas, &mut area, &mut self.verdict);
        let least_below = if area.height < 17 {
            0
        } else {
            MIN_CHART.max(area.height * 3 / 10)
        };
        // Its lines come out of the table's share: the chart has the mark that they explain.
        app.controls.effect.draw(app, focus, canvas, &mut area);
        let map = (app.place.shape(focus.table_index).0 == DisplayMode::Map)
            .then(|| heat::Map::fit(app, focus, area, least_below));
        let wanted = map.as_ref().map_or(
            cells(app.lines.len() + table::FRAME_LINES),
            heat::Map::height,
        );
        let most = if map.is_some() {
            area.height
        } else {
            area.height - least_below
        };
        let upper = area.cut_top(match wanted.min(most) {
            height if area.height - height < MIN_CHART - 1 => area.height,
            height => height,
        });
        match map {
            Some(map) => self.page = map.draw(app, focus, canvas, upper),
            None => self.page = table::draw(app, focus, canvas, upper, &mut self.first_line),
        }
        if area.is_empty() {
            return;
        }
        chart::others(app, focus, canvas, &mut area);
        if area.width >= 110 {
            detail::draw(
                app,
                focus,
                canvas,
                area.cut_right(DETAIL_WIDTH.max(area.width / 4)),
            );
        }
        chart::draw(app, focus, canvas, area);
    }
}

fn value_text(value: f64, measure: ValueUnit) -> String {
    let mut text = String::new();
    human(value, measure, &mut text);
    text
}

/// The time of day, in the zone that exports use.
pub fn clock(unix_nanos: i64) -> String {
    timestamp(unix_nanos).strftime("%H:%M:%S UTC").to_string()
}

/// A length of time, in two or three digits.
pub fn span_text(nanos: u64) -> String {
    let (number, unit) = match nanos as f64 / 1e9 {
        seconds @ ..0.9995 => (seconds * 1e3, "ms"),
        seconds @ ..180.0 => (seconds, "s"),
        seconds @ ..10_800.0 => (seconds / 60.0, "min"),
        seconds => (seconds / 3600.0, "h"),
    };
    format!(
        "{} {unit}",
        if number < 10.0 {
            (number * 10.0).round() / 10.0
        } else {
            number.round()
        }
    )
}
