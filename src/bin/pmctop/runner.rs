//! Runs commands again and again while counting, for `bench`, `compare` and `stat -r`.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use pmctop_core::derive::{Deriver, Frame, Grouping, Totals};
use pmctop_core::plan::{Plan, Request, Target};
use pmctop_core::sample::{Missing, Reading, Sample};
use pmctop_core::source::{Live, Source, run_queue_totals};
use pmctop_core::stream::{self, NamedColumns, Notice};
use pmctop_drivers::os;

use crate::launch::{CommandLine, Counting, Ended, NotStarted};
use crate::progress;
use crate::run::Outcome;
use crate::session::Session;
use crate::sink::tell;
use crate::window::{NEVER_ENABLED, Window};

const NO_FRAME: &str = "what was to be counted ended before the command began";

pub fn why_no_frame(window: Option<&Window>) -> &'static str {
    window.map_or(NO_FRAME, |_| NEVER_ENABLED)
}

/// Commands that are ready to be started. Make this first, while there is little memory to copy.
pub struct Commands {
    lines: Vec<CommandLine>,
    launcher: os::Launcher,
}

impl Commands {
    /// There must be at least one, and they may differ only in their words.
    pub fn new(lines: Vec<CommandLine>) -> Result<Self> {
        let launches: Vec<_> = lines.iter().map(CommandLine::launch).collect();
        let launcher = os::Launcher::new(&launches).map_err(|error| lines[0].not_started(error))?;
        Ok(Self { lines, launcher })
    }

    fn hold(&mut self, index: usize, notes_wait: bool) -> Result<os::Held, NotStarted> {
        let held = self.launcher.hold(index, notes_wait);
        held.map_err(|error| self.lines[index].not_started(error))
    }
}

pub struct Runner<'a> {
    commands: Commands,
    session: &'a Session,
    request: Request,
    window: Option<Window>,
    /// Present if the commands themselves are counted. Anything else is planned anew for each run.
    kept: Option<KeptPlan>,
    /// Present once something has been planned.
    named: Option<NamedColumns>,
}

/// One plan that serves every run.
struct KeptPlan {
    source: Live,
    /// The start and the end of the last run.
    samples: [Sample; 2],
    deriver: Option<Deriver>,
}

impl KeptPlan {
    /// We sleep from the command's start to its end, so that none of our work can slow it.
    fn run(&mut self, command: &CommandLine, held: os::Held, resting: &[usize]) -> Result<Ended> {
        let [start, end] = &mut self.samples;
        // Their CPU time is needed to check the counts.
        os::adopt_orphans();
        self.source
            .move_to_command(&start.plan, held.id(), resting)?;
        for sample in [&mut *start, &mut *end] {
            sample.readings.fill(Reading::absent(Missing::NeverRan));
            sample.totals.fill(0);
            sample.tasks = Default::default();
        }
        self.source.sample(start)?;
        let mut running = held.release().map_err(|error| command.not_started(error))?;
        // The counts are checked against its accounts, which last only until it is reaped.
        while !running.ends_by(Instant::now() + Duration::from_secs(3600)) {}
        let sampled = self.source.sample(end);
        let ended = running.wait().map_err(|error| command.not_started(error))?;
        sampled?;
        // The counters stood still before `exec` and after the end, so rates take the time between those.
        end.at = start.at + (ended.usage.wall_time.as_nanos() as u64).max(1);
        end.number = start.number + 1;
        // The account of waits did not stand still, and has the wait to be let go as well.
        let earlier_wait = ended.usage.earlier_wait.as_nanos() as u64;
        for total in run_queue_totals(&start.plan) {
            start.totals[total] = start.totals[total].max(earlier_wait.min(end.totals[total]));
        }
        for sample in [start, end] {
            for reading in &mut sample.readings {
                reading.at = sample.at;
            }
        }
        Ok(ended)
    }
}

impl<'a> Runner<'a> {
    /// It tells the notes of the first plan.
    pub fn new(commands: Commands, session: &'a Session, request: Request) -> Result<Self> {
        Self::within(None, commands, session, request)
    }

    /// The same, but it counts only a window of each run, if there is one.
    pub fn within(
        window: Option<Window>,
        commands: Commands,
        session: &'a Session,
        mut request: Request,
    ) -> Result<Self> {
        session.fix_depth(&mut request, "every run counts the same nodes");
        let mut runner = Self {
            commands,
            session,
            request,
            window,
            kept: None,
            named: None,
        };
        if runner.request.target == Target::COMMAND && runner.window.is_none() {
            let mut source = session.source();
            let plan = source.start(&runner.request)?;
            plan.notes.iter().for_each(tell);
            runner.named = Some(NamedColumns::new(&runner.request.selection, &plan));
            runner.kept = Some(KeptPlan {
                source,
                samples: [plan.clone(), plan].map(Sample::new),
                deriver: None,
            });
        }
        Ok(runner)
    }

    /// The plan of every run, if there is one. Only then can groups be left out of a run.
    pub fn kept_plan(&self) -> Option<&Arc<Plan>> {
        self.kept.as_ref().map(|kept| &kept.samples[0].plan)
    }

    /// Runs a command to its end, counting nothing.
    pub fn run_uncounted(&mut self, index: usize) -> Result<Ended> {
        let held = self.commands.hold(index, false)?;
        self.commands.lines[index].run_held(held)
    }

    /// Runs a command to its end without the `resting` groups of the kept plan, and gives its samples to `take`.
    pub fn run(
        &mut self,
        index: usize,
        resting: &[usize],
        mut take: impl FnMut(&Sample),
    ) -> Result<Ended> {
        let counts_waits = |plan: &Arc<Plan>| run_queue_totals(plan).next().is_some();
        let notes_wait = self.kept_plan().is_some_and(counts_waits);
        let held = self.commands.hold(index, notes_wait)?;
        let command = &self.commands.lines[index];
        let is_first_plan = self.named.is_none();
        let mut take = |sample: &Sample| {
            let new = || NamedColumns::new(&self.request.selection, &sample.plan);
            self.named.get_or_insert_with(new).take(sample);
            take(sample);
        };
        if let Some(kept) = &mut self.kept {
            let ended = kept.run(command, held, resting)?;
            kept.samples.iter().for_each(take);
            return Ok(ended);
        }
        // Sources see wraps by themselves; these samples are for hotplug, theft and new tasks.
        let counting = Counting {
            request: self.request.clone(),
            interval: Duration::from_secs(1),
        };
        let stream = command.count(held, self.session, &counting)?;
        let mut stream = stream.within(self.window.as_ref());
        let tell_news = |notice| {
            if is_first_plan || !matches!(notice, Notice::PlanNote(_)) {
                progress::rub_out();
                tell(notice);
            }
        };
        let consumed = stream::consume(&mut stream, None, tell_news, |sample| {
            take(sample);
            anyhow::Ok(ControlFlow::Continue(()))
        });
        let ended = stream.wait()?;
        consumed.map(|_| ended)
    }

    /// Runs a command to its end, and gives one frame for its whole life.
    pub fn total(&mut self, index: usize, grouping: Grouping) -> Result<(Ended, Frame)> {
        if self.kept.is_none() {
            let mut totals = Totals::new(grouping);
            let ended = self.run(index, &[], |sample| totals.add(sample))?;
            return Ok((
                ended,
                totals
                    .finish()
                    .context(why_no_frame(self.window.as_ref()))?,
            ));
        }
        let ended = self.run(index, &[], |_| {})?;
        let frame = self.kept.as_mut().and_then(|kept| {
            let deriver = kept.deriver.get_or_insert_with(|| Deriver::new(grouping));
            deriver.derive(&kept.samples[0], &kept.samples[1]).cloned()
        });
        let mut frame = frame.context(NO_FRAME)?;
        frame.is_total = true;
        Ok((ended, frame))
    }

    /// Whether all that the user named has been counted. It tells of what has not.
    pub fn outcome(&self) -> Outcome {
        Outcome::of(self.named.iter().flat_map(NamedColumns::never_counted), 0)
    }
}
