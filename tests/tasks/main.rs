//! Commands, processes and cgroups; `start` and `stop`; and what parsers may rely on.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod background;
mod bench;
mod busiest;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod detached;
mod endings;
mod formats;
mod functions;
mod helpers;
mod launcher;
mod links;
mod names;
mod neighbours;
mod perf_habits;
mod pipes;
mod recorder;
mod restarts;
mod targets;
#[allow(dead_code, reason = "the monitor's own tests use the rest")]
#[path = "../tui/terminal.rs"]
mod terminal;
mod threads;
mod tree;
mod waiting;
