//! Which of a CPU's views can be counted on this host.

use std::collections::HashSet;

use super::Live;
use crate::plan::{Event, MachineCatalog, OfferedView, Plan, Target};

impl Live {
    /// Gives each view that cannot be counted for a target its obstacle, and moves it behind the others.
    ///
    /// Beside a `running` plan, its units are taken to count every event, and so are cores that count one.
    /// That spares a monitor hundreds of trials, which could also take the plan's own counters for a rival's.
    pub fn try_views(
        &mut self,
        definitions: &MachineCatalog,
        target: &Target,
        running: Option<&Plan>,
        views: &mut [OfferedView],
    ) {
        let unit_of = |event: &Event| (event.unit.clone(), event.core_type);
        let groups = running.iter().flat_map(|plan| &plan.groups);
        let members = groups.flat_map(|group| &group.members);
        let mut working: HashSet<_> = members.map(|member| unit_of(&member.event)).collect();
        for view in views.iter_mut() {
            let target = match definitions.tasks_of_view(&view.name) {
                Some(kind) if !target.is_task() && self.why_no_tasks().is_none() => {
                    &Target::busiest(kind, None)
                }
                _ => target,
            };
            let mut check = |event: &Event| {
                if running.is_some() && working.contains(&unit_of(event)) {
                    return definitions.has_counter(event);
                }
                self.offer(definitions, target, event)?;
                if event.core_type.is_some() {
                    working.insert(unit_of(event));
                }
                Ok(())
            };
            view.obstacle = definitions.obstacle_to_view(&view.name, target.is_task(), &mut check);
        }
        views.sort_by_key(|view| view.obstacle.is_some());
    }
}
