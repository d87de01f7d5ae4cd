//! Sum counts, then divide: on random machines, and on hybrids.

use pmctop_catalog::family::Vendor;
use pmctop_core::derive::{Deriver, Grouping, Level};
use pmctop_core::plan::{Request, Target};
use pmctop_core::sample::Missing;
use pmctop_core::source::demo::Scene;
use proptest::prelude::*;

use crate::common::{assert_close, seeded};
use crate::fake::{Place, Tree};
use crate::{Run, rows_at, select, value, view};

/// Up to 24 CPUs with sparse ids, in uneven cores, L3s and sockets.
fn machines() -> impl Strategy<Value = Vec<Place>> {
    let cpus = proptest::collection::btree_map(0..200u32, (0..3u32, 0..2u32, 0..3u32), 1..24);
    let place = |(id, (socket, l3, core))| Place {
        id,
        socket,
        node: 2 * socket + l3,
        l3: 2 * socket + l3,
        core: 3 * l3 + core,
    };
    cpus.prop_map(move |cpus| cpus.into_iter().map(place).collect())
}

/// Uneven, so that a mean of ratios would show.
fn rate(_unit: u32, config: u64, cpu: u32) -> u64 {
    1000 * (1 + (config * 7 + u64::from(cpu) * (config + 3)) % 97)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn parts_sum_to_totals_at_every_level(cpus in machines()) {
        let tree = Tree::new(&cpus);
        tree.unit("cpu", 4, &[]);
        let mut run = tree.run((Vendor::Amd, 0x17, 0x71), rate);
        let samples = run.samples(&select("ipc", ""), 3);
        let mut deriver = Deriver::new(Grouping::Everywhere);
        let frame = deriver.derive(&samples[0], &samples[3]).unwrap().clone();
        for level in [Level::Cpu, Level::Core, Level::L3, Level::Node, Level::Socket, Level::Machine] {
            let mut seen = Vec::new();
            for row in rows_at(&frame, level) {
                let members = &frame.layout.rows[row].cpus;
                let sum = |config| 6.0 * members.iter().map(|cpu| rate(4, config, cpu.0) as f64).sum::<f64>();
                assert_close(value(&frame, row, "cycles"), sum(0x76), 1e-9, "cycles");
                assert_close(value(&frame, row, "ipc"), sum(0xc0) / sum(0x76), 1e-9, "IPC");
                seen.extend(members.iter().map(|cpu| cpu.0));
            }
            seen.sort_unstable();
            prop_assert_eq!(seen, cpus.iter().map(|cpu| cpu.id).collect::<Vec<_>>());
        }
    }
}

#[test]
fn skipping_samples_loses_no_count() {
    let samples = Run::demo("zen2", None, Scene::Story)
        .samples(&select("ipc l3_hitrate package_power", ""), 6);
    let mut deriver = Deriver::new(Grouping::By(Level::Machine));
    for count in ["instructions", "l3_misses", "package_energy"] {
        let steps: f64 = samples
            .windows(2)
            .map(|pair| value(deriver.derive(&pair[0], &pair[1]).unwrap(), 0, count))
            .sum();
        assert_close(
            value(deriver.derive(&samples[0], &samples[6]).unwrap(), 0, count),
            steps,
            1e-12,
            count,
        );
    }
}

#[test]
fn no_difference_crosses_a_plan() {
    let mut run = Run::demo("zen2", Some(2), Scene::Story);
    let (before, after) = (
        run.samples(&view("branches"), 0),
        run.samples(&view("branches"), 1),
    );
    assert!(
        Deriver::new(Grouping::Everywhere)
            .derive(&before[0], &after[1])
            .is_none()
    );
}

#[test]
fn a_hybrid_has_type_rows_for_what_differs_by_type() {
    let frame = Run::demo("alderlake", None, Scene::Story)
        .frame(&view("topdown"), Grouping::By(Level::Socket));
    let types = rows_at(&frame, Level::Type);
    assert_eq!(
        frame.cell(0, "retiring").unwrap().value,
        Err(Missing::MixedTypes)
    );
    assert_eq!(
        types
            .iter()
            .map(|&row| frame.layout.rows[row].name.as_deref().unwrap())
            .collect::<Vec<_>>(),
        ["p", "e"]
    );
    for row in types {
        let classes = [
            "frontend_bound",
            "bad_speculation",
            "backend_bound",
            "retiring",
        ]
        .map(|class| value(&frame, row, class));
        assert_close(classes.iter().sum(), 1.0, 0.02, "the classes");
    }
    assert_close(
        value(&frame, 0, "ipc"),
        value(&frame, 0, "instructions") / value(&frame, 0, "cycles"),
        0.02,
        "IPC",
    );
}

#[test]
fn a_metric_over_a_shared_counter_needs_all_of_its_cpus() {
    let request = Request {
        target: Target::Cpus("0-8".parse().unwrap()),
        ..select("l3_mpki l3_hitrate", "")
    };
    let frame = Run::demo("zen2", None, Scene::Story).frame(&request, Grouping::By(Level::Cpu));
    let [whole, part] = rows_at(&frame, Level::L3)[..] else {
        panic!("the CPUs are in two L3s")
    };
    assert!(
        frame.cell(whole, "l3_mpki").unwrap().is_plain()
            && frame.cell(part, "l3_hitrate").unwrap().is_plain()
    );
    assert_eq!(
        [0, part].map(|row| frame.cell(row, "l3_mpki").unwrap().value),
        [Err(Missing::PartOfDomain); 2]
    );
}
