//! The one cgroup that `-G` names.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use pmctop_drivers::Obstacle;
use pmctop_drivers::cgroups::{self, Hierarchy};
use pmctop_drivers::perf::{Perf, PerfTarget};
use pmctop_drivers::sysfs::Sysfs;

use super::user_mode::PROBE;

pub struct NamedCgroup {
    pub file: Arc<File>,
    folder: PathBuf,
    id: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    There,
    /// Another has its name now, as after a service's restart.
    Replaced,
    Gone,
}

impl NamedCgroup {
    pub fn open(sysfs: &Sysfs, name: &str) -> Result<Self, Obstacle> {
        let folder = Hierarchy::find(sysfs)?.folder(name)?;
        let unopened =
            |error| Obstacle::without_fix(format!("cannot open {}: {error}", folder.display()));
        Ok(Self {
            file: Arc::new(File::open(&folder).map_err(unopened)?),
            id: cgroups::id(&folder),
            folder,
        })
    }

    /// The counters of a removed cgroup would read zero for ever.
    pub fn fate(&self) -> Fate {
        match cgroups::id(&self.folder) {
            None => Fate::Gone,
            id if id == self.id => Fate::There,
            _ => Fate::Replaced,
        }
    }
}

/// Linux adds perf_event to cgroups only once some other controller has been enabled, as systemd does.
pub fn lacks_controller(perf: &dyn Perf, target: &PerfTarget) -> bool {
    matches!(target, PerfTarget::Cgroup(..)) && perf.open(&[PROBE], target).is_err()
}
