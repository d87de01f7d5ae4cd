//! Counts are the true rates, on every CPU and unit, and nothing is left behind.

use crate::common::{Rig, assert_close, number, rows};
use crate::{CPUS, SOURCES};

/// Our event, the rig's unit and config for it, and the rows that it is on.
type Case = (&'static str, &'static str, &'static str, &'static str);

const ANY: [Case; 4] = [
    ("cycles", "cpu", "cycles", "cpu"),
    ("instructions", "cpu", "instructions", "cpu"),
    ("branch-misses", "cpu", "branch-misses", "cpu"),
    ("msr/aperf/", "msr", "aperf", "cpu"),
];
const ENERGY: Case = ("power/energy-pkg/", "power", "energy-pkg", "socket");
const ZEN: [Case; 5] = [
    ENERGY,
    (
        "power_core/energy-core/",
        "power_core",
        "energy-core",
        "core",
    ),
    ("amd_l3/event=0x4,umask=0xff/", "amd_l3", "0xff04", "l3"),
    ("fp_ret_sse_avx_ops.all", "cpu", "0xff03", "cpu"),
    ("cpu/event=0x1c7,umask=1/u", "cpu", "0x1000101c7", "cpu"),
];
const PILEDRIVER: [Case; 4] = [
    (
        "amd_nb/event=0x4e0,umask=0xf7/",
        "amd_nb",
        "0x40000f7e0",
        "socket",
    ),
    ("rff03", "cpu", "0xff03", "cpu"),
    ("r80", "cpu", "0x80", "cpu"),
    ("r81:k", "cpu", "0x20081", "cpu"),
];
const INTEL: [Case; 7] = [
    ENERGY,
    ("ref-cycles", "cpu", "ref-cycles", "cpu"),
    ("r0148", "cpu", "0x148", "cpu"),
    (
        "cpu/event=0xb7,umask=1,offcore_rsp=0x10001/",
        "cpu",
        "0x1b7:0x10001",
        "cpu",
    ),
    (
        "cpu/event=0xb7,umask=1,offcore_rsp=0x10002/",
        "cpu",
        "0x1b7:0x10002",
        "cpu",
    ),
    (
        "uncore_cbox_1/event=0x34,umask=0x8f/",
        "uncore_cbox_1",
        "0x8f34",
        "box",
    ),
    (
        "uncore_arb/event=0x80,umask=1/",
        "uncore_arb",
        "0x180",
        "socket",
    ),
];

fn check_rates(fault: &str) {
    for (cpu, own) in CPUS
        .into_iter()
        .zip([&ZEN[..], &PILEDRIVER, &INTEL, &INTEL])
    {
        let (rig, cases) = (
            Rig::new(&format!("--cpu {cpu} {fault}")),
            [&ANY, own].concat(),
        );
        let truths: Vec<_> = cases
            .iter()
            .map(|(_, unit, config, _)| rig.rates(unit, config))
            .collect();
        for source in SOURCES {
            let events: Vec<_> = cases.iter().map(|case| case.0).collect();
            let frame = &rig.stat(&format!(
                "--source {source} -I 3s -n 1 -e {}",
                events.join(",")
            ))[0];
            rig.assert_tidy();
            for ((event, _, _, scope), truth) in cases.iter().zip(&truths) {
                let rate = |row: &serde_json::Value| {
                    number(&row["counts"][event]) / number(&frame["seconds"])
                };
                let found: Vec<_> = rows(frame, scope)
                    .into_iter()
                    .filter(|row| row["counts"].get(event).is_some())
                    .map(rate)
                    .collect();
                let what = format!("{event} on {cpu} {fault} from {source}");
                assert_eq!(found.len(), truth.len(), "rows of {what}");
                found
                    .iter()
                    .zip(truth)
                    .for_each(|(&found, &(_, truth))| assert_close(found, truth, 0.02, &what));
                assert_close(
                    rate(rows(frame, "machine")[0]),
                    truth.iter().map(|(_, rate)| rate).sum(),
                    0.02,
                    &what,
                );
            }
        }
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_counts_are_the_true_rates() {
    check_rates("");
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_counts_are_true_beside_the_watchdog_and_across_a_wrap() {
    check_rates("--fault watchdog --fault wrap");
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_signals_leave_nothing_behind() {
    for (cpu, signal) in CPUS
        .into_iter()
        .flat_map(|cpu| ["INT", "TERM", "HUP"].map(|signal| (cpu, signal)))
    {
        let rig = Rig::new(&format!("--cpu {cpu} --linger 0"));
        // Job control keeps the shell from having its child ignore SIGINT.
        let script = format!(
            "set -m; $PMCTOP stat --source msr -I 50 --format json >out & until [ -s out ]; do sleep 0.02; done
             grep -c '\"select\"' /dev/vpmu/report; kill -{signal} $!; wait $!"
        );
        let output = rig.script(&script).output().unwrap();
        assert!(
            output.status.success() && crate::common::stdout(&output).trim() != "0",
            "{cpu}, SIG{signal}: {output:?}"
        );
        rig.assert_tidy();
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_sample_reads_each_counter_once_and_writes_nothing() {
    let traffic = |samples: u64| {
        let rig = Rig::new("--cpu haswell --cores 1 --smt 2");
        let frames = rig.stat(&format!(
            "--source msr -I 50 -n {samples} -e cycles,instructions,ref-cycles,rc4,rc5,r4f2e,r412e"
        ));
        let seconds: f64 = frames.iter().map(|frame| number(&frame["seconds"])).sum();
        (
            number(&rig.report()["reads"]),
            number(&rig.report()["writes"]),
            seconds,
        )
    };
    let least = |samples| {
        (0..3)
            .map(|_| traffic(samples))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap()
    };
    let (few, many) = (least(2), least(42));
    // Once a second, four selects and two enables are checked. A sample that load holds up is taken again.
    let checks = 2.0 * 6.0 * (many.2 / 0.9).floor();
    let reads = 40.0 * 2.0 * 7.0;
    assert!(
        (0.85 * reads..=1.3 * reads + checks).contains(&(many.0 - few.0)),
        "{few:?} {many:?}"
    );
    assert_eq!(many.1, few.1);
}
