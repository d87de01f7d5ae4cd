//! What is asked of sampling, and which of a plan's events are sampled.

use std::time::Duration;

use pmctop_catalog::unit::{SLOTS, SharedBy};
use pmctop_catalog::unit_kind::Provider;
use pmctop_drivers::Obstacle;

use super::{CounterPool, Event, MemberId, Target};

/// Asks for a profile beside the counts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProfileRequest {
    pub detail: Detail,
    /// The samples a second to aim for on each busy CPU. The events share them evenly.
    pub rate: u32,
    pub only_in: Narrowing,
    /// How long a reading of the source may wait for files to give their names. Samples that are
    /// still unnamed then go to a later interval, and both intervals say so.
    pub patience: Duration,
}

impl ProfileRequest {
    pub const DEFAULT_RATE: u32 = 4000;

    /// For all of the target's work. It waits for every name, as the last interval of a run has to.
    pub fn new(detail: Detail) -> Self {
        Self {
            detail,
            rate: Self::DEFAULT_RATE,
            only_in: Narrowing::default(),
            patience: Duration::from_secs(30),
        }
    }
}

/// How finely a profile tells code apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Functions,
    Lines,
}

/// Keeps a profile to a part of the target's work. The counts stay those of the whole target.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Narrowing {
    pub process: Option<u32>,
    pub thread: Option<u32>,
    /// As its row names it.
    pub function: Option<String>,
}

/// What the profiles in a plan's samples hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProfilePlan {
    pub detail: Detail,
    /// The members that are sampled as well as counted. A profile numbers its events in this order.
    pub events: Vec<MemberId>,
    /// It has only a part of the work that is counted.
    pub is_narrowed: bool,
}

impl Event {
    /// Whether it happens in the code that is running, so that a function can have a share of it.
    pub(crate) fn can_be_sampled(&self) -> bool {
        let kind = self.kind();
        match kind.provider {
            Provider::Hardware => {
                self.core_type.is_some() && self.scope.unwrap_or_default() == SharedBy::Cpu
            }
            // A context switch or a tracepoint is always at the same place in the kernel.
            Provider::Kernel => !kind.kernel_only.contains(self.first_config()),
            Provider::Scheduler | Provider::Waits | Provider::Sensor | Provider::Resctrl => false,
        }
    }

    /// Whether it counts nanoseconds.
    pub fn is_clock(&self) -> bool {
        self.kind().in_nanoseconds.contains(self.first_config())
    }

    fn first_config(&self) -> Option<u64> {
        self.config.map(|config| config[0])
    }
}

/// The event that gives each function its time. A CPU's clock also runs while the CPU is idle.
pub(super) fn clock_for(target: &Target) -> &'static str {
    if target.is_task() {
        "task_clock"
    } else {
        "cpu_clock"
    }
}

/// Intel's top-down register cannot interrupt. Once it is refused, metrics take their fallbacks,
/// which use general counters.
pub(super) fn refuse_topdown_register(event: &Event, pool: &CounterPool) -> Result<(), Obstacle> {
    let config = event.config.unwrap_or_default();
    let is_slots = config[0] == SLOTS && pool.unit.fixed_counter(&config).is_some();
    if event.is_raw() && (is_slots || pool.unit.perf_metric(&config).is_some()) {
        let cause = "the top-down register cannot be sampled";
        return Err(Obstacle::without_fix(cause));
    }
    Ok(())
}
