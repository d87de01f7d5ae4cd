//! A line of text that the user types.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::Rect;

use crate::tui::canvas::{Canvas, width};

const MAX_CHARACTERS: usize = 1024;

#[derive(Default)]
pub struct Field {
    pub text: String,
}

impl Field {
    /// Types a character, or erases one (Backspace), a word (Ctrl-W) or all (Ctrl-U).
    pub fn key(&mut self, key: KeyEvent) {
        match (key.code, key.modifiers == KeyModifiers::CONTROL) {
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => drop(self.text.pop()),
            (KeyCode::Char('u'), true) => self.text.clear(),
            (KeyCode::Char('w'), true) => self
                .text
                .truncate(self.text.trim_end().rfind(' ').map_or(0, |at| at + 1)),
            (KeyCode::Char(character), false) => self.paste(character.encode_utf8(&mut [0; 4])),
            _ => {}
        }
    }

    pub fn paste(&mut self, text: &str) {
        let room = MAX_CHARACTERS.saturating_sub(self.text.chars().count());
        self.text.extend(
            text.chars()
                .map(|c| if c.is_control() { ' ' } else { c })
                .take(room),
        );
    }

    /// Shows as much of the end as fits.
    pub fn draw(&self, canvas: &mut Canvas, mut line: Rect) {
        canvas.text(&mut line, "› ", canvas.theme.accent);
        let mut ends = self.text.char_indices().map(|(at, _)| &self.text[at..]);
        let end = ends.find(|end| width(end) < line.width).unwrap_or_default();
        canvas.text(&mut line, end, canvas.theme.strong);
        canvas.text(&mut line, " ", canvas.theme.badge);
    }
}
