//! The lines at the top: the machine, the tabs, and what the user should know.

use pmctop_core::derive::Layout;
use pmctop_core::output::text::cell_text;
use ratatui::layout::{Margin, Rect};

use super::canvas::{Canvas, Cut, height, width};
use crate::tui::input::action::Action;
use crate::tui::state::app::App;
use crate::tui::state::wording::{clock, span_text};

pub fn draw(app: &App, canvas: &mut Canvas, area: &mut Rect) {
    let theme = canvas.theme;
    let mut line = area.cut_top(1);
    let is_wide = line.width >= 110;
    source(app, canvas, &mut line);
    time(app, canvas, &mut line, is_wide);
    figures(app, canvas, &mut line, is_wide);
    machine(app, canvas, line);
    if let Some(banner) = &app.chrome.banner {
        let strip = area.cut_top(height(banner, area.width.saturating_sub(2)).min(2));
        canvas.fill(strip, ' ', theme.alarm);
        canvas.paragraph(&mut strip.inner(Margin::new(1, 0)), banner, theme.alarm);
    }
}

fn source(app: &App, canvas: &mut Canvas, line: &mut Rect) {
    let theme = canvas.theme;
    let plan = app.plan();
    if line.width >= 40 {
        canvas.text(line, " pmctop ", theme.badge);
    }
    line.cut_left(1);
    let style = if plan.machine.simulated {
        theme.warning
    } else {
        theme.text
    };
    canvas.text(line, &plan.source, style);
    if plan.machine.simulated && plan.source != "simulated" {
        canvas.text(line, " simulated", theme.warning);
    }
    if app.requests.is_recording() {
        canvas.text(line, " replay", theme.warning);
    }
}

/// The time of the shown interval, and whether the screen has stopped there.
fn time(app: &App, canvas: &mut Canvas, line: &mut Rect, is_wide: bool) {
    let shown = app.timeline.history.current();
    let when = shown
        .map(|shown| clock(shown.frame.unix_nanos))
        .unwrap_or_default();
    let is_paused = app.timeline.is_paused();
    let used = if is_paused || app.requests.why_ended().is_some() {
        let state = if is_paused { "PAUSED" } else { "ENDED" };
        let badge = canvas.text_right(line, &format!(" {state} {when} "), canvas.theme.alarm);
        badge.union(line.cut_right(1))
    } else if is_wide || app.requests.is_recording() {
        canvas.text_right(line, &format!("  {when} "), canvas.theme.faint)
    } else {
        line.cut_right(1)
    };
    canvas.on_click(used, Action::Pause);
}

/// The total of the lead metric, and pmctop's own cost.
fn figures(app: &App, canvas: &mut Canvas, line: &mut Rect, is_wide: bool) {
    if let Some(shown) = app.timeline.history.current()
        && let Some(number) = shown.table.find_column(app.requests.screen.lead_metric())
    {
        let column = shown.table.column(number);
        let mut value = String::new();
        cell_text(shown.cell(Layout::TOTAL, number), column, &mut value);
        canvas.text_right(
            line,
            &format!("  {} {value}", column.title),
            canvas.theme.strong,
        );
    }
    if let Some(share) = app.chrome.own_share
        && (is_wide || app.timeline.history.is_following())
    {
        canvas.text_right(
            line,
            &format!("  self {:.1}%", 100.0 * share),
            canvas.theme.faint,
        );
    }
}

/// The names of the host and the CPU give way to the count of CPUs and the interval.
fn machine(app: &App, canvas: &mut Canvas, mut line: Rect) {
    let theme = canvas.theme;
    let machine = &app.plan().machine;
    let mut tail = match machine.online().count() {
        1 => " · 1 CPU".to_owned(),
        cpus => format!(" · {cpus} CPUs"),
    };
    if let Some(interval) = app.timeline.shown_interval() {
        tail += &format!(" · {}", span_text(interval));
    }
    let brand = machine.identity.brand.trim_end_matches(" (simulated)");
    canvas.text(&mut line, " · ", theme.faint);
    if let Some(host) = &machine.name {
        // The domain tells little, and the CPU's name should keep some room.
        let name = host.split('.').next().unwrap_or(host);
        let room = line.width.saturating_sub(width(&tail)) / 2;
        canvas.text(
            &mut line.cut_left(width(name).min(room)),
            name,
            theme.strong,
        );
        canvas.text(&mut line, " · ", theme.faint);
    }
    let for_brand = width(brand).min(line.width.saturating_sub(width(&tail)));
    canvas.text(&mut line.cut_left(for_brand), brand, theme.strong);
    canvas.text(&mut line, &tail, theme.faint);
}

pub fn tabs(app: &App, canvas: &mut Canvas, mut line: Rect) {
    // Listing the views takes a while, and the first frame need not wait for it.
    if app.timeline.history.current().is_none() {
        return;
    }
    let theme = canvas.theme;
    let views = app.views();
    let current = app.view_index();
    let more = canvas.text_right(&mut line, &format!(" v all {} ", views.len()), theme.faint);
    canvas.on_click(more, Action::PickView);
    if let Some(topic) = app.notes().iter().find_map(|note| app.chrome.shrunk(note)) {
        let label = canvas.text_right(&mut line, &format!(" d {topic} "), theme.warning);
        canvas.on_click(label, Action::Details);
    }
    let room =
        |index: usize| width(&views[index].name).saturating_add(if index < 9 { 4 } else { 2 });
    // The tabs start as far to the left as leaves the current one in sight.
    let mut first = current.unwrap_or(0);
    let mut used = current.map_or(0, room);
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
        if view.obstacle.is_some() {
            canvas.buffer.set_style(tab, theme.dimmed);
        }
        if Some(index) == current {
            canvas
                .buffer
                .set_style(tab, theme.selected.patch(theme.strong));
        }
        canvas.on_click(tab, Action::View(index));
    }
}

/// The notes, in at most a fifth of the screen; `d` shows them whole.
pub fn notes(app: &App, canvas: &mut Canvas, area: &mut Rect) {
    let mut notes = app.notes();
    notes.retain(|note| app.chrome.shrunk(note).is_none());
    let mut text = notes.join("\n");
    let wanted = height(&text, area.width.saturating_sub(2));
    let lines = wanted.min(area.height / 5);
    if lines < wanted {
        text = notes.join(" · ");
    }
    let strip = area.cut_top(lines);
    canvas.paragraph(
        &mut strip.inner(Margin::new(1, 0)),
        &text,
        canvas.theme.warning,
    );
    canvas.on_click(strip, Action::Details);
}
