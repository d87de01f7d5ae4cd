//! The sampler's thread, which wakes the screen once a frame however fast it samples.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Result, anyhow};
use pmctop_core::sample::Sample;
use pmctop_core::sampler::{Command, Sampler, SamplerHandle, Update};
use tokio::sync::mpsc;

/// The least time between frames, in nanoseconds. Totals are running, so a skipped sample loses no count.
pub const FRAME_NANOS: u64 = 40_000_000;
/// A new view has values at once, and steadier ones soon after.
const FIRST_INTERVALS: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(250)];

pub enum StreamEvent {
    Sample(Sample),
    Refused(pmctop::Error),
}

pub struct Feed {
    stream_event: mpsc::Receiver<StreamEvent>,
    sampler_handle: SamplerHandle,
    thread: JoinHandle<pmctop::Result<()>>,
}

impl Feed {
    /// Samples until stopped, or for `count` intervals.
    pub fn start(sampler: Sampler, count: Option<u64>) -> Result<Self> {
        let cut = FIRST_INTERVALS.into_iter().filter(|_| count.is_none());
        let sampler = cut.fold(sampler, Sampler::with_first_interval);
        let ((sender, stream_event), sampler_handle) = (mpsc::channel(8), sampler.handle());
        let (mut plan, mut sent_at, mut left) = (None, None, count.unwrap_or(u64::MAX));
        let consume = move |update: Update| {
            match update {
                Update::Refused(error) => drop(sender.blocking_send(StreamEvent::Refused(error))),
                Update::Note(note) => {
                    drop(sender.blocking_send(StreamEvent::Refused(pmctop::Error::Usage(note))))
                }
                Update::Sample(sample) => {
                    if plan
                        .as_ref()
                        .is_some_and(|plan| Arc::ptr_eq(plan, &sample.plan))
                    {
                        left -= 1;
                    } else {
                        (plan, sent_at) = (Some(sample.plan.clone()), None);
                    }
                    let is_due =
                        sent_at.is_none_or(|at| sample.at.saturating_sub(at) >= FRAME_NANOS);
                    if (is_due || left == 0)
                        && let Ok(slot) = sender.try_reserve()
                    {
                        slot.send(StreamEvent::Sample(sample.clone()));
                        sent_at = Some(sample.at);
                    }
                }
            }
            if left == 0 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let thread = std::thread::Builder::new()
            .name("sampler".to_owned())
            .spawn(|| sampler.run(consume))?;
        Ok(Self {
            stream_event,
            sampler_handle,
            thread,
        })
    }

    /// `None` once the sampler has ended.
    pub async fn next(&mut self) -> Option<StreamEvent> {
        self.stream_event.recv().await
    }

    /// Releases the counters, and gives the sampler's error if it had one.
    pub fn stop(self) -> Result<()> {
        drop(self.stream_event);
        self.sampler_handle.send(Command::Stop);
        Ok(self
            .thread
            .join()
            .map_err(|_| anyhow!("the sampler failed"))??)
    }
}
