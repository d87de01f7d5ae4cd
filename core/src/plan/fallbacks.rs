//! Makes a metric a formula over events that the host can count, using `fallbacks` where it must.
//!
//! A fallback is another formula for the same quantity, so each name is decided on its own. It keeps
//! its own definition if that can be counted, and otherwise takes its first fallback that can.

use std::collections::HashMap;

use pmctop_catalog::name::Folded;
use pmctop_catalog::namespace::Conditions;
use pmctop_catalog::program::{Meaning, Program};
use pmctop_drivers::Obstacle;

use super::variants::{Check, CoreTypeFormula};
use super::wording::{LACKS_EVENT, without_encoding};
use super::{Event, Resolver, Unresolved};

/// The longest chain of fallbacks that need other fallbacks.
const MAX_CHAIN: usize = 16;

/// Why a formula gave no events.
pub(super) enum Failure {
    /// The CPU, the kernel or the source cannot count one of them.
    Unavailable(Obstacle),
    /// A definition is wrong.
    Invalid(String),
}

impl Failure {
    pub(super) fn lacks_event() -> Self {
        Self::Unavailable(Obstacle::without_fix(LACKS_EVENT))
    }
}

/// Works out one metric on one core type.
pub(super) struct FormulaChooser<'a, 'c> {
    resolver: &'a Resolver<'a>,
    conditions: Conditions,
    check: Check<'c>,
    /// The names that have been decided, each with the fallback that it takes, if any.
    decided: HashMap<String, Option<&'a str>>,
    /// The user loaded the metric, and so can make use of the names and encodings in it.
    is_users: bool,
}

impl<'a, 'c> FormulaChooser<'a, 'c> {
    pub(super) fn new(
        resolver: &'a Resolver<'a>,
        conditions: Conditions,
        check: Check<'c>,
    ) -> Self {
        Self {
            resolver,
            conditions,
            check,
            decided: HashMap::new(),
            is_users: false,
        }
    }

    /// The metric over events that can be counted, and the text of the formula that was chosen.
    /// If no fallback helps, the failure is that of the metric's own formula.
    pub(super) fn choose(
        mut self,
        name: &str,
        formula: &'a str,
    ) -> Result<(CoreTypeFormula, &'a str), Failure> {
        let entry = self.resolver.names.get(name);
        self.is_users = entry.is_some_and(|entry| !entry.file.built_in);
        let obstacle = match self.attempt(formula) {
            Ok(found) => return Ok((found, formula)),
            Err(Failure::Unavailable(obstacle)) => obstacle,
            Err(invalid) => return Err(invalid),
        };
        self.decide(name, 0);
        let formula = self.fallback_taken(name).unwrap_or(formula);
        match self.attempt(formula) {
            Ok(found) => Ok((found, formula)),
            Err(_) => Err(Failure::Unavailable(obstacle)),
        }
    }

    /// Decides between a name's own definition and its fallbacks.
    fn decide(&mut self, name: &str, depth: usize) {
        let key = Folded(name).to_string();
        if depth > MAX_CHAIN || self.decided.contains_key(&key) {
            return;
        }
        self.decided.insert(key.clone(), None);
        let names = &self.resolver.names;
        let own_works = match names.formula_of(name) {
            Some(formula) => self.can_count(formula, depth),
            None => self.countable_event(name).is_ok(),
        };
        if own_works {
            return;
        }
        for fallback in names.fallbacks(name) {
            if self.can_count(fallback, depth) {
                self.decided.insert(key, Some(fallback));
                return;
            }
        }
    }

    /// Whether a formula can be counted, once the names in it are decided.
    fn can_count(&mut self, formula: &str, depth: usize) -> bool {
        let names = &self.resolver.names;
        // Compiled as inputs, the names that have fallbacks show up without those in branches not taken.
        let as_input = |name: &str| {
            if names.fallbacks(name).is_empty() {
                names.meaning(name, self.conditions)
            } else {
                Meaning::Input
            }
        };
        let Ok(outline) = Program::compile(formula, &as_input) else {
            return false;
        };
        for name in &outline.inputs {
            self.decide(name, depth + 1);
        }
        self.attempt(formula).is_ok()
    }

    fn fallback_taken(&self, name: &str) -> Option<&'a str> {
        if self.decided.is_empty() {
            return None;
        }
        *self.decided.get(&Folded(name).to_string())?
    }

    /// Compiles a formula with the decisions made so far, and checks each of its events.
    fn attempt(&mut self, formula: &str) -> Result<CoreTypeFormula, Failure> {
        let meaning = |name: &str| match self.fallback_taken(name) {
            Some(fallback) => Meaning::Formula(fallback),
            None => self.resolver.names.meaning(name, self.conditions),
        };
        // With no fallback taken, the terms are those that every other formula has.
        let compiled = if self.decided.values().all(Option::is_none) {
            self.resolver.names.compile(formula, self.conditions)
        } else {
            Program::compile(formula, &meaning)
        };
        let program = compiled.map_err(|error| Failure::Invalid(error.to_string()))?;
        // All names are resolved first: that the CPU lacks one matters more than what keeps another from counting.
        let events = program.inputs.iter().map(|name| self.event(name));
        let events = events.collect::<Result<Vec<_>, _>>()?;
        for event in &events {
            self.check_event(event)?;
        }
        Ok(CoreTypeFormula {
            program,
            events,
            companions: Vec::new(),
        })
    }

    fn countable_event(&mut self, name: &str) -> Result<(), Failure> {
        let event = self.event(name)?;
        self.check_event(&event)
    }

    fn check_event(&mut self, event: &Event) -> Result<(), Failure> {
        match (self.check)(event) {
            Ok(()) => Ok(()),
            Err(obstacle) if self.is_users => Err(Failure::Unavailable(obstacle)),
            Err(obstacle) => Err(Failure::Unavailable(without_encoding(obstacle, event))),
        }
    }

    fn event(&self, name: &str) -> Result<Event, Failure> {
        self.resolver.resolve_name(name).map_err(|why| match why {
            Unresolved::Unknown(name) if self.is_users => {
                let cause = format!("this CPU has no event for `{name}`");
                Failure::Unavailable(Obstacle::without_fix(cause))
            }
            Unresolved::Unknown(_) => Failure::lacks_event(),
            Unresolved::Absent(why) => Failure::Unavailable(Obstacle::without_fix(why)),
            Unresolved::Invalid(why) => Failure::Invalid(why),
        })
    }
}
