//! The live monitor, in layers that each import only those before them.
//!
//! [`state`] holds all that is known and chosen. [`input`] turns keys and clicks into changes of
//! it, and [`draw`] only reads it. [`event_loop`] joins them to the terminal and to the samples.

pub mod config;
mod draw;
mod event_loop;
mod feed;
mod input;
mod state;
mod terminal;

pub use event_loop::run;
pub use state::app::App;
pub use terminal::require_terminal;
