//! Whether each prefetcher's control does anything. Only time decides, so no counter has to be right.

use anyhow::{Result, anyhow};
use pmctop_catalog::numbers::NumberList;
use pmctop_core::control::{Control, Controls, Setting, Value};
use pmctop_drivers::workloads::Order;
use serde_json::json;

use super::run::{WARM_UP, Work};
use super::workload::Workload;
use super::{Bench, show_progress};
use crate::consent::Consent;
use crate::session::Session;

pub const KEYS: &[&str] = &[
    "control",
    "cpu",
    "result",
    "speedup",
    "walk",
    "family",
    "processor",
    "version",
];

const WALKS: [(&str, Workload); 4] = [
    ("L2 in order", Workload::WalkL2),
    ("memory in order", Workload::Walk(Order::Ascending, 1)),
    ("every fifth line", Workload::Walk(Order::Ascending, 5)),
    ("pairs of lines", Workload::Walk(Order::Pairs, 1)),
];
const TRIALS: usize = 3;
const MIN_EFFECT: f64 = 1.1;

/// One record for each prefetcher of the bench's core.
pub fn try_each(
    bench: &Bench,
    session: &Session,
    consent: Consent,
    progress: &dyn Fn(f64) -> f64,
) -> Result<Vec<Vec<serde_json::Value>>> {
    let controls = Controls::new(session.host.clone());
    controls.check_any()?;
    let is_wanted = |control: &&Control| {
        let place = control
            .places
            .get(bench.cpu.core_type)
            .and_then(Option::as_ref);
        control.about.prefetcher
            && place.is_some()
            && (consent.undocumented || !control.is_undocumented())
    };
    let prefetchers: Vec<_> = controls.all.iter().filter(is_wanted).collect();
    anyhow::ensure!(
        !prefetchers.is_empty(),
        "CPU {} has no documented prefetcher control",
        bench.cpu.id
    );
    // One prefetcher would hide another that fetches the same lines, so the others are off.
    let only = |on: Option<usize>| {
        let setting = |(number, &control): (usize, &&Control)| Setting {
            control: control.clone(),
            value: if on == Some(number) {
                Value::On
            } else {
                Value::Off
            },
        };
        let cpus = NumberList::from_iter([bench.cpu.id.0]);
        controls.propose(
            prefetchers.iter().enumerate().map(setting).collect(),
            Some(cpus),
        )
    };
    let none = only(None)?;
    consent.ask(
        &none,
        "for a few seconds, in which each is also turned on by itself",
    )?;

    // Each prefetcher's best walk, by the least speedup of its trials.
    let mut best = vec![(0.0, ""); prefetchers.len()];
    for (done, (name, walk)) in WALKS.into_iter().enumerate() {
        show_progress(progress(done as f64 / WALKS.len() as f64), Some(name));
        let mut step = walk
            .prepare(&bench.caches, bench.line)
            .map_err(|why| anyhow!("cannot walk {name}: {why}"))?;
        let mut time = |proposal: &_| {
            controls.apply(proposal)?;
            Work::of(&mut step, WARM_UP, drop).map(|work| work.seconds_a_unit)
        };
        for (number, best) in best.iter_mut().enumerate() {
            let alone = only(Some(number))?;
            let mut speedup = f64::MAX;
            for _ in 0..TRIALS {
                speedup = speedup.min(time(&none)? / time(&alone)?);
            }
            if speedup > best.0 {
                *best = (speedup, name);
            }
        }
    }
    session.host.journal()?.release_controls()?;
    let record = |(control, (speedup, walk)): (&&Control, (f64, &str))| {
        vec![
            json!(control.name),
            json!(bench.cpu.id.0),
            json!(if speedup >= MIN_EFFECT {
                "has an effect"
            } else {
                "no effect seen"
            }),
            json!((100.0 * speedup).round() / 100.0),
            json!(walk),
            json!(session.catalog.hardware.full_name()),
            json!(session.host.machine.identity.brand),
            json!(env!("CARGO_PKG_VERSION")),
        ]
    };
    Ok(prefetchers.iter().zip(best).map(record).collect())
}
