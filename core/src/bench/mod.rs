//! A benchmark of some commands: what their runs show, in numbers and in words, and whether that passes a gate.
//!
//! `turns` spreads a plan's groups over runs, and a [`Tally`] adds up the runs of one command. A
//! [`Comparison`] holds one tally against another. `saved` keeps runs in a recording, and tallies them again.

mod gate;
mod saved;
mod sentence;
mod tally;
#[cfg(test)]
mod tests;
mod times;
mod turns;

pub use gate::{Gate, Ruling};
pub use saved::{Baseline, Saver, Settings, settings_of};
pub use tally::{AT_MOST, CPU_TIME, OWN_METRICS, PEAK_MEMORY, SCALED, Tally};
pub use times::{Histograms, outliers};
pub use turns::resting_groups;

use crate::compare::{Finding, Series};
use crate::statistics::confidence_among;

/// How many runs each command gets in each turn, where the user has not said.
///
/// It looks only at how long a round of all commands took, and never at a difference between them:
/// to go on until a difference shows would find some that are not there.
pub fn runs_for(seconds_a_run: f64, turns: usize) -> usize {
    const SECONDS_A_COMMAND: f64 = 3.0;
    let fewest = 10usize.div_ceil(turns).max(5);
    let affordable = SECONDS_A_COMMAND / (seconds_a_run * turns as f64);
    (affordable as usize).clamp(fewest, 1000)
}

/// What a command is held against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference {
    /// The baseline's command at the same position.
    Baseline,
    FirstCommand,
}

/// One command's results, against its reference if it has one.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub index: usize,
    pub command: String,
    pub reference: Option<Reference>,
    /// Run time comes first.
    pub findings: Vec<Finding>,
    /// How many commands have a reference. Each interval is widened, so that all hold together.
    pub among: usize,
}

/// A command's name in tables and sentences: A to Z, and then its number.
pub fn label(index: usize) -> String {
    match ('A'..='Z').nth(index) {
        Some(letter) => letter.to_string(),
        None => format!("#{}", index + 1),
    }
}

/// Holds each command against its reference. `settings` are those that the commands ran with.
pub fn compare(
    tallies: &[Tally],
    baseline: Option<&Baseline>,
    settings: &Settings,
) -> Vec<Comparison> {
    let reference_of = |index: usize| match baseline.and_then(|saved| saved.tallies.get(index)) {
        Some(saved) => Some((Reference::Baseline, saved)),
        None if index > 0 => Some((Reference::FirstCommand, &tallies[0])),
        None => None,
    };
    let among = (0..tallies.len()).filter_map(reference_of).count();
    let counts_differently = baseline.is_some_and(|saved| !saved.counts_the_same(settings));
    let mut comparisons = Vec::new();
    for (index, tally) in tallies.iter().enumerate() {
        let (reference, other) = reference_of(index).unzip();
        let mut findings = Vec::new();
        for series in tally.in_order() {
            let mut theirs = other.and_then(|other| other.runs.find(&series.metric));
            let mut why_none = "the baseline lacks it";
            if reference == Some(Reference::Baseline)
                && counts_differently
                && !OWN_METRICS.contains(&&*series.metric)
            {
                theirs = None;
                why_none = "the baseline counted other work";
            }
            let mut finding = Finding::of(series, theirs, Some(series), confidence_among(among));
            match series.summary() {
                Err(missing) => finding.change = Err(missing.reason()),
                Ok(_) if theirs.is_none() => finding.change = Err(why_none),
                Ok(_) => {}
            }
            allow_for_bounds(&mut finding, series, theirs);
            findings.push(finding);
        }
        comparisons.push(Comparison {
            index,
            command: tally.command.clone(),
            reference,
            findings,
            among,
        });
    }
    comparisons
}

/// A peak that is only a bound may have been anything down to zero, which opens one end of the interval.
fn allow_for_bounds(finding: &mut Finding, own: &Series, reference: Option<&Series>) {
    let is_bound = |side: &Series| side.doubt == Some(AT_MOST);
    let are_bounds = (is_bound(own), reference.is_some_and(is_bound));
    match (are_bounds, &mut finding.change) {
        // Two bounds say nothing of each other, and would pass any gate.
        ((true, true), change) => {
            *change = Err("both peaks are too small to measure");
            finding.reference = None;
        }
        ((true, false), Ok(change)) => change.low = -1.0,
        ((false, true), Ok(change)) => change.high = f64::INFINITY,
        _ => return,
    }
    finding.is_significant &= finding.change.is_ok_and(|change| !change.contains(0.0));
}

impl Comparison {
    /// Why a finding has no mean, or no change although there is a reference.
    pub fn lack(&self, finding: &Finding) -> Option<&'static str> {
        if self.reference.is_none() && finding.own.is_some() {
            return None;
        }
        finding.change.err()
    }
}
