//! A cgroup that `-G` names by its path or its label, which may be removed and made again.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pmctop_drivers::Obstacle;
use pmctop_drivers::cgroups::{self, Hierarchy};
use pmctop_drivers::perf::{Perf, PerfTarget};
use pmctop_drivers::sysfs::Sysfs;

use super::user_mode::PROBE;
use crate::labels::find_cgroup;
use crate::machine::CpuId;
use crate::tasks::Task;

pub(crate) struct NamedCgroup {
    pub file: Arc<File>,
    /// As the user gave it.
    pub name: String,
    is_label: bool,
    pub folder: PathBuf,
    id: Option<u32>,
    sysfs: Sysfs,
    hierarchy: Hierarchy,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CgroupState {
    Present,
    Removed,
    /// Another has its name now, as after a service's restart. That one needs counters of its own.
    Replaced,
}

impl NamedCgroup {
    pub fn open(sysfs: &Sysfs, name: &str) -> Result<Self, Obstacle> {
        let hierarchy = Hierarchy::find(sysfs)?;
        let folder = find_cgroup(sysfs, &hierarchy, name)?;
        // The id is taken first. If the cgroup is replaced in between, the first sample then says so.
        let id = cgroups::id(&folder);
        let file = File::open(&folder).map_err(|error| {
            Obstacle::without_fix(format!("cannot open {}: {error}", folder.display()))
        })?;
        Ok(Self {
            file: Arc::new(file),
            id,
            folder,
            name: name.to_owned(),
            is_label: hierarchy.folder(name).is_err(),
            sysfs: sysfs.clone(),
            hierarchy,
        })
    }

    pub fn task(&self) -> Task {
        Task {
            id: self.id.unwrap_or_default(),
            name: self.hierarchy.name(&self.folder),
            ..Task::default()
        }
    }

    /// Whether the two are the same, or one is under the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.folder.starts_with(&other.folder) || other.folder.starts_with(&self.folder)
    }

    /// The counters of a removed cgroup say nothing of that, and read zero for ever.
    pub fn state(&self) -> CgroupState {
        match cgroups::id(&self.folder) {
            // A container that is started again keeps its label, and may get another path.
            None if self.is_label
                && find_cgroup(&self.sysfs, &self.hierarchy, &self.name).is_ok() =>
            {
                CgroupState::Replaced
            }
            None => CgroupState::Removed,
            id if id == self.id => CgroupState::Present,
            _ => CgroupState::Replaced,
        }
    }
}

/// Linux adds perf_event to cgroups only once some other controller has been enabled, as systemd does.
pub(crate) fn lacks_controller(perf: &dyn Perf, target: &PerfTarget) -> bool {
    matches!(target, PerfTarget::Cgroup(..))
        && perf
            .open(&[PROBE], target)
            .is_err_and(|refusal| refusal.error.kind() == ErrorKind::NotFound)
}

pub(crate) fn no_controller() -> Obstacle {
    Obstacle::new(
        "the kernel has not given this machine's cgroups their perf_event controller",
        "enable any controller in the root's cgroup.subtree_control",
    )
}

/// Fails if no leaf under `top` can be counted for want of the controller. The root always has it.
pub(crate) fn require_controller(
    perf: &dyn Perf,
    sysfs: &Sysfs,
    top: &Path,
) -> Result<(), Obstacle> {
    let first_cpu = sysfs.online_cpus().and_then(|online| online.iter().next());
    let cpu = CpuId(first_cpu.unwrap_or(0));
    let mut is_lacking = false;
    for leaf in cgroups::leaves(top) {
        let id = cgroups::id(&leaf);
        let Ok(folder) = File::open(&leaf) else {
            continue;
        };
        if !lacks_controller(perf, &PerfTarget::Cgroup(Arc::new(folder), cpu)) {
            return Ok(());
        }
        // One that has just been removed is refused in the same way.
        is_lacking |= id.is_some() && cgroups::id(&leaf) == id;
    }
    if is_lacking {
        return Err(no_controller());
    }
    Ok(())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use pmctop_drivers::perf::{PerfEvent, PerfGroup, Refusal};

    use super::*;

    struct Refusing(ErrorKind);

    impl Perf for Refusing {
        fn open(&self, _: &[PerfEvent], _: &PerfTarget) -> Result<Box<dyn PerfGroup>, Refusal> {
            Err(Refusal {
                member: 0,
                error: self.0.into(),
            })
        }
    }

    #[test]
    fn only_a_missing_controller_is_called_one() {
        // On tmpfs, as among cgroups, a folder's links say whether it is a leaf.
        let top = tempfile::tempdir_in("/dev/shm").unwrap();
        std::fs::create_dir(top.path().join("leaf")).unwrap();
        let sysfs = Sysfs::at(top.path());
        let check = |kind| require_controller(&Refusing(kind), &sysfs, top.path());
        let obstacle = check(ErrorKind::NotFound).unwrap_err();
        assert!(obstacle.cause.contains("perf_event controller"));
        assert!(check(ErrorKind::PermissionDenied).is_ok());
    }
}
