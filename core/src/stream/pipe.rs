//! A recording that arrives through a pipe, or that is still being written, as a stream.
//!
//! A read from a pipe cannot be called off, so a thread of its own does the reading.

use std::io::Read;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use super::follow::Follower;
use super::{FileStream, SampleStream, telling_refusal_once};
use crate::derive::Level;
use crate::plan::Plan;
use crate::recording::{FileReader, Moment, Period, Player, Recording, Replay, no_such_rows};
use crate::sample::{Sample, Track};
use crate::sampler::{Command, Consumer, SamplerHandle, Update};
use crate::{Error, Result};

/// The user is told once no sample has come for this long, and for this many intervals.
const LONG_SILENCE: Duration = Duration::from_secs(5);
const SILENT_INTERVALS: u32 = 3;
/// Ctrl-C reaches the recorder too, which then sends a last sample. This is how long we wait for it.
const LAST_SAMPLE_WAIT: Duration = Duration::from_millis(500);

/// Plays the samples that `pmctop record -o -` writes, each as it arrives.
pub struct PipeStream {
    replay: Replay,
    period: Period<Moment>,
    plan: Arc<Plan>,
    arrivals: Receiver<Arrival>,
    handle: SamplerHandle,
}

enum Arrival {
    Sample(Sample),
    /// The pipe has closed, or we were told to stop.
    End(Result<()>),
}

impl PipeStream {
    /// Waits for the first sample. Messages call the pipe `name`.
    pub fn open(
        pipe: impl Read + Send + 'static,
        name: &str,
        mut replay: Replay,
        level: Option<Level>,
        period: Period,
    ) -> Result<Self> {
        let mut reader = FileReader::from_pipe(pipe, name)?;
        let Some(mut first) = reader.next_from_pipe()? else {
            return Err(Error::Recording(format!("{name} has no samples")));
        };
        let period = period.moments_in_pipe(&first)?;
        replay.choose_track(&first.plan, level);
        // Functions come only with a trigger.
        while replay.track == Track::Functions && first.on(replay.track).is_none() {
            first = reader.next_from_pipe()?.ok_or_else(no_such_rows)?;
        }
        let plan = replay.plan(&first.on(replay.track).ok_or_else(no_such_rows)?.plan)?;
        let mut first = Some(first);
        let next = move || match first.take() {
            Some(first) => Ok(Some(first)),
            None => reader.next_from_pipe(),
        };
        Self::start(next, replay, period, plan)
    }

    /// Plays what a file or a folder has, and then what is added, until its recorder finishes it.
    pub fn following(mut recording: Recording, replay: Replay, period: Period) -> Result<Self> {
        let plan = replay.first_plan(&mut recording)?;
        let period = recording.moments(period)?;
        let first = match period.from {
            Some(from) => recording.first_needed(from)?,
            None => 0,
        };
        let mut follower = Follower::starting_at(recording, first);
        Self::start(move || follower.next_sample(), replay, period, plan)
    }

    fn start(
        next: impl FnMut() -> Result<Option<Sample>> + Send + 'static,
        replay: Replay,
        period: Period<Moment>,
        plan: Arc<Plan>,
    ) -> Result<Self> {
        // A slow consumer holds the writer up, and does not fill our memory.
        let (sender, arrivals) = mpsc::sync_channel(1);
        let (handle, commands) = SamplerHandle::channel();
        let end_sender = sender.clone();
        spawn("pipe", move || read_samples(next, &sender))?;
        spawn("pipe commands", move || {
            end_when_told(&commands, &end_sender)
        })?;
        Ok(Self {
            replay,
            period,
            plan,
            arrivals,
            handle,
        })
    }

    /// Waits for what comes next, and says so if that takes far longer than an interval.
    fn next_arrival(&self, interval: Option<Duration>, consumer: &mut Consumer) -> Arrival {
        if let Some(interval) = interval {
            let patience = LONG_SILENCE.max(interval.saturating_mul(SILENT_INTERVALS));
            match self.arrivals.recv_timeout(patience) {
                Ok(arrival) => return arrival,
                Err(RecvTimeoutError::Disconnected) => {}
                Err(RecvTimeoutError::Timeout) => {
                    let note = format!(
                        "no sample has come for {} s; the recorder may have stopped, or the link to it",
                        patience.as_secs()
                    );
                    if consumer(Update::Note(note)).is_break() {
                        return Arrival::End(Ok(()));
                    }
                }
            }
        }
        self.arrivals.recv().unwrap_or(Arrival::End(Ok(())))
    }
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
    let spawned = thread::Builder::new().name(name.to_owned()).spawn(work);
    spawned.map(drop).map_err(Error::doing("start a thread"))
}

fn read_samples(mut next: impl FnMut() -> Result<Option<Sample>>, sender: &SyncSender<Arrival>) {
    loop {
        let arrival = match next() {
            Ok(Some(sample)) => Arrival::Sample(sample),
            Ok(None) => Arrival::End(Ok(())),
            Err(error) => Arrival::End(Err(error)),
        };
        let is_last = matches!(arrival, Arrival::End(_));
        if sender.send(arrival).is_err() || is_last {
            return;
        }
    }
}

fn end_when_told(commands: &Receiver<Command>, sender: &SyncSender<Arrival>) {
    for command in commands {
        match command {
            Command::Finish => thread::sleep(LAST_SAMPLE_WAIT),
            Command::Stop => {}
            // What is counted was chosen at the other end.
            _ => continue,
        }
        // The stream may have ended by itself.
        let _ = sender.send(Arrival::End(Ok(())));
        return;
    }
}

impl SampleStream for PipeStream {
    fn first_plan(&self) -> &Arc<Plan> {
        &self.plan
    }

    fn handle(&self) -> Option<SamplerHandle> {
        Some(self.handle.clone())
    }

    fn play(&mut self, consumer: &mut Consumer) -> Result<()> {
        let mut consumer = telling_refusal_once(consumer);
        let mut player = Player::new(&self.replay);
        let Period { mut from, to } = self.period;
        let mut latest: Option<Sample> = None;
        let mut interval = None;
        let outcome = loop {
            let sample = match self.next_arrival(interval, &mut consumer) {
                Arrival::Sample(sample) => sample,
                Arrival::End(outcome) => break outcome,
            };
            let mut flow = ControlFlow::Continue(());
            if let Some(earlier) = &latest {
                interval = Some(Duration::from_nanos(sample.at.saturating_sub(earlier.at)));
                if to.is_some_and(|to| to.is_reached_by(earlier, &sample)) {
                    break Ok(());
                }
                if from
                    .take_if(|from| from.is_passed_in(earlier, &sample))
                    .is_some()
                {
                    flow = player.take(earlier, &mut consumer);
                }
            }
            if from.is_none() && flow.is_continue() {
                flow = player.take(&sample, &mut consumer);
            }
            if flow.is_break() {
                return Ok(());
            }
            if to.is_some_and(|to| to.until(&sample) >= 0) {
                break Ok(());
            }
            latest = Some(sample);
        };
        // Nothing follows, whatever the consumer answers.
        let _ = player.end_stretch(&mut consumer);
        outcome
    }

    fn into_seekable(self: Box<Self>) -> Result<Box<FileStream>, Box<dyn SampleStream>> {
        Err(self)
    }
}
