//! How a table's width is shared among the labels, the columns, the bar and the sparklines.

use std::iter::once;

use pmctop_catalog::name::same;
use pmctop_core::derive::Level;
use pmctop_core::output::usual_width;
use pmctop_core::plan::{Column, Kind};

use super::canvas::{cells, width};
use super::code;
use super::theme::Theme;
use super::topdown::Bar;
use crate::tui::state::app::App;
use crate::tui::state::navigation::Focus;
use crate::tui::state::view_state::DisplayMode;

const MIN_SPARKLINE: u16 = 8;
const MIN_BAR: u16 = 12;
/// The room before the bar, and before the sparkline.
pub const GAP: u16 = 2;
/// The room for a cell's change from the baseline.
const CHANGE_WIDTH: u16 = 7;

/// Each number is a width, and 0 for what is not shown.
pub struct Grid {
    pub label: u16,
    pub columns: Vec<GridColumn>,
    pub change: u16,
    pub bar: Option<Bar>,
    pub bar_width: u16,
    pub sparkline: u16,
    /// Lines have their source text in place of the bar and the sparkline.
    pub source: u16,
    /// Its cells are shares, and values with margins.
    pub is_of_code: bool,
}

pub struct GridColumn {
    /// Its number in the table.
    pub number: usize,
    pub width: u16,
}

impl Grid {
    pub fn fit(app: &App, focus: Focus, theme: &Theme, room: u16) -> Self {
        let mut grid = Self {
            label: label_width(app, focus, room),
            columns: Vec::new(),
            change: if app.timeline.baseline.is_some() {
                CHANGE_WIDTH
            } else {
                0
            },
            bar: None,
            bar_width: 0,
            sparkline: 0,
            source: 0,
            is_of_code: app.navigation.view.shows_code(focus.table),
        };
        let mut left = room.saturating_sub(grid.label);
        if app.navigation.view.level_in(focus.table) == Level::Line {
            grid.source = left * 3 / 5;
            left = left.saturating_sub(GAP + grid.source);
        } else if room >= grid.room_for_sparkline() {
            grid.sparkline = MIN_SPARKLINE;
            left -= GAP + MIN_SPARKLINE;
        }
        if room >= 60 && grid.source == 0 {
            grid.bar = Bar::of(&app.requests.screen.bar, focus.table, theme);
        }
        if grid.bar.is_some() {
            grid.bar_width = MIN_BAR;
            left -= GAP + MIN_BAR;
        }
        let spacing = if room >= 96 { 2 } else { 1 };
        let mut order = grid.by_importance(app, focus);
        let mut spare = grid.take_columns(focus, &order, spacing, left);
        if !grid
            .columns
            .iter()
            .any(|column| column.number == focus.column)
        {
            order.sort_by_key(|&column| column != focus.column);
            spare = grid.take_columns(focus, &order, spacing, left);
        }
        grid.spread(spare);
        grid
    }

    /// Margins take room, and say more about a function than its history does.
    fn room_for_sparkline(&self) -> u16 {
        if self.is_of_code { 110 } else { 50 }
    }

    /// Those that the verdict names; the headlines and the first column of each shared unit; then the
    /// others; and last those that the bar shows anyway.
    fn by_importance(&self, app: &App, focus: Focus) -> Vec<usize> {
        let screen = &app.requests.screen;
        let columns = &focus.table.columns;
        let is_about_bar =
            screen.bar_view.is_some() && screen.bar_view.as_deref() == app.plan().view_name();
        let view = &app.navigation.view;
        let mut order = view.columns(focus.table);
        order.sort_by_cached_key(|&column| {
            let repeats_bar =
                !is_about_bar && self.bar.as_ref().is_some_and(|bar| bar.shows(column));
            let finest = columns[column].levels.first();
            let leads = screen.headlines.contains(&focus.table.column(column).name)
                || columns[..column]
                    .iter()
                    .all(|earlier| earlier.levels.first() != finest);
            (
                place_in_verdict(app, focus.table.column(column)),
                repeats_bar,
                !leads,
            )
        });
        if self.is_of_code {
            // The chosen column and the event behind it come first, and the other inputs last.
            let sorted = view.order(focus.table).map(|(column, _)| column);
            order.sort_by_key(|&column| match focus.table.column(column).kind {
                _ if column == focus.column || Some(column) == sorted => 0,
                _ if place_in_verdict(app, focus.table.column(column)) < usize::MAX => 1,
                Kind::Event => 2,
                Kind::Metric => 3,
                Kind::Input => 4,
            });
        }
        order
    }

    /// Takes columns in this order while they fit, and at least one. Gives the room that is left.
    fn take_columns(&mut self, focus: Focus, order: &[usize], spacing: u16, mut room: u16) -> u16 {
        self.columns.clear();
        for &number in order {
            let width = column_width(focus.table.column(number), self.is_of_code) + spacing;
            if width + self.change > room && !self.columns.is_empty() {
                break;
            }
            room = room.saturating_sub(width + self.change);
            self.columns.push(GridColumn { number, width });
        }
        self.columns.sort_unstable_by_key(|column| column.number);
        room
    }

    /// Gives spare room to the columns, then to the bar, and the rest to the sparkline.
    fn spread(&mut self, mut spare: u16) {
        if self.source > 0 {
            self.source += spare;
            return;
        }
        let padding = (spare / 3 / cells(self.columns.len())).min(4);
        for column in &mut self.columns {
            column.width += padding;
            spare -= padding;
        }
        if self.bar.is_some() {
            let extra = (spare / 2).min(28);
            self.bar_width += extra;
            spare -= extra;
        }
        if self.sparkline > 0 {
            self.sparkline += spare;
        }
    }
}

/// How early the verdict names a column. One that it does not name comes last.
fn place_in_verdict(app: &App, column: &Column) -> usize {
    let verdicts = app.verdict.iter().map(|(_, verdict)| verdict);
    let mut names = verdicts.flat_map(|verdict| once(&verdict.metric).chain(&verdict.quoted));
    let place = names.position(|name| same(name, &column.name));
    place.unwrap_or(usize::MAX)
}

fn label_width(app: &App, focus: Focus, room: u16) -> u16 {
    let widest = if app.navigation.view.level_in(focus.table) == Level::Line {
        (room / 6).clamp(18, 32)
    } else if app.plan().target.task_kind().is_some() || app.plan().profile.is_some() {
        // Tasks and functions come and go, and their names must not shift the columns.
        (room / 4).clamp(23, 48)
    } else {
        focus
            .table
            .layout
            .rows
            .iter()
            .map(|row| width(&row.label))
            .max()
            .unwrap_or(0)
    };
    let indent = if app.navigation.view.mode == DisplayMode::Tree {
        8
    } else {
        0
    };
    widest.saturating_add(indent).min(room / 3).max(6)
}

/// The room that a column's values need. It does not depend on them, so nothing shifts.
fn column_width(column: &Column, is_of_code: bool) -> u16 {
    let mut values = cells(usual_width(column.measure));
    let mut heading = width(&column.heading());
    if is_of_code {
        values = code::values_width(column.kind, values);
        // One of them always has the arrow of the order.
        heading = heading.saturating_add(1);
    }
    values.max(heading.min(24))
}
