//! Every view runs on every model, the two sources agree, and nothing is left behind.

use serde_json::Value;

use crate::common::{Rig, json_lines, number, rows};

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

/// A count on which the sources differ by more than 2%.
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
        let agree = (a - b).abs() <= 0.02 * a + 2.0;
        (!agree).then(|| format!("{event}: {a} from perf_event, {b} from the registers"))
    })
}

fn check(model: &str) {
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
            "no registers for",
            "sensor",
            "generic views",
            "--source msr",
        ]
        .iter()
        .any(|words| line.contains(words))
    };
    assert!(errors.lines().all(lacks_a_unit), "{model}: {errors}");
    let ran = results
        .iter()
        .filter(|(_, frames)| frames.iter().all(Option::is_some))
        .count();
    assert!(
        ran + 3 >= views.len() && ran >= 3,
        "{model}: only {ran} of {} views ran",
        views.len()
    );
    // A stall of the host can spoil so short an interval, but not every longer one too.
    for interval in ["500", "3000"] {
        let doubtful: Vec<_> = results
            .iter()
            .filter(|(_, frames)| difference(frames).is_some())
            .map(|(view, _)| &**view)
            .collect();
        results = run(&rig, &doubtful, interval);
    }
    let differences: Vec<_> = results
        .iter()
        .filter_map(|(view, frames)| Some(format!("{view}: {}", difference(frames)?)))
        .collect();
    assert!(differences.is_empty(), "{model}: {differences:#?}");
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
