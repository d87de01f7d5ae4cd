//! A run as one HTML page, which loads nothing and runs nothing.

use indexmap::IndexMap;
use itertools::Itertools;

use super::history::{Curve, History};
use super::html_text::{escape, paragraph, table};
use super::{Grid, bars, chart, describe, label_with_coverage, title};
use crate::derive::{Frame, Layout, RowId};
use crate::output::FrameWriter;
use crate::output::remarks::controls_note;
use crate::output::text::{cell_text, timestamp};
use crate::tree::Trees;

/// The top of the page names this many of a tree's bottlenecks, the most frequent first.
const MAX_BOTTLENECKS: usize = 3;

/// Gathers frames, and writes the page when they end.
#[derive(Default)]
pub struct Html {
    history: History,
    last: Option<Frame>,
    /// A sentence for the top of the page.
    pub verdict: Option<String>,
    /// The row that the sentence names.
    culprit: Option<RowId>,
    trees: Option<Trees>,
    /// Each path of a tree that has been the total's bottleneck, and in how many intervals.
    bottlenecks: IndexMap<String, u64>,
}

impl Html {
    /// Adds a frame. The last one added gets a table of its own.
    pub fn push(&mut self, frame: &Frame) {
        self.history.push(frame);
        self.last = Some(frame.clone());
        if let Some(trees) = Trees::cached(&mut self.trees, frame.plan())
            && let Some(tree) = trees.of_row(frame, Layout::TOTAL)
        {
            let nodes = tree.bottleneck().into_iter();
            let path = nodes.map(|node| &tree.column(node).name).join(" > ");
            if !path.is_empty() {
                *self.bottlenecks.entry(path).or_default() += 1;
            }
        }
    }

    /// The page; `None` before the first frame.
    pub fn page(&self) -> Option<String> {
        let last = self.last.as_ref()?;
        let mut page = self.top(last);
        if self.history.frames > 1 {
            if let Some(row) = self.culprit.as_ref().and_then(|id| self.history.row(id))
                && self.culprit != Some(RowId::Machine)
            {
                page += &self.charts(&row.label, row.cells.iter().map(|cell| &cell.curve));
            }
            page += &self.charts(
                "Totals",
                self.history.series.iter().map(|series| &series.curve),
            );
            page += "<h2>The median interval</h2>";
            for grid in self.medians().without_blanks() {
                page += &table("values", &grid);
            }
        }
        page += &format!(
            "<h2>The {:.3} s to {:.3}</h2>",
            last.seconds,
            timestamp(last.unix_nanos)
        );
        page += &bars::html(last).unwrap_or_default();
        let mut grids = Grid::all_of(last);
        if !last.plan().is_tree() {
            let counted = grids.remove(0);
            grids.splice(..0, counted.without_blanks());
        }
        for grid in grids {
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
        let bottlenecks = self.bottlenecks.iter();
        let most_often_first = bottlenecks.sorted_by(|one, other| other.1.cmp(one.1));
        for (path, intervals) in most_often_first.take(MAX_BOTTLENECKS) {
            let sentence = match history.frames {
                1 => format!("Bottleneck: {path}."),
                all => format!("Bottleneck in {intervals} of {all} intervals: {path}."),
            };
            top += &paragraph("verdict", &sentence);
        }
        if let Some(verdict) = &self.verdict {
            top += &paragraph("verdict", verdict);
        }
        top
    }

    /// The section on one row, which has a curve for each series.
    fn charts<'a>(&self, label: &str, curves: impl Iterator<Item = &'a Curve>) -> String {
        let mut figures = String::new();
        for (series, curve) in self.history.series.iter().zip(curves) {
            if let Some(svg) = chart::svg(curve, series.column.measure, self.history.seconds) {
                let caption = escape(&series.column.heading());
                figures += &format!("<figure><figcaption>{caption}</figcaption>{svg}</figure>\n");
            }
        }
        format!(
            r#"<h2>{} over time</h2><div class="charts">{figures}</div>"#,
            escape(label)
        )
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

    fn single_out(&mut self, row: &RowId) {
        self.culprit = Some(row.clone());
    }

    fn conclude(&mut self, sentence: &str, _out: &mut Vec<u8>) {
        self.verdict = Some(sentence.to_owned());
    }

    fn finish(&mut self, out: &mut Vec<u8>) {
        out.extend(self.page().unwrap_or_default().bytes());
    }
}
