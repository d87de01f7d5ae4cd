//! YAML as people write it: what works, and how a mistake is shown.

use crate::common::{assert_close, json_lines, number, pmctop, rows, stderr};
use crate::with_file;

const EXAMPLE: &str = "families: [zen2, zen3]
events:
  divides: cpu/event=0xd4/
metrics:
  divides_pki:
    formula: 1000 * divides / instructions
views:
  divider:
    metrics: [ipc, divides_pki]
";
const STAT: &str = "stat --demo zen2:2 --view divider -I 20 -n 1 --format json";

#[track_caller]
fn assert_divider_works(output: &std::process::Output) {
    let frame = &json_lines(output)[0];
    let (total, counts) = (
        rows(frame, "machine")[0],
        &rows(frame, "machine")[0]["counts"],
    );
    let expected = 1000.0 * number(&counts["divides"]) / number(&counts["instructions"]);
    assert_close(
        number(&total["metrics"]["divides_pki"]),
        expected,
        1e-3,
        "divides_pki",
    );
}

#[test]
fn a_file_works_however_it_was_saved() {
    let utf16 = [0xfeff]
        .into_iter()
        .chain(EXAMPLE.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    let shouted = EXAMPLE
        .replace("zen2", "Zen2")
        .replace("instructions", "INSTRUCTIONS")
        .replace("cpu/event", "CPU/Event");
    let saved: [Vec<u8>; 5] = [
        EXAMPLE.into(),
        format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n")).into(),
        format!("---\n# mine\n{}", EXAMPLE.replace('\n', "  \n\n")).into(),
        shouted.into(),
        utf16,
    ];
    saved.iter().for_each(|bytes| {
        assert_divider_works(&with_file(
            "mine.yaml",
            bytes,
            &format!("{STAT} --load {{}}"),
        ))
    });
}

#[test]
fn the_config_folder_loads_without_a_flag() {
    let config = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(config.path().join("pmctop/definitions")).unwrap();
    std::fs::write(config.path().join("pmctop/definitions/mine.yml"), EXAMPLE).unwrap();
    assert_divider_works(
        &pmctop(STAT)
            .env("XDG_CONFIG_HOME", config.path())
            .output()
            .unwrap(),
    );
}

#[test]
fn a_mistake_has_its_file_line_caret_and_nearest_name() {
    for (right, wrong, line, marked, words) in [
        (
            "/ instructions",
            "/ instrucions",
            6,
            "instrucions",
            "did you mean `instructions`",
        ),
        ("[ipc,", "[icp,", 9, "icp", "did you mean `ipc`"),
        ("zen3]", "zen33]", 1, "zen33", "did you mean `zen3`"),
        ("formula:", "formla:", 6, "formla", "did you mean `formula`"),
        ("event=0xd4", "evnt=0xd4", 3, "evnt", "did you mean `event`"),
        (
            "event=0xd4",
            "event=0xd4,umask=0x100",
            3,
            "umask",
            "too wide",
        ),
        (
            "1000 * divides",
            "1000 * * divides",
            6,
            "*",
            "expected a number",
        ),
        (
            "1000 * divides",
            "divides_pki * divides",
            6,
            "divides_pki * divides / instructions",
            "defined through itself",
        ),
        (
            "metrics:\n  d",
            "  divides: cycles\nmetrics:\n  d",
            4,
            "divides",
            "duplicate",
        ),
        (
            "metrics:\n  d",
            "  Divides: cycles\nmetrics:\n  d",
            4,
            "Divides",
            "twice",
        ),
    ] {
        let output = with_file("mine.yaml", EXAMPLE.replacen(right, wrong, 1), "check {}");
        let message = stderr(&output);
        assert_eq!(output.status.code(), Some(1), "{wrong}: {message}");
        assert!(
            message.contains(&format!("mine.yaml:{line}:")) && message.contains(words),
            "{wrong}: {message}"
        );
        let lines: Vec<_> = message.lines().collect();
        let carets = lines.iter().position(|line| line.contains('^')).unwrap();
        let span = lines[carets].find('^').unwrap()..=lines[carets].rfind('^').unwrap();
        assert_eq!(&lines[carets - 1][span], marked, "{message}");
    }
}

#[test]
fn no_file_can_choose_a_register() {
    for text in [
        "units: {mine: {pmu: cpu, registers: {select: [0x1a0, 1]}}}",
        "cpus: [{vendor: intel}]",
        "events: {x: {spec: cycles, register: 16}}",
    ] {
        assert!(
            stderr(&with_file("mine.yaml", text, "check {}")).contains("unknown field"),
            "{text}"
        );
    }
}

#[test]
fn input_past_a_limit_is_refused_with_a_short_message() {
    let doubling: String = (0..40)
        .map(|n| format!("  t{}: t{n} + t{n}\n", n + 1))
        .collect();
    let aliases: String = (0..30)
        .map(|n| {
            format!(
                "  v{}: &a{} {{metrics: [{}]}}\n",
                n + 1,
                n + 1,
                format!("*a{n},").repeat(9)
            )
        })
        .collect();
    for (text, words) in [
        (format!("terms:\n  t0: cycles\n{doubling}"), "too large"),
        (
            format!("terms: {{a: {}1}}", "(".repeat(1000)),
            "nests deeper",
        ),
        (
            format!("terms: {{a: {}1}}", "1+".repeat(1_000_000)),
            "longer",
        ),
        (format!("families: {}", "[".repeat(100_000)), "mine.yaml:1"),
        (
            format!("views:\n  v0: &a0 {{metrics: [ipc]}}\n{aliases}"),
            "mine.yaml:",
        ),
        ("#".repeat(17 << 20), "larger than 16 MiB"),
    ] {
        let output = with_file("mine.yaml", text, "check {}");
        let message = stderr(&output);
        assert!(
            output.status.code() == Some(1) && message.contains(words) && message.len() < 8000,
            "{words}: {message:.500}"
        );
    }
}

#[test]
fn escape_codes_in_a_file_do_not_reach_the_terminal() {
    let text = "metrics: {x: {formula: cycles, title: \"\\e[2J\"}}\nviews: {v: {metrics: [x], title: \"\\e]0;t\\a\"}}";
    for arguments in [
        "stat --demo zen2:1 --load {} --view v -I 5 -n 1",
        "list views --demo --load {}",
        "list metrics --demo --load {} --format csv",
    ] {
        let output = with_file("mine.yaml", text, arguments);
        assert!(
            output.status.success() && !output.stdout.contains(&0x1b),
            "{arguments}"
        );
    }
    assert!(
        !with_file("mine.yaml", "terms: {a: \x1b[2J}", "check {}")
            .stderr
            .contains(&0x1b)
    );
}
