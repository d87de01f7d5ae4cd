//! The live monitor beside a `perf stat` that comes and goes. Each value is true, or absent or marked
//! with a true reason, and all of them come back.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::time::Duration;

use serde_json::Value;

use crate::common::{Rig, assert_close, json_lines, number, pmctop, rows};
use crate::terminal::{Terminal, row};

/// Multiplexed counts read up to 5% low on the emulator.
const TOLERANCE: f64 = 0.08;
/// The kernel rounds a top-down class to 1/255 of the slots, and a class can be the rest of three others.
const SHARE_TOLERANCE: f64 = 0.02;
const NO_TURN: &str = "the events got no turn on the counters";
/// The CPU whose general counters a rival takes all of.
const TAKEN_CPU: u64 = 1;

/// `rival NAME OPTIONS` runs perf from when the test asks for it until the test has seen enough.
/// It notes the time just before perf comes, and just after it has left.
const PRELUDE: &str = r#"
    await() { until [ -e $1 ]; do sleep 0.25; done; }
    rival() {
        local name=$1; shift
        await $name.start
        date -u +%FT%T.%3NZ > $name.coming
        perf stat -o /dev/null "$@" -- sh -c "sleep 2; touch $name.stayed
                                              until [ -e $name.stop ]; do sleep 0.25; done"
        date -u +%FT%T.%3NZ > $name.left
        sleep 2.2; touch $name.over
    }
"#;
const INTERVAL: &str = "500";

#[derive(Clone, Copy, PartialEq)]
enum Core {
    Zen4,
    GoldenCove,
    Gracemont,
}

/// A CPU's true rates, by our own names for them.
type Rates = HashMap<&'static str, f64>;

impl Core {
    /// The events that the vendor's method for the overview needs: a name, a unit and a config.
    fn events(self, unit: &'static str) -> Vec<(&'static str, &'static str, &'static str)> {
        let mut events = vec![
            ("instructions", unit, "instructions"),
            ("cycles", unit, "cpu-cycles"),
            ("branch_misses", unit, "branch-misses"),
            ("aperf", "msr", "aperf"),
            ("mperf", "msr", "mperf"),
            ("tsc", "msr", "tsc"),
        ];
        events.extend(match self {
            Self::Zen4 => vec![
                ("frontend_bound", unit, "0x1000001a0"),
                ("backend_bound", unit, "0x100001ea0"),
                ("smt_contention", unit, "0x1000060a0"),
                ("retiring", unit, "0xc1"),
            ],
            Self::GoldenCove => vec![
                ("frontend_bound", unit, "topdown-fe-bound"),
                ("backend_bound", unit, "topdown-be-bound"),
                ("retiring", unit, "topdown-retiring"),
            ],
            Self::Gracemont => vec![
                ("frontend_bound", unit, "0x71"),
                ("backend_bound", unit, "0x74"),
                ("retiring", unit, "0xc2"),
            ],
        });
        if self != Self::Zen4 {
            events.push(("l3_accesses", unit, "0x4f2e"));
            events.push(("l3_misses", unit, "0x412e"));
        }
        events
    }

    fn slots_a_cycle(self) -> f64 {
        match self {
            Self::Zen4 | Self::GoldenCove => 6.0,
            Self::Gracemont => 5.0,
        }
    }

    fn general_counters(self) -> usize {
        match self {
            Self::Zen4 | Self::Gracemont => 6,
            Self::GoldenCove => 8,
        }
    }
}

/// The rates of a machine with one socket and one L3.
struct Truth {
    cpus: BTreeMap<u64, Rates>,
    /// The CPUs of each core type.
    types: Vec<Vec<u64>>,
    /// Those of units that all CPUs share.
    shared: Rates,
}

impl Truth {
    fn new(rig: &Rig, cores: &[(Core, &'static str)]) -> Self {
        let mut cpus: BTreeMap<u64, Rates> = BTreeMap::new();
        let mut types = Vec::new();
        for &(core, unit) in cores {
            for (name, unit, config) in core.events(unit) {
                for (cpu, rate) in rig.rates(unit, config) {
                    cpus.entry(cpu).or_default().insert(name, rate);
                }
            }
            let mut of_type = Vec::new();
            for (cpu, cycles) in rig.rates(unit, "cpu-cycles") {
                let rates = cpus.get_mut(&cpu).unwrap();
                rates.insert("slots", core.slots_a_cycle() * cycles);
                of_type.push(cpu);
            }
            types.push(of_type);
        }
        let mut shared = Rates::from([("package_energy", rig.rates("power", "energy-pkg")[0].1)]);
        if cores[0].0 == Core::Zen4 {
            shared.insert("l3_accesses", rig.rates("amd_l3", "0xff04")[0].1);
            shared.insert("l3_misses", rig.rates("amd_l3", "0x0104")[0].1);
        }
        Self {
            cpus,
            types,
            shared,
        }
    }

    fn cpus_of(&self, row: &Value) -> Vec<u64> {
        let id = row["id"].as_u64().unwrap();
        match row["scope"].as_str().unwrap() {
            "cpu" => vec![id],
            "type" => self.types[id as usize].clone(),
            _ => self.cpus.keys().copied().collect(),
        }
    }

    fn rate(&self, name: &str, cpus: &[u64]) -> f64 {
        let of_cpus = cpus.iter().filter_map(|cpu| self.cpus[cpu].get(name));
        self.shared.get(name).copied().unwrap_or(of_cpus.sum())
    }

    fn metric(&self, name: &str, cpus: &[u64]) -> f64 {
        let rate = |name| self.rate(name, cpus);
        match name {
            "frequency" => rate("aperf") / rate("mperf") * rate("tsc") / cpus.len() as f64,
            "ipc" => rate("instructions") / rate("cycles"),
            "branch_mpki" => 1000.0 * rate("branch_misses") / rate("instructions"),
            "l3_hitrate" => 1.0 - rate("l3_misses") / rate("l3_accesses"),
            "l3_mpki" => 1000.0 * rate("l3_misses") / rate("instructions"),
            "package_power" => rate("package_energy"),
            "bad_speculation" => {
                let others = [
                    "frontend_bound",
                    "backend_bound",
                    "retiring",
                    "smt_contention",
                ];
                1.0 - others.map(rate).iter().sum::<f64>() / rate("slots")
            }
            _ => rate(name) / rate("slots"),
        }
    }

    #[track_caller]
    fn assert_metric(&self, name: &str, found: f64, cpus: &[u64], what: &str) {
        let what = format!("{name} of CPUs {cpus:?} in {what}");
        // The scheduler's accounting is the emulator's own, and has no staged rate.
        if name == "busy" {
            return assert!((0.0..=1.0).contains(&found), "{what}");
        }
        let expected = self.metric(name, cpus);
        let tolerance = match name {
            "frequency" | "ipc" | "branch_mpki" | "l3_mpki" | "package_power" => TOLERANCE,
            _ => SHARE_TOLERANCE / expected,
        };
        assert_close(found, expected, tolerance, &what);
    }

    /// Checks a row's values and reasons, while a rival has pinned events on some CPUs.
    /// Says whether that has cost it any value.
    fn check_row(&self, row: &Value, frame: &Value, pinned_on: &[u64]) -> bool {
        // A turn is about 0.1 ms shorter than the emulated kernel says, which spoils a sliver of one.
        let coverage = number(&row["coverage"]);
        if coverage > 0.0 && coverage < 0.01 {
            return false;
        }
        let cpus = self.cpus_of(row);
        let what = format!("{} {row}", frame["time"]);
        let mut has_lost = false;
        for (name, value) in row["metrics"].as_object().unwrap() {
            let reason = row["missing"][name].as_str();
            match reason.or(row["partial"][name].as_str()) {
                None => self.assert_metric(name, number(value), &cpus, &what),
                Some(NO_TURN) => {
                    let has_rival = cpus.iter().any(|cpu| pinned_on.contains(cpu));
                    assert!(has_rival, "{name} in {what}");
                    has_lost = true;
                }
                Some(reason) => assert!(
                    reason.contains("differs by core type") && self.types.len() > 1,
                    "{name} in {what}"
                ),
            }
        }
        // A ratio would hide an error of scale.
        for name in ["instructions", "cycles", "branch_misses", "l3_misses"] {
            if row["counts"][name].is_number() && row["partial"][name].is_null() {
                let found = number(&row["counts"][name]) / number(&frame["seconds"]);
                let what = format!("{name} in {what}");
                assert_close(found, self.rate(name, &cpus), TOLERANCE, &what);
            }
        }
        has_lost
    }
}

/// The monitor on a booted machine.
struct Monitor {
    rig: Rig,
    truth: Truth,
    terminal: Terminal,
}

impl Monitor {
    fn wait_for_file(&mut self, name: &str) {
        let path = self.rig.path(name);
        self.terminal.wait_until(name, |_| path.exists());
    }

    fn tell(&self, name: &str) {
        std::fs::write(self.rig.path(name), "").unwrap();
    }

    /// Waits until the screen has the true IPC and Br MPKI of these CPUs.
    fn wait_for_true_values(&mut self, cpus: &[u64]) {
        let truth = &self.truth;
        self.terminal.wait("true values", |screen| {
            let are_true = cpus.iter().all(|&cpu| {
                ["ipc", "branch_mpki"]
                    .into_iter()
                    .zip([3, 4])
                    .all(|(name, word)| {
                        let expected = truth.metric(name, &[cpu]);
                        let found = cell(screen, &format!("CPU {cpu}"), word).parse::<f64>();
                        found.is_ok_and(|found| (found - expected).abs() < TOLERANCE * expected)
                    })
            });
            are_true.then_some(())
        });
    }

    /// Lets a rival come and go, and looks at the screen while it is there and afterwards.
    fn meet(&mut self, rival: &str, takes_a_cpu: bool) {
        let all: Vec<u64> = self.truth.cpus.keys().copied().collect();
        self.tell(&format!("{rival}.start"));
        self.wait_for_file(&format!("{rival}.stayed"));
        if takes_a_cpu {
            self.terminal.wait(
                "an absent value, and a total that is absent or marked",
                |screen| {
                    let is_absent = cell(screen, &format!("CPU {TAKEN_CPU}"), 4) == "-";
                    let total = cell(screen, "total", 4);
                    (is_absent && (total == "-" || total.starts_with('~'))).then_some(())
                },
            );
            self.wait_for_true_values(&[0]);
        } else {
            self.wait_for_true_values(&all);
        }
        self.tell(&format!("{rival}.stop"));
        self.wait_for_file(&format!("{rival}.over"));
        self.wait_for_true_values(&all);
    }

    /// The indices of the intervals in which a rival may have been there.
    fn stay(&self, rival: &str, frames: &[Value]) -> RangeInclusive<usize> {
        let first_after = |moment: &str| {
            let path = self.rig.path(&format!("{rival}.{moment}"));
            let time = std::fs::read_to_string(path).unwrap();
            frames.partition_point(|frame| frame["time"].as_str().unwrap() < time.trim())
        };
        first_after("coming")..=first_after("left")
    }

    fn judge(&self, frames: &[Value]) {
        let turns = self.stay("turns", frames);
        let pinned = self.stay("pinned", frames);
        let greedy = self.stay("greedy", frames);
        let mut losses = Vec::new();
        for (index, frame) in frames.iter().enumerate() {
            let pinned_on: &[u64] = if pinned.contains(&index) {
                &[0, 1]
            } else if greedy.contains(&index) {
                &[TAKEN_CPU]
            } else {
                &[]
            };
            for row in frame["rows"].as_array().unwrap() {
                if self.truth.check_row(row, frame, pinned_on) {
                    losses.push(index);
                }
            }
        }
        losses.dedup();
        assert!(losses.iter().any(|index| greedy.contains(index)));
        // Two counters are enough, once the groups are split.
        losses.retain(|index| pinned.contains(index));
        assert!(losses.len() <= 2, "{losses:?}");

        let alone = coverages(&frames[frames.len() - 1]);
        for stay in [turns, pinned, greedy] {
            let is_felt = |frame: &Value| coverages(frame)[1] < 0.8 * alone[1];
            assert!(frames[stay.clone()].iter().any(is_felt), "{stay:?}");
            let back = &frames[stay.end() + 2];
            for (found, alone) in coverages(back).into_iter().zip(&alone) {
                // The kernel's turns are uneven. Split groups would have less than a third.
                assert!(found > 0.6 * alone, "after {stay:?}: {back}");
            }
        }
    }

    /// Saves all of history, quits, and gives its intervals.
    fn history(&mut self) -> Vec<Value> {
        self.terminal.press("E").wait_for("--replay");
        assert!(self.terminal.press("q").end().success());
        let mut replay = pmctop("stat --by cpu --format json --replay");
        json_lines(&replay.arg(self.terminal.file(".zst")).output().unwrap())
    }
}

/// A word of a table's row. A clock takes two, so IPC is word 3 and Br MPKI is word 4.
fn cell<'a>(screen: &'a str, label: &str, word: usize) -> &'a str {
    let words = row(screen, label).unwrap_or_default();
    words.get(word).copied().unwrap_or_default()
}

/// Different events for a rival, each of which takes a general counter.
fn rival_events(unit: &str, count: usize, modifier: &str) -> String {
    let events: Vec<_> = (1..=count)
        .map(|umask| format!("{unit}/event=0xc4,umask={umask}/{modifier}"))
        .collect();
    events.join(",")
}

fn coverages(frame: &Value) -> Vec<f64> {
    let cpus = rows(frame, "cpu");
    cpus.iter().map(|row| number(&row["coverage"])).collect()
}

/// `cores` has each core type with its unit, and starts with that of CPUs 0 and 1.
fn watch_beside_rivals(options: &str, cores: &[(Core, &'static str)]) {
    let (core, unit) = cores[0];
    let counters = core.general_counters();
    let crowd: Vec<_> = cores
        .iter()
        .map(|(core, unit)| rival_events(unit, 2 * core.general_counters(), ""))
        .collect();
    let script = format!(
        "{PRELUDE}
        {{ rival turns -a -e {}
           rival pinned -C 0,1 -e {}
           rival greedy -C {TAKEN_CPU} -e {}; }} > rivals.log 2>&1 &
        exec $PMCTOP -I {INTERVAL} --by cpu",
        crowd.join(","),
        rival_events(unit, counters - 2, "D"),
        rival_events(unit, counters, "D"),
    );
    let rig = Rig::new(options);
    let mut terminal = Terminal::start(&rig.path(""), &rig.script(&script), (170, 24));
    terminal.patience = Duration::from_secs(300);
    let mut monitor = Monitor {
        truth: Truth::new(&rig, cores),
        terminal,
        rig,
    };
    monitor.wait_for_true_values(&[0, 1]);
    monitor.meet("turns", false);
    monitor.meet("pinned", false);
    monitor.meet("greedy", true);
    let frames = monitor.history();

    monitor.judge(&frames);
}

#[test]
#[ignore = "boots a kernel on the virtual PMU"]
fn kernel_the_monitor_is_true_beside_rivals_on_zen4() {
    watch_beside_rivals("--kernel 6.1 --cpu zen4 --cores 1", &[(Core::Zen4, "cpu")]);
}

#[test]
#[ignore = "boots a kernel on the virtual PMU"]
fn kernel_the_monitor_is_true_beside_rivals_on_sapphire_rapids() {
    watch_beside_rivals(
        "--kernel 6.12 --cpu sapphirerapids --sockets 1 --cores 1",
        &[(Core::GoldenCove, "cpu")],
    );
}

#[test]
#[ignore = "boots a kernel on the virtual PMU"]
fn kernel_the_monitor_is_true_beside_rivals_on_raptor_lake() {
    watch_beside_rivals(
        "--kernel 6.12 --cpu raptorlake --cores 1 --ecores 1",
        &[
            (Core::GoldenCove, "cpu_core"),
            (Core::Gracemont, "cpu_atom"),
        ],
    );
}
