//! The definitions as they are on one machine, and what they offer there.

use std::sync::Arc;

use itertools::Itertools;
use pmctop_catalog::definitions::{View, ViewRows};
use pmctop_catalog::name::{Folded, same};
use pmctop_catalog::namespace::Conditions;
use pmctop_catalog::unit_kind::Provider;
use pmctop_drivers::Obstacle;
use pmctop_drivers::kernel_units::KernelUnits;

use super::assign::assign;
use super::column_requests::why_unserved;
use super::variants::Check;
use super::{Column, Event, FreeCounters, Resolver, Selection, ViewName};
use crate::catalog::Catalog;
use crate::machine::Machine;
use crate::tasks::TaskKind;
use crate::{Error, Result};

/// A catalog's names, as they are on each core type of one machine.
pub struct MachineCatalog<'a> {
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
    /// Why it cannot be counted on this host, once a source has been asked.
    pub obstacle: Option<Obstacle>,
}

impl<'a> MachineCatalog<'a> {
    pub fn new(
        catalog: &'a Catalog,
        machine: &'a Arc<Machine>,
        kernel: Option<&'a KernelUnits>,
    ) -> Self {
        let core_types = &machine.core_types[..];
        let resolver = |core_type: usize| {
            let names = catalog.names(&core_types[core_type].name);
            Resolver {
                catalog,
                hardware: &catalog.hardware,
                names,
                kernel,
                core_types,
                core_type,
                has_smt: machine.has_smt(),
                recorded: Vec::new(),
            }
        };
        Self {
            catalog,
            machine,
            resolvers: (0..core_types.len()).map(resolver).collect(),
        }
    }

    /// The same definitions, with the installed tables if one of these metrics or groups is unknown without them.
    pub fn with_tables_for<'n>(self, names: impl IntoIterator<Item = &'n str>) -> Result<Self> {
        let mut names = names.into_iter();
        if names.all(|name| !self.metrics_named(name).is_empty()) {
            return Ok(self);
        }
        self.with_tables()
    }

    /// The same definitions, with all names of the installed tables.
    pub fn with_tables(self) -> Result<Self> {
        self.catalog.load_tables()?;
        Ok(Self::new(
            self.catalog,
            self.machine,
            self.resolvers[0].kernel,
        ))
    }

    /// The metric of this name, or else the members of the group. Empty if it is neither.
    pub fn metrics_named<'n>(&'n self, name: &'n str) -> Vec<&'n str> {
        if self.definition(name).is_some() {
            return vec![name];
        }
        let of_each_type = self.resolvers.iter().filter_map(|resolver| {
            let mut groups = resolver.names.groups();
            groups.find(|(group, _)| same(group, name))
        });
        let members = of_each_type.flat_map(|(_, members)| members);
        members
            .map(|member| &**member)
            .filter(|member| self.definition(member).is_some())
            .unique_by(|member| Folded(member))
            .collect()
    }

    /// The groups that a metric is in, and its other names.
    pub fn groups_of(&self, metric: &str) -> Vec<&str> {
        let groups = self
            .resolvers
            .iter()
            .flat_map(|resolver| resolver.names.groups());
        groups
            .filter(|(_, members)| members.iter().any(|member| same(member, metric)))
            .map(|(group, _)| group)
            .unique_by(|group| Folded(group))
            .collect()
    }

    /// All metrics that the CPU can serve by our tables, or with units that only the kernel describes.
    pub fn offered_metrics(&self) -> Vec<Column> {
        let entries = self
            .resolvers
            .iter()
            .flat_map(|resolver| resolver.names.entries());
        let names = entries
            .map(|entry| entry.name)
            .unique_by(|name| Folded(name));
        let mut check = |event: &Event| {
            let resolver = &self.resolvers[event.core_type.unwrap_or(0)];
            let is_ours = event
                .unit_in(resolver.hardware, resolver.type_name())
                .is_some();
            // An event of any other unit was resolved with the kernel's help, so the kernel has that unit.
            if !is_ours && event.config.is_some() {
                return Ok(());
            }
            self.in_tables(event)
        };
        let columns = names.filter_map(|name| self.metric(name, false, &mut check).ok());
        columns
            .map(|wanted| wanted.column)
            .filter(|column| column.unavailable.is_none())
            .collect()
    }

    /// The metric above this one in the top-down tree.
    pub fn parent_of(&self, metric: &str) -> Option<&str> {
        let (_, definition) = self.definition(metric)?;
        definition.parent.as_deref()
    }

    /// The formula that is true when this metric matters.
    pub fn threshold_of(&self, metric: &str) -> Option<&str> {
        let (_, definition) = self.definition(metric)?;
        definition.threshold.as_deref()
    }

    /// The views that the CPU can serve by our tables, the default one first.
    pub fn offered_views(&self) -> Vec<OfferedView> {
        let offer = |(name, view): (&str, View)| {
            let wanted = self
                .view(name, &view, &Selection::default(), false, &mut |event| {
                    self.in_tables(event)
                })
                .ok()?;
            let metrics = wanted
                .columns
                .into_iter()
                .filter(|wanted| !wanted.column.is_resting())
                .map(|wanted| wanted.column.name)
                .collect();
            let ViewName { name, title } = wanted.view?;
            Some(OfferedView {
                name,
                title,
                about: view.about.unwrap_or_default(),
                metrics,
                obstacle: None,
            })
        };
        let mut views: Vec<_> = self
            .views(&|_| true)
            .into_iter()
            .filter_map(offer)
            .collect();
        let usual = self.catalog.default_view().usual;
        views.sort_by_key(|view| !same(&view.name, &usual));
        views
    }

    /// The kind of task that a view has for its rows, if it is not about CPUs.
    pub fn tasks_of_view(&self, wanted: &str) -> Option<TaskKind> {
        match self.rows_of_view(wanted)? {
            ViewRows::Socket => None,
            ViewRows::Cgroup => Some(TaskKind::Cgroup),
            ViewRows::Process => Some(TaskKind::Process),
        }
    }

    /// The rows that a view has unless the user chooses others, if it names any.
    pub fn rows_of_view(&self, wanted: &str) -> Option<ViewRows> {
        let (_, view) = self.views(&|name| same(name, wanted)).pop()?;
        view.by
    }

    /// Whether a view is worth recommending: the CPU can serve it, with the counters that this host has.
    pub(crate) fn offers_view(&self, name: &str) -> bool {
        let mut check = |event: &Event| self.has_counter(event);
        let view = self.views(&|other| same(other, name)).pop();
        view.is_some_and(|(_, view)| self.try_view(&view, false, &mut check).is_ok())
    }

    /// Why a view cannot be counted with the events that `check` lets pass.
    pub(crate) fn obstacle_to_view(
        &self,
        name: &str,
        task: bool,
        check: Check,
    ) -> Option<Obstacle> {
        let (_, view) = self.views(&|other| same(other, name)).pop()?;
        self.try_view(&view, task, check)
            .err()
            .map(|error| match error {
                Error::Unavailable(obstacle) => obstacle,
                other => Obstacle::without_fix(other.to_string()),
            })
    }

    /// A view works if one of the metrics that it needs does. The others are not worked out, since
    /// laying out a whole tree would slow every start.
    fn try_view(&self, view: &View, task: bool, check: Check) -> Result<()> {
        let needed = if view.needs.is_empty() {
            &view.metrics
        } else {
            &view.needs
        };
        let mut failed = Vec::new();
        for metric in needed.iter().filter(|name| self.definition(name).is_some()) {
            let wanted = self.metric(metric, task, check)?;
            if wanted.column.unavailable.is_none() {
                return Ok(());
            }
            failed.push(wanted);
        }
        Err(why_unserved(failed.iter()).into())
    }

    /// Refuses an event that the tables do not give this CPU, or for which this host has no counter.
    pub(crate) fn has_counter(&self, event: &Event) -> Result<(), Obstacle> {
        self.in_tables(event)?;
        if self.lacks_counter(event) {
            return Err(Obstacle::without_fix(format!(
                "this host has no counter for {event}"
            )));
        }
        Ok(())
    }

    /// A guest lacks some of a core's counters, and so does a kernel that does not know the CPU.
    fn lacks_counter(&self, event: &Event) -> bool {
        let Some(core_type) = event.core_type else {
            return false;
        };
        let own_type = &self.machine.core_types[core_type];
        let Some(unit) = event.unit_in(&self.catalog.hardware, &own_type.name) else {
            return false;
        };
        let kernel = self.resolvers[core_type].kernel;
        let driver = kernel.and_then(|kernel| kernel.find(&own_type.unit).pop());
        let is_topdown = unit
            .perf_metric(&event.config.unwrap_or_default())
            .is_some();
        is_topdown && driver.is_some_and(|driver| driver.is_generic_driver())
            || assign(unit, &FreeCounters::all(unit, self.machine), &[event]).is_none()
    }

    /// What formulas may ask about the measurement.
    pub fn conditions(&self, task: bool) -> Conditions {
        Conditions {
            smt: self.machine.has_smt(),
            task,
            cache_line: self.machine.cache_line,
        }
    }

    /// No table says which CPUs have resctrl, but it counts at the L3, and so takes a family with L3 events.
    fn may_have_resctrl(&self) -> bool {
        let mut resolvers = self.resolvers.iter();
        resolvers.any(|resolver| resolver.names.get("l3_misses").is_some())
    }

    /// Refuses an event that the family's tables do not give this CPU. No source is asked.
    pub(crate) fn in_tables(&self, event: &Event) -> Result<(), Obstacle> {
        let known = self.resolvers[event.core_type.unwrap_or(0)].is_in_tables(event);
        if known && (event.kind().provider != Provider::Resctrl || self.may_have_resctrl()) {
            Ok(())
        } else {
            Err(Obstacle::without_fix(format!("this CPU has no {event}")))
        }
    }
}
