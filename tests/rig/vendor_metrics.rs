//! Vendors' metrics against their own formulas over the true rates, and against perf.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::common::{Rig, assert_close, number, rows, shared, stderr, stdout};

/// Each metric's value, and how far the error of its counts may move it.
type Expected = BTreeMap<String, (f64, f64)>;

fn tables(folder: &str) -> PathBuf {
    shared().join("vendor-events").join(folder)
}

/// A frame of these metrics, with a folder of the vendors' tables loaded.
///
/// Its interval is long, so that a stall of the host at either end is a small part of it.
fn frame(rig: &Rig, folder: &str, metrics: &str) -> Value {
    let tables = tables(folder);
    let arguments = format!(
        "-n 1 -I 5000 --by socket --load '{}' -M {metrics}",
        tables.display()
    );
    rig.stat(&arguments).remove(0)
}

/// Intel's values for a machine of one core with two threads.
fn intels_values(shape: &str, unit: &str, events: &str, metrics: &str) -> Expected {
    let output = Command::new("python3")
        .args(["-c", include_str!("intel_formulas.py")])
        .args([tables("intel").join(events), tables("intel").join(metrics)])
        .args([unit, "2", "2"])
        .arg(shared().join("vpmu/vpmu"))
        .args(shape.split_whitespace())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Holds the total, or on a hybrid the P-cores' row, to within 2% or a tenth of a point.
///
/// A few formulas are a small difference of large terms, which magnifies the error of their counts. They get that much.
fn assert_agrees(frame: &Value, expected: &Expected) {
    let types = rows(frame, "type");
    let row = types.first().copied().unwrap_or(rows(frame, "machine")[0]);
    let mut wrong = Vec::new();
    for (name, &(expected, error)) in expected {
        let found = row["metrics"][name].as_f64();
        let allowed = (0.02 * expected.abs()).max(0.001).max(error);
        if !found.is_some_and(|found| (found - expected).abs() <= allowed) {
            wrong.push(format!("{name}: {found:?}, not {expected}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn names(values: &Expected) -> String {
    values.keys().cloned().collect::<Vec<_>>().join(",")
}

#[test]
#[ignore = "needs the virtual PMU and the vendors' tables"]
fn rig_intels_metrics_follow_intels_formulas() {
    for (shape, events, metrics) in [
        (
            "--cpu skylake --cores 1",
            "SKL/events/skylake_core.json",
            "SKL/metrics/skylake_metrics.json",
        ),
        (
            "--cpu sapphirerapids --sockets 1 --cores 1",
            "SPR/events/sapphirerapids_core.json",
            "SPR/metrics/sapphirerapids_metrics.json",
        ),
    ] {
        let expected = intels_values(shape, "cpu", events, metrics);
        assert!(expected.len() > 180, "{shape}: {}", expected.len());
        assert_agrees(
            &frame(&Rig::new(shape), "intel", &names(&expected)),
            &expected,
        );
    }
}

#[test]
#[ignore = "needs the virtual PMU and the vendors' tables"]
fn rig_both_dialects_give_a_hybrid_the_same_values() {
    let shape = "--cpu alderlake --cores 1 --ecores 4";
    let mut expected = intels_values(
        shape,
        "cpu_core",
        "ADL/events/alderlake_goldencove_core.json",
        "ADL/metrics/alderlake_metrics_goldencove_core.json",
    );
    assert!(expected.len() > 180, "{}", expected.len());
    let rig = Rig::new(shape);
    assert_agrees(&frame(&rig, "intel", &names(&expected)), &expected);
    // perf's file has other events in these formulas, and the rig's rates for them are unrelated.
    for name in [
        "lock_latency",
        "split_loads",
        "info_frontend_dsb_coverage",
        "info_frontend_lsd_coverage",
    ] {
        expected.remove(&format!("tma_{name}")).unwrap();
    }
    // perf's file has this node under its later name.
    let dram_bound = expected.remove("tma_dram_bound").unwrap();
    expected.insert("tma_l3_miss_bound".to_owned(), dram_bound);
    assert_agrees(&frame(&rig, "linux/x86", &names(&expected)), &expected);
}

/// The kernel refuses a group that has two values for one filter register, and the planner then splits all groups.
#[test]
#[ignore = "needs the virtual PMU and the vendors' tables"]
fn rig_the_kernel_takes_every_group_of_the_whole_tree() {
    let levels = "TopdownL1,TopdownL2,TopdownL3,TopdownL4,TopdownL5,TopdownL6";
    let frame = frame(
        &Rig::new("--cpu sapphirerapids --sockets 1 --cores 1"),
        "intel",
        levels,
    );
    let coverage = number(&rows(&frame, "machine")[0]["coverage"]);
    assert!(coverage > 1.0 / 22.5, "{coverage}");
}

/// The rig's misses take 95 ns within a socket. Two sockets show a formula that adds up what it should average.
#[test]
#[ignore = "needs the virtual PMU and the vendors' tables"]
fn rig_uncore_formulas_hold_for_each_socket_and_for_both() {
    let rig = Rig::new("--cpu sapphirerapids --sockets 2 --cores 2");
    let clocks = rig.rates("uncore_cha", "0x1");
    let clock_of_one_box = |sockets: &[(u64, f64)]| {
        sockets.iter().map(|(_, rate)| rate).sum::<f64>() / (2 * sockets.len()) as f64
    };
    const LATENCY: &str = "llc_demand_data_read_miss_latency_for_local_requests";
    // Intel's own file, and the same metrics as Intel writes them for perf.
    for load in [
        "intel",
        "intel/SPR/metrics/perf/sapphirerapids_metrics_perf.json",
    ] {
        let events = tables("intel/SPR/events");
        let frame = frame(
            &rig,
            load,
            &format!("uncore_frequency,{LATENCY} --load '{}'", events.display()),
        );
        let sockets = rows(&frame, "socket");
        for (row, clocks) in [
            (rows(&frame, "machine")[0], &clocks[..]),
            (sockets[0], &clocks[..1]),
            (sockets[1], &clocks[1..]),
        ] {
            let metrics = &row["metrics"];
            assert_close(
                number(&metrics["uncore_frequency"]),
                clock_of_one_box(clocks),
                0.02,
                load,
            );
            assert_close(number(&metrics[LATENCY]), 95e-9, 0.02, load);
        }
    }
}

/// perf's formula gives 262,144 times the power, and a clock that grows with the number of CPUs.
#[test]
#[ignore = "needs the virtual PMU and the vendors' tables"]
fn rig_formulas_that_are_wrong_as_written_give_the_right_value() {
    let rig = Rig::new("--cpu alderlake --cores 2 --ecores 4");
    let total = |unit, event| {
        rig.rates(unit, event)
            .iter()
            .map(|(_, rate)| rate)
            .sum::<f64>()
    };
    let frame = frame(&rig, "linux/x86", "tma_info_system_core_frequency");
    let tsc = rig.rates("msr", "tsc")[0].1;
    let gigahertz = total("cpu_core", "cycles") / total("cpu_core", "ref-cycles") * tsc / 1e9;
    let found = &rows(&frame, "type")[0]["metrics"]["tma_info_system_core_frequency"];
    assert_close(number(found), gigahertz, 0.02, "the clock");
    let frame = self::frame(&rig, "linux/x86", "tma_info_system_power");
    let found = &rows(&frame, "machine")[0]["metrics"]["tma_info_system_power"];
    assert_close(
        number(found),
        total("power", "energy-pkg"),
        0.02,
        "the power",
    );
}

/// Only formulas that have not changed since Debian 12's perf can be compared with it.
///
/// perf 7.3 agrees on the whole tree of Skylake and of Zen 4. On Sapphire Rapids it has other events for
/// `lock_latency` and `split_loads`, and for `false_sharing` it does not apply its own formula's offcore value.
/// toplev has version 5.1 of the tree, with other latencies than Intel's files of 5.2, and caps some nodes at 100%.
#[test]
#[ignore = "needs the virtual PMU, perf and the vendors' tables"]
fn rig_vendors_metrics_agree_with_perf() {
    for (shape, folder, metrics) in [
        (
            "--cpu skylake --cores 1 --smt 1",
            "intel",
            ["tma_backend_bound", "tma_fetch_latency"],
        ),
        (
            "--cpu zen2 --cores 1 --smt 1",
            "amd",
            ["branch_misprediction_ratio", "ic_fetch_miss_ratio"],
        ),
    ] {
        let rig = Rig::new(shape);
        let ours = frame(&rig, folder, &metrics.join(","));
        for metric in metrics {
            let output = rig
                .script(&format!(
                    "perf stat -a -x';' --log-fd 1 -M {metric} sleep 0.5"
                ))
                .output();
            let text = stdout(&output.unwrap());
            let line = text
                .lines()
                .find(|line| line.ends_with(metric))
                .expect(&text);
            let percent: f64 = line.rsplit(';').nth(1).unwrap().parse().expect(line);
            let found = number(&rows(&ours, "machine")[0]["metrics"][metric]);
            // perf prints a tenth of a point at best.
            assert!(
                (100.0 * found - percent).abs() <= 0.02 * percent + 0.05,
                "{found}, but {line}"
            );
        }
    }
}
