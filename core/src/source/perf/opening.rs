//! Opens a plan's groups, or learns that they must be smaller.

use std::sync::Arc;

use pmctop_drivers::os;
use pmctop_drivers::perf::{Perf, PerfTarget, Refusal};

use super::fit::{self, Limits, Sentinel};
use super::follow::TaskEvents;
use super::group::{Counting, OnCpu, OpenGroup, OpenInstance, State};
use super::hybrid::TypeClocks;
use super::openers::PoolOpener;
use super::targets::Targets;
use super::{advice, is_online};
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
            if !is_online(self.context, instance) {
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
        let members = members_at(group, number);
        if members.is_empty() {
            return Ok(State::NothingToCount);
        }
        let events: Vec<_> = members
            .iter()
            .map(|&index| &group.members[index].event)
            .collect();
        let Some(perf_events) = opener.perf_events(number, &events) else {
            return Ok(State::Refused);
        };
        let perf = opener.for_target(&events, perf_events[0], self.clocks.as_ref());
        let file = perf.open(&perf_events, target)?;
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
            file, members, on_cpu,
        ))))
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
        let event = &group.members[members_at(group, number)[refusal.member]].event;
        let mut obstacle = advice::refusal(self.context, self.perf, event, &refusal.error, target);
        if refusal.error.raw_os_error() == Some(EMFILE) {
            obstacle.cause += &format!(", and these need at least {}", self.descriptors);
        }
        Error::Unavailable(obstacle)
    }
}

/// The indices of the members that count at an instance.
fn members_at(group: &Group, instance: usize) -> Vec<usize> {
    (0..group.members.len())
        .filter(|&member| group.members[member].counts_at(&group.instances[instance]))
        .collect()
}
