//! The library's stages, on fake sysfs trees, scripted reads and simulated registers.

#![allow(clippy::unwrap_used)]
#![cfg_attr(
    not(target_os = "linux"),
    allow(dead_code, reason = "only Linux reads a sysfs tree")
)]

mod amd;
mod architecture;
mod cache_line;
#[path = "../common/mod.rs"]
mod common;
#[cfg(target_os = "linux")]
mod dead;
mod demo_tasks;
mod doubts;
#[cfg(target_os = "linux")]
mod drivers;
#[cfg(target_os = "linux")]
mod fake;
#[cfg(target_os = "linux")]
mod hosts;
#[cfg(target_os = "linux")]
mod kernel_units;
mod plans;
mod profiles;
mod reports;
mod rows;
#[cfg(target_os = "linux")]
mod scripted;
#[cfg(target_os = "linux")]
mod topology;
#[cfg(target_os = "linux")]
mod totals;
mod tree;
mod verdicts;

use std::sync::Arc;
use std::time::Duration;

use pmctop_core::catalog::Catalog;
use pmctop_core::derive::{Deriver, Frame, Grouping, Level};
use pmctop_core::plan::{Request, Selection};
use pmctop_core::sample::Sample;
use pmctop_core::source::demo::{Scene, Simulation};
use pmctop_core::source::{Choice, Clock, Host, Live, Source};

/// A source whose clock moves only when told.
struct Run {
    host: Arc<Host>,
    catalog: Arc<Catalog>,
    source: Live,
}

impl Run {
    fn on(host: Host, catalog: Catalog) -> Self {
        let (host, catalog) = (Arc::new(host), Arc::new(catalog));
        Self {
            source: Live::new(host.clone(), catalog.clone(), Choice::Auto),
            host,
            catalog,
        }
    }

    fn demo(family: &str, cpus: Option<u32>, scene: Scene) -> Self {
        let catalog = Catalog::for_family(family).unwrap();
        Self::on(
            Host::simulated(Simulation::new(&catalog, cpus, scene, Clock::stepped()).unwrap()),
            catalog,
        )
    }

    /// The samples at the start and after each of some intervals of 2 s.
    fn samples(&mut self, request: &Request, intervals: usize) -> Vec<Sample> {
        let mut sample = Sample::new(self.source.start(request).unwrap());
        let mut next = |index| {
            for _ in 0..if index == 0 { 0 } else { 20 } {
                self.host.clock.advance(Duration::from_millis(100));
                self.source.upkeep();
            }
            self.source.sample(&mut sample).unwrap();
            sample.clone()
        };
        (0..=intervals).map(&mut next).collect()
    }

    fn frame(&mut self, request: &Request, grouping: Grouping) -> Frame {
        let samples = self.samples(request, 1);
        Deriver::new(grouping)
            .derive(&samples[0], &samples[1])
            .unwrap()
            .clone()
    }
}

fn view(name: &str) -> Request {
    Request {
        selection: Selection::view(name),
        ..Request::default()
    }
}

fn select(metrics: &str, events: &str) -> Request {
    let list = |text: &str| text.split_whitespace().map(str::to_owned).collect();
    Request {
        selection: Selection {
            metrics: list(metrics),
            events: list(events),
            ..Selection::default()
        },
        ..Request::default()
    }
}

/// The rows of one level, as indices.
fn rows_at(frame: &Frame, level: Level) -> Vec<usize> {
    (0..frame.layout.rows.len())
        .filter(|&row| frame.layout.rows[row].level == level)
        .collect()
}

#[track_caller]
fn value(frame: &Frame, row: usize, name: &str) -> f64 {
    frame.cell(row, name).unwrap().value.unwrap()
}
