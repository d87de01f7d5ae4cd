//! The library's interface: measures regions of the calling program, through the pipeline's own stages.

mod counters;
mod hardware;
mod named;
mod probe;
mod report;
mod setup;

pub use counters::Counters;
pub use hardware::Hardware;
pub use named::{Region, Regions, ThreadRegions};
pub use report::{Report, Value};
pub use setup::{Scope, Setup};
