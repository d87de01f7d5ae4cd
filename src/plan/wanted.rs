//! Turns a request into columns: formulas over events, for each core type.

use std::sync::Arc;

use pmctop_catalog::definitions::{Measure, Metric, View};
use pmctop_catalog::name::{excerpt, same, suggestion};
use pmctop_catalog::namespace::{Conditions, time_unit};
use pmctop_catalog::program::{Load, Program, Step};
use pmctop_catalog::spec::{self, Form, Spec};
use pmctop_drivers::Obstacle;
use pmctop_drivers::kernel_units::KernelUnits;

use super::{Column, Event, Kind, Request, Resolver, Selection, Unresolved, ViewName};
use crate::catalog::Catalog;
use crate::machine::Machine;
use crate::{Error, Result};

/// A catalog's names, as they are on each core type of one machine.
pub struct Definitions<'a> {
    pub catalog: &'a Catalog,
    pub machine: &'a Arc<Machine>,
    /// One for each core type.
    pub resolvers: Vec<Resolver<'a>>,
}

/// A view that the CPU can serve by our tables, with the metrics that it then has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OfferedView {
    pub name: String,
    pub title: String,
    pub about: String,
    pub metrics: Vec<String>,
}

#[derive(Default)]
pub struct Wanted {
    pub view: Option<ViewName>,
    pub columns: Vec<WantedColumn>,
    pub notes: Vec<String>,
}

pub struct WantedColumn {
    /// Without its bindings.
    pub column: Column,
    /// One for each core type.
    pub variants: Vec<Result<Variant, Obstacle>>,
}

#[derive(Clone)]
pub struct Variant {
    pub program: Program,
    /// One for each of the program's inputs.
    pub events: Vec<Event>,
    /// The events that share its braces.
    pub companions: Vec<Event>,
}

impl Wanted {
    /// The sets of events that should count together, and whether the user insists.
    pub fn sets(&self) -> impl Iterator<Item = (Vec<&Event>, bool)> {
        let variants = self.columns.iter().flat_map(|column| column.variants.iter().flatten());
        variants.map(|v| (v.events.iter().chain(&v.companions).collect(), !v.companions.is_empty()))
    }

    fn has(&self, name: &str, is_metric: bool) -> bool {
        self.columns
            .iter()
            .any(|c| same(&c.column.name, name) && (c.column.kind == Kind::Metric) == is_metric)
    }
}

/// Says whether an event can be counted.
type Check<'c> = &'c mut dyn FnMut(&Event) -> Result<(), Obstacle>;

impl<'a> Definitions<'a> {
    pub fn new(catalog: &'a Catalog, machine: &'a Arc<Machine>, kernel: Option<&'a KernelUnits>) -> Self {
        let core_types = &machine.core_types[..];
        let resolver = |core_type: usize| {
            let names = catalog.names(&core_types[core_type].name);
            Resolver {
                hardware: &catalog.hardware,
                names,
                kernel,
                core_types,
                core_type,
                has_smt: machine.has_smt(),
                recorded: Vec::new(),
            }
        };
        Self { catalog, machine, resolvers: (0..core_types.len()).map(resolver).collect() }
    }

    /// The wanted views, each with the metrics that any core type gives it.
    fn views(&self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<(&'a str, View)> {
        let mut views: Vec<(&str, View)> = Vec::new();
        let all = self.resolvers.iter().flat_map(|resolver| resolver.names.views());
        for (name, view) in all.filter(|(name, _)| is_wanted(name)) {
            match views.iter_mut().find(|(known, _)| same(known, name)) {
                Some((_, known)) => known.metrics.extend(view.metrics.iter().cloned()),
                None => views.push((name, view.clone())),
            }
        }
        views
    }

    /// The names of all metrics that the CPU can serve by our tables.
    pub fn offered_metrics(&self) -> Vec<Column> {
        let mut names: Vec<&str> = Vec::new();
        for entry in self.resolvers.iter().flat_map(|resolver| resolver.names.entries()) {
            if !names.iter().any(|name| same(name, entry.name)) {
                names.push(entry.name);
            }
        }
        let columns =
            names.into_iter().filter_map(|name| self.metric(name, false, &mut |e| self.in_tables(e)).ok());
        columns.map(|wanted| wanted.column).filter(|column| column.unavailable.is_none()).collect()
    }

    /// The views that the CPU can serve by our tables, `overview` first.
    pub fn offered_views(&self) -> Vec<OfferedView> {
        let offer = |(name, view): (&str, View)| {
            let wanted = self.view(name, &view, false, &mut |event| self.in_tables(event)).ok()?;
            let metrics = wanted.columns.into_iter().map(|wanted| wanted.column.name).collect();
            let ViewName { name, title } = wanted.view?;
            Some(OfferedView { name, title, about: view.about.unwrap_or_default(), metrics })
        };
        let mut views: Vec<_> = self.views(&|_| true).into_iter().filter_map(offer).collect();
        views.sort_by_key(|view| view.name != "overview");
        views
    }

    pub fn offers_view(&self, name: &str) -> bool {
        self.named_view(name, false, &mut |event| self.in_tables(event)).is_ok()
    }

    /// What formulas may ask about the measurement.
    pub fn conditions(&self, task: bool) -> Conditions {
        Conditions { smt: self.machine.has_smt(), task, cache_line: self.machine.cache_line }
    }

    pub fn in_tables(&self, event: &Event) -> Result<(), Obstacle> {
        let known = self.resolvers[event.core_type.unwrap_or(0)].is_in_tables(event);
        if known { Ok(()) } else { Err(Obstacle::without_fix(format!("this CPU has no {event}"))) }
    }

    pub(super) fn wanted(&self, request: &Request, check: Check) -> Result<Wanted> {
        let (selection, task) = (&request.selection, request.target.is_task());
        let mut wanted = match &selection.view {
            Some(name) => self.named_view(name, task, check)?,
            None if *selection == Selection::default() => self.default_view(task, check)?,
            None => Wanted::default(),
        };
        for name in selection.metrics.iter().flat_map(|list| list.split(',')).map(str::trim) {
            if !wanted.has(name, true) {
                wanted.columns.push(self.metric(name, task, check)?);
            }
        }
        for list in &selection.events {
            let sets = spec::parse_list(list)
                .map_err(|mistake| Error::Usage(format!("in `{}`: {mistake}", excerpt(list))))?;
            for set in sets {
                self.add_events(&mut wanted, &set, check)?;
            }
        }
        explain_unavailable(&mut wanted)?;
        add_inputs(&mut wanted, self.resolvers.len());
        Ok(wanted)
    }

    fn default_view(&self, task: bool, check: Check) -> Result<Wanted> {
        match self.named_view("overview", task, check) {
            Err(Error::Unavailable(obstacle)) => {
                let mut wanted = self.named_view("system", task, check)?;
                wanted.notes.push(format!("no hardware counters: {obstacle}"));
                // The same cause need not be told twice.
                wanted.columns.retain(|wanted| wanted.column.unavailable.as_ref() != Some(&obstacle));
                Ok(wanted)
            }
            other => other,
        }
    }

    fn named_view(&self, wanted: &str, task: bool, check: Check) -> Result<Wanted> {
        let (name, view) = self.views(&|name| same(name, wanted)).pop().ok_or_else(|| {
            let near = suggestion(wanted, self.views(&|_| true).into_iter().map(|(name, _)| name));
            Error::Usage(format!("unknown view `{}`{near} (`pmctop list views` shows all)", excerpt(wanted)))
        })?;
        self.view(name, &view, task, check)
    }

    fn view(&self, name: &str, view: &View, task: bool, check: Check) -> Result<Wanted> {
        let title = view.title.clone().unwrap_or_else(|| name.to_owned());
        let mut wanted =
            Wanted { view: Some(ViewName { name: name.to_owned(), title }), ..Wanted::default() };
        for metric in view.metrics.iter().filter(|metric| self.definition(metric).is_some()) {
            if !wanted.has(metric, true) {
                wanted.columns.push(self.metric(metric, task, check)?);
            }
        }
        let is_needed = |column: &&Column| {
            view.needs.is_empty() || view.needs.iter().any(|need| same(need, &column.name))
        };
        let needed = wanted.columns.iter().map(|wanted| &wanted.column).filter(is_needed);
        if let Some(obstacles) = needed.map(|column| column.unavailable.as_ref()).collect::<Option<Vec<_>>>()
        {
            let best = obstacles.iter().find(|obstacle| obstacle.fix.is_some()).or(obstacles.first());
            let unserved = Obstacle::without_fix(format!("this CPU cannot serve the view `{name}`"));
            return Err(best.map_or(unserved, |&obstacle| obstacle.clone()).into());
        }
        // What the hardware lacks is dropped; what something stands in the way of stays, to say so.
        wanted.columns.retain(|wanted| {
            wanted.column.unavailable.as_ref().is_none_or(|obstacle| obstacle.fix.is_some())
        });
        Ok(wanted)
    }

    fn definition(&self, name: &str) -> Option<(&str, &Metric)> {
        self.resolvers.iter().find_map(|resolver| resolver.names.metric(name))
    }

    fn metric(&self, wanted: &str, task: bool, check: Check) -> Result<WantedColumn> {
        let (name, metric) = self.definition(wanted).ok_or_else(|| self.unknown_metric(wanted))?;
        let conditions = self.conditions(task);
        let mut variants = Vec::new();
        for resolver in &self.resolvers {
            let lacks = |what: &str| Obstacle::without_fix(format!("this CPU has no event for `{what}`"));
            let Some((_, metric)) = resolver.names.metric(name) else {
                variants.push(Err(lacks(name)));
                continue;
            };
            let in_metric =
                |error: &dyn std::fmt::Display| Error::Usage(format!("in the metric `{name}`: {error}"));
            let program =
                resolver.names.compile(&metric.formula, conditions).map_err(|error| in_metric(&error))?;
            variants.push(match program.inputs.iter().map(|input| resolver.resolve_name(input)).collect() {
                Ok(events) => checked(Variant { program, events, companions: Vec::new() }, check),
                Err(Unresolved::Unknown(input)) => Err(lacks(&input)),
                Err(Unresolved::Absent(why)) => Err(Obstacle::without_fix(why)),
                Err(Unresolved::Invalid(why)) => return Err(in_metric(&why)),
            });
        }
        let column = Column {
            title: metric.title.clone().unwrap_or_else(|| name.to_owned()),
            about: metric.about.clone().unwrap_or_default(),
            formula: metric.formula.to_string(),
            measure: metric.unit.unwrap_or_default(),
            range: metric.valid_range(),
            per_type: metric.per_type.unwrap_or(false),
            ..column(name, Kind::Metric, &variants)
        };
        Ok(WantedColumn { column, variants })
    }

    fn unknown_metric(&self, name: &str) -> Error {
        let resolver = &self.resolvers[0];
        let known = resolver
            .names
            .entries()
            .map(|entry| entry.name)
            .filter(|name| resolver.names.metric(name).is_some());
        Error::Usage(match resolver.definition(name) {
            Some(_) => format!("`{name}` is an event, not a metric; use -e {name}"),
            None => format!("unknown metric `{}`{}", excerpt(name), suggestion(name, known)),
        })
    }

    /// Adds one event, or those of one pair of braces.
    fn add_events(&self, wanted: &mut Wanted, set: &[Spec], check: Check) -> Result<()> {
        let mut columns = set.iter().map(|spec| self.event(spec, check)).collect::<Result<Vec<_>>>()?;
        for core_type in (0..self.resolvers.len()).filter(|_| set.len() > 1) {
            let variants = columns.iter().flat_map(|column| &column.variants[core_type]);
            let all: Vec<_> = variants.flat_map(|variant| variant.events.clone()).collect();
            columns
                .iter_mut()
                .flat_map(|c| &mut c.variants[core_type])
                .for_each(|v| v.companions.clone_from(&all));
        }
        for new in columns {
            let events = |of: &WantedColumn| {
                of.variants.iter().flatten().flat_map(|v| v.events.clone()).collect::<Vec<_>>()
            };
            match wanted
                .columns
                .iter()
                .find(|old| old.column.kind == Kind::Event && old.column.name == new.column.name)
            {
                None => wanted.columns.push(new),
                Some(old) if events(old) == events(&new) => {}
                Some(_) => {
                    return Err(Error::Usage(format!(
                        "two events are named `{}`",
                        excerpt(&new.column.name)
                    )));
                }
            }
        }
        Ok(())
    }

    fn event(&self, spec: &Spec, check: Check) -> Result<WantedColumn> {
        let name = spec.label.unwrap_or(spec.text);
        let outcomes: Vec<_> = self.resolvers.iter().map(|resolver| resolver.resolve(spec)).collect();
        let is_unknown = outcomes.iter().all(|outcome| matches!(outcome, Err(Unresolved::Unknown(_))));
        let mut variants = Vec::new();
        for (resolver, outcome) in self.resolvers.iter().zip(outcomes) {
            let is_time = |word: &str| {
                matches!(spec.form, Form::Name(_)) && (same(word, "seconds") || time_unit(word).is_some())
            };
            variants.push(match outcome {
                Ok(event) => checked(Variant::count(name, event), check),
                Err(Unresolved::Unknown(word)) if is_time(&word) => {
                    let program = resolver.names.compile(&word, Conditions::default()).unwrap_or_default();
                    Ok(Variant { program, events: Vec::new(), companions: Vec::new() })
                }
                Err(Unresolved::Unknown(word)) if is_unknown => {
                    return Err(Error::Usage(resolver.unknown(&word)));
                }
                Err(Unresolved::Unknown(word)) => {
                    Err(Obstacle::without_fix(format!("this core type has no `{word}`")))
                }
                Err(Unresolved::Absent(why)) => Err(Obstacle::without_fix(why)),
                Err(Unresolved::Invalid(why)) => return Err(Error::Usage(why)),
            });
        }
        Ok(WantedColumn { column: column(name, Kind::Event, &variants), variants })
    }
}

impl Variant {
    fn count(name: &str, event: Event) -> Self {
        let program = Program { steps: vec![Step::Load(Load::Count(0))], inputs: vec![name.to_owned()] };
        Self { program, events: vec![event], companions: Vec::new() }
    }
}

fn checked(variant: Variant, check: Check) -> Result<Variant, Obstacle> {
    variant.events.iter().try_for_each(check).map(|()| variant)
}

/// A column as a count has it.
fn column(name: &str, kind: Kind, variants: &[Result<Variant, Obstacle>]) -> Column {
    let mut events = variants.iter().flatten().flat_map(|variant| &variant.events);
    let obstacles = variants.iter().map(|variant| variant.as_ref().err()).collect::<Option<Vec<_>>>();
    let first = events.clone().next();
    Column {
        name: name.to_owned(),
        kind,
        title: name.to_owned(),
        about: String::new(),
        formula: first.map(Event::to_string).unwrap_or_default(),
        measure: match first.map(|event| &*event.unit) {
            Some("power" | "power_core") => Measure::Joules,
            Some("os") => Measure::Seconds,
            Some("hwmon" | "thermal") | None => Measure::Ratio,
            Some(_) => Measure::Count,
        },
        range: [0.0, f64::MAX],
        uncertain: events.any(|event| event.uncertain),
        per_type: false,
        bindings: Vec::new(),
        unavailable: obstacles
            .and_then(|all| all.into_iter().max_by_key(|obstacle| obstacle.fix.is_some()).cloned()),
    }
}

/// Adds a note for each cause that leaves columns empty, or fails if it leaves all of them so.
fn explain_unavailable(wanted: &mut Wanted) -> Result<()> {
    let mut causes: Vec<(&Obstacle, Vec<&str>)> = Vec::new();
    for column in wanted.columns.iter().map(|wanted| &wanted.column) {
        let Some(obstacle) = &column.unavailable else { continue };
        match causes.iter_mut().find(|(known, _)| *known == obstacle) {
            Some((_, names)) => names.push(&column.name),
            None => causes.push((obstacle, vec![&column.name])),
        }
    }
    let explain = |(obstacle, names): &(&Obstacle, Vec<&str>)| Obstacle {
        cause: format!("cannot count {}: {}", excerpt(&names.join(", ")), obstacle.cause),
        fix: obstacle.fix.clone(),
    };
    match causes.first() {
        Some(first) if wanted.columns.iter().all(|wanted| wanted.column.unavailable.is_some()) => {
            Err(explain(first).into())
        }
        _ => {
            wanted.notes.extend(causes.iter().map(|cause| explain(cause).to_string()));
            Ok(())
        }
    }
}

/// Adds a count for each event that a metric uses.
fn add_inputs(wanted: &mut Wanted, core_types: usize) {
    let mut inputs: Vec<(String, Vec<Result<Variant, Obstacle>>)> = Vec::new();
    for metric in wanted.columns.iter().filter(|wanted| wanted.column.kind == Kind::Metric) {
        for (core_type, variant) in metric.variants.iter().enumerate() {
            let named = variant.iter().flat_map(|variant| variant.program.inputs.iter().zip(&variant.events));
            for (name, event) in named.filter(|(name, _)| !wanted.has(name, false)) {
                let index = inputs.iter().position(|(known, _)| same(known, name)).unwrap_or_else(|| {
                    inputs.push((
                        name.clone(),
                        vec![Err(Obstacle::without_fix("no metric needs it")); core_types],
                    ));
                    inputs.len() - 1
                });
                inputs[index].1[core_type] = Ok(Variant::count(name, event.clone()));
            }
        }
    }
    let counts = inputs
        .into_iter()
        .map(|(name, variants)| WantedColumn { column: column(&name, Kind::Input, &variants), variants });
    wanted.columns.extend(counts);
}
