//! The noisy neighbour, and the labels of cgroups and processes.

use std::process::{Command, Stdio};

use tempfile::tempdir;

use crate::terminal::{DOWN, ESC, Terminal, table};

#[test]
fn one_key_names_the_noisy_container_and_another_tab_brings_the_cpus_back() {
    let folder = tempdir().unwrap();
    let mut terminal = Terminal::pmctop(folder.path(), "--demo");
    terminal.wait_for("n neighbours");
    let screen = terminal
        .press("n")
        .wait_for("Noisy neighbour: batch/reindex-29471/reindex has");
    assert!(table(&screen)[1][0].starts_with("batch/"), "{screen}");
    terminal.press(DOWN).press("d").wait_for("/kubepods.slice/");
    terminal.press(ESC).wait_for_no("/kubepods.slice/");
    terminal
        .press("\r")
        .wait_for("by process in batch/reindex-29471/reindex");
    terminal.press(ESC).wait_for("Neighbours by cgroup");
    terminal.press("1").wait_for("Overview by cpu");
}

#[test]
#[ignore = "needs root"]
fn root_a_command_line_is_shown_and_is_in_no_export() {
    const SECRET: &str = "password=swordfish";
    let folder = tempdir().unwrap();
    let mut shell = Command::new("sh");
    shell
        .args(["-c", "read line", SECRET])
        .stdin(Stdio::piped());
    let mut child = shell.spawn().unwrap();
    let arguments = format!("-e task-clock -I 50 -p {}", child.id());
    let mut terminal = Terminal::pmctop(folder.path(), &arguments);
    terminal.wait_for(&format!("sh {}", child.id()));
    terminal.press(DOWN).press("d").wait_for(SECRET);
    terminal.press(ESC).wait_for_no(SECRET);
    terminal.press("e").wait_for("pmctop-");
    assert!(terminal.press("q").end().success());
    let files: Vec<_> = std::fs::read_dir(folder.path()).unwrap().collect();
    assert!(files.len() >= 4);
    for file in files {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        assert!(!text.contains("swordfish"));
    }
    drop(child.stdin.take());
    child.wait().unwrap();
}
