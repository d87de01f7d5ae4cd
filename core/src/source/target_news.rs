//! Tells the user what became of the counted processes or cgroup, once for each change.

use crate::sample::Sample;
use crate::tasks::{Loss, LossCause};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TargetNews {
    is_waiting: bool,
    has_told_of_loss: bool,
}

impl TargetNews {
    /// What is new in the run's next sample.
    pub(crate) fn of(&mut self, sample: &Sample) -> Option<String> {
        let tasks = &sample.tasks;
        if self.is_waiting != tasks.is_cgroup_removed {
            self.is_waiting = tasks.is_cgroup_removed;
            let name = sample.plan.target.cgroup()?;
            return Some(if self.is_waiting {
                format!("cgroup `{name}` was removed; waiting for it to return")
            } else {
                format!("cgroup `{name}` is back, and is counted again")
            });
        }
        let is_detached = |loss: &Loss| loss.cause == LossCause::Detached;
        if !self.has_told_of_loss && tasks.losses.0.iter().any(is_detached) {
            self.has_told_of_loss = true;
            return Some(DETACHED.to_owned());
        }
        None
    }
}

const DETACHED: &str = "some CPU time was not counted: the kernel stops counting a process that runs a \
    set-user-ID or unreadable program; as root, -a or -G counts those too";
