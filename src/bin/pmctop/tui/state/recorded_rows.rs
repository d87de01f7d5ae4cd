//! The drill-down in a replay, which goes to the tasks and the functions that were recorded beside the machine.

use anyhow::{Result, bail};
use itertools::Itertools;
use pmctop_catalog::name::excerpt;
use pmctop_core::derive::{Layout, Level};
use pmctop_core::sample::Track;
use pmctop_core::tasks::TaskKind;

use super::app::App;
use super::descent::descend;
use super::view_state::ViewState;
use super::wording::clock;

/// The kind of the tasks that are beside the newest or the shown sample.
pub fn kind_of_tasks(app: &App) -> Option<TaskKind> {
    match &app.timeline.playback {
        Some(playback) => playback.kind_of_tasks,
        None => {
            let newest = app.timeline.whole().heads().next_back()?;
            newest.on(Track::Tasks)?.plan.target.task_kind()
        }
    }
}

pub fn show_tasks(app: &mut App, kind: TaskKind) -> Result<()> {
    let level = Level::of_tasks(kind);
    if app.plan().target.task_kind() == Some(kind) {
        return Ok(());
    }
    let nearest = app.timeline.nearest_on(Track::Tasks);
    if nearest.and_then(|sample| sample.plan.target.task_kind()) != Some(kind) {
        let option = if kind == TaskKind::Thread {
            "--by"
        } else {
            "--with"
        };
        let name = level.name();
        bail!("this is a recording with no {name} rows; give {option} {name} to `pmctop record`");
    }
    let is_on_part = app.focus().is_some_and(|focus| {
        focus.row != Layout::TOTAL && focus.table.row(focus.row).level.is_of_cpus()
    });
    if is_on_part {
        app.chrome
            .tell("These are the busiest of all CPUs that were recorded");
    }
    open(app, Track::Tasks, level);
    app.refresh();
    if let Some(newcomers) = newcomers_at_trigger(app) {
        app.chrome.tell(newcomers);
    }
    Ok(())
}

/// A task has a row only from the interval after the one in which it was seen to be busy. So the one
/// that woke and fired a trigger is not among the rows of that trigger's interval.
pub fn newcomers_at_trigger(app: &App) -> Option<String> {
    const MAX_NAMES: usize = 4;
    let history = &app.timeline.history;
    history.current()?.frame.triggers.first()?;
    let mut ends = history.heads_in(history.current_times());
    let (start, end) = (ends.next()?, ends.next_back()?);
    let slots = end.tasks.slots.iter().zip(end.tasks.since(&start.tasks));
    let new = slots.filter_map(|(task, stayed)| task.as_ref().filter(|_| stayed.is_none()));
    let names = new.map(|task| task.label.as_ref().unwrap_or(&task.name));
    let mut names: Vec<_> = names
        .unique()
        .map(|name| excerpt(name).to_string())
        .collect();
    if names.len() > MAX_NAMES {
        names.splice(MAX_NAMES.., ["others".to_owned()]);
    }
    (!names.is_empty()).then(|| {
        format!(
            "Busy only since this interval: {}. ] shows their rows",
            names.join(", ")
        )
    })
}

pub fn show_functions(app: &mut App) -> Result<()> {
    let Some(nearest) = app.timeline.nearest_on(Track::Functions) else {
        bail!(
            "this is a recording with no functions here; give --when or --by function to `pmctop record`"
        );
    };
    let shown = app.timeline.history.current_times();
    let length = shown.end - shown.start;
    if nearest.at.abs_diff(shown.end) > 2 * length {
        let time = clock(nearest.unix_nanos);
        app.chrome.tell(format!(
            "Functions were not sampled then; these are the nearest, from {time}"
        ));
        // Without this, a stream would go on showing its newest.
        app.timeline.step(0);
    } else if app.focus().is_some_and(|focus| focus.row != Layout::TOTAL) {
        app.chrome
            .tell("These are the functions of all that was sampled; d gives the file of each");
    }
    open(app, Track::Functions, Level::Function);
    Ok(())
}

fn open(app: &mut App, track: Track, level: Level) {
    app.navigate(|navigation, focus| {
        let request = navigation.view.request.clone();
        descend(navigation, focus, request, level);
        navigation.view.track = track;
        // The rows are not those of the chosen row alone.
        navigation.view.trail.clear();
    });
}

/// Leaves another track for the machine's CPUs.
pub fn show_machine(app: &mut App) {
    let view = &mut app.navigation.view;
    *view = ViewState::new(view.request.clone(), Level::Cpu, &view.default_column);
}
