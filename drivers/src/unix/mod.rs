//! What Linux and macOS do alike.

mod caller;
mod child;
mod files;
mod guardian;
mod signals;
mod user;

pub use caller::as_caller;
pub use child::{Held, Running, hold};
pub use files::{create_file, create_folder, private_folder, remove_file};
pub use guardian::{detached_self, name_process, open_private};
pub use signals::{Signal, on_fatal_signals, suspend};
pub use user::{config_folder, is_root, known_state_folder, own_cpu_time, raise_file_limit, state_folder};
