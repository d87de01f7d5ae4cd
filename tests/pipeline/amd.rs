//! What is particular to AMD: memory controllers that CPUID announces, paired counters, shared counts.

use std::sync::Arc;
use std::time::Duration;

use crate::common::{Rig, assert_close, number, rows, stderr};
use pmctop_core::catalog::Catalog;
use pmctop_core::derive::{Deriver, Grouping};
use pmctop_core::plan::{Request, Selection};
use pmctop_core::sample::Sample;
use pmctop_core::source::demo::{Activity, Scene, Simulation};
use pmctop_core::source::{Choice, Clock, Host, Live, Source};

/// The simulated memory clock fills 48 bits in 33 hours.
#[test]
fn memory_controller_counters_are_zeroed_before_they_fill() {
    let (catalog, clock) = (
        Arc::new(Catalog::for_family("zen5/server").unwrap()),
        Clock::stepped(),
    );
    let scene = Scene::Steady(Activity {
        load: 0.5,
        memory: 0.5,
        branchy: 0.1,
        frontend: 0.1,
        fp: 0.0,
    });
    let host = Arc::new(Host::simulated(
        Simulation::new(&catalog, Some(2), scene, clock.clone()).unwrap(),
    ));
    let mut source = Live::new(host.clone(), catalog, Choice::Auto);
    let plan = source
        .start(&Request {
            selection: Selection::view("dram-channels"),
            ..Request::default()
        })
        .unwrap();
    let (mut earlier, mut later) = (Sample::new(plan.clone()), Sample::new(plan));
    source.sample(&mut earlier).unwrap();
    for _ in 0..40 * 15 {
        clock.advance(Duration::from_secs(4 * 60));
        source.upkeep();
    }
    source.sample(&mut later).unwrap();

    let (journal, cpu) = (host.journal().unwrap(), host.machine.cpus[0].id);
    // Four boxes of four counters, each counter after its select.
    let counts: Vec<_> = (0..16)
        .map(|n| journal.read(cpu, 0xc001_0801 + 2 * n).unwrap())
        .collect();
    assert!(
        counts.iter().all(|count| (1..1 << 48).contains(count)),
        "{counts:x?}"
    );
    let mut deriver = Deriver::new(Grouping::Everywhere);
    let frame = deriver.derive(&earlier, &later).unwrap();
    let memory_clock = frame.cell(0, "memory_clock").unwrap().value.unwrap();
    assert_close(memory_clock, 2.4e9, 1e-3, "the clock, across the zeroing");
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_misses_in_flight_are_counted_only_with_their_partner() {
    let rig = Rig::new("--cpu zen3 --cores 2");
    let perf = rig
        .script("$PMCTOP stat -n 1 -I 100 -e ls_alloc_mab_count --source perf")
        .output()
        .unwrap();
    assert!(
        !perf.status.success() && stderr(&perf).contains("--source msr"),
        "{}",
        stderr(&perf)
    );

    let script = "exec 3< <(exec $PMCTOP stat -I 100 -e ls_alloc_mab_count --source msr); read <&3
        rdmsr -0 0xc0010200; rdmsr -0 0xc0010202; kill $!; cat <&3 >/dev/null";
    let msr = rig.script(script).output().unwrap();
    assert_eq!(
        crate::common::stdout(&msr),
        "000000000043005f\n0000000f004000ff\n",
        "{}",
        stderr(&msr)
    );
    rig.assert_tidy();
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_dram_traffic_is_counted_once() {
    for (cpu, unit, configs) in [
        ("k10", "cpu", &["0x3fe0"][..]),
        ("piledriver", "amd_nb", &["0x3fe0"]),
        ("zen2", "amd_df", &["0x3807", "0x3847"]),
    ] {
        let rig = Rig::new(&format!("--cpu {cpu}"));
        let lines: f64 = configs
            .iter()
            .map(|config| rig.rates(unit, config)[0].1)
            .sum();
        for source in ["perf", "msr"] {
            let frames = rig.stat(&format!("-n 1 -M dram_bandwidth --source {source}"));
            let found = number(&rows(&frames[0], "machine")[0]["metrics"]["dram_bandwidth"]);
            assert_close(
                found,
                64.0 * lines,
                0.02,
                &format!("{cpu} through {source}"),
            );
            rig.assert_tidy();
        }
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_zen4_top_down_follows_amds_formulas() {
    let rig = Rig::new("--cpu zen4 --cores 2");
    let rate = |config| rig.rates("cpu", config)[0].1;
    let [slots, retired, backend] = [6.0 * rate("0x76"), rate("0xc1"), rate("0x100001ea0")];
    let expected = [
        ("frontend_bound", rate("0x1000001a0")),
        ("bad_speculation", rate("0x7aa") - retired),
        ("backend_bound", backend),
        ("retiring", retired),
        ("smt_contention", rate("0x1000060a0")),
        ("fetch_latency", 6.0 * rate("0x1060001a0")),
        ("memory_bound", backend * rate("0xa2d6") / rate("0x2d6")),
        ("heavy_operations", rate("0x1000000c2")),
    ];
    let names = expected.map(|(name, _)| name).join(",");
    for source in ["perf", "msr"] {
        let frames = rig.stat(&format!("-n 1 -I 2s -C 0 -M {names} --source {source}"));
        for (name, share) in expected {
            let found = number(&rows(&frames[0], "cpu")[0]["metrics"][name]);
            assert!(
                (found - share / slots).abs() < 0.01,
                "{name} through {source}: {found}"
            );
        }
    }
}
