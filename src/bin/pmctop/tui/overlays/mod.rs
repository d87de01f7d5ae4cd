//! What lies over the panels and takes the keys until it closes.
//!
//! To add one, implement [`Overlay`] in a file here, and give it an action and a key in `keys.rs`
//! that calls [`App::open`]. [`App::banner`] is on every screen, and charts mark each
//! [`ControlChange`](pmctop_core::sample::ControlChange) in the samples.

mod field;
mod help;
mod picker;
mod prompt;

use crossterm::event::{KeyCode, KeyEvent};
pub use field::Field;
pub use help::{Details, Help};
pub use picker::{columns, views};
pub use prompt::{filter, load_baseline, save_view};
use ratatui::layout::Rect;

use super::canvas::Canvas;
use super::state::App;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Stay,
    Close,
}

pub trait Overlay {
    /// `area` is all between the header with its banner, and the key bar.
    fn draw(&self, app: &App, canvas: &mut Canvas, area: Rect);

    /// Gets every key but Ctrl-C, Ctrl-Z and Ctrl-L. The mouse wheel comes as Up and Down.
    fn key(&mut self, key: KeyEvent, app: &mut App) -> Outcome;

    /// Pasted text never arrives as keys.
    fn paste(&mut self, _text: &str, _app: &mut App) -> Outcome {
        Outcome::Stay
    }

    /// Whether it shows something other than samples that changes by itself, and so is redrawn even when paused.
    fn is_live(&self) -> bool {
        false
    }

    /// Keys and what they do, for the key bar.
    fn hints(&self) -> &'static [(&'static str, &'static str)] {
        &[("Esc", "close")]
    }
}

/// How far a key moves through a list.
pub fn movement(key: KeyEvent) -> Option<isize> {
    let moves = [
        (KeyCode::Up, -1),
        (KeyCode::Down, 1),
        (KeyCode::PageUp, -10),
        (KeyCode::PageDown, 10),
    ];
    moves
        .into_iter()
        .find(|&(code, _)| code == key.code)
        .map(|(_, by)| by)
}

/// Acts on what was typed or chosen, and says what it did.
type Accept = fn(&mut App, &str) -> anyhow::Result<String>;

/// An overlay stays open after a mistake, so that the text can be corrected.
fn submit(accept: Accept, text: &str, app: &mut App) -> Outcome {
    let outcome = accept(app, text);
    let next = if outcome.is_ok() {
        Outcome::Close
    } else {
        Outcome::Stay
    };
    app.report(outcome);
    next
}
