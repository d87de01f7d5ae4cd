//! How cost grows with a recording's length: as many samples as 1 and 10 hours have at the default interval.

use crate::measure::{cpu_millis_and_peak, medians, medians_of};
use crate::screens::Screen;

const SAMPLES: [u32; 2] = [3600, 36_000];

pub fn by_length() {
    let folder = tempfile::tempdir().unwrap();
    let file = |samples: u32| folder.path().join(samples.to_string()).display().to_string();
    for (line, rounds) in [
        ("record --demo zen4:16 -I 1 -n SAMPLES --force -o FILE", 3),
        ("info --replay FILE", 5),
        ("stat --replay FILE --format csv", 5),
        ("stat --replay FILE --format json", 5),
        ("stat --replay FILE --format html", 5),
        ("diff FILE FILE", 5),
    ] {
        let used = medians_of(&SAMPLES, rounds, |&samples| {
            let line = line.replace("SAMPLES", &samples.to_string()).replace("FILE", &file(samples));
            cpu_millis_and_peak(&format!("pmctop {line}"))
        });
        let (millis, peaks): (Vec<_>, Vec<_>) = used.iter().map(|&[millis, peak]| (millis, peak)).unzip();
        println!("{line}: {millis:.1?} ms ({:.1} times), {peaks:.1?} MiB", millis[1] / millis[0]);
    }
    let open = |samples: &u32| Screen::open(&format!("pmctop --replay {}", file(*samples)));
    println!("first frame: {:.1?} ms", medians(&SAMPLES, 5, |samples| open(samples).first_frame_millis));
    for samples in SAMPLES {
        println!("with {samples} samples, {}", open(&samples).answers(&["}", "{", ">", "<", "z", "Z"]));
    }
}
