//! The cells that `bench` and `compare` show for a [`Finding`].

use pmctop_core::compare::Finding;
use pmctop_core::output::text::human;
use pmctop_core::statistics::Summary;
use serde_json::{Value, json};

/// One side's mean with its unit, after the mark of any doubt.
pub fn mean_text(finding: &Finding, side: Summary) -> String {
    let mut text: String = finding.doubt.into_iter().collect();
    human(side.mean, finding.measure, &mut text);
    text
}

/// The values of the keys `change`, `low` and `high`, each as `show` gives it.
pub fn change_values<T: Into<Value>>(finding: &Finding, show: impl Fn(f64) -> T) -> [Value; 3] {
    match finding.change {
        Ok(change) => [change.value, change.low, change.high].map(|share| show(share).into()),
        Err(_) => [json!(null), json!(null), json!(null)],
    }
}
