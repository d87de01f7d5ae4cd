//! Takes samples on an absolute timer, and takes a new plan when asked or when the machine changes.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::catalog::Catalog;
use crate::plan::Request;
use crate::sample::{Missing, Sample};
use crate::source::Source;
use crate::{Error, Result};

/// The shortest interval.
pub const MIN_INTERVAL: Duration = Duration::from_millis(1);

#[derive(Debug)]
pub enum Command {
    /// Count something else. If that cannot be done, the old request goes on.
    Request(Request),
    /// Use these definitions from the next plan on.
    Catalog(Arc<Catalog>),
    Interval(Duration),
    /// Take a sample now, and then stop.
    Finish,
    Stop,
}

/// What the sampler tells its consumer.
#[derive(Debug)]
pub enum Update<'a> {
    /// The first sample of a plan is only the start of its first interval.
    Sample(&'a Sample),
    /// A [`Command::Request`] failed, or the machine can no longer count the current one.
    Refused(Error),
}

/// Sends commands to a running sampler, from any thread.
#[derive(Clone, Debug, Default)]
pub struct SamplerHandle(Arc<(Mutex<VecDeque<Command>>, Condvar)>);

impl SamplerHandle {
    pub fn send(&self, command: Command) {
        self.0
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push_back(command);
        self.0.1.notify_one();
    }

    /// The next command, or `None` at the deadline. The wait is one system call.
    fn wait_until(&mut self, deadline: Instant) -> Option<Command> {
        // With nobody to send one, a plain sleep will do, and it wakes more cheaply.
        if Arc::get_mut(&mut self.0)
            .is_some_and(|(queue, _)| queue.get_mut().is_ok_and(|queue| queue.is_empty()))
        {
            std::thread::sleep(deadline.saturating_duration_since(Instant::now()));
            return None;
        }
        let mut queue = self.0.0.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            if !queue.is_empty() || left.is_zero() {
                return queue.pop_front();
            }
            queue = self
                .0
                .1
                .wait_timeout(queue, left)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
    }
}

/// Ticks on a fixed grid, so that the time that sampling takes adds no drift.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Timer {
    due: Instant,
    period: Duration,
}

impl Timer {
    /// Moves on after a tick. Ticks missed in a stall are dropped, and so is one that would follow too soon.
    fn advance(&mut self, now: Instant) {
        self.due += self.period;
        if self.due <= now {
            let behind = (now + self.period / 2 - self.due).as_nanos();
            let into_period = Duration::from_nanos((behind % self.period.as_nanos()) as u64);
            self.due = now + self.period / 2 + (self.period - into_period);
        }
    }
}

pub struct Sampler {
    source: Box<dyn Source>,
    request: Request,
    sample: Sample,
    interval: Duration,
    /// Shorter first intervals for each request, so that a screen fills soon.
    first_intervals: Vec<Duration>,
    /// When a run that may end at any moment began.
    short_run: Option<Instant>,
    sampler_handle: SamplerHandle,
    /// The columns that the request could count at its start.
    served: usize,
    /// It now counts fewer, as when others hold every counter, so each interval tries again.
    is_lacking: bool,
}

fn served(sample: &Sample) -> usize {
    sample
        .plan
        .columns
        .iter()
        .filter(|column| column.is_shown())
        .count()
}

impl Sampler {
    /// Starts counting.
    pub fn start(
        mut source: Box<dyn Source>,
        request: Request,
        interval: Duration,
    ) -> Result<Self> {
        let sample = Sample::new(source.start(&request)?);
        let interval = interval.max(MIN_INTERVAL);
        let (served, sampler_handle) = (served(&sample), SamplerHandle::default());
        Ok(Self {
            source,
            request,
            sample,
            interval,
            first_intervals: Vec::new(),
            short_run: None,
            sampler_handle,
            served,
            is_lacking: false,
        })
    }

    /// Cuts each request's first interval to this. A further call cuts the next one.
    pub fn with_first_interval(mut self, first_interval: Duration) -> Self {
        self.first_intervals.push(first_interval);
        self
    }

    /// Groups take short turns at first, so that each has had some whenever a command ends.
    pub fn with_short_first_turns(self) -> Self {
        Self {
            short_run: Some(Instant::now()),
            ..self
        }
    }

    pub fn plan(&self) -> &Arc<crate::plan::Plan> {
        &self.sample.plan
    }

    pub fn handle(&self) -> SamplerHandle {
        self.sampler_handle.clone()
    }

    /// Samples on this thread until `consume` or a command ends it. Then releases the counters.
    pub fn run(mut self, consume: impl FnMut(Update) -> ControlFlow<()>) -> Result<()> {
        let mut sampler_handle = std::mem::take(&mut self.sampler_handle);
        self.run_with(|deadline| sampler_handle.wait_until(deadline), consume)
    }

    /// The same, with no [`SamplerHandle`]: `wait_until` gives a command, or `None` once its deadline has come.
    pub fn run_with(
        mut self,
        mut wait_until: impl FnMut(Instant) -> Option<Command>,
        mut consume: impl FnMut(Update) -> ControlFlow<()>,
    ) -> Result<()> {
        let outcome = self.sample_until_told(&mut wait_until, &mut consume);
        // A failure to restore matters more than whatever came before it.
        self.source.stop().and(outcome)
    }

    fn sample_until_told(
        &mut self,
        wait_until: &mut dyn FnMut(Instant) -> Option<Command>,
        consume: &mut dyn FnMut(Update) -> ControlFlow<()>,
    ) -> Result<()> {
        self.source.settle();
        let mut timer = Timer {
            due: Instant::now(),
            period: self.interval,
        };
        let mut cut = 0..self.first_intervals.len();
        let mut upkeep: Option<Timer> = None;
        loop {
            if let Some((upkeep, began)) = upkeep.as_mut().zip(self.short_run) {
                upkeep.due = upkeep
                    .due
                    .min(Instant::now() + (began.elapsed() / 16).max(2 * MIN_INTERVAL));
            }
            let command = wait_until(upkeep.map_or(timer.due, |upkeep| upkeep.due.min(timer.due)));
            let mut now = Instant::now();
            match command {
                Some(Command::Stop) => return Ok(()),
                Some(Command::Finish) => return self.take(consume).map(drop),
                Some(Command::Catalog(catalog)) => self.source.set_catalog(catalog),
                Some(Command::Interval(interval)) => {
                    self.interval = interval.max(MIN_INTERVAL);
                    timer = Timer {
                        due: timer.due.min(Instant::now() + self.interval),
                        period: self.interval,
                    };
                }
                Some(Command::Request(request)) => {
                    if let Err(error) = self.restart(Some(request)) {
                        self.replan()?;
                        if consume(Update::Refused(error)).is_break() {
                            return Ok(());
                        }
                    }
                    (timer.due, cut.start) = (Instant::now(), 0);
                }
                None if now < timer.due => {
                    self.source.upkeep();
                    upkeep
                        .iter_mut()
                        .for_each(|upkeep| upkeep.advance(Instant::now()));
                }
                None => {
                    if self.take(consume)?.is_break() {
                        return Ok(());
                    }
                    if self.is_lacking || self.source.is_stale() {
                        if self.renew(consume)?.is_break() {
                            return Ok(());
                        }
                        // Planning takes time, which would leave just a sliver of the interval.
                        now = Instant::now();
                        timer.due = now;
                    }
                    match cut.next().map(|nth| self.first_intervals[nth]) {
                        Some(first) => timer.due = now + first.min(self.interval),
                        None => timer.advance(now),
                    }
                    let period = self
                        .source
                        .upkeep_period(timer.due.saturating_duration_since(now));
                    upkeep = period.map(|period| Timer {
                        due: Instant::now() + period,
                        period,
                    });
                }
            }
        }
    }

    fn restart(&mut self, request: Option<Request>) -> Result<()> {
        self.sample = Sample::new(
            self.source
                .start(request.as_ref().unwrap_or(&self.request))?,
        );
        self.source.settle();
        if let Some(request) = request {
            (self.request, self.served) = (request, served(&self.sample));
        }
        self.is_lacking = served(&self.sample) < self.served;
        Ok(())
    }

    /// Plans the request anew. While the machine cannot count it, this gives the cause, and samples say so.
    fn replan(&mut self) -> Result<Option<Error>> {
        match self.restart(None) {
            Err(error @ (Error::Unavailable(_) | Error::Io { .. }))
                if !self.request.target.is_task() =>
            {
                for reading in &mut self.sample.readings {
                    reading.missing.get_or_insert(Missing::Interrupted);
                }
                self.is_lacking = true;
                Ok(Some(error))
            }
            outcome => outcome.map(|()| None),
        }
    }

    /// Takes the first sample of a new plan, or tells once why there is none.
    fn renew(
        &mut self,
        consume: &mut dyn FnMut(Update) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        match (self.is_lacking, self.replan()?) {
            (_, None) => self.take(consume),
            (false, Some(error)) => Ok(consume(Update::Refused(error))),
            (true, Some(_)) => Ok(ControlFlow::Continue(())),
        }
    }

    fn take(
        &mut self,
        consume: &mut dyn FnMut(Update) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        self.source.sample(&mut self.sample)?;
        let flow = consume(Update::Sample(&self.sample));
        Ok(if self.sample.tasks.have_ended {
            ControlFlow::Break(())
        } else {
            flow
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::demo::{Scene, Simulation};
    use crate::source::{Choice, Clock, Host, Live};

    #[test]
    fn only_the_first_intervals_of_each_request_are_cut() {
        let catalog = Catalog::for_family("zen2").unwrap();
        let host = Host::simulated(
            Simulation::new(&catalog, Some(2), Scene::Story, Clock::real()).unwrap(),
        );
        let source = Box::new(Live::new(Arc::new(host), Arc::new(catalog), Choice::Auto));
        let sampler =
            Sampler::start(source, Request::default(), Duration::from_secs(3600)).unwrap();
        let sampler = sampler
            .with_first_interval(MIN_INTERVAL)
            .with_first_interval(2 * MIN_INTERVAL);
        let (mut commands, mut samples) = (
            [Command::Request(Request::default()), Command::Stop].into_iter(),
            0,
        );
        let wait_until = |deadline: Instant| {
            let left = deadline.saturating_duration_since(Instant::now());
            if left > Duration::from_millis(100) {
                return commands.next();
            }
            std::thread::sleep(left);
            None
        };
        let count = |_: Update| {
            samples += 1;
            ControlFlow::Continue(())
        };
        sampler.run_with(wait_until, count).unwrap();
        assert_eq!(samples, 2 * 3);
    }

    #[test]
    fn the_timer_keeps_its_grid_and_makes_no_burst() {
        let (start, ms) = (Instant::now(), Duration::from_millis);
        let after_tick_at = |late| {
            let mut timer = Timer {
                due: start,
                period: ms(100),
            };
            timer.advance(start + ms(late));
            timer.due - start
        };
        assert_eq!(
            [3, 99, 530, 590].map(after_tick_at),
            [100, 100, 600, 700].map(ms)
        );
    }
}
