//! Counts by programming the counters' registers, through the journal.
//!
//! Counters run free: a sample reads each once and writes nothing, unless groups take turns.

mod box_driver;
mod layout;
mod survey;

use std::sync::Arc;
use std::time::Duration;

use box_driver::BoxDriver;
pub use layout::{BoxRegisters, FIXED_CONTROL, PERF_METRICS, claimable};
use pmctop_drivers::Obstacle;

use super::Clock;
use super::backend::{Assigned, Backend, Context, Opened, Pools, turn_length};
use crate::journal::Journal;
use crate::plan::assign::assign;
use crate::plan::{BackendId, Event, Offer, Plan};
use crate::sample::{Missing, Sample};
use crate::{Error, Result};

#[derive(Default)]
pub struct MsrCounters {
    pools: Pools,
    running: Option<(Journal, Clock)>,
    open: Vec<OpenBank>,
}

struct OpenBank {
    /// The plan's groups that take turns on it.
    groups: Vec<usize>,
    /// Each with the number of its site.
    box_drivers: Vec<(usize, BoxDriver)>,
}

impl MsrCounters {
    fn box_drivers(&self) -> impl Iterator<Item = &BoxDriver> {
        self.open
            .iter()
            .flat_map(|pool| &pool.box_drivers)
            .map(|(_, box_driver)| box_driver)
    }
}

impl Backend for MsrCounters {
    fn backend_id(&self) -> BackendId {
        BackendId::MsrCounters
    }

    fn offer(&mut self, context: &Context, event: &Event) -> Option<Result<Offer, Obstacle>> {
        let unit = context
            .unit_of(event)
            .filter(|unit| unit.registers.is_some())?;
        let mut offer = || {
            if context.target.is_task() {
                return Err(Obstacle::new(
                    "registers count whole CPUs, not processes",
                    "add -a, or use --source perf",
                ));
            }
            let (pool, ()) = self.pools.get(event, || {
                survey::pool(context, unit, event.core_type).map(|pool| (pool, ()))
            })?;
            layout::check(unit, event)?;
            Ok(Offer {
                pool: pool.clone(),
                scale: event.kernel_scale.unwrap_or(1.0),
            })
        };
        Some(offer())
    }

    fn open(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        let (journal, clock) = (context.host.journal()?.clone(), context.host.clock.clone());
        let mut claims = Vec::new();
        for rivals in groups.chunk_by(|a, b| Arc::ptr_eq(a.pool, b.pool)) {
            let pool = rivals[0].pool;
            let slots = |assigned: &Assigned| {
                let events: Vec<_> = assigned
                    .group
                    .members
                    .iter()
                    .map(|member| &member.event)
                    .collect();
                assign(&pool.unit, &pool.free, &events).unwrap_or_default()
            };
            let placed: Vec<_> = rivals
                .iter()
                .map(|assigned| (assigned.group, slots(assigned)))
                .collect();
            let mut box_drivers = Vec::new();
            for (number, instance) in pool.instances.iter().enumerate() {
                let Some(cpu) = instance
                    .cpu
                    .and_then(|id| context.machine.cpu(id))
                    .filter(|cpu| cpu.online)
                else {
                    continue;
                };
                let Some(registers) =
                    BoxRegisters::of(&pool.unit, context.machine, instance.box_number)
                else {
                    continue;
                };
                let programs: Vec<_> = placed
                    .iter()
                    .map(|(group, slots)| registers.program(group, slots, instance))
                    .collect();
                let enables = registers.enables(&programs);
                claims.extend(survey::claims(
                    context, &registers, cpu, &enables, &programs,
                ));
                box_drivers.push((number, BoxDriver::new(cpu.id, &enables, programs)));
            }
            self.open.push(OpenBank {
                groups: rivals.iter().map(|assigned| assigned.index).collect(),
                box_drivers,
            });
        }
        // Enables that several boxes share go back last, once all of our selects are off.
        claims.sort_by_key(|claim| claim.unless.is_empty());
        self.running = Some((journal.clone(), clock.clone()));
        journal.claim(claims)?;
        for (_, box_driver) in self.open.iter_mut().flat_map(|pool| &mut pool.box_drivers) {
            box_driver.start(&journal, &clock)?;
        }
        if self.box_drivers().next().is_some()
            && self
                .box_drivers()
                .all(|box_driver| box_driver.missing() == Some(Missing::NotKept))
        {
            let fix = "in a virtual machine, have its host pass the PMU through";
            return Err(Error::Unavailable(Obstacle::new(
                "the counters' registers do not keep what is written to them",
                fix,
            )));
        }
        Ok(Opened::Counting)
    }

    fn read(&mut self, plan: &Plan, into: &mut Sample) {
        self.upkeep();
        for pool in &self.open {
            for (turn, group) in pool
                .groups
                .iter()
                .map(|&index| &plan.groups[index])
                .enumerate()
            {
                for (instance, box_driver) in &pool.box_drivers {
                    into.readings[group.reading(*instance)] =
                        box_driver.report(turn, &mut into.totals[group.totals(*instance)]);
                }
            }
        }
    }

    fn close(&mut self) -> Result<()> {
        std::mem::take(self)
            .running
            .map_or(Ok(()), |(journal, _)| journal.release_counters())
    }

    fn is_stale(&self) -> bool {
        self.box_drivers().any(|box_driver| {
            matches!(
                box_driver.missing(),
                Some(Missing::Stolen | Missing::Offline)
            )
        })
    }

    fn upkeep_period(&self, interval: Duration) -> Option<Duration> {
        let rotating = self
            .open
            .iter()
            .filter_map(|pool| turn_length(interval, pool.groups.len()));
        rotating
            .chain(
                self.box_drivers()
                    .map(|box_driver| box_driver.longest_gap() / 4),
            )
            .min()
    }

    fn upkeep(&mut self) {
        let Some((journal, clock)) = &self.running else {
            return;
        };
        for (_, box_driver) in self.open.iter_mut().flat_map(|pool| &mut pool.box_drivers) {
            box_driver.collect(journal, clock);
        }
    }
}
