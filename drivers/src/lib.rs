//! All that touches the operating system for pmctop.
//!
//! The traits and the readers of `/sys` and `/proc` compile everywhere, so that any machine can
//! test them against a fake tree. [`os`] has the system calls, with one interface on every system.

#![allow(unsafe_code)]

pub mod cpu_times;
pub mod cpuid;
pub mod kernel_units;
pub mod launch;
mod obstacle;
pub mod perf;
pub mod registers;
pub mod sysfs;
pub mod topology;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
pub mod os;
#[cfg(unix)]
mod unix;

pub use obstacle::Obstacle;
