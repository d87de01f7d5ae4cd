//! Processes and their threads, as Linux's `/proc` lists them.

use std::path::Path;

use crate::sysfs::Sysfs;
use crate::topology::CpuId;

/// What a `stat` file says of a process or a thread.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stat {
    /// Chosen by the process itself: any text at all.
    pub name: String,
    pub is_running: bool,
    /// Every thread has exited, and the parent has not asked yet.
    pub is_dead: bool,
    /// Its CPU time, in the scheduler's ticks.
    pub ticks: u64,
    /// With the id, this tells it from a later process.
    pub started: u64,
    pub last_cpu: CpuId,
}

impl Stat {
    fn parse(line: &str) -> Option<Self> {
        let (name, rest) = line.split_once('(')?.1.rsplit_once(')')?;
        let fields: Vec<_> = rest.split_ascii_whitespace().collect();
        // Numbered as in proc_pid_stat(5), where the state is the third.
        let number = |field: usize| fields.get(field - 3)?.parse::<u64>().ok();
        Some(Self {
            name: name.to_owned(),
            is_running: *fields.first()? == "R",
            is_dead: matches!(fields[0], "Z" | "X") && number(20)? <= 1,
            ticks: number(14)?.saturating_add(number(15)?),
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
            is_dead: false,
            ticks: 29,
            started: 22,
            last_cpu: CpuId(39),
        };
        assert_eq!(stat, Some(expected));
    }
}
