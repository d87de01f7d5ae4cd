//! Recordings, replay, `diff` and `serve`.

#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;
mod file;
mod made;
