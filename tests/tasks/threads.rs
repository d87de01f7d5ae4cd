//! `--by thread` and `-t`, on threads whose page faults are known.

use serde_json::Value;

use crate::common::{Rig, assert_close, number, objects, pmctop, rows, stderr, stdout};
use crate::helpers::{Cgroup, Process, count, load, row, shell};

fn team(arguments: &str) -> Process {
    let mut team = Process::load(&format!("team {arguments}"), "team");
    assert_eq!(team.line().unwrap(), "ready");
    team
}

fn thread_ids(process: &Process) -> Vec<u32> {
    pmctop_drivers::sysfs::Sysfs::default().threads(process.id())
}

/// The frame of one round of a team's work.
fn count_a_round(team: &mut Process, options: &str) -> Value {
    let mut command = pmctop(&format!("stat {options} --format json -o - -- sh -c"));
    let mut stat = Process::start(command.arg("echo counting; read line"));
    assert_eq!(stat.line().unwrap(), "counting");
    team.say();
    assert_eq!(team.line().unwrap(), "done");
    stat.say();
    stat.frame()
}

/// A thread has a few faults besides, for its stack and its code.
#[track_caller]
fn assert_faults(frame: &Value, name: &str, pages: u32) {
    let thread = row(frame, "thread", name).unwrap_or_else(|| panic!("no {name} in {frame}"));
    let extra = number(&thread["counts"]["page-faults"]) - f64::from(pages);
    assert!((0.0..20.0).contains(&extra), "{pages} pages: {thread}");
}

#[track_caller]
fn assert_threads_add_up(frame: &Value) {
    let threads = rows(frame, "thread").into_iter();
    let sum: f64 = threads
        .map(|row| number(&row["counts"]["page-faults"]))
        .sum();
    assert_eq!(sum, count(frame, "page-faults"));
}

#[test]
#[ignore = "needs root"]
fn root_each_thread_of_a_process_has_its_own_faults() {
    let mut team = team("40 100");
    let pid = team.id();
    let frame = count_a_round(&mut team, &format!("-e page-faults -p {pid} --by thread"));
    for worker in 1..=40 {
        assert_faults(&frame, &format!("worker-{worker}"), 100 * worker);
    }
    assert_faults(&frame, "team", 0);
    assert_threads_add_up(&frame);
    let threads = rows(&frame, "thread");
    assert!(threads.iter().all(|row| row["pid"] == pid));
    assert_eq!(threads.len(), 41);
}

#[test]
#[ignore = "needs root"]
fn root_named_threads_are_counted_alone_and_until_they_end() {
    let mut team = team("3 1000");
    let ids = thread_ids(&team);
    let options = format!("-e page-faults -t {},{},{}", ids[1], ids[3], ids[1]);
    let frame = count_a_round(&mut team, &options);
    assert_eq!(rows(&frame, "thread").len(), 2);
    assert_faults(&frame, "worker-1", 1000);
    assert_faults(&frame, "worker-3", 3000);
    assert_threads_add_up(&frame);
    assert_eq!(row(&frame, "thread", "worker-3").unwrap()["id"], ids[3]);

    let sampled = count_a_round(&mut team, &format!("{options} --by function"));
    assert_eq!(count(&sampled, "page-faults"), 4000.0);
    let functions = rows(&sampled, "function").into_iter();
    let faults = functions.map(|row| row["counts"]["page-faults"].as_f64().unwrap_or(0.0));
    assert!((2000.0..6000.0).contains(&faults.sum::<f64>()), "{sampled}");

    let of_process = format!("-e page-faults -p {} --by thread", team.id());
    let mut stats = [options, of_process]
        .map(|options| Process::start(&mut pmctop(&format!("stat {options} -I 20 --format csv"))));
    for stat in &mut stats {
        assert!(stat.line().unwrap().ends_with(",remarks,pid"));
    }
    drop(team);
    for mut stat in stats {
        while stat.line().is_some() {}
        assert!(stat.child.wait().unwrap().success());
    }
}

#[test]
#[ignore = "needs root and cgroups"]
fn root_the_busiest_threads_of_a_cgroup_are_recorded_and_replayed() {
    let cgroup = Cgroup::new("threads");
    let inside = cgroup.run("spin", "inside");
    let _outside = Process::load("trickle", "outside");
    let output = shell(&format!(
        "$PMCTOP record -o t.pmc -G {} --by thread -e task-clock -I 300 -n 3 &&
        $PMCTOP stat --replay t.pmc -I 1h --format json",
        cgroup.name
    ));
    let frames = objects(&stdout(&output));
    let threads = rows(&frames[0], "thread");
    assert_eq!(threads.len(), 1, "{}", frames[0]);
    assert_eq!(threads[0]["name"], "inside");
    assert_eq!(threads[0]["pid"], inside.id());
    assert!(number(&threads[0]["counts"]["task-clock"]) > 0.0);
}

#[test]
#[ignore = "needs root"]
fn root_what_has_no_threads_is_refused() {
    for (arguments, why) in [
        ("-t 2147483647", "there is no thread 2147483647"),
        (
            "-p 2147483647 --by thread",
            "there is no process 2147483647",
        ),
        ("-t 1 --by cpu", "with -t the levels are"),
        ("-t 1 -p 1", "cannot be used with"),
    ] {
        let output = pmctop(&format!("stat -n 1 {arguments}")).output().unwrap();
        assert!(!output.status.success());
        assert!(stderr(&output).contains(why), "{}", stderr(&output));
    }
}

#[test]
#[ignore = "needs root, and a kernel that reports ended threads"]
fn root_every_thread_of_a_command_has_its_row() {
    let load = load().display();
    let script = format!("sh -c '{load} brief 300 50; true'");
    let output = shell(&format!(
        "set -e
        $PMCTOP stat --by thread -e page-faults,task-clock --format json -o - -- {script}
        $PMCTOP record -o t.pmc --by thread -e page-faults,task-clock -I 10 -- {script}
        $PMCTOP stat --replay t.pmc -I 1h --format json"
    ));
    let frames = objects(&stdout(&output));
    assert_eq!(frames.len(), 2, "{}", stderr(&output));
    for frame in &frames {
        assert_eq!(rows(frame, "thread").len(), 302);
        let process = row(frame, "thread", "load").unwrap();
        assert_eq!(process["id"], process["pid"]);
        assert_ne!(process["pid"], row(frame, "thread", "sh").unwrap()["pid"]);
        for number in 1..=300 {
            let name = format!("brief-{number}");
            assert_faults(frame, &name, 50 + number);
            let thread = row(frame, "thread", &name).unwrap();
            assert_eq!(thread["pid"], process["pid"]);
            assert!(thread.get("partial").is_none(), "{thread}");
        }
        assert_threads_add_up(frame);
    }
}

#[test]
#[ignore = "needs root"]
fn root_a_commands_thread_has_its_counts_in_the_interval_of_its_work() {
    let mut command = pmctop("stat --by thread -e page-faults -I 100 --format json -o - --");
    let mut stat = Process::start(command.arg(load()).args(["team", "2", "1000"]));
    let next_frame = |stat: &mut Process| loop {
        if let Ok(frame) = serde_json::from_str::<Value>(&stat.line().unwrap()) {
            return frame;
        }
    };
    while row(&next_frame(&mut stat), "thread", "worker-2").is_none() {}
    stat.say();
    let mut faults = 0.0;
    for _ in 0..100 {
        let frame = next_frame(&mut stat);
        faults += number(&row(&frame, "thread", "worker-2").unwrap()["counts"]["page-faults"]);
        if faults >= 2000.0 {
            break;
        }
    }
    assert!((2000.0..2020.0).contains(&faults), "{faults}");
    drop(stat.child.stdin.take());
    assert!(stat.child.wait().unwrap().success());
}

#[test]
#[ignore = "needs root, and a kernel that reports ended threads"]
fn root_a_thread_that_outlives_its_command_is_not_given_to_another() {
    let output = shell(
        "set -e; mkfifo end
        $PMCTOP stat --by thread -e page-faults --format json -o - -- sh -c 'cat end >/dev/null &'
        echo >end",
    );
    let frame = &objects(&stdout(&output))[0];
    assert!(count(frame, "page-faults") > 0.0);
    assert_eq!(rows(frame, "thread").len(), 2);
    for thread in rows(frame, "thread") {
        let why = thread["missing"]["page-faults"].as_str().unwrap();
        assert!(why.contains("outlived the command"), "{why}");
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_task_on_a_hybrid_has_the_top_down_of_its_core_type() {
    let rig = Rig::new(
        "--cpu alderlake --cores 1 --ecores 1 --rate cpu:topdown-retiring=0.2/slot,cpu=0-1 --rate cpu:topdown-retiring=0.6/slot,cpu=2",
    );
    for (cpu, core_type, retiring) in [(0, "p", 0.2), (2, "e", 0.6)] {
        for (option, scope) in [("-p", "process"), ("-t", "thread")] {
            let script = format!(
                "taskset -pc {cpu} $$ >/dev/null; $PMCTOP stat {option} $$ --view topdown -I 100 -n 1 --format json; true"
            );
            let frame = &objects(&stdout(&rig.script(&script).output().unwrap()))[0];
            let own = &rows(frame, scope)[0]["metrics"]["retiring"];
            assert_close(number(own), retiring, 0.02, &frame.to_string());
            let parts = rows(frame, "task_type");
            assert_eq!(parts.len(), 2);
            for part in parts {
                let expected = if part["core_type"] == core_type {
                    own
                } else {
                    &Value::Null
                };
                assert_eq!(&part["metrics"]["retiring"], expected);
            }
        }
    }
}
