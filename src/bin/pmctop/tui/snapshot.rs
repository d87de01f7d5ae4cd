//! Saves what is on the screen, or all of history, to new files in the current folder.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use pmctop_core::derive::{Deriver, Frame, Grouping, Level};
use pmctop_core::output::Format;
use pmctop_core::output::report::Html;
use pmctop_core::output::text::timestamp;
use pmctop_core::recording::Writer;
use pmctop_drivers::os;
use serde::Deserialize;
use tokio::task::JoinHandle;

use super::state::{App, DisplayMode, TOTAL};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Csv,
    Json,
    Html,
    Markdown,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Csv, Self::Json, Self::Html, Self::Markdown];

    fn extension(self) -> &'static str {
        ["csv", "json", "html", "md"][self as usize]
    }
}

pub fn save(app: &App) -> Result<String> {
    let mut samples = app.history.samples_in(app.history.shown_times());
    let grouping = match app.place.shape(
        &app.history
            .shown()
            .context("there are no values yet")?
            .table_index,
    ) {
        (DisplayMode::Table, level) => Grouping::By(level),
        (DisplayMode::Map, _) => Grouping::By(Level::Cpu),
        (DisplayMode::Tree, _) => Grouping::Everywhere,
    };
    let mut deriver = Deriver::new(grouping);
    let ends = samples.next().zip(samples.next_back());
    let frame = ends
        .and_then(|(first, last)| deriver.derive(first, last))
        .context("there are no values yet")?;
    let extensions: Vec<_> = app
        .config
        .snapshot
        .iter()
        .map(|kind| kind.extension())
        .collect();
    let stem = free_stem(frame.unix_nanos, &extensions);
    for kind in &app.config.snapshot {
        let mut bytes = Vec::new();
        match kind {
            Kind::Csv => Format::Csv.writer().write(frame, &mut bytes),
            Kind::Json => Format::Json.writer().write(frame, &mut bytes),
            Kind::Markdown => Format::Markdown.writer().write(frame, &mut bytes),
            Kind::Html => bytes = page(app, frame, grouping).into_bytes(),
        }
        let name = format!("{stem}.{}", kind.extension());
        let written =
            os::create_file(Path::new(&name), false).and_then(|mut file| file.write_all(&bytes));
        written.with_context(|| format!("cannot write {name}"))?;
    }
    Ok(format!("Saved {stem}.{}", extensions.join(", .")))
}

/// A report of the shown interval, and of the chart's stretch before it.
fn page(app: &App, shown: &Frame, grouping: Grouping) -> String {
    const MAX_INTERVALS: usize = 60;
    let end = app.history.shown_times().start;
    let samples: Vec<_> = app
        .history
        .samples_in(end.saturating_sub(app.window().1)..end)
        .collect();
    let (mut html, mut deriver) = (Html::default(), Deriver::new(grouping));
    let this_view = samples
        .rsplit(|sample| sample.plan.view != shown.plan().view)
        .next()
        .unwrap_or_default();
    let stride = this_view.len().div_ceil(MAX_INTERVALS).max(1);
    for plan in this_view.chunk_by(|a, b| a.shares_plan_with(b)) {
        for first in (0..plan.len() - 1).step_by(stride) {
            let last = (first + stride).min(plan.len() - 1);
            deriver
                .derive(plan[first], plan[last])
                .into_iter()
                .for_each(|frame| html.push(frame));
        }
    }
    html.push(shown);
    html.verdict = app
        .judge(TOTAL)
        .map(|verdict| format!("In the last interval: {}", verdict.sentence));
    html.page().unwrap_or_default()
}

/// A recording that is being written. A full history takes too long for the screen to wait.
pub type Saving = JoinHandle<Result<String>>;

pub fn save_history(app: &mut App) -> Result<String> {
    app.live()?;
    ensure!(app.saving.is_none(), "history is still being saved");
    let last = app
        .history
        .samples()
        .next_back()
        .filter(|_| app.history.shown().is_some());
    let name = free_stem(
        last.context("there are no values yet")?.unix_nanos,
        &["jsonl.zst"],
    ) + ".jsonl.zst";
    let (samples, message) = (
        app.history.samples().cloned().collect::<Vec<_>>(),
        format!("Saving {name}…"),
    );
    app.saving = Some(tokio::task::spawn_blocking(move || {
        let write = || {
            let mut writer = Writer::new(os::create_private_file(Path::new(&name), false)?)?;
            samples
                .into_iter()
                .try_for_each(|sample| writer.write(&sample))
        };
        write().with_context(|| format!("cannot write {name}"))?;
        Ok(format!("Saved {name}; open it with --replay"))
    }));
    Ok(message)
}

/// How the saving of history ended. `None` at once if there is none.
pub async fn saved(saving: &mut Option<Saving>) -> Option<Result<String>> {
    let outcome = saving.as_mut()?.await;
    *saving = None;
    Some(outcome.unwrap_or_else(|error| Err(error.into())))
}

/// A name, from the time, that no file has with any of these extensions.
fn free_stem(unix_nanos: i64, extensions: &[&str]) -> String {
    let first = timestamp(unix_nanos)
        .strftime("pmctop-%Y%m%d-%H%M%S")
        .to_string();
    let is_taken = |stem: &String| {
        extensions.iter().any(|end| {
            Path::new(&format!("{stem}.{end}"))
                .symlink_metadata()
                .is_ok()
        })
    };
    let numbered = (2..).map(|number| format!("{first}-{number}"));
    std::iter::once(first.clone())
        .chain(numbered)
        .find(|stem| !is_taken(stem))
        .unwrap_or_default()
}
