//! The cells that `bench` and `compare` show for a [`Finding`].

use pmctop_catalog::definitions::ValueUnit;
use pmctop_core::bench::AT_MOST;
use pmctop_core::compare::Finding;
use pmctop_core::output::text::human;
use pmctop_core::statistics::Summary;
use serde_json::{Value, json};

/// One side's mean with its unit, after the mark of any doubt.
pub fn mean_text(finding: &Finding, side: Summary) -> String {
    // Where just one side is a bound, it is the lower one.
    let is_higher = finding.change.is_ok() && (Some(side) == finding.own) == finding.has_risen();
    let mark = finding
        .doubt
        .filter(|&mark| !(mark == AT_MOST && is_higher));
    let mut text: String = mark.into_iter().collect();
    // A mean of 0.4 events is not shown as 0.
    let has_fraction = side.mean.abs() < 10.0 && side.mean.fract() != 0.0;
    let (value, measure) = match finding.measure {
        _ if finding.is_in_nanoseconds => (side.mean / 1e9, ValueUnit::Seconds),
        ValueUnit::Count if has_fraction => (side.mean, ValueUnit::Ratio),
        measure => (side.mean, measure),
    };
    human(value, measure, &mut text);
    text
}

/// The values of the keys `change`, `low` and `high`, each as `show` gives it.
pub fn change_values<T: Into<Value>>(finding: &Finding, show: impl Fn(f64) -> T) -> [Value; 3] {
    match finding.change {
        Ok(change) => [change.value, change.low, change.high].map(|share| show(share).into()),
        Err(_) => [json!(null), json!(null), json!(null)],
    }
}
