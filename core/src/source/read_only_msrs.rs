//! Registers that need no programming: clocks, energy, residencies and temperature. None is ever written.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use pmctop_catalog::unit::{self, Pmu, Register};
use pmctop_drivers::Obstacle;
use pmctop_drivers::registers::RegisterFile;

use super::Clock;
use super::backend::{Assigned, Backend, Context, Opened, Pools};
use crate::Result;
use crate::machine::CpuId;
use crate::plan::{BackendId, Event, Offer, Plan};
use crate::sample::{Missing, Reading, Sample};

/// More than any package draws. It bounds how soon an energy register can wrap.
const MAX_WATTS: f64 = 2000.0;
/// An energy register moves in steps, which are far shorter than this.
const SLOWEST_UPDATE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(crate) struct ReadOnlyMsrs {
    pools: Pools,
    running: Option<(Arc<dyn RegisterFile>, Clock)>,
    groups: Vec<OpenGroup>,
    is_stale: bool,
}

struct OpenGroup {
    index: usize,
    meters: Vec<Meter>,
    /// A longer gap between reads could hide a wrap.
    longest_gap: Duration,
    instances: Vec<OpenInstance>,
}

struct Meter {
    register: Register,
    shift: u32,
    mask: u64,
    is_gauge: bool,
    /// For energy, what one count is.
    joules: Option<f64>,
}

struct OpenInstance {
    cpu: CpuId,
    reading: Reading,
    /// Each member's last raw value, and its total.
    members: Vec<(u64, u64)>,
}

pub(super) fn missing_for(error: &io::Error) -> Missing {
    if error.kind() == io::ErrorKind::NotFound {
        Missing::Offline
    } else {
        Missing::Unreadable
    }
}

/// What one count of a reading is in base units, after making sure that the CPU has the register.
fn probe(registers: &dyn RegisterFile, cpu: CpuId, reading: &unit::Reading) -> Option<f64> {
    let value = registers.read(cpu, reading.register).ok()?;
    let joules = match reading.energy_unit {
        Some(register) => {
            Some(0.5f64.powi((registers.read(cpu, register).ok()? >> 8 & 0x1f) as i32))
        }
        None => reading.scale,
    };
    // A meter that has never moved is not wired to anything.
    if joules.is_some() && value == 0 {
        return None;
    }
    Some(joules.unwrap_or(1.0) * if reading.gauge { 1e-9 } else { 1.0 })
}

impl Backend for ReadOnlyMsrs {
    fn backend_id(&self) -> BackendId {
        BackendId::ReadOnlyMsrs
    }

    fn offer(&mut self, context: &Context, event: &Event) -> Option<Result<Offer, Obstacle>> {
        let unit: &Pmu = context.unit_of(event)?;
        let reading = event.reading_in(unit)?;
        let mut offer = || {
            context.require_cpus(&unit.pmu)?;
            let registers = context.host.registers()?;
            let (pool, ()) = self.pools.get(event, || {
                Ok((
                    context.unlimited(BackendId::ReadOnlyMsrs, &unit.pmu, unit.scope),
                    (),
                ))
            })?;
            // The counted CPUs may be offline for now, and one CPU's fault is not the model's.
            let cpus = context
                .cpus(None)
                .chain(&context.machine.cpus)
                .filter(|cpu| cpu.online);
            let scale = cpus
                .take(2)
                .find_map(|cpu| probe(&**registers, cpu.id, reading));
            let host = if context.machine.identity.hypervisor {
                "virtual machine"
            } else {
                "CPU"
            };
            let scale = scale
                .ok_or_else(|| Obstacle::without_fix(format!("this {host} has no {event}")))?;
            Ok(Offer {
                pool: pool.clone(),
                scale,
            })
        };
        Some(offer())
    }

    fn open(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        self.running = Some((
            context.host.registers()?.clone(),
            context.host.clock.clone(),
        ));
        for &Assigned { index, group, .. } in groups {
            let mut meters = Vec::new();
            let mut longest_gap = Duration::MAX;
            for member in &group.members {
                let Some(reading) = context
                    .unit_of(&member.event)
                    .and_then(|unit| member.event.reading_in(unit))
                else {
                    continue;
                };
                let bits = reading.bits.as_ref().map_or(u64::MAX, |bits| bits.mask());
                let meter = Meter {
                    register: reading.register,
                    shift: bits.trailing_zeros() % 64,
                    mask: bits >> (bits.trailing_zeros() % 64),
                    is_gauge: reading.gauge,
                    joules: (!reading.gauge && bits != u64::MAX).then_some(member.scale),
                };
                if let Some(joules) = meter.joules {
                    longest_gap = longest_gap.min(Duration::from_secs_f64(
                        meter.mask as f64 * joules / MAX_WATTS,
                    ));
                }
                meters.push(meter);
            }
            let instance = |instance: &crate::plan::PmuInstance| OpenInstance {
                cpu: instance.cpu.unwrap_or_default(),
                reading: Reading::absent(Missing::Offline),
                members: vec![(0, 0); group.members.len()],
            };
            self.groups.push(OpenGroup {
                index,
                meters,
                longest_gap,
                instances: group.instances.iter().map(instance).collect(),
            });
        }
        Ok(Opened::Counting)
    }

    fn read(&mut self, plan: &Plan, into: &mut Sample) {
        self.upkeep();
        for open in &self.groups {
            let group = &plan.groups[open.index];
            for (number, instance) in open.instances.iter().enumerate() {
                into.readings[group.reading(number)] = instance.reading;
                into.totals[group.totals(number)]
                    .iter_mut()
                    .zip(&instance.members)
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
            .map(|group| {
                if has_gauge(group) {
                    Duration::from_secs(1)
                } else {
                    group.longest_gap / 2
                }
            })
            .min()
    }

    fn upkeep(&mut self) {
        let Some((registers, clock)) = &self.running else {
            return;
        };
        for OpenGroup {
            meters,
            longest_gap,
            instances,
            ..
        } in &mut self.groups
        {
            for instance in instances {
                let was_online = instance.reading.missing != Some(Missing::Offline);
                instance.reading = instance.read(&**registers, clock, meters, *longest_gap);
                // The reader of a shared register went offline: a new plan picks another.
                self.is_stale |= was_online && instance.reading.missing == Some(Missing::Offline);
            }
        }
    }
}

impl OpenInstance {
    fn read(
        &mut self,
        registers: &dyn RegisterFile,
        clock: &Clock,
        meters: &[Meter],
        longest_gap: Duration,
    ) -> Reading {
        let before = self.reading;
        let mut is_continuous = before.missing.is_none();
        let mut most_joules = 0.0f64;
        for (meter, (last, total)) in meters.iter().zip(&mut self.members) {
            let value = match registers.read(self.cpu, meter.register) {
                Ok(value) => value >> meter.shift & meter.mask,
                Err(error) => {
                    return Reading {
                        missing: Some(missing_for(&error)),
                        ..before
                    };
                }
            };
            // A 64-bit register does not wrap: it was reset, as by a suspend.
            is_continuous &= meter.mask != u64::MAX || value >= *last;
            if meter.joules.is_some() && value == 0 {
                return Reading {
                    missing: Some(Missing::Stuck),
                    ..before
                };
            }
            let step = value.wrapping_sub(std::mem::replace(last, value)) & meter.mask;
            most_joules = most_joules.max(meter.joules.unwrap_or(0.0) * step as f64);
            if !meter.is_gauge {
                *total = total.wrapping_add(if is_continuous { step } else { 0 });
            }
        }
        let now = clock.now();
        let gap = Duration::from_nanos(now - before.at);
        // An energy register that was reset looks as if it had wrapped.
        is_continuous &=
            gap <= longest_gap && most_joules <= MAX_WATTS * (gap + SLOWEST_UPDATE).as_secs_f64();
        for (_, (level, total)) in meters
            .iter()
            .zip(&mut self.members)
            .filter(|(meter, _)| meter.is_gauge && is_continuous)
        {
            *total = total.wrapping_add(level.wrapping_mul(now - before.at));
        }
        Reading::continuous(now, before.epoch + u32::from(!is_continuous))
    }
}
