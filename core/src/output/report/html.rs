//! A run as one HTML page, which loads nothing and runs nothing.

use super::history::History;
use super::{Grid, chart, describe, label_with_coverage, title};
use crate::derive::Frame;
use crate::output::FrameWriter;
use crate::output::remarks::{Footnote, controls_note};
use crate::output::text::{cell_text, clean, timestamp};

/// Gathers frames, and writes the page when they end.
#[derive(Default)]
pub struct Html {
    history: History,
    last: Option<Frame>,
    /// A sentence for the top of the page.
    pub verdict: Option<String>,
}

fn escape(text: &str) -> String {
    html_escape::encode_quoted_attribute(&clean(text)).into_owned()
}

fn table_row(tag: &str, cells: &[String]) -> String {
    let cells = cells
        .iter()
        .map(|cell| format!("<{tag}>{}</{tag}>", escape(cell)));
    format!("<tr>{}</tr>\n", cells.collect::<String>())
}

fn table(class: &str, grid: &Grid) -> String {
    let head = table_row("th", &grid.headings);
    let body: String = grid
        .rows
        .iter()
        .map(|cells| table_row("td", cells))
        .collect();
    let mut html = format!(
        r#"<div class="scroll"><table class="{class}"><thead>{head}</thead><tbody>{body}</tbody></table></div>"#
    );
    for Footnote { mark, meaning } in &grid.footnotes.0 {
        html += &paragraph("note", &format!("{mark} {meaning}"));
    }
    for note in &grid.notes {
        html += &paragraph("note", note);
    }
    html
}

fn paragraph(class: &str, text: &str) -> String {
    format!(r#"<p class="{class}">{}</p>"#, escape(text))
}

impl Html {
    /// Adds a frame. The last one added gets a table of its own.
    pub fn push(&mut self, frame: &Frame) {
        self.history.push(frame);
        self.last = Some(frame.clone());
    }

    /// The page; `None` before the first frame.
    pub fn page(&self) -> Option<String> {
        let last = self.last.as_ref()?;
        let mut page = self.top(last);
        if self.history.frames > 1 {
            page += &format!(
                r#"<h2>Totals over time</h2><div class="charts">{}</div>"#,
                self.charts()
            );
            page += "<h2>The median interval</h2>";
            page += &table("values", &self.medians());
        }
        page += &format!(
            "<h2>The {:.3} s to {:.3}</h2>",
            last.seconds,
            timestamp(last.unix_nanos)
        );
        for grid in Grid::all_of(last) {
            page += &table("values", &grid);
        }
        page += "<h2>Formulas</h2>";
        page += &table("formulas", &self.formulas());
        Some(page + "</body></html>\n")
    }

    /// The page up to its first section.
    fn top(&self, last: &Frame) -> String {
        let plan = last.plan();
        let history = &self.history;
        let mut heading = format!("pmctop: {}", escape(title(plan)));
        if plan.machine.simulated {
            heading += " (simulated)";
        }
        let mut top = format!(
            r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{heading}</title><style>{}</style></head><body>
<h1>{heading}</h1>"#,
            include_str!("page.css"),
        );
        let span = format!(
            "{:.1} s from {:.0}, in {} intervals",
            history.seconds,
            timestamp(history.started),
            history.frames
        );
        top += &paragraph("about", &describe(plan));
        top += &paragraph("about", &span);
        let controls = controls_note(history.controls.list());
        for note in controls.iter().chain(&plan.notes) {
            top += &paragraph("note", note);
        }
        if let Some(verdict) = &self.verdict {
            top += &paragraph("verdict", verdict);
        }
        top
    }

    fn charts(&self) -> String {
        let mut figures = String::new();
        for series in &self.history.series {
            if let Some(svg) = chart::svg(series, self.history.seconds) {
                let caption = escape(&series.column.heading());
                figures += &format!("<figure><figcaption>{caption}</figcaption>{svg}</figure>\n");
            }
        }
        figures
    }

    fn medians(&self) -> Grid {
        let columns = || self.history.series.iter().map(|series| &series.column);
        let mut grid = Grid::default();
        grid.headings.push(String::new());
        grid.headings
            .extend(columns().map(|column| column.heading()));
        for row in &self.history.rows {
            let mut texts = vec![label_with_coverage(&row.label, row.coverage)];
            for (place, column) in columns().enumerate() {
                let mut text = String::new();
                if let Some(median) = row.cells.get(place).and_then(|cell| cell.median()) {
                    cell_text(&median, column, &mut text);
                    grid.footnotes.explain(&median, column);
                }
                texts.push(text);
            }
            if texts[1..].iter().any(|text| !text.is_empty()) {
                grid.rows.push(texts);
            }
        }
        grid
    }

    fn formulas(&self) -> Grid {
        let rows = self.history.series.iter().map(|series| {
            let column = &series.column;
            let formula = format!("{} = {}", column.name, column.formula);
            vec![column.heading(), formula, column.about.clone()]
        });
        Grid {
            headings: ["Column", "Formula", "Meaning"].map(str::to_owned).into(),
            rows: rows.collect(),
            ..Grid::default()
        }
    }
}

impl FrameWriter for Html {
    fn write(&mut self, frame: &Frame, _out: &mut Vec<u8>) {
        self.push(frame);
    }

    fn conclude(&mut self, sentence: &str, _out: &mut Vec<u8>) {
        self.verdict = Some(sentence.to_owned());
    }

    fn finish(&mut self, out: &mut Vec<u8>) {
        out.extend(self.page().unwrap_or_default().bytes());
    }
}
