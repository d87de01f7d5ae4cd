//! Windows' system calls.

mod child;
mod console;
mod cpus;
mod descriptors;
mod guardian;
mod state;
mod terminal;
mod user;
mod winring0;

pub use child::{Held, Running, hold};
pub use console::{Signal, on_fatal_signals, unbuffered_stdout};
pub use cpus::{cpu_times, run_on, topology};
pub use descriptors::{inherited_file, open_fifo, write_at_end};
pub use guardian::{detached_self, name_process, open_private, open_private as open_public};
pub use state::{known_state_folder, public_state_folder, state_folder};
pub use std::fs::remove_file;
pub use terminal::{is_in_background, on_terminal_events, stop, suspend};
pub use user::{
    as_caller, config_folder, create_file, create_file as create_private_file,
    create_folder as private_folder, create_folder, create_folder as create_output_folder,
    host_name, is_root, is_systems_own, make_private, open_existing, own_cpu_time,
    raise_file_limit, utc_offset,
};
pub use winring0::{registers, write_obstacle};

pub use crate::not_linux::*;
pub use crate::not_macos::*;

const ELEVATE: &str = "use a terminal started with \"Run as administrator\"";

/// The error with Windows' own number, which the `windows` crate wraps in an HRESULT.
fn os_error(error: windows::core::Error) -> std::io::Error {
    std::io::Error::from_raw_os_error(error.code().0 & 0xffff)
}
