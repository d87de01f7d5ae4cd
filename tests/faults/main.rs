//! Tries to make pmctop lie. Under each fault a value must be right, or absent with its reason.

#![allow(clippy::unwrap_used, reason = "tests")]
#![cfg(target_os = "linux")]

#[path = "../common/mod.rs"]
mod common;
mod dead;
mod hotplug;
mod owners;
mod registers;
mod scene;
#[path = "../common/stalls.rs"]
mod stalls;
mod time;
mod verify;
