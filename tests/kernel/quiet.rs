//! What counting costs the CPUs and threads that are counted. The boots of other files make these checks.

use std::io::{Read, Seek};
use std::process::Command;
use std::time::{Duration, Instant};

use pmctop::{Counters, Scope, Setup};
use serde_json::{Value, json};

use crate::common::{Rig, assert_close, number, objects, rows};

/// Samples from CPU 0 ten times a second with the watchdog on. From the 3rd to the 13th sample it notes
/// /proc/interrupts, and traces who interrupts CPU 1, which takes Linux 6.12.
pub const DEFAULT_VIEW: &str = r#"
    taskset -p 1 $$ >/dev/null
    echo 1 >/proc/sys/kernel/nmi_watchdog
    calls=/sys/kernel/tracing/events/csd/csd_queue_cpu/enable
    [ -e $calls ] || mount -t tracefs none /sys/kernel/tracing
    $PMCTOP stat --by cpu --format json -I 100 -n 14 | for sample in {1..14}; do
        read -r frame
        case $sample in
            3) echo 1 >$calls; echo "$(</proc/interrupts)" >before;;
            13) echo 0 >$calls; echo "$(</proc/interrupts)" >after;;
            14) echo "$frame" >frame.json;;
        esac
    done
    cat /sys/kernel/tracing/trace >calls
"#;
pub const REGIONS: &str = r#"
    echo 0 >/proc/sys/kernel/nmi_watchdog
    $THIS_TEST --ignored --exact quiet::inside_the_guest_a_thread_reads_its_own_counters
"#;
const SAMPLES: usize = 10;
const REGIONS_A_CPU: usize = 50;

fn file(rig: &Rig, name: &str) -> String {
    std::fs::read_to_string(rig.path(name)).unwrap()
}

/// CPU 1's interrupts of all kinds, in a copy of /proc/interrupts.
fn interrupts(table: &str) -> u64 {
    let count = |line: &str| line.split_whitespace().nth(2)?.parse::<u64>().ok();
    table.lines().filter_map(count).sum()
}

/// The default view takes no turns, and sends CPU 1 one interrupt a sample.
pub fn check_default_view(rig: &Rig) {
    let frame = objects(&file(rig, "frame.json")).remove(0);
    let cpu = &rows(&frame, "cpu")[1];
    assert_eq!(cpu["coverage"], 1.0, "{cpu}");
    for (name, event) in [("instructions", "instructions"), ("cycles", "cpu-cycles")] {
        let rate = number(&cpu["counts"][name]) / number(&frame["seconds"]);
        assert_close(rate, rig.rates("cpu", event)[1].1, 0.02, name);
    }
    let trace = file(rig, "calls");
    // The scheduler asks an idle CPU to balance the load whenever CPU 0 is busy, whoever runs there.
    let is_ours = |line: &&str| {
        line.contains("pmctop-")
            && line.contains("cpu=1")
            && !line.contains("nohz_csd_func")
            && !line.contains("ttwu")
    };
    let calls = trace.lines().filter(is_ours).count();
    let all = interrupts(&file(rig, "after")) - interrupts(&file(rig, "before"));
    println!("{calls} calls among {all} interrupts in {SAMPLES} samples");
    assert!(calls.abs_diff(SAMPLES) <= 1, "{trace}");
    // Turns would add 250. The rest of the guest makes about 80.
    assert!(all < 220, "{all} interrupts");
}

/// A script for a CPU with too few counters for the default view.
pub fn steady_ipc_script() -> String {
    let this_test = std::env::current_exe().unwrap();
    format!(
        "echo 1 >/proc/sys/kernel/nmi_watchdog
        {} --ignored --exact quiet::inside_the_guest_the_default_view_takes_turns",
        this_test.display()
    )
}

/// IPC is counted all of the time, although other metrics take turns.
pub fn check_steady_ipc(rig: &Rig) {
    let found: Value = serde_json::from_str(&file(rig, "turns.json")).unwrap();
    println!("{found}");
    assert_eq!(found["ipc_coverage"], 1.0, "{found}");
    assert!(number(&found["other_coverage"]) < 0.9, "{found}");
    assert_close(number(&found["ipc"]), true_ipc(rig), 0.005, "IPC");
}

/// Of all CPUs together.
fn true_ipc(rig: &Rig) -> f64 {
    let sum = |event| -> f64 { rig.rates("cpu", event).iter().map(|(_, rate)| rate).sum() };
    sum("instructions") / sum("cpu-cycles")
}

/// A region makes no system call, and is true on each CPU that its thread moves to, and through turns.
pub fn check_regions(rig: &Rig) {
    let found: Value = serde_json::from_str(&file(rig, "regions.json")).unwrap();
    println!("{found}");
    assert_eq!(found["reads"], 0, "{found}");
    for (cpu, truth) in rig.rates("cpu", "instructions") {
        let rate = number(&found["instruction_rates"][cpu as usize]);
        assert_close(rate, truth, 0.02, "instructions after a move");
    }
    let ipc = true_ipc(rig);
    assert_close(
        number(&found["ipc_across_a_move"]),
        ipc,
        0.05,
        "across a move",
    );
    let truth = rig.rates("cpu", "instructions")[1].1;
    assert_close(
        number(&found["rate_in_turns"]),
        truth,
        0.08,
        "through turns",
    );
    assert!(number(&found["coverage_in_turns"]) < 0.9, "{found}");
}

pub fn spin(millis: u64) {
    let start = Instant::now();
    while start.elapsed() < Duration::from_millis(millis) {}
}

/// Moves the calling thread to a CPU.
fn move_to(cpu: usize) {
    let thread = std::fs::read_link("/proc/thread-self").unwrap();
    let mut taskset = Command::new("taskset");
    taskset.args(["-pc", &cpu.to_string()]);
    let output = taskset.arg(thread.file_name().unwrap()).output().unwrap();
    assert!(output.status.success());
}

/// Instructions a second in a region of this length, and their coverage.
fn measure(counters: &mut Counters, millis: u64) -> (f64, f64) {
    let ((), report) = counters.measure(|| spin(millis)).unwrap();
    let instructions = report.value("instructions").unwrap();
    let rate = instructions.get().unwrap() / report.seconds();
    (rate, instructions.coverage)
}

/// The calls to read(2) that `work` makes.
fn reads_in(work: impl FnOnce()) -> u64 {
    let mut file = std::fs::File::open("/proc/thread-self/io").unwrap();
    let mut so_far = || -> u64 {
        let mut text = [0; 512];
        file.rewind().unwrap();
        let length = file.read(&mut text).unwrap();
        let text = std::str::from_utf8(&text[..length]).unwrap();
        let calls = text.lines().find_map(|line| line.strip_prefix("syscr: "));
        calls.unwrap().parse().unwrap()
    };
    let before = so_far();
    work();
    so_far() - before - 1
}

#[test]
#[ignore = "a test of `hosts` runs it in its guest, and judges what it writes"]
fn inside_the_guest_the_default_view_takes_turns() {
    let setup = Setup::new().view("overview").scope(Scope::AllCpus);
    let rest = || std::thread::sleep(Duration::from_millis(300));
    let ((), report) = setup.open().unwrap().measure(rest).unwrap();
    let coverage = |name| report.value(name).unwrap().coverage;
    let found = json!({
        "ipc": report.get("ipc").unwrap(),
        "ipc_coverage": coverage("ipc"),
        "other_coverage": coverage("branch_mpki"),
    });
    std::fs::write("turns.json", found.to_string()).unwrap();
}

#[test]
#[ignore = "the tests of `commands` run it in their guest, and judge what it writes"]
fn inside_the_guest_a_thread_reads_its_own_counters() {
    let mut counters = Setup::new().metrics("ipc").open().unwrap();
    let mut rates = [0.0; 2];
    let mut reads = 0;
    for cpu in [1, 0] {
        move_to(cpu);
        reads += reads_in(|| {
            for _ in 0..REGIONS_A_CPU {
                counters.start().unwrap();
                counters.stop().unwrap();
            }
            rates[cpu] = measure(&mut counters, 20).0;
        });
    }
    let moving = || {
        spin(20);
        move_to(1);
        spin(20);
    };
    let ((), across) = counters.measure(moving).unwrap();
    drop(counters);
    let crowd = (1..=12).map(|umask| format!(",cpu/event=0xc4,umask={umask}/"));
    let events = format!("instructions{}", crowd.collect::<String>());
    let mut counters = Setup::new().events(&events).open().unwrap();
    let (rate, coverage) = measure(&mut counters, 150);
    let found = json!({
        "reads": reads,
        "instruction_rates": rates,
        "ipc_across_a_move": across.get("ipc").unwrap(),
        "rate_in_turns": rate,
        "coverage_in_turns": coverage,
    });
    std::fs::write("regions.json", found.to_string()).unwrap();
}
