//! The real binary in a pseudo-terminal. Tests wait for what the screen shows, never for a time.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, ExitStatus, MasterPty, PtySize, native_pty_system};

use crate::common::PMCTOP;

pub const DOWN: &str = "\x1b[B";
pub const LEFT: &str = "\x1b[D";
pub const RIGHT: &str = "\x1b[C";
pub const ESC: &str = "\x1b[27u";

pub struct Terminal {
    master: Box<dyn MasterPty + Send>,
    child: Box<dyn Child + Send + Sync>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    first_modes: String,
    /// All that the program has written.
    pub bytes: Vec<u8>,
    /// Its working folder, which also holds its config folder.
    pub folder: PathBuf,
    /// How long a wait may take before the test fails.
    pub patience: Duration,
}

fn size((cols, rows): (u16, u16)) -> PtySize {
    PtySize {
        rows,
        cols,
        ..PtySize::default()
    }
}

fn side(cells: u16) -> NonZeroU16 {
    NonZeroU16::new(cells.max(2)).unwrap()
}

impl Terminal {
    /// pmctop with these arguments, split at spaces, at 80x24.
    pub fn pmctop(folder: &Path, arguments: &str) -> Self {
        Self::start(
            folder,
            Command::new(PMCTOP).args(arguments.split_whitespace()),
            (80, 24),
        )
    }

    pub fn start(folder: &Path, command: &Command, shape: (u16, u16)) -> Self {
        let pair = native_pty_system().openpty(size(shape)).unwrap();
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.cwd(folder);
        ["NO_COLOR", "SUDO_UID"]
            .into_iter()
            .for_each(|name| builder.env_remove(name));
        builder.env("TERM", "xterm-256color");
        builder.env("LC_ALL", "C.UTF-8");
        builder.env("XDG_CONFIG_HOME", folder.join("config"));
        command
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?)))
            .for_each(|(name, value)| builder.env(name, value));
        let first_modes = modes(&*pair.master);
        let child = pair.slave.spawn_command(builder).unwrap();
        let (mut reader, (sender, output)) = (pair.master.try_clone_reader().unwrap(), channel());
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(count @ 1..) = reader.read(&mut buffer)
                && sender.send(buffer[..count].to_vec()).is_ok()
            {}
        });
        Self {
            keys: pair.master.take_writer().unwrap(),
            master: pair.master,
            parser: vt100::Parser::new(side(shape.1), side(shape.0), 0),
            bytes: Vec::new(),
            folder: folder.to_owned(),
            patience: Duration::from_secs(60),
            first_modes,
            child,
            output,
        }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Clicks on the first place that shows this text.
    pub fn click(&mut self, text: &str) -> &mut Self {
        let screen = self.wait_for(text);
        let (row, line) = screen
            .lines()
            .enumerate()
            .find(|(_, line)| line.contains(text))
            .unwrap();
        let at = format!(
            "{};{}",
            line.split(text).next().unwrap().chars().count() + 1,
            row + 1
        );
        self.press(&format!("\x1b[<0;{at}M\x1b[<0;{at}m"))
    }

    pub fn resize(&mut self, shape: (u16, u16)) {
        self.parser
            .screen_mut()
            .set_size(side(shape.1), side(shape.0));
        self.master.resize(size(shape)).unwrap();
    }

    pub fn process_id(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    pub fn signal(&self, name: &str) {
        crate::common::signal(name, self.process_id().to_string());
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn text(&self) -> String {
        self.screen()
            .rows(0, u16::MAX)
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Takes in what comes within this time. False once the program has closed the terminal.
    pub fn read(&mut self, time: Duration) -> bool {
        let mut next = self.output.recv_timeout(time);
        while let Ok(bytes) = next {
            self.parser.process(&bytes);
            self.bytes.extend(bytes);
            // A frame may arrive in parts.
            next = self.output.recv_timeout(Duration::from_millis(3));
        }
        next == Err(RecvTimeoutError::Timeout)
    }

    /// The first thing that `find` finds on the screen.
    #[track_caller]
    pub fn wait<T>(&mut self, what: &str, mut find: impl FnMut(&str) -> Option<T>) -> T {
        let (start, mut is_open) = (Instant::now(), true);
        loop {
            if let Some(found) = find(&self.text()) {
                return found;
            }
            assert!(
                is_open && start.elapsed() < self.patience,
                "the screen never showed {what}:\n{}",
                self.text()
            );
            is_open = self.read(Duration::from_millis(200));
        }
    }

    /// Reads until something other than the screen's text is so.
    #[track_caller]
    pub fn wait_until(&mut self, what: &str, is_so: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !is_so(self) {
            let is_open = self.read(Duration::from_millis(20));
            assert!(
                is_open && start.elapsed() < self.patience,
                "no {what}:\n{}",
                self.text()
            );
        }
    }

    /// Whether the screen was cleared after so many bytes of output.
    pub fn was_cleared_since(&self, written: usize) -> bool {
        let mut sequences = self.bytes[written..].windows(4);
        sequences.any(|bytes| bytes == b"\x1b[2J")
    }

    /// The screen, once it has this text.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        self.wait(text, |screen| {
            screen.contains(text).then(|| screen.to_owned())
        })
    }

    #[track_caller]
    pub fn wait_for_no(&mut self, text: &str) {
        self.wait(&format!("no {text}"), |screen| {
            (!screen.contains(text)).then_some(())
        });
    }

    /// Waits for the end, and checks that the terminal is as it was.
    #[track_caller]
    pub fn end(&mut self) -> ExitStatus {
        let start = Instant::now();
        while self.read(Duration::from_millis(200)) {
            assert!(
                start.elapsed() < self.patience,
                "it did not end:\n{}",
                self.text()
            );
        }
        self.assert_given_back();
        self.child.wait().unwrap()
    }

    #[track_caller]
    pub fn assert_given_back(&self) {
        let screen = self.screen();
        assert!(
            !screen.alternate_screen() && !screen.hide_cursor(),
            "{}",
            self.text()
        );
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        assert_eq!(modes(&*self.master), self.first_modes);
    }

    /// The one file in the working folder whose name ends so.
    #[track_caller]
    pub fn file(&self, ending: &str) -> PathBuf {
        let paths = std::fs::read_dir(&self.folder)
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let mut found: Vec<_> = paths
            .filter(|path| path.to_string_lossy().ends_with(ending))
            .collect();
        assert_eq!(found.len(), 1, "{found:?}");
        found.remove(0)
    }
}

fn modes(master: &dyn MasterPty) -> String {
    format!(
        "{:?}",
        master.get_termios().map(|modes| (
            modes.local_flags,
            modes.input_flags,
            modes.output_flags
        ))
    )
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}

/// The words of each line of the table, from the total down.
pub fn table(screen: &str) -> Vec<Vec<&str>> {
    let lines = screen
        .lines()
        .skip_while(|line| !line.starts_with("│ total"))
        .take_while(|line| line.starts_with('│'));
    lines
        .map(|line| line.trim_matches(['│', '┃']).split_whitespace().collect())
        .collect()
}

/// The line of the table that starts with this label, without the label.
pub fn row<'a>(screen: &'a str, label: &str) -> Option<Vec<&'a str>> {
    let length = label.split(' ').count();
    let words = table(screen)
        .into_iter()
        .find(|words| words.iter().copied().take(length).eq(label.split(' ')))?;
    Some(words[length..].to_vec())
}
