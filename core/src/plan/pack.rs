//! Packs events into groups. A group counts in one time window, and groups take turns on the counters.
//!
//! Each column asks for a *set* of events, which should share a group so that its ratio is of one window.
//! A group holds events of one [`CounterPool`] only, so each pool is packed by itself:
//!
//! 1. If all of the pool's events fit at once, they make one group.
//! 2. Otherwise the sets are placed, largest first, each in the group that it adds the fewest events to.
//!    An event that two sets need may so get a copy in two groups.
//! 3. A set that fits no group is split up, and its events fill the gaps. Events in braces are never split.
//! 4. If that takes many groups, the sets are placed anew in other orders, in search of fewer.
//! 5. `steady` then tries whether a core's free-running counters can end the turns, or keep IPC out of them.
//!
//! [`assign`] decides what fits. It knows which counters can take which events.

mod packer;
mod steady;

use std::sync::Arc;

use itertools::Itertools;
use pmctop_catalog::unit::SLOTS;
use pmctop_drivers::Obstacle;

use self::packer::Packer;
use self::steady::{SeatedGroup, Steadier};
use super::assign::assign;
use super::column_requests::ColumnRequests;
use super::{CounterPool, Event, Group, GroupLocation, Member, Offer};
use crate::Result;

/// An index into [`Offers::answers`].
type EventId = usize;

/// Where the source would count each event. The source is asked about each only once.
pub(crate) struct Offers<'a> {
    ask: &'a mut dyn FnMut(&Event) -> Result<Offer, Obstacle>,
    answers: Vec<Answer>,
}

struct Answer {
    event: Event,
    offer: Result<Offer, Obstacle>,
    /// The event that must head its group: Intel's top-down events need `slots` there.
    leader: Option<EventId>,
}

/// Events that should share a group.
#[derive(Clone)]
struct Set {
    events: Vec<EventId>,
    /// The user wrote `{a,b}`, so splitting it is an error.
    is_required: bool,
}

impl<'a> Offers<'a> {
    pub fn new(ask: &'a mut dyn FnMut(&Event) -> Result<Offer, Obstacle>) -> Self {
        Self {
            ask,
            answers: Vec::new(),
        }
    }

    /// Whether the event can be counted, if only by itself.
    pub fn check(&mut self, event: &Event) -> Result<(), Obstacle> {
        let id = self.id_of(event);
        let answer = &self.answers[id];
        let offer = answer.offer.clone()?;
        if let Some(leader) = answer.leader {
            self.answers[leader].offer.clone()?;
        }
        let mut boxes = offer.pool.instances.iter().map(|at| at.box_number);
        if event.only_box.is_some() && !boxes.contains(&event.only_box) {
            let cause = format!("{} has no box of that number", event.unit);
            return Err(Obstacle::without_fix(cause));
        }
        Ok(())
    }

    /// Asks the source about the event, unless it has answered already.
    fn id_of(&mut self, event: &Event) -> EventId {
        let mut known = self.answers.iter();
        if let Some(id) = known.position(|answer| answer.event.counts_same_as(event)) {
            return id;
        }
        let offer = (self.ask)(event).and_then(|offer| require_counter(event, offer));
        let leader = match &offer {
            Ok(offer) => leader_of(event, &offer.pool).map(|leader| self.id_of(&leader)),
            Err(_) => None,
        };
        self.answers.push(Answer {
            event: event.clone(),
            offer,
            leader,
        });
        self.answers.len() - 1
    }

    fn pool_of(&self, id: EventId) -> Option<&Arc<CounterPool>> {
        let offer = self.answers[id].offer.as_ref().ok()?;
        Some(&offer.pool)
    }

    /// The groups that count all wanted columns, and the pool of each.
    pub fn pack(
        &mut self,
        wanted: &ColumnRequests,
        may_run_free: bool,
    ) -> Result<(Vec<Group>, Vec<Arc<CounterPool>>)> {
        let mut sets = Vec::new();
        for (events, is_required) in wanted.sets() {
            sets.push(Set {
                events: events.into_iter().map(|event| self.id_of(event)).collect(),
                is_required,
            });
        }
        let pools = sets
            .iter()
            .flat_map(|set| &set.events)
            .filter_map(|&id| self.pool_of(id))
            .unique_by(|pool| Arc::as_ptr(pool));
        let mut groups = Vec::new();
        let mut their_pools = Vec::new();
        for pool in pools {
            let answers = &self.answers;
            let sets = &self.parts_in(pool, &sets);
            let plain = Packer::new(answers, pool, &pool.free).pack(sets.clone())?;
            let seated = if may_run_free && !pool.free_running.is_empty() {
                Steadier {
                    answers,
                    pool,
                    sets,
                }
                .improve(plain)
            } else {
                plain.into_iter().map(SeatedGroup::on_counters).collect()
            };
            for SeatedGroup { events, seating } in seated {
                let group = self.group_after(groups.last(), pool, &events);
                groups.push(Group { seating, ..group });
                their_pools.push(pool.clone());
            }
        }
        Ok((groups, their_pools))
    }

    /// The part of each set that this pool counts.
    fn parts_in(&self, pool: &Arc<CounterPool>, sets: &[Set]) -> Vec<Set> {
        let is_here = |id: &EventId| self.pool_of(*id).is_some_and(|own| Arc::ptr_eq(own, pool));
        sets.iter()
            .map(|set| Set {
                events: set.events.iter().copied().filter(is_here).collect(),
                is_required: set.is_required,
            })
            .filter(|set| !set.events.is_empty())
            .collect()
    }

    fn group_after(&self, earlier: Option<&Group>, pool: &CounterPool, ids: &[EventId]) -> Group {
        let mut members = Vec::new();
        for &id in ids {
            let Answer { event, offer, .. } = &self.answers[id];
            members.push(Member {
                event: event.clone(),
                scope: event.scope.unwrap_or_default().max(pool.unit.scope),
                scale: offer.as_ref().map_or(1.0, |offer| offer.scale),
            });
        }
        let location = GroupLocation {
            backend_id: pool.backend_id,
            unit: pool.unit.pmu.clone(),
            core_type: pool.core_type,
            scope: pool.unit.scope,
        };
        Group::after(earlier, location, members, pool.instances.clone())
    }
}

/// Turns down an offer whose pool has no free counter for the event.
fn require_counter(event: &Event, offer: Offer) -> Result<Offer, Obstacle> {
    if assign(&offer.pool.unit, &offer.pool.free, &[event]).is_none() {
        let cause = format!("no counter that can count {event} is free");
        return Err(Obstacle::without_fix(cause));
    }
    Ok(offer)
}

/// The `slots` event, if this event is one of the shares into which Intel's top-down register divides it.
fn leader_of(event: &Event, pool: &CounterPool) -> Option<Event> {
    if !event.is_raw() {
        return None;
    }
    pool.unit.perf_metric(&event.config?)?;
    Some(Event {
        config: Some([SLOTS, 0, 0]),
        kernel_scale: None,
        counters: None,
        ..event.clone()
    })
}
