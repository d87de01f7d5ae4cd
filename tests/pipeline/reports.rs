//! What is written for people: the HTML page, the Markdown table, and messages.

use crate::common::{pmctop, stderr, stdout};

fn report(format: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let text = "metrics: {half: {formula: cycles / (2 * cycles), title: '<b>x|y', unit: fraction, about: '</table><script>'}}";
    std::fs::write(folder.path().join("a.yaml"), text).unwrap();
    let output = pmctop(&format!(
        "stat --demo zen2:2 -M half -I 10 -n 3 --format {format} --load"
    ))
    .arg(folder.path())
    .output()
    .unwrap();
    assert!(output.status.success());
    stdout(&output)
}

#[test]
fn the_page_is_whole_and_fetches_nothing() {
    let page = report("html");
    assert!(page.starts_with("<!doctype html>") && page.ends_with("</html>\n"));
    for part in [
        "simulated",
        "in 3 intervals",
        "<svg",
        "<td>CPU 1</td><td>50.0%</td>",
        "half = cycles / (2 * cycles)",
        "&lt;b&gt;x|y",
    ] {
        assert!(page.contains(part), "{part}");
    }
    for part in ["<script", "<b>", "http:", "https:", "src=", "href="] {
        assert!(!page.contains(part), "{part}");
    }
}

#[test]
fn markdown_keeps_its_columns() {
    let text = report("markdown");
    assert_eq!(
        text.matches("|  | \\<b\\>x\\|y |\n|---|--:|\n| total | 50.0% |\n")
            .count(),
        3,
        "{text}"
    );
}

#[test]
fn each_format_names_the_host_and_gives_the_verdict() {
    let host = pmctop_drivers::os::host_name().unwrap();
    for format in ["table", "json", "markdown", "html"] {
        let arguments = format!("stat --demo zen4:32 -I 200 -n 2 --format {format}");
        let text = stdout(&pmctop(&arguments).output().unwrap());
        // In the demo's story, the second of two L3s is memory bound.
        for part in ["Back-end bound", "L3 1 has an L3 miss rate"] {
            assert!(text.contains(part), "{format} lacks {part}: {text}");
        }
        assert!(text.replace('\\', "").contains(&host), "{format}: {text}");
        if format == "html" {
            assert!(text.contains("<h2>L3 1 over time</h2>"), "{text}");
            assert!(
                text.contains(r#"<span>CPU 31</span><div><i class="part0""#),
                "{text}"
            );
        }
    }
}

#[test]
fn messages_are_in_the_users_words() {
    for (arguments, expected) in [
        (
            "stat --demo zen3 --view topdown -n 1",
            "this CPU has no `topdown` view; try the `dispatch` view",
        ),
        (
            "stat --demo zen3 -M backend_bound -n 1",
            "cannot count backend_bound: this CPU lacks a needed event",
        ),
        (
            "stat --demo zen3 -M package_power --by process -n 1",
            "has no share of the energy meters",
        ),
        (
            "list metrics nonesuch --demo",
            "no metric matches `nonesuch`",
        ),
        (
            "list views --format html",
            "possible values: table, csv, json]",
        ),
        ("stta", "did you mean `stat`"),
    ] {
        let said = stderr(&pmctop(arguments).output().unwrap());
        assert!(said.contains(expected), "{arguments}: {said}");
    }
    // A process has no L3 and no power of its own, and nobody asked for those.
    for rows in ["--by process", "--view neighbours"] {
        let arguments = format!("stat --demo zen4:4 -I 10 -n 1 {rows}");
        assert_eq!(stderr(&pmctop(&arguments).output().unwrap()), "");
    }
}
