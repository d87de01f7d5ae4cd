//! The HTML page and the Markdown table.

use crate::common::{pmctop, stdout};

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
