//! Linux's resctrl file system, which says how much L3 and memory traffic a group of threads has.
//!
//! Only monitor groups are written here. They choose no cache allocation, so they change nobody's speed.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use crate::sysfs::{Sysfs, read_from_start};
use crate::{IS_LINUX, Obstacle};

const MOUNT: &str = "sys/fs/resctrl";
/// The folders at the top that are no control groups.
const NOT_GROUPS: [&str; 3] = ["info", "mon_data", "mon_groups"];
/// Another program's lock is awaited for this many steps.
const LOCK_STEPS: u32 = 50;
const LOCK_STEP: Duration = Duration::from_millis(5);

/// Where a thread is. Each name is empty for the default.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GroupName {
    pub control: String,
    pub monitor: String,
}

impl GroupName {
    pub fn is_control_group(&self) -> bool {
        self.monitor.is_empty()
    }

    /// Whether its numbers have those of the other. A control group's include its monitor groups'.
    pub fn covers(&self, other: &Self) -> bool {
        self.control == other.control && (self.is_control_group() || self.monitor == other.monitor)
    }
}

/// What one of a group's files says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Bytes(u64),
    /// The hardware has no number just now, or reports an error.
    Unavailable,
    /// The kernel had no bandwidth counter left for the group.
    Unassigned,
}

/// One event of one group in one L3. It stays open, so that a read is one system call.
pub struct ValueFile(File);

impl ValueFile {
    /// Fails once the group or the L3 is gone.
    pub fn read(&self) -> io::Result<Value> {
        let mut text = [0; 32];
        let length = read_from_start(&self.0, &mut text)?;
        let text = str::from_utf8(&text[..length]).unwrap_or_default().trim();
        Ok(match text.parse() {
            Ok(bytes) => Value::Bytes(bytes),
            Err(_) if text == "Unassigned" => Value::Unassigned,
            Err(_) => Value::Unavailable,
        })
    }
}

/// A monitor group's `tasks`, open for writing.
pub struct Entrance(File);

impl Entrance {
    /// Takes the thread from whichever group it is in, so the caller must have looked first.
    pub fn admit(&mut self, thread: u32) -> io::Result<()> {
        self.0.write_all(format!("{thread}\n").as_bytes())
    }
}

#[derive(Clone, Debug)]
pub struct Resctrl {
    sysfs: Sysfs,
    root: PathBuf,
}

impl Resctrl {
    /// The file system, if it is mounted.
    pub fn find(sysfs: &Sysfs) -> Result<Self, Obstacle> {
        let root = sysfs.path(MOUNT);
        if root.join("info").is_dir() {
            let sysfs = sysfs.clone();
            return Ok(Self { sysfs, root });
        }
        Err(if !IS_LINUX {
            Obstacle::without_fix("only Linux has resctrl")
        } else if root.is_dir() {
            Obstacle::new(
                "resctrl is not mounted",
                "run `sudo mount -t resctrl resctrl /sys/fs/resctrl`",
            )
        } else {
            no_monitoring("this machine has no resctrl")
        })
    }

    /// Refuses an event that it lacks, and a caller who could make no group or see no thread's.
    pub fn require(&self, event: &str) -> Result<(), Obstacle> {
        let features = fs::read_to_string(self.root.join("info/L3_MON/mon_features"));
        if !features.is_ok_and(|listed| listed.lines().any(|known| known == event)) {
            return Err(no_monitoring(&format!("resctrl has no {event} here")));
        }
        // Nothing is written. The open alone shows whether we may.
        if let Err(error) = File::options().write(true).open(self.root.join("tasks")) {
            return Err(match error.kind() {
                io::ErrorKind::PermissionDenied => {
                    Obstacle::new("only root can use resctrl", "run it with sudo")
                }
                io::ErrorKind::ReadOnlyFilesystem => Obstacle::new(
                    "/sys/fs/resctrl is read-only here",
                    "let this container or service write to it",
                ),
                _ => Obstacle::without_fix(format!("cannot open resctrl's tasks: {error}")),
            });
        }
        if self.group_of(std::process::id()).is_none() {
            let cause = "this kernel does not say whose resctrl group a thread is in";
            return Err(Obstacle::new(cause, "use Linux 5.7 or later"));
        }
        Ok(())
    }

    /// Keeps other programs from changing groups until the file is dropped. Absent if one keeps the lock.
    pub fn lock(&self) -> Option<File> {
        let folder = File::open(&self.root).ok()?;
        for _ in 0..LOCK_STEPS {
            match folder.try_lock() {
                Ok(()) => return Some(folder),
                Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_STEP),
                Err(TryLockError::Error(_)) => break,
            }
        }
        None
    }

    /// Absent if the thread has gone.
    pub fn group_of(&self, thread: u32) -> Option<GroupName> {
        let path = self.sysfs.path(format!("proc/{thread}/cpu_resctrl_groups"));
        let bytes = fs::read(path).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let mut lines = text.lines();
        let control = lines.next()?.strip_prefix("res:")?;
        Some(GroupName {
            control: control.trim_start_matches('/').to_owned(),
            monitor: lines.next()?.strip_prefix("mon:")?.to_owned(),
        })
    }

    /// Every group, the default one too.
    pub fn groups(&self) -> Vec<GroupName> {
        let mut controls = self.sysfs.list(MOUNT);
        controls.retain(|name| !NOT_GROUPS.contains(&&**name) && self.root.join(name).is_dir());
        controls.push(String::new());
        let mut groups = Vec::new();
        for control in controls {
            let monitors = self.sysfs.list(self.root.join(&control).join("mon_groups"));
            for monitor in monitors.into_iter().chain([String::new()]) {
                let control = control.clone();
                groups.push(GroupName { control, monitor });
            }
        }
        groups
    }

    /// The names of the folders that each group has for the L3s that are online.
    pub fn caches(&self) -> Vec<String> {
        let mut names = self.sysfs.list(self.root.join("mon_data"));
        names.retain(|name| name.starts_with("mon_L3_"));
        names
    }

    /// Whether each group has bandwidth counters of its own, or says that it has none.
    pub fn assigns_counters(&self) -> bool {
        let modes = fs::read_to_string(self.root.join("info/L3_MON/mbm_assign_mode"));
        modes.is_ok_and(|modes| modes.contains("[mbm_event]"))
    }

    fn folder(&self, group: &GroupName) -> PathBuf {
        if group.is_control_group() {
            return self.root.join(&group.control);
        }
        self.monitor_folder(group)
    }

    /// All that writes goes through here, and so cannot reach a control group.
    fn monitor_folder(&self, group: &GroupName) -> PathBuf {
        let monitors = self.root.join(&group.control).join("mon_groups");
        monitors.join(&group.monitor)
    }

    /// Makes a monitor group. Only the journal calls this.
    pub fn make(&self, group: &GroupName) -> io::Result<()> {
        fs::create_dir(self.monitor_folder(group))
    }

    /// Removes a monitor group, whose threads go back to its control group. Only the journal calls this.
    pub fn remove(&self, group: &GroupName) -> io::Result<()> {
        match fs::remove_dir(self.monitor_folder(group)) {
            // It went with its control group.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }

    pub fn entrance(&self, group: &GroupName) -> io::Result<Entrance> {
        let tasks = self.monitor_folder(group).join("tasks");
        File::options().write(true).open(tasks).map(Entrance)
    }

    /// The threads of a group. To list them, the kernel goes through all of the machine's.
    pub fn threads(&self, group: &GroupName) -> io::Result<Vec<u32>> {
        let listed = fs::read_to_string(self.folder(group).join("tasks"))?;
        Ok(listed.lines().flat_map(str::parse).collect())
    }

    /// Whether a group also counts whatever runs on some CPUs.
    pub fn has_cpus(&self, group: &GroupName) -> bool {
        let list = fs::read_to_string(self.folder(group).join("cpus_list"));
        list.is_ok_and(|list| !list.trim().is_empty())
    }

    pub fn value_file(&self, group: &GroupName, cache: &str, event: &str) -> io::Result<ValueFile> {
        let folder = self.folder(group).join("mon_data").join(cache);
        File::open(folder.join(event)).map(ValueFile)
    }
}

fn no_monitoring(cause: &str) -> Obstacle {
    Obstacle::new(
        cause,
        "most Xeons and EPYCs have it, outside a virtual machine",
    )
}
