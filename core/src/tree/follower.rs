//! Chooses the nodes to count, so that they lead to the bottleneck.
//!
//! On the way down it takes short looks, and opens a node when two in a row agree on it. Once it has
//! arrived it looks only at whole intervals, and leaves its path when two of those agree on another.

use std::time::Duration;

use itertools::Itertools;

use super::Trees;
use crate::derive::{Deriver, Grouping, Layout, Level, RowId};
use crate::plan::{Plan, TreeSelection};
use crate::sample::Sample;

const SHORTEST_LOOK: Duration = Duration::from_millis(40);
/// Linux gives a group turns of up to 4 ms, and each should have several in a look.
const LOOK_FOR_EACH_GROUP: Duration = Duration::from_millis(16);
/// Values that have not settled after this many looks are left to whole intervals.
const MAX_LOOKS: u32 = 6;
/// Shorter intervals are joined to this length, so that a burst of other work changes nothing.
const SHORTEST_WATCH: Duration = Duration::from_millis(200);

/// What the sampler should do after a sample.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Stay,
    /// Take another sample after this long, unless the interval ends first.
    LookIn(Duration),
    /// Plan anew, to follow this path.
    Follow(Vec<String>),
}

/// Guides a sampler down the tree. It does nothing in any other view.
#[derive(Default)]
pub(crate) struct Follower {
    /// The row whose bottleneck is followed, in place of the total's.
    pub row: Option<RowId>,
    /// A plan that it asked for was refused, so it asks for no more.
    pub is_stuck: bool,
    watch: Option<Watch>,
}

/// What has been seen of one row under one plan.
struct Watch {
    trees: Trees,
    row: Option<RowId>,
    deriver: Deriver,
    /// The start of the stretch that is judged next.
    since: Sample,
    /// How many short looks are left. There are none once it has arrived.
    looks_left: u32,
    /// The row is new, so the old path has no claim to stay.
    is_new_row: bool,
    /// The path that the last stretch called for.
    last_path: Option<Vec<String>>,
}

/// The nodes on the way to a bottleneck.
struct Path {
    names: Vec<String>,
    /// One of them has children that the plan does not count, or needs the lead of a followed node.
    needs_plan: bool,
}

fn look_length(plan: &Plan) -> Duration {
    let core_types = plan.groups.iter().filter_map(|group| group.core_type);
    let groups = core_types.counts().into_values().max();
    SHORTEST_LOOK.max(LOOK_FOR_EACH_GROUP * groups.unwrap_or(0) as u32)
}

impl Follower {
    pub fn step(&mut self, sample: &Sample, selection: &TreeSelection) -> Step {
        if self.is_stuck || selection.depth.is_some() || !sample.plan.is_tree() {
            self.watch = None;
            return Step::Stay;
        }
        let row = self.row.clone();
        let is_new_row = self.watch.as_ref().is_some_and(|watch| watch.row != row);
        match &mut self.watch {
            Some(watch) if watch.since.shares_plan_with(sample) && !is_new_row => {
                watch.step(sample, &selection.followed)
            }
            _ => {
                // Every level is derived for a row, as its values may be those of its core.
                let grouping = match row {
                    Some(_) => Grouping::Everywhere,
                    None => Grouping::By(Level::Machine),
                };
                self.watch = Trees::of(&sample.plan).map(|trees| Watch {
                    trees,
                    row,
                    deriver: Deriver::new(grouping),
                    since: sample.clone(),
                    looks_left: MAX_LOOKS,
                    is_new_row,
                    last_path: None,
                });
                Step::LookIn(look_length(&sample.plan))
            }
        }
    }
}

impl Watch {
    fn step(&mut self, sample: &Sample, followed: &[String]) -> Step {
        let is_descending = self.looks_left > 0;
        let look = look_length(&sample.plan);
        let passed = Duration::from_nanos(sample.at.saturating_sub(self.since.at));
        // An interval may end in the middle of a look.
        if is_descending && passed < look.mul_f64(0.9) {
            return Step::LookIn(look - passed);
        }
        if !is_descending && passed < SHORTEST_WATCH.max(look) {
            return Step::Stay;
        }
        let path = self.path_to(sample);
        self.since.copy_from(sample);
        let has_settled = self.last_path.as_ref() == Some(&path.names);
        self.last_path = Some(path.names.clone());
        // Going further down gives nothing up, and so cannot flap.
        let goes_down = path.names.starts_with(followed);
        let should_follow = if is_descending {
            has_settled && (goes_down || self.is_new_row)
        } else {
            has_settled || goes_down
        };
        if should_follow && path.needs_plan {
            return Step::Follow(path.names);
        }
        if !is_descending {
            return Step::Stay;
        }
        self.looks_left -= 1;
        if has_settled || self.looks_left == 0 {
            self.looks_left = 0;
            self.last_path = None;
            return Step::Stay;
        }
        Step::LookIn(look)
    }

    /// The path that the stretch up to this sample calls for.
    fn path_to(&mut self, sample: &Sample) -> Path {
        let mut path = Path {
            names: Vec::new(),
            needs_plan: false,
        };
        let Some(frame) = self.deriver.derive(&self.since, sample) else {
            return path;
        };
        let row = self.row.as_ref().and_then(|id| frame.layout.find(id));
        let Some(tree) = self.trees.of_row(frame, row.unwrap_or(Layout::TOTAL)) else {
            return path;
        };
        for node in tree.bottleneck() {
            let own = &tree.nodes[node];
            let is_closed = !own.children.is_empty() && !own.is_open;
            path.needs_plan |= is_closed || tree.is_contested(node);
            path.names.push(tree.column(node).name.clone());
        }
        path
    }
}
