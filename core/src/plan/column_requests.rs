//! The first step of planning: which columns a request asks for, and which events each needs.
//!
//! They are the view's metrics, then the metrics and events that the user named, then a hidden count
//! for each event that a metric uses. A `check` is asked about every event. It is the source when
//! counting, the family's tables when listing, and the recorded groups in a replay.

use indexmap::IndexMap;
use itertools::Itertools;
use pmctop_catalog::definitions::View;
use pmctop_catalog::name::{Folded, excerpt, same, suggestion};
use pmctop_catalog::unit_kind::Provider;
use pmctop_drivers::Obstacle;

use super::implied::add_enabled_times;
use super::profile::clock_for;
use super::variants::{Check, CoreTypeFormula, WantedColumn, column};
use super::wording::{CANNOT_COUNT, LACKS_EVENT, NO_COUNTERS, few_of};
use super::{Event, Kind, MachineCatalog, Manner, Request, Selection, Target, ViewName};
use crate::{Error, Result};

/// The columns of a request, before their events have counters.
#[derive(Default)]
pub(crate) struct ColumnRequests {
    pub view: Option<ViewName>,
    pub columns: Vec<WantedColumn>,
    /// The events of each group with the modifier `W`, which count together only if they fit.
    pub weak_groups: Vec<Vec<Event>>,
    pub notes: Vec<String>,
}

impl ColumnRequests {
    /// The sets of events that should count together, and whether the user put them in braces.
    pub fn sets(&self) -> impl Iterator<Item = (Vec<&Event>, bool)> {
        let variants = self
            .columns
            .iter()
            .flat_map(|column| column.variants.iter().flatten());
        let of_columns = variants.map(|v| {
            (
                v.events.iter().chain(&v.companions).collect(),
                !v.companions.is_empty(),
            )
        });
        let weak = self.weak_groups.iter();
        of_columns.chain(weak.map(|events| (events.iter().collect(), false)))
    }

    fn has_no_counter(&self) -> bool {
        let events = self.columns.iter().flat_map(WantedColumn::events);
        let mut providers = events.map(|event| event.kind().provider);
        providers.clone().next().is_some()
            && providers.all(|provider| matches!(provider, Provider::Resctrl | Provider::Waits))
    }

    pub(super) fn has(&self, name: &str, is_metric: bool) -> bool {
        self.columns
            .iter()
            .any(|c| same(&c.column.name, name) && (c.column.kind == Kind::Metric) == is_metric)
    }
}

impl<'a> MachineCatalog<'a> {
    /// The wanted views, each with the metrics that any core type gives it.
    pub(super) fn views(&self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<(&'a str, View)> {
        let mut views = IndexMap::new();
        for resolver in &self.resolvers {
            for (name, view) in resolver.names.views() {
                if is_wanted(name) {
                    views
                        .entry(Folded(name))
                        .and_modify(|known: &mut View| known.metrics.extend(view.metrics.clone()))
                        .or_insert_with(|| view.clone());
                }
            }
        }
        views
            .into_iter()
            .map(|(Folded(name), view)| (name, view))
            .collect()
    }

    pub(super) fn wanted(&self, request: &Request, check: Check) -> Result<ColumnRequests> {
        let selection = &request.selection;
        let task = request.target.is_task();
        let mut wanted = match &selection.view {
            Some(name) => self.selected_view(name, selection, task, check)?,
            None if selection.names_nothing() => self.default_view(task, check)?,
            None => ColumnRequests::default(),
        };
        for name in selection.metric_names() {
            self.add_metrics(&mut wanted, name, task, check)?;
        }
        for list in &selection.events {
            self.add_events(&mut wanted, list, &selection.manner, check)?;
        }
        if request.profile.is_some() {
            self.add_clock(&mut wanted, &request.target, check)?;
        }
        explain_unavailable(&mut wanted)?;
        self.add_optional_events(&mut wanted, &selection.manner, check)?;
        if request.target.slots().is_some() && wanted.has_no_counter() {
            // Tasks are found and followed by their counters, so each needs one.
            let shown = wanted.columns.len();
            self.add_clock(&mut wanted, &request.target, check)?;
            for clock in &mut wanted.columns[shown..] {
                if let Some(obstacle) = &clock.column.unavailable {
                    return Err(obstacle.clone().into());
                }
                clock.column.kind = Kind::Input;
            }
        }
        add_inputs(&mut wanted, self.resolvers.len());
        // These come last, as their events have columns already.
        if selection.manner.brings_metrics {
            self.add_allowed_metrics(&mut wanted, task);
        }
        if selection.manner.has_enabled_times {
            add_enabled_times(&mut wanted);
        }
        Ok(wanted)
    }

    fn default_view(&self, task: bool, check: Check) -> Result<ColumnRequests> {
        let names = self.catalog.default_view();
        match self.named_view(&names.usual, task, check) {
            Err(Error::Unavailable(obstacle)) => {
                let mut wanted = self.named_view(&names.without_counters, task, check)?;
                wanted.notes.push(format!("{NO_COUNTERS}: {obstacle}"));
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
        name: &str,
        task: bool,
        check: Check,
    ) -> Result<ColumnRequests> {
        self.selected_view(name, &Selection::default(), task, check)
    }

    /// The view of this name. If it is a tree, the selection says which nodes to count.
    fn selected_view(
        &self,
        wanted: &str,
        selection: &Selection,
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
                    "unknown view `{}`{near} (`pmctop list views` shows this CPU's)",
                    excerpt(wanted)
                ))
            })?;
        match self.view(name, &view, selection, task, check) {
            Err(Error::Unavailable(why)) => Err(self.explain_for_view(name, &view, why).into()),
            other => other,
        }
    }

    pub(super) fn view(
        &self,
        name: &str,
        view: &View,
        selection: &Selection,
        task: bool,
        check: Check,
    ) -> Result<ColumnRequests> {
        let mut columns = Vec::new();
        if !view.roots.is_empty() {
            columns = self.tree_columns(view, selection, task, check)?;
        } else if selection.tree.depth.is_some() {
            let why = format!("--depth goes with --view tree, and `{name}` is no tree");
            return Err(Error::Usage(why));
        }
        let names: Vec<&str> = view
            .metrics
            .iter()
            .map(|name| &**name)
            .filter(|name| self.definition(name).is_some())
            .filter(|name| !columns.iter().any(|node| same(&node.column.name, name)))
            .unique_by(|name| Folded(name))
            .collect();
        // The metrics that the view needs come first, as without them the others would be worked out in vain.
        let mut needed = IndexMap::new();
        for &metric in &names {
            if view.needs.is_empty() || view.needs.iter().any(|need| same(need, metric)) {
                needed.insert(metric, self.metric(metric, task, check)?);
            }
        }
        if columns.is_empty() && needed.values().all(WantedColumn::is_unavailable) {
            return Err(why_unserved(needed.values()).into());
        }
        for metric in names {
            let wanted = match needed.swap_remove(metric) {
                Some(wanted) => wanted,
                None => self.metric(metric, task, check)?,
            };
            // What the hardware lacks is dropped. What the user can mend stays, so that they are told how.
            let obstacle = wanted.column.unavailable.as_ref();
            if obstacle.is_none_or(|obstacle| obstacle.fix.is_some()) {
                columns.push(wanted);
            }
        }
        Ok(ColumnRequests {
            view: Some(ViewName {
                name: name.to_owned(),
                title: view.title.clone().unwrap_or_else(|| name.to_owned()),
            }),
            columns,
            ..ColumnRequests::default()
        })
    }

    /// As in a view, what the hardware lacks is dropped, and what the user can mend is explained.
    fn add_optional_events(
        &self,
        wanted: &mut ColumnRequests,
        manner: &Manner,
        check: Check,
    ) -> Result<()> {
        let mut optional = ColumnRequests::default();
        for name in &manner.optional_events {
            self.add_events(&mut optional, name, manner, check)?;
        }
        optional
            .columns
            .retain(|own| !wanted.has(&own.column.name, false));
        let mut all = wanted.columns.iter().chain(&optional.columns);
        if all.all(WantedColumn::is_unavailable) {
            explain_unavailable(&mut optional)?;
        }
        if !manner.has_enabled_times {
            let is_lacked = |obstacle: &Obstacle| obstacle.fix.is_none();
            (optional.columns)
                .retain(|own| !own.column.unavailable.as_ref().is_some_and(is_lacked));
            explain_unavailable(&mut optional)
                .unwrap_or_else(|why| wanted.notes.push(why.to_string()));
        }
        wanted.notes.extend(optional.notes);
        wanted.columns.extend(optional.columns);
        Ok(())
    }

    /// A profile always has a clock, which tells the busiest code.
    fn add_clock(&self, wanted: &mut ColumnRequests, target: &Target, check: Check) -> Result<()> {
        let columns = wanted.columns.iter();
        let named = columns.filter(|wanted| wanted.column.kind == Kind::Event);
        if named.flat_map(WantedColumn::events).any(Event::is_clock) {
            return Ok(());
        }
        self.add_events(wanted, clock_for(target), &Manner::default(), check)
    }
}

impl WantedColumn {
    pub(super) fn is_unavailable(&self) -> bool {
        self.column.unavailable.is_some()
    }

    pub(super) fn events(&self) -> impl Iterator<Item = &Event> + Clone {
        let variants = self.variants.iter().flatten();
        variants.flat_map(|variant| &variant.events)
    }
}

/// Why a view is refused, given the metrics that it needs. A reason that comes with a fix is preferred.
pub(super) fn why_unserved<'c>(needed: impl Iterator<Item = &'c WantedColumn>) -> Obstacle {
    let obstacles = needed.filter_map(|wanted| wanted.column.unavailable.as_ref());
    match obstacles.find_or_first(|obstacle| obstacle.fix.is_some()) {
        Some(obstacle) => obstacle.clone(),
        None => Obstacle::without_fix(LACKS_EVENT),
    }
}

/// Adds a note for each cause that leaves columns empty, or fails if it leaves all of them so.
fn explain_unavailable(wanted: &mut ColumnRequests) -> Result<()> {
    let columns = wanted.columns.iter().map(|wanted| &wanted.column);
    let obstacles = columns
        .clone()
        .filter_map(|column| column.unavailable.as_ref());
    let mut explained = Vec::new();
    for obstacle in obstacles.unique_by(|obstacle| (&obstacle.cause, &obstacle.fix)) {
        let names = columns
            .clone()
            .filter(|column| column.unavailable.as_ref() == Some(obstacle))
            .map(|column| &*column.name)
            .collect_vec();
        explained.push(Obstacle {
            cause: format!("{CANNOT_COUNT}{}: {}", few_of(&names), obstacle.cause),
            fix: obstacle.fix.clone(),
        });
    }
    if let Some(first) = explained.first()
        && wanted.columns.iter().all(WantedColumn::is_unavailable)
    {
        return Err(first.clone().into());
    }
    wanted
        .notes
        .extend(explained.iter().map(Obstacle::to_string));
    Ok(())
}

/// Adds a count for each event that a metric uses, unless the user asked for that count.
fn add_inputs(wanted: &mut ColumnRequests, core_types: usize) {
    let unneeded = || vec![Err(Obstacle::without_fix("no metric needs it")); core_types];
    let mut inputs = IndexMap::new();
    for metric in &wanted.columns {
        if metric.column.kind != Kind::Metric {
            continue;
        }
        for (core_type, variant) in metric.variants.iter().enumerate() {
            let Ok(variant) = variant else { continue };
            for (name, event) in variant.program.inputs.iter().zip(&variant.events) {
                if !wanted.has(name, false) {
                    let variants = inputs.entry(Folded(name)).or_insert_with(unneeded);
                    variants[core_type] = Ok(CoreTypeFormula::count(name, event.clone()));
                }
            }
        }
    }
    let counts: Vec<_> = inputs
        .into_iter()
        .map(|(Folded(name), variants)| WantedColumn {
            column: column(name, Kind::Input, &variants),
            variants,
        })
        .collect();
    wanted.columns.extend(counts);
}
