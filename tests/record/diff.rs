//! `diff`, on recordings whose answers are plain arithmetic.

use std::path::Path;

use pmctop_core::plan::{Plan, Selection, Target};
use pmctop_core::sample::{Reading, Sample};
use serde_json::{Value, json};

use crate::commands::{assert_fails, run_in};
use crate::common::{assert_close, json_lines, number, stdout};
use crate::made::{Demo, of_cgroups, write};

/// Two CPUs that each count these instructions and cycles, in intervals of one second.
fn run(intervals: &[[u64; 2]]) -> Vec<Sample> {
    let selection = Selection {
        view: None,
        metrics: vec!["ipc".to_owned()],
        events: vec!["cycles".to_owned()],
    };
    let mut sample = Demo::new("zen2", Some(2)).take(selection, 1).remove(0);
    let next = |counts: &[u64; 2]| {
        sample.at += 1_000_000_000;
        sample.readings.fill(Reading::continuous(sample.at, 0));
        sample
            .totals
            .iter_mut()
            .zip(counts.iter().cycle())
            .for_each(|(total, count)| *total += count);
        sample.clone()
    };
    [[0, 0]].iter().chain(intervals).map(next).collect()
}

fn save(folder: &Path, name: &str, samples: &[Sample]) {
    std::fs::write(folder.join(name), write(samples).0).unwrap();
}

fn line<'a>(lines: &'a [Value], metric: &str) -> &'a Value {
    lines
        .iter()
        .find(|line| line["metric"] == metric)
        .unwrap_or_else(|| panic!("no {metric} in {lines:?}"))
}

#[test]
fn values_come_from_summed_counts_and_spreads_from_intervals() {
    let folder = tempfile::tempdir().unwrap();
    let diff = |options: &str| run_in(folder.path(), &format!("diff {options}"));
    // IPC 4, 6 and 8, whose mean is not the whole run's 4.8.
    save(
        folder.path(),
        "a",
        &run(&[[2000, 500], [1200, 200], [400, 50]]),
    );
    // IPC 0.5 and 1.5, before and after another view.
    let other = Demo::new("zen2", Some(2)).take(Selection::view("power"), 2);
    save(
        folder.path(),
        "b",
        &[run(&[[50, 100]]), other.clone(), run(&[[150, 100]])].concat(),
    );

    let lines = json_lines(&diff("a b --format json"));
    for (metric, key, expected) in [
        ("ipc", "a", 3600.0 / 750.0),
        ("ipc", "a_spread", 2.0),
        ("ipc", "b", 1.0),
        ("ipc", "b_spread", 0.5f64.sqrt()),
        ("ipc", "change", 750.0 / 3600.0 - 1.0),
        ("cycles", "a", 1500.0),
        ("cycles/s", "a", 500.0),
        ("cycles/s", "b", 200.0),
    ] {
        assert_close(
            number(&line(&lines, metric)[key]),
            expected,
            1e-9,
            &format!("{metric} {key}"),
        );
    }
    assert_eq!(
        ["ipc", "cycles/s", "cycles"].map(|metric| line(&lines, metric)["beyond_spread"].as_bool()),
        [Some(true), Some(false), None]
    );
    assert_eq!(
        line(&lines, "package_power")["remarks"],
        json!("A: not recorded")
    );

    assert!(stdout(&diff("a b")).contains("4.80 +- 2.00"));
    assert!(
        stdout(&diff("a b --format csv")).contains(",-0.79166"),
        "a negative number stays a number"
    );
    assert_eq!(
        json_lines(&diff("a b -M ipc --by cpu --format json")).len(),
        3
    );
    assert!(
        json_lines(&diff("b b --format json"))
            .iter()
            .all(|line| line["change"] == 0.0)
    );

    save(
        folder.path(),
        "c",
        &Demo::new("zen2", Some(2)).take(
            Selection {
                events: vec!["r00c2".to_owned()],
                ..Selection::default()
            },
            2,
        ),
    );
    save(folder.path(), "d", &run(&[]));
    let like = run(&[]).remove(0);
    let renamed = |number: usize| {
        let mut plan = (*like.plan).clone();
        plan.columns[0].name = format!("metric_{number}");
        Sample {
            plan: plan.into(),
            ..like.clone()
        }
    };
    save(
        folder.path(),
        "e",
        &(0..200).map(renamed).collect::<Vec<_>>(),
    );
    assert_fails(&diff("a e"), 1, "128 views");
    assert_fails(&diff("a c"), 1, "no metric in common");
    assert_fails(&diff("a d"), 1, "no whole interval");
    assert_fails(&diff("a b -o b"), 2, "would overwrite");
    assert_fails(&diff("a b --by cgroup"), 2, "no such rows");
}

#[test]
fn a_command_that_does_more_work_at_the_same_ipc_shows_it() {
    let folder = tempfile::tempdir().unwrap();
    for (name, intervals) in [("a", 2), ("b", 3)] {
        let mut samples = run(&vec![[400, 200]; intervals]);
        let plan = std::sync::Arc::new(Plan {
            target: Target::COMMAND,
            ..(*samples[0].plan).clone()
        });
        samples
            .iter_mut()
            .for_each(|sample| sample.plan = plan.clone());
        save(folder.path(), name, &samples);
    }
    let lines = json_lines(&run_in(folder.path(), "diff a b --format json"));
    assert_eq!(
        (&lines[0]["metric"], &lines[0]["b"]),
        (&json!("seconds"), &json!(3.0))
    );
    for (metric, change) in [("seconds", 0.5), ("instructions", 0.5), ("ipc", 0.0)] {
        assert_close(
            number(&line(&lines, metric)["change"]),
            change,
            1e-9,
            metric,
        );
    }
}

#[test]
fn names_of_cgroups_stay_text_through_a_recording() {
    let (folder, name) = (tempfile::tempdir().unwrap(), "=1+\"x\"\n\u{1b}[2J");
    save(folder.path(), "a", &of_cgroups(&[Some(name); 3]));
    for command in ["stat --replay a", "diff a a --by cgroup"] {
        let print = |format| {
            stdout(&run_in(
                folder.path(),
                &format!("{command} --format {format}"),
            ))
        };
        assert!(
            print("json").contains(&json!(name).to_string()),
            "{command}"
        );
        assert!(
            print("csv").contains(r#""'=1+""x""??[2J""#)
                && print("table").contains("=1+\"x\"??[2J"),
            "{command}"
        );
    }
}
