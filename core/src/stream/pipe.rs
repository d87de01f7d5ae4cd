//! A recording that arrives through a pipe, as a stream.
//!
//! A read from a pipe cannot be called off, so a thread of its own does the reading.

use std::io::Read;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::Duration;

use super::{FileStream, SampleStream, telling_refusal_once};
use crate::derive::Level;
use crate::plan::Plan;
use crate::recording::{Player, Recording, Replay, no_such_rows};
use crate::sample::Sample;
use crate::sampler::{Command, Consumer, SamplerHandle};
use crate::{Error, Result};

/// Ctrl-C reaches the recorder too, which then sends a last sample. This is how long we wait for it.
const LAST_SAMPLE_WAIT: Duration = Duration::from_millis(500);

/// Plays the samples that `pmctop record -o -` writes, each as it arrives.
pub struct PipeStream {
    replay: Replay,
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
    ) -> Result<Self> {
        let mut recording = Recording::from_pipe(pipe, name)?;
        let Some(first) = recording.next_from_pipe()? else {
            return Err(Error::Recording(format!("{name} has no samples")));
        };
        replay.choose_track(&first.plan, level);
        let plan = replay.plan(&first.on(replay.track).ok_or_else(no_such_rows)?.plan)?;
        // A slow consumer holds the writer up, and does not fill our memory.
        let (sender, arrivals) = mpsc::sync_channel(1);
        let (handle, commands) = SamplerHandle::channel();
        let end_sender = sender.clone();
        spawn("pipe", move || read_samples(recording, first, &sender))?;
        spawn("pipe commands", move || {
            end_when_told(&commands, &end_sender)
        })?;
        Ok(Self {
            replay,
            plan,
            arrivals,
            handle,
        })
    }
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
    let spawned = thread::Builder::new().name(name.to_owned()).spawn(work);
    spawned.map(drop).map_err(Error::doing("start a thread"))
}

fn read_samples(mut recording: Recording, first: Sample, sender: &SyncSender<Arrival>) {
    let mut arrival = Arrival::Sample(first);
    loop {
        let is_last = matches!(arrival, Arrival::End(_));
        if sender.send(arrival).is_err() || is_last {
            return;
        }
        arrival = match recording.next_from_pipe() {
            Ok(Some(sample)) => Arrival::Sample(sample),
            Ok(None) => Arrival::End(Ok(())),
            Err(error) => Arrival::End(Err(error)),
        };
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
        for arrival in &self.arrivals {
            match arrival {
                Arrival::Sample(sample) => {
                    if player.take(&sample, &mut consumer).is_break() {
                        break;
                    }
                }
                Arrival::End(outcome) => {
                    // Nothing follows, whatever the consumer answers.
                    let _ = player.end_stretch(&mut consumer);
                    return outcome;
                }
            }
        }
        Ok(())
    }

    fn into_seekable(self: Box<Self>) -> Result<Box<FileStream>, Box<dyn SampleStream>> {
        Err(self)
    }
}
