//! The table and the tree. Only the rows in sight are drawn.

use std::cell::OnceCell;

use pmctop_catalog::definitions::ValueUnit;
use pmctop_core::derive::{Layout, Level};
use pmctop_core::labels::shorten;
use pmctop_core::output::text::cell_text;
use pmctop_core::plan::{Busiest, Kind, Target};
use ratatui::layout::Rect;
use ratatui::style::{Modifier, Style};

use super::canvas::{Canvas, Cut, Panel, cells, scroll_to, width};
use super::code;
use super::grid::{GAP, Grid};
use super::outliers::{Outlier, Usual};
use super::sparkline::Scale;
use crate::tui::input::action::Action;
use crate::tui::state::app::App;
use crate::tui::state::baseline::Baseline;
use crate::tui::state::navigation::Focus;
use crate::tui::state::view_state::{DisplayMode, Line};

/// The borders, the headings and the total.
pub const FRAME_LINES: usize = 4;

pub fn title(app: &App) -> &str {
    app.plan()
        .view
        .as_ref()
        .map_or("Columns", |view| &view.title)
}

/// Draws a panel whose title says where the user is.
pub fn frame(app: &App, focus: Focus, canvas: &mut Canvas, area: Rect) -> Panel {
    let view = &app.navigation.view;
    let mut text = match view.mode_in(focus.table) {
        DisplayMode::Table => format!("by {} ", view.level_in(focus.table).name()),
        DisplayMode::Tree => "tree ".to_owned(),
        DisplayMode::Map => format!("map of {} ", focus.table.column(focus.column).heading()),
    };
    let target = &app.plan().target;
    if let Target::Cgroup { name, .. }
    | Target::Busiest(Busiest {
        within: Some(name), ..
    }) = target
    {
        let entered = view
            .cgroup
            .iter()
            .find(|row| row.name.as_ref() == Some(name));
        text += &format!("in {} ", entered.map_or(name, |row| &row.label));
    }
    if let Some(cpus) = target.cpu_list() {
        text += &format!("on CPU {cpus} ");
    }
    if !view.trail.is_empty() && (*target == view.request.target || app.requests.is_recording()) {
        text += &format!("in {} ", view.trail.join(" › "));
    } else if let Some(row) = &view.within {
        text += &format!("in {} ", row.label);
    } else if target.names_tasks() && view.shows_code(focus.table) {
        text += &format!("of {} ", crate::replay::counted(app.plan()));
    }
    if !view.filter.is_empty() {
        text += &format!("· /{} ", view.filter);
    }
    if let Some(baseline) = &app.timeline.baseline {
        text += &format!("· against {} ", baseline.name);
    }
    let mut panel = canvas.panel(area, title(app));
    let used = canvas.text(&mut panel.top, &text, canvas.theme.text);
    canvas.on_click(used, Action::Regroup);
    panel
}

/// Gives the number of rows that it had room for. `first` is the first line in sight.
pub fn draw(app: &App, focus: Focus, canvas: &mut Canvas, area: Rect, first: &mut usize) -> u16 {
    let theme = canvas.theme;
    let mut panel = frame(app, focus, canvas, area);
    let column = focus.table.column(focus.column);
    let remark = focus.shown.cell(focus.home(), focus.column).remark(column);
    if !remark.is_empty() {
        let mut border = std::mem::take(&mut panel.bottom);
        canvas.text(
            &mut border,
            &format!(" {}: {remark} ", column.heading()),
            theme.warning,
        );
    }
    let rows = Rows::start(app, focus, canvas, &mut panel);
    if app.navigation.lines.is_empty() && rows.grid.is_of_code {
        canvas.text(&mut panel.inside.cut_top(1), why_no_code(app), theme.faint);
    }
    let room = panel.inside.height;
    let all = app.navigation.lines.len();
    *first = scroll_to(*first, focus.line.unwrap_or(0), room.into(), all);
    let visible = &app.navigation.lines[*first..all.min(*first + usize::from(room))];
    if visible.len() < all && room > 0 {
        let range = format!(" {}-{} of {all} ", *first + 1, *first + visible.len());
        canvas.text(&mut panel.bottom, &range, theme.faint);
        let thumb = panel.inside.y + cells(*first * usize::from(room - 1) / (all - visible.len()));
        canvas.put(area.right().saturating_sub(1), thumb, '┃', theme.accent);
    }
    // Sparklines of one level share a scale, so that they can be compared.
    let mut scales = [Scale::EMPTY; Level::ALL.len()];
    for line in visible {
        let scale = &mut scales[focus.table.row(line.row).level.rank()];
        *scale = rows.recent(line.row).flatten().fold(*scale, Scale::with);
    }
    for &line in visible {
        let scale = scales[focus.table.row(line.row).level.rank()];
        rows.draw(canvas, panel.inside.cut_top(1), line, scale);
    }
    room
}

fn why_no_code(app: &App) -> &'static str {
    let history = &app.timeline.history;
    let last = history.heads_in(history.current_times()).next_back();
    let profile = last.and_then(|sample| sample.profile.as_ref());
    if profile.is_some_and(|profile| profile.is_behind) {
        "Reading names…"
    } else {
        "No samples here in this interval"
    }
}

/// Draws rows on one grid.
pub struct Rows<'a> {
    app: &'a App,
    focus: Focus<'a>,
    grid: Grid,
    /// The first row of the tasks, and from there on each one's label as it fits the grid.
    task_labels: (usize, Vec<String>),
    /// For each level that has been drawn, what is usual in each of the grid's columns.
    usual: [OnceCell<Vec<Option<Usual>>>; Level::ALL.len()],
}

/// Tasks' labels often start and end alike, so each is cut with an eye on the others.
fn task_labels(layout: &Layout, room: u16) -> (usize, Vec<String>) {
    let Some(kind) = layout.plan.target.task_kind() else {
        return (0, Vec::new());
    };
    let rows = layout.rows_at(Level::of_tasks(kind));
    let labels = layout.rows[rows.clone()].iter().map(|row| &*row.label);
    (
        rows.start,
        shorten(&labels.collect::<Vec<_>>(), room.into()),
    )
}

impl<'a> Rows<'a> {
    /// Draws the headings and the total at the top of a panel, and takes their lines off it.
    pub fn start(app: &'a App, focus: Focus<'a>, canvas: &mut Canvas, panel: &mut Panel) -> Self {
        let grid = Grid::fit(app, focus, canvas.theme, panel.inside.width);
        if let Some(bar) = &grid.bar {
            bar.legend(canvas, &mut panel.bottom);
        }
        let hidden = app.navigation.view.columns(focus.table).len() - grid.columns.len();
        if hidden > 0 {
            canvas.text_right(
                &mut panel.top,
                &format!(" {hidden} more ←→ "),
                canvas.theme.faint,
            );
        }
        let rows = Self {
            task_labels: task_labels(&focus.table.layout, grid.label),
            usual: std::array::from_fn(|_| OnceCell::new()),
            app,
            focus,
            grid,
        };
        rows.headings(canvas, panel.inside.cut_top(1));
        let scale = rows
            .recent(Layout::TOTAL)
            .flatten()
            .fold(Scale::EMPTY, Scale::with);
        rows.draw(
            canvas,
            panel.inside.cut_top(1),
            Line::flat(Layout::TOTAL),
            scale,
        );
        rows
    }

    fn headings(&self, canvas: &mut Canvas, mut line: Rect) {
        let Self {
            app, focus, grid, ..
        } = self;
        let theme = canvas.theme;
        let order = app.navigation.view.order(focus.table);
        line.cut_left(grid.label);
        for column in &grid.columns {
            let mut place = line.cut_left(column.width);
            canvas.on_click(place, Action::SortBy(column.number));
            let is_chosen = column.number == focus.column;
            let style = if is_chosen {
                theme.accent.add_modifier(Modifier::UNDERLINED)
            } else {
                theme.faint
            };
            let arrow = match order {
                Some((sorted, true)) if sorted == column.number => "▼",
                Some((sorted, false)) if sorted == column.number => "▲",
                _ => "",
            };
            let heading = focus.table.column(column.number).heading();
            canvas.text_right(&mut place, &format!("{arrow}{heading}"), style);
            line.cut_left(grid.change);
        }
        if grid.bar.is_some() {
            line.cut_left(GAP);
            canvas.text(&mut line.cut_left(grid.bar_width), "Top-down", theme.faint);
        }
        line.cut_left(GAP);
        canvas.text(&mut line.cut_left(grid.source), "Source", theme.faint);
        let mut heading = focus.table.column(focus.column).heading();
        if width(&heading).saturating_add(width(" history")) <= grid.sparkline {
            heading += " history";
        }
        canvas.text_right(&mut line.cut_left(grid.sparkline), &heading, theme.faint);
    }

    fn draw(&self, canvas: &mut Canvas, whole: Rect, line: Line, scale: Scale) {
        let Self { focus, grid, .. } = self;
        let theme = canvas.theme;
        let is_chosen = line.row == focus.row;
        let folds = is_chosen && line.is_open.is_some();
        canvas.on_click(
            whole,
            if folds {
                Action::Enter
            } else {
                Action::Row(line.row)
            },
        );
        let plain = if line.row == Layout::TOTAL {
            theme.strong
        } else {
            theme.text
        };
        let mut rest = whole;
        self.label(canvas, rest.cut_left(grid.label), line, plain);
        let outliers = self.values(canvas, &mut rest, line.row, plain);
        if is_chosen {
            canvas.buffer.set_style(
                Rect {
                    width: rest.x - whole.x,
                    ..whole
                },
                theme.selected,
            );
        }
        for (place, outlier) in outliers {
            canvas.buffer.set_style(place, theme.outlier(outlier));
        }
        if let Some(bar) = &grid.bar {
            rest.cut_left(GAP);
            bar.draw(focus.shown, line.row, canvas, rest.cut_left(grid.bar_width));
        }
        rest.cut_left(GAP);
        if grid.source > 0 {
            let cell = Focus {
                row: line.row,
                ..*focus
            };
            code::source(self.app, cell, canvas, rest.cut_left(grid.source));
        }
        let area = rest.cut_left(grid.sparkline);
        if !area.is_empty() {
            for (x, value) in (area.x..area.right()).rev().zip(self.recent(line.row)) {
                canvas.put(
                    x,
                    area.y,
                    value.map_or(' ', |value| scale.bar(value)),
                    theme.graph,
                );
            }
        }
    }

    fn label(&self, canvas: &mut Canvas, mut place: Rect, line: Line, style: Style) {
        if self.app.navigation.view.mode == DisplayMode::Tree && line.row != Layout::TOTAL {
            place.cut_left(2 * line.depth);
            let fold = match line.is_open {
                Some(true) => "▾ ",
                Some(false) => "▸ ",
                None => "  ",
            };
            canvas.text(&mut place, fold, canvas.theme.accent);
        }
        let (first_task, of_tasks) = &self.task_labels;
        let of_task = line
            .row
            .checked_sub(*first_task)
            .and_then(|task| of_tasks.get(task));
        let label = match of_task {
            Some(label) => label,
            None => code::label(self.focus.table.row(line.row)),
        };
        canvas.text(&mut place, label, style);
    }

    /// Gives the places of the values that stand out.
    fn values(
        &self,
        canvas: &mut Canvas,
        rest: &mut Rect,
        row: usize,
        plain: Style,
    ) -> Vec<(Rect, Outlier)> {
        let Self {
            app, focus, grid, ..
        } = self;
        let theme = canvas.theme;
        let mut text = String::new();
        let mut outliers = Vec::new();
        for (column, usual) in grid.columns.iter().zip(self.usual_at(row)) {
            let cell = focus.shown.cell(row, column.number);
            let place = Focus {
                row,
                column: column.number,
                ..*focus
            };
            if grid.is_of_code {
                code::value_text(app, place, &mut text);
            } else {
                cell_text(cell, focus.table.column(column.number), &mut text);
            }
            let style = match cell.value {
                Err(_) => theme.faint,
                Ok(_) if cell.out_of_range => theme.danger,
                Ok(_) if cell.partial.is_some() => theme.warning,
                Ok(_) if column.number == focus.column => theme.accent,
                Ok(_) => plain,
            };
            let used = canvas.text_right(&mut rest.cut_left(column.width), &text, style);
            if let (Some(usual), Ok(value)) = (usual, cell.value)
                && cell.is_plain()
                && let Some(outlier) = usual.judge(value, focus.table.column(column.number))
            {
                outliers.push((used, outlier));
            }
            if let Some(baseline) = &app.timeline.baseline {
                change(baseline, place, canvas, rest.cut_left(grid.change));
            }
        }
        outliers
    }

    /// What is usual in each column, for the rows of this one's level.
    fn usual_at(&self, row: usize) -> &[Option<Usual>] {
        let Self { focus, grid, .. } = self;
        let level = focus.table.row(row).level;
        let usual_in = |number| {
            // A few functions always have nearly all of an event.
            let is_share = grid.is_of_code && focus.table.column(number).kind != Kind::Metric;
            Usual::of(focus.shown, level, number).filter(|_| !is_share)
        };
        self.usual[level.rank()].get_or_init(|| {
            grid.columns
                .iter()
                .map(|column| usual_in(column.number))
                .collect()
        })
    }

    /// A row's values for its sparkline, the newest first.
    fn recent(&self, row: usize) -> impl Iterator<Item = Option<f32>> {
        let history = &self.app.timeline.history;
        let series = history.series(
            self.focus.table,
            row,
            self.focus.column,
            history.current_times().end,
        );
        series
            .take(self.grid.sparkline.into())
            .map(|point| point.value)
    }
}

/// Draws a cell's change from the baseline: in points for a percentage, else in percent.
fn change(baseline: &Baseline, cell: Focus, canvas: &mut Canvas, mut place: Rect) {
    let theme = canvas.theme;
    place.cut_left(1);
    let Some(after) = cell.shown.comparable(cell.row, cell.column) else {
        return;
    };
    let Some(before) = baseline.value_of(cell.shown, cell.row, cell.column) else {
        canvas.text(&mut place, "-", theme.faint);
        return;
    };
    let column = cell.table.column(cell.column);
    let points = 100.0 * (after - before);
    let percent = if after == before {
        0.0
    } else {
        points / before.abs()
    };
    let text = match (column.measure, percent.abs()) {
        (ValueUnit::Fraction, _) if points.abs() < 9.95 => format!("{points:+.1}pt"),
        (ValueUnit::Fraction, _) => format!("{points:+.0}pt"),
        (_, ..999.5) => format!("{percent:+.0}%"),
        (_, ..999_000.0) => format!("x{:.0}", after / before),
        _ if after > before => "+>>".to_owned(),
        _ => "->>".to_owned(),
    };
    let style = if percent.abs() < 5.0 {
        theme.faint
    } else if (after > before) == column.higher_is_better {
        theme.classes[0]
    } else {
        theme.warning
    };
    canvas.text(&mut place, &text, style);
}
