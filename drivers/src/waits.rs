//! Linux's files on the time that tasks were kept from running. All times are running totals in nanoseconds.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use crate::sysfs::{Sysfs, read_from_start};
use crate::topology::CpuId;

const MICROSECOND: u64 = 1000;

/// One time in a small file that stays open, so that reading it is one system call.
pub struct WaitFile {
    file: File,
    /// The time follows the first of these in the file.
    key: &'static str,
    /// In nanoseconds.
    unit: u64,
}

impl WaitFile {
    /// Absent unless the file has the time.
    fn open(path: PathBuf, key: &'static str, unit: u64) -> Option<Self> {
        let file = File::open(path).ok()?;
        let opened = Self { file, key, unit };
        opened.read().map(|_| opened)
    }

    /// The time in which some task of the machine stalled for `cpu`, `memory` or `io`.
    pub fn machine_pressure(sysfs: &Sysfs, resource: &str) -> Option<Self> {
        Self::pressure(sysfs.path(format!("proc/pressure/{resource}")))
    }

    /// The same for a cgroup.
    pub fn cgroup_pressure(folder: &Path, resource: &str) -> Option<Self> {
        Self::pressure(folder.join(format!("{resource}.pressure")))
    }

    /// The line for `some` comes before that for `full`.
    fn pressure(path: PathBuf) -> Option<Self> {
        Self::open(path, "total=", MICROSECOND)
    }

    /// The time for which a quota held a cgroup back, added up over CPUs. `name` is its path in the hierarchy.
    pub fn throttling(sysfs: &Sysfs, folder: &Path, name: &str) -> Option<Self> {
        // A cgroup without the controller is scheduled as a part of the nearest one that has it.
        let mut folders = folder
            .ancestors()
            .take_while(|folder| folder.join("cgroup.procs").exists());
        let unified = folders.find_map(|folder| {
            // The first, from Linux 6.6, also has what the quotas of the cgroups above did.
            let mut paths = ["cpu.stat.local", "cpu.stat"]
                .into_iter()
                .map(|file| folder.join(file));
            paths.find_map(|path| Self::open(path, "throttled_usec ", MICROSECOND))
        });
        unified.or_else(|| {
            let version_1 = sysfs
                .path("sys/fs/cgroup/cpu")
                .join(name.trim_start_matches('/'));
            Self::open(version_1.join("cpu.stat"), "throttled_time ", 1)
        })
    }

    /// Absent once its cgroup has been removed.
    pub fn read(&self) -> Option<u64> {
        let mut bytes = [0; 1024];
        let length = read_from_start(&self.file, &mut bytes).ok()?;
        let (_, rest) = std::str::from_utf8(&bytes[..length])
            .ok()?
            .split_once(self.key)?;
        let number: u64 = rest.split_ascii_whitespace().next()?.parse().ok()?;
        number.checked_mul(self.unit)
    }
}

/// `/proc/schedstat`, which a kernel has if it was built with `CONFIG_SCHEDSTATS`.
pub struct RunQueues {
    file: File,
    text: String,
}

impl RunQueues {
    pub fn open(sysfs: &Sysfs) -> Option<Self> {
        Some(Self {
            file: File::open(sysfs.path("proc/schedstat")).ok()?,
            text: String::new(),
        })
    }

    /// Each online CPU, with the time that tasks have waited on its run queue.
    pub fn read(&mut self) -> io::Result<impl Iterator<Item = (CpuId, u64)>> {
        self.text.clear();
        self.file.rewind()?;
        self.file.read_to_string(&mut self.text)?;
        Ok(self.text.lines().filter_map(|line| {
            let mut words = line.strip_prefix("cpu")?.split_ascii_whitespace();
            let cpu = CpuId(words.next()?.parse().ok()?);
            // It is the eighth field in the kernel's sched-stats.rst.
            Some((cpu, words.nth(7)?.parse().ok()?))
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree(files: &[(&str, &str)]) -> (tempfile::TempDir, Sysfs) {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let sysfs = Sysfs::at(root.path());
        (root, sysfs)
    }

    #[test]
    fn each_time_is_taken_from_its_own_field() {
        let (_root, sysfs) = tree(&[
            (
                "proc/schedstat",
                "version 16\ntimestamp 9\ncpu0 1 2 3 4 5 6 7 80 9\ndomain0 3 0\ncpu2 1 2 3 4 5 6 7 82 9\n",
            ),
            (
                "proc/pressure/io",
                "some avg10=1.00 avg60=2.00 avg300=3.00 total=7\nfull avg10=0.00 avg60=0.00 avg300=0.00 total=5\n",
            ),
        ]);
        let waits: Vec<_> = RunQueues::open(&sysfs).unwrap().read().unwrap().collect();
        assert_eq!(waits, [(CpuId(0), 80), (CpuId(2), 82)]);
        assert_eq!(
            WaitFile::machine_pressure(&sysfs, "io").unwrap().read(),
            Some(7000)
        );
        assert!(WaitFile::machine_pressure(&sysfs, "cpu").is_none());
    }

    #[test]
    fn a_cgroup_is_throttled_with_the_nearest_that_has_the_controller() {
        let (_root, sysfs) = tree(&[
            ("pod/cgroup.procs", ""),
            (
                "pod/cpu.stat",
                "usage_usec 9\nnr_throttled 1\nthrottled_usec 2\n",
            ),
            ("pod/cpu.stat.local", "throttled_usec 3\n"),
            ("pod/app/cgroup.procs", ""),
            ("pod/app/cpu.stat", "usage_usec 9\n"),
            (
                "sys/fs/cgroup/cpu/old/cpu.stat",
                "nr_throttled 1\nthrottled_time 4\n",
            ),
        ]);
        let throttled = |name| WaitFile::throttling(&sysfs, &sysfs.path(name), name)?.read();
        assert_eq!(
            ["pod/app", "old", "other"].map(throttled),
            [Some(3000), Some(4), None]
        );
    }
}
