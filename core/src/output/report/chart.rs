//! A curve as an SVG chart.

use pmctop_catalog::definitions::ValueUnit;

use super::history::{Curve, Range};
use crate::output::text::{self, human};

const WIDTH: f64 = 460.0;
const HEIGHT: f64 = 150.0;
const LEFT: f64 = 70.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = HEIGHT - 20.0;

fn round_up(value: f64) -> f64 {
    text::round_up(value, &[1.0, 2.0, 4.0, 5.0]).unwrap_or(value)
}

/// `None` for a curve with no value.
pub fn svg(curve: &Curve, measure: ValueUnit, seconds: f64) -> Option<String> {
    let ranges = curve.points.iter().filter_map(|point| point.range);
    let Range { least, most } = ranges.reduce(Range::joined)?;
    let (least, most) = (f64::from(least), f64::from(most));
    let low = if least < 0.0 { -round_up(-least) } else { 0.0 };
    let high = if most > 0.0 { round_up(most) } else { 1.0 };
    let x = |time: f64| LEFT + (WIDTH - LEFT - 4.0) * time / seconds.max(f64::MIN_POSITIVE);
    let y = |value: f64| BOTTOM - (BOTTOM - TOP) * (value - low) / (high - low);
    let mut svg = format!(r#"<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img">"#);
    for value in [low, low.midpoint(high), high] {
        let mut label = String::new();
        human(value, measure, &mut label);
        let y = y(value);
        svg += &format!(
            r#"<path class="grid" d="M{LEFT} {y:.1}H{WIDTH}"/><text x="{}" y="{:.1}" text-anchor="end">{label}</text>"#,
            LEFT - 6.0,
            y + 4.0
        );
    }
    for (time, anchor) in [(0.0, "start"), (seconds / 2.0, "middle"), (seconds, "end")] {
        svg += &format!(
            r#"<text x="{:.1}" y="{}" text-anchor="{anchor}">{time:.1} s</text>"#,
            x(time),
            HEIGHT - 4.0
        );
    }
    let mut line = String::new();
    let mut pen_at = None;
    for point in &curve.points {
        let Some(Range { least, most }) = point.range else {
            continue;
        };
        let stroke = if pen_at == Some(point.from) { 'L' } else { 'M' };
        line += &format!(
            "{stroke}{:.1} {:.1}V{:.1}H{:.1}",
            x(point.from.into()),
            y(least.into()),
            y(most.into()),
            x(point.to.into())
        );
        pen_at = Some(point.to);
    }
    Some(svg + &format!(r#"<path class="line" d="{line}"/></svg>"#))
}
