//! Values as people read them, and users' text made safe to show.

use std::fmt::Write;

use pmctop_catalog::definitions::ValueUnit;
pub use pmctop_catalog::name::clean;

use crate::derive::{Cell, Frame};
use crate::plan::Column;
use crate::sample::Missing;

/// The widest that [`human`] gets for everyday values, as in `999.9 GB/s`.
pub const VALUE_WIDTH: usize = 10;

pub(super) const OUT_OF_RANGE: &str = "outside its valid range";

/// Fields as part of a CSV line, with no line end. None can be taken for a formula by a spreadsheet.
pub fn csv_fields<'a>(fields: impl IntoIterator<Item = &'a str>) -> Vec<u8> {
    let mut line = Vec::new();
    for field in fields {
        push_csv_field(&mut line, field);
        line.push(b',');
    }
    line.pop();
    line
}

/// Appends one such field. Plain ASCII allocates nothing.
pub(super) fn push_csv_field(out: &mut Vec<u8>, field: &str) {
    let (mut needs_quotes, mut is_plain) = (false, true);
    for byte in field.bytes() {
        needs_quotes |= matches!(byte, b',' | b'"');
        is_plain &= matches!(byte, b' '..=b'~') & (byte != b'"');
    }
    let quote = if needs_quotes { &b"\""[..] } else { b"" };
    out.extend_from_slice(quote);
    let is_negative = || {
        field
            .parse::<f64>()
            .is_ok_and(|number| number.is_finite() && number.is_sign_negative())
    };
    if field.starts_with(['=', '+', '-', '@']) && !is_negative() {
        out.push(b'\'');
    }
    if is_plain {
        out.extend_from_slice(field.as_bytes());
    } else {
        out.extend_from_slice(clean(field).replace('"', "\"\"").as_bytes());
    }
    out.extend_from_slice(quote);
}

pub fn timestamp(unix_nanos: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_nanosecond(unix_nanos.into()).unwrap_or_default()
}

/// Appends a value with its unit, in three or four digits, in ASCII.
pub fn human(value: f64, measure: ValueUnit, out: &mut String) {
    let (suffix, has_prefix) = match measure {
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
    const PREFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
    let (mut scaled, mut prefix) = (
        if measure == ValueUnit::Fraction {
            100.0 * value
        } else {
            value
        },
        3,
    );
    while has_prefix && scaled.abs() >= 999.5 && prefix + 1 < PREFIXES.len() {
        (scaled, prefix) = (scaled / 1e3, prefix + 1);
    }
    while measure == ValueUnit::Seconds && scaled != 0.0 && scaled.abs() < 0.9995 && prefix > 0 {
        (scaled, prefix) = (scaled * 1e3, prefix - 1);
    }
    let decimals = match scaled.abs() {
        _ if prefix == 3 && (measure == ValueUnit::Count || has_prefix && scaled == 0.0) => 0,
        _ if measure == ValueUnit::Fraction => 1,
        _ if measure == ValueUnit::Celsius => 0,
        ..9.995 => 2,
        ..99.95 if matches!(measure, ValueUnit::Ratio) && prefix == 3 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    let space = if matches!(suffix, "" | "%") { "" } else { " " };
    // Writing to memory cannot fail.
    let _ = match scaled.abs() {
        1e6.. => write!(out, "{scaled:.1e}{space}{}{suffix}", PREFIXES[prefix]),
        _ => write!(
            out,
            "{scaled:.decimals$}{space}{}{suffix}",
            PREFIXES[prefix]
        ),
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
        human(value, column.measure, out);
    }
}

/// How far a mean of runs may be off, as a share of it.
pub fn margin_text(frame: &Frame, row: usize, column: usize) -> Option<String> {
    Some(relative_margin(
        frame.margin(row, column)?,
        frame.cells(row)[column].value.ok()?,
    ))
}

pub(super) fn relative_margin(margin: f64, mean: f64) -> String {
    format!(
        "+-{:.2}%",
        if margin == 0.0 {
            0.0
        } else {
            100.0 * margin / mean.abs()
        }
    )
}

/// Appends every digit of a count, in threes.
pub fn exact(count: f64, out: &mut String) {
    let digits = format!("{count:.0}");
    for (place, digit) in digits.chars().enumerate() {
        out.extend(
            (place > 0 && (digits.len() - place) % 3 == 0)
                .then_some(',')
                .into_iter()
                .chain([digit]),
        );
    }
}

impl Cell {
    /// `-` for a missing value, `!` for one outside its range, `~` for a total that lacks parts.
    pub fn mark(&self) -> Option<char> {
        match self.value {
            Err(Missing::Elsewhere) => None,
            Err(_) => Some('-'),
            Ok(_) if self.out_of_range => Some('!'),
            Ok(_) => self.partial.map(|_| '~'),
        }
    }

    /// What its mark means, or else that its column is uncertain.
    pub fn remark(&self, column: &Column) -> std::borrow::Cow<'static, str> {
        self.remark_in_parts(column).concat().into()
    }

    pub(super) fn remark_in_parts<'a>(&self, column: &'a Column) -> [&'a str; 3] {
        self.reason_in_parts(column).unwrap_or(match self.partial {
            _ if self.out_of_range => [OUT_OF_RANGE, "", ""],
            Some(missing) => ["lacks some parts: ", missing.reason(), ""],
            None if column.uncertain => ["rests on an undocumented or unreliable event", "", ""],
            None => [""; 3],
        })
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

    #[test]
    fn csv_fields_stay_text() {
        assert_eq!(
            csv_fields(["=1+1", "a,\"b\"", "x\x1b[2J\n"]),
            b"'=1+1,\"a,\"\"b\"\"\",x?[2J?"
        );
    }
}
