//! Frames as a page in Prometheus's classic text format: running totals of counts, and the latest metrics.

mod names;
mod series;

use names::{CounterFamily, Gauge};
use pmctop_catalog::definitions::ValueUnit;
use series::Series;

use super::push_number;
use crate::derive::{Frame, Level};
use crate::plan::Kind;
use crate::sample::Missing;

pub const CONTENT_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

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
    main: Series,
    /// The tasks that are counted beside the machine, if any are.
    tasks: Series,
    seconds: f64,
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
            main: Series::new(extra_level),
            tasks: Series::with_labels(),
            seconds: 0.0,
        }
    }

    pub fn add(&mut self, frame: &Frame) {
        self.main.add(frame);
        self.seconds += frame.seconds;
    }

    /// Takes a frame of the tasks that are counted beside the machine. Their series have their labels.
    pub fn add_tasks(&mut self, frame: &Frame) {
        self.tasks.add(frame);
    }

    /// The main series and then the tasks', each with its latest frame.
    fn both(&self) -> impl Iterator<Item = (&Series, &Frame)> + Clone {
        let both = [&self.main, &self.tasks].into_iter();
        both.filter_map(|series| Some((series, series.latest.as_ref()?)))
    }

    /// Appends the page, which is empty until there is a frame.
    pub fn write(&self, out: &mut Vec<u8>) {
        let Some(frame) = &self.main.latest else {
            return;
        };
        let mut page = Page { out, heading: None };
        self.write_state(frame, &mut page);
        for measure in [ValueUnit::Count, ValueUnit::Joules, ValueUnit::Seconds] {
            self.write_counters(names::counter(measure), &mut page);
        }
        self.write_gauges(&mut page);
        self.write_doubts(&mut page);
        self.write_remarks(frame, &mut page);
    }

    fn write_counters(&self, family: CounterFamily, page: &mut Page) {
        page.start("counter", family.help);
        for (series, frame) in self.both() {
            for (index, column) in frame.plan().columns.iter().enumerate() {
                if column.kind == Kind::Metric || names::counter(column.measure) != family {
                    continue;
                }
                for (row, kept) in &series.rows {
                    if frame.cells(*row)[index].value.is_ok() {
                        let labels = [&*series.names.columns[index], &kept.labels];
                        page.sample(family.name, &labels, kept.totals[index].1, column.measure);
                    }
                }
            }
        }
    }

    /// A family's samples must stand together, whichever of the two they come from.
    fn write_gauges<'a>(&'a self, page: &mut Page<'a>) {
        let is_new = |gauge: &&Gauge| self.main.names.gauge(&gauge.name).is_none();
        let only_of_tasks = self.tasks.names.gauges.iter().filter(is_new);
        for Gauge { name, help, .. } in self.main.names.gauges.iter().chain(only_of_tasks) {
            page.start("gauge", help);
            for (series, frame) in self.both() {
                let Some(&Gauge { column, .. }) = series.names.gauge(name) else {
                    continue;
                };
                let measure = frame.plan().columns[column].measure;
                for (row, kept) in &series.rows {
                    if let Ok(value) = frame.cells(*row)[column].value {
                        page.sample(name, &[&kept.labels], value, measure);
                    }
                }
            }
        }
        page.start(
            "gauge",
            "The least share of the last interval that a row's events were on the counters.",
        );
        for (series, frame) in self.both() {
            for (row, kept) in &series.rows {
                let coverage = frame.coverage(*row);
                page.sample(COVERAGE, &[&kept.labels], coverage, ValueUnit::Fraction);
            }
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
        for note in &self.main.names.notes {
            page.flag(NOTE, &[note]);
        }
        if let Some(tasks) = &self.tasks.latest {
            for note in tasks.plan().notes_beside(frame.plan()) {
                page.flag(NOTE, &[&names::note_label(note)]);
            }
        }
    }

    fn write_state(&self, frame: &Frame, page: &mut Page) {
        const INTERVALS: &str = "pmctop_intervals_total";
        const SAMPLED: &str = "pmctop_sampled_seconds_total";
        page.start("gauge", "What is counted, and how.");
        page.flag(INFO, &[&self.main.names.info]);
        page.start("gauge", "When the last interval ended.");
        page.sample(
            TIMESTAMP,
            &[],
            frame.unix_nanos as f64 / 1e9,
            ValueUnit::Seconds,
        );
        page.start("counter", "The intervals that were sampled.");
        page.sample(INTERVALS, &[], self.main.frames as f64, ValueUnit::Count);
        page.start("counter", "The length of all intervals.");
        page.sample(SAMPLED, &[], self.seconds, ValueUnit::Seconds);
        page.start(
            "gauge",
            "The work of the processes or cgroups that are not followed, in busy CPUs.",
        );
        if let Some(left_out) = self.both().find_map(|(_, frame)| frame.left_out) {
            page.sample(LEFT_OUT, &[], left_out.cpus.into(), ValueUnit::Ratio);
        }
    }

    fn write_doubts(&self, page: &mut Page) {
        page.start("gauge",
            "A value rests on an undocumented event, lacks some parts, is outside its range, or is lost to a fault.",
        );
        if self.both().any(|(_, frame)| frame.plan().is_user_only()) {
            page.flag(DOUBT, &[r#"reason="user_only""#]);
        }
        let mut undocumented = Vec::new();
        for (series, frame) in self.both() {
            for (index, column) in frame.plan().columns.iter().enumerate() {
                let column_label = &series.names.columns[index];
                if column.uncertain && !undocumented.contains(&column_label) {
                    undocumented.push(column_label);
                    page.flag(DOUBT, &[column_label, r#"reason="undocumented""#]);
                }
                for (row, kept) in &series.rows {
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
