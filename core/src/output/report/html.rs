//! A run as one HTML page, which loads nothing and runs nothing.

use super::history::History;
use super::{Grid, chart, describe, title};
use crate::derive::Frame;
use crate::output::FrameWriter;
use crate::output::text::{clean, human, timestamp};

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

fn table(class: &str, grid: &Grid) -> String {
    let row = |tag: &str, cells: &[String]| {
        format!(
            "<tr>{}</tr>\n",
            cells
                .iter()
                .map(|cell| format!("<{tag}>{}</{tag}>", escape(cell)))
                .collect::<String>()
        )
    };
    let (head, body) = (
        row("th", &grid.headings),
        grid.rows
            .iter()
            .map(|cells| row("td", cells))
            .collect::<String>(),
    );
    format!(
        r#"<div class="scroll"><table class="{class}"><thead>{head}</thead><tbody>{body}</tbody></table></div>"#
    ) + &notes(&grid.footnotes)
}

fn notes(notes: &[String]) -> String {
    notes
        .iter()
        .map(|note| format!(r#"<p class="note">{}</p>"#, escape(note)))
        .collect()
}

impl Html {
    /// Adds a frame. The last one added gets a table of its own.
    pub fn push(&mut self, frame: &Frame) {
        self.history.push(frame);
        self.last = Some(frame.clone());
    }

    /// The page; `None` before the first frame.
    pub fn page(&self) -> Option<String> {
        let (last, history) = (self.last.as_ref()?, &self.history);
        let plan = last.plan();
        let heading = escape(&format!(
            "pmctop: {}{}",
            title(plan),
            if plan.machine.simulated {
                " (simulated)"
            } else {
                ""
            }
        ));
        let mut page = format!(
            r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{heading}</title><style>{}</style></head><body>
<h1>{heading}</h1><p class="about">{}</p><p class="about">{:.1} s from {:.0}, in {} intervals</p>{}"#,
            include_str!("page.css"),
            escape(&describe(plan)),
            history.seconds,
            timestamp(history.started),
            history.frames,
            notes(&plan.notes),
        );
        page.extend(
            self.verdict
                .iter()
                .map(|verdict| format!(r#"<p class="verdict">{}</p>"#, escape(verdict))),
        );
        if history.frames > 1 {
            page += &format!(
                r#"<h2>Totals over time</h2><div class="charts">{}</div>"#,
                self.charts()
            );
            page += &format!(
                "<h2>The median interval</h2>{}",
                table("values", &self.medians())
            );
        }
        page += &format!(
            "<h2>The {:.3} s to {:.3}</h2>{}",
            last.seconds,
            timestamp(last.unix_nanos),
            table("values", &Grid::of(last))
        );
        Some(
            page + &format!(
                "<h2>Formulas</h2>{}</body></html>\n",
                table("formulas", &self.formulas())
            ),
        )
    }

    fn charts(&self) -> String {
        let figure = |series: &super::history::Series| {
            let svg = chart::svg(series, self.history.seconds)?;
            Some(format!(
                "<figure><figcaption>{}</figcaption>{svg}</figure>\n",
                escape(&series.column.heading())
            ))
        };
        self.history.series.iter().filter_map(figure).collect()
    }

    fn medians(&self) -> Grid {
        let series = &self.history.series;
        let row = |(label, kept): &(String, Vec<super::history::Kept>)| {
            let cell = |(place, series): (usize, &super::history::Series)| {
                let mut text = String::new();
                kept.get(place)
                    .and_then(|kept| kept.median())
                    .inspect(|&median| human(median, series.column.measure, &mut text));
                text
            };
            [label.clone()]
                .into_iter()
                .chain(series.iter().enumerate().map(cell))
                .collect::<Vec<_>>()
        };
        Grid {
            headings: [String::new()]
                .into_iter()
                .chain(series.iter().map(|series| series.column.heading()))
                .collect(),
            rows: self
                .history
                .rows
                .iter()
                .map(row)
                .filter(|row| row[1..].iter().any(|cell| !cell.is_empty()))
                .collect(),
            footnotes: Vec::new(),
        }
    }

    fn formulas(&self) -> Grid {
        let columns = self.history.series.iter().map(|series| &series.column);
        let uncertain = columns
            .clone()
            .any(|column| column.uncertain)
            .then(|| "? rests on an undocumented or unreliable event".to_owned());
        Grid {
            headings: ["Column", "Formula", "Meaning"].map(str::to_owned).into(),
            rows: columns
                .map(|c| {
                    vec![
                        c.heading(),
                        format!("{} = {}", c.name, c.formula),
                        c.about.clone(),
                    ]
                })
                .collect(),
            footnotes: uncertain.into_iter().collect(),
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
