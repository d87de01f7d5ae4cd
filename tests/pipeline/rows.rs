//! Rows have an identity and a parent, on any topology.

use std::collections::HashSet;
use std::sync::Arc;

use pmctop_core::derive::{Deriver, Frame, Grouping, Layout, Level, RowId};
use pmctop_core::machine::{Cpu, CpuId};
use pmctop_core::output::prometheus::Exporter;
use pmctop_core::plan::Plan;
use pmctop_core::sample::Sample;
use pmctop_core::source::demo::Scene;

use crate::{Run, select, value};

/// Two samples of 16 simulated CPUs.
fn samples() -> Vec<Sample> {
    Run::demo("zen2", Some(16), Scene::Story).samples(&select("ipc", "cycles"), 1)
}

/// The frame of those samples, had the system described its CPUs otherwise.
fn frame_with(samples: &[Sample], describe: impl FnMut(&mut Cpu)) -> Frame {
    let mut plan = Plan::clone(&samples[0].plan);
    let machine = Arc::make_mut(&mut plan.machine);
    machine.cpus.iter_mut().for_each(describe);
    let plan = Arc::new(plan);
    let [earlier, later] = [0, 1].map(|index| Sample {
        plan: plan.clone(),
        ..samples[index].clone()
    });
    let mut deriver = Deriver::new(Grouping::Everywhere);
    deriver.derive(&earlier, &later).unwrap().clone()
}

fn labels(layout: &Layout, rows: impl Iterator<Item = usize>) -> Vec<&str> {
    rows.map(|row| &*layout.rows[row].label).collect()
}

#[test]
fn cpus_with_no_l3_have_a_row_that_says_so() {
    let frame = frame_with(&samples(), |cpu| {
        cpu.l3 = if cpu.id.0 < 12 { Some(0) } else { None };
    });
    let layout = &frame.layout;
    assert_eq!(labels(layout, layout.rows_at(Level::L3)), ["L3 0", "no L3"]);
    let cpu = layout.find(&RowId::Cpu(CpuId(13))).unwrap();
    assert_eq!(
        labels(layout, layout.holders(cpu)),
        ["core 6", "no L3", "node 0", "socket 0", "total"]
    );
}

#[test]
fn an_l3_that_spans_sockets_has_a_row_in_each() {
    let frame = frame_with(&samples(), |cpu| {
        cpu.socket = cpu.id.0 / 8;
        cpu.l3 = Some(0);
    });
    let layout = &frame.layout;
    assert_eq!(
        labels(layout, layout.rows_at(Level::L3)),
        ["S0 L3 0", "S1 L3 0"]
    );
}

#[test]
fn every_row_and_series_is_unique_on_odd_topologies() {
    let samples = samples();
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let choices = random.u32(1..4);
        let frame = frame_with(&samples, |cpu| {
            cpu.socket = random.u32(..choices);
            cpu.die = random.u32(..2);
            cpu.node = random.u32(..3);
            cpu.l3 = random.u32(..3).checked_sub(1);
            cpu.core = random.u32(..4 * choices);
        });
        check_names(&frame, seed);
        check_series(&frame, seed);
        check_tree(&frame, seed);
    }
}

fn check_names(frame: &Frame, seed: u64) {
    let mut identities = HashSet::new();
    let mut labels = HashSet::new();
    for (index, row) in frame.layout.rows.iter().enumerate() {
        assert_eq!(frame.layout.find(&row.id), Some(index), "seed {seed}");
        let identity = (row.level, row.number, &row.name, row.socket);
        assert!(identities.insert(identity), "seed {seed}: {row:?}");
        assert!(labels.insert(&row.label), "seed {seed}: {row:?}");
    }
}

fn check_series(frame: &Frame, seed: u64) {
    let mut exporter = Exporter::new(Some(Level::Core));
    exporter.add(frame);
    let mut page = Vec::new();
    exporter.write(&mut page);
    let page = String::from_utf8(page).unwrap();
    assert!(page.contains(r#"scope="core""#));
    let mut series = HashSet::new();
    for line in page.lines().filter(|line| !line.starts_with('#')) {
        let (name, _value) = line.rsplit_once(' ').unwrap();
        assert!(series.insert(name), "seed {seed}: {name}");
    }
}

/// Each level has every count once, and each row lies within its parent.
fn check_tree(frame: &Frame, seed: u64) {
    let layout = &frame.layout;
    let total = value(frame, Layout::TOTAL, "cycles");
    for level in [Level::Cpu, Level::Core, Level::Node, Level::Socket] {
        let sum: f64 = layout
            .rows_at(level)
            .map(|row| value(frame, row, "cycles"))
            .sum();
        assert!((sum / total - 1.0).abs() < 1e-9, "seed {seed}: {level:?}");
    }
    assert_eq!(layout.parent(Layout::TOTAL), None);
    for row in 1..layout.rows.len() {
        let parent = layout.parent(row).unwrap();
        assert!(layout.children(parent).contains(&row), "seed {seed}");
        let outer = &layout.rows[parent].cpus;
        let is_inside = layout.rows[row].cpus.iter().all(|cpu| outer.contains(cpu));
        assert!(is_inside, "seed {seed}: {:?}", layout.rows[row]);
    }
}
