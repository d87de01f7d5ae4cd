//! Simulates the units that have no registers of ours, such as the kernel's software events.

use std::sync::Arc;

use pmctop_catalog::definitions::ValueUnit;
use pmctop_catalog::unit::{Pmu, SharedBy};
use pmctop_catalog::unit_kind::Provider;
use pmctop_drivers::Obstacle;

use super::Simulation;
use super::rates::{Feed, Key};
use crate::Result;
use crate::plan::{BackendId, CounterPool, Event, Member, Offer, Plan, PmuInstance};
use crate::sample::{Reading, Sample};
use crate::source::backend::{Assigned, Backend, Context, Opened, Pools};

/// Totals are whole numbers, so small quantities are kept in billionths.
const FINE: f64 = 1e-9;

pub(crate) struct Simulated {
    simulation: Arc<Simulation>,
    pools: Pools,
    /// Each group's index, and a feed for each of its totals.
    groups: Vec<(usize, Vec<Feed>)>,
}

impl Simulated {
    pub fn new(simulation: Arc<Simulation>) -> Self {
        Self {
            simulation,
            pools: Pools::default(),
            groups: Vec::new(),
        }
    }
}

/// A pool that takes any number of events, with an instance for each of the unit's boxes.
fn pool(context: &Context, event: &Event) -> Result<CounterPool, Obstacle> {
    if context.target.is_task() {
        return Err(Obstacle::new("the demo has no processes", "add -a"));
    }
    let mut unit = context.unit_of(event).cloned().unwrap_or_else(|| Pmu {
        pmu: event.unit.clone(),
        scope: match event.kind().provider {
            Provider::Sensor => SharedBy::Socket,
            _ => SharedBy::Cpu,
        },
        ..Pmu::default()
    });
    let boxes = super::machine::boxes(context.hardware, &unit);
    let mut instances = Vec::new();
    for instance in context.instances(event.core_type, unit.scope) {
        instances.extend((0..boxes).map(|number| PmuInstance {
            box_number: unit.boxed.then_some(number),
            ..instance
        }));
    }
    unit.counters = 0;
    Ok(CounterPool::new(
        BackendId::Simulated,
        unit,
        context.machine,
        event.core_type,
        instances,
    ))
}

impl Backend for Simulated {
    fn backend_id(&self) -> BackendId {
        BackendId::Simulated
    }

    fn offer(&mut self, context: &Context, event: &Event) -> Option<Result<Offer, Obstacle>> {
        let ours = context.unit_of(event);
        if ours.is_some_and(|unit| unit.registers.is_some() && event.is_raw()) {
            return None;
        }
        let pool = self.pools.get(event, || Ok((pool(context, event)?, ())));
        let kind = event.kind();
        let scale = if kind.is_gauge || kind.measure != ValueUnit::Count {
            FINE
        } else {
            1.0
        };
        Some(pool.map(|(pool, ())| Offer {
            pool: pool.clone(),
            scale,
        }))
    }

    fn open(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        let rates = &mut self.simulation.state().rates;
        for &Assigned { index, group, pool } in groups {
            let mut feeds = Vec::new();
            for instance in &group.instances {
                let cpu = instance.cpu.unwrap_or_default();
                for Member { event, .. } in &group.members {
                    let key = Key::of(event, context.unit_of(event));
                    feeds.push(rates.feed(
                        context.hardware,
                        &pool.unit,
                        &key,
                        event.privilege,
                        cpu,
                    ));
                }
            }
            self.groups.push((index, feeds));
        }
        Ok(Opened::Counting)
    }

    fn read(&mut self, plan: &Plan, into: &mut Sample) {
        let rates = &mut self.simulation.state().rates;
        let now = self.simulation.clock.now();
        for (index, feeds) in &self.groups {
            let group = &plan.groups[*index];
            into.readings[group.reading(0)..][..group.instances.len()]
                .fill(Reading::continuous(now, 0));
            let totals = &mut into.totals[group.totals(0).start..];
            for ((total, feed), member) in totals
                .iter_mut()
                .zip(feeds)
                .zip(group.members.iter().cycle())
            {
                *total = (rates.read(feed, now).total / member.scale) as u64;
            }
        }
    }

    fn close(&mut self) -> Result<()> {
        self.pools = Default::default();
        self.groups.clear();
        Ok(())
    }
}
