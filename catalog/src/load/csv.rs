//! perf-cpp's tables: `name,config[,config1[,type]]`.

use std::collections::HashMap;

use ::csv::StringRecord;

use super::{MAX_EVENTS, Row};
use crate::name::{Folded, excerpt, same};
use crate::numbers::parse_number;
use crate::problem::{Mistake, Problem};

const COLUMNS: [&str; 4] = ["name", "config", "config1", "type"];
/// AMD's events of other units, which these tables list as if they were the core's.
const NOT_OF_THE_CORE: [&str; 9] = [
    "l3_xi_",
    "umc_",
    "local_processor_",
    "remote_processor_",
    "local_socket_",
    "remote_socket_",
    "dram_channel_",
    "remote_outbound_",
    "xi_",
];

/// The rows that are not empty, each with where it starts. The separator is the one that most lines have.
pub fn records(text: &str) -> impl Iterator<Item = (usize, StringRecord)> {
    let lines_with = |&separator: &char| {
        text.lines()
            .take(100)
            .filter(|line| line.contains(separator))
            .count()
    };
    let separator = ['|', '\t', ';', ',']
        .into_iter()
        .max_by_key(lines_with)
        .unwrap_or(',');
    let mut builder = ::csv::ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .trim(::csv::Trim::All)
        .comment(Some(b'#'))
        .delimiter(separator as u8);
    let rows = builder
        .from_reader(text.as_bytes())
        .into_records()
        .flatten();
    rows.filter(|row| row.iter().any(|field| !field.is_empty()))
        .map(|row| (row.position().map_or(0, |at| at.byte() as usize), row))
}

pub fn rows(path: &str, text: &str) -> Result<Vec<Row>, Problem> {
    let mut rows: Vec<Row> = Vec::new();
    let mut seen = HashMap::new();
    let mut places = [0, 1, 2, 3].map(Some);
    for (start, record) in records(text) {
        let named = COLUMNS.map(|column| record.iter().position(|field| same(field, column)));
        if named[0].is_some() && named[1].is_some() {
            places = named;
            continue;
        }
        let fields = places.map(|place| {
            place
                .and_then(|place| record.get(place))
                .unwrap_or_default()
                .trim_matches('"')
        });
        let looks_numeric = |field: &str| {
            field.starts_with(|c: char| c.is_ascii_digit())
                || u64::from_str_radix(field, 16).is_ok()
        };
        // A title, or a header in other words.
        if rows.is_empty() && !looks_numeric(fields[1]) {
            continue;
        }
        let problem = |(message, field): (String, &str)| {
            let at = start
                + text
                    .get(start..)
                    .and_then(|rest| rest.find(field))
                    .unwrap_or(0);
            Mistake::new(message, at..at + field.len()).in_file(path, text)
        };
        let row = row(fields).map_err(problem)?;
        match seen.insert(Folded(&row.name).to_string(), rows.len()) {
            Some(earlier) if *rows[earlier].event.spec != *row.event.spec => {
                return Err(problem((
                    format!("`{}` is defined twice, with different codes", row.name),
                    fields[0],
                )));
            }
            _ if rows.len() == MAX_EVENTS => {
                return Err(Problem::with(
                    path,
                    format!("the file has more than {MAX_EVENTS} events"),
                ));
            }
            _ => rows.push(row),
        }
    }
    Ok(rows)
}

fn row([name, config, extra, kind]: [&str; 4]) -> Result<Row, (String, &str)> {
    if !crate::name::is_valid(name) {
        return Err((
            format!(
                "`{}` is not a name; a row is name,config[,config1[,type]]",
                excerpt(name)
            ),
            name,
        ));
    }
    // pandas writes 3.0 in a column that has gaps.
    let number = |field| {
        parse_number(str::trim_end_matches(field, ".0")).ok_or_else(|| {
            (
                format!(
                    "`{}` is not a number; write hexadecimal as in 0x1c2",
                    excerpt(field)
                ),
                field,
            )
        })
    };
    if config.is_empty() {
        return Err((
            format!("`{name}` has no config; a row is name,config[,config1[,type]]"),
            name,
        ));
    }
    let fields = match if extra.is_empty() { 0 } else { number(extra)? } {
        0 => format!("config={:#x}", number(config)?),
        extra => format!("config={:#x},config1={extra:#x}", number(config)?),
    };
    let in_unit = |unit: &str| Row::new(name, format!("{unit}/{fields}/"));
    let lower = name.to_ascii_lowercase();
    Ok(match kind.to_ascii_lowercase().trim_start_matches("perf_type_") {
        "" if lower.starts_with("l3_lookup_state.") => in_unit("amd_l3"),
        "" if NOT_OF_THE_CORE.iter().any(|prefix| lower.starts_with(prefix)) => in_unit("cpu")
            .refuse("is not a core event, and its row does not say its unit; load Linux's JSON for it"),
        "" | "4" | "raw" => in_unit("cpu"),
        "0" | "hardware" => in_unit("hardware"),
        "1" | "software" => in_unit("software"),
        "2" | "tracepoint" => in_unit("tracepoint"),
        "3" | "hw_cache" => in_unit("hw_cache"),
        _ => in_unit("cpu").refuse(format_args!(
            "has type {}, a number that changes from boot to boot; name its unit in YAML",
            number(kind)?
        )),
    })
}
