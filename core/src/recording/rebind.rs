//! New metrics over the events of a recording.
//!
//! Names are looked up in the user's files, then in the recording, then among the built-in definitions.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use pmctop_catalog::definitions::{self, File, Metric, View};
use pmctop_catalog::formula::{MAX_LENGTH, Operator};
use pmctop_catalog::name::{Folded, same};
use pmctop_catalog::namespace::{Conditions, RESERVED};
use pmctop_catalog::program::{Load, Program, Step, Term};
use pmctop_catalog::yaml::{Short, Text};

use super::format::step_word;
use crate::Result;
use crate::catalog::Catalog;
use crate::plan::{Column, Event, Kind, MachineCatalog, Plan, Resolver, Selection};

/// This release's definitions for the machine that a plan was made on.
pub fn built_in_catalog(plan: &Plan) -> Catalog {
    Catalog::for_family(&plan.family).unwrap_or_else(|_| Catalog::for_cpu(&plan.machine.identity))
}

/// The plan with other columns over the same groups, so that its samples serve both.
///
/// With nothing selected, they are the recorded ones as the files in `load` define them.
pub fn rebind(plan: &Plan, selection: &Selection, load: &[PathBuf]) -> Result<Plan> {
    let mut catalog = built_in_catalog(plan);
    let built_in = MachineCatalog::new(&catalog, &plan.machine, None);
    let conditions = built_in.conditions(plan.target.is_task());
    let recorded: Vec<_> = built_in
        .resolvers
        .iter()
        .map(|resolver| differences(plan, resolver, conditions))
        .collect();
    catalog.files.extend(recorded);
    catalog.load(load)?;
    let mut definitions = MachineCatalog::new(&catalog, &plan.machine, None)
        .with_tables_for(selection.metric_names())?;
    for resolver in &mut definitions.resolvers {
        let inputs = inputs(plan, resolver.core_type).map(|(column, name, event)| {
            (
                if column.kind == Kind::Event {
                    column.name.clone()
                } else {
                    recorded_spec(name)
                },
                event.clone(),
            )
        });
        resolver.recorded = inputs.collect();
    }
    if *selection != Selection::default() {
        let rebound = definitions.over_recorded(plan, selection.clone())?;
        return Ok(with_recorded_tree(rebound, plan));
    }
    let names = |kind| {
        shown(plan, kind)
            .map(|column| column.name.clone())
            .collect()
    };
    let selection = Selection {
        view: None,
        metrics: names(Kind::Metric),
        events: names(Kind::Event),
        ..Selection::default()
    };
    let rebound = Plan {
        view: plan.view.clone(),
        ..definitions.over_recorded(plan, selection)?
    };
    Ok(with_recorded_tree(rebound, plan))
}

/// A recorded view is rebound as a flat list. If it was a tree, this puts its nodes back in their places.
fn with_recorded_tree(mut rebound: Plan, recorded: &Plan) -> Plan {
    if rebound.view_name() != recorded.view_name() {
        return rebound;
    }
    let mut columns = Vec::new();
    for old in recorded.columns.iter().filter(|old| old.node.is_some()) {
        let found = rebound.columns.iter().position(|new| new.is_same_as(old));
        let new = found.map(|index| rebound.columns.remove(index));
        columns.push(match new {
            Some(new) if old.is_shown() => Column {
                node: old.node.clone(),
                ..new
            },
            _ => old.clone(),
        });
    }
    rebound.columns.splice(..0, columns);
    rebound
}

fn shown(plan: &Plan, kind: Kind) -> impl Iterator<Item = &Column> {
    plan.columns
        .iter()
        .filter(move |column| column.kind == kind && column.is_shown())
}

/// Each event that a column uses on a core type, with the name that it has there.
fn inputs(plan: &Plan, core_type: usize) -> impl Iterator<Item = (&Column, &String, &Event)> {
    plan.columns.iter().flat_map(move |column| {
        let named = column.bindings[core_type]
            .iter()
            .flat_map(|b| b.program.inputs.iter().zip(&b.inputs));
        named.map(move |(name, &id)| (column, name, &plan.member(id).event))
    })
}

fn recorded_spec(name: &str) -> String {
    format!("recorded.{name}")
}

fn text(text: &str) -> Text {
    Text::at(text.to_owned(), 0)
}

/// The definitions that the recording was made with, where they are not the built-in ones.
fn differences(plan: &Plan, built_in: &Resolver, conditions: Conditions) -> File {
    let (mut found, core_type) = (definitions::DefinitionFile::default(), built_in.core_type);
    if plan.machine.is_hybrid()
        && let Some((name, _)) = built_in.hardware.core(built_in.type_name())
    {
        found
            .families
            .push(text(&format!("{}/{name}", built_in.hardware.name)));
    }
    for (column, name, event) in inputs(plan, core_type) {
        let spec = match (column.kind, built_in.resolve_name(name)) {
            (Kind::Event, Err(_)) if built_in.names.get(name).is_none() => text(name),
            (Kind::Metric, known)
                if !known
                    .as_ref()
                    .is_ok_and(|known| known.counts_same_as(event)) =>
            {
                text(&recorded_spec(name))
            }
            _ => continue,
        };

        found.events.0.push((text(name), Short::new(spec.into())));
    }

    let mut terms = RecordedTerms::default();
    for column in shown(plan, Kind::Metric) {
        let Some(binding) = &column.bindings[core_type] else {
            continue;
        };
        let known = built_in
            .names
            .metric(&column.name)
            .map(|(_, metric)| &metric.formula);
        let is_same = |formula: &&Text| {
            built_in.names.compile(formula, conditions).as_ref() == Ok(&binding.program)
        };
        let formula = if let Some(formula) = known.filter(is_same) {
            formula.clone()
        } else if let Some(formula) = binding.program.text()
            && terms.add_those_of(&binding.program)
        {
            text(formula)
        } else {
            // A formula too long to write out gives an error when it is used, never the built-in one's value.
            text(&infix(&binding.program).unwrap_or_default())
        };
        let metric = Metric {
            formula,
            title: Some(column.title.clone()),
            unit: Some(column.measure),
            range: Some(column.range),
            about: Some(column.about.clone()),
            per_type: Some(column.per_type),
            whole_core: Some(column.needs_whole_core),
            higher_is_better: Some(column.higher_is_better),
            ..Metric::default()
        };
        found
            .metrics
            .0
            .push((text(&column.name), Short::new(metric)));
    }
    terms.define(&mut found, built_in, conditions);
    if let Some(view) = &plan.view {
        let metrics = shown(plan, Kind::Metric)
            .map(|column| text(&column.name))
            .collect();
        found.views.0.push((
            text(&view.name),
            View {
                metrics,
                title: Some(view.title.clone()),
                ..View::default()
            },
        ));
    }
    File {
        path: "the recording".to_owned(),
        definitions: found,
        ..File::default()
    }
}

/// What the names in the recorded formulas meant.
#[derive(Default)]
struct RecordedTerms<'a> {
    meanings: BTreeMap<String, &'a Term>,
    seen: HashSet<*const Program>,
}

impl<'a> RecordedTerms<'a> {
    /// Fails, and adds none, if a name has had another meaning in an earlier formula.
    fn add_those_of(&mut self, program: &'a Program) -> bool {
        let mut new_meanings = BTreeMap::new();
        let mut seen = HashSet::new();
        let mut pending: Vec<_> = program.terms().iter().collect();
        while let Some(term) = pending.pop() {
            let name = Folded(&term.name).to_string();
            let earlier = self.meanings.get(&name).or(new_meanings.get(&name));
            if earlier.is_some_and(|earlier| earlier.program.text() != term.program.text()) {
                return false;
            }
            new_meanings.insert(name, term);
            let address = Arc::as_ptr(&term.program);
            if !self.seen.contains(&address) && seen.insert(address) {
                pending.extend(term.program.terms());
            }
        }
        self.meanings.extend(new_meanings);
        self.seen.extend(seen);
        true
    }

    /// Adds to `file` those that it lacks, and that the built-in definitions have otherwise.
    fn define(
        self,
        file: &mut definitions::DefinitionFile,
        built_in: &Resolver,
        conditions: Conditions,
    ) {
        for term in self.meanings.into_values() {
            let name = &term.name;
            let is_defined = RESERVED.iter().any(|reserved| same(reserved, name))
                || file.metrics.0.iter().any(|(known, _)| same(known, name))
                || built_in.names.compile(name, conditions).as_ref() == Ok(&*term.program);
            if is_defined {
                continue;
            }
            let formula = text(term.program.text().unwrap_or_default());
            if built_in.names.metric(name).is_some() {
                file.metrics
                    .0
                    .push((text(name), Short::new(formula.into())));
            } else {
                file.terms.0.push((text(name), formula));
            }
        }
    }
}

/// A formula that compiles to this program, for a recording that has its steps and not its text.
fn infix(program: &Program) -> Option<String> {
    const TIGHTEST: u8 = u8::MAX;
    // Each part, and how tightly it holds together.
    let mut stack: Vec<(String, u8)> = Vec::new();
    let within = |(part, power): (String, u8), least| {
        if power < least {
            format!("({part})")
        } else {
            part
        }
    };
    for step in &program.written_out() {
        let word = step_word(step);
        let part = match *step {
            Step::Load(Load::Count(input)) => (program.inputs.get(input)?.clone(), TIGHTEST),
            Step::Load(Load::Time(input)) => {
                (format!("time({})", program.inputs.get(input)?), TIGHTEST)
            }
            Step::Term(_) => return None,
            Step::Number(_) | Step::Load(Load::Seconds) => (word, TIGHTEST),
            Step::Select | Step::Apply(Operator::Min | Operator::Max) => {
                let first = stack
                    .len()
                    .checked_sub(if *step == Step::Select { 3 } else { 2 })?;
                let parts: Vec<_> = stack.drain(first..).map(|(part, _)| part).collect();
                (format!("{word}({})", parts.join(", ")), TIGHTEST)
            }
            Step::Apply(operator) => {
                let power = operator.binding_power()?;
                let right = within(stack.pop()?, power + 1);
                (
                    format!("{} {word} {right}", within(stack.pop()?, power)),
                    power,
                )
            }
        };
        stack.push(Some(part).filter(|(part, _)| part.len() <= MAX_LENGTH)?);
    }
    stack.pop().map(|(formula, _)| formula)
}

#[cfg(test)]
mod tests {
    use pmctop_catalog::program::Meaning;

    use super::*;

    #[test]
    fn a_program_is_written_back_as_its_formula() {
        for formula in [
            "a - (b - c) - a / (b * c)",
            "(a + b) * -2.5 / time(c) / seconds",
            "if(a + 1.0 >= b, min(a, b), max(a, 1e-9)) * (a != b)",
        ] {
            assert_eq!(
                infix(&Program::compile(formula, &|_| Meaning::Input).unwrap()).unwrap(),
                formula
            );
        }
    }
}
