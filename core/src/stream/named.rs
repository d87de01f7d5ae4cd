//! Whether the events and metrics that the user named were counted.

use std::sync::Arc;

use pmctop_catalog::name::same;

use crate::plan::{Column, Group, Kind, Plan, Selection, formula_in};
use crate::sample::{Missing, Sample};

/// Watches a stream for the columns named with `-e` or `-M`, until each has been counted once.
pub struct NamedColumns {
    uncounted: Vec<Uncounted>,
    /// The plan of the last sample.
    plan: Option<Arc<Plan>>,
    has_had_interval: bool,
}

struct Uncounted {
    /// As the first plan has it.
    column: Column,
    /// Its index in the plan of the last sample.
    index: Option<usize>,
}

impl NamedColumns {
    pub fn new(selection: &Selection, first_plan: &Plan) -> Self {
        let named = first_plan
            .columns
            .iter()
            .filter(|column| is_named(column, selection));
        let uncounted = named.map(|column| Uncounted {
            column: column.clone(),
            index: None,
        });
        Self {
            uncounted: uncounted.collect(),
            plan: None,
            has_had_interval: false,
        }
    }

    pub fn take(&mut self, sample: &Sample) {
        let columns = &sample.plan.columns;
        if self
            .plan
            .as_ref()
            .is_some_and(|plan| Arc::ptr_eq(plan, &sample.plan))
        {
            self.has_had_interval = true;
            let is_counted_now = |index: usize| is_counted(&columns[index], sample);
            self.uncounted
                .retain(|named| !named.index.is_some_and(is_counted_now));
        } else {
            self.plan = Some(sample.plan.clone());
            for named in &mut self.uncounted {
                named.index = columns
                    .iter()
                    .position(|other| other.is_same_as(&named.column));
            }
        }
    }

    /// Those that no interval counted. Before any interval, those that the plan could not serve.
    pub fn never_counted(&self) -> impl Iterator<Item = &Column> {
        let columns = self.uncounted.iter().map(|named| &named.column);
        columns.filter(|column| self.has_had_interval || column.unavailable.is_some())
    }
}

/// A view names nothing: it shows what the machine has.
fn is_named(column: &Column, selection: &Selection) -> bool {
    match column.kind {
        // With no `-e`, a replay has those that were named to `record`.
        Kind::Event => {
            let is_listed = |name: &str| selection.events.iter().any(|list| list.contains(name));
            let mut optional = selection.manner.optional_events.iter();
            !selection.events.is_empty()
                && !optional.any(|name| column.name.contains(name) && !is_listed(name))
        }
        Kind::Metric => {
            // A vendor's own spelling of a metric is its title. A group, like a view, names no one metric.
            let name_of = |item| formula_in(item).and_then(|(name, _)| name).unwrap_or(item);
            let mut names = selection.metric_names().map(name_of);
            names.any(|name| same(name, &column.name) || same(name, &column.title))
        }
        Kind::Input => false,
    }
}

/// Whether some core type has working counters for all of a column's events.
fn is_counted(column: &Column, sample: &Sample) -> bool {
    let groups = &sample.plan.groups;
    let mut bindings = column.bindings.iter().flatten();
    column.unavailable.is_none()
        && bindings.any(|binding| {
            binding
                .inputs
                .iter()
                .all(|id| works_somewhere(&groups[id.group], sample))
        })
}

fn works_somewhere(group: &Group, sample: &Sample) -> bool {
    let readings = &sample.readings[group.reading(0)..group.reading(group.instances.len())];
    readings.iter().any(|reading| {
        !matches!(
            reading.missing,
            Some(
                Missing::Stolen
                    | Missing::NotKept
                    | Missing::Unreadable
                    | Missing::Stuck
                    | Missing::Filtered
                    | Missing::Held
            )
        )
    })
}
