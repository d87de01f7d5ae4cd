//! Measures the work that has no row: all the CPU time in the scope, less that of the followed tasks.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pmctop_drivers::cpu_times::{CpuTimes, USER_TICK};
use pmctop_drivers::perf::{Perf, PerfGroup, PerfTarget};
use pmctop_drivers::{cgroups, os};

use crate::machine::CpuId;
use crate::source::backend::Context;
use crate::source::perf::user_mode::PROBE;
use crate::tasks::{LeftOut, Task};

/// The CPU time of everything that could have a row.
pub(crate) enum ScopeTime {
    Cpus {
        times: Box<dyn CpuTimes>,
        /// In order. Absent for all of them.
        chosen: Option<Vec<CpuId>>,
    },
    Cgroup(PathBuf),
    Processes {
        perf: Arc<dyn Perf>,
        /// Each one's latest CPU time, which stands once it has gone.
        times: Vec<(u32, u64)>,
    },
    /// A cgroup's own account is of all CPUs together, so it gets a counter on each chosen one.
    CgroupOnCpus(Vec<Box<dyn PerfGroup>>),
}

impl ScopeTime {
    /// Absent where the kernel does not say.
    pub fn open(context: &Context, cgroup: Option<&Path>) -> Option<Self> {
        let online = context
            .cpus(None)
            .filter(|cpu| cpu.online)
            .map(|cpu| cpu.id);
        let chosen: Option<Vec<_>> = context
            .target
            .cpu_list()
            .map(|list| online.filter(|cpu| list.contains(cpu.0)).collect());
        let cgroup = cgroup.filter(|folder| !cgroups::is_machine_root(folder));
        match (cgroup, chosen) {
            (None, chosen) => Some(Self::Cpus {
                times: os::cpu_times(&context.host.sysfs).ok()?,
                chosen,
            }),
            (Some(folder), None) => Some(Self::Cgroup(folder.to_owned())),
            (Some(folder), Some(chosen)) => {
                let perf = context.host.perf.as_ref()?;
                let folder = Arc::new(File::open(folder).ok()?);
                let mut counters = Vec::new();
                for cpu in chosen {
                    let target = PerfTarget::Cgroup(folder.clone(), cpu);
                    counters.push(perf.open(&[PROBE], &target).ok()?);
                }
                Some(Self::CgroupOnCpus(counters))
            }
        }
    }

    pub fn of_processes(perf: Arc<dyn Perf>, processes: &[Task]) -> Self {
        let times = processes.iter().map(|process| (process.id, 0)).collect();
        Self::Processes { perf, times }
    }

    /// A running total in nanoseconds.
    pub fn read(&mut self) -> Option<u64> {
        match self {
            Self::Cpus { times, chosen } => {
                let mut total = 0;
                let outcome = times.read(&mut |cpu, time| {
                    if chosen
                        .as_ref()
                        .is_none_or(|chosen| chosen.binary_search(&cpu).is_ok())
                    {
                        total += time.user + time.kernel;
                    }
                });
                outcome.ok().map(|()| total)
            }
            Self::Cgroup(folder) => cgroups::cpu_time(folder),
            Self::Processes { perf, times } => {
                for (id, time) in &mut *times {
                    *time = perf.process_time(*id).unwrap_or(0).max(*time);
                }
                Some(times.iter().map(|(_, time)| time).sum())
            }
            Self::CgroupOnCpus(counters) => counters
                .iter_mut()
                .map(|counter| Some(counter.read().ok()?.enabled))
                .sum(),
        }
    }

    /// Whether it is from the same account as the CPU time of each task, and so adds up exactly.
    pub fn is_exact(&self) -> bool {
        matches!(self, Self::Cgroup(_) | Self::Processes { .. })
    }
}

/// Active tasks that were seen, and that have no row.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Unfollowed {
    pub tasks: u32,
    /// Their work between the last two looks, in busy CPUs.
    pub cpus: f64,
}

/// The CPU times of one interval, in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub elapsed: u64,
    pub in_scope: u64,
    pub followed: u64,
}

/// Tells work that has no row from the noise in the accounts.
///
/// One short interval cannot do that, so the difference is summed from one look to the next.
#[derive(Debug, Default)]
pub(crate) struct LeftOutMeter {
    is_exact: bool,
    /// Since the last look. It is negative when the tasks' accounts are ahead of the scope's.
    unaccounted: i64,
    elapsed: u64,
    /// Before the last look there was work that no task explains, as of short-lived processes.
    had_unseen_work: bool,
}

impl LeftOutMeter {
    pub fn new(is_exact: bool) -> Self {
        Self {
            is_exact,
            ..Self::default()
        }
    }

    fn noise(&self) -> i64 {
        let noise = if self.is_exact {
            self.elapsed / 1000
        } else {
            // A CPU's times are estimated from its timer's ticks, and rounded.
            2 * USER_TICK + self.elapsed / 50
        };
        noise.cast_signed()
    }

    pub fn measure(&mut self, interval: Interval, seen: Unfollowed) -> Option<LeftOut> {
        let unaccounted = interval.in_scope.cast_signed() - interval.followed.cast_signed();
        self.unaccounted += unaccounted;
        self.elapsed += interval.elapsed;
        let is_real = seen.tasks > 0 || self.had_unseen_work || self.unaccounted > self.noise();
        let cpus = (unaccounted as f64 / interval.elapsed.max(1) as f64).max(seen.cpus);
        let cpus = ((1e3 * cpus).round() / 1e3) as f32;
        if !is_real || cpus <= 0.0 {
            return None;
        }
        Some(LeftOut {
            tasks: seen.tasks,
            cpus,
        })
    }

    /// Starts the sum anew, after a look that found these tasks without a row.
    pub fn restart(&mut self, seen: Unfollowed) {
        let explained = (seen.cpus * self.elapsed as f64) as i64;
        // The look and the sample are not at quite the same moment.
        let skew = if seen.tasks > 0 {
            USER_TICK.cast_signed()
        } else {
            0
        };
        self.had_unseen_work = self.unaccounted - explained > self.noise() + skew;
        // The scope is read first, so a tick that falls between the reads reaches it one sample late.
        self.unaccounted = self.unaccounted.clamp(-2 * USER_TICK.cast_signed(), 0);
        self.elapsed = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The figure for each interval of 10 ms, given the milliseconds in the scope and in rows.
    fn figures(meter: &mut LeftOutMeter, intervals: &[(u64, u64)]) -> Vec<Option<f32>> {
        let measure = |&(in_scope, followed): &(u64, u64)| {
            let interval = Interval {
                elapsed: 10_000_000,
                in_scope: in_scope * 1_000_000,
                followed: followed * 1_000_000,
            };
            let left_out = meter.measure(interval, Unfollowed::default());
            left_out.map(|left_out| left_out.cpus)
        };
        intervals.iter().map(measure).collect()
    }

    #[test]
    fn in_a_cgroup_each_interval_has_its_own_figure() {
        let mut meter = LeftOutMeter::new(true);
        assert_eq!(
            figures(&mut meter, &[(8, 12), (12, 8), (15, 10), (10, 10)]),
            [None, None, Some(0.5), None]
        );
    }

    #[test]
    fn on_a_machine_steady_work_is_told_from_rounding() {
        let mut meter = LeftOutMeter::new(false);
        assert_eq!(figures(&mut meter, &[(20, 10), (0, 10)]), [None, None]);
        assert_eq!(figures(&mut meter, &[(20, 10); 3])[2], Some(1.0));
        meter.restart(Unfollowed::default());
        assert_eq!(figures(&mut meter, &[(20, 10)]), [Some(1.0)]);
    }
}
