//! Counts through Linux's perf_event. Each group of the plan is one of the kernel's at each instance, and
//! a sample reads each with one system call.
//!
//! - While the plan is made, `units` and `readers` turn the kernel's units into pools of counters, and
//!   `trial` opens each event once. `advice` and `user_mode` deal with refusals.
//! - Then `opening` opens the groups for the target, which `targets` knows. `follow` does so instead for
//!   processes and cgroups that come and go. `fit` has the plan made again if a group is too large to run.
//! - `openers` mends what a kernel gets wrong: the choice of counters in `placement`, threads' times in
//!   `hybrid`, and cgroups' times in `late_times`. `each_cpu` lets a command's threads report apart.
//! - `clocks` lets free-running counters join a core's group, which saves counters and interrupts.
//! - `group` reads, and notices when a CPU has gone or a rival has come.
//! - `sampling` opens the same events again, to tell functions apart.

mod advice;
mod cgroup;
mod clocks;
mod each_cpu;
mod fit;
mod follow;
mod group;
mod hybrid;
mod late_times;
mod openers;
mod opening;
mod placement;
mod readers;
#[cfg(feature = "profile")]
mod sampling;
mod targets;
mod trial;
mod units;
mod user_mode;

use std::sync::Arc;
use std::time::Duration;

use cgroup::CgroupState;
use fit::{Limits, Sentinels};
use follow::{CommandAudit, CommandThreads, Counted, Descendants, RunningCommand, TaskTracker};
use group::OpenGroup;
use hybrid::TypeClocks;
use openers::PoolOpener;
use opening::{Opening, Riders};
use pmctop_drivers::Obstacle;
use pmctop_drivers::perf::Perf;
use pmctop_drivers::sysfs::WatchedFile;
use targets::Targets;
use trial::{Trial, Trials};
use units::KernelPool;

use super::Clock;
use super::backend::{Assigned, Backend, Context, Opened, Pools};
use crate::Result;
use crate::plan::{BackendId, Event, Offer, Plan, PmuInstance, Target};
use crate::sample::Sample;
use crate::tasks::TaskKind;

#[derive(Default)]
pub(crate) struct PerfEvents {
    /// The MSR source is in use, so the units that it programs are not the kernel's to touch.
    is_beside_registers: bool,
    /// Known once a task has been asked for.
    is_user_only: Option<bool>,
    /// Whether the kernel reports ended threads. It is known once a command's threads have been asked for.
    has_reports: Option<bool>,
    /// They last through the attempts at one plan.
    limits: Limits,
    attempt: Attempt,
    /// What the last plan that gave a sample has left.
    counted: Option<Counted>,
}

/// All that belongs to one plan.
#[derive(Default)]
struct Attempt {
    pools: Pools<KernelPool>,
    trials: Trials,
    targets: Targets,
    leaves_out_guests: bool,
    /// An event was refused for want of a counter, while the NMI watchdog held one.
    lacks_counter: bool,
    clock: Option<Clock>,
    groups: Vec<OpenGroup>,
    /// The groups as they were before the first move to another command. They count nothing, but while
    /// they are open the kernel need not patch its code and reserve the counters anew for each run.
    first_groups: Option<Vec<OpenGroup>>,
    /// In place of `groups`, for a target with slots.
    tracker: Option<TaskTracker>,
    /// In place of `groups`, for a command that an earlier plan has counted.
    running_command: Option<RunningCommand>,
    /// The target, once it has been read.
    read_target: Option<Target>,
    command_audit: Option<CommandAudit>,
    command_threads: Option<CommandThreads>,
    sentinels: Sentinels,
    /// The watchdog's switch, if turning it would give a different plan.
    watchdog: Option<WatchedFile>,
    is_stale: bool,
}

fn is_online(context: &Context, instance: &PmuInstance) -> bool {
    instance
        .cpu
        .is_none_or(|id| context.machine.cpu(id).is_some_and(|cpu| cpu.online))
}

impl PerfEvents {
    pub(crate) fn beside_registers() -> Self {
        Self {
            is_beside_registers: true,
            ..Self::default()
        }
    }

    fn is_left_to_others(&self, context: &Context, event: &Event) -> bool {
        let unit = context.unit_of(event);
        let is_programmed =
            event.core_type.is_some() || unit.is_some_and(|unit| unit.registers.is_some());
        let is_only_a_register = event.config.is_none()
            && unit.is_some_and(|unit| {
                event.reading_in(unit).is_some() && units::module(&unit.pmu).is_none()
            });
        self.is_beside_registers && is_programmed || is_only_a_register || event.kind().is_system()
    }

    fn try_event(&mut self, context: &Context, event: &Event) -> Result<Offer, Obstacle> {
        let perf = match &context.host.perf {
            Some(perf) => &**perf,
            None if self.is_beside_registers => {
                let cause = format!("only Linux's perf_event counts {event}");
                return Err(Obstacle::without_fix(cause));
            }
            None => {
                return Err(Obstacle::new(
                    "only Linux has perf_event",
                    "leave out --source",
                ));
            }
        };
        let is_user_only = context.target.is_on_threads()
            && *self
                .is_user_only
                .get_or_insert_with(|| user_mode::is_all_we_may_count(perf));
        if let Target::CommandThreads { .. } = context.target {
            self.has_reports
                .get_or_insert_with(|| perf.reports_ended_threads());
        }
        let attempt = &mut self.attempt;
        let (pool, kernel_pool) = attempt.pools.get(event, || {
            let (mut pool, kernel_pool) = units::pool(context, perf, event)?;
            self.limits.apply(&mut pool);
            Ok((pool, kernel_pool))
        })?;
        units::check(context, event, pool)?;
        if let Err(obstacle) = context.require_counter(event, pool) {
            attempt.lacks_counter |= kernel_pool.has_watchdog;
            return Err(obstacle);
        }
        let event = if is_user_only {
            &user_mode::restrict(event)?
        } else {
            event
        };
        let trial = Trial {
            context,
            perf,
            pool,
            kernel_pool,
            event,
        };
        attempt.trials.run(&trial, &mut attempt.targets)?;
        attempt.leaves_out_guests = perf.leaves_out_guests();
        Ok(Offer {
            pool: pool.clone(),
            scale: event.kernel_scale.unwrap_or(1.0),
        })
    }

    fn open_all(
        &mut self,
        context: &Context,
        perf: &Arc<dyn Perf>,
        groups: &[Assigned],
    ) -> Result<Opened> {
        let attempt = &mut self.attempt;
        let names_unit = attempt.trials.names_unit(context);
        let mut openers = Vec::new();
        for of_pool in groups.chunk_by(|one, next| Arc::ptr_eq(one.pool, next.pool)) {
            if let Some(kernel_pool) = attempt.pools.about(of_pool[0].pool) {
                let groups = of_pool.to_vec();
                openers.push(PoolOpener::new(
                    context,
                    perf,
                    groups,
                    kernel_pool,
                    names_unit,
                ));
            }
        }
        // The clocks come last, as by then the cores' groups have taken most of them.
        openers.sort_by_key(|opener| opener.pool.unit.pmu == clocks::UNIT);
        let needs_clocks = context.machine.is_hybrid() && context.target.is_on_threads();
        let new_clocks =
            || needs_clocks.then(|| Arc::new(TypeClocks::new(perf.clone(), context.machine)));
        let mut opening = Opening {
            context,
            perf: &**perf,
            limits: &mut self.limits,
            targets: &mut attempt.targets,
            clocks: new_clocks(),
            has_reports: self.has_reports == Some(true),
            riders: openers.last().and_then(Riders::of),
            descriptors: groups
                .iter()
                .map(|own| own.group.members.len() * own.group.instances.len())
                .sum(),
        };
        let have_fitted = attempt.first_groups.is_some();
        if !have_fitted && !openers.iter().all(|opener| opening.sizes_fit(opener)) {
            return Ok(Opened::OfferedTooMuch);
        }
        self.counted.take_if(|last| last.target != *context.target);
        let earlier = self.counted.as_ref().map(|last| last.descendants);
        if let (Target::CommandThreads { .. }, Some(_)) = (context.target, earlier) {
            let cause = "the counters have changed, and a running command's threads cannot be given new ones";
            return Err(Obstacle::without_fix(cause).into());
        }
        if let (&Target::Thread { id, .. }, Some(_)) = (context.target, earlier) {
            let events = openers.iter().flat_map(|own| opening.task_events(own));
            attempt.running_command = Some(RunningCommand::open(context, events.collect(), id)?);
            attempt.command_audit = self.counted.as_mut().and_then(|last| last.audit.take());
            return Ok(Opened::Counting);
        }
        if context.target.slots().is_some() {
            let events = openers.iter().flat_map(|own| opening.task_events(own));
            attempt.tracker = TaskTracker::open(context, events.collect(), earlier)?;
            // Its processes are counted without it, but its removal must still be seen.
            if let Some(name) = context.target.cgroup() {
                attempt.targets.open_cgroup(context, name)?;
            }
            // Of several cgroups, the first stood in for all in the trials. The tracker watches each.
            if matches!(context.target, Target::Cgroups { .. }) {
                attempt.targets.cgroup = None;
            }
            return Ok(Opened::Counting);
        }
        for opener in &openers {
            for &assigned in &opener.groups {
                match opening.open(opener, assigned)? {
                    Some(group) => attempt.groups.push(group),
                    None => return Ok(Opened::OfferedTooMuch),
                }
            }
        }
        if let Target::CommandThreads { .. } = context.target {
            // The first thread's own clocks are not those that it hands down.
            opening.clocks = new_clocks();
            let events = openers.iter().flat_map(|own| opening.task_events(own));
            attempt.command_threads =
                CommandThreads::open(context, events.collect(), opening.has_reports)?;
        }
        attempt.command_audit = CommandAudit::open(context);
        // A new plan would miss some of a task's work, so a task keeps the groups that it has.
        if context.target.is_task() {
            return Ok(Opened::Counting);
        }
        if attempt.lacks_counter || openers.iter().any(PoolOpener::rests_on_watchdog) {
            attempt.watchdog = context.host.sysfs.watch_nmi_watchdog();
            // The first look only notes how it stands.
            attempt.watchdog.as_mut().map(WatchedFile::has_changed);
        }
        let clock = &context.host.clock;
        let opened = group::await_first_turns(&mut attempt.groups, &mut self.limits, clock);
        if opened == Opened::Counting {
            attempt.sentinels = self.limits.sentinels();
        }
        Ok(opened)
    }
}

impl Backend for PerfEvents {
    fn backend_id(&self) -> BackendId {
        BackendId::Perf
    }

    fn offer(&mut self, context: &Context, event: &Event) -> Option<Result<Offer, Obstacle>> {
        if self.is_left_to_others(context, event) {
            return None;
        }
        Some(self.try_event(context, event))
    }

    fn amend(&self, plan: &mut Plan) {
        if self.attempt.leaves_out_guests {
            let note = "on this host the cores' counts leave out what virtual machines do";
            plan.notes.push(note.to_owned());
        }
        if !plan.target.is_on_threads() {
            return;
        }
        if matches!(plan.target, Target::CommandThreads { .. }) && self.has_reports == Some(false) {
            let note = "this kernel does not report what an ended thread counted, so each new thread is counted from when it is seen";
            plan.notes.push(note.to_owned());
        }
        if self.is_user_only == Some(true) {
            user_mode::relabel(plan);
        }
        if let Some(cpus) = plan.target.cpu_list() {
            let tasks = match plan.target.task_kind() {
                Some(TaskKind::Thread) => "threads",
                _ => "processes",
            };
            plan.notes.push(format!(
                "these {tasks} run on CPU {cpus}; each is counted wherever it runs"
            ));
        }
    }

    fn open(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        self.attempt.clock = Some(context.host.clock.clone());
        match &context.host.perf {
            Some(perf) => self.open_all(context, perf, groups),
            None => Ok(Opened::Counting),
        }
    }

    fn move_to_command(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        let last_groups = std::mem::take(&mut self.attempt.groups);
        self.attempt.first_groups.get_or_insert(last_groups);
        self.open(context, groups)
    }

    #[cfg(feature = "profile")]
    fn start_profiler(
        &mut self,
        context: &Context,
        order: &mut super::backend::ProfileOrder,
    ) -> Option<Result<Box<dyn super::backend::Profiler>, Obstacle>> {
        Some(sampling::start(context, &self.attempt, order))
    }

    fn settle(&mut self) {
        if let Some(tracker) = &mut self.attempt.tracker {
            tracker.settle();
        }
    }

    fn read(&mut self, plan: &Plan, into: &mut Sample) {
        let attempt = &mut self.attempt;
        let Some(clock) = &attempt.clock else { return };
        if let Some(threads) = &mut attempt.command_threads {
            threads.prepare(&mut attempt.groups);
        }
        for group in &mut attempt.groups {
            attempt.is_stale |= !group.read(clock, plan, into);
        }
        if let Some(threads) = &mut attempt.command_threads {
            threads.list(plan, into);
        }
        if attempt.read_target.is_none() {
            attempt.read_target = Some(plan.target.clone());
        }
        if let Some(command) = &mut attempt.running_command {
            command.read(plan, into);
        }
        if let Some(tracker) = &mut attempt.tracker {
            attempt.is_stale |= !tracker.read(plan, into);
        }
        attempt.sentinels.read();
        if let Some(watchdog) = &mut attempt.watchdog {
            attempt.is_stale |= watchdog.has_changed();
        }
        if let Some(audit) = &mut attempt.command_audit {
            audit.mark(&mut into.tasks);
        }
        if let Some(cgroup) = &attempt.targets.cgroup {
            let state = cgroup.state();
            attempt.is_stale |= state == CgroupState::Replaced;
            into.tasks.is_cgroup_removed = state != CgroupState::Present;
        }
    }

    fn crowds_out_threads(&self, plan: &Plan) -> bool {
        !group::fit_twice(&self.attempt.groups, plan)
    }

    fn pause_cores(&mut self, is_paused: bool) {
        for group in &mut self.attempt.groups {
            if group.pool.core_type.is_some() {
                group.set_paused(is_paused);
            }
        }
    }

    fn upkeep_period(&self, _interval: Duration) -> Option<Duration> {
        let threads = self.attempt.command_threads.as_ref();
        threads.map(|_| CommandThreads::PERIOD)
    }

    fn upkeep(&mut self) {
        if let Some(threads) = &mut self.attempt.command_threads {
            threads.collect(&mut self.attempt.groups);
        }
    }

    fn close(&mut self) -> Result<()> {
        let attempt = std::mem::take(&mut self.attempt);
        let descendants = match attempt.read_target {
            Some(
                Target::Thread {
                    from_exec: true, ..
                }
                | Target::CommandThreads { .. },
            ) => Some(Descendants::OfCommand),
            _ => attempt.tracker.and_then(|tracker| tracker.descendants()),
        };
        if let (Some(target), Some(descendants)) = (attempt.read_target, descendants) {
            self.counted = Some(Counted {
                target,
                descendants,
                audit: attempt.command_audit,
            });
        }
        Ok(())
    }

    fn forget_limits(&mut self) {
        self.limits.forget(self.attempt.sentinels.has_run);
    }

    fn is_stale(&self) -> bool {
        self.attempt.is_stale || self.attempt.sentinels.has_run
    }
}
