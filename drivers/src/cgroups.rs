//! The cgroup hierarchy that perf_event counts by.

use std::io;
use std::path::{Component, Path, PathBuf};

use crate::Obstacle;
use crate::sysfs::Sysfs;

#[derive(Clone, Debug)]
pub struct Hierarchy {
    root: PathBuf,
    /// Version 2, where each cgroup knows its CPU time.
    pub is_unified: bool,
}

impl Hierarchy {
    pub fn find(sysfs: &Sysfs) -> Result<Self, Obstacle> {
        let mounts = std::fs::read(sysfs.path("proc/self/mounts")).unwrap_or_default();
        let mounts = String::from_utf8_lossy(&mounts);
        let candidate = |line: &str| {
            let [_, folder, kind, options, ..] = line.split(' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            let has_perf =
                kind == "cgroup" && options.split(',').any(|option| option == "perf_event");
            let root = sysfs.path(folder.trim_start_matches('/'));
            (has_perf || kind == "cgroup2").then_some(Self {
                root,
                is_unified: !has_perf,
            })
        };
        // A controller that version 1 has mounted is not in version 2.
        let found = mounts
            .lines()
            .filter_map(candidate)
            .min_by_key(|hierarchy| hierarchy.is_unified);
        found.ok_or_else(|| {
            Obstacle::new("no cgroups are mounted", "mount cgroup2 at /sys/fs/cgroup")
        })
    }

    /// The folder of a cgroup, given by its name or by the folder's own path.
    pub fn folder(&self, name: &str) -> Result<PathBuf, Obstacle> {
        let inside = Path::new(name)
            .strip_prefix(&self.root)
            .unwrap_or(Path::new(name.trim_start_matches('/')));
        let folder = self.root.join(inside);
        if folder.is_dir() && !inside.components().any(|part| part == Component::ParentDir) {
            return Ok(folder);
        }
        let fix = format!(
            "give a label that `--by cgroup` shows, or a folder of {}",
            self.root.display()
        );
        Err(Obstacle::new(format!("there is no cgroup `{name}`"), fix))
    }

    /// As in `/system.slice/cron.service`.
    pub fn name(&self, folder: &Path) -> String {
        format!(
            "/{}",
            folder
                .strip_prefix(&self.root)
                .unwrap_or(folder)
                .components()
                .as_path()
                .display()
        )
    }
}

/// The cgroups at or under `folder` that have none under them.
pub fn leaves(folder: &Path) -> Vec<PathBuf> {
    let mut leaves = Vec::new();
    visit(folder, |folder, is_leaf| {
        if is_leaf {
            leaves.push(folder);
        }
    });
    leaves
}

/// Calls `each` with every cgroup at or under `folder`, and whether it is a leaf.
pub fn visit(folder: &Path, mut each: impl FnMut(PathBuf, bool)) {
    let mut unvisited = vec![folder.to_owned()];
    while let Some(folder) = unvisited.pop() {
        // A folder has two links, and one more for each folder in it. That spares listing each leaf's many files.
        let is_leaf = identify(&folder).is_ok_and(|(_, links)| links == 2);
        if !is_leaf {
            let entries = std::fs::read_dir(&folder).into_iter().flatten().flatten();
            unvisited.extend(
                entries
                    .filter(|e| e.file_type().is_ok_and(|kind| kind.is_dir()))
                    .map(|e| e.path()),
            );
        }
        each(folder, is_leaf);
    }
}

/// The threads of a cgroup of the unified hierarchy, and of those under it. One that is outside the caller's
/// PID namespace has the id 0.
pub fn threads(folder: &Path) -> Vec<u32> {
    let mut threads = Vec::new();
    visit(folder, |folder, _| {
        let listed = std::fs::read_to_string(folder.join("cgroup.threads")).unwrap_or_default();
        threads.extend(listed.lines().flat_map(str::parse::<u32>));
    });
    threads
}

/// Whether a cgroup of the unified hierarchy, or one under it, has a process.
pub fn is_populated(folder: &Path) -> bool {
    let events = std::fs::read_to_string(folder.join("cgroup.events"));
    events.is_ok_and(|events| events.lines().any(|line| line == "populated 1"))
}

/// Whether this is the machine's root cgroup, and not only the root of a container's view.
pub fn is_machine_root(folder: &Path) -> bool {
    folder.join("cgroup.procs").exists() && !folder.join("cgroup.type").exists()
}

/// The kernel's number for a cgroup. One that is made again under the same name gets another.
pub fn id(folder: &Path) -> Option<u32> {
    identify(folder).ok().map(|(inode, _)| inode as u32)
}

/// A folder's inode, and its number of links.
#[cfg(unix)]
fn identify(folder: &Path) -> io::Result<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    folder.metadata().map(|found| (found.ino(), found.nlink()))
}

#[cfg(not(unix))]
fn identify(_: &Path) -> io::Result<(u64, u64)> {
    Err(io::ErrorKind::Unsupported.into())
}

/// The CPU time of a cgroup of the unified hierarchy, in nanoseconds.
pub fn cpu_time(folder: &Path) -> Option<u64> {
    let stat = std::fs::read_to_string(folder.join("cpu.stat")).ok()?;
    stat.lines()
        .find_map(|line| line.strip_prefix("usage_usec "))?
        .parse::<u64>()
        .ok()?
        .checked_mul(1000)
}
