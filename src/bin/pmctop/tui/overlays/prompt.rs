//! Asks for one line of text.

use std::path::Path;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use super::{Accept, Field, Outcome, Overlay, movement, submit};
use crate::tui::canvas::{Canvas, Cut};
use crate::tui::state::App;

pub struct Prompt {
    title: &'static str,
    field: Field,
    /// None for the filter, which acts on each key.
    accept: Option<Accept>,
}

pub fn filter(app: &App) -> Prompt {
    Prompt {
        title: "Show rows whose name has",
        field: Field {
            text: app.place.filter.clone(),
        },
        accept: None,
    }
}

pub fn save_view() -> Prompt {
    Prompt {
        title: "Save these columns as the view",
        field: Field::default(),
        accept: Some(App::save_view),
    }
}

pub fn load_baseline() -> Prompt {
    let accept = |app: &mut App, path: &str| app.load_baseline(Path::new(path.trim()));
    Prompt {
        title: "Compare with the recording in the file",
        field: Field::default(),
        accept: Some(accept),
    }
}

impl Prompt {
    fn edited(&self, app: &mut App) -> Outcome {
        app.message = None;
        if self.accept.is_none() {
            app.place.filter.clone_from(&self.field.text);
        }
        Outcome::Stay
    }
}

impl Overlay for Prompt {
    fn draw(&self, _: &App, canvas: &mut Canvas, mut area: Rect) {
        let panel = canvas.dialog(area.cut_bottom(3), self.title, u16::MAX, 3);
        self.field.draw(canvas, panel.inside);
    }

    fn key(&mut self, key: KeyEvent, app: &mut App) -> Outcome {
        match (key.code, self.accept) {
            (KeyCode::Enter, Some(accept)) => submit(accept, &self.field.text, app),
            (KeyCode::Enter, None) => Outcome::Close,
            (KeyCode::Esc, _) => {
                self.field.text.clear();
                self.edited(app);
                Outcome::Close
            }
            _ => {
                app.move_row(movement(key).unwrap_or(0));
                self.field.key(key);
                self.edited(app)
            }
        }
    }

    fn paste(&mut self, text: &str, app: &mut App) -> Outcome {
        self.field.paste(text);
        self.edited(app)
    }

    fn hints(&self) -> &'static [(&'static str, &'static str)] {
        &[("Enter", "accept"), ("Esc", "cancel")]
    }
}
