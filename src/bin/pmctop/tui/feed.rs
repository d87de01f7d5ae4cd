//! The thread that plays a stream of samples. It wakes the screen once a frame, however fast they come.

use std::ops::ControlFlow;
use std::sync::mpsc::SyncSender;
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};
use pmctop_core::history::place_as_repeat;
use pmctop_core::sample::Sample;
use pmctop_core::sampler::{Command, SamplerHandle};
use pmctop_core::stream::{self, Notice, SampleStream};

use super::state::timeline::FRAME_NANOS;

pub enum FeedEvent {
    /// With the nanoseconds since the stream's last sample, if that was of the same plan.
    Sample(Box<Sample>, Option<u64>),
    Notice(Notice),
    /// No sample will follow. [`Feed::stop`] says whether that is for an error.
    Ended,
}

pub struct Feed {
    handle: Option<SamplerHandle>,
    thread: JoinHandle<pmctop::Result<()>>,
}

impl Feed {
    /// Plays until the stream ends or is stopped, or for `count` intervals.
    pub fn start<E: From<FeedEvent> + Send + 'static>(
        mut stream: Box<dyn SampleStream>,
        count: Option<u64>,
        events: SyncSender<E>,
    ) -> Result<Self> {
        let handle = stream.handle();
        let play = move || {
            let mut thinner = Thinner {
                events: &events,
                // Counters need their turns on time, but a recording can wait for the screen.
                may_wait: !stream.capabilities().can_change_request,
                newest: Sample::new(stream.first_plan().clone()),
                is_newest_unsent: false,
                gap: None,
                sent_at: None,
            };
            // A send fails only once the monitor has ended, and then nobody needs the event.
            let outcome = stream::consume(
                &mut *stream,
                count,
                |notice| drop(events.send(FeedEvent::Notice(notice).into())),
                |sample| {
                    thinner.take(sample);
                    Ok(ControlFlow::Continue(()))
                },
            );
            thinner.flush();
            let _ = events.send(FeedEvent::Ended.into());
            outcome.map(drop)
        };
        let thread = std::thread::Builder::new()
            .name("sampler".to_owned())
            .spawn(play)?;
        Ok(Self { handle, thread })
    }

    /// Releases the counters, and gives the stream's error if it had one.
    /// Unless the feed has ended, drop the receiver first: the thread may be waiting to send.
    pub fn stop(self) -> Result<()> {
        if let Some(handle) = self.handle {
            handle.send(Command::Stop);
        }
        let outcome = self
            .thread
            .join()
            .map_err(|_| anyhow!("the sampler failed"))?;
        Ok(outcome?)
    }
}

/// Passes on a sample a frame. Totals are running, so no count is lost as long as the first and
/// the last sample of each plan get through.
struct Thinner<'a, E> {
    events: &'a SyncSender<E>,
    may_wait: bool,
    newest: Sample,
    is_newest_unsent: bool,
    /// The time from the sample before the newest.
    gap: Option<u64>,
    sent_at: Option<u64>,
}

fn has_same_plans(one: &Sample, other: &Sample) -> bool {
    let mut beside = one.beside.iter().zip(&other.beside);
    one.shares_plan_with(other)
        && one.beside.len() == other.beside.len()
        && beside.all(|(one, other)| one.shares_plan_with(other))
}

impl<E: From<FeedEvent>> Thinner<'_, E> {
    fn take(&mut self, sample: &Sample) {
        let is_repeat = self.sent_at.is_some() && sample.at == self.newest.at;
        let starts_plan =
            self.sent_at.is_none() || is_repeat || !has_same_plans(sample, &self.newest);
        if starts_plan {
            self.flush();
            self.gap = None;
        } else {
            self.gap = Some(sample.at.saturating_sub(self.newest.at));
        }
        self.newest.copy_from(sample);
        if is_repeat {
            place_as_repeat(&mut self.newest);
        }
        self.is_newest_unsent = true;
        let is_due = self
            .sent_at
            .is_none_or(|at| sample.at.saturating_sub(at) >= FRAME_NANOS);
        if starts_plan || (is_due && self.may_wait) {
            self.flush();
        } else if is_due && self.events.try_send(self.newest_event()).is_ok() {
            self.note_sent();
        }
    }

    /// Sends the newest sample if it was held back, and waits for room to do so.
    fn flush(&mut self) {
        if self.is_newest_unsent {
            let _ = self.events.send(self.newest_event());
            self.note_sent();
        }
    }

    fn newest_event(&self) -> E {
        FeedEvent::Sample(Box::new(self.newest.clone()), self.gap).into()
    }

    fn note_sent(&mut self) {
        self.is_newest_unsent = false;
        self.sent_at = Some(self.newest.at);
    }
}
