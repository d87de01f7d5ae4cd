//! Enter and Esc: from a row to its children, or to the request that gives them, and back.
//!
//! The path goes from the machine through its CPUs to a process, a thread, a function and a line.

use anyhow::{Result, ensure};
use pmctop_core::derive::{Layout, Level, RowId};
use pmctop_core::plan::{Busiest, Detail, ProfileRequest, Request, Selection, Target};
use pmctop_core::sample::Track;
use pmctop_core::tasks::TaskKind;

use super::app::App;
use super::descent::descend;
use super::navigation::{Focus, Navigation};
use super::overlay::{Overlay, Scroll};
use super::view_state::{DisplayMode, ViewState, tiers};
use super::{recorded_rows, scope};

/// What lies under a row.
enum Children {
    /// Rows of this level, which the frame has already.
    InFrame(Level),
    /// Tasks of this kind, which another request must count.
    ToCount(TaskKind),
    Functions,
    Lines,
    None,
}

/// A new kind of row that needs a request of its own gets an arm here.
fn children_of(app: &App, focus: Focus) -> Children {
    let layout = &focus.table.layout;
    match app.navigation.view.level_in(focus.table) {
        Level::Line => return Children::None,
        Level::Function => return Children::Lines,
        _ => {}
    }
    let target = &layout.plan.target;
    let row = focus.table.row(focus.row);
    let recorded_kind = recorded_rows::kind_of_tasks(app).filter(|_| app.requests.is_recording());
    if target.task_kind().is_some() {
        return match (row.level, target.task_kind()) {
            _ if app.requests.is_recording() => Children::Functions,
            (Level::Cgroup, _) | (_, Some(TaskKind::Cgroup)) => {
                Children::ToCount(TaskKind::Process)
            }
            (Level::Process, _) => Children::ToCount(TaskKind::Thread),
            _ => Children::Functions,
        };
    }
    let is_whole = focus.row == Layout::TOTAL && app.navigation.view.mode != DisplayMode::Tree;
    let tasks = Children::ToCount(recorded_kind.unwrap_or(TaskKind::Process));
    if is_whole && (recorded_kind.is_some() || app.requests.check_tasks().is_ok()) {
        return tasks;
    }
    // A level that only repeats its neighbour is passed over, as a core with one CPU is.
    let mut below = tiers(focus.table).into_iter();
    if let Some(tier) = below.find(|&tier| layout.parts(focus.row, tier).next().is_some()) {
        return Children::InFrame(tier);
    }
    match layout.children(focus.row) {
        [child, ..] if !row.level.is_of_cpus() => Children::InFrame(layout.rows[*child].level),
        _ => tasks,
    }
}

/// The view that the verdict points to, if Enter opens it: on the total, or with nothing to drill into.
pub fn next_view(app: &App) -> Option<&str> {
    if app.node_tree().is_some() {
        return None;
    }
    let (_, verdict) = app.verdict.as_ref()?;
    let view = verdict.next_view.as_deref()?;
    let mut tabs = app.views().iter();
    let can_open = tabs.any(|tab| tab.name == view && tab.obstacle.is_none());
    if app.plan().view_name() == Some(view) || !can_open {
        return None;
    }
    let focus = app.focus()?;
    let opens = focus.row == Layout::TOTAL
        || match children_of(app, focus) {
            Children::ToCount(_) | Children::Functions => {
                app.requests.check_tasks().is_err() && recorded_rows::kind_of_tasks(app).is_none()
            }
            Children::InFrame(_) | Children::Lines | Children::None => false,
        };
    opens.then_some(view)
}

pub fn enter(app: &mut App) -> Result<()> {
    // The rows on the screen are about to go, and the user has not seen those that the key is meant for.
    if app.awaits_rows() {
        return Ok(());
    }
    if let Some(view) = next_view(app).map(str::to_owned) {
        app.navigation.remember();
        app.open_view(&view);
        return Ok(());
    }
    match app.focus().map(|focus| children_of(app, focus)) {
        Some(Children::InFrame(level)) => {
            app.navigate(|navigation, focus| show_children(navigation, focus, level))
        }
        Some(Children::ToCount(kind)) => show_tasks(app, kind)?,
        Some(Children::Functions) => show_functions(app)?,
        Some(Children::Lines) => show_lines(app)?,
        Some(Children::None) => app.chrome.overlay = Some(Overlay::Details(Scroll::default())),
        None => {}
    }
    Ok(())
}

fn show_children(navigation: &mut Navigation, focus: Focus, level: Level) {
    let row = focus.table.row(focus.row);
    if focus
        .line
        .is_some_and(|line| navigation.lines[line].is_open.is_some())
    {
        navigation.toggle_fold(&row.id);
    } else if focus.row != Layout::TOTAL {
        navigation.remember();
        let view = &mut navigation.view;
        view.mode = DisplayMode::Table;
        view.level = level;
        view.within = Some(row.clone());
        view.row = RowId::Machine;
        view.filter.clear();
        navigation.refresh(Some(focus.shown));
        if let Some(first) = navigation.lines.first() {
            navigation.choose_row(focus, first.row);
        }
    } else if navigation.view.mode != DisplayMode::Tree {
        navigation.remember();
        navigation.view.mode = DisplayMode::Tree;
    }
}

/// Fails with the reason if nothing inside the chosen row can be counted.
fn check_inside(app: &App) -> Result<()> {
    app.requests.check_tasks()?;
    check_one_cgroup(app)?;
    let is_gone = app.have_tasks_ended() && app.plan().target == app.requests.plan.target;
    ensure!(!is_gone, "it has ended, so nothing in it can be counted");
    Ok(())
}

/// Nothing counts the tasks or the code of several cgroups at once.
fn check_one_cgroup(app: &App) -> Result<()> {
    let is_on_total = app.focus().is_some_and(|focus| focus.row == Layout::TOTAL);
    let has_several = matches!(app.plan().target, Target::Cgroups { .. });
    ensure!(
        !(is_on_total && has_several),
        "choose one of the cgroups first"
    );
    Ok(())
}

/// Counts the busiest tasks of the chosen row, with the worst in the chosen column first.
pub fn show_tasks(app: &mut App, kind: TaskKind) -> Result<()> {
    if app.requests.is_recording() {
        return recorded_rows::show_tasks(app, kind);
    }
    check_one_cgroup(app)?;
    match kind {
        TaskKind::Thread => check_inside(app)?,
        _ => app.requests.check_tasks()?,
    }
    app.navigate(|navigation, focus| {
        let request = Request {
            selection: navigation.view.request.selection.clone(),
            target: Target::Busiest(scope::tasks_of(&navigation.view, focus, kind)),
            profile: None,
        };
        if request != navigation.view.request {
            descend(navigation, focus, request, Level::of_tasks(kind));
        }
    });
    Ok(())
}

/// Samples the chosen row.
pub fn show_functions(app: &mut App) -> Result<()> {
    if app.awaits_rows() {
        return Ok(());
    }
    if app.plan().profile.is_some() {
        // The lines of one function were reached from the list of functions, and all lines give that list.
        if app.navigation.view.within.is_some() {
            app.navigation.back();
        } else {
            app.navigation.view.level = Level::Function;
        }
        return Ok(());
    }
    if app.requests.is_recording() {
        return recorded_rows::show_functions(app);
    }
    sample_row(app, app.navigation.view.request.selection.clone())
}

/// Samples one event in the chosen row, and puts the function with the most of it first.
pub fn show_functions_of_event(app: &mut App, event: &str) -> Result<()> {
    let selection = Selection {
        events: vec![event.to_owned()],
        ..Selection::default()
    };
    sample_row(app, selection)?;
    event.clone_into(&mut app.navigation.view.column);
    Ok(())
}

fn sample_row(app: &mut App, selection: Selection) -> Result<()> {
    check_inside(app)?;
    let profile = Some(app.requests.sampling.clone());
    app.navigate(|navigation, focus| {
        let request = Request {
            selection,
            target: scope::target_of(&navigation.view, focus),
            profile,
        };
        descend(navigation, focus, request, Level::Function);
    });
    Ok(())
}

/// Shows the lines of the chosen function, or on the total, of all.
fn show_lines(app: &mut App) -> Result<()> {
    let Some(focus) = app.focus() else {
        return Ok(());
    };
    let function = focus.line.map(|_| focus.table.row(focus.row).clone());
    let mut request = app.navigation.view.request.clone();
    let sampled = app.plan().profile.as_ref().map(|profile| profile.detail);
    if sampled != Some(Detail::Lines) {
        let why = "the recording has no lines; give --by line to `pmctop record`";
        ensure!(!app.requests.is_recording(), why);
        check_inside(app)?;
        // Only the one function's debug information is read, which is far quicker than all.
        let mut profile = ProfileRequest {
            detail: Detail::Lines,
            ..app.requests.sampling.clone()
        };
        profile.only_in.function = function.as_ref().and_then(|row| row.name.clone());
        request.target = app.plan().target.clone();
        request.profile = Some(profile);
    }
    app.navigate(|navigation, focus| {
        descend(navigation, focus, request, Level::Line);
        navigation.view.within = function;
    });
    Ok(())
}

/// Leaves code for what was sampled, and the busiest tasks for the CPUs that they run on.
/// Otherwise it groups the CPUs in the next way.
pub fn regroup(app: &mut App) {
    if app.navigation.view.track != Track::Main {
        return recorded_rows::show_machine(app);
    }
    if app.plan().profile.is_some() && app.requests.is_recording() {
        return app.chrome.tell("This recording is shown by its code");
    }
    let view = &mut app.navigation.view;
    if view.request.profile.is_some() {
        let request = Request {
            profile: None,
            ..view.request.clone()
        };
        *view = ViewState::new(request, Level::Cpu, &view.default_column);
        return;
    }
    let Target::Busiest(Busiest { cpus, within, .. }) = view.request.target.clone() else {
        return app.navigate(Navigation::regroup);
    };
    view.trail.clear();
    view.is_ranked = false;
    view.request.target = match within {
        Some(name) => Target::Cgroup { name, cpus },
        None => cpus.map_or(Target::Machine, Target::Cpus),
    };
    view.level = Level::Cpu;
    view.mode = DisplayMode::Table;
}

/// Shows the tree or the map, or if that is shown, the table.
pub fn toggle_mode(app: &mut App, mode: DisplayMode) {
    if app.focus().is_some_and(|focus| {
        tiers(focus.table).is_empty() || app.navigation.view.shows_code(focus.table)
    }) {
        return app
            .chrome
            .tell("These rows are not CPUs, so they have no tree and no map");
    }
    let view = &mut app.navigation.view;
    view.mode = if view.mode == mode {
        DisplayMode::Table
    } else {
        mode
    };
}

/// With nothing else to undo, it shows a recording as it was recorded, or goes to the present.
pub fn back(app: &mut App) {
    if app.navigation.back() {
        return;
    }
    if app.timeline.playback.is_some() {
        app.navigation.view.request.selection = Selection::default();
    } else {
        app.timeline.resume();
    }
}
