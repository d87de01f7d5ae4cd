//! Processes and their threads, as Linux's `/proc` lists them.

use std::path::Path;

use crate::cpu_times::USER_TICK;
use crate::sysfs::Sysfs;
use crate::topology::CpuId;

/// What a `stat` file says of a process or a thread. Times are in nanoseconds, rounded down to a
/// [`USER_TICK`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stat {
    /// Chosen by the process itself: any text at all.
    pub name: String,
    pub is_running: bool,
    /// It has begun to exit, and may still be freeing its memory.
    pub is_exiting: bool,
    /// Every thread has exited, and the parent has not asked yet.
    pub is_dead: bool,
    /// The parent is taking its exit status just now.
    pub is_being_reaped: bool,
    pub parent: u32,
    pub threads: u64,
    pub own: Spent,
    /// By the children that it has waited for, and those that they waited for.
    pub children: Spent,
    pub resident_pages: u64,
    /// In ticks since boot. With the id, this tells it from a later process.
    pub started: u64,
    pub last_cpu: CpuId,
}

/// What some threads have used so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spent {
    pub cpu_time: u64,
    /// The part of that in the kernel, which most kernels estimate from their timer's ticks.
    pub system_time: u64,
    pub page_faults: u64,
}

impl Spent {
    pub const NOTHING: Self = Self {
        cpu_time: 0,
        system_time: 0,
        page_faults: 0,
    };

    pub fn plus(self, other: Self) -> Self {
        Self {
            cpu_time: self.cpu_time + other.cpu_time,
            system_time: self.system_time + other.system_time,
            page_faults: self.page_faults + other.page_faults,
        }
    }

    pub fn since(self, earlier: Self) -> Self {
        Self {
            cpu_time: self.cpu_time.saturating_sub(earlier.cpu_time),
            system_time: self.system_time.saturating_sub(earlier.system_time),
            page_faults: self.page_faults.saturating_sub(earlier.page_faults),
        }
    }
}

/// What a thread's `schedstat` file says, in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    pub ran: u64,
    /// On a run queue: it was ready, and another had the CPU. A wait is added once it ends.
    pub waited: u64,
}

/// The kernel cuts the name of a process to this.
const MAX_NAME_BYTES: usize = 15;
/// One of the flags in a `stat` file.
const PF_EXITING: u64 = 4;

impl Stat {
    fn parse(line: &str) -> Option<Self> {
        let (name, rest) = line.split_once('(')?.1.rsplit_once(')')?;
        let fields: Vec<_> = rest.split_ascii_whitespace().collect();
        let state = *fields.first()?;
        // Numbered as in proc_pid_stat(5), where the state is the third.
        let number = |field: usize| fields.get(field - 3)?.parse::<u64>().ok();
        let time = |field: usize| number(field)?.checked_mul(USER_TICK);
        Some(Self {
            name: name.to_owned(),
            is_running: state == "R",
            is_exiting: number(9)? & PF_EXITING != 0,
            is_dead: matches!(state, "Z" | "X") && number(20)? <= 1,
            is_being_reaped: state == "X",
            parent: number(4)? as u32,
            threads: number(20)?,
            own: Spent {
                cpu_time: time(14)?.checked_add(time(15)?)?,
                system_time: time(15)?,
                page_faults: number(10)?.checked_add(number(12)?)?,
            },
            children: Spent {
                cpu_time: time(16)?.checked_add(time(17)?)?,
                system_time: time(17)?,
                page_faults: number(11)?.checked_add(number(13)?)?,
            },
            resident_pages: number(24)?,
            started: number(22)?,
            last_cpu: CpuId(number(39)? as u32),
        })
    }
}

impl Sysfs {
    fn lossy_text(&self, path: String) -> Option<String> {
        std::fs::read(self.path(path))
            .ok()
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    fn ids_in(&self, folder: impl AsRef<Path>) -> Vec<u32> {
        let entries = std::fs::read_dir(self.path(folder))
            .into_iter()
            .flatten()
            .flatten();
        entries
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
            .collect()
    }

    pub fn processes(&self) -> Vec<u32> {
        self.ids_in("proc")
    }

    /// The oldest first.
    pub fn threads(&self, process: u32) -> Vec<u32> {
        self.ids_in(format!("proc/{process}/task"))
    }

    /// Each thread of a process, and of its descendants, as the ids of its process and its own.
    pub fn threads_with_descendants(&self, process: u32) -> Vec<(u32, u32)> {
        let mut found = Vec::new();
        let mut unvisited = vec![process];
        while let Some(process) = unvisited.pop() {
            for thread in self.threads(process) {
                found.push((process, thread));
                let children = self.lossy_text(format!("proc/{process}/task/{thread}/children"));
                let children = children.unwrap_or_default();
                unvisited.extend(
                    children
                        .split_ascii_whitespace()
                        .flat_map(str::parse::<u32>),
                );
            }
        }
        found
    }

    /// The process that a thread belongs to.
    pub fn process_of(&self, thread: u32) -> Option<u32> {
        let status = self.lossy_text(format!("proc/{thread}/status"))?;
        status
            .lines()
            .find_map(|line| line.strip_prefix("Tgid:"))?
            .trim()
            .parse()
            .ok()
    }

    /// Of one thread. A process's own `stat` would add up all of its threads first.
    pub fn thread_stat(&self, process: u32, thread: u32) -> Option<Stat> {
        Stat::parse(&self.lossy_text(format!("proc/{process}/task/{thread}/stat"))?)
    }

    /// Absent if the thread has gone, or the kernel keeps no such account.
    pub fn thread_schedule(&self, process: u32, thread: u32) -> Option<Schedule> {
        let line = self.lossy_text(format!("proc/{process}/task/{thread}/schedstat"))?;
        let mut numbers = line.split_ascii_whitespace().map(|word| word.parse().ok());
        Some(Schedule {
            ran: numbers.next()??,
            waited: numbers.next()??,
        })
    }

    /// A thread's CPU time in nanoseconds. Only its own process may read a thread's clock.
    pub fn thread_time(&self, process: u32, thread: u32) -> Option<u64> {
        match self.thread_schedule(process, thread) {
            Some(schedule) if schedule.ran > 0 => Some(schedule.ran),
            _ => Some(self.thread_stat(process, thread)?.own.cpu_time),
        }
    }

    /// Of all of a process's threads together.
    pub fn process_stat(&self, process: u32) -> Option<Stat> {
        Stat::parse(&self.lossy_text(format!("proc/{process}/stat"))?)
    }

    /// The words that a process was started with, as it has left them. A kernel thread has none.
    pub fn command_line(&self, process: u32) -> Vec<String> {
        let text = self.lossy_text(format!("proc/{process}/cmdline"));
        let text = text.unwrap_or_default();
        let words = text.trim_end_matches('\0').split_terminator('\0');
        words.map(str::to_owned).collect()
    }

    /// The living processes of a program, other than the caller.
    pub fn processes_named(&self, program: &str) -> Vec<u32> {
        // The kernel keeps only the start of a long name. A script's comes after its interpreter's.
        let has_whole_name = |id| {
            let words = self.command_line(id);
            let mut names = words.iter().take(2).map(|word| Path::new(word).file_name());
            names.any(|name| name == Some(program.as_ref()))
        };
        let is_its = |&id: &u32| {
            let Some(stat) = self.thread_stat(id, id) else {
                return false;
            };
            let is_cut = stat.name.len() == MAX_NAME_BYTES && program.starts_with(&stat.name);
            !stat.is_dead && (stat.name == program || is_cut && has_whole_name(id))
        };
        let mut ids = self.processes();
        ids.retain(|id| *id != std::process::id() && is_its(id));
        ids
    }

    /// The id that the kernel last gave to a process or a thread.
    pub fn last_pid(&self) -> Option<u32> {
        let load = self.lossy_text("proc/loadavg".to_owned())?;
        load.split_ascii_whitespace().nth(4)?.parse().ok()
    }

    /// How far the CPU time of a running thread may be behind, in nanoseconds. The scheduler adds to
    /// it at each tick of its timer, and a `nohz_full` CPU ticks only once a second.
    pub fn cpu_time_lag(&self) -> u64 {
        let tickless = self.lossy_text("sys/devices/system/cpu/nohz_full".to_owned());
        if tickless.is_some_and(|list| list.starts_with(|first: char| first.is_ascii_digit())) {
            1_000_000_000
        } else {
            USER_TICK
        }
    }

    /// The name of a process's cgroup in the unified hierarchy.
    pub fn cgroup_of(&self, process: u32) -> Option<String> {
        let lines = self.lossy_text(format!("proc/{process}/cgroup"))?;
        lines
            .lines()
            .find_map(|line| line.strip_prefix("0::"))
            .map(str::to_owned)
    }

    /// How many files this process may have open.
    pub fn file_limit(&self) -> Option<usize> {
        let limits = std::fs::read_to_string(self.path("proc/self/limits")).ok()?;
        limits
            .lines()
            .find_map(|line| line.strip_prefix("Max open files"))?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_pose_as_the_fields_after_it() {
        let fields: Vec<_> = (4..=52).map(|field| field.to_string()).collect();
        let stat = Stat::parse(&format!("7 (a) Z 1\n(b) R {}\n", fields.join(" ")));
        let name = "a) Z 1\n(b".to_owned();
        let expected = Stat {
            name,
            is_running: true,
            is_exiting: false,
            is_dead: false,
            is_being_reaped: false,
            parent: 4,
            threads: 20,
            own: Spent {
                cpu_time: (14 + 15) * USER_TICK,
                system_time: 15 * USER_TICK,
                page_faults: 10 + 12,
            },
            children: Spent {
                cpu_time: (16 + 17) * USER_TICK,
                system_time: 17 * USER_TICK,
                page_faults: 11 + 13,
            },
            resident_pages: 24,
            started: 22,
            last_cpu: CpuId(39),
        };
        assert_eq!(stat, Some(expected));
    }
}
