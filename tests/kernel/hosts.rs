//! Hybrids, rivals, and kernels that are older than their CPU.

use serde_json::{Value, json};

use crate::common::{Rig, assert_close, number, objects, rows, stderr};
use crate::quiet::{DEFAULT_VIEW, check_default_view, check_steady_ipc, steady_ipc_script};

/// Multiplexed counts read up to 5% low on the emulator.
const TOLERANCE: f64 = 0.08;

/// `step NAME ARGUMENTS` keeps the frames of a `pmctop stat`. `./spin SECONDS` keeps a CPU busy.
/// Files are read while they grow, so they stay in the guest's own memory until the script ends.
const PRELUDE: &str = r#"
    results=$PWD; cd /dev/shm; trap 'cp * "$results"' EXIT
    step() { local name=$1; shift; $PMCTOP stat --format json -o $name.json "$@" 2> $name.err; }
    frames() { while [ "$(cat $1.json 2>/dev/null | wc -l)" -lt $2 ]; do sleep 0.3; done; }
    echo 'timeout $1 sh -c "while :; do :; done"; true' > spin; chmod +x spin
"#;

struct Boot(Rig);

impl Boot {
    fn new(options: &str, script: &str) -> Self {
        let rig = Rig::new(options);
        let output = rig.script(&format!("{PRELUDE}{script}")).output().unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
        Self(rig)
    }

    fn text(&self, file: &str) -> String {
        std::fs::read_to_string(self.0.path(file)).unwrap_or_default()
    }

    fn frames(&self, step: &str) -> Vec<Value> {
        let frames = objects(&self.text(&format!("{step}.json")));
        let errors = self.text(&format!("{step}.err"));
        assert!(!frames.is_empty(), "{step}: {errors}");
        frames
    }

    fn total(&self, step: &str) -> Value {
        self.frames(step)[0]["rows"][0].clone()
    }

    fn rate(&self, config: &str, cpu: u64) -> f64 {
        let rates = self.0.rates("cpu", config);
        rates.iter().find(|(own, _)| *own == cpu).unwrap().1
    }

    /// Each CPU's count of a raw event is true in every frame.
    fn assert_true_on_cpus(&self, step: &str, event: &str) {
        let rates = self.0.rates("cpu", &event.replacen('r', "0x", 1));
        for frame in self.frames(step) {
            let cpus = rows(&frame, "cpu");
            assert!(!cpus.is_empty(), "{frame}");
            for row in cpus {
                let (_, rate) = rates.iter().find(|(cpu, _)| row["id"] == *cpu).unwrap();
                let expected = rate * number(&frame["seconds"]);
                let what = format!("{step}: {event} in {row}");
                let found = row["counts"][event].as_f64().unwrap_or(f64::NAN);
                assert_close(found, expected, TOLERANCE, &what);
            }
        }
    }

    /// The last frame has gone down to the larger part of the back end, and has the CPU's true shares.
    fn assert_tree_is_true(&self, step: &str, cpu: u64) {
        let share = |event| self.rate(event, cpu) / self.rate("slots", cpu);
        let (backend, memory) = (share("topdown-be-bound"), share("topdown-mem-bound"));
        let core = backend - memory;
        let part = if core > memory {
            "core_bound"
        } else {
            "memory_bound"
        };
        let frame = self.frames(step).pop().unwrap();
        let what = format!("{step}: {frame}");
        assert_eq!(
            frame["bottleneck"],
            json!(["backend_bound", part]),
            "{what}"
        );
        for (node, expected) in [("backend_bound", backend), (part, core.max(memory))] {
            let found = number(&frame["rows"][0]["metrics"][node]);
            assert_close(found, expected, TOLERANCE, &what);
        }
    }

    /// A task's branches on a P-core and on an E-core account for its whole time.
    fn assert_branches_fill_the_time(&self, step: &str, e_core: u64) {
        let frames = self.frames(step);
        let count = |name: &str| -> f64 {
            let totals = frames.iter().map(|frame| &frame["rows"][0]);
            totals
                .filter_map(|total| total["counts"][name].as_f64())
                .sum()
        };
        let on_p = count("cpu_core/branches/") / self.rate("0xc4", 0);
        let on_e = count("cpu_atom/branches/") / self.rate("0xc4", e_core);
        let what = format!("{step}: {frames:?}");
        assert!(on_p > 0.05 && on_e > 0.05, "{what}");
        assert_close(on_p + on_e, count("task-clock") / 1e9, TOLERANCE, &what);
        assert!(frames[0]["rows"][0]["partial"].is_null(), "{what}");
    }

    /// Of the two threads that spin, one ran on a P-core and the other on an E-core.
    fn assert_each_thread_has_its_core_type(&self, step: &str, e_core: u64) {
        let frame = &self.frames(step)[0];
        let mut threads = rows(frame, "thread");
        threads.retain(|row| row["counts"]["task-clock"].as_f64() > Some(5e7));
        assert_eq!(threads.len(), 2, "{frame}");
        let places = [
            ("cpu_core", "cpu_atom", 0),
            ("cpu_atom", "cpu_core", e_core),
        ];
        for (thread, (own, other, cpu)) in threads.iter().zip(places) {
            let count = |name: &str| number(&thread["counts"][name]);
            let seconds = count(&format!("{own}/branches/")) / self.rate("0xc4", cpu);
            assert_close(
                seconds,
                count("task-clock") / 1e9,
                TOLERANCE,
                &thread.to_string(),
            );
            assert_eq!(count(&format!("{other}/branches/")), 0.0, "{thread}");
        }
    }
}

const BRANCHES: &str = "-e task-clock,cpu_core/branches/,cpu_atom/branches/";
/// Only the first four counters of a Golden Cove can count these.
const CONSTRAINED: [&str; 6] = ["r0e11", "r0e12", "r0e13", "r2012", "r2013", "r01d1"];

#[test]
#[ignore = "boots a kernel on the virtual PMU"]
fn kernel_a_task_on_a_hybrid_is_scaled_by_its_time_on_each_core_type() {
    let more = CONSTRAINED.map(|raw| format!("cpu_core/config=0x{}/", &raw[1..]));
    let more = more.join(",");
    let boot = Boot::new(
        "--kernel 6.12 --cpu raptorlake --cores 1 --ecores 2",
        &format!(
            r#"taskset -pc 0 $$
            MOVE='./spin 0.15; taskset -c 3 ./spin 0.1'
            step groups {BRANCHES},{more} -- sh -c "$MOVE"
            step threads {BRANCHES} -M retiring --by thread -- sh -c "$MOVE; true"
            step elsewhere -e cpu_atom/branches/ -- ./spin 0.05
            step atom -a -e cpu_atom/topdown-retiring/ -I 100 -n 1
            EIGHT=$(for n in 1 2 3 4 5 6 7 8; do printf cpu_core/event=0xc4,umask=$n/,; done)
            perf stat -a -o /dev/null -e "{{${{EIGHT%,}}}},cpu_core/event=0xc5/" sleep 100 & rival=$!
            sleep 0.5
            step rival {BRANCHES} -- sh -c "$MOVE"
            sh -c "kill -STOP \$\$; $MOVE" & pid=$!
            step attached {BRANCHES} -p $pid -I 300 & counting=$!
            frames attached 1; kill -CONT $pid; wait $counting
            kill $rival"#
        ),
    );
    boot.assert_branches_fill_the_time("groups", 3);
    boot.assert_branches_fill_the_time("rival", 3);
    boot.assert_branches_fill_the_time("attached", 3);
    boot.assert_each_thread_has_its_core_type("threads", 3);
    let frame = &boot.frames("threads")[0];
    for core_type in rows(frame, "type") {
        let retiring = number(&core_type["metrics"]["retiring"]);
        let is_alike = |row: &&Value| {
            let own = row["metrics"]["retiring"].as_f64();
            row["core_type"] == core_type["name"]
                && own.is_some_and(|own| (own - retiring).abs() < 0.02)
        };
        assert!(rows(frame, "task_type").iter().any(is_alike), "{frame}");
    }
    assert!(number(&boot.total("rival")["coverage"]) < 0.9);
    assert_eq!(boot.total("elsewhere")["counts"]["cpu_atom/branches/"], 0);
    assert_eq!(boot.text("elsewhere.err"), "");
    assert!(number(&boot.total("atom")["counts"]["cpu_atom/topdown-retiring/"]) > 0.0);
}

#[test]
#[ignore = "boots a kernel on the virtual PMU"]
fn kernel_a_hybrid_that_is_newer_than_its_kernel_counts_on_the_right_counters() {
    let constrained = CONSTRAINED.join(",");
    let boot = Boot::new(
        "--kernel 6.1 --cpu alderlake --cpuid 6:0xaa --cores 1 --ecores 1 --fault watchdog",
        &format!(
            r#"taskset -pc 0 $$
            step task {BRANCHES} -- sh -c './spin 0.1; taskset -c 2 ./spin 0.1'
            step threads {BRANCHES} --by thread -- sh -c './spin 0.1; taskset -c 2 ./spin 0.1; true'
            step elsewhere -e cpu_atom/branches/ -- ./spin 0.2
            sh -c 'kill -STOP $$; ./spin 0.2' & pid=$!
            step watched -e cpu_atom/branches/ -I 200 -p $pid & counting=$!
            frames watched 1; kill -CONT $pid; wait $counting
            step machine -a -e r00c4,r003c -I 200 -n 1
            perf stat -a -o /dev/null -e r00c5,r01c2,r02c2 sleep 100 & rival=$!
            sleep 0.5
            step placed -C 0 --by cpu -e r003c,r00c0,r00c4,r00c5,{constrained} -I 400 -n 1
            kill $rival"#
        ),
    );
    boot.assert_branches_fill_the_time("task", 2);
    boot.assert_each_thread_has_its_core_type("threads", 2);
    // A task that never ran on an E-core has a true zero there, and has lost nothing.
    for step in ["elsewhere", "watched"] {
        for frame in boot.frames(step) {
            let total = &frame["rows"][0];
            assert_eq!(total["counts"]["cpu_atom/branches/"], 0, "{frame}");
        }
        assert!(!boot.text(&format!("{step}.err")).contains("set-user-ID"));
    }
    boot.assert_true_on_cpus("machine", "r00c4");
    for event in ["r003c", "r00c0", "r00c4"].iter().chain(&CONSTRAINED) {
        boot.assert_true_on_cpus("placed", event);
    }
}

#[test]
#[ignore = "boots a kernel on the virtual PMU"]
fn kernel_values_outlive_rivals_late_cgroup_times_and_debians_paranoia() {
    let unit = include_str!("../../assets/pmctop.service");
    let mut lines = unit.lines();
    let granted = lines.find_map(|line| line.strip_prefix("CapabilityBoundingSet="));
    let granted = granted.unwrap().to_lowercase().replace("cap_", ",+");
    let granted = granted.replace(' ', "");
    let boot = Boot::new(
        "--kernel 6.12 --cpu sapphirerapids --sockets 1 --cores 1 --fault watchdog",
        &format!(
            r#"{DEFAULT_VIEW}
            mkdir /sys/fs/cgroup/job
            taskset -c 1 sh -c 'echo $$ > /sys/fs/cgroup/job/cgroup.procs; while :; do :; done' & job=$!
            until grep -q . /sys/fs/cgroup/job/cgroup.procs; do sleep 0.01; done
            step tree-cpu -C 1 --view tree -I 300 -n 2
            step tree-process -p $job --view tree -I 300 -n 2
            step tree-cgroup -G job --view tree -I 300 -n 2
            step tree-command --view tree -- taskset -c 1 ./spin 0.3
            step cgroup -G job -M frequency -I 150 & counting=$!
            frames cgroup 3; kill $job
            frames cgroup $(($(wc -l < cgroup.json) + 2)); kill $(pgrep -P $counting); wait

            beside() {{
                local name=$1 events=$2; shift 2
                step $name "$@" -I 300 & local counting=$!
                frames $name 1
                perf stat -C 1 -o /dev/null -e $events sleep 1.5
                frames $name $(($(wc -l < $name.json) + 3)); kill $(pgrep -P $counting); wait
            }}
            beside slots slots:D --view topdown -e r00c4
            beside general r01d1:D,r02d1:D -e r0e11,r0e12,r0e13,r2012

            echo 3 > /proc/sys/kernel/perf_event_paranoid
            count="$PMCTOP stat --format json -e r00c4 -I 100 -n 1"
            setpriv --bounding-set -all{granted} $count > service.json 2> service.err
            setpriv --bounding-set -all,+perfmon $count 2> perfmon.err; true"#
        ),
    );
    for step in ["tree-cpu", "tree-process", "tree-cgroup", "tree-command"] {
        boot.assert_tree_is_true(step, 1);
    }

    check_default_view(&boot.0);
    let frames = boot.frames("cgroup");
    // The kernel reports no time until the cgroup's work ends, after the third frame.
    for frame in &frames[..3] {
        let clock = &frame["rows"][0]["metrics"]["frequency"];
        let found = clock.as_f64().unwrap_or(f64::NAN);
        assert_close(found, boot.rate("0x3c", 1), 0.02, &format!("{frame}"));
    }
    for frame in &frames[3..] {
        assert!(frame["rows"][0]["counts"]["cycles"].is_number(), "{frame}");
    }

    let frames = boot.frames("slots");
    let retiring = |frame: &Value, cpu: usize| {
        let row = rows(frame, "cpu")[cpu];
        let reason = row["missing"]["retiring"].as_str().map(str::to_owned);
        row["metrics"]["retiring"].as_f64().ok_or(reason)
    };
    let no_turn = Err(Some("the events got no turn on the counters".to_owned()));
    assert!(frames.iter().any(|frame| retiring(frame, 1) == no_turn));
    assert!(frames.iter().all(|frame| retiring(frame, 0).is_ok()));
    let (first, last) = (&frames[0], &frames[frames.len() - 1]);
    let back = retiring(last, 1).unwrap();
    assert_close(back, retiring(first, 1).unwrap(), 0.02, "retiring");

    let frames = boot.frames("general");
    let total = |frame: &Value| frame["rows"][0].clone();
    let is_split = |total: Value| total["partial"].is_null() && number(&total["coverage"]) < 0.9;
    assert!(frames.iter().map(total).any(is_split), "{frames:?}");
    assert!(number(&total(&frames[frames.len() - 1])["coverage"]) > 0.99);

    boot.assert_true_on_cpus("service", "r00c4");
    assert!(
        boot.text("perfmon.err")
            .contains("CAP_PERFMON is not enough")
    );
}

#[test]
#[ignore = "boots a kernel on the virtual PMU"]
fn kernel_no_group_starves_under_haswells_erratum_workaround() {
    let boot = Boot::new(
        "--kernel 6.1 --cpu haswell --cores 2",
        &format!(
            "step l1 --view l1 -e r81d0,r82d0,r0151 -I 300 -n 5; {}",
            steady_ipc_script()
        ),
    );
    check_steady_ipc(&boot.0);
    for event in ["r81d0", "r82d0", "r0151"] {
        boot.assert_true_on_cpus("l1", event);
    }
    for frame in boot.frames("l1") {
        for row in rows(&frame, "cpu") {
            assert!(row["missing"].is_null(), "{row}");
            assert!(number(&row["coverage"]) > 0.2, "{row}");
        }
    }
}
