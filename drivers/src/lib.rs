//! All that touches the operating system for pmctop.
//!
//! The traits and the readers of `/sys` and `/proc` compile everywhere, so that any machine can
//! test them against a fake tree. [`os`] has the system calls, with one interface on every system.

#![allow(unsafe_code)]

pub mod cgroups;
pub mod cpu_times;
pub mod cpuid;
pub mod interruption;
pub mod kernel_units;
pub mod kperf;
pub mod launch;
pub mod libpfm;
pub mod mac_topology;
#[cfg(not(target_os = "linux"))]
mod not_linux;
#[cfg(not(target_os = "macos"))]
mod not_macos;
mod obstacle;
pub mod perf;
pub mod processes;
pub mod processor_groups;
pub mod registers;
pub mod resctrl;
pub mod sampling;
pub mod sysfs;
pub mod topology;
pub mod waits;
pub mod workloads;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(target_os = "macos", path = "macos/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
pub mod os;
#[cfg(unix)]
mod unix;

pub use obstacle::Obstacle;

/// For what only Linux has, and for advice that helps only there.
pub const IS_LINUX: bool = cfg!(target_os = "linux");

/// What can happen to a program on a terminal, other than input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TerminalEvent {
    /// Someone sent SIGTSTP.
    StopRequested,
    /// It runs again after a stop, in which a shell may have changed the screen and the modes.
    Continued,
    /// The terminal is gone, whether or not SIGHUP came.
    Closed,
}
