//! Every mark and remark of a frame is in every output.

use pmctop_core::output::Format;
use pmctop_core::output::prometheus::Exporter;
use pmctop_core::sample::{ControlChange, Missing};
use pmctop_core::tasks::LeftOut;
use serde_json::{Value, json};

use super::*;

fn stream_prefetcher(was: &str, value: &str) -> ControlChange {
    ControlChange {
        unix_nanos: 0,
        control: "l2-stream".to_owned(),
        was: Some(was.to_owned()),
        value: value.to_owned(),
        cpus: "0-1".parse().unwrap(),
    }
}

/// A frame with every kind of doubt, then one in which the control goes back, then one with neither.
fn frames() -> Vec<Frame> {
    let mut samples = Run::demo("zen2", Some(2), Scene::Story).samples(&select("ipc", ""), 3);
    let mut plan = (*samples[0].plan).clone();
    plan.notes.push("a note of the plan".to_owned());
    plan.columns[0].uncertain = true;
    plan.machine = Arc::new(pmctop_core::machine::Machine {
        name: Some("db\u{202e}7".to_owned()),
        ..(*plan.machine).clone()
    });
    let plan = Arc::new(plan);
    let changes = [
        stream_prefetcher("on", "off"),
        stream_prefetcher("off", "on"),
    ];
    for (index, sample) in samples.iter_mut().enumerate() {
        sample.plan = plan.clone();
        sample.changes = changes[..1 + index / 2].into();
        sample.readings[0].running /= 2;
    }
    samples[0].readings[1].missing = Some(Missing::Stolen);
    let mut deriver = Deriver::new(Grouping::By(Level::Cpu));
    let derive = |pair: &[Sample]| deriver.derive(&pair[0], &pair[1]).unwrap().clone();
    let mut frames: Vec<_> = samples.windows(2).map(derive).collect();
    frames[0].left_out = Some(LeftOut {
        tasks: 3,
        cpus: 1.5,
    });
    frames
}

fn written(format: Format, frames: &[Frame]) -> String {
    let mut writer = format.writer();
    let mut out = Vec::new();
    for frame in frames {
        writer.write(frame, &mut out);
    }
    writer.finish(&mut out);
    String::from_utf8(out).unwrap()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

const CHANGED: &str = "changed controls: l2-stream=off on CPU 0-1";

#[test]
fn text_formats_give_every_doubt() {
    let frames = frames();
    for format in [Format::Table, Format::Csv, Format::Markdown, Format::Html] {
        let text = written(format, &frames[..1]);
        let doubts = [
            CHANGED,
            "lacks some parts",
            "reprogrammed",
            "undocumented",
            "left out: 1.50",
        ];
        assert_has(&text, &doubts);
        let coverage = if format == Format::Csv {
            ",0.5,"
        } else {
            "(50% of the time)"
        };
        assert_has(&text, &[coverage]);
        // Beside a table, the plan's notes go to stderr.
        assert_eq!(text.contains("a note of the plan"), format != Format::Table);
        assert_has(&written(format, &frames[1..2]), &[CHANGED]);
        assert!(!written(format, &frames[2..]).contains("l2-stream"));
    }
    assert_eq!(
        written(Format::Csv, &frames[..1]).matches(CHANGED).count(),
        3,
        "each row has it"
    );
    // The page's last interval is clean, and its medians are not.
    assert_has(
        &written(Format::Html, &frames),
        &[CHANGED, "<td>~", "lacks some parts"],
    );
}

#[test]
fn json_gives_the_host_the_notes_and_the_controls() {
    let text = written(Format::Json, &frames());
    assert!(text.is_ascii());
    let lines: Vec<Value> = crate::common::objects(&text);
    let controls = json!([{"control": "l2-stream", "value": "off", "cpus": "0-1"}]);
    let found: Vec<_> = lines.iter().map(|line| line.get("controls")).collect();
    assert_eq!(found, [Some(&controls), Some(&controls), None]);
    assert_eq!(lines[0]["host"], "db\u{202e}7");
    assert_eq!(lines[0]["notes"], json!(["a note of the plan"]));
}

#[test]
fn a_scrape_has_a_control_while_it_is_changed() {
    let control = r#"pmctop_control{control="l2-stream",value="off",cpus="0-1"} 1"#;
    let mut exporter = Exporter::new(None);
    for (frame, is_changed) in frames().iter().zip([true, true, false]) {
        let mut page = Vec::new();
        exporter.add(frame);
        exporter.write(&mut page);
        let page = String::from_utf8(page).unwrap();
        assert_eq!(page.contains(control), is_changed, "{page}");
        assert_has(&page, &[r#"pmctop_note{text="a note of the plan"} 1"#]);
    }
}
