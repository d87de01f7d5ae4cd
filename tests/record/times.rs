//! `--from`, `--to` and `--follow`, and `record --replay`.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Output, Stdio};

use serde_json::Value;

use crate::common::{json_lines, pmctop, stderr};
use crate::flight::{SECOND, limits, record, with_processes};

/// A folder of several files, with the minute from 08:00:00 UTC.
fn one_minute() -> tempfile::TempDir {
    let scratch = tempfile::tempdir().unwrap();
    let limits = limits(Some(160 * SECOND), None);
    let mut writer = record(&scratch.path().join("f"), limits, &with_processes(61));
    writer.finish(None).unwrap();
    scratch
}

fn run(scratch: &Path, line: &str) -> Output {
    let mut command = pmctop(line);
    // Two hours ahead of UTC.
    command.env("TZ", "EET-2").current_dir(scratch);
    command.stdin(File::open(scratch.join("all.pmc")).map_or(Stdio::null(), Stdio::from));
    command.output().unwrap()
}

/// The second of the minute at which a frame ends.
fn second(frame: &Value) -> u32 {
    let time: jiff::Timestamp = frame["time"].as_str().unwrap().parse().unwrap();
    (time.as_second() - 1_800_000_000) as u32
}

#[test]
fn each_form_of_time_chooses_the_same_intervals_of_a_folder_a_file_and_a_pipe() {
    let scratch = one_minute();
    let scratch = scratch.path();
    assert!(
        run(scratch, "record --replay f -o all.pmc")
            .status
            .success()
    );
    let assert_chooses = |source: &str, times: &str, ends: std::ops::RangeInclusive<u32>| {
        let line = format!("stat --format json --replay {source} {times}");
        let found: Vec<_> = json_lines(&run(scratch, &line))
            .iter()
            .map(second)
            .collect();
        assert_eq!(found, ends.collect::<Vec<_>>(), "{line}");
    };
    for source in ["f", "f --by process", "f --follow", "all.pmc", "-"] {
        assert_chooses(source, "--from +10s --to +25s", 11..=25);
        assert_chooses(
            source,
            "--from 2027-01-15T08:00:10.5Z --to 2027-01-15T09:00:12.5+01:00",
            11..=13,
        );
        assert_chooses(source, "--from +9.95s --to +12.05s", 11..=12);
        assert_chooses(source, "--to +2s", 1..=2);
    }
    assert_chooses("f", "--from -5s", 56..=60);
    assert_chooses("f", "--from -5h --to -58s", 1..=2);
    assert_chooses("f", "--from +10.4s --to +10.41s", 11..=11);
    assert_chooses("f", "--from 2027-01-15T10:00:58", 59..=60);
    assert_chooses("f", "--from 08:00:57Z --to 08:05Z", 58..=60);
    if cfg!(unix) {
        assert_chooses("f", "--from 10:00:30 --to 10:00:32", 31..=32);
    }
    for (options, status, why) in [
        (
            "f --from 09:00Z",
            1,
            "from 2027-01-15T08:00:00Z to 2027-01-15T08:01:00Z",
        ),
        ("f --to 07:00Z", 1, "no interval at that time"),
        ("f --from +9s --to +5s", 2, "later than --from"),
        ("f --from 10s", 2, "write a time as in"),
        ("- --from -5s", 2, "a pipe has no end"),
    ] {
        let output = run(scratch, &format!("stat --replay {options}"));
        assert_eq!(output.status.code(), Some(status), "{options}");
        assert!(stderr(&output).contains(why), "{}", stderr(&output));
    }
}

#[test]
fn a_copied_part_has_the_same_values_and_diff_takes_a_time() {
    let scratch = one_minute();
    let scratch = scratch.path();
    let copied = run(
        scratch,
        "record --replay f --from +5s --to +30s -o part.pmc",
    );
    assert!(
        stderr(&copied).contains("wrote 25 intervals"),
        "{}",
        stderr(&copied)
    );
    for level in ["cpu", "process"] {
        let stat = |source| {
            json_lines(&run(
                scratch,
                &format!("stat --by {level} --format json --replay {source}"),
            ))
        };
        assert_eq!(stat("part.pmc"), stat("f --from +5s --to +30s"));
    }
    let diff = stderr(&run(scratch, "diff f part.pmc --from -4s"));
    assert!(
        diff.contains("f: 4.0 s") && diff.contains("part.pmc: 4.0 s"),
        "{diff}"
    );
    let onto_itself = run(
        scratch,
        "record --replay f --force -o f/pmctop-00000000-00000000-0.pmc",
    );
    assert!(stderr(&onto_itself).contains("would overwrite"));
}

#[test]
fn following_gives_each_interval_once_while_old_files_go_and_ends_with_the_recorder() {
    let scratch = tempfile::tempdir().unwrap();
    let samples = with_processes(30);
    let mut writer = record(
        scratch.path(),
        limits(Some(16 * SECOND), None),
        &samples[..16],
    );
    let mut command = pmctop("stat --follow --from -2s --format json --replay");
    let mut child = command
        .arg(scratch.path())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut seconds = lines.map(|line| second(&serde_json::from_str(&line.unwrap()).unwrap()));
    assert!(seconds.by_ref().take(2).eq([14, 15]));
    for (first, more) in (16..).step_by(7).zip(samples[16..].chunks(7)) {
        more.iter().for_each(|sample| writer.write(sample).unwrap());
        assert!(seconds.by_ref().take(7).eq(first..first + 7));
    }
    writer.finish(None).unwrap();
    assert_eq!(seconds.next(), None);
    assert!(child.wait().unwrap().success());
}
