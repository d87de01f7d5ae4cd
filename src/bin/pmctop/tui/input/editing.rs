//! The keys that all overlays share: typing, and moving through a list.

use crossterm::event::{KeyCode, KeyEvent};

use super::bindings::control_letter;
use crate::tui::state::field::Field;

/// What becomes of an overlay after a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Stay,
    Close,
}

/// Types a character, or erases one (Backspace), a word (Ctrl-W) or all (Ctrl-U).
pub fn type_key(field: &mut Field, key: KeyEvent) {
    match (key.code, control_letter(key)) {
        (KeyCode::Backspace, _) | (_, Some('h')) => drop(field.text.pop()),
        (_, Some('u')) => field.text.clear(),
        (_, Some('w')) => field.erase_word(),
        (KeyCode::Char(character), None) => field.append(&character.to_string()),
        _ => {}
    }
}

/// How far a key moves through a list.
pub fn movement(key: KeyEvent) -> Option<isize> {
    match key.code {
        KeyCode::Up => Some(-1),
        KeyCode::Down => Some(1),
        KeyCode::PageUp => Some(-10),
        KeyCode::PageDown => Some(10),
        _ => None,
    }
}

/// The same where nothing is typed, so that `k` and `j` move too.
pub fn movement_with_letters(key: KeyEvent) -> Option<isize> {
    match key.code {
        KeyCode::Char('k') => Some(-1),
        KeyCode::Char('j') => Some(1),
        _ => movement(key),
    }
}
