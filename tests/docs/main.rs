//! The manual and every `--help`: their commands run and print what is shown, their links lead somewhere,
//! and their YAML loads.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod commands;
#[path = "../common/mod.rs"]
mod common;
mod help;
mod output;
mod pages;
mod references;
mod shape;
#[allow(dead_code, reason = "the monitor's tests use the rest")]
#[path = "../tui/terminal.rs"]
mod terminal;
mod tutorial;

use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(120);
