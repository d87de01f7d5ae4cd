//! What must stay the same between the manual's copy of some output and a new run of it.
//!
//! Values differ from run to run, and with them the widths of columns. Names, headings and sentences do not.

use std::sync::LazyLock;

use regex_lite::Regex;

/// Bars, sparklines and borders, which are as long as a value or a column happens to be.
static DRAWING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[#\u{2500}-\u{259f}\u{2800}-\u{28ff}]").unwrap());

/// A number with its sign and its unit, or the outcome of a test of significance. The digits of a name
/// such as `L3` or `index.c:44` are taken first, and kept.
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"\d{4}-\d\d-\d\dT[\d:.]+Z";
    let number = r"[<+-]*\d+(,\d{3})*(\.\d+)?(e[+-]?\d+)?";
    let unit = r"( ?([kMGT]?(B|Hz|W)|[num]?s|[kMGT])\b)?";
    let name = r"[A-Za-z_]\w*(\.\w+:\d+)?";
    Regex::new(&format!(
        r"{time}|{number}{unit}|\b(yes|no)\b|(?<name>{name})"
    ))
    .unwrap()
});

/// The words of a line, with `N` in place of each value.
pub fn shape(line: &str) -> String {
    let line = DRAWING.replace_all(line, " ");
    let line = VALUE.replace_all(&line, |found: &regex_lite::Captures| {
        found
            .name("name")
            .map_or("N", |name| name.as_str())
            .to_owned()
    });
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn values_and_widths_may_differ_but_names_and_units_may_not() {
    let shown = "│ index.c:44  lookup  ▇▇▇   57.9%  668 MB/s  L3 hit │";
    let same = "│ index.c:44 lookup ▇ 8% 1.2 GB/s L3 hit ┃";
    assert_eq!(shape(shown), shape(same));
    for (old, new) in [(":44", ":45"), ("L3", "L2"), ("57.9%", "-"), ("MB/s", "MB")] {
        assert_ne!(shape(shown), shape(&shown.replace(old, new)), "{new}");
    }
}
