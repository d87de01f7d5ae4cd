//! The flight recorder: the size of a day, its cost beside atop, and how both grow with time.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use pmctop_core::catalog::Catalog;
use pmctop_core::plan::Request;
use pmctop_core::recording::{FolderWriter, Limits, Recording};
use pmctop_core::sample::Sample;
use pmctop_core::source::demo::{Scene, Simulation};
use pmctop_core::source::{Choice, Clock, Host, Live, Source, WithTasks};
use pmctop_core::tasks::TaskKind;

use crate::measure::{
    Running, cpu_millis, cpu_millis_and_peak, medians, medians_of, micros_each, peak_mebibytes,
    report,
};
use crate::screens::Screen;

const SECOND: Duration = Duration::from_secs(1);
const DAY: u32 = 86_400;

pub fn targets() {
    let scratch = tempfile::tempdir().unwrap();
    beside_atop(scratch.path());
    memory_by_length(scratch.path());
}

/// It writes every sample of the day, so it takes some minutes.
pub fn day() {
    let scratch = tempfile::tempdir().unwrap();
    let day = scratch.path().join("day");
    record_a_day(&day);
    open_at_a_time(&day);
}

fn beside_atop(scratch: &Path) {
    let _sleepers: Vec<_> = (0..500).map(|_| Running::start("sleep 1000")).collect();
    let contenders = [
        ("atop", "atop -w OUT 1".to_owned()),
        (
            "pmctop",
            "pmctop record -o OUT --retain 24h --with process".to_owned(),
        ),
    ];
    let used = medians_of(&contenders, 1, |(_, line)| {
        let folder = tempfile::tempdir_in(scratch).unwrap();
        let out = folder.path().join("out");
        let running = Running::start(&line.replace("OUT", &out.display().to_string()));
        let id = running.0.id();
        [micros_each(id, None, SECOND, 10) / 1e3, peak_mebibytes(id)]
    });
    let (millis, peaks): (Vec<_>, Vec<_>) =
        used.iter().map(|&[millis, peak]| (millis, peak)).unzip();
    report("a sample with 500 processes", "ms", &contenders, &millis);
    report("peak memory", "MiB", &contenders, &peaks);
}

/// Both runs are long enough to fill the folder, and so to join intervals.
fn memory_by_length(scratch: &Path) {
    let peaks = [2000, 20_000].map(|samples| {
        let folder = scratch.join(samples.to_string());
        cpu_millis_and_peak(&format!(
            "pmctop record --demo zen4:16 --with process -I 1 -n {samples} --max-size 2M -o {}",
            folder.display()
        ))[1]
    });
    println!("peak memory after 2,000 and 20,000 samples: {peaks:.1?} MiB");
}

/// The simulation's clock is stepped, so that a day takes minutes.
fn record_a_day(folder: &Path) {
    let catalog = Arc::new(Catalog::for_family("zen4").unwrap());
    let clock = Clock::stepped();
    let simulation = Simulation::new(&catalog, Some(192), Scene::Story, clock.clone()).unwrap();
    let host = Arc::new(Host::simulated(simulation));
    let live = || Live::new(host.clone(), catalog.clone(), Choice::Auto);
    let mut source = WithTasks::new(live(), live(), TaskKind::Process);
    let mut sample = Sample::new(source.start(&Request::default()).unwrap());
    let limits = Limits {
        retain: Some(DAY * SECOND),
        max_bytes: None,
        interval: SECOND,
    };
    let mut writer = FolderWriter::open(folder, limits).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut most_bytes = 0;
    for _ in 0..=DAY {
        source.sample(&mut sample).unwrap();
        sample.unix_nanos = 1_800_000_000_000_000_000 + sample.at as i64;
        sample.beside[0].unix_nanos = sample.unix_nanos;
        add_lags(&mut sample, &mut random);
        writer.write(&sample).unwrap();
        most_bytes = most_bytes.max(writer.bytes());
        clock.advance(SECOND / 2);
        source.upkeep();
        clock.advance(SECOND / 2);
    }
    writer.finish(None).unwrap();
    let mut recording = Recording::open(folder).unwrap();
    let an_hour_ago = recording
        .sample_at(sample.at - 3_600_000_000_000, None)
        .unwrap();
    println!(
        "a day of 192 CPUs with processes: {:.0} MB, at most {:.0} MB; {} samples, {} of them in the last hour",
        writer.bytes() as f64 / 1e6,
        most_bytes as f64 / 1e6,
        recording.len(),
        recording.len() - 1 - an_hour_ago,
    );
}

/// On a real clock each reading has a time of its own, which takes room in the file.
fn add_lags(sample: &mut Sample, random: &mut fastrand::Rng) {
    let mut at = sample.at;
    for reading in &mut sample.readings {
        at += random.u64(1000..5000);
        reading.at = at;
    }
}

fn open_at_a_time(day: &Path) {
    let options = format!("--replay {} --from +3h", day.display());
    let lines = ["", "--by process"].map(|by| format!("pmctop stat -n 1 {by} {options}"));
    let stat = medians(&lines, 9, |line| cpu_millis(line));
    let lines = [format!("pmctop {options}")];
    let monitor = medians(&lines, 9, |line| Screen::open(line).first_frame_millis);
    println!(
        "opening that day at a time: stat by CPU and by process {stat:.1?} ms, the monitor {monitor:.1?} ms"
    );
}
