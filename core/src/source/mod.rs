//! Sources run a plan and give samples.
//!
//! A live source is a list of backends. Each event goes to the first that offers to count it.

mod backend;
mod checks;
mod choice;
mod clock;
mod command_times;
mod dead;
pub mod demo;
mod drilling;
mod host;
mod hotplug;
mod kperf;
mod labelling;
mod live;
mod msr;
mod os;
mod perf;
mod process_times;
mod profiling;
mod read_only_msrs;
mod resctrl;
mod sensors;
mod stuck;
mod target_news;
mod timing;
mod waits;
mod with_tasks;

use std::sync::Arc;
use std::time::Duration;

pub use choice::Choice;
pub use clock::Clock;
pub use drilling::Drilling;
pub use host::Host;
pub use live::{Live, unknown_cpu_note};
pub use process_times::{BusyProcess, ProcessTimes};
pub(crate) use target_news::TargetNews;
pub use waits::run_queue_totals;
pub use with_tasks::WithTasks;

use crate::Result;
use crate::catalog::Catalog;
use crate::plan::{Plan, Request};
use crate::sample::Sample;

pub trait Source: Send {
    /// Plans a request and starts counting it, in place of any earlier one.
    fn start(&mut self, request: &Request) -> Result<Arc<Plan>>;

    /// The part of a start that takes time and cannot fail, so that a screen need not wait for it.
    fn settle(&mut self);

    /// Fills in a sample of the current plan.
    fn sample(&mut self, into: &mut Sample) -> Result<()>;

    /// Whether the machine has changed under the plan, so that it should be started anew.
    fn is_stale(&self) -> bool;

    /// How often [`upkeep`](Self::upkeep) is due when the next sample is this far away.
    fn upkeep_period(&self, interval: Duration) -> Option<Duration>;

    /// Work between samples: giving groups their turns, and reading counters before they wrap.
    fn upkeep(&mut self);

    /// Says whether the caller has events of its own on the cores' counters. If so, it must pause
    /// them whenever it [is the tasks' turn](Self::is_turn_of_tasks).
    fn share_cores(&mut self, _is_shared: bool) {}

    /// Whether the cores' counters are left to threads until the next upkeep or sample.
    fn is_turn_of_tasks(&self) -> bool {
        false
    }

    fn set_catalog(&mut self, catalog: Arc<Catalog>);

    /// Releases the counters, and puts back what was changed.
    fn stop(&mut self) -> Result<()>;
}
