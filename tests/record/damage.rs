//! A damaged or hostile file gives true samples or an error: no panic, no wrong number, no endless work.

use std::ops::ControlFlow;

use pmctop_core::derive::Grouping;
use pmctop_core::output::Format;
use pmctop_core::plan::Selection;
use pmctop_core::recording::{Replay, Span, Summarizer, rebind};
use pmctop_core::sampler::Update;
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use crate::common::objects;
use crate::file::long_run;
use crate::made::{Demo, assert_same, of_cgroups, open, printed, read_all, seeded, write};

fn lines_of(bytes: &[u8]) -> Vec<Value> {
    let text = String::from_utf8(zstd::decode_all(bytes).unwrap()).unwrap();
    objects(&text)
}

/// A file of these lines, each with the key that tells its kind first.
fn file_of(lines: &[Value]) -> Vec<u8> {
    let frame = |line: &Value| {
        let mut members: Vec<_> = line.as_object().into_iter().flatten().collect();
        members.sort_by_key(|(key, _)| {
            ["plan", "pmctop_recording", "time"]
                .iter()
                .position(|kind| kind == key)
        });
        let members: Vec<_> = members
            .iter()
            .rev()
            .map(|(key, value)| format!("{}:{value}", json!(key)))
            .collect();
        zstd::bulk::compress(format!("{{{}}}\n", members.join(",")).as_bytes(), 1).unwrap()
    };
    lines.iter().flat_map(frame).collect()
}

fn small_file(family: &str, view: &str) -> Vec<u8> {
    write(&Demo::new(family, Some(4)).take(Selection::view(view), 3)).0
}

fn error_of(bytes: &[u8]) -> String {
    open(bytes)
        .and_then(|mut recording| recording.sample(0).map(drop))
        .unwrap_err()
        .to_string()
}

#[test]
fn a_changed_byte_never_changes_a_sample() {
    let live = Demo::new("zen2", Some(2)).take(Selection::view("branches"), 3);
    let (bytes, ends) = write(&live);
    for place in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[place] ^= 1 << (place % 8);
        let Ok(mut recording) = open(&damaged) else {
            continue;
        };
        // Only in the last frame can damage look like a cut.
        assert!(
            recording.len() == 3 || recording.damage().is_some() || place >= ends[2],
            "unnoticed at {place}"
        );
        for number in 0..recording.len() {
            let sample = recording.sample(number).unwrap();
            assert_same(sample, &live[number as usize]);
            assert_eq!(sample.plan, live[0].plan);
        }
    }
}

#[test]
fn replay_goes_on_after_damage_and_then_reports_it() {
    let live = long_run();
    let (mut bytes, ends) = write(&live);
    bytes[ends[100] + 200..][..50].fill(0);
    let mut numbers = Vec::new();
    let outcome = Replay::default().run(&mut open(&bytes).unwrap(), |update| {
        let Update::Sample(sample) = update else {
            panic!("{update:?}")
        };
        numbers.push(sample.at as usize / 1000);
        assert_same(sample, &live[sample.at as usize / 1000]);
        ControlFlow::Continue(())
    });
    assert!(
        outcome
            .unwrap_err()
            .to_string()
            .contains("after 100 samples")
    );
    let resumed = numbers[100];
    assert!(
        resumed > 100 && ends[resumed] - ends[100] < 70_000,
        "resumed at {resumed}"
    );
    assert_eq!(numbers, (0..100).chain(resumed..600).collect::<Vec<_>>());
}

#[test]
fn what_is_not_one_recording_is_named() {
    let bytes = small_file("zen2", "branches");
    assert!(error_of(b"time,seconds,scope\n").contains("is not a recording"));
    assert!(error_of(&zstd::encode_all(&b"{}\n"[..], 1).unwrap()).contains("is not a recording"));
    assert!(error_of(&file_of(&[json!({"pmctop_recording": 3})])).contains("has format 3"));
    for (tail, why) in [
        (bytes.clone(), "another recording"),
        (vec![0; 4096], "after 3 samples"),
    ] {
        let recording = open(&[&bytes[..], &tail].concat()).unwrap();
        assert_eq!(recording.len(), 3);
        assert!(recording.damage().unwrap().to_string().contains(why));
    }
}

#[test]
fn what_would_take_too_much_memory_or_time_is_refused() {
    let mut lines = lines_of(&small_file("zen2", "branches"));
    let after_header = |frames: Vec<u8>| error_of(&[file_of(&lines[..1]), frames].concat());
    let spaces = |bytes: usize| zstd::encode_all(&vec![b' '; bytes][..], 1).unwrap();
    assert!(after_header(spaces(17 << 20)).contains("limit of 16 MiB"));
    assert!(after_header(spaces(15 << 20).repeat(1000)).contains("a mark is missing"));

    let mut listed = lines.clone();
    listed[1]["target"]["cpus"] = json!("0,".repeat(10_000));
    assert!(error_of(&file_of(&listed)).contains("CPUs in its target"));

    let cpu = lines[1]["machine"]["cpus"][0].clone();
    let with_id = |id| {
        Value::from_iter(
            cpu.as_object()
                .unwrap()
                .clone()
                .into_iter()
                .chain([("id".to_owned(), json!(id))]),
        )
    };
    lines[1]["machine"]["cpus"] = (0..4096).map(with_id).collect();
    lines[1]["columns"] = json!(vec![&lines[1]["columns"][0]; 600]);
    assert!(error_of(&file_of(&lines)).contains("cells in a frame"));
}

#[test]
fn keys_lines_and_words_from_a_later_release_are_passed_over() {
    fn add_keys(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(add_keys),
            Value::Object(members) => {
                members.values_mut().for_each(add_keys);
                members.insert("later".to_owned(), json!({"any": [1]}));
            }
            _ => {}
        }
    }
    let bytes = small_file("haswell", "overview");
    let mut lines = lines_of(&bytes);
    lines.iter_mut().for_each(add_keys);
    lines[1]["groups"][0]["route"] = json!("later");
    lines.insert(3, json!({"bookmark": "here"}));
    let frames =
        |bytes: &[u8]| printed(&read_all(&mut open(bytes).unwrap()).unwrap(), Format::Json);
    assert_eq!(frames(&file_of(&lines)), frames(&bytes));
}

fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    match value {
        // The first few items of a list stand for the rest.
        Value::Array(items) => items
            .iter()
            .take(3)
            .zip(0..)
            .for_each(|(item, n)| pointers(item, format!("{at}/{n}"), all)),
        Value::Object(members) => members
            .iter()
            .for_each(|(key, item)| pointers(item, format!("{at}/{key}"), all)),
        _ => {}
    }
    all.push(at);
}

/// Something else of the same type, so that most lines still parse.
fn mutate(value: &mut Value, choice: Index) {
    let words = [
        "",
        "\u{1b}[2J\n",
        "socket",
        "die",
        "metric",
        "event",
        "count:9",
        "+",
        "1 1",
        "NaN",
        "0-9",
        "zen2/x",
    ];
    match value {
        Value::Number(_) => {
            *value = choice
                .get(&[
                    json!(0),
                    json!(1),
                    json!(7),
                    json!(u32::MAX),
                    json!(u64::MAX),
                    json!(i64::MIN),
                    json!(1e308),
                    json!(null),
                ])
                .clone()
        }
        Value::String(_) => *value = json!(choice.get(&words)),
        Value::Bool(flag) => *flag = !*flag,
        Value::Array(items) => match choice.index(4) {
            0 => items.clear(),
            1 => items.reverse(),
            2 => drop(items.pop()),
            _ => items.extend_from_within(..),
        },
        Value::Object(_) => *value = json!(null),
        Value::Null => *value = json!(choice.index(9)),
    }
}

#[test]
fn no_value_in_any_line_causes_a_panic() {
    let cgroups = write(&of_cgroups(&[Some("a"); 3])).0;
    let files = [
        small_file("haswell", "l3"),
        small_file("zen2", "overview"),
        cgroups,
    ]
    .map(|file| lines_of(&file));
    let changes = prop::collection::vec(any::<[Index; 2]>(), 1..3);
    let (opened, refused) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    let cases = std::env::var("PMCTOP_FUZZ_CASES").map_or(400, |cases| cases.parse().unwrap());
    let run = |(file, changes): (Index, Vec<[Index; 2]>)| {
        let mut lines = json!(file.get(&files));
        for [place, choice] in changes {
            let mut all = Vec::new();
            pointers(&lines, String::new(), &mut all);
            mutate(
                lines.pointer_mut(place.get::<String>(&all)).unwrap(),
                choice,
            );
        }
        let Ok(samples) =
            open(&file_of(lines.as_array().unwrap())).and_then(|mut file| read_all(&mut file))
        else {
            refused.set(refused.get() + 1);
            return Ok(());
        };
        opened.set(opened.get() + 1);
        for format in [
            Format::Table,
            Format::Csv,
            Format::Json,
            Format::Markdown,
            Format::Html,
        ] {
            prop_assert!(
                !printed(&samples, format).contains('\u{1b}'),
                "{:?}",
                format
            );
        }
        let mut summarizer = Summarizer::new(Grouping::Everywhere);
        samples
            .iter()
            .for_each(|sample| summarizer.add(sample).unwrap());
        summarizer.finish(Span::Command);
        samples
            .first()
            .map(|sample| rebind(&sample.plan, &Selection::default(), &[]));
        Ok(())
    };
    proptest::test_runner::TestRunner::new(seeded(cases))
        .run(&(any::<Index>(), changes), run)
        .unwrap();
    assert!(
        opened.get() > cases / 5 && refused.get() > cases / 5,
        "{opened:?} opened, {refused:?} refused"
    );
}
