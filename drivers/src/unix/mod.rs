//! What Linux and macOS do alike.

mod child;
mod signals;
mod user;

pub use child::{Held, Running, hold};
pub use signals::{Signal, on_fatal_signals};
pub use user::{config_folder, create_file, is_root, raise_file_limit, state_folder};
