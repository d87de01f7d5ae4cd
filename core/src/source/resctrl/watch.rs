//! Keeps one task's threads, and no others, in resctrl groups, and adds up what those groups count.
//!
//! A thread is in one group, and a write takes it from its owner without an error. So someone else's group is
//! read if it holds just this task's threads, and a thread is moved only if it is in no monitor group, or in one
//! of ours. Our group is made under the thread's own control group, which keeps its cache allocation and its
//! owner's numbers as they were.

use std::ops::Range;

use pmctop_drivers::resctrl::GroupName;

use super::groups::{Group, Groups};
use super::members::Members;
use super::meter::Metered;
use crate::sample::{Missing, Reading};
use crate::source::Clock;
use crate::tasks::Task;

pub(super) struct Watch {
    pub task: Task,
    /// Why its groups do not stand for the task, as the last look found.
    pub missing: Option<Missing>,
    /// The next look lists its groups' threads.
    pub is_audit_due: bool,
    /// The last look gave it its first groups, so its first interval starts at the next read.
    pub is_starting: bool,
    groups: Vec<Group>,
    /// The threads that were seen in those groups, in order.
    placed: Vec<u32>,
    /// One for each quantity.
    totals: Vec<Total>,
    read_at: u64,
    epoch: u32,
}

#[derive(Clone, Copy, Default)]
struct Total {
    count: u64,
    /// Why the last read gave nothing.
    missing: Option<Missing>,
}

impl Watch {
    pub fn new(task: Task, groups: &Groups, now: u64) -> Self {
        Self {
            task,
            missing: None,
            is_audit_due: false,
            is_starting: false,
            groups: Vec::new(),
            placed: Vec::new(),
            totals: vec![Total::default(); groups.quantities.len()],
            read_at: now,
            epoch: groups.new_epoch(),
        }
    }

    /// Lets go of its groups. The next look finds it others.
    pub fn start_anew(&mut self, groups: &Groups) {
        for group in self.groups.drain(..) {
            groups.remove(&group.name);
        }
        self.placed.clear();
        self.missing = Some(Missing::Interrupted);
        self.void_interval(groups);
    }

    fn void_interval(&mut self, groups: &Groups) {
        self.epoch = groups.new_epoch();
    }

    /// Voids the interval that ends now, if one of these groups is its own.
    pub fn void_interval_if_in(&mut self, spoiled: &[GroupName], groups: &Groups) {
        if self.groups.iter().any(|own| spoiled.contains(&own.name)) {
            self.void_interval(groups);
        }
    }

    /// Adds what its groups have counted since the last read.
    pub fn read(&mut self, groups: &Groups, clock: &Clock) {
        let now = clock.now();
        let nanos = now - std::mem::replace(&mut self.read_at, now);
        let mut has_restarted = false;
        let mut has_lost_group = false;
        for (number, quantity) in groups.quantities.iter().enumerate() {
            let total = &mut self.totals[number];
            total.missing = None;
            for group in &mut self.groups {
                match group.meters[number].read() {
                    Ok(Metered::Bytes(bytes)) => {
                        total.count = total.count.wrapping_add(quantity.growth(bytes, nanos));
                    }
                    Ok(Metered::Absent(missing)) => total.missing = Some(missing),
                    Ok(Metered::Restarted) => has_restarted = true,
                    Err(_) => has_lost_group = true,
                }
            }
        }
        if has_lost_group {
            self.start_anew(groups);
        } else if has_restarted {
            self.void_interval(groups);
        }
    }

    /// Reads a second time for one sample. What the first read lacked is still lacking.
    pub fn read_again(&mut self, groups: &Groups, clock: &Clock) {
        let earlier = self.totals.clone();
        self.read(groups, clock);
        for (total, earlier) in self.totals.iter_mut().zip(earlier) {
            total.missing = total.missing.or(earlier.missing);
        }
    }

    /// The reading of some quantities, whose totals it writes.
    pub fn reading(&self, quantities: Range<usize>, into: &mut [u64]) -> Reading {
        let totals = &self.totals[quantities];
        if let Some(missing) = self.missing.or(totals.iter().find_map(|own| own.missing)) {
            return Reading::absent(missing);
        }
        for (count, total) in into.iter_mut().zip(totals) {
            *count = total.count;
        }
        Reading::continuous(self.read_at, self.epoch)
    }

    /// Brings its groups up to date with its threads. Gives the other groups of ours that held some of them,
    /// and so have counted work that is not theirs.
    pub fn look(&mut self, groups: &mut Groups, members: &Members) -> Vec<GroupName> {
        let threads = members.threads(&self.task);
        let is_new = self.groups.is_empty();
        let mut spoiled = Vec::new();
        self.missing = None;
        if threads.first() == Some(&0) {
            self.missing = Some(Missing::OtherNamespace);
        } else if let Err(missing) = self.drop_strangers(groups, members, &threads) {
            self.start_anew(groups);
            self.missing = Some(missing);
        } else if let Err(missing) = self.place_all(groups, members, &threads, &mut spoiled) {
            self.missing = Some(missing);
        } else if self.groups.iter().any(|group| group.is_shared) {
            self.missing = Some(Missing::SharedGroup);
        }
        self.is_starting = is_new && !self.groups.is_empty();
        if self.is_starting {
            self.void_interval(groups);
        }
        spoiled
    }

    /// Finds the threads that have left the task, and in an audit those that only inherited its groups.
    fn drop_strangers(
        &mut self,
        groups: &mut Groups,
        members: &Members,
        threads: &[u32],
    ) -> Result<(), Missing> {
        let is_listed = |thread: &u32| threads.binary_search(thread).is_ok();
        let mut gone = self.placed.iter().filter(|thread| !is_listed(thread));
        let has_left = gone.any(|&thread| members.is_stranger(&self.task, thread));
        self.placed.retain(is_listed);
        if !std::mem::take(&mut self.is_audit_due) && !has_left {
            return Ok(());
        }
        let mut held = Vec::new();
        for group in &mut self.groups {
            held.extend(audit(group, &self.task, groups, members, threads)?);
        }
        held.sort_unstable();
        // A thread that someone has taken from us is placed again, in that owner's group.
        self.placed
            .retain(|thread| held.binary_search(thread).is_ok());
        Ok(())
    }

    /// Sees to it that each thread is in one of its groups.
    fn place_all(
        &mut self,
        groups: &mut Groups,
        members: &Members,
        threads: &[u32],
        spoiled: &mut Vec<GroupName>,
    ) -> Result<(), Missing> {
        let mut outcome = Ok(());
        let earlier = self.placed.len();
        for &thread in threads {
            if self.placed[..earlier].binary_search(&thread).is_ok() {
                continue;
            }
            // A thread that has ended is in no group.
            let Some(name) = groups.resctrl.group_of(thread) else {
                continue;
            };
            if self.groups.iter().any(|own| own.name.covers(&name)) {
                self.placed.push(thread);
            } else if groups.is_ours(&name) {
                outcome = self.take(groups, thread, &name);
                if !spoiled.contains(&name) {
                    spoiled.push(name);
                }
            } else if !name.is_control_group() {
                let group = borrow(name, &self.task, groups, members, threads);
                outcome = group.and_then(|group| self.add_borrowed(group, groups));
            } else if let Some(group) = self.own_control_group(&name, groups, members, threads) {
                outcome = self.add_borrowed(group, groups);
            } else {
                outcome = self.take(groups, thread, &name);
            }
            if outcome.is_err() {
                break;
            }
        }
        self.placed.sort_unstable();
        outcome
    }

    /// Moves a thread from `from` to our group under the same control group.
    fn take(&mut self, groups: &Groups, thread: u32, from: &GroupName) -> Result<(), Missing> {
        let is_its = |own: &Group| own.entrance.is_some() && own.name.control == from.control;
        if !self.groups.iter().any(is_its) {
            self.add(groups.make(&from.control)?)?;
            // Making a group takes long enough for the thread to have got an owner.
            if groups.resctrl.group_of(thread).as_ref() != Some(from) {
                return Ok(());
            }
        }
        let own = self.groups.iter_mut().find(|own| is_its(own));
        let entrance = own.and_then(|own| own.entrance.as_mut());
        if entrance.is_some_and(|entrance| entrance.admit(thread).is_ok()) {
            self.placed.push(thread);
        } else if groups.resctrl.group_of(thread).as_ref() == Some(from) {
            // It has neither ended nor gone elsewhere, so the kernel has refused it.
            return Err(Missing::Unreadable);
        }
        Ok(())
    }

    /// The control group with this name, if it counts just this task, and nothing that another of its groups does.
    fn own_control_group(
        &self,
        name: &GroupName,
        groups: &mut Groups,
        members: &Members,
        threads: &[u32],
    ) -> Option<Group> {
        let is_default = name.control.is_empty();
        if is_default || self.groups.iter().any(|own| name.covers(&own.name)) {
            return None;
        }
        borrow(name.clone(), &self.task, groups, members, threads).ok()
    }

    fn add_borrowed(&mut self, group: Group, groups: &Groups) -> Result<(), Missing> {
        // What the threads did there until now is lost.
        self.void_interval(groups);
        self.add(group)
    }

    /// Counts a group from now on.
    fn add(&mut self, mut group: Group) -> Result<(), Missing> {
        let mut outcome = Ok(());
        for (meter, total) in group.meters.iter_mut().zip(&mut self.totals) {
            match meter.read() {
                Ok(Metered::Absent(missing)) => total.missing = Some(missing),
                Ok(Metered::Bytes(_) | Metered::Restarted) => {}
                Err(_) => outcome = Err(Missing::Unreadable),
            }
        }
        self.groups.push(group);
        outcome
    }
}

/// Opens someone else's group, which holds some of a task's threads.
fn borrow(
    name: GroupName,
    task: &Task,
    groups: &mut Groups,
    members: &Members,
    threads: &[u32],
) -> Result<Group, Missing> {
    let mut group = groups.borrow(name)?;
    audit(&mut group, task, groups, members, threads)?;
    Ok(group)
}

/// Lists a group's threads. Strangers leave a group of ours, and make someone else's a shared one.
fn audit(
    group: &mut Group,
    task: &Task,
    groups: &mut Groups,
    members: &Members,
    threads: &[u32],
) -> Result<Vec<u32>, Missing> {
    let listed = groups.resctrl.threads(&group.name);
    let listed = listed.map_err(|_| Missing::Interrupted)?;
    let mut strangers = listed.iter().copied().filter(|&thread| {
        threads.binary_search(&thread).is_err() && members.is_stranger(task, thread)
    });
    if group.entrance.is_none() {
        let is_its = |thread: &u32| threads.binary_search(thread).is_ok();
        if !threads.is_empty() && !listed.iter().any(is_its) {
            // Its owner uses it for something else now.
            return Err(Missing::Interrupted);
        }
        group.is_shared = strangers.next().is_some() || groups.resctrl.has_cpus(&group.name);
        if group.is_shared && group.name.is_control_group() {
            // A group of ours can be made under it instead.
            return Err(Missing::Interrupted);
        }
    } else if !members.keeps_heirs() {
        for stranger in strangers {
            groups.evict(stranger, &group.name)?;
        }
    }
    Ok(listed)
}
