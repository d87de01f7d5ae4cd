//! The keys of the open overlay. It gets all but Ctrl-C, Ctrl-Z and Ctrl-L, and the mouse wheel as Up and Down.

use std::path::Path;

use anyhow::Result;
use crossterm::event::{KeyCode, KeyEvent};

use super::control_panel;
use super::editing::{Outcome, movement, movement_with_letters, type_key};
use crate::tui::state::app::App;
use crate::tui::state::field::Field;
use crate::tui::state::overlay::{Overlay, Picker, Picking, Question, Scroll};
use crate::tui::state::{columns, jumps};

pub fn press(app: &mut App, key: KeyEvent) {
    let Some(mut overlay) = app.chrome.overlay.take() else {
        return;
    };
    app.chrome.message = None;
    let outcome = match &mut overlay {
        Overlay::Help(scroll) => Ok(in_text(app, scroll, key)),
        Overlay::Details(scroll) => Ok(in_details(app, scroll, key)),
        Overlay::Picker(picker) => in_picker(app, picker, key),
        Overlay::Prompt(question, field) => in_prompt(app, *question, field, key),
        Overlay::Controls(panel) => control_panel::press(app, panel, key),
    };
    match outcome {
        Ok(Outcome::Close) => {}
        Ok(Outcome::Stay) => app.chrome.overlay = Some(overlay),
        // It stays open after a mistake, so that the text can be corrected.
        Err(error) => {
            app.chrome.report(Err(error));
            app.chrome.overlay = Some(overlay);
        }
    }
    app.refresh();
}

/// Pasted text never acts as keys. Gives whether anything took it.
pub fn paste(app: &mut App, text: &str) -> bool {
    match &mut app.chrome.overlay {
        Some(Overlay::Picker(picker)) => {
            picker.field.append(text);
            picker.search();
        }
        Some(Overlay::Prompt(question, field)) => {
            field.append(text);
            if *question == Question::Filter {
                app.navigation.view.filter.clone_from(&field.text);
            }
        }
        Some(Overlay::Controls(panel)) => control_panel::paste(panel, text),
        Some(Overlay::Help(_) | Overlay::Details(_)) | None => return false,
    }
    app.chrome.message = None;
    app.refresh();
    true
}

fn in_text(app: &mut App, scroll: &Scroll, key: KeyEvent) -> Outcome {
    if let Some(by) = movement_with_letters(key) {
        scroll.move_by(by);
        return Outcome::Stay;
    }
    if key.code == KeyCode::Char('q') {
        app.chrome.quit();
    }
    Outcome::Close
}

fn in_details(app: &mut App, scroll: &Scroll, key: KeyEvent) -> Outcome {
    let by = match key.code {
        KeyCode::Left | KeyCode::Char('h') => -1,
        KeyCode::Right | KeyCode::Char('l') => 1,
        _ => return in_text(app, scroll, key),
    };
    app.navigate(|navigation, focus| navigation.move_column(focus, by));
    Outcome::Stay
}

fn in_picker(app: &mut App, picker: &mut Picker, key: KeyEvent) -> Result<Outcome> {
    if let Some(by) = movement(key) {
        picker.move_by(by);
        return Ok(Outcome::Stay);
    }
    match key.code {
        KeyCode::Esc => {}
        KeyCode::Enter => match (picker.picking, picker.item(picker.chosen)) {
            (Picking::View, Some(item)) => app.open_view(&item.name),
            (Picking::View, None) => return Ok(Outcome::Stay),
            (Picking::Column, item) => {
                let message =
                    columns::add(app, item.map_or(&picker.field.text, |item| &item.name))?;
                app.chrome.tell(message);
            }
        },
        _ => {
            type_key(&mut picker.field, key);
            picker.search();
            return Ok(Outcome::Stay);
        }
    }
    Ok(Outcome::Close)
}

fn in_prompt(
    app: &mut App,
    question: Question,
    field: &mut Field,
    key: KeyEvent,
) -> Result<Outcome> {
    let mut outcome = Outcome::Close;
    match key.code {
        KeyCode::Enter => {
            let message = match question {
                Question::Filter => return Ok(Outcome::Close),
                Question::ViewName => columns::save_view(app, &field.text)?,
                Question::BaselineFile => app.load_baseline(Path::new(field.text.trim()))?,
                Question::Time => jumps::to_time(&mut app.timeline, &field.text)?,
            };
            app.chrome.tell(message);
        }
        KeyCode::Esc => field.text.clear(),
        _ => {
            match movement(key) {
                Some(by) => app.navigate(|navigation, focus| navigation.move_row(focus, by)),
                None => type_key(field, key),
            }
            outcome = Outcome::Stay;
        }
    }
    if question == Question::Filter {
        app.navigation.view.filter.clone_from(&field.text);
    }
    Ok(outcome)
}
