//! `--from`, `--to` and `--follow`, and the times and sizes that a recorder's options take.

use std::time::Duration;

use clap::Args;
use jiff::civil;
use pmctop_core::recording::{Period, Time};

use crate::options::parse_interval;

// The part of a recording to use.
#[derive(Args, Clone, Debug, Default)]
pub struct PeriodOptions {
    /// Start at this time: 03:00, 2027-01-04T03:00:00Z, +10s from the start, or -5m from the end
    #[arg(long, value_name = "TIME", value_parser = parse_time, allow_hyphen_values = true)]
    pub from: Option<Time>,
    /// End at this time
    #[arg(long, value_name = "TIME", value_parser = parse_time, allow_hyphen_values = true)]
    pub to: Option<Time>,
}

impl PeriodOptions {
    pub fn get(&self) -> Period {
        Period {
            from: self.from,
            to: self.to,
        }
    }
}

// How to play what `--replay` names.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Source")]
#[command(mut_arg("from", |from| from.requires("replay")), mut_arg("to", |to| to.requires("replay")))]
pub struct ReplayOptions {
    #[command(flatten)]
    pub period: PeriodOptions,
    /// Go on as the recording grows, until its recorder ends
    #[arg(long, requires = "replay")]
    pub follow: bool,
}

pub fn parse_time(text: &str) -> Result<Time, String> {
    const ADVICE: &str =
        "write a time as in 03:00, 2027-01-04T03:00:00Z, +10s from the start, or -5m from the end";
    let text = text.trim().to_ascii_uppercase();
    if let Some(offset) = text.strip_prefix('+') {
        return parse_offset(offset).map(Time::AfterStart);
    }
    if let Some(offset) = text.strip_prefix('-') {
        return parse_offset(offset).map(Time::BeforeEnd);
    }
    if let Ok(instant) = text.parse() {
        return Ok(Time::Instant(instant));
    }
    if let Ok(local) = text.parse() {
        return Ok(Time::Local(local));
    }
    let in_utc = text.strip_suffix("UTC").or(text.strip_suffix('Z'));
    let of_day = in_utc.unwrap_or(&text).trim();
    let mut formats = ["%H:%M", "%H:%M:%S%.f"].into_iter();
    let time = formats.find_map(|format| civil::Time::strptime(format, of_day).ok());
    Ok(Time::OfDay {
        time: time.ok_or(ADVICE)?,
        is_utc: in_utc.is_some(),
    })
}

fn parse_offset(text: &str) -> Result<Duration, String> {
    let number = text.trim_end_matches(char::is_alphabetic);
    if number.parse() == Ok(0.0) {
        return Ok(Duration::ZERO);
    }
    parse_length(text)
}

/// It needs its unit: `--retain 24` must not be taken for milliseconds, and delete a day.
pub fn parse_length(text: &str) -> Result<Duration, String> {
    const ADVICE: &str = "write it with its unit, as in 90s, 5m, 24h or 7d, and up to a year";
    if !text.trim().ends_with(char::is_alphabetic) {
        return Err(ADVICE.to_owned());
    }
    parse_interval(text).map_err(|_| ADVICE.to_owned())
}

pub fn parse_size(text: &str) -> Result<u64, String> {
    const LEAST: f64 = 65536.0;
    const ADVICE: &str = "write a size of at least 64K, as in 500M or 2G";
    let text = text.trim().to_ascii_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let shift = match unit.trim_end_matches('B').trim_end_matches('I') {
        "" => 0,
        "K" => 10,
        "M" => 20,
        "G" => 30,
        "T" => 40,
        _ => return Err(ADVICE.to_owned()),
    };
    let bytes = number.trim().parse::<f64>().map_err(|_| ADVICE)? * (1u64 << shift) as f64;
    if bytes < LEAST {
        return Err(ADVICE.to_owned());
    }
    Ok(bytes as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_powers_of_1024() {
        let sizes = ["500M", "64k", "1.5GiB", "100000"].map(|text| parse_size(text).ok());
        assert_eq!(sizes, [500 << 20, 64 << 10, 3 << 29, 100_000].map(Some));
        assert!(
            ["500", "-1G", "M", "1X", "nan", ""]
                .iter()
                .all(|text| parse_size(text).is_err())
        );
    }

    #[test]
    fn each_kind_of_time_is_told_apart() {
        let of_day = |second, is_utc| Time::OfDay {
            time: civil::time(3, 5, second, 0),
            is_utc,
        };
        let minutes = |count: u64| Duration::from_secs(60 * count);
        for (text, time) in [
            ("3:05", of_day(0, false)),
            ("03:05:07 UTC", of_day(7, true)),
            ("+0", Time::AfterStart(Duration::ZERO)),
            ("+1d", Time::AfterStart(minutes(24 * 60))),
            ("-5m", Time::BeforeEnd(minutes(5))),
            (
                "1970-01-01T01:00:00+01:00",
                Time::Instant(jiff::Timestamp::UNIX_EPOCH),
            ),
            (
                "2027-01-04 03:05",
                Time::Local(civil::datetime(2027, 1, 4, 3, 5, 0, 0)),
            ),
        ] {
            assert_eq!(parse_time(text), Ok(time));
        }
        assert!(
            ["+10", "10s", "25:00", "3", "-", ""]
                .iter()
                .all(|text| parse_time(text).is_err())
        );
    }
}
