//! What each key and click does. The help screen is made from the same table.

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEventKind,
};
use pmctop_core::tasks::TaskKind;
use ratatui::layout::Position;

use super::overlays::{self, Outcome};
use super::panels::Screen;
use super::state::{App, DisplayMode, LoopAction};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Rows(isize),
    Pages(isize),
    Columns(isize),
    /// A row of the frame.
    Row(usize),
    /// A column of the sheet.
    Column(usize),
    SortBy(usize),
    Sort,
    WorstFirst,
    Regroup,
    Toggle(DisplayMode),
    Enter,
    Tasks(TaskKind),
    Back,
    Filter,
    Details,
    PickView,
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
    /// A time on the source's clock.
    Seek(u64),
    Zoom(isize),
    Interval(isize),
    Baseline,
    LoadBaseline,
    Snapshot,
    SaveHistory,
    Theme,
    Help,
    LoopAction(LoopAction),
}

/// One line of the help screen.
pub struct Binding {
    pub keys: &'static str,
    pub does: &'static str,
    actions: &'static [(KeyCode, Action)],
}

const fn bind(
    keys: &'static str,
    does: &'static str,
    actions: &'static [(KeyCode, Action)],
) -> Binding {
    Binding {
        keys,
        does,
        actions,
    }
}

#[rustfmt::skip]
pub const BINDINGS: [(&str, &[Binding]); 4] = {
    use Action::*;
    use KeyCode::{self as Key, Char};
    [
        ("Move", &[
            bind("↑ ↓ k j", "choose a row", &[(Key::Up, Rows(-1)), (Key::Down, Rows(1)), (Char('k'), Rows(-1)), (Char('j'), Rows(1)), (Key::PageUp, Pages(-1)), (Key::PageDown, Pages(1))]),
            bind("g G", "first, last row", &[(Char('g'), Rows(isize::MIN)), (Char('G'), Rows(isize::MAX)), (Key::Home, Rows(isize::MIN)), (Key::End, Rows(isize::MAX))]),
            bind("← → h l", "choose a column", &[(Key::Left, Columns(-1)), (Key::Right, Columns(1)), (Char('h'), Columns(-1)), (Char('l'), Columns(1))]),
            bind("Enter Esc", "drill down; go back", &[(Key::Enter, Enter), (Key::Esc, Back), (Key::Backspace, Back)]),
            bind("p P", "its processes, cgroups", &[(Char('p'), Tasks(TaskKind::Process)), (Char('P'), Tasks(TaskKind::Cgroup))]),
            bind("/", "filter rows", &[(Char('/'), Filter)]),
            bind("s w", "sort; worst first", &[(Char('s'), Sort), (Char('w'), WorstFirst)]),
            bind("b", "by CPU, core, L3, socket", &[(Char('b'), Regroup)]),
            bind("t m", "tree; heat map", &[(Char('t'), Toggle(DisplayMode::Tree)), (Char('m'), Toggle(DisplayMode::Map))]),
        ]),
        ("Count", &[
            bind("v Tab 1-9", "choose a view", &[(Char('v'), PickView), (Key::Tab, Views(1)), (Key::BackTab, Views(-1))]),
            bind("d", "formula, counts and notes", &[(Char('d'), Details)]),
            bind("a x", "add, remove a column", &[(Char('a'), AddColumn), (Char('x'), RemoveColumn)]),
            bind("V", "save the columns as a view", &[(Char('V'), SaveView)]),
            bind("c R", "controls; restore them all", &[(Char('c'), Controls), (Char('R'), RestoreControls)]),
            bind("+ -", "longer, shorter interval", &[(Char('+'), Interval(1)), (Char('='), Interval(1)), (Char('-'), Interval(-1))]),
        ]),
        ("Time", &[
            bind("Space", "pause; sampling goes on", &[(Char(' '), Pause)]),
            bind("[ ] { }", "back, forward by 1 or 10", &[(Char('['), Step(-1)), (Char(']'), Step(1)), (Char('{'), Step(-10)), (Char('}'), Step(10))]),
            bind("< >", "last, next spike", &[(Char('<'), Spike(-1)), (Char('>'), Spike(1))]),
            bind("z Z", "zoom out, in", &[(Char('z'), Zoom(1)), (Char('Z'), Zoom(-1))]),
            bind("B", "baseline: mark, extend, drop", &[(Char('B'), Baseline)]),
            bind("L", "load a baseline", &[(Char('L'), LoadBaseline)]),
        ]),
        ("Other", &[
            bind("e", "export what is shown", &[(Char('e'), Snapshot)]),
            bind("E", "save history as a recording", &[(Char('E'), SaveHistory)]),
            bind("T", "next theme", &[(Char('T'), Theme)]),
            bind("?", "this help", &[(Char('?'), Help), (Key::F(1), Help)]),
            bind("q Ctrl-C", "quit; Ctrl-Z suspends", &[(Char('q'), LoopAction(super::state::LoopAction::Quit))]),
        ]),
    ]
};

/// What works whatever is open.
fn loop_action_of(key: KeyEvent) -> Option<LoopAction> {
    let wishes = [
        ('c', LoopAction::Quit),
        ('z', LoopAction::Suspend),
        ('l', LoopAction::Redraw),
    ];
    let is_pressed =
        |letter| key.modifiers == KeyModifiers::CONTROL && key.code == KeyCode::Char(letter);
    wishes
        .into_iter()
        .find(|&(letter, _)| is_pressed(letter))
        .map(|(_, loop_action)| loop_action)
}

fn action_of(key: KeyEvent) -> Option<Action> {
    let bound = BINDINGS
        .iter()
        .flat_map(|(_, bindings)| *bindings)
        .flat_map(|binding| binding.actions);
    match (key.code, key.modifiers == KeyModifiers::CONTROL) {
        (KeyCode::Char('f' | 'd'), true) => Some(Action::Pages(1)),
        (KeyCode::Char('b' | 'u'), true) => Some(Action::Pages(-1)),
        (_, true) => None,
        (KeyCode::Char(digit @ '1'..='9'), _) => Some(Action::View(digit as usize - '1' as usize)),
        (code, _) => bound
            .into_iter()
            .find(|(bound, _)| *bound == code)
            .map(|&(_, action)| action),
    }
}

/// Whether the screen may have changed.
pub fn handle(app: &mut App, screen: &Screen, event: Event) -> bool {
    let action = match event {
        Event::Resize(..) => return true,
        Event::Key(key) if key.kind == KeyEventKind::Release => None,
        Event::Key(key) if loop_action_of(key).is_some() => {
            loop_action_of(key).map(Action::LoopAction)
        }
        Event::Key(key) if app.overlay.is_some() => {
            return to_overlay(app, |open, app| open.key(key, app));
        }
        Event::Key(key) => action_of(key),
        Event::Paste(text) => return to_overlay(app, |open, app| open.paste(&text, app)),
        Event::Mouse(mouse) => match mouse.kind {
            MouseEventKind::ScrollUp => return handle(app, screen, Event::Key(KeyCode::Up.into())),
            MouseEventKind::ScrollDown => {
                return handle(app, screen, Event::Key(KeyCode::Down.into()));
            }
            MouseEventKind::Down(MouseButton::Left) if app.overlay.is_none() => {
                screen.target_at(Position::new(mouse.column, mouse.row))
            }
            _ => None,
        },
        Event::FocusGained | Event::FocusLost => None,
    };
    action.map(|action| act(app, screen, action)).is_some()
}

fn to_overlay(
    app: &mut App,
    send: impl FnOnce(&mut dyn overlays::Overlay, &mut App) -> Outcome,
) -> bool {
    let Some(mut overlay) = app.overlay.take() else {
        return false;
    };
    if send(&mut *overlay, app) == Outcome::Stay {
        app.overlay.get_or_insert(overlay);
    }
    app.refresh();
    true
}

fn act(app: &mut App, screen: &Screen, action: Action) {
    app.message = None;
    match action {
        Action::Rows(by) => app.move_row(by),
        Action::Pages(by) => app.move_row(by * screen.page()),
        Action::Columns(by) => app.move_column(by),
        Action::Row(row) => app.choose_row(row),
        Action::Column(column) => app.choose_column(column),
        Action::SortBy(column) => {
            app.choose_column(column);
            app.cycle_sort();
        }
        Action::Sort => app.cycle_sort(),
        Action::WorstFirst => app.worst_first(),
        Action::Regroup => app.regroup(),
        Action::Toggle(look) => app.toggle_look(look),
        Action::Enter => app.enter(),
        Action::Tasks(kind) => app.show_tasks(kind),
        Action::Back => app.back(),
        Action::Filter => app.open(overlays::filter(app)),
        Action::Details => app.open(overlays::Details::default()),
        Action::PickView => app.open(overlays::views(app)),
        Action::Views(by) => app.step_view(by),
        Action::View(index) => app.open_view_at(index),
        Action::AddColumn => app.open(overlays::columns(app)),
        Action::RemoveColumn => app.remove_column(),
        Action::SaveView => app.open(overlays::save_view()),
        Action::Controls => super::controls::open(app),
        Action::RestoreControls => super::controls::restore(app),
        Action::Pause => app.toggle_pause(),
        Action::Step(by) => app.step(by),
        Action::Spike(direction) => app.seek_spike(direction),
        Action::Seek(at) => app.seek(at),
        Action::Zoom(by) => app.zoom_by(by),
        Action::Interval(by) => app.step_interval(by),
        Action::Baseline => app.cycle_baseline(),
        Action::LoadBaseline => app.open(overlays::load_baseline()),
        Action::Snapshot => app.report(super::snapshot::save(app)),
        Action::SaveHistory => {
            let outcome = super::snapshot::save_history(app);
            app.report(outcome);
        }
        Action::Theme => app.next_theme(),
        Action::Help => app.open(overlays::Help::default()),
        Action::LoopAction(loop_action) => app.loop_action = Some(loop_action),
    }
    app.refresh();
}
