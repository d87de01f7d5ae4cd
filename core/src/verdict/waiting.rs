//! Says what a row waits for, by the rules that have `waiting`.

use pmctop_catalog::definitions::Verdict as Definition;

use super::{Test, Verdict, fill, highest, metrics_in, rules};
use crate::derive::{Frame, Layout, Level};
use crate::output::text::clean;
use crate::plan::MachineCatalog;

/// The rules, in their order.
#[derive(Clone, Debug, Default)]
pub struct Waiting(Vec<(Test, String)>);

impl Waiting {
    pub fn new(catalog: &MachineCatalog) -> Self {
        let of = |rule: &Definition| Some((Test::of(rule)?, rule.says.clone()?));
        Self(
            rules(catalog)
                .filter(|rule| rule.waiting)
                .filter_map(of)
                .collect(),
        )
    }

    /// For the total of some tasks, it names the one that waits the most. Code does not wait.
    pub fn judge(&self, frame: &Frame, row: usize) -> Option<Verdict> {
        if frame.estimates.is_some() {
            return None;
        }
        let mut rows = row..row + 1;
        if row == Layout::TOTAL
            && let Some(kind) = frame.plan().target.task_kind()
        {
            rows = frame.layout.rows_at(Level::of_tasks(kind));
        }
        self.0.iter().find_map(|(test, says)| {
            let passing = rows
                .clone()
                .filter_map(|row| Some((test.excess_in(frame, row)?, row)));
            let worst = highest(passing)?;
            Some(Verdict {
                sentence: clean(&(fill(says, frame, worst)? + ".")),
                metric: test.metric.clone(),
                culprit: (worst != row).then_some(worst),
                quoted: metrics_in(says),
                next_view: None,
            })
        })
    }
}
