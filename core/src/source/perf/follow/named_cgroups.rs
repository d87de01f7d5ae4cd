//! Follows the several cgroups that `-G` names, each of which may be removed and made again.
//!
//! Each name has two slots. A cgroup that replaces another starts in the free one, in the same sample that is
//! the last of the old one.

use std::io;

use pmctop_catalog::name::excerpt;
use pmctop_drivers::Obstacle;

use super::counters::Opener;
use super::slots::Slots;
use crate::plan::Plan;
use crate::sample::Sample;
use crate::source::Clock;
use crate::source::perf::cgroup::{CgroupState, NamedCgroup};
use crate::tasks::{LossCause, Tasks};

struct Stay {
    cgroup: NamedCgroup,
    /// This sample is its last.
    is_leaving: bool,
}

pub(crate) struct NamedCgroups {
    opener: Opener,
    clock: Clock,
    slots: Slots<Stay>,
    tasks: Tasks,
}

impl NamedCgroups {
    pub fn open(opener: Opener, clock: Clock, names: &[String]) -> Result<Self, Obstacle> {
        let mut named = Self {
            opener,
            clock,
            slots: Slots::new(2 * names.len()),
            tasks: Tasks::default(),
        };
        for (number, name) in names.iter().enumerate() {
            let cgroup = NamedCgroup::open(&named.opener.sysfs, name)?;
            match named.overlapping(&cgroup) {
                Some(other) if other.task() == cgroup.task() => continue,
                Some(other) => return Err(counted_twice(&other.name, name)),
                None => {}
            }
            named.follow(2 * number, cgroup).map_err(|error| {
                Obstacle::without_fix(format!("cannot count `{}`: {error}", excerpt(name)))
            })?;
        }
        Ok(named)
    }

    fn overlapping(&self, cgroup: &NamedCgroup) -> Option<&NamedCgroup> {
        let mut all = self.slots.iter().map(|followed| &followed.state.cgroup);
        all.find(|other| other.overlaps(cgroup))
    }

    fn follow(&mut self, slot: usize, cgroup: NamedCgroup) -> io::Result<()> {
        let counters = self.opener.cgroup(&cgroup.folder, usize::MAX)?;
        let task = cgroup.task();
        let is_leaving = false;
        self.slots
            .fill(slot, task, counters, Stay { cgroup, is_leaving });
        Ok(())
    }

    /// Fills in the sample. False if a CPU has gone offline under the counters.
    pub fn read(&mut self, plan: &Plan, into: &mut Sample) -> bool {
        for slot in &mut self.slots.followed {
            slot.take_if(|followed| followed.state.is_leaving);
        }
        let mut replaced = Vec::new();
        for (slot, followed) in self.slots.numbered() {
            let state = followed.state.cgroup.state();
            if state != CgroupState::Present {
                self.tasks.losses.add(slot, LossCause::CgroupRemoved);
            }
            if state == CgroupState::Replaced {
                replaced.push((slot, followed.state.cgroup.name.clone()));
            }
        }
        for (slot, name) in replaced {
            // What fails is tried again at the next sample, and the old cgroup's row says that it is gone.
            if let Ok(cgroup) = NamedCgroup::open(&self.opener.sysfs, &name)
                && self.follow(slot ^ 1, cgroup).is_ok()
                && let Some(old) = &mut self.slots.followed[slot]
            {
                old.state.is_leaving = true;
            }
        }
        let is_whole = self
            .slots
            .read(&self.opener.groups, &self.clock, plan, into);
        self.slots.name_in(&mut self.tasks);
        into.tasks.clone_from(&self.tasks);
        is_whole
    }
}

fn counted_twice(one: &str, other: &str) -> Obstacle {
    let [one, other] = [one, other].map(excerpt);
    Obstacle::new(
        format!("of `{one}` and `{other}`, one holds the other, so the total would count it twice"),
        "leave out one of them",
    )
}
