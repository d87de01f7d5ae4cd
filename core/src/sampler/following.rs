//! Takes the looks and the new plans that following a tree calls for.
//!
//! They all lie within the user's intervals, which so keep their length and their number.

use std::ops::ControlFlow;
use std::time::Instant;

use super::{Consumer, Sampler, Update};
use crate::derive::RowId;
use crate::plan::Request;
use crate::tree::Step;
use crate::{Error, Result};

impl Sampler {
    pub(super) fn is_time_to_look(&self) -> bool {
        let now = Instant::now();
        now < self.timer.due && self.look_due.is_some_and(|due| due <= now)
    }

    pub(super) fn follow_row(&mut self, row: Option<RowId>) {
        if self.follower.row != row && self.sample.plan.is_tree() {
            self.look_due = Some(Instant::now());
        }
        self.follower.row = row;
    }

    /// A request for more nodes of the same tree need not find its way down again.
    pub(super) fn keep_path_in(&mut self, request: &mut Request) {
        self.follower.is_stuck = false;
        if request.selection.view == self.request.selection.view {
            request.selection.tree.followed = self.request.selection.tree.followed.clone();
        }
    }

    pub(super) fn look(&mut self, consume: &mut Consumer) -> Result<ControlFlow<()>> {
        if self.take_sample_within(true, consume)?.is_break() {
            return Ok(ControlFlow::Break(()));
        }
        let flow = self.follow_tree(consume);
        self.set_upkeep(Instant::now());
        flow
    }

    /// Shows the follower the latest sample, and does as it says.
    pub(super) fn follow_tree(&mut self, consume: &mut Consumer) -> Result<ControlFlow<()>> {
        self.look_due = None;
        let tree = &self.request.selection.tree;
        match self.follower.step(&self.sample, tree) {
            Step::Stay => {}
            Step::LookIn(wait) => self.look_due = Some(Instant::now() + wait),
            Step::Follow(path) => return self.move_to(path, consume),
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Plans anew with these nodes open, and takes the first sample.
    fn move_to(&mut self, path: Vec<String>, consume: &mut Consumer) -> Result<ControlFlow<()>> {
        let is_mid_interval = self.sample.is_mid_interval;
        let mut request = self.request.clone();
        request.selection.tree.followed = path;
        // The target is the same, so what has been told of it need not be told again.
        let news = std::mem::take(&mut self.news);
        let moved = self.restart(Some(request));
        self.news = news;
        if let Err(error) = moved {
            // The nodes that it has now can still be counted, but it must not try again and again.
            self.follower.is_stuck = true;
            match self.replan() {
                Ok(_) => {}
                Err(Error::Unavailable(_)) => return Ok(self.end_with(error, consume)),
                Err(other) => return Err(other),
            }
            let note = format!("cannot go further down the tree: {error}");
            if consume(Update::Note(note)).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        if self
            .take_sample_within(is_mid_interval, consume)?
            .is_break()
        {
            return Ok(ControlFlow::Break(()));
        }
        self.follow_tree(consume)
    }

    /// Ends a run whose tasks have gone between two plans. The last look then ends the last interval.
    fn end_with(&mut self, error: Error, consume: &mut Consumer) -> ControlFlow<()> {
        if self.sample.is_mid_interval {
            self.sample.set_mid_interval(false);
            consume(Update::Sample(&self.sample))?;
        }
        consume(Update::Refused(error))?;
        ControlFlow::Break(())
    }
}
