//! No plan breaks a constraint, and a metric's events share a window where they can.

use std::collections::HashSet;

use pmctop_core::catalog::Catalog;
use pmctop_core::plan::assign::{Counter, assign};
use pmctop_core::plan::{CORE, Event, FreeCounters, Kind};
use pmctop_core::source::Source;
use pmctop_core::source::demo::Scene;
use proptest::prelude::*;

use crate::common::seeded;
use crate::{Run, select};

/// The counters that AMD's guide for family 15h allows some events, and Intel's table for Haswell.
const PILEDRIVER: [(u64, u64); 7] = [
    (0x76, 0x07),
    (0xc0, 0x3f),
    (0xff03, 0x08),
    (0x0105, 0x38),
    (0x80, 0x07),
    (0x40, 0x3f),
    (0x8f, 0x01),
];
const HASWELL: [(u64, u64); 6] = [
    (0x0148, 0x4),
    (0x0800_08a3, 0x4),
    (0x01c0, 0x2),
    (0x02d1, 0xf),
    (0x010e, 0xf),
    (0x01cd, 0x8),
];

/// Whether some order gives each event a counter of its own.
fn fits(allowed: &[u64], free: u64) -> bool {
    allowed.split_first().is_none_or(|(first, rest)| {
        (0..8).any(|n| (first & free) >> n & 1 == 1 && fits(rest, free & !(1 << n)))
    })
}

fn event(config: u64) -> Event {
    Event {
        unit: CORE.to_owned(),
        core_type: Some(0),
        config: Some([config, 0, 0]),
        ..Event::default()
    }
}

fn free(general: u64) -> FreeCounters {
    FreeCounters {
        general,
        fixed: 0,
        busy_filters: Vec::new(),
        max_general: usize::MAX,
        max_events: usize::MAX,
    }
}

#[test]
fn events_are_placed_exactly_when_they_can_be() {
    for (family, table, all) in [
        ("piledriver", &PILEDRIVER[..], 0x3f),
        ("haswell", &HASWELL[..], 0xf),
    ] {
        let catalog = Catalog::for_family(family).unwrap();
        let chosen = proptest::collection::vec(proptest::sample::select(table), 1..7);
        proptest!(seeded(500), |(chosen in chosen, taken in 0..64u64, keep in 0..64u64)| {
            let (general, events) = (all & (!taken | keep), chosen.iter().map(|(config, _)| event(*config)).collect::<Vec<_>>());
            let slots = assign(&catalog.hardware.cores[0].1, &free(general), &events.iter().collect::<Vec<_>>());
            prop_assert_eq!(slots.is_some(), fits(&chosen.iter().map(|(_, allowed)| *allowed).collect::<Vec<_>>(), general));
            let mut used = HashSet::new();
            for (slot, (_, allowed)) in slots.iter().flatten().zip(&chosen) {
                prop_assert!(matches!(slot.counter, Counter::General(n) if (allowed & general) >> n & 1 == 1 && used.insert(n)));
            }
        });
    }
}

#[test]
fn zens_flops_take_an_even_counter_and_the_next() {
    let catalog = Catalog::for_family("zen2").unwrap();
    let (flops, cycles) = (event(0xff03), event(0x76));
    let counters = |general, events: &[&Event]| {
        Some(
            assign(&catalog.hardware.cores[0].1, &free(general), events)?
                .iter()
                .map(|slot| slot.counter)
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(
        counters(0b001110, &[&cycles, &flops]),
        Some(vec![Counter::General(1), Counter::General(2)])
    );
    assert_eq!(counters(0b010110, &[&flops]), None);
    assert_eq!(counters(0b001111, &[&flops, &flops, &cycles]), None);
}

#[test]
fn fixed_counters_and_shared_events_save_groups() {
    let mut run = Run::demo("haswell", Some(2), Scene::Story);
    let plan = run
        .source
        .start(&select(
            "ipc branch_mpki branch_accuracy l3_hitrate l3_mpki",
            "ref-cycles cpu-cycles",
        ))
        .unwrap();
    assert_eq!(
        plan.groups
            .iter()
            .map(|group| group.members.len())
            .collect::<Vec<_>>(),
        [7]
    );
}

#[test]
fn each_metric_keeps_to_one_group_when_groups_take_turns() {
    let mut run = Run::demo("haswell", Some(2), Scene::Story);
    let plan = run
        .source
        .start(&select(
            "branch_accuracy l2_hitrate l3_hitrate dtlb_walks_pki backend_bound taken_share",
            "",
        ))
        .unwrap();
    assert!(plan.groups.len() > 2);
    for column in plan
        .columns
        .iter()
        .filter(|column| column.kind == Kind::Metric && column.name != "backend_bound")
    {
        let groups: HashSet<_> = column
            .bindings
            .iter()
            .flatten()
            .flat_map(|binding| &binding.inputs)
            .map(|input| input.group)
            .collect();
        assert_eq!(groups.len(), 1, "{}", column.name);
    }
}

#[test]
fn braces_that_cannot_fit_are_an_error() {
    let mut run = Run::demo("haswell", Some(2), Scene::Story);
    assert!(
        run.source
            .start(&select("", "{r101,r102,r103,r104,r105}"))
            .unwrap_err()
            .to_string()
            .contains("braces")
    );
    assert_eq!(
        run.source
            .start(&select("", "r101,r102,r103,r104,r105"))
            .unwrap()
            .groups
            .len(),
        2
    );
}

#[test]
fn the_definition_and_not_the_name_says_which_way_is_better() {
    use pmctop_core::catalog::Catalog;
    use pmctop_core::source::Clock;
    use pmctop_core::source::demo::{Scene, Simulation};

    let catalog = Catalog::for_family("sandybridge-ep").unwrap();
    let machine = Simulation::new(&catalog, None, Scene::Story, Clock::stepped())
        .unwrap()
        .machine;
    let metrics =
        pmctop_core::plan::MachineCatalog::new(&catalog, &machine, None).offered_metrics();
    let is_better = |name| {
        metrics
            .iter()
            .find(|metric| metric.name == name)
            .unwrap()
            .higher_is_better
    };
    assert_eq!(
        ["ipc", "l2_hitrate", "instructions_per_joule"].map(is_better),
        [true; 3]
    );
    assert_eq!(
        ["branch_mpki", "frequency_changing"].map(is_better),
        [false; 2]
    );
}
