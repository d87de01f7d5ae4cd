//! The loop that every consumer of samples runs in.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::SampleStream;
use crate::Error;
use crate::plan::Plan;
use crate::sample::Sample;
use crate::sampler::Update;

/// What the user should hear of while a stream plays.
#[derive(Debug)]
pub enum Notice {
    /// One of [`Plan::notes`] that the plan before did not have.
    PlanNote(String),
    /// Something that has just happened.
    Note(String),
    /// A request failed, or the machine can no longer count the current one.
    Refused(Error),
    /// The processes that the user named are gone, so the next sample is the last.
    TasksEnded,
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PlanNote(note) | Self::Note(note) => f.write_str(note),
            Self::Refused(error) => error.fmt(f),
            Self::TasksEnded => f.write_str("nothing is left to count"),
        }
    }
}

/// Plays a stream until it ends, `count` intervals have passed, or `take` breaks or fails.
/// Gives the number of intervals that `take` got.
pub fn consume<E: From<Error>>(
    stream: &mut dyn SampleStream,
    count: Option<u64>,
    mut tell: impl FnMut(Notice),
    mut take: impl FnMut(&Sample) -> Result<ControlFlow<()>, E>,
) -> Result<u64, E> {
    let mut plan = stream.first_plan().clone();
    tell_new_notes(&plan, &[], &mut tell);
    let mut has_begun = false;
    let mut intervals = 0;
    let mut failure = None;
    stream.play(&mut |update| {
        let sample = match update {
            Update::Sample(sample) => sample,
            Update::Refused(error) => {
                tell(Notice::Refused(error));
                return ControlFlow::Continue(());
            }
            Update::Note(note) => {
                tell(Notice::Note(note));
                return ControlFlow::Continue(());
            }
        };
        if !Arc::ptr_eq(&plan, &sample.plan) {
            tell_new_notes(&sample.plan, &plan.notes, &mut tell);
            plan = sample.plan.clone();
        } else if has_begun && !sample.is_mid_interval {
            intervals += 1;
        }
        has_begun = true;
        if sample.tasks.have_ended {
            tell(Notice::TasksEnded);
        }
        match take(sample) {
            Ok(_) if Some(intervals) == count => ControlFlow::Break(()),
            Ok(flow) => flow,
            Err(error) => {
                failure = Some(error);
                ControlFlow::Break(())
            }
        }
    })?;
    failure.map_or(Ok(intervals), Err)
}

fn tell_new_notes(plan: &Plan, told: &[String], tell: &mut impl FnMut(Notice)) {
    for note in &plan.notes {
        if !told.contains(note) {
            tell(Notice::PlanNote(note.clone()));
        }
    }
}
