//! Each function's share of the time and of the page faults, beside perf's.

use serde_json::Value;

use crate::bench::output_of;
use crate::drill::build;
use crate::measure::cpu_millis;

/// `touch` causes three quarters of the page faults, and `touch_less` the rest. The argument is how many seconds to run.
const WORKLOAD: &str = "#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
void spin(void) { for (volatile int n = 0; n < 3000000; n++) {} }
void touch(char *pages) { for (int n = 0; n < 300; n++) pages[n * 4096] = 1; }
void touch_less(char *pages) { for (int n = 0; n < 100; n++) pages[n * 4096] = 1; }
void spin_less(void) { for (volatile int n = 0; n < 1000000; n++) {} }
int main(int count, char **words) {
    char *pages = mmap(0, 400 * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    while (clock() < atof(words[1]) * CLOCKS_PER_SEC) {
        spin(); touch(pages); spin_less(); touch_less(pages + 300 * 4096);
        madvise(pages, 400 * 4096, MADV_DONTNEED);
    }
}
";
const FUNCTIONS: [&str; 4] = ["spin", "spin_less", "touch", "touch_less"];
const EVENTS: &str = "-e task-clock,page-faults";

/// Both tools take some 10,000 samples of each event. perf's rate is for each, and pmctop's for both.
pub fn beside_perf_report() {
    let folder = tempfile::tempdir().unwrap();
    let program = build(folder.path(), WORKLOAD, 0);
    let data = folder.path().join("perf.data").display().to_string();
    cpu_millis(&format!(
        "perf record -q -F 2000 {EVENTS} -o {data} {program} 5"
    ));
    let theirs = output_of(
        &format!("perf report --stdio -q --group -s symbol -i {data}"),
        &[],
    );
    let ours = output_of(
        &format!(
            "pmctop stat --by function --rate 4000 --format json -o /dev/stdout {EVENTS} -- {program} 5"
        ),
        &[],
    );
    let frame: Value = serde_json::from_str(&ours).unwrap();
    for function in FUNCTIONS {
        let rows = frame["rows"].as_array().unwrap();
        let row = rows.iter().find(|row| row["name"] == function).unwrap();
        let percent = |event: &str| 100.0 * row["shares"][event].as_f64().unwrap();
        let line = theirs
            .lines()
            .find(|line| line.split_whitespace().any(|word| word == function));
        let perf: Vec<_> = line.unwrap().split_whitespace().take(2).collect();
        println!(
            "{function}, share of time and of faults: perf {}, pmctop {:.2}% {:.2}%",
            perf.join(" "),
            percent("task-clock"),
            percent("page-faults")
        );
    }
}
