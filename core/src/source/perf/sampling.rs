//! Samples a plan's events through perf_event, beside the groups that count them.

use std::io::{self, ErrorKind};
use std::process::Command;

use itertools::Itertools;
use pmctop_catalog::family::Vendor;
use pmctop_drivers::{Obstacle, os};
use pmctop_profile::{self as sampler, Batch, EventGroup, EventKind, Refused, Setup, Subject};

use super::Attempt;
use super::cgroup::NamedCgroup;
use super::placement::Seat;
use super::units::KernelPool;
use crate::plan::{Detail, Event, Group, MemberId, Narrowing, Plan, ProfileRequest, Target};
use crate::profile::{LINES_COMMAND, ProfileBuilder, Tally, safe_text};
use crate::source::backend::{Context, ProfileOrder, Profiler};

/// The part of one of the plan's groups that is sampled.
struct SampledGroup {
    members: Vec<MemberId>,
    is_hardware: bool,
    setup: EventGroup,
}

struct PerfProfiler {
    sampler: sampler::Profiler,
    request: ProfileRequest,
    groups: Vec<SampledGroup>,
    /// For each of the sampler's codes, its id in the profile, unless the request leaves it out.
    ids: Vec<Option<u32>>,
}

/// Starts sampling. A hardware group that the kernel refuses is left out with a note, so that the
/// clock is still sampled on a host whose counters cannot interrupt.
pub(super) fn start(
    context: &Context,
    attempt: &Attempt,
    order: &mut ProfileOrder,
) -> Result<Box<dyn Profiler>, Obstacle> {
    let mut groups = sampled_groups(context, attempt, order);
    let subject = subject(context, &order.request.only_in)?;
    while !groups.is_empty() {
        let Some(rings) = os::rings() else {
            return Err(Obstacle::without_fix("only Linux can sample functions"));
        };
        let setup = Setup {
            subject: subject.clone(),
            groups: groups.iter().map(|group| group.setup.clone()).collect(),
            rate: order.request.rate,
            detail: detail(order.request),
        };
        let refused = match sampler::Profiler::start(rings, context.host.sysfs.clone(), setup) {
            Ok(sampler) => {
                return Ok(Box::new(PerfProfiler {
                    sampler,
                    request: order.request.clone(),
                    groups,
                    ids: Vec::new(),
                }));
            }
            Err(refused) => refused,
        };
        if let Some(obstacle) = refusal_of_all(context, &refused) {
            return Err(obstacle);
        }
        let why = match refused.error.kind() {
            ErrorKind::Unsupported => "this machine's counters cannot interrupt".to_owned(),
            _ => format!("the kernel refuses: {}", refused.error),
        };
        match refused.event {
            Some(event) if groups[event.group].is_hardware => {
                note_unsampled(order.plan, &groups.remove(event.group).members, &why);
            }
            _ => return Err(Obstacle::without_fix(format!("cannot sample: {why}"))),
        }
    }
    // Every request has the clock, so whatever keeps that from counting is the cause.
    let mut columns = order.plan.columns.iter();
    let obstacle = columns.rfind(|column| column.unavailable.is_some());
    let obstacle = obstacle.and_then(|column| column.unavailable.clone());
    Err(obstacle.unwrap_or_else(|| Obstacle::without_fix("none of these events can be sampled")))
}

/// The cause and fix of a refusal that is not about one event.
fn refusal_of_all(context: &Context, refused: &Refused) -> Option<Obstacle> {
    if refused.error.kind() == ErrorKind::QuotaExceeded {
        return Some(super::advice::no_locked_memory());
    }
    os::explain_perf_refusal(&context.host.sysfs, &refused.error, &refused.target)
}

fn note_unsampled(plan: &mut Plan, members: &[MemberId], why: &str) {
    let affected = plan.columns.iter().filter(|column| {
        let bindings = column.bindings.iter().flatten();
        let mut inputs = bindings.flat_map(|binding| &binding.inputs);
        column.is_shown() && inputs.any(|input| members.contains(input))
    });
    let names = affected.map(|column| &column.name).join(", ");
    plan.notes.push(format!("cannot sample {names}: {why}"));
}

fn sampled_groups(
    context: &Context,
    attempt: &Attempt,
    order: &mut ProfileOrder,
) -> Vec<SampledGroup> {
    let names_unit = attempt.trials.names_unit(context);
    let mut groups = Vec::new();
    for (index, pool) in order.pools.iter().enumerate() {
        let Some(kernel_pool) = attempt.pools.about(pool) else {
            continue;
        };
        let group = &order.plan.groups[index];
        let sampled = sampled_part(context, group, index, kernel_pool, names_unit);
        if sampled.members.is_empty() {
            continue;
        }
        if needs_steering(order.plan, &sampled.members, kernel_pool) {
            let why = "the kernel does not know which counters can take their events";
            note_unsampled(order.plan, &sampled.members, why);
        } else {
            groups.push(sampled);
        }
    }
    groups
}

fn sampled_part(
    context: &Context,
    group: &Group,
    index: usize,
    kernel_pool: &KernelPool,
    names_unit: bool,
) -> SampledGroup {
    let mut members = Vec::new();
    let mut events = Vec::new();
    for (member, own) in group.members.iter().enumerate() {
        if own.event.can_be_sampled()
            && let Some(event) = kernel_pool.event(0, &own.event, names_unit)
        {
            members.push(MemberId {
                group: index,
                member,
            });
            let kind = kind_of(context, &own.event);
            events.push(sampler::Event { event, kind });
        }
    }
    let online = context.cpus(group.core_type).filter(|cpu| cpu.online);
    SampledGroup {
        members,
        is_hardware: group.core_type.is_some(),
        setup: EventGroup {
            cpus: online.map(|cpu| cpu.id).collect(),
            events,
        },
    }
}

/// Whether the kernel, left to itself, might put an event on a counter that counts it wrongly.
fn needs_steering(plan: &Plan, members: &[MemberId], kernel_pool: &KernelPool) -> bool {
    let Some(in_order) = &kernel_pool.in_order else {
        return false;
    };
    let events: Vec<_> = members.iter().map(|&id| &plan.member(id).event).collect();
    in_order.seats(&events) != Some((0..events.len()).map(Seat::Member).collect())
}

fn kind_of(context: &Context, event: &Event) -> EventKind {
    if event.is_clock() {
        EventKind::Clock
    } else if event.core_type.is_none() {
        EventKind::Software
    } else {
        EventKind::Hardware {
            may_be_precise: context.machine.identity.vendor == Vendor::Intel,
        }
    }
}

fn subject(context: &Context, only_in: &Narrowing) -> Result<Subject, Obstacle> {
    if let Some(thread) = only_in.thread {
        return Ok(Subject::Threads(vec![thread]));
    }
    if let Some(process) = only_in.process {
        return Ok(Subject::Processes(vec![process]));
    }
    if let Some(name) = context.target.cgroup() {
        let cgroup = NamedCgroup::open(&context.host.sysfs, name)?;
        return Ok(Subject::Cgroup(cgroup.file));
    }
    let processes = |ids: &[u32]| {
        let accounts = super::follow::accounts(context);
        Subject::Processes(accounts.map_or(ids.to_vec(), |accounts| accounts.with_family(ids)))
    };
    Ok(match context.target {
        &Target::Thread {
            id,
            from_exec: true,
            ..
        } => Subject::Command(id),
        &Target::CommandThreads { id, .. } => Subject::Command(id),
        &Target::Thread { id, .. } => Subject::Threads(vec![id]),
        Target::Processes(ids) => processes(ids),
        Target::Threads(ids) => Subject::Threads(ids.clone()),
        Target::Busiest(busiest) if !busiest.processes.is_empty() => processes(&busiest.processes),
        Target::Cgroups { .. } => {
            let cause = "several cgroups cannot be sampled at once";
            return Err(Obstacle::new(cause, "name one with -G"));
        }
        Target::Machine | Target::Cpus(_) | Target::Cgroup { .. } | Target::Busiest(_) => {
            Subject::Machine
        }
    })
}

fn detail(request: &ProfileRequest) -> sampler::Detail {
    match request.detail {
        Detail::Functions => sampler::Detail::Functions,
        Detail::Lines => sampler::Detail::Lines {
            helper: line_helper,
            only_in: request.only_in.function.clone(),
        },
    }
}

/// It has a session of its own, so that the Ctrl-C which ends a run does not cost the run its lines.
fn line_helper() -> io::Result<Command> {
    let mut command = os::detached_self()?;
    command.arg(LINES_COMMAND);
    Ok(command)
}

impl PerfProfiler {
    fn add_code(&mut self, code: &sampler::Code, into: &mut ProfileBuilder) {
        let wanted = self.request.only_in.function.as_deref();
        if wanted.is_some_and(|wanted| *wanted != *safe_text(&code.function)) {
            self.ids.push(None);
            return;
        }
        let mut id = into.function(&code.function, &code.module);
        if let Some(line) = &code.line {
            id = into.line(id, &line.file, line.number, line.text.as_deref());
        }
        self.ids.push(Some(id));
    }

    fn add_batch(&mut self, batch: &Batch, into: &mut ProfileBuilder) {
        for code in &batch.new_codes {
            self.add_code(code, into);
        }
        let profile = into.totals();
        profile.lost += batch.lost;
        profile.throttled += batch.throttled;
        profile.is_behind = batch.waiting > 0;

        // The profile numbers the events of all groups in one run.
        let mut first_events = Vec::new();
        let mut next_event = 0;
        for (index, group) in self.groups.iter().enumerate() {
            first_events.push(next_event);
            let time = batch.times[index];
            for &period in &batch.periods[index] {
                let state = &mut profile.events[next_event];
                state.period = period;
                // A software event never waits for a counter.
                if group.is_hardware {
                    state.wanted += time.wanted;
                    state.running += time.running;
                }
                next_event += 1;
            }
        }
        let process = self.request.only_in.process;
        for hits in &batch.hits {
            if process.is_none_or(|process| process == hits.process)
                && let Some(id) = self.ids[hits.code.0 as usize]
            {
                let tally = Tally {
                    hits: hits.tally.samples,
                    count: hits.tally.count,
                    variance: hits.tally.variance,
                };
                profile.add(
                    id,
                    first_events[hits.event.group] + hits.event.member,
                    tally,
                );
            }
        }
    }
}

impl Profiler for PerfProfiler {
    fn events(&self) -> Vec<MemberId> {
        let groups = self.groups.iter();
        groups.flat_map(|group| group.members.clone()).collect()
    }

    fn read(&mut self, into: &mut ProfileBuilder) {
        match self.sampler.take(self.request.patience) {
            Some(batch) => self.add_batch(&batch, into),
            None => into.totals().is_behind = true,
        }
    }

    fn pause_cores(&mut self, is_paused: bool) {
        self.sampler.pause_hardware(is_paused);
    }
}
