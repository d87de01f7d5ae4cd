//! What Linux and macOS do alike.

mod caller;
pub(crate) mod child;
mod descriptors;
mod files;
mod guardian;
pub(crate) mod signals;
pub(crate) mod start;
mod terminal;
mod user;

use std::io;
use std::time::Duration;

pub use caller::as_caller;
#[cfg(target_os = "linux")]
pub(crate) use caller::as_user;
pub use child::{Held, Running, hold};
pub use descriptors::{inherited_file, open_fifo, write_at_end};
pub use files::{
    create_file, create_folder, create_output_folder, create_private_file, is_systems_own,
    make_private, open_existing, private_folder, remove_file, unbuffered_stdout,
};
pub use guardian::{detached_self, name_process, open_private, open_public};
pub use signals::{Signal, on_fatal_signals};
pub use terminal::{is_in_background, on_terminal_events, stop, suspend};
pub use user::{
    config_folder, host_name, is_root, known_state_folder, own_cpu_time, public_state_folder,
    raise_file_limit, state_folder, utc_offset,
};

/// The error of a system call that fails with a negative number.
pub(crate) fn checked<T: Default + PartialOrd>(result: T) -> io::Result<T> {
    if result < T::default() {
        Err(io::Error::last_os_error())
    } else {
        Ok(result)
    }
}

pub(crate) fn read_clock(clock: libc::clockid_t) -> io::Result<Duration> {
    let mut time = libc::timespec::default();
    // SAFETY: the call gets a pointer to one whole timespec.
    checked(unsafe { libc::clock_gettime(clock, &mut time) })?;
    Ok(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}
