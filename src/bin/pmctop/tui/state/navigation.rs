//! Moving among rows and columns, sorting, and the way back.

use pmctop_core::derive::{Layout, Level, RowId};
use pmctop_core::history::{Table, TableFrame};
use pmctop_core::plan::Selection;

use super::view_state::{DisplayMode, Line, Sort, ViewState};

/// Esc goes back at most this far.
const MAX_BACK_STACK: usize = 64;

pub struct Navigation {
    pub view: ViewState,
    /// The views that Esc goes back to.
    pub back_stack: Vec<ViewState>,
    /// The view's rows, in order, without the total.
    pub lines: Vec<Line>,
    /// The tab that was last tried.
    pub last_tab: Option<usize>,
    /// The last view that could be counted, and the length of the back stack then.
    countable: (ViewState, usize),
}

/// The chosen cell.
#[derive(Clone, Copy)]
pub struct Focus<'a> {
    pub shown: &'a TableFrame,
    pub table: &'a Table,
    /// The row's place in [`Navigation::lines`]; `None` for the total.
    pub line: Option<usize>,
    pub row: usize,
    pub column: usize,
}

impl Focus<'_> {
    /// The row that the chosen column's value comes from.
    pub fn home(&self) -> usize {
        self.table.home(self.row, self.column)
    }

    /// The order that puts the worst in the chosen column first.
    pub fn worst_first(&self) -> Sort {
        let column = self.table.column(self.column);
        Sort {
            column: column.name.clone(),
            highest_first: !column.higher_is_better,
        }
    }
}

impl Navigation {
    pub fn new(view: ViewState) -> Self {
        Self {
            countable: (view.clone(), 0),
            view,
            back_stack: Vec::new(),
            lines: Vec::new(),
            last_tab: None,
        }
    }

    pub fn focus<'a>(&self, shown: &'a TableFrame) -> Option<Focus<'a>> {
        let table = &*shown.table;
        if table.columns.is_empty() {
            return None;
        }
        let wanted = table.layout.find(&self.view.row);
        let line = self.lines.iter().position(|line| Some(line.row) == wanted);
        Some(Focus {
            shown,
            table,
            line,
            row: line.map_or(Layout::TOTAL, |line| self.lines[line].row),
            column: self.view.chosen_column(table),
        })
    }

    /// Brings the lines up to date with the view and the shown interval.
    pub fn refresh(&mut self, shown: Option<&TableFrame>) {
        let Some(shown) = shown else {
            return self.lines.clear();
        };
        self.lines = self.view.lines(shown);
        if self.view.follows_worst
            && let Some(focus) = self.focus(shown)
        {
            let worst = match self.view.mode {
                // An idle CPU's time is a row of code, and the user is not after that one.
                DisplayMode::Table => (self.lines.iter().map(|line| line.row))
                    .find(|&row| !focus.table.row(row).is_idle_time()),
                DisplayMode::Map => self.worst_row(focus),
                DisplayMode::Tree => None,
            };
            if let Some(row) = worst {
                self.view.row = focus.table.row(row).id.clone();
            }
        }
    }

    pub fn choose_row(&mut self, focus: Focus, row: usize) {
        if let Some(row) = focus.table.layout.rows.get(row) {
            self.view.row = row.id.clone();
            self.view.follows_worst = false;
        }
    }

    pub fn choose_column(&mut self, focus: Focus, column: usize) {
        if column < focus.table.columns.len() {
            self.view.follows_bottleneck = false;
            self.view
                .column
                .clone_from(&focus.table.column(column).name);
        }
    }

    pub fn move_row(&mut self, focus: Focus, by: isize) {
        // The total is at position 0, and the lines follow it.
        let from = focus.line.map_or(0, |line| line + 1);
        let row = match from.saturating_add_signed(by).min(self.lines.len()) {
            0 => Layout::TOTAL,
            position => self.lines[position - 1].row,
        };
        self.choose_row(focus, row);
    }

    pub fn move_column(&mut self, focus: Focus, by: isize) {
        let columns = self.view.columns(focus.table);
        let from = columns.iter().position(|&column| column == focus.column);
        let to = (from.unwrap_or(0) as isize + by).checked_rem_euclid(columns.len() as isize);
        if let Some(to) = to {
            self.choose_column(focus, columns[to as usize]);
        }
    }

    /// Highest first, lowest first, then unsorted.
    pub fn cycle_sort(&mut self, focus: Focus) {
        let column = focus.table.column(focus.column).name.clone();
        self.view.sort = match self.view.is_highest_first(focus.table, focus.column) {
            None => Some(Sort {
                column,
                highest_first: true,
            }),
            Some(true) => Some(Sort {
                column,
                highest_first: false,
            }),
            Some(false) => None,
        };
        self.view.follows_worst = false;
    }

    /// Sorts by the chosen column and stays on the worst row. A tree unfolds down to the one that is worst now.
    pub fn sort_worst_first(&mut self, focus: Focus) {
        self.view.sort = Some(focus.worst_first());
        self.view.follows_worst = self.view.mode != DisplayMode::Tree;
        self.refresh(Some(focus.shown));
        if self.view.follows_worst {
            return;
        }
        // An open row is followed by its worst child, so the way down is the first lines.
        let levels = &focus.table.columns[focus.column].levels;
        let mut position = 0;
        while let Some(&line) = self.lines.get(position) {
            let row = focus.table.row(line.row);
            let goes_deeper = line.is_open.is_some()
                && focus.shown.value(line.row, focus.column).is_some()
                && levels
                    .iter()
                    .any(|level| level.is_of_cpus() && level.is_finer_than(row.level));
            if !goes_deeper {
                return self.choose_row(focus, line.row);
            }
            if line.is_open == Some(false) {
                self.toggle_fold(&row.id);
                self.refresh(Some(focus.shown));
            }
            position += 1;
        }
    }

    /// The shown row whose value, or whose holder's, is worst in the chosen column.
    pub fn worst_row(&self, focus: Focus) -> Option<usize> {
        let higher_is_better = focus.table.column(focus.column).higher_is_better;
        let mut worst = None;
        let mut lowest_score = f64::INFINITY;
        for line in &self.lines {
            let home = focus.table.home(line.row, focus.column);
            let Some(value) = focus.shown.value(home, focus.column) else {
                continue;
            };
            let score = if higher_is_better { value } else { -value };
            if score < lowest_score {
                lowest_score = score;
                worst = Some(line.row);
            }
        }
        worst
    }

    pub fn toggle_fold(&mut self, row: &RowId) {
        if !self.view.toggled.remove(row) {
            self.view.toggled.insert(row.clone());
        }
    }

    /// Goes from a tree or a map to the table, or else to the next level that groups the CPUs in another way.
    pub fn regroup(&mut self, focus: Focus) {
        if self.view.mode == DisplayMode::Table {
            let mut levels = self.view.level.coarser().chain(Level::all());
            if let Some(level) = levels.find(|&level| is_worth_grouping_by(focus.table, level)) {
                self.view.level = level;
            }
        }
        self.view.mode = DisplayMode::Table;
        self.view.within = None;
    }

    pub fn open_view(&mut self, name: &str) {
        self.view.request.selection = Selection::view(name);
        self.view.follows_bottleneck = true;
        self.last_tab = None;
    }

    /// Keeps the present view for Esc to come back to.
    pub fn remember(&mut self) {
        if self.back_stack.len() == MAX_BACK_STACK {
            self.back_stack.remove(0);
        }
        self.back_stack.push(self.view.clone());
    }

    /// Undoes the last thing that narrowed or changed the screen. False if there was none.
    pub fn back(&mut self) -> bool {
        if !self.view.filter.is_empty() {
            self.view.filter.clear();
        } else if let Some(view) = self.back_stack.pop() {
            self.view = view;
        } else if self.view.mode != DisplayMode::Table {
            self.view.mode = DisplayMode::Table;
        } else {
            return false;
        }
        true
    }

    /// Takes note that the present view is being counted.
    pub fn note_countable(&mut self) {
        self.countable = (self.view.clone(), self.back_stack.len());
    }

    /// Goes further back if the user was going back to tasks that have ended since. False otherwise.
    pub fn pass_over_ended(&mut self) -> bool {
        let was_going_back = self.back_stack.len() < self.countable.1;
        if was_going_back
            && self.view.request.target.names_tasks()
            && let Some(view) = self.back_stack.pop()
        {
            self.view = view;
            return true;
        }
        false
    }

    /// Goes back to the last view that was counted, after the sampler has refused another.
    pub fn return_to_countable(&mut self) {
        let (view, depth) = &self.countable;
        self.view = view.clone();
        self.back_stack.truncate(*depth);
    }
}

fn is_worth_grouping_by(table: &Table, level: Level) -> bool {
    let rows = table.size(level);
    rows > 0
        && match level {
            Level::Machine => false,
            Level::Core | Level::L3 => rows != table.size(Level::Cpu),
            Level::Node => rows != table.size(Level::Socket),
            _ => level.is_of_cpus() || level == Level::Box,
        }
}
