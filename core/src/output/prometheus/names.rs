//! Names and labels as Prometheus wants them.

use pmctop_catalog::definitions::ValueUnit;

use crate::derive::{Level, Row};
use crate::output::text::clean;
use crate::plan::{Column, Kind, Plan, Target};

/// What a page says of one plan, escaped.
#[derive(Default)]
pub struct Names {
    /// The labels that tell what is counted, and how.
    pub info: String,
    /// The label of each column.
    pub columns: Vec<String>,
    /// Each metric's column, name and help.
    pub gauges: Vec<(usize, String, String)>,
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
        let of = |column: &Column| {
            label(
                if column.kind == Kind::Metric {
                    "metric"
                } else {
                    "event"
                },
                &column.name,
            )
        };
        Self {
            info: info.map(|(key, value)| label(key, value)).join(","),
            columns: plan.columns.iter().map(of).collect(),
            gauges: gauges(&plan.columns, taken),
        }
    }
}

/// The name and help of the family that has a count's running total.
pub fn counter(measure: ValueUnit) -> (&'static str, &'static str) {
    match measure {
        ValueUnit::Joules => ("pmctop_energy_joules_total", "Energy used."),
        ValueUnit::Seconds => (
            "pmctop_time_seconds_total",
            "Time, as the operating system accounts for it.",
        ),
        _ => (
            "pmctop_events_total",
            "Events, scaled to the time that they were enabled.",
        ),
    }
}

/// A gauge name for each metric, which ends in its unit and which no other has.
fn gauges(columns: &[Column], taken: &[&str]) -> Vec<(usize, String, String)> {
    let mut names: Vec<(usize, String, String)> = Vec::new();
    for (index, column) in columns
        .iter()
        .enumerate()
        .filter(|(_, column)| column.kind == Kind::Metric)
    {
        let valid = |c: char| {
            if c.is_ascii_alphanumeric() {
                c.to_ascii_lowercase()
            } else {
                '_'
            }
        };
        let mut name = format!(
            "pmctop_{}",
            column.name.chars().map(valid).collect::<String>()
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
        if !name.ends_with(unit) {
            name += unit;
        }
        // These endings belong to counters and histograms.
        while ["_total", "_count", "_sum", "_bucket"]
            .iter()
            .any(|end| name.ends_with(end))
            || taken.contains(&&*name)
            || names.iter().any(|(_, other, _)| *other == name)
        {
            name += "_value";
        }
        names.push((
            index,
            name,
            help(if column.about.is_empty() {
                &column.formula
            } else {
                &column.about
            }),
        ));
    }
    names
}

fn help(text: &str) -> String {
    clean(text).replace('\\', r"\\")
}

fn label(key: &str, value: &str) -> String {
    format!("{key}=\"{}\"", help(value).replace('"', "\\\""))
}

/// What tells a row's series from all others.
pub fn row_labels(row: &Row, plan: &Plan) -> String {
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
        ("socket", socket.map(|socket| socket.to_string())),
        ("cgroup", cgroup),
    ];
    labels
        .into_iter()
        .filter_map(|(key, value)| Some(label(key, &value?)))
        .collect::<Vec<_>>()
        .join(",")
}
