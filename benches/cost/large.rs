//! How the functions, the threads and the tree grow with ten times the input.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use crate::drill::build;
use crate::measure::{Running, command, medians, micros_each, peak_mebibytes};
use crate::screens::Screen;

const INTERVAL: Duration = Duration::from_millis(500);

/// Starts as many sleeping threads as its argument says, and then stays in `hot_loop`.
const PROGRAM: &str = "#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
void *rest(void *unused) { for (;;) pause(); }
int hot_loop(void) { for (volatile unsigned n = 0;; n++) {} }
int main(int count, char **words) {
    pthread_attr_t small; pthread_t thread;
    pthread_attr_init(&small); pthread_attr_setstacksize(&small, 65536);
    for (int n = atoi(words[1]); n > 0; n--) if (pthread_create(&thread, &small, rest, 0)) return 1;
    return hot_loop();
}
";

pub fn ten_times_the_input() {
    let folder = tempfile::tempdir().unwrap();
    let program = build(folder.path(), PROGRAM, 0);
    for mebibytes in [100, 1024] {
        let padded = pad(folder.path(), &program, mebibytes);
        let running = Running::start(&format!("{padded} 0"));
        for (rows, text) in [("function", "hot_loop"), ("line", "with-0.c:5")] {
            let line = format!("pmctop --by {rows} -p {}", running.0.id());
            monitor(&format!("{mebibytes} MiB program by {rows}"), &line, text);
        }
    }
    for threads in [1000, 10_000] {
        let running = Running::start(&format!("{program} {threads}"));
        std::thread::sleep(Duration::from_secs(1));
        let pid = running.0.id();
        for options in [
            "--by thread".to_owned(),
            format!("--by thread -p {pid}"),
            format!("--by function -p {pid}"),
        ] {
            let work = format!("{threads} threads, {options}");
            stat(&work, &format!("pmctop stat {options}"));
            let text = if options.contains("function") {
                "hot_loop"
            } else {
                "with-0"
            };
            monitor(&work, &format!("pmctop {options}"), text);
        }
    }
    for cpus in [64, 768] {
        let work = format!("the tree of {cpus} simulated CPUs");
        let options = format!("--demo sapphirerapids:{cpus} --view tree");
        stat(&work, &format!("pmctop stat {options}"));
        monitor(&work, &format!("pmctop {options}"), "◆");
    }
}

/// Makes a copy of a program that has a further section of this size.
fn pad(folder: &Path, program: &str, mebibytes: usize) -> String {
    let mut padding = tempfile::NamedTempFile::new_in(folder).unwrap();
    for _ in 0..mebibytes {
        padding.write_all(&vec![1; 1 << 20]).unwrap();
    }
    let padded = format!("{program}-{mebibytes}");
    let section = format!(".padding={}", padding.path().display());
    let copied = command(&format!(
        "objcopy --add-section {section} {program} {padded}"
    ))
    .status();
    assert!(copied.unwrap().success());
    padded
}

fn stat(work: &str, line: &str) {
    let running = Running::start(&format!("{line} -I 500 --format csv"));
    std::thread::sleep(2 * INTERVAL);
    let millis = micros_each(running.0.id(), None, INTERVAL, 4) / 1e3;
    let peak = peak_mebibytes(running.0.id());
    println!("{work}: stat takes {millis:.1} ms a sample, in {peak:.1} MiB");
}

/// Says how soon the monitor shows this text, and how soon it answers keys after that.
fn monitor(work: &str, line: &str, text: &str) {
    let millis = medians(&[line], 3, |line| {
        Screen::open_until(line, text).first_frame_millis
    });
    let screen = Screen::open_until(line, text);
    let answers = screen.answers(&["d"]);
    let peak = peak_mebibytes(screen.pid());
    println!(
        "{work}: the monitor shows it in {:.0} ms, in {peak:.1} MiB; {answers}",
        millis[0]
    );
}
