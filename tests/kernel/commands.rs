//! `record`, `serve`, `compare`, `verify` and the Rust library give the true rates under both kernels.

use pmctop::{Scope, Setup};
use serde_json::{Value, json};

use crate::common::{Rig, assert_close, json_lines, number, objects, pmctop, rows, stderr, stdout};
use crate::quiet;

/// Each command leaves a file. Instructions and cycles fit the counters, so nothing is scaled.
const SCRIPT: &str = r#"
    set -e
    $PMCTOP record -o run.pmc -e instructions -M ipc -I 200 -n 2
    sh -c 'while :; do :; done' & spinner=$!
    $PMCTOP record -o both.pmc --with process -I 300 -n 2
    kill $spinner
    $PMCTOP serve --listen 127.0.0.1:9762 -e instructions -M ipc --by cpu -I 200 & server=$!
    until exec 3<>/dev/tcp/127.0.0.1/9762; do sleep 0.1; done 2>/dev/null
    printf 'GET /metrics HTTP/1.0\r\nHost: localhost\r\n\r\n' >&3
    cat <&3 >page
    kill $server
    # The CPUs have different rates, so all runs must be on one.
    taskset -c 1 $PMCTOP compare l2-stream --runs 2 -M ipc --yes --format json -o compare.json -- sleep 0.05
    $PMCTOP verify instructions faults -C 1 --format json -o verify.json || echo $? >verify.status
    taskset -c 1 $THIS_TEST --ignored --exact commands::inside_the_guest_the_library_counts
"#;

fn file(rig: &Rig, name: &str) -> String {
    std::fs::read_to_string(rig.path(name)).unwrap()
}

/// The true rates of the two CPUs.
struct Truth {
    instructions: Vec<f64>,
    cycles: Vec<f64>,
}

impl Truth {
    fn new(rig: &Rig) -> Self {
        let rates = |event| {
            rig.rates("cpu", event)
                .iter()
                .map(|(_, rate)| *rate)
                .collect()
        };
        Self {
            instructions: rates("instructions"),
            cycles: rates("cpu-cycles"),
        }
    }

    fn ipc(&self, cpu: usize) -> f64 {
        self.instructions[cpu] / self.cycles[cpu]
    }
}

fn check_recording(rig: &Rig, truth: &Truth) {
    let mut replay = pmctop("stat --by cpu --format json --replay");
    let frames = json_lines(&replay.arg(rig.path("run.pmc")).output().unwrap());
    assert_eq!(frames.len(), 2);
    for frame in &frames {
        let cpus = rows(frame, "cpu");
        assert_eq!(cpus.len(), 2);
        for (cpu, row) in cpus.iter().enumerate() {
            let rate = number(&row["counts"]["instructions"]) / number(&frame["seconds"]);
            assert_close(rate, truth.instructions[cpu], 0.02, "recorded instructions");
            assert_close(
                number(&row["metrics"]["ipc"]),
                truth.ipc(cpu),
                0.002,
                "recorded IPC",
            );
        }
    }
}

/// The overview fills the counters, and a CPU's groups come before a process's unless they are paused.
fn check_machine_with_processes(rig: &Rig, truth: &Truth) {
    let replay = |level: &str| {
        let mut replay = pmctop(&format!("stat -I 1h --by {level} --format json --replay"));
        json_lines(&replay.arg(rig.path("both.pmc")).output().unwrap()).remove(0)
    };
    let machine = replay("cpu");
    for (cpu, row) in rows(&machine, "cpu").iter().enumerate() {
        let rate = number(&row["counts"]["instructions"]) / number(&machine["seconds"]);
        let what = "instructions beside processes";
        assert_close(rate, truth.instructions[cpu], 0.07, what);
        assert!(number(&row["coverage"]) < 0.9, "{row}");
    }
    let processes = replay("process");
    let all = rows(&processes, "process");
    let spinner = all.iter().find(|row| row["name"] == "sh").unwrap();
    let ipc = number(&spinner["metrics"]["ipc"]);
    let [one, other] = [truth.ipc(0), truth.ipc(1)];
    assert!((0.98 * one.min(other)..1.02 * one.max(other)).contains(&ipc));
    assert!(number(&spinner["coverage"]) > 0.05, "{spinner}");
}

fn check_scrape(rig: &Rig, truth: &Truth) {
    let page = file(rig, "page");
    let series = |start: &str| -> f64 {
        let line = page.lines().find(|line| line.starts_with(start));
        let line = line.unwrap_or_else(|| panic!("no {start} in {page}"));
        line.rsplit(' ').next().unwrap().parse().unwrap()
    };
    for cpu in 0..2 {
        let labels = format!(r#"scope="cpu",id="{cpu}""#);
        let count = series(&format!(
            r#"pmctop_events_total{{event="instructions",{labels}"#
        ));
        let rate = count / series("pmctop_sampled_seconds_total");
        assert_close(rate, truth.instructions[cpu], 0.02, "scraped instructions");
        assert_close(
            series(&format!("pmctop_ipc{{{labels}")),
            truth.ipc(cpu),
            0.002,
            "scraped IPC",
        );
    }
}

/// The virtual PMU's README gives the L2 streamer a tenth of the instructions.
fn check_comparison(rig: &Rig) {
    let findings = objects(&file(rig, "compare.json"));
    let ipc = findings
        .iter()
        .find(|found| found["metric"] == "ipc")
        .unwrap();
    assert_close(
        number(&ipc["change"]),
        -0.1,
        0.05,
        "the L2 streamer's worth",
    );
}

/// Page faults are the real kernel's. The virtual counters ignore the workload, which `verify` must notice.
fn check_verification(rig: &Rig) {
    let report = objects(&file(rig, "verify.json"));
    let result =
        |metric: &str| &report.iter().find(|line| line["metric"] == metric).unwrap()["result"];
    assert_eq!(result("page-faults:u"), "pass");
    assert_eq!(result("instructions:u"), "fail");
    assert_eq!(file(rig, "verify.status"), "1\n");
}

fn check_library(rig: &Rig, truth: &Truth) {
    let found: Value = serde_json::from_str(&file(rig, "library.json")).unwrap();
    for (key, expected) in [
        ("thread", truth.ipc(1)),
        ("named", truth.ipc(1)),
        ("cpu0", truth.ipc(0)),
        ("cpu1", truth.ipc(1)),
    ] {
        assert_close(number(&found[key]), expected, 0.005, key);
    }
}

/// `more` is added to the script, and the caller judges its files.
fn check(machine: &str, more: &str) -> Rig {
    let rig = Rig::new(machine);
    let mut script = rig.script(&[SCRIPT, more, quiet::REGIONS].concat());
    let output = script
        .env("THIS_TEST", std::env::current_exe().unwrap())
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}{}",
        stdout(&output),
        stderr(&output)
    );
    let truth = Truth::new(&rig);
    check_recording(&rig, &truth);
    check_machine_with_processes(&rig, &truth);
    check_scrape(&rig, &truth);
    check_comparison(&rig);
    check_verification(&rig);
    check_library(&rig, &truth);
    quiet::check_regions(&rig);
    // Linux leaves its selects changed, so only the control that `compare` switched is looked for.
    let changed = rig.report()["changed"].to_string().to_lowercase();
    assert!(
        !changed.contains("0x1a4") && !changed.contains("0xc0000108"),
        "{changed}"
    );
    rig
}

#[test]
#[ignore = "boots a kernel on the virtual PMU"]
fn kernel_6_1_runs_every_command_on_intel() {
    check("--kernel 6.1 --cpu skylake --cores 2 --smt 1", "");
}

#[test]
#[ignore = "boots a kernel on the virtual PMU"]
fn kernel_6_12_runs_every_command_on_amd() {
    let rig = check(
        "--kernel 6.12 --cpu zen4 --cores 2 --smt 1",
        quiet::DEFAULT_VIEW,
    );
    quiet::check_default_view(&rig);
}

fn spin() {
    quiet::spin(30);
}

#[test]
#[ignore = "the tests above run it in their guest, and judge what it writes"]
fn inside_the_guest_the_library_counts() {
    let report = |scope| {
        let mut counters = Setup::new().metrics("ipc").scope(scope).open().unwrap();
        counters.start().unwrap();
        spin();
        counters.stop().unwrap();
        counters.report().unwrap()
    };
    let of_thread = report(Scope::Thread);
    let of_cpus = report(Scope::AllCpus);
    let regions = Setup::new().metrics("ipc").regions().unwrap();
    regions.thread().unwrap().measure("spin", spin).unwrap();
    let found = json!({
        "thread": of_thread.get("ipc").unwrap(),
        "named": regions.report().unwrap()[0].report.get("ipc").unwrap(),
        "cpu0": of_cpus.value_on_cpu(0, "ipc").unwrap().get().unwrap(),
        "cpu1": of_cpus.value_on_cpu(1, "ipc").unwrap().get().unwrap(),
    });
    std::fs::write("library.json", found.to_string()).unwrap();
}
