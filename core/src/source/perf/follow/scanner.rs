//! Who has used the CPUs since the last look, by the scheduler's own accounts.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use pmctop_catalog::numbers::NumberList;
use pmctop_drivers::cgroups::{self, Hierarchy};
use pmctop_drivers::cpu_times::CpuTimes;
use pmctop_drivers::{Obstacle, os};

use super::counters::Opener;
use crate::plan::Busiest;
use crate::tasks::TaskKind;

pub struct TaskScanner {
    scope: Busiest,
    /// With the folder to look in, for cgroups and for the processes of one.
    cgroups: Option<(Hierarchy, PathBuf)>,
    pub known: HashMap<u32, Known>,
    /// The CPU time of each thread of the active processes, to see which of them ran.
    thread_ticks: HashMap<u32, u64>,
    cpu_times: Option<Box<dyn CpuTimes>>,
    machine_time: u64,
    /// How long all the counted CPUs were busy between the last two looks. Unknown within a cgroup.
    pub machine_busy: u64,
    looks: u64,
}

#[derive(Default)]
pub struct Known {
    cpu_time: u64,
    look: u64,
    /// Its CPU time between the last two looks; 0 if it was spent outside the scope.
    pub busy: u64,
    /// The kernel would not count it, so it is not tried again.
    pub is_refused: bool,
    pub folder: Option<PathBuf>,
}

impl TaskScanner {
    pub fn new(scope: &Busiest, opener: &Opener) -> Result<Self, Obstacle> {
        let mut cgroups = None;
        if scope.kind == TaskKind::Cgroup || scope.within.is_some() {
            let hierarchy = Hierarchy::find(&opener.sysfs)?;
            if !hierarchy.is_unified {
                let cause =
                    "perf_event is on cgroups of version 1, which do not say how busy they are";
                return Err(Obstacle::new(cause, "name one with -G, and leave out --by"));
            }
            let folder = hierarchy.folder(scope.within.as_deref().unwrap_or("/"))?;
            cgroups = Some((hierarchy, folder));
        }
        let cpu_times = scope
            .within
            .is_none()
            .then(|| os::cpu_times(&opener.sysfs).ok())
            .flatten();
        let (known, thread_ticks, machine_time, machine_busy, looks) = Default::default();
        Ok(Self {
            scope: scope.clone(),
            cgroups,
            known,
            thread_ticks,
            cpu_times,
            machine_time,
            machine_busy,
            looks,
        })
    }

    /// An idle process costs one system call, and no file is opened for it.
    pub fn look(&mut self, opener: &Opener) {
        self.looks += 1;
        match (self.scope.kind, &self.cgroups) {
            (TaskKind::Cgroup, Some((_, top))) => {
                for folder in cgroups::leaves(top) {
                    if let Some((id, cpu_time)) =
                        cgroups::id(&folder).zip(cgroups::cpu_time(&folder))
                    {
                        self.note(id, cpu_time).folder = Some(folder);
                    }
                }
            }
            _ => {
                for id in opener.sysfs.processes() {
                    if let Some(cpu_time) = opener.perf.process_time(id) {
                        self.note(id, cpu_time);
                    }
                }
            }
        }
        self.known.retain(|_, known| known.look == self.looks);
        if self.is_of_processes() {
            self.leave_out_other_processes(opener);
        }
        self.look_at_cpus();
    }

    fn note(&mut self, id: u32, cpu_time: u64) -> &mut Known {
        let known = self.known.entry(id).or_default();
        if cpu_time < known.cpu_time {
            // The id is another's now.
            *known = Known::default();
        }
        (known.busy, known.cpu_time, known.look) =
            (cpu_time - known.cpu_time, cpu_time, self.looks);
        if self.looks == 1 {
            known.busy = 0;
        }
        known
    }

    fn leave_out_other_processes(&mut self, opener: &Opener) {
        let earlier_ticks = std::mem::take(&mut self.thread_ticks);
        let top = self
            .cgroups
            .as_ref()
            .map(|(hierarchy, top)| hierarchy.name(top));
        for (&id, known) in self.known.iter_mut().filter(|(_, known)| known.busy > 0) {
            let is_inside = |top| {
                opener
                    .sysfs
                    .cgroup_of(id)
                    .is_some_and(|own| Path::new(&own).starts_with(top))
            };
            let ran_on = |cpus: &NumberList| {
                let (threads, mut has_run) = (opener.sysfs.threads(id), false);
                for &thread in &threads {
                    let Some(stat) = opener.sysfs.thread_stat(id, thread) else {
                        continue;
                    };
                    let has_worked = earlier_ticks
                        .get(&thread)
                        .is_some_and(|&ticks| ticks < stat.ticks);
                    has_run |= cpus.contains(stat.last_cpu.0)
                        && (threads.len() == 1 || stat.is_running || has_worked);
                    self.thread_ticks.insert(thread, stat.ticks);
                }
                has_run
            };
            if !(top.as_ref().is_none_or(is_inside) && self.scope.cpus.as_ref().is_none_or(ran_on))
            {
                known.busy = 0;
            }
        }
    }

    fn look_at_cpus(&mut self) {
        let (Some(times), mut total) = (&mut self.cpu_times, 0) else {
            return;
        };
        let outcome = times.read(&mut |cpu, time| {
            if self
                .scope
                .cpus
                .as_ref()
                .is_none_or(|cpus| cpus.contains(cpu.0))
            {
                total += time.user + time.kernel;
            }
        });
        if outcome.is_ok() {
            self.machine_busy =
                total.saturating_sub(std::mem::replace(&mut self.machine_time, total));
        }
    }

    pub fn name(&self, opener: &Opener, id: u32) -> Option<String> {
        match self
            .known
            .get(&id)?
            .folder
            .as_ref()
            .zip(self.cgroups.as_ref())
        {
            Some((folder, (hierarchy, _))) => Some(hierarchy.name(folder)),
            None => opener.sysfs.thread_stat(id, id).map(|stat| stat.name),
        }
    }

    pub fn is_of_processes(&self) -> bool {
        self.scope.kind == TaskKind::Process
    }

    /// Whether only a part of a task's work may be in the scope.
    pub fn is_narrowed(&self) -> bool {
        self.is_of_processes() && (self.scope.cpus.is_some() || self.scope.within.is_some())
    }
}
