//! Packs events into as few groups as the counters allow, keeping each metric's events together.

use std::sync::Arc;

use pmctop_catalog::unit::SLOTS;
use pmctop_drivers::Obstacle;

use super::assign::assign;
use super::column_requests::ColumnRequests;
use super::{CounterPool, Event, Group, Member, Offer};
use crate::{Error, Result};

/// A source's answers, each asked for once.
pub struct Offers<'a> {
    ask: &'a mut dyn FnMut(&Event) -> Result<Offer, Obstacle>,
    known: Vec<(Event, Result<Offer, Obstacle>)>,
}

/// Events that should share a group, as indices into `known`.
struct Set {
    events: Vec<usize>,
    /// The user wrote `{a,b}`, so splitting it is an error.
    is_required: bool,
}

impl<'a> Offers<'a> {
    pub fn new(ask: &'a mut dyn FnMut(&Event) -> Result<Offer, Obstacle>) -> Self {
        Self {
            ask,
            known: Vec::new(),
        }
    }

    /// Whether the event can be counted, if only by itself.
    pub fn check(&mut self, event: &Event) -> Result<(), Obstacle> {
        let index = self.index(event);
        let offer = self.known[index].1.clone()?;
        self.leader_of(index)
            .map_or(Ok(()), |leader| self.known[leader].1.clone().map(drop))?;
        if event.only_box.is_some()
            && !offer
                .pool
                .instances
                .iter()
                .any(|instance| instance.box_number == event.only_box)
        {
            return Err(Obstacle::without_fix(format!(
                "{} has no box of that number",
                event.unit
            )));
        }
        Ok(())
    }

    fn index(&mut self, event: &Event) -> usize {
        self.known.iter().position(|(known, _)| known.counts_same_as(event)).unwrap_or_else(|| {
            let offer = (self.ask)(event).and_then(|offer| {
                match assign(&offer.pool.unit, &offer.pool.free, &[event]) {
                    Some(_) => Ok(offer),
                    None => Err(Obstacle::new(
                        format!("no counter that can count {event} is free"),
                        match pmctop_drivers::IS_LINUX {
                            true => "stop the other tool, or the NMI watchdog with `sudo sysctl kernel.nmi_watchdog=0`",
                            false => "stop the other tool",
                        },
                    )),
                }
            });
            self.known.push((event.clone(), offer));
            self.known.len() - 1
        })
    }

    fn offer(&self, index: usize) -> Option<&Offer> {
        self.known[index].1.as_ref().ok()
    }

    /// The slots event, which a top-down pseudo-event needs at the head of its group.
    fn leader_of(&mut self, index: usize) -> Option<usize> {
        let event = &self.known[index].0;
        self.offer(index)
            .filter(|_| event.is_raw())?
            .pool
            .unit
            .perf_metric(&event.config?)?;
        let slots = Event {
            config: Some([SLOTS, 0, 0]),
            kernel_scale: None,
            counters: None,
            ..event.clone()
        };
        Some(self.index(&slots))
    }

    pub fn pack(mut self, wanted: &ColumnRequests) -> Result<(Vec<Group>, Vec<Arc<CounterPool>>)> {
        let mut sets = Vec::new();
        for (events, is_required) in wanted.sets() {
            sets.push(Set {
                events: events.into_iter().map(|event| self.index(event)).collect(),
                is_required,
            });
        }
        let leaders: Vec<_> = (0..self.known.len())
            .map(|index| self.leader_of(index))
            .collect();
        let mut pools: Vec<&Arc<CounterPool>> = Vec::new();
        for offer in sets
            .iter()
            .flat_map(|set| &set.events)
            .filter_map(|&index| self.offer(index))
        {
            if !pools.iter().any(|pool| Arc::ptr_eq(pool, &offer.pool)) {
                pools.push(&offer.pool);
            }
        }
        let (mut groups, mut their_pools) = (Vec::new(), Vec::new());
        for pool in pools {
            for events in (Packer {
                offers: &self,
                pool,
                leaders: &leaders,
            })
            .pack(&sets)?
            {
                let member = |&index: &usize| {
                    let event = self.known[index].0.clone();
                    let scope = event.scope.unwrap_or_default().max(pool.unit.scope);
                    Member {
                        event,
                        scope,
                        scale: self.offer(index).map_or(1.0, |offer| offer.scale),
                    }
                };
                let location = (
                    pool.backend_id,
                    pool.unit.pmu.clone(),
                    pool.core_type,
                    pool.unit.scope,
                );
                let members = events.iter().map(member).collect();
                groups.push(Group::after(
                    groups.last(),
                    location,
                    members,
                    pool.instances.clone(),
                ));
                their_pools.push(pool.clone());
            }
        }
        Ok((groups, their_pools))
    }
}

struct Packer<'a, 'o> {
    offers: &'a Offers<'o>,
    pool: &'a Arc<CounterPool>,
    leaders: &'a [Option<usize>],
}

impl Packer<'_, '_> {
    /// The group with these events added, if they all fit.
    fn joined(&self, group: &[usize], events: &[usize]) -> Option<Vec<usize>> {
        let mut joined = group.to_vec();
        for &event in events {
            if let Some(leader) = self.leaders.get(event).copied().flatten() {
                joined.retain(|&other| other != leader);
                joined.insert(0, leader);
            }
            if !joined.contains(&event) {
                joined.push(event);
            }
        }
        let events: Vec<_> = joined
            .iter()
            .map(|&index| &self.offers.known[index].0)
            .collect();
        assign(&self.pool.unit, &self.pool.free, &events)?;
        self.pool
            .arbiter
            .as_ref()
            .is_none_or(|arbiter| arbiter.fits(&events))
            .then_some(joined)
    }

    /// Adds the events to the group that grows least by them, or to a new one.
    fn add(&self, groups: &mut Vec<Vec<usize>>, events: &[usize]) -> bool {
        let fits = groups
            .iter_mut()
            .filter_map(|group| Some((self.joined(group, events)?, group)));
        match fits.min_by_key(|(joined, group)| joined.len() - group.len()) {
            Some((joined, group)) => *group = joined,
            None => match self.joined(&[], events) {
                Some(alone) => groups.push(alone),
                None => return false,
            },
        }
        true
    }

    fn pack(&self, sets: &[Set]) -> Result<Vec<Vec<usize>>> {
        let is_here = |index: &usize| {
            self.offers
                .offer(*index)
                .is_some_and(|offer| Arc::ptr_eq(&offer.pool, self.pool))
        };
        let here = |set: &Set| Set {
            events: set.events.iter().copied().filter(is_here).collect(),
            ..*set
        };
        let mut sets: Vec<_> = sets
            .iter()
            .map(here)
            .filter(|set| !set.events.is_empty())
            .collect();
        if let Some(all) = self.joined(
            &[],
            &sets
                .iter()
                .flat_map(|set| set.events.clone())
                .collect::<Vec<_>>(),
        ) {
            return Ok(vec![all]);
        }
        sets.sort_by_key(|set| std::cmp::Reverse(set.events.len()));
        let (mut groups, mut loose) = (Vec::new(), Vec::new());
        for set in sets {
            if self.add(&mut groups, &set.events) {
                continue;
            }
            if set.is_required {
                let count = set
                    .events
                    .iter()
                    .collect::<std::collections::HashSet<_>>()
                    .len();
                let cause =
                    format!("{count} events in braces do not fit the free counters at once");
                return Err(Error::Unavailable(Obstacle::new(
                    cause,
                    "leave out the braces, and they take turns",
                )));
            }
            loose.extend(set.events);
        }
        for event in loose {
            self.add(&mut groups, &[event]);
        }
        Ok(groups)
    }
}
