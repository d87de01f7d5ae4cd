//! A series as an SVG chart.

use super::history::Series;
use crate::output::text::{self, human};

const WIDTH: f64 = 460.0;
const HEIGHT: f64 = 150.0;
const LEFT: f64 = 70.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = HEIGHT - 20.0;

fn round_up(value: f64) -> f64 {
    text::round_up(value, &[1.0, 2.0, 4.0, 5.0]).unwrap_or(value)
}

/// `None` for a series with no value.
pub fn svg(series: &Series, seconds: f64) -> Option<String> {
    let [least, most] = series
        .points
        .iter()
        .filter_map(|point| point.range)
        .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
    let (low, high) = (
        if least < 0.0 { -round_up(-least) } else { 0.0 },
        if most > 0.0 { round_up(most) } else { 1.0 },
    );
    let x = |time: f64| LEFT + (WIDTH - LEFT - 4.0) * time / seconds.max(f64::MIN_POSITIVE);
    let y = |value: f64| BOTTOM - (BOTTOM - TOP) * (value - low) / (high - low);
    let mut svg = format!(r#"<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img">"#);
    for (value, (time, anchor)) in [low, low.midpoint(high), high].into_iter().zip([
        (0.0, "start"),
        (seconds / 2.0, "middle"),
        (seconds, "end"),
    ]) {
        let mut label = String::new();
        human(value, series.column.measure, &mut label);
        let (y, x) = (y(value), x(time));
        svg += &format!(
            r#"<path class="grid" d="M{LEFT} {y:.1}H{WIDTH}"/><text x="{}" y="{:.1}" text-anchor="end">{label}</text>"#,
            LEFT - 6.0,
            y + 4.0
        );
        svg += &format!(
            r#"<text x="{x:.1}" y="{}" text-anchor="{anchor}">{time:.1} s</text>"#,
            HEIGHT - 4.0
        );
    }
    let (mut line, mut pen_at) = (String::new(), None);
    for point in &series.points {
        let Some([least, most]) = point.range else {
            continue;
        };
        let stroke = if pen_at == Some(point.from) { 'L' } else { 'M' };
        line += &format!(
            "{stroke}{:.1} {:.1}V{:.1}H{:.1}",
            x(point.from),
            y(least),
            y(most),
            x(point.to)
        );
        pen_at = Some(point.to);
    }
    Some(svg + &format!(r#"<path class="line" d="{line}"/></svg>"#))
}
