//! Moving among rows and columns, sorting, drilling down and going back.

use pmctop_core::derive::Level;
use pmctop_core::plan::Selection;
use pmctop_core::tasks::TaskKind;

use super::view_state::{Sort, tiers};
use super::{App, DisplayMode, Focus, TOTAL, ViewState};
use crate::tui::overlays::Details;

/// Esc goes back at most this far.
const LONGEST_TRAIL: usize = 64;

impl App {
    pub fn choose_row(&mut self, row: usize) {
        if let Some(row) = self
            .history
            .shown()
            .and_then(|moment| moment.table_index.layout.rows.get(row))
        {
            self.place.row.clone_from(&row.label);
            self.place.follows_worst = false;
        }
    }

    pub fn choose_column(&mut self, column: usize) {
        if let Some(moment) = self
            .history
            .shown()
            .filter(|moment| column < moment.table_index.columns.len())
        {
            self.place
                .column
                .clone_from(&moment.table_index.column(column).name);
        }
    }

    pub fn move_row(&mut self, by: isize) {
        let Some(focus) = self.focus() else { return };
        let position = focus
            .line
            .map_or(0, |line| line + 1)
            .saturating_add_signed(by)
            .min(self.lines.len());
        self.choose_row(
            position
                .checked_sub(1)
                .map_or(TOTAL, |line| self.lines[line].row),
        );
    }

    pub fn move_column(&mut self, by: isize) {
        let Some(Focus {
            table_index,
            column,
            ..
        }) = self.focus()
        else {
            return;
        };
        self.choose_column(
            (column as isize + by).rem_euclid(table_index.columns.len() as isize) as usize,
        );
    }

    /// Highest first, lowest first, then unsorted.
    pub fn cycle_sort(&mut self) {
        let Some(Focus {
            table_index,
            column,
            ..
        }) = self.focus()
        else {
            return;
        };
        let now = self
            .place
            .sorting(table_index)
            .filter(|sorting| sorting.0 == column)
            .map(|sorting| sorting.1);
        let sort = Sort {
            column: table_index.column(column).name.clone(),
            highest_first: now.is_none(),
        };
        (self.place.sort, self.place.follows_worst) = ((now != Some(false)).then_some(sort), false);
    }

    pub(super) fn worst_sort(&self) -> Option<Sort> {
        let Focus {
            table_index,
            column,
            ..
        } = self.focus()?;
        Some(Sort {
            column: table_index.column(column).name.clone(),
            highest_first: !table_index.column(column).higher_is_better,
        })
    }

    /// Sorts by the chosen column and stays on the worst row. A tree unfolds down to the one that is worst now.
    pub fn worst_first(&mut self) {
        self.place.sort = self.worst_sort();
        self.place.follows_worst = self.place.look != DisplayMode::Tree;
        self.refresh();
        for line in 0.. {
            let (
                Some(Focus {
                    moment,
                    table_index,
                    column,
                    ..
                }),
                Some(&here),
            ) = (self.focus(), self.lines.get(line))
            else {
                return;
            };
            let is_finer = |level: &Level| {
                (Level::Cpu..table_index.row(here.row).level).contains(level)
                    && *level != Level::Box
            };
            let goes_on = table_index.columns[column].levels.iter().any(is_finer)
                && moment.value(here.row, column).is_some();
            match here.is_open.filter(|_| goes_on) {
                _ if self.place.follows_worst => return,
                None => return self.choose_row(here.row),
                Some(false) => self.fold(table_index.row(here.row).label.clone()),
                Some(true) => {}
            }
        }
    }

    pub(super) fn follow_worst(&mut self) {
        let row = match self.place.look {
            DisplayMode::Table => self.lines.first().map(|line| line.row),
            DisplayMode::Map => self.worst_line(),
            DisplayMode::Tree => None,
        };
        if let Some(row) = row.filter(|_| self.place.follows_worst) {
            self.choose_row(row);
            self.place.follows_worst = true;
        }
    }

    /// The shown row whose value, or whose holder's, is worst in the chosen column.
    pub fn worst_line(&self) -> Option<usize> {
        let Focus {
            moment,
            table_index,
            column,
            ..
        } = self.focus()?;
        let sign = if table_index.column(column).higher_is_better {
            1.0
        } else {
            -1.0
        };
        let scored = |row| {
            Some((
                row,
                sign * moment.value(table_index.home(row, column), column)?,
            ))
        };
        self.lines
            .iter()
            .filter_map(|line| scored(line.row))
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|worst| worst.0)
    }

    fn fold(&mut self, label: String) {
        if !self.place.toggled.remove(&label) {
            self.place.toggled.insert(label);
        }
        self.refresh();
    }

    /// Goes to the next level that groups the CPUs in another way.
    pub fn regroup(&mut self) {
        if self.leave_tasks() {
            return;
        }
        let Some(Focus { table_index, .. }) = self.focus() else {
            return;
        };
        let is_new = |&level: &Level| match level {
            Level::Cpu | Level::Socket => table_index.size(level) > 0,
            Level::Core | Level::L3 => {
                table_index.size(level) > 0
                    && table_index.size(level) != table_index.size(Level::Cpu)
            }
            Level::Node => table_index.size(level) != table_index.size(Level::Socket),
            Level::Box | Level::Type => table_index.size(level) > 0,
            _ => false,
        };
        let levels: Vec<_> = Level::ALL.into_iter().filter(is_new).collect();
        let next = levels
            .iter()
            .find(|&&level| level > self.place.level)
            .or(levels.first());
        let level = *next
            .filter(|_| self.place.look == DisplayMode::Table)
            .unwrap_or(&self.place.level);
        self.place = ViewState {
            level,
            look: DisplayMode::Table,
            within: None,
            ..self.place.clone()
        };
    }

    pub fn toggle_look(&mut self, look: DisplayMode) {
        if self
            .focus()
            .is_some_and(|focus| tiers(focus.table_index).is_empty())
        {
            return self.tell("These rows are not CPUs, so they have no tree and no map");
        }
        self.place.look = if self.place.look == look {
            DisplayMode::Table
        } else {
            look
        };
    }

    /// Goes to a place that Esc comes back from.
    pub(super) fn go(&mut self, place: ViewState) {
        self.back_stack
            .push(std::mem::replace(&mut self.place, place));
        self.back_stack
            .drain(..self.back_stack.len().saturating_sub(LONGEST_TRAIL));
    }

    /// The view that the verdict points to, if Enter opens it: on the total, or with nothing to drill into.
    pub fn next_view(&self) -> Option<&str> {
        let (focus, view) = (
            self.focus()?,
            self.verdict.as_ref()?.1.next_view.as_deref()?,
        );
        let is_leaf = match focus.table_index.row(focus.row).level {
            Level::Cpu => self.check_tasks().is_err(),
            level => level == Level::Process,
        };
        let is_new = self.plan().view_name() != Some(view)
            && self.views().iter().any(|offered| offered.name == view);
        (is_new && (focus.row == TOTAL || is_leaf)).then_some(view)
    }

    pub fn enter(&mut self) {
        if let Some(view) = self.next_view().map(str::to_owned) {
            self.go(self.place.clone());
            return self.open_view(&view);
        }
        let Some(Focus {
            table_index,
            row,
            line,
            ..
        }) = self.focus()
        else {
            return;
        };
        let chosen = table_index.row(row).clone();
        if line.is_some_and(|line| self.lines[line].is_open.is_some()) {
            return self.fold(chosen.label);
        }
        match tiers(table_index)
            .into_iter()
            .find(|&tier| tier < chosen.level)
        {
            Some(_) if row == TOTAL && self.place.look != DisplayMode::Tree => {
                self.go(ViewState {
                    look: DisplayMode::Tree,
                    ..self.place.clone()
                });
            }
            Some(level) if row != TOTAL => {
                let (row, filter) = Default::default();
                self.go(ViewState {
                    look: DisplayMode::Table,
                    level,
                    within: Some(chosen),
                    row,
                    filter,
                    ..self.place.clone()
                });
                self.refresh();
                self.move_row(1);
            }
            _ if chosen.level == Level::Process => self.open(Details::default()),
            _ => self.show_tasks(TaskKind::Process),
        }
    }

    /// Undoes the last thing that narrowed or changed the screen.
    pub fn back(&mut self) {
        if !self.place.filter.is_empty() {
            self.place.filter.clear();
        } else if let Some(place) = self.back_stack.pop() {
            self.place = place;
        } else if self.place.look != DisplayMode::Table {
            self.place.look = DisplayMode::Table;
        } else if self.playback().is_some() {
            self.place.request.selection = Selection::default();
        } else {
            self.resume();
        }
    }
}
