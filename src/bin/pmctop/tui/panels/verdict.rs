//! The sentence on what limits the chosen row.

use pmctop_core::plan::ViewName;
use ratatui::layout::{Margin, Rect};

use crate::tui::canvas::{Canvas, Cut, first_line, height, width};
use crate::tui::keys::Action;
use crate::tui::state::{App, Focus, TOTAL};

/// The lines kept for the sentence. Within a view they only grow, so that the table stays put as sentences come and go.
#[derive(Default)]
pub struct Room {
    width: u16,
    view: Option<ViewName>,
    lines: u16,
}

pub fn draw(app: &App, focus: Focus, canvas: &mut Canvas, area: &mut Rect, room: &mut Room) {
    let (theme, mut sentence) = (canvas.theme, String::new());
    if let Some((row, verdict)) = &app.verdict {
        sentence
            .extend((*row != TOTAL).then(|| format!("{}: ", focus.table_index.row(*row).label)));
        sentence += &verdict.sentence;
    }
    let next = app
        .next_view()
        .map(|view| format!(" Enter: {view}"))
        .unwrap_or_default();
    let wanted = height(&format!("{sentence}{next}"), area.width.saturating_sub(2));
    if room.width != area.width || room.view != app.plan().view {
        *room = Room {
            width: area.width,
            view: app.plan().view.clone(),
            lines: 0,
        };
    }
    room.lines = room.lines.max(wanted).min(2);
    let mut strip = area
        .cut_top(room.lines.min(area.height / 8))
        .inner(Margin::new(1, 0));
    if !next.is_empty() {
        canvas.on_click(strip, Action::Enter);
    }
    let mut rest = &*sentence;
    if strip.height > 1 {
        let (line, after) = first_line(rest, strip.width);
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
    canvas.text(
        &mut line,
        if rest.is_empty() {
            next.trim_start()
        } else {
            &next
        },
        theme.accent,
    );
}
