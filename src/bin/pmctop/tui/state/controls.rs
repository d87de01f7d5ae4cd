//! The banner that names changed controls, and restoring them.

use anyhow::Result;
use itertools::Itertools;
use pmctop_core::history::History;
use pmctop_core::sample::ControlChange;

use super::chrome::Chrome;
use super::requests::Requests;

/// Puts back all that this monitor changed.
pub fn restore(requests: &Requests, chrome: &mut Chrome) {
    chrome.report(release(requests));
    update_live_banner(requests, chrome);
}

fn release(requests: &Requests) -> Result<String> {
    let host = &requests.session()?.host;
    let own = host.own_control_changes();
    if own.is_empty() {
        return Ok("This monitor has changed no control".to_owned());
    }
    host.journal()?.release_controls()?;
    Ok(format!(
        "Restored {}",
        own.iter().map(|change| &change.control).join(", ")
    ))
}

pub fn update_live_banner(requests: &Requests, chrome: &mut Chrome) {
    let Ok(session) = requests.session() else {
        return;
    };
    let own = session.host.own_control_changes().iter().join("; ");
    let all = session.host.controls_in_force().iter().join("; ");
    let advice = if own == all {
        "R restores"
    } else if own.is_empty() {
        "kept, or by another pmctop"
    } else {
        "R restores this monitor's part"
    };
    chrome.banner = (!all.is_empty()).then(|| format!("CHANGED ({advice}): {all}"));
}

/// The values that controls had last been given by the shown interval of a recording.
pub fn recorded_banner(history: &History) -> Option<String> {
    let shown = history.heads_in(history.current_times()).next_back()?;
    let mut latest: Vec<&ControlChange> = Vec::new();
    for change in shown.changes.iter() {
        latest.retain(|earlier| {
            earlier.control != change.control
                || !earlier.cpus.iter().all(|cpu| change.cpus.contains(cpu))
        });
        latest.push(change);
    }
    (!latest.is_empty()).then(|| format!("Recorded with {}", latest.iter().join("; ")))
}
