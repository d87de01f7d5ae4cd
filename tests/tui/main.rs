//! The monitor, as a user meets it.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod columns;
#[path = "../common/mod.rs"]
mod common;
mod drill;
mod first_screen;
mod flight;
mod habits;
mod interruptions;
mod leaving;
mod neighbours;
mod nodes;
mod questions;
mod terminal;
mod time;
mod watching;
