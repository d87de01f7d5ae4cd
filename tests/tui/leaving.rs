//! However the monitor ends, the terminal is as it was.

use std::io::Write;
use std::process::{Command, Stdio};

use tempfile::tempdir;

use crate::common::{PMCTOP, pmctop, stderr};
use crate::questions::Job;
use crate::terminal::Terminal;

#[test]
fn keys_signals_and_a_count_give_the_terminal_back() {
    let folder = tempdir().unwrap();
    let running = || {
        let mut terminal = Terminal::pmctop(folder.path(), "--demo zen2:2 -I 20");
        terminal.wait_for("total");
        assert!(terminal.screen().alternate_screen());
        terminal
    };
    for keys in ["q", "\x03", "v\x03", "?q"] {
        assert!(running().press(keys).end().success(), "{keys:?}");
    }
    for (signal, is_polite) in [
        ("INT", true),
        ("TERM", true),
        ("HUP", true),
        ("USR1", false),
    ] {
        let mut terminal = running();
        terminal.signal(signal);
        assert_eq!(terminal.end().success(), is_polite, "{signal}");
    }
    assert!(
        Terminal::pmctop(folder.path(), "--demo zen2:2 -I 20 -n 3")
            .end()
            .success()
    );
    assert_eq!(
        std::fs::read_dir(folder.path()).unwrap().count(),
        0,
        "something was written unasked"
    );
}

#[test]
fn ctrl_z_gives_the_shell_a_sane_terminal_and_fg_draws_all_again() {
    let (folder, mut shell) = (tempdir().unwrap(), Command::new("bash"));
    shell.args([
        "-c",
        "set -m; \"$0\" --demo zen2:2; echo in the shell; read; fg",
        PMCTOP,
    ]);
    let mut terminal = Terminal::start(folder.path(), &shell, (80, 24));
    terminal.wait_for("total");
    terminal.press("\x1a").wait_for("in the shell");
    terminal.assert_given_back();
    terminal.press("\n").wait_for("Overview by cpu");
    assert!(terminal.press("q").end().success());
}

#[test]
fn without_a_terminal_it_points_to_stat() {
    let output = pmctop("--demo zen2:2").output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    assert!(
        stderr(&output).contains("`pmctop stat`"),
        "{}",
        stderr(&output)
    );
}

#[test]
#[ignore = "counts a process, which may need root"]
fn root_a_process_keeps_its_row_under_a_new_name_and_its_history_after_its_end() {
    let mut shell = Command::new("sh");
    shell.args(["-c", "read line; printf renamed > /proc/$$/comm; read line"]);
    let mut job = Job(shell.stdin(Stdio::piped()).spawn().unwrap());
    let id = job.0.id();
    let folder = tempdir().unwrap();
    let mut terminal = Terminal::pmctop(folder.path(), &format!("-I 50 -e task-clock -p {id}"));
    terminal.wait_for(&format!("│ sh {id}"));
    // The chart's title names the chosen row.
    terminal.press("j").wait_for(&format!("second sh {id}"));
    job.0.stdin.as_ref().unwrap().write_all(b"\n").unwrap();
    terminal.wait_for(&format!("second renamed {id}"));
    drop(job.0.stdin.take());
    drop(job);
    terminal.wait_for("the processes have ended");
    terminal
        .press(&"{".repeat(200))
        .wait_for(&format!("second sh {id}"));
    terminal.press("+").wait_for("nothing more can be counted");
    assert!(terminal.press("q").end().success());
}

#[test]
#[cfg(debug_assertions)]
fn a_panic_gives_the_terminal_back_and_is_then_shown() {
    let (folder, mut command) = (tempdir().unwrap(), Command::new(PMCTOP));
    command
        .args(["--demo", "zen2:2"])
        .env("PMCTOP_DEBUG_PANIC", "1")
        .env("RUST_BACKTRACE", "0");
    let mut terminal = Terminal::start(folder.path(), &command, (80, 24));
    assert_eq!(terminal.end().exit_code(), 101);
    assert!(
        terminal.text().contains("PMCTOP_DEBUG_PANIC is set"),
        "{}",
        terminal.text()
    );
}

#[test]
#[ignore = "needs root"]
fn root_under_sudo_a_snapshot_is_the_callers() {
    use std::os::unix::fs::MetadataExt;

    let (folder, mut command) = (tempdir().unwrap(), Command::new(PMCTOP));
    std::os::unix::fs::chown(folder.path(), Some(65534), Some(65534)).unwrap();
    command
        .args(["--demo", "zen2:2", "-I", "20"])
        .env("SUDO_UID", "65534")
        .env("SUDO_GID", "65534");
    let mut terminal = Terminal::start(folder.path(), &command, (80, 24));
    terminal.wait_for("total");
    terminal.press("e").wait_for("pmctop-");
    for ending in [".csv", ".json", ".html", ".md"] {
        let file = terminal.file(ending).metadata().unwrap();
        assert_eq!((file.uid(), file.gid()), (65534, 65534), "{ending}");
    }
}

#[test]
#[ignore = "needs root and cgroups"]
fn root_it_says_that_it_waits_for_as_long_as_its_cgroup_is_gone() {
    let mounts = std::fs::read_to_string("/proc/self/mounts").unwrap();
    let mount = mounts.lines().find(|line| line.contains(" cgroup2 "));
    let root = mount.unwrap().split(' ').nth(1).unwrap();
    let cgroup = format!("{root}/pmctop-test-{}-monitor", std::process::id());
    std::fs::create_dir(&cgroup).unwrap();
    let folder = tempdir().unwrap();
    let mut terminal = Terminal::pmctop(folder.path(), &format!("-e cs -I 50 -G {cgroup}"));
    terminal.wait_for("total");
    for keys in ["", " "] {
        terminal.press(keys);
        std::fs::remove_dir(&cgroup).unwrap();
        terminal.wait_for("nothing is counted until cgroup");
        std::fs::create_dir(&cgroup).unwrap();
        terminal.wait_for_no("nothing is counted until cgroup");
    }
    std::fs::remove_dir(&cgroup).unwrap();
    assert!(terminal.press("q").end().success());
}
