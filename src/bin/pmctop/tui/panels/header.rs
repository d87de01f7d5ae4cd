//! The lines at the top: the machine, the tabs, and what the user should know.

use pmctop_core::output::text::cell_text;
use ratatui::layout::{Margin, Rect};

use super::{clock, span_text};
use crate::tui::canvas::{Canvas, Cut, height, width};
use crate::tui::keys::Action;
use crate::tui::state::{App, TOTAL};

pub fn draw(app: &App, canvas: &mut Canvas, area: &mut Rect) {
    let (theme, plan, mut line) = (canvas.theme, app.plan(), area.cut_top(1));
    let is_wide = line.width >= 110;
    if line.width >= 40 {
        canvas.text(&mut line, " pmctop ", theme.badge);
    }
    line.cut_left(1);
    canvas.text(
        &mut line,
        &plan.source,
        if plan.machine.simulated {
            theme.warning
        } else {
            theme.text
        },
    );
    if plan.machine.simulated && plan.source != "simulated" {
        canvas.text(&mut line, " simulated", theme.warning);
    }
    if app.playback().is_some() {
        canvas.text(&mut line, " replay", theme.warning);
    }
    let when = app
        .history
        .shown()
        .map(|moment| clock(moment.frame.unix_nanos))
        .unwrap_or_default();
    let state = match !app.is_paused() {
        true if is_wide || app.playback().is_some() => {
            canvas.text_right(&mut line, &format!("  {when} "), theme.faint)
        }
        true => line.cut_right(1),
        false => canvas
            .text_right(&mut line, &format!(" PAUSED {when} "), theme.alarm)
            .union(line.cut_right(1)),
    };
    canvas.on_click(state, Action::Pause);
    if let Some(moment) = app.history.shown()
        && let Some(column) = moment.table_index.find_column("ipc")
    {
        let mut text = String::new();
        cell_text(
            moment.cell(TOTAL, column),
            moment.table_index.column(column),
            &mut text,
        );
        canvas.text_right(&mut line, &format!("  IPC {text}"), theme.strong);
    }
    if let Some(share) = app
        .own_share
        .value
        .filter(|_| is_wide || app.history.is_following())
    {
        canvas.text_right(
            &mut line,
            &format!("  self {:.1}%", 100.0 * share),
            theme.faint,
        );
    }
    let cpus = plan.machine.online().count();
    let tail = format!(
        " · {cpus} CPU{} · {}",
        if cpus == 1 { "" } else { "s" },
        span_text(app.interval.as_nanos() as u64)
    );
    let brand = plan.machine.identity.brand.trim_end_matches(" (simulated)");
    canvas.text(&mut line, " · ", theme.faint);
    canvas.text(
        &mut line.cut_left(width(brand).min(line.width.saturating_sub(width(&tail)))),
        brand,
        theme.strong,
    );
    canvas.text(&mut line, &tail, theme.faint);

    if let Some(banner) = &app.banner {
        let strip = area.cut_top(height(banner, area.width.saturating_sub(2)).min(2));
        canvas.fill(strip, ' ', theme.alarm);
        canvas.paragraph(&mut strip.inner(Margin::new(1, 0)), banner, theme.alarm);
    }
}

pub fn tabs(app: &App, canvas: &mut Canvas, mut line: Rect) {
    // Listing the views takes a while, and the first frame need not wait for it.
    if app.history.shown().is_none() {
        return;
    }
    let (theme, views, current) = (canvas.theme, app.views(), app.view_index());
    let more = canvas.text_right(&mut line, &format!(" v all {} ", views.len()), theme.faint);
    canvas.on_click(more, Action::PickView);
    let room =
        |index: usize| width(&views[index].name).saturating_add(if index < 9 { 4 } else { 2 });
    let (mut first, mut used) = (current.unwrap_or(0), current.map_or(0, room));
    while first > 0 && used.saturating_add(room(first - 1)) <= line.width {
        first -= 1;
        used += room(first);
    }
    for (index, view) in views.iter().enumerate().skip(first) {
        if room(index) > line.width {
            break;
        }
        let tab = line.cut_left(room(index));
        let mut inside = tab.inner(Margin::new(1, 0));
        if index < 9 {
            canvas.text(&mut inside, &format!("{} ", index + 1), theme.faint);
        }
        canvas.text(&mut inside, &view.name, theme.text);
        if Some(index) == current {
            canvas
                .buffer
                .set_style(tab, theme.selected.patch(theme.strong));
        }
        canvas.on_click(tab, Action::View(index));
    }
}

/// The plan's notes, in at most a fifth of the screen; `d` shows them whole.
pub fn notes(app: &App, canvas: &mut Canvas, area: &mut Rect) {
    let text = app.notes().collect::<Vec<_>>().join("\n");
    let lines = height(&text, area.width.saturating_sub(2)).min(area.height / 5);
    let strip = area.cut_top(lines);
    canvas.paragraph(
        &mut strip.inner(Margin::new(1, 0)),
        &text,
        canvas.theme.warning,
    );
    canvas.on_click(strip, Action::Details);
}
