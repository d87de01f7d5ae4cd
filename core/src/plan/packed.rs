//! Chooses between a request's own formulas and a fallback that lets all of a core's events count at once.

use std::sync::Arc;

use itertools::Itertools;
use pmctop_drivers::Obstacle;

use super::column_requests::ColumnRequests;
use super::pack::Offers;
use super::{CounterPool, Event, Group, Kind, MachineCatalog, Request};
use crate::Result;

/// A request's columns, the groups that count them, and the pool of each group.
pub(super) struct Packed {
    pub wanted: ColumnRequests,
    pub groups: Vec<Group>,
    pub pools: Vec<Arc<CounterPool>>,
}

impl Packed {
    pub fn with_fewest_turns(
        definitions: &MachineCatalog,
        request: &Request,
        offers: &mut Offers,
    ) -> Result<Self> {
        // An event that the user names is counted just as written, and only a counter can be sampled.
        let selection = &request.selection;
        let may_run_free = selection.events.is_empty()
            && selection.manner.optional_events.is_empty()
            && request.profile.is_none();
        let mut pack_without = |left_out: Option<&Event>| -> Result<Self> {
            let wanted = definitions.wanted(request, &mut |event| match left_out {
                Some(left_out) if left_out.counts_same_as(event) => {
                    Err(Obstacle::without_fix("it would have to take turns"))
                }
                _ => offers.check(event),
            })?;
            let (groups, pools) = offers.pack(&wanted, may_run_free)?;
            Ok(Self {
                wanted,
                groups,
                pools,
            })
        };
        let own = pack_without(None)?;
        // A tree's interval is summed over several plans, so a node must have the same formula in all.
        let is_tree = (own.wanted.columns.iter()).any(|wanted| wanted.column.node.is_some());
        if may_run_free && !is_tree && own.turn_takers() == 2 {
            for event in own.events_with_fallbacks(definitions) {
                if let Ok(other) = pack_without(Some(event))
                    && other.turn_takers() <= 1
                    && other.metrics().eq(own.metrics())
                {
                    return Ok(other);
                }
            }
        }
        Ok(own)
    }

    /// The most groups that share the counters of one pool that has free-running ones.
    fn turn_takers(&self) -> usize {
        let groups = self.groups.iter().zip(&self.pools);
        let takers = groups
            .filter(|(group, pool)| !group.seating.is_pinned && !pool.free_running.is_empty())
            .counts_by(|(_, pool)| Arc::as_ptr(pool));
        takers.into_values().max().unwrap_or(0)
    }

    /// The name of each metric, once for each core type that can count it.
    fn metrics(&self) -> impl Iterator<Item = &str> {
        let columns = self.wanted.columns.iter();
        columns
            .filter(|wanted| wanted.column.kind == Kind::Metric)
            .flat_map(|wanted| {
                wanted
                    .variants
                    .iter()
                    .flatten()
                    .map(|_| &*wanted.column.name)
            })
    }

    fn events_with_fallbacks(&self, definitions: &MachineCatalog) -> Vec<&Event> {
        let mut events = Vec::new();
        for wanted in &self.wanted.columns {
            for (variant, resolver) in wanted.variants.iter().zip(&definitions.resolvers) {
                if let Ok(variant) = variant
                    && wanted.column.kind == Kind::Input
                    && !resolver.names.fallbacks(&wanted.column.name).is_empty()
                {
                    events.extend(&variant.events);
                }
            }
        }
        events
    }
}
