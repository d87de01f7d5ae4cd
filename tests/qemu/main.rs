//! pmctop on real Linux kernels in QEMU. `.ci/steps/qemu.sh` fetches them, and runs these.
//!
//! The emulated Arm PMU has a cycle counter and six others.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;
mod guest;

use common::{assert_close, number, rows};
use guest::{arm, arm_of_model, x86};
use serde_json::Value;

/// A loop of two instructions, and how many it retires.
const LOOP: &str = "load loop 100000000";
const LOOP_INSTRUCTIONS: f64 = 2e8;

#[track_caller]
fn count(row: &Value, name: &str) -> f64 {
    number(&row["counts"][name])
}

/// This many events named `i1` and on, each of which counts user mode's instructions on a counter of its own.
/// The kernel ignores `config2`, and it keeps pmctop from sharing one counter among them.
fn copies(number: usize) -> String {
    (1..=number)
        .map(|n| format!("cpu/event=0x8,config2={n},name=i{n}/u"))
        .collect::<Vec<_>>()
        .join(",")
}

#[track_caller]
fn assert_copies(frame: &Value, copies: usize, coverage: f64) {
    let row = &frame["rows"][0];
    (1..=copies).for_each(|n| {
        assert_close(
            count(row, &format!("i{n}")),
            LOOP_INSTRUCTIONS,
            0.03,
            "a scaled count",
        )
    });
    assert_close(number(&row["coverage"]), coverage, 0.15, "coverage");
}

#[test]
#[ignore = "needs QEMU"]
fn qemu_known_programs_have_their_known_counts() {
    let steps = arm(
        1,
        &format!(
            "step loop 'pmctop stat --format json -M ipc -e instructions:u -- {LOOP}'
            step children 'pmctop stat --format json -e instructions:u -r 2 -- sh -c \"{LOOP}; {LOOP}; :\"'
            step background 'pmctop start instructions:u && {LOOP} && pmctop stop --format json'
            step verify 'pmctop verify instructions --format json 2>/dev/null'
            mkdir /sys/fs/cgroup/job
            step no-controller 'pmctop stat -G job -e instructions -n 1'
            echo +pids > /sys/fs/cgroup/cgroup.subtree_control
            step cgroup 'pmctop stat --format json -G job -e instructions:u -- sh -c \"echo 0 > /sys/fs/cgroup/job/cgroup.procs; exec {LOOP}\"'
            LOAD_NAME=spinner load spin &
            step busy 'pmctop stat --format json -I 300 -n 1'
            LOAD_NAME=churner load churn & churner=$!
            step processes 'pmctop stat --format json --by process -M ipc,busy -e instructions:u,page-faults -I 500 -n 1'
            step process 'pmctop stat --format json -p $churner -e instructions:u,page-faults -I 500 -n 1'"
        ),
    );
    let total = |step: &str| steps[step].frame()["rows"][0].clone();
    assert_close(
        count(&total("loop"), "instructions:u"),
        LOOP_INSTRUCTIONS,
        1e-4,
        "the loop",
    );
    assert_close(
        number(&total("loop")["metrics"]["ipc"]),
        0.5,
        1e-3,
        "the loop's IPC",
    );
    assert_close(
        count(&total("children"), "instructions:u"),
        2.0 * LOOP_INSTRUCTIONS,
        1e-3,
        "two children",
    );
    assert_close(
        count(&total("cgroup"), "instructions:u"),
        LOOP_INSTRUCTIONS,
        1e-3,
        "the loop's cgroup",
    );
    steps["no-controller"].assert_refused("cgroup.subtree_control");
    // The whole machine includes the ends of `start` and `stop` themselves.
    assert!(
        (1.0..1.1).contains(&(count(&total("background"), "instructions:u") / LOOP_INSTRUCTIONS))
    );
    assert!(
        steps["verify"]
            .frames()
            .iter()
            .any(|line| line["check"] == "instructions" && line["result"] == "pass")
    );
    assert_close(
        number(&rows(&steps["busy"].frame(), "cpu")[0]["metrics"]["ipc"]),
        0.5,
        1e-3,
        "a busy CPU's IPC",
    );

    let frame = steps["processes"].frame();
    let named = |name| {
        *rows(&frame, "process")
            .iter()
            .find(|row| row["name"] == name)
            .unwrap()
    };
    let (spinner, churner) = (named("spinner"), named("churner"));
    assert_close(
        count(spinner, "instructions:u"),
        count(spinner, "task_clock") / 2.0,
        0.01,
        "the spinner",
    );
    assert_eq!(count(spinner, "page-faults"), 0.0);
    assert_close(
        number(&spinner["metrics"]["busy"]) + number(&churner["metrics"]["busy"]),
        1.0,
        0.05,
        "one CPU",
    );
    for row in [churner, &total("process")] {
        // Each of its short threads touches 50 pages, and retires two million instructions.
        assert!(count(row, "instructions:u") > 5e7);
        assert_close(
            count(row, "instructions:u") / count(row, "page-faults"),
            2e6 / 50.0,
            0.05,
            "the churner",
        );
    }
}

#[test]
#[ignore = "needs QEMU"]
fn qemu_groups_fit_the_counters_that_are_really_free() {
    let (four, seven, twelve) = (copies(4), copies(7), copies(12));
    let steps = arm(
        1,
        &format!(
            "step turns 'pmctop stat --format json -e {twelve} -- {LOOP}'
            step braces 'pmctop stat -e \"{{{seven}}}\" -- true'
            hold 4
            step held 'pmctop stat --format json -e {four} -- {LOOP}'
            step held-machine 'pmctop stat --format json -a -e {four} -- {LOOP}'
            hold 2
            step none-free 'pmctop stat --format json -e instructions,task-clock -- {LOOP}'"
        ),
    );
    assert_copies(&steps["turns"].frame(), 12, 0.5);
    steps["braces"].assert_refused("7 events in braces do not fit");
    assert_copies(&steps["held"].frame(), 4, 0.5);
    assert_copies(&steps["held-machine"].frame(), 4, 0.5);
    let row = &steps["none-free"].frame()["rows"][0];
    assert!(row["counts"]["instructions"].is_null() && count(row, "task-clock") > 0.0);
    assert_eq!(
        row["missing"]["instructions"],
        "the events got no turn on the counters"
    );
}

#[test]
#[ignore = "needs QEMU"]
fn qemu_each_paranoid_level_gives_what_it_allows() {
    let steps = arm(
        1,
        &format!(
            "for level in 3 2 1 0; do
                echo $level > /proc/sys/kernel/perf_event_paranoid
                step command$level 'su user -c \"pmctop stat --format json -e instructions,cs -- {LOOP}\"'
                step machine$level 'su user -c \"pmctop stat --format json -e instructions -I 50 -n 1\"'
                step others$level 'su user -c \"pmctop stat -p 1 -e instructions -n 1\"'
            done"
        ),
    );
    steps["command3"].assert_refused("perf_event_paranoid=2");
    // An event that was named and cannot be counted fails the run, but the others are still reported.
    steps["command2"].assert_refused("cannot count cs");
    let user = steps["command2"].frames_with_status(1).remove(0);
    let all = steps["command1"].frame();
    assert!(user["user_only"] == true && user["rows"][0]["counts"]["cs"].is_null());
    assert_close(
        count(&user["rows"][0], "instructions"),
        LOOP_INSTRUCTIONS,
        1e-4,
        "user mode",
    );
    assert!(all.get("user_only").is_none() && all["rows"][0]["counts"]["cs"].is_number());
    assert!(
        count(&all["rows"][0], "instructions") > 1.0005 * LOOP_INSTRUCTIONS,
        "the kernel's share"
    );
    for level in 1..=3 {
        steps[&format!("machine{level}")].assert_refused("perf_event_paranoid=0");
    }
    assert!(count(&steps["machine0"].frame()["rows"][0], "instructions") > 0.0);
    steps["others2"].assert_refused("cannot count process 1");
}

#[test]
#[ignore = "needs QEMU"]
fn qemu_a_cpu_that_comes_back_is_counted_again() {
    let steps = arm(
        2,
        r#"mkdir /sys/fs/cgroup/job
        echo +pids > /sys/fs/cgroup/cgroup.subtree_control
        load spin & spinner=$!
        echo $spinner > /sys/fs/cgroup/job/cgroup.procs
        replug() { awk '{ print; fflush() } NR == 2 || NR == 6 { system("echo " (NR == 6) " > /sys/devices/system/cpu/cpu1/online; taskset -p 2 '$spinner' > /dev/null 2>&1") } NR == 14 { exit }'; }
        step machine 'pmctop stat --format json -e cycles,cpu-clock -I 400 | replug'
        step cgroup 'pmctop stat --format json -e cycles,cpu-clock -I 400 -G job | replug'"#,
    );
    for step in steps.values() {
        let frames = step.frames();
        let second_cpus: Vec<_> = frames.iter().map(|frame| rows(frame, "cpu")[1]).collect();
        assert!(
            second_cpus
                .iter()
                .any(|row| row["counts"]["cycles"].is_null()
                    && row["missing"]["cycles"] == "CPU is offline")
        );
        let last = second_cpus.last().unwrap();
        assert!(count(last, "cpu-clock") > 0.0);
        assert!(count(last, "cycles") > 0.0);
    }
}

#[test]
#[ignore = "needs QEMU"]
fn qemu_x86_names_what_keeps_it_from_the_registers() {
    let steps = x86("counting='pmctop stat --source msr -e cycles -I 50 -n 1'
        changing='pmctop controls set l2-stream=off --yes -- echo it-ran'
        step no-module \"$counting\"
        step system 'pmctop stat --format json -I 200 -n 1'
        insmod /msr.ko
        echo integrity > /sys/kernel/security/lockdown
        step locked \"$counting\"
        step locked-control \"$changing\"
        step taint 'cat /proc/sys/kernel/tainted'");
    steps["no-module"].assert_refused("modprobe msr");
    assert_eq!(steps["system"].frame()["view"], "system");
    steps["locked"].assert_refused("lockdown");
    steps["locked-control"].assert_refused("lockdown");
    assert!(!steps["locked-control"].text.contains("it-ran"));
    assert_eq!(steps["taint"].text.trim(), "0", "a register was written");
}

/// QEMU notices that instructions have overflowed only at the next interrupt or page fault. Such a sample may
/// land in the kernel, so only the cycles are held to their functions' known shares.
///
/// A sample that is a whole period late is lost. At this rate a period is longer than the kernel's tick of
/// 4 ms, so none is.
#[test]
#[ignore = "needs QEMU"]
fn qemu_a_neoverse_is_recognised_and_counts_and_samples() {
    let steps = arm_of_model(
        "neoverse-n1",
        1,
        &format!(
            "step phases 'pmctop stat --by function --rate 450 -M ipc --format json -- phases 2000'
            step info 'pmctop info --format json'
            step overview 'pmctop stat --format json -- {LOOP}'
            load spin &
            step machine 'pmctop stat --format json -M ipc,frequency -I 500 -n 1'
            step tree 'pmctop stat --format json --view tree -I 300 -n 1'"
        ),
    );
    assert_eq!(steps["info"].frame()["family"], "neoverse-n1");
    for step in ["overview", "machine"] {
        let metrics = &steps[step].frame()["rows"][0]["metrics"];
        assert_close(number(&metrics["ipc"]), 0.5, 1e-2, step);
        assert_close(number(&metrics["frequency"]), 1e9, 0.05, step);
    }
    // QEMU has the events for stalls, and never stalls.
    assert_eq!(
        steps["tree"].frame()["rows"][0]["metrics"]["backend_stalled"],
        0.0
    );

    let frame = steps["phases"].frame();
    let functions = rows(&frame, "function");
    for event in ["cycles", "instructions"] {
        let sampled = functions.iter().map(|row| count(row, event)).sum();
        assert_close(sampled, count(&frame["rows"][0], event), 0.05, event);
    }
    assert_eq!(functions[0]["name"], "spin_long");
    let named = |name| *functions.iter().find(|row| row["name"] == name).unwrap();
    let [long, short] = ["spin_long", "spin_short"].map(|name| count(named(name), "cycles"));
    assert_close(long / (long + short), 0.75, 0.12, "spin_long's share");
    assert_close(
        number(&named("spin_long")["metrics"]["ipc"]),
        count(named("spin_long"), "instructions") / long,
        1e-3,
        "spin_long's IPC",
    );
}
