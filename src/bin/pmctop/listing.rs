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
            Format::Table => self.table(&mut out)?,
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

    fn table(&self, out: &mut Vec<u8>) -> Result<()> {
        let shown: Vec<_> = self
            .in_table
            .iter()
            .filter_map(|wanted| self.keys.iter().position(|key| key == wanted))
            .collect();
        let mut lines = vec![
            self.in_table
                .iter()
                .map(|key| key.to_uppercase())
                .collect::<Vec<_>>(),
        ];
        lines.extend(self.records.iter().map(|record| {
            shown
                .iter()
                .map(|&key| clean(&text(&record[key])))
                .collect()
        }));
        let widths: Vec<_> = (0..shown.len())
            .map(|n| lines.iter().map(|line| line[n].width()).max().unwrap_or(0))
            .collect();
        for line in &lines {
            let padded = line
                .iter()
                .zip(&widths)
                .map(|(cell, width)| format!("{cell}{}", " ".repeat(width - cell.width() + 2)));
            writeln!(out, "{}", padded.collect::<String>().trim_end())?;
        }
        Ok(())
    }
}
