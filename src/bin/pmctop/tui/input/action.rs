//! What a key or a click can do.

use anyhow::Result;
use pmctop_core::tasks::TaskKind;
use ratatui::layout::{Position, Rect};

use crate::tui::state::app::App;
use crate::tui::state::chrome::LoopAction;
use crate::tui::state::control_panel::ControlPanel;
use crate::tui::state::field::Field;
use crate::tui::state::navigation::Navigation;
use crate::tui::state::overlay::{Overlay, Picker, Question, Scroll};
use crate::tui::state::view_state::DisplayMode;
use crate::tui::state::{columns, controls, drill, jumps, snapshot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Rows(isize),
    Pages(isize),
    Columns(isize),
    /// A row of the frame.
    Row(usize),
    /// A column of the table.
    Column(usize),
    SortBy(usize),
    Sort,
    WorstFirst,
    Regroup,
    Toggle(DisplayMode),
    Enter,
    Tasks(TaskKind),
    Functions,
    Back,
    Filter,
    Details,
    PickView,
    Neighbours,
    Views(isize),
    View(usize),
    AddColumn,
    RemoveColumn,
    SaveView,
    Controls,
    RestoreControls,
    Pause,
    Step(isize),
    Spike(isize),
    Trigger(isize),
    GoToTime,
    /// A time on the source's clock.
    Seek(u64),
    Zoom(isize),
    Interval(isize),
    Baseline,
    LoadBaseline,
    Snapshot,
    Theme,
    Help,
    LoopAction(LoopAction),
}

/// What input needs to know of the last frame.
#[derive(Default)]
pub struct Targets {
    /// What a click does where. A later entry lies over an earlier one.
    pub clicks: Vec<(Rect, Action)>,
    /// How many rows were in sight.
    pub page: u16,
}

impl Targets {
    pub fn at(&self, position: Position) -> Option<Action> {
        let (_, action) = self
            .clicks
            .iter()
            .rfind(|(area, _)| area.contains(position))?;
        Some(*action)
    }
}

pub fn perform(app: &mut App, targets: &Targets, action: Action) -> Result<()> {
    match action {
        Action::Rows(by) => app.navigate(|navigation, focus| navigation.move_row(focus, by)),
        Action::Pages(by) => perform(
            app,
            targets,
            Action::Rows(by * targets.page.max(1) as isize),
        )?,
        Action::Columns(by) => app.navigate(|navigation, focus| navigation.move_column(focus, by)),
        Action::Row(row) => app.navigate(|navigation, focus| navigation.choose_row(focus, row)),
        Action::Column(column) => {
            app.navigate(|navigation, focus| navigation.choose_column(focus, column))
        }
        Action::SortBy(column) => {
            perform(app, targets, Action::Column(column))?;
            app.navigate(Navigation::cycle_sort);
        }
        Action::Sort => app.navigate(Navigation::cycle_sort),
        Action::WorstFirst => app.navigate(Navigation::sort_worst_first),
        Action::Regroup => drill::regroup(app),
        Action::Toggle(mode) => drill::toggle_mode(app, mode),
        Action::Enter => drill::enter(app)?,
        Action::Tasks(kind) => drill::show_tasks(app, kind)?,
        Action::Functions => drill::show_functions(app)?,
        Action::Back => drill::back(app),
        Action::Filter => {
            let text = app.navigation.view.filter.clone();
            app.chrome.overlay = Some(Overlay::Prompt(Question::Filter, Field { text }));
        }
        Action::Details => app.chrome.overlay = Some(Overlay::Details(Scroll::default())),
        Action::PickView => {
            let picker = Picker::of_views(app.views(), app.view_index().unwrap_or(0));
            app.chrome.overlay = Some(Overlay::Picker(picker));
        }
        Action::Neighbours => app.show_neighbours()?,
        Action::Views(by) => app.step_tab(by),
        Action::View(index) => app.open_tab(index),
        Action::AddColumn => {
            let picker = Picker::of_columns(&app.requests.definitions().with_tables()?);
            app.chrome.overlay = Some(Overlay::Picker(picker));
        }
        Action::RemoveColumn => columns::remove_chosen(app),
        Action::SaveView => ask(app, Question::ViewName),
        Action::Controls => {
            let panel = ControlPanel::new(app.requests.session()?)?;
            app.chrome.overlay = Some(Overlay::Controls(Box::new(panel)));
        }
        Action::RestoreControls => controls::restore(&app.requests, &mut app.chrome),
        Action::Pause => app.timeline.toggle_pause(),
        Action::Step(by) => app.timeline.step(by),
        Action::Spike(direction) => app.seek_spike(direction),
        Action::Trigger(direction) => {
            let message = jumps::to_trigger(app, direction);
            app.chrome.tell(message);
        }
        Action::GoToTime => ask(app, Question::Time),
        Action::Seek(at) => app.timeline.seek(at),
        Action::Zoom(1..) if app.timeline.shows_whole_run() => {
            app.chrome.tell("The chart shows the whole run; Z zooms in");
        }
        Action::Zoom(by) => app.timeline.zoom_by(by),
        Action::Interval(by) => app.step_interval(by)?,
        Action::Baseline => app.chrome.tell(app.timeline.cycle_baseline()?),
        Action::LoadBaseline => ask(app, Question::BaselineFile),
        Action::Snapshot => app.chrome.tell(snapshot::save(app)?),
        Action::Theme => app.chrome.next_theme(),
        Action::Help => app.chrome.overlay = Some(Overlay::Help(Scroll::default())),
        Action::LoopAction(action) => app.chrome.loop_action = Some(action),
    }
    Ok(())
}

fn ask(app: &mut App, question: Question) {
    app.chrome.overlay = Some(Overlay::Prompt(question, Field::default()));
}
