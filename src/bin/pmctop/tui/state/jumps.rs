//! Going to a trigger, or to a time that the user has typed.

use anyhow::{Context, Result, anyhow, bail};
use itertools::Itertools;
use pmctop_catalog::name::same;
use pmctop_core::history::Table;
use pmctop_core::recording::Time;
use pmctop_core::sample::{Sample, Track};

use super::app::App;
use super::recorded_rows::newcomers_at_trigger;
use super::timeline::Timeline;
use super::wording::{clock, news_of_trigger};
use crate::times::parse_time;

/// Goes to the last or the next trigger, chooses its column, and says which it is.
pub fn to_trigger(app: &mut App, direction: isize) -> String {
    let timeline = &mut app.timeline;
    let shown = timeline.history.current_times();
    let from = match timeline.track() {
        _ if direction > 0 => shown.end,
        // Functions are shown from just after their trigger, which must not be found again.
        Track::Functions => {
            let interval = timeline.interval.unwrap_or_default().as_nanos() as u64;
            shown.start.saturating_sub(interval)
        }
        _ => shown.start,
    };
    let found = match &mut timeline.playback {
        Some(playback) => playback.trigger_from(from, direction),
        None => trigger_in_history(timeline, from, direction),
    };
    let Some(sample) = found else {
        let side = if direction < 0 { "earlier" } else { "later" };
        return format!("No {side} trigger");
    };
    timeline.seek(sample.at);
    app.refresh();
    app.navigate(|navigation, focus| {
        let trigger = sample.triggers.last();
        if let Some(column) = trigger.and_then(|trigger| column_of(focus.table, &trigger.formula)) {
            navigation.choose_column(focus, column);
        }
    });
    let news = [news_of_trigger(&sample), newcomers_at_trigger(app)];
    news.into_iter().flatten().join(". ")
}

/// The column that a formula names first, or else one that its event is behind.
fn column_of(table: &Table, formula: &str) -> Option<usize> {
    let plan = &table.layout.plan;
    let mut names = formula.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    names.find_map(|name| {
        let is_named = |index: usize| same(&plan.columns[index].name, name);
        let mut indices = table.columns.iter().map(|column| column.index);
        let named = indices.clone().position(is_named);
        named.or_else(|| indices.position(|index| plan.cause_of(index).is_some_and(is_named)))
    })
}

fn trigger_in_history(timeline: &Timeline, from: u64, direction: isize) -> Option<Sample> {
    let samples: Vec<_> = timeline.whole().heads().collect();
    let mut fired = samples
        .windows(2)
        .filter(|pair| pair[1].last_trigger() > pair[0].last_trigger())
        .map(|pair| pair[1]);
    let found = if direction < 0 {
        fired.rfind(|sample| sample.at <= from)
    } else {
        fired.find(|sample| sample.at > from)
    };
    found.cloned()
}

/// Goes to the interval that holds a time, written as for `--from`.
pub fn to_time(timeline: &mut Timeline, text: &str) -> Result<String> {
    let time = parse_time(text).map_err(|advice| anyhow!(advice))?;
    let wanted = match &mut timeline.playback {
        Some(playback) => playback.steady_time(time)?,
        None => steady_time_in_history(timeline, time).context("there are no values yet")?,
    };
    // An interval has its start and not its end.
    let at = u64::try_from(wanted.max(0))
        .unwrap_or(u64::MAX)
        .saturating_add(1);
    timeline.seek(at);
    let Some(frame) = timeline.history.current().map(|shown| &shown.frame) else {
        bail!("there are no values yet");
    };
    let end = clock(frame.unix_nanos);
    let shown = timeline.history.current_times();
    let slack = i128::from(shown.end - shown.start);
    let is_near =
        (i128::from(shown.start) - slack..=i128::from(shown.end) + slack).contains(&wanted);
    Ok(if is_near {
        format!("This interval ends at {end}")
    } else {
        format!(
            "Nothing was counted at {}; this interval ends at {end}",
            text.trim()
        )
    })
}

fn steady_time_in_history(timeline: &Timeline, time: Time) -> Option<i128> {
    let history = timeline.whole();
    let first = history.heads().next()?;
    let moment = time.moment(first, history.heads().next_back()?);
    let before = history.heads().rfind(|sample| moment.until(sample) <= 0);
    Some(moment.on_clock_of(before.unwrap_or(first)))
}
