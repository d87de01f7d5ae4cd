//! The keys, and the details of the chosen cell on a screen too small to hold them beside the chart.

use std::cell::Cell;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use super::{Outcome, Overlay, movement};
use crate::tui::canvas::{Canvas, Cut, cells};
use crate::tui::keys::BINDINGS;
use crate::tui::panels::detail;
use crate::tui::state::{App, LoopAction};

/// The first line in sight. Only drawing knows how far it may go.
#[derive(Default)]
struct Scroll(Cell<usize>);

impl Scroll {
    fn within(&self, lines: usize, room: u16) -> usize {
        self.0
            .set(self.0.get().min(lines.saturating_sub(room.into())));
        self.0.get()
    }

    fn key(&self, key: KeyEvent, app: &mut App) -> Outcome {
        match (key.code, movement(key)) {
            (KeyCode::Char('j'), _) => self.0.set(self.0.get() + 1),
            (KeyCode::Char('k'), _) => self.0.set(self.0.get().saturating_sub(1)),
            (_, Some(by)) => self.0.set(self.0.get().saturating_add_signed(by)),
            (code, None) => {
                app.loop_action = (code == KeyCode::Char('q')).then_some(LoopAction::Quit);
                return Outcome::Close;
            }
        }
        Outcome::Stay
    }
}

#[derive(Default)]
pub struct Help(Scroll);

const MARKS: &str = "- missing   ~ partial   ! out of range   ? undocumented";

impl Overlay for Help {
    fn draw(&self, _: &App, canvas: &mut Canvas, area: Rect) {
        const COLUMN: u16 = 38;
        let mut lines = Vec::new();
        for (title, bindings) in BINDINGS {
            lines.push((title, ""));
            lines.extend(bindings.iter().map(|binding| (binding.keys, binding.does)));
        }
        let half = BINDINGS[0].1.len() + BINDINGS[1].1.len() + 2;
        let tall = if area.width >= 2 * COLUMN + 4 {
            half.max(lines.len() - half)
        } else {
            lines.len()
        };
        let (theme, mut panel) = (
            canvas.theme,
            canvas.dialog(area, "Help: keys", 2 * COLUMN + 10, cells(tall + 2)),
        );
        canvas.text(&mut panel.bottom, &format!(" {MARKS} "), theme.faint);
        let first = self.0.within(tall, panel.inside.height);
        let (left, right) = lines.split_at(if tall < lines.len() { half } else { tall });
        let left_area = panel.inside.cut_left(if right.is_empty() {
            u16::MAX
        } else {
            panel.inside.width / 2
        });
        for (mut area, lines) in [(left_area, left), (panel.inside, right)] {
            for (keys, does) in lines.iter().skip(first) {
                let mut line = area.cut_top(1);
                canvas.text(
                    &mut line.cut_left(10),
                    keys,
                    if does.is_empty() {
                        theme.strong
                    } else {
                        theme.accent
                    },
                );
                canvas.text(&mut line, does, theme.text);
            }
        }
    }

    fn key(&mut self, key: KeyEvent, app: &mut App) -> Outcome {
        self.0.key(key, app)
    }
}

#[derive(Default)]
pub struct Details(Scroll);

impl Overlay for Details {
    fn draw(&self, app: &App, canvas: &mut Canvas, area: Rect) {
        const WIDTH: u16 = 76;
        let Some(focus) = app.focus() else { return };
        let lines = detail::lines(app, focus, true, area.width.min(WIDTH).saturating_sub(4));
        let panel = canvas.dialog(area, &detail::title(focus), WIDTH, cells(lines.len() + 2));
        detail::write(
            canvas,
            panel.inside,
            &lines[self.0.within(lines.len(), panel.inside.height)..],
        );
    }

    fn key(&mut self, key: KeyEvent, app: &mut App) -> Outcome {
        match key.code {
            KeyCode::Left | KeyCode::Char('h') => app.move_column(-1),
            KeyCode::Right | KeyCode::Char('l') => app.move_column(1),
            _ => return self.0.key(key, app),
        }
        Outcome::Stay
    }

    fn hints(&self) -> &'static [(&'static str, &'static str)] {
        &[("←→", "column"), ("↑↓", "scroll"), ("Esc", "close")]
    }
}
