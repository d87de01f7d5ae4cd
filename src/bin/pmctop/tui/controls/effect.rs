//! Each metric before and after the last change of a control, for as long as the chart shows its mark.

use pmctop_core::compare::percent;
use pmctop_core::output::text::human;
use pmctop_core::sample::Sample;
use ratatui::layout::{Margin, Rect};

use crate::tui::canvas::{Canvas, Cut, width};
use crate::tui::panels::span_text;
use crate::tui::state::{App, Focus, History, Moments, ShownFrame};

/// The most intervals on each side. More would mix in more of the workload's own drift.
const MAX_INTERVALS: usize = 10;

#[derive(Default)]
pub struct Effect {
    moments: Moments,
    found: Option<Found>,
}

struct Found {
    at: u64,
    what: String,
    before: ShownFrame,
    after: ShownFrame,
}

/// The far end of the run of samples that have the first one's plan and controls.
fn far_end<'a>(mut samples: impl Iterator<Item = &'a &'a Sample>) -> Option<&'a Sample> {
    let first = samples.next()?;
    let is_alike = |other: &&&Sample| {
        other.shares_plan_with(first) && other.changes.len() == first.changes.len()
    };
    samples
        .take(MAX_INTERVALS)
        .take_while(is_alike)
        .last()
        .copied()
}

impl Effect {
    pub fn update(&mut self, history: &History) {
        self.found = self.find(history);
    }

    /// The interval in which the change came belongs to neither side.
    fn find(&mut self, history: &History) -> Option<Found> {
        history
            .samples()
            .next_back()
            .filter(|last| !last.changes.is_empty())?;
        let samples: Vec<_> = history.samples_in(0..history.shown_times().end).collect();
        let first_after = samples
            .windows(2)
            .rposition(|pair| !pair[1].changes_since(pair[0]).is_empty())?
            + 1;
        let changes = samples[first_after].changes_since(samples[first_after - 1]);
        // Another pmctop's change may be noticed some samples late.
        let last_before = samples[..first_after]
            .iter()
            .rposition(|sample| sample.unix_nanos < changes[0].unix_nanos)?;
        let what: Vec<_> = changes
            .iter()
            .map(|change| format!("{}={}", change.control, change.value))
            .collect();
        Some(Found {
            at: samples[first_after].at,
            what: what.join(" "),
            before: self.moments.between(
                far_end(samples[..=last_before].iter().rev())?,
                samples[last_before],
            )?,
            after: self.moments.between(
                samples[first_after],
                far_end(samples[first_after..].iter())?,
            )?,
        })
    }

    /// Takes a few lines off the foot of `area`.
    pub fn draw(&self, app: &App, focus: Focus, canvas: &mut Canvas, area: &mut Rect) {
        let (end, length) = app.window();
        let Some(found) = self
            .found
            .as_ref()
            .filter(|found| found.at >= end.saturating_sub(length))
        else {
            return;
        };
        let figures: Vec<_> = (0..focus.table_index.columns.len())
            .filter_map(|column| found.figure(focus, column))
            .collect();
        let Some(widest) = figures.iter().map(|(_, figure)| width(figure) + 3).max() else {
            return;
        };
        let across = usize::from(area.width.saturating_sub(1) / widest).max(1);
        let lines = (figures.len().div_ceil(across) as u16).min(area.height / 5);
        let mut strip = area
            .cut_bottom(if lines == 0 { 0 } else { lines + 1 })
            .inner(Margin::new(1, 0));
        let [before, after] =
            [&found.before, &found.after].map(|side| span_text((side.frame.seconds * 1e9) as u64));
        let heading = format!(
            "{}, {}: {before} before → {after} after",
            found.what,
            focus.table_index.row(focus.row).label
        );
        canvas.text(&mut strip.cut_top(1), &heading, canvas.theme.warning);
        // Where not all fit, the chosen column is among those that do.
        let chosen = figures
            .iter()
            .position(|(column, _)| *column == focus.column)
            .unwrap_or(0);
        for figures in figures
            .chunks(across)
            .skip((chosen / across + 1).saturating_sub(lines.into()))
        {
            let mut line = strip.cut_top(1);
            for (column, figure) in figures {
                let style = if *column == focus.column {
                    canvas.theme.strong
                } else {
                    canvas.theme.text
                };
                canvas.text(&mut line.cut_left(widest), figure, style);
            }
        }
    }
}

impl Found {
    fn figure(&self, focus: Focus, column: usize) -> Option<(usize, String)> {
        let (definition, row) = (
            focus.table_index.column(column),
            focus
                .table_index
                .row(focus.table_index.home(focus.row, column)),
        );
        let mut text = format!(
            "{}{}",
            definition.heading(),
            if focus.table_index.columns[column].grows {
                "/s"
            } else {
                ""
            }
        );
        let mut add = |side: &ShownFrame, before: &str| {
            let (row, column) = side
                .table_index
                .find_row(&row.label)
                .zip(side.table_index.find_column(&definition.name))?;
            let value = side.comparable(row, column)?;
            text.push_str(before);
            text.extend(side.cell(row, column).mark());
            human(value, definition.measure, &mut text);
            Some(value)
        };
        let (before, after) = (add(&self.before, " ")?, add(&self.after, " → ")?);
        let change = after / before - 1.0;
        if change.is_finite() {
            text += &format!(" ({})", percent(change));
        }
        Some((column, text))
    }
}
