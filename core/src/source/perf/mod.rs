//! Counts through Linux's perf_event: one group a site, and one read a group.

mod cgroup;
mod fit;
mod follow;
mod hybrid;
mod instance;
mod units;
mod user_mode;

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use cgroup::{Fate, NamedCgroup};
use fit::{Limit, OURSELVES, PATIENCE_A_GROUP};
use follow::{Opener, TaskEvents, TaskTracker};
use hybrid::TypeTimes;
use instance::OpenSite;
use pmctop_catalog::spec::Privilege;
use pmctop_drivers::perf::{PerfEvent, PerfTarget, Refusal};
use pmctop_drivers::{Obstacle, os};
use units::UnitNumbers;

use super::Clock;
use super::backend::{Assigned, Backend, Context, Opened, Pools};
use crate::machine::CpuId;
use crate::plan::{BackendId, Busiest, Event, Offer, Plan, PmuInstance, Target};
use crate::sample::{Missing, Reading, Sample};
use crate::tasks::TaskKind;
use crate::{Error, Result};

#[derive(Default)]
pub struct PerfEvents {
    /// The MSR source is in use, so the units that it programs are not the kernel's to touch.
    is_beside_registers: bool,
    pools: Pools<UnitNumbers>,
    /// What the kernel has been seen to run at once, by unit and core type. It lasts as long as the selection.
    limits: HashMap<(String, Option<usize>), Limit>,
    /// The rings in which a common software event has opened for this plan.
    common_privilege: Option<Privilege>,
    clock: Option<Clock>,
    groups: Vec<OpenGroup>,
    /// Known once a task has been asked for.
    is_user_only: Option<bool>,
    cgroup: Option<NamedCgroup>,
    /// In place of `groups`, for a target with slots.
    tracker: Option<TaskTracker>,
    type_times: Option<TypeTimes>,
    is_stale: bool,
}

struct OpenGroup {
    index: usize,
    key: (String, Option<usize>),
    /// The limit to try if it never runs; none if it cannot be split.
    smaller: Option<Limit>,
    patience: Duration,
    instances: Vec<OpenSite>,
}

impl PerfEvents {
    pub fn beside_registers() -> Self {
        Self {
            is_beside_registers: true,
            ..Self::default()
        }
    }

    fn try_event(&mut self, context: &Context, event: &Event) -> Result<Offer, Obstacle> {
        let perf = context
            .host
            .perf
            .as_ref()
            .ok_or_else(|| match self.is_beside_registers {
                true => Obstacle::without_fix(format!("only Linux's perf_event counts {event}")),
                false => Obstacle::new("only Linux has perf_event", "leave out --source"),
            })?;
        let is_user_only = context.target.is_on_threads()
            && *self
                .is_user_only
                .get_or_insert_with(|| user_mode::is_all_we_may_count(&**perf));
        let limits = &self.limits;
        let (pool, numbers) = self.pools.get(event, || {
            let (mut pool, numbers) = units::pool(context, event)?;
            if let Some(limit) = limits.get(&(pool.unit.pmu.clone(), pool.core_type)) {
                (pool.free.max_general, pool.free.max_events) = (limit.general, limit.events);
            }
            Ok((pool, numbers))
        })?;
        units::check(context, event, pool)?;
        let event = &if is_user_only {
            user_mode::restrict(event)?
        } else {
            event.clone()
        };
        let is_usable = |instance: &PmuInstance| {
            is_online(context, instance)
                && event
                    .only_box
                    .is_none_or(|only| Some(only) == instance.box_number)
        };
        // The kernel takes a top-down pseudo-event only behind its leader, which is tried by itself.
        let needs_leader = event
            .config
            .is_some_and(|config| pool.unit.perf_metric(&config).is_some());
        // Opening or closing the first of a software event patches the kernel's code on every CPU, so
        // one that every kernel has is not tried once another has passed.
        let config = event.config.map(|config| config[0]);
        let is_common = event.kind().in_every_kernel.contains(config);
        let is_known = is_common && self.common_privilege == Some(event.privilege);
        if let Some(instance) = pool
            .instances
            .iter()
            .position(is_usable)
            .filter(|_| !needs_leader && !is_known)
        {
            let on_type = || {
                context
                    .cpus(event.core_type)
                    .find(|cpu| cpu.online)
                    .map(|cpu| cpu.id)
            };
            let target = perf_target(
                context,
                &mut self.cgroup,
                pool.instances[instance].cpu.or_else(on_type),
            )?;
            let trial = perf.open(&[numbers.event(instance, event)], &target);
            trial.map_err(|Refusal { error, .. }| explain(context, event, &error, &target))?;
            self.common_privilege = is_common
                .then_some(event.privilege)
                .or(self.common_privilege);
        }
        Ok(Offer {
            pool: pool.clone(),
            scale: event.kernel_scale.unwrap_or(1.0),
        })
    }

    /// Opens one group at each of its sites.
    fn open_group(&mut self, context: &Context, assigned: Assigned, rivals: u32) -> Result<Opened> {
        let Assigned { index, group, pool } = assigned;
        let (Some(perf), Some(numbers)) = (&context.host.perf, self.pools.about(pool)) else {
            return Ok(Opened::Counting);
        };
        let key = (pool.unit.pmu.clone(), pool.core_type);
        let mut instances = Vec::new();
        for (number, instance) in group
            .instances
            .iter()
            .enumerate()
            .filter(|(_, instance)| is_online(context, instance))
        {
            let members: Vec<_> = (0..group.members.len())
                .filter(|&member| group.members[member].counts_at(instance))
                .collect();
            let events: Vec<PerfEvent> = members
                .iter()
                .map(|&m| numbers.event(number, &group.members[m].event))
                .collect();
            let target = perf_target(context, &mut self.cgroup, instance.cpu)?;
            let file = match (!events.is_empty())
                .then(|| perf.open(&events, &target))
                .transpose()
            {
                Ok(file) => file,
                Err(_)
                    if instance
                        .cpu
                        .zip(context.host.sysfs.online_cpus())
                        .is_some_and(|(cpu, online)| !online.contains(cpu.0)) =>
                {
                    continue;
                }
                Err(refusal) => {
                    let event = &group.members[members[refusal.member]].event;
                    let unexplained =
                        || Error::Unavailable(explain(context, event, &refusal.error, &target));
                    self.limits.insert(
                        key,
                        Limit::shown_by(&refusal, pool).ok_or_else(unexplained)?,
                    );
                    return Ok(Opened::OfferedTooMuch);
                }
            };
            let opened_at = matches!(target, PerfTarget::Cpu(_)).then(|| context.host.clock.now());
            let read_at = opened_at.unwrap_or(0);
            instances.push(OpenSite {
                number,
                file,
                members,
                opened_at,
                last: Reading::default(),
                read_at,
                ran_at: 0,
            });
        }
        let smaller = Limit::below(pool, group).filter(|_| !context.target.is_task());
        self.groups.push(OpenGroup {
            index,
            key,
            smaller,
            patience: PATIENCE_A_GROUP * (rivals + 1),
            instances,
        });
        Ok(Opened::Counting)
    }

    /// The groups as each of a task's threads or CPUs gets them; none if one has to be split first.
    fn probe_fit(&mut self, context: &Context, groups: &[Assigned]) -> Option<Vec<TaskEvents>> {
        let mut wanted = Vec::new();
        for &Assigned { index, group, pool } in groups
            .iter()
            .filter(|assigned| !assigned.group.instances.is_empty())
        {
            let (Some(perf), Some(numbers)) = (&context.host.perf, self.pools.about(pool)) else {
                continue;
            };
            let events: Vec<_> = group
                .members
                .iter()
                .map(|member| numbers.event(0, &member.event))
                .collect();
            if let Some(limit) = fit::probe_fit(context, &**perf, pool, group, &events) {
                self.limits
                    .insert((pool.unit.pmu.clone(), pool.core_type), limit);
                return None;
            }
            let cpus = context
                .cpus(group.core_type)
                .filter(|cpu| cpu.online)
                .map(|cpu| cpu.id)
                .collect();
            wanted.push(TaskEvents {
                index,
                events,
                cpus,
            });
        }
        Some(wanted)
    }

    /// Finds out at once whether someone holds a counter that a group needs, so that no interval is lost to it.
    fn await_first_turns(&mut self, clock: &Clock) -> Opened {
        let start = clock.now();
        for group in &mut self.groups {
            let Some(smaller) = group.smaller else {
                continue;
            };
            for file in group
                .instances
                .iter_mut()
                .filter_map(|instance| instance.file.as_mut())
            {
                while file.read().is_ok_and(|reading| reading.running == 0) {
                    if Duration::from_nanos(clock.now() - start) > group.patience {
                        self.limits.insert(group.key.clone(), smaller);
                        return Opened::OfferedTooMuch;
                    }
                    clock.advance(Duration::from_millis(2));
                }
            }
        }
        Opened::Counting
    }
}

fn is_online(context: &Context, instance: &PmuInstance) -> bool {
    instance
        .cpu
        .is_none_or(|id| context.machine.cpu(id).is_some_and(|cpu| cpu.online))
}

/// What to open at a site; for a target with slots, something that the kernel treats alike.
fn perf_target(
    context: &Context,
    cgroup: &mut Option<NamedCgroup>,
    cpu: Option<CpuId>,
) -> Result<PerfTarget, Obstacle> {
    let name = match context.target {
        Target::Machine | Target::Cpus(_) => return Ok(PerfTarget::Cpu(cpu.unwrap_or_default())),
        &Target::Thread {
            id,
            with_children,
            from_exec,
        } => {
            return Ok(PerfTarget::Thread {
                id,
                with_children,
                from_exec,
            });
        }
        Target::Processes(_) => return Ok(OURSELVES),
        Target::Busiest(Busiest {
            kind: TaskKind::Process,
            ..
        }) => {
            return Ok(PerfTarget::ThreadAndLaterThreads(0));
        }
        Target::Busiest(Busiest { within, .. }) => within.as_deref().unwrap_or("/"),
        Target::Cgroup { name, .. } => name,
    };
    let opened = cgroup
        .take()
        .map_or_else(|| NamedCgroup::open(&context.host.sysfs, name), Ok)?;
    Ok(PerfTarget::Cgroup(
        cgroup.insert(opened).file.clone(),
        cpu.unwrap_or_default(),
    ))
}

/// The follower of a target with slots.
fn tracker(context: &Context, groups: Vec<TaskEvents>) -> Option<Result<TaskTracker, Obstacle>> {
    let (perf, sysfs, clock) = (
        context.host.perf.clone()?,
        context.host.sysfs.clone(),
        context.host.clock.clone(),
    );
    let opener = |with_children| Opener {
        perf,
        sysfs,
        groups,
        with_children,
    };
    match context.target {
        Target::Processes(ids) => Some(TaskTracker::of_processes(opener(true), clock, ids)),
        // Each child has a row of its own.
        Target::Busiest(busiest) => Some(TaskTracker::of_busiest(opener(false), clock, busiest)),
        _ => None,
    }
}

fn explain(context: &Context, event: &Event, error: &io::Error, target: &PerfTarget) -> Obstacle {
    os::explain_perf_refusal(&context.host.sysfs, error, target).unwrap_or_else(|| {
        match error.kind() {
            io::ErrorKind::NotFound
                if context
                    .host
                    .perf
                    .as_ref()
                    .is_some_and(|perf| cgroup::lacks_controller(&**perf, target)) =>
            {
                Obstacle::new(
                    "the kernel has not given this cgroup its perf_event controller",
                    "enable any controller in the root's cgroup.subtree_control",
                )
            }
            io::ErrorKind::NotFound | io::ErrorKind::Unsupported => {
                Obstacle::without_fix(format!("the kernel cannot count {event} on this CPU"))
            }
            io::ErrorKind::InvalidInput
                if matches!(target, PerfTarget::ThreadAndLaterThreads(_)) =>
            {
                Obstacle::new(
                    format!("the kernel refuses {event} by process"),
                    "that needs Linux 5.13; -p does not",
                )
            }
            _ => Obstacle::without_fix(format!("the kernel refuses {event}: {error}")),
        }
    })
}

impl Backend for PerfEvents {
    fn backend_id(&self) -> BackendId {
        BackendId::Perf
    }

    fn offer(&mut self, context: &Context, event: &Event) -> Option<Result<Offer, Obstacle>> {
        let unit = context.unit_of(event);
        let is_programmed =
            event.core_type.is_some() || unit.is_some_and(|unit| unit.registers.is_some());
        let is_only_a_register = event.config.is_none()
            && unit.is_some_and(|unit| {
                event.reading_in(unit).is_some() && units::module(&unit.pmu).is_none()
            });
        let is_others = self.is_beside_registers && is_programmed
            || is_only_a_register
            || event.kind().is_system();
        (!is_others).then(|| self.try_event(context, event))
    }

    fn amend(&self, plan: &mut Plan) {
        if plan.target.is_on_threads() && self.is_user_only == Some(true) {
            user_mode::relabel(plan);
        }
        if let Some(cpus) = plan
            .target
            .cpu_list()
            .filter(|_| plan.target.is_on_threads())
        {
            plan.notes.push(format!(
                "these processes run on CPU {cpus}; each is counted wherever it runs"
            ));
        }
    }

    fn open(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        self.clock = Some(context.host.clock.clone());
        self.type_times = (context.machine.is_hybrid() && context.target.is_on_threads())
            .then(TypeTimes::default);
        if context.target.is_task() {
            let Some(wanted) = self.probe_fit(context, groups) else {
                return Ok(Opened::OfferedTooMuch);
            };
            self.tracker = tracker(context, wanted).transpose()?;
            if self.tracker.is_some() {
                return Ok(Opened::Counting);
            }
        }
        for &assigned in groups {
            let rivals = groups
                .iter()
                .filter(|other| std::sync::Arc::ptr_eq(other.pool, assigned.pool))
                .count();
            if self.open_group(context, assigned, rivals as u32)? == Opened::OfferedTooMuch {
                return Ok(Opened::OfferedTooMuch);
            }
        }
        Ok(self.await_first_turns(&context.host.clock))
    }

    fn settle(&mut self) {
        self.tracker.iter_mut().for_each(TaskTracker::settle);
    }

    fn read(&mut self, plan: &Plan, into: &mut Sample) {
        let Some(clock) = &self.clock else { return };
        for open in &mut self.groups {
            let group = &plan.groups[open.index];
            for instance in &mut open.instances {
                let outcome = instance.read(clock, &mut into.totals[group.totals(instance.number)]);
                into.readings[group.reading(instance.number)] =
                    outcome.unwrap_or_else(Reading::absent);
                let is_starved =
                    Duration::from_nanos(instance.last.enabled - instance.ran_at) > open.patience;
                // A new plan sees for itself whether the group must be split.
                self.is_stale |=
                    outcome == Err(Missing::Offline) || is_starved && open.smaller.is_some();
            }
        }
        self.is_stale |= self
            .tracker
            .as_mut()
            .is_some_and(|tracker| !tracker.read(plan, into));
        self.type_times
            .iter_mut()
            .for_each(|times| times.correct(plan, &mut into.readings));
        let fate = self.cgroup.as_ref().map_or(Fate::There, NamedCgroup::fate);
        self.is_stale |= fate == Fate::Replaced;
        into.tasks.have_ended |= fate == Fate::Gone;
    }

    fn close(&mut self) -> Result<()> {
        (
            self.pools,
            self.is_stale,
            self.cgroup,
            self.tracker,
            self.type_times,
        ) = Default::default();
        self.groups.clear();
        self.common_privilege = None;
        Ok(())
    }

    fn forget_limits(&mut self) {
        self.limits.clear();
    }

    fn is_stale(&self) -> bool {
        self.is_stale
    }
}
