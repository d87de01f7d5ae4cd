//! Counts by programming the counters' registers, through the journal.
//!
//! Counters run free: a sample reads each once and writes nothing, unless groups take turns.

mod layout;
mod station;
mod survey;

use std::sync::Arc;
use std::time::Duration;

pub use layout::{BoxRegisters, FIXED_CONTROL, PERF_METRICS, claimable};
use pmctop_drivers::Obstacle;
use station::Station;

use super::Clock;
use super::backend::{Assigned, Backend, Banks, Context, Opened, turn_length};
use crate::journal::Journal;
use crate::plan::place::place;
use crate::plan::{Event, Offer, Plan, Route};
use crate::sample::{Missing, Sample};
use crate::{Error, Result};

#[derive(Default)]
pub struct Counters {
    banks: Banks,
    running: Option<(Journal, Clock)>,
    open: Vec<OpenBank>,
}

struct OpenBank {
    /// The plan's groups that take turns on it.
    groups: Vec<usize>,
    /// Each with the number of its site.
    stations: Vec<(usize, Station)>,
}

impl Counters {
    fn stations(&self) -> impl Iterator<Item = &Station> {
        self.open.iter().flat_map(|bank| &bank.stations).map(|(_, station)| station)
    }
}

impl Backend for Counters {
    fn route(&self) -> Route {
        Route::Counters
    }

    fn offer(&mut self, context: &Context, event: &Event) -> Option<Result<Offer, Obstacle>> {
        let unit = context.unit_of(event).filter(|unit| unit.registers.is_some())?;
        let mut offer = || {
            if context.target.is_task() {
                return Err(Obstacle::new(
                    "registers count whole CPUs, not processes",
                    "add -a, or use --source perf",
                ));
            }
            let (bank, ()) = self
                .banks
                .get(event, || survey::bank(context, unit, event.core_type).map(|bank| (bank, ())))?;
            layout::check(unit, event)?;
            Ok(Offer { bank: bank.clone(), scale: event.kernel_scale.unwrap_or(1.0) })
        };
        Some(offer())
    }

    fn open(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        let (journal, clock) = (context.host.journal()?.clone(), context.host.clock.clone());
        let mut claims = Vec::new();
        for rivals in groups.chunk_by(|a, b| Arc::ptr_eq(a.bank, b.bank)) {
            let bank = rivals[0].bank;
            let slots = |assigned: &Assigned| {
                let events: Vec<_> = assigned.group.members.iter().map(|member| &member.event).collect();
                place(&bank.unit, &bank.free, &events).unwrap_or_default()
            };
            let placed: Vec<_> = rivals.iter().map(|assigned| (assigned.group, slots(assigned))).collect();
            let mut stations = Vec::new();
            for (number, site) in bank.sites.iter().enumerate() {
                let Some(cpu) = site.cpu.and_then(|id| context.machine.cpu(id)).filter(|cpu| cpu.online)
                else {
                    continue;
                };
                let Some(registers) = BoxRegisters::of(&bank.unit, context.machine, site.box_number) else {
                    continue;
                };
                let programs: Vec<_> =
                    placed.iter().map(|(group, slots)| registers.program(group, slots, site)).collect();
                let enables = registers.enables(&programs);
                claims.extend(survey::claims(context, &registers, cpu, &enables, &programs));
                stations.push((number, Station::new(cpu.id, &enables, programs)));
            }
            self.open
                .push(OpenBank { groups: rivals.iter().map(|assigned| assigned.index).collect(), stations });
        }
        // Enables that several boxes share go back last, once all of our selects are off.
        claims.sort_by_key(|claim| claim.unless.is_empty());
        self.running = Some((journal.clone(), clock.clone()));
        journal.claim(claims)?;
        for (_, station) in self.open.iter_mut().flat_map(|bank| &mut bank.stations) {
            station.start(&journal, &clock)?;
        }
        if self.stations().next().is_some()
            && self.stations().all(|station| station.missing() == Some(Missing::NotKept))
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
        for bank in &self.open {
            for (turn, group) in bank.groups.iter().map(|&index| &plan.groups[index]).enumerate() {
                for (site, station) in &bank.stations {
                    into.readings[group.reading(*site)] =
                        station.report(turn, &mut into.totals[group.totals(*site)]);
                }
            }
        }
    }

    fn close(&mut self) -> Result<()> {
        std::mem::take(self).running.map_or(Ok(()), |(journal, _)| journal.release_counters())
    }

    fn is_stale(&self) -> bool {
        self.stations().any(|station| matches!(station.missing(), Some(Missing::Stolen | Missing::Offline)))
    }

    fn upkeep_period(&self, interval: Duration) -> Option<Duration> {
        let rotating = self.open.iter().filter_map(|bank| turn_length(interval, bank.groups.len()));
        rotating.chain(self.stations().map(|station| station.longest_gap() / 4)).min()
    }

    fn upkeep(&mut self) {
        let Some((journal, clock)) = &self.running else { return };
        for (_, station) in self.open.iter_mut().flat_map(|bank| &mut bank.stations) {
            station.collect(journal, clock);
        }
    }
}
