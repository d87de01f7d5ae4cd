//! Names and labels as Prometheus wants them.

use itertools::Itertools;
use pmctop_catalog::definitions::ValueUnit;

use crate::derive::{ChangedControl, Level, Row};
use crate::output::text::clean;
use crate::plan::{Column, Kind, Plan, Target};

/// What a page says of one plan, escaped.
#[derive(Default)]
pub(crate) struct Names {
    /// The labels that tell what is counted, and how.
    pub info: String,
    /// The label of each column.
    pub columns: Vec<String>,
    pub gauges: Vec<Gauge>,
    /// The label of each of the plan's notes.
    pub notes: Vec<String>,
}

/// The family of one metric.
pub(crate) struct Gauge {
    /// The metric's place among the plan's columns.
    pub column: usize,
    pub name: String,
    pub help: String,
}

/// A family of running totals.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct CounterFamily {
    pub name: &'static str,
    pub help: &'static str,
}

impl Names {
    pub fn of(plan: &Plan, taken: &[&str]) -> Self {
        let info = [
            ("version", env!("CARGO_PKG_VERSION")),
            ("cpu", &plan.machine.identity.brand),
            ("family", &plan.family),
            ("source", &plan.source),
            ("view", plan.view_name().unwrap_or_default()),
            ("simulated", &plan.machine.simulated.to_string()),
        ];
        Self {
            info: info.map(|(key, value)| label(key, value)).join(","),
            columns: plan.columns.iter().map(column_label).collect(),
            gauges: gauges(&plan.columns, taken),
            notes: plan
                .notes
                .iter()
                .map(|note| note_label(note))
                .unique()
                .collect(),
        }
    }

    pub fn gauge(&self, name: &str) -> Option<&Gauge> {
        self.gauges.iter().find(|gauge| gauge.name == name)
    }
}

pub(crate) fn note_label(note: &str) -> String {
    label("text", note)
}

/// The name that the screen shows for a row.
pub(crate) fn row_label(row: &Row) -> String {
    label("label", &row.label)
}

fn column_label(column: &Column) -> String {
    let key = if column.kind == Kind::Metric {
        "metric"
    } else {
        "event"
    };
    label(key, &column.name)
}

pub(crate) fn control_labels(changed: &ChangedControl) -> String {
    let labels = [
        label("control", &changed.control),
        label("value", &changed.value),
        label("cpus", &changed.cpus.to_string()),
    ];
    labels.join(",")
}

/// The family that has the running totals of counts in this unit.
pub fn counter(measure: ValueUnit) -> CounterFamily {
    let (name, help) = match measure {
        ValueUnit::Joules => ("pmctop_energy_joules_total", "Energy used."),
        ValueUnit::Seconds => (
            "pmctop_time_seconds_total",
            "Time, as the operating system accounts for it.",
        ),
        _ => (
            "pmctop_events_total",
            "Events, scaled to the time that they were enabled.",
        ),
    };
    CounterFamily { name, help }
}

/// A gauge for each metric, with a name that no other has.
fn gauges(columns: &[Column], taken: &[&str]) -> Vec<Gauge> {
    // These endings belong to counters and histograms.
    const RESERVED_ENDINGS: [&str; 4] = ["_total", "_count", "_sum", "_bucket"];
    let mut gauges: Vec<Gauge> = Vec::new();
    for (index, column) in columns.iter().enumerate() {
        if column.kind != Kind::Metric {
            continue;
        }
        let mut name = gauge_name(column);
        while RESERVED_ENDINGS.iter().any(|end| name.ends_with(end))
            || taken.contains(&&*name)
            || gauges.iter().any(|other| other.name == name)
        {
            name += "_value";
        }
        let about = if column.about.is_empty() {
            &column.formula
        } else {
            &column.about
        };
        gauges.push(Gauge {
            column: index,
            name,
            help: help(about),
        });
    }
    gauges
}

/// A metric's name in the characters that Prometheus allows, ending in its unit.
fn gauge_name(column: &Column) -> String {
    let name = column.name.to_ascii_lowercase();
    let name = format!(
        "pmctop_{}",
        name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
    );
    let unit = match column.measure {
        ValueUnit::Fraction => "_ratio",
        ValueUnit::PerSecond => "_per_second",
        ValueUnit::BytesPerSecond => "_bytes_per_second",
        ValueUnit::Hertz => "_hertz",
        ValueUnit::Watts => "_watts",
        ValueUnit::Cycles => "_cycles",
        ValueUnit::Seconds => "_seconds",
        ValueUnit::Celsius => "_celsius",
        ValueUnit::Bytes => "_bytes",
        ValueUnit::Joules => "_joules",
        ValueUnit::PerJoule => "_per_joule",
        _ => "",
    };
    if name.ends_with(unit) {
        name
    } else {
        name + unit
    }
}

fn help(text: &str) -> String {
    clean(text).replace('\\', r"\\")
}

fn label(key: &str, value: &str) -> String {
    format!("{key}=\"{}\"", help(value).replace('"', "\\\""))
}

/// What tells a row's series from all others.
pub(crate) fn row_labels(row: &Row, plan: &Plan) -> String {
    let socket = match row.level {
        Level::Cpu | Level::L3 => row
            .cpus
            .first()
            .and_then(|&id| plan.machine.cpu(id))
            .map(|cpu| cpu.socket),
        _ => row.socket,
    };
    let cgroup = if let Target::Cgroup { name, .. } = &plan.target {
        Some(name.clone())
    } else {
        None
    };
    let labels = [
        ("scope", Some(row.level.name().to_owned())),
        (
            "id",
            (row.level != Level::Machine).then(|| row.number.to_string()),
        ),
        ("name", row.name.clone()),
        ("pid", row.id.pid_of_thread().map(|pid| pid.to_string())),
        ("socket", socket.map(|socket| socket.to_string())),
        ("cgroup", cgroup),
    ];
    labels
        .into_iter()
        .filter_map(|(key, value)| Some(label(key, &value?)))
        .collect::<Vec<_>>()
        .join(",")
}
