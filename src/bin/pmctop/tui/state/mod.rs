//! All that the monitor knows and that the user has chosen. Nothing here reads a key or draws.
//!
//! [`app::App`] has four parts: the [`timeline`], the [`navigation`] among rows, the [`requests`] to
//! the sampler, and the [`chrome`] around the table. Each knows nothing of the whole.

pub mod app;
pub mod baseline;
pub mod chrome;
pub mod columns;
pub mod control_panel;
pub mod controls;
mod descent;
pub mod drill;
pub mod effect;
pub mod field;
pub mod identity;
pub mod jumps;
pub mod navigation;
pub mod nodes;
pub mod overlay;
pub mod perf_command;
pub mod playback;
pub mod processes;
pub mod recorded_rows;
pub mod requests;
pub mod scope;
pub mod snapshot;
mod tabs;
pub mod timeline;
mod tracks;
pub mod view_state;
pub mod views;
pub mod wording;
