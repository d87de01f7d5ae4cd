//! Frames as a page in Prometheus's classic text format: running totals of counts, and the latest metrics.

mod names;

use std::collections::HashMap;
use std::sync::Arc;

use names::{CounterFamily, Names};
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
const CONTROL: &str = "pmctop_control";
const NOTE: &str = "pmctop_note";
/// No metric's gauge may take one of these names.
const OWN_GAUGES: [&str; 7] = [INFO, TIMESTAMP, COVERAGE, DOUBT, LEFT_OUT, CONTROL, NOTE];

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
        Missing::Filtered => r#"reason="filtered""#,
        Missing::Held => r#"reason="held""#,
        Missing::NeverRan => r#"reason="never_ran""#,
        Missing::Interrupted => r#"reason="interrupted""#,
        Missing::CgroupRemoved => r#"reason="cgroup_removed""#,
        Missing::Detached => r#"reason="detached""#,
        Missing::Unchecked => r#"reason="unchecked""#,
        Missing::NoMonitoringId => r#"reason="no_monitoring_id""#,
        Missing::SharedGroup => r#"reason="shared_group""#,
        Missing::NotMonitored => r#"reason="not_monitored""#,
        Missing::Unassigned => r#"reason="unassigned""#,
        Missing::TooManyGroups => r#"reason="too_many_groups""#,
        Missing::OtherNamespace => r#"reason="other_namespace""#,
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
        self.frames += 1;
        self.seconds += frame.seconds;
    }

    /// Totals go on across plans, by their row's labels and their column's name.
    fn lay_out(&mut self, layout: &Layout) {
        let plan = &*layout.plan;
        self.names = Names::of(plan, &OWN_GAUGES);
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
        let mut page = Page { out, heading: None };
        self.write_state(frame, &mut page);
        for measure in [ValueUnit::Count, ValueUnit::Joules, ValueUnit::Seconds] {
            self.write_counters(frame, names::counter(measure), &mut page);
        }
        self.write_gauges(frame, &mut page);
        self.write_doubts(frame, &mut page);
        self.write_remarks(frame, &mut page);
    }

    fn write_counters(&self, frame: &Frame, family: CounterFamily, page: &mut Page) {
        page.start("counter", family.help);
        for (index, column) in frame.plan().columns.iter().enumerate() {
            if column.kind == Kind::Metric || names::counter(column.measure) != family {
                continue;
            }
            for (row, kept) in &self.rows {
                if frame.cells(*row)[index].value.is_ok() {
                    let labels = [&*self.names.columns[index], &kept.labels];
                    page.sample(family.name, &labels, kept.totals[index].1, column.measure);
                }
            }
        }
    }

    fn write_gauges<'a>(&'a self, frame: &Frame, page: &mut Page<'a>) {
        for gauge in &self.names.gauges {
            let measure = frame.plan().columns[gauge.column].measure;
            page.start("gauge", &gauge.help);
            for (row, kept) in &self.rows {
                if let Ok(value) = frame.cells(*row)[gauge.column].value {
                    page.sample(&gauge.name, &[&kept.labels], value, measure);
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
    }

    fn write_remarks(&self, frame: &Frame, page: &mut Page) {
        page.start(
            "gauge",
            "A control that pmctop had changed in the last interval.",
        );
        for changed in frame.controls.list() {
            page.flag(CONTROL, &[&names::control_labels(changed)]);
        }
        page.start(
            "gauge",
            "Something to know about how the values were counted.",
        );
        for note in &self.names.notes {
            page.flag(NOTE, &[note]);
        }
    }

    fn write_state(&self, frame: &Frame, page: &mut Page) {
        const INTERVALS: &str = "pmctop_intervals_total";
        const SAMPLED: &str = "pmctop_sampled_seconds_total";
        page.start("gauge", "What is counted, and how.");
        page.flag(INFO, &[&self.names.info]);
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
        if frame.plan().is_user_only() {
            page.flag(DOUBT, &[r#"reason="user_only""#]);
        }
        for (index, column) in frame.plan().columns.iter().enumerate() {
            let column_label = &self.names.columns[index];
            if column.uncertain {
                page.flag(DOUBT, &[column_label, r#"reason="undocumented""#]);
            }
            for (row, kept) in &self.rows {
                let cell = frame.cells(*row)[index];
                let reasons = [
                    cell.partial.map(|_| r#"reason="partial""#),
                    cell.out_of_range.then_some(r#"reason="range""#),
                    cell.value.err().and_then(fault),
                ];
                for reason in reasons.into_iter().flatten() {
                    page.flag(DOUBT, &[column_label, reason, &kept.labels]);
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

    /// A sample that says all that it has to say in its labels.
    fn flag(&mut self, name: &str, labels: &[&str]) {
        self.sample(name, labels, 1.0, ValueUnit::Count);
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
