//! A source that counts on a host, through its backends.
//!
//! To start, it plans the request with the backends' offers, and has each open its groups. A backend may
//! find then that less fits than it offered, and the plan is made again. A sample reads every backend,
//! and then passes the checks that void what cannot be trusted.

mod planning;
mod views;

use std::sync::Arc;
use std::time::Duration;

use pmctop_drivers::Obstacle;

pub use planning::unknown_cpu_note;

use super::backend::{Assigned, Backend, Context, Opened, ProfileOrder};
use super::checks::Checks;
use super::choice::{Choice, Kind};
use super::dead::{DeadCounters, Trials};
use super::hotplug;
use super::labelling::Labelling;
use super::profiling::Profiling;
use super::timing::{Moment, SlowTries};
use super::{Host, Source};
use crate::catalog::Catalog;
use crate::machine::Machine;
use crate::plan::{self, MachineCatalog, Plan, Request, Target};
use crate::sample::{Missing, Sample};
use crate::{Error, Result};

/// Each attempt at a plan has smaller groups than the last, so far fewer than this are needed.
const MAX_ATTEMPTS: usize = 64;

/// Counts on a real or simulated host.
pub struct Live {
    host: Arc<Host>,
    catalog: Arc<Catalog>,
    machine: Arc<Machine>,
    kind: Kind,
    backends: Vec<Box<dyn Backend>>,
    /// The indices of the backends that have a part in the running plan. A sample calls only these.
    opened: Vec<usize>,
    /// The pool of each of the running plan's groups.
    pools: Vec<Arc<plan::CounterPool>>,
    checks: Option<Checks>,
    /// Absent in the source of a trial, which must see the counts as they are.
    dead: Option<DeadCounters>,
    profiling: Profiling,
    labelling: Labelling,
}

impl Live {
    pub fn new(host: Arc<Host>, catalog: Arc<Catalog>, choice: Choice) -> Self {
        let kind = Kind::of(&host, choice);
        let backends = kind.backends(&host);
        Self {
            machine: host.machine.clone(),
            host,
            catalog,
            kind,
            backends,
            opened: Vec::new(),
            pools: Vec::new(),
            checks: None,
            dead: Some(DeadCounters::default()),
            profiling: Profiling::default(),
            labelling: Labelling::default(),
        }
    }

    /// The source for a program that links to us. It has no guardian, so with perf_event it opens no register.
    pub fn for_library(host: Arc<Host>, catalog: Arc<Catalog>) -> Self {
        let mut live = Self::new(host, catalog, Choice::Auto);
        if live.kind == Kind::Perf {
            live.backends
                .retain(|backend| backend.backend_id() != plan::BackendId::ReadOnlyMsrs);
        }
        live
    }

    pub(super) fn for_trial(host: Arc<Host>, catalog: Arc<Catalog>, choice: Choice) -> Self {
        Self {
            dead: None,
            ..Self::new(host, catalog, choice)
        }
    }

    /// The means to try events for a target, if this source's counters can be dead.
    fn trials(&self, target: &Target) -> Option<Trials> {
        let choice = match self.kind {
            Kind::Perf => Choice::Perf,
            Kind::Msr => Choice::Msr,
            Kind::Simulated | Kind::Os | Kind::Kperf => return None,
        };
        Some(Trials {
            host: self.host.clone(),
            catalog: self.catalog.clone(),
            choice,
            target: target.clone(),
        })
    }

    /// Tries every event that work must cause. Gives the name of each that stays at 0 on this host, and why.
    pub fn dead_events(&mut self) -> Result<Vec<(String, Missing)>> {
        self.stop()?;
        self.with_definitions(&Request::default(), |live, definitions| {
            let trials = live.trials(&Target::Machine);
            Ok(trials
                .map(|trials| trials.of_all(definitions))
                .unwrap_or_default())
        })
    }

    /// The part of [`Source::sample`] that a region needs: no wall clock, and no look for a hotplug.
    #[inline]
    pub fn read(&mut self, plan: &Plan, into: &mut Sample) {
        self.opened
            .iter()
            .for_each(|&backend| self.backends[backend].read(plan, into));
        // A task's reading has the time already, which saves asking the clock.
        into.at = match into.readings.last() {
            Some(last) if last.missing.is_none() && plan.target.is_task() => last.at,
            _ => self.host.clock.now(),
        };
        if let Some(dead) = &mut self.dead {
            dead.mark(into);
        }
    }

    /// Why this source can count only whole CPUs, if that is so.
    pub fn why_no_tasks(&self) -> Option<String> {
        (!matches!(self.kind, Kind::Perf | Kind::Simulated)).then(|| {
            format!(
                "the {} source cannot tell processes apart",
                self.kind.name()
            )
        })
    }

    /// Why it cannot count a command that pmctop starts, if that is so.
    pub fn why_no_commands(&self) -> Option<String> {
        match self.kind {
            Kind::Simulated => Some(super::demo::NO_REAL_PROGRAMS.to_owned()),
            _ => self.why_no_tasks(),
        }
    }

    /// Whether it sets counters that would outlast the process, unless they are put back.
    pub fn changes_machine(&self) -> bool {
        !matches!(self.kind, Kind::Perf | Kind::Os)
    }

    /// Plans a request and opens its counters.
    fn count(&mut self, definitions: &MachineCatalog, request: &Request) -> Result<Arc<Plan>> {
        let trials = self.trials(&request.target);
        if let Some(dead) = &mut self.dead {
            dead.renew(&self.host);
        }
        for _ in 0..MAX_ATTEMPTS {
            let (mut plan, pools) = self.plan(definitions, request)?;
            if let (Some(dead), Some(trials)) = (&mut self.dead, &trials)
                && !dead.accepts(&plan, definitions, trials)
            {
                self.stop()?;
                continue;
            }
            match self.open(&plan, &pools) {
                Ok(Opened::OfferedTooMuch) => self.stop()?,
                Ok(Opened::Counting) => {
                    if let Err(error) = self.start_profile(request, &mut plan, &pools) {
                        return self.stop().and(Err(error));
                    }
                    self.watch(definitions, &plan);
                    self.pools = pools;
                    return Ok(Arc::new(plan));
                }
                Err(error) => return self.stop().and(Err(error)),
            }
        }
        Err(Error::Unavailable(Obstacle::new(
            "the kernel runs no group of these events",
            "count fewer events",
        )))
    }

    fn open(&mut self, plan: &Plan, pools: &[Arc<plan::CounterPool>]) -> Result<Opened> {
        let context = Context {
            host: &self.host,
            machine: &self.machine,
            hardware: &self.catalog.hardware,
            target: &plan.target,
        };
        for (number, backend) in self.backends.iter_mut().enumerate() {
            let groups = Assigned::all_to(backend.backend_id(), plan, pools);
            if groups.is_empty() {
                continue;
            }
            if backend.open(&context, &groups)? == Opened::OfferedTooMuch {
                return Ok(Opened::OfferedTooMuch);
            }
            self.opened.push(number);
        }
        Ok(Opened::Counting)
    }

    /// Counts the running plan, which is for [`Target::COMMAND`], on this held command and no longer on
    /// the last. That is far cheaper than a new plan. The groups with the indices in `resting` are left out.
    pub fn move_to_command(&mut self, plan: &Plan, id: u32, resting: &[usize]) -> Result<()> {
        let context = Context {
            host: &self.host,
            machine: &self.machine,
            hardware: &self.catalog.hardware,
            target: &Target::command(id),
        };
        for &number in &self.opened {
            let backend = &mut self.backends[number];
            let mut groups = Assigned::all_to(backend.backend_id(), plan, &self.pools);
            groups.retain(|group| !resting.contains(&group.index));
            if backend.move_to_command(&context, &groups)? == Opened::OfferedTooMuch {
                let cause = "the kernel no longer takes the events that it counted in earlier runs";
                return Err(Obstacle::without_fix(cause).into());
            }
        }
        Ok(())
    }

    /// Starts sampling an open plan, if the request asks for that.
    fn start_profile(
        &mut self,
        request: &Request,
        plan: &mut Plan,
        pools: &[Arc<plan::CounterPool>],
    ) -> Result<()> {
        let Some(profile) = &request.profile else {
            return Ok(());
        };
        let context = Context {
            host: &self.host,
            machine: &self.machine,
            hardware: &self.catalog.hardware,
            target: &request.target,
        };
        let order = ProfileOrder {
            request: profile,
            plan,
            pools,
        };
        self.profiling.start(&mut self.backends, &context, order)
    }

    /// Whether the running plan leaves too few of the cores' counters for the same events on a thread.
    pub(super) fn crowds_out_threads(&self, plan: &Plan) -> bool {
        let mut backends = self.backends.iter();
        backends.any(|backend| backend.crowds_out_threads(plan))
    }

    pub(crate) fn pause_cores(&mut self, is_paused: bool) {
        self.profiling.pause_cores(is_paused);
        for &backend in &self.opened {
            self.backends[backend].pause_cores(is_paused);
        }
    }

    /// Makes the source stale if a CPU came or went, where [`read`](Self::read) takes the samples.
    pub fn look_for_hotplug_now(&mut self, latest: &mut Sample) {
        latest.at = self.host.clock.now();
        let is_amiss = self.is_stale();
        if let Some(checks) = &mut self.checks {
            checks.look_for_hotplug(latest, &self.host, is_amiss);
        }
    }

    /// Sets up the checks on a new plan's samples. A simulation needs none.
    fn watch(&mut self, definitions: &MachineCatalog, plan: &Plan) {
        let are_cores_dead = self.dead.as_ref().is_some_and(DeadCounters::are_cores_dead);
        self.checks = (!self.machine.simulated)
            .then(|| Checks::new(plan, &self.host, definitions, are_cores_dead));
    }

    /// Reads every backend, again if we were held up in between. Gives the start of the reading that stands.
    fn read_at_one_time(&mut self, into: &mut Sample) -> Moment {
        let plan = into.plan.clone();
        let clock = &self.host.clock;
        let mut slow_tries = SlowTries::default();
        loop {
            let start = Moment::now(clock);
            into.at = start.at;
            into.unix_nanos = start.unix_nanos;
            for &backend in &self.opened {
                self.backends[backend].read(&plan, into);
            }
            let checks = self.checks.as_mut();
            let was_held_up = checks.is_some_and(|checks| checks.was_held_up(start, clock));
            if !was_held_up || slow_tries.accept(clock.now() - start.at) {
                return start;
            }
        }
    }
}

impl Source for Live {
    fn start(&mut self, request: &Request) -> Result<Arc<Plan>> {
        if !self.machine.simulated && hotplug::has_changed(&self.machine, &self.host.sysfs) {
            self.machine = Arc::new(self.machine.after_hotplug(&self.host.sysfs)?);
        }
        for backend in &mut self.backends {
            backend.forget_limits();
        }
        self.stop()?;
        self.with_definitions(request, |live, definitions| {
            live.count(definitions, request)
        })
    }

    fn settle(&mut self) {
        self.opened
            .iter()
            .for_each(|&backend| self.backends[backend].settle());
    }

    fn sample(&mut self, into: &mut Sample) -> Result<()> {
        into.number += 1;
        into.changes = self.host.control_changes();
        let start = self.read_at_one_time(into);
        let is_amiss = self.is_stale();
        if let Some(dead) = &mut self.dead {
            dead.mark(into);
        }
        if let Some(checks) = &mut self.checks {
            checks.apply(into, start, &self.host, is_amiss);
        }
        if !self.machine.simulated {
            self.labelling.apply(&self.host.sysfs, into);
        }
        // This comes last, as it may wait for names.
        self.profiling.read(into);
        Ok(())
    }

    fn is_stale(&self) -> bool {
        self.checks.as_ref().is_some_and(Checks::is_stale)
            || self.dead.as_ref().is_some_and(DeadCounters::is_stale)
            || self
                .opened
                .iter()
                .any(|&backend| self.backends[backend].is_stale())
    }

    fn upkeep_period(&self, interval: Duration) -> Option<Duration> {
        let shortest = self
            .opened
            .iter()
            .filter_map(|&backend| self.backends[backend].upkeep_period(interval))
            .min()?;
        // The interval is cut into equal parts. The last ends just after the sample is due, so the sample replaces it.
        let parts = (interval.as_secs_f64() / shortest.as_secs_f64().max(1e-4) - 0.01).ceil();
        (parts > 1.0).then(|| interval.div_f64(parts) + Duration::from_micros(1))
    }

    fn upkeep(&mut self) {
        self.opened
            .iter()
            .for_each(|&backend| self.backends[backend].upkeep());
    }

    fn set_catalog(&mut self, catalog: Arc<Catalog>) {
        self.catalog = catalog;
    }

    fn stop(&mut self) -> Result<()> {
        self.checks = None;
        self.profiling.stop();
        self.opened.clear();
        let outcomes: Vec<_> = self
            .backends
            .iter_mut()
            .map(|backend| backend.close())
            .collect();
        outcomes.into_iter().collect()
    }
}
