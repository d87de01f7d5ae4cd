//! The top-down tree.

use std::process::Command;

use tempfile::tempdir;

use crate::common::{PMCTOP, pmctop};
use crate::terminal::{ESC, Terminal};

fn start(folder: &std::path::Path, arguments: &str) -> Terminal {
    let mut command = Command::new(PMCTOP);
    command.args(arguments.split(' '));
    Terminal::start(folder, &command, (120, 40))
}

#[test]
fn it_follows_a_row_opens_any_node_and_finds_the_functions() {
    let folder = tempdir().unwrap();
    let mut terminal = start(folder.path(), "--demo sapphirerapids:4 -I 200 --view tree");
    terminal.wait_for("> memory_bound");
    terminal.wait_for("The core waits for data.");

    terminal.press("g").wait_for("Below its threshold.");
    terminal.press("\r").wait_for("fetch_bandwidth");
    terminal.press("\r").wait_for_no("fetch_bandwidth");

    // CPU 1 is the demo's mispredicting one.
    terminal
        .press("ll")
        .wait_for("CPU 1: Bottleneck: bad_speculation");
    terminal.wait_for("> branch_mispredicts");
    terminal.wait_for_no("memory_bound");
    terminal
        .press("jj")
        .wait_for("Branches are hard to predict.");
    terminal.press("\r").wait_for("by function on CPU 1");
    terminal.wait_for("branch_misses");
    terminal.press(ESC).wait_for("▾ bad_speculation");
    assert!(terminal.press("q").end().success());
}

#[test]
fn a_recording_has_the_nodes_that_were_counted() {
    let folder = tempdir().unwrap();
    let mut record = pmctop("record --demo zen4:2 --view tree --depth 1 -I 50 -n 2 -o tree.pmc");
    assert!(
        record
            .current_dir(&folder)
            .output()
            .unwrap()
            .status
            .success()
    );
    let mut terminal = start(folder.path(), "--replay tree.pmc");
    terminal.wait_for("▸ backend_bound");
    terminal.press("g\r").wait_for("give --depth to");
    assert!(terminal.press("q").end().success());
}
