//! The line that follows the samples of each run of a benchmark.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::is_default;

#[derive(Serialize, Deserialize)]
pub(crate) struct RunLine {
    pub run: Run,
}

/// What is known of one run beside its counts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The place of its command among the benchmark's, from 0.
    pub index: usize,
    pub command: String,
    pub seconds: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cpu_seconds: Option<f64>,
    /// In bytes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub peak_memory: Option<u64>,
    /// The program may have needed less.
    #[serde(default, skip_serializing_if = "is_default")]
    pub peak_is_bound: bool,
    /// The indices of the plan's groups that were left to other runs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resting: Vec<usize>,
    /// What else may change the results, by name. Only the first run has them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: BTreeMap<String, String>,
}
