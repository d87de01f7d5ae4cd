//! Runs a user's command, by itself or while counting. Every `-- CMD` goes through here.
//!
//! While a command runs, signals go to it.

use std::cell::RefCell;
use std::ffi::OsString;
use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::Result;
use pmctop_core::plan::{Plan, Request, Target};
use pmctop_core::sampler::{Command, Consumer, Sampler, SamplerHandle, Update};
use pmctop_core::source::Source;
use pmctop_core::stream::{Capabilities, FileStream, SampleStream};
pub use pmctop_drivers::launch::Ended;
use pmctop_drivers::launch::Launch;
use pmctop_drivers::{interruption, os};

use crate::session::Session;
use crate::shutdown;
use crate::window::Window;

/// How long a command has to end by itself after its timeout.
const TIME_TO_END: Duration = Duration::from_secs(5);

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
    /// Throw its stderr away.
    #[arg(skip)]
    pub hides_errors: bool,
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

    pub fn not_started(&self, error: io::Error) -> NotStarted {
        let program = self.words.first().cloned().unwrap_or_default();
        NotStarted {
            program: program.to_string_lossy().into_owned(),
            error,
        }
    }

    pub fn launch(&self) -> Launch<'_> {
        Launch {
            words: &self.words,
            as_root: self.as_root,
            is_quiet: self.is_quiet,
            hides_errors: self.hides_errors,
            in_place_of_terminal: None,
        }
    }

    /// Makes its process, which waits for [`count`](Self::count). Call it early, while there is little memory to copy.
    pub fn hold(&self) -> Result<os::Held, NotStarted> {
        os::hold(self.launch()).map_err(|error| self.not_started(error))
    }

    /// Runs it to its end, counting nothing.
    pub fn run(&self) -> Result<Ended> {
        self.run_held(self.hold()?)
    }

    /// The same, in a process that is held for it.
    pub fn run_held(&self, held: os::Held) -> Result<Ended> {
        let ended = held.release().and_then(os::Running::wait);
        Ok(ended.map_err(|error| self.not_started(error))?)
    }

    /// Opens the counters. The command starts when the stream plays.
    pub fn count(
        &self,
        held: os::Held,
        session: &Session,
        counting: &Counting,
    ) -> Result<CommandStream> {
        self.count_on(Box::new(session.source()), held, session, counting)
    }

    /// The same, on a source that adds to the session's own.
    pub fn count_on(
        &self,
        source: Box<dyn Source>,
        held: os::Held,
        session: &Session,
        counting: &Counting,
    ) -> Result<CommandStream> {
        let mut request = counting.request.clone();
        if request.target == Target::COMMAND {
            // Their CPU time is needed to check the counts.
            os::adopt_orphans();
            request.target = Target::command(held.id());
        }
        if let Target::Thread {
            id: id @ 0,
            from_exec: true,
            ..
        } = &mut request.target
        {
            *id = held.id();
        }
        if let Target::CommandThreads { id, .. } = &mut request.target {
            os::adopt_orphans();
            *id = held.id();
        }
        if session.source().changes_machine() {
            shutdown::fail_on_signals()?;
        }
        let sampler = Sampler::start(source, request, counting.interval)?;
        Ok(CommandStream::new(self.clone(), held, sampler))
    }
}

/// The samples of one run of a command: one from just before it starts, one each interval, and one as it ends.
///
/// The consumer gets the first only once the command has started. If the consumer breaks, the
/// counting stops and the command goes on.
pub struct CommandStream {
    command: CommandLine,
    sampler: Sampler,
    window: Option<Window>,
    /// Both the sampler's wait and its consumer need this.
    process: RefCell<Process>,
    /// Its sampler can be given other requests while the command runs.
    pub takes_requests: bool,
}

/// A command's process. Just one field is set at a time.
#[derive(Default)]
struct Process {
    held: Option<os::Held>,
    start_error: Option<io::Error>,
    running: Option<os::Running>,
    /// A thread waits for its end, and gives it back with whether it was ended for its timeout.
    awaited: Option<JoinHandle<(os::Running, bool)>>,
    /// It has ended, and is not reaped until the last sample has been checked against its CPU time.
    exited: Option<os::Running>,
    ended: Option<io::Result<Ended>>,
}

impl Process {
    /// Breaks if the command could not be started.
    fn start_if_held(&mut self) -> ControlFlow<()> {
        match self.held.take().map(os::Held::release) {
            Some(Ok(running)) => self.running = Some(running),
            Some(Err(error)) => {
                self.start_error = Some(error);
                return ControlFlow::Break(());
            }
            None => {}
        }
        ControlFlow::Continue(())
    }

    /// Asks for the last sample as soon as the command ends.
    fn wait_until(&mut self, deadline: Instant) -> Option<Command> {
        self.exited = Some(self.running.take_if(|running| running.ends_by(deadline))?);
        Some(Command::Finish)
    }

    /// For a sampler that waits on its handle, and so cannot wait for the command too.
    fn await_on_thread(&mut self, sampler: &SamplerHandle, timeout: Option<Duration>) {
        let Some(mut running) = self.running.take() else {
            return;
        };
        let sampler = sampler.clone();
        let deadline = timeout.map(|timeout| Instant::now() + timeout);
        self.awaited = Some(std::thread::spawn(move || {
            let later = || Instant::now() + Duration::from_secs(3600);
            let mut has_ended = running.ends_by(deadline.unwrap_or_else(later));
            while !has_ended && deadline.is_none() {
                has_ended = running.ends_by(later());
            }
            sampler.send(Command::Finish);
            if !has_ended {
                running.end_by(Instant::now() + TIME_TO_END);
            }
            (running, !has_ended)
        }));
    }

    fn reap_if_exited(&mut self) {
        if let Some(exited) = self.exited.take() {
            self.ended = Some(exited.wait());
        }
    }
}

impl CommandStream {
    pub fn new(command: CommandLine, held: os::Held, sampler: Sampler) -> Self {
        Self {
            command,
            sampler: sampler.with_short_first_turns(),
            window: None,
            process: RefCell::new(Process {
                held: Some(held),
                ..Process::default()
            }),
            takes_requests: false,
        }
    }

    /// Whether the command goes on, though the counting may have ended.
    pub fn is_running(&mut self) -> bool {
        let running = &mut self.process.get_mut().running;
        running
            .as_mut()
            .is_some_and(|running| !running.ends_by(Instant::now()))
    }

    /// Asks the command to end, and kills it if it has not by the deadline.
    pub fn end_by(&mut self, deadline: Instant) {
        if let Some(running) = &mut self.process.get_mut().running {
            running.end_by(deadline);
        }
    }

    /// Gives only the samples of a window, if there is one. Its timeout ends the command.
    pub fn within(mut self, window: Option<&Window>) -> Self {
        self.window = window.cloned();
        self
    }

    /// Whether the command had ended by the last sample.
    pub fn has_ended(&self) -> bool {
        self.process.borrow().ended.is_some()
    }

    /// Waits for the command, which may outlast the counting, and says how it ended.
    pub fn wait(self) -> Result<Ended> {
        let process = self.process.into_inner();
        if let Some(error) = process.start_error {
            return Err(self.command.not_started(error).into());
        }
        let never_ran = Ended {
            status: 1,
            was_interrupted: true,
            ..Ended::default()
        };
        if let Some(Ok((running, has_timed_out))) = process.awaited.map(JoinHandle::join) {
            let mut ended = running
                .wait()
                .map_err(|error| self.command.not_started(error))?;
            if has_timed_out && !ended.was_interrupted {
                ended.status = 0;
            }
            return Ok(ended);
        }
        let unreaped = process.running.or(process.exited);
        let ended = process.ended.or_else(|| unreaped.map(os::Running::wait));
        let ended = ended.unwrap_or(Ok(never_ran));
        Ok(ended.map_err(|error| self.command.not_started(error))?)
    }
}

impl SampleStream for CommandStream {
    fn first_plan(&self) -> &Arc<Plan> {
        self.sampler.plan()
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            can_change_request: self.takes_requests,
            can_seek: false,
        }
    }

    fn handle(&self) -> Option<SamplerHandle> {
        self.takes_requests.then(|| self.sampler.handle())
    }

    fn play(&mut self, consumer: &mut Consumer) -> pmctop::Result<()> {
        if let Some(window) = &self.window {
            let handle = self.sampler.handle();
            let process = self.process.get_mut();
            let look = |update: &Update| {
                if matches!(update, Update::Sample(_)) {
                    process.start_if_held()?;
                    process.await_on_thread(&handle, window.length());
                }
                let has_ended = process
                    .awaited
                    .as_ref()
                    .is_some_and(JoinHandle::is_finished);
                ControlFlow::Continue(!(has_ended && matches!(update, Update::Refused(_))))
            };
            return window.play(&mut self.sampler, look, consumer);
        }
        let wait_until = |deadline| self.process.borrow_mut().wait_until(deadline);
        let consume = |update: Update| {
            let mut process = self.process.borrow_mut();
            let Update::Sample(sample) = update else {
                // A command that has just ended cannot be counted under a new plan, which is no news.
                if matches!(update, Update::Refused(_))
                    && process.wait_until(Instant::now()).is_some()
                {
                    process.reap_if_exited();
                    return ControlFlow::Continue(());
                }
                return consumer(update);
            };
            process.start_if_held()?;
            process.reap_if_exited();
            consumer(Update::Sample(sample))
        };
        if self.takes_requests {
            self.sampler.run_with_handle_and(wait_until, consume)
        } else {
            self.sampler.run_with(wait_until, consume)
        }
    }

    fn into_seekable(self: Box<Self>) -> Result<Box<FileStream>, Box<dyn SampleStream>> {
        Err(self)
    }
}
