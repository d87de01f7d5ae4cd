//! Marks the moment at which a formula becomes true, and samples functions for the next few seconds.

mod condition;

use std::sync::Arc;
use std::time::Duration;

pub use condition::Condition;
use condition::add_lacking;
use itertools::Itertools;
use pmctop_catalog::name::excerpt;
use pmctop_drivers::Obstacle;

use crate::catalog::Catalog;
use crate::derive::{Deriver, Grouping, Level};
use crate::plan::{Busiest, Detail, Plan, ProfileRequest, Request, Selection, Target};
use crate::sample::{Sample, Track, Trigger};
use crate::source::{Clock, Live, Source};
use crate::{Error, Result};

/// How long functions are sampled after a trigger.
const SAMPLING_TIME: Duration = Duration::from_secs(5);
/// The samples a second on each busy CPU. It is low, as the machine may be in trouble already.
const SAMPLING_RATE: u32 = 1000;
/// How long a sample may wait for the names of functions.
const NAMING_PATIENCE: Duration = Duration::from_secs(2);
/// The least time between two triggers of one formula, in nanoseconds like the next.
const MIN_GAP: u64 = 10_000_000_000;
/// In the long run, a formula fires once in this time.
const USUAL_GAP: u64 = 300_000_000_000;
/// How many triggers of one formula may come sooner than that.
const MAX_IN_A_ROW: u64 = 10;

/// A condition, and what decides whether it may fire.
struct Watch {
    condition: Condition,
    selection: Selection,
    /// It has been false since it last fired.
    is_armed: bool,
    rate: RateLimit,
}

#[derive(Default)]
struct RateLimit {
    last: Option<u64>,
    /// When it will have made up for its triggers so far.
    even_at: u64,
}

impl RateLimit {
    /// Whether a trigger may fire now. If so, it is counted.
    fn allows(&mut self, now: u64) -> bool {
        let even_at = self.even_at.max(now) + USUAL_GAP;
        let is_allowed = self.last.is_none_or(|last| now - last >= MIN_GAP)
            && even_at - now <= MAX_IN_A_ROW * USUAL_GAP;
        if is_allowed {
            self.last = Some(now);
            self.even_at = even_at;
        }
        is_allowed
    }
}

/// The sampling that follows a trigger.
struct Burst {
    source: Live,
    latest: Sample,
    ends_at: u64,
    has_ended: bool,
}

impl Burst {
    /// Reads it, unless its last sample has been taken already.
    fn read(&mut self, now: u64) -> Result<()> {
        if self.has_ended {
            return Ok(());
        }
        // A paused group's clock stands still, which would look like a CPU that has gone offline.
        self.source.pause_cores(false);
        self.source.sample(&mut self.latest)?;
        self.has_ended = now >= self.ends_at || self.source.is_stale();
        if self.has_ended {
            self.source.stop()?;
        }
        Ok(())
    }
}

/// A source whose samples say which conditions have fired, and have the functions sampled then beside them.
pub struct Triggered {
    inner: Box<dyn Source>,
    /// Each burst has a source of its own, so that no table of names grows for as long as we run.
    new_source: Box<dyn Fn() -> Live + Send>,
    clock: Clock,
    watches: Vec<Watch>,
    deriver: Deriver,
    earlier: Option<Sample>,
    triggers: Arc<[Trigger]>,
    burst: Option<Burst>,
}

impl Triggered {
    /// Also adds to the request whatever the conditions need and it would not count.
    pub fn new(
        inner: Box<dyn Source>,
        new_source: Box<dyn Fn() -> Live + Send>,
        clock: Clock,
        conditions: &[Condition],
        request: &mut Request,
    ) -> Result<Self> {
        if conditions.len() > Trigger::MAX_FORMULAS {
            let why = format!(
                "--when can be given at most {} times",
                Trigger::MAX_FORMULAS
            );
            return Err(Error::Usage(why));
        }
        let mut source = new_source();
        let plan = source.preview(request)?;
        let mut watches = Vec::new();
        for condition in conditions.iter().unique_by(|condition| &condition.formula) {
            let selection =
                condition
                    .selection(&mut source, request)
                    .map_err(|error| match error {
                        Error::Usage(why) => {
                            Error::Usage(format!("in `{}`: {why}", excerpt(&condition.formula)))
                        }
                        other => other,
                    })?;
            add_lacking(&mut request.selection, &selection, &plan);
            watches.push(Watch {
                condition: condition.clone(),
                selection,
                is_armed: true,
                rate: RateLimit::default(),
            });
        }
        Ok(Self {
            inner,
            new_source,
            clock,
            watches,
            deriver: Deriver::new(Grouping::By(Level::Machine)),
            earlier: None,
            triggers: Arc::default(),
            burst: None,
        })
    }

    /// The watches that fire in the interval that a sample ends, each with the values of its names.
    fn fired_in(&mut self, sample: &Sample) -> Vec<(usize, String)> {
        let mut fired = Vec::new();
        let earlier = self.earlier.as_ref();
        if let Some(frame) = earlier.and_then(|earlier| self.deriver.derive(earlier, sample)) {
            for (index, watch) in self.watches.iter_mut().enumerate() {
                match watch.condition.is_true_in(frame) {
                    Some(true) if watch.is_armed && watch.rate.allows(sample.at) => {
                        watch.is_armed = false;
                        fired.push((index, watch.condition.values_in(frame)));
                    }
                    Some(false) => watch.is_armed = true,
                    Some(true) | None => {}
                }
            }
        }
        match &mut self.earlier {
            Some(earlier) => earlier.copy_from(sample),
            None => self.earlier = Some(sample.clone()),
        }
        fired
    }

    fn fire(&mut self, watch: usize, mut detail: String, sample: &Sample) {
        if let Err(error) = self.sample_functions(watch, &sample.plan) {
            detail += &format!("; no functions were sampled: {error}");
        }
        let formula = &self.watches[watch].condition.formula;
        let trigger = Trigger {
            number: self.triggers.last().map_or(1, |last| last.number + 1),
            unix_nanos: sample.unix_nanos,
            formula: formula.clone(),
            detail,
        };
        let others = self
            .triggers
            .iter()
            .filter(|other| other.formula != *formula);
        self.triggers = others.cloned().chain([trigger]).collect();
    }

    /// A burst's events are on whole CPUs, where they would starve those of processes. So they take
    /// the same turns as the machine's.
    fn take_turn(&mut self) {
        let burst = self.burst.as_mut().filter(|burst| !burst.has_ended);
        let mut groups = burst.iter().flat_map(|burst| &burst.latest.plan.groups);
        self.inner
            .share_cores(groups.any(|group| group.core_type.is_some()));
        if let Some(burst) = burst {
            burst.source.pause_cores(self.inner.is_turn_of_tasks());
        }
    }

    /// Starts a burst, or makes the one that is under way last longer.
    fn sample_functions(&mut self, watch: usize, plan: &Plan) -> Result<()> {
        let ends_at = self.clock.now() + SAMPLING_TIME.as_nanos() as u64;
        if let Some(burst) = &mut self.burst {
            burst.ends_at = ends_at;
            return Ok(());
        }
        if plan.profile.is_some() {
            return Ok(());
        }
        let mut source = (self.new_source)();
        // Such a source would take the counters from our own plan.
        if source.why_no_tasks().is_some() {
            let cause = format!("the {} source cannot tell them apart", plan.source);
            return Err(Obstacle::without_fix(cause).into());
        }
        let burst_plan = source.start(&Request {
            selection: self.watches[watch].selection.clone(),
            target: target_of_burst(plan),
            profile: Some(ProfileRequest {
                rate: SAMPLING_RATE,
                patience: NAMING_PATIENCE,
                ..ProfileRequest::new(Detail::Functions)
            }),
        })?;
        source.settle();
        let burst = self.burst.insert(Burst {
            source,
            latest: Sample::new(burst_plan),
            ends_at,
            has_ended: false,
        });
        burst.read(0)
    }
}

/// All the work that a running plan counts or chooses from.
fn target_of_burst(plan: &Plan) -> Target {
    let cpus = plan.target.cpu_list().cloned();
    match &plan.target {
        // It has started, so there is no `exec` to wait for.
        &Target::Thread { id, .. } | &Target::CommandThreads { id, .. } => {
            Target::Processes(vec![id])
        }
        Target::Busiest(Busiest { processes, .. }) if !processes.is_empty() => {
            Target::Processes(processes.clone())
        }
        Target::Processes(_) | Target::Threads(_) => plan.target.clone(),
        target => match target.cgroup() {
            Some(name) => Target::Cgroup {
                name: name.to_owned(),
                cpus,
            },
            // The simulated registers are in use. The root cgroup has the same work, and needs none.
            None if plan.machine.simulated => Target::Cgroup {
                name: "/".to_owned(),
                cpus,
            },
            None => cpus.map_or(Target::Machine, Target::Cpus),
        },
    }
}

impl Source for Triggered {
    fn start(&mut self, request: &Request) -> Result<Arc<Plan>> {
        self.inner.start(request)
    }

    fn settle(&mut self) {
        self.inner.settle();
    }

    fn sample(&mut self, into: &mut Sample) -> Result<()> {
        into.end_track(Track::Functions);
        self.inner.sample(into)?;
        let fired = self.fired_in(into);
        if let Some(burst) = &mut self.burst {
            burst.read(self.clock.now())?;
        }
        // A sample has room for one burst, so a trigger just as one ends has only that one's functions.
        for (watch, values) in fired {
            self.fire(watch, values, into);
        }
        into.triggers = self.triggers.clone();
        if let Some(burst) = &self.burst {
            into.beside.push(burst.latest.clone());
        }
        self.burst.take_if(|burst| burst.has_ended);
        self.take_turn();
        Ok(())
    }

    fn is_stale(&self) -> bool {
        self.inner.is_stale()
    }

    fn upkeep_period(&self, interval: Duration) -> Option<Duration> {
        let mut periods = vec![self.inner.upkeep_period(interval)];
        if let Some(burst) = &self.burst {
            periods.push(burst.source.upkeep_period(interval));
            // A burst must not last for all of a long interval.
            periods.push((interval > SAMPLING_TIME).then_some(SAMPLING_TIME));
        }
        periods.into_iter().flatten().min()
    }

    fn upkeep(&mut self) {
        self.inner.upkeep();
        let now = self.clock.now();
        if let Some(burst) = &mut self.burst {
            burst.source.upkeep();
            if now >= burst.ends_at && burst.read(now).is_err() {
                self.burst = None;
            }
        }
        self.take_turn();
    }

    fn set_catalog(&mut self, catalog: Arc<Catalog>) {
        self.inner.set_catalog(catalog);
    }

    fn stop(&mut self) -> Result<()> {
        let burst = self
            .burst
            .take()
            .map_or(Ok(()), |mut burst| burst.source.stop());
        self.inner.stop().and(burst)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ten_triggers_may_come_ten_seconds_apart_and_then_one_in_five_minutes() {
        let mut limit = RateLimit::default();
        let allowed = (0..1000).filter(|second| limit.allows(second * 1_000_000_000));
        let expected = (0..100).step_by(10).chain([300, 600, 900]);
        assert!(allowed.eq(expected));
    }
}
