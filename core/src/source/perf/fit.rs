//! Learns how large a group can be, since the kernel opens groups that it can never run.
//!
//! Another program's pinned events keep their counters, and nothing tells us of them. A group that needs
//! those counters *starves*: it is enabled, and never runs. The plan is then made again with smaller
//! groups, until they run or cannot be split. No event is ever dropped for that, so its value is back as
//! soon as it gets a counter.
//!
//! The first group that starved is opened again as a *sentinel*. When it runs, the rival has gone, and the next
//! plan starts from whole groups again.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pmctop_drivers::os;
use pmctop_drivers::perf::{Perf, PerfEvent, PerfGroup, PerfTarget, Refusal};

use crate::machine::CpuId;
use crate::plan::assign::assign;
use crate::plan::{CounterPool, Group, GroupSize};
use crate::source::backend::Context;

/// A group that is enabled for this long, for each group on its counters, and never runs, is starved.
const PATIENCE_A_GROUP: Duration = Duration::from_millis(15);

/// A sentinel can get a rare turn beside a rival that stays, and has many events that take turns. Each
/// such alarm doubles our patience, until whole groups are seen to run. After this many, none is opened.
const MAX_FALSE_ALARMS: u32 = 3;

/// The calling thread.
pub(crate) const OURSELVES: PerfTarget = PerfTarget::Thread {
    id: 0,
    with_children: false,
    from_exec: false,
};

/// A group on one CPU, with all that is needed to open it again.
#[derive(Clone)]
pub(super) struct Sentinel {
    pub perf: Arc<dyn Perf>,
    pub events: Vec<PerfEvent>,
    pub cpu: CpuId,
}

/// What the attempts at one plan have shown of a pool.
#[derive(Default)]
pub(super) struct Limit {
    /// The kernel refuses a group with more events.
    max_events: Option<usize>,
    pub size: Option<GroupSize>,
    /// The group whose starving made us split.
    pub first_starved: Option<Sentinel>,
    /// A group for each CPU where nothing at all runs. Splitting would not help those, and would cost the others.
    pub on_taken_cpus: Vec<Sentinel>,
}

impl Limit {
    pub fn is_taken(&self, cpu: CpuId) -> bool {
        self.on_taken_cpus.iter().any(|taken| taken.cpu == cpu)
    }

    /// Learns from a refusal if it is about the group's size. Each event has opened by itself before.
    pub(crate) fn learn_from(&mut self, refusal: &Refusal) -> bool {
        let is_about_size = matches!(
            refusal.error.kind(),
            ErrorKind::InvalidInput | ErrorKind::StorageFull | ErrorKind::ArgumentListTooLong
        );
        if !is_about_size || refusal.member == 0 {
            return false;
        }
        self.max_events = Some(refusal.member);
        true
    }
}

/// The limits of all pools, by unit and core type.
#[derive(Default)]
pub(super) struct Limits {
    by_pool: HashMap<(String, Option<usize>), Limit>,
    /// How many plans in a row were made because a sentinel ran, and found the rival still there.
    false_alarms: u32,
}

impl Limits {
    pub fn of(&mut self, pool: &CounterPool) -> &mut Limit {
        let key = (pool.unit.pmu.clone(), pool.core_type);
        self.by_pool.entry(key).or_default()
    }

    pub fn apply(&mut self, pool: &mut CounterPool) {
        let limit = self.of(pool);
        pool.free.max_events = limit.max_events.unwrap_or(usize::MAX);
        pool.preferred_size = limit.size.unwrap_or(GroupSize::ANY);
        // A group that needs no general counter would run beside any rival, and so hide a taken CPU.
        if limit.size.is_some() || limit.max_events.is_some() {
            pool.free_running.clear();
        }
    }

    /// Starts afresh, for a plan that follows a sentinel's turn or has some other cause.
    pub fn forget(&mut self, follows_sentinel: bool) {
        self.by_pool.clear();
        self.false_alarms = if follows_sentinel {
            self.false_alarms + 1
        } else {
            0
        };
    }

    /// How long a group may wait for its turn, if its pool has this many.
    pub fn patience(&self, groups: usize) -> Duration {
        let doublings = self.false_alarms.min(MAX_FALSE_ALARMS);
        PATIENCE_A_GROUP * ((groups as u32 + 1) << doublings)
    }

    pub(crate) fn sentinels(&self) -> Sentinels {
        if self.false_alarms >= MAX_FALSE_ALARMS {
            return Sentinels::default();
        }
        let limits = self.by_pool.values();
        let all = limits.flat_map(|limit| limit.first_starved.iter().chain(&limit.on_taken_cpus));
        Sentinels {
            closed: all.cloned().collect(),
            ..Sentinels::default()
        }
    }
}

/// The sentinels of one plan.
///
/// The kernel gives each its turn, and runs no group behind one that does not fit, so that turn is lost.
/// They are therefore opened at the end of the first interval, and cost a run of just one interval nothing.
#[derive(Default)]
pub(super) struct Sentinels {
    closed: Vec<Sentinel>,
    open: Vec<Box<dyn PerfGroup>>,
    has_interval_begun: bool,
    /// One of them has been on the counters.
    pub has_run: bool,
}

impl Sentinels {
    /// Looks at them, once for each sample.
    pub fn read(&mut self) {
        for sentinel in &mut self.open {
            self.has_run |= sentinel.read().is_ok_and(|own| own.running > 0);
        }
        if self.has_interval_begun {
            let open = |own: Sentinel| own.perf.open(&own.events, &PerfTarget::Cpu(own.cpu)).ok();
            self.open.extend(self.closed.drain(..).filter_map(open));
        }
        self.has_interval_begun = true;
    }
}

/// The next smaller size, under which the group's events no longer fit together; `None` if they cannot be split.
pub(super) fn size_below(pool: &CounterPool, group: &Group) -> Option<GroupSize> {
    let members = group.members_on_counters().iter();
    let events: Vec<_> = members.map(|member| &member.event).collect();
    let size = GroupSize::of(&assign(&pool.unit, &pool.free, &events)?);
    let takes_counters = pool.unit.counters > 0 || pool.core_type.is_some();
    // The planner exceeds the preferred size only for events that must stay together.
    if !takes_counters || !size.is_within(pool.preferred_size) {
        return None;
    }
    let mut smaller = pool.preferred_size;
    if size.general > 1 {
        smaller.general = size.general - 1;
    } else if size.counters > 1 {
        smaller.counters = size.counters - 1;
    } else {
        return None;
    }
    Some(smaller)
}

/// Tries a task's group on ourselves, on its core type, and says whether it runs.
///
/// The task itself may be held or asleep, and a later plan would lose the children that it has by then.
pub(super) fn runs_on_ourselves(
    context: &Context,
    perf: &dyn Perf,
    core_type: Option<usize>,
    events: &[PerfEvent],
) -> Result<bool, Refusal> {
    if !context.machine.is_hybrid() {
        return runs_on(perf, events, &OURSELVES);
    }
    for cpu in context.machine.online() {
        if Some(cpu.core_type) != core_type {
            continue;
        }
        let target = PerfTarget::ThreadsOnCpu(Box::new(OURSELVES), cpu.id);
        if let Ok(outcome) = os::run_on(cpu.id, || runs_on(perf, events, &target)) {
            return outcome;
        }
    }
    // We may not run on that core type, so nothing speaks against the group.
    Ok(true)
}

fn runs_on(perf: &dyn Perf, events: &[PerfEvent], target: &PerfTarget) -> Result<bool, Refusal> {
    let mut file = perf.open(events, target)?;
    // Our own events are enabled only while we run, so this wait has to be busy.
    let started = Instant::now();
    while let Ok(reading) = file.read()
        && reading.running == 0
    {
        let enabled = Duration::from_nanos(reading.enabled);
        if enabled > 2 * PATIENCE_A_GROUP || started.elapsed() > Duration::from_secs(1) {
            return Ok(false);
        }
    }
    Ok(true)
}
