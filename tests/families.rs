//! Every view of every family plans, and runs in the demo with every value in range.

#![allow(clippy::unwrap_used)]

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use pmctop_core::catalog::{Catalog, built_in};
use pmctop_core::derive::{Deriver, Frame, Grouping, Level};
use pmctop_core::plan::{MachineCatalog, Request, Selection, Target};
use pmctop_core::sample::{Missing, Sample};
use pmctop_core::source::demo::{Activity, Scene, Simulation};
use pmctop_core::source::{Choice, Clock, Host, Live, Source};

/// The corners of what the demo's story reaches.
const ACTIVITIES: [Activity; 5] = [
    Activity {
        load: 0.35,
        memory: 0.1,
        branchy: 0.06,
        frontend: 0.06,
        fp: 0.0,
    },
    Activity {
        load: 0.99,
        memory: 0.92,
        branchy: 0.1,
        frontend: 0.1,
        fp: 0.3,
    },
    Activity {
        load: 0.97,
        memory: 0.15,
        branchy: 0.98,
        frontend: 0.39,
        fp: 0.0,
    },
    Activity {
        load: 0.95,
        memory: 0.1,
        branchy: 0.06,
        frontend: 0.06,
        fp: 0.7,
    },
    Activity {
        load: 0.6,
        memory: 0.39,
        branchy: 0.28,
        frontend: 0.39,
        fp: 0.1,
    },
];

/// Plans each view once, and takes one interval of each activity with that plan.
fn run_every_view(catalog: &Arc<Catalog>, faults: &mut BTreeSet<String>) {
    let shape = &catalog.hardware.family.demo;
    let is_hybrid = shape.small_cores > 0;
    let few_cpus = if is_hybrid {
        6
    } else {
        2 * shape.threads * shape.sockets
    };
    let clock = Clock::stepped();
    let simulation = Simulation::new(
        catalog,
        Some(few_cpus),
        Scene::Turns(&ACTIVITIES),
        clock.clone(),
    )
    .unwrap();
    let host = Arc::new(Host::simulated(simulation));
    assert_eq!(host.machine.core_types.len(), catalog.hardware.cores.len());
    let mut source = Live::new(host.clone(), catalog.clone(), Choice::Auto);
    let definitions = MachineCatalog::new(catalog, &host.machine, None);
    for view in definitions.offered_views() {
        let place = format!("{} {}", catalog.hardware.full_name(), view.name);
        let tasks = definitions.tasks_of_view(&view.name);
        let request = Request {
            selection: Selection::view(&view.name),
            target: tasks.map_or(Target::Machine, |kind| Target::busiest(kind, None)),
            ..Request::default()
        };
        let plan = source
            .start(&request)
            .unwrap_or_else(|error| panic!("{place}: {error}"));
        let mut deriver = Deriver::new(Grouping::Everywhere);
        let mut later = Sample::new(plan.clone());
        source.sample(&mut later).unwrap();
        // The groups of one unit take turns, and each must have one in every interval.
        let groups_of_units = plan
            .groups
            .chunk_by(|a, b| a.unit == b.unit && a.core_type == b.core_type);
        let steps = groups_of_units
            .map(<[_]>::len)
            .max()
            .unwrap()
            .next_power_of_two() as u32;
        for _ in ACTIVITIES {
            assert_eq!(u128::from(clock.now()) % Scene::TURN.as_nanos(), 0);
            let earlier = later.clone();
            for _ in 0..steps {
                clock.advance(Scene::TURN / steps);
                source.upkeep();
            }
            source.sample(&mut later).unwrap();
            let frame = deriver.derive(&earlier, &later).unwrap();
            // Tasks have no share in the counters of a shared unit, and only a cgroup has a quota.
            let is_counted = |name: &&String| {
                let cell = frame.cell(0, name);
                (tasks.is_none() && *name != "cpu_throttled")
                    || cell.is_some_and(|cell| cell.value != Err(Missing::Unavailable))
            };
            for name in view.metrics.iter().filter(is_counted) {
                faults
                    .extend(fault_in(frame, name).map(|fault| format!("{place}: {name} {fault}")));
            }
        }
    }
}

fn fault_in(frame: &Frame, metric: &str) -> Option<String> {
    let mut has_value = false;
    for (index, row) in frame.layout.rows.iter().enumerate() {
        let Some(cell) = frame.cell(index, metric) else {
            continue;
        };
        match cell.value {
            // A task need not run on every core type.
            Err(Missing::DividedByZero) if row.level == Level::TaskType => {}
            Ok(_) if !cell.out_of_range => has_value = true,
            Err(Missing::Elsewhere | Missing::MixedTypes | Missing::NotOnThisType) => {}
            value => return Some(format!("is {value:.3?}")),
        }
    }
    if has_value {
        None
    } else {
        Some("has no value on any row".to_owned())
    }
}

#[test]
fn every_view_of_every_family_runs_in_range() {
    let mut faults = BTreeSet::new();
    let only = std::env::var("PMCTOP_FAMILY").unwrap_or_default();
    for hardware in built_in().all_hardware() {
        if hardware.name.starts_with(&only) {
            let catalog = Arc::new(Catalog::for_family(&hardware.full_name()).unwrap());
            run_every_view(&catalog, &mut faults);
        }
    }
    assert!(faults.is_empty(), "{}", Vec::from_iter(faults).join("\n"));
}

#[test]
fn every_built_in_metric_is_explained_and_served() {
    let mut served = BTreeSet::new();
    for hardware in built_in().all_hardware() {
        let catalog = Catalog::for_family(&hardware.full_name()).unwrap();
        let simulation = Simulation::new(&catalog, None, Scene::Story, Clock::stepped()).unwrap();
        for metric in MachineCatalog::new(&catalog, &simulation.machine, None).offered_metrics() {
            let is_described = !metric.about.is_empty()
                && metric.title != metric.name
                && metric.range[0] > f64::MIN;
            assert!(
                is_described,
                "{}: {} needs a title, an explanation, and a unit or range",
                hardware.name, metric.name
            );
            served.insert(metric.name);
        }
    }
    let files = built_in().files(None);
    let unserved: Vec<_> = files
        .iter()
        .flat_map(|file| file.definitions.metrics.iter())
        .map(|(name, _)| name)
        .filter(|name| !served.contains(*name))
        .collect();
    assert!(unserved.is_empty(), "no family can serve {unserved:?}");
}

/// One steady second of a view, on the family's demo machine.
fn frame_of(family: &str, view: &str) -> Frame {
    let (catalog, clock) = (
        Arc::new(Catalog::for_family(family).unwrap()),
        Clock::stepped(),
    );
    let simulation =
        Simulation::new(&catalog, None, Scene::Steady(ACTIVITIES[1]), clock.clone()).unwrap();
    let mut source = Live::new(Arc::new(Host::simulated(simulation)), catalog, Choice::Auto);
    let plan = source
        .start(&Request {
            selection: Selection::view(view),
            ..Request::default()
        })
        .unwrap();
    let (mut earlier, mut later) = (Sample::new(plan.clone()), Sample::new(plan));
    source.sample(&mut earlier).unwrap();
    for _ in 0..50 {
        clock.advance(Duration::from_millis(20));
        source.upkeep();
    }
    source.sample(&mut later).unwrap();
    Deriver::new(Grouping::Everywhere)
        .derive(&earlier, &later)
        .unwrap()
        .clone()
}

fn value(frame: &Frame, row: usize, name: &str) -> Result<f64, Missing> {
    frame.cell(row, name).unwrap().value
}

#[test]
fn a_hybrid_total_adds_rates_only_where_every_type_has_one() {
    let frame = frame_of("meteorlake", "flops");
    let types =
        (0..frame.layout.rows.len()).filter(|&row| frame.layout.rows[row].level == Level::Type);
    let parts: Vec<_> = types
        .map(|row| value(&frame, row, "flops").unwrap())
        .collect();
    assert!(
        parts.len() == 2 && parts.iter().all(|&part| part > 0.0),
        "{parts:?}"
    );
    assert!((value(&frame, 0, "flops").unwrap() / parts.iter().sum::<f64>() - 1.0).abs() < 1e-6);
    assert_eq!(
        value(&frame, 0, "flops_per_cycle"),
        Err(Missing::MixedTypes)
    );
    // Gracemont has no event for it.
    assert_eq!(
        value(&frame_of("alderlake", "flops"), 0, "flops"),
        Err(Missing::MixedTypes)
    );
}

#[test]
fn every_load_has_a_source_and_leaking_counts_are_marked() {
    for (family, leaks) in [
        ("sandybridge", true),
        ("ivybridge/client", true),
        ("haswell", true),
        ("broadwell/client", false),
        ("skylake", false),
    ] {
        let frame = frame_of(family, "load-sources");
        let sources = [
            "loads_from_l1",
            "loads_from_l2",
            "loads_from_l3",
            "loads_from_memory",
        ];
        let sum: f64 = sources
            .iter()
            .map(|name| value(&frame, 0, name).unwrap())
            .sum();
        assert!((sum - 1.0).abs() < 1e-4, "{family}: {sum}");
        let column = frame
            .plan()
            .columns
            .iter()
            .find(|column| column.name == "loads_from_l2")
            .unwrap();
        assert_eq!(column.uncertain, leaks, "{family}");
    }
}

#[test]
fn overviews_have_the_main_metrics_that_the_cpu_serves() {
    for hardware in built_in().all_hardware() {
        let catalog = Catalog::for_family(&hardware.full_name()).unwrap();
        let simulation = Simulation::new(&catalog, None, Scene::Story, Clock::stepped()).unwrap();
        let definitions = MachineCatalog::new(&catalog, &simulation.machine, None);
        let overview = definitions.offered_views().remove(0);
        let main =
            "ipc l3_hitrate package_power frontend_bound bad_speculation backend_bound retiring";
        for metric in definitions.offered_metrics() {
            let is_main = main.split(' ').any(|name| name == metric.name);
            assert!(
                !is_main || overview.metrics.contains(&metric.name),
                "{}: {}",
                hardware.name,
                metric.name
            );
        }
    }
}
