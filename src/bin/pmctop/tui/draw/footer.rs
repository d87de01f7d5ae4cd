//! The key bar, and the answer to the last key.

use pmctop_core::tasks::TaskKind;
use ratatui::layout::{Margin, Rect};

use super::canvas::{Canvas, Cut, height, width};
use super::overlays;
use crate::tui::input::action::Action;
use crate::tui::state::app::App;
use crate::tui::state::chrome::LoopAction;
use crate::tui::state::recorded_rows;
use crate::tui::state::view_state::DisplayMode;

/// The most useful first, as a narrow screen drops the last.
const LIVE: &[(&str, &str, Action)] = &[
    ("←→", "column", Action::Columns(1)),
    ("w", "worst", Action::WorstFirst),
    ("m", "map", Action::Toggle(DisplayMode::Map)),
    ("b", "by", Action::Regroup),
    ("p", "procs", Action::Tasks(TaskKind::Process)),
    ("n", "neighbours", Action::Neighbours),
    ("<", "spike", Action::Spike(-1)),
    ("e", "export", Action::Snapshot),
    ("Space", "pause", Action::Pause),
    ("t", "tree", Action::Toggle(DisplayMode::Tree)),
    ("v", "views", Action::PickView),
    ("c", "controls", Action::Controls),
    ("d", "details", Action::Details),
    ("s", "sort", Action::Sort),
    ("/", "filter", Action::Filter),
    ("a", "add column", Action::AddColumn),
    ("B", "baseline", Action::Baseline),
    ("z", "zoom", Action::Zoom(1)),
    ("+-", "interval", Action::Interval(1)),
];

/// Among tasks and code, which have no map and no tree.
const DRILLED: &[(&str, &str, Action)] = &[
    ("Enter", "drill down", Action::Enter),
    ("←→", "column", Action::Columns(1)),
    ("w", "worst", Action::WorstFirst),
    ("d", "details", Action::Details),
    ("f", "functions", Action::Functions),
    ("n", "neighbours", Action::Neighbours),
    ("Space", "pause", Action::Pause),
    ("e", "export", Action::Snapshot),
    ("v", "views", Action::PickView),
    ("s", "sort", Action::Sort),
    ("/", "filter", Action::Filter),
    ("a", "add column", Action::AddColumn),
    ("+-", "interval", Action::Interval(1)),
];

const NODES: &[(&str, &str, Action)] = &[
    ("Enter", "open", Action::Enter),
    ("←→", "row", Action::Columns(1)),
    ("f", "functions", Action::Functions),
    ("p", "procs", Action::Tasks(TaskKind::Process)),
    ("w", "worst row", Action::WorstFirst),
    ("d", "details", Action::Details),
    ("m", "map", Action::Toggle(DisplayMode::Map)),
    ("Space", "pause", Action::Pause),
    ("v", "views", Action::PickView),
    ("e", "export", Action::Snapshot),
];

const PAUSED: &[(&str, &str, Action)] = &[
    ("Space", "resume", Action::Pause),
    ("[ ]", "step", Action::Step(-1)),
    ("< >", "spike", Action::Spike(-1)),
    ("e", "export", Action::Snapshot),
    ("B", "baseline", Action::Baseline),
    ("z", "zoom", Action::Zoom(1)),
    ("{ }", "by 10", Action::Step(-10)),
    ("w", "worst", Action::WorstFirst),
    ("m", "map", Action::Toggle(DisplayMode::Map)),
    (
        "E",
        "save history",
        Action::LoopAction(LoopAction::SaveHistory),
    ),
];

/// A replay has these before the others.
const TRIGGERS: (&str, &str, Action) = ("( )", "trigger", Action::Trigger(1));
const GO_TO_TIME: (&str, &str, Action) = ("@", "time", Action::GoToTime);

pub fn keys(app: &App, canvas: &mut Canvas, mut line: Rect) {
    if let Some(overlay) = &app.chrome.overlay {
        for (key, does) in overlays::hints(overlay) {
            hint(canvas, &mut line, key, does, None);
        }
        return;
    }
    let mut last = line.cut_right(16);
    hint(canvas, &mut last, "?", "help", Some(Action::Help));
    hint(
        canvas,
        &mut last,
        "q",
        "quit",
        Some(Action::LoopAction(LoopAction::Quit)),
    );
    if !app.navigation.back_stack.is_empty() || !app.navigation.view.filter.is_empty() {
        hint(canvas, &mut line, "Esc", "back", Some(Action::Back));
    }
    let hints = if app.timeline.is_paused() {
        PAUSED
    } else if app.node_tree().is_some() {
        NODES
    } else if app.plan().profile.is_some() || app.plan().target.task_kind().is_some() {
        DRILLED
    } else {
        LIVE
    };
    let mut first = Vec::new();
    if app.requests.is_recording() {
        let newest = app.timeline.whole().heads().next_back();
        let has_triggers = newest.is_some_and(|newest| !newest.triggers.is_empty());
        first.extend(has_triggers.then_some(TRIGGERS));
        first.push(GO_TO_TIME);
        let has_rows_below = app.plan().profile.is_none()
            && (has_triggers || recorded_rows::kind_of_tasks(app).is_some());
        if has_rows_below && app.timeline.is_paused() {
            first.push(DRILLED[0]);
        }
    }
    for &(key, does, action) in first.iter().chain(hints) {
        hint(canvas, &mut line, key, does, Some(action));
    }
}

fn hint(canvas: &mut Canvas, line: &mut Rect, key: &str, does: &str, action: Option<Action>) {
    let wanted = width(key) + width(does) + 2;
    let mut place = line.cut_left(wanted + 1);
    if place.width >= wanted {
        if let Some(action) = action {
            canvas.on_click(place, action);
        }
        place.cut_left(1);
        canvas.text(&mut place, key, canvas.theme.accent);
        place.cut_left(1);
        canvas.text(&mut place, does, canvas.theme.faint);
    }
}

/// Lies over the foot of `area`, so that nothing moves when it comes and goes.
pub fn message(app: &App, canvas: &mut Canvas, area: &mut Rect) {
    let Some(message) = &app.chrome.message else {
        return;
    };
    let style = if message.is_error {
        canvas.theme.alarm
    } else {
        canvas.theme.badge
    };
    let strip = area.cut_bottom(height(&message.text, area.width.saturating_sub(2)).min(4));
    canvas.fill(strip, ' ', style);
    canvas.paragraph(&mut strip.inner(Margin::new(1, 0)), &message.text, style);
}
