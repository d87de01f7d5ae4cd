//! Gives a live source's samples their profile.

use pmctop_drivers::Obstacle;

use super::backend::{Backend, Context, ProfileOrder, Profiler};
use crate::Result;
use crate::plan::{Narrowing, ProfilePlan};
use crate::profile::ProfileBuilder;
use crate::sample::Sample;

#[derive(Default)]
pub(super) struct Profiling {
    profiler: Option<Box<dyn Profiler>>,
    builder: ProfileBuilder,
}

impl Profiling {
    /// Has the first backend that can do so start sampling, and puts its events in the plan.
    pub fn start(
        &mut self,
        backends: &mut [Box<dyn Backend>],
        context: &Context,
        mut order: ProfileOrder,
    ) -> Result<()> {
        let mut answers = backends
            .iter_mut()
            .filter_map(|backend| backend.start_profiler(context, &mut order));
        let Some(profiler) = answers.next().transpose()? else {
            let cause = format!(
                "the {} source cannot tell functions apart",
                order.plan.source
            );
            return Err(Obstacle::new(cause, "that takes perf_event on Linux").into());
        };
        let events = profiler.events();
        self.builder.restart(events.len());
        order.plan.profile = Some(ProfilePlan {
            detail: order.request.detail,
            events,
            is_narrowed: order.request.only_in != Narrowing::default(),
        });
        self.profiler = Some(profiler);
        Ok(())
    }

    pub fn read(&mut self, into: &mut Sample) {
        if let Some(profiler) = &mut self.profiler {
            // With nobody else holding it, the profile need not be copied.
            into.profile = None;
            profiler.read(&mut self.builder);
            into.profile = Some(self.builder.profile());
        }
    }

    pub fn pause_cores(&mut self, is_paused: bool) {
        if let Some(profiler) = &mut self.profiler {
            profiler.pause_cores(is_paused);
        }
    }

    pub fn stop(&mut self) {
        self.profiler = None;
    }
}
