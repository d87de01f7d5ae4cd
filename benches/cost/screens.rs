//! The monitor beside btop and htop, in a 200x50 terminal, at a frame every 100 ms.

use std::io::Read;
use std::time::{Duration, Instant};

use portable_pty::{CommandBuilder, PtySize, native_pty_system};

use crate::measure::{PMCTOP, medians, micros_each, report};

const ROWS: u16 = 50;
const COLUMNS: u16 = 200;

/// The milliseconds until `first_word` is drawn, and the microseconds of CPU a frame.
pub fn watch(line: &str, first_word: &str, frames: u32) -> (f64, f64) {
    let home = tempfile::tempdir().unwrap();
    std::fs::create_dir(home.path().join("btop")).unwrap();
    std::fs::write(home.path().join("btop/btop.conf"), "#? Config file for btop\nupdate_ms = 100\n").unwrap();
    let pty =
        native_pty_system().openpty(PtySize { rows: ROWS, cols: COLUMNS, ..PtySize::default() }).unwrap();
    let mut command =
        CommandBuilder::from_argv(line.replacen("pmctop", PMCTOP, 1).split(' ').map(Into::into).collect());
    for (name, value) in
        [("TERM", "xterm-256color"), ("LANG", "C.UTF-8"), ("XDG_CONFIG_HOME", home.path().to_str().unwrap())]
    {
        command.env(name, value);
    }
    let (mut reader, mut bytes) = (pty.master.try_clone_reader().unwrap(), [0; 1 << 16]);
    let mut screen = vt100::Parser::new(ROWS.try_into().unwrap(), COLUMNS.try_into().unwrap(), 0);
    let start = Instant::now();
    let mut child = pty.slave.spawn_command(command).unwrap();
    drop(pty.slave);
    while !screen.screen().contents().contains(first_word) {
        let length = reader.read(&mut bytes).unwrap();
        assert!(length > 0, "{line} ended: {}", screen.screen().contents());
        screen.process(&bytes[..length]);
    }
    let first_frame = 1e3 * start.elapsed().as_secs_f64();
    std::thread::spawn(move || std::io::copy(&mut reader, &mut std::io::sink()));
    let each = if frames > 0 {
        micros_each(child.process_id().unwrap(), Duration::from_millis(100), frames)
    } else {
        0.0
    };
    child.kill().and_then(|()| child.wait()).unwrap();
    (first_frame, each)
}

pub fn frames() {
    let lines = [
        ("btop", "btop"),
        ("htop", "htop -d 1"),
        ("this machine", "pmctop -I 100"),
        ("64 simulated CPUs", "pmctop -I 100 --demo zen4:64"),
    ];
    let contenders = lines.map(|(name, line)| (name, line.to_owned()));
    let word = |line: &str| {
        if line.starts_with("pmctop") {
            "pmctop"
        } else if line == "btop" {
            "cpu"
        } else {
            "Tasks"
        }
    };
    report("a frame", "us", &contenders, &medians(&contenders, 3, |(_, line)| watch(line, word(line), 20).1));
    report(
        "first frame",
        "ms",
        &contenders,
        &medians(&contenders, 9, |(_, line)| watch(line, word(line), 0).0),
    );
}
