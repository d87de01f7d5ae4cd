//! Enter and Esc: from a row to its children, or to the request that gives them, and back.

use anyhow::Result;
use pmctop_core::derive::{Layout, Level, RowId};
use pmctop_core::plan::{Busiest, Selection, Target};
use pmctop_core::tasks::TaskKind;

use super::app::App;
use super::navigation::{Focus, Navigation};
use super::overlay::{Overlay, Scroll};
use super::view_state::{DisplayMode, ViewState, tiers};

/// What lies under a row.
enum Children {
    /// Rows of this level, which the frame has already.
    InFrame(Level),
    /// Tasks of this kind, which another request must count.
    ToCount(TaskKind),
    None,
}

/// A new kind of row that needs a request of its own gets an arm here.
fn children_of(focus: Focus) -> Children {
    let layout = &focus.table.layout;
    let level = focus.table.row(focus.row).level;
    // A level that only repeats its neighbour is passed over, as a core with one CPU is.
    let mut below = tiers(focus.table).into_iter();
    if let Some(tier) = below.find(|&tier| layout.parts(focus.row, tier).next().is_some()) {
        return Children::InFrame(tier);
    }
    match (level, layout.children(focus.row)) {
        (Level::Process | Level::Thread, []) => Children::None,
        (_, [child, ..]) if !level.is_of_cpus() => Children::InFrame(layout.rows[*child].level),
        _ => Children::ToCount(TaskKind::Process),
    }
}

/// The view that the verdict points to, if Enter opens it: on the total, or with nothing to drill into.
pub fn next_view(app: &App) -> Option<&str> {
    let (_, verdict) = app.verdict.as_ref()?;
    let view = verdict.next_view.as_deref()?;
    if app.plan().view_name() == Some(view) || !app.views().iter().any(|tab| tab.name == view) {
        return None;
    }
    let focus = app.focus()?;
    let opens = focus.row == Layout::TOTAL
        || match children_of(focus) {
            Children::InFrame(_) => false,
            Children::ToCount(_) => app.requests.check_tasks().is_err(),
            Children::None => true,
        };
    opens.then_some(view)
}

pub fn enter(app: &mut App) -> Result<()> {
    if let Some(view) = next_view(app).map(str::to_owned) {
        app.navigation.remember();
        app.navigation.open_view(&view);
        return Ok(());
    }
    match app.focus().map(children_of) {
        Some(Children::InFrame(level)) => {
            app.navigate(|navigation, focus| show_children(navigation, focus, level))
        }
        Some(Children::ToCount(kind)) => show_tasks(app, kind)?,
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

/// Counts the busiest tasks of the chosen row, with the worst in the chosen column first.
pub fn show_tasks(app: &mut App, kind: TaskKind) -> Result<()> {
    app.requests.check_tasks()?;
    app.navigate(|navigation, focus| {
        let mut request = navigation.view.request.clone();
        request.target = Target::Busiest(tasks_of(&navigation.view, focus, kind));
        if request != navigation.view.request {
            navigation.remember();
            navigation.view = ViewState::new(request, Level::of_tasks(kind));
            navigation.view.sort = Some(focus.worst_first());
            navigation.choose_column(focus, focus.column);
        }
    });
    Ok(())
}

fn tasks_of(view: &ViewState, focus: Focus, kind: TaskKind) -> Busiest {
    let chosen = focus.table.row(focus.row);
    let target = &view.request.target;
    let is_hardware = focus.row != Layout::TOTAL && chosen.level.task_kind().is_none();
    let hardware = if is_hardware {
        Some(chosen)
    } else {
        view.within.as_ref()
    };
    let cpus = match hardware {
        Some(row) => Some(row.cpus.iter().map(|cpu| cpu.0).collect()),
        None => target.cpu_list().cloned(),
    };
    let within = match target {
        _ if chosen.level == Level::Cgroup => chosen.name.clone(),
        Target::Cgroup { name, .. } => Some(name.clone()),
        Target::Busiest(busiest) => busiest.within.clone(),
        _ => None,
    };
    Busiest {
        cpus,
        within,
        ..Busiest::all(kind)
    }
}

/// Leaves the busiest tasks for the CPUs that they run on, or else groups the CPUs in the next way.
pub fn regroup(app: &mut App) {
    let view = &mut app.navigation.view;
    let Target::Busiest(Busiest { cpus, within, .. }) = view.request.target.clone() else {
        return app.navigate(Navigation::regroup);
    };
    view.request.target = match within {
        Some(name) => Target::Cgroup { name, cpus },
        None => cpus.map_or(Target::Machine, Target::Cpus),
    };
    view.level = Level::Cpu;
    view.mode = DisplayMode::Table;
}

/// Shows the tree or the map, or if that is shown, the table.
pub fn toggle_mode(app: &mut App, mode: DisplayMode) {
    if app
        .focus()
        .is_some_and(|focus| tiers(focus.table).is_empty())
    {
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
