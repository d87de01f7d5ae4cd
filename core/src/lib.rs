//! The stages of the `pmctop` command, from planning counters to writing values.
//!
//! This crate is not a stable interface, and may change in any release. Programs should depend on
//! `pmctop`. Each module imports only those before it in the table of `docs/architecture.md`.

#[cfg(feature = "recording")]
pub mod bench;
pub mod catalog;
pub mod compare;
pub mod control;
pub mod derive;
#[deny(missing_docs)]
mod error;
pub mod escape;
pub mod history;
pub mod journal;
pub mod labels;
pub mod machine;
pub mod output;
pub mod plan;
pub mod profile;
#[cfg(feature = "recording")]
pub mod recording;
pub mod sample;
pub mod sampler;
pub mod source;
pub mod statistics;
#[cfg(feature = "recording")]
pub mod stream;
pub mod tables;
pub mod tasks;
pub mod tree;
pub mod trigger;
pub mod verdict;

pub use error::{Error, Result};
