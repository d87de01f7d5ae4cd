//! Finds the function or line that has the most of an event.

use itertools::Itertools;

use super::{Clue, Verdict, fill};
use crate::derive::{Frame, Layout, Level};
use crate::output::text::clean;

/// With fewer samples of an event, the largest share may well be chance.
const MIN_HITS: u64 = 30;
/// Work that is spread more thinly than this has no culprit.
const MIN_SHARE: f64 = 0.1;

const OF_TIME: &str = "`{row}` has {share} of the time";

/// The code that is to blame for a row's state, and the words on it. The first clue on code that the
/// row passes says for which event, and with none it is for the time.
pub(super) fn ending(frame: &Frame, row: usize, clues: &[Clue]) -> Option<(usize, String)> {
    frame.estimates.as_ref()?;
    let mut on_code = clues.iter().filter(|clue| clue.at.detail().is_some());
    let by_clue = on_code.find_map(|clue| {
        clue.test.excess_in(frame, row)?;
        Blame::for_metric(frame, row, &clue.test.metric)?.says(frame, clue.says.as_deref()?)
    });
    let clock = frame.plan().clock_column();
    by_clue.or_else(|| Blame::for_count(frame, row, clock?)?.says(frame, OF_TIME))
}

/// A verdict that only names the code with the most of a count, or with no `column`, of the time.
pub(super) fn alone(frame: &Frame, row: usize, column: Option<usize>) -> Option<Verdict> {
    frame.estimates.as_ref()?;
    let clock = frame.plan().clock_column();
    let column = column.or(clock)?;
    let name = &frame.plan().columns[column].name;
    let blame = Blame::for_count(frame, row, column)?;
    let (culprit, words) = if Some(column) == clock {
        blame.says(frame, OF_TIME)?
    } else {
        let (culprit, words) = blame.says(frame, "`{row}` has {share} of the ")?;
        (culprit, words + &name.replace('_', " "))
    };
    Some(Verdict {
        sentence: clean(&(words + ".")),
        metric: name.clone(),
        quoted: Vec::new(),
        culprit: Some(culprit),
        next_view: None,
    })
}

/// A function or a line, and its share of a count.
#[derive(Clone, Copy)]
struct Blame {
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
    fn says(self, frame: &Frame, template: &str) -> Option<(usize, String)> {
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
