//! Counters that open and run but never move, and the true zeros that must not be taken for them.

use serde_json::Value;

use crate::common::{Rig, json_lines, number, rows};
use crate::scene::{Scene, cpu, is_whole, lacks};

const GUEST: &str = "--cpu sapphirerapids --sockets 1 --cores 1 --host guest";

fn objects_of(rig: &Rig, commands: &[&str]) -> Vec<Value> {
    let script: Vec<_> = commands
        .iter()
        .map(|command| command.replacen(' ', " --format json -o out ", 1))
        .map(|command| format!("$PMCTOP {command}; cat out"))
        .collect();
    json_lines(&rig.script(&script.join("; ")).output().unwrap())
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_filtered_events_are_absent_for_every_target_and_source_and_are_listed() {
    // Machine clears stand for a rare event that truly does not happen.
    let rig = Rig::new(&format!("{GUEST} --host filter=0x2e,0xd1,0xc3"));
    let found = objects_of(
        &rig,
        &[
            "stat -M l3_mpki,ipc -e r04c3 -n 1 -I 20",
            "stat -M l3_mpki,ipc -e r04c3 -n 1 -I 20 --source msr",
            "stat -M l3_mpki,ipc -e r04c3 -- true",
            "stat -M l3_mpki,ipc -e r04c3 -n 1 -I 20 -p $$",
            "stat -e cache-misses -- true",
            "stat -e r412e:u -n 1 -I 20",
            "info --source perf",
            "verify l1",
        ],
    );
    for frame in &found[..4] {
        let total = &frame["rows"][0];
        assert!(lacks(total, "l3_mpki", "host filters"), "{frame}");
        assert!(number(&total["counts"]["cycles"]) > 0.0, "{frame}");
        assert_eq!(total["counts"]["r04c3"], 0, "{frame}");
    }
    assert!(
        lacks(&found[4]["rows"][0], "cache-misses", "host filters"),
        "{}",
        found[4]
    );
    assert!(
        lacks(cpu(&found[5], 1), "r412e:u", "host filters"),
        "{}",
        found[5]
    );
    let listed = found[6]["dead_events"].to_string();
    assert!(
        listed.contains("l3_misses")
            && listed.contains("load_l2_hits")
            && !listed.contains("branches"),
        "{listed}"
    );
    let check = found[7..]
        .iter()
        .find(|line| line["metric"] == "loads_from_l1")
        .unwrap();
    assert_eq!(check["result"], "not available", "{check}");
    rig.assert_tidy();
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_no_top_down_class_of_a_guest_rests_on_a_filtered_event() {
    let stat = ["stat --view topdown -n 1 -I 20"];
    let rig = Rig::new(&format!("{GUEST} --host filter=0xa4:0x02"));
    let total = &objects_of(&rig, &stat)[0]["rows"][0];
    assert!(lacks(total, "backend_bound", "host filters"), "{total}");
    assert!(lacks(total, "bad_speculation", "host filters"), "{total}");
    assert!(number(&total["metrics"]["retiring"]) > 0.0, "{total}");

    // Contention may truly be 0, but it has its event number in common with two classes that may not.
    let rig = Rig::new("--cpu zen4 --cores 1 --host guest --host filter=0x1a0");
    let total = &objects_of(&rig, &["stat -M smt_contention,ipc -n 1 -I 20"])[0]["rows"][0];
    assert!(lacks(total, "smt_contention", "host filters"), "{total}");
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_an_idle_guest_keeps_its_true_zeros() {
    for idle in ["load=0", "load=0,cpu=0"] {
        let rig = Rig::new(&format!("{GUEST} --fault {idle}"));
        let frame = &rig.stat("-e cache-misses,branches -n 1 -I 50")[0];
        assert!(is_whole(frame), "{frame}");
        assert_eq!(cpu(frame, 0)["counts"]["cache-misses"], 0);
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_dead_meter_is_absent_from_the_first_interval_and_costs_no_other() {
    let rig = Rig::new("--cpu haswell --cores 1 --rate power:energy-ram=0");
    let frame = &objects_of(&rig, &["stat -M package_power,dram_power -n 1 -I 20"])[0];
    assert!(
        lacks(&frame["rows"][0], "dram_power", "stand still"),
        "{frame}"
    );
    assert!(number(&frame["rows"][0]["metrics"]["package_power"]) > 0.0);
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_counters_held_on_one_cpu_cost_only_that_cpu_until_they_are_released() {
    let held = |cpu: u32, counters: std::ops::Range<u32>, until: &str| {
        let fault = |counter| format!(" --fault steal=pmc{counter},cpu={cpu}{until}");
        counters.map(fault).collect::<String>()
    };
    let faults = held(0, 0..3, "") + &held(1, 3..6, "") + &held(2, 0..6, "") + &held(3, 0..5, "");
    let rig = Rig::new(&format!("--cpu zen3 --cores 4 --smt 1{faults}"));
    let mut scene = Scene::launched(rig, Vec::new(), "$PMCTOP", "--source msr -M ipc -I 200");
    let frame = scene.frame();
    for id in [0, 1] {
        assert!(number(&cpu(&frame, id)["metrics"]["ipc"]) > 0.0, "{frame}");
        assert_eq!(cpu(&frame, id)["coverage"], 1.0, "{frame}");
    }
    assert!(
        lacks(cpu(&frame, 2), "ipc", "someone else holds"),
        "{frame}"
    );
    assert!(number(&cpu(&frame, 3)["coverage"]) < 0.9, "{frame}");
    scene.act("for n in 0 1 2 3 4 5; do fault steal=pmc$n,cpu=2-3,until=0.001; done; sleep 0.01");
    scene.recovers_to(|frame| {
        is_whole(frame) && rows(frame, "cpu").iter().all(|row| row["coverage"] == 1.0)
    });
    scene.ends_tidy();
}
