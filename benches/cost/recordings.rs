//! How cost grows with a recording's length, and with its number of CPUs.

use crate::measure::{cpu_millis, cpu_millis_and_peak, medians, medians_of};
use crate::screens::Screen;

/// As many as 1 and 10 hours have at the default interval.
const SAMPLES: [u32; 2] = [3600, 36_000];

pub fn by_length() {
    let folder = tempfile::tempdir().unwrap();
    let file = |samples: u32| {
        folder
            .path()
            .join(samples.to_string())
            .display()
            .to_string()
    };
    for (line, rounds) in [
        ("record --demo zen4:16 -I 1 -n SAMPLES --force -o FILE", 3),
        ("info --replay FILE", 5),
        ("stat --replay FILE --format csv", 5),
        ("stat --replay FILE --format json", 5),
        ("stat --replay FILE --format html", 5),
        ("diff FILE FILE", 5),
    ] {
        let used = medians_of(&SAMPLES, rounds, |&samples| {
            let line = line
                .replace("SAMPLES", &samples.to_string())
                .replace("FILE", &file(samples));
            cpu_millis_and_peak(&format!("pmctop {line}"))
        });
        let (millis, peaks): (Vec<_>, Vec<_>) =
            used.iter().map(|&[millis, peak]| (millis, peak)).unzip();
        println!(
            "{line}: {millis:.1?} ms ({:.1} times), {peaks:.1?} MiB",
            millis[1] / millis[0]
        );
    }
    for samples in SAMPLES {
        replay(&format!("{samples} samples"), &file(samples), "--demo");
    }
    for (name, source, options) in [
        ("36,000 samples of this machine", "", "-I 1 -n 36000"),
        (
            "1,000 samples of 64 CPUs",
            "--demo zen4:64",
            "-I 10 -n 1000",
        ),
        (
            "1,000 samples of 512 CPUs",
            "--demo zen4:512",
            "-I 40 -n 1000",
        ),
    ] {
        cpu_millis(&format!(
            "pmctop record {source} {options} --force -o {}",
            file(0)
        ));
        replay(name, &file(0), source);
    }
}

/// How long the monitor takes over a recording, and over `source` with that as its baseline.
fn replay(name: &str, file: &str, source: &str) {
    let lines = [
        format!("pmctop --replay {file}"),
        format!("pmctop {source} --baseline {file}"),
    ];
    let first = medians(&lines, 5, |line| Screen::open(line).first_frame_millis);
    println!("with {name}, the first frame of a replay and against a baseline: {first:.1?} ms");
    println!(
        "{}",
        Screen::open(&lines[0]).answers(&["}", "{", ">", "<", "z", "Z"])
    );
}
