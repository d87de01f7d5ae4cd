//! `diff`, on recordings whose answers are plain arithmetic.

use std::path::Path;
use std::sync::Arc;

use pmctop_catalog::spec::Privilege;
use pmctop_core::plan::{Plan, Selection, Target};
use pmctop_core::recording::{CommandEnd, Ending, Writer};
use pmctop_core::sample::{ControlChange, Reading, Sample};
use serde_json::{Value, json};

use crate::commands::{assert_fails, run_in};
use crate::common::{assert_close, json_lines, number, stdout};
use crate::made::{Demo, of_cgroups, open};

/// Two CPUs that each count these instructions and cycles, in intervals of one second.
fn run(intervals: &[[u64; 2]]) -> Vec<Sample> {
    let selection = Selection {
        view: None,
        metrics: vec!["ipc".to_owned()],
        events: vec!["cycles".to_owned()],
        ..Selection::default()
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
    std::fs::write(folder.join(name), finished(samples, None)).unwrap();
}

fn finished(samples: &[Sample], command: Option<CommandEnd>) -> Vec<u8> {
    let mut writer = Writer::with_end(Vec::new(), &samples[0].plan).unwrap();
    for sample in samples {
        writer.write(sample).unwrap();
    }
    writer.finish(command).unwrap();
    writer.into_inner()
}

fn with_plan(samples: &[Sample], change: impl FnOnce(&mut Plan)) -> Vec<Sample> {
    let mut plan = (*samples[0].plan).clone();
    change(&mut plan);
    let plan = Arc::new(plan);
    let replanned = |sample: &Sample| Sample {
        plan: plan.clone(),
        ..sample.clone()
    };
    samples.iter().map(replanned).collect()
}

/// A command that keeps one CPU busy for this many seconds, and has 750 page faults in all.
fn command(seconds: u64) -> Vec<Sample> {
    let selection = Selection {
        metrics: vec!["page_fault_rate".to_owned()],
        events: vec!["task-clock".to_owned()],
        ..Selection::default()
    };
    let mut sample = Demo::new("zen2", Some(1)).take(selection, 1).remove(0);
    let plan = sample.plan.clone();
    let members = plan.groups.iter().flat_map(|group| &group.members);
    // The kernel's number for the task clock is 1.
    let is_clock: Vec<_> = members
        .map(|member| member.event.config.unwrap()[0] == 1)
        .collect();
    let mut samples = Vec::new();
    for second in 0..=seconds {
        sample.at = second * 1_000_000_000;
        sample.readings.fill(Reading::continuous(sample.at, 0));
        for (total, &is_clock) in sample.totals.iter_mut().zip(&is_clock) {
            *total = if is_clock {
                sample.at
            } else {
                750 * second / seconds
            };
        }
        samples.push(sample.clone());
    }
    with_plan(&samples, |plan| plan.target = Target::COMMAND)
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
    assert_eq!(line(&lines, "ipc")["rating"], "worse");
    // Fewer cycles in a shorter recording are no gain.
    let cycles = line(&lines, "cycles");
    assert_eq!(cycles["rating"], Value::Null);
    assert_eq!(cycles["remarks"], "totals of 3.00 s and 2.00 s");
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
        let samples = run(&vec![[400, 200]; intervals]);
        let samples = with_plan(&samples, |plan| plan.target = Target::COMMAND);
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

#[test]
fn a_faster_command_is_better_although_its_rates_rise() {
    let folder = tempfile::tempdir().unwrap();
    save(folder.path(), "slow", &command(6));
    save(folder.path(), "fast", &command(3));
    let lines = json_lines(&run_in(folder.path(), "diff slow fast --format json"));
    for (metric, b, change, unit, rating) in [
        ("seconds", 3.0, -0.5, "seconds", Some("better")),
        ("task-clock", 3e9, -0.5, "nanoseconds", Some("better")),
        ("task-clock/s", 1e9, 0.0, "nanoseconds_per_second", None),
        ("page_faults", 750.0, 0.0, "count", None),
        ("page_fault_rate", 250.0, 1.0, "per_second", None),
    ] {
        let line = line(&lines, metric);
        assert_close(number(&line["b"]), b, 1e-9, metric);
        assert_close(number(&line["change"]), change, 1e-9, metric);
        assert_eq!(line["unit"], unit);
        assert_eq!(line["rating"].as_str(), rating, "{metric}");
        assert_eq!(line["remarks"], "");
    }
    let table = stdout(&run_in(folder.path(), "diff fast slow"));
    let clock = table
        .lines()
        .find(|line| line.contains("task-clock "))
        .unwrap();
    let words: Vec<_> = clock.split_whitespace().skip(2).collect();
    assert_eq!(words, ["3.00", "s", "6.00", "s", "+100.0%", "worse"]);
    assert!(
        table.contains("250/s") && !table.contains("better"),
        "{table}"
    );
}

#[test]
fn every_format_says_how_two_runs_are_unlike() {
    let folder = tempfile::tempdir().unwrap();
    save(folder.path(), "a", &command(6));
    let samples = command(3);
    let ended = |status, interrupted, outlived_counting| {
        finished(
            &samples,
            Some(CommandEnd {
                status,
                interrupted,
                outlived_counting,
            }),
        )
    };
    let mut unfinished = finished(&samples, None);
    // Without its last frame, the file ends with a whole sample.
    let frame_start = 0xfd2f_b528_u32.to_le_bytes();
    unfinished.truncate(
        unfinished
            .windows(4)
            .rposition(|bytes| bytes == frame_start)
            .unwrap(),
    );
    let user_only = with_plan(&samples, |plan| {
        for member in plan.groups.iter_mut().flat_map(|group| &mut group.members) {
            member.event.privilege = Privilege::User;
        }
    });
    let elsewhere = with_plan(&samples, |plan| {
        Arc::make_mut(&mut plan.machine).identity.model += 1;
    });
    let of_machine = with_plan(&samples, |plan| plan.target = Target::Machine);
    let mut tuned = samples.clone();
    tuned[3].changes = Arc::new([ControlChange {
        unix_nanos: 0,
        control: "boost".to_owned(),
        was: Some("on".to_owned()),
        value: "off".to_owned(),
        cpus: "0".parse().unwrap(),
    }]);
    for (bytes, remark, is_rated) in [
        (ended(139, false, false), "B: the command crashed", false),
        (
            ended(2, false, false),
            "B: the command failed (status 2)",
            false,
        ),
        (
            ended(0, true, false),
            "B: the command was interrupted",
            false,
        ),
        (
            ended(0, false, true),
            "B: the recording was cut short before",
            false,
        ),
        (
            unfinished[..unfinished.len() - 5].to_vec(),
            "B: the recording was cut short",
            false,
        ),
        (unfinished, "B: the recording was cut short", false),
        (finished(&user_only, None), "B: user mode only", false),
        (finished(&of_machine, None), "different targets", false),
        (finished(&elsewhere, None), "different CPUs", true),
        (
            finished(&tuned, None),
            "B: changed controls: boost=off on CPU 0",
            true,
        ),
    ] {
        std::fs::write(folder.path().join("b"), bytes).unwrap();
        for format in ["table", "csv", "json"] {
            let text = stdout(&run_in(
                folder.path(),
                &format!("diff a b --format {format}"),
            ));
            assert!(text.contains(remark), "no `{remark}` in {text}");
            assert_eq!(text.contains("better"), is_rated, "{text}");
        }
    }
}

#[test]
fn a_recording_with_no_last_line_to_promise_is_cut_only_within_a_line() {
    let released = include_bytes!("fixtures/version-1.pmc");
    assert_eq!(open(released).unwrap().ending(), Ending::Unknown);
    let cut = &released[..released.len() - 5];
    assert_eq!(open(cut).unwrap().ending(), Ending::CutShort);
}

#[test]
#[cfg(unix)]
fn record_keeps_how_its_command_ended() {
    let folder = tempfile::tempdir().unwrap();
    let ending_of = |arguments: &str, script: &[&str]| {
        let mut record = crate::common::pmctop(&format!("record --demo --force -o a {arguments}"));
        record.args(script).current_dir(&folder).output().unwrap();
        open(&std::fs::read(folder.path().join("a")).unwrap())
            .unwrap()
            .ending()
    };
    assert_eq!(ending_of("-I 10 -n 1", &[]), Ending::Finished(None));
    let ended = |status, outlived_counting| {
        Ending::Finished(Some(CommandEnd {
            status,
            interrupted: false,
            outlived_counting,
        }))
    };
    assert_eq!(ending_of("-- true", &[]), ended(0, false));
    assert_eq!(ending_of("-- sh -c", &["kill -9 $$"]), ended(137, false));
    // The command waits until the file has stopped growing.
    let waits =
        "until [ \"$size\" = $(wc -c < a) ]; do size=$(($(wc -c < a))); sleep 0.3; done; exit 3";
    assert_eq!(ending_of("-I 10 -n 1 -- sh -c", &[waits]), ended(3, true));
}
