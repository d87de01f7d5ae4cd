//! What it costs to write, open, seek, replay and compare a long recording, and to write a scrape's page.
//!
//! `cargo bench --bench recording -- CPUS SAMPLES`; a day of 256 CPUs is `256 86400`, and takes 1.5 GB.

use std::error::Error;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pmctop_core::catalog::Catalog;
use pmctop_core::derive::{Grouping, IntervalFrames, Level};
use pmctop_core::output::prometheus::Exporter;
use pmctop_core::plan::Request;
use pmctop_core::recording::{Recording, Replay, Summarizer, Writer};
use pmctop_core::sample::{Reading, Sample};
use pmctop_core::sampler::Update;
use pmctop_core::source::demo::{Scene, Simulation};
use pmctop_core::source::{Choice, Clock, Host, Live, Source};

fn timed<T>(what: &str, times: u64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    println!(
        "{what:<32}{:>12.3} ms",
        start.elapsed().as_secs_f64() * 1e3 / times as f64
    );
    result
}

/// Moves a sample on by a second, with counts of up to four billion that do not compress.
fn advance(sample: &mut Sample, noise: &mut u64) {
    let mut random = || {
        *noise = noise
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        *noise >> 32
    };
    sample.at += 1_000_000_000;
    sample
        .readings
        .fill_with(|| Reading::continuous(sample.at + random() % 1_000_000, 0));
    sample
        .totals
        .iter_mut()
        .for_each(|total| *total += random());
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut numbers = std::env::args().filter_map(|word| word.parse::<u32>().ok());
    let (cpus, samples) = (
        numbers.next().unwrap_or(256),
        numbers.next().unwrap_or(3600).max(2).into(),
    );
    let catalog = Arc::new(Catalog::for_family("zen4")?);
    let host = Host::simulated(Simulation::new(
        &catalog,
        Some(cpus),
        Scene::Story,
        Clock::stepped(),
    )?);
    let plan = Live::new(Arc::new(host), catalog, Choice::Auto).start(&Request::default())?;
    let (mut sample, mut noise, file) = (Sample::new(plan), 1, tempfile::NamedTempFile::new()?);

    let mut writer = Writer::new(file.as_file(), [])?;
    timed("write a sample", samples, || {
        (0..samples).try_for_each(|_| {
            advance(&mut sample, &mut noise);
            writer.write(&sample)
        })
    })?;
    println!(
        "{:<32}{:>12.1}",
        "bytes a counter",
        writer.bytes() as f64 / samples as f64 / sample.totals.len() as f64
    );

    let mut recording = timed("open", 1, || Recording::open(file.path()))?;
    timed("seek by number", 50, || {
        (0..50).try_for_each(|step| recording.sample(step * 7919 % samples).map(drop))
    })?;
    timed("seek by time", 1, || {
        recording.sample_at(sample.at / 3, None)
    })?;
    let hourly = Replay {
        interval: Some(Duration::from_secs(3600)),
        ..Replay::default()
    };
    timed("replay with -I 1h", 1, || {
        hourly.run(&mut recording, |_| ControlFlow::Continue(()))
    })?;
    let mut summarizer = Summarizer::new(Grouping::By(Level::Machine));
    timed("diff, for each sample", samples, || {
        Replay::default().run(&mut recording, |update| match update {
            Update::Sample(sample) if summarizer.add(sample).is_ok() => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        })
    })?;

    let (mut frames, mut exporter, mut page) = (
        IntervalFrames::new(Grouping::Everywhere),
        Exporter::new(None),
        Vec::new(),
    );
    timed("serve, for each sample", 100, || {
        for _ in 0..100 {
            advance(&mut sample, &mut noise);
            frames
                .frame_to(&sample)
                .into_iter()
                .for_each(|frame| exporter.add(frame));
        }
    });
    timed("write the page of a scrape", 1, || {
        exporter.write(&mut page)
    });
    Ok(())
}
