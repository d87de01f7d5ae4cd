//! Windows and macOS: kperf against a stand-in, WinRing0 against a test double, and what needs neither.

#![allow(clippy::unwrap_used)]

mod anywhere;
#[path = "../common/mod.rs"]
mod common;
mod kperf;
mod kperf_stand_in;
mod measure;
#[cfg(windows)]
mod winring0;
