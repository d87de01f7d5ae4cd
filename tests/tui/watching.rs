//! `pmctop -- CMD`

use std::path::Path;
use std::process::Command;

use tempfile::tempdir;

use crate::common::{PMCTOP, Rig};
use crate::terminal::{DOWN, ESC, Terminal, row};

fn watch(folder: &Path, options: &str, script: &str) -> Terminal {
    let mut command = Command::new(PMCTOP);
    command
        .args(options.split_whitespace())
        .args(["--", "sh", "-c", script]);
    Terminal::start(folder, &command, (120, 24))
}

fn is_running(folder: &Path) -> bool {
    let id = std::fs::read_to_string(folder.join("pid")).unwrap();
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", id.trim()));
    stat.is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn its_output_and_status_come_when_the_user_quits() {
    let folder = tempdir().unwrap();
    // It would never end if it read the monitor's keys.
    let mut terminal = watch(
        folder.path(),
        "--demo",
        "cat; echo out$((1+1)); echo err$((1+2)) >&2; exit 7",
    );
    let screen = terminal.wait_for("the command has ended with status 7");
    assert!(!screen.contains("out2"), "{screen}");
    assert_eq!(terminal.press("q").end().exit_code(), 7);
    assert!(
        terminal.text().contains("out2\nerr3"),
        "{}",
        terminal.text()
    );

    let mut terminal = Terminal::pmctop(folder.path(), "--demo -- ./nonesuch");
    assert_eq!(terminal.end().exit_code(), 127);
    assert!(terminal.text().contains("cannot run ./nonesuch"));
}

#[test]
fn quitting_ends_it_with_its_children_and_so_does_a_signal() {
    for (script, is_signalled, status) in [
        ("sleep 600 & echo $! > pid; touch ready; wait", false, 0),
        ("echo $$ > pid; touch ready; exec sleep 600", true, 143),
    ] {
        let folder = tempdir().unwrap();
        let mut terminal = watch(folder.path(), "--demo", script);
        terminal.wait_for("total");
        terminal.wait_until("start", |_| folder.path().join("ready").exists());
        assert!(is_running(folder.path()));
        if is_signalled {
            terminal.signal("TERM");
        } else {
            terminal.press("q");
        }
        assert_eq!(terminal.end().exit_code(), status);
        // The pipe for its output closes only as it ends, and pmctop waits for that.
        assert!(!is_running(folder.path()));
    }
}

/// The shell only waits, so all the work is a child's, which is older than each later view's counters.
const BUSY_CHILD: &str = "awk 'BEGIN { while (1); }' & wait";

fn wait_for_busy_total(terminal: &mut Terminal, title: &str) {
    terminal.wait("a busy total", |screen| {
        let busy: f64 = row(screen, "total")?
            .first()?
            .strip_suffix('%')?
            .parse()
            .ok()?;
        (screen.contains(title) && busy > 1.0).then_some(())
    });
}

#[test]
#[ignore = "needs root, for perf_event"]
fn root_its_children_are_counted_in_each_step_down_and_back() {
    let folder = tempdir().unwrap();
    let mut terminal = watch(folder.path(), "--view system -I 100", BUSY_CHILD);
    wait_for_busy_total(&mut terminal, "by process");
    terminal.press(DOWN).press("\r").wait_for("│ awk ");
    wait_for_busy_total(&mut terminal, "by thread");
    wait_for_busy_total(terminal.press(ESC), "by process");
    assert!(terminal.press("q").end().success());
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_it_has_the_cores_counters_in_each_view() {
    let (folder, rig) = (tempdir().unwrap(), Rig::new("--cpu zen4"));
    let command = rig.script(&format!("exec $PMCTOP -I 200 -- sh -c \"{BUSY_CHILD}\""));
    let mut terminal = Terminal::start(folder.path(), &command, (120, 24));
    wait_for_busy_total(&mut terminal, "Overview by process");
    terminal.press("2").wait("an IPC", |screen| {
        let ipc: f64 = row(screen, "total")?.first()?.parse().ok()?;
        (screen.contains("Top-down by process") && ipc > 0.0).then_some(())
    });
    assert!(terminal.press("q").end().success());
    rig.assert_tidy();
}
