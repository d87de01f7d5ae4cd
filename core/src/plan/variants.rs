//! Makes one metric or event into a column.
//!
//! The same name can mean other events on each core type of a hybrid. So a column has a variant for
//! each core type: a formula over resolved events, or the reason why that type cannot count it.

use itertools::Itertools;
use pmctop_catalog::definitions::{Metric, ValueUnit};
use pmctop_catalog::name::{excerpt, same, suggestion};
use pmctop_catalog::namespace::{Conditions, time_unit};
use pmctop_catalog::program::Program;
use pmctop_catalog::spec::{Form, Spec};
use pmctop_drivers::Obstacle;

use super::fallbacks::{Failure, FormulaChooser};
use super::wording::as_written;
use super::{Column, DURATION, Event, Kind, MachineCatalog, Resolver, Unresolved};
use crate::{Error, Result};

/// A column whose events have no counters yet.
pub(crate) struct WantedColumn {
    /// Without its bindings.
    pub column: Column,
    /// One for each core type.
    pub variants: Vec<Result<CoreTypeFormula, Obstacle>>,
}

/// How one core type computes a column.
#[derive(Clone)]
pub(crate) struct CoreTypeFormula {
    pub program: Program,
    /// One for each of the program's inputs.
    pub events: Vec<Event>,
    /// The events that the user put in one pair of braces with it, and which must share its group.
    pub companions: Vec<Event>,
}

/// Says whether an event can be counted.
pub(crate) type Check<'c> = &'c mut dyn FnMut(&Event) -> Result<(), Obstacle>;

impl MachineCatalog<'_> {
    pub(super) fn definition(&self, name: &str) -> Option<(&str, &Metric)> {
        self.resolvers
            .iter()
            .find_map(|resolver| resolver.names.metric(name))
    }

    /// Tells a metric's name from an event's. Only a name that is neither so far makes it load the installed tables.
    pub fn has_metric(&self, name: &str) -> Result<bool> {
        let is_event = |resolver: &Resolver| resolver.definition(name).is_some();
        if self.resolvers.iter().any(is_event) || name.contains(['/', ':']) {
            return Ok(self.definition(name).is_some());
        }
        let again = Self::new(self.catalog, self.machine, self.resolvers[0].kernel);
        Ok(again.with_tables_for([name])?.definition(name).is_some())
    }

    pub(super) fn metric(&self, wanted: &str, task: bool, check: Check) -> Result<WantedColumn> {
        let (name, metric) = self
            .definition(wanted)
            .ok_or_else(|| self.unknown_metric(wanted))?;
        let of_type = |core_type: usize| Some(self.resolvers[core_type].names.metric(name)?.1);
        self.column_of_metric(name, metric, &of_type, task, check)
    }

    /// `of_type` gives each core type's definition of the metric.
    pub(super) fn column_of_metric<'m>(
        &'m self,
        name: &str,
        metric: &'m Metric,
        of_type: &dyn Fn(usize) -> Option<&'m Metric>,
        task: bool,
        check: Check,
    ) -> Result<WantedColumn> {
        let mut variants = Vec::new();
        let mut chosen_formula = None;
        for resolver in &self.resolvers {
            let chooser = FormulaChooser::new(resolver, self.conditions(task), check);
            let outcome = match of_type(resolver.core_type) {
                Some(metric) => chooser.choose(name, &metric.formula),
                None => Err(Failure::lacks_event()),
            };
            match outcome {
                Ok((variant, formula)) => {
                    chosen_formula.get_or_insert(formula);
                    variants.push(Ok(variant));
                }
                Err(Failure::Unavailable(obstacle)) => variants.push(Err(obstacle)),
                Err(Failure::Invalid(why)) => {
                    return Err(Error::Usage(format!("in the metric `{name}`: {why}")));
                }
            }
        }
        let per_type = metric.per_type == Some(true) && !share_if_outside_cores(&mut variants);
        let column = Column {
            title: metric.title.clone().unwrap_or_else(|| name.to_owned()),
            about: metric.about.clone().unwrap_or_default(),
            formula: chosen_formula.unwrap_or(&metric.formula).to_owned(),
            measure: metric.unit.unwrap_or_default(),
            range: metric.valid_range(),
            per_type,
            needs_whole_core: metric.whole_core == Some(true) && self.machine.has_smt() && !task,
            higher_is_better: metric.higher_is_better.unwrap_or(false),
            ..column(name, Kind::Metric, &variants)
        };
        Ok(WantedColumn { column, variants })
    }

    pub(super) fn unknown_metric(&self, name: &str) -> Error {
        let resolver = &self.resolvers[0];
        let known = resolver
            .names
            .entries()
            .map(|entry| entry.name)
            .filter(|name| resolver.names.metric(name).is_some())
            .chain(resolver.names.groups().map(|(group, _)| group));
        Error::Usage(match resolver.definition(name) {
            Some(_) => format!("`{name}` is an event, not a metric; use -e {name}"),
            None => format!(
                "unknown metric `{}`{}\n{}",
                excerpt(name),
                suggestion(name, known),
                self.catalog.where_to_look("metrics")
            ),
        })
    }

    pub(super) fn event(&self, spec: &Spec, check: Check) -> Result<WantedColumn> {
        let name = spec.label.unwrap_or(spec.text);
        let outcomes: Vec<_> = self
            .resolvers
            .iter()
            .map(|resolver| resolver.resolve(spec))
            .collect();
        let no_type_knows_it = outcomes
            .iter()
            .all(|outcome| matches!(outcome, Err(Unresolved::Unknown(_))));
        let is_duration = matches!(spec.form, Form::Name(name) if same(name, DURATION));
        let mut variants = Vec::new();
        for (resolver, outcome) in self.resolvers.iter().zip(outcomes) {
            variants.push(match outcome {
                Ok(event) => match check(&event) {
                    Ok(()) => Ok(CoreTypeFormula::count(name, event)),
                    Err(why) => Err(as_written(why, &event, spec.text)),
                },
                Err(Unresolved::Unknown(_)) if is_duration => {
                    Ok(CoreTypeFormula::elapsed(resolver, "ns"))
                }
                Err(Unresolved::Unknown(word)) if is_time(spec, &word) => {
                    Ok(CoreTypeFormula::elapsed(resolver, &word))
                }
                Err(Unresolved::Unknown(word)) if no_type_knows_it => {
                    // The installed tables have more names to suggest.
                    let all =
                        Self::new(self.catalog, self.machine, resolver.kernel).with_tables()?;
                    return Err(Error::Usage(all.resolvers[0].unknown(&word)));
                }
                Err(Unresolved::Unknown(word)) => Err(Obstacle::without_fix(format!(
                    "this core type has no `{word}`"
                ))),
                Err(Unresolved::Absent(why)) => Err(Obstacle::without_fix(why)),
                Err(Unresolved::Invalid(why)) => return Err(Error::Usage(why)),
            });
        }
        let mut column = column(name, Kind::Event, &variants);
        if is_duration && no_type_knows_it {
            column.formula = DURATION.to_owned();
        }
        let mut events = variants.iter().flatten().flat_map(|own| &own.events);
        if events.any(|event| event.is_in_bytes) {
            column.measure = ValueUnit::Bytes;
        }
        if let Some(core_type) = self.core_type_named_in(spec) {
            column.is_of_one_type = true;
            column.unavailable = variants[core_type].as_ref().err().cloned();
        }
        Ok(WantedColumn { column, variants })
    }

    /// The core type of a hybrid whose unit the spec names.
    fn core_type_named_in(&self, spec: &Spec) -> Option<usize> {
        match &spec.form {
            Form::Fields { unit, .. } if self.machine.is_hybrid() => {
                let mut core_types = self.machine.core_types.iter();
                core_types.position(|core_type| same(&core_type.unit, unit))
            }
            _ => None,
        }
    }
}

impl CoreTypeFormula {
    /// The length of the interval, in the unit that `word` names.
    fn elapsed(resolver: &Resolver, word: &str) -> Self {
        let program = resolver.names.compile(word, Conditions::default());
        Self {
            program: program.unwrap_or_default(),
            events: Vec::new(),
            companions: Vec::new(),
        }
    }

    /// The plain count of one event.
    pub(super) fn count(name: &str, event: Event) -> Self {
        let program = Program::count(name);
        Self {
            program,
            events: vec![event],
            companions: Vec::new(),
        }
    }
}

/// Vendors list a hybrid's power and memory metrics under one core type, but no row of a type could show them.
/// So a formula that counts nothing on a core becomes that of every type. Says whether it did.
fn share_if_outside_cores(variants: &mut [Result<CoreTypeFormula, Obstacle>]) -> bool {
    let Ok(only) = variants.iter().flatten().exactly_one() else {
        return false;
    };
    if only.events.iter().any(|event| event.core_type.is_some()) {
        return false;
    }
    let shared = Ok(only.clone());
    variants.fill(shared);
    true
}

/// Whether a spec asks for the time, as `-e ms` does. `word` is the name that no event has.
fn is_time(spec: &Spec, word: &str) -> bool {
    matches!(spec.form, Form::Name(_)) && (same(word, "seconds") || time_unit(word).is_some())
}

/// Why no core type can count a column, if none can. A reason that comes with a fix is preferred,
/// and then that of the first type, which has the most metrics.
fn why_unavailable(variants: &[Result<CoreTypeFormula, Obstacle>]) -> Option<Obstacle> {
    if variants.iter().any(Result::is_ok) {
        return None;
    }
    let obstacles = variants.iter().filter_map(|variant| variant.as_ref().err());
    obstacles
        .rev()
        .max_by_key(|obstacle| obstacle.fix.is_some())
        .cloned()
}

/// The column of a plain count. A metric's column replaces the fields that its definition gives.
pub(super) fn column(
    name: &str,
    kind: Kind,
    variants: &[Result<CoreTypeFormula, Obstacle>],
) -> Column {
    let mut events = variants
        .iter()
        .flatten()
        .flat_map(|variant| &variant.events);
    let first = events.clone().next();
    Column {
        name: name.to_owned(),
        kind,
        title: name.to_owned(),
        about: String::new(),
        formula: first.map(Event::to_string).unwrap_or_default(),
        measure: first.map_or(ValueUnit::Ratio, |event| event.kind().measure),
        range: [0.0, f64::MAX],
        uncertain: events.any(|event| event.uncertain),
        per_type: false,
        needs_whole_core: false,
        higher_is_better: false,
        is_of_one_type: false,
        bindings: Vec::new(),
        unavailable: why_unavailable(variants),
        node: None,
    }
}
