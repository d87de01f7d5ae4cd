//! The sentence on what limits the chosen row.

use ratatui::layout::{Margin, Rect};

use crate::tui::canvas::{Canvas, Cut, height, width};
use crate::tui::keys::Action;
use crate::tui::state::{App, Focus, TOTAL};

/// The lines kept for the sentence. They only grow, so that the table stays put as sentences come and go.
#[derive(Default)]
pub struct Room {
    width: u16,
    lines: u16,
}

pub fn draw(app: &App, focus: Focus, canvas: &mut Canvas, area: &mut Rect, room: &mut Room) {
    let (theme, verdict) = (canvas.theme, app.verdict.as_ref());
    let whose =
        if focus.row == TOTAL { String::new() } else { format!("{}: ", focus.sheet.row(focus.row).label) };
    let sentence = verdict.map(|verdict| whose + &verdict.sentence).unwrap_or_default();
    let next = app.next_view().map(|view| format!(" Enter: {view}")).unwrap_or_default();
    let wanted = height(&format!("{sentence}{next}"), area.width.saturating_sub(2));
    let kept = if room.width == area.width { room.lines } else { 0 };
    *room = Room { width: area.width, lines: kept.max(wanted).min(2) };
    let mut strip = area.cut_top(room.lines.min(area.height / 8)).inner(Margin::new(1, 0));
    if !next.is_empty() {
        canvas.on_click(strip, Action::Enter);
    }
    let mut rest = &*sentence;
    if strip.height > 1 {
        let (line, after) = crate::tui::canvas::first_line(rest, strip.width);
        if !after.is_empty() || width(line) + width(&next) > strip.width {
            canvas.text(&mut strip.cut_top(1), line, theme.strong);
            rest = after;
        }
    }
    let mut line = strip.cut_top(1);
    canvas.text(
        &mut line.cut_left(width(rest).min(line.width.saturating_sub(width(&next)))),
        rest,
        theme.strong,
    );
    canvas.text(&mut line, if rest.is_empty() { next.trim_start() } else { &next }, theme.accent);
}
