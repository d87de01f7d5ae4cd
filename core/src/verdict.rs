//! One sentence on what limits a row, by the `verdicts` in the definitions.

use std::fmt;

use itertools::Itertools;
use pmctop_catalog::definitions::{ValueUnit, Verdict as Rule};
use pmctop_catalog::name::{Folded, same};

use crate::derive::{Frame, Level};
use crate::output::text::{clean, human};
use crate::plan::MachineCatalog;
use crate::sample::Missing;

/// A value that was on the counters for less of the interval than this is too thin to judge by.
const MIN_COVERAGE: f32 = 0.1;

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// As in "Back-end bound, 61%: L3 3 misses 48% of its accesses."
    pub sentence: String,
    /// The metric that it opens with.
    pub metric: String,
    /// The row that its second half is about.
    pub culprit: Option<usize>,
    pub next_view: Option<String>,
}

impl fmt::Display for Verdict {
    /// The sentence, and how to go on from a command line.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.sentence)?;
        self.next_view
            .iter()
            .try_for_each(|view| write!(f, " Next: --view {view}"))
    }
}

/// The rules of one machine.
#[derive(Clone, Debug, Default)]
pub struct Verdicts {
    rules: Vec<Rule>,
}

/// The value, if it can be trusted.
fn value(frame: &Frame, row: usize, metric: &str) -> Option<f64> {
    let cell = frame
        .cell(row, metric)
        .filter(|cell| !cell.out_of_range && cell.coverage >= MIN_COVERAGE)?;
    cell.value.ok()
}

fn is_in_view(frame: &Frame, name: &str) -> bool {
    frame
        .plan()
        .view
        .as_ref()
        .is_some_and(|view| same(&view.name, name))
}

/// How many times over a value passes a rule's threshold, if it does.
fn excess(rule: &Rule, value: f64) -> Option<f64> {
    let above = rule.above.map(|least| value / least.max(f64::MIN_POSITIVE));
    above
        .or(rule.below.map(|most| most / value.max(f64::MIN_POSITIVE)))
        .filter(|&times| times > 1.0)
}

impl Verdicts {
    pub fn new(definitions: &MachineCatalog) -> Self {
        let files = definitions
            .resolvers
            .iter()
            .flat_map(|resolver| resolver.names.files());
        let named = files.flat_map(|file| file.definitions.verdicts.iter());
        let mut rules: Vec<_> = named
            .unique_by(|(name, _)| Folded(name))
            .map(|(_, rule)| rule.clone())
            .collect();
        let keep_first_offered = |next: &mut Vec<String>| {
            *next = std::mem::take(next)
                .into_iter()
                .find(|view| definitions.offers_view(view))
                .into_iter()
                .collect()
        };
        for rule in &mut rules {
            keep_first_offered(&mut rule.next);
            rule.clues
                .iter_mut()
                .for_each(|clue| keep_first_offered(&mut clue.next));
        }
        Self { rules }
    }

    /// The top-down classes, which add up to a row's issue slots.
    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.class_rules().map(|rule| &*rule.metric)
    }

    fn class_rules(&self) -> impl Iterator<Item = &Rule> + Clone {
        self.rules
            .iter()
            .filter(|rule| rule.above.is_none() && rule.below.is_none())
    }

    /// `None` where there is nothing to say, or nothing that can be trusted.
    pub fn judge(&self, frame: &Frame, row: usize) -> Option<Verdict> {
        if self.is_idle(frame, row) {
            return None;
        }
        let state = |rule: &Rule| frame.cell(row, &rule.metric).map(|cell| cell.value);
        if self
            .class_rules()
            .any(|rule| state(rule) == Some(Err(Missing::MixedTypes)))
        {
            let work = |&row: &usize| {
                value(frame, row, "cycles")
                    .or(value(frame, row, "busy"))
                    .unwrap_or(0.0)
            };
            let busiest = frame
                .layout
                .overlapping(row, Level::Type)
                .max_by(|a, b| work(a).total_cmp(&work(b)))?;
            return self.judge_one_type(
                frame,
                busiest,
                &format!(" on the {}", frame.layout.rows[busiest].label),
            );
        }
        self.judge_one_type(frame, row, "")
    }

    fn judge_one_type(&self, frame: &Frame, row: usize, place: &str) -> Option<Verdict> {
        let belongs = |missing| {
            !matches!(
                missing,
                Missing::Elsewhere | Missing::Unavailable | Missing::NotOnThisType
            )
        };
        let is_here = |rule: &&Rule| {
            frame
                .cell(row, &rule.metric)
                .is_some_and(|cell| cell.value.err().is_none_or(belongs))
        };
        let classes = self
            .class_rules()
            .filter(is_here)
            .map(|rule| Some((value(frame, row, &rule.metric)?, rule)));
        let mut candidates: Vec<_> = classes.collect::<Option<_>>()?;
        // A few classes picked with -M do not say which is the largest.
        if candidates.iter().map(|(share, _)| share).sum::<f64>() < 0.9 {
            let passing = |rule| Some((excess(rule, value(frame, row, &rule.metric)?)?, rule));
            candidates = self
                .rules
                .iter()
                .filter(|rule| rule.says.is_some())
                .filter_map(passing)
                .collect();
        }
        let Some((_, rule)) = candidates.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)) else {
            return self.all_clear(frame, row);
        };
        let opening = fill(rule.says.as_deref()?, frame, row)?;
        let explain = |clue: &Rule| {
            let culprit = self.worst(frame, row, clue)?;
            Some((
                format!(": {}", fill(clue.says.as_deref()?, frame, culprit)?),
                Some(culprit),
                clue.next.first().cloned(),
            ))
        };
        let (ending, culprit, next_view) = rule.clues.iter().find_map(explain).unwrap_or_default();
        Some(Verdict {
            sentence: clean(&format!("{opening}{place}{ending}.")),
            metric: rule.metric.to_string(),
            culprit,
            next_view: next_view
                .or_else(|| rule.next.first().cloned())
                .filter(|next| !is_in_view(frame, next)),
        })
    }

    /// Whoever opens a rule's own view has asked its question, and is told "no" too, unless one part says yes.
    fn all_clear(&self, frame: &Frame, row: usize) -> Option<Verdict> {
        let is_asked = |rule: &&Rule| {
            rule.otherwise.is_some()
                && rule
                    .next
                    .first()
                    .is_some_and(|view| is_in_view(frame, view))
        };
        let rule = self.rules.iter().find(is_asked)?;
        value(frame, row, &rule.metric)?;
        let has_culprit = rule
            .clues
            .iter()
            .any(|clue| self.worst(frame, row, clue).is_some());
        if has_culprit || frame.layout.rows[row].level != Level::Machine {
            return None;
        }
        let sentence = clean(&format!(
            "{}.",
            fill(rule.otherwise.as_deref()?, frame, row)?
        ));
        Some(Verdict {
            sentence,
            metric: rule.metric.to_string(),
            culprit: None,
            next_view: None,
        })
    }

    /// A row is idle if each of its CPUs is: one busy CPU in 256 is still worth a verdict.
    fn is_idle(&self, frame: &Frame, row: usize) -> bool {
        self.rules
            .iter()
            .filter(|rule| rule.says.is_none())
            .any(|rule| {
                let passes = |row| {
                    value(frame, row, &rule.metric).map(|value| excess(rule, value).is_some())
                };
                passes(row) == Some(true)
                    && frame
                        .layout
                        .overlapping(row, Level::Cpu)
                        .all(|cpu| passes(cpu) != Some(false))
            })
    }

    /// The row furthest past a clue's threshold, at the clue's level or the nearest above it that has the metric.
    fn worst(&self, frame: &Frame, row: usize, clue: &Rule) -> Option<usize> {
        let wanted = Level::ALL
            .into_iter()
            .find(|level| clue.at.as_deref().is_some_and(|at| same(at, level.name())));
        let own = frame.layout.rows[row].level;
        let valued = |level| {
            frame
                .layout
                .overlapping(row, level)
                .filter_map(|other| Some((value(frame, other, &clue.metric)?, other)))
                .collect::<Vec<_>>()
        };
        let finer = Level::ALL.into_iter().filter(|&level| {
            !level.is_finer_than(wanted.unwrap_or(Level::Cpu))
                && level.is_finer_than(own)
                && level != Level::Type
        });
        let itself = value(frame, row, &clue.metric).map(|value| vec![(value, row)]);
        let coarser = || own.coarser().map(valued).find(|rows| !rows.is_empty());
        let rows = finer
            .map(valued)
            .find(|rows| !rows.is_empty())
            .or(itself)
            .or_else(coarser)?;
        let passing = rows
            .into_iter()
            .filter_map(|(value, other)| Some((excess(clue, value)?, other)));
        passing
            .filter(|&(_, other)| !self.is_idle(frame, other))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, other)| other)
    }
}

/// Fills in a rule's text; `None` if a value that it names cannot be trusted.
fn fill(template: &str, frame: &Frame, row: usize) -> Option<String> {
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, (name, after))) = rest
        .split_once('{')
        .and_then(|(before, more)| Some((before, more.split_once('}')?)))
    {
        text.push_str(before);
        rest = after;
        if name == "row" {
            let row = &frame.layout.rows[row];
            let whole = if frame.plan().target.is_task() {
                "the program"
            } else {
                "the machine"
            };
            text.push_str(if row.level == Level::Machine {
                whole
            } else {
                &row.label
            });
            continue;
        }
        let metric = name.strip_prefix("rest ").unwrap_or(name);
        let value = value(frame, row, metric)
            .map(|value| if metric == name { value } else { 1.0 - value })?;
        match frame
            .plan()
            .columns
            .iter()
            .find(|column| same(&column.name, metric))?
            .measure
        {
            ValueUnit::Fraction => text.push_str(&format!("{:.0}%", 100.0 * value)),
            measure => human(value, measure, &mut text),
        }
    }
    Some(text + rest)
}
