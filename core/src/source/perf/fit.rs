//! Finds how many events really fit, since the kernel opens groups that it can never run.

use std::time::Duration;

use pmctop_drivers::os;
use pmctop_drivers::perf::{Perf, PerfEvent, PerfTarget, Refusal};

use crate::plan::assign::{Counter, assign};
use crate::plan::{CounterPool, Group};
use crate::source::backend::Context;

/// A group that is enabled for this long, for each group on its counters, and never runs, never will.
pub const PATIENCE_A_GROUP: Duration = Duration::from_millis(15);

/// The calling thread.
pub const OURSELVES: PerfTarget = PerfTarget::Thread {
    id: 0,
    with_children: false,
    from_exec: false,
};

/// What the kernel has been seen to run at once.
#[derive(Clone, Copy)]
pub struct Limit {
    pub general: usize,
    pub events: usize,
}

impl Limit {
    /// A limit under which the group's events no longer fit together; none if they cannot be split.
    pub fn below(pool: &CounterPool, group: &Group) -> Option<Self> {
        let events: Vec<_> = group.members.iter().map(|member| &member.event).collect();
        let slots = assign(&pool.unit, &pool.free, &events)?;
        let general = slots
            .iter()
            .filter(|slot| matches!(slot.counter, Counter::General(_)))
            .count();
        let takes_counters = pool.unit.counters > 0 || pool.core_type.is_some();
        match (general, events.len()) {
            (2.., _) => Some(Self {
                general: general - 1,
                events: pool.free.max_events,
            }),
            (_, count @ 2..) if takes_counters => Some(Self {
                general: pool.free.max_general,
                events: count - 1,
            }),
            _ => None,
        }
    }

    /// The limit that a refusal shows. Each event opened by itself, so a later member's refusal is about size.
    pub fn shown_by(refusal: &Refusal, pool: &CounterPool) -> Option<Self> {
        use std::io::ErrorKind::{ArgumentListTooLong, InvalidInput, StorageFull};
        let is_too_large = matches!(
            refusal.error.kind(),
            InvalidInput | StorageFull | ArgumentListTooLong
        );
        (is_too_large && refusal.member > 0).then_some(Self {
            general: pool.free.max_general,
            events: refusal.member,
        })
    }
}

/// Tries a task's group on ourselves, and gives a lower limit if it does not run.
///
/// The task itself may be held or asleep, and a later plan would lose the children that it has by then.
pub fn probe_fit(
    context: &Context,
    perf: &dyn Perf,
    pool: &CounterPool,
    group: &Group,
    events: &[PerfEvent],
) -> Option<Limit> {
    let smaller = Limit::below(pool, group)?;
    let trial = || {
        let mut file = match perf.open(events, &OURSELVES) {
            Ok(file) => file,
            Err(refusal) => return Limit::shown_by(&refusal, pool),
        };
        // Our own events are enabled only while we run, so this wait has to be busy.
        let started = std::time::Instant::now();
        loop {
            let reading = file.read().ok().filter(|reading| reading.running == 0)?;
            if Duration::from_nanos(reading.enabled) > 2 * PATIENCE_A_GROUP
                || started.elapsed().as_secs() > 0
            {
                return Some(smaller);
            }
        }
    };
    if !context.machine.is_hybrid() {
        return trial();
    }
    let of_its_type = context
        .machine
        .online()
        .filter(|cpu| Some(cpu.core_type) == group.core_type);
    of_its_type
        .into_iter()
        .find_map(|cpu| os::run_on(cpu.id, trial).ok())
        .flatten()
}
