//! The monitor's functions beside `perf top`, at 4,000 samples a second of one busy program.

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use crate::measure::{Running, command, medians, medians_of, peak_mebibytes, report};
use crate::screens::Screen;

const ENDLESS: &str = "int hot_loop(void) { for (volatile unsigned n = 0;; n++) {} }\n\
    int main(void) { return hot_loop(); }\n";

/// Builds a program from this source, with so many more functions.
pub fn build(folder: &Path, source: &str, functions: u32) -> String {
    let mut source = source.to_owned();
    for number in 0..functions {
        writeln!(source, "int unused_{number}(void) {{ return {number}; }}").unwrap();
    }
    let program = format!("{}/with-{functions}", folder.display());
    std::fs::write(format!("{program}.c"), source).unwrap();
    let compiled = command(&format!("cc -g -O0 {program}.c -o {program}")).status();
    assert!(compiled.unwrap().success());
    program
}

/// The milliseconds of CPU that a process has had, with its threads that have ended. They come in steps of 10.
fn cpu_millis_so_far(pid: u32) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    let (_, after_name) = stat.rsplit_once(") ").unwrap();
    // These are utime, stime, cutime and cstime.
    let ticks = after_name.split(' ').skip(11).take(4);
    10.0 * ticks.map(|word| word.parse::<f64>().unwrap()).sum::<f64>()
}

pub fn beside_perf_top() {
    let folder = tempfile::tempdir().unwrap();
    for functions in [0, 100_000] {
        let program = Running::start(&build(folder.path(), ENDLESS, functions));
        let pid = program.0.id();
        let ours = format!("pmctop --by function -e task-clock --rate 4000 -p {pid}");
        let theirs = format!("perf top --stdio -d 1 -e task-clock -F 4000 -p {pid}");
        let millis = medians(&[&ours], 7, |line| {
            Screen::open_until(line, "hot_loop").first_frame_millis
        });
        println!(
            "with {functions} more functions, the first name is drawn in {:.0} ms",
            millis[0]
        );
        let contenders = [("perf top", theirs), ("pmctop", ours)];
        let costs = medians_of(&contenders, 3, |(_, line)| {
            let screen = Screen::open_until(line, "hot_loop");
            let so_far = Duration::from_secs_f64(screen.first_frame_millis / 1e3);
            std::thread::sleep(Duration::from_secs(10).saturating_sub(so_far));
            [
                cpu_millis_so_far(screen.pid()),
                peak_mebibytes(screen.pid()),
            ]
        });
        let figure = |index: usize| costs.iter().map(|both| both[index]).collect::<Vec<_>>();
        report("CPU in 10 s", "ms", &contenders, &figure(0));
        report("peak", "MiB", &contenders, &figure(1));
    }
}
