//! What each part of a live source does.

use std::sync::Arc;
use std::time::Duration;

use pmctop_catalog::family::CpuModel;
use pmctop_catalog::unit::{Pmu, SharedBy};
use pmctop_drivers::Obstacle;

use super::Host;
use crate::Result;
use crate::machine::{Cpu, Machine};
use crate::plan::{
    BackendId, CounterPool, Event, Group, Offer, Plan, PmuInstance, Target, instances,
};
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

    pub fn instances(&self, core_type: Option<usize>, scope: SharedBy) -> Vec<PmuInstance> {
        instances(self.machine, self.cpus(core_type), scope)
    }

    /// Refuses a unit that counts hardware, when the target is some code.
    pub fn require_cpus(&self, unit: &str) -> Result<(), Obstacle> {
        let cause = || format!("a process or cgroup has no share of what `{unit}` counts");
        if self.target.is_task() {
            Err(Obstacle::new(cause(), "count the whole machine with -a"))
        } else {
            Ok(())
        }
    }

    /// A bank that takes any number of events.
    pub fn unlimited(&self, backend_id: BackendId, name: &str, scope: SharedBy) -> CounterPool {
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

/// The banks that a backend has offered for the plan being made, each with what else it knows of it.
pub struct Pools<T = ()>(Vec<(Key, Made<T>)>);

type Made<T> = Result<(Arc<CounterPool>, T), Obstacle>;

/// A unit's name, and its core type.
type Key = (String, Option<usize>);

impl<T> Default for Pools<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Pools<T> {
    /// The bank of an event, made if this is the first event of its unit.
    pub fn get(
        &mut self,
        event: &Event,
        make: impl FnOnce() -> Result<(CounterPool, T), Obstacle>,
    ) -> Result<&(Arc<CounterPool>, T), Obstacle> {
        let name = if event.core_type.is_some() {
            crate::plan::CORE
        } else {
            &event.unit
        };
        let index = self
            .0
            .iter()
            .position(|(key, _)| key.0 == name && key.1 == event.core_type)
            .unwrap_or_else(|| {
                self.0.push((
                    (name.to_owned(), event.core_type),
                    make().map(|(pool, more)| (Arc::new(pool), more)),
                ));
                self.0.len() - 1
            });
        self.0[index].1.as_ref().map_err(Clone::clone)
    }

    pub fn about(&self, pool: &Arc<CounterPool>) -> Option<&T> {
        self.0
            .iter()
            .flat_map(|(_, made)| made)
            .find(|(known, _)| Arc::ptr_eq(known, pool))
            .map(|(_, more)| more)
    }
}

/// One of a backend's groups in the plan being opened.
#[derive(Clone, Copy)]
pub struct Assigned<'a> {
    pub index: usize,
    pub group: &'a Group,
    pub pool: &'a Arc<CounterPool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opened {
    Counting,
    /// The backend learnt that less fits than it offered. Plan again.
    OfferedTooMuch,
}

/// How long each of some rivals for the same counters keeps them; `None` if there is no rivalry.
pub fn turn_length(interval: Duration, rivals: usize) -> Option<Duration> {
    // Two turns each, so that a late wake-up costs none its only one.
    let length = || {
        (interval / (2 * rivals as u32)).clamp(Duration::from_millis(2), Duration::from_millis(250))
    };
    (rivals > 1).then(length)
}

pub trait Backend: Send {
    fn backend_id(&self) -> BackendId;

    /// Where this backend would count an event; `None` if such events are not its business.
    fn offer(&mut self, context: &Context, event: &Event) -> Option<Result<Offer, Obstacle>>;

    /// What the user should know of the events that it has offered to count.
    fn note(&self) -> Option<&'static str> {
        None
    }

    /// Makes a plan say where this backend counts less than was asked.
    fn amend(&self, _plan: &mut Plan) {}

    fn open(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened>;

    fn settle(&mut self) {}

    /// Fills in its groups' part of a sample of `plan`.
    fn read(&mut self, plan: &Plan, into: &mut Sample);

    /// Stops counting, and forgets its offers.
    fn close(&mut self) -> Result<()>;

    /// Forgets how few events fitted: that may have been down to those events, or to a tool that has gone.
    fn forget_limits(&mut self) {}

    fn is_stale(&self) -> bool {
        false
    }

    fn upkeep_period(&self, _interval: Duration) -> Option<Duration> {
        None
    }

    fn upkeep(&mut self) {}
}
