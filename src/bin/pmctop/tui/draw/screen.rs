//! Shares out the screen among the panels.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::canvas::{Canvas, Cut, cells};
use super::theme::{Theme, in_ascii};
use super::{
    chart, detail, effect, footer, header, heat, nodes, overlays, processes, table, verdict,
};
use crate::tui::input::action::Targets;
use crate::tui::state::app::App;
use crate::tui::state::navigation::Focus;
use crate::tui::state::view_state::DisplayMode;

const MIN_CHART: u16 = 7;
const CODE_LINES_STEP: usize = 8;
const DETAIL_WIDTH: u16 = 44;

/// What drawing remembers from frame to frame.
#[derive(Default)]
pub struct Screen {
    pub targets: Targets,
    theme: Option<Theme>,
    first_line: usize,
    verdict: verdict::Room,
}

impl Screen {
    pub fn draw(&mut self, app: &App, buffer: &mut Buffer) {
        let theme = match self.theme.take() {
            Some(theme) if theme.palette == app.chrome.palette => theme,
            _ => Theme::new(app.chrome.palette),
        };
        let mut area = buffer.area;
        let mut clicks = std::mem::take(&mut self.targets.clicks);
        clicks.clear();
        let canvas = &mut Canvas {
            buffer,
            theme: &theme,
            targets: &mut clicks,
        };
        header::draw(app, canvas, &mut area);
        footer::keys(app, canvas, area.cut_bottom(1));
        let mut below_header = area;
        header::tabs(app, canvas, area.cut_top(u16::from(area.height >= 10)));
        header::notes(app, canvas, &mut area);
        if let Some(focus) = app.focus() {
            let has_processes = self.body(app, focus, canvas, area);
            if let Some(processes) = &app.processes {
                processes.is_in_sight.set(has_processes);
            }
        } else {
            let mut inside = canvas.panel(area, table::title(app)).inside;
            let text = if app.requests.why_ended().is_some() {
                "No whole interval was counted"
            } else {
                "Counting…"
            };
            canvas.text(&mut inside, text, theme.faint);
        }
        footer::message(app, canvas, &mut below_header);
        if let Some(overlay) = &app.chrome.overlay {
            overlays::draw(app, overlay, canvas, below_header);
        }
        if theme.is_ascii {
            for cell in &mut buffer.content {
                if let Some(character) = cell.symbol().chars().next().filter(|c| !c.is_ascii()) {
                    cell.set_char(in_ascii(character));
                }
            }
        }
        self.targets.clicks = clicks;
        self.theme = Some(theme);
    }

    /// Gives whether it had room for the busiest processes.
    fn body(&mut self, app: &App, mut focus: Focus, canvas: &mut Canvas, mut area: Rect) -> bool {
        let asked = focus;
        verdict::draw(app, focus, canvas, &mut area, &mut self.verdict);
        let for_charts = if area.height < 17 {
            0
        } else {
            MIN_CHART.max(area.height * 3 / 10)
        };
        // Its lines come out of the table's share: the chart has the mark that they explain.
        effect::draw(app, focus, canvas, &mut area);
        self.targets.page = if app.navigation.view.mode_in(focus.table) == DisplayMode::Map {
            let map = heat::Map::fit(app, focus, area, for_charts);
            map.draw(app, focus, canvas, cut_upper(&mut area, map.height()))
        } else if let Some((_, tree)) = app.node_tree() {
            // The nodes have histories of their own, so here the chart gives way.
            let upper = cut_upper(&mut area, nodes::height(&tree));
            focus.row = tree.row;
            nodes::draw(app, (asked, tree), canvas, upper, &mut self.first_line)
        } else {
            let mut lines = app.navigation.lines.len();
            if app.navigation.view.shows_code(focus.table) {
                // These rows come and go with each interval, and the chart should stay where it is.
                lines = (lines + 1).next_multiple_of(CODE_LINES_STEP);
            }
            let wanted = cells(lines + table::FRAME_LINES).min(area.height - for_charts);
            table::draw(
                app,
                focus,
                canvas,
                cut_upper(&mut area, wanted),
                &mut self.first_line,
            )
        };
        if area.is_empty() {
            return false;
        }
        if app.node_tree().is_none() {
            chart::others(app, focus, canvas, &mut area);
        }
        if area.width >= 110 {
            detail::draw(
                app,
                focus,
                canvas,
                area.cut_right(DETAIL_WIDTH.max(area.width / 4)),
            );
        }
        let has_processes = processes::draw(app, canvas, &mut area);
        chart::draw(app, focus, canvas, area);
        has_processes
    }
}

/// Takes `wanted` lines off the top, or all of them if the rest would be too few for a chart.
fn cut_upper(area: &mut Rect, wanted: u16) -> Rect {
    if area.height.saturating_sub(wanted) < MIN_CHART - 1 {
        area.cut_top(area.height)
    } else {
        area.cut_top(wanted)
    }
}
