//! A command's functions beside `perf record` and `perf report`, at 4,000 samples a second.

use std::path::Path;

use crate::drill::build;
use crate::measure::{cpu_millis, medians, report};

/// Runs `hot_loop` for some seconds, and then writes its own milliseconds of CPU to a file.
const TIMED: &str = r#"
    #include <signal.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <time.h>
    #include <unistd.h>
    static volatile sig_atomic_t is_over;
    static void end(int signal) { is_over = signal; }
    void hot_loop(void) { while (!is_over) {} }
    int main(int count, char **words) {
        signal(SIGALRM, end);
        alarm(atoi(words[1]));
        hot_loop();
        return fprintf(fopen(words[2], "w"), "%f", 1e3 * clock() / CLOCKS_PER_SEC) < 0;
    }
"#;

/// It leaves out build ids and BPF events, which are most of perf's start, and compresses.
const TUNED_PERF: &str = "perf record -q -N -B --no-bpf-event -z -e task-clock -F 4000";
const SAMPLED: &str = "--by function -e task-clock --rate 4000";

pub fn beside_perf_record() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    let [data, recording, spent] = ["perf.data", "run.pmc", "spent"].map(path);
    for functions in [0, 100_000] {
        let program = build(folder.path(), TIMED, functions);
        let contenders = [
            ("perf record and report", format!("{TUNED_PERF} -o {data}")),
            ("pmctop", format!("pmctop stat {SAMPLED}")),
        ];
        let costs = medians(&contenders, 5, |(_, tool)| {
            let with_program = cpu_millis(&format!("{tool} -- {program} 2 {spent}"));
            let of_program: f64 = std::fs::read_to_string(&spent).unwrap().parse().unwrap();
            let mut own = with_program - of_program;
            if tool.starts_with("perf") {
                own += cpu_millis(&format!("perf report --stdio -i {data}"));
            }
            own
        });
        report(
            &format!("2 s with {functions} more functions"),
            "ms",
            &contenders,
            &costs,
        );

        let recorders = [
            ("perf record -z", format!("{TUNED_PERF} -o {data}")),
            (
                "pmctop",
                format!("pmctop record {SAMPLED} --force -o {recording}"),
            ),
        ];
        for (_, tool) in &recorders {
            cpu_millis(&format!("{tool} -- {program} 10 {spent}"));
        }
        let kibibytes = |file: &String| Path::new(file).metadata().unwrap().len() as f64 / 1024.0;
        report(
            "a recording of 10 s",
            "KiB",
            &recorders,
            &[&data, &recording].map(kibibytes),
        );
    }
}
