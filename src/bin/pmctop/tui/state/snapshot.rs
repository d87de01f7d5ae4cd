//! Saves what is on the screen, or all of history, to new files in the current folder.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use pmctop_core::derive::{Deriver, Frame, Grouping, Layout, Level};
use pmctop_core::history::{PackedSample, unpack_all};
use pmctop_core::output::report::Html;
use pmctop_core::output::text::timestamp;
use pmctop_core::output::{Format, FrameWriter};
use pmctop_core::recording::Writer;
use pmctop_drivers::os;

use super::app::App;
use super::view_state::DisplayMode;
use crate::tui::config::SnapshotFormat;

const NO_VALUES: &str = "there are no values yet";

pub fn save(app: &App) -> Result<String> {
    let history = &app.timeline.history;
    let view = &app.navigation.view;
    let table = &history.current().context(NO_VALUES)?.table;
    let grouping = match view.mode_in(table) {
        DisplayMode::Table => Grouping::By(view.level_in(table)),
        DisplayMode::Map => Grouping::By(Level::Cpu),
        DisplayMode::Tree => Grouping::Everywhere,
    };
    let ends = history.ends_of(history.current_times());
    let (first, last) = ends.context(NO_VALUES)?;
    let mut deriver = Deriver::new(grouping);
    let mut frame = deriver.derive(&first, &last).context(NO_VALUES)?.clone();
    // The banner shows a change at once, before any sample has it.
    if let Ok(session) = app.requests.session()
        && !app.timeline.is_paused()
    {
        let in_force = session.host.controls_in_force();
        let in_force: Vec<_> = in_force.into_iter().map(Into::into).collect();
        frame.controls.include(&in_force);
    }
    let frame = &frame;
    let extensions: Vec<_> = app
        .config
        .snapshot
        .iter()
        .map(|format| format.extension())
        .collect();
    let stem = free_stem(frame.unix_nanos, &extensions);
    for format in &app.config.snapshot {
        let bytes = match format {
            SnapshotFormat::Csv => text(app, frame, Format::Csv),
            SnapshotFormat::Json => text(app, frame, Format::Json),
            SnapshotFormat::Markdown => text(app, frame, Format::Markdown),
            SnapshotFormat::Html => page(app, frame, grouping).into_bytes(),
        };
        let name = format!("{stem}.{}", format.extension());
        let written =
            os::create_file(Path::new(&name), false).and_then(|mut file| file.write_all(&bytes));
        written.with_context(|| format!("cannot write {name}"))?;
    }
    Ok(format!("Saved {stem}.{}", extensions.join(", .")))
}

/// The shown interval, with the verdict that is on the screen.
fn text(app: &App, shown: &Frame, format: Format) -> Vec<u8> {
    let verdict = app.judge(Layout::TOTAL).map(|verdict| verdict.sentence);
    let closing = verdict.clone();
    let mut bytes = Vec::new();
    let mut writer = format.writer();
    writer.set_judge(Box::new(move |_| verdict.clone()));
    writer.write(shown, &mut bytes);
    if let Some(sentence) = closing {
        writer.conclude(&sentence, &mut bytes);
    }
    bytes
}

/// A report of the shown interval, and of the chart's stretch before it.
fn page(app: &App, shown: &Frame, grouping: Grouping) -> String {
    const MAX_INTERVALS: usize = 60;
    let history = &app.timeline.history;
    let end = history.current_times().start;
    let samples: Vec<_> = history
        .heads_in(end.saturating_sub(app.timeline.window().length)..end)
        .collect();
    let mut html = Html::default();
    let mut deriver = Deriver::new(grouping);
    let this_view = samples
        .rsplit(|sample| sample.plan.view != shown.plan().view)
        .next()
        .unwrap_or_default();
    let stride = this_view.len().div_ceil(MAX_INTERVALS).max(1);
    for plan in this_view.chunk_by(|a, b| a.shares_plan_with(b)) {
        for first in (0..plan.len() - 1).step_by(stride) {
            let last = (first + stride).min(plan.len() - 1);
            if let Some((earlier, later)) = history.ends_of(plan[first].at..plan[last].at)
                && let Some(frame) = deriver.derive(&earlier, &later)
            {
                html.push(frame);
            }
        }
    }
    html.push(shown);
    if let Some(verdict) = app.requests.verdicts().judge(shown, Layout::TOTAL) {
        html.verdict = Some(format!("In the last interval: {}", verdict.sentence));
        if let Some(row) = verdict.culprit {
            html.single_out(&shown.layout.rows[row].id);
        }
    }
    html.page().unwrap_or_default()
}

/// A copy of history, for another thread to write as a recording.
pub struct HistoryFile {
    pub name: String,
    samples: Vec<PackedSample>,
}

impl HistoryFile {
    pub fn of(app: &App) -> Result<Self> {
        const EXTENSION: &str = "jsonl.zst";
        let history = app.timeline.whole();
        ensure!(
            app.timeline.playback.is_none(),
            "this is a recording already"
        );
        ensure!(history.current().is_some(), NO_VALUES);
        let last = history.heads().next_back().context(NO_VALUES)?;
        Ok(Self {
            name: format!("{}.{EXTENSION}", free_stem(last.unix_nanos, &[EXTENSION])),
            samples: history.packed().cloned().collect(),
        })
    }

    pub fn write(self) -> Result<String> {
        let name = &self.name;
        self.write_samples()
            .with_context(|| format!("cannot write {name}"))?;
        Ok(format!("Saved {name}; open it with --replay"))
    }

    fn write_samples(&self) -> Result<()> {
        let file = os::create_private_file(Path::new(&self.name), false)?;
        let heads = self.samples.iter().map(PackedSample::head);
        let firsts = heads.dedup_by(|a, b| a.shares_plan_with(b));
        let mut writer = Writer::new(file, firsts.map(|first| &*first.plan))?;
        for sample in unpack_all(self.samples.iter()) {
            writer.write(&sample)?;
        }
        Ok(())
    }
}

/// A name, from the time, that no file has with any of these extensions.
fn free_stem(unix_nanos: i64, extensions: &[&str]) -> String {
    let time = timestamp(unix_nanos)
        .strftime("pmctop-%Y%m%d-%H%M%S")
        .to_string();
    let mut stem = time.clone();
    let mut number = 1;
    while extensions
        .iter()
        .any(|end| std::fs::symlink_metadata(format!("{stem}.{end}")).is_ok())
    {
        number += 1;
        stem = format!("{time}-{number}");
    }
    stem
}
