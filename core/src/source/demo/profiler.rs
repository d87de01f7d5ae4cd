//! Shares out what each simulated thread has counted among the lines of its program.

use std::sync::Arc;

use super::Simulation;
use super::backend::feed_of;
use super::placement::Thread;
use super::programs::{Function, Line};
use super::rates::{Feed, Rates};
use crate::plan::{Detail, MemberId, ProfileRequest};
use crate::profile::{IDLE, ProfileBuilder, Tally};
use crate::source::backend::{Context, ProfileOrder, Profiler};

/// What decides a line's share of an event.
#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Time,
    Faults,
    /// The event's own formula, at the line's activity.
    Formula,
}

struct SampledEvent {
    member: MemberId,
    cause: Cause,
    period: u64,
    /// Each thread that it can happen in.
    sources: Vec<Source>,
}

struct Source {
    thread: Thread,
    feed: Feed,
    /// The feed's total at the last reading.
    total: f64,
    /// For each line of the program, the counts that have not yet made a whole period.
    left_over: Vec<f64>,
}

pub struct SimulatedProfiler {
    simulation: Arc<Simulation>,
    request: ProfileRequest,
    events: Vec<SampledEvent>,
    /// The CPUs whose clock is sampled while they are idle too.
    idling_cpus: usize,
    read_at: u64,
}

fn lines_of(thread: &Thread) -> impl Iterator<Item = (&'static Function, &'static Line)> + use<> {
    let functions = thread.program.functions.iter();
    functions.flat_map(|function| function.lines.iter().map(move |line| (function, line)))
}

impl SimulatedProfiler {
    pub fn start(
        simulation: &Arc<Simulation>,
        context: &Context,
        order: &ProfileOrder,
        mut threads: Vec<Thread>,
    ) -> Self {
        let only_in = &order.request.only_in;
        threads.retain(|thread| {
            only_in.thread.is_none_or(|id| id == thread.id)
                && only_in.process.is_none_or(|pid| pid == thread.program.pid)
        });
        let is_of_cpus = !context.target.is_task() && *only_in == Default::default();
        let now = simulation.clock.now();
        let rates = &mut simulation.state().rates;
        let mut events = Vec::new();
        for (index, group) in order.plan.groups.iter().enumerate() {
            for (member, own) in group.members.iter().enumerate() {
                if !own.event.can_be_sampled() {
                    continue;
                }
                let unit = &order.pools[index].unit;
                let mut sources = Vec::new();
                for &thread in &threads {
                    if let Some(feed) = feed_of(rates, context, unit, &own.event, &thread) {
                        sources.push(Source {
                            total: rates.read(&feed, now).total,
                            left_over: vec![0.0; lines_of(&thread).count()],
                            thread,
                            feed,
                        });
                    }
                }
                events.push(SampledEvent {
                    member: MemberId {
                        group: index,
                        member,
                    },
                    cause: match own.event.core_type {
                        Some(_) => Cause::Formula,
                        None if own.event.is_clock() => Cause::Time,
                        None => Cause::Faults,
                    },
                    period: 1,
                    sources,
                });
            }
        }
        let samples_a_second = f64::from(order.request.rate) / events.len() as f64;
        for event in &mut events {
            event.choose_period(rates, now, samples_a_second);
        }
        Self {
            simulation: simulation.clone(),
            request: order.request.clone(),
            events,
            idling_cpus: if is_of_cpus {
                context.cpus(None).count()
            } else {
                0
            },
            read_at: now,
        }
    }
}

impl SampledEvent {
    fn choose_period(&mut self, rates: &mut Rates, now: u64, samples_a_second: f64) {
        let mut rate = 0.0;
        let mut busy_cpus = 0.0;
        for Source { thread, feed, .. } in &self.sources {
            rate += rates.read(feed, now).rate;
            busy_cpus += rates.activity(thread.cpu, now).load * thread.share;
        }
        self.period = ((rate / busy_cpus / samples_a_second) as u64).max(1);
    }
}

impl Source {
    /// Adds what has been counted since the last reading to the lines, and gives its sum.
    fn advance(&mut self, rates: &mut Rates, now: u64, cause: Cause) -> f64 {
        let total = rates.read(&self.feed, now).total;
        let new = total - std::mem::replace(&mut self.total, total);
        let average = rates.activity(self.thread.cpu, now);
        let weights: Vec<_> = lines_of(&self.thread)
            .map(|(_, line)| match cause {
                Cause::Time => line.time,
                Cause::Faults => line.faults,
                Cause::Formula => line.time * rates.rate_at(&self.feed, line.activity(average)),
            })
            .collect();
        let sum: f64 = weights.iter().sum();
        if sum > 0.0 {
            for (left_over, weight) in self.left_over.iter_mut().zip(weights) {
                *left_over += new * weight / sum;
            }
        }
        new
    }
}

/// The place of a line, or of its function, in the profile; `None` if the request leaves it out.
fn id_of(
    request: &ProfileRequest,
    function: &Function,
    line: &Line,
    into: &mut ProfileBuilder,
) -> Option<u32> {
    let wanted = request.only_in.function.as_deref();
    if wanted.is_some_and(|name| name != function.name) {
        return None;
    }
    let id = into.function(function.name, function.module);
    if request.detail == Detail::Functions || function.file.is_empty() {
        return Some(id);
    }
    Some(into.line(id, function.file, line.number, Some(line.text)))
}

impl Profiler for SimulatedProfiler {
    fn events(&self) -> Vec<MemberId> {
        self.events.iter().map(|event| event.member).collect()
    }

    fn read(&mut self, into: &mut ProfileBuilder) {
        let rates = &mut self.simulation.state().rates;
        let now = self.simulation.clock.now();
        let elapsed = now - std::mem::replace(&mut self.read_at, now);
        for (number, event) in self.events.iter_mut().enumerate() {
            let period = event.period;
            into.totals().events[number].period = period;
            let mut counted = 0.0;
            for source in &mut event.sources {
                counted += source.advance(rates, now, event.cause);
                let lines = lines_of(&source.thread).zip(&mut source.left_over);
                for ((function, line), left_over) in lines {
                    let hits = (*left_over / period as f64).round().max(0.0);
                    *left_over -= hits * period as f64;
                    if hits > 0.0
                        && let Some(id) = id_of(&self.request, function, line, into)
                    {
                        into.totals()
                            .add(id, number, Tally::of(hits as u64, period));
                    }
                }
            }
            let idle = self.idling_cpus as f64 * elapsed as f64 - counted;
            if event.cause == Cause::Time && idle >= period as f64 {
                let id = into.function(IDLE, "[kernel]");
                into.totals()
                    .add(id, number, Tally::of(idle as u64 / period, period));
            }
        }
    }
}
