//! Each control changes its own bit on the chosen cores, and peers read it so.

use std::collections::BTreeSet;

use pmctop_catalog::numbers::NumberList;
use serde_json::Value;

use crate::common::Rig;
use crate::{assert_has, run};

/// From the vendors' manuals and LIKWID: a name, a register, a bit, and the sysfs list of who shares it.
type Switch = (&'static str, u32, u32, &'static str);

const CORE: &str = "thread_siblings_list";
const TURBO: Switch = ("boost", 0x1a0, 38, "core_siblings_list");
const L2: Switch = ("l2-stream", 0x1a4, 0, CORE);
const NEXT_LINE: Switch = ("l1d-next-line", 0x1a4, 2, CORE);
const STRIDE: Switch = ("l1d-ip", 0x1a4, 3, CORE);
const BIG_CORE: &[Switch] = &[
    L2,
    ("l2-adjacent", 0x1a4, 1, CORE),
    NEXT_LINE,
    STRIDE,
    TURBO,
];
const BOOST: Switch = ("boost", 0xc001_0015, 25, CORE);
const OP_CACHE: Switch = ("op-cache", 0xc001_1021, 5, CORE);
const ZEN: &[Switch] = &[
    ("l2-stream", 0xc001_102b, 0, CORE),
    ("l1d-stream", 0xc001_1022, 16, CORE),
    OP_CACHE,
    BOOST,
];
const ZEN4: &[Switch] = &[
    ("l2-stream", 0xc000_0108, 3, CORE),
    ("l2-up-down", 0xc000_0108, 5, CORE),
    ("l1d-stream", 0xc000_0108, 0, CORE),
    ("l1d-stride", 0xc000_0108, 1, CORE),
    ("l1d-region", 0xc000_0108, 2, CORE),
    OP_CACHE,
    BOOST,
];

fn words(line: &str) -> Vec<u64> {
    line.split_whitespace()
        .map(|word| u64::from_str_radix(word, 16).unwrap())
        .collect()
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_each_control_changes_its_bit_on_the_chosen_core() {
    let models: [(&str, u32, &[Switch]); 13] = [
        ("sandybridge", 1, BIG_CORE),
        ("sandybridge-ep", 2, BIG_CORE),
        ("haswell", 1, BIG_CORE),
        ("haswell-ep", 2, BIG_CORE),
        ("skylake", 1, BIG_CORE),
        ("goldmont-plus", 1, &[L2, NEXT_LINE, TURBO]),
        ("alderlake --ecores 4", 1, BIG_CORE),
        ("alderlake --ecores 4", 5, &[L2, NEXT_LINE, STRIDE, TURBO]),
        ("piledriver", 1, &[BOOST]),
        ("zen1", 1, ZEN),
        ("zen2", 1, ZEN),
        ("zen3", 1, ZEN),
        ("zen4", 1, ZEN4),
    ];
    for (model, cpu, switches) in models {
        let rig = Rig::new(&format!("--cpu {model} --cores 2"));
        let mut script = "$PMCTOP controls --format json > list\n".to_owned();
        for (name, register, _, sharers) in switches {
            script += &format!(
                "cat /sys/devices/system/cpu/cpu{cpu}/topology/{sharers}; rdmsr -a {register} | xargs
                 $PMCTOP controls set {name}=off -C {cpu} --yes --undocumented -- sh -c 'rdmsr -a {register} | xargs; xargs -0 < /dev/vpmu/report | tr -d \"\\n\"; echo' || fail {name}\n"
            );
        }
        let printed = run(&rig, &script);
        let lines: Vec<_> = printed.lines().collect();
        assert_eq!(lines.len(), 4 * switches.len(), "{printed}");
        for ((name, register, bit, _), lines) in switches.iter().zip(lines.chunks(4)) {
            let sharers: NumberList = lines[0].parse().unwrap();
            let flipped = (0..)
                .zip(words(lines[1]))
                .map(|(cpu, word)| word ^ u64::from(sharers.contains(cpu)) << bit);
            assert_eq!(
                words(lines[2]),
                flipped.collect::<Vec<_>>(),
                "{name} on {model}"
            );
            let report: Value = serde_json::from_str(lines[3]).unwrap();
            let changed = report["changed"]
                .as_array()
                .unwrap()
                .iter()
                .map(|change| change["register"].as_str().unwrap());
            assert_eq!(
                changed.collect::<BTreeSet<_>>(),
                BTreeSet::from([&*format!("{register:#x}")]),
                "{name} on {model}"
            );
        }
        rig.assert_tidy();

        let list = std::fs::read_to_string(rig.path("list")).unwrap();
        let listed = list
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap());
        let here = listed.filter(|control| {
            control["cpus"]
                .as_str()
                .unwrap()
                .parse::<NumberList>()
                .unwrap()
                .contains(cpu)
        });
        let names: Vec<_> = here
            .map(|control| control["name"].as_str().unwrap().to_owned())
            .collect();
        let expected = switches
            .iter()
            .map(|switch| switch.0)
            .chain(model.starts_with("zen").then_some("cpu-name"));
        assert_eq!(names, expected.collect::<Vec<_>>(), "{model}");
    }
}

#[test]
#[ignore = "needs the virtual PMU and LIKWID"]
fn rig_likwid_reads_what_we_set() {
    let features = [
        ("l2-stream", "HW_PREFETCHER"),
        ("l2-adjacent", "CL_PREFETCHER"),
        ("l1d-next-line", "DCU_PREFETCHER"),
        ("l1d-ip", "IP_PREFETCHER"),
        ("boost", "TURBO_MODE"),
    ];
    for (name, feature) in features {
        // Its list ends with status 1 even when all is well.
        let script = format!(
            "$PMCTOP controls set {name}=off -C 1 --yes -- likwid-features -c 0,1 -l; true"
        );
        let printed = run(&Rig::new("--cpu haswell --sockets 2 --cores 1"), &script);
        for (_, other) in features {
            let line = printed
                .lines()
                .find(|line| line.starts_with(other))
                .unwrap();
            let expected = [other, "on", if other == feature { "off" } else { "on" }];
            assert_eq!(
                line.split_whitespace().collect::<Vec<_>>(),
                expected,
                "with {name} off"
            );
        }
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_the_name_is_what_cpuid_reports() {
    let rig = Rig::new("--cpu zen2 --cores 2");
    let printed = run(
        &rig,
        "$PMCTOP controls set 'cpu-name=Analytical Engine' --yes -- sh -c '$PMCTOP info; rdmsr 0xc0010030'",
    );
    assert_has(
        &printed,
        &[
            "Analytical Engine",
            &format!("{:x}", u64::from_le_bytes(*b"Analytic")),
        ],
    );
    rig.assert_tidy();
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_turbo_that_is_off_can_still_be_turned_on() {
    let rig = Rig::new("--cpu skylake --set 0x1a0=0x4000850089");
    assert_eq!(
        run(&rig, "$PMCTOP controls set boost=on --yes -- rdmsr 0x1a0"),
        "850089\n"
    );
    rig.assert_tidy();
}
