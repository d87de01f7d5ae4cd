//! What stands between a running plan's readings and its samples, and voids those that cannot be trusted.

use super::hotplug::Hotplug;
use super::stuck::StuckCounters;
use super::timing::{Moment, Timing};
use super::{Clock, Host};
use crate::plan::{MachineCatalog, Plan};
use crate::sample::{Missing, Sample};

pub(super) struct Checks {
    hotplug: Option<Hotplug>,
    stuck: Option<StuckCounters>,
    /// Absent for a task, whose counts and times come from the kernel, and so survive a stop or a suspend.
    timing: Option<Timing>,
    has_slept: bool,
}

impl Checks {
    pub fn new(
        plan: &Plan,
        host: &Host,
        definitions: &MachineCatalog,
        are_cores_dead: bool,
    ) -> Self {
        let mut instances = plan.groups.iter().flat_map(|group| &group.instances);
        let hotplug = if instances.any(|instance| instance.cpu.is_some()) {
            Hotplug::watch(definitions.machine, &host.sysfs)
        } else {
            None
        };
        Self {
            hotplug,
            stuck: StuckCounters::watch(plan, &host.sysfs, definitions, are_cores_dead),
            timing: (!plan.target.is_task()).then(Timing::default),
            has_slept: false,
        }
    }

    /// Whether the reading that began at `start` has taken so long that it should be taken again.
    pub(crate) fn was_held_up(&mut self, start: Moment, clock: &Clock) -> bool {
        let timing = self.timing.as_mut();
        timing.is_some_and(|timing| timing.was_held_up(start, clock.now()))
    }

    /// `is_amiss` says that a backend has seen the machine change.
    pub(crate) fn look_for_hotplug(&mut self, sample: &mut Sample, host: &Host, is_amiss: bool) {
        if let Some(hotplug) = &mut self.hotplug {
            hotplug.look(sample, &host.sysfs, is_amiss);
        }
    }

    /// Runs every check on a sample whose reading began at `start`.
    pub fn apply(&mut self, sample: &mut Sample, start: Moment, host: &Host, is_amiss: bool) {
        if let Some(timing) = &mut self.timing {
            self.has_slept |= timing.may_have_slept(start, host.clock.now());
        }
        if self.has_slept {
            for reading in &mut sample.readings {
                reading.missing = Some(Missing::Interrupted);
            }
        }
        self.look_for_hotplug(sample, host, is_amiss);
        if let Some(stuck) = &mut self.stuck {
            stuck.check(sample);
        }
    }

    /// Whether the machine has changed under the plan.
    pub fn is_stale(&self) -> bool {
        self.has_slept || self.hotplug.as_ref().is_some_and(Hotplug::has_happened)
    }
}
