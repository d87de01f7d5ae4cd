//! A cell's history, with axes, gaps where nothing was counted, and marks.

use pmctop_catalog::definitions::ValueUnit;
use pmctop_core::output::text::{self, cell_text};
use pmctop_core::plan::Column;
use ratatui::layout::Rect;

use super::{span_text, value_text};
use crate::tui::canvas::{Canvas, Cut, cells, width};
use crate::tui::keys::Action;
use crate::tui::state::{App, Focus};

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

/// The nearest dot, or else the first. On most x86 builds, `round` is a slow call.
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
        .history
        .series(focus.table_index, focus.home(), focus.column, end);
    let points: Vec<_> = series
        .map(|point| ([point.from, point.to].map(|at| axis.dot(at)), point.value))
        .take_while(|&([_, to], _)| to > 0.0)
        .filter_map(|(ends, value)| Some((ends, f64::from(value?))))
        .collect();
    let usual = points.iter().map(|(_, value)| value).sum::<f64>() / points.len() as f64;
    let mut columns = vec![None::<f64>; axis.dots];
    for ([from, to], value) in points {
        let first = nearest(from).min(axis.dots - 1);
        let last = nearest(to).clamp(first + 1, axis.dots);
        for column in &mut columns[first..last] {
            *column = column
                .filter(|other| (other - usual).abs() > (value - usual).abs())
                .or(Some(value));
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
    const HEIGHT: u16 = 9;
    let mut columns = (0..focus.table_index.columns.len()).filter(|&column| column != focus.column);
    let (count, most_across) = (
        cells(focus.table_index.columns.len() - 1),
        (area.width / 40).max(1),
    );
    let down = (area.height.saturating_sub(13) / HEIGHT).min(count.div_ceil(most_across));
    let mut grid = area.cut_bottom(down * HEIGHT.max(area.height * 3 / 5 / down.max(1)).min(22));
    let mut left = count.min(down * most_across);
    for rows_left in (1..=down).rev() {
        let (mut strip, across) = (
            grid.cut_top(grid.height / rows_left),
            left.div_ceil(rows_left),
        );
        left -= across;
        for (charts_left, column) in (1..=across).rev().zip(&mut columns) {
            let place = strip.cut_left(strip.width / charts_left);
            plot(app, Focus { column, ..focus }, canvas, place);
            canvas.on_click(place, Action::Column(column));
        }
    }
}

fn plot(app: &App, focus: Focus, canvas: &mut Canvas, area: Rect) -> (Rect, Axis) {
    let (theme, column, row) = (
        canvas.theme,
        focus.table_index.column(focus.column),
        focus.home(),
    );
    let grows = focus.table_index.columns[focus.column].grows;
    let mut panel = canvas.panel(
        area,
        &format!(
            "{}{}",
            column.heading(),
            if grows { " a second" } else { "" }
        ),
    );
    canvas.text(
        &mut panel.top,
        &format!("{} ", focus.table_index.row(row).label),
        theme.text,
    );
    let mut now = String::new();
    cell_text(focus.moment.cell(row, focus.column), column, &mut now);
    if !grows {
        canvas.text_right(&mut panel.top, &format!(" {now} "), theme.strong);
    }
    let mut inside = panel.inside;
    let scale = inside.cut_left(match column.measure {
        ValueUnit::BytesPerSecond | ValueUnit::Hertz | ValueUnit::Seconds => 10,
        _ => 7,
    });
    let (end, length) = app.window();
    let axis = Axis {
        start: end as f64 - length as f64,
        length: length as f64,
        dots: 2 * usize::from(inside.width),
    };
    if inside.is_empty() {
        return (Rect::default(), axis);
    }
    let values = columns(app, focus, axis, end);
    let (least, most) = values
        .iter()
        .flatten()
        .fold((0.0f64, 0.0f64), |(low, high), &v| {
            (low.min(v), high.max(v))
        });
    let (bottom, top) = (
        0.0 - round_up(-least),
        if least == most {
            1.0
        } else {
            ceiling(most, column)
        },
    );
    for line in 0..scale.height {
        let (mut place, last) = (
            Rect {
                y: scale.y + line,
                height: 1,
                ..scale
            },
            scale.height - 1,
        );
        // A middle label only where a line's centre is the middle.
        let is_middle = 2 * line == last;
        let value = [
            (line == 0, top),
            (line == last, bottom),
            (is_middle, (top + bottom) / 2.0),
        ];
        let value = value
            .into_iter()
            .find(|label| label.0)
            .map(|label| value_text(label.1, column.measure));
        canvas.text_right(
            &mut place,
            if value.is_some() { "┤" } else { "│" },
            theme.border,
        );
        canvas.text_right(&mut place, &value.unwrap_or_default(), theme.faint);
    }
    let tall = 4 * usize::from(inside.height);
    let dots = |value: f64| nearest((value - bottom) / (top - bottom) * tall as f64).clamp(1, tall);
    let heights: Vec<_> = values.iter().map(|value| value.map_or(0, dots)).collect();
    // Line by line, as the screen lies in memory.
    for (y, line) in (inside.y..inside.bottom()).zip((0..usize::from(inside.height)).rev()) {
        for (x, pair) in (inside.x..).zip(heights.chunks_exact(2)) {
            let [left, right] = [pair[0], pair[1]].map(|height| height.saturating_sub(4 * line));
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
    annotate(app, canvas, inside, axis);
    time_labels(
        app,
        canvas,
        Rect {
            x: inside.x,
            width: inside.width,
            ..panel.bottom
        },
        end,
        length,
    );
    (inside, axis)
}

/// The baseline's stretch, the marks, and the cursor.
fn annotate(app: &App, canvas: &mut Canvas, plot: Rect, axis: Axis) {
    let theme = canvas.theme;
    let strip = |times: std::ops::Range<u64>| {
        let [from, to] = [times.start, times.end].map(|at| (axis.dot(at) / 2.0).round() as u16);
        let from = from.min(plot.width - 1);
        let is_in_sight = axis.dot(times.end) > 0.0 && axis.dot(times.start) < axis.dots as f64;
        let width = if is_in_sight {
            to.clamp(from + 1, plot.width) - from
        } else {
            0
        };
        Rect {
            x: plot.x + from,
            width,
            ..plot
        }
    };
    if let Some(times) = app
        .baseline
        .as_ref()
        .and_then(|baseline| baseline.times.clone())
    {
        canvas.buffer.set_style(strip(times), theme.classes[0]);
    }
    let mut free = Rect { height: 1, ..plot };
    for (mark, cell) in app
        .history
        .marks(axis.start as u64)
        .filter_map(|(at, mark)| Some((mark, axis.cell(at)?)))
    {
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
        let fits_after = after.width >= width(&mark) || after.width > free.width;
        if fits_after {
            canvas.text(&mut after, &mark, theme.warning)
        } else {
            canvas.text_right(&mut free, &mark, theme.warning)
        };
    }
    if !app.history.is_following() {
        canvas.buffer.set_style(
            strip(app.history.shown_times()),
            theme.selected.patch(theme.warning),
        );
    }
}

/// How long before the newest sample the chart's edges and middle are.
fn time_labels(app: &App, canvas: &mut Canvas, mut line: Rect, end: u64, length: u64) {
    let (faint, behind) = (canvas.theme.faint, app.history.span().end - end);
    let label = |ago: u64| {
        if ago == 0 {
            if app.playback().is_some() {
                " end "
            } else {
                " now "
            }
            .to_owned()
        } else {
            format!(" -{} ", span_text(ago))
        }
    };
    let (middle, centre) = (label(behind + length / 2), line.x + line.width / 2);
    canvas.text_right(&mut line, &label(behind), faint);
    canvas.text(&mut line, &label(behind.saturating_add(length)), faint);
    if line.width >= 30 {
        line.cut_left(centre.saturating_sub(line.x + width(&middle) / 2));
        canvas.text(&mut line, &middle, faint);
    }
}
