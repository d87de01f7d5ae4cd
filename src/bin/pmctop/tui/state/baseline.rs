//! A moment, a stretch or a recording that every cell is compared with.

use std::fmt::Write;
use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pmctop_catalog::definitions::ValueUnit;
use pmctop_core::derive::{Grouping, Totals};
use pmctop_core::recording::{Recording, Replay};
use pmctop_core::sampler::Update;

use super::{App, Moments, ShownFrame, TOTAL, TableIndex};
use crate::tui::panels::{clock, span_text};

pub struct Baseline {
    moment: ShownFrame,
    /// Where it lies in this run, if it does.
    pub times: Option<Range<u64>>,
    pub name: String,
    can_extend: bool,
}

impl Baseline {
    /// The most that [`change`](Self::change) writes.
    pub const WIDTH: u16 = 7;

    /// Replaces `out` with a cell's change: in points for a percentage, else in percent.
    /// Says whether that is for the worse, if it is large enough to matter.
    pub fn change(
        &self,
        now: &ShownFrame,
        row: usize,
        column: usize,
        out: &mut String,
    ) -> Option<bool> {
        out.clear();
        let (table_index, definition) = (&self.moment.table_index, now.table_index.column(column));
        let after = now.comparable(row, column)?;
        let place = table_index
            .find_row(&now.table_index.row(row).label)
            .zip(table_index.find_column(&definition.name));
        let (then, target) = (&table_index.layout.plan.target, &now.frame.plan().target);
        // Another run's processes have other ids, but the machine is never compared with some of its tasks.
        let is_alike = then == target || self.times.is_none() && then.is_task() && target.is_task();
        let is_alike = is_alike || row != TOTAL && !then.is_task() && !target.is_task();
        let Some(before) = place
            .filter(|_| is_alike)
            .and_then(|(row, column)| self.moment.comparable(row, column))
        else {
            out.push('-');
            return None;
        };
        let percent = if after == before {
            0.0
        } else {
            100.0 * (after - before) / before.abs()
        };
        let points = 100.0 * (after - before);
        // Writing to memory cannot fail.
        let _ = match (definition.measure, percent.abs()) {
            (ValueUnit::Fraction, _) if points.abs() < 9.95 => write!(out, "{points:+.1}pt"),
            (ValueUnit::Fraction, _) => write!(out, "{points:+.0}pt"),
            (_, ..999.5) => write!(out, "{percent:+.0}%"),
            (_, ..999_000.0) => write!(out, "x{:.0}", after / before),
            _ => write!(out, "{}>>", if after > before { '+' } else { '-' }),
        };
        (percent.abs() >= 5.0)
            .then_some((after < before) == now.table_index.column(column).higher_is_better)
    }
}

impl App {
    /// Marks the shown interval; then, from another one, the stretch between the two; then nothing.
    pub fn cycle_baseline(&mut self) {
        let here = self.history.shown_times();
        let outcome = match self.baseline.take() {
            None => self.mark_baseline(here, true),
            Some(Baseline {
                times: Some(first),
                can_extend: true,
                ..
            }) if first != here => {
                self.mark_baseline(first.start.min(here.start)..first.end.max(here.end), false)
            }
            Some(_) => Ok("Baseline dropped".to_owned()),
        };
        self.report(outcome);
    }

    fn mark_baseline(&mut self, times: Range<u64>, can_extend: bool) -> Result<String> {
        let mut samples = self.history.samples_in(times);
        let (first, last) = samples
            .next()
            .zip(samples.next_back())
            .context("there are no values yet")?;
        let moment = Moments::default()
            .between(first, last)
            .context("a baseline cannot span a change of view")?;
        let name = format!(
            "{} to {}",
            span_text(last.at - first.at),
            clock(last.unix_nanos)
        );
        let next = if can_extend {
            "B at another time extends it to there"
        } else {
            "B drops it"
        };
        let message = format!("Baseline: {name}. {next}");
        let times = Some(first.at..last.at);
        drop(samples);
        self.baseline = Some(Baseline {
            moment,
            times,
            name,
            can_extend,
        });
        Ok(message)
    }

    /// The totals of a recording: of the present view if it has that, or else of its first.
    pub fn load_baseline(&mut self, path: &Path) -> Result<String> {
        const PARTS: u64 = 50;
        let mut recording = Recording::open(path)?;
        let (start, end) = (
            recording.sample(0)?.at,
            recording.sample(recording.len() - 1)?.at,
        );
        let replay = Replay {
            interval: Some(Duration::from_nanos(end.saturating_sub(start) / PARTS)),
            ..Replay::default()
        };
        let (wanted, mut first) = (self.plan().view.clone(), None);
        let mut totals = [Grouping::Everywhere; 2].map(Totals::new);
        replay.run(&mut recording, |update| {
            if let Update::Sample(sample) = update {
                let views = [
                    &wanted,
                    first.get_or_insert_with(|| sample.plan.view.clone()),
                ];
                totals
                    .iter_mut()
                    .zip(views)
                    .filter(|(_, view)| **view == sample.plan.view)
                    .for_each(|(sum, _)| sum.add(sample));
            }
            ControlFlow::Continue(())
        })?;
        let frame = totals
            .into_iter()
            .find_map(Totals::finish)
            .with_context(|| format!("{} has no whole interval", path.display()))?;
        let moment = ShownFrame {
            table_index: Rc::new(TableIndex::new(frame.layout.clone())),
            frame,
        };
        let has_one = self
            .plan()
            .columns
            .iter()
            .any(|column| moment.table_index.find_column(&column.name).is_some());
        let view = moment.frame.plan().view_name().unwrap_or("other events");
        ensure!(
            has_one,
            "{} has none of these columns: it counted {view}",
            path.display()
        );
        let simulated = if moment.frame.plan().machine.simulated {
            " (simulated)"
        } else {
            ""
        };
        let name = format!(
            "{}{simulated}",
            path.file_name().unwrap_or_default().display()
        );
        let message = format!("Baseline: {name}. B drops it");
        self.baseline = Some(Baseline {
            moment,
            times: None,
            name,
            can_extend: false,
        });
        Ok(message)
    }
}
