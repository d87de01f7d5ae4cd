//! What each part of a live source does.

use std::sync::Arc;
use std::time::Duration;

use pmctop_catalog::family::Hardware;
use pmctop_catalog::unit::{Scope, Unit};
use pmctop_drivers::Obstacle;

use super::Host;
use crate::Result;
use crate::machine::{Cpu, Machine};
use crate::plan::{Bank, Event, Group, Offer, Plan, Route, Site, Target, sites};
use crate::sample::Sample;

/// What a plan is being made for.
pub struct Context<'a> {
    pub host: &'a Host,
    pub machine: &'a Machine,
    pub hardware: &'a Hardware,
    pub target: &'a Target,
}

impl<'a> Context<'a> {
    /// An event's unit in the family's tables.
    pub fn unit_of(&self, event: &Event) -> Option<&'a Unit> {
        event.unit_in(self.hardware, &self.machine.core_types[event.core_type.unwrap_or(0)].name)
    }

    /// The counted CPUs, or those of one core type.
    pub fn cpus(&self, core_type: Option<usize>) -> impl Iterator<Item = &'a Cpu> + Clone + use<'a> {
        self.target
            .cpus(self.machine)
            .filter(move |cpu| core_type.is_none_or(|wanted| cpu.core_type == wanted))
    }

    pub fn sites(&self, core_type: Option<usize>, scope: Scope) -> Vec<Site> {
        sites(self.machine, self.cpus(core_type), scope)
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
    pub fn unlimited(&self, route: Route, name: &str, scope: Scope) -> Bank {
        let unit = Unit { pmu: name.to_owned(), scope, ..Unit::default() };
        Bank::new(route, unit, self.machine, None, self.sites(None, scope))
    }
}

/// The banks that a backend has offered for the plan being made, each with what else it knows of it.
pub struct Banks<T = ()>(Vec<(Key, Made<T>)>);

type Made<T> = Result<(Arc<Bank>, T), Obstacle>;

/// A unit's name, and its core type.
type Key = (String, Option<usize>);

impl<T> Default for Banks<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Banks<T> {
    /// The bank of an event, made if this is the first event of its unit.
    pub fn get(
        &mut self,
        event: &Event,
        make: impl FnOnce() -> Result<(Bank, T), Obstacle>,
    ) -> Result<&(Arc<Bank>, T), Obstacle> {
        let name = if event.core_type.is_some() { crate::plan::CORE } else { &event.unit };
        let index =
            self.0.iter().position(|(key, _)| key.0 == name && key.1 == event.core_type).unwrap_or_else(
                || {
                    self.0.push((
                        (name.to_owned(), event.core_type),
                        make().map(|(bank, more)| (Arc::new(bank), more)),
                    ));
                    self.0.len() - 1
                },
            );
        self.0[index].1.as_ref().map_err(Clone::clone)
    }

    pub fn about(&self, bank: &Arc<Bank>) -> Option<&T> {
        self.0
            .iter()
            .flat_map(|(_, made)| made)
            .find(|(known, _)| Arc::ptr_eq(known, bank))
            .map(|(_, more)| more)
    }
}

/// One of a backend's groups in the plan being opened.
#[derive(Clone, Copy)]
pub struct Assigned<'a> {
    pub index: usize,
    pub group: &'a Group,
    pub bank: &'a Arc<Bank>,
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
    let length =
        || (interval / (2 * rivals as u32)).clamp(Duration::from_millis(2), Duration::from_millis(250));
    (rivals > 1).then(length)
}

pub trait Backend: Send {
    fn route(&self) -> Route;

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
