//! The columns that come with listed events: the metrics that they allow, and the times for which they were enabled.

use std::collections::HashMap;

use itertools::Itertools;
use pmctop_catalog::definitions::ValueUnit;
use pmctop_catalog::name::Folded;
use pmctop_catalog::namespace::Item;
use pmctop_catalog::program::{Load, Program, Step};
use pmctop_catalog::spec::{Exclusions, Privilege};
use pmctop_drivers::Obstacle;

use super::column_requests::ColumnRequests;
use super::variants::{CoreTypeFormula, WantedColumn, column};
use super::{Column, Event, Kind, MachineCatalog, Plan};

/// What an event counts of a CPU's work.
type Mode = (Privilege, Exclusions);

fn in_mode(event: &Event, (privilege, exclusions): Mode) -> Event {
    Event {
        privilege,
        exclusions,
        ..event.clone()
    }
}

impl MachineCatalog<'_> {
    /// Adds each metric whose events are all among the listed ones, in one mode. It opens no other counter.
    pub(super) fn add_allowed_metrics(&self, wanted: &mut ColumnRequests, task: bool) {
        let columns = wanted.columns.iter();
        let listed: Vec<_> = (columns.filter(|own| own.column.kind == Kind::Event))
            .flat_map(WantedColumn::events)
            .cloned()
            .collect();
        for (privilege, suffix) in [
            (Privilege::Both, ""),
            (Privilege::User, ":u"),
            (Privilege::Kernel, ":k"),
        ] {
            let mode = (privilege, Exclusions::NONE);
            let is_of_mode = |event: &Event| (event.privilege, event.exclusions) == mode;
            if !listed.iter().any(is_of_mode) {
                continue;
            }
            let is_listed = |event: &Event| {
                let event = in_mode(event, mode);
                listed.iter().any(|own| own.counts_same_as(&event))
            };
            let mut check = |event: &Event| match is_listed(event) {
                true => Ok(()),
                false => Err(Obstacle::without_fix("its events are not all listed")),
            };
            for name in self.metrics_over(task, &is_listed) {
                let Ok(mut metric) = self.metric(name, task, &mut check) else {
                    continue;
                };
                // One mode's cycles over the time in all modes would be a clock too low.
                let mut formulas = metric.variants.iter().flatten();
                let is_skewed =
                    !suffix.is_empty() && formulas.any(|own| own.program.uses_event_time());
                metric.column.name += suffix;
                metric.column.title += suffix;
                if is_skewed || metric.is_unavailable() || wanted.has(&metric.column.name, true) {
                    continue;
                }
                for formula in metric.variants.iter_mut().flatten() {
                    for event in &mut formula.events {
                        *event = in_mode(event, mode);
                    }
                }
                wanted.columns.push(metric);
            }
        }
    }

    /// The metrics whose own formulas take only listed events. Vendors' tables have too many that overlap.
    fn metrics_over(&self, task: bool, is_listed: &dyn Fn(&Event) -> bool) -> Vec<&str> {
        let mut found = Vec::new();
        for resolver in &self.resolvers {
            let mut answers = HashMap::new();
            for entry in resolver.names.entries() {
                let Item::Metric(metric) = &entry.item else {
                    continue;
                };
                if entry.file.is_table() {
                    continue;
                }
                let compiled = (resolver.names).compile(&metric.formula, self.conditions(task));
                let inputs = compiled.map(|program| program.inputs).unwrap_or_default();
                let mut is_counted = |name: &String| {
                    *answers.entry(name.clone()).or_insert_with(|| {
                        resolver.names.has_event(name)
                            && resolver.resolve_name(name).is_ok_and(|own| is_listed(&own))
                    })
                };
                if !inputs.is_empty() && inputs.iter().all(&mut is_counted) {
                    found.push(entry.name);
                }
            }
        }
        found.into_iter().unique_by(|name| Folded(name)).collect()
    }
}

fn time_column_name(count: &Column) -> String {
    format!("time({})", count.name)
}

/// The column with the seconds for which a count was enabled, if the plan has one.
pub fn time_column_of(plan: &Plan, count: &Column) -> Option<usize> {
    let name = time_column_name(count);
    let is_it = |own: &Column| own.kind == Kind::Input && own.name == name;
    plan.columns.iter().position(is_it)
}

/// Adds such a column for each count.
pub(super) fn add_enabled_times(wanted: &mut ColumnRequests) {
    let mut times = Vec::new();
    for count in &wanted.columns {
        if count.column.kind == Kind::Metric || count.events().next().is_none() {
            continue;
        }
        let mut variants = count.variants.clone();
        for CoreTypeFormula { program, .. } in variants.iter_mut().flatten() {
            let steps = vec![Step::Load(Load::Time(0))];
            *program = Program::from_steps(steps, program.inputs.clone()).unwrap_or_default();
        }
        let column = Column {
            measure: ValueUnit::Seconds,
            is_of_one_type: count.column.is_of_one_type,
            ..column(&time_column_name(&count.column), Kind::Input, &variants)
        };
        times.push(WantedColumn { column, variants });
    }
    wanted.columns.extend(times);
}
