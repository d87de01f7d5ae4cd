//! The terminal floods, stalls or vanishes, or the monitor is stopped from outside.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use portable_pty::{MasterPty, PtySize, native_pty_system};
use tempfile::tempdir;

use crate::common::{PMCTOP, pmctop, signal};
use crate::questions::Job;
use crate::terminal::Terminal;

#[test]
fn a_key_is_answered_after_any_burst() {
    let folder = tempdir().unwrap();
    let mut terminal = Terminal::pmctop(folder.path(), "--demo zen2:2 -I 60s");
    terminal.wait_for("total");
    let paste = format!("\x1b[200~{}\x1b[201~", "q".repeat(20_000));
    for burst in ["\x1b[<35;9;9M".repeat(330), "j".repeat(5000), paste] {
        terminal.press(&format!("{burst}?")).wait_for("Help: keys");
        terminal.press("x").wait_for_no("Help: keys");
    }
    assert!(terminal.press("q").end().success());
}

#[test]
fn it_survives_a_stop_from_outside_and_can_be_ended_while_stopped() {
    // The shell's `stty sane` stands for the modes that an interactive one would set.
    let script = "set -m; sh -c 'echo $$ > pid; exec \"$0\" --demo zen2:2' \"$0\"
        stty sane; echo; echo in the shell; read; fg
        stty sane; echo; echo there again; read; kill %1; kill -CONT %1; wait -f %1; echo it is over";
    for stop in ["TSTP", "STOP"] {
        let folder = tempdir().unwrap();
        let mut shell = Command::new("bash");
        let mut terminal =
            Terminal::start(folder.path(), shell.args(["-c", script, PMCTOP]), (80, 24));
        terminal.wait_for("total");
        let id = std::fs::read_to_string(folder.path().join("pid")).unwrap();
        signal(stop, id.trim());
        terminal.wait_for("in the shell");
        assert_eq!(terminal.screen().alternate_screen(), stop == "STOP");
        terminal.press("\n").wait_for_no("in the shell");
        // Only a raw terminal passes a key on with no Enter.
        terminal.press("?").wait_for("Help: keys");
        signal(stop, id.trim());
        terminal.wait_for("there again");
        terminal.press("\n").wait_for("it is over");
        assert!(!terminal.screen().alternate_screen());
    }
}

/// A terminal that does not control the monitor, and so sends it no SIGHUP. It is read only on request.
struct Unattached {
    master: Box<dyn MasterPty + Send>,
    slave: File,
    job: Job,
}

impl Unattached {
    fn start(folder: &Path, arguments: &str) -> Self {
        use std::os::unix::fs::OpenOptionsExt;

        let pair = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut options = File::options();
        options.read(true).write(true).custom_flags(libc::O_NOCTTY);
        let slave = options.open(pair.master.tty_name().unwrap()).unwrap();
        let mut command = pmctop(arguments);
        command.current_dir(folder).env("TERM", "xterm");
        command
            .stdin(slave.try_clone().unwrap())
            .stdout(slave.try_clone().unwrap());
        let terminal = Self {
            master: pair.master,
            slave,
            job: Job(command.spawn().unwrap()),
        };
        terminal.read_until("total");
        terminal
    }

    fn read_until(&self, text: &str) {
        let mut reader = self.master.try_clone_reader().unwrap();
        let mut seen = Vec::new();
        while !seen.ends_with(text.as_bytes()) {
            let mut byte = [0];
            reader.read_exact(&mut byte).unwrap();
            seen.push(byte[0]);
        }
    }
}

fn wait_for<T>(what: &str, mut find: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = find() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "no {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn end_of(job: &mut Job) -> ExitStatus {
    wait_for("end", || job.0.try_wait().unwrap())
}

#[test]
fn it_ends_when_its_terminal_vanishes() {
    let folder = tempdir().unwrap();
    for is_paused in [true, false] {
        let mut terminal = Unattached::start(folder.path(), "--demo zen2:2 -I 20");
        if is_paused {
            let mut keys = terminal.master.take_writer().unwrap();
            keys.write_all(b" ").unwrap();
            terminal.read_until("PAUSED");
        }
        drop(terminal.master);
        assert!(end_of(&mut terminal.job).success());
    }
}

#[test]
#[allow(unsafe_code, reason = "no safe call stops a terminal's output")]
fn a_signal_ends_it_while_the_terminal_does_not_read() {
    let folder = tempdir().unwrap();
    let mut terminal = Unattached::start(folder.path(), "--demo zen2:2 -I 20");
    // SAFETY: tcflow takes no pointer.
    let outcome = unsafe { libc::tcflow(terminal.slave.as_raw_fd(), libc::TCOOFF) };
    assert_eq!(outcome, 0);
    signal("TERM", terminal.job.0.id());
    assert!(end_of(&mut terminal.job).success());
    let modes = terminal.master.get_termios().unwrap();
    assert_ne!(
        modes.local_flags.bits() & libc::ICANON,
        0,
        "it is still raw"
    );
}
