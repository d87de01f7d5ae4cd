//! Finds counters that open and run but never move, so that they do not pass for zeros.
//!
//! A virtual machine's host may filter events, and Linux offers some units that are not wired up.
//! No count can prove that, as a tight loop truly misses no cache. So before an event that the
//! definitions list under `never_zero` is first counted, `trial` counts it over work that must cause it.
//!
//! A reading is present or absent for a whole group. So a dead event is set aside in a group of its
//! own, which is never opened. Where all of a pool's events are dead they stay on their counters, and
//! `watch` voids their readings until they move.

mod trial;
mod watch;

use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;
use pmctop_catalog::unit::{Pmu, SharedBy};
use pmctop_catalog::unit_kind::Provider;
pub(crate) use trial::Trials;
use watch::Watch;

use super::Host;
use crate::plan::{BackendId, CounterPool, Event, Group, MachineCatalog, Offer, Plan};
use crate::sample::{Missing, Reading, Sample};

/// An event that the definitions list under `never_zero`.
#[derive(Clone, Debug)]
struct Listed {
    name: String,
    event: Event,
    /// It moves on an idle machine too.
    is_always_moving: bool,
}

/// The listed events that are wanted, as each core type encodes them.
fn listed(definitions: &MachineCatalog, is_wanted: impl Fn(&Event) -> bool) -> Vec<Listed> {
    let mut found: Vec<Listed> = Vec::new();
    for resolver in &definitions.resolvers {
        for file in resolver.names.files() {
            let lists = &file.definitions.never_zero;
            let always = lists.always.iter().map(|name| (name, true));
            let at_work = lists.at_work.iter().map(|name| (name, false));
            for (name, is_always_moving) in always.chain(at_work) {
                // A family may lack the name, or make it a formula.
                if !resolver.names.has_event(name) {
                    continue;
                }
                let Ok(event) = resolver.resolve_name(name) else {
                    continue;
                };
                if is_wanted(&event) && !found.iter().any(|known| is_same(&known.event, &event)) {
                    found.push(Listed {
                        name: name.to_string(),
                        event,
                        is_always_moving,
                    });
                }
            }
        }
    }
    found
}

/// Whether two events live and die together: they may differ in their mode and their box.
fn is_same(one: &Event, other: &Event) -> bool {
    let is_same_selector = match (one.config, other.config) {
        (Some(config), Some(others)) => config == others,
        _ => one.named == other.named,
    };
    is_same_selector && one.unit == other.unit && one.core_type == other.core_type
}

/// Whether two events of a core have the same event number, whatever their umasks.
fn are_kin(one: &Event, other: &Event) -> bool {
    /// Where x86 keeps it. Only AMD has the upper four bits.
    const NUMBER_BITS: u64 = 0xf_0000_00ff;
    let number = |event: &Event| event.config.map(|config| config[0] & NUMBER_BITS);
    one.core_type.is_some()
        && one.core_type == other.core_type
        && one.is_raw()
        && other.is_raw()
        && number(one) == number(other)
}

/// Whether such a counter is ever dead. A CPU's own counters are not, unless a host stands in between.
fn is_in_doubt(event: &Event, scope: SharedBy, is_guest: bool) -> bool {
    event.kind().provider == Provider::Hardware && (is_guest || scope > SharedBy::Cpu)
}

/// What the trials on one host have shown: for each event, why it is dead, if it is.
#[derive(Default)]
pub struct Verdicts(Mutex<Vec<(Event, Option<Missing>)>>);

impl Verdicts {
    fn get_or_try(
        &self,
        event: &Event,
        trial: impl FnOnce() -> Option<Missing>,
    ) -> Option<Missing> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, verdict)) = lock().iter().find(|(known, _)| is_same(known, event)) {
            return *verdict;
        }
        let verdict = trial();
        lock().push((event.clone(), verdict));
        verdict
    }

    /// Has each event tried again before it is next counted.
    fn forget(&self) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clear();
    }
}

/// What one live source does about dead counters.
#[derive(Default)]
pub(crate) struct DeadCounters {
    set_aside: Vec<SetAside>,
    /// The groups of the running plan that hold those events.
    unopened: Vec<(usize, Missing)>,
    watches: Vec<Watch>,
    /// No counter of the cores moved in the trials.
    are_cores_dead: bool,
    is_stale: bool,
}

struct SetAside {
    event: Event,
    why: Missing,
}

impl DeadCounters {
    /// Prepares for a new request. If an event died in the last one, all are tried again.
    pub(crate) fn renew(&mut self, host: &Host) {
        if self.is_stale {
            host.verdicts.forget();
        }
        *self = Self::default();
    }

    /// The offer to plan with: for an event that is set aside, one that takes no counter.
    pub(crate) fn divert(&self, event: &Event, offer: Offer) -> Offer {
        if !self
            .set_aside
            .iter()
            .any(|dead| is_same(&dead.event, event))
        {
            return offer;
        }
        let mut pool = CounterPool::clone(&offer.pool);
        pool.backend_id = BackendId::Dead;
        pool.arbiter = None;
        pool.free_running.clear();
        pool.unit = Pmu {
            pmu: pool.unit.pmu,
            scope: pool.unit.scope,
            ..Pmu::default()
        };
        Offer {
            pool: Arc::new(pool),
            ..offer
        }
    }

    /// Tries the doubtful events of a plan that is not yet open, and prepares to watch it.
    /// Gives false if that set more events aside, so that the plan must be made anew.
    pub(crate) fn accepts(
        &mut self,
        plan: &Plan,
        definitions: &MachineCatalog,
        trials: &Trials,
    ) -> bool {
        self.unopened.clear();
        self.watches.clear();
        self.are_cores_dead = false;
        let is_guest = plan.machine.identity.hypervisor;
        let doubted: Vec<&Event> = plan
            .groups
            .iter()
            .flat_map(|group| &group.members)
            .filter(|member| is_in_doubt(&member.event, member.scope, is_guest))
            .map(|member| &member.event)
            .collect();
        if doubted.is_empty() {
            return true;
        }
        let listed = listed(definitions, |event| {
            let matters = |other: &&Event| is_same(event, other) || are_kin(event, other);
            doubted.iter().any(matters)
        });
        // Hosts filter by event number, so a rare event that stands still beside dead kin is not believed.
        let has_dead_kin = |event: &Event| {
            let mut kin = listed.iter().filter(|listed| are_kin(&listed.event, event));
            is_guest && kin.any(|listed| trials.verdict(&listed.event, definitions).is_some())
        };
        let verdict = |event: &Event| {
            if listed.iter().any(|listed| is_same(&listed.event, event)) {
                trials.verdict(event, definitions)
            } else if is_guest && trials.are_cores_dead(event, definitions) {
                Some(Missing::Stuck)
            } else if has_dead_kin(event) {
                trials.verdict(event, definitions)
            } else {
                None
            }
        };
        let earlier = self.set_aside.len();
        for (index, group) in plan.groups.iter().enumerate() {
            let events = || group.members.iter().map(|member| &member.event);
            if group.backend_id == BackendId::Dead {
                let dead = self
                    .set_aside
                    .iter()
                    .find(|dead| events().any(|e| is_same(&dead.event, e)));
                self.unopened
                    .push((index, dead.map_or(Missing::Stuck, |dead| dead.why)));
                continue;
            }
            let is_all_dead = pool_events(plan, group).all(|event| verdict(event).is_some())
                || is_dead_unit(plan, group, &listed, &verdict);
            let why = events().find_map(&verdict);
            if !is_all_dead {
                let dead = events().filter_map(|event| {
                    Some(SetAside {
                        why: verdict(event)?,
                        event: event.clone(),
                    })
                });
                self.set_aside.extend(dead);
                self.watches
                    .extend(Watch::of_shared_unit(index, group, &listed));
            } else if why == Some(Missing::Stuck)
                && group.core_type.is_some()
                && !plan.target.is_task()
            {
                // An idle CPU has true zeros even so, and the check for stuck CPUs knows which are idle.
                self.are_cores_dead = true;
            } else {
                self.watches.push(Watch::of_dead_group(
                    index,
                    group,
                    why.unwrap_or(Missing::Stuck),
                ));
            }
        }
        self.set_aside.len() == earlier
    }

    pub(crate) fn are_cores_dead(&self) -> bool {
        self.are_cores_dead
    }

    /// Makes the readings of dead counters absent.
    #[inline]
    pub fn mark(&mut self, sample: &mut Sample) {
        for &(group, why) in &self.unopened {
            let group = &sample.plan.groups[group];
            sample.readings[group.reading(0)..][..group.instances.len()].fill(Reading::absent(why));
        }
        for watch in &mut self.watches {
            watch.look(sample);
            self.is_stale |= watch.voids_the_living();
        }
    }

    /// Whether an event has died beside living ones, so that a new plan should set it aside.
    pub fn is_stale(&self) -> bool {
        self.is_stale
    }
}

/// The events of every group that shares its counters with this one.
fn pool_events<'a>(plan: &'a Plan, group: &'a Group) -> impl Iterator<Item = &'a Event> {
    plan.groups
        .iter()
        .filter(|other| {
            other.backend_id == group.backend_id
                && other.unit == group.unit
                && other.core_type == group.core_type
        })
        .flat_map(|other| &other.members)
        .map(|member| &member.event)
}

/// Whether a shared unit's listed events are all dead, so that its rare events cannot be believed either.
/// Meters do not speak for each other, as a board may wire up only some.
fn is_dead_unit(
    plan: &Plan,
    group: &Group,
    listed: &[Listed],
    verdict: &impl Fn(&Event) -> Option<Missing>,
) -> bool {
    let others = pool_events(plan, group)
        .filter(|event| !trial::is_meter(event))
        .filter(|event| listed.iter().any(|listed| is_same(&listed.event, event)));
    group.scope > SharedBy::Cpu
        && others
            .map(|event| verdict(event).is_some())
            .all_equal_value()
            == Ok(true)
}
