//! pmctop on Linux's real x86 PMU drivers, which the virtual PMU boots. A boot takes some ten seconds,
//! so each test makes many checks in one.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "helpers of tests")]

mod commands;
#[path = "../common/mod.rs"]
mod common;
mod dead;
mod hosts;
mod monitor;
mod quiet;
#[allow(dead_code, reason = "the monitor's own tests use the rest")]
#[path = "../tui/terminal.rs"]
mod terminal;
