//! Functions and lines from made-up hits: their arithmetic, outputs, recordings and diffs.

use std::sync::Arc;

use pmctop_core::derive::{Deriver, Frame, Grouping, Level, Totals};
use pmctop_core::output::Format;
use pmctop_core::plan::{Detail, MemberId, Plan, ProfilePlan, Selection};
use pmctop_core::profile::{EventState, ProfileBuilder, Tally};
use pmctop_core::sample::{Missing, Sample};

use crate::common::{assert_close, objects, pmctop, stderr, stdout};
use crate::made::{Demo, open, read_all, write};

const CYCLES: usize = 0;
const INSTRUCTIONS: usize = 1;
const PERIOD: u64 = 1_000_003;

/// Samples of `ipc` and a package's power, where `step` adds the hits before each.
fn sampled(count: usize, mut step: impl FnMut(usize, &mut ProfileBuilder)) -> Vec<Sample> {
    let selection = Selection {
        metrics: vec!["ipc,package_power".to_owned()],
        ..Selection::default()
    };
    let mut samples = Demo::new("zen2", Some(1)).take(selection, count);
    let counted = samples[0].plan.clone();
    let member = |name: &str| -> MemberId {
        let column = counted.columns.iter().find(|column| column.name == name);
        column.unwrap().bindings[0].as_ref().unwrap().inputs[0]
    };
    let plan = Arc::new(Plan {
        profile: Some(ProfilePlan {
            detail: Detail::Lines,
            // The hits are made up, and need not add up to the counts.
            is_narrowed: true,
            events: vec![member("cycles"), member("instructions")],
        }),
        ..Plan::clone(&counted)
    });
    let mut builder = ProfileBuilder::default();
    builder.restart(2);
    builder.totals().events.fill(EventState {
        period: PERIOD,
        ..EventState::default()
    });
    for (index, sample) in samples.iter_mut().enumerate() {
        if index > 0 {
            step(index, &mut builder);
        }
        sample.plan = plan.clone();
        sample.profile = Some(builder.profile());
    }
    samples
}

fn hit(builder: &mut ProfileBuilder, id: u32, cycles: u64, instructions: u64) {
    let profile = builder.totals();
    profile.add(id, CYCLES, Tally::of(cycles, PERIOD));
    profile.add(id, INSTRUCTIONS, Tally::of(instructions, PERIOD));
}

fn hit_function(builder: &mut ProfileBuilder, name: &str, cycles: u64, instructions: u64) {
    let id = builder.function(name, "/bin/program");
    hit(builder, id, cycles, instructions);
}

fn frame(earlier: &Sample, later: &Sample, level: Level) -> Frame {
    let mut deriver = Deriver::new(Grouping::By(level));
    deriver.derive(earlier, later).unwrap().clone()
}

fn row(frame: &Frame, label: &str) -> usize {
    let mut rows = frame.layout.rows.iter();
    rows.position(|row| row.label == label).unwrap()
}

fn value(frame: &Frame, label: &str, name: &str) -> Result<f64, Missing> {
    frame.cell(row(frame, label), name).unwrap().value
}

fn margin(frame: &Frame, label: &str, name: &str) -> f64 {
    let mut columns = frame.plan().columns.iter();
    let column = columns.position(|column| column.name == name).unwrap();
    frame.margin(row(frame, label), column).unwrap()
}

fn text(frame: &Frame, format: Format) -> String {
    let mut writer = format.writer();
    let mut out = Vec::new();
    writer.write(frame, &mut out);
    writer.finish(&mut out);
    String::from_utf8(out).unwrap()
}

#[test]
fn a_ratio_has_its_margin_and_needs_thirty_samples_to_divide_by() {
    let samples = sampled(2, |_, builder| {
        hit_function(builder, "rare", 29, 500);
        hit_function(builder, "stalled", 30, 0);
        hit_function(builder, "busy", 900, 1600);
    });
    let frame = frame(&samples[0], &samples[1], Level::Function);
    assert_eq!(frame.layout.rows[1].label, "busy");
    assert_eq!(value(&frame, "busy", "cycles"), Ok(900.0 * PERIOD as f64));
    let ipc = value(&frame, "busy", "ipc").unwrap();
    assert_close(ipc, 16.0 / 9.0, 1e-9, "IPC");
    // The root of 1/900 + 1/1600 is 1/24.
    assert_close(
        margin(&frame, "busy", "ipc"),
        ipc * 1.96 / 24.0,
        1e-2,
        "its margin",
    );
    let of_count = 1.96 * 30.0 * PERIOD as f64;
    assert_close(
        margin(&frame, "busy", "cycles"),
        of_count,
        1e-3,
        "a count's margin",
    );

    assert_eq!(value(&frame, "rare", "ipc"), Err(Missing::FewSamples));
    assert_eq!(value(&frame, "stalled", "ipc"), Ok(0.0));
    assert_close(
        margin(&frame, "stalled", "ipc"),
        3.0 / 30.0,
        1e-6,
        "three unseen periods",
    );
    assert_eq!(
        value(&frame, "busy", "package_power"),
        Err(Missing::Elsewhere)
    );
    assert!(value(&frame, "total", "package_power").is_ok());
}

#[test]
fn skipped_samples_lose_nothing_and_turns_and_losses_show() {
    let samples = sampled(5, |index, builder| {
        hit_function(builder, "always", 100, 100);
        if index == 2 {
            hit_function(builder, "once", 40, 80);
            builder.totals().lost += 7;
        }
        for state in &mut builder.totals().events {
            state.wanted += 1000;
            state.running += 250;
        }
    });
    let mut totals = Totals::new(Grouping::By(Level::Function));
    for pair in samples.windows(2) {
        totals.add_interval(&pair[0], &pair[1]);
    }
    for whole in [
        frame(&samples[0], &samples[4], Level::Function),
        totals.finish().unwrap(),
    ] {
        assert_eq!(
            value(&whole, "always", "cycles"),
            Ok(4.0 * 400.0 * PERIOD as f64)
        );
        assert_eq!(value(&whole, "once", "ipc"), Ok(2.0));
        assert_eq!(whole.coverage(row(&whole, "once")), 0.25);
        let cell = whole.cell(row(&whole, "always"), "cycles").unwrap();
        assert_eq!(cell.partial, Some(Missing::SamplesLost));
    }
    let last = frame(&samples[3], &samples[4], Level::Function);
    assert_eq!(last.layout.rows_at(Level::Function).len(), 1);
    assert!(last.cell(1, "cycles").unwrap().is_plain());
}

#[test]
fn a_counter_that_never_interrupts_gives_no_zeros() {
    let mut samples = sampled(21, |_, builder| hit_function(builder, "only", 2, 0));
    let mut plan = Plan::clone(&samples[0].plan);
    plan.profile.as_mut().unwrap().is_narrowed = false;
    samples[0].plan = Arc::new(plan);
    samples[20].plan = samples[0].plan.clone();
    let frame = frame(&samples[0], &samples[20], Level::Function);
    assert_eq!(
        value(&frame, "only", "instructions"),
        Err(Missing::Unsampled)
    );
    assert_eq!(value(&frame, "only", "ipc"), Err(Missing::Unsampled));
    let cycles = frame.cell(row(&frame, "only"), "cycles").unwrap();
    assert_eq!(cycles.partial, Some(Missing::Unsampled));
}

#[test]
fn lines_have_shares_and_only_a_table_has_their_text() {
    let samples = sampled(2, |_, builder| {
        let function = builder.function("=look\u{1b}[2Jup", "/bin/program");
        let first = builder.line(function, "/src/a.c", 7, Some("\tsecret();"));
        let second = builder.line(function, "/src/a.c", 9, None);
        hit(builder, first, 300, 50);
        hit(builder, second, 100, 150);
    });
    let functions = frame(&samples[0], &samples[1], Level::Function);
    assert_eq!(value(&functions, "=look?[2Jup", "ipc"), Ok(0.5));

    let lines = frame(&samples[0], &samples[1], Level::Line);
    let table = text(&lines, Format::Table);
    let line = table
        .lines()
        .find(|line| line.starts_with("a.c:7"))
        .unwrap();
    assert!(
        line.contains("75.0%") && line.ends_with("  secret();"),
        "{table}"
    );
    for format in [Format::Csv, Format::Json, Format::Markdown, Format::Html] {
        let text = text(&lines, format);
        assert!(text.contains("a.c:7") && !text.contains("secret"), "{text}");
    }
    let json = &objects(&text(&lines, Format::Json))[0]["rows"][1];
    assert_eq!(json["name"], "/src/a.c:7");
    assert_eq!(json["function"], "=look?[2Jup");
    assert_eq!(json["samples"]["cycles"], 300);
    assert_eq!(json["shares"]["instructions"], 0.25);
    assert_eq!(json["metrics"], serde_json::json!({}));

    let csv = text(&lines, Format::Csv);
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let records: Vec<std::collections::HashMap<String, String>> =
        reader.deserialize().map(Result::unwrap).collect();
    assert_eq!(records[1]["cycles_samples"], "300");
    assert_eq!(records[1]["function"], "'=look?[2Jup");

    let bytes = zstd::decode_all(&write(&samples).0[..]).unwrap();
    let stored = String::from_utf8(bytes).unwrap();
    assert!(stored.contains("/src/a.c") && !stored.contains("secret"));
}

#[test]
fn a_recording_stores_what_is_new_and_gives_any_sample() {
    let samples = sampled(120, |index, builder| {
        hit_function(builder, "always", index as u64, 2);
        let id = builder.function(&format!("seldom{}", index % 3), "/bin/program");
        builder.totals().add(id, CYCLES, Tally::of(5, 101));
    });
    let (bytes, _) = write(&samples);
    let stored = String::from_utf8(zstd::decode_all(&bytes[..]).unwrap()).unwrap();
    let whole_profiles = stored.matches("always").count();
    assert!((2..12).contains(&whole_profiles), "{whole_profiles}");

    let mut recording = open(&bytes).unwrap();
    let in_order = read_all(&mut recording).unwrap();
    assert_eq!(in_order[0].plan.profile, samples[0].plan.profile);
    for number in [119, 0, 64, 63, 65, 1, 118, 30] {
        let sought = recording.sample(number as u64).unwrap().clone();
        assert_eq!(sought.profile, in_order[number].profile);
        let expected = frame(&samples[0], &samples[number], Level::Function);
        let found = frame(&in_order[0], &sought, Level::Function);
        assert_eq!(text(&found, Format::Table), text(&expected, Format::Table));
    }
}

#[test]
fn a_profile_that_does_not_fit_is_an_error() {
    let samples = sampled(3, |_, builder| hit_function(builder, "only", 50, 50));
    let stored = String::from_utf8(zstd::decode_all(&write(&samples).0[..]).unwrap()).unwrap();
    for (sound, damaged) in [
        (r#""steps":[0]"#, r#""steps":[1]"#),
        (r#""hits":[50]"#, r#""hits":[]"#),
        (r#""back":1"#, r#""back":9"#),
        (r#""name":"only","#, r#""of":0,"file":"a","line":1,"#),
        (r#""narrowed":true,"events":["#, r#""events":[[99,0],"#),
    ] {
        assert!(stored.contains(sound), "{sound}");
        let lines = stored.replace(sound, damaged);
        let frames = lines.split_inclusive('\n');
        let bytes: Vec<_> = frames
            .flat_map(|line| zstd::encode_all(line.as_bytes(), 1).unwrap())
            .collect();
        assert!(read_all(&mut open(&bytes).unwrap()).is_err(), "{damaged}");
    }
}

#[test]
fn diff_pairs_functions_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let before = sampled(2, |_, builder| {
        hit_function(builder, "steady", 400, 400);
        hit_function(builder, "mended", 900, 300);
    });
    let after = sampled(2, |_, builder| {
        let id = builder.function("mended", "/bin/new-build");
        hit(builder, id, 300, 300);
        hit_function(builder, "steady", 400, 400);
    });
    std::fs::write(folder.path().join("a.pmc"), write(&before).0).unwrap();
    std::fs::write(folder.path().join("b.pmc"), write(&after).0).unwrap();
    let mut diff = pmctop("diff a.pmc b.pmc --format json");
    let output = diff.current_dir(folder.path()).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    let records = objects(&stdout(&output));
    let ipc_of = |name: &str| {
        let mut records = records.iter();
        let found = records.find(|record| record["name"] == name && record["metric"] == "ipc");
        found.unwrap()
    };
    assert_close(
        ipc_of("mended")["change"].as_f64().unwrap(),
        2.0,
        1e-9,
        "the change",
    );
    assert_eq!(ipc_of("mended")["rating"], "better");
    assert_eq!(ipc_of("steady")["change"], 0.0);
}
