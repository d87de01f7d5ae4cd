//! Keeps users' text from acting on a spreadsheet or a terminal, in CSV and in JSON.

use std::io;

use pmctop_catalog::name::{clean, printable};
use serde::Serialize;

/// Fields as part of a CSV line, with no line end. A spreadsheet runs no part of them as a formula.
pub fn csv_fields<'a>(fields: impl IntoIterator<Item = &'a str>) -> Vec<u8> {
    let mut line = Vec::new();
    for field in fields {
        push_csv_field(&mut line, field);
        line.push(b',');
    }
    line.pop();
    line
}

/// Appends one such field. It allocates only if the field has a character to replace.
pub(crate) fn push_csv_field(out: &mut Vec<u8>, field: &str) {
    if field.is_empty() {
        return;
    }
    let is_printable_ascii = field.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    if !is_printable_ascii && field.chars().any(|c| printable(c) != c) {
        return push_csv_field(out, &clean(field));
    }
    let needs_quotes = field.bytes().any(|byte| matches!(byte, b',' | b';' | b'"'));
    if needs_quotes {
        out.push(b'"');
    }
    // In many locales a spreadsheet splits at semicolons, and then takes no notice of quotes in mid-line.
    for part in field.split_inclusive(';') {
        if starts_like_formula(part) && !is_negative_number(field) {
            out.push(b'\'');
        }
        push_doubling_quotes(out, part);
    }
    if needs_quotes {
        out.push(b'"');
    }
}

fn starts_like_formula(text: &str) -> bool {
    // East Asian versions of spreadsheets also take the full-width signs.
    const SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    text.trim_start_matches(|c: char| c.is_whitespace() || c == '"')
        .starts_with(SIGNS)
}

fn is_negative_number(text: &str) -> bool {
    text.starts_with('-') && text.parse::<f64>().is_ok_and(f64::is_finite)
}

fn push_doubling_quotes(out: &mut Vec<u8>, text: &str) {
    let start = out.len();
    out.resize(start + 2 * text.len(), 0);
    let (_, _, written) = csv_core::quote(text.as_bytes(), &mut out[start..], b'"', b'"', true);
    out.truncate(start + written);
}

/// Compact JSON that also escapes what JSON allows but a terminal acts on, such as U+009B and U+202E.
struct TerminalSafe;

impl serde_json::ser::Formatter for TerminalSafe {
    fn write_string_fragment<W>(&mut self, out: &mut W, mut text: &str) -> io::Result<()>
    where
        W: ?Sized + io::Write,
    {
        while let Some((place, found)) = text.char_indices().find(|&(_, c)| printable(c) != c) {
            out.write_all(&text.as_bytes()[..place])?;
            for unit in found.encode_utf16(&mut [0; 2]) {
                write!(out, "\\u{unit:04x}")?;
            }
            text = &text[place + found.len_utf8()..];
        }
        out.write_all(text.as_bytes())
    }
}

/// Appends a value as JSON that is safe to show in a terminal. A parser gets the exact text back.
pub fn push_json(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    // Writing to memory fails only for a map whose keys are not text, and we have none.
    let _ = value.serialize(&mut serde_json::Serializer::with_formatter(
        out,
        TerminalSafe,
    ));
}

/// The same as [`push_json`], as a new string.
pub fn to_json(value: &(impl Serialize + ?Sized)) -> String {
    let mut out = Vec::new();
    push_json(&mut out, value);
    String::from_utf8_lossy(&out).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn csv_fields_stay_text() {
        for (field, expected) in [
            ("plain name", "plain name"),
            ("-1.5e3", "-1.5e3"),
            ("-1+2", "'-1+2"),
            ("=1+1", "'=1+1"),
            (" @A1", "' @A1"),
            ("＝1", "'＝1"),
            ("a,\"b\"", "\"a,\"\"b\"\"\""),
            ("x;=1+1;-2", "\"x;'=1+1;'-2\""),
            ("x;\"=1", "\"x;'\"\"=1\""),
            ("x\x1b[2J\n\t=1", "x?[2J??=1"),
            ("é\u{9b}\u{202e}\u{200f}\u{2028}", "é????"),
        ] {
            assert_eq!(String::from_utf8(csv_fields([field])).unwrap(), expected);
        }
    }

    #[test]
    fn json_escapes_what_a_terminal_acts_on_and_loses_nothing() {
        let text = "é\u{1b}\u{7f}\u{9b}x\u{202e}\u{2066}\u{61c}\"";
        let json = to_json(text);
        let escapes =
            ["001b", "007f", "009bx", "202e", "2066", "061c"].map(|code| format!("\\u{code}"));
        assert_eq!(json, format!("\"é{}\\\"\"", escapes.concat()));
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }
}
