//! Metrics against perf's and likwid's, on the same virtual machine.

use std::collections::HashMap;

use crate::common::{Rig, assert_close, number, rows, stderr, stdout};
use crate::{CPUS, SOURCES};

/// The counts of `perf stat -a`, by the event's name.
fn perf(rig: &Rig, events: &str) -> HashMap<String, f64> {
    let output = rig
        .script(&format!(
            "perf stat -a -x';' --log-fd 1 -e {events} sleep 1"
        ))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    let count = |line: &str| {
        line.split(';')
            .nth(2)
            .map(str::to_owned)
            .zip(line.split(';').next()?.parse().ok())
    };
    stdout(&output).lines().filter_map(count).collect()
}

#[test]
#[ignore = "needs the virtual PMU and perf"]
fn rig_ipc_branches_and_l3_agree_with_perf() {
    let l3_events = [
        ("l3_accesses", "l3_misses"),
        (
            "amd_nb/event=0x4e0,umask=0xf7/",
            "amd_nb/event=0x4e1,umask=0xf7/",
        ),
        ("longest_lat_cache.reference", "longest_lat_cache.miss"),
        ("longest_lat_cache.reference", "longest_lat_cache.miss"),
    ];
    for (cpu, (accesses, misses)) in CPUS.into_iter().zip(l3_events) {
        let rig = Rig::new(&format!("--cpu {cpu}"));
        let theirs = perf(
            &rig,
            &format!("cycles,instructions,branches,branch-misses,{accesses},{misses}"),
        );
        let expected = [
            ("ipc", theirs["instructions"] / theirs["cycles"]),
            (
                "branch_accuracy",
                1.0 - theirs["branch-misses"] / theirs["branches"],
            ),
            (
                "branch_mpki",
                1000.0 * theirs["branch-misses"] / theirs["instructions"],
            ),
            ("l3_hitrate", 1.0 - theirs[misses] / theirs[accesses]),
        ];
        for source in SOURCES {
            let frame = &rig.stat(&format!(
                "--source {source} -n 1 -M ipc,branch_accuracy,branch_mpki,l3_hitrate"
            ))[0];
            for (metric, theirs) in expected {
                assert_close(
                    number(&rows(frame, "machine")[0]["metrics"][metric]),
                    theirs,
                    0.02,
                    &format!("{metric} on {cpu} from {source}"),
                );
            }
        }
    }
}

#[test]
#[ignore = "needs the virtual PMU and likwid"]
fn rig_cpi_and_mispredictions_agree_with_likwid() {
    for cpu in [
        "haswell --cores 2",
        "sandybridge --cores 2",
        "zen2 --cores 4",
    ] {
        let rig = Rig::new(&format!("--cpu {cpu}"));
        let text = stdout(
            &rig.script("likwid-perfctr -c 1 -g BRANCH -O -S 1s")
                .output()
                .unwrap(),
        );
        let theirs = |name: &str| {
            text.lines()
                .find_map(|line| {
                    line.strip_prefix(name)?
                        .strip_prefix(',')?
                        .split(',')
                        .next()?
                        .parse::<f64>()
                        .ok()
                })
                .expect(&text)
        };
        let frame = &rig.stat("--source msr -n 1 -C 1 -M ipc,branch_accuracy")[0];
        let ours = &rows(frame, "cpu")[0]["metrics"];
        assert_close(1.0 / number(&ours["ipc"]), theirs("CPI"), 0.02, cpu);
        // likwid counts user mode alone, and prints four decimals.
        assert_close(
            1.0 - number(&ours["branch_accuracy"]),
            theirs("Branch misprediction ratio"),
            0.02,
            cpu,
        );
    }
}

/// Intel's level 1 from its metrics files, and AMD's from its pipeline file, over the true rates.
#[test]
#[ignore = "needs the virtual PMU"]
fn rig_top_down_follows_the_vendors_formulas() {
    for cpu in [
        "haswell --cores 2",
        "haswell --cores 2 --smt 1",
        "sandybridge --cores 2",
        "skylake --cores 2",
        "zen4 --cores 2",
        "zen4 --cores 2 --smt 1",
    ] {
        let rig = Rig::new(&format!("--cpu {cpu}"));
        let rate = |config: &str| {
            rig.rates("cpu", config)
                .iter()
                .map(|(_, rate)| rate)
                .sum::<f64>()
        };
        let expected = if cpu.starts_with("zen4") {
            let slots = 6.0 * rate("0x76");
            [
                rate("0x1000001a0"),
                rate("0x7aa") - rate("0xc1"),
                rate("0x100001ea0"),
                rate("0xc1"),
            ]
            .map(|part| part / slots)
        } else {
            let recovery = if cpu.starts_with("skylake") {
                0x10d
            } else {
                0x100_030d
            };
            let of_core = |config: u64| {
                if cpu.ends_with("smt 1") {
                    rate(&config.to_string())
                } else {
                    rate(&(config | 1 << 21).to_string()) / 2.0
                }
            };
            let (slots, retired) = (4.0 * of_core(0x3c), rate("0x2c2"));
            let (frontend, bad) = (
                rate("0x19c"),
                rate("0x10e") - retired + 4.0 * of_core(recovery),
            );
            [frontend, bad, slots - frontend - bad - retired, retired].map(|part| part / slots)
        };
        for source in SOURCES {
            let frame = &rig.stat(&format!("--source {source} -I 1500 -n 1 --view topdown"))[0];
            for (class, expected) in [
                "frontend_bound",
                "bad_speculation",
                "backend_bound",
                "retiring",
            ]
            .into_iter()
            .zip(expected)
            {
                let found = number(&rows(frame, "machine")[0]["metrics"][class]);
                assert!(
                    (found - expected).abs() < 0.01,
                    "{class} on {cpu} from {source}: {found}, not {expected}"
                );
            }
        }
    }
}
