//! The tree on the rig's scenes, each of which names its bottleneck in its first lines.

use itertools::Itertools;
use serde_json::Value;

use crate::common::{Rig, assert_close, json_lines, number, shared};

fn scene(name: &str) -> String {
    shared()
        .join("vpmu/scenes")
        .join(name)
        .display()
        .to_string()
}

fn tables() -> String {
    format!("--load {}", shared().join("vendor-events/intel").display())
}

/// Each node on a scene's path, by perf's name, with its value by Intel's formulas.
fn expected_path(name: &str) -> Vec<(String, f64)> {
    let text = std::fs::read_to_string(scene(name)).unwrap();
    let step = |line: &str| {
        let mut words = line.strip_prefix('#')?.split_whitespace();
        let percent: f64 = words.next()?.parse().ok()?;
        let node = words.next()?.rsplit('.').next()?.to_lowercase();
        Some((format!("tma_{node}"), percent / 100.0))
    };
    text.lines().filter_map(step).collect()
}

fn names(path: &[(String, f64)]) -> Value {
    path.iter().map(|(name, _)| name.as_str()).collect()
}

fn rig_for(scene_name: &str, more: &str) -> Rig {
    let cpu = scene_name.split('-').next().unwrap();
    let scene = scene(scene_name);
    Rig::new(&format!("--cpu {cpu} --cores 2 --rate @{scene} {more}"))
}

#[test]
#[ignore = "needs the virtual PMU and the vendors' tables"]
fn rig_each_scenes_bottleneck_is_named_within_five_intervals() {
    for name in [
        "sapphirerapids-icache",
        "sapphirerapids-memory-latency",
        "skylake-icache",
        "skylake-memory-latency",
    ] {
        let expected = expected_path(name);
        assert!(expected.len() >= 3, "{name}");
        let rig = rig_for(name, "");
        let frames = rig.stat(&format!("--view tree {} -n 5 --by machine", tables()));
        rig.assert_tidy();
        assert_eq!(frames.len(), 5);
        let last = &frames[4];
        assert_eq!(last["bottleneck"], names(&expected), "{name}");
        for (node, value) in &expected {
            assert_close(
                number(&last["rows"][0]["metrics"][node]),
                *value,
                0.02,
                node,
            );
            assert!(last["verdict"].as_str().unwrap().contains(node));
            // Four groups take turns, so a quarter is met only to within rounding.
            let coverage = number(&last["node_coverage"][node]);
            assert!(
                name.starts_with("skylake") || coverage > 0.245,
                "{node}: {coverage}"
            );
        }
    }
}

#[test]
#[ignore = "needs the virtual PMU and the vendors' tables"]
fn rig_a_command_is_followed_and_a_change_of_work_too() {
    let (first, second) = ("sapphirerapids-memory-latency", "sapphirerapids-icache");
    let (tables, second_scene) = (tables(), scene(second));
    let script = format!(
        "tree='--view tree {tables}'
        $PMCTOP stat $tree --format json -o command.json -- sleep 3
        $PMCTOP record $tree -I 500 -n 14 -o - | $PMCTOP stat --replay - --format json | {{
            for frame in 1 2 3 4; do read -r line; done
            echo \"$line\"; cat {second_scene} >/dev/vpmu/rate; tail -n 1
        }}
        cat command.json"
    );
    let frames = json_lines(&rig_for(first, "").script(&script).output().unwrap());
    for (frame, name) in frames.iter().zip([first, second, first]) {
        assert_eq!(frame["bottleneck"], names(&expected_path(name)), "{frame}");
    }
    assert_eq!(frames.len(), 3);
}

/// Intel's formulas come from its own file, and ours are built in. The rig's rates are the same for both.
#[test]
#[ignore = "needs the virtual PMU and the vendors' tables"]
fn rig_the_built_in_level_2_is_intels() {
    const NODES: [&str; 8] = [
        "fetch_latency",
        "fetch_bandwidth",
        "branch_mispredicts",
        "machine_clears",
        "memory_bound",
        "core_bound",
        "heavy_operations",
        "light_operations",
    ];
    let metrics = NODES.map(|node| format!("{node},tma_{node}")).join(",");
    for cpu in ["haswell", "haswell --cpuid 6:0x3d", "skylake", "icelake-sp"] {
        let rig = Rig::new(&format!("--cpu {cpu} --sockets 1 --cores 1"));
        let frames = rig.stat(&format!("{} -M {metrics} -I 300 -n 1", tables()));
        let values = &frames[0]["rows"][0]["metrics"];
        for node in NODES {
            let (ours, intels) = (
                number(&values[node]),
                number(&values[format!("tma_{node}")]),
            );
            // Intel turns a negative remainder into 0, where we flag it.
            let agrees =
                (ours - intels).abs() <= 0.002 + 0.02 * intels.abs() || ours < 0.0 && intels == 0.0;
            assert!(agrees, "{cpu} {node}: {ours}, not {intels}");
        }
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_the_selectors_show_another_programs_event() {
    let rig = Rig::new("--cpu zen2 --cores 1 --set 0xc0010204=0x100430287,cpu=1-1");
    let script = "$PMCTOP info --selectors --format json";
    let records = json_lines(&rig.script(script).output().unwrap());
    assert_eq!(records.len(), 2 * 6);
    let enabled: Vec<_> = records
        .iter()
        .filter(|own| own["enabled"] == true)
        .collect();
    assert_eq!(enabled.len(), 1, "{records:?}");
    assert!(enabled[0]["cpu"] == 1 && enabled[0]["counter"] == 2);
    assert_eq!(enabled[0]["event"], "cpu/event=0x187,umask=0x2/");
    assert_eq!(rig.report()["writes"], 0);
}

/// The two parts of the back end are two points apart, and change places after every frame.
#[test]
#[ignore = "needs the virtual PMU"]
fn rig_two_leaves_that_are_about_equal_do_not_take_turns() {
    let rig = Rig::new(
        "--cpu sapphirerapids --sockets 1 --cores 1 \
        --rate cpu:topdown-be-bound=0.6/slot --rate cpu:topdown-mem-bound=0.31/slot",
    );
    let script = "$PMCTOP stat --view tree -I 400 -n 8 --format json | while read -r frame; do
        echo \"$frame\"; turn=$((turn + 1))
        echo cpu:topdown-mem-bound=0.$((turn % 2 ? 29 : 31))/slot >/dev/vpmu/rate
    done";
    let frames = json_lines(&rig.script(script).output().unwrap());
    let late = &frames[4..];
    let memory_leads = |frame: &Value| {
        let metrics = &frame["rows"][0]["metrics"];
        number(&metrics["memory_bound"]) > number(&metrics["core_bound"])
    };
    assert!(!late.iter().map(memory_leads).all_equal(), "{late:?}");
    let mut paths = late.iter().map(|frame| &frame["bottleneck"]);
    assert!(paths.all_equal(), "{late:?}");
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_guest_has_level_2_from_the_general_counters() {
    let rig = Rig::new(
        "--cpu sapphirerapids --sockets 1 --cores 1 --host guest --rate cpu:0x10a4=0.3/slot \
        --rate cpu:0x8a4=0.04/slot --rate cpu:0x600019c=0.1/cycle --rate cpu:0x10ad=0.01/slot",
    );
    let frames = rig.stat("-C 0 --view tree --depth 2 -I 200 -n 1");
    for (node, share) in [
        ("memory_bound", 0.3),
        ("branch_mispredicts", 0.04),
        ("fetch_latency", 0.09),
    ] {
        let found = number(&frames[0]["rows"][0]["metrics"][node]);
        assert_close(found, share, 0.02, node);
    }
}
