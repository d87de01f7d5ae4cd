//! The values before and after the last change of a control.

use itertools::Itertools;
use pmctop_core::history::{History, TableDeriver, TableFrame};
use pmctop_core::sample::Sample;

/// The most intervals on each side. More would mix in more of the workload's own drift.
const MAX_INTERVALS: usize = 10;

#[derive(Default)]
pub struct Effect {
    deriver: TableDeriver,
    pub comparison: Option<Comparison>,
}

pub struct Comparison {
    /// The time of the first sample after the change.
    pub at: u64,
    /// The changes, as in `l2-stream=off`.
    pub what: String,
    pub before: TableFrame,
    pub after: TableFrame,
}

/// The far end of the run of samples that have the first one's plan and controls.
fn far_end<'a>(mut samples: impl Iterator<Item = &'a Sample>) -> Option<&'a Sample> {
    let first = samples.next()?;
    samples
        .take(MAX_INTERVALS)
        .take_while(|other| {
            other.shares_plan_with(first) && other.changes.len() == first.changes.len()
        })
        .last()
}

impl Effect {
    pub fn update(&mut self, history: &History) {
        self.comparison = self.compare(history);
    }

    /// The interval in which the change came belongs to neither side.
    fn compare(&mut self, history: &History) -> Option<Comparison> {
        if history.heads().next_back()?.changes.is_empty() {
            return None;
        }
        let samples: Vec<_> = history.heads_in(0..history.current_times().end).collect();
        let first_after = 1 + samples
            .windows(2)
            .rposition(|pair| !pair[1].changes_since(pair[0]).is_empty())?;
        let changes = samples[first_after].changes_since(samples[first_after - 1]);
        // Another pmctop's change may be noticed some samples late.
        let last_before = samples[..first_after]
            .iter()
            .rposition(|sample| sample.unix_nanos < changes[0].unix_nanos)?;
        let start = far_end(samples[..=last_before].iter().rev().copied())?;
        let end = far_end(samples[first_after..].iter().copied())?;
        let mut frame_of = |times| {
            let (earlier, later) = history.ends_of(times)?;
            self.deriver.between(&earlier, &later)
        };
        Some(Comparison {
            at: samples[first_after].at,
            what: changes
                .iter()
                .map(|change| format!("{}={}", change.control, change.value))
                .join(" "),
            before: frame_of(start.at..samples[last_before].at)?,
            after: frame_of(samples[first_after].at..end.at)?,
        })
    }
}
