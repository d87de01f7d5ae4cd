use std::sync::Arc;
use std::time::Duration;

use crate::catalog::Catalog;
use crate::plan::{Request, Selection};
use crate::source::demo::{Scene, Simulation};
use crate::source::{Choice, Clock, Host, Live, Source};

use itertools::Itertools;

use super::*;

const SECOND: u64 = 1_000_000_000;

/// A sample each second, with each list of events in turn for so many intervals.
fn run(parts: &[(&str, usize)]) -> Vec<Sample> {
    let (catalog, clock) = (Catalog::for_family("zen2").unwrap(), Clock::stepped());
    let host =
        Host::simulated(Simulation::new(&catalog, Some(1), Scene::Story, clock.clone()).unwrap());
    let (mut source, mut samples) = (
        Live::new(Arc::new(host), Arc::new(catalog), Choice::Auto),
        Vec::new(),
    );
    for &(events, intervals) in parts {
        let selection = Selection {
            events: vec![events.to_owned()],
            ..Selection::default()
        };
        let mut sample = Sample::new(
            source
                .start(&Request {
                    selection,
                    ..Request::default()
                })
                .unwrap(),
        );
        for _ in 0..=intervals {
            source.sample(&mut sample).unwrap();
            samples.push(sample.clone());
            clock.advance(Duration::from_secs(1));
        }
    }
    samples
}

fn points(history: &History) -> Vec<Point> {
    history
        .series(&history.current().unwrap().table, 0, 0, u64::MAX)
        .collect()
}

#[test]
fn a_full_history_keeps_the_whole_run_every_count_and_the_paused_interval() {
    let (samples, mut history) = (run(&[("instructions", 400)]), History::default());
    for (number, sample) in samples.iter().enumerate() {
        history.insert([sample.clone()]);
        history.trim(60);
        if number == 100 {
            history.step(0);
        }
    }
    // Of 401 samples, 114 joins drop three each.
    assert_eq!(
        (history.heads().count(), history.span()),
        (59, 0..400 * SECOND)
    );
    let counted =
        |point: &Point| f64::from(point.value.unwrap()) * ((point.to - point.from) / SECOND) as f64;
    let (sum, whole) = (
        points(&history).iter().map(counted).sum::<f64>(),
        samples[400].totals[0] - samples[0].totals[0],
    );
    assert!(
        (sum / whole as f64 - 1.0).abs() < 1e-6,
        "{sum} against {whole}"
    );
    assert_eq!(history.current_times(), 99 * SECOND..100 * SECOND);
    history.step(-1);
    assert_eq!(history.current_times(), 98 * SECOND..99 * SECOND);
    history.follow();
    assert_eq!(history.current_times(), 399 * SECOND..400 * SECOND);
}

#[test]
fn large_samples_are_joined_to_fit_the_memory() {
    let (mut history, mut sample) = (History::default(), run(&[("instructions", 0)]).remove(0));
    for second in 0..200 {
        // Each total's step takes eight bytes, from the sample before or from zero.
        let total = (1 << 52) + (second << 49) % (1 << 54);
        sample.totals = vec![total; (1 << 20) / size_of::<u64>()];
        history.insert([Sample {
            at: second * SECOND,
            ..sample.clone()
        }]);
        assert!(history.heads().len() < MAX_BYTES >> 20);
    }
    assert!(history.heads().len() > 40 && history.span() == (0..199 * SECOND));
}

#[test]
fn every_sample_comes_back_as_it_was_after_joins_and_inserts_in_any_order() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut samples = run(&[("cycles,instructions", 150), ("cycles", 150)]);
    for sample in &mut samples {
        // Nothing that a recording may hold can be lost, however unlike a running total it is.
        if random.u8(..10) == 0 {
            sample.totals[0] = random.u64(..);
            sample.readings[0] = crate::sample::Reading {
                at: random.u64(..),
                enabled: random.u64(..),
                running: random.u64(..),
                epoch: random.u32(..),
                missing: Some(crate::sample::Missing::Stolen),
            };
        }
        if random.bool() {
            sample.beside.push(sample.clone());
        }
    }
    let counts = |sample: &Sample| {
        let all = std::iter::once(sample).chain(&sample.beside);
        all.map(|own| (own.readings.clone(), own.totals.clone()))
            .collect_vec()
    };
    let mut history = History::default();
    for _ in 0..60 {
        let first = random.usize(..samples.len());
        history.insert(samples[first..].iter().take(20).cloned());
        history.trim(100);
        for kept in unpack_all(history.packed()) {
            let original = samples.iter().find(|sample| sample.at == kept.at).unwrap();
            assert_eq!(counts(&kept), counts(original));
            assert_eq!(counts(&history.sample(kept.at).unwrap()), counts(original));
        }
    }
    assert!(history.heads().len() > 90);
}

#[test]
fn samples_put_among_others_split_their_interval() {
    let samples = run(&[("instructions", 6)]);
    let (mut in_order, mut mixed) = (History::default(), History::default());
    samples
        .iter()
        .for_each(|sample| in_order.insert([sample.clone()]));
    for numbers in [&[0, 3, 6][..], &[1, 2, 3, 4], &[5, 6]] {
        mixed.insert(numbers.iter().map(|&number| samples[number].clone()));
    }
    let values = |history| {
        points(history)
            .iter()
            .map(|point| (point.from, point.value))
            .collect_vec()
    };
    assert_eq!(
        (values(&mixed).len(), values(&mixed)),
        (6, values(&in_order))
    );
}

#[test]
fn no_interval_crosses_a_plan_and_a_column_that_was_not_counted_is_a_gap() {
    let mut history = History::default();
    history.insert(run(&[
        ("cycles,instructions", 1),
        ("cycles", 1),
        ("instructions", 1),
    ]));
    let found: Vec<_> = points(&history)
        .iter()
        .map(|point| (point.from / SECOND, point.value.is_some()))
        .collect();
    assert_eq!(found, [(4, true), (2, false), (0, true)]);
    history.step(-1);
    assert_eq!(history.current().unwrap().table.column(0).name, "cycles");
}

#[test]
fn a_joined_interval_has_all_the_work_that_its_parts_left_out() {
    let mut samples = run(&[("instructions", 100)]);
    for sample in samples.iter_mut().skip(1).step_by(5) {
        sample.tasks.left_out = Some(LeftOut {
            tasks: 3,
            cpus: 2.0,
        });
    }
    let cpu_seconds = |history: &History| -> f32 {
        let work = history.heads().tuple_windows().map(|(earlier, later)| {
            let cpus = later.tasks.left_out.map_or(0.0, |left_out| left_out.cpus);
            cpus * ((later.at - earlier.at) / SECOND) as f32
        });
        work.sum()
    };
    // Twenty of the seconds each leave out two CPUs.
    let mut history = History::default();
    history.insert(samples.clone());
    history.trim(30);
    assert!((cpu_seconds(&history) - 40.0).abs() < 1e-3);
    history.insert(samples);
    assert_eq!(cpu_seconds(&history), 40.0);
}

#[test]
fn profiles_count_towards_the_limit_on_memory() {
    const CODES: usize = 60_000;
    let mut builder = crate::profile::ProfileBuilder::default();
    for number in 0..CODES {
        builder.function(&number.to_string(), "");
    }
    let mut history = History::default();
    for mut sample in run(&[("instructions", 150)]) {
        // A copy has a pointer for each code, which makes 72 MB in all.
        sample.profile = Some(Arc::new(builder.totals().clone()));
        history.insert([sample]);
    }
    assert!(history.heads().len() * CODES * size_of::<usize>() < MAX_BYTES);
    assert_eq!(history.span(), 0..150 * SECOND);
}
