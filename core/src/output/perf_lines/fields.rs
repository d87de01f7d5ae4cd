//! The text of one of perf's lines.

use std::borrow::Cow;

use itertools::Itertools;

use crate::escape::to_json;

/// What a line starts with.
#[derive(Clone, Copy)]
pub enum Stamp {
    None,
    /// The time from the start to the end of its interval.
    Seconds(f64),
    Summary,
}

/// The CPU, core, socket, node or thread that a line is of.
#[derive(PartialEq, Eq, Hash)]
pub struct Place {
    /// Its key in JSON.
    pub key: &'static str,
    pub name: String,
    /// How many CPUs it sums, for the places that have this field.
    pub cpus: Option<usize>,
}

/// What perf calls a line's metric.
pub struct Ratio {
    pub value: f64,
    pub decimals: usize,
    pub unit: Cow<'static, str>,
}

#[derive(Default)]
pub struct Line<'a> {
    pub place: Option<&'a Place>,
    pub is_of_box: bool,
    /// The count, or perf's words for its absence. A line that only carries a metric has neither.
    pub value: Option<Result<f64, &'static str>>,
    pub unit: &'static str,
    pub name: &'a str,
    pub cgroup: Option<&'a str>,
    /// For a mean of runs, its standard error as a share of it.
    pub variance: Option<f64>,
    pub seconds_running: f64,
    pub coverage: f64,
    pub ratio: Option<Ratio>,
    pub remark: String,
}

/// The fields of a line, in one of the two forms.
struct Fields<'a> {
    /// Absent for JSON.
    separator: Option<&'a str>,
    parts: Vec<String>,
}

impl<'a> Fields<'a> {
    fn starting(stamp: Stamp, place: Option<&Place>, separator: Option<&'a str>) -> Self {
        let parts = Vec::new();
        let mut fields = Self { separator, parts };
        match (stamp, separator) {
            (Stamp::Seconds(seconds), Some(_)) => fields.parts.push(format!("{seconds:16.9}")),
            (Stamp::Seconds(seconds), None) => fields.number("interval", format!("{seconds:.9}")),
            (Stamp::Summary, Some(_)) => fields.parts.push(format!("{:>16}", "summary")),
            (Stamp::Summary, None) | (Stamp::None, _) => {}
        }
        if let Some(Place { key, name, cpus }) = place {
            let is_bare_number = *key == "cpu" && separator.is_some();
            let prefix = if is_bare_number { "CPU" } else { "" };
            fields.text(key, &format!("{prefix}{name}"));
            if let Some(cpus) = cpus {
                fields.number("aggregate-number", cpus.to_string());
            }
        }
        fields
    }

    fn number(&mut self, key: &str, value: String) {
        self.parts.push(match self.separator {
            Some(_) => value,
            None => format!("{} : {value}", to_json(key)),
        });
    }

    /// As in perf, nothing is quoted between separators.
    fn text(&mut self, key: &str, value: &str) {
        match self.separator {
            Some(_) => self.parts.push(value.to_owned()),
            None => self.number(key, to_json(value)),
        }
    }

    fn end(mut self, remark: &str) -> String {
        match self.separator {
            _ if remark.is_empty() => {}
            Some("") | None => self.text("remark", remark),
            Some(separator) => self.text("remark", &remark.replace(separator, "")),
        }
        match self.separator {
            Some(separator) => self.parts.join(separator),
            None => format!("{{{}}}", self.parts.join(", ")),
        }
    }
}

impl Line<'_> {
    pub fn text(&self, stamp: Stamp, separator: Option<&str>) -> String {
        let is_json = separator.is_none();
        let mut fields = Fields::starting(stamp, self.place, separator);
        match self.value {
            Some(value) => self.add_count(value, &mut fields),
            None if is_json => {}
            None => {
                let optional = [self.cgroup.is_some(), self.variance.is_some()];
                let empty = 5 + optional.into_iter().filter(|&has| has).count();
                fields.parts.extend(vec![String::new(); empty]);
            }
        }
        let value = match &self.ratio {
            Some(ratio) if is_json => format!("{:.6}", ratio.value),
            Some(ratio) => format!("{:.*}", ratio.decimals, ratio.value),
            None if is_json => format!("{:.6}", 0.0),
            None => String::new(),
        };
        fields.number("metric-value", value);
        let unit = self.ratio.as_ref().map_or("", |ratio| &ratio.unit);
        fields.text("metric-unit", unit);
        fields.end(&self.remark)
    }

    fn add_count(&self, value: Result<f64, &str>, fields: &mut Fields) {
        let is_json = fields.separator.is_none();
        let decimals = match self.unit {
            _ if is_json => 6,
            "" | "ns" => 0,
            _ => 2,
        };
        let value = value.map_or_else(str::to_owned, |value| format!("{value:.decimals$}"));
        fields.text("counter-value", &value);
        fields.text("unit", self.unit);
        fields.text("event", self.name);
        if let Some(cgroup) = self.cgroup {
            fields.text("cgroup", cgroup);
        }
        if let Some(variance) = self.variance {
            let sign = if is_json { "" } else { "%" };
            fields.number("variance", format!("{:.2}{sign}", 100.0 * variance));
        }
        let nanos = 1e9 * self.seconds_running;
        fields.number("event-runtime", format!("{nanos:.0}"));
        fields.number("pcnt-running", format!("{:.2}", 100.0 * self.coverage));
    }
}

/// Each socket has a box of the same number, which perf takes for one unit.
pub fn sum_boxes(lines: Vec<Line>) -> Vec<Line> {
    let mut sums: Vec<Line> = Vec::new();
    for line in lines {
        let is_same = |sum: &&mut Line| (sum.name, sum.place) == (line.name, line.place);
        let Some(sum) = sums.iter_mut().filter(|_| line.is_of_box).find(is_same) else {
            sums.push(line);
            continue;
        };
        sum.value = sum
            .value
            .zip(line.value)
            .map(|(one, other)| Ok(one? + other?));
        sum.seconds_running += line.seconds_running;
        sum.coverage = sum.coverage.min(line.coverage);
        sum.variance = sum
            .variance
            .zip(line.variance)
            .map(|(one, other)| one.max(other));
        if sum.remark.is_empty() {
            sum.remark = line.remark;
        }
    }
    sums
}

/// One line for each place, with its metrics alone. Between separators, a heading names them.
pub fn metrics_only(
    lines: &[Line],
    stamp: Stamp,
    separator: Option<&str>,
    wants_heading: bool,
) -> String {
    let with_ratio = || {
        lines
            .iter()
            .filter_map(|line| Some((line, line.ratio.as_ref()?)))
    };
    // perf leaves out the plain rates and the busy CPUs here.
    let units = with_ratio().map(|(_, ratio)| &*ratio.unit);
    let units: Vec<_> = units
        .filter(|unit| !unit.ends_with("/sec") && *unit != "CPUs utilized")
        .unique()
        .collect();
    let mut text = String::new();
    let places = lines.iter().map(|line| (line.place, line.cgroup)).unique();
    for (number, (place, cgroup)) in places.enumerate() {
        let mut fields = Fields::starting(stamp, place, separator);
        if let Some(cgroup) = cgroup {
            fields.text("cgroup", cgroup);
        }
        if let Some(separator) = separator.filter(|_| wants_heading && number == 0) {
            text += &separator.repeat(fields.parts.len());
            text += &format!("{}\n", units.join(separator));
        }
        let own = || with_ratio().filter(|(line, _)| (line.place, line.cgroup) == (place, cgroup));
        for unit in &units {
            let ratio = own().find(|(_, ratio)| ratio.unit == *unit);
            let value = ratio.map(|(_, ratio)| format!("{:.*}", ratio.decimals, ratio.value));
            fields.text(unit, &value.unwrap_or_default());
        }
        let remarks = own().map(|(line, _)| &line.remark);
        let remark = remarks
            .filter(|own| !own.is_empty())
            .unique()
            .join(", and ");
        text += &format!("{}\n", fields.end(&remark));
    }
    text
}
