//! Takes samples on an absolute timer, and takes a new plan when asked or when the machine changes.

mod following;
mod timer;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use self::timer::Timer;
use crate::catalog::Catalog;
use crate::derive::RowId;
use crate::plan::{Plan, Request};
use crate::sample::{Missing, Sample};
use crate::source::{Source, TargetNews};
use crate::tree::Follower;
use crate::{Error, Result};

/// The shortest interval.
pub const MIN_INTERVAL: Duration = Duration::from_millis(1);

/// What a running stream of samples can be told to do.
#[derive(Debug)]
#[allow(
    clippy::large_enum_variant,
    reason = "one is sent for a key press, and none is kept"
)]
pub enum Command {
    /// Count something else. If that cannot be done, the old request goes on.
    Request(Request),
    /// Use these definitions from the next plan on.
    Catalog(Arc<Catalog>),
    Interval(Duration),
    /// In a tree, follow this row's bottleneck, or with none the total's.
    FollowRow(Option<RowId>),
    /// Take a sample now, and begin the next interval with it.
    EndInterval,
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
    /// Something that the user should know, as a sentence.
    Note(String),
}

/// Takes a stream's updates, and breaks to end the stream.
pub type Consumer<'a> = dyn FnMut(Update) -> ControlFlow<()> + 'a;

/// Sends commands to a running stream, from any thread.
#[derive(Clone, Debug)]
pub struct SamplerHandle(Sender<Command>);

impl SamplerHandle {
    pub(crate) fn channel() -> (Self, Receiver<Command>) {
        let (sender, receiver) = mpsc::channel();
        (Self(sender), receiver)
    }

    /// Does nothing if the stream has already ended.
    pub fn send(&self, command: Command) {
        let _ = self.0.send(command);
    }
}

/// Counts a request on a source, and gives a sample each interval.
pub struct Sampler {
    source: Box<dyn Source>,
    request: Request,
    /// The run ends with the tasks of this one. Those of a later request may end, and the run goes on.
    first_request: Request,
    sample: Sample,
    /// When the next sample is due. Its period is the interval.
    timer: Timer,
    /// When the source next needs its upkeep, if it needs any between two samples.
    upkeep: Option<Timer>,
    /// Shorter first intervals for each request, so that a screen fills soon.
    first_intervals: Vec<Duration>,
    /// How many intervals of the current request have begun.
    intervals_begun: usize,
    /// Set for a run that may end at any moment, to the time when it began.
    short_run_began: Option<Instant>,
    handle: SamplerHandle,
    commands: Receiver<Command>,
    /// How many columns the request could count at its start.
    columns_at_start: usize,
    /// It now counts fewer, as when others hold every counter, so each interval tries again.
    lacks_columns: bool,
    news: TargetNews,
    follower: Follower,
    /// When the follower wants a sample, if that is before the interval ends.
    look_due: Option<Instant>,
}

fn shown_columns(plan: &Plan) -> usize {
    plan.columns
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
        let plan = source.start(&request)?;
        let (handle, commands) = SamplerHandle::channel();
        Ok(Self {
            source,
            first_request: request.clone(),
            request,
            columns_at_start: shown_columns(&plan),
            sample: Sample::new(plan),
            timer: Timer::starting_now(interval.max(MIN_INTERVAL)),
            upkeep: None,
            first_intervals: Vec::new(),
            intervals_begun: 0,
            short_run_began: None,
            handle,
            commands,
            lacks_columns: false,
            news: TargetNews::default(),
            follower: Follower::default(),
            look_due: None,
        })
    }

    /// Cuts each request's first interval to this. A further call cuts the next one.
    pub fn with_first_interval(mut self, first_interval: Duration) -> Self {
        self.first_intervals.push(first_interval);
        self
    }

    /// Groups take short turns at first, so that each has had some whenever a command ends.
    pub fn with_short_first_turns(mut self) -> Self {
        self.short_run_began = Some(Instant::now());
        self
    }

    pub fn plan(&self) -> &Arc<Plan> {
        &self.sample.plan
    }

    pub fn handle(&self) -> SamplerHandle {
        self.handle.clone()
    }

    /// Samples on this thread until `consume` or a command ends it. Then releases the counters.
    pub fn run(mut self, mut consume: impl FnMut(Update) -> ControlFlow<()>) -> Result<()> {
        self.run_on_commands(&mut consume)
    }

    pub(crate) fn run_on_commands(&mut self, consume: &mut Consumer) -> Result<()> {
        let mut wait_until = |commands: &Receiver<Command>, deadline: Instant| {
            let time_left = deadline.saturating_duration_since(Instant::now());
            commands.recv_timeout(time_left).ok()
        };
        self.run_and_stop(&mut wait_until, consume)
    }

    /// The same as [`run`](Self::run), for a caller that waits for something else than the handle.
    /// `wait_until` gives a command, or `None` once its deadline has come.
    pub fn run_with(
        &mut self,
        mut wait_until: impl FnMut(Instant) -> Option<Command>,
        mut consume: impl FnMut(Update) -> ControlFlow<()>,
    ) -> Result<()> {
        self.run_and_stop(&mut |_, deadline| wait_until(deadline), &mut consume)
    }

    /// The same, but the handle is heard too. No wait is for both, so it is looked at between short ones.
    pub fn run_with_handle_and(
        &mut self,
        mut wait_until: impl FnMut(Instant) -> Option<Command>,
        mut consume: impl FnMut(Update) -> ControlFlow<()>,
    ) -> Result<()> {
        const LONGEST_WAIT: Duration = Duration::from_millis(50);
        let mut wait_for_both = |commands: &Receiver<Command>, deadline: Instant| loop {
            let soon = deadline.min(Instant::now() + LONGEST_WAIT);
            let command = commands.try_recv().ok().or_else(|| wait_until(soon));
            if command.is_some() || soon == deadline {
                return command;
            }
        };
        self.run_and_stop(&mut wait_for_both, &mut consume)
    }

    fn run_and_stop(
        &mut self,
        wait_until: &mut dyn FnMut(&Receiver<Command>, Instant) -> Option<Command>,
        consume: &mut Consumer,
    ) -> Result<()> {
        self.source.settle();
        self.timer.due = Instant::now();
        // The first sample comes before any command, so that even a run that is finished at once has an interval.
        let mut step = self.end_interval(consume);
        while let Ok(ControlFlow::Continue(())) = step {
            let mut deadline = self.next_deadline();
            deadline = deadline.min(self.look_due.unwrap_or(deadline));
            step = match wait_until(&self.commands, deadline) {
                Some(command) => self.obey(command, consume),
                None if self.is_time_to_look() => self.look(consume),
                None if Instant::now() < self.timer.due => {
                    self.do_upkeep();
                    continue;
                }
                None => self.end_interval(consume),
            };
        }
        // A failure to restore matters more than whatever came before it.
        self.source.stop().and(step.map(drop))
    }

    /// When the next sample or the next upkeep is due.
    fn next_deadline(&mut self) -> Instant {
        let Some(upkeep) = &mut self.upkeep else {
            return self.timer.due;
        };
        if let Some(began) = self.short_run_began {
            let short_turn = (began.elapsed() / 16).max(2 * MIN_INTERVAL);
            upkeep.due = upkeep.due.min(Instant::now() + short_turn);
        }
        upkeep.due.min(self.timer.due)
    }

    fn do_upkeep(&mut self) {
        self.source.upkeep();
        if let Some(upkeep) = &mut self.upkeep {
            upkeep.advance(Instant::now());
        }
    }

    fn obey(&mut self, command: Command, consume: &mut Consumer) -> Result<ControlFlow<()>> {
        match command {
            Command::Stop => return Ok(ControlFlow::Break(())),
            Command::Finish => return self.take_sample(consume).map(|_| ControlFlow::Break(())),
            Command::EndInterval => {
                self.timer.due = Instant::now();
                return self.end_interval(consume);
            }
            Command::Catalog(catalog) => self.source.set_catalog(catalog),
            Command::Interval(interval) => {
                self.timer.period = interval.max(MIN_INTERVAL);
                self.timer.due = self.timer.due.min(Instant::now() + self.timer.period);
            }
            Command::FollowRow(row) => self.follow_row(row),
            Command::Request(mut request) => {
                self.keep_path_in(&mut request);
                let mut flow = ControlFlow::Continue(());
                if let Err(error) = self.restart(Some(request)) {
                    let can_go_on = self.go_on_after_refusal()?;
                    flow = consume(Update::Refused(error));
                    if !can_go_on {
                        return Ok(ControlFlow::Break(()));
                    }
                }
                self.timer.due = Instant::now();
                self.intervals_begun = 0;
                return Ok(flow);
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Takes the sample that is due, plans anew if the machine has changed, and sets the timers.
    fn end_interval(&mut self, consume: &mut Consumer) -> Result<ControlFlow<()>> {
        let mut now = Instant::now();
        if self.take_sample(consume)?.is_break() {
            return Ok(ControlFlow::Break(()));
        }
        if self.lacks_columns || self.source.is_stale() {
            if self.renew(consume)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
            // Planning takes time, which would leave just a sliver of the interval.
            now = Instant::now();
            self.timer.due = now;
        }
        if self.follow_tree(consume)?.is_break() {
            return Ok(ControlFlow::Break(()));
        }
        match self.first_intervals.get(self.intervals_begun) {
            Some(&first) => self.timer.due = now + first.min(self.timer.period),
            None => self.timer.advance(now),
        }
        self.intervals_begun = self.intervals_begun.saturating_add(1);
        self.set_upkeep(now);
        Ok(ControlFlow::Continue(()))
    }

    /// Groups that take turns must each have had some by the next sample.
    fn set_upkeep(&mut self, now: Instant) {
        let next_sample = self.timer.due.min(self.look_due.unwrap_or(self.timer.due));
        let wait = next_sample.saturating_duration_since(now);
        self.upkeep = self.source.upkeep_period(wait).map(Timer::starting_now);
    }

    /// Starts counting a new request, or else the current one again.
    fn restart(&mut self, new_request: Option<Request>) -> Result<()> {
        let plan = self
            .source
            .start(new_request.as_ref().unwrap_or(&self.request))?;
        self.source.settle();
        if let Some(request) = new_request {
            self.request = request;
            self.news = TargetNews::default();
            self.columns_at_start = shown_columns(&plan);
        }
        self.lacks_columns = shown_columns(&plan) < self.columns_at_start;
        self.sample = Sample::new(plan);
        Ok(())
    }

    /// Plans the request anew. While the machine cannot count it, this gives the cause, and samples say so.
    fn replan(&mut self) -> Result<Option<Error>> {
        match self.restart(None) {
            Err(error @ (Error::Unavailable(_) | Error::Io { .. }))
                if self.request.target.can_wait() =>
            {
                for reading in &mut self.sample.readings {
                    reading.missing.get_or_insert(Missing::Interrupted);
                }
                self.lacks_columns = true;
                Ok(Some(error))
            }
            outcome => outcome.map(|()| None),
        }
    }

    /// Counts the current request again, or the first one if its tasks are gone. False if those are gone too.
    fn go_on_after_refusal(&mut self) -> Result<bool> {
        let mut outcome = self.replan().map(drop);
        if matches!(outcome, Err(Error::Unavailable(_))) {
            outcome = self.restart(Some(self.first_request.clone()));
        }
        match outcome {
            Err(Error::Unavailable(_)) => Ok(false),
            other => other.map(|()| true),
        }
    }

    /// Takes the first sample of a new plan, or tells once why there is none.
    fn renew(&mut self, consume: &mut Consumer) -> Result<ControlFlow<()>> {
        let has_told = self.lacks_columns;
        match self.replan()? {
            None => self.take_sample(consume),
            Some(_) if has_told => Ok(ControlFlow::Continue(())),
            Some(error) => Ok(consume(Update::Refused(error))),
        }
    }

    fn take_sample(&mut self, consume: &mut Consumer) -> Result<ControlFlow<()>> {
        self.take_sample_within(false, consume)
    }

    fn take_sample_within(
        &mut self,
        is_mid_interval: bool,
        consume: &mut Consumer,
    ) -> Result<ControlFlow<()>> {
        self.source.sample(&mut self.sample)?;
        self.sample
            .set_mid_interval(is_mid_interval && !self.sample.tasks.have_ended);
        if let Some(note) = self.news.of(&self.sample)
            && consume(Update::Note(note)).is_break()
        {
            return Ok(ControlFlow::Break(()));
        }
        let flow = consume(Update::Sample(&self.sample));
        if self.sample.tasks.have_ended && self.request.target == self.first_request.target {
            return Ok(ControlFlow::Break(()));
        }
        Ok(flow)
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
        let mut sampler = sampler
            .with_first_interval(MIN_INTERVAL)
            .with_first_interval(2 * MIN_INTERVAL);
        let mut commands = [Command::Request(Request::default()), Command::Stop].into_iter();
        let mut samples = 0;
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
}
