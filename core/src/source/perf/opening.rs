//! Opens a plan's groups, or learns that they must be smaller.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use pmctop_drivers::os;
use pmctop_drivers::perf::{Perf, PerfEvent, PerfTarget, Refusal};

use super::fit::{self, Limits, Sentinel};
use super::follow::TaskEvents;
use super::group::{Counting, OnCpu, OpenGroup, OpenInstance, Place, State};
use super::hybrid::TypeClocks;
use super::openers::PoolOpener;
use super::targets::Targets;
use super::{advice, clocks, is_online};
use crate::machine::CpuId;
use crate::plan::{Event, Group, GroupSize, Target};
use crate::source::backend::{Assigned, Context};
use crate::{Error, Result};

/// The kernel's "too many open files".
const EMFILE: i32 = 24;

/// One attempt at opening a plan. Where a method gives `None` or `false`, `limits` has learnt why.
pub(super) struct Opening<'a> {
    pub context: &'a Context<'a>,
    pub perf: &'a dyn Perf,
    pub limits: &'a mut Limits,
    pub targets: &'a mut Targets,
    /// Present for threads on a hybrid.
    pub clocks: Option<Arc<TypeClocks>>,
    /// The kernel reports each of a command's threads as it ends.
    pub has_reports: bool,
    /// How many events the whole plan opens.
    pub descriptors: usize,
    pub riders: Option<Riders>,
}

/// The plan's group of clocks, which is opened as a part of a core's group wherever one carries it.
pub(super) struct Riders {
    /// Its index in the plan.
    index: usize,
    /// The instances that no group has taken yet.
    waiting: HashMap<CpuId, Rider>,
    /// Those that one has, by their numbers.
    carried: HashSet<usize>,
}

struct Rider {
    instance: usize,
    events: Vec<PerfEvent>,
    place: Place,
}

impl Riders {
    pub fn of(opener: &PoolOpener) -> Option<Self> {
        let [Assigned { index, group, .. }] = opener.groups[..] else {
            return None;
        };
        if group.unit != clocks::UNIT {
            return None;
        }
        let mut waiting = HashMap::new();
        for (instance, at) in group.instances.iter().enumerate() {
            let (events, place) = members_at(group, instance);
            let rider = Rider {
                instance,
                events: opener.perf_events(instance, &events)?,
                place,
            };
            waiting.insert(at.cpu?, rider);
        }
        Some(Self {
            index,
            waiting,
            carried: HashSet::new(),
        })
    }
}

fn events_of(group: &Group) -> Vec<&Event> {
    group.members.iter().map(|member| &member.event).collect()
}

impl Opening<'_> {
    /// Whether the pool's groups are small enough, as far as that can be known before they are opened.
    pub(crate) fn sizes_fit(&mut self, opener: &PoolOpener) -> bool {
        let pool = opener.pool;
        let half = usize::from(pool.unit.counters / 2);
        if opener.shares_counters_with_sibling() && pool.preferred_size.general > half {
            self.limits.of(pool).size = Some(GroupSize {
                general: half,
                ..pool.preferred_size
            });
            return false;
        }
        !self.context.target.is_task()
            || opener
                .groups
                .iter()
                .all(|own| self.runs_for_a_task(opener, own.group))
    }

    fn runs_for_a_task(&mut self, opener: &PoolOpener, group: &Group) -> bool {
        let events = events_of(group);
        let smaller = fit::size_below(opener.pool, group);
        let (Some(smaller), Some(perf_events)) = (smaller, opener.perf_events(0, &events)) else {
            return true;
        };
        let perf = opener.on_counters(&events, perf_events[0]);
        let limit = self.limits.of(opener.pool);
        match fit::runs_on_ourselves(self.context, &*perf, group.core_type, &perf_events) {
            Ok(true) => true,
            Ok(false) => {
                limit.size = Some(smaller);
                false
            }
            Err(refusal) => !limit.learn_from(&refusal),
        }
    }

    /// The pool's groups, as a tracker opens them on each thread or CPU of a task.
    pub(crate) fn task_events(&self, opener: &PoolOpener) -> Vec<TaskEvents> {
        let mut all = Vec::new();
        for &Assigned { index, group, .. } in &opener.groups {
            let events = events_of(group);
            let Some(perf_events) = opener.perf_events(0, &events) else {
                continue;
            };
            let cpus = self.context.cpus(group.core_type).filter(|cpu| cpu.online);
            all.push(TaskEvents {
                index,
                perf: opener.for_target(&events, perf_events[0], self.clocks.as_ref()),
                events: perf_events,
                cpus: cpus.map(|cpu| cpu.id).collect(),
            });
        }
        all
    }

    /// Opens a group at each of its instances.
    pub fn open(&mut self, opener: &PoolOpener, assigned: Assigned) -> Result<Option<OpenGroup>> {
        let Assigned { index, group, pool } = assigned;
        let mut instances = Vec::new();
        let mut first_error = None;
        for (number, instance) in group.instances.iter().enumerate() {
            let is_carried = |own: &Riders| own.index == index && own.carried.contains(&number);
            if !is_online(self.context, instance) || self.riders.as_ref().is_some_and(is_carried) {
                continue;
            }
            let target = match *self.context.target {
                Target::CommandThreads { id, .. } if self.has_reports => {
                    let cpus = self.context.machine.cpus.len();
                    PerfTarget::CommandByThread { id, cpus }
                }
                _ => self.targets.at(self.context, instance.cpu)?,
            };
            let state = match self.open_instance(opener, group, number, &target) {
                Ok(state) => state,
                Err(_) if self.has_just_left(instance.cpu) => continue,
                Err(refusal) if self.limits.of(pool).learn_from(&refusal) => return Ok(None),
                Err(refusal) => {
                    let error = self.explain(group, number, &refusal, &target);
                    let sysfs = &self.context.host.sysfs;
                    // Only a refusal that is not about this whole process can be one CPU's.
                    if os::explain_perf_refusal(sysfs, &refusal.error, &target).is_some() {
                        return Err(error);
                    }
                    first_error.get_or_insert(error);
                    State::Refused
                }
            };
            instances.push(OpenInstance { number, state });
        }
        let is_counting = |instance: &OpenInstance| matches!(instance.state, State::Counting(_));
        if let Some(error) = first_error
            && !instances.iter().any(is_counting)
        {
            return Err(error);
        }
        Ok(Some(OpenGroup {
            index,
            pool: pool.clone(),
            smaller: fit::size_below(pool, group),
            patience: self.limits.patience(opener.groups.len()),
            instances,
        }))
    }

    fn open_instance(
        &mut self,
        opener: &PoolOpener,
        group: &Group,
        number: usize,
        target: &PerfTarget,
    ) -> Result<State, Refusal> {
        let (events, mut place) = members_at(group, number);
        if events.is_empty() {
            return Ok(State::NothingToCount);
        }
        let Some(mut perf_events) = opener.perf_events(number, &events) else {
            return Ok(State::Refused);
        };
        let perf = opener.for_target(&events, perf_events[0], self.clocks.as_ref());
        opener.use_stand_ins(group, &mut perf_events);
        let rider = self.rider_for(opener, group, target);
        perf_events.extend(rider.iter().flat_map(|rider| &rider.events));
        let mut file = if group.seating.is_pinned {
            perf.open_pinned(&perf_events, target)?
        } else {
            perf.open(&perf_events, target)?
        };
        let is_own_thread = matches!(
            target,
            PerfTarget::Thread {
                id: 0,
                with_children: false,
                ..
            }
        );
        if is_own_thread && group.core_type.is_some() {
            file.avoid_system_calls();
        }
        if let (Some(rider), Some(riders)) = (rider, &mut self.riders) {
            riders.carried.insert(rider.instance);
            place.readings.extend(rider.place.readings);
            place.totals.extend(rider.place.totals);
        }
        let on_cpu = match *target {
            PerfTarget::Cpu(cpu) => Some(OnCpu {
                opened_at: self.context.host.clock.now(),
                is_taken: self.limits.of(opener.pool).is_taken(cpu),
                as_sentinel: Sentinel {
                    perf,
                    events: perf_events,
                    cpu,
                },
            }),
            _ => None,
        };
        Ok(State::Counting(Box::new(Counting::new(
            file, place, on_cpu,
        ))))
    }

    /// The clocks that a group is to carry. It gets none if it might starve with no new plan to mend that.
    fn rider_for(
        &mut self,
        opener: &PoolOpener,
        group: &Group,
        target: &PerfTarget,
    ) -> Option<Rider> {
        let &PerfTarget::Cpu(cpu) = target else {
            return None;
        };
        let can_carry = group.seating.carries_clocks
            && !self.limits.of(opener.pool).is_taken(cpu)
            && (group.seating.is_pinned || fit::size_below(opener.pool, group).is_some());
        if !can_carry {
            return None;
        }
        self.riders.as_mut()?.waiting.remove(&cpu)
    }

    /// Whether the CPU has gone offline since the plan was made.
    fn has_just_left(&self, cpu: Option<CpuId>) -> bool {
        let (Some(cpu), Some(online)) = (cpu, self.context.host.sysfs.online_cpus()) else {
            return false;
        };
        !online.contains(cpu.0)
    }

    fn explain(
        &self,
        group: &Group,
        number: usize,
        refusal: &Refusal,
        target: &PerfTarget,
    ) -> Error {
        // A refusal of the clocks that a group carries is told of its last event.
        let (events, _) = members_at(group, number);
        let event = events[refusal.member.min(events.len() - 1)];
        let mut obstacle = advice::refusal(self.context, self.perf, event, &refusal.error, target);
        if refusal.error.raw_os_error() == Some(EMFILE) {
            obstacle.cause += &format!(", and these need at least {}", self.descriptors);
        }
        Error::Unavailable(obstacle)
    }
}

/// The events that count at an instance, and where a sample has them.
fn members_at(group: &Group, instance: usize) -> (Vec<&Event>, Place) {
    let (events, totals) = (group.members.iter().zip(group.totals(instance)))
        .filter(|(member, _)| member.counts_at(&group.instances[instance]))
        .map(|(member, total)| (&member.event, total))
        .unzip();
    let readings = vec![group.reading(instance)];
    (events, Place { readings, totals })
}
