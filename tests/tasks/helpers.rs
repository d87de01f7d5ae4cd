//! Processes and cgroups for the tests to count, each cleaned up when it is dropped.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::sync::OnceLock;

use serde_json::Value;

use crate::common::{PMCTOP, isolated, number, rows, stderr};

/// The program in `load.c`.
pub fn load() -> &'static Path {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    BUILT.get_or_init(|| {
        let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("load");
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tasks/load.c");
        assert!(
            Command::new("cc")
                .args(["-O1", "-pthread", source, "-o"])
                .arg(&program)
                .status()
                .unwrap()
                .success()
        );
        program
    })
}

/// A bash script in a scratch folder. `$PMCTOP` is the binary.
pub fn shell(script: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let mut command = isolated(Command::new("bash"));
    command
        .args(["-c", script])
        .env("PMCTOP", PMCTOP)
        .env("PMCTOP_START_DIR", folder.path());
    command.current_dir(folder.path()).output().unwrap()
}

/// The JSON lines of a report beside a command.
pub fn report(output: &Output) -> Vec<Value> {
    let text = stderr(output);
    let frames: Vec<_> = text
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect();
    assert!(!frames.is_empty(), "no report in: {text}");
    frames
}

/// A count of the machine row.
#[track_caller]
pub fn count(frame: &Value, name: &str) -> f64 {
    number(&frame["rows"][0]["counts"][name])
}

/// The row of a process or a cgroup.
pub fn row<'a>(frame: &'a Value, scope: &str, name: &str) -> Option<&'a Value> {
    rows(frame, scope)
        .into_iter()
        .find(|row| row["name"] == name)
}

/// Why a row's `task-clock` is absent or lacks a part.
pub fn mark(row: &Value) -> Option<&str> {
    let [missing, partial] = ["missing", "partial"].map(|key| row[key]["task-clock"].as_str());
    missing.or(partial)
}

pub struct Process {
    pub child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            lines: BufReader::new(child.stdout.take().unwrap()).lines(),
            child,
        }
    }

    pub fn load(arguments: &str, name: &str) -> Self {
        Self::start(
            Command::new(load())
                .args(arguments.split(' '))
                .env("LOAD_NAME", name),
        )
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn line(&mut self) -> Option<String> {
        self.lines.next().map(Result::unwrap)
    }

    pub fn frame(&mut self) -> Value {
        serde_json::from_str(&self.line().expect("another frame")).unwrap()
    }

    /// The first of the next hundred frames that passes.
    #[track_caller]
    pub fn frame_where(&mut self, passes: impl Fn(&Value) -> bool) -> Value {
        (0..100)
            .map(|_| self.frame())
            .find(passes)
            .expect("a frame that passes")
    }

    pub fn say(&mut self) {
        self.say_line("");
    }

    pub fn say_line(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub struct Cgroup {
    pub name: String,
    pub folder: PathBuf,
}

impl Cgroup {
    pub fn new(name: &str) -> Self {
        let mounts = std::fs::read_to_string("/proc/self/mounts").unwrap();
        let root = mounts
            .lines()
            .find(|line| line.contains(" cgroup2 "))
            .unwrap()
            .split(' ')
            .nth(1)
            .unwrap();
        Self::at(
            Path::new(root),
            "",
            &format!("pmctop-test-{}-{name}", std::process::id()),
        )
    }

    fn at(parent: &Path, parent_name: &str, name: &str) -> Self {
        std::fs::create_dir(parent.join(name)).unwrap();
        Self {
            name: format!("{parent_name}/{name}"),
            folder: parent.join(name),
        }
    }

    pub fn child(&self, name: &str) -> Self {
        Self::at(&self.folder, &self.name, name)
    }

    pub fn take(&self, process: &Process) {
        std::fs::write(self.folder.join("cgroup.procs"), process.id().to_string()).unwrap();
    }

    /// Removes it and makes it again, as a service's restart does. It must be empty.
    pub fn remake(&self) {
        std::fs::remove_dir(&self.folder).unwrap();
        std::fs::create_dir(&self.folder).unwrap();
    }

    /// A load that runs in this cgroup.
    pub fn run(&self, arguments: &str, name: &str) -> Process {
        let process = Process::load(arguments, name);
        self.take(&process);
        process
    }

    /// By the scheduler's own account.
    pub fn nanoseconds(&self) -> f64 {
        let stat = std::fs::read_to_string(self.folder.join("cpu.stat")).unwrap();
        1e3 * stat
            .lines()
            .find_map(|line| line.strip_prefix("usage_usec "))
            .unwrap()
            .parse::<f64>()
            .unwrap()
    }
}

impl Drop for Cgroup {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir(&self.folder);
    }
}
