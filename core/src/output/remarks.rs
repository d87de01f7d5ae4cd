//! The marks on values and the remarks on frames, in the words that every output uses.

use std::borrow::Cow;
use std::fmt;

use itertools::Itertools;

use crate::derive::{Cell, ChangedControl};
use crate::machine::Machine;
use crate::plan::{Column, Plan};
use crate::sample::Missing;

pub const USER_MODE_ONLY: &str = "user mode only";
pub(super) const OUT_OF_RANGE: &str = "outside its valid range";
pub(super) const UNCERTAIN: &str = "rests on an undocumented or unreliable event";
const PARTIAL: &str = "lacks some parts: ";

/// Says which controls were changed, if any were.
pub fn controls_note(controls: &[ChangedControl]) -> Option<String> {
    if controls.is_empty() {
        return None;
    }
    Some(format!(
        "changed controls: {}",
        controls.iter().join(" and ")
    ))
}

/// Says for how much of the time events were counted, if they took turns on the counters.
pub fn coverage_note(coverage: f64) -> Option<impl fmt::Display> {
    // A row with no coverage at all has no values, and each says why.
    (coverage > 0.0 && coverage < 0.995)
        .then(|| fmt::from_fn(move |f| write!(f, "{:.0}% of the time", 100.0 * coverage)))
}

/// Where the samples came from, and whether they lack the kernel's work.
pub(super) fn source_text(plan: &Plan) -> String {
    if plan.is_user_only() {
        format!("{}, {USER_MODE_ONLY}", plan.source)
    } else {
        plan.source.to_string()
    }
}

/// A line under a table that says what a mark means.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Footnote {
    pub mark: char,
    pub meaning: Cow<'static, str>,
}

/// The footnotes of a table, each once.
#[derive(Clone, Debug, Default)]
pub(super) struct Footnotes(pub Vec<Footnote>);

impl Footnotes {
    /// Adds those that a cell and its heading need.
    pub fn explain(&mut self, cell: &Cell, column: &Column) {
        if let Some(mark) = cell.mark() {
            self.add(mark, cell.remark(column));
        }
        if column.uncertain {
            self.add('?', UNCERTAIN.into());
        }
    }

    fn add(&mut self, mark: char, meaning: Cow<'static, str>) {
        let footnote = Footnote { mark, meaning };
        if !self.0.contains(&footnote) {
            self.0.push(footnote);
        }
    }
}

impl Cell {
    /// `-` for a missing value, `!` for one outside its range, `~` for a total that lacks parts.
    pub fn mark(&self) -> Option<char> {
        match self.value {
            Err(Missing::Elsewhere) => None,
            Err(_) => Some('-'),
            Ok(_) if self.out_of_range => Some('!'),
            Ok(_) => self.partial.map(|_| '~'),
        }
    }

    /// Why it is absent, or else every doubt about it. It is empty for a value with none.
    pub fn remark(&self, column: &Column) -> Cow<'static, str> {
        let mut text = String::new();
        self.push_remark(column, &mut text);
        text.into()
    }

    /// The same as [`remark`](Self::remark), for writers that allocate nothing.
    pub(super) fn push_remark(&self, column: &Column, out: &mut String) {
        if let Some(reason) = self.reason_in_parts(column) {
            out.extend(reason);
            return;
        }
        let doubts = [
            self.out_of_range.then_some([OUT_OF_RANGE, ""]),
            self.partial.map(|missing| [PARTIAL, missing.reason()]),
            column.uncertain.then_some([UNCERTAIN, ""]),
        ];
        for (index, doubt) in doubts.into_iter().flatten().enumerate() {
            if index > 0 {
                out.push_str(", and ");
            }
            out.extend(doubt);
        }
    }
}

/// Where a report's counts come from, as a sentence. A simulation's come from no host.
pub fn origin_note(machine: &Machine) -> Option<String> {
    if machine.simulated {
        return Some("Counts are simulated.".to_owned());
    }
    Some(format!("Measured on {}.", machine.name.as_ref()?))
}
