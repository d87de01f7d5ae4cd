//! The tree of a task, and its reports.

use crate::common::{json_lines, number, stderr, stdout};
use crate::helpers::{load, shell};

/// A tree of software events, in which every node is the CPU time of the task.
const TREE: &str = "metrics:
  top: {formula: task_clock / 1e9 / seconds, threshold: top > 0}
  middle: {formula: top, parent: top, threshold: middle > 0}
  leaf: {formula: top, parent: middle, threshold: leaf > 0}
views:
  own: {roots: [[top]], metrics: [top]}
";

/// Following a tree gives a task new counters, which must still reach its children.
#[test]
fn a_child_is_still_counted_at_the_bottom_of_the_tree() {
    let load = load().display();
    // Each parent sleeps, so all of the work is its child's.
    let output = shell(&format!(
        "echo '{TREE}' >own.yaml
        tree=\"$PMCTOP stat --load own.yaml --view own --format json\"
        at_bottom() {{ grep -m 3 '\"bottleneck\":.\"top\",\"middle\",\"leaf\"' | tail -n 1; }}
        work='timeout 60 {load} spin & echo $! >child; wait'
        $tree -I 100 -o /dev/stdout -- sh -c \"$work\" | {{ at_bottom; kill $(cat child); }}

        mkfifo go
        sh -c \"read line <go; $work\" &
        $tree -I 100 -p $! | {{ read -r first; echo >go; at_bottom; kill $(cat child); }}"
    ));
    let frames = json_lines(&output);
    assert_eq!(frames.len(), 2, "{output:?}");
    for frame in frames {
        assert!(number(&frame["rows"][0]["metrics"]["leaf"]) > 0.0);
    }
}

#[test]
fn a_path_that_was_cut_short_says_so_and_threads_get_a_depth() {
    let output = shell(&format!(
        "echo '{TREE}' >own.yaml
        tree=\"$PMCTOP stat --load own.yaml --view own\"
        $tree --depth 1 -- true
        $tree --by thread -- true"
    ));
    let text = stderr(&output);
    assert!(output.status.success(), "{text}");
    for words in [
        "The parts of top were not counted; --depth 2",
        "those down to level 2",
        "The parts of middle were not counted; --depth 3",
    ] {
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn a_page_opens_with_the_bottlenecks_of_its_run() {
    let output = shell(
        "$PMCTOP stat --demo sapphirerapids:4 --view tree --depth 2 -I 20 -n 3 --format html",
    );
    let page = stdout(&output);
    let top = page.split("<h2>").next().unwrap();
    let sentence = " of 3 intervals: backend_bound &gt; memory_bound.";
    assert!(top.contains(sentence), "{top}");
}
