//! Draws the state, one file a panel. [`screen`] shares out the room among them.

mod canvas;
mod chart;
mod code;
mod control_panel;
mod detail;
mod effect;
mod footer;
mod grid;
mod header;
mod heat;
mod nodes;
mod outliers;
mod overlays;
mod processes;
pub mod screen;
mod sparkline;
mod table;
mod theme;
mod topdown;
mod verdict;
