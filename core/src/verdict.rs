//! One sentence on what limits a row, by the `verdicts` in the definitions.

mod blame;
mod leaders;
mod levels;
mod template;
mod waiting;

use std::fmt;

use itertools::Itertools;
use leaders::Leader;
use levels::Views;
use pmctop_catalog::definitions::{File, Verdict as Definition};
use pmctop_catalog::name::{Folded, excerpt, same, suggestion};
use template::{fill, metrics_in};
use waiting::Waiting;

use crate::derive::{Frame, Layout, Level};
use crate::output::text::clean;
use crate::plan::{MachineCatalog, Plan};
use crate::sample::Missing;

/// A value that was on the counters for less of the interval than this is too thin to judge by.
const MIN_COVERAGE: f32 = 0.1;

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// As in "Back-end bound, 61%: L3 3 has an L3 miss rate of 48%."
    pub sentence: String,
    /// The metric that it opens with.
    pub metric: String,
    /// The metrics whose values it gives.
    pub quoted: Vec<String>,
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

/// The rules of one machine, by their kind.
#[derive(Clone, Debug, Default)]
pub struct Verdicts {
    /// The top-down classes, which add up to a row's issue slots. The largest opens the sentence.
    classes: Vec<Opening>,
    /// Where there is no top-down, the one furthest past its threshold opens it.
    symptoms: Vec<Symptom>,
    /// Reasons to say nothing, such as an idle CPU.
    silencers: Vec<Test>,
    /// For the total of some tasks: the first that has something to say comes before all others.
    leaders: Vec<Leader>,
    waiting: Waiting,
}

/// A metric and the threshold that it may pass.
#[derive(Clone, Debug)]
struct Test {
    metric: String,
    threshold: Threshold,
}

#[derive(Clone, Copy, Debug)]
enum Threshold {
    Above(f64),
    Below(f64),
}

/// The first half of a sentence, and what may follow it.
#[derive(Clone, Debug)]
struct Opening {
    metric: String,
    says: Option<String>,
    next_view: Option<String>,
    /// Where to go from the view that `next_view` names, if no part says better.
    later_view: Option<String>,
    /// Where to go on from a view that the verdict would lead to.
    then_view: Option<String>,
    clues: Vec<Clue>,
    parts: Vec<Opening>,
    /// What tells how much work a core type did: the first of these that a frame has.
    work: Vec<String>,
}

#[derive(Clone, Debug)]
struct Symptom {
    test: Test,
    opening: Opening,
    otherwise: Option<String>,
}

/// The second half of a sentence, about the row that is furthest past a threshold.
#[derive(Clone, Debug)]
struct Clue {
    test: Test,
    at: Level,
    says: Option<String>,
    next_view: Option<String>,
}

impl Test {
    fn of(rule: &Definition) -> Option<Self> {
        let above = rule.above.map(Threshold::Above);
        Some(Self {
            metric: rule.metric.to_string(),
            threshold: above.or(rule.below.map(Threshold::Below))?,
        })
    }

    /// How many times over a value passes the threshold, if it does.
    fn excess(&self, value: f64) -> Option<f64> {
        let times = match self.threshold {
            Threshold::Above(least) => value / least.max(f64::MIN_POSITIVE),
            Threshold::Below(most) => most / value.max(f64::MIN_POSITIVE),
        };
        (times > 1.0).then_some(times)
    }

    fn excess_in(&self, frame: &Frame, row: usize) -> Option<f64> {
        self.excess(value(frame, row, &self.metric)?)
    }
}

impl Opening {
    fn of(rule: &Definition, views: &Views) -> Self {
        let clues = rule.clues.iter().filter_map(|clue| {
            Some(Clue {
                test: Test::of(clue)?,
                at: level_of(clue).unwrap_or(Level::Cpu),
                says: clue.says.clone(),
                next_view: views.after(clue, &clue.next).next(),
            })
        });
        let mut next = views.after(rule, &rule.next);
        Self {
            metric: rule.metric.to_string(),
            says: rule.says.clone(),
            next_view: next.next(),
            later_view: if views.may_be_tree() {
                next.next()
            } else {
                None
            },
            then_view: views.after(rule, &rule.then).next(),
            clues: clues.collect(),
            parts: rule
                .parts
                .iter()
                .map(|part| Self::of(part, views))
                .collect(),
            work: rule.work.clone(),
        }
    }
}

/// The level that a clue looks at, or the word in its `at` if that is no level.
fn level_of(clue: &Definition) -> Result<Level, &str> {
    match &clue.at {
        None => Ok(Level::Cpu),
        Some(word) => Level::named(word).ok_or(word),
    }
}

/// A warning for each clue whose `at` is no level. Such a file still loads, as it always has.
pub fn unknown_levels(files: &[File]) -> Vec<String> {
    let mut warnings = Vec::new();
    for file in files {
        for (name, rule) in file.definitions.verdicts.iter() {
            for word in rule.clues.iter().filter_map(|clue| level_of(clue).err()) {
                warnings.push(clean(&format!(
                    "{}: a clue of `{}` looks at CPUs, because its `at` names the unknown level `{}`{}",
                    file.path,
                    excerpt(name),
                    excerpt(word),
                    suggestion(word, Level::all().map(Level::name)),
                )));
            }
        }
    }
    warnings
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

/// The item with the highest score.
fn highest<T>(scored: impl IntoIterator<Item = (f64, T)>) -> Option<T> {
    let best = scored.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, item)| item)
}

fn rules<'a>(catalog: &'a MachineCatalog) -> impl Iterator<Item = &'a Definition> {
    let resolvers = catalog.resolvers.iter();
    let files = resolvers.flat_map(|resolver| resolver.names.files());
    let rules = files.flat_map(|file| file.definitions.verdicts.iter());
    // The strongest file comes first, so its rule replaces any other of that name.
    rules
        .unique_by(|(name, _)| Folded(name))
        .map(|(_, rule)| rule)
}

impl Verdicts {
    pub fn new(catalog: &MachineCatalog) -> Self {
        Self::with_views(catalog, &Views::new(catalog, None))
    }

    /// For the frames of just one plan, which is quicker to prepare.
    pub fn for_plan(catalog: &MachineCatalog, plan: &Plan) -> Self {
        Self::with_views(catalog, &Views::new(catalog, Some(plan)))
    }

    fn with_views(catalog: &MachineCatalog, views: &Views) -> Self {
        let mut verdicts = Self {
            waiting: Waiting::new(catalog),
            ..Self::default()
        };
        for rule in rules(catalog).filter(|rule| !rule.waiting) {
            if let Some(leader) = Leader::of(rule) {
                verdicts.leaders.push(leader);
                continue;
            }
            match Test::of(rule) {
                None => verdicts.classes.push(Opening::of(rule, views)),
                Some(test) if rule.says.is_none() => verdicts.silencers.push(test),
                Some(test) => verdicts.symptoms.push(Symptom {
                    test,
                    opening: Opening::of(rule, views),
                    otherwise: rule.otherwise.clone(),
                }),
            }
        }
        verdicts
    }

    /// `None` where there is nothing to say, or nothing that can be trusted.
    pub fn judge(&self, frame: &Frame, row: usize) -> Option<Verdict> {
        self.judge_with_count(frame, row, None)
    }

    /// The same. Where no rule has anything to say, a profile still tells which code has the most of
    /// the count in this column, or with none, of the time.
    pub fn judge_with_count(
        &self,
        frame: &Frame,
        row: usize,
        column: Option<usize>,
    ) -> Option<Verdict> {
        if let Some(verdict) = self.waiting.judge(frame, row) {
            return Some(verdict);
        }
        if self.is_idle(frame, row) {
            return None;
        }
        if frame.plan().is_tree() {
            return self.judge_tree(frame, row);
        }
        self.judge_by_rules(frame, row)
            .or_else(|| blame::alone(frame, row, column))
    }

    fn judge_by_rules(&self, frame: &Frame, row: usize) -> Option<Verdict> {
        if row == Layout::TOTAL
            && let Some(verdict) = self.leader(frame)
        {
            return Some(verdict);
        }
        let mixes_types = |class: &Opening| {
            let rules = std::iter::once(class).chain(&class.parts);
            let mut cells = rules.filter_map(|rule| frame.cell(row, &rule.metric));
            cells.any(|cell| cell.value == Err(Missing::MixedTypes))
        };
        if !self.classes.iter().any(mixes_types) {
            return self.judge_one_type(frame, row, "");
        }
        let measures: Vec<_> = self.classes.iter().flat_map(|class| &class.work).collect();
        let busiest = frame.busiest_type(row, &measures)?;
        let place = format!(" on the {}", frame.layout.core_type_label(busiest)?);
        self.judge_one_type(frame, busiest, &place)
    }

    /// The sentence on the task that has the most, in a view that has such a rule.
    pub fn leader(&self, frame: &Frame) -> Option<Verdict> {
        self.leaders.iter().find_map(|leader| leader.judge(frame))
    }

    fn judge_one_type(&self, frame: &Frame, row: usize, place: &str) -> Option<Verdict> {
        let shares = self.class_shares(frame, row)?;
        // A few classes picked with -M do not say which is the largest.
        let opening = if shares.iter().map(|(share, _)| share).sum::<f64>() >= 0.9 {
            highest(shares)
        } else {
            highest(self.symptoms.iter().filter_map(|symptom| {
                Some((symptom.test.excess_in(frame, row)?, &symptom.opening))
            }))
        };
        let Some(opening) = opening else {
            return self.all_clear(frame, row);
        };
        let says = opening.says.as_deref()?;
        let mut sentence = fill(says, frame, row)? + place;
        let mut quoted = metrics_in(says);
        let mut culprit = None;
        let mut next_view = opening.next_view.as_ref();
        let mut clues = &opening.clues[..];
        if let Some((code, ending)) = blame::ending(frame, row, clues) {
            sentence = format!("{sentence}: {ending}");
            culprit = Some(code);
            clues = &[];
        }
        for clue in clues {
            if let Some(worst) = self.worst(frame, row, clue)
                && let Some(says) = &clue.says
                && let Some(ending) = fill(says, frame, worst)
            {
                sentence = format!("{sentence}: {ending}");
                culprit = Some(worst);
                quoted.extend(metrics_in(says));
                next_view = clue.next_view.as_ref().or(next_view);
                break;
            }
        }
        Some(Verdict {
            sentence: clean(&(sentence + ".")),
            metric: opening.metric.clone(),
            quoted,
            culprit,
            next_view: next_view
                .into_iter()
                .chain(&opening.then_view)
                .find(|next| !is_in_view(frame, next))
                .cloned(),
        })
    }

    /// Whoever opens a symptom's own view has asked its question, and is told "no" too, unless one part says yes.
    fn all_clear(&self, frame: &Frame, row: usize) -> Option<Verdict> {
        let symptom = self.symptoms.iter().find(|symptom| {
            let view = symptom.opening.next_view.as_ref();
            symptom.otherwise.is_some() && view.is_some_and(|view| is_in_view(frame, view))
        })?;
        value(frame, row, &symptom.test.metric)?;
        let mut clues = symptom.opening.clues.iter();
        if row != Layout::TOTAL || clues.any(|clue| self.worst(frame, row, clue).is_some()) {
            return None;
        }
        let says = symptom.otherwise.as_deref()?;
        let sentence = fill(says, frame, row)?;
        Some(Verdict {
            sentence: clean(&(sentence + ".")),
            metric: symptom.test.metric.clone(),
            quoted: metrics_in(says),
            culprit: None,
            next_view: None,
        })
    }

    /// A row is idle if each of its CPUs is: one busy CPU in 256 is still worth a verdict.
    fn is_idle(&self, frame: &Frame, row: usize) -> bool {
        self.silencers.iter().any(|test| {
            let is_at_work = |cpu| {
                value(frame, cpu, &test.metric).is_some_and(|value| test.excess(value).is_none())
            };
            test.excess_in(frame, row).is_some()
                && !frame.layout.overlapping(row, Level::Cpu).any(is_at_work)
        })
    }

    /// The row furthest past a clue's threshold, at the clue's level or the nearest above it that has the metric.
    fn worst(&self, frame: &Frame, row: usize, clue: &Clue) -> Option<usize> {
        if clue.at.detail().is_some() {
            return None;
        }
        let own = frame.layout.rows[row].level;
        // Tasks have no rows for CPUs or caches, so among several the worst task is named instead.
        let of_tasks = frame.plan().target.task_kind().map(Level::of_tasks);
        let of_tasks = of_tasks
            .filter(|&level| clue.at != Level::Machine && frame.layout.rows_at(level).len() > 1);
        let finer = Level::all().filter(|&level| {
            (!level.is_finer_than(clue.at) || Some(level) == of_tasks)
                && level.is_finer_than(own)
                && !matches!(level, Level::Type | Level::TaskType)
        });
        for level in finer.chain([own]).chain(own.coarser()) {
            let mut rows: Vec<_> = if level == own {
                vec![row]
            } else {
                frame.layout.overlapping(row, level).collect()
            };
            rows.retain(|&other| value(frame, other, &clue.test.metric).is_some());
            if !rows.is_empty() {
                let passing = rows
                    .into_iter()
                    .filter_map(|other| Some((clue.test.excess_in(frame, other)?, other)));
                return highest(passing.filter(|&(_, other)| !self.is_idle(frame, other)));
            }
        }
        None
    }
}
