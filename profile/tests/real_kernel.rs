//! Samples a program with known shares on this machine's kernel, through software events.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use pmctop_drivers::os;
use pmctop_drivers::perf::PerfEvent;
use pmctop_drivers::sysfs::Sysfs;
use pmctop_drivers::topology::CpuId;
use pmctop_profile::{Detail, Event, EventGroup, EventKind, Profiler, Setup, Subject, Tally};

const CLOCK: usize = 0;
const FAULTS: usize = 1;

fn shell(folder: &Path, script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(folder);
    command.env(
        "SOURCE",
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/phases.c"),
    );
    command
}

/// Each function's samples of the clock and of page faults, for a script that runs after `prepare`.
fn profile(prepare: &str, script: &str) -> HashMap<String, [Tally; 2]> {
    let folder = tempfile::tempdir().unwrap();
    let prepare = format!("cc -O1 -g -pthread -o phases $SOURCE; {prepare}");
    assert!(shell(folder.path(), &prepare).status().unwrap().success());
    let mut held = shell(folder.path(), &format!("read go; {script}"));
    let mut child = held.stdin(Stdio::piped()).spawn().unwrap();
    let sysfs = Sysfs::default();
    let group = |config, kind| EventGroup {
        cpus: sysfs.online_cpus().unwrap().iter().map(CpuId).collect(),
        events: vec![Event {
            event: PerfEvent::in_user_mode(1, config),
            kind,
        }],
    };
    let setup = Setup {
        subject: Subject::Processes(vec![child.id()]),
        groups: vec![group(0, EventKind::Clock), group(2, EventKind::Software)],
        rate: 20_000,
        detail: Detail::Functions,
    };
    let mut profiler = Profiler::start(os::rings().unwrap(), sysfs, setup).unwrap();
    writeln!(child.stdin.take().unwrap()).unwrap();
    assert!(child.wait().unwrap().success());
    let batch = profiler.take(Duration::from_secs(60)).unwrap();
    assert_eq!(batch.waiting, 0);
    let mut functions: HashMap<_, [Tally; 2]> = HashMap::new();
    for hits in batch.hits {
        let name = batch.new_codes[hits.code.0 as usize].function.to_string();
        functions.entry(name).or_default()[hits.event.group] += hits.tally;
    }
    functions
}

fn share(functions: &HashMap<String, [Tally; 2]>, event: usize, of: &str, beside: &str) -> f64 {
    let count = |name: &str| functions[name][event].count as f64;
    count(of) / (count(of) + count(beside))
}

#[test]
#[ignore = "needs root, for perf_event"]
fn root_each_function_gets_its_own_time_and_faults() {
    let functions = profile("", "./phases 1500; true");
    let time = share(&functions, CLOCK, "spin_long", "spin_short");
    let faults = share(&functions, FAULTS, "touch_many", "touch_few");
    assert!(
        (time - 0.75).abs() < 0.04 && (faults - 0.75).abs() < 0.04,
        "{functions:?}"
    );
    assert_eq!(functions["spin_long"][FAULTS].samples, 0);
    // Two threads touch 10 pages a round on average.
    let all = functions["touch_many"][FAULTS].count + functions["touch_few"][FAULTS].count;
    assert!((28_000..32_000).contains(&all), "{all} faults");
}

#[test]
#[ignore = "needs root, for perf_event"]
fn root_names_come_from_the_right_file_or_from_none() {
    let split = "objcopy --only-keep-debug phases phases.debug; strip phases; objcopy --add-gnu-debuglink=phases.debug phases";
    let of_another_build = format!("{split}; cc -O2 -g -pthread -o phases.debug $SOURCE");
    let blocking = format!("{split}; rm phases.debug; mkfifo phases.debug");
    let in_container = "mkdir box; exec unshare -m sh -c 'mount -t tmpfs none box; mv phases box; exec box/phases 1000'";
    for (prepare, script, has_names) in [
        (split, "./phases 300", true),
        ("", "exec 3<phases; rm phases; /proc/self/fd/3 1000", true),
        ("", in_container, true),
        (&of_another_build, "./phases 300", false),
        (&blocking, "./phases 300", false),
    ] {
        let functions = profile(prepare, script);
        let (busiest, _) = functions
            .iter()
            .max_by_key(|(_, tallies)| tallies[CLOCK].samples)
            .unwrap();
        let expected = if has_names { "spin_long" } else { "phases+0x" };
        assert!(
            busiest.starts_with(expected),
            "{busiest}, after `{prepare}; {script}`"
        );
    }
}
