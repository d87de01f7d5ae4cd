//! Hosts whose kernel or hypervisor stands in the way.

use serde_json::{Value, json};

use crate::common::{Rig, assert_close, json_lines, number, stderr, stdout};

fn total(frames: &[Value]) -> &Value {
    &frames[0]["rows"][0]
}

/// Events of one group share a window, so their ratio is true however late the rig answers.
fn true_ipc(rig: &Rig, cycles: &str, cpu: usize) -> f64 {
    rig.rates("cpu", "0xc0")[cpu].1 / rig.rates("cpu", cycles)[cpu].1
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_host_with_a_mediated_pmu_counts_and_says_that_guests_are_left_out() {
    let stat = "$PMCTOP stat --format json -C 0 -M ipc -I 100 -n 1";
    for (host, is_left_out) in [("--host mediated", true), ("", false)] {
        let rig = Rig::new(&format!("--cpu zen4 --cores 1 {host}"));
        let output = rig.script(stat).output().unwrap();
        let ipc = number(&total(&json_lines(&output))["metrics"]["ipc"]);
        assert_close(ipc, true_ipc(&rig, "0x76", 0), 0.01, host);
        assert_eq!(stderr(&output).contains("virtual machines"), is_left_out);
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_any_vendors_hybrid_counts_without_extended_types() {
    let rig = Rig::new(
        "--cpu alderlake --cores 1 --ecores 1 --cpuid 6:0x97:SomeoneElse_ --host no-extended-types",
    );
    let script = "for cpu in 0 2; do
        taskset -c $cpu $PMCTOP stat --format json -o /dev/stdout -M ipc -- sleep 0.1
        $PMCTOP stat --format json -C $cpu -M ipc -I 100 -n 1
    done";
    let frames = json_lines(&rig.script(script).output().unwrap());
    assert_eq!(frames.len(), 4);
    for (frame, cpu) in frames.iter().zip([0, 0, 2, 2]) {
        let ipc = number(&frame["rows"][0]["metrics"]["ipc"]);
        assert_close(ipc, true_ipc(&rig, "0x3c", cpu), 0.02, &frame.to_string());
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_no_event_lands_on_a_forbidden_counter_of_an_unlisted_model() {
    let unlisted = "--cpu sapphirerapids --sockets 1 --cores 1 --cpuid 6:0xad --host unlisted";
    for host in ["", "--host mediated"] {
        let rig = Rig::new(&format!("{unlisted} {host}"));
        let frames = rig.stat("-C 0 --view tlb -I 100 -n 1");
        assert!(total(&frames)["missing"].is_null(), "{}", frames[0]);
        assert_eq!(rig.report()["misplaced"], json!([]), "{host}");
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_verdict_points_only_to_a_view_that_the_host_can_count() {
    for (host, next) in [
        ("", "tree"),
        ("--host guest", "l2"),
        ("--host unlisted", "l2"),
    ] {
        let rig = Rig::new(&format!(
            "--cpu sapphirerapids --sockets 1 --cores 1 {host} --rate cpu:topdown-be-bound=0.7/slot"
        ));
        // Without this event, level 2 needs the metrics register, which the last two hosts lack.
        let script = format!(
            "echo 'events: {{general_starved_cycles: none}}' >own.yaml; stat=\"$PMCTOP stat --load own.yaml\"
            $stat -a --view topdown -- sleep 0.1 2>&1 && $stat --view {next} -I 20 -n 1"
        );
        let output = rig.script(&script).output().unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
        let text = stdout(&output);
        assert!(text.contains(&format!("Next: --view {next}")), "{text}");
    }
}
