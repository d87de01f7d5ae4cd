//! What each part of a live source does.

use std::sync::Arc;
use std::time::Duration;

use pmctop_catalog::family::CpuModel;
use pmctop_catalog::unit::{Pmu, SharedBy};
use pmctop_drivers::Obstacle;

use super::Host;
use crate::Result;
use crate::machine::{Cpu, Machine};
use crate::plan::assign::assign;
use crate::plan::{
    BackendId, CounterPool, Event, Group, MemberId, NO_SHARE, Offer, Plan, PmuInstance,
    ProfileRequest, Target, instances,
};
use crate::profile::ProfileBuilder;
use crate::sample::Sample;

/// What a plan is being made for.
pub struct Context<'a> {
    pub host: &'a Host,
    pub machine: &'a Machine,
    pub hardware: &'a CpuModel,
    pub target: &'a Target,
}

impl<'a> Context<'a> {
    /// An event's unit in the family's tables.
    pub fn unit_of(&self, event: &Event) -> Option<&'a Pmu> {
        event.unit_in(
            self.hardware,
            &self.machine.core_types[event.core_type.unwrap_or(0)].name,
        )
    }

    /// The counted CPUs, or those of one core type.
    pub fn cpus(
        &self,
        core_type: Option<usize>,
    ) -> impl Iterator<Item = &'a Cpu> + Clone + use<'a> {
        self.target
            .cpus(self.machine)
            .filter(move |cpu| core_type.is_none_or(|wanted| cpu.core_type == wanted))
    }

    /// An instance for each domain of `scope` among the counted CPUs, or those of one core type.
    pub fn instances(&self, core_type: Option<usize>, scope: SharedBy) -> Vec<PmuInstance> {
        instances(self.machine, self.cpus(core_type), scope)
    }

    /// The instances of a unit that can count tasks: one for each task, or else for each domain.
    pub(crate) fn places(&self, core_type: Option<usize>, scope: SharedBy) -> Vec<PmuInstance> {
        match self.target.slots() {
            Some((_, slots)) => vec![PmuInstance::TASK; slots],
            None if self.target.is_on_threads() => vec![PmuInstance::TASK],
            None => self.instances(core_type, scope),
        }
    }

    /// Refuses a unit that counts hardware, when the target is some code.
    pub(crate) fn require_cpus(&self, unit: &str) -> Result<(), Obstacle> {
        if self.target.is_task() {
            let cause = format!("{NO_SHARE} of what `{unit}` counts");
            return Err(Obstacle::new(cause, "count the whole machine with -a"));
        }
        Ok(())
    }

    /// Refuses an event that none of a pool's free counters can count, and says who is in its way.
    pub(crate) fn require_counter(
        &self,
        event: &Event,
        pool: &CounterPool,
    ) -> Result<(), Obstacle> {
        let fits = |counters| assign(&pool.unit, counters, &[event]).is_some();
        if fits(&pool.free) {
            return Ok(());
        }
        if !fits(&pool.present) {
            let host = if self.machine.identity.hypervisor {
                "virtual machine"
            } else {
                "machine"
            };
            let cause = format!("this {host} offers no counter that can count {event}");
            return Err(Obstacle::without_fix(cause));
        }
        let mut without_watchdog = pool.free.clone();
        if pool.core_type.is_some() && self.host.sysfs.nmi_watchdog() {
            without_watchdog.set_watchdogs_counter(&pool.unit, true);
        }
        let fix = if fits(&without_watchdog) {
            "stop the NMI watchdog with `sudo sysctl kernel.nmi_watchdog=0`"
        } else {
            "stop the other tool"
        };
        let cause = format!("no counter that can count {event} is free");
        Err(Obstacle::new(cause, fix))
    }

    /// A pool that takes any number of events.
    pub(crate) fn unlimited(
        &self,
        backend_id: BackendId,
        name: &str,
        scope: SharedBy,
    ) -> CounterPool {
        let unit = Pmu {
            pmu: name.to_owned(),
            scope,
            ..Pmu::default()
        };
        CounterPool::new(
            backend_id,
            unit,
            self.machine,
            None,
            self.instances(None, scope),
        )
    }
}

/// The pools that a backend has offered for the plan being made, each with what else it knows of it.
pub(crate) struct Pools<T = ()>(Vec<KnownPool<T>>);

struct KnownPool<T> {
    unit: String,
    core_type: Option<usize>,
    /// A unit that cannot be used is not tried again for each of its events.
    made: Result<(Arc<CounterPool>, T), Obstacle>,
}

impl<T> Default for Pools<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Pools<T> {
    /// The pool of an event, made if this is the first event of its unit.
    pub fn get(
        &mut self,
        event: &Event,
        make: impl FnOnce() -> Result<(CounterPool, T), Obstacle>,
    ) -> Result<&(Arc<CounterPool>, T), Obstacle> {
        let unit = match event.core_type {
            Some(_) => crate::plan::CORE,
            None => &event.unit,
        };
        let is_its =
            |known: &KnownPool<T>| known.unit == unit && known.core_type == event.core_type;
        let index = self.0.iter().position(is_its).unwrap_or(self.0.len());
        if index == self.0.len() {
            self.0.push(KnownPool {
                unit: unit.to_owned(),
                core_type: event.core_type,
                made: make().map(|(pool, more)| (Arc::new(pool), more)),
            });
        }
        self.0[index].made.as_ref().map_err(Clone::clone)
    }

    /// What the backend knows of a pool that it has offered.
    pub fn about(&self, pool: &Arc<CounterPool>) -> Option<&T> {
        let mut made = self.0.iter().flat_map(|known| &known.made);
        let (_, more) = made.find(|(known, _)| Arc::ptr_eq(known, pool))?;
        Some(more)
    }
}

/// One of a backend's groups in the plan being opened.
#[derive(Clone, Copy)]
pub(crate) struct Assigned<'a> {
    /// Its index in the plan.
    pub index: usize,
    pub group: &'a Group,
    pub pool: &'a Arc<CounterPool>,
}

impl<'a> Assigned<'a> {
    /// One backend's groups, given the pool of each of the plan's.
    pub fn all_to(backend: BackendId, plan: &'a Plan, pools: &'a [Arc<CounterPool>]) -> Vec<Self> {
        let all = plan.groups.iter().zip(pools).enumerate();
        all.map(|(index, (group, pool))| Self { index, group, pool })
            .filter(|assigned| assigned.group.backend_id == backend)
            .collect()
    }
}

/// How an attempt to open a plan's groups ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opened {
    Counting,
    /// The backend learnt that less fits than it offered. Plan again.
    OfferedTooMuch,
}

/// How long each of some rivals for the same counters keeps them; `None` if there is no rivalry.
pub(crate) fn turn_length(interval: Duration, rivals: usize) -> Option<Duration> {
    if rivals < 2 {
        return None;
    }
    // Two turns each, so that a late wake-up costs none its only one.
    let length = interval / (2 * rivals as u32);
    Some(length.clamp(Duration::from_millis(2), Duration::from_millis(250)))
}

/// Samples some of a plan's events, until it is dropped.
pub trait Profiler: Send {
    /// The members that it samples, in the order in which a profile numbers them.
    fn events(&self) -> Vec<MemberId>;

    /// Adds all that has happened since the last call.
    fn read(&mut self, into: &mut ProfileBuilder);

    /// Takes its events off the cores' counters, or puts them back.
    fn pause_cores(&mut self, _is_paused: bool) {}
}

/// What a backend is asked to sample.
pub(crate) struct ProfileOrder<'a> {
    pub request: &'a ProfileRequest,
    /// Its groups are counting already. The backend adds a note for what it cannot sample.
    pub plan: &'a mut Plan,
    /// The pool of each of the plan's groups.
    pub pools: &'a [Arc<CounterPool>],
}

/// One way of counting. For each plan it is asked to `offer`, then to `open`, to `read` often, and to `close`.
pub(crate) trait Backend: Send {
    fn backend_id(&self) -> BackendId;

    /// Where this backend would count an event; `None` if such events are not its business.
    fn offer(&mut self, context: &Context, event: &Event) -> Option<Result<Offer, Obstacle>>;

    /// What the user should know of the events that it has offered to count.
    fn note(&self) -> Option<&'static str> {
        None
    }

    /// Makes a plan say where this backend counts less than was asked.
    fn amend(&self, _plan: &mut Plan) {}

    /// Starts counting its groups. Those of one pool come one after another.
    fn open(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened>;

    /// Counts these groups of its open plan on the context's command, in place of the last one.
    fn move_to_command(&mut self, _context: &Context, _groups: &[Assigned]) -> Result<Opened> {
        Ok(Opened::Counting)
    }

    /// Starts sampling a plan that is open; `None` if this backend cannot sample.
    fn start_profiler(
        &mut self,
        _context: &Context,
        _order: &mut ProfileOrder,
    ) -> Option<Result<Box<dyn Profiler>, Obstacle>> {
        None
    }

    /// Its part of [`Source::settle`](super::Source::settle).
    fn settle(&mut self) {}

    /// Fills in its groups' part of a sample of `plan`.
    fn read(&mut self, plan: &Plan, into: &mut Sample);

    /// Stops counting, and forgets its offers.
    fn close(&mut self) -> Result<()>;

    /// Forgets how few events fitted, as a tool that held counters may have gone. It comes before `close`.
    fn forget_limits(&mut self) {}

    /// Whether the machine has changed, so that a new plan is needed.
    fn is_stale(&self) -> bool {
        false
    }

    /// The longest time that may pass without `upkeep`, if it needs any between samples.
    fn upkeep_period(&self, _interval: Duration) -> Option<Duration> {
        None
    }

    fn upkeep(&mut self) {}

    /// Whether its groups on the cores leave too few counters for the same events on a thread.
    fn crowds_out_threads(&self, _plan: &Plan) -> bool {
        false
    }

    /// Takes its groups off the cores' counters, or puts them back. The pause lowers their coverage.
    fn pause_cores(&mut self, _is_paused: bool) {}
}
