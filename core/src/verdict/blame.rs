//! Finds the function or line that has the most of an event.

use itertools::Itertools;

use super::{Clue, fill};
use crate::derive::{Frame, Layout, Level};

/// With fewer samples of an event, the largest share may well be chance.
const MIN_HITS: u64 = 30;
/// Work that is spread more thinly than this has no culprit.
const MIN_SHARE: f64 = 0.1;

pub(super) const OF_TIME: &str = "`{row}` has {share} of the time";

/// The code that is to blame for a row's state, and the words on it. The first clue on code that the
/// row passes says for which event, and with none it is for the time.
pub(super) fn ending(frame: &Frame, row: usize, clues: &[Clue]) -> Option<(usize, String)> {
    frame.estimates.as_ref()?;
    let mut on_code = clues.iter().filter(|clue| clue.at.detail().is_some());
    let by_clue = on_code.find_map(|clue| {
        clue.test.excess_in(frame, row)?;
        Blame::for_metric(frame, row, &clue.test.metric)?.says(frame, clue.says.as_deref()?)
    });
    by_clue.or_else(|| Blame::for_time(frame, row)?.says(frame, OF_TIME))
}

/// A function or a line, and its share of a count.
#[derive(Clone, Copy)]
pub(super) struct Blame {
    row: usize,
    share: f64,
}

impl Blame {
    /// Among the code of `holder`, for the event behind a metric.
    fn for_metric(frame: &Frame, holder: usize, metric: &str) -> Option<Self> {
        let plan = frame.plan();
        let mut columns = plan.columns.iter();
        let column = columns.position(|own| pmctop_catalog::name::same(&own.name, metric))?;
        Self::for_count(frame, holder, plan.cause_of(column)?)
    }

    pub fn for_time(frame: &Frame, holder: usize) -> Option<Self> {
        frame.estimates.as_ref()?;
        Self::for_count(frame, holder, frame.plan().clock_column()?)
    }

    fn for_count(frame: &Frame, holder: usize, column: usize) -> Option<Self> {
        let layout = &frame.layout;
        // The rows of a narrowed profile are not all of the total's code.
        if holder == Layout::TOTAL && frame.plan().profile.as_ref()?.is_narrowed {
            return None;
        }
        let rows = [Level::Function, Level::Line]
            .into_iter()
            .map(|level| layout.parts(holder, level).collect_vec())
            .find(|rows| !rows.is_empty())?;
        let hits = rows
            .iter()
            .filter_map(|&row| frame.estimate(row, column)?.hits);
        if hits.fold(0, u64::saturating_add) < MIN_HITS {
            return None;
        }
        let mut most = None;
        let mut least = MIN_SHARE;
        for row in rows {
            let share = frame.share(row, column, holder)?;
            if share > least && frame.cells(row)[column].is_plain() && has_name(frame, row) {
                least = share;
                most = Some(Self { row, share });
            }
        }
        most
    }

    /// Its row, and a rule's text on it.
    pub fn says(self, frame: &Frame, template: &str) -> Option<(usize, String)> {
        let template = template.replace("{share}", &format!("{:.0}%", 100.0 * self.share));
        Some((self.row, fill(&template, frame, self.row)?))
    }
}

/// Idle time and code without a line are rows, but they name nothing that the user could change.
fn has_name(frame: &Frame, row: usize) -> bool {
    let row = &frame.layout.rows[row];
    row.code.as_ref().is_some_and(|code| match row.level {
        Level::Line => code.line.is_some(),
        _ => !code.function.starts_with('['),
    })
}
