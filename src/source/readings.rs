//! Registers that need no programming: clocks, energy, residencies and temperature. None is ever written.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use pmctop_catalog::unit::{self, Register, Unit};
use pmctop_drivers::Obstacle;
use pmctop_drivers::registers::RegisterFile;

use super::Clock;
use super::backend::{Assigned, Backend, Banks, Context, Opened};
use crate::Result;
use crate::machine::CpuId;
use crate::plan::{Event, Offer, Plan, Route};
use crate::sample::{Missing, Reading, Sample};

/// More than any package draws. It bounds how soon an energy register can wrap.
const MOST_WATTS: f64 = 2000.0;

#[derive(Default)]
pub struct Readings {
    banks: Banks,
    running: Option<(Arc<dyn RegisterFile>, Clock)>,
    groups: Vec<OpenGroup>,
    is_stale: bool,
}

struct OpenGroup {
    index: usize,
    meters: Vec<Meter>,
    /// A longer gap between reads could hide a wrap.
    longest_gap: Duration,
    sites: Vec<OpenSite>,
}

struct Meter {
    register: Register,
    shift: u32,
    mask: u64,
    is_gauge: bool,
}

struct OpenSite {
    cpu: CpuId,
    reading: Reading,
    /// Each member's last raw value, and its total.
    members: Vec<(u64, u64)>,
}

pub(super) fn missing_for(error: &io::Error) -> Missing {
    if error.kind() == io::ErrorKind::NotFound { Missing::Offline } else { Missing::Unreadable }
}

/// What one count of a reading is in base units, after making sure that the CPU has the register.
fn probe(registers: &dyn RegisterFile, cpu: CpuId, reading: &unit::Reading) -> Option<f64> {
    let value = registers.read(cpu, reading.register).ok()?;
    let joules = match reading.energy_unit {
        Some(register) => Some(0.5f64.powi((registers.read(cpu, register).ok()? >> 8 & 0x1f) as i32)),
        None => reading.scale,
    };
    // A meter that has never moved is not wired to anything.
    if joules.is_some() && value == 0 {
        return None;
    }
    Some(joules.unwrap_or(1.0) * if reading.gauge { 1e-9 } else { 1.0 })
}

impl Backend for Readings {
    fn route(&self) -> Route {
        Route::Readings
    }

    fn offer(&mut self, context: &Context, event: &Event) -> Option<Result<Offer, Obstacle>> {
        let unit: &Unit = context.unit_of(event)?;
        let reading = event.reading_in(unit)?;
        let mut offer = || {
            context.require_cpus(&unit.pmu)?;
            let registers = context.host.registers()?;
            let (bank, ()) = self
                .banks
                .get(event, || Ok((context.unlimited(Route::Readings, &unit.pmu, unit.scope), ())))?;
            let scale = context
                .cpus(None)
                .find(|cpu| cpu.online)
                .and_then(|cpu| probe(&**registers, cpu.id, reading));
            let scale = scale.ok_or_else(|| Obstacle::without_fix(format!("this CPU has no {event}")))?;
            Ok(Offer { bank: bank.clone(), scale })
        };
        Some(offer())
    }

    fn open(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        self.running = Some((context.host.registers()?.clone(), context.host.clock.clone()));
        for &Assigned { index, group, .. } in groups {
            let (mut meters, mut longest_gap) = (Vec::new(), Duration::MAX);
            for member in &group.members {
                let Some(reading) =
                    context.unit_of(&member.event).and_then(|unit| member.event.reading_in(unit))
                else {
                    continue;
                };
                let bits = reading.bits.as_ref().map_or(u64::MAX, |bits| bits.mask());
                let meter = Meter {
                    register: reading.register,
                    shift: bits.trailing_zeros() % 64,
                    mask: bits >> (bits.trailing_zeros() % 64),
                    is_gauge: reading.gauge,
                };
                if !meter.is_gauge && meter.mask != u64::MAX {
                    longest_gap = longest_gap
                        .min(Duration::from_secs_f64(meter.mask as f64 * member.scale / MOST_WATTS));
                }
                meters.push(meter);
            }
            let site = |site: &crate::plan::Site| OpenSite {
                cpu: site.cpu.unwrap_or_default(),
                reading: Reading::absent(Missing::Offline),
                members: vec![(0, 0); group.members.len()],
            };
            self.groups.push(OpenGroup {
                index,
                meters,
                longest_gap,
                sites: group.sites.iter().map(site).collect(),
            });
        }
        Ok(Opened::Counting)
    }

    fn read(&mut self, plan: &Plan, into: &mut Sample) {
        self.upkeep();
        for open in &self.groups {
            let group = &plan.groups[open.index];
            for (number, site) in open.sites.iter().enumerate() {
                into.readings[group.reading(number)] = site.reading;
                into.totals[group.totals(number)]
                    .iter_mut()
                    .zip(&site.members)
                    .for_each(|(out, (_, total))| *out = *total);
            }
        }
    }

    fn close(&mut self) -> Result<()> {
        *self = Self::default();
        Ok(())
    }

    fn is_stale(&self) -> bool {
        self.is_stale
    }

    fn upkeep_period(&self, _interval: Duration) -> Option<Duration> {
        let has_gauge = |group: &OpenGroup| group.meters.iter().any(|meter| meter.is_gauge);
        self.groups
            .iter()
            .map(|group| if has_gauge(group) { Duration::from_secs(1) } else { group.longest_gap / 2 })
            .min()
    }

    fn upkeep(&mut self) {
        let Some((registers, clock)) = &self.running else { return };
        for OpenGroup { meters, longest_gap, sites, .. } in &mut self.groups {
            for site in sites {
                let was_online = site.reading.missing != Some(Missing::Offline);
                site.reading = site.read(&**registers, clock, meters, *longest_gap);
                // The reader of a shared register went offline: a new plan picks another.
                self.is_stale |= was_online && site.reading.missing == Some(Missing::Offline);
            }
        }
    }
}

impl OpenSite {
    fn read(
        &mut self,
        registers: &dyn RegisterFile,
        clock: &Clock,
        meters: &[Meter],
        longest_gap: Duration,
    ) -> Reading {
        let before = self.reading;
        let gap = clock.now() - before.at;
        let mut is_continuous = before.missing.is_none() && Duration::from_nanos(gap) <= longest_gap;
        for (meter, (last, total)) in meters.iter().zip(&mut self.members) {
            let value = match registers.read(self.cpu, meter.register) {
                Ok(value) => value >> meter.shift & meter.mask,
                Err(error) => return Reading { missing: Some(missing_for(&error)), ..before },
            };
            // A 64-bit register does not wrap: it was reset, as by a suspend.
            is_continuous &= meter.mask != u64::MAX || value >= *last;
            if is_continuous && !meter.is_gauge {
                *total = total.wrapping_add(value.wrapping_sub(*last) & meter.mask);
            }
            *last = value;
        }
        let now = clock.now();
        for (_, (level, total)) in
            meters.iter().zip(&mut self.members).filter(|(meter, _)| meter.is_gauge && is_continuous)
        {
            *total = total.wrapping_add(level.wrapping_mul(now - before.at));
        }
        Reading::continuous(now, before.epoch + u32::from(!is_continuous))
    }
}
