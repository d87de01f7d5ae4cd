//! Times and triggers, as messages and panels give them.

use pmctop_core::output::text::timestamp;
use pmctop_core::sample::Sample;

/// The time of day, in the zone that exports use.
pub fn clock(unix_nanos: i64) -> String {
    timestamp(unix_nanos).strftime("%H:%M:%S UTC").to_string()
}

/// The latest trigger that a sample knows of.
pub fn news_of_trigger(sample: &Sample) -> Option<String> {
    let trigger = sample.triggers.last()?;
    Some(format!(
        "Trigger at {}: {trigger}",
        clock(trigger.unix_nanos)
    ))
}

/// A length of time, in two or three digits.
pub fn span_text(nanos: u64) -> String {
    let (number, unit) = match nanos as f64 / 1e9 {
        seconds @ ..0.9995 => (seconds * 1e3, "ms"),
        seconds @ ..180.0 => (seconds, "s"),
        seconds @ ..10_800.0 => (seconds / 60.0, "min"),
        seconds => (seconds / 3600.0, "h"),
    };
    let rounded = if number < 10.0 {
        (number * 10.0).round() / 10.0
    } else {
        number.round()
    };
    format!("{rounded} {unit}")
}
