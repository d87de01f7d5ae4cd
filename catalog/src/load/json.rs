//! The JSON of Intel's perfmon and of Linux's pmu-events, which share their keys.

use std::borrow::Cow;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{MAX_EVENTS, Row};
use crate::name::{excerpt, is_valid};
use crate::numbers::parse_number;
use crate::problem::{Mistake, Problem};
use crate::unit::HYBRID_TYPES;

/// The keys that decide what is counted. A near miss of one is a mistake, as ignoring it would count something else.
const ENCODING_KEYS: [&str; 11] = [
    "EventName",
    "EventCode",
    "UMask",
    "UMaskExt",
    "CounterMask",
    "Invert",
    "EdgeDetect",
    "AnyThread",
    "MSRIndex",
    "MSRValue",
    "Unit",
];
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

/// One object, with its keys as they came, so that a repeated one shows.
struct Record<'a>(Vec<(Cow<'a, str>, Value)>);

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Record<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Keys;

        impl<'de> Visitor<'de> for Keys {
            type Value = Record<'de>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an event")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Record<'de>, A::Error> {
                let entries = std::iter::from_fn(|| map.next_entry().transpose())
                    .map(|entry| entry.map(|(Key(key), value)| (key, value)));
                entries.collect::<Result<_, _>>().map(Record)
            }
        }
        deserializer.deserialize_map(Keys)
    }
}

#[derive(Deserialize)]
struct IntelFile<'a> {
    #[serde(rename = "Events", alias = "events", alias = "EVENTS", default, borrow)]
    events: Vec<Record<'a>>,
}

pub fn rows(path: &str, text: &str) -> Result<Vec<Row>, Problem> {
    let is_list = text.trim_start().starts_with('[');
    let records = if is_list {
        serde_json::from_str(text)
    } else {
        serde_json::from_str(text).map(|file: IntelFile| file.events)
    };
    let records: Vec<Record> = records.map_err(|error| {
        let at = text
            .split_inclusive('\n')
            .take(error.line().saturating_sub(1))
            .map(str::len)
            .sum::<usize>()
            + error.column().saturating_sub(1);
        Mistake::new(excerpt(&error.to_string()), at..at + 1).in_file(path, text)
    })?;
    if records.len() > MAX_EVENTS {
        return Err(Problem::with(
            path,
            format!("the file has more than {MAX_EVENTS} events"),
        ));
    }
    let mut rows = Vec::new();
    let mut known_keys = Vec::new();
    for record in &records {
        let name = record.text("EventName");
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
        // Linux's files list metrics among the events.
        if !name.is_empty() {
            rows.push(record.row(&name).map_err(problem)?);
        }
    }
    Ok(rows)
}

/// A message, and the key or value to point at.
type Complaint = (String, String);

impl Record<'_> {
    fn text(&self, key: &str) -> Cow<'_, str> {
        match self
            .0
            .iter()
            .find(|(known, _)| known.trim().eq_ignore_ascii_case(key))
            .map(|(_, value)| value)
        {
            Some(Value::String(text)) if !["null", "na"].contains(&text.trim()) => {
                text.trim().into()
            }
            None | Some(Value::Null | Value::String(_)) => "".into(),
            Some(other) => other.to_string().into(),
        }
    }

    /// The first of a key's numbers, or 0.
    fn number(&self, key: &str, width: u32) -> Result<u64, Complaint> {
        let text = self.text(key);
        let complaint = |what: &str| {
            (
                format!("`{}` is {what} for {key}", excerpt(&text)),
                text.to_string(),
            )
        };
        let first = text.split(',').next().filter(|first| !first.is_empty());
        let number = first
            .map_or(Some(0), parse_number)
            .ok_or_else(|| complaint("not a number"))?;
        if number.checked_shr(width).unwrap_or(0) == 0 {
            Ok(number)
        } else {
            Err(complaint("too wide"))
        }
    }

    fn check_keys(&self, known: &mut Vec<String>) -> Result<(), Complaint> {
        if self.0.len() > 256 {
            return Err(("the event has more than 256 keys".to_owned(), String::new()));
        }
        for (index, (key, _)) in self.0.iter().enumerate() {
            if self.0[..index]
                .iter()
                .any(|(earlier, _)| earlier.eq_ignore_ascii_case(key))
            {
                return Err((
                    format!("the event has `{}` twice", excerpt(key)),
                    key.to_string(),
                ));
            }
            if known.len() < 256 && !known.iter().any(|known| known == key) {
                let lower = excerpt(key.trim()).to_ascii_lowercase();
                if let Some(meant) = ENCODING_KEYS
                    .iter()
                    .find(|meant| strsim::osa_distance(&lower, &meant.to_ascii_lowercase()) == 1)
                {
                    return Err((
                        format!("unknown key `{}`; did you mean `{meant}`?", excerpt(key)),
                        key.to_string(),
                    ));
                }
                known.push(key.to_string());
            }
        }
        Ok(())
    }

    fn row(&self, name: &str) -> Result<Row, Complaint> {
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
        let mut row = if is_of_core {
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
        let row = Row::new(
            name,
            if is_ready {
                format!("{pmu}/{fields},{filter}/")
            } else {
                format!("{pmu}/{fields}/")
            },
        );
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
