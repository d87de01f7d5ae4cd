//! Frames as `perf stat -x` and `perf stat -j` write them: a line for each count, with perf's fields in perf's order.

mod entries;
mod fields;
mod ratios;

use std::borrow::Cow;
use std::io::Write;

use itertools::Itertools;
use pmctop_catalog::definitions::ValueUnit;

use self::entries::{Entry, entries_of};
use self::fields::{Line, Ratio, Stamp};
use super::remarks::controls_note;
use super::{FrameWriter, PerLayout};
use crate::derive::{Frame, Grouping, Level};
use crate::plan::{Column, Kind};
use crate::sample::Missing;

/// The choices that perf's options make about its lines.
#[derive(Clone, Debug, Default)]
pub struct PerfStyle {
    /// What parts the fields. With none, each line is a JSON object.
    pub separator: Option<String>,
    /// What each line is of. With none, it is of all that is counted.
    pub level: Option<Level>,
    /// Sockets are named as dies, each being one.
    pub names_dies: bool,
    /// Each box of a shared unit has a line of its own.
    pub parts_boxes: bool,
    /// Among the CPUs' lines, an event with the term `percore` gives its core's count for each CPU.
    pub repeats_cores: bool,
    /// The user asked for user mode only, so the names need not say so.
    pub has_plain_names: bool,
    /// Each line starts with the end of its interval.
    pub has_times: bool,
    /// The totals of the intervals start with the word `summary`.
    pub names_summary: bool,
    /// Each row is one line, of metrics alone.
    pub has_only_metrics: bool,
}

impl PerfStyle {
    /// The rows that its frames must have.
    pub fn grouping(&self) -> Grouping {
        match self.level {
            None if !self.parts_boxes => Grouping::By(Level::Machine),
            _ => Grouping::Everywhere,
        }
    }

    pub fn writer(self) -> Box<dyn FrameWriter> {
        Box::new(PerfLines {
            style: self,
            ..PerfLines::default()
        })
    }
}

#[derive(Default)]
struct PerfLines {
    style: PerfStyle,
    entries: PerLayout<Vec<Entry>>,
    /// The wall clock at the start of the first interval, and the seconds from then to the end of the last.
    began: Option<i64>,
    elapsed: f64,
    has_heading: bool,
}

/// A count in the unit that perf gives it, and that unit.
fn in_perfs_unit(column: &Column) -> (f64, &'static str) {
    match column.measure {
        _ if column.formula == crate::plan::DURATION => (1.0, "ns"),
        _ if column.is_in_nanoseconds() => (1e-6, "msec"),
        ValueUnit::Seconds => (1e9, "ns"),
        ValueUnit::Joules => (1.0, "Joules"),
        ValueUnit::Bytes => (1.0 / f64::from(1 << 20), "MiB"),
        _ => (1.0, ""),
    }
}

/// Every doubt about a value. perf has no such field, so only a doubtful line has it.
fn remark_of(frame: &Frame, entry: &Entry) -> String {
    let cell = &frame.cells(entry.row)[entry.column];
    if cell.value.is_err() {
        return String::new();
    }
    let plan = frame.plan();
    let own = cell.remark(&plan.columns[entry.column]);
    let doubts = [
        (!own.is_empty()).then_some(own),
        controls_note(frame.controls.list()).map(Cow::from),
        plan.machine.simulated.then_some("simulated".into()),
    ];
    doubts.into_iter().flatten().join(", and ")
}

fn count_line<'a>(frame: &Frame, entry: &'a Entry) -> Option<Line<'a>> {
    let column = &frame.plan().columns[entry.column];
    let cells = frame.cells(entry.row);
    let cell = cells[entry.column];
    let (factor, unit) = in_perfs_unit(column);
    let value = match cell.value {
        Ok(value) => Ok(value * factor),
        Err(_) if column.unavailable.is_some() => Err("<not supported>"),
        Err(Missing::NotOnThisType) => return None,
        Err(_) => Err("<not counted>"),
    };
    let enabled = match entry.time_column {
        Some(time) => cells[time].value.unwrap_or(0.0),
        None => cell.value.map_or(0.0, |_| frame.seconds),
    };
    let coverage = match column.unavailable {
        Some(_) => 1.0,
        None => f64::from(cell.coverage),
    };
    let variance = frame.spread.as_ref().map(|_| {
        let error = frame.standard_error(entry.row, entry.column).unwrap_or(0.0);
        let mean = cell.value.ok().filter(|&mean| mean != 0.0);
        mean.map_or(0.0, |mean| error / mean)
    });
    Some(Line {
        place: entry.place.as_ref(),
        is_of_box: frame.layout.rows[entry.row].level == Level::Box,
        value: Some(value),
        unit,
        name: &entry.name,
        cgroup: entry.cgroup.as_deref(),
        variance,
        seconds_running: enabled * coverage,
        coverage,
        ratio: None,
        remark: remark_of(frame, entry),
    })
}

/// perf gives shares as percentages.
fn metric_of(frame: &Frame, entry: &Entry) -> Option<Ratio> {
    let value = frame.cells(entry.row)[entry.column].value.ok()?;
    let (value, unit) = match frame.plan().columns[entry.column].measure {
        ValueUnit::Fraction => (100.0 * value, format!("%  {}", entry.name)),
        _ => (value, entry.name.clone()),
    };
    Some(Ratio {
        value,
        decimals: 2,
        unit: unit.into(),
    })
}

/// Puts each metric on the first free line of its place, or else on a line of its own.
fn add_metrics<'a>(frame: &Frame, metrics: &[&'a Entry], lines: &mut Vec<Line<'a>>) {
    for entry in metrics {
        let Some(ratio) = metric_of(frame, entry) else {
            continue;
        };
        let (place, cgroup) = (entry.place.as_ref(), entry.cgroup.as_deref());
        let is_free =
            |line: &Line| line.place == place && line.cgroup == cgroup && line.ratio.is_none();
        let index = lines.iter().position(is_free).unwrap_or_else(|| {
            lines.push(Line {
                place,
                cgroup,
                variance: frame.spread.as_ref().map(|_| 0.0),
                ..Line::default()
            });
            lines.len() - 1
        });
        lines[index].ratio = Some(ratio);
        let remark = remark_of(frame, entry);
        if !remark.is_empty() {
            lines[index].remark = remark;
        }
    }
}

impl PerfLines {
    fn stamp(&mut self, frame: &Frame) -> Stamp {
        if !self.style.has_times {
            return Stamp::None;
        }
        if frame.is_total {
            return match self.style.names_summary {
                true => Stamp::Summary,
                false => Stamp::None,
            };
        }
        let start = || {
            frame
                .unix_nanos
                .saturating_sub((frame.seconds * 1e9) as i64)
        };
        let began = *self.began.get_or_insert_with(start);
        // The wall clock knows of pauses between intervals, but may be set back.
        let by_wall_clock = frame.unix_nanos.saturating_sub(began) as f64 / 1e9;
        self.elapsed = by_wall_clock.max(self.elapsed + frame.seconds);
        Stamp::Seconds(self.elapsed)
    }
}

impl FrameWriter for PerfLines {
    fn write(&mut self, frame: &Frame, out: &mut Vec<u8>) {
        let stamp = self.stamp(frame);
        let style = &self.style;
        let separator = style.separator.as_deref();
        let entries = (self.entries).get(&frame.layout, |layout| entries_of(layout, style));
        let columns = &frame.plan().columns;
        let (metrics, counts): (Vec<_>, Vec<_>) =
            (entries.iter()).partition(|entry| columns[entry.column].kind == Kind::Metric);
        let mut lines: Vec<_> = (counts.iter())
            .filter_map(|entry| count_line(frame, entry))
            .collect();
        if style.parts_boxes {
            lines = fields::sum_boxes(lines);
        }
        if metrics.is_empty() {
            ratios::add_to(&mut lines, frame.seconds);
        }
        add_metrics(frame, &metrics, &mut lines);
        if !style.has_only_metrics {
            for line in &lines {
                // Writing to memory cannot fail.
                let _ = writeln!(out, "{}", line.text(stamp, separator));
            }
            return;
        }
        let text = fields::metrics_only(&lines, stamp, separator, !self.has_heading);
        self.has_heading = true;
        out.extend(text.as_bytes());
    }
}
