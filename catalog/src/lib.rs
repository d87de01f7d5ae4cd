//! pmctop's definitions: event specs, formulas, families and the files that hold them.
//!
//! Nothing here touches hardware. The build script and `--load` share this code.

mod bounds;
pub mod bundle;
pub mod check;
mod compile;
pub mod control;
pub mod definitions;
pub mod family;
pub mod formula;
pub mod graph;
mod lazy;
pub mod load;
pub mod name;
pub mod namespace;
pub mod numbers;
pub mod problem;
pub mod program;
mod scaling;
mod sources;
pub mod spec;
pub mod unit;
pub mod unit_kind;
pub mod yaml;
