//! The monitor beside btop and htop, in a 200x50 terminal, at a frame every 100 ms.

use std::cell::RefCell;
use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::measure::{PMCTOP, medians, micros_each, peak_mebibytes, report};

const ROWS: u16 = 50;
const COLUMNS: u16 = 200;

pub struct Screen {
    child: Box<dyn Child + Send + Sync>,
    keyboard: RefCell<Box<dyn Write + Send>>,
    _master: Box<dyn MasterPty + Send>,
    output: Receiver<(Instant, Vec<u8>)>,
    is_demo: bool,
    pub first_frame_millis: f64,
    _folder: tempfile::TempDir,
}

impl Screen {
    /// Starts a program, and waits for its first frame.
    pub fn open(line: &str) -> Self {
        // Each draws this last: a box's corner, or htop's key bar.
        let end = if line.starts_with("htop") {
            "Quit"
        } else {
            "╯"
        };
        Self::open_until(line, end)
    }

    /// Starts a program, and waits for the first frame that has this text.
    pub fn open_until(line: &str, end: &str) -> Self {
        let config = tempfile::tempdir().unwrap();
        std::fs::create_dir(config.path().join("btop")).unwrap();
        std::fs::write(
            config.path().join("btop/btop.conf"),
            "#? Config file for btop\nupdate_ms = 100\n",
        )
        .unwrap();
        let pty = native_pty_system()
            .openpty(PtySize {
                rows: ROWS,
                cols: COLUMNS,
                ..PtySize::default()
            })
            .unwrap();
        let words = line
            .split_whitespace()
            .map(|word| if word == "pmctop" { PMCTOP } else { word });
        let mut command = CommandBuilder::from_argv(words.map(Into::into).collect());
        command.env("TERM", "xterm-256color");
        command.env("LANG", "C.UTF-8");
        command.env("XDG_CONFIG_HOME", config.path());
        command.cwd(config.path());
        let (mut reader, (sender, output)) = (pty.master.try_clone_reader().unwrap(), channel());
        std::thread::spawn(move || {
            let mut bytes = vec![0; 1 << 16];
            while let Ok(length @ 1..) = reader.read(&mut bytes)
                && sender
                    .send((Instant::now(), bytes[..length].to_vec()))
                    .is_ok()
            {}
        });
        let (start, child) = (Instant::now(), pty.slave.spawn_command(command).unwrap());
        drop(pty.slave);
        let (drawn, _) = output
            .iter()
            .find(|(_, bytes)| String::from_utf8_lossy(bytes).contains(end))
            .expect(line);
        Self {
            child,
            keyboard: pty.master.take_writer().unwrap().into(),
            _master: pty.master,
            output,
            is_demo: line.contains("--demo"),
            first_frame_millis: 1e3 * (drawn - start).as_secs_f64(),
            _folder: config,
        }
    }

    pub fn pid(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    fn press(&self, keys: &str) -> Instant {
        let pressed = Instant::now();
        self.keyboard
            .borrow_mut()
            .write_all(keys.as_bytes())
            .unwrap();
        pressed
    }

    /// The microseconds of CPU a frame. A demo's sampler is left out, as it is mostly the simulator.
    pub fn frame_micros(&self) -> f64 {
        micros_each(
            self.pid(),
            self.is_demo.then_some("sampler"),
            Duration::from_millis(100),
            20,
        )
    }

    /// The milliseconds from a view's key until its table is drawn, as a median.
    fn view_change_millis(&self) -> f64 {
        let mut terminal =
            vt100::Parser::new(ROWS.try_into().unwrap(), COLUMNS.try_into().unwrap(), 0);
        let mut press = |key: &str, title: &str| {
            std::thread::sleep(Duration::from_millis(300));
            let pressed = self.press(key);
            let has_title = |(_, bytes): &(_, Vec<u8>)| {
                terminal.process(bytes);
                terminal.screen().contents().contains(title)
            };
            1e3 * (self.output.iter().find(has_title).unwrap().0 - pressed).as_secs_f64()
        };
        // Ctrl-L draws the whole screen again.
        press("\x0c", "Overview by");
        medians(&[()], 7, |()| {
            let millis = press("2", "Top-down by");
            press("1", "Overview by");
            millis
        })[0]
    }

    /// Pauses the monitor, and says how soon it answers each key.
    pub fn answers(&self, keys: &[&str]) -> String {
        self.press(" ");
        let answer = |key: &&str| {
            // The pause is long enough for history to be saved.
            while self.output.recv_timeout(Duration::from_millis(500)).is_ok() {}
            let pressed = self.press(key);
            1e3 * (self.output.recv().unwrap().0 - pressed).as_secs_f64()
        };
        format!(
            "keys {keys:?} answered in ms: {:.1?}",
            medians(keys, 7, answer)
        )
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

/// Runs programs side by side until every chart is full, and pmctop's history has to join intervals.
fn left_running<const N: usize>(lines: [&str; N]) -> [Screen; N] {
    // History takes a sample at most every 40 ms, so 21 ms fills its 2,048 in 86 s.
    let screens = lines.map(|line| Screen::open(&line.replace("-I 100", "-I 21")));
    std::thread::sleep(Duration::from_secs(90));
    for (screen, _) in screens
        .iter()
        .zip(lines)
        .filter(|(_, line)| line.contains("-I 100"))
    {
        screen.press("++");
    }
    // A chart shows 120 intervals.
    std::thread::sleep(Duration::from_secs(12));
    screens
}

pub fn frames() {
    let lines = [
        ("btop", "btop"),
        ("htop", "htop -d 1"),
        ("this machine", "pmctop -I 100"),
        ("64 simulated CPUs", "pmctop -I 100 --demo zen4:64"),
    ];
    let contenders = lines.map(|(name, line)| (name, line.to_owned()));
    report(
        "a frame",
        "us",
        &contenders,
        &medians(&contenders, 7, |(_, line)| {
            Screen::open(line).frame_micros()
        }),
    );
    let screens = left_running(lines.map(|(_, line)| line));
    report(
        "a frame, with history full",
        "us",
        &contenders,
        &medians(&screens, 7, Screen::frame_micros),
    );
    let peaks = screens.map(|screen| peak_mebibytes(screen.pid()));
    report("peak, with history full", "MiB", &contenders, &peaks);
    report(
        "first frame",
        "ms",
        &contenders,
        &medians(&contenders, 11, |(_, line)| {
            Screen::open(line).first_frame_millis
        }),
    );

    let [screen] = left_running(["pmctop -I 100 --demo zen4:512"]);
    println!(
        "with 512 CPUs and history full, a frame takes {:.0} us",
        medians(&[&screen], 5, |screen| screen.frame_micros())[0]
    );
    println!(
        "{}",
        screen.answers(&["j", "l", "s", "t", "m", "[", "]", "e", "E"])
    );
    drop(screen);
    let millis = Screen::open("pmctop --demo zen4:512").view_change_millis();
    println!("with 512 CPUs, a new view is drawn in {millis:.0} ms");
}
