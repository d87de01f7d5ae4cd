//! `bench` with more events than counters.

use serde_json::Value;

use crate::common::{Rig, assert_close, json_lines, number};

/// Nine events take three turns on Skylake's four counters. The metric needs two of those turns.
const EVENTS: [&str; 9] = [
    "c4", "c5", "4f2e", "412e", "01c2", "01d1", "02d1", "04d1", "08d1",
];

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_events_that_do_not_fit_are_spread_over_runs_and_not_scaled() {
    let rig = Rig::new("--cpu skylake --cores 1 --smt 2");
    let named = EVENTS.map(|config| format!("r{config}")).join(",");
    let definitions = "events: {a: rc4, b: rc5, c: r4f2e, d: r412e, e: r01c2, z: r08d1}
metrics: {wide: a + b + c + d + e, first: a / time(a), last: z / time(z)}";
    std::fs::write(rig.path("wide.yaml"), definitions).unwrap();
    let bench = format!(
        "taskset -c 0 $PMCTOP bench --runs 2 --load wide.yaml -M wide,first,last -e {named} --format json 'sleep 0.02'"
    );
    let script = format!("{bench} --save runs && {bench} --baseline runs >again");
    let records = json_lines(&rig.script(&script).output().unwrap());
    let find = |records: &[Value], metric: &str| {
        let found = records.iter().find(|record| record["metric"] == metric);
        found.unwrap().clone()
    };
    assert_eq!(find(&records, "seconds")["runs"], 6);
    assert_eq!(find(&records, "wide")["runs"], 2);
    assert!(
        records
            .iter()
            .all(|record| record["doubt"] != "*" && record["missing"].is_null())
    );

    for (metric, config) in [("first", "0xc4"), ("last", "0x08d1")] {
        let rate = rig.rates("cpu", config)[0].1;
        assert_close(number(&find(&records, metric)["mean"]), rate, 0.01, metric);
    }

    // A saved run has only one of the groups, and the baseline gives the same means again.
    let replay = crate::common::pmctop("stat --format json --replay")
        .arg(rig.path("runs"))
        .output();
    let frames = json_lines(&replay.unwrap());
    let again = crate::common::objects(&std::fs::read_to_string(rig.path("again")).unwrap());
    for config in EVENTS {
        let name = format!("r{config}");
        let counts = frames.iter().map(|frame| &frame["rows"][0]["counts"]);
        let counted: Vec<_> = counts.filter(|counts| counts[&name].is_number()).collect();
        assert_eq!(counted.len(), 2, "{name}");
        let sum: f64 = counted.iter().map(|counts| number(&counts[&name])).sum();
        let mean = &find(&records, &name)["mean"];
        assert_close(number(mean), sum / 2.0, 1e-9, &name);
        assert_eq!(&find(&again, &name)["reference"], mean);
    }
    let parts = EVENTS[..5]
        .iter()
        .map(|config| number(&find(&records, &format!("r{config}"))["mean"]));
    assert_close(
        number(&find(&records, "wide")["mean"]),
        parts.sum(),
        1e-9,
        "wide",
    );
}
