//! What the tests share: running the binary, here or on the virtual PMU.

#![allow(
    dead_code,
    clippy::unwrap_used,
    reason = "each test file uses some of this"
)]

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

/// The C library's tests share this file, and have no binary.
pub const PMCTOP: &str = match option_env!("CARGO_BIN_EXE_pmctop") {
    Some(path) => path,
    None => "pmctop",
};

/// In a script of the rig: runs a copy of the binary as a plain user, who may write in the working folder.
pub const AS_NOBODY: &str = "chmod 777 . && install -m 755 $PMCTOP . && setpriv --reuid 65534 --regid 65534 --clear-groups ./pmctop";

/// Keeps the tester's own config folder out of a command.
pub fn isolated(mut command: Command) -> Command {
    command
        .env("XDG_CONFIG_HOME", "/nonexistent")
        .env_remove("SUDO_UID");
    command
}

/// pmctop with these arguments, split at spaces.
pub fn pmctop(arguments: &str) -> Command {
    let mut command = isolated(Command::new(PMCTOP));
    command.args(arguments.split_whitespace());
    command
}

/// The folder with the virtual PMU and the vendors' tables.
pub fn shared() -> PathBuf {
    let up = if env!("CARGO_PKG_NAME") == "pmctop" {
        "../shared"
    } else {
        "../../shared"
    };
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join(up);
    let folder = std::env::var_os("PMCTOP_SHARED").map_or_else(beside, PathBuf::from);
    assert!(
        folder.is_dir(),
        "{} is missing; set PMCTOP_SHARED",
        folder.display()
    );
    folder
}

pub fn stdout(output: &Output) -> String {
    String::from_utf8_lossy(&output.stdout).into_owned()
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// Text with one object a line.
pub fn objects(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line:?}")))
        .collect()
}

/// The objects that a successful command printed, one a line.
pub fn json_lines(output: &Output) -> Vec<Value> {
    assert!(
        output.status.success(),
        "{}: {}",
        output.status,
        stderr(output)
    );
    objects(&stdout(output))
}

/// A frame's rows of one scope.
pub fn rows<'a>(frame: &'a Value, scope: &str) -> Vec<&'a Value> {
    frame["rows"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|row| row["scope"] == scope)
        .collect()
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value
        .as_f64()
        .unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64, what: &str) {
    assert!(
        (found - expected).abs() <= tolerance * expected.abs(),
        "{what}: {found}, not {expected}"
    );
}

/// A virtual machine with counters.
pub struct Rig {
    options: String,
    folder: tempfile::TempDir,
}

impl Rig {
    /// With the rig's options, as in `--cpu zen2 --fault wrap`.
    pub fn new(options: &str) -> Self {
        Self {
            options: options.to_owned(),
            folder: tempfile::tempdir().unwrap(),
        }
    }

    /// A scratch file.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A shell script on the machine. `$PMCTOP` is the binary.
    pub fn script(&self, script: &str) -> Command {
        let mut command = isolated(Command::new(shared().join("vpmu/vpmu")));
        command
            .args(self.options.split_whitespace())
            .arg("--report")
            .arg(self.path("report.json"));
        command
            .args(["--", "bash", "-c", script])
            .env("PMCTOP", PMCTOP)
            .current_dir(self.folder.path());
        command
    }

    /// The frames of `pmctop stat`.
    pub fn stat(&self, arguments: &str) -> Vec<Value> {
        json_lines(
            &self
                .script(&format!("exec $PMCTOP stat --format json {arguments}"))
                .output()
                .unwrap(),
        )
    }

    /// The true rate of each instance of a unit, with the CPU that reads it.
    pub fn rates(&self, unit: &str, config: &str) -> Vec<(u64, f64)> {
        let shape = self
            .options
            .split(" --fault")
            .next()
            .unwrap()
            .split_whitespace();
        let output = Command::new(shared().join("vpmu/vpmu"))
            .arg("rate")
            .args(shape)
            .args([unit, config, "each"])
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
        let rate = |line: &str| {
            line.split_once(' ')
                .map(|(cpu, rate)| (cpu.parse().unwrap(), rate.parse().unwrap()))
        };
        stdout(&output).lines().filter_map(rate).collect()
    }

    /// The report of the last run.
    pub fn report(&self) -> Value {
        serde_json::from_slice(&std::fs::read(self.path("report.json")).unwrap()).unwrap()
    }

    #[track_caller]
    pub fn assert_tidy(&self) {
        let report = self.report();
        for list in [
            "changed",
            "still_counting",
            "foreign_writes",
            "clock_writes",
            "misplaced",
        ] {
            assert_eq!(
                report[list],
                serde_json::json!([]),
                "{list} under {}",
                self.options
            );
        }
        let faulted = report["faulted"].as_array().unwrap().iter();
        let writes: Vec<_> = faulted
            .filter(|fault| fault["operation"] == "write" && fault["error"] == "EIO")
            .collect();
        assert!(
            writes.is_empty(),
            "faulted writes under {}: {writes:?}",
            self.options
        );
    }
}

/// Settings for a property test that is the same on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

/// Sends a signal through the shell, as a minimal system has no `kill` program.
pub fn signal(name: &str, id: impl std::fmt::Display) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -s {name} {id}")])
            .status()
            .unwrap()
            .success()
    );
}
