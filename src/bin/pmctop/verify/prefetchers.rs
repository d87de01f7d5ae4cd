//! Whether each prefetcher's control does anything. Only time decides, so no counter has to be right.

use anyhow::{Result, anyhow};
use pmctop_catalog::numbers::NumberList;
use pmctop_core::control::{Control, Controls, Proposal, Setting, Value};
use pmctop_core::machine::CpuId;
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

/// The walk that a prefetcher helps most, judged by the least speedup among each walk's trials.
#[derive(Clone, Default)]
struct BestWalk {
    name: &'static str,
    speedup: f64,
}

/// Proposes that all of a CPU's prefetchers be off, except the one with the index `on`.
///
/// One prefetcher would hide another that fetches the same lines, so each is tried alone.
fn propose_only(
    controls: &Controls,
    prefetchers: &[&Control],
    on: Option<usize>,
    cpu: CpuId,
) -> Result<Proposal> {
    let mut settings = Vec::new();
    for (index, &control) in prefetchers.iter().enumerate() {
        settings.push(Setting {
            control: control.clone(),
            value: if on == Some(index) {
                Value::On
            } else {
                Value::Off
            },
        });
    }
    Ok(controls.propose(settings, Some(NumberList::from_iter([cpu.0])))?)
}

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
        control.about.prefetcher
            && control.place_on(bench.cpu.core_type).is_some()
            && (consent.undocumented || !control.is_undocumented())
    };
    let prefetchers: Vec<_> = controls.all.iter().filter(is_wanted).collect();
    anyhow::ensure!(
        !prefetchers.is_empty(),
        "CPU {} has no documented prefetcher control",
        bench.cpu.id
    );
    let none = propose_only(&controls, &prefetchers, None, bench.cpu.id)?;
    consent.ask(
        &none,
        "for a few seconds, in which each is also turned on by itself",
    )?;

    let mut best = vec![BestWalk::default(); prefetchers.len()];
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
            let alone = propose_only(&controls, &prefetchers, Some(number), bench.cpu.id)?;
            let mut speedup = f64::MAX;
            for _ in 0..TRIALS {
                speedup = speedup.min(time(&none)? / time(&alone)?);
            }
            if speedup > best.speedup {
                *best = BestWalk { name, speedup };
            }
        }
    }
    session.host.journal()?.release_controls()?;
    let mut records = Vec::new();
    for (control, walk) in prefetchers.iter().zip(best) {
        let result = if walk.speedup >= MIN_EFFECT {
            "has an effect"
        } else {
            "no effect seen"
        };
        records.push(vec![
            json!(control.name),
            json!(bench.cpu.id.0),
            json!(result),
            json!((100.0 * walk.speedup).round() / 100.0),
            json!(walk.name),
            json!(session.catalog.hardware.full_name()),
            json!(session.host.machine.identity.brand),
            json!(env!("CARGO_PKG_VERSION")),
        ]);
    }
    Ok(records)
}
