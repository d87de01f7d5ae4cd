//! CPU performance counters, turned into IPC, hitrates and bandwidth.
//!
//! Each module is one stage, and imports only those before it: [`machine`] and [`catalog`],
//! [`plan`], [`sample`], [`journal`], [`source`], [`sampler`], [`derive`](mod@derive), [`output`].

pub mod catalog;
pub mod compare;
pub mod control;
pub mod derive;
mod error;
pub mod journal;
pub mod machine;
pub mod output;
pub mod plan;
#[cfg(feature = "recording")]
pub mod recording;
pub mod sample;
pub mod sampler;
pub mod source;
pub mod statistics;
pub mod tasks;
pub mod verdict;

pub use error::{Error, Result};
