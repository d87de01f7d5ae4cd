//! Recordings, replay, `diff` and `serve`.

#![allow(clippy::unwrap_used)]

mod commands;
#[path = "../common/mod.rs"]
mod common;
mod damage;
mod diff;
mod file;
mod fixture;
mod flight;
mod folder;
mod formulas;
mod joined;
mod made;
mod page;
mod profiles;
mod replay;
mod serve;
mod times;
mod triggers;
