//! Counts by programming the counters' registers, through the journal.
//!
//! Counters run free: a sample reads each once and writes nothing, unless groups take turns.

mod box_driver;
mod layout;
mod survey;
mod vacancy;

use std::sync::Arc;
use std::time::Duration;

use box_driver::BoxDriver;
use itertools::Itertools;
pub(crate) use layout::{BoxRegisters, FIXED_CONTROL, PERF_METRICS, claimable};
use pmctop_catalog::unit::Pmu;
use pmctop_drivers::Obstacle;
use vacancy::{ForeignCounter, Seat, Vacancies};

use super::Clock;
use super::backend::{Assigned, Backend, Context, Opened, Pools, turn_length};
use crate::journal::{Claim, Journal};
use crate::plan::assign::assign;
use crate::plan::{BackendId, Event, Offer, Plan};
use crate::sample::{Missing, Reading, Sample};
use crate::{Error, Result};

#[derive(Default)]
pub(crate) struct MsrCounters {
    pools: Pools<Arc<Vacancies>>,
    running: Option<(Journal, Clock)>,
    boxes: Vec<OpenBox>,
    /// Some event was refused for lack of a free counter.
    has_refused: bool,
    /// Other owners' counters that cost us values or coverage. A new plan is due when one is released.
    awaited: Vec<ForeignCounter>,
    has_more_room: bool,
}

/// One instance of a pool.
struct OpenBox {
    instance: usize,
    /// The index of each of the pool's groups in the plan, and its seat here if it has one.
    seats: Vec<(usize, Option<Seat>)>,
    /// Absent if no group has a seat.
    driver: Option<BoxDriver>,
}

impl MsrCounters {
    fn box_drivers(&self) -> impl Iterator<Item = &BoxDriver> {
        self.boxes.iter().filter_map(|open| open.driver.as_ref())
    }

    fn try_event(
        &mut self,
        context: &Context,
        unit: &Pmu,
        event: &Event,
    ) -> Result<Offer, Obstacle> {
        if context.target.is_task() {
            return Err(Obstacle::new(
                "registers count whole CPUs, not processes",
                "count the whole machine with -a",
            ));
        }
        let (pool, _) = self
            .pools
            .get(event, || survey::pool(context, unit, event.core_type))?;
        layout::check(unit, event)?;
        self.has_refused |= assign(unit, &pool.free, &[event]).is_none();
        Ok(Offer {
            pool: pool.clone(),
            scale: event.kernel_scale.unwrap_or(1.0),
        })
    }

    /// Prepares a driver for each online box of the pool that these groups share, and gives what they must claim.
    fn prepare(&mut self, context: &Context, rivals: &[Assigned]) -> Vec<Claim> {
        let pool = rivals[0].pool;
        let mut claims = Vec::new();
        let Some(vacancies) = self.pools.about(pool) else {
            return claims;
        };
        let groups: Vec<_> = rivals.iter().map(|assigned| assigned.group).collect();
        for (number, (instance, vacancy)) in pool.instances.iter().zip(&vacancies.boxes).enumerate()
        {
            let Some((cpu, registers)) = survey::reach_box(context, &pool.unit, instance) else {
                continue;
            };
            let (turns, seats) = vacancy::share_out(&pool.unit, &vacancy.free, &groups);
            if turns.len() > 1 || seats.iter().any(Option::is_none) || self.has_refused {
                self.awaited.extend(&vacancy.foreign);
            }
            let programs: Vec<_> = turns
                .iter()
                .map(|turn| registers.program(&turn.members, &turn.assignments, instance))
                .collect();
            let mut driver = None;
            if !programs.is_empty() {
                let enables = registers.enables(&programs);
                claims.extend(survey::claims(
                    context, &registers, cpu, &enables, &programs,
                ));
                driver = Some(BoxDriver::new(cpu.id, &enables, programs));
            }
            self.boxes.push(OpenBox {
                instance: number,
                seats: rivals
                    .iter()
                    .map(|assigned| assigned.index)
                    .zip(seats)
                    .collect(),
                driver,
            });
        }
        claims
    }
}

/// Why no box kept what was written to it.
fn not_kept(context: &Context) -> Obstacle {
    let cause = "the counters' registers do not keep what is written to them";
    if context.machine.identity.hypervisor {
        Obstacle::new(
            cause,
            "have this virtual machine's host pass the PMU through",
        )
    } else if context.host.perf.is_some() {
        Obstacle::new(
            format!("{cause}, as when the kernel counts a task for another tool"),
            "leave out --source, so that the kernel shares the counters",
        )
    } else {
        Obstacle::without_fix(format!(
            "{cause}; another tool or the firmware may be using them"
        ))
    }
}

impl Backend for MsrCounters {
    fn backend_id(&self) -> BackendId {
        BackendId::MsrCounters
    }

    fn offer(&mut self, context: &Context, event: &Event) -> Option<Result<Offer, Obstacle>> {
        // The demo counts its tasks without registers.
        if context.machine.simulated && context.target.is_task() {
            return None;
        }
        let unit = context
            .unit_of(event)
            .filter(|unit| unit.registers.is_some())?;
        Some(self.try_event(context, unit, event))
    }

    fn open(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        let journal = context.host.journal()?;
        let clock = &context.host.clock;
        let mut claims = Vec::new();
        for rivals in groups.chunk_by(|a, b| Arc::ptr_eq(a.pool, b.pool)) {
            claims.extend(self.prepare(context, rivals));
        }
        // Enables that several boxes share go back last, once all of our selects are off.
        claims.sort_by_key(|claim| claim.unless.is_empty());
        self.running = Some((journal.clone(), clock.clone()));
        journal.claim(claims)?;
        for driver in self
            .boxes
            .iter_mut()
            .filter_map(|open| open.driver.as_mut())
        {
            driver.start(journal, clock)?;
        }
        let states = self.box_drivers().map(BoxDriver::missing).all_equal_value();
        if states == Ok(Some(Missing::NotKept)) {
            return Err(Error::Unavailable(not_kept(context)));
        }
        Ok(Opened::Counting)
    }

    fn read(&mut self, plan: &Plan, into: &mut Sample) {
        self.upkeep();
        for open in &self.boxes {
            for (index, seat) in &open.seats {
                let group = &plan.groups[*index];
                into.readings[group.reading(open.instance)] = match (&open.driver, seat) {
                    (Some(driver), Some(seat)) => {
                        driver.report(seat, &mut into.totals[group.totals(open.instance)])
                    }
                    _ => Reading::absent(Missing::Held),
                };
            }
        }
        if let Some((journal, _)) = &self.running {
            self.has_more_room |= self
                .awaited
                .iter()
                .any(|counter| counter.is_released(journal));
        }
    }

    fn close(&mut self) -> Result<()> {
        match std::mem::take(self).running {
            Some((journal, _)) => journal.release_counters(),
            None => Ok(()),
        }
    }

    fn is_stale(&self) -> bool {
        self.has_more_room
            || self
                .box_drivers()
                .any(|driver| matches!(driver.missing(), Some(Missing::Stolen | Missing::Offline)))
    }

    fn upkeep_period(&self, interval: Duration) -> Option<Duration> {
        self.box_drivers()
            .map(|driver| {
                let before_wrap = driver.longest_gap() / 4;
                turn_length(interval, driver.turn_count())
                    .map_or(before_wrap, |turn| turn.min(before_wrap))
            })
            .min()
    }

    fn upkeep(&mut self) {
        let Some((journal, clock)) = &self.running else {
            return;
        };
        for driver in self
            .boxes
            .iter_mut()
            .filter_map(|open| open.driver.as_mut())
        {
            driver.collect(journal, clock);
        }
    }
}
