//! Names and labels as Prometheus wants them.

use pmctop_catalog::definitions::Measure;

use crate::derive::{Level, Row};
use crate::output::text::clean;
use crate::plan::{Column, Kind, Plan, Target};

/// The name and help of the family that has a count's running total.
pub fn counter(measure: Measure) -> (&'static str, &'static str) {
    match measure {
        Measure::Joules => ("pmctop_energy_joules_total", "Energy used."),
        Measure::Seconds => ("pmctop_time_seconds_total", "Time, as the operating system accounts for it."),
        _ => ("pmctop_events_total", "Events, scaled to the time that they were enabled."),
    }
}

/// A gauge name for each metric, which ends in its unit and which no other has.
pub fn gauges(columns: &[Column], taken: &[&str]) -> Vec<(usize, String)> {
    let mut names: Vec<(usize, String)> = Vec::new();
    for (index, column) in columns.iter().enumerate().filter(|(_, column)| column.kind == Kind::Metric) {
        let valid = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' };
        let mut name = format!("pmctop_{}", column.name.chars().map(valid).collect::<String>());
        let unit = match column.measure {
            Measure::Fraction => "_ratio",
            Measure::PerSecond => "_per_second",
            Measure::BytesPerSecond => "_bytes_per_second",
            Measure::Hertz => "_hertz",
            Measure::Watts => "_watts",
            Measure::Cycles => "_cycles",
            Measure::Seconds => "_seconds",
            Measure::Celsius => "_celsius",
            Measure::Bytes => "_bytes",
            Measure::Joules => "_joules",
            Measure::PerJoule => "_per_joule",
            _ => "",
        };
        if !name.ends_with(unit) {
            name += unit;
        }
        // These endings belong to counters and histograms.
        while ["_total", "_count", "_sum", "_bucket"].iter().any(|end| name.ends_with(end))
            || taken.contains(&&*name)
            || names.iter().any(|(_, other)| *other == name)
        {
            name += "_value";
        }
        names.push((index, name));
    }
    names
}

pub fn help(text: &str) -> String {
    clean(text).replace('\\', r"\\")
}

pub fn label(key: &str, value: &str) -> String {
    format!("{key}=\"{}\"", help(value).replace('"', "\\\""))
}

/// What tells a row's series from all others.
pub fn row_labels(row: &Row, plan: &Plan) -> String {
    let socket = match row.level {
        Level::Cpu | Level::L3 => row.cpus.first().and_then(|&id| plan.machine.cpu(id)).map(|cpu| cpu.socket),
        _ => row.socket,
    };
    let cgroup = if let Target::Cgroup { name, .. } = &plan.target { Some(name.clone()) } else { None };
    let labels = [
        ("scope", Some(row.level.name().to_owned())),
        ("id", (row.level != Level::Machine).then(|| row.id.to_string())),
        ("name", row.name.clone()),
        ("socket", socket.map(|socket| socket.to_string())),
        ("cgroup", cgroup),
    ];
    labels.into_iter().filter_map(|(key, value)| Some(label(key, &value?))).collect::<Vec<_>>().join(",")
}
