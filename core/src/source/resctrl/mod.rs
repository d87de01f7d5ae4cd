//! The `resctrl_l3` and `resctrl_mbm` units: each task's share of the L3, and its memory traffic.
//!
//! resctrl counts groups of threads, and knows nothing of processes or cgroups. So for each task that the
//! perf backend has put in a sample's slots, `watch` keeps that task's threads, and no others, in groups.
//! `members` says which threads those are, `groups` makes and removes groups, and `meter` reads them.

mod groups;
mod members;
mod meter;
mod watch;

use groups::Groups;
use members::Members;
use meter::Quantity;
use pmctop_catalog::family::Vendor;
use pmctop_catalog::unit::Pmu;
use pmctop_catalog::unit_kind::Provider;
use pmctop_drivers::Obstacle;
use pmctop_drivers::resctrl::Resctrl;
use watch::Watch;

use super::Clock;
use super::backend::{Assigned, Backend, Context, Opened, Pools};
use crate::Result;
use crate::plan::{BackendId, CounterPool, Event, Offer, Plan, PmuInstance, Target};
use crate::sample::{Missing, Reading, Sample};
use crate::tasks::{Task, TaskKind};

/// The least time between two looks at the tasks' threads, in nanoseconds.
const LOOK_PERIOD: u64 = 450_000_000;
/// The kernel goes through all of the machine's threads to list a group's, so only this many tasks have
/// their groups listed at each look.
const AUDITS_PER_LOOK: usize = 8;
/// AMD shares its bandwidth counters among all groups. With more than this, it gives wrong numbers with no sign.
const AMD_BANDWIDTH_COUNTERS: usize = 64;

#[derive(Default)]
pub(crate) struct ResctrlGroups {
    pools: Pools,
    running: Option<Running>,
}

struct Running {
    groups: Groups,
    members: Members,
    clock: Clock,
    /// The indices of its groups in the plan. Their members, in order, are the quantities of `groups`.
    planned: Vec<usize>,
    /// One for each slot.
    watches: Vec<Option<Watch>>,
    looked_at: u64,
    /// The slot whose groups are listed next.
    next_audit: usize,
    shares_bandwidth_counters: bool,
    has_too_many_groups: bool,
}

/// The number of tasks that resctrl would count for a target, or why it cannot.
pub(super) fn slots_for(target: &Target) -> Result<usize, Obstacle> {
    match target.slots() {
        // A view of CPUs leaves out a column whose obstacle has no fix, and says nothing of it.
        None => Err(Obstacle::without_fix(
            "resctrl counts only the rows of --by cgroup, --by process and -p",
        )),
        Some((TaskKind::Cgroup, _)) if target.cpu_list().is_some() => Err(Obstacle::new(
            "resctrl counts a cgroup on all CPUs",
            "leave out -C",
        )),
        Some((_, slots)) => Ok(slots),
    }
}

fn pool(context: &Context, unit: &str) -> Result<CounterPool, Obstacle> {
    let unit = Pmu {
        pmu: unit.to_owned(),
        ..Pmu::default()
    };
    Ok(CounterPool::new(
        BackendId::Resctrl,
        unit,
        context.machine,
        None,
        vec![PmuInstance::TASK; slots_for(context.target)?],
    ))
}

impl ResctrlGroups {
    fn try_event(&mut self, context: &Context, event: &Event) -> Result<Offer, Obstacle> {
        let quantity = Quantity::of(event);
        let (pool, ()) = self
            .pools
            .get(event, || Ok((pool(context, &event.unit)?, ())))?;
        Resctrl::find(&context.host.sysfs)?.require(&quantity.file)?;
        Ok(Offer {
            pool: pool.clone(),
            scale: quantity.scale(),
        })
    }
}

impl Backend for ResctrlGroups {
    fn backend_id(&self) -> BackendId {
        BackendId::Resctrl
    }

    fn offer(&mut self, context: &Context, event: &Event) -> Option<Result<Offer, Obstacle>> {
        if event.kind().provider != Provider::Resctrl {
            return None;
        }
        Some(self.try_event(context, event))
    }

    fn open(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        let resctrl = Resctrl::find(&context.host.sysfs)?;
        let is_amd = matches!(context.machine.identity.vendor, Vendor::Amd | Vendor::Hygon);
        let shares_bandwidth_counters = is_amd && !resctrl.assigns_counters();
        let members = groups.iter().flat_map(|own| &own.group.members);
        let quantities = members.map(|member| Quantity::of(&member.event)).collect();
        let journal = context.host.group_journal(&resctrl)?;
        self.running = Some(Running {
            groups: Groups::new(resctrl, journal, quantities),
            members: Members::of(context)?,
            clock: context.host.clock.clone(),
            planned: groups.iter().map(|own| own.index).collect(),
            watches: groups[0].group.instances.iter().map(|_| None).collect(),
            looked_at: 0,
            next_audit: 0,
            shares_bandwidth_counters,
            has_too_many_groups: false,
        });
        Ok(Opened::Counting)
    }

    fn read(&mut self, plan: &Plan, into: &mut Sample) {
        let Some(running) = &mut self.running else {
            return;
        };
        running.let_go_of_those_not_in(&into.tasks.slots);
        for watch in running.watches.iter_mut().flatten() {
            watch.read(&running.groups, &running.clock);
        }
        running.follow(&into.tasks.slots);
        running.fill(plan, into);
    }

    fn close(&mut self) -> Result<()> {
        if let Some(mut running) = self.running.take() {
            running.let_go_of_those_not_in(&[]);
            running.groups.remove_spares();
        }
        self.pools = Pools::default();
        Ok(())
    }
}

impl Running {
    fn let_go_of_those_not_in(&mut self, tasks: &[Option<Task>]) {
        let mut lock = None;
        for (slot, watch) in self.watches.iter_mut().enumerate() {
            let task = tasks.get(slot).and_then(Option::as_ref);
            let has_left =
                |watch: &mut Watch| !task.is_some_and(|task| task.is_same_as(&watch.task));
            if let Some(mut watch) = watch.take_if(has_left) {
                lock.get_or_insert_with(|| self.groups.resctrl.lock());
                watch.start_anew(&self.groups);
            }
        }
    }

    /// Starts on the tasks that are new, and from time to time looks at the threads of all.
    fn follow(&mut self, tasks: &[Option<Task>]) {
        let mut has_new_task = false;
        for (watch, task) in self.watches.iter_mut().zip(tasks) {
            if let (None, Some(task)) = (&watch, task) {
                *watch = Some(Watch::new(task.clone(), &self.groups, self.clock.now()));
                has_new_task = true;
            }
        }
        if has_new_task || self.clock.now() - self.looked_at >= LOOK_PERIOD {
            self.look();
            self.looked_at = self.clock.now();
        }
    }

    fn look(&mut self) {
        let Some(_lock) = self.groups.resctrl.lock() else {
            for watch in self.watches.iter_mut().flatten() {
                watch.missing = Some(Missing::Held);
            }
            return;
        };
        if self.groups.have_caches_changed() {
            for watch in self.watches.iter_mut().flatten() {
                watch.start_anew(&self.groups);
            }
        }
        self.choose_audits();
        let mut spoiled = Vec::new();
        for watch in self.watches.iter_mut().flatten() {
            spoiled.extend(watch.look(&mut self.groups, &self.members));
        }
        // Making groups takes time. A total adds up its rows' counts, so all must start their interval together.
        if self.watches.iter().flatten().any(|watch| watch.is_starting) {
            for watch in self.watches.iter_mut().flatten() {
                watch.read_again(&self.groups, &self.clock);
            }
        }
        for watch in self.watches.iter_mut().flatten() {
            watch.void_interval_if_in(&spoiled, &self.groups);
        }
        self.has_too_many_groups = self.shares_bandwidth_counters
            && self.groups.resctrl.groups().len() > AMD_BANDWIDTH_COUNTERS;
    }

    /// Gives the next few tasks their turn to have their groups listed.
    fn choose_audits(&mut self) {
        let slots = self.watches.len();
        let mut left = AUDITS_PER_LOOK;
        for _ in 0..slots {
            if left == 0 {
                break;
            }
            if let Some(watch) = &mut self.watches[self.next_audit] {
                watch.is_audit_due = true;
                left -= 1;
            }
            self.next_audit = (self.next_audit + 1) % slots;
        }
    }

    fn fill(&self, plan: &Plan, into: &mut Sample) {
        let mut first = 0;
        for &index in &self.planned {
            let group = &plan.groups[index];
            let quantities = first..first + group.members.len();
            first = quantities.end;
            let is_traffic = !self.groups.quantities[quantities.start].is_level;
            for (slot, watch) in self.watches.iter().enumerate() {
                let totals = &mut into.totals[group.totals(slot)];
                totals.fill(0);
                into.readings[group.reading(slot)] = match watch {
                    None => Reading::absent(Missing::NotFollowed),
                    Some(_) if is_traffic && self.has_too_many_groups => {
                        Reading::absent(Missing::TooManyGroups)
                    }
                    Some(watch) => watch.reading(quantities.clone(), totals),
                };
            }
        }
    }
}
