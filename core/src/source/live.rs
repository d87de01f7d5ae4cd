//! A source that counts on a host, through its backends.

use std::sync::Arc;
use std::time::Duration;

use pmctop_drivers::Obstacle;

use super::backend::{Assigned, Backend, Context, Opened};
use super::demo::Simulated;
use super::hotplug::{self, Hotplug};
use super::kperf::KperfCounters;
use super::msr::MsrCounters;
use super::os::Os;
use super::perf::PerfEvents;
use super::read_only_msrs::ReadOnlyMsrs;
use super::sensors::Sensors;
use super::stuck::StuckCounters;
use super::timing::{MAX_TRIES, Moment, Timing};
use super::{Host, Source};
use crate::catalog::Catalog;
use crate::machine::{Identity, Machine};
use crate::plan::{self, Event, MachineCatalog, Offer, Plan, Request, Target};
use crate::sample::{Missing, Sample};
use crate::{Error, Result};

/// The value of `--source`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Choice {
    /// perf_event on Linux, registers on Windows, kperf on macOS
    #[default]
    Auto,
    /// Linux's perf_event; it never writes a register
    Perf,
    /// Program the counters' registers directly; needs root
    Msr,
    /// macOS's counters; needs root
    Kperf,
    /// Only the operating system's own statistics
    Os,
}

/// What a [`Choice`] comes to on a host.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Simulated,
    Os,
    Kperf,
    Perf,
    Msr,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Simulated => "simulated",
            Self::Os => "os",
            Self::Kperf => "kperf",
            Self::Perf => "perf",
            Self::Msr => "msr",
        }
    }
}

pub struct Live {
    host: Arc<Host>,
    catalog: Arc<Catalog>,
    machine: Arc<Machine>,
    kind: Kind,
    backends: Vec<Box<dyn Backend>>,
    /// The backends that have a part in the running plan. A sample leaves the others' code cold.
    opened: Vec<usize>,
    /// What was last asked for.
    selection: plan::Selection,
    checks: Option<Checks>,
    follows_controls: bool,
}

/// What stands between a running plan's readings and its samples.
struct Checks {
    hotplug: Option<Hotplug>,
    stuck: Option<StuckCounters>,
    /// A task's counts are the kernel's to keep right, whatever becomes of us or the machine.
    timing: Option<Timing>,
    has_slept: bool,
}

impl Live {
    pub fn new(host: Arc<Host>, catalog: Arc<Catalog>, choice: Choice) -> Self {
        let system =
            || -> Vec<Box<dyn Backend>> { vec![Box::<Os>::default(), Box::<Sensors>::default()] };
        let counters = || -> Vec<Box<dyn Backend>> {
            vec![
                Box::<MsrCounters>::default(),
                Box::<ReadOnlyMsrs>::default(),
            ]
        };
        let (kind, parts): (_, [Vec<Box<dyn Backend>>; 3]) = match (&host.simulation, choice) {
            (Some(simulation), _) => (
                Kind::Simulated,
                [
                    counters(),
                    vec![Box::new(Simulated::new(simulation.clone()))],
                    vec![],
                ],
            ),
            (None, Choice::Os) => (Kind::Os, [system(), vec![], vec![]]),
            (None, Choice::Auto | Choice::Kperf)
                if host.kperf.is_some() || choice == Choice::Kperf =>
            {
                (
                    Kind::Kperf,
                    [
                        vec![Box::<Os>::default()],
                        vec![Box::<KperfCounters>::default()],
                        vec![],
                    ],
                )
            }
            (None, Choice::Auto | Choice::Perf)
                if host.perf.is_some() || choice == Choice::Perf =>
            {
                (
                    Kind::Perf,
                    [
                        system(),
                        vec![Box::<PerfEvents>::default()],
                        vec![Box::<ReadOnlyMsrs>::default()],
                    ],
                )
            }
            (None, _) => (
                Kind::Msr,
                [
                    system(),
                    counters(),
                    vec![Box::new(PerfEvents::beside_registers())],
                ],
            ),
        };
        let backends = parts.into_iter().flatten().collect();
        Self {
            machine: host.machine.clone(),
            host,
            catalog,
            kind,
            backends,
            opened: Vec::new(),
            selection: plan::Selection::default(),
            checks: None,
            follows_controls: true,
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

    /// Whether samples have [`Sample::changes`], as they do by default. That takes a look at a file each second.
    pub fn following_controls(self, follows_controls: bool) -> Self {
        Self {
            follows_controls,
            ..self
        }
    }

    /// The part of [`Source::sample`] that a region needs: no wall clock, and no look for a hotplug.
    #[inline]
    pub fn read(&mut self, plan: &Plan, into: &mut Sample) {
        self.opened
            .iter()
            .for_each(|&backend| self.backends[backend].read(plan, into));
        // A task's reading has the time already, and the clock costs a tenth as much as the read.
        into.at = match into.readings.last() {
            Some(last) if last.missing.is_none() && plan.target.is_task() => last.at,
            _ => self.host.clock.now(),
        };
    }

    /// Why this source can count only whole CPUs, if that is so.
    pub fn why_no_tasks(&self) -> Option<String> {
        (self.kind != Kind::Perf).then(|| {
            format!(
                "the {} source cannot tell processes apart",
                self.kind.name()
            )
        })
    }

    /// Whether it sets counters that would outlast the process, unless they are put back.
    pub fn changes_machine(&self) -> bool {
        !matches!(self.kind, Kind::Perf | Kind::Os)
    }

    /// Plans a request without counting it, to see what would be unavailable.
    pub fn preview(&mut self, request: &Request) -> Result<Plan> {
        self.stop()?;
        self.with_definitions(request, |live, definitions| live.plan(definitions, request))
            .map(|(plan, _)| plan)
    }

    /// Checks the request's target, and gives `work` the definitions of the machine that would count it.
    fn with_definitions<T>(
        &mut self,
        request: &Request,
        work: impl FnOnce(&mut Self, &MachineCatalog) -> Result<T>,
    ) -> Result<T> {
        if let Some(list) = request.target.cpu_list() {
            self.machine.check_cpus(list)?;
        }
        // Each backend decides for itself whether it can count a thread.
        let needs_perf =
            request.target.is_task() && !matches!(request.target, Target::Thread { .. });
        if let Some(why) = self.why_no_tasks().filter(|_| needs_perf) {
            return Err(Obstacle::new(why, "count whole CPUs, or use perf_event on Linux").into());
        }
        if self.kind == Kind::Kperf {
            // It adds up a thread's counts whichever cores it ran on.
            let machine = &self.host.machine;
            self.machine = if request.target.is_task() {
                Arc::new(machine.with_one_type())
            } else {
                machine.clone()
            };
        }
        let (host, catalog, machine) = (
            self.host.clone(),
            self.catalog.clone(),
            self.machine.clone(),
        );
        work(
            self,
            &MachineCatalog::new(&catalog, &machine, host.kernel.as_ref()),
        )
    }

    fn plan(
        &mut self,
        definitions: &MachineCatalog,
        request: &Request,
    ) -> Result<(Plan, Vec<Arc<plan::CounterPool>>)> {
        let Self {
            host,
            catalog,
            machine,
            kind,
            backends,
            ..
        } = self;
        let name = kind.name();
        let context = Context {
            host,
            machine,
            hardware: &catalog.hardware,
            target: &request.target,
        };
        // On Windows, registers are the only source of counters.
        let has_rival = host.perf.is_some() || *kind != Kind::Msr;
        let mut offer = |event: &Event| {
            if machine.simulated {
                definitions.in_tables(event)?;
            }
            first_offer(backends, &context, event).unwrap_or_else(|| {
                definitions.in_tables(event)?;
                let cause = format!("the {name} source cannot count {event}");
                Err(Obstacle {
                    cause,
                    fix: has_rival.then(|| "leave out --source".to_owned()),
                })
            })
        };
        let (mut plan, pools) = plan::plan(definitions, request, name, &mut offer)?;
        backends.iter().for_each(|backend| backend.amend(&mut plan));
        plan.notes.extend(unknown_cpu_note(machine, catalog));
        plan.notes.extend(
            backends
                .iter()
                .filter_map(|backend| backend.note())
                .map(str::to_owned),
        );
        Ok((plan, pools))
    }

    /// Plans a request and opens its counters.
    fn count(&mut self, definitions: &MachineCatalog, request: &Request) -> Result<Arc<Plan>> {
        // Each new attempt has fewer counters to offer, so there are few.
        for _ in 0..64 {
            let (plan, pools) = self.plan(definitions, request)?;
            match self.open(&plan, &pools) {
                Ok(Opened::OfferedTooMuch) => self.stop()?,
                Ok(Opened::Counting) => {
                    self.watch(definitions, &plan);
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
            let all = plan
                .groups
                .iter()
                .zip(pools)
                .enumerate()
                .map(|(index, (group, pool))| Assigned { index, group, pool });
            let groups: Vec<_> = all
                .filter(|assigned| assigned.group.backend_id == backend.backend_id())
                .collect();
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

    /// Makes the source stale if a CPU came or went, where [`read`](Self::read) takes the samples.
    pub fn look_for_hotplug_now(&mut self, latest: &mut Sample) {
        latest.at = self.host.clock.now();
        let is_amiss = self.is_stale();
        if let Some(Checks {
            hotplug: Some(hotplug),
            ..
        }) = &mut self.checks
        {
            hotplug.look(latest, &self.host.sysfs, is_amiss);
        }
    }

    /// Sets up the checks on a new plan's samples. A simulation needs none.
    fn watch(&mut self, definitions: &MachineCatalog, plan: &Plan) {
        let Self { host, machine, .. } = self;
        let has_cpus = plan
            .groups
            .iter()
            .flat_map(|group| &group.instances)
            .any(|instance| instance.cpu.is_some());
        self.checks = (!machine.simulated).then(|| Checks {
            hotplug: has_cpus
                .then(|| Hotplug::watch(machine, &host.sysfs))
                .flatten(),
            stuck: StuckCounters::watch(plan, &host.sysfs, definitions),
            timing: (!plan.target.is_task()).then(Timing::default),
            has_slept: false,
        });
    }

    /// Reads every backend, again if we were held up in between. Gives the start of the reading that stands.
    fn read_at_one_time(&mut self, into: &mut Sample) -> Moment {
        let (plan, clock, mut tries) = (into.plan.clone(), &self.host.clock, 1..MAX_TRIES);
        let mut timing = self
            .checks
            .as_mut()
            .and_then(|checks| checks.timing.as_mut());
        loop {
            let start = Moment::now(clock);
            (into.at, into.unix_nanos) = (start.at, start.unix_nanos);
            self.opened
                .iter()
                .for_each(|&backend| self.backends[backend].read(&plan, into));
            if !timing
                .as_mut()
                .is_some_and(|timing| timing.was_held_up(start, clock.now()))
                || tries.next().is_none()
            {
                return start;
            }
        }
    }
}

/// What to tell the user of an x86 CPU that no family matches exactly.
pub fn unknown_cpu_note(machine: &Machine, catalog: &Catalog) -> Option<String> {
    let Identity { family, model, .. } = machine.identity;
    (!catalog.hardware.is_exact() && family != 0).then(|| {
        format!("unknown CPU (family {family:#x}, model {model:#x}), so it gets the generic views; --load its vendor's event file for more")
    })
}

/// The first backend that can count the event; else the first reason why not.
fn first_offer(
    backends: &mut [Box<dyn Backend>],
    context: &Context,
    event: &Event,
) -> Option<Result<Offer, Obstacle>> {
    let mut answers = backends
        .iter_mut()
        .filter_map(|backend| backend.offer(context, event));
    Some(
        answers
            .next()?
            .or_else(|obstacle| answers.find(Result::is_ok).unwrap_or(Err(obstacle))),
    )
}

impl Source for Live {
    fn start(&mut self, request: &Request) -> Result<Arc<Plan>> {
        if !self.machine.simulated && hotplug::has_changed(&self.machine, &self.host.sysfs) {
            self.machine = Arc::new(self.machine.after_hotplug(&self.host.sysfs)?);
        }
        if self.selection != request.selection {
            self.selection = request.selection.clone();
            self.backends
                .iter_mut()
                .for_each(|backend| backend.forget_limits());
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
        if self.follows_controls {
            into.changes = self.host.control_changes();
        }
        let start = self.read_at_one_time(into);
        let is_amiss = self.is_stale();
        let Some(Checks {
            hotplug,
            stuck,
            timing,
            has_slept,
        }) = &mut self.checks
        else {
            return Ok(());
        };
        *has_slept |= timing
            .as_mut()
            .is_some_and(|timing| timing.may_have_slept(start, self.host.clock.now()));
        if *has_slept {
            into.readings
                .iter_mut()
                .for_each(|reading| reading.missing = Some(Missing::Interrupted));
        }
        hotplug
            .iter_mut()
            .for_each(|hotplug| hotplug.look(into, &self.host.sysfs, is_amiss));
        stuck.iter_mut().for_each(|stuck| stuck.check(into));
        Ok(())
    }

    fn is_stale(&self) -> bool {
        let has_changed = |checks: &Checks| {
            checks.has_slept || checks.hotplug.as_ref().is_some_and(Hotplug::has_happened)
        };
        self.checks.as_ref().is_some_and(has_changed)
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
        // Equal parts, the last of which ends just after the sample is due.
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
        self.opened.clear();
        let outcomes: Vec<_> = self
            .backends
            .iter_mut()
            .map(|backend| backend.close())
            .collect();
        outcomes.into_iter().collect()
    }
}
