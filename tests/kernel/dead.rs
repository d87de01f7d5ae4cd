//! A unit that Linux offers but that never moves, and the registers beside a perf that comes and goes.

use crate::common::{Rig, assert_close, number, objects, rows, stderr};

fn run(rig: &Rig, script: &str) -> impl Fn(&str) -> Vec<serde_json::Value> {
    let output = rig.script(script).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    |name| objects(&std::fs::read_to_string(rig.path(name)).unwrap())
}

#[test]
#[ignore = "boots a real kernel on the virtual PMU"]
fn kernel_a_dead_memory_controller_is_absent_beside_true_values() {
    let rig = Rig::new("--kernel 6.12 --cpu raptorlake --cores 1 --ecores 2");
    let read = run(
        &rig,
        "$PMCTOP stat -M dram_bandwidth,l3_miss_bandwidth,package_power -n 2 -I 300 --format json -o stat
         $PMCTOP info --format json -o info",
    );
    let sum = |unit, config| -> f64 { rig.rates(unit, config).iter().map(|(_, rate)| rate).sum() };
    let misses = sum("cpu", "0x412e");
    let watts = sum("power", "energy-pkg");
    let frames = read("stat");
    assert_eq!(frames.len(), 2);
    for frame in frames {
        let total = &frame["rows"][0];
        let reason = total["missing"]["dram_bandwidth"].to_string();
        assert!(reason.contains("stand still"), "{frame}");
        assert_close(
            number(&total["metrics"]["l3_miss_bandwidth"]),
            64.0 * misses,
            0.05,
            "L3 misses",
        );
        assert_close(
            number(&total["metrics"]["package_power"]),
            watts,
            0.05,
            "power",
        );
    }
    let listed = read("info")[0]["dead_events"].to_string();
    assert!(
        listed.contains("dram_read_bytes") && !listed.contains("package_energy"),
        "{listed}"
    );
}

#[test]
#[ignore = "boots a real kernel on the virtual PMU"]
fn kernel_the_registers_count_in_full_again_once_perf_has_left() {
    let rig = Rig::new("--kernel 6.12 --cpu zen4 --cores 2 --smt 1");
    let read = run(
        &rig,
        "$PMCTOP stat --source msr -e instructions,cycles,branches,r00c3 -I 300 --format json > stat & pid=$!
         frames() { until [ $(wc -l < stat) -ge $1 ]; do sleep 0.1; done; }
         frames 1
         perf stat -a -e r00c1,r00c4,r00c8,r00c9 -o /dev/null sleep 1
         left=$(wc -l < stat); echo $left > left
         frames $((left + 4)); kill $pid; wait $pid",
    );
    let frames = read("stat");
    let left = number(&read("left")[0]) as usize;
    let rates = rig.rates("cpu", "0xc2");
    let is_full = |row: &&serde_json::Value| row["coverage"] == 1.0 && row["missing"].is_null();
    assert!(
        frames[..left]
            .iter()
            .any(|frame| !rows(frame, "cpu").iter().all(is_full)),
        "perf took nothing"
    );
    for frame in &frames[left + 2..left + 4] {
        for (row, (_, rate)) in rows(frame, "cpu").iter().zip(&rates) {
            assert!(is_full(row), "{frame}");
            assert_close(
                number(&row["counts"]["branches"]),
                rate * number(&frame["seconds"]),
                0.05,
                "branches",
            );
        }
    }
}
