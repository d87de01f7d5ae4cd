//! The table and the tree. Only the rows in sight are drawn.

use pmctop_catalog::definitions::ValueUnit;
use pmctop_core::derive::Level;
use pmctop_core::output::text::cell_text;
use pmctop_core::plan::{Busiest, Column, Target};
use ratatui::layout::Rect;
use ratatui::style::Modifier;

use super::sparkline::Scale;
use super::topdown::Bar;
use crate::tui::canvas::{Canvas, Cut, Panel, cells, scroll_to, width};
use crate::tui::keys::Action;
use crate::tui::state::{App, Baseline, DisplayMode, Focus, Line, TOTAL};

/// The borders, the headings and the total.
pub const FRAME_LINES: usize = 4;
const MIN_SPARKLINE: u16 = 8;
const MIN_BAR: u16 = 12;
/// The last columns that a narrow table gives up.
const HEADLINES: [&str; 2] = ["ipc", "l3_hitrate"];

pub fn title(app: &App) -> &str {
    app.plan()
        .view
        .as_ref()
        .map_or("Columns", |view| &view.title)
}

/// The room that a column's values need. It does not depend on them, so nothing shifts.
fn column_width(column: &Column) -> u16 {
    let values = match column.measure {
        ValueUnit::BytesPerSecond => 9,
        ValueUnit::Hertz | ValueUnit::Seconds | ValueUnit::Bytes | ValueUnit::Joules => 8,
        ValueUnit::Fraction | ValueUnit::Watts => 6,
        _ => 5,
    };
    values.max(width(&column.heading()).min(24))
}

/// How the width is shared out.
pub struct Grid {
    label: u16,
    columns: Vec<(usize, u16)>,
    change: u16,
    bar: Option<(Bar, u16)>,
    sparkline: u16,
}

impl Grid {
    /// Keeps the chosen column, the headlines and one of each shared unit, then the others in their order, and last the bar's.
    pub fn fit(app: &App, focus: Focus, room: u16) -> Self {
        let table_index = focus.table_index;
        let indent = if app.place.look == DisplayMode::Tree {
            8
        } else {
            0
        };
        // Tasks come and go, and their names must not shift the columns.
        let widest = if app.plan().target.slots().is_some() {
            (room / 4).clamp(23, 48)
        } else {
            table_index.widest_label
        };
        let label = widest.saturating_add(indent).min(room / 3).max(6);
        let change = if app.baseline.is_some() {
            Baseline::WIDTH
        } else {
            0
        };
        let bar = Bar::of(table_index).filter(|_| room >= 60);
        let extras =
            if room >= 50 { MIN_SPARKLINE + 2 } else { 0 } + bar.map_or(0, |_| MIN_BAR + 2);
        let finest = |column: usize| table_index.columns[column].levels.first();
        let leads = |column: usize| {
            HEADLINES.contains(&&*table_index.column(column).name)
                || (0..column).all(|earlier| finest(earlier) != finest(column))
        };
        let fit = |first: Option<usize>| {
            let mut order: Vec<_> = (0..table_index.columns.len()).collect();
            let in_bar = |column| {
                bar.is_some_and(|bar| bar.shows(column))
                    && app.plan().view_name() != Some("topdown")
            };
            order.sort_by_key(|&column| (Some(column) != first, in_bar(column), !leads(column)));
            let (mut columns, mut left) = (Vec::new(), room.saturating_sub(label + extras));
            for column in order {
                let wanted =
                    column_width(table_index.column(column)) + if room >= 96 { 2 } else { 1 };
                if wanted + change > left && !columns.is_empty() {
                    break;
                }
                left = left.saturating_sub(wanted + change);
                columns.push((column, wanted));
            }
            columns.sort_unstable();
            (columns, left)
        };
        let usual = Some(fit(None))
            .filter(|(columns, _)| columns.iter().any(|shown| shown.0 == focus.column));
        let (mut columns, mut left) = usual.unwrap_or_else(|| fit(Some(focus.column)));
        let padding = (left / 3 / cells(columns.len())).min(4);
        columns.iter_mut().for_each(|column| column.1 += padding);
        left -= padding * cells(columns.len());
        let bar = bar.map(|bar| (bar, MIN_BAR + (left / 2).min(28)));
        left -= bar.map_or(0, |(_, width)| width - MIN_BAR);
        Self {
            label,
            columns,
            change,
            bar,
            sparkline: if extras > 0 { MIN_SPARKLINE + left } else { 0 },
        }
    }

    /// Draws the headings and the total at the top of a panel, and takes their lines off it.
    pub fn head(&self, app: &App, focus: Focus, canvas: &mut Canvas, panel: &mut Panel) {
        let (theme, mut line) = (canvas.theme, panel.inside.cut_top(1));
        line.cut_left(self.label);
        for &(column, room) in &self.columns {
            let mut place = line.cut_left(room);
            canvas.on_click(place, Action::SortBy(column));
            let style = if column == focus.column {
                theme.accent.add_modifier(Modifier::UNDERLINED)
            } else {
                theme.faint
            };
            let heading = focus.table_index.column(column).heading();
            let sorting = app
                .place
                .sorting(focus.table_index)
                .filter(|sorting| sorting.0 == column);
            let arrow = sorting.map_or(
                "",
                |(_, highest_first)| if highest_first { "▼" } else { "▲" },
            );
            canvas.text_right(&mut place, &format!("{arrow}{heading}"), style);
            line.cut_left(self.change);
        }
        if let Some((bar, room)) = self.bar {
            line.cut_left(2);
            canvas.text(&mut line.cut_left(room), "Top-down", theme.faint);
            bar.legend(canvas, &mut panel.bottom);
        }
        line.cut_left(2);
        let heading = focus.table_index.column(focus.column).heading();
        let longer =
            Some(format!("{heading} history")).filter(|longer| width(longer) <= self.sparkline);
        canvas.text_right(
            &mut line.cut_left(self.sparkline),
            &longer.unwrap_or(heading),
            theme.faint,
        );
        let hidden = focus.table_index.columns.len() - self.columns.len();
        if hidden > 0 {
            canvas.text_right(&mut panel.top, &format!(" {hidden} more ←→ "), theme.faint);
        }
        self.row(
            app,
            focus,
            canvas,
            panel.inside.cut_top(1),
            Line {
                row: TOTAL,
                depth: 0,
                is_open: None,
            },
            None,
        );
    }

    fn row(
        &self,
        app: &App,
        focus: Focus,
        canvas: &mut Canvas,
        whole: Rect,
        line: Line,
        scale: Option<Scale>,
    ) {
        let (
            theme,
            Focus {
                moment,
                table_index,
                ..
            },
            row,
        ) = (canvas.theme, focus, line.row);
        let (mut rest, mut text) = (whole, String::new());
        let plain = if row == TOTAL {
            theme.strong
        } else {
            theme.text
        };
        let mut label = rest.cut_left(self.label);
        if app.place.look == DisplayMode::Tree && row != TOTAL {
            label.cut_left(2 * line.depth);
            canvas.text(
                &mut label,
                line.is_open
                    .map_or("  ", |is_open| if is_open { "▾ " } else { "▸ " }),
                theme.accent,
            );
        }
        canvas.text(&mut label, &table_index.row(row).label, plain);
        canvas.on_click(
            whole,
            if row == focus.row && line.is_open.is_some() {
                Action::Enter
            } else {
                Action::Row(row)
            },
        );
        for &(column, room) in &self.columns {
            let cell = moment.cell(row, column);
            cell_text(cell, table_index.column(column), &mut text);
            let style = match cell.value {
                Err(_) => theme.faint,
                Ok(_) if cell.out_of_range => theme.danger,
                Ok(_) if cell.partial.is_some() => theme.warning,
                Ok(_) if column == focus.column => theme.accent,
                Ok(_) => plain,
            };
            canvas.text_right(&mut rest.cut_left(room), &text, style);
            if let Some(baseline) = &app.baseline {
                let is_worse = baseline.change(moment, row, column, &mut text);
                let style = is_worse.map_or(theme.faint, |is_worse| {
                    if is_worse {
                        theme.warning
                    } else {
                        theme.classes[0]
                    }
                });
                let mut place = rest.cut_left(self.change);
                place.cut_left(1);
                canvas.text(&mut place, &text, style);
            }
        }
        if row == focus.row {
            canvas.buffer.set_style(
                Rect {
                    width: rest.x - whole.x,
                    ..whole
                },
                theme.selected,
            );
        }
        if let Some((bar, room)) = self.bar {
            rest.cut_left(2);
            bar.draw(moment, row, canvas, rest.cut_left(room));
        }
        rest.cut_left(2);
        let area = rest.cut_left(self.sparkline);
        let scale = scale.unwrap_or_else(|| {
            self.recent(app, focus, row)
                .flatten()
                .fold(Scale::EMPTY, Scale::with)
        });
        for (x, value) in (area.x..area.right())
            .rev()
            .zip(self.recent(app, focus, row))
            .filter(|_| !area.is_empty())
        {
            canvas.put(
                x,
                area.y,
                value.map_or(' ', |value| scale.bar(value)),
                theme.graph,
            );
        }
    }

    /// A row's values for its sparkline, the newest first.
    fn recent<'a>(
        &self,
        app: &'a App,
        focus: Focus<'a>,
        row: usize,
    ) -> impl Iterator<Item = Option<f32>> + use<'a> {
        let series = app.history.series(
            focus.table_index,
            row,
            focus.column,
            app.history.shown_times().end,
        );
        series.take(self.sparkline.into()).map(|point| point.value)
    }
}

/// Draws a panel whose title says where the user is.
pub fn frame(app: &App, focus: Focus, canvas: &mut Canvas, area: Rect) -> Panel {
    let (place, mut panel) = (&app.place, canvas.panel(area, title(app)));
    let mut text = match place.shape(focus.table_index) {
        (DisplayMode::Table, level) => format!("by {} ", level.name()),
        (DisplayMode::Tree, _) => "tree ".to_owned(),
        (DisplayMode::Map, _) => format!(
            "map of {} ",
            focus.table_index.column(focus.column).heading()
        ),
    };
    let target = &app.plan().target;
    if let Target::Cgroup { name, .. }
    | Target::Busiest(Busiest {
        within: Some(name), ..
    }) = target
    {
        text += &format!("in {name} ");
    }
    text.extend(target.cpu_list().map(|cpus| format!("on CPU {cpus} ")));
    text.extend(
        place
            .within
            .as_ref()
            .map(|row| format!("in {} ", row.label)),
    );
    text.extend((!place.filter.is_empty()).then(|| format!("· /{} ", place.filter)));
    text.extend(
        app.baseline
            .as_ref()
            .map(|baseline| format!("· against {} ", baseline.name)),
    );
    let used = canvas.text(&mut panel.top, &text, canvas.theme.text);
    canvas.on_click(used, Action::Regroup);
    panel
}

/// Gives the number of rows that it had room for.
pub fn draw(app: &App, focus: Focus, canvas: &mut Canvas, area: Rect, first: &mut usize) -> u16 {
    let (theme, mut panel) = (canvas.theme, frame(app, focus, canvas, area));
    let (column, cell) = (
        focus.table_index.column(focus.column),
        focus.moment.cell(focus.home(), focus.column),
    );
    let remark = cell.remark(column);
    if !remark.is_empty() {
        canvas.text(
            &mut std::mem::take(&mut panel.bottom),
            &format!(" {}: {remark} ", column.heading()),
            theme.warning,
        );
    }
    let grid = Grid::fit(app, focus, panel.inside.width);
    grid.head(app, focus, canvas, &mut panel);
    let (room, all) = (panel.inside.height, app.lines.len());
    *first = scroll_to(*first, focus.line.unwrap_or(0), room.into(), all);
    let visible = &app.lines[*first..all.min(*first + usize::from(room))];
    if visible.len() < all && room > 0 {
        canvas.text(
            &mut panel.bottom,
            &format!(" {}-{} of {all} ", *first + 1, *first + visible.len()),
            theme.faint,
        );
        let thumb = panel.inside.y + cells(*first * usize::from(room - 1) / (all - visible.len()));
        canvas.put(area.right().saturating_sub(1), thumb, '┃', theme.accent);
    }
    // Sparklines of one level share a scale, so that they can be compared.
    let level = |line: &Line| focus.table_index.row(line.row).level as usize;
    let mut scales = [Scale::EMPTY; Level::ALL.len()];
    for line in visible {
        scales[level(line)] = grid
            .recent(app, focus, line.row)
            .flatten()
            .fold(scales[level(line)], Scale::with);
    }
    for line in visible {
        grid.row(
            app,
            focus,
            canvas,
            panel.inside.cut_top(1),
            *line,
            Some(scales[level(line)]),
        );
    }
    room
}
