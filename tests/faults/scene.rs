//! Runs `pmctop stat` on the virtual PMU, does things to the machine between its frames, and judges every value.

use std::io::{BufRead, BufReader, Lines, Write};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, SystemTime};

use serde_json::Value;

use crate::common::{Rig, number, rows};
use crate::stalls;

/// On a loaded machine the rig answers late, and every fault here would be an error far beyond this.
const TOLERANCE: f64 = 0.15;

/// What a test panics with when a count is off, and the host stalled for long enough to explain it.
struct Stalled(String);

/// Runs a test again if a stall of the host spoiled it. Any other failure is final.
pub fn despite_stalls(test: impl Fn()) {
    const TRIES: usize = 3;
    for _ in 0..TRIES {
        let Err(panic) = catch_unwind(AssertUnwindSafe(&test)) else {
            return;
        };
        match panic.downcast_ref() {
            Some(Stalled(why)) => stalls::report_retry(why),
            None => resume_unwind(panic),
        }
    }
    panic!("the host stalled in each of {TRIES} tries");
}

pub fn on_each_source(test: impl Fn(&str)) {
    for source in ["perf", "msr"] {
        despite_stalls(|| test(source));
    }
}

/// The true rate of a count, by the CPU of each instance.
pub struct Truth {
    name: &'static str,
    per_cpu: bool,
    rates: Vec<(u64, f64)>,
}

impl Truth {
    pub fn new(rig: &Rig, name: &'static str, unit: &str, config: &str) -> Self {
        Self {
            name,
            per_cpu: unit == "cpu",
            rates: rig.rates(unit, config),
        }
    }
}

pub struct Scene {
    pub rig: Rig,
    pub truths: Vec<Truth>,
    /// CPUs that go offline or come back, and so do not work for the whole of each interval.
    pub unsteady: Vec<u64>,
    what: String,
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Scene {
    /// `launch` ends with the program, as in `taskset 1 $PMCTOP`. Each line of the script's input is a command.
    pub fn launched(rig: Rig, truths: Vec<Truth>, launch: &str, arguments: &str) -> Self {
        let script = format!(
            "{launch} stat --format json {arguments} </dev/null & pid=$!
             fault() {{ echo \"$1\" > /dev/vpmu/fault; }}
             while read -r line; do eval \"$line\" >&2; echo $? > status; mv status done; done
             kill -CONT $pid; kill $pid; wait $pid"
        );
        hurry();
        stalls::watch();
        let mut child = rig
            .script(&script)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Self {
            rig,
            truths,
            unsteady: Vec::new(),
            what: arguments.to_owned(),
            child,
            lines,
        }
    }

    /// Counts instructions, cycles and branches, and more if `arguments` say so.
    pub fn of_cores(options: &str, source: &str, arguments: &str) -> Self {
        Self::of_cores_launched(options, source, "$PMCTOP", arguments)
    }

    pub fn of_cores_launched(options: &str, source: &str, launch: &str, arguments: &str) -> Self {
        let rig = Rig::new(options);
        let (cycles, branches) = if options.contains("zen") {
            ("0x76", "0xc2")
        } else {
            ("0x3c", "0xc4")
        };
        let events = [
            ("instructions", "0xc0"),
            ("cycles", cycles),
            ("branches", branches),
        ];
        let truths = events
            .map(|(name, config)| Truth::new(&rig, name, "cpu", config))
            .into();
        let interval = if arguments.contains("-I") {
            ""
        } else {
            "-I 300"
        };
        let arguments =
            format!("--source {source} -e instructions,cycles,branches {interval} {arguments}");
        Self::launched(rig, truths, launch, &arguments)
    }

    pub fn also(mut self, name: &'static str, unit: &str, config: &str) -> Self {
        self.truths.push(Truth::new(&self.rig, name, unit, config));
        self
    }

    /// The next frame. Each of its counts must be right, or absent with a reason.
    pub fn frame(&mut self) -> Value {
        let line = self
            .lines
            .next()
            .unwrap_or_else(|| panic!("`{}` ended early", self.what))
            .unwrap();
        let frame: Value = serde_json::from_str(&line).unwrap();
        self.truths
            .iter()
            .for_each(|truth| self.judge(&frame, truth));
        frame
    }

    fn judge(
        &self,
        frame: &Value,
        &Truth {
            name,
            per_cpu,
            ref rates,
        }: &Truth,
    ) {
        let cpu_rows = if per_cpu {
            rows(frame, "cpu")
        } else {
            Vec::new()
        };
        for row in cpu_rows.iter().chain(&rows(frame, "machine")) {
            let context = || {
                format!(
                    "{name} in {row} of {} s, for `{}`",
                    frame["seconds"], self.what
                )
            };
            let Some(count) = row["counts"][name].as_f64() else {
                // What no CPU can count is only in the machine's row.
                let row = if row["counts"].get(name).is_some() {
                    row
                } else {
                    &frame["rows"][0]
                };
                assert!(
                    row["missing"][name].is_string(),
                    "no reason for {}",
                    context()
                );
                continue;
            };
            let is_counted = |cpu: u64| match row["scope"].as_str() {
                Some("cpu") => row["id"] == cpu,
                _ => !per_cpu || cpu_rows.iter().any(|row| row["id"] == cpu),
            };
            let sum = |is_in: &dyn Fn(u64) -> bool| {
                rates
                    .iter()
                    .filter(|(cpu, _)| is_in(*cpu))
                    .map(|(_, rate)| rate)
                    .sum::<f64>()
                    * number(&frame["seconds"])
            };
            let most = sum(&is_counted);
            let steady = sum(&|cpu| is_counted(cpu) && !(per_cpu && self.unsteady.contains(&cpu)));
            let least = if row["partial"][name].is_string() {
                0.0
            } else {
                steady
            };
            let band = least * (1.0 - TOLERANCE)..=most * (1.0 + TOLERANCE);
            if band.contains(&count) {
                continue;
            }
            let off = format!("{count} is not in {band:?}: {}", context());
            let stall = stalls::around(frame);
            // The count is off by more than the tolerance, which no much shorter stall can cause.
            if stall.as_secs_f64() > TOLERANCE / 2.0 * number(&frame["seconds"]) {
                resume_unwind(Box::new(Stalled(format!("{stall:?}, and {off}"))));
            }
            panic!("{off}");
        }
    }

    /// Runs a command on the machine. Gives the frames up to the first that ends after it.
    pub fn act(&mut self, command: &str) -> Vec<Value> {
        writeln!(self.child.stdin.as_ref().unwrap(), "{command}").unwrap();
        let done = self.rig.path("done");
        while !done.exists() {
            assert!(
                self.child.try_wait().unwrap().is_none(),
                "the rig ended at `{command}`"
            );
            std::thread::sleep(Duration::from_millis(5));
        }
        assert_eq!(
            std::fs::read_to_string(&done).unwrap(),
            "0\n",
            "the status of `{command}`"
        );
        std::fs::remove_file(done).unwrap();
        let now = jiff::Timestamp::try_from(SystemTime::now()).unwrap();
        let mut frames = vec![self.frame()];
        while time_of(&frames[frames.len() - 1]) < now {
            frames.push(self.frame());
        }
        frames
    }

    /// After the interval in which something happened, at most two more may be lost.
    pub fn recovers_to(&mut self, is_well: impl Fn(&Value) -> bool) -> Value {
        let mut frames = std::iter::repeat_with(|| self.frame())
            .take(3)
            .collect::<Vec<_>>();
        let last = frames.pop().unwrap();
        assert!(is_well(&last), "`{}` gives {last}", self.what);
        last
    }

    pub fn recovers(&mut self) -> Value {
        self.recovers_to(is_whole)
    }

    pub fn starts_whole(mut self) -> Self {
        let frame = self.frame();
        assert!(is_whole(&frame), "`{}` starts with {frame}", self.what);
        self
    }

    /// Stops pmctop, which must end well and leave the machine as it should be.
    pub fn ends_tidy(mut self) -> Value {
        drop(self.child.stdin.take());
        self.lines.by_ref().for_each(drop);
        assert!(
            self.child.wait().unwrap().success(),
            "`{}` failed",
            self.what
        );
        self.rig.assert_tidy();
        self.rig.report()
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        self.lines.by_ref().for_each(drop);
        let _ = self.child.wait();
    }
}

/// Puts this thread, and so the rig that it starts, ahead of a loaded machine's other work, if we may.
pub fn hurry() {
    let thread = std::fs::read_link("/proc/thread-self").unwrap();
    let _ = Command::new("renice")
        .args(["-n", "-15", "-p"])
        .arg(thread.file_name().unwrap())
        .output();
}

pub fn time_of(frame: &Value) -> jiff::Timestamp {
    frame["time"].as_str().unwrap().parse().unwrap()
}

pub fn row_is_whole(row: &Value) -> bool {
    row["missing"].is_null() && row["partial"].is_null()
}

pub fn is_whole(frame: &Value) -> bool {
    frame["rows"].as_array().unwrap().iter().all(row_is_whole)
}

pub fn cpu(frame: &Value, id: u64) -> &Value {
    rows(frame, "cpu")
        .into_iter()
        .find(|row| row["id"] == id)
        .unwrap_or(&Value::Null)
}

/// Whether a row has no such value, and says so in these words.
pub fn lacks(row: &Value, name: &str, words: &str) -> bool {
    row["missing"][name]
        .as_str()
        .is_some_and(|reason| reason.contains(words))
}
