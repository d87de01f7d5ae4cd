//! Where a host cannot count a definition, its fallbacks give the same quantity.

use std::sync::Arc;

use pmctop_catalog::family::Vendor;
use pmctop_catalog::unit::{ANY_THREAD, Pmu};
use pmctop_core::catalog::built_in;
use pmctop_core::plan::{
    BackendId, CORE, Column, CounterPool, Event, MachineCatalog, Offer, Request, Selection, plan,
};
use pmctop_drivers::Obstacle;

use crate::common::{Rig, assert_close, number, rows, stderr};
use crate::{definitions_of, with_file};

const LEVEL_1: [&str; 4] = [
    "frontend_bound",
    "bad_speculation",
    "backend_bound",
    "retiring",
];

/// A metric's column on a host that refuses some events.
fn column_on(
    definitions: &MachineCatalog,
    metric: &str,
    is_refused: impl Fn(&Event) -> bool,
) -> pmctop_core::Result<Column> {
    let machine = definitions.machine;
    let pool = Arc::new(CounterPool::new(
        BackendId::Perf,
        Pmu::default(),
        machine,
        None,
        Vec::new(),
    ));
    let mut offer = |event: &Event| {
        if is_refused(event) {
            return Err(Obstacle::without_fix(format!("the host refuses {event}")));
        }
        Ok(Offer {
            pool: pool.clone(),
            scale: 1.0,
        })
    };
    let request = Request {
        selection: Selection {
            metrics: vec![metric.to_owned()],
            ..Selection::default()
        },
        ..Request::default()
    };
    let (mut plan, _) = plan(definitions, &request, "test", &mut offer)?;
    Ok(plan.columns.remove(0))
}

fn inputs(column: &Column) -> &[String] {
    &column.bindings[0].as_ref().unwrap().program.inputs
}

/// What KVM's guests lack: APERF and MPERF, the slots counter and its register, and `any`.
fn guest_lacks(event: &Event) -> bool {
    match (&event.named, event.config) {
        (Some(name), _) => name != "tsc",
        (None, Some([config, ..])) if event.unit == CORE => {
            config & ANY_THREAD != 0 || config == 0x400 || config & !0x700 == 0x8000
        }
        _ => true,
    }
}

#[test]
fn a_guest_has_level_1_and_a_clock_wherever_its_host_does() {
    let mut checked = 0;
    let mut all = built_in().all_hardware();
    // `guest_lacks` describes x86.
    all.retain(|hardware| hardware.models.vendor != Vendor::Arm);
    for hardware in all {
        definitions_of(&hardware.full_name(), &[], |definitions| {
            let ref_cycles = definitions.resolvers[0].resolve_name("ref_cycles");
            let has_ref_cycles =
                ref_cycles.is_ok_and(|event| event.unit == CORE && event.named.is_none());
            for metric in LEVEL_1
                .into_iter()
                .chain(has_ref_cycles.then_some("frequency"))
            {
                if column_on(&definitions, metric, |_| false).is_ok() {
                    let column = column_on(&definitions, metric, guest_lacks)
                        .unwrap_or_else(|error| panic!("{}: {error}", hardware.name));
                    assert!(
                        column.bindings.iter().all(Option::is_some),
                        "{}",
                        hardware.name
                    );
                    checked += 1;
                }
            }
        });
    }
    assert!(checked > 150, "{checked}");
}

#[test]
fn each_name_takes_its_first_definition_that_can_be_counted() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.yaml");
    let yaml = "
events: {a: r01, b: r02, c: r03, d: r04}
terms: {part: 2 * a}
metrics:
  mine: part / cycles
  frequency: aperf / seconds
fallbacks:
  part: [part + 1, b + c, d]
  c: [3 * d]
";
    std::fs::write(&path, yaml).unwrap();
    definitions_of("zen4", &[path], |definitions| {
        let without = |refused: &[u64]| {
            column_on(&definitions, "mine", |event| {
                refused.contains(&event.config.unwrap()[0])
            })
        };
        assert_eq!(inputs(&without(&[]).unwrap()), ["a", "cycles"]);
        assert_eq!(inputs(&without(&[1]).unwrap()), ["b", "c", "cycles"]);
        assert_eq!(inputs(&without(&[1, 3]).unwrap()), ["b", "d", "cycles"]);
        assert_eq!(inputs(&without(&[1, 2]).unwrap()), ["d", "cycles"]);
        let reason = without(&[1, 2, 4]).unwrap_err().to_string();
        assert!(reason.contains("refuses cpu/config=0x1/"), "{reason}");
        // The user's `frequency` is another quantity than the built-in one's fallback gives.
        assert!(column_on(&definitions, "frequency", guest_lacks).is_err());
    });
}

#[test]
fn a_mistake_in_a_fallback_is_found() {
    for (yaml, hint) in [
        (
            "fallbacks: {frequncy: [cycles]}",
            "did you mean `frequency`",
        ),
        ("fallbacks: {frequency: [cycels]}", "did you mean `cycles`"),
    ] {
        let message = stderr(&with_file("mine.yaml", yaml, "check {}"));
        assert!(message.contains(hint), "{message}");
    }
}

/// One metric of the first row of a scope.
fn measured(frame: &serde_json::Value, scope: &str, metric: &str) -> f64 {
    number(&rows(frame, scope)[0]["metrics"][metric])
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_guests_get_the_true_top_down_and_clock() {
    // Skylake's thread has its core to itself, so that all four slots of each cycle are its own.
    let crystal = Rig::new("--cpu skylake --sockets 1 --cores 1").rates("cpu", "0x13c")[0].1;
    let alone = &*format!("--rate cpu:0x23c={crystal}");
    for (cpu, host) in [
        ("sapphirerapids", ""),
        ("sapphirerapids", "--host unlisted"),
        ("icelake-sp", ""),
        ("skylake --cpuid 6:0x55", alone),
        ("zen4", ""),
    ] {
        let metal = Rig::new(&format!("--cpu {cpu} --sockets 1 --cores 1"));
        let guest = Rig::new(&format!(
            "--cpu {cpu} --sockets 1 --cores 1 --host guest {host}"
        ));
        let frame = &guest.stat("-I 300 -n 1")[0];
        let rate = |unit, event| metal.rates(unit, event)[0].1;
        let clock = rate("msr", "aperf") / rate("msr", "mperf") * rate("msr", "tsc");
        assert_close(measured(frame, "cpu", "frequency"), clock, 0.01, cpu);
        let shares = match cpu {
            "zen4" => continue,
            "skylake --cpuid 6:0x55" => {
                let slots = 4.0 * rate("cpu", "0x3c");
                [rate("cpu", "0x19c") / slots, rate("cpu", "0x2c2") / slots]
            }
            _ => {
                let dropped = rate(
                    "cpu",
                    if cpu == "icelake-sp" {
                        "0x100d"
                    } else {
                        "0x10ad"
                    },
                );
                let frontend = rate("cpu", "topdown-fe-bound") - dropped;
                [frontend, rate("cpu", "topdown-retiring")].map(|part| part / rate("cpu", "slots"))
            }
        };
        for (metric, share) in ["frontend_bound", "retiring"].into_iter().zip(shares) {
            assert_close(measured(frame, "cpu", metric), share, 0.02, cpu);
        }
        let sum = LEVEL_1
            .map(|metric| measured(frame, "cpu", metric))
            .iter()
            .sum();
        assert_close(sum, 1.0, 0.02, cpu);
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_zen_gets_the_dram_traffic_of_its_memory_controllers() {
    for (cpu, host, controllers) in [
        ("zen4", "", 2),
        ("zen4 --cpuid 0x19:0x74", "", 2),
        ("zen5 --cpuid 0x1a:0x24", "", 2),
        ("zen4-epyc", "--host no-umc", 4),
    ] {
        let metal = Rig::new(&format!("--cpu {cpu} --sockets 1 --cores 1"));
        let rig = Rig::new(&format!("--cpu {cpu} --sockets 1 --cores 1 {host}"));
        let frame = &rig.stat("-M dram_read_bandwidth,dram_write_bandwidth -I 300 -n 1")[0];
        for (metric, config) in [
            ("dram_read_bandwidth", "0x10a"),
            ("dram_write_bandwidth", "0x20a"),
        ] {
            let lines: f64 = (0..controllers)
                .map(|number| metal.rates(&format!("amd_umc_{number}"), config)[0].1)
                .sum();
            assert_close(measured(frame, "machine", metric), 64.0 * lines, 0.03, cpu);
        }
    }
}
