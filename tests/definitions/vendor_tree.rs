//! The vendors' top-down trees: their shape, their thresholds, and the groups that counting them takes.

use std::sync::Arc;

use pmctop_catalog::definitions::Metric;
use pmctop_catalog::family::Vendor;
use pmctop_catalog::namespace::Namespace;
use pmctop_core::catalog::Catalog;
use pmctop_core::plan::{CORE, Request, Selection};
use pmctop_core::source::demo::{Scene, Simulation};
use pmctop_core::source::{Choice, Clock, Host, Live};

use crate::vendor_metrics::{catalog, tables};

/// The number of nodes at each level below these roots.
fn nodes_by_level(names: &Namespace, roots: &[&str]) -> Vec<usize> {
    let mut levels = Vec::new();
    let mut level = roots.to_vec();
    while !level.is_empty() {
        levels.push(level.len());
        let metrics = names.entries().filter_map(|entry| names.metric(entry.name));
        let is_child = |metric: &Metric| {
            metric
                .parent
                .as_deref()
                .is_some_and(|parent| level.contains(&parent))
        };
        level = metrics
            .filter(|(_, metric)| is_child(metric))
            .map(|(name, _)| name)
            .collect();
    }
    levels
}

/// The expected numbers are of the `Level` fields in the files.
#[test]
#[ignore = "needs the vendors' tables"]
fn peer_every_node_is_in_the_tree_at_its_level() {
    let roots = [
        "tma_frontend_bound",
        "tma_bad_speculation",
        "tma_backend_bound",
        "tma_retiring",
    ];
    for (cpu, folder, core_type, expected) in [
        ([6, 0x55, 4], "intel", "all", &[4, 8, 25, 34, 17, 14][..]),
        ([6, 0x6a, 0], "intel", "all", &[4, 8, 25, 41, 17, 10]),
        ([6, 0x8f, 0], "intel", "all", &[4, 8, 28, 45, 20, 9]),
        ([6, 0x97, 0], "intel", "p", &[4, 8, 28, 45, 15, 9]),
        ([6, 0x97, 0], "linux/x86", "e", &[4, 6, 16]),
    ] {
        let catalog = catalog(Vendor::Intel, cpu, &[tables(folder)]);
        assert_eq!(
            nodes_by_level(&catalog.names(core_type), &roots),
            expected,
            "{cpu:x?}"
        );
    }
}

#[test]
#[ignore = "needs the vendors' tables"]
fn peer_thresholds_are_in_base_units_in_every_dialect() {
    for (cpu, folder, core_type, name, expected) in [
        (
            [6, 0x97, 0],
            "intel",
            "p",
            "tma_retiring",
            "tma_retiring > 0.7 or tma_heavy_operations > 0.1",
        ),
        (
            [6, 0x97, 0],
            "linux/x86",
            "p",
            "tma_retiring",
            "tma_retiring > 0.7 or tma_heavy_operations > 0.1",
        ),
        (
            [6, 0xaf, 0],
            "intel",
            "all",
            "tma_ifetch_latency",
            "tma_ifetch_latency > 0.15 and tma_frontend_bound > 0.2",
        ),
    ] {
        let catalog = catalog(Vendor::Intel, cpu, &[tables(folder)]);
        let names = catalog.names(core_type);
        assert_eq!(
            names.metric(name).unwrap().1.threshold.as_deref(),
            Some(expected)
        );
    }
}

/// toplev's plans have 59, 40 and 33 groups.
#[test]
#[ignore = "needs the vendors' tables"]
fn peer_the_whole_tree_takes_few_groups() {
    let mut found = Vec::new();
    for family in ["skylake", "sapphirerapids", "alderlake"] {
        let mut catalog = Catalog::for_family(family).unwrap();
        let simulation = Simulation::new(&catalog, None, Scene::Story, Clock::stepped()).unwrap();
        catalog.load(&[tables("intel")]).unwrap();
        let mut source = Live::new(
            Arc::new(Host::simulated(simulation)),
            Arc::new(catalog),
            Choice::Auto,
        );
        let request = Request {
            selection: Selection {
                metrics: (1..=6).map(|level| format!("TopdownL{level}")).collect(),
                ..Selection::default()
            },
            ..Request::default()
        };
        let plan = source.preview(&request).unwrap();
        assert!(
            plan.columns
                .iter()
                .all(|column| column.unavailable.is_none()),
            "{:?}",
            plan.notes
        );
        found.push(
            plan.groups
                .iter()
                .filter(|group| group.unit == CORE)
                .count(),
        );
    }
    assert!(
        found[0] <= 31 && found[1] <= 22 && found[2] <= 19,
        "{found:?}"
    );
}
