//! Other intervals and other metrics over the same samples.

use std::ops::ControlFlow;
use std::time::Duration;

use pmctop_core::catalog::built_in;
use pmctop_core::output::Format;
use pmctop_core::plan::Selection;
use pmctop_core::recording::Replay;
use pmctop_core::sample::Sample;
use pmctop_core::sampler::Update;
use proptest::prelude::*;

use crate::common::{pmctop, stdout};
use crate::made::{Demo, open, printed, seeded, write};

fn played(live: &[Sample], replay: &Replay) -> Vec<Sample> {
    let mut samples = Vec::new();
    let keep = |update: Update| {
        if let Update::Sample(sample) = update {
            samples.push(sample.clone());
        }
        ControlFlow::Continue(())
    };
    replay
        .run(&mut open(&write(live).0).unwrap(), keep)
        .unwrap();
    samples
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_longer_interval_takes_every_nth_sample_and_each_plans_last(
        lengths in [1..400usize, 1..400usize],
        stride in prop_oneof![1..6usize, 60..70usize, 100..500usize],
        lateness in prop::collection::vec(0..200_000u64, 7),
    ) {
        let (mut demo, mut live, mut expected) = (Demo::new("zen2", Some(2)), Vec::new(), Vec::new());
        for length in lengths {
            let sample = demo.take(Selection::view("branches"), 1).remove(0);
            for number in 0..length {
                let at = 1_000_000 * live.len() as u64 + lateness[live.len() % 7];
                live.push(Sample { at, ..sample.clone() });
                expected.extend((number % stride == 0 || number == length - 1).then_some(at));
            }
        }
        let replay = Replay { interval: Some(Duration::from_millis(stride as u64)), ..Replay::default() };
        prop_assert_eq!(played(&live, &replay).iter().map(|sample| sample.at).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn binding_a_view_anew_gives_the_values_seen_live() {
    for family in built_in().family_names() {
        let shape = built_in().named(family).unwrap().family.demo;
        let mut demo = Demo::new(
            family,
            (shape.small_cores == 0).then_some(shape.threads * shape.sockets),
        );
        for view in demo.views.clone().iter().take(3) {
            let live = demo.take(Selection::view(view), 2);
            let replayed = played(
                &live,
                &Replay {
                    selection: Selection::view(view),
                    ..Replay::default()
                },
            );
            assert_eq!(
                printed(&replayed, Format::Json),
                printed(&live, Format::Json),
                "{family} {view}"
            );
        }
    }
}

#[test]
fn a_selection_shows_just_the_plans_that_can_serve_it() {
    let mut demo = Demo::new("zen2", Some(2));
    let events = |name: &str| Selection {
        events: vec![name.to_owned()],
        ..Selection::default()
    };
    let live = ["cycles", "instructions", "cycles"]
        .map(|name| demo.take(events(name), 3))
        .concat();
    let replay = Replay {
        selection: events("instructions"),
        ..Replay::default()
    };
    assert_eq!(
        printed(&played(&live, &replay), Format::Csv),
        printed(&live[3..6], Format::Csv)
    );

    let mut recording = open(&write(&live).0).unwrap();
    assert_eq!(replay.first_plan(&mut recording).unwrap(), live[3].plan);
    let error = Replay {
        selection: events("cycles:u"),
        ..replay
    }
    .first_plan(&mut recording)
    .unwrap_err();
    assert!(
        error
            .to_string()
            .contains("cycles:u: not all of the events were recorded"),
        "{error}"
    );
}

#[test]
fn only_the_commands_that_can_replay_offer_to() {
    let offers = |command: &str| {
        let help = crate::common::pmctop(&format!("{command} --help"))
            .output()
            .unwrap();
        assert!(help.status.success(), "{command}");
        crate::common::stdout(&help).contains("--replay <FILE>")
    };
    assert_eq!(["", "stat", "info", "record"].map(offers), [true; 4]);
    assert_eq!(
        ["serve", "list", "start", "compare", "controls set"].map(offers),
        [false; 5]
    );
}

#[test]
fn a_replay_gives_the_recorded_host_a_verdict_and_word_of_a_cut() {
    let folder = tempfile::tempdir().unwrap();
    let mut samples = Demo::new("zen4", Some(4)).take(Selection::view("topdown"), 2);
    let mut plan = (*samples[0].plan).clone();
    std::sync::Arc::make_mut(&mut plan.machine).name = Some("db7".to_owned());
    let plan = std::sync::Arc::new(plan);
    for sample in &mut samples {
        sample.plan = plan.clone();
    }
    let (bytes, _) = crate::made::write(&samples);
    std::fs::write(folder.path().join("a"), &bytes).unwrap();
    let frame_of = |arguments: &str| {
        let command = format!("stat {arguments} --format json");
        crate::common::json_lines(&crate::commands::run_in(folder.path(), &command)).remove(0)
    };
    let replayed = frame_of("--replay a");
    assert_eq!(replayed["host"], "db7");
    // The sentence opens with the largest class of issue slots, and its share.
    for frame in [
        replayed,
        frame_of("--demo zen4:4 --view topdown -I 20 -n 1"),
    ] {
        let classes = [
            "retiring",
            "bad_speculation",
            "frontend_bound",
            "backend_bound",
        ];
        let shares = classes.map(|name| crate::common::number(&frame["rows"][0]["metrics"][name]));
        let largest = format!("{:.0}%", 100.0 * shares.into_iter().fold(0.0, f64::max));
        assert!(
            frame["verdict"].as_str().unwrap().contains(&largest),
            "{frame}"
        );
    }

    std::fs::write(folder.path().join("a"), [&bytes[..], &bytes[..5]].concat()).unwrap();
    let cut = crate::commands::run_in(folder.path(), "stat --replay a");
    assert!(crate::common::stderr(&cut).contains("a: the recording was cut short"));
    for format in ["json", "csv", "markdown", "html"] {
        let arguments = format!("stat --replay a --format {format}");
        let cut = crate::common::stdout(&crate::commands::run_in(folder.path(), &arguments));
        assert!(cut.contains("a: the recording was cut short"), "{cut}");
    }
}

#[test]
fn a_table_gives_each_view_totals_of_its_own() {
    let mut demo = Demo::new("zen2", Some(2));
    let mut samples = Vec::new();
    let mut expected = Vec::new();
    for (event, intervals) in [("cycles", 3), ("instructions", 2), ("cycles", 4)] {
        let selection = Selection {
            events: vec![event.to_owned()],
            ..Selection::default()
        };
        let part = demo.take(selection, intervals + 1);
        let sum = |sample: &Sample| sample.totals.iter().sum::<u64>();
        expected.push((intervals, sum(&part[intervals]) - sum(&part[0])));
        samples.extend(part);
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, write(&samples).0).unwrap();
    let mut stat = pmctop("stat --by machine --replay");
    let text = stdout(&stat.arg(file.path()).output().unwrap());
    let mut found = Vec::new();
    for totals in text.split("Totals of ").skip(1) {
        let intervals = totals.split(' ').next().unwrap().parse().unwrap();
        let row = totals.lines().find_map(|line| line.strip_prefix("total"));
        let count = row.unwrap().trim().replace(',', "").parse().unwrap();
        found.push((intervals, count));
    }
    assert_eq!(found, expected, "{text}");
}
