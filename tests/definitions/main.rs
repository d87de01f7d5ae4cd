//! Definition files, vendors' tables, and the encodings that come out of them.

#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;
mod encodings;
mod fallbacks;
mod generated;
mod installed;
mod mistakes;
mod models;
mod neoverse;
mod parsers;
mod tables;
mod update;
mod vendor_metrics;
mod vendor_names;
mod vendor_tree;

use std::path::PathBuf;

use pmctop_core::catalog::Catalog;
use pmctop_core::plan::MachineCatalog;
use pmctop_core::source::Clock;
use pmctop_core::source::demo::{Scene, Simulation};

/// Looks at a family's definitions, with these files loaded.
fn definitions_of<T>(family: &str, load: &[PathBuf], look: impl FnOnce(MachineCatalog) -> T) -> T {
    let mut catalog = Catalog::for_family(family).unwrap();
    let simulation = Simulation::new(&catalog, None, Scene::Story, Clock::stepped()).unwrap();
    catalog.load(load).unwrap();
    look(MachineCatalog::new(&catalog, &simulation.machine, None))
}

/// Writes a file, and runs pmctop with `{}` in the arguments standing for it.
fn with_file(name: &str, contents: impl AsRef<[u8]>, arguments: &str) -> std::process::Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    common::pmctop(&arguments.replace("{}", name))
        .current_dir(&folder)
        .output()
        .unwrap()
}
