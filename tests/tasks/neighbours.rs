//! The `neighbours` view, on the virtual PMU's resctrl and this machine's own cgroups.

use std::process::Command;

use serde_json::{Value, json};

use crate::common::{
    Rig, assert_close, json_lines, number, objects, pmctop, rows, shared, stderr, stdout,
};
use crate::helpers::{Cgroup, load};

const TASKS: &str =
    "--task noisy,bandwidth=4e9,occupancy=6e6 --task quiet,bandwidth=3e8,occupancy=1e6";

/// What a script on the rig can call. `until_frame` waits for a new frame that matches a pattern.
const FUNCTIONS: &str = r#"
    set -e
    trap 'kill $(jobs -p) 2>/dev/null; wait' EXIT
    R=/sys/fs/resctrl
    run() { (echo 0 > $TOP/$1/cgroup.procs; LOAD_NAME=$2 exec $LOAD trickle) & }
    await() { for _ in $(seq 600); do if eval "$1"; then return; fi; sleep 0.1; done; echo "never: $1" >&2; false; }
    named() { await "grep -qx $2 /proc/$1/comm"; }
    is_in() { grep -q "^mon:$2" /proc/$1/cpu_resctrl_groups; }
    stat="$PMCTOP stat --view neighbours -G $TOP --format json"
    watch() { : > frames; $stat -I 500 "$@" >> frames & watcher=$!; }
    next_frames() { await "[ \$(wc -l < frames) -ge $(($(wc -l < frames) + $1)) ]"; }
    show() { next_frames 3; head -n $(wc -l < frames) frames | tail -n 1; }
    end() { kill $watcher; wait $watcher; }
"#;

/// A rig with resctrl, and a cgroup with a child for each name.
struct Node {
    rig: Rig,
    // The children are removed first.
    _children: Vec<Cgroup>,
    top: Cgroup,
}

impl Node {
    fn new(name: &str, options: &str, children: &[&str]) -> Self {
        let top = Cgroup::new(name);
        Self {
            rig: Rig::new(&format!("{options} {TASKS}")),
            _children: children.iter().map(|name| top.child(name)).collect(),
            top,
        }
    }

    /// The frames that a script prints. It must leave resctrl as it found it.
    fn run(&self, script: &str) -> Vec<Value> {
        let mut command = self.rig.script(&format!("{FUNCTIONS}{script}"));
        command.env("TOP", &self.top.folder).env("LOAD", load());
        let frames = json_lines(&command.output().unwrap());
        let report = self.rig.report();
        for list in ["groups_left", "threads_taken", "foreign_groups_removed"] {
            assert_eq!(report[list], json!([]), "{list}");
        }
        frames
    }
}

#[track_caller]
fn labelled<'a>(frame: &'a Value, label: &str) -> &'a Value {
    let mut rows = frame["rows"].as_array().unwrap().iter();
    let has_label = |row: &&Value| {
        row["label"]
            .as_str()
            .is_some_and(|own| own.starts_with(label))
    };
    rows.find(has_label)
        .unwrap_or_else(|| panic!("no {label} in {frame}"))
}

/// Occupancy is a level, so it says exactly whose threads are in a row's groups, however the host stalls.
#[track_caller]
fn assert_holds(frame: &Value, label: &str, bytes: f64) {
    let found = &labelled(frame, label)["metrics"]["l3_occupancy"];
    assert!(found.is_number(), "{frame}");
    assert_close(number(found), bytes, 0.002, label);
}

#[track_caller]
fn assert_lacks(frame: &Value, label: &str, metric: &str, reason: &str) {
    let row = labelled(frame, label);
    let why = row["missing"][metric].as_str().unwrap_or_default();
    assert!(
        row["metrics"][metric].is_null() && why.contains(reason),
        "{row}"
    );
}

#[test]
fn the_demo_names_its_noisy_neighbour() {
    for (options, name) in [
        ("", "batch/reindex-29471/reindex has"),
        ("--by process", "reindex 5307 has"),
    ] {
        let line = format!("stat --demo --view neighbours -n 1 -I 20 --format json {options}");
        let frames = json_lines(&pmctop(&line).output().unwrap());
        let verdict = frames[0]["verdict"].as_str().unwrap();
        assert!(
            verdict.starts_with(&format!("Noisy neighbour: {name}")),
            "{verdict}"
        );
    }
}

#[test]
fn a_cgroup_alone_is_no_neighbour_and_other_views_name_the_worst_of_several() {
    let verdict = |options: &str| {
        let line = format!("stat --demo -n 1 -I 20 --format json {options}");
        json_lines(&pmctop(&line).output().unwrap())[0]["verdict"].to_string()
    };
    let alone = verdict("--view neighbours -G reindex");
    assert!(alone.contains("Memory heavy"), "{alone}");
    let among = verdict("--view memory -G reindex,shop");
    assert!(among.contains("batch/reindex-29471/reindex"), "{among}");
}

#[test]
#[ignore = "needs the virtual PMU and cgroups"]
fn rig_traffic_and_occupancy_are_the_true_ones_on_two_sockets() {
    for cpu in ["icelake-sp", "sapphirerapids", "zen4-epyc"] {
        let shape = format!("--cpu {cpu} --sockets 2 --cores 2 --smt 1 --resctrl on");
        let truth = |event: &str, name: &str| -> f64 {
            let line = format!("rate {shape} {TASKS} resctrl {event} {name}");
            let mut rate = Command::new(shared().join("vpmu/vpmu"));
            let output = rate.args(line.split(' ')).output().unwrap();
            stdout(&output).trim().parse().unwrap()
        };
        let node = Node::new("rates", &shape, &["batch.service", "web.service"]);
        // The second socket has one of the noisy threads.
        let frames = node.run(
            "run batch.service noisy; named $! noisy; taskset -pc 3 $! > /dev/null
             run batch.service noisy; named $! noisy
             run web.service quiet; named $! quiet
             $stat -I 1500 -n 4",
        );
        for (label, name, threads) in [("batch", "noisy", 2.0), ("web", "quiet", 1.0)] {
            assert_holds(&frames[3], label, threads * truth("llc_occupancy", name));
            // A read of the rig can be late. Over several intervals, only the first and the last count.
            let total = |value: &dyn Fn(&Value) -> f64| frames[1..].iter().map(value).sum::<f64>();
            let of_row =
                |frame: &Value, part: &str, key: &str| number(&labelled(frame, label)[part][key]);
            let bytes = total(&|frame| of_row(frame, "counts", "memory_bytes"));
            let seconds = total(&|frame| {
                of_row(frame, "counts", "memory_bytes") / of_row(frame, "metrics", "memory_traffic")
            });
            assert_close(
                bytes / seconds,
                threads * truth("mbm_total_bytes", name),
                0.02,
                cpu,
            );
        }
        let verdict = frames[3]["verdict"].as_str().unwrap();
        assert!(
            verdict.starts_with("Noisy neighbour: batch.service has 9"),
            "{verdict}"
        );
    }
}

#[test]
#[ignore = "needs the virtual PMU and cgroups"]
fn rig_other_owners_groups_are_read_where_they_match_and_never_emptied() {
    let options = "--cpu zen4 --cores 2 --resctrl foreign=mon_groups/own:own --resctrl foreign=gold:gold --resctrl foreign=iron:iron --task iron,occupancy=4e6 \
        --resctrl foreign=mon_groups/both:both --resctrl foreign=mon_groups/late --task own,occupancy=2e6 --task gold,occupancy=3e6";
    let names = [
        "a.scope", "b.scope", "c.scope", "d.scope", "e.scope", "f.scope", "g.scope",
    ];
    let frames = Node::new("owners", options, &names).run(
        r#"run a.scope own; await "is_in $! own"
           run a.scope quiet; named $! quiet
           run b.scope gold; gold=$!; await "grep -qx $gold $R/gold/tasks"
           run c.scope both; await "is_in $! both"
           run d.scope both; await "is_in $! both"
           run f.scope iron; await "grep -qx $! $R/iron/tasks"
           run g.scope iron; iron=$!; await "grep -qx $iron $R/iron/tasks"
           run e.scope noisy; late=$!; named $! noisy
           watch; await "is_in $late pmctop"; show
           is_in $gold '$'; grep -qx $iron $R/iron/tasks
           echo $late > $R/mon_groups/late/tasks; next_frames 1; show
           end; is_in $late late"#,
    );
    for frame in &frames {
        assert_holds(frame, "a.scope", 2e6 + 1e6);
        assert_holds(frame, "b.scope", 3e6);
        assert_lacks(frame, "c.scope", "memory_traffic", "another program's");
        assert_lacks(frame, "d.scope", "l3_occupancy", "another program's");
        assert_holds(frame, "e.scope", 6e6);
        // Two rows in one control group each get a group under it.
        assert_holds(frame, "f.scope", 4e6);
        assert_holds(frame, "g.scope", 4e6);
        assert!(
            frame["verdict"]
                .as_str()
                .unwrap()
                .ends_with("2 other rows have no value.")
        );
    }
}

#[test]
#[ignore = "needs the virtual PMU and cgroups"]
fn rig_threads_are_followed_as_they_join_and_leave() {
    let node = Node::new(
        "moves",
        "--cpu zen4 --cores 2 --resctrl on",
        &["a.scope", "b.scope"],
    );
    let frames = node.run(
        r#"run a.scope quiet; first=$!; named $! quiet
           run b.scope quiet; named $! quiet
           watch; await "is_in $first pmctop"
           run a.scope noisy; noisy=$!; await "is_in $noisy pmctop"; show
           echo $noisy > $TOP/b.scope/cgroup.procs; show
           echo $noisy > $TOP/../cgroup.procs; show
           end"#,
    );
    for (frame, [a, b]) in frames.iter().zip([[7e6, 1e6], [1e6, 7e6], [1e6, 1e6]]) {
        assert_holds(frame, "a.scope", a);
        assert_holds(frame, "b.scope", b);
    }
}

#[test]
#[ignore = "needs the virtual PMU and cgroups"]
fn rig_no_id_and_no_value_are_missing_with_their_reasons() {
    let options = "--cpu zen4 --cores 2 --resctrl rmids=3 --resctrl foreign=mon_groups/held";
    let frames = Node::new("scarce", options, &["a.scope", "b.scope"]).run(
        r#"run a.scope quiet; first=$!; named $! quiet
           watch; await "is_in $first pmctop"
           run b.scope noisy; await "grep -q 'monitoring id' frames"; show
           echo unavailable=mbm_total_bytes > /dev/vpmu/fault; show
           end"#,
    );
    assert_lacks(&frames[0], "b.scope", "memory_traffic", "no monitoring id");
    assert!(
        frames[0]["rows"][0]["partial"]["memory_traffic"].is_string(),
        "{}",
        frames[0]
    );
    assert_lacks(&frames[1], "a.scope", "memory_traffic", "Unavailable");
    assert_holds(&frames[1], "a.scope", 1e6);
}

#[test]
#[ignore = "needs the virtual PMU and cgroups"]
fn rig_fifty_kills_leave_no_group_and_take_no_thread() {
    let options = "--cpu zen4 --cores 1 --smt 1 --no-msr --resctrl foreign=mon_groups/own:own";
    let node = Node::new("kills", options, &["a.scope", "b.scope"]);
    // Each kill comes at some time after the journal is opened. Every tenth takes the guardian too.
    node.run(
        r#"run a.scope own; await "is_in $! own"
           run b.scope noisy; named $! noisy
           RANDOM=1; signals=(KILL KILL KILL TERM HUP)
           for round in $(seq 50); do
               $stat -I 50 > /dev/null 2>> errors & victim=$!
               until compgen -G "/run/pmctop/$victim-*.groups" > /dev/null; do kill -0 $victim; sleep 0.01; done
               sleep 0.$(printf %03d $((RANDOM % 300)))
               if [ $((round % 10)) = 0 ]; then
                   await 'compgen -G "$R/mon_groups/pmctop-$victim-*" > /dev/null'
                   kill -KILL $(cat /proc/$victim/task/*/children) $victim; wait $victim || true
                   compgen -G "$R/mon_groups/pmctop-$victim-*" > /dev/null
                   $PMCTOP list families 2>&1 | grep -c 'removed the resctrl groups' > /dev/null
               else
                   kill -${signals[RANDOM % 5]} $victim; wait $victim || true
               fi
               await '! compgen -G "/run/pmctop/*.groups" > /dev/null'
               [ "$(ls $R/mon_groups)" = own ]
           done 2> >(grep -v Killed >&2)
           ! grep -i 'restore\|resctrl' errors >&2"#,
    );
}

#[test]
#[ignore = "needs the virtual PMU and cgroups"]
fn rig_without_resctrl_the_cores_name_the_neighbour_and_other_views_make_no_group() {
    let top = Cgroup::new("plain");
    let _children = ["noisy.service", "web.service"].map(|name| top.child(name));
    let run = |options: &str, script: &str| {
        let rig = Rig::new(&format!("--cpu sapphirerapids --cores 2 {options}"));
        let start = "run noisy.service a; named $! a; run web.service b; named $! b";
        let mut command = rig.script(&format!("{FUNCTIONS}{start}\n{script}"));
        let output = command
            .env("TOP", &top.folder)
            .env("LOAD", load())
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
        objects(&stdout(&output))
    };
    let frames = run("--task noisy.service,cache-misses=200", "watch; show; end");
    let verdict = frames[0]["verdict"].as_str().unwrap();
    assert!(
        verdict.starts_with("Noisy neighbour: noisy.service"),
        "{verdict}"
    );
    assert!(
        frames[0]["notes"][0]
            .as_str()
            .unwrap()
            .contains("no resctrl; most Xeons")
    );

    let script = r#"stat="$PMCTOP stat --by cgroup -G $TOP --format json"
        watch; next_frames 1; [ -z "$(ls $R/mon_groups)" ]; end
        watch -M l3_occupancy; show; end"#;
    let frames = run("--resctrl on --task web.service,occupancy=2e6", script);
    assert_eq!(rows(&frames[0], "cgroup").len(), 2);
    assert_holds(&frames[0], "web.service", 2e6);
}
