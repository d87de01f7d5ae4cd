//! The keys of the controls panel.

use anyhow::Result;
use crossterm::event::{KeyCode, KeyEvent};

use super::editing::{Outcome, movement, movement_with_letters, type_key};
use crate::tui::state::app::App;
use crate::tui::state::control_panel::{ControlPanel, Step};
use crate::tui::state::controls;

pub fn press(app: &mut App, panel: &mut ControlPanel, key: KeyEvent) -> Result<Outcome> {
    if let Step::Undocumented(proposal, _) | Step::Confirm(proposal, _) = &panel.step
        && let Some(by) = movement(key)
    {
        panel.scroll = panel
            .scroll
            .saturating_add_signed(by)
            .min(proposal.lines.len() - 1);
        return Ok(Outcome::Stay);
    }
    match (&mut panel.step, key.code) {
        (Step::Locked, KeyCode::Char('u')) => panel.unlock()?,
        (Step::Choose, KeyCode::Char('K')) => panel.ask_to_keep()?,
        (Step::Choose | Step::Text(_) | Step::Cpus(..), KeyCode::Enter) => panel.advance()?,
        (Step::Locked | Step::Choose, _) => return Ok(in_list(app, panel, key)),
        (_, KeyCode::Esc) => panel.step = Step::Choose,
        (Step::Text(field) | Step::Cpus(field, _), _) => type_key(field, key),
        (Step::Undocumented(proposal, word), KeyCode::Enter) => {
            if word.submit() {
                panel.step = Step::confirm(proposal.clone());
            }
        }
        (Step::Confirm(proposal, word), KeyCode::Enter) => {
            if word.submit() {
                let applied = panel.controls.apply(proposal);
                panel.step = Step::Locked;
                controls::update_live_banner(&app.requests, &mut app.chrome);
                applied?;
                return Ok(Outcome::Close);
            }
        }
        (Step::Keep(word), KeyCode::Enter) => {
            if word.submit() {
                panel.keep()?;
                app.chrome.quit();
            }
        }
        (Step::Undocumented(_, word) | Step::Confirm(_, word) | Step::Keep(word), _) => {
            type_key(word.edit(), key)
        }
    }
    Ok(Outcome::Stay)
}

fn in_list(app: &mut App, panel: &mut ControlPanel, key: KeyEvent) -> Outcome {
    if let Some(by) = movement_with_letters(key) {
        panel.chosen = panel
            .chosen
            .saturating_add_signed(by)
            .min(panel.controls.all.len() - 1);
    }
    match key.code {
        KeyCode::Esc => return Outcome::Close,
        KeyCode::Char('q') => app.chrome.quit(),
        KeyCode::Char('R') => {
            controls::restore(&app.requests, &mut app.chrome);
            panel.forget_readings();
        }
        _ => {}
    }
    Outcome::Stay
}

pub fn paste(panel: &mut ControlPanel, text: &str) {
    match &mut panel.step {
        Step::Text(field) | Step::Cpus(field, _) => field.append(text),
        Step::Undocumented(_, word) | Step::Confirm(_, word) | Step::Keep(word) => {
            word.hint = "A paste does not count: type it";
        }
        Step::Locked | Step::Choose => {}
    }
}
