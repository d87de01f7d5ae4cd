//! Runs a user's command, by itself or while counting. Every `-- CMD` goes through here.
//!
//! While a command runs, signals go to it.

use std::cell::{OnceCell, RefCell};
use std::ffi::OsString;
use std::io;
use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::{Context, Result};
use pmctop_core::derive::{Frame, Grouping, Totals};
use pmctop_core::plan::{Request, Target};
use pmctop_core::sample::{Missing, Sample};
use pmctop_core::sampler::{Command, Sampler, Update};
pub use pmctop_drivers::launch::Ended;
use pmctop_drivers::launch::Launch;
use pmctop_drivers::{interruption, os};

use crate::session::Session;
use crate::shutdown;
use crate::sink::tell;

// A command to run.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Command")]
pub struct CommandLine {
    /// Under sudo, run CMD as root and not as yourself
    #[arg(long, requires = "words")]
    pub as_root: bool,
    /// The command, after --
    #[arg(last = true, value_name = "CMD")]
    pub words: Vec<OsString>,
    /// Give it no input, and throw its stdout away.
    #[arg(skip)]
    pub is_quiet: bool,
}

/// A command that never started.
#[derive(Debug, thiserror::Error)]
#[error("cannot run {program}: {error}")]
pub struct NotStarted {
    program: String,
    error: io::Error,
}

impl NotStarted {
    /// As a shell gives it.
    pub fn status(&self) -> u8 {
        interruption::status().unwrap_or(if self.error.kind() == io::ErrorKind::NotFound {
            127
        } else {
            126
        })
    }
}

/// What to count while a command runs.
#[derive(Clone, Debug)]
pub struct Counting {
    /// A target of [`Target::COMMAND`] stands for the command and its children.
    pub request: Request,
    pub interval: Duration,
}

/// The last sample as a lost one, if the counters saw only a small part of the command's CPU time.
///
/// The kernel takes them off a process that runs a set-user-ID program, and says nothing.
fn as_lost(sample: &Sample, cpu_time: Duration) -> Option<Sample> {
    // The time before `exec` is not counted, and a small system accounts in ticks.
    const SLACK: Duration = Duration::from_millis(30);
    let seen: u64 = sample.readings.iter().map(|reading| reading.enabled).sum();
    (cpu_time > 4 * Duration::from_nanos(seen) + SLACK).then(|| {
        tell("the kernel stopped counting at a set-user-ID program; count that with `sudo pmctop stat --as-root`, or with -a");
        let mut lost = sample.clone();
        lost.readings.iter_mut().for_each(|reading| reading.missing = Some(Missing::Interrupted));
        lost
    })
}

impl CommandLine {
    pub fn is_given(&self) -> bool {
        !self.words.is_empty()
    }

    /// The command as one line, for people.
    pub fn text(&self) -> String {
        self.words
            .iter()
            .map(|word| word.to_string_lossy())
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn not_started(&self, error: io::Error) -> NotStarted {
        let program = self
            .words
            .first()
            .map(|word| word.to_string_lossy().into_owned());
        NotStarted {
            program: program.unwrap_or_default(),
            error,
        }
    }

    /// Makes its process, which waits for [`sample`](Self::sample). The earlier, the less memory that copies.
    pub fn hold(&self) -> Result<os::Held, NotStarted> {
        let launch = Launch {
            words: &self.words,
            as_root: self.as_root,
            is_quiet: self.is_quiet,
        };
        os::hold(launch).map_err(|error| self.not_started(error))
    }

    /// Runs it to its end, counting nothing.
    pub fn run(&self) -> Result<Ended> {
        let running = self
            .hold()?
            .release()
            .map_err(|error| self.not_started(error))?;
        running.wait().context("cannot wait for the command")
    }

    /// Runs it to its end. `consume` gets a sample just before it starts, one each interval, and one
    /// as it ends. If `consume` breaks, the counting stops and the command goes on; if it breaks at
    /// the first sample, the command is never run.
    pub fn sample(
        &self,
        held: os::Held,
        session: &Session,
        counting: &Counting,
        mut consume: impl FnMut(&Sample) -> ControlFlow<()>,
    ) -> Result<Ended> {
        let mut request = counting.request.clone();
        let is_of_command = request.target == Target::COMMAND;
        if is_of_command {
            request.target = Target::Thread {
                id: held.id(),
                with_children: true,
                from_exec: true,
            };
        }
        let source = session.source();
        if source.changes_machine() {
            shutdown::fail_on_signals()?;
        }
        let sampler =
            Sampler::start(Box::new(source), request, counting.interval)?.with_short_first_turns();
        let (mut held, mut failure) = (Some(held), None);
        let (running, ended) = (RefCell::new(None::<os::Running>), OnceCell::new());
        // The first sample is due at once, so there is no wait without a command.
        let wait_until = |deadline| {
            let done = running
                .borrow_mut()
                .take_if(|running| running.ends_by(deadline))?;
            ended.get_or_init(|| done.wait());
            Some(Command::Finish)
        };
        let sampled = sampler.run_with(wait_until, |update| {
            let Update::Sample(sample) = update else {
                return ControlFlow::Continue(());
            };
            let cpu_time = ended.get().and_then(|ended| ended.as_ref().ok()?.cpu_time);
            let lost = cpu_time
                .filter(|_| is_of_command)
                .and_then(|cpu_time| as_lost(sample, cpu_time));
            consume(lost.as_ref().unwrap_or(sample))?;
            match held.take().map(os::Held::release) {
                Some(Ok(started)) => *running.borrow_mut() = Some(started),
                Some(Err(error)) => failure = Some(error),
                None => {}
            }
            if failure.is_some() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        if let Some(error) = failure {
            return Err(self.not_started(error).into());
        }
        let never_ran = Ended {
            status: 1,
            was_interrupted: true,
            cpu_time: None,
        };
        let ended = ended
            .into_inner()
            .or_else(|| running.into_inner().map(os::Running::wait));
        sampled?;
        ended
            .unwrap_or(Ok(never_ran))
            .context("cannot wait for the command")
    }

    /// Runs it to its end, and gives one frame for its whole life. The plan has the notes to tell.
    pub fn total(
        &self,
        session: &Session,
        request: &Request,
        grouping: Grouping,
    ) -> Result<(Ended, Frame)> {
        // Sources see wraps by themselves; these samples are for hotplug, theft and new tasks.
        let counting = Counting {
            request: request.clone(),
            interval: Duration::from_secs(1),
        };
        let mut totals = Totals::new(grouping);
        let ended = self.sample(self.hold()?, session, &counting, |sample| {
            totals.add(sample);
            ControlFlow::Continue(())
        })?;
        Ok((
            ended,
            totals
                .finish()
                .context("the counting ended before the command began")?,
        ))
    }
}
