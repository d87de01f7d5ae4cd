//! Every view runs on every model, the two sources agree, and nothing is left behind.

use serde_json::Value;

use crate::common::{Rig, json_lines, number, rows};
use crate::stalls;

const TOLERANCE: f64 = 0.02;

const MODELS: [&str; 14] = [
    "sandybridge",
    "sandybridge-ep",
    "haswell",
    "haswell-ep",
    "skylake",
    "goldmont-plus",
    "alderlake --ecores 1",
    "future-intel",
    "k10",
    "piledriver",
    "zen1",
    "zen2",
    "zen3",
    "zen4",
];

/// The machine's counts a second in each view that ran, from perf_event and from the registers.
fn run(rig: &Rig, views: &[&str], interval: &str) -> Vec<(String, [Option<Value>; 2])> {
    let stat = |source| {
        format!(
            "$PMCTOP stat --source {source} --view $view -I {interval} -n 1 --by machine --format json -o $view.{source} 2>>errors"
        )
    };
    let script = format!(
        "for view in {}; do {} & {}; wait; done; true",
        views.join(" "),
        stat("perf"),
        stat("msr")
    );
    assert!(rig.script(&script).status().unwrap().success());
    rig.assert_tidy();
    let frame = |view: &str, source| {
        serde_json::from_slice(&std::fs::read(rig.path(&format!("{view}.{source}"))).ok()?).ok()
    };
    views
        .iter()
        .map(|view| {
            (
                view.to_string(),
                crate::SOURCES.map(|source| frame(view, source)),
            )
        })
        .collect()
}

/// A count on which the sources differ by more than the tolerance.
fn difference(frames: &[Option<Value>; 2]) -> Option<String> {
    let [Some(perf), Some(msr)] = frames else {
        return None;
    };
    let rate = |frame: &Value, event: &str| {
        Some(
            rows(frame, "machine")[0]["counts"]
                .get(event)?
                .as_f64()
                .unwrap_or(f64::NAN)
                / number(&frame["seconds"]),
        )
    };
    // The scheduler's times move in steps of 10 ms.
    let mut events = rows(perf, "machine")[0]["counts"]
        .as_object()?
        .keys()
        .filter(|event| !event.ends_with("_time"));
    events.find_map(|event| {
        let (a, b) = (rate(perf, event)?, rate(msr, event)?);
        let agree = (a - b).abs() <= TOLERANCE * a + 2.0;
        (!agree).then(|| format!("{event}: {a} from perf_event, {b} from the registers"))
    })
}

fn check(model: &str) {
    stalls::watch();
    let rig = Rig::new(&format!("--cpu {model} --cores 2 --sockets 1"));
    let listed = json_lines(
        &rig.script("$PMCTOP list views --format json")
            .output()
            .unwrap(),
    );
    let views: Vec<_> = listed
        .iter()
        .map(|view| view["name"].as_str().unwrap())
        .collect();
    let mut results = run(&rig, &views, "120");
    let errors = std::fs::read_to_string(rig.path("errors")).unwrap();
    let lacks_a_unit = |line: &str| {
        [
            "the kernel has no",
            "has no L3 cache counters",
            "has no memory counters",
            "has no fabric counters",
            "has no energy meters",
            "has no sleep state counters",
            "has no counters for that",
            "sensor",
            "generic views",
            "--source msr",
        ]
        .iter()
        .any(|words| line.contains(words))
    };
    assert!(errors.lines().all(lacks_a_unit), "{model}: {errors}");
    let unchecked: Vec<_> = results
        .iter()
        .filter(|(_, frames)| frames.iter().any(Option::is_none))
        .map(|(view, _)| view.as_str())
        .collect();
    assert_eq!(unchecked, views_without_both_sources(model), "{model}");
    // A stall matters less to a longer interval.
    for interval in ["500", "3000", "15000"] {
        let spoiled: Vec<_> = results
            .iter()
            .filter(|(view, frames)| was_spoiled_by_a_stall(&format!("{model}, {view}"), frames))
            .map(|(view, _)| &**view)
            .collect();
        if spoiled.is_empty() {
            return;
        }
        stalls::report_retry(&format!("{model}, views {}", spoiled.join(", ")));
        results = run(&rig, &spoiled, interval);
    }
    for (view, frames) in &results {
        assert_eq!(difference(frames), None, "{model}, {view}");
    }
}

/// Whether the sources differ because the host stalled. If they differ otherwise, the test fails.
fn was_spoiled_by_a_stall(what: &str, frames: &[Option<Value>; 2]) -> bool {
    let Some(difference) = difference(frames) else {
        return false;
    };
    let stalled_share =
        |frame: &Value| stalls::around(frame).as_secs_f64() / number(&frame["seconds"]);
    let share: f64 = frames.iter().flatten().map(stalled_share).sum();
    assert!(share > TOLERANCE / 2.0, "{what}: {difference}");
    true
}

/// The views that one source, or both, cannot count on a model of the virtual PMU.
fn views_without_both_sources(model: &str) -> &'static [&'static str] {
    match model {
        // Only the registers can count it.
        "zen2" | "zen3" => &["miss-buffers"],
        // pmctop has no registers for this CPU's cache slices.
        "alderlake --ecores 1" => &["slices"],
        _ => &[],
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_every_view_runs_on_intels_models() {
    MODELS[..8].iter().copied().for_each(check);
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_every_view_runs_on_amds_models() {
    MODELS[8..].iter().copied().for_each(check);
}
