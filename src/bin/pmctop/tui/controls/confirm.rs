//! A word that must be typed by hand.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use crate::tui::canvas::{Canvas, Cut};
use crate::tui::overlays::Field;

/// Some terminals send a paste as keys. No hand is this quick from a letter to Enter.
const MIN_PAUSE: Duration = Duration::from_millis(30);

pub struct Confirmation {
    word: &'static str,
    aim: &'static str,
    field: Field,
    /// When the screen first showed what the last key did.
    shown_at: Cell<Option<Instant>>,
    hint: &'static str,
}

impl Confirmation {
    pub fn new(word: &'static str, aim: &'static str) -> Self {
        Self {
            word,
            aim,
            field: Field::default(),
            shown_at: Cell::new(None),
            hint: "",
        }
    }

    /// True for an Enter that follows the word, after the word has been on the screen.
    pub fn key(&mut self, key: KeyEvent) -> bool {
        let was_seen = self
            .shown_at
            .take()
            .is_some_and(|at| at.elapsed() >= MIN_PAUSE);
        self.hint = "";
        match key.code {
            KeyCode::Enter if !self.field.text.eq_ignore_ascii_case(self.word) => {
                self.field.text.clear()
            }
            KeyCode::Enter if was_seen => return true,
            KeyCode::Enter => self.hint = "That was as quick as a paste: press Enter again",
            _ => self.field.key(key),
        }
        false
    }

    pub fn refuse_paste(&mut self) {
        self.hint = "A paste does not count: type it";
    }

    /// Takes two lines.
    pub fn draw(&self, canvas: &mut Canvas, mut area: Rect) {
        self.shown_at
            .set(self.shown_at.get().or_else(|| Some(Instant::now())));
        canvas.text(
            &mut area.cut_top(1),
            &format!("Type {} and Enter to {}", self.word, self.aim),
            canvas.theme.warning,
        );
        canvas.text_right(&mut area, self.hint, canvas.theme.danger);
        self.field.draw(canvas, area);
    }
}
