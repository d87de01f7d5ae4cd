//! Frames as a page in Prometheus's classic text format: running totals of counts, and the latest metrics.

mod names;

use std::collections::HashMap;
use std::sync::Arc;

use names::Names;
use pmctop_catalog::definitions::ValueUnit;

use super::push_number;
use crate::derive::{Frame, Layout, Level};
use crate::plan::{Column, Kind};
use crate::sample::Missing;

pub const CONTENT_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

/// How many rows that have left keep their totals, in case they come back.
const MAX_RETIRED: usize = 4096;

const INFO: &str = "pmctop_info";
const TIMESTAMP: &str = "pmctop_last_sample_timestamp_seconds";
const COVERAGE: &str = "pmctop_coverage_ratio";
const DOUBT: &str = "pmctop_doubt";
const LEFT_OUT: &str = "pmctop_left_out_cpus";

/// Takes every frame, of any plans, and writes the page when asked.
pub struct Exporter {
    extra_level: Option<Level>,
    latest: Option<Frame>,
    /// Of the latest frame's plan.
    names: Names,
    /// The exported rows of the latest frame, each with its index there.
    rows: Vec<(usize, RowTotals)>,
    /// By their labels, each with the number of the frame at which it left.
    retired: HashMap<String, (u64, RowTotals)>,
    frames: u64,
    seconds: f64,
}

#[derive(Default)]
struct RowTotals {
    labels: String,
    /// For each column of the plan, its name and its total if it is a count.
    totals: Vec<(String, f64)>,
}

/// The label for a value that is absent because something went wrong.
fn fault(missing: Missing) -> Option<&'static str> {
    Some(match missing {
        Missing::Stolen => r#"reason="stolen""#,
        Missing::NotKept => r#"reason="not_kept""#,
        Missing::Unreadable => r#"reason="unreadable""#,
        Missing::Stuck => r#"reason="stuck""#,
        Missing::NeverRan => r#"reason="never_ran""#,
        Missing::Interrupted => r#"reason="interrupted""#,
        _ => return None,
    })
}

impl Exporter {
    /// Exports the machine, its sockets, L3s and core types, and one more level if given.
    /// Frames should have their rows [everywhere](crate::derive::Grouping::Everywhere).
    pub fn new(extra_level: Option<Level>) -> Self {
        Self {
            extra_level,
            latest: None,
            names: Names::default(),
            rows: Vec::new(),
            retired: HashMap::new(),
            frames: 0,
            seconds: 0.0,
        }
    }

    pub fn add(&mut self, frame: &Frame) {
        match &mut self.latest {
            Some(latest) if Arc::ptr_eq(&latest.layout, &frame.layout) => latest.copy_from(frame),
            _ => {
                self.lay_out(&frame.layout);
                self.latest = Some(frame.clone());
            }
        }
        for (row, kept) in &mut self.rows {
            for ((_, total), cell) in kept.totals.iter_mut().zip(frame.cells(*row)) {
                *total += cell.value.unwrap_or(0.0).max(0.0);
            }
        }
        (self.frames, self.seconds) = (self.frames + 1, self.seconds + frame.seconds);
    }

    /// Totals go on across plans, by their row's labels and their column's name.
    fn lay_out(&mut self, layout: &Layout) {
        let plan = &*layout.plan;
        self.names = Names::of(plan, &[INFO, TIMESTAMP, COVERAGE, DOUBT, LEFT_OUT]);
        self.retired.extend(
            self.rows
                .drain(..)
                .map(|(_, row)| (row.labels.clone(), (self.frames, row))),
        );
        let is_exported = |level| match plan.target.slots() {
            // The sum of some tasks is not the machine.
            Some((kind, _)) => Level::task_kind(level) == Some(kind),
            None => {
                matches!(
                    level,
                    Level::Machine | Level::Type | Level::Socket | Level::L3
                ) || Some(level) == self.extra_level
            }
        };
        for (index, row) in layout
            .rows
            .iter()
            .enumerate()
            .filter(|(_, row)| is_exported(row.level))
        {
            let labels = names::row_labels(row, plan);
            let mut earlier = self.retired.remove(&labels).unwrap_or_default().1.totals;
            let carried = |column: &Column| {
                let name = if column.kind == Kind::Metric {
                    String::new()
                } else {
                    column.name.clone()
                };
                let place = earlier.iter().position(|(known, _)| *known == name);
                place.map_or((name, 0.0), |place| earlier.swap_remove(place))
            };
            let mut totals: Vec<_> = plan.columns.iter().map(carried).collect();
            // Counts that this plan lacks wait after its own.
            totals.extend(earlier.into_iter().filter(|(name, _)| !name.is_empty()));
            self.rows.push((index, RowTotals { labels, totals }));
        }
        if self.retired.len() > MAX_RETIRED {
            let mut departures: Vec<_> = self.retired.values().map(|(left, _)| *left).collect();
            let oldest_kept = *departures.select_nth_unstable(MAX_RETIRED / 2).1;
            self.retired.retain(|_, (left, _)| *left > oldest_kept);
        }
    }

    /// Appends the page, which is empty until there is a frame.
    pub fn write(&self, out: &mut Vec<u8>) {
        let Some(frame) = &self.latest else { return };
        let (plan, mut page) = (frame.plan(), Page { out, heading: None });
        self.write_state(frame, &mut page);
        let columns = || plan.columns.iter().enumerate();
        for measure in [ValueUnit::Count, ValueUnit::Joules, ValueUnit::Seconds] {
            let family @ (name, about) = names::counter(measure);
            page.start("counter", about);
            for (index, column) in columns()
                .filter(|(_, c)| c.kind != Kind::Metric && names::counter(c.measure) == family)
            {
                let event = &self.names.columns[index];
                for (_, kept) in self
                    .rows
                    .iter()
                    .filter(|(row, _)| frame.cells(*row)[index].value.is_ok())
                {
                    page.sample(
                        name,
                        &[event, &kept.labels],
                        kept.totals[index].1,
                        column.measure,
                    );
                }
            }
        }
        for &(index, ref name, ref about) in &self.names.gauges {
            let column = &plan.columns[index];
            page.start("gauge", about);
            for (row, kept) in &self.rows {
                if let Ok(value) = frame.cells(*row)[index].value {
                    page.sample(name, &[&kept.labels], value, column.measure);
                }
            }
        }
        page.start(
            "gauge",
            "The least share of the last interval that a row's events were on the counters.",
        );
        for (row, kept) in &self.rows {
            page.sample(
                COVERAGE,
                &[&kept.labels],
                frame.coverage(*row),
                ValueUnit::Fraction,
            );
        }
        self.write_doubts(frame, &mut page);
    }

    fn write_state(&self, frame: &Frame, page: &mut Page) {
        const INTERVALS: &str = "pmctop_intervals_total";
        const SAMPLED: &str = "pmctop_sampled_seconds_total";
        page.start("gauge", "What is counted, and how.");
        page.sample(INFO, &[&self.names.info], 1.0, ValueUnit::Count);
        page.start("gauge", "When the last interval ended.");
        page.sample(
            TIMESTAMP,
            &[],
            frame.unix_nanos as f64 / 1e9,
            ValueUnit::Seconds,
        );
        page.start("counter", "The intervals that were sampled.");
        page.sample(INTERVALS, &[], self.frames as f64, ValueUnit::Count);
        page.start("counter", "The length of all intervals.");
        page.sample(SAMPLED, &[], self.seconds, ValueUnit::Seconds);
        page.start(
            "gauge",
            "The work of the processes or cgroups that are not followed, in busy CPUs.",
        );
        if let Some(left_out) = frame.left_out {
            page.sample(LEFT_OUT, &[], left_out.cpus.into(), ValueUnit::Ratio);
        }
    }

    fn write_doubts(&self, frame: &Frame, page: &mut Page) {
        page.start("gauge",
            "A value rests on an undocumented event, lacks some parts, is outside its range, or is lost to a fault.",
        );
        for (index, (column, of)) in frame
            .plan()
            .columns
            .iter()
            .zip(&self.names.columns)
            .enumerate()
        {
            if column.uncertain {
                page.sample(
                    DOUBT,
                    &[of, r#"reason="undocumented""#],
                    1.0,
                    ValueUnit::Count,
                );
            }
            for (row, kept) in &self.rows {
                let cell = frame.cells(*row)[index];
                let doubts = [
                    (cell.partial.is_some(), r#"reason="partial""#),
                    (cell.out_of_range, r#"reason="range""#),
                ];
                let held = doubts
                    .into_iter()
                    .filter_map(|(holds, reason)| holds.then_some(reason));
                for reason in held.chain(cell.value.err().and_then(fault)) {
                    page.sample(DOUBT, &[of, reason, &kept.labels], 1.0, ValueUnit::Count);
                }
            }
        }
    }
}

struct Page<'a> {
    out: &'a mut Vec<u8>,
    /// It waits for the family's first sample, so that an empty family leaves no trace.
    heading: Option<[&'a str; 2]>,
}

impl<'a> Page<'a> {
    /// `about` needs no escaping.
    fn start(&mut self, kind: &'a str, about: &'a str) {
        self.heading = Some([kind, about]);
    }

    fn sample(&mut self, name: &str, labels: &[&str], value: f64, measure: ValueUnit) {
        if let Some([kind, about]) = self.heading.take() {
            for part in [
                "# HELP ",
                name,
                " ",
                about,
                "\n# TYPE ",
                name,
                " ",
                kind,
                "\n",
            ] {
                self.out.extend_from_slice(part.as_bytes());
            }
        }
        self.out.extend_from_slice(name.as_bytes());
        for (index, labels) in labels.iter().enumerate() {
            self.out.push(if index == 0 { b'{' } else { b',' });
            self.out.extend_from_slice(labels.as_bytes());
        }
        self.out
            .extend_from_slice(if labels.is_empty() { b" " } else { b"} " });
        push_number(self.out, value, measure);
        self.out.push(b'\n');
    }
}
