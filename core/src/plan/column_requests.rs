//! Chooses the columns of a request: those of its view, its metrics and events, and their inputs.

use itertools::Itertools;
use pmctop_catalog::definitions::View;
use pmctop_catalog::name::{Folded, excerpt, same, suggestion};
use pmctop_catalog::spec::{self, Spec};
use pmctop_drivers::Obstacle;

use super::variants::{Check, CoreTypeFormula, WantedColumn, column};
use super::{Event, Kind, MachineCatalog, Request, Selection, ViewName};
use crate::{Error, Result};

#[derive(Default)]
pub struct ColumnRequests {
    pub view: Option<ViewName>,
    pub columns: Vec<WantedColumn>,
    pub notes: Vec<String>,
}

impl ColumnRequests {
    /// The sets of events that should count together, and whether the user insists.
    pub fn sets(&self) -> impl Iterator<Item = (Vec<&Event>, bool)> {
        let variants = self
            .columns
            .iter()
            .flat_map(|column| column.variants.iter().flatten());
        variants.map(|v| {
            (
                v.events.iter().chain(&v.companions).collect(),
                !v.companions.is_empty(),
            )
        })
    }

    fn has(&self, name: &str, is_metric: bool) -> bool {
        self.columns
            .iter()
            .any(|c| same(&c.column.name, name) && (c.column.kind == Kind::Metric) == is_metric)
    }
}

impl<'a> MachineCatalog<'a> {
    /// The wanted views, each with the metrics that any core type gives it.
    pub(super) fn views(&self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<(&'a str, View)> {
        let mut views: Vec<(&str, View)> = Vec::new();
        let all = self
            .resolvers
            .iter()
            .flat_map(|resolver| resolver.names.views());
        for (name, view) in all.filter(|(name, _)| is_wanted(name)) {
            match views.iter_mut().find(|(known, _)| same(known, name)) {
                Some((_, known)) => known.metrics.extend(view.metrics.iter().cloned()),
                None => views.push((name, View::clone(view))),
            }
        }
        views
    }

    pub(super) fn wanted(&self, request: &Request, check: Check) -> Result<ColumnRequests> {
        let (selection, task) = (&request.selection, request.target.is_task());
        let mut wanted = match &selection.view {
            Some(name) => self.named_view(name, task, check)?,
            None if *selection == Selection::default() => self.default_view(task, check)?,
            None => ColumnRequests::default(),
        };
        for name in selection
            .metrics
            .iter()
            .flat_map(|list| list.split(','))
            .map(str::trim)
        {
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

    fn default_view(&self, task: bool, check: Check) -> Result<ColumnRequests> {
        match self.named_view("overview", task, check) {
            Err(Error::Unavailable(obstacle)) => {
                let mut wanted = self.named_view("system", task, check)?;
                wanted
                    .notes
                    .push(format!("no hardware counters: {obstacle}"));
                // The same cause need not be told twice.
                wanted
                    .columns
                    .retain(|wanted| wanted.column.unavailable.as_ref() != Some(&obstacle));
                Ok(wanted)
            }
            other => other,
        }
    }

    pub(super) fn named_view(
        &self,
        wanted: &str,
        task: bool,
        check: Check,
    ) -> Result<ColumnRequests> {
        let (name, view) = self
            .views(&|name| same(name, wanted))
            .pop()
            .ok_or_else(|| {
                let near = suggestion(
                    wanted,
                    self.views(&|_| true).into_iter().map(|(name, _)| name),
                );
                Error::Usage(format!(
                    "unknown view `{}`{near} (`pmctop list views` shows all)",
                    excerpt(wanted)
                ))
            })?;
        self.view(name, &view, task, check)
    }

    pub(super) fn view(
        &self,
        name: &str,
        view: &View,
        task: bool,
        check: Check,
    ) -> Result<ColumnRequests> {
        let title = view.title.clone().unwrap_or_else(|| name.to_owned());
        let mut wanted = ColumnRequests {
            view: Some(ViewName {
                name: name.to_owned(),
                title,
            }),
            ..ColumnRequests::default()
        };
        let is_needed =
            |name: &str| view.needs.is_empty() || view.needs.iter().any(|need| same(need, name));
        let defined = view
            .metrics
            .iter()
            .filter(|metric| self.definition(metric).is_some());
        let names: Vec<_> = defined
            .map(|name| &**name)
            .unique_by(|name| Folded(name))
            .collect();
        // Those that it needs come first, as without them the others would be worked out in vain.
        let if_needed = |name: &&str| {
            is_needed(name)
                .then(|| self.metric(name, task, check))
                .transpose()
        };
        let first: Vec<_> = names.iter().map(if_needed).try_collect()?;
        let needed = first.iter().flatten().map(|wanted| &wanted.column);
        if let Some(obstacles) = needed
            .map(|column| column.unavailable.as_ref())
            .collect::<Option<Vec<_>>>()
        {
            let best = obstacles
                .iter()
                .find(|obstacle| obstacle.fix.is_some())
                .or(obstacles.first());
            let unserved =
                Obstacle::without_fix(format!("this CPU cannot serve the view `{name}`"));
            return Err(best.map_or(unserved, |&obstacle| obstacle.clone()).into());
        }
        for (name, column) in names.iter().zip(first) {
            wanted
                .columns
                .push(column.map_or_else(|| self.metric(name, task, check), Ok)?);
        }
        // What the hardware lacks is dropped; what something stands in the way of stays, to say so.
        wanted.columns.retain(|wanted| {
            wanted
                .column
                .unavailable
                .as_ref()
                .is_none_or(|obstacle| obstacle.fix.is_some())
        });
        Ok(wanted)
    }

    /// Adds one event, or those of one pair of braces.
    fn add_events(&self, wanted: &mut ColumnRequests, set: &[Spec], check: Check) -> Result<()> {
        let mut columns = set
            .iter()
            .map(|spec| self.event(spec, check))
            .collect::<Result<Vec<_>>>()?;
        for core_type in (0..self.resolvers.len()).filter(|_| set.len() > 1) {
            let variants = columns
                .iter()
                .flat_map(|column| &column.variants[core_type]);
            let all: Vec<_> = variants
                .flat_map(|variant| variant.events.clone())
                .collect();
            columns
                .iter_mut()
                .flat_map(|c| &mut c.variants[core_type])
                .for_each(|v| v.companions.clone_from(&all));
        }
        for new in columns {
            let events = |of: &WantedColumn| {
                of.variants
                    .iter()
                    .flatten()
                    .flat_map(|v| v.events.clone())
                    .collect::<Vec<_>>()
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
}

/// Adds a note for each cause that leaves columns empty, or fails if it leaves all of them so.
fn explain_unavailable(wanted: &mut ColumnRequests) -> Result<()> {
    let mut causes: Vec<(&Obstacle, Vec<&str>)> = Vec::new();
    for column in wanted.columns.iter().map(|wanted| &wanted.column) {
        let Some(obstacle) = &column.unavailable else {
            continue;
        };
        match causes.iter_mut().find(|(known, _)| *known == obstacle) {
            Some((_, names)) => names.push(&column.name),
            None => causes.push((obstacle, vec![&column.name])),
        }
    }
    let explain = |(obstacle, names): &(&Obstacle, Vec<&str>)| Obstacle {
        cause: format!(
            "cannot count {}: {}",
            excerpt(&names.join(", ")),
            obstacle.cause
        ),
        fix: obstacle.fix.clone(),
    };
    match causes.first() {
        Some(first)
            if wanted
                .columns
                .iter()
                .all(|wanted| wanted.column.unavailable.is_some()) =>
        {
            Err(explain(first).into())
        }
        _ => {
            wanted
                .notes
                .extend(causes.iter().map(|cause| explain(cause).to_string()));
            Ok(())
        }
    }
}

/// Adds a count for each event that a metric uses.
fn add_inputs(wanted: &mut ColumnRequests, core_types: usize) {
    let mut inputs: Vec<(String, Vec<Result<CoreTypeFormula, Obstacle>>)> = Vec::new();
    for metric in wanted
        .columns
        .iter()
        .filter(|wanted| wanted.column.kind == Kind::Metric)
    {
        for (core_type, variant) in metric.variants.iter().enumerate() {
            let named = variant
                .iter()
                .flat_map(|variant| variant.program.inputs.iter().zip(&variant.events));
            for (name, event) in named.filter(|(name, _)| !wanted.has(name, false)) {
                let index = inputs
                    .iter()
                    .position(|(known, _)| same(known, name))
                    .unwrap_or_else(|| {
                        inputs.push((
                            name.clone(),
                            vec![Err(Obstacle::without_fix("no metric needs it")); core_types],
                        ));
                        inputs.len() - 1
                    });
                inputs[index].1[core_type] = Ok(CoreTypeFormula::count(name, event.clone()));
            }
        }
    }
    let counts = inputs.into_iter().map(|(name, variants)| WantedColumn {
        column: column(&name, Kind::Input, &variants),
        variants,
    });
    wanted.columns.extend(counts);
}
