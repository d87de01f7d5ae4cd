//! Measures a region of your program with the CPU's performance counters.
//!
//! ```
//! # if pmctop::Setup::new().events("page-faults").open().is_err() { return Ok(()); } // no perf_event
//! let mut counters = pmctop::Setup::new().events("page-faults").metrics("ipc").open()?;
//! counters.start()?;
//! std::hint::black_box(vec![1u8; 1 << 20]);
//! counters.stop()?;
//! println!("{}", counters.report()?);
//! # Ok::<(), pmctop::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Name events, metrics or a view, and add your own | [`Setup`] |
//! | Count a thread, its children too, or all CPUs | [`Scope`] |
//! | Start and stop one region | [`Counters`] |
//! | Add up named regions over calls and threads | [`Regions`] |
//! | Read values, or print a table | [`Report`] |
//! | Ask what this machine can count | [`Hardware`] |
//!
//! The library prints nothing, handles no signal and keeps no thread. On Linux it counts through
//! perf_event and opens no register. Depend on it with `default-features = false` to leave out the
//! `pmctop` command and its dependencies.
//!
//! The items on this page are the stable interface. The modules that are hidden from it are the
//! stages of the `pmctop` command: they are not a stable interface, and may change in any release.

// Each module imports only those before it in the table of docs/architecture.md.

#[doc(hidden)]
pub mod catalog;
#[doc(hidden)]
pub mod compare;
#[doc(hidden)]
pub mod control;
#[doc(hidden)]
pub mod derive;
#[deny(missing_docs)]
mod error;
#[doc(hidden)]
pub mod journal;
#[doc(hidden)]
pub mod machine;
#[doc(hidden)]
pub mod output;
#[doc(hidden)]
pub mod plan;
#[cfg(feature = "recording")]
#[doc(hidden)]
pub mod recording;
#[deny(missing_docs)]
mod region;
#[doc(hidden)]
pub mod sample;
#[doc(hidden)]
pub mod sampler;
#[doc(hidden)]
pub mod source;
#[doc(hidden)]
pub mod statistics;
#[doc(hidden)]
pub mod tasks;
#[doc(hidden)]
pub mod verdict;

pub use error::{Error, Result};
pub use region::{Counters, Hardware, Region, Regions, Report, Scope, Setup, ThreadRegions, Value};
