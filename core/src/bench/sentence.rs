//! Says in one sentence how a command differs from its reference, and what may be the cause.
//!
//! A count is offered as a cause only if it has surely changed, in the direction of the time, and by
//! enough events to matter. A failure to find a change is never called "the same".

use itertools::Itertools;
use pmctop_catalog::name::same;

use super::{CPU_TIME, Comparison, Reference, SCALED, label};
use crate::compare::{Finding, STRICTER, WORTH_TELLING, percent};
use crate::statistics::{Interval, confidence_among};

/// A count is the same if its whole interval is within this change.
const SAME: f64 = 0.01;
/// A cause must be able to account for this share of the change in time.
const ENOUGH: f64 = 0.5;

/// An event that takes time.
struct Cause {
    names: &'static [&'static str],
    words: &'static str,
    /// A generous figure for the seconds that one can take. It only rules out events that are too few.
    cost: f64,
}

const fn cause(names: &'static [&'static str], words: &'static str, cost: f64) -> Cause {
    Cause { names, words, cost }
}

/// Instructions come first.
const CAUSES: [Cause; 11] = [
    cause(&["instructions"], "instructions", 2e-9),
    cause(&["l3_misses", "LLC-load-misses"], "L3 misses", 200e-9),
    cause(&["cache_misses"], "cache misses", 200e-9),
    cause(&["l2_misses"], "L2 misses", 50e-9),
    cause(&["l1d_misses", "L1-dcache-load-misses"], "L1 misses", 10e-9),
    cause(&["branch_misses"], "branch misses", 15e-9),
    cause(&["dtlb_walks", "dTLB-load-misses"], "TLB misses", 100e-9),
    cause(
        &["page_faults", "faults", "minor_faults"],
        "page faults",
        4e-6,
    ),
    cause(&["major_faults"], "major faults", 10e-3),
    cause(&["context_switches", "cs"], "context switches", 20e-6),
    cause(&["cpu_migrations", "migrations"], "migrations", 100e-6),
];

/// A share without its sign, with decimals only where they matter.
fn size(share: f64) -> String {
    let percentage = 100.0 * share.abs();
    let decimals = match percentage {
        ..0.995 => 2,
        ..9.95 => 1,
        _ => 0,
    };
    format!("{percentage:.decimals$}")
}

/// As in "41% fewer L3 misses".
fn movement(finding: &Finding, words: &str, less: &str) -> String {
    let direction = if finding.has_risen() { "more" } else { less };
    match finding.change {
        Ok(change) => format!("{}% {direction} {words}", size(change.value)),
        Err(_) => format!("{direction} {words}"),
    }
}

impl Comparison {
    /// Absent for a command that has no reference.
    pub fn sentence(&self) -> Option<String> {
        let own = label(self.index);
        let than = match self.reference? {
            Reference::Baseline => " than the baseline",
            Reference::FirstCommand if self.among > 1 => " than A",
            Reference::FirstCommand => "",
        };
        let time = self.findings.first()?;
        let Ok(change) = time.change else {
            return Some(format!(
                "The times vary too much to compare {own}; try more --runs."
            ));
        };
        if !time.is_significant {
            let mut moved = self.moved_counts(None);
            // On a busy machine the CPU time shows a change long before the time does.
            if let Some(finding) = self.trusted(&[CPU_TIME])
                && self.sure_difference(finding).is_some()
            {
                moved.insert(0, movement(finding, "CPU time", "less"));
                moved.truncate(2);
            }
            let with = if moved.is_empty() { "" } else { ", with " };
            return Some(format!(
                "{own} is not clearly faster or slower{than} ({} to {}){with}{}.",
                percent(change.low),
                percent(change.high),
                moved.join(" and ")
            ));
        }
        let (word, least, most) = if change.value < 0.0 {
            ("faster", change.high, change.low)
        } else {
            ("slower", change.low, change.high)
        };
        // "90% faster" is a tenth of the time, which is easy to misread.
        let factor = match 1.0 + change.value {
            ratio @ ..0.5 => format!(", or {:.1} times as fast", 1.0 / ratio),
            ratio @ 2.0.. => format!(", taking {ratio:.1} times as long"),
            _ => String::new(),
        };
        let why = time.difference(confidence_among(self.among));
        let why = why.and_then(|seconds| self.why(seconds));
        Some(format!(
            "{own} is {}% {word}{than} ({} to {}%){factor}{}.",
            size(change.value),
            size(least),
            size(most),
            why.map(|why| format!(": {why}")).unwrap_or_default()
        ))
    }

    /// Many values are looked at for one sentence, so each must pass a stricter test than in the table.
    fn strict(&self) -> f64 {
        confidence_among(STRICTER * self.among * CAUSES.len())
    }

    /// The finding with one of these names, in any mode, unless its value is in doubt.
    fn trusted(&self, names: &[&str]) -> Option<&Finding> {
        self.findings.iter().find(|finding| {
            let name = finding.metric.split(':').next().unwrap_or_default();
            names.iter().any(|wanted| same(wanted, name))
                && finding.doubt.is_none_or(|doubt| doubt == SCALED)
        })
    }

    /// How much a value has surely changed, unless that is too little to tell of.
    fn sure_difference(&self, finding: &Finding) -> Option<Interval> {
        let difference = finding.difference(self.strict())?;
        let is_slight = finding
            .change
            .is_ok_and(|change| change.value.abs() < WORTH_TELLING);
        (!is_slight && !difference.contains(0.0)).then_some(difference)
    }

    fn is_same(&self, names: &[&str]) -> bool {
        let change = self.trusted(names).and_then(|finding| finding.change.ok());
        change.is_some_and(|change| change.low > -SAME && change.high < SAME)
    }

    /// The two changes of counts that can cost most. Given a change in seconds, only those that can explain it.
    fn moved_counts(&self, seconds: Option<f64>) -> Vec<String> {
        let mut moved = Vec::new();
        for cause in &CAUSES {
            let Some(finding) = self.trusted(cause.names) else {
                continue;
            };
            let Some(events) = self.sure_difference(finding) else {
                continue;
            };
            let cost = events.value * cause.cost;
            if seconds.is_none_or(|seconds| cost / seconds >= ENOUGH) {
                moved.push((cost.abs(), movement(finding, cause.words, "fewer")));
            }
        }
        moved.sort_by(|one, other| other.0.total_cmp(&one.0));
        moved.into_iter().take(2).map(|(_, words)| words).collect()
    }

    /// What the counts say of a sure change in seconds.
    fn why(&self, seconds: Interval) -> Option<String> {
        let cpu_time = self.trusted(&[CPU_TIME]);
        // The part of the change that is CPU time, at the most, and the whole change at the least.
        let toward = seconds.value.signum();
        let of_cpu = cpu_time.and_then(|finding| finding.difference(self.strict()));
        let of_cpu = of_cpu.map(|of_cpu| toward * of_cpu.value + of_cpu.margin());
        // Where a command waits for a CPU, its waiting grows in step with its CPU time, which is then the cause.
        let share = |finding: &Finding| Some(finding.change.ok()?.value);
        let shares = cpu_time
            .and_then(share)
            .zip(self.findings.first().and_then(share));
        let is_in_step = shares.is_some_and(|(of_cpu, of_time)| of_cpu / of_time >= ENOUGH);
        let is_little = |of_cpu| of_cpu < (seconds.value.abs() - seconds.margin()) / 2.0;
        if !is_in_step && of_cpu.is_some_and(is_little) {
            return Some(if toward < 0.0 {
                "mostly from less waiting or more work in parallel, not from CPU time".to_owned()
            } else {
                "mostly from more waiting or less work in parallel, not from CPU time".to_owned()
            });
        }
        let mut moved = self.moved_counts(Some(seconds.value));
        if moved.is_empty()
            && let Some(finding) = cpu_time
            && self
                .sure_difference(finding)
                .is_some_and(|own| own.value * toward > 0.0)
        {
            moved.push(movement(finding, "CPU time", "less"));
        }
        let moved = moved.iter().join(" and ");
        let has_same_work = self.is_same(CAUSES[0].names) && !moved.contains(CAUSES[0].words);
        match (has_same_work, moved.is_empty()) {
            (true, false) => Some(format!("the same instructions, but {moved}")),
            (true, true) => Some("the same instructions, and no count shows why".to_owned()),
            (false, false) => Some(moved),
            (false, true) => None,
        }
    }
}
