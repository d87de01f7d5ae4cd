//! The top-down tree: which nodes are counted, which is the bottleneck, and how it is followed.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pmctop_core::catalog::Catalog;
use pmctop_core::derive::{Frame, Grouping, IntervalFrames, Totals};
use pmctop_core::plan::{Plan, Request};
use pmctop_core::sample::{Missing, Sample};
use pmctop_core::sampler::{Sampler, Update};
use pmctop_core::source::demo::{Activity, Scene, Simulation};
use pmctop_core::source::{Choice, Clock, Host, Live};
use pmctop_core::tree::Trees;

use crate::{Run, view};

const ON_MEMORY: Activity = Activity {
    load: 0.9,
    memory: 0.9,
    branchy: 0.05,
    frontend: 0.05,
    fp: 0.0,
};
const ON_BRANCHES: Activity = Activity {
    memory: 0.05,
    branchy: 0.95,
    ..ON_MEMORY
};

/// Three more levels under `memory_bound`, each a fixed part of its parent.
const DEEPER: &str = "metrics:
  near: {formula: 0.2 * memory_bound, unit: fraction, parent: memory_bound, threshold: near > 0.05}
  far: {formula: 0.8 * memory_bound, unit: fraction, parent: memory_bound, threshold: far > 0.1, advice: Go near.}
  all_of_it: {formula: memory_bound, unit: fraction, parent: memory_bound, overlaps: true}
  farther: {formula: 0.9 * far, unit: fraction, parent: far}
  too_small: {formula: 0.9 * farther, unit: fraction, parent: farther, threshold: too_small > 0.99}
";

fn deep_catalog(family: &str) -> Catalog {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("deeper.yaml");
    std::fs::write(&path, DEEPER).unwrap();
    let mut catalog = Catalog::for_family(family).unwrap();
    catalog.load(&[path]).unwrap();
    catalog
}

fn bottleneck(frame: &Frame) -> Vec<String> {
    let trees = Trees::of(frame.plan()).unwrap();
    let tree = trees.of_row(frame, 0).unwrap();
    let path = tree.bottleneck().into_iter();
    path.map(|node| tree.column(node).name.clone()).collect()
}

fn counted(plan: &Plan) -> Vec<&str> {
    let nodes = plan.columns.iter().filter(|column| column.node.is_some());
    let counted = nodes.filter(|column| column.is_shown());
    counted.map(|column| &*column.name).collect()
}

fn to_depth(depth: u8) -> Request {
    let mut request = view("tree");
    request.selection.tree.depth = Some(depth);
    request
}

/// Every sample of some intervals of the tree, on a clock that moves only while the sampler waits.
fn follow(catalog: Catalog, scene: Scene, interval: Duration, intervals: usize) -> Vec<Sample> {
    let clock = Clock::stepped();
    let simulation = Simulation::new(&catalog, Some(2), scene, clock.clone()).unwrap();
    let host = Arc::new(Host::simulated(simulation));
    let source = Live::new(host, Arc::new(catalog), Choice::Auto);
    let mut sampler = Sampler::start(Box::new(source), view("tree"), interval).unwrap();
    let mut samples: Vec<Sample> = Vec::new();
    let mut ended = 0;
    let wait_until = |deadline: Instant| {
        let wait = deadline.saturating_duration_since(Instant::now());
        std::thread::sleep(wait);
        clock.advance(wait.max(Duration::from_millis(1)));
        None
    };
    let take = |update: Update| {
        if let Update::Sample(sample) = update {
            let goes_on = samples
                .last()
                .is_some_and(|last| last.shares_plan_with(sample));
            ended += usize::from(goes_on && !sample.is_mid_interval);
            samples.push(sample.clone());
        }
        // On a starved machine the clock falls behind, so the run is measured by that clock too.
        if ended >= intervals && u128::from(clock.now()) >= interval.as_nanos() * intervals as u128
        {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    };
    sampler.run_with(wait_until, take).unwrap();
    samples
}

#[test]
fn it_counts_the_roots_and_the_children_of_open_nodes() {
    let mut run = Run::demo("zen4", Some(2), Scene::Steady(ON_MEMORY));
    let mut plan_of = |request: &Request| run.samples(request, 0).remove(0).plan;
    assert_eq!(counted(&plan_of(&view("tree"))).len(), 5);
    assert_eq!(counted(&plan_of(&to_depth(2))).len(), 5 + 8);
    let mut request = view("tree");
    request.selection.tree.opened.push("Frontend_Bound".into());
    request.selection.metrics.push("core_bound".into());
    assert_eq!(
        counted(&plan_of(&request)).join(" "),
        "frontend_bound fetch_latency fetch_bandwidth bad_speculation backend_bound \
         memory_bound core_bound retiring smt_contention"
    );
}

#[test]
fn the_bottleneck_skips_what_overlaps_and_stops_below_a_threshold() {
    let catalog = deep_catalog("sapphirerapids");
    let scene = Scene::Steady(ON_MEMORY);
    let simulation = Simulation::new(&catalog, Some(2), scene, Clock::stepped()).unwrap();
    let frame =
        Run::on(Host::simulated(simulation), catalog).frame(&to_depth(5), Grouping::Everywhere);
    assert_eq!(
        bottleneck(&frame),
        ["backend_bound", "memory_bound", "far", "farther"]
    );
    let trees = Trees::of(frame.plan()).unwrap();
    let tree = trees.of_row(&frame, 0).unwrap();
    assert_eq!(tree.advice(tree.bottleneck()[3]), Some("Go near."));
}

#[test]
fn every_family_with_level_2_names_the_same_bottlenecks() {
    for family in [
        "sandybridge",
        "haswell",
        "broadwell",
        "skylake-sp",
        "icelake-sp",
        "zen5",
        "neoverse-v3",
    ] {
        let mut run = Run::demo(family, Some(4), Scene::Steady(ON_MEMORY));
        let frame = run.frame(&to_depth(2), Grouping::Everywhere);
        assert_eq!(
            bottleneck(&frame),
            ["backend_bound", "memory_bound"],
            "{family}"
        );
    }
}

#[test]
fn a_hybrid_has_the_tree_of_its_busiest_type() {
    let mut run = Run::demo("alderlake", None, Scene::Steady(ON_MEMORY));
    let frame = run.frame(
        &to_depth(2),
        Grouping::By(pmctop_core::derive::Level::Machine),
    );
    // The E-cores have `resource_bound` there.
    assert_eq!(bottleneck(&frame), ["backend_bound", "memory_bound"]);
}

#[test]
fn it_goes_down_by_itself_and_totals_say_how_long_each_node_was_counted() {
    let scene = Scene::Steady(ON_MEMORY);
    let samples = follow(deep_catalog("zen4"), scene, Duration::from_millis(400), 4);
    let mut frames = IntervalFrames::new(Grouping::Everywhere);
    let mut totals = Totals::new(Grouping::Everywhere);
    let mut last = Vec::new();
    for sample in &samples {
        totals.add(sample);
        if let Some(frame) = frames.frame_to(sample) {
            last = bottleneck(frame);
        }
    }
    assert_eq!(last, ["backend_bound", "memory_bound", "far", "farther"]);
    let plans = samples.chunk_by(|a, b| a.shares_plan_with(b)).count();
    assert_eq!(
        plans, 5,
        "one for the roots, and one for each node that it opened"
    );
    assert!(!counted(&samples.last().unwrap().plan).contains(&"fetch_latency"));

    let total = totals.finish().unwrap();
    assert_eq!(bottleneck(&total), last);
    let cell = |name| total.cell(0, name).unwrap();
    assert!(cell("too_small").coverage < cell("far").coverage);
    assert_eq!(cell("fetch_latency").value, Err(Missing::Elsewhere));
    assert_eq!(cell("cycles").partial, Some(Missing::Replanned));
}

#[test]
fn it_follows_a_change_of_work() {
    static PHASES: [Activity; 8] = [
        ON_MEMORY,
        ON_MEMORY,
        ON_BRANCHES,
        ON_BRANCHES,
        ON_BRANCHES,
        ON_BRANCHES,
        ON_BRANCHES,
        ON_BRANCHES,
    ];
    let catalog = Catalog::for_family("sapphirerapids").unwrap();
    let samples = follow(
        catalog,
        Scene::Turns(&PHASES),
        Duration::from_millis(250),
        10,
    );
    let mut plans: Vec<_> = samples.iter().map(|sample| counted(&sample.plan)).collect();
    plans.dedup();
    assert_eq!(plans.len(), 3, "{plans:?}");
    assert!(plans[1].contains(&"memory_bound"));
    assert!(plans[2].contains(&"branch_mispredicts") && !plans[2].contains(&"memory_bound"));
}

#[test]
fn a_node_gains_no_lead_from_being_open() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("close.yaml");
    let close = "metrics:
  larger: {formula: 0.51 * memory_bound, unit: fraction, parent: memory_bound}
  smaller: {formula: 0.49 * memory_bound, unit: fraction, parent: memory_bound}
  part: {formula: smaller, unit: fraction, parent: smaller}
";
    std::fs::write(&path, close).unwrap();
    let mut catalog = Catalog::for_family("sapphirerapids").unwrap();
    catalog.load(&[path]).unwrap();
    let scene = Scene::Steady(ON_MEMORY);
    let simulation = Simulation::new(&catalog, Some(2), scene, Clock::stepped()).unwrap();
    let mut run = Run::on(Host::simulated(simulation), catalog);
    let mut request = view("tree");
    request.selection.tree.opened.push("smaller".into());
    let frame = run.frame(&request, Grouping::Everywhere);
    assert_eq!(bottleneck(&frame)[2], "larger");
    request.selection.tree.followed.push("smaller".into());
    let frame = run.frame(&request, Grouping::Everywhere);
    assert_eq!(bottleneck(&frame)[2], "smaller");
}
