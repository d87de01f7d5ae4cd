//! The sentence on what limits the chosen row.

use pmctop_core::derive::Layout;
use pmctop_core::plan::ViewName;
use ratatui::layout::{Margin, Rect};

use super::canvas::{Canvas, Cut, height, width, wrap};
use crate::tui::input::action::Action;
use crate::tui::state::app::App;
use crate::tui::state::drill;
use crate::tui::state::navigation::Focus;

/// The lines kept for the sentence. Within a view they only grow, so that the table stays put as sentences come and go.
#[derive(Default)]
pub struct Room {
    width: u16,
    view: Option<ViewName>,
    lines: u16,
}

pub fn draw(app: &App, focus: Focus, canvas: &mut Canvas, area: &mut Rect, room: &mut Room) {
    let theme = canvas.theme;
    let mut sentence = match &app.verdict {
        Some((Layout::TOTAL, verdict)) => verdict.sentence.clone(),
        // A task's name is too long to be said twice.
        Some((row, verdict))
            if verdict.culprit == Some(*row)
                && focus.table.row(*row).level.task_kind().is_some() =>
        {
            verdict.sentence.clone()
        }
        Some((row, verdict)) => format!("{}: {}", focus.table.row(*row).label, verdict.sentence),
        None => String::new(),
    };
    let next = drill::next_view(app)
        .map(|view| format!(" Enter: {view}"))
        .unwrap_or_default();
    if room.width != area.width || room.view != app.plan().view {
        *room = Room {
            width: area.width,
            view: app.plan().view.clone(),
            lines: 0,
        };
    }
    let wanted = height(&format!("{sentence}{next}"), area.width.saturating_sub(2));
    room.lines = room.lines.max(wanted).min(2);
    let mut strip = area
        .cut_top(room.lines.min(area.height / 8))
        .inner(Margin::new(1, 0));
    if !next.is_empty() {
        canvas.on_click(strip, Action::Enter);
    }
    if strip.height > 1
        && wanted > 1
        && let [first, rest @ ..] = &wrap(&sentence, strip.width)[..]
    {
        canvas.text(&mut strip.cut_top(1), first, theme.strong);
        sentence = rest.join(" ");
    }
    // On the last line, the sentence gives way to the hint.
    let mut line = strip.cut_top(1);
    let for_sentence = width(&sentence).min(line.width.saturating_sub(width(&next)));
    canvas.text(&mut line.cut_left(for_sentence), &sentence, theme.strong);
    let hint = if sentence.is_empty() {
        next.trim_start()
    } else {
        &next
    };
    canvas.text(&mut line, hint, theme.accent);
}
