//! Prints records, such as events or views, in each format.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use pmctop_core::escape::{csv_fields, to_json};
use pmctop_core::output::Format;
use pmctop_core::output::text::clean;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::options::OutputOptions;
use crate::sink::Sink;

/// The spaces between two columns.
const GAP: usize = 2;

pub struct Listing {
    pub keys: &'static [&'static str],
    /// The keys that a table has; the other formats have all.
    pub in_table: &'static [&'static str],
    /// A value for each key.
    pub records: Vec<Vec<Value>>,
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

impl Listing {
    pub fn print(&self, options: &OutputOptions) -> Result<ExitCode> {
        let out = self.render(options.format, options.terminal_width())?;
        Sink::open(options.output.as_deref())?
            .write(&out)
            .map(|_| ExitCode::SUCCESS)
    }

    /// A table is made to fit `width`, if that is given.
    pub fn render(&self, format: Format, width: Option<usize>) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        match format {
            // A command that offers a report writes it by itself.
            Format::Table | Format::Markdown | Format::Html => {
                out.extend(self.table(width).bytes())
            }
            Format::Csv => {
                let records = self
                    .records
                    .iter()
                    .map(|record| record.iter().map(text).collect::<Vec<_>>());
                for fields in [self.keys.iter().map(|&key| key.to_owned()).collect()]
                    .into_iter()
                    .chain(records)
                {
                    out.extend(csv_fields(fields.iter().map(String::as_str)));
                    out.push(b'\n');
                }
            }
            Format::Json => {
                for record in &self.records {
                    let members: Vec<_> = self
                        .keys
                        .iter()
                        .zip(record)
                        .map(|(key, value)| format!("{}:{}", to_json(key), to_json(value)))
                        .collect();
                    writeln!(out, "{{{}}}", members.join(","))?;
                }
            }
        }
        Ok(out)
    }

    fn table(&self, width: Option<usize>) -> String {
        let shown: Vec<_> = self
            .in_table
            .iter()
            .filter_map(|wanted| self.keys.iter().position(|key| key == wanted))
            .collect();
        let headings = self.in_table.iter().map(|key| key.to_uppercase().into());
        let mut lines = vec![headings.collect()];
        for record in &self.records {
            lines.push(shown.iter().map(|&key| text(&record[key]).into()).collect());
        }
        if let Some(width) = width {
            lines = wrapped(&lines, width);
        }
        aligned(&lines, false)
    }
}

/// One cell of a table.
#[derive(Clone)]
pub struct Field {
    pub text: String,
    pub colour: Option<Colour>,
}

#[derive(Clone, Copy)]
pub enum Colour {
    Good,
    Bad,
    Neutral,
}

impl Colour {
    pub fn is_wanted() -> bool {
        std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
    }

    fn paint(self, text: &str) -> String {
        let code = match self {
            Self::Good => 32,
            Self::Bad => 31,
            Self::Neutral => 36,
        };
        format!("\x1b[1;{code}m{text}\x1b[0m")
    }
}

impl From<String> for Field {
    fn from(text: String) -> Self {
        Self { text, colour: None }
    }
}

/// The width of each column's widest cell.
fn column_widths(lines: &[Vec<Field>]) -> Vec<usize> {
    let mut widths = vec![0; lines.first().map_or(0, Vec::len)];
    for line in lines {
        for (width, field) in widths.iter_mut().zip(line) {
            *width = clean(&field.text).width().max(*width);
        }
    }
    widths
}

/// The same lines, with the widest cells broken over several lines, so that they fit `room` once aligned.
fn wrapped(lines: &[Vec<Field>], room: usize) -> Vec<Vec<Field>> {
    // Numbers and short words stay whole.
    const NARROWEST: usize = 12;
    let mut widths = column_widths(lines);
    let room = room.saturating_sub(GAP * widths.len().saturating_sub(1));
    // The first column has the names that users copy, so it is never broken.
    while widths.iter().sum::<usize>() > room
        && let Some(widest) = widths.iter_mut().skip(1).max()
        && *widest > NARROWEST
    {
        *widest -= 1;
    }
    let mut broken = Vec::new();
    for line in lines {
        let texts: Vec<_> = line.iter().map(|field| clean(&field.text)).collect();
        let cells: Vec<_> = (texts.iter().zip(&widths))
            .map(|(text, &width)| textwrap::wrap(text, width))
            .collect();
        for index in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let parts = cells.iter().map(|parts| parts.get(index).cloned());
            broken.push(
                parts
                    .map(|part| part.unwrap_or_default().into_owned().into())
                    .collect(),
            );
        }
    }
    broken
}

/// Lines of equally many cells, in columns.
pub fn aligned(lines: &[Vec<Field>], is_coloured: bool) -> String {
    let widths = column_widths(lines);
    let mut table = String::new();
    for line in lines {
        let mut padded = String::new();
        for (field, width) in line.iter().zip(&widths) {
            let text = clean(&field.text);
            match field.colour {
                Some(colour) if is_coloured => padded += &colour.paint(&text),
                _ => padded += &text,
            }
            padded += &" ".repeat(width - text.width() + GAP);
        }
        table += padded.trim_end();
        table.push('\n');
    }
    table
}
