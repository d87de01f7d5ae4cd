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
        let out = self.render(options.format)?;
        Sink::open(options.output.as_deref())?
            .write(&out)
            .map(|_| ExitCode::SUCCESS)
    }

    pub fn render(&self, format: Format) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        match format {
            Format::Table => out.extend(self.table().bytes()),
            Format::Markdown | Format::Html => {
                return Err(pmctop::Error::Usage(
                    "only `stat` writes that format; use table, csv or json".to_owned(),
                )
                .into());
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

    fn table(&self) -> String {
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

/// Lines of equally many cells, in columns.
pub fn aligned(lines: &[Vec<Field>], is_coloured: bool) -> String {
    let mut widths = vec![0; lines.first().map_or(0, Vec::len)];
    for line in lines {
        for (width, field) in widths.iter_mut().zip(line) {
            *width = clean(&field.text).width().max(*width);
        }
    }
    let mut table = String::new();
    for line in lines {
        let mut padded = String::new();
        for (field, width) in line.iter().zip(&widths) {
            let text = clean(&field.text);
            match field.colour {
                Some(colour) if is_coloured => padded += &colour.paint(&text),
                _ => padded += &text,
            }
            padded += &" ".repeat(width - text.width() + 2);
        }
        table += padded.trim_end();
        table.push('\n');
    }
    table
}
