//! The `hwmon` unit: AMD's package temperature, which no register of ours has.

use std::collections::BTreeSet;
use std::path::PathBuf;

use pmctop_catalog::unit_kind::Provider;
use pmctop_drivers::Obstacle;
use pmctop_drivers::sysfs::Sysfs;

use super::Clock;
use super::backend::{Assigned, Backend, Context, Opened, Pools};
use crate::Result;
use crate::machine::{SharedBy, domain};
use crate::plan::{BackendId, CounterPool, Event, Offer, Plan};
use crate::sample::{Missing, Reading, Sample};

#[derive(Default)]
pub(crate) struct Sensors {
    /// With the file of each instance.
    pools: Pools<Vec<PathBuf>>,
    running: Option<Running>,
}

struct Running {
    group: usize,
    clock: Clock,
    sysfs: Sysfs,
    sensors: Vec<Sensor>,
}

struct Sensor {
    file: PathBuf,
    read_at: u64,
    /// Thousandths of a degree, times microseconds.
    total: u64,
}

/// An instance for each sensor, and the file of each.
fn pool(context: &Context, unit: &str) -> Result<(CounterPool, Vec<PathBuf>), Obstacle> {
    context.require_cpus(unit)?;
    if !pmctop_drivers::IS_LINUX {
        return Err(Obstacle::without_fix(
            "pmctop reads AMD's temperature sensor only on Linux",
        ));
    }
    let machine = context.machine;
    let files = context.host.sysfs.amd_temperature_files();
    let scope = [SharedBy::Socket, SharedBy::Die]
        .into_iter()
        .find(|&scope| machine.count(scope) == files.len())
        .ok_or_else(|| why_no_sensors(context, files.len()))?;
    let pool = context.unlimited(BackendId::Sensors, unit, scope);
    // The files are in the order of their sockets or dies.
    let domains: BTreeSet<_> = machine.cpus.iter().map(|cpu| domain(cpu, scope)).collect();
    let counted_files = pool
        .instances
        .iter()
        .filter_map(|instance| machine.cpu(instance.cpu?))
        .map(|cpu| files[domains.range(..domain(cpu, scope)).count()].clone())
        .collect();
    Ok((pool, counted_files))
}

fn why_no_sensors(context: &Context, found: usize) -> Obstacle {
    if found > 0 {
        Obstacle::without_fix(format!(
            "{found} temperature sensors are neither one for each socket nor one for each die"
        ))
    } else if context.machine.identity.hypervisor {
        Obstacle::without_fix("this virtual machine has no temperature sensor")
    } else if context.host.sysfs.path("sys/module/k10temp").exists() {
        Obstacle::without_fix("the kernel's k10temp driver finds no temperature sensor on this CPU")
    } else {
        Obstacle::new(
            "there is no temperature sensor",
            "run `sudo modprobe k10temp`",
        )
    }
}

impl Backend for Sensors {
    fn backend_id(&self) -> BackendId {
        BackendId::Sensors
    }

    fn offer(&mut self, context: &Context, event: &Event) -> Option<Result<Offer, Obstacle>> {
        if event.kind().provider != Provider::Sensor {
            return None;
        }
        let pool = self.pools.get(event, || pool(context, &event.unit));
        Some(pool.map(|(pool, _)| Offer {
            pool: pool.clone(),
            scale: 1e-9,
        }))
    }

    fn open(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        let clock = context.host.clock.clone();
        let files = self.pools.about(groups[0].pool).into_iter().flatten();
        let sensors = files
            .map(|file| Sensor {
                file: file.clone(),
                read_at: clock.now(),
                total: 0,
            })
            .collect();
        self.running = Some(Running {
            group: groups[0].index,
            clock,
            sysfs: context.host.sysfs.clone(),
            sensors,
        });
        Ok(Opened::Counting)
    }

    fn read(&mut self, plan: &Plan, into: &mut Sample) {
        let Some(Running {
            group,
            clock,
            sysfs,
            sensors,
        }) = &mut self.running
        else {
            return;
        };
        let group = &plan.groups[*group];
        for (instance, sensor) in sensors.iter_mut().enumerate() {
            let level = sysfs.value::<u32>(&sensor.file);
            let now = clock.now();
            let micros = (now - std::mem::replace(&mut sensor.read_at, now)) / 1000;
            sensor.total += u64::from(level.unwrap_or(0)) * micros;
            into.totals[group.totals(instance)].fill(sensor.total);
            into.readings[group.reading(instance)] = match level {
                Some(_) => Reading::continuous(now, 0),
                None => Reading::absent(Missing::Unreadable),
            };
        }
    }

    fn close(&mut self) -> Result<()> {
        *self = Self::default();
        Ok(())
    }
}
