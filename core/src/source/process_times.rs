//! The busiest processes by CPU time. It comes from the scheduler's accounts, so it opens no counter
//! and needs no privilege.

use std::collections::HashMap;
use std::sync::Arc;

use super::Host;

#[derive(Clone, Debug, PartialEq)]
pub struct BusyProcess {
    pub id: u32,
    pub name: String,
    /// How many CPUs it kept busy.
    pub cpus: f64,
}

pub struct ProcessTimes {
    host: Arc<Host>,
    /// Each process's CPU time at the last look, in nanoseconds.
    times: HashMap<u32, u64>,
    looked_at: Option<u64>,
}

impl ProcessTimes {
    /// Absent on a system whose processes we cannot list.
    pub fn of(host: Arc<Host>) -> Option<Self> {
        (host.perf.is_some() || host.simulation.is_some()).then(|| Self {
            host,
            times: HashMap::new(),
            looked_at: None,
        })
    }

    /// At most so many of those that have worked since the last look, the busiest first.
    /// The first look finds none. An idle process costs one system call, and no file is opened for it.
    pub fn look(&mut self, most: usize) -> Vec<BusyProcess> {
        let mut busy = match &self.host.simulation {
            Some(simulation) => simulation.busy_processes(),
            None => self.read(),
        };
        busy.sort_by(|a, b| b.cpus.total_cmp(&a.cpus).then(a.id.cmp(&b.id)));
        let named = busy.into_iter().filter_map(|mut process| {
            if self.host.simulation.is_none() {
                process.name = self.host.sysfs.thread_stat(process.id, process.id)?.name;
            }
            Some(process)
        });
        named.take(most).collect()
    }

    /// The processes that have worked, without their names.
    fn read(&mut self) -> Vec<BusyProcess> {
        let time_of = |id| Some((id, self.host.perf.as_ref()?.process_time(id)?));
        let ids = self.host.sysfs.processes().into_iter();
        let earlier_times = std::mem::replace(&mut self.times, ids.filter_map(time_of).collect());
        let now = self.host.clock.now();
        let Some(then) = self.looked_at.replace(now).filter(|&then| then < now) else {
            return Vec::new();
        };
        let mut busy = Vec::new();
        for (&id, &time) in &self.times {
            // A process that is new, or has an ended one's pid, has done all its work since then.
            let earlier = earlier_times.get(&id).filter(|&&earlier| earlier <= time);
            let worked = time - earlier.unwrap_or(&0);
            if worked > 0 {
                busy.push(BusyProcess {
                    id,
                    name: String::new(),
                    cpus: worked as f64 / (now - then) as f64,
                });
            }
        }
        busy
    }
}
