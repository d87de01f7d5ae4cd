//! One interface for every origin of samples, and the one loop that consumes it.
//!
//! A [`Sampler`] counts live, a [`FileStream`] plays a recording, and a [`PipeStream`] plays one as it
//! arrives. [`consume`] runs any of them.

mod consume;
mod file;
mod follow;
mod named;
mod pipe;

use std::ops::ControlFlow;
use std::sync::Arc;

pub use consume::{Notice, consume};
pub use file::FileStream;
pub use named::NamedColumns;
pub use pipe::PipeStream;

use crate::Result;
use crate::plan::Plan;
use crate::sampler::{Consumer, Sampler, SamplerHandle, Update};

/// Samples in order of time. The first of each plan is only the start of that plan's first interval.
pub trait SampleStream: Send {
    /// The plan of the first sample. It is known before the stream plays.
    fn first_plan(&self) -> &Arc<Plan>;

    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    /// Reaches the stream from another thread while it waits for a sample. Every handle can stop or
    /// finish its stream; the other commands need [`Capabilities::can_change_request`].
    fn handle(&self) -> Option<SamplerHandle> {
        None
    }

    /// Gives each update to `consumer`, on this thread, until either ends. A stream plays only once.
    fn play(&mut self, consumer: &mut Consumer) -> Result<()>;

    /// Gives the recording behind a stream that [can seek](Capabilities::can_seek), and any other stream back.
    fn into_seekable(self: Box<Self>) -> Result<Box<FileStream>, Box<dyn SampleStream>>;
}

/// What a stream can do, other than play.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Capabilities {
    /// Its handle takes another request, interval or catalog.
    pub can_change_request: bool,
    /// All of its samples exist already, and any can be read.
    pub can_seek: bool,
}

impl SampleStream for Sampler {
    fn first_plan(&self) -> &Arc<Plan> {
        self.plan()
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            can_change_request: true,
            can_seek: false,
        }
    }

    fn handle(&self) -> Option<SamplerHandle> {
        Some(Sampler::handle(self))
    }

    fn play(&mut self, consumer: &mut Consumer) -> Result<()> {
        self.run_on_commands(consumer)
    }

    fn into_seekable(self: Box<Self>) -> Result<Box<FileStream>, Box<dyn SampleStream>> {
        Err(self)
    }
}

/// Wraps a replay's consumer, so that it hears only once of the plans that cannot serve the selection.
fn telling_refusal_once<'a>(
    consumer: &'a mut Consumer,
) -> impl FnMut(Update) -> ControlFlow<()> + 'a {
    let mut has_told = false;
    move |update| match update {
        Update::Refused(_) if has_told => ControlFlow::Continue(()),
        Update::Refused(error) => {
            has_told = true;
            let note = format!("part of the recording is left out: {error}");
            consumer(Update::Note(note))
        }
        other => consumer(other),
    }
}
