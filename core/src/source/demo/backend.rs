//! Simulates the units that have no registers of ours, such as the kernel's software events, and all
//! counting of processes and cgroups.

use std::sync::Arc;

use pmctop_catalog::definitions::ValueUnit;
use pmctop_catalog::unit::{Pmu, SharedBy};
use pmctop_catalog::unit_kind::{Provider, UnitKind};
use pmctop_drivers::Obstacle;

use super::Simulation;
use super::placement::Thread;
use super::profiler::SimulatedProfiler;
use super::rates::{Feed, Key, Rates};
use super::subjects::Subjects;
use crate::Result;
use crate::plan::{BackendId, CounterPool, Event, Group, Offer, Plan, PmuInstance};
use crate::sample::{Missing, Reading, Sample};
use crate::source::backend::{Assigned, Backend, Context, Opened, Pools, ProfileOrder, Profiler};
use crate::source::os::ONLY_FOR_CPUS;
use crate::source::resctrl;
use crate::source::waits::{Account, Subject};
use crate::tasks::LeftOut;

/// Totals are whole numbers, so small quantities are kept in billionths.
const FINE: f64 = 1e-9;

pub(crate) struct Simulated {
    simulation: Arc<Simulation>,
    pools: Pools,
    /// Empty unless the target is a task.
    subjects: Subjects,
    counters: Vec<Counters>,
}

/// One instance of a group.
struct Counters {
    group: usize,
    instance: usize,
    /// For each member, the feeds that add up to its total.
    members: Vec<Vec<Feed>>,
    /// A task's counters run only while it does, so these add up to their time.
    task_time: Option<Vec<Feed>>,
}

impl Simulated {
    pub fn new(simulation: Arc<Simulation>) -> Self {
        Self {
            simulation,
            pools: Pools::default(),
            subjects: Subjects::default(),
            counters: Vec::new(),
        }
    }

    /// The threads that an instance counts; `None` for a slot that holds no task.
    fn threads_at(&self, context: &Context, group: &Group, index: usize) -> Option<Vec<&Thread>> {
        let all = self.subjects.threads.iter();
        let Some((kind, _)) = context.target.slots() else {
            let cpu = group.instances[index].cpu;
            let on_cpu = all.filter(|thread| cpu.is_none_or(|cpu| cpu == thread.cpu));
            return Some(on_cpu.collect());
        };
        let id = self.subjects.in_slot(index)?.id;
        Some(all.filter(|thread| thread.task(kind).id == id).collect())
    }
}

/// Whether a thread's CPU is of a core type. Every CPU is of `None`.
fn runs_on(context: &Context, thread: &Thread, core_type: Option<usize>) -> bool {
    let own = context.machine.cpu(thread.cpu).map(|cpu| cpu.core_type);
    core_type.is_none() || core_type == own
}

fn time_of(thread: &Thread) -> Feed {
    Feed::busy_time(thread.cpu).part(thread.share)
}

/// A thread's part of an event; `None` if that is an event of another core type.
pub(super) fn feed_of(
    rates: &mut Rates,
    context: &Context,
    unit: &Pmu,
    event: &Event,
    thread: &Thread,
) -> Option<Feed> {
    if !runs_on(context, thread, event.core_type) {
        return None;
    }
    if event.is_clock() {
        return Some(time_of(thread));
    }
    let key = Key::of(event, context.unit_of(event));
    let feed = rates.feed(context.hardware, unit, &key, event.privilege, thread.cpu);
    Some(feed.part(thread.share))
}

/// The feeds whose sum is an event's total. Pressure is a share of the time, so it is their mean.
fn combined(event: &Event, feeds: Vec<Feed>) -> Vec<Feed> {
    let is_waits = event.kind().provider == Provider::Waits;
    if !is_waits || !matches!(Account::of(event), Account::Pressure(_)) {
        return feeds;
    }
    let share = 1.0 / feeds.len() as f64;
    feeds.into_iter().map(|feed| feed.part(share)).collect()
}

/// Refuses for a task what the kernel would.
fn require_share(context: &Context, event: &Event) -> Result<(), Obstacle> {
    let provider = event.kind().provider;
    if context.target.is_task() && provider == Provider::Scheduler {
        return Err(Obstacle::without_fix(ONLY_FOR_CPUS));
    }
    if provider == Provider::Resctrl {
        return resctrl::slots_for(context.target).map(drop);
    }
    if provider == Provider::Waits {
        return Account::of(event).subject_in(context.target).map(drop);
    }
    let is_of_cores = event.core_type.is_some() && event.scope.is_none();
    if is_of_cores || provider == Provider::Kernel {
        return Ok(());
    }
    context.require_cpus(&event.unit)
}

/// A pool that takes any number of events, with an instance for each of the unit's boxes.
fn pool(context: &Context, event: &Event) -> CounterPool {
    let mut unit = context.unit_of(event).cloned().unwrap_or_else(|| Pmu {
        pmu: event.unit.clone(),
        scope: match event.kind().provider {
            Provider::Sensor => SharedBy::Socket,
            _ => SharedBy::Cpu,
        },
        ..Pmu::default()
    });
    let boxes = super::machine::boxes(context.hardware, &unit);
    let mut instances = Vec::new();
    for instance in context.places(event.core_type, unit.scope) {
        instances.extend((0..boxes).map(|number| PmuInstance {
            box_number: unit.boxed.then_some(number),
            ..instance
        }));
    }
    let is_waits = event.kind().provider == Provider::Waits;
    if is_waits && Account::of(event).subject_in(context.target) == Ok(Subject::Whole) {
        instances = vec![PmuInstance::TASK];
    }
    unit.counters = 0;
    CounterPool::new(
        BackendId::Simulated,
        unit,
        context.machine,
        event.core_type,
        instances,
    )
}

impl Backend for Simulated {
    fn backend_id(&self) -> BackendId {
        BackendId::Simulated
    }

    fn offer(&mut self, context: &Context, event: &Event) -> Option<Result<Offer, Obstacle>> {
        let ours = context.unit_of(event);
        let has_registers = ours.is_some_and(|unit| unit.registers.is_some() && event.is_raw());
        if has_registers && !context.target.is_task() {
            return None;
        }
        if let Err(obstacle) = require_share(context, event) {
            return Some(Err(obstacle));
        }
        let pool = self.pools.get(event, || Ok((pool(context, event), ())));
        let kind = event.kind();
        let scale = if kind.provider == Provider::Resctrl {
            1.0
        } else if kind.is_gauge || kind.measure != ValueUnit::Count {
            FINE
        } else {
            1.0
        };
        Some(pool.map(|(pool, ())| Offer {
            pool: pool.clone(),
            scale,
        }))
    }

    fn open(&mut self, context: &Context, groups: &[Assigned]) -> Result<Opened> {
        if context.target.is_task() {
            self.subjects = Subjects::of(context.machine, context.target)?;
        }
        let rates = &mut self.simulation.state().rates;
        for &Assigned { index, group, pool } in groups {
            for (instance, place) in group.instances.iter().enumerate() {
                let mut counters = Counters {
                    group: index,
                    instance,
                    members: Vec::new(),
                    task_time: None,
                };
                let events = group.members.iter().map(|member| &member.event);
                if !context.target.is_task() {
                    // An instance with no CPU is the whole machine's.
                    let cpus = match place.cpu {
                        Some(cpu) => vec![cpu],
                        None => context.machine.cpus.iter().map(|cpu| cpu.id).collect(),
                    };
                    for event in events {
                        let key = Key::of(event, context.unit_of(event));
                        let feeds = cpus.iter().map(|&cpu| {
                            rates.feed(context.hardware, &pool.unit, &key, event.privilege, cpu)
                        });
                        counters.members.push(combined(event, feeds.collect()));
                    }
                } else if let Some(mut threads) = self.threads_at(context, group, instance) {
                    threads.retain(|thread| runs_on(context, thread, group.core_type));
                    // The system's own accounts go on whether or not a task runs.
                    if !UnitKind::of(&group.unit).is_system() {
                        counters.task_time = Some(threads.iter().copied().map(time_of).collect());
                    }
                    for event in events {
                        let feed = |thread| feed_of(rates, context, &pool.unit, event, thread);
                        let feeds = threads.iter().copied().filter_map(feed);
                        counters.members.push(combined(event, feeds.collect()));
                    }
                }
                self.counters.push(counters);
            }
        }
        Ok(Opened::Counting)
    }

    fn start_profiler(
        &mut self,
        context: &Context,
        order: &mut ProfileOrder,
    ) -> Option<Result<Box<dyn Profiler>, Obstacle>> {
        let started = Subjects::of(context.machine, context.target).map(|subjects| {
            SimulatedProfiler::start(&self.simulation, context, order, subjects.threads)
        });
        Some(started.map(|profiler| Box::new(profiler) as _))
    }

    fn read(&mut self, plan: &Plan, into: &mut Sample) {
        let rates = &mut self.simulation.state().rates;
        let now = self.simulation.clock.now();
        let mut sum =
            |feeds: &[Feed]| -> f64 { feeds.iter().map(|feed| rates.read(feed, now).total).sum() };
        for counters in &self.counters {
            let group = &plan.groups[counters.group];
            let reading = &mut into.readings[group.reading(counters.instance)];
            *reading = Reading::continuous(now, 0);
            if counters.members.is_empty() {
                *reading = Reading::absent(Missing::NotFollowed);
            } else if let Some(feeds) = &counters.task_time {
                reading.enabled = sum(feeds) as u64;
                reading.running = reading.enabled;
            }
            let totals = &mut into.totals[group.totals(counters.instance)];
            for ((total, feeds), member) in
                totals.iter_mut().zip(&counters.members).zip(&group.members)
            {
                *total = (sum(feeds) / member.scale) as u64;
            }
        }
        into.tasks.clone_from(&self.subjects.tasks);
        let unfollowed = &self.subjects.unfollowed;
        if !unfollowed.is_empty() {
            let load = |thread: &Thread| rates.activity(thread.cpu, now).load * thread.share;
            into.tasks.left_out = Some(LeftOut {
                tasks: unfollowed.len() as u32,
                cpus: unfollowed.iter().map(load).sum::<f64>() as f32,
            });
        }
    }

    fn close(&mut self) -> Result<()> {
        *self = Self::new(self.simulation.clone());
        Ok(())
    }
}
