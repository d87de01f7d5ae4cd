//! The kernel's small text files, under a root that tests can replace.

use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use pmctop_catalog::numbers::NumberList;

const ONLINE: &str = "sys/devices/system/cpu/online";
const NMI_WATCHDOG: &str = "proc/sys/kernel/nmi_watchdog";

/// A small file that stays open, so that a look at it is one system call and allocates nothing.
pub struct WatchedFile {
    file: File,
    last: Option<u64>,
}

impl WatchedFile {
    /// Whether its text may differ from that at the last call.
    pub fn has_changed(&mut self) -> bool {
        let (mut text, mut hasher) = ([0; 4096], DefaultHasher::new());
        let now = read_from_start(&self.file, &mut text).ok().map(|length| {
            hasher.write(&text[..length]);
            hasher.finish()
        });
        std::mem::replace(&mut self.last, now) != now || now.is_none()
    }
}

/// Reads an open file anew, in one system call.
pub(crate) fn read_from_start(file: &File, text: &mut [u8]) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, text, 0);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, text, 0);
}

#[derive(Clone, Debug)]
pub struct Sysfs {
    root: PathBuf,
}

impl Default for Sysfs {
    fn default() -> Self {
        Self::at("/")
    }
}

impl Sysfs {
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    /// The value of a file that has one line. Ending at its newline saves two system calls of five.
    pub fn value<T: std::str::FromStr>(&self, path: impl AsRef<Path>) -> Option<T> {
        let mut line = String::new();
        BufReader::new(File::open(self.path(path)).ok()?)
            .read_line(&mut line)
            .ok()?;
        // The files of a hybrid's events can be padded with NUL bytes.
        line.split('\0').next()?.trim().parse().ok()
    }

    /// The names in a folder, sorted.
    pub fn list(&self, path: impl AsRef<Path>) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(path))
            .into_iter()
            .flatten()
            .flatten();
        let mut names: Vec<_> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect();
        names.sort_unstable();
        names
    }

    pub fn online_cpus(&self) -> Option<NumberList> {
        self.value(ONLINE)
    }

    /// The CPUs that are online, or could be brought online.
    pub fn present_cpus(&self) -> Option<NumberList> {
        self.value("sys/devices/system/cpu/present")
    }

    pub fn watch_online_cpus(&self) -> Option<WatchedFile> {
        let file = File::open(self.path(ONLINE)).ok()?;
        Some(WatchedFile { file, last: None })
    }

    pub fn perf_event_paranoid(&self) -> Option<i32> {
        self.value("proc/sys/kernel/perf_event_paranoid")
    }

    pub fn nmi_watchdog(&self) -> bool {
        self.value(NMI_WATCHDOG) == Some(1)
    }

    pub fn watch_nmi_watchdog(&self) -> Option<WatchedFile> {
        let file = File::open(self.path(NMI_WATCHDOG)).ok()?;
        Some(WatchedFile { file, last: None })
    }

    /// The lockdown mode, if one is on.
    pub fn lockdown(&self) -> Option<String> {
        let modes = self.value::<String>("sys/kernel/security/lockdown")?;
        let chosen = modes.split_once('[')?.1.split_once(']')?.0;
        (chosen != "none").then(|| chosen.to_owned())
    }

    pub fn msr_writes_off(&self) -> bool {
        self.value::<String>("sys/module/msr/parameters/allow_writes")
            .as_deref()
            == Some("off")
    }

    /// The temperature file of each of AMD's nodes, in the order of the nodes. Each holds thousandths of a degree.
    pub fn amd_temperature_files(&self) -> Vec<PathBuf> {
        let sensors = self
            .list("sys/class/hwmon")
            .into_iter()
            .map(|name| Path::new("sys/class/hwmon").join(name));
        let mut sensors: Vec<_> = sensors
            .filter(|s| self.value::<String>(s.join("name")).as_deref() == Some("k10temp"))
            .collect();
        sensors.sort_by_cached_key(|sensor| {
            std::fs::canonicalize(self.path(sensor.join("device"))).ok()
        });
        // The first input is Tctl, which some parts raise by an offset. Those have the true Tdie second.
        let input = |sensor: PathBuf| {
            let has_die =
                self.value::<String>(sensor.join("temp2_label")).as_deref() == Some("Tdie");
            self.path(sensor.join(if has_die {
                "temp2_input"
            } else {
                "temp1_input"
            }))
        };
        sensors.into_iter().map(input).collect()
    }
}
