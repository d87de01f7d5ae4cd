//! What each key does. The help screen is made from the same table.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use pmctop_core::tasks::TaskKind;

use super::action::Action;
use crate::tui::state::chrome::LoopAction as Loop;
use crate::tui::state::view_state::DisplayMode;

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
            bind("p P f", "procs, cgroups, functions", &[(Char('p'), Tasks(TaskKind::Process)), (Char('P'), Tasks(TaskKind::Cgroup)), (Char('f'), Functions)]),
            bind("/", "filter rows", &[(Char('/'), Filter)]),
            bind("s w", "sort; worst first", &[(Char('s'), Sort), (Char('w'), WorstFirst)]),
            bind("b", "by CPU, core, L3, socket", &[(Char('b'), Regroup)]),
            bind("t m", "tree; heat map", &[(Char('t'), Toggle(DisplayMode::Tree)), (Char('m'), Toggle(DisplayMode::Map))]),
        ]),
        ("Count", &[
            bind("v Tab 1-9", "choose a view", &[(Char('v'), PickView), (Key::Tab, Views(1)), (Key::BackTab, Views(-1))]),
            bind("n", "find the noisy neighbour", &[(Char('n'), Neighbours)]),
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
            bind("( )", "last, next trigger", &[(Char('('), Trigger(-1)), (Char(')'), Trigger(1))]),
            bind("@", "go to a time", &[(Char('@'), GoToTime)]),
            bind("z Z", "zoom out, in", &[(Char('z'), Zoom(1)), (Char('Z'), Zoom(-1))]),
            bind("B", "baseline: mark, extend, drop", &[(Char('B'), Baseline)]),
            bind("L", "load a baseline", &[(Char('L'), LoadBaseline)]),
        ]),
        ("Other", &[
            bind("e", "export what is shown", &[(Char('e'), Snapshot)]),
            bind("E", "save history as a recording", &[(Char('E'), LoopAction(Loop::SaveHistory))]),
            bind("T", "next theme", &[(Char('T'), Theme)]),
            bind("?", "this help", &[(Char('?'), Help), (Key::F(1), Help)]),
            bind("q Ctrl-C", "quit; Ctrl-Z suspends", &[(Char('q'), LoopAction(Loop::Quit))]),
        ]),
    ]
};

/// The letter that was pressed together with Ctrl.
pub fn control_letter(key: KeyEvent) -> Option<char> {
    match key.code {
        KeyCode::Char(letter) if key.modifiers == KeyModifiers::CONTROL => Some(letter),
        _ => None,
    }
}

/// The keys that work whatever is open.
pub fn global_action(key: KeyEvent) -> Option<Action> {
    let action = match control_letter(key)? {
        'c' => Loop::Quit,
        'z' => Loop::Suspend,
        'l' => Loop::Redraw,
        _ => return None,
    };
    Some(Action::LoopAction(action))
}

/// The keys that work when no overlay is open.
pub fn action_of(key: KeyEvent) -> Option<Action> {
    if key.modifiers == KeyModifiers::CONTROL {
        return match control_letter(key)? {
            'f' | 'd' => Some(Action::Pages(1)),
            'b' | 'u' => Some(Action::Pages(-1)),
            _ => None,
        };
    }
    if let KeyCode::Char(digit @ '1'..='9') = key.code {
        return Some(Action::View(digit as usize - '1' as usize));
    }
    let bindings = BINDINGS.iter().flat_map(|(_, bindings)| *bindings);
    let mut actions = bindings.flat_map(|binding| binding.actions);
    actions
        .find(|(code, _)| *code == key.code)
        .map(|&(_, action)| action)
}
