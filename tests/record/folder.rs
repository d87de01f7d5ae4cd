//! A recorder's folder stays within its limits, loses no count, and survives crashes.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pmctop_core::derive::{Frame, Level};
use pmctop_core::recording::{FolderWriter, Recording};
use pmctop_core::sample::{Missing, Reading, Sample, Trigger};
use pmctop_core::tasks::{Task, Tasks};

use crate::common::assert_close;
use crate::flight::{SECOND, START, frames, limits, record, size_of, with_processes};
use crate::made::read_all;

const SMALL: Option<u64> = Some(96 << 10);

fn parts(folder: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).unwrap();
    let mut parts: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    parts.retain(|path| path.extension().is_some_and(|ending| ending == "pmc"));
    parts.sort();
    parts
}

/// The second since the start of each sample.
fn seconds_in(folder: &Path) -> Vec<i64> {
    let samples = read_all(&mut Recording::open(folder).unwrap()).unwrap();
    let second = |sample: &Sample| (sample.unix_nanos - START) / 1_000_000_000;
    samples.iter().map(second).collect()
}

fn cycles(frame: &Frame, row: usize) -> f64 {
    frame.cell(row, "cycles").unwrap().value.unwrap()
}

/// Puts made-up processes beside the machine. Each runs for a millisecond a second, and counts its pid
/// of each event in that. Gives the cycles of each. As on a real machine, it gets the first free slot.
fn with_churn(samples: &mut [Sample], mut next_pid: impl FnMut() -> u32) -> HashMap<u32, f64> {
    let mut random = fastrand::Rng::with_seed(7);
    // Each slot's pid, and the seconds at which it came and goes.
    let mut slots: Vec<Option<(u32, u64, u64)>> =
        vec![None; samples[0].beside[0].tasks.slots.len()];
    let mut expected = HashMap::new();
    for (second, sample) in (0..).zip(samples) {
        let pid = next_pid();
        let is_new = !slots.iter().flatten().any(|stay| stay.0 == pid);
        for slot in &mut slots {
            slot.take_if(|(_, _, last)| *last < second);
        }
        if is_new {
            let free = slots.iter_mut().find(|slot| slot.is_none()).unwrap();
            *free = Some((pid, second, second + random.u64(1..12)));
        }
        let tasks = &mut sample.beside[0];
        let task = |&(id, ..): &(u32, u64, u64)| Task {
            id,
            ..Task::default()
        };
        tasks.tasks = Tasks {
            slots: slots.iter().map(|slot| slot.as_ref().map(task)).collect(),
            ..Tasks::default()
        };
        for (slot, stay) in slots.iter().enumerate() {
            for group in &tasks.plan.groups {
                tasks.readings[group.reading(slot)] = Reading::absent(Missing::NotFollowed);
                tasks.totals[group.totals(slot)].fill(0);
                if let Some((pid, first, _)) = *stay {
                    tasks.readings[group.reading(slot)] = Reading {
                        at: tasks.at,
                        ..Reading::continuous(1_000_000 * (second - first), first as u32)
                    };
                    tasks.totals[group.totals(slot)].fill(u64::from(pid) * (second - first));
                }
            }
            if let Some((pid, first, _)) = *stay
                && first < second
            {
                *expected.entry(pid).or_default() += f64::from(pid);
            }
        }
    }
    expected
}

fn cycles_by_pid(frames: &[Frame]) -> HashMap<u32, f64> {
    let mut sums = HashMap::new();
    for frame in frames {
        let mut seen = Vec::new();
        for row in frame.layout.rows_at(Level::Process) {
            let pid = frame.layout.rows[row].number;
            assert!(!seen.contains(&pid), "process {pid} has two rows");
            seen.push(pid);
            *sums.entry(pid).or_default() += cycles(frame, row);
        }
    }
    sums
}

#[test]
fn joining_keeps_every_count_the_newest_detail_and_that_around_a_trigger() {
    let mut samples = with_processes(700);
    let mut random = fastrand::Rng::with_seed(1);
    let expected = with_churn(&mut samples, || random.u32(1..=20));
    let trigger = Trigger {
        number: 1,
        unix_nanos: samples[100].unix_nanos,
        formula: "ipc < 1".to_owned(),
        detail: String::new(),
    };
    for sample in &mut samples[100..] {
        sample.triggers = Arc::new([trigger.clone()]);
    }
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    record(folder, limits(None, SMALL), &samples)
        .finish(None)
        .unwrap();

    let seconds = seconds_in(folder);
    assert!(seconds.len() < 350 && seconds[0] == 0, "{seconds:?}");
    assert!(
        (89..=110)
            .chain(680..700)
            .all(|second| seconds.contains(&second)),
        "{seconds:?}"
    );
    let is_joined_twice = |part: &PathBuf| part.to_str().unwrap().ends_with("-2.pmc");
    assert!(parts(folder).iter().any(is_joined_twice));
    let triggers = Recording::open(folder).unwrap().triggers().unwrap();
    assert_eq!(
        triggers
            .into_iter()
            .map(|found| found.1)
            .collect::<Vec<_>>(),
        [trigger]
    );

    let machine = frames(folder, Level::Machine, None);
    assert!(machine.iter().all(|frame| frame.seconds >= 1.0));
    let whole = tempfile::tempdir().unwrap();
    record(
        whole.path(),
        limits(None, Some(1 << 30)),
        &[samples[0].clone(), samples[699].clone()],
    );
    let all_cycles = cycles(&frames(whole.path(), Level::Machine, None)[0], 0);
    let sum = machine.iter().map(|frame| cycles(frame, 0)).sum();
    assert_close(sum, all_cycles, 1e-12, "the machine's cycles");
    for interval in [None, Some(50 * SECOND), Some(9999 * SECOND)] {
        assert_eq!(
            cycles_by_pid(&frames(folder, Level::Process, interval)),
            expected
        );
    }
}

#[test]
fn work_that_finds_no_slot_in_a_joined_interval_is_given_as_left_out() {
    let mut samples = with_processes(700);
    let mut pids = 1..;
    let expected = with_churn(&mut samples, || pids.next().unwrap());
    let folder = tempfile::tempdir().unwrap();
    record(folder.path(), limits(None, SMALL), &samples);
    assert_eq!(seconds_in(folder.path())[0], 0);
    let frames = frames(folder.path(), Level::Process, None);
    let millis = |sums: HashMap<u32, f64>| -> f64 {
        sums.iter()
            .map(|(&pid, cycles)| cycles / f64::from(pid))
            .sum()
    };
    let left_out = |frame: &Frame| Some(1e3 * f64::from(frame.left_out?.cpus) * frame.seconds);
    let left_out: f64 = frames.iter().filter_map(left_out).sum();
    assert!(left_out > 0.0, "{:?}", parts(folder.path()));
    assert_close(
        millis(cycles_by_pid(&frames)) + left_out,
        millis(expected),
        1e-5,
        "CPU time",
    );
}

#[test]
fn the_past_is_dropped_by_age_and_a_restart_goes_on_and_leaves_other_files() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let others = ["notes.txt", "saved.pmc", "pmctop-00000000-00000000-0.pmc"];
    let plain_recording = crate::made::write(&with_processes(2)).0;
    for name in others {
        fs::write(folder.join(name), &plain_recording).unwrap();
    }
    let with_name_of_next_part = folder.join("pmctop-00000001-00000001-0.pmc");
    fs::create_dir(&with_name_of_next_part).unwrap();
    let limits = limits(Some(64 * SECOND), None);
    let first = record(folder, limits, &with_processes(100));
    let refused = FolderWriter::open(folder, limits).err().unwrap();
    assert!(refused.to_string().contains("another recorder"));
    // The limit, and at most a sixteenth more.
    assert!((31..=35).contains(&seconds_in(folder)[0]));
    drop(first);

    // The steady clock starts anew, as after a reboot.
    let mut later = with_processes(20);
    for sample in &mut later {
        sample.unix_nanos += 120_000_000_000;
    }
    record(folder, limits, &later).finish(None).unwrap();
    let seconds = seconds_in(folder);
    assert!((71..=75).contains(&seconds[0]));
    assert!(
        seconds
            .into_iter()
            .skip_while(|&second| second < 99)
            .eq([99].into_iter().chain(120..140))
    );
    let samples = read_all(&mut Recording::open(folder).unwrap()).unwrap();
    assert!(samples.is_sorted_by_key(|sample| sample.at));
    let frames = frames(folder, Level::Machine, None);
    assert_eq!(frames.len(), samples.len() - 2);
    assert!(frames.iter().all(|frame| frame.seconds == 1.0));
    for name in others {
        assert_eq!(fs::read(folder.join(name)).unwrap(), plain_recording);
    }
    assert!(with_name_of_next_part.is_dir());
}

#[test]
fn a_crash_at_any_step_of_a_join_leaves_each_interval_once() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let limits = limits(None, SMALL);
    let mut writer = FolderWriter::open(folder, limits).unwrap();
    // Every part that was ever there, with its last contents.
    let mut seen = HashMap::new();
    let mut last = 0;
    for sample in with_processes(400) {
        writer.write(&sample).unwrap();
        last = (sample.unix_nanos - START) / 1_000_000_000;
        seen.extend(
            parts(folder)
                .into_iter()
                .map(|part| (part.clone(), fs::read(part).unwrap())),
        );
        if seen.keys().any(|part| !part.exists()) {
            break;
        }
    }
    drop(writer);
    let joined = parts(folder).remove(0);
    let after_join = seconds_in(folder);
    assert!(after_join.len() < last as usize);
    let bring_back_sources = || {
        for (part, bytes) in &seen {
            fs::write(part, bytes).unwrap();
        }
    };

    bring_back_sources();
    assert_eq!(seconds_in(folder), after_join);
    drop(FolderWriter::open(folder, limits).unwrap());
    assert!(parts(folder).len() < seen.len());

    let whole = &seen[&joined];
    for torn in [&[][..], &whole[..9], &whole[..whole.len() - 1], &[0; 999]] {
        bring_back_sources();
        fs::write(&joined, torn).unwrap();
        assert!(seconds_in(folder).into_iter().eq(0..=last));
        drop(FolderWriter::open(folder, limits).unwrap());
        assert!(!joined.exists() && parts(folder).len() == seen.len() - 1);
    }

    // After a power cut, the newest file may end in zeros.
    let newest = parts(folder).pop().unwrap();
    fs::write(&newest, [&seen[&newest][..], &[0; 300]].concat()).unwrap();
    assert_eq!(frames(folder, Level::Machine, None).len(), last as usize);
}

#[test]
fn a_damaged_or_removed_part_does_not_stop_the_recorder() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let samples = with_processes(400);
    let mut writer = record(folder, limits(None, SMALL), &samples[..80]);
    let early = parts(folder);
    let mut bytes = fs::read(&early[0]).unwrap();
    let middle = bytes.len() * 3 / 4;
    bytes[middle] ^= 0xff;
    fs::write(&early[0], bytes).unwrap();
    fs::remove_file(&early[2]).unwrap();
    for sample in &samples[80..] {
        writer.write(sample).unwrap();
        assert!(Some(size_of(folder)) <= SMALL);
    }
    let mut recording = Recording::open(folder).unwrap();
    let last = recording.sample(recording.len() - 1).unwrap();
    assert_eq!(last.unix_nanos, samples[399].unix_nanos);
}

#[test]
fn even_the_least_size_keeps_the_first_second_of_a_long_run() {
    let folder = tempfile::tempdir().unwrap();
    let limits = limits(None, Some(64 << 10));
    record(folder.path(), limits, &with_processes(500));
    let seconds = seconds_in(folder.path());
    assert_eq!((seconds[0], seconds[seconds.len() - 1]), (0, 499));
}
