//! What the tests of the flight recorder share: a simulated machine with processes, a second at a time.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use pmctop_core::catalog::Catalog;
use pmctop_core::derive::{Frame, Grouping, IntervalFrames, Level};
use pmctop_core::plan::{Request, Selection};
use pmctop_core::recording::{FolderWriter, Limits, Recording, Replay};
use pmctop_core::sample::Sample;
use pmctop_core::sampler::Update;
use pmctop_core::source::demo::{Scene, Simulation};
use pmctop_core::source::{Choice, Clock, Host, Live, Source, WithTasks};
use pmctop_core::tasks::TaskKind;

pub const SECOND: Duration = Duration::from_secs(1);
/// 2027-01-15T08:00:00Z.
pub const START: i64 = 1_800_000_000_000_000_000;

/// Samples of two CPUs with their processes beside them, from [`START`] on.
pub fn with_processes(count: usize) -> Vec<Sample> {
    let catalog = Arc::new(Catalog::for_family("zen2").unwrap());
    let clock = Clock::stepped();
    let simulation = Simulation::new(&catalog, Some(2), Scene::Story, clock.clone()).unwrap();
    let host = Arc::new(Host::simulated(simulation));
    let live = || Live::new(host.clone(), catalog.clone(), Choice::Auto);
    let mut source = WithTasks::new(live(), live(), TaskKind::Process);
    let request = Request {
        selection: Selection {
            metrics: vec!["ipc".to_owned()],
            ..Selection::default()
        },
        ..Request::default()
    };
    let mut sample = Sample::new(source.start(&request).unwrap());
    source.settle();
    let next = |second| {
        source.sample(&mut sample).unwrap();
        sample.unix_nanos = START + 1_000_000_000 * second as i64;
        sample.beside[0].unix_nanos = sample.unix_nanos;
        clock.advance(SECOND);
        sample.clone()
    };
    (0..count).map(next).collect()
}

pub fn limits(retain: Option<Duration>, max_bytes: Option<u64>) -> Limits {
    Limits {
        retain,
        max_bytes,
        interval: SECOND,
    }
}

pub fn size_of(folder: &Path) -> u64 {
    let files = std::fs::read_dir(folder).unwrap();
    files
        .map(|file| file.unwrap().metadata().unwrap().len())
        .sum()
}

/// Records the samples, and checks the size after each.
pub fn record(folder: &Path, limits: Limits, samples: &[Sample]) -> FolderWriter {
    let mut writer = FolderWriter::open(folder, limits).unwrap();
    for sample in samples {
        writer.write(sample).unwrap();
        assert!(size_of(folder) <= limits.max_bytes.unwrap_or(u64::MAX));
    }
    writer
}

/// The frames of a replay at one level.
pub fn frames(path: &Path, level: Level, interval: Option<Duration>) -> Vec<Frame> {
    let mut recording = Recording::open(path).unwrap();
    let mut replay = Replay {
        interval,
        ..Replay::default()
    };
    replay.choose_track(&recording.sample(0).unwrap().plan, Some(level));
    let mut intervals = IntervalFrames::new(Grouping::By(level));
    let mut frames = Vec::new();
    let take = |update: Update| {
        if let Update::Sample(sample) = update {
            frames.extend(intervals.frame_to(sample).cloned());
        }
        ControlFlow::Continue(())
    };
    replay.run(&mut recording, take).unwrap();
    frames
}
