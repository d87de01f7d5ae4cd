//! Controls in the monitor: the guarded panel, the banner, and each metric before and after a change.

mod confirm;
mod effect;
mod panel;

use anyhow::Result;
pub use effect::Effect;
use pmctop_core::sample::{ControlChange, Sample};

use super::state::App;

/// What the monitor remembers of controls.
#[derive(Default)]
pub struct Watch {
    /// How many changes the banner has taken in.
    seen: usize,
    pub effect: Effect,
}

pub fn open(app: &mut App) {
    match panel::Panel::new(app) {
        Ok(panel) => app.open(panel),
        Err(error) => app.report(Err(error)),
    }
}

/// Puts back all that this monitor changed.
pub fn restore(app: &mut App) {
    let outcome = app.live().and_then(|(session, _)| -> Result<String> {
        let own = session.host.own_control_changes();
        if own.is_empty() {
            return Ok("This monitor has changed no control".to_owned());
        }
        session.host.journal()?.release_controls()?;
        Ok(format!(
            "Restored {}",
            own.iter()
                .map(|change| &*change.control)
                .collect::<Vec<_>>()
                .join(", ")
        ))
    });
    app.report(outcome);
    update_banner(app);
}

/// Takes in the changes that a new sample brings. True if it brought any.
pub fn notice(app: &mut App, sample: &Sample) -> bool {
    let is_news =
        std::mem::replace(&mut app.controls.seen, sample.changes.len()) != sample.changes.len();
    if is_news {
        update_banner(app);
    }
    is_news
}

/// Follows the shown interval. A recording's banner has the values that controls had last been given by then.
pub fn refresh(app: &mut App) {
    app.controls.effect.update(&app.history);
    if app.playback().is_some() {
        let shown = app
            .history
            .samples_in(app.history.shown_times())
            .next_back();
        let changes = shown.iter().flat_map(|sample| sample.changes.iter());
        let mut latest: Vec<&ControlChange> = Vec::new();
        for change in changes {
            latest.retain(|known| {
                known.control != change.control
                    || !known.cpus.iter().all(|cpu| change.cpus.contains(cpu))
            });
            latest.push(change);
        }
        let latest: Vec<_> = latest.iter().map(ToString::to_string).collect();
        app.banner = (!latest.is_empty()).then(|| format!("Recorded with {}", latest.join("; ")));
    }
}

fn update_banner(app: &mut App) {
    let Ok((session, _)) = app.live() else { return };
    let (own, all) = (
        session.host.own_control_changes(),
        session.host.controls_in_force(),
    );
    let advice = match own
        .iter()
        .map(ToString::to_string)
        .eq(all.iter().map(ToString::to_string))
    {
        true => "R restores",
        false if own.is_empty() => "kept, or by another pmctop",
        false => "R restores this monitor's part",
    };
    let changes: Vec<_> = all.iter().map(ToString::to_string).collect();
    app.banner = (!all.is_empty()).then(|| format!("CHANGED ({advice}): {}", changes.join("; ")));
}
