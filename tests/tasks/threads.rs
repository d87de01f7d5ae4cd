//! `--by thread` and `-t`, on threads whose page faults are known.

use serde_json::Value;

use crate::common::{number, objects, pmctop, rows, stderr, stdout};
use crate::helpers::{Cgroup, Process, count, row, shell};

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
