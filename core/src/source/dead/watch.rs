//! Voids a group's readings for as long as counts that must move stand still.

use itertools::Itertools;
use pmctop_catalog::unit::SharedBy;

use super::{Listed, is_same};
use crate::plan::Group;
use crate::sample::{Missing, Sample};

/// For how many nanoseconds of counting a meter or clock may stand still.
const STEADY_PATIENCE: u64 = 150_000_000;
/// The same for the traffic of a whole unit, in all sockets together.
const TRAFFIC_PATIENCE: u64 = 250_000_000;

/// Some of a group's totals, whose sum must grow.
pub(crate) struct Watch {
    group: usize,
    instances: Vec<usize>,
    members: Vec<usize>,
    why: Missing,
    patience: u64,
    last: Option<Look>,
    /// The running time at which the sum last changed.
    moved_at: u64,
    is_dead: bool,
    voids_the_living: bool,
}

#[derive(Clone, Copy)]
struct Look {
    /// The sum of the watched members, and that of all.
    watched: u64,
    all: u64,
}

impl Watch {
    fn new(group: usize, instances: Vec<usize>, members: Vec<usize>, patience: u64) -> Self {
        Self {
            group,
            instances,
            members,
            why: Missing::Stuck,
            patience,
            last: None,
            moved_at: 0,
            is_dead: false,
            voids_the_living: false,
        }
    }

    /// For a group that the trials found dead. It is believed once any of its counts moves.
    pub(crate) fn of_dead_group(index: usize, group: &Group, why: Missing) -> Self {
        let instances = (0..group.instances.len()).collect();
        let members = (0..group.members.len()).collect();
        // An event of a core may truly rest for any time, once it has been seen to move.
        let patience = if group.scope > SharedBy::Core {
            TRAFFIC_PATIENCE
        } else {
            u64::MAX
        };
        Self {
            why,
            is_dead: true,
            ..Self::new(index, instances, members, patience)
        }
    }

    /// For a unit that several cores share, which may stop while it is counted.
    pub(super) fn of_shared_unit(index: usize, group: &Group, listed: &[Listed]) -> Vec<Self> {
        let mut watches = Vec::new();
        if group.scope <= SharedBy::Core {
            return watches;
        }
        let all_instances = 0..group.instances.len();
        let mut has_traffic = false;
        for (number, member) in group.members.iter().enumerate() {
            let Some(listed) = listed
                .iter()
                .find(|listed| is_same(&listed.event, &member.event))
            else {
                continue;
            };
            // One box, such as a memory channel, may be idle.
            if member.event.only_box.is_some() {
                continue;
            }
            if listed.is_always_moving {
                let by_reader = all_instances
                    .clone()
                    .into_group_map_by(|&instance| group.instances[instance].cpu);
                watches.extend(
                    by_reader
                        .into_values()
                        .map(|boxes| Self::new(index, boxes, vec![number], STEADY_PATIENCE)),
                );
            } else {
                has_traffic = true;
            }
        }
        if has_traffic {
            let members = (0..group.members.len()).collect();
            watches.push(Self::new(
                index,
                all_instances.collect(),
                members,
                TRAFFIC_PATIENCE,
            ));
        }
        watches
    }

    pub fn look(&mut self, sample: &mut Sample) {
        let group = &sample.plan.groups[self.group];
        let mut now = Look { watched: 0, all: 0 };
        let mut running = 0;
        for &instance in &self.instances {
            let totals = &sample.totals[group.totals(instance)];
            now.all = totals.iter().copied().fold(now.all, u64::wrapping_add);
            now.watched = self
                .members
                .iter()
                .map(|&member| totals[member])
                .fold(now.watched, u64::wrapping_add);
            running = running.max(sample.readings[group.reading(instance)].running);
        }
        match self.last.replace(now) {
            None => self.moved_at = running,
            Some(last) if last.watched != now.watched => {
                self.moved_at = running;
                self.is_dead = false;
            }
            Some(last) => {
                self.is_dead |= running.saturating_sub(self.moved_at) > self.patience;
                self.voids_the_living = self.is_dead && last.all != now.all;
            }
        }
        if self.is_dead {
            for &instance in &self.instances {
                sample.readings[group.reading(instance)]
                    .missing
                    .get_or_insert(self.why);
            }
        }
    }

    /// Whether it has voided a group in which other counts still move.
    pub(crate) fn voids_the_living(&self) -> bool {
        self.voids_the_living
    }
}
