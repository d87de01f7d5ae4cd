//! When controls changed. Every pmctop appends to one file, so that each can mark what the others did.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use pmctop_drivers::os;

use crate::sample::ControlChange;

/// How often the file is looked at: just under a second, so that each sample at the default interval looks.
const PERIOD: Duration = Duration::from_millis(900);
const FILE: &str = "changes.jsonl";
/// A longer file starts afresh.
const MAX_BYTES: u64 = 4 << 20;

/// The changes of controls that this process knows of. The default is for simulated registers, and has no file.
#[derive(Default)]
pub struct History {
    path: Option<PathBuf>,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    changes: Arc<[ControlChange]>,
    /// How much of the file has been read.
    bytes: u64,
    looked_at: Option<Instant>,
}

impl Seen {
    fn add(&mut self, more: impl IntoIterator<Item = ControlChange>) {
        self.changes = self.changes.iter().cloned().chain(more).collect();
    }

    fn catch_up(&mut self, path: &Path) -> io::Result<()> {
        self.looked_at = Some(Instant::now());
        let length = path.symlink_metadata()?.len();
        if length == self.bytes {
            return Ok(());
        }
        let mut file = os::open_public(path, false)?;
        let mut bytes = Vec::new();
        // A file that has shrunk was started afresh.
        let start = if length < self.bytes { 0 } else { self.bytes };
        self.bytes = file.seek(SeekFrom::Start(start))?;
        file.take(MAX_BYTES).read_to_end(&mut bytes)?;
        let lines = bytes
            .split_inclusive(|&byte| byte == b'\n')
            .filter(|line| line.ends_with(b"\n"));
        self.bytes += lines.clone().map(|line| line.len() as u64).sum::<u64>();
        self.add(lines.filter_map(|line| serde_json::from_slice(line).ok()));
        Ok(())
    }
}

/// What a series of changes comes to: one for each control and CPU that does not have its first value back.
fn net_changes(changes: &[ControlChange]) -> Vec<ControlChange> {
    let mut net = BTreeMap::new();
    for change in changes {
        for cpu in change.cpus.iter() {
            let so_far = net
                .entry((&change.control, cpu))
                .or_insert_with(|| ControlChange {
                    cpus: std::iter::once(cpu).collect(),
                    ..change.clone()
                });
            so_far.value.clone_from(&change.value);
        }
    }
    net.into_values()
        .filter(|change| change.was.as_ref() != Some(&change.value))
        .collect()
}

impl History {
    /// Starts with the changes that are in force, and follows those that are added to the file from now on.
    pub(crate) fn in_folder(folder: &Path, in_force: Vec<ControlChange>) -> Self {
        let path = folder.join(FILE);
        let bytes = path.symlink_metadata().map_or(0, |found| found.len());
        Self {
            path: Some(path),
            seen: Mutex::new(Seen {
                changes: in_force.into(),
                bytes,
                looked_at: None,
            }),
        }
    }

    /// For a plain user, who cannot read the journals. What is in force is worked out from the file itself.
    pub(crate) fn for_user(folder: &Path) -> Self {
        let path = folder.join(FILE);
        let mut seen = Seen::default();
        // There is no file until some control has changed.
        let _ = seen.catch_up(&path);
        seen.changes = net_changes(&seen.changes).into();
        Self {
            path: Some(path),
            seen: Mutex::new(seen),
        }
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Every change so far, oldest first.
    pub fn all(&self) -> Arc<[ControlChange]> {
        let mut seen = self.seen();
        let is_due = seen.looked_at.is_none_or(|at| at.elapsed() >= PERIOD);
        if is_due && let Some(path) = &self.path {
            // There is no file until some control has changed.
            let _ = seen.catch_up(path);
        }
        seen.changes.clone()
    }

    pub(super) fn add(&self, changes: &[ControlChange]) {
        if changes.is_empty() {
            return;
        }
        let mut seen = self.seen();
        if let Some(path) = &self.path
            && append(path, changes).is_ok()
        {
            // The next look finds them in the file, in order with those of other processes.
            seen.looked_at = None;
        } else {
            seen.add(changes.iter().cloned());
        }
    }
}

fn append(path: &Path, changes: &[ControlChange]) -> io::Result<()> {
    let mut file = os::open_public(path, true)?;
    if file.metadata()?.len() > MAX_BYTES {
        file.set_len(0)?;
    }
    let mut lines = Vec::new();
    for change in changes {
        serde_json::to_writer(&mut lines, change)?;
        lines.push(b'\n');
    }
    file.write_all(&lines)
}
