//! Measures a region of your program with the CPU's performance counters.
//!
//! ```no_run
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

#![deny(missing_docs)]

mod region;

pub use pmctop_catalog::problem::Problem;
pub use pmctop_core::{Error, Result};
pub use pmctop_drivers::Obstacle;
pub use region::{Counters, Hardware, Region, Regions, Report, Scope, Setup, ThreadRegions, Value};
