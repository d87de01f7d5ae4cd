//! The JSON of Intel's perfmon and of Linux's pmu-events, which share their keys.

use serde::Deserialize;
use serde_json::Value;

use super::metrics::intel::{self, IntelMetric};
use super::metrics::{perf, placed_filter};
use super::record::{Complaint, Record};
use super::{MAX_EVENTS, Row, Table};
use crate::name::{excerpt, is_valid, same};
use crate::numbers::parse_number;
use crate::problem::{Mistake, Problem};
use crate::unit::HYBRID_TYPES;

/// Offcore response, load latency and front end: the registers that perf_event's `config1` stands for.
const FILTER_REGISTERS: [u64; 4] = [0x1a6, 0x1a7, 0x3f6, 0x3f7];
/// Keys of a core event, and their lowest bit and width in its config.
const CORE_FIELDS: [(&str, u32, u32); 6] = [
    ("EdgeDetect", 18, 1),
    ("AnyThread", 21, 1),
    ("Invert", 23, 1),
    ("CounterMask", 24, 8),
    ("Equal", 36, 1),
    ("UMaskExt", 40, 8),
];
/// Keys of other units' events, and the kernel's names for those fields.
const UNCORE_FIELDS: [(&str, &str); 10] = [
    ("CounterMask", "cmask"),
    ("Invert", "inv"),
    ("EdgeDetect", "edge"),
    ("PortMask", "ch_mask"),
    ("FCMask", "fc_mask"),
    ("RdWrMask", "rdwrmask"),
    ("EnAllCores", "enallcores"),
    ("EnAllSlices", "enallslices"),
    ("SliceId", "sliceid"),
    ("ThreadMask", "threadmask"),
];
/// Units that the kernel does not simply call `uncore_` and their name.
const UNITS: [(&str, &str); 8] = [
    ("cbo", "uncore_cbox"),
    ("sbo", "uncore_sbox"),
    ("qpi ll", "uncore_qpi"),
    ("upi ll", "uncore_upi"),
    ("ncu", "uncore_clock"),
    ("l3pmc", "amd_l3"),
    ("dfpmc", "amd_df"),
    ("umcpmc", "amd_umc"),
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct IntelFile<'a> {
    #[serde(rename = "Events", alias = "events", alias = "EVENTS", borrow)]
    events: Vec<Record<'a>>,
    #[serde(rename = "Metrics", alias = "metrics", alias = "METRICS")]
    metrics: Vec<IntelMetric>,
    /// Default retire latencies, by event.
    #[serde(rename = "Data")]
    latencies: Value,
}

/// What reading a file depends on, beside its text.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The texts of Linux's files for the whole architecture, to which `ArchStdEvent` refers.
    pub standard: &'a [String],
    /// The one event to read, if not everything is wanted.
    pub only: Option<&'a str>,
    pub is_arm: bool,
}

pub fn parse<'a, T: Deserialize<'a>>(path: &str, text: &'a str) -> Result<T, Problem> {
    serde_json::from_str(text).map_err(|error| {
        let at = text
            .split_inclusive('\n')
            .take(error.line().saturating_sub(1))
            .map(str::len)
            .sum::<usize>()
            + error.column().saturating_sub(1);
        Mistake::new(excerpt(&error.to_string()), at..at + 1).in_file(path, text)
    })
}

/// Where a file first has this name in quotes, in any letter case.
pub fn find_name(text: &str, name: &str) -> Option<usize> {
    let text = text.to_ascii_lowercase();
    let typed = format!("\"{}\"", name.to_ascii_lowercase());
    let place = text.find(&typed);
    if place.is_none() && typed.contains('-') {
        return text.find(&typed.replace('-', "_"));
    }
    place
}

/// The text between the nearest braces around a place.
pub fn record_around(text: &str, place: usize) -> Option<&str> {
    let (before, after) = text.split_at_checked(place)?;
    text.get(before.rfind('{')?..=place + after.find('}')?)
}

/// Gives each record with an `ArchStdEvent` the keys of the standard event or metric of that name.
fn inherit(records: &mut [Record], standard: &[String]) {
    let lists = standard
        .iter()
        .flat_map(|text| serde_json::from_str::<Vec<Record>>(text));
    let mut by_name = foldhash::HashMap::default();
    for record in lists.flatten() {
        let name = format!("{}{}", record.text("EventName"), record.text("MetricName"));
        by_name.insert(name.to_ascii_lowercase(), record);
    }
    for record in records {
        if let Some(standard) = by_name.get(&record.text("ArchStdEvent").to_ascii_lowercase()) {
            record.inherit(standard);
        }
    }
}

pub fn table(path: &str, text: &str, options: Options) -> Result<Table, Problem> {
    let mut table = Table::default();
    let mut records: Vec<Record> = if text.trim_start().starts_with('[') {
        parse(path, text)?
    } else {
        let file: IntelFile = parse(path, text)?;
        Table::check_size(path, file.metrics.len())?;
        table.metrics = intel::metrics(&file.metrics);
        for (event, latency) in file.latencies.as_object().into_iter().flatten() {
            let mean = latency["MEAN"].as_f64();
            table
                .latencies
                .extend(mean.map(|mean| (event.clone(), mean)));
        }
        file.events
    };
    if !options.standard.is_empty() {
        inherit(&mut records, options.standard);
    }
    if records.len() > MAX_EVENTS {
        return Err(Problem::with(
            path,
            format!("the file has more than {MAX_EVENTS} events"),
        ));
    }
    let mut known_keys = Vec::new();
    for record in &records {
        let name = record.text("EventName");
        if options.only.is_some_and(|only| !same(only, &name)) {
            continue;
        }
        let problem = |(message, marked): Complaint| {
            let find = |from: usize, word: &str| {
                text[from..]
                    .find(&format!("\"{word}\""))
                    .map(|at| from + at + 1)
            };
            let object = find(0, &name)
                .and_then(|at| text[..at].rfind('{'))
                .unwrap_or(0);
            let at = find(object, &marked).unwrap_or(object);
            Mistake::new(message, at..at + marked.len()).in_file(path, text)
        };
        record.check_keys(&mut known_keys).map_err(problem)?;
        if !name.is_empty() {
            table
                .rows
                .push(record.row(&name, options.is_arm).map_err(problem)?);
            if let Ok(mean) = record.text("RetirementLatencyMean").parse::<f64>()
                && mean.is_finite()
            {
                table.latencies.push((name.to_string(), mean));
            }
        } else if !record.text("MetricExpr").is_empty() {
            // Linux's files list metrics among the events.
            table.metrics.push(perf::metric(record));
        }
    }
    Table::check_size(path, table.metrics.len())?;
    Ok(table)
}

impl Record<'_> {
    fn row(&self, name: &str, is_arm: bool) -> Result<Row, Complaint> {
        if !is_valid(name) {
            return Err((
                format!("`{}` is not a name", excerpt(name)),
                name.to_owned(),
            ));
        }
        let unit = self.text("Unit").to_ascii_lowercase();
        let core_type = HYBRID_TYPES
            .iter()
            .find(|known| known.unit == unit)
            .map(|known| known.name);
        let is_of_core = core_type.is_some() || unit.is_empty() || unit == "cpu";
        let mut row = if !self.text("Compat").is_empty() && is_valid(&unit) {
            // The kernel names such an event exactly where the unit's model has it.
            Row::new(name, format!("{unit}/{name}/"))
        } else if is_of_core && is_arm {
            Row::new(
                name,
                format!("cpu/config={:#x}/", self.number("EventCode", 16)?),
            )
        } else if !self.text("ArchStdEvent").is_empty() {
            Row::new(name, name.to_owned()).refuse("is an event of another architecture")
        } else if is_of_core {
            self.core_row(name)?
        } else {
            self.uncore_row(name, &unit)?
        };
        row.core_type = core_type;
        // `CounterHTOff` adds the counters that a core has only with SMT off. The planner leaves out those that are absent.
        let mut counters = self.text("CounterHTOff");
        if counters.is_empty() {
            counters = self.text("Counter");
        }
        if !counters.is_empty() {
            row.event.counters = counters.parse().ok();
        }
        row.event.about = Some(self.text("BriefDescription").into_owned());
        Ok(row)
    }

    fn core_row(&self, name: &str) -> Result<Row, Complaint> {
        let event = self.number("EventCode", 12)?;
        // Linux's files have the extended umask above the first.
        let umask = self.number("UMask", 16)?;
        let mut config =
            event & 0xff | (event >> 8) << 32 | (umask & 0xff) << 8 | (umask >> 8) << 40;
        // Two fixed counters have general twins, which every kernel knows.
        match config {
            0x100 if name.eq_ignore_ascii_case("INST_RETIRED.ANY") => config = 0xc0,
            0x200
                if self
                    .text("Counter")
                    .to_ascii_lowercase()
                    .starts_with("fixed") =>
            {
                config = 0x3c
            }
            _ => {}
        }
        for (key, bit, width) in CORE_FIELDS {
            config |= self.number(key, width)? << bit;
        }
        Ok(
            match (self.number("MSRIndex", 32)?, self.number("MSRValue", 64)?) {
                (0, _) => Row::new(name, format!("cpu/config={config:#x}/")),
                (register, value) => {
                    let row = Row::new(name, format!("cpu/config={config:#x},config1={value:#x}/"));
                    if FILTER_REGISTERS.contains(&register) {
                        row
                    } else {
                        row.refuse(format_args!(
                            "needs register {register:#x}, which pmctop does not write"
                        ))
                    }
                }
            },
        )
    }

    fn uncore_row(&self, name: &str, unit: &str) -> Result<Row, Complaint> {
        let pmu = UNITS.iter().find(|(known, _)| *known == unit).map_or_else(
            || format!("uncore_{}", unit.replace(' ', "_")),
            |(_, pmu)| (*pmu).to_owned(),
        );
        if !is_valid(&pmu) {
            return Err((
                format!("`{}` is not a unit", excerpt(unit)),
                self.text("Unit").into_owned(),
            ));
        }
        if self.text("Counter").eq_ignore_ascii_case("fixed") {
            return Ok(Row::new(name, format!("{pmu}/event=0xff/")));
        }
        // Where the port and class masks are given, the extended umask only repeats them.
        let has_masks = self.number("PortMask", 32)? | self.number("FCMask", 32)? != 0;
        let umask = self.number("UMask", 56)?
            | if has_masks {
                0
            } else {
                self.number("UMaskExt", 56)? << 8
            };
        let mut fields = format!(
            "event={:#x}",
            self.number("EventCode", 16)? | self.number("ExtSel", 1)? << 8
        );
        let filter = self.text("Filter");
        let value = self.number("FILTER_VALUE", 32)?;
        let mut more = vec![
            ("umask", umask),
            (
                "config1",
                if filter == "Filter1" {
                    value << 32
                } else {
                    value
                },
            ),
        ];
        for (key, field) in UNCORE_FIELDS {
            more.push((field, self.number(key, 32)?));
        }
        fields.extend(
            more.into_iter()
                .filter(|(_, value)| *value != 0)
                .map(|(field, value)| format!(",{field}={value:#x}")),
        );
        // Linux's files give a filter as ready-made fields.
        let is_ready = filter.contains('=') && !filter.contains('/');
        if let Some(config1) = filter.strip_prefix("config1=").and_then(parse_number) {
            fields += &format!(",config1={:#x}", placed_filter(&pmu, config1));
        } else if is_ready {
            fields += &format!(",{filter}");
        }
        let row = Row::new(name, format!("{pmu}/{fields}/"));
        Ok(if self.text("CounterType") == "FREERUN" {
            row.refuse("is a free-running counter; use the kernel's name for it")
        } else if !filter.is_empty() && !is_ready && !has_masks && value == 0 {
            row.refuse(format_args!(
                "counts only with a filter ({}); add its fields to {pmu}/{fields}/",
                excerpt(&filter)
            ))
        } else {
            row
        })
    }
}
