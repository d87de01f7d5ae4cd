//! One run of a workload between two samples, and the answers that follow from the work it did.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use pmctop_core::plan::Plan;
use pmctop_core::sample::Sample;
use pmctop_core::source::Source;
use pmctop_drivers::workloads;

use super::checks::{Answer, Claim, Reach};
use super::workload::Step;

pub const WARM_UP: Duration = Duration::from_millis(20);
const LENGTH: Duration = Duration::from_millis(120);
/// However little of the CPU a run gets, its work must dwarf that of taking two samples.
const MIN_STEPS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Expected {
    pub ideal: f64,
    pub least: f64,
    pub most: f64,
}

impl Expected {
    /// The bounds are given as multiples of `ideal`.
    fn around(ideal: f64, least: f64, most: f64) -> Self {
        Self {
            ideal,
            least: ideal * least,
            most: ideal * most,
        }
    }
}

/// What a workload did, by its own account.
pub struct Work {
    units: u64,
    /// The median step's time, which leaves out whatever else the CPU did.
    pub seconds_a_unit: f64,
    seconds: f64,
    ticks: u64,
}

impl Work {
    /// Repeats a step for a fixed time, so that a slow machine takes no longer. `between` runs after each.
    pub fn of(step: &mut Step, length: Duration, mut between: impl FnMut(Instant)) -> Result<Self> {
        let mut times = Vec::with_capacity(4096);
        let mut units = 0;
        let start = Instant::now();
        let first_tick = workloads::ticks();
        let mut now = start;
        while now - start < length || length > WARM_UP && times.len() < MIN_STEPS {
            let done = step().context("cannot run a workload")?;
            let began = std::mem::replace(&mut now, Instant::now());
            times.push((now - began).as_secs_f64() / done as f64);
            units += done;
            between(now);
        }
        let ticks = workloads::ticks()
            .zip(first_tick)
            .map_or(0, |(last, first)| last.wrapping_sub(first));
        let seconds = start.elapsed().as_secs_f64();
        let middle = times.len() / 2;
        Ok(Self {
            units,
            seconds_a_unit: *times.select_nth_unstable_by(middle, f64::total_cmp).1,
            seconds,
            ticks,
        })
    }
}

pub struct Run {
    pub before: Sample,
    pub after: Sample,
    work: Work,
    /// The work's time plus that of taking both samples. The counters' own time lies between the two.
    outer_seconds: f64,
}

impl Run {
    pub fn counted(source: &mut dyn Source, plan: &Arc<Plan>, step: &mut Step) -> Result<Self> {
        let mut before = Sample::new(plan.clone());
        let mut after = Sample::new(plan.clone());
        Work::of(step, WARM_UP, drop)?;
        let period = source.upkeep_period(LENGTH);
        let start = Instant::now();
        let mut kept_at = start;
        source.sample(&mut before)?;
        let work = Work::of(step, LENGTH, |now| {
            if period.is_some_and(|period| now - kept_at >= period) {
                source.upkeep();
                kept_at = now;
            }
        })?;
        source.sample(&mut after)?;
        Ok(Self {
            before,
            after,
            work,
            outer_seconds: start.elapsed().as_secs_f64(),
        })
    }

    pub fn was_interrupted(&self) -> bool {
        self.work.seconds_a_unit * (self.work.units as f64) < 0.95 * self.work.seconds
    }

    pub fn expected(&self, claim: &Claim, reach: Reach) -> Expected {
        let Work {
            units,
            seconds_a_unit,
            seconds,
            ticks,
        } = self.work;
        let Claim { least, most, .. } = *claim;
        // The counters' window may be this much longer than the work's.
        let doubt = self.outer_seconds / seconds;
        match claim.answer {
            Answer::Value(ideal) => Expected { ideal, least, most },
            // A whole CPU also counts whatever else wakes there.
            Answer::Count(each) if reach != Reach::Thread => {
                Expected::around(each * units as f64, least, most + 0.03)
            }
            Answer::Count(each) => Expected::around(each * units as f64, least, most),
            Answer::Rate(each) => {
                Expected::around(each * units as f64 / seconds, least / doubt, most)
            }
            Answer::Speed(each) => Expected::around(each / seconds_a_unit, least, most),
            Answer::Ticks => Expected::around(ticks as f64, least, most * doubt),
        }
    }
}
