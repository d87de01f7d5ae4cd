//! The busiest processes, by CPU time.

use pmctop_core::plan::Target;
use pmctop_core::tasks::TaskKind;
use ratatui::layout::Rect;

use super::canvas::{Canvas, Cut, width};
use crate::tui::input::action::Action;
use crate::tui::state::app::App;

const MIN_WIDTH: u16 = 28;
const MAX_WIDTH: u16 = 36;
/// What the chart keeps for itself.
const CHART_WIDTH: u16 = 38;

/// Takes its room off the right of the chart's area. Gives whether there was any.
pub fn draw(app: &App, canvas: &mut Canvas, area: &mut Rect) -> bool {
    let Some(processes) = &app.processes else {
        return false;
    };
    let plan = app.plan();
    let is_of_machine = plan.target == Target::Machine && plan.profile.is_none();
    if !is_of_machine || area.width < CHART_WIDTH + MIN_WIDTH {
        return false;
    }
    let theme = canvas.theme;
    let own = area.cut_right((area.width / 4).clamp(MIN_WIDTH, MAX_WIDTH));
    canvas.on_click(own, Action::Tasks(TaskKind::Process));
    let mut panel = canvas.panel(own, "Busiest processes");
    canvas.text_right(&mut panel.bottom, " 100% is one CPU ", theme.faint);
    let list = match processes.shown(&app.timeline.history) {
        None if app.timeline.history.is_following() => Err("Looking…"),
        None => Err("Not listed at that time"),
        Some([]) => Err("All are idle"),
        Some(list) => Ok(list),
    };
    let list = list.unwrap_or_else(|why| {
        canvas.text(&mut panel.inside, why, theme.faint);
        &[]
    });
    for process in list {
        let mut line = panel.inside.cut_top(1);
        let percent = 100.0 * process.cpus;
        let share = match percent {
            ..99.95 => format!("{percent:5.1}%"),
            _ => format!(" {percent:4.0}%"),
        };
        canvas.text_right(&mut line, &share, theme.text);
        let id = format!(" {}", process.id);
        let for_name = width(&process.name).min(line.width.saturating_sub(width(&id)));
        canvas.text(&mut line.cut_left(for_name), &process.name, theme.text);
        canvas.text(&mut line, &id, theme.faint);
    }
    true
}
