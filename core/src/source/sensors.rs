//! The `hwmon` unit: AMD's package temperature, which no register of ours has.

use std::path::PathBuf;

use pmctop_drivers::Obstacle;
use pmctop_drivers::sysfs::Sysfs;

use super::Clock;
use super::backend::{Assigned, Backend, Context, Opened, Pools};
use crate::Result;
use crate::machine::{SharedBy, domain};
use crate::plan::{BackendId, Event, Offer, Plan};
use crate::sample::{Missing, Reading, Sample};

#[derive(Default)]
pub struct Sensors {
    /// With the file of each site.
    pools: Pools<Vec<PathBuf>>,
    running: Option<(usize, Clock, Vec<Sensor>)>,
}

struct Sensor {
    file: PathBuf,
    read_at: u64,
    /// Thousandths of a degree, times microseconds.
    total: u64,
}

impl Backend for Sensors {
    fn backend_id(&self) -> BackendId {
        BackendId::Sensors
    }

    fn offer(&mut self, context: &Context, event: &Event) -> Option<Result<Offer, Obstacle>> {
        if event.unit != "hwmon" {
            return None;
        }
        let pool = self.pools.get(event, || {
            context.require_cpus("hwmon")?;
            if !pmctop_drivers::IS_LINUX {
                return Err(Obstacle::without_fix(
                    "pmctop reads AMD's temperature sensor only on Linux",
                ));
            }
            let (files, machine) = (context.host.sysfs.amd_temperature_files(), context.machine);
            let scope = [SharedBy::Socket, SharedBy::Die]
                .into_iter()
                .find(|&scope| machine.count(scope) == files.len());
            let scope = scope.ok_or_else(|| {
                Obstacle::new(
                    "there is no temperature sensor",
                    "run `sudo modprobe k10temp`",
                )
            })?;
            let pool = context.unlimited(BackendId::Sensors, "hwmon", scope);
            let all: std::collections::BTreeSet<_> =
                machine.cpus.iter().map(|cpu| domain(cpu, scope)).collect();
            let readers = pool
                .instances
                .iter()
                .filter_map(|instance| machine.cpu(instance.cpu?));
            let files = readers
                .map(|cpu| files[all.range(..domain(cpu, scope)).count()].clone())
                .collect();
            Ok((pool, files))
        });
        Some(pool.map(|(pool, _)| Offer {
            pool: pool.clone(),
            scale: 1e-9,
        }))
    }

    fn open(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        let (clock, files) = (
            context.host.clock.clone(),
            self.pools.about(groups[0].pool).into_iter().flatten(),
        );
        let sensors = files
            .map(|file| Sensor {
                file: file.clone(),
                read_at: clock.now(),
                total: 0,
            })
            .collect();
        self.running = Some((groups[0].index, clock, sensors));
        Ok(Opened::Counting)
    }

    fn read(&mut self, plan: &Plan, into: &mut Sample) {
        let Some((group, clock, sensors)) = &mut self.running else {
            return;
        };
        let group = &plan.groups[*group];
        for (instance, sensor) in sensors.iter_mut().enumerate() {
            let (level, now) = (Sysfs::default().value::<u32>(&sensor.file), clock.now());
            let micros = (now - std::mem::replace(&mut sensor.read_at, now)) / 1000;
            sensor.total += u64::from(level.unwrap_or(0)) * micros;
            into.totals[group.totals(instance)].fill(sensor.total);
            into.readings[group.reading(instance)] = level
                .map_or(Reading::absent(Missing::Unreadable), |_| {
                    Reading::continuous(now, 0)
                });
        }
    }

    fn close(&mut self) -> Result<()> {
        *self = Self::default();
        Ok(())
    }
}
