//! Turns keys and clicks into changes of the state.

pub mod action;
pub mod bindings;
mod control_panel;
mod editing;
mod nodes;
mod overlays;

use action::{Action, Targets};
use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, MouseButton, MouseEventKind};
use ratatui::layout::Position;

use crate::tui::state::app::App;

/// Gives whether the screen may have changed.
pub fn handle(app: &mut App, targets: &Targets, event: Event) -> bool {
    match event {
        Event::Resize(..) => true,
        Event::Key(key) if key.kind == KeyEventKind::Release => false,
        Event::Key(key) => press(app, targets, key),
        Event::Paste(text) => overlays::paste(app, &text),
        Event::Mouse(mouse) => match mouse.kind {
            MouseEventKind::ScrollUp => press(app, targets, KeyCode::Up.into()),
            MouseEventKind::ScrollDown => press(app, targets, KeyCode::Down.into()),
            MouseEventKind::Down(MouseButton::Left) if app.chrome.overlay.is_none() => act(
                app,
                targets,
                targets.at(Position::new(mouse.column, mouse.row)),
            ),
            _ => false,
        },
        Event::FocusGained | Event::FocusLost => false,
    }
}

fn press(app: &mut App, targets: &Targets, key: KeyEvent) -> bool {
    if let Some(action) = bindings::global_action(key) {
        act(app, targets, Some(action))
    } else if app.chrome.overlay.is_some() {
        overlays::press(app, key);
        true
    } else {
        act(app, targets, bindings::action_of(key))
    }
}

fn act(app: &mut App, targets: &Targets, action: Option<Action>) -> bool {
    let Some(action) = action else { return false };
    app.chrome.message = None;
    app.chrome.has_been_read = true;
    let in_tree = nodes::perform(app, targets, action);
    if let Err(error) = in_tree.unwrap_or_else(|| action::perform(app, targets, action)) {
        app.chrome.report(Err(error));
    }
    app.refresh();
    true
}
