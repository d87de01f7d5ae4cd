//! `--by process` and `--by cgroup`. The tests keep to a cgroup of their own, so other work does not matter.

use std::process::Command;

use serde_json::Value;

use crate::common::{assert_close, json_lines, number, pmctop, rows, stdout};
use crate::helpers::{Cgroup, Process, load, mark, report, row, shell};

fn follow(options: &str, cgroup: &Cgroup) -> Process {
    Process::start(&mut pmctop(&format!(
        "stat -e task-clock,page-faults -I 500 --format json -G {} {options}",
        cgroup.name
    )))
}

#[test]
#[ignore = "needs root and cgroups"]
fn root_processes_are_followed_as_they_come_and_go() {
    let cgroup = Cgroup::new("processes");
    let spinner = cgroup.run("spin", "spinner");
    let mut stat = follow("--by process", &cgroup);
    stat.frame_where(|frame| row(frame, "process", "spinner").is_some());
    let churner = cgroup.run("churn", "churner");
    let missed = stat.frame_where(|frame| frame.get("left_out").is_some());
    assert!(
        missed["left_out"]["tasks"] == 1 && missed["rows"][0]["partial"]["task-clock"].is_string(),
        "{missed}"
    );

    stat.frame_where(|frame| row(frame, "process", "churner").is_some());
    for frame in [stat.frame(), stat.frame(), stat.frame()] {
        let [quiet, faulting] =
            ["spinner", "churner"].map(|name| row(&frame, "process", name).unwrap());
        assert_eq!(
            (&quiet["id"], &faulting["id"]),
            (&spinner.id().into(), &churner.id().into())
        );
        // All of its faults are in threads that started after we did.
        assert!(
            number(&quiet["counts"]["page-faults"]) < 10.0
                && number(&faulting["counts"]["page-faults"]) >= 50.0,
            "{frame}"
        );
        let sum =
            number(&quiet["counts"]["task-clock"]) + number(&faulting["counts"]["task-clock"]);
        assert_close(
            number(&frame["rows"][0]["counts"]["task-clock"]),
            sum,
            1e-9,
            "the total",
        );
    }
    drop(spinner);
    stat.frame_where(|frame| {
        row(frame, "process", "spinner").is_none() && row(frame, "process", "churner").is_some()
    });
}

#[test]
#[ignore = "needs root, cgroups and two CPUs"]
fn root_cpus_choose_the_processes_that_run_on_them() {
    let cgroup = Cgroup::new("pinned");
    let pinned = ["0", "1"].map(|cpu| {
        Process::start(
            Command::new("taskset")
                .args(["-c", cpu])
                .arg(load())
                .arg("spin"),
        )
    });
    pinned.iter().for_each(|process| cgroup.take(process));
    let mut stat = follow("--by process -C 1", &cgroup);
    let ids = |frame: &Value| {
        rows(frame, "process")
            .iter()
            .map(|row| row["id"].clone())
            .collect::<Vec<_>>()
    };
    stat.frame_where(|frame| ids(frame) == [pinned[1].id()]);
    assert_eq!(ids(&stat.frame()), [pinned[1].id()]);
}

#[test]
#[ignore = "needs root and cgroups"]
fn root_descriptors_are_bounded_and_the_rest_is_left_out() {
    let cgroup = Cgroup::new("bounded");
    let mut crowd = cgroup.run("faults 40 100", "crowd");
    let _spinner = cgroup.run("spin", "spinner");
    crowd.line();
    let script = format!(
        "ulimit -n 64; exec $0 stat -e task-clock,page-faults -I 500 --format json --by process -G {}",
        cgroup.name
    );
    let mut stat =
        Process::start(Command::new("bash").args(["-c", &script, crate::common::PMCTOP]));
    stat.frame_where(|frame| row(frame, "process", "spinner").is_some());
    crowd.say();
    stat.frame_where(|frame| frame["left_out"]["tasks"] == 1);
    assert!(row(&stat.frame(), "process", "crowd").is_none());
}

#[test]
#[ignore = "needs root and cgroups"]
fn root_leaf_cgroups_are_followed_as_they_come_and_go() {
    let top = Cgroup::new("leaves");
    let (first, middle) = (top.child("first"), top.child("middle"));
    let _spinner = first.run("spin", "spinner");
    let mut stat = follow("--by cgroup", &top);
    stat.frame_where(|frame| row(frame, "cgroup", &first.name).is_some());
    let second = middle.child("second");
    let churner = second.run("churn", "churner");
    let frame = stat.frame_where(|frame| row(frame, "cgroup", &second.name).is_some());
    let faults = |name| number(&row(&frame, "cgroup", name).unwrap()["counts"]["page-faults"]);
    assert!(
        rows(&frame, "cgroup").len() == 2
            && faults(&first.name) < 10.0
            && faults(&second.name) >= 50.0,
        "{frame}"
    );
    drop((churner, second));
    stat.frame_where(|frame| rows(frame, "cgroup").len() == 1);
}

#[test]
#[ignore = "needs root and cgroups"]
fn root_names_stay_text_in_every_output_and_in_a_recording() {
    const NAME: &str = "=a\",\n\x1b[2J<b>|";
    let top = Cgroup::new("names");
    // The kernel allows no newline in a cgroup's name.
    let leaf = top.child(&NAME.replace('\n', ""));
    let _spinner = leaf.run("spin", NAME);
    for (level, name) in [("process", NAME), ("cgroup", &leaf.name)] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("names").display().to_string();
        assert!(
            shell(&format!(
                "$PMCTOP record -o {file} --by {level} -G {} -I 500 -n 3",
                top.name
            ))
            .status
            .success()
        );
        let replay = |format: &str| {
            pmctop(&format!("stat --replay {file} --format {format}"))
                .output()
                .unwrap()
        };
        assert!(
            json_lines(&replay("json"))
                .iter()
                .any(|frame| row(frame, level, name).is_some())
        );
        let table = replay("csv").stdout;
        let records: Vec<_> = csv::Reader::from_reader(&table[..])
            .records()
            .map(Result::unwrap)
            .collect();
        let shown = &records.iter().find(|record| &record[2] == level).unwrap()[4];
        assert!(
            !shown.starts_with('=') && shown.contains("=a\",") && shown.ends_with("[2J<b>|"),
            "{shown}"
        );
        for format in ["table", "csv", "json", "markdown", "html"] {
            let text = stdout(&replay(format));
            assert!(
                text.contains("2J") && !text.contains('\x1b') && !text.contains("\",\n"),
                "{text}"
            );
            assert!(
                !matches!(format, "markdown" | "html") || !text.contains("<b>"),
                "{text}"
            );
        }
    }
}

#[test]
#[ignore = "needs root and cgroups"]
fn root_work_with_no_row_is_all_left_out() {
    let top = Cgroup::new("left-out");
    let _leaf = top.child("leaf");
    // The processes are too short to be seen, and their cgroup has no row because it has a child.
    let script = format!(
        "echo $$ > {}/cgroup.procs; for n in $(seq 20); do {} burn 20; done",
        top.folder.display(),
        load().display()
    );
    for level in ["process", "cgroup"] {
        let before = top.nanoseconds();
        let output = shell(&format!(
            "$PMCTOP stat -e task-clock --format json --by {level} -G {} -- sh -c '{script}'",
            top.name
        ));
        let frame = &report(&output)[0];
        let left_out = 1e9 * number(&frame["left_out"]["cpus"]) * number(&frame["seconds"]);
        let in_rows = frame["rows"][0]["counts"]["task-clock"].as_f64();
        let whole = left_out + in_rows.unwrap_or(0.0);
        assert_close(whole, top.nanoseconds() - before, 0.05, level);
        assert!(mark(&frame["rows"][0]).is_some(), "{frame}");
    }
}

#[test]
#[ignore = "needs root and cgroups"]
fn root_work_that_has_a_row_is_not_left_out() {
    let top = Cgroup::new("first");
    let leaf = top.child("leaf");
    let _spinner = leaf.run("spin", "spinner");
    for level in ["process", "cgroup"] {
        let arguments = format!("stat -e task-clock -I 100 -n 6 --format json --by {level} -G");
        for frame in json_lines(&pmctop(&arguments).arg(&top.name).output().unwrap()) {
            assert_eq!(rows(&frame, level).len(), 1, "{frame}");
            assert!(frame.get("left_out").is_none(), "{frame}");
            assert_eq!(mark(&frame["rows"][0]), None);
        }
    }
}

#[test]
#[ignore = "needs root and cgroups"]
fn root_a_reused_pid_gets_a_row_of_its_own() {
    let limit = std::fs::read_to_string("/proc/sys/kernel/pid_max").unwrap();
    let is_free = |id: &u32| !std::path::Path::new(&format!("/proc/{id}")).exists();
    // Half a cycle away from the pids that are being given out.
    let limit: u32 = limit.trim().parse().unwrap();
    let far = (std::process::id() + limit / 2) % limit;
    let id = (far.clamp(300, limit - 300)..limit).find(is_free).unwrap();
    let cgroup = Cgroup::new("reuse");
    let mut parent = cgroup.run(&format!("reuse {id}"), "parent");
    parent.say_line("first");
    let mut stat = follow("--by process", &cgroup);
    stat.frame_where(|frame| row(frame, "process", "first").is_some());
    parent.say_line("second");
    let frame = stat.frame_where(|frame| row(frame, "process", "second").is_some());
    let second = row(&frame, "process", "second").unwrap();
    assert_eq!((&second["id"], mark(second)), (&id.into(), None));
    assert!(number(&second["counts"]["task-clock"]) > 1e6, "{frame}");
    drop(parent);
    stat.frame_where(|frame| rows(frame, "process").is_empty());
}
