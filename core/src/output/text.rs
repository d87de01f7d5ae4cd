//! Values as people read them.

use std::fmt::Write;

use pmctop_catalog::definitions::ValueUnit;
pub use pmctop_catalog::name::clean;

use crate::derive::{Cell, Frame};
use crate::plan::Column;
pub use crate::sample::timestamp;

/// The prefixes for each power of a thousand, from nano up.
const PREFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const NO_PREFIX: usize = 3;

/// Appends a value with its unit, in three or four digits, in ASCII.
pub fn human(value: f64, measure: ValueUnit, out: &mut String) {
    let (symbol, takes_prefix) = match measure {
        ValueUnit::Fraction => ("%", false),
        ValueUnit::Celsius => ("C", false),
        ValueUnit::Ratio | ValueUnit::PerKi | ValueUnit::Cycles => ("", value.abs() >= 1e4),
        ValueUnit::PerSecond | ValueUnit::PerJoule | ValueUnit::Count => ("", true),
        ValueUnit::BytesPerSecond => ("B/s", true),
        ValueUnit::Hertz => ("Hz", true),
        ValueUnit::Watts => ("W", value.abs() >= 1e4),
        ValueUnit::Seconds => ("s", true),
        ValueUnit::Bytes => ("B", true),
        ValueUnit::Joules => ("J", true),
    };
    let mut scaled = value;
    if measure == ValueUnit::Fraction {
        scaled *= 100.0;
    }
    let mut prefix = NO_PREFIX;
    // The bounds are where three digits would round up to the next prefix.
    while takes_prefix && scaled.abs() >= 999.5 && prefix + 1 < PREFIXES.len() {
        scaled /= 1e3;
        prefix += 1;
    }
    while measure == ValueUnit::Seconds && scaled != 0.0 && scaled.abs() < 0.9995 && prefix > 0 {
        scaled *= 1e3;
        prefix -= 1;
    }
    let is_whole = measure == ValueUnit::Count || takes_prefix && scaled == 0.0;
    let decimals = match measure {
        _ if is_whole && prefix == NO_PREFIX => 0,
        ValueUnit::Fraction => 1,
        ValueUnit::Celsius => 0,
        ValueUnit::Ratio if prefix == NO_PREFIX && scaled.abs() < 99.95 => 2,
        _ if scaled.abs() < 9.995 => 2,
        _ if scaled.abs() < 99.95 => 1,
        _ => 0,
    };
    let space = if matches!(symbol, "" | "%") { "" } else { " " };
    let prefix = PREFIXES[prefix];
    // Writing to memory cannot fail.
    let _ = if scaled.abs() >= 1e6 {
        write!(out, "{scaled:.1e}{space}{prefix}{symbol}")
    } else {
        write!(out, "{scaled:.decimals$}{space}{prefix}{symbol}")
    };
}

/// For the end of an axis: the least of these steps, times a power of ten, that is no less than `value`.
pub fn round_up(value: f64, steps: &[f64]) -> Option<f64> {
    let power = libm::pow(10.0, libm::log10(value).floor());
    steps
        .iter()
        .chain(&[10.0])
        .map(|step| step * power)
        .find(|&round| round >= value)
}

/// Replaces `out` with a cell as a table shows it: its mark, if it has one, then its value.
pub fn cell_text(cell: &Cell, column: &Column, out: &mut String) {
    out.clear();
    out.extend(cell.mark());
    if let Ok(value) = cell.value {
        if column.is_in_nanoseconds() {
            human(value / 1e9, ValueUnit::Seconds, out);
        } else {
            human(value, column.measure, out);
        }
    }
}

/// How far a mean of runs may be off, as a share of it.
pub(crate) fn margin_text(frame: &Frame, row: usize, column: usize) -> Option<String> {
    Some(relative_margin(
        frame.margin(row, column)?,
        frame.cells(row)[column].value.ok()?,
    ))
}

pub fn relative_margin(margin: f64, mean: f64) -> String {
    let share = if margin == 0.0 {
        0.0
    } else {
        margin / mean.abs()
    };
    format!("+-{:.2}%", 100.0 * share)
}

/// Appends every digit of a count, in threes.
pub fn exact(count: f64, out: &mut String) {
    let digits = format!("{count:.0}");
    for (place, digit) in digits.chars().enumerate() {
        if place > 0 && (digits.len() - place).is_multiple_of(3) {
            out.push(',');
        }
        out.push(digit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_keep_three_digits_and_their_unit() {
        for (value, measure, expected) in [
            (1.416, ValueUnit::Ratio, "1.42"),
            (0.9731, ValueUnit::Fraction, "97.3%"),
            (3.61e9, ValueUnit::Hertz, "3.61 GHz"),
            (999.7e6, ValueUnit::BytesPerSecond, "1.00 GB/s"),
            (82.5e-9, ValueUnit::Seconds, "82.5 ns"),
            (17.0, ValueUnit::Count, "17"),
            (12_340.0, ValueUnit::PerSecond, "12.3k"),
        ] {
            let mut text = String::new();
            human(value, measure, &mut text);
            assert_eq!(text, expected);
        }
    }

    #[test]
    fn an_axis_ends_at_the_next_round_number() {
        let rounded = [0.0, 0.3, 20.0, 61e8, -1.0].map(|value| round_up(value, &[1.0, 2.0, 5.0]));
        assert_eq!(
            rounded,
            [Some(0.0), Some(0.5), Some(20.0), Some(1e10), None]
        );
    }
}
