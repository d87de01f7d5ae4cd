//! A cell's history, with axes, gaps where nothing was counted, and marks.

use std::ops::Range;

use pmctop_catalog::definitions::ValueUnit;
use pmctop_core::history::MarkKind;
use pmctop_core::output::text::{self, cell_text};
use pmctop_core::plan::Column;
use ratatui::layout::Rect;

use super::canvas::{Canvas, Cut, Panel, cells, value_text, width};
use crate::tui::input::action::Action;
use crate::tui::state::app::App;
use crate::tui::state::navigation::Focus;
use crate::tui::state::timeline::Window;
use crate::tui::state::wording::span_text;

/// A braille cell has two columns of four dots. These are the bits that fill each to a height.
const DOTS: [[u32; 5]; 2] = [[0, 0x40, 0x44, 0x46, 0x47], [0, 0x80, 0xa0, 0xb0, 0xb8]];

/// Maps the source's clock to columns of dots.
#[derive(Clone, Copy)]
struct Axis {
    start: f64,
    length: f64,
    dots: usize,
}

impl Axis {
    fn dot(self, at: u64) -> f64 {
        (at as f64 - self.start) / self.length * self.dots as f64
    }

    /// The cell that a time is in, if it is in sight.
    fn cell(self, at: u64) -> Option<u16> {
        let dot = self.dot(at);
        (0.0..=self.dots as f64)
            .contains(&dot)
            .then(|| cells((dot as usize).min(self.dots - 1) / 2))
    }
}

/// Rounds to a whole dot, and gives 0 for a negative number. On most x86 builds, `round` is a slow call.
fn nearest(dots: f64) -> usize {
    (dots + 0.5) as usize
}

/// The least round number that is no less than this.
fn round_up(value: f64) -> f64 {
    text::round_up(value, &[1.0, 1.2, 1.6, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0]).unwrap_or(0.0)
}

/// The top of the scale: a little above the highest value, but no higher than a share can be.
fn ceiling(most: f64, column: &Column) -> f64 {
    let is_share = column.measure == ValueUnit::Fraction && most <= 1.0 + 1e-6;
    round_up(1.05 * most).min(if is_share { 1.0 } else { f64::MAX })
}

/// The value for each column of dots. Of several intervals in one, it is the one furthest from the usual.
fn columns(app: &App, focus: Focus, axis: Axis, end: u64) -> Vec<Option<f64>> {
    let series = app
        .timeline
        .history
        .series(focus.table, focus.home(), focus.column, end);
    let in_sight = series.take_while(|point| axis.dot(point.to) > 0.0);
    let points: Vec<_> = in_sight.filter(|point| point.value.is_some()).collect();
    let values = points.iter().filter_map(|point| point.value);
    let usual = values.map(f64::from).sum::<f64>() / points.len() as f64;
    let mut columns = vec![None::<f64>; axis.dots];
    for point in points {
        let Some(value) = point.value.map(f64::from) else {
            continue;
        };
        let first = nearest(axis.dot(point.from)).min(axis.dots - 1);
        let last = nearest(axis.dot(point.to)).clamp(first + 1, axis.dots);
        for column in &mut columns[first..last] {
            if column.is_none_or(|other| (other - usual).abs() <= (value - usual).abs()) {
                *column = Some(value);
            }
        }
    }
    columns
}

pub fn draw(app: &App, focus: Focus, canvas: &mut Canvas, area: Rect) {
    let (mut plot, axis) = plot(app, focus, canvas, area);
    for cell in 0..plot.width {
        let at = axis.start + axis.length * (f64::from(cell) + 0.5) * 2.0 / axis.dots as f64;
        canvas.on_click(plot.cut_left(1), Action::Seek(at as u64));
    }
}

/// Gives the foot of a tall area to small charts of the row's other columns.
pub fn others(app: &App, focus: Focus, canvas: &mut Canvas, area: &mut Rect) {
    const MIN_HEIGHT: u16 = 9;
    const MAX_HEIGHT: u16 = 22;
    const MIN_WIDTH: u16 = 40;
    const MAIN_HEIGHT: u16 = 13;
    if area.height < MAIN_HEIGHT + MIN_HEIGHT {
        return;
    }
    let mut columns = app.navigation.view.columns(focus.table);
    columns.retain(|&column| column != focus.column && !is_blank(app, Focus { column, ..focus }));
    let count = cells(columns.len());
    let max_across = (area.width / MIN_WIDTH).max(1);
    let down =
        (area.height.saturating_sub(MAIN_HEIGHT) / MIN_HEIGHT).min(count.div_ceil(max_across));
    if down == 0 {
        return;
    }
    let height = (area.height * 3 / 5 / down).clamp(MIN_HEIGHT, MAX_HEIGHT);
    let mut grid = area.cut_bottom(down * height);
    let mut columns = columns.into_iter();
    let mut left = count.min(down * max_across);
    for rows_left in (1..=down).rev() {
        let mut strip = grid.cut_top(grid.height / rows_left);
        let across = left.div_ceil(rows_left);
        left -= across;
        for (charts_left, column) in (1..=across).rev().zip(&mut columns) {
            let place = strip.cut_left(strip.width / charts_left);
            plot(app, Focus { column, ..focus }, canvas, place);
            canvas.on_click(place, Action::Column(column));
        }
    }
}

/// Whether a cell's chart would have nothing but zeros and gaps, as that of I/O wait often has.
fn is_blank(app: &App, focus: Focus) -> bool {
    let window = app.timeline.window();
    let history = &app.timeline.history;
    history
        .series(focus.table, focus.home(), focus.column, window.end)
        .take_while(|point| point.to > window.start())
        .all(|point| point.value.is_none_or(|value| value == 0.0))
}

/// Draws one chart, and gives the area that its values are in.
fn plot(app: &App, focus: Focus, canvas: &mut Canvas, area: Rect) -> (Rect, Axis) {
    let column = focus.table.column(focus.column);
    let panel = frame(focus, canvas, area);
    let mut inside = panel.inside;
    let labels = inside.cut_left(match column.measure {
        ValueUnit::BytesPerSecond | ValueUnit::Hertz | ValueUnit::Seconds => 10,
        _ => 7,
    });
    let window = app.timeline.window();
    let axis = Axis {
        start: window.end as f64 - window.length as f64,
        length: window.length as f64,
        dots: 2 * usize::from(inside.width),
    };
    if inside.is_empty() {
        return (Rect::default(), axis);
    }
    let values = columns(app, focus, axis, window.end);
    let scale = value_range(&values, column);
    value_labels(canvas, labels, &scale, column.measure);
    curve(canvas, inside, &values, &scale);
    annotate(app, canvas, inside, axis);
    time_labels(
        app,
        canvas,
        Rect {
            x: inside.x,
            width: inside.width,
            ..panel.bottom
        },
        window,
    );
    (inside, axis)
}

fn frame(focus: Focus, canvas: &mut Canvas, area: Rect) -> Panel {
    let column = focus.table.column(focus.column);
    let row = focus.home();
    let grows = focus.table.columns[focus.column].grows;
    let title = column.heading() + if grows { " a second" } else { "" };
    let mut panel = canvas.panel(area, &title);
    canvas.text(
        &mut panel.top,
        &format!("{} ", focus.table.row(row).label),
        canvas.theme.text,
    );
    // A count is charted by the second, so the cell's own value would not fit the scale.
    if !grows {
        let mut now = String::new();
        cell_text(focus.shown.cell(row, focus.column), column, &mut now);
        canvas.text_right(&mut panel.top, &format!(" {now} "), canvas.theme.strong);
    }
    panel
}

/// Round numbers that hold all values, and 0.
fn value_range(values: &[Option<f64>], column: &Column) -> Range<f64> {
    let mut least = 0.0f64;
    let mut most = 0.0f64;
    for &value in values.iter().flatten() {
        least = least.min(value);
        most = most.max(value);
    }
    if least == most {
        return 0.0..1.0;
    }
    // Negating would give -0, which prints with its sign.
    0.0 - round_up(-least)..ceiling(most, column)
}

fn value_labels(canvas: &mut Canvas, mut area: Rect, scale: &Range<f64>, unit: ValueUnit) {
    let last = area.height - 1;
    for line in 0..=last {
        let mut place = area.cut_top(1);
        let value = if line == 0 {
            scale.end
        } else if line == last {
            scale.start
        } else if 2 * line == last {
            (scale.start + scale.end) / 2.0
        } else {
            canvas.text_right(&mut place, "│", canvas.theme.border);
            continue;
        };
        canvas.text_right(&mut place, "┤", canvas.theme.border);
        canvas.text_right(&mut place, &value_text(value, unit), canvas.theme.faint);
    }
}

fn curve(canvas: &mut Canvas, area: Rect, values: &[Option<f64>], scale: &Range<f64>) {
    let theme = canvas.theme;
    let tall = 4 * usize::from(area.height);
    let dots = |value: f64| {
        nearest((value - scale.start) / (scale.end - scale.start) * tall as f64).clamp(1, tall)
    };
    let heights: Vec<_> = values.iter().map(|value| value.map_or(0, dots)).collect();
    // Line by line, as the screen lies in memory.
    for y in area.y..area.bottom() {
        let dots_below = 4 * usize::from(area.bottom() - 1 - y);
        for (x, pair) in (area.x..).zip(heights.chunks_exact(2)) {
            let left = pair[0].saturating_sub(dots_below);
            let right = pair[1].saturating_sub(dots_below);
            if left + right > 0 {
                let bits = DOTS[0][left.min(4)] + DOTS[1][right.min(4)];
                let is_edge = (1..=4).contains(&left) || (1..=4).contains(&right);
                let character = char::from_u32(0x2800 + bits).unwrap_or(' ');
                canvas.put(
                    x,
                    y,
                    character,
                    if is_edge { theme.graph } else { theme.fill },
                );
            }
        }
    }
}

/// The part of a plot that a stretch of time covers. It is at least a cell wide if it is in sight.
fn strip(plot: Rect, axis: Axis, times: &Range<u64>) -> Rect {
    let start = axis.dot(times.start);
    let end = axis.dot(times.end);
    if end <= 0.0 || start >= axis.dots as f64 {
        return Rect::default();
    }
    let from = ((start / 2.0).round() as u16).min(plot.width - 1);
    let to = ((end / 2.0).round() as u16).clamp(from + 1, plot.width);
    Rect {
        x: plot.x + from,
        width: to - from,
        ..plot
    }
}

/// The baseline's stretch, the marks, and the cursor.
fn annotate(app: &App, canvas: &mut Canvas, plot: Rect, axis: Axis) {
    let theme = canvas.theme;
    let history = &app.timeline.history;
    if let Some(baseline) = &app.timeline.baseline
        && let Some(times) = &baseline.times
    {
        canvas
            .buffer
            .set_style(strip(plot, axis, times), theme.classes[0]);
    }
    // Marks come from the right, and each takes its room off the top line.
    let mut free = Rect { height: 1, ..plot };
    for mark in history.marks(axis.start as u64) {
        let Some(cell) = axis.cell(mark.at) else {
            continue;
        };
        let text = match mark.kind {
            MarkKind::Control(change) => format!("{}={}", change.control, change.value),
            MarkKind::Trigger(trigger) => format!("! {}", trigger.formula),
            MarkKind::View(name) => name.unwrap_or("columns").to_owned(),
        };
        let x = plot.x + cell;
        canvas.fill(
            Rect {
                x,
                width: 1,
                ..plot
            },
            '┊',
            theme.warning,
        );
        let mut after = free.cut_right(free.right().saturating_sub(x));
        after.cut_left(1);
        if after.width >= width(&text) || after.width > free.width {
            canvas.text(&mut after, &text, theme.warning);
        } else {
            canvas.text_right(&mut free, &text, theme.warning);
        }
    }
    if !history.is_following() {
        let cursor = strip(plot, axis, &history.current_times());
        canvas
            .buffer
            .set_style(cursor, theme.selected.patch(theme.warning));
    }
}

/// How long before the newest sample the chart's edges and middle are.
fn time_labels(app: &App, canvas: &mut Canvas, mut line: Rect, window: Window) {
    let faint = canvas.theme.faint;
    let has_end = app.timeline.playback.is_some() || app.requests.why_ended().is_some();
    let label = |ago: u64| match ago {
        0 if has_end => " end ".to_owned(),
        0 => " now ".to_owned(),
        _ => format!(" -{} ", span_text(ago)),
    };
    let behind = app.timeline.history.span().end - window.end;
    let centre = line.x + line.width / 2;
    canvas.text_right(&mut line, &label(behind), faint);
    canvas.text(
        &mut line,
        &label(behind.saturating_add(window.length)),
        faint,
    );
    if line.width >= 30 {
        let middle = label(behind + window.length / 2);
        line.cut_left(centre.saturating_sub(line.x + width(&middle) / 2));
        canvas.text(&mut line, &middle, faint);
    }
}
