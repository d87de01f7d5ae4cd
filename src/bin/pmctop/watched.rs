//! A command that runs under the monitor. The screen has the terminal, so the command's output is
//! kept, and printed once the monitor has ended.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read, Write};
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use pmctop::Error;
use pmctop_core::derive::Level;
use pmctop_core::plan::Plan;
use pmctop_core::sampler::{Consumer, Sampler, SamplerHandle};
use pmctop_core::stream::{Capabilities, FileStream, SampleStream};
use pmctop_drivers::launch::Launch;
use pmctop_drivers::os;

use crate::launch::{CommandLine, CommandStream, Ended};
use crate::options::{CountOptions, Process};
use crate::session::Session;
use crate::sink::tell;

/// So many of the last bytes of its output are kept.
const MAX_OUTPUT: usize = 1 << 20;
/// How long it may take to end after the user has quit.
const PATIENCE: Duration = Duration::from_secs(5);
/// How long its output may go on after its end, as a child that it left behind may hold the pipe for good.
const OUTPUT_PATIENCE: Duration = Duration::from_millis(300);

/// A command that has not been started yet.
pub struct HeldCommand {
    line: CommandLine,
    held: os::Held,
    output: PipeReader,
}

/// A command that starts when its stream plays.
pub struct Watched {
    text: String,
    state: Mutex<State>,
    output: Arc<Mutex<Output>>,
    /// It is disconnected once all of the output has been read.
    output_end: Mutex<Receiver<()>>,
}

enum State {
    Counted,
    /// The counting has ended, and the command goes on.
    Uncounted(Box<CommandStream>),
    Ended(Result<Ended>),
}

#[derive(Default)]
struct Output {
    last_bytes: VecDeque<u8>,
    is_cut: bool,
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl HeldCommand {
    /// Call it early, while there is little memory to copy and no other thread.
    pub fn new(line: &CommandLine) -> Result<Self> {
        let (output, writer) = io::pipe().context("cannot keep the command's output")?;
        let held = os::hold(Launch {
            in_place_of_terminal: Some(&writer),
            ..line.launch()
        });
        Ok(Self {
            line: line.clone(),
            held: held.map_err(|error| line.not_started(error))?,
            output,
        })
    }

    /// Makes the options count the command, unless they name something else. If the source cannot
    /// count a command, this gives a sentence that says so.
    pub fn aim(&self, options: &mut CountOptions, session: &Session) -> Result<Option<String>> {
        let names_another = options.all
            || options.cpus.is_some()
            || !(options.processes.is_empty() && options.tids.is_empty())
            || !options.cgroups.is_empty()
            || matches!(options.by, Some(Level::Process | Level::Cgroup));
        if names_another {
            return Ok(None);
        }
        if let Some(why) = session.source().why_no_commands() {
            return Ok(Some(format!(
                "{why}, so this counts the whole machine, as -a does"
            )));
        }
        let is_of_cpus =
            |level: Level| level.is_of_cpus() && !matches!(level, Level::Type | Level::Machine);
        if options.by.is_some_and(is_of_cpus) {
            let why = "a command is counted wherever it runs; -a gives rows for the whole machine";
            return Err(Error::Usage(why.to_owned()).into());
        }
        // As a process, it can be counted anew for each view, and has threads and functions to drill into.
        let id = self.held.id();
        os::adopt_orphans();
        session.host.watched_command.get_or_init(|| id);
        options.processes = vec![Process::Id(id)];
        Ok(None)
    }

    pub fn count(self, sampler: Sampler) -> Result<(Arc<Watched>, Box<dyn SampleStream>)> {
        let output = Arc::<Mutex<Output>>::default();
        let (is_reading, output_end) = mpsc::channel();
        let watched = Arc::new(Watched {
            text: self.line.text(),
            state: Mutex::new(State::Counted),
            output: output.clone(),
            output_end: Mutex::new(output_end),
        });
        let read = move || {
            keep_output(self.output, &output);
            drop(is_reading);
        };
        std::thread::Builder::new()
            .name("output".to_owned())
            .spawn(read)?;
        let mut stream = CommandStream::new(self.line, self.held, sampler);
        stream.takes_requests = true;
        let stream = WatchedStream {
            first_plan: stream.first_plan().clone(),
            stream: Some(stream),
            watched: watched.clone(),
        };
        Ok((watched, Box::new(stream)))
    }
}

fn keep_output(mut pipe: PipeReader, output: &Mutex<Output>) {
    let mut buffer = vec![0; 64 << 10];
    loop {
        let length = match pipe.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => return,
            Ok(length) => length,
        };
        let mut output = locked(output);
        output.last_bytes.extend(&buffer[..length]);
        let excess = output.last_bytes.len().saturating_sub(MAX_OUTPUT);
        output.last_bytes.drain(..excess);
        output.is_cut |= excess > 0;
    }
}

impl Watched {
    /// How it ended, for the screen, once it has.
    pub fn ending(&self) -> Option<String> {
        let State::Ended(Ok(ended)) = &*locked(&self.state) else {
            return None;
        };
        let mut words = format!("the command has ended with status {}", ended.status);
        if !locked(&self.output).last_bytes.is_empty() {
            words += " (q prints its output)";
        }
        Some(words)
    }

    /// Whether it could not be started, or ended because pmctop was asked to.
    pub fn leaves_nothing_to_watch(&self) -> bool {
        match &*locked(&self.state) {
            State::Ended(Ok(_)) => pmctop_drivers::interruption::status().is_some(),
            State::Ended(Err(_)) => true,
            State::Counted | State::Uncounted(_) => false,
        }
    }

    /// Ends the command if it still runs, and prints its output. The status is the command's, if it ended by itself.
    pub fn finish(&self) -> Result<ExitCode> {
        let state = std::mem::replace(&mut *locked(&self.state), State::Counted);
        let status = match state {
            State::Counted => 0,
            State::Ended(ended) => ended?.status,
            State::Uncounted(mut stream) => {
                let is_running = stream.is_running();
                if is_running {
                    tell(format_args!("ending `{}`", self.text));
                    stream.end_by(Instant::now() + PATIENCE);
                }
                let ended = stream.wait()?;
                if is_running { 0 } else { ended.status }
            }
        };
        let _ = locked(&self.output_end).recv_timeout(OUTPUT_PATIENCE);
        let mut output = std::mem::take(&mut *locked(&self.output));
        if output.is_cut {
            tell("this is only the last MiB of the command's output");
        }
        // The terminal may be gone, and then nobody misses the output.
        let mut stdout = io::stdout();
        let _ = stdout.write_all(output.last_bytes.make_contiguous());
        let _ = stdout.flush();
        Ok(status.into())
    }
}

/// Plays a command's stream, and then leaves the command to its [`Watched`].
struct WatchedStream {
    first_plan: Arc<Plan>,
    /// Absent once it has played.
    stream: Option<CommandStream>,
    watched: Arc<Watched>,
}

impl SampleStream for WatchedStream {
    fn first_plan(&self) -> &Arc<Plan> {
        &self.first_plan
    }

    fn capabilities(&self) -> Capabilities {
        let stream = self.stream.as_ref();
        stream.map(CommandStream::capabilities).unwrap_or_default()
    }

    fn handle(&self) -> Option<SamplerHandle> {
        self.stream.as_ref()?.handle()
    }

    fn play(&mut self, consumer: &mut Consumer) -> pmctop::Result<()> {
        let Some(mut stream) = self.stream.take() else {
            return Ok(());
        };
        let outcome = stream.play(consumer);
        let state = if stream.is_running() {
            State::Uncounted(Box::new(stream))
        } else {
            State::Ended(stream.wait())
        };
        *locked(&self.watched.state) = state;
        outcome
    }

    fn into_seekable(self: Box<Self>) -> Result<Box<FileStream>, Box<dyn SampleStream>> {
        Err(self)
    }
}
