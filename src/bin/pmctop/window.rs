//! Reports only a part of a run: after a delay, up to a timeout, or while a script has counting enabled.
//!
//! The counters run throughout. A sample is taken at each switch, and each enabled stretch gets a plan of
//! its own. As no difference crosses a plan, no consumer sees what was counted in between.

mod control;

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use pmctop_core::plan::Plan;
use pmctop_core::sample::Sample;
use pmctop_core::sampler::{Command, Consumer, Sampler, SamplerHandle, Update};
use pmctop_core::stream::{FileStream, SampleStream};

pub use self::control::ControlAddress;

pub const NEVER_ENABLED: &str = "the run ended before counting was enabled, so nothing was counted";

/// When counting begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Delay {
    #[default]
    None,
    For(Duration),
    UntilEnabled,
}

#[derive(Clone, Default)]
pub struct Window {
    delay: Delay,
    /// It runs from the end of the delay.
    timeout: Option<Duration>,
    switches: Arc<Switches>,
}

/// The requests to enable or disable, on their way from other threads to the next sample.
#[derive(Default)]
struct Switches(Mutex<Waiting>);

#[derive(Default)]
struct Waiting {
    /// Whether to enable, and whom to tell once the sample has been taken.
    requests: VecDeque<(bool, mpsc::Sender<()>)>,
    sampler: Option<SamplerHandle>,
}

impl Switches {
    fn lock(&self) -> MutexGuard<'_, Waiting> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The receiver hears when the switch has been made.
    fn request(&self, enables: bool) -> mpsc::Receiver<()> {
        let (sender, receiver) = mpsc::channel();
        self.lock().requests.push_back((enables, sender));
        self.send(Command::EndInterval);
        receiver
    }

    fn send(&self, command: Command) {
        if let Some(sampler) = &self.lock().sampler {
            sampler.send(command);
        }
    }
}

/// Passes on the samples of the enabled stretches.
struct Gate {
    is_enabled: bool,
    /// The sampler's plan, and the last sample under this stretch's copy of it.
    stretch: Option<(Arc<Plan>, Sample)>,
}

impl Gate {
    fn pass(&mut self, sample: &Sample, consumer: &mut Consumer) -> ControlFlow<()> {
        (self.stretch).take_if(|(plan, _)| !Arc::ptr_eq(plan, &sample.plan));
        let (_, own) = self.stretch.get_or_insert_with(|| {
            let copy = Arc::new(Plan::clone(&sample.plan));
            (sample.plan.clone(), Sample::new(copy))
        });
        let plan = own.plan.clone();
        own.copy_from(sample);
        own.plan = plan;
        consumer(Update::Sample(own))
    }

    fn take(
        &mut self,
        sample: &Sample,
        switches: &Switches,
        consumer: &mut Consumer,
    ) -> ControlFlow<()> {
        let requests = std::mem::take(&mut switches.lock().requests);
        let was_enabled = self.is_enabled;
        self.is_enabled = requests.back().map_or(was_enabled, |request| request.0);
        let mut flow = ControlFlow::Continue(());
        if was_enabled || self.is_enabled {
            flow = self.pass(sample, consumer);
        }
        if !self.is_enabled {
            self.stretch = None;
        }
        for (_, done) in requests {
            // A timer does not wait for the answer.
            let _ = done.send(());
        }
        flow
    }
}

impl Window {
    /// Absent where the whole run is reported.
    pub fn new(
        delay: Delay,
        timeout: Option<Duration>,
        control: Option<&ControlAddress>,
    ) -> Result<Option<Self>> {
        if delay == Delay::None && timeout.is_none() && control.is_none() {
            return Ok(None);
        }
        let window = Self {
            delay,
            timeout,
            switches: Arc::default(),
        };
        if let Some(address) = control {
            address.listen(window.switches.clone())?;
        }
        Ok(Some(window))
    }

    /// The time from the start to the timeout.
    pub fn length(&self) -> Option<Duration> {
        match self.delay {
            Delay::For(delay) => Some(delay + self.timeout?),
            _ => self.timeout,
        }
    }

    /// Runs the sampler on its handle's commands. `look` sees every update first, and may keep one back by giving false.
    pub fn play(
        &self,
        sampler: &mut Sampler,
        mut look: impl FnMut(&Update) -> ControlFlow<(), bool>,
        consumer: &mut Consumer,
    ) -> pmctop::Result<()> {
        let mut gate = Gate {
            is_enabled: self.delay == Delay::None,
            stretch: None,
        };
        self.switches.lock().sampler = Some(sampler.handle());
        let (run_goes_on, end_of_run) = mpsc::channel();
        let mut end_of_run = Some(end_of_run);
        std::thread::scope(|scope| {
            let played = sampler.play(&mut |update| {
                if !look(&update)? {
                    return ControlFlow::Continue(());
                }
                let Update::Sample(sample) = update else {
                    return consumer(update);
                };
                if let Some(end_of_run) = end_of_run.take() {
                    scope.spawn(move || self.keep_time(&end_of_run));
                }
                gate.take(sample, &self.switches, consumer)
            });
            drop(run_goes_on);
            played
        })?;
        *self.switches.lock() = Waiting::default();
        Ok(())
    }

    fn keep_time(&self, end_of_run: &mpsc::Receiver<()>) {
        let passes = |time| end_of_run.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
        if let Delay::For(delay) = self.delay
            && passes(delay)
        {
            self.switches.request(true);
        }
        if self.timeout.is_some_and(passes) {
            self.switches.send(Command::Finish);
        }
    }

    /// For a run with no command.
    pub fn over(self, sampler: Sampler) -> impl SampleStream {
        Windowed {
            window: self,
            sampler,
        }
    }
}

struct Windowed {
    window: Window,
    sampler: Sampler,
}

impl SampleStream for Windowed {
    fn first_plan(&self) -> &Arc<Plan> {
        self.sampler.plan()
    }

    fn handle(&self) -> Option<SamplerHandle> {
        Some(self.sampler.handle())
    }

    fn play(&mut self, consumer: &mut Consumer) -> pmctop::Result<()> {
        let look = |_: &Update| ControlFlow::Continue(true);
        self.window.play(&mut self.sampler, look, consumer)
    }

    fn into_seekable(self: Box<Self>) -> Result<Box<FileStream>, Box<dyn SampleStream>> {
        Err(self)
    }
}
