//! A recording in a file, as a stream.

use std::sync::Arc;

use super::{Capabilities, SampleStream, telling_refusal_once};
use crate::Result;
use crate::plan::Plan;
use crate::recording::{Recording, Replay};
use crate::sampler::Consumer;

/// A recording, and how it is to be shown.
pub struct FileStream {
    pub recording: Recording,
    pub replay: Replay,
    /// The first plan that can serve the selection, as it is shown.
    pub plan: Arc<Plan>,
}

impl FileStream {
    /// Fails if no part of the recording can serve the replay's selection.
    pub fn new(mut recording: Recording, replay: Replay) -> Result<Self> {
        let plan = replay.first_plan(&mut recording)?;
        Ok(Self {
            recording,
            replay,
            plan,
        })
    }
}

impl SampleStream for FileStream {
    fn first_plan(&self) -> &Arc<Plan> {
        &self.plan
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            can_change_request: false,
            can_seek: true,
        }
    }

    fn play(&mut self, consumer: &mut Consumer) -> Result<()> {
        let name = self.recording.name();
        let doubts = self.recording.ending().doubts().into_iter();
        self.replay.notes = doubts.map(|doubt| format!("{name}: {doubt}")).collect();
        self.replay
            .run(&mut self.recording, telling_refusal_once(consumer))
    }

    fn into_seekable(self: Box<Self>) -> Result<Box<FileStream>, Box<dyn SampleStream>> {
        Ok(self)
    }
}
