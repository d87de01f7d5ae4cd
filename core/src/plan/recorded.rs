//! Columns over groups that have been counted already.

use pmctop_drivers::Obstacle;

use super::{Event, MAX_DEPTH, MachineCatalog, Plan, Request, Selection, bind};
use crate::Result;

impl MachineCatalog<'_> {
    /// The plan with the selection's columns in place of its own. Its samples serve both.
    pub fn over_recorded(&self, plan: &Plan, mut selection: Selection) -> Result<Plan> {
        // A tree shows every node that the recorded events allow.
        if self.is_tree(&selection) {
            selection.tree.depth = Some(MAX_DEPTH);
        }
        let mut check = |event: &Event| {
            let mut members = plan.groups.iter().flat_map(|group| &group.members);
            if members.any(|member| member.event.counts_same_as(event)) {
                return Ok(());
            }
            self.in_tables(event)?;
            Err(Obstacle::new(
                "not all of the events were recorded",
                "record again with these options",
            ))
        };
        let wanted = self.wanted(
            &Request {
                selection,
                target: plan.target.clone(),
                profile: None,
            },
            &mut check,
        )?;
        let mut rebound = Plan {
            columns: bind::columns(&plan.groups, wanted.columns),
            view: wanted.view,
            notes: [plan.notes.clone(), wanted.notes].concat(),
            ..plan.clone()
        };
        if plan.is_user_only() {
            let was_shown = |name: &str| {
                plan.columns
                    .iter()
                    .any(|column| column.name == name && column.is_shown())
            };
            rebound.leave_out_clocks(|column| !was_shown(&column.name), "record again with sudo");
        }
        Ok(rebound)
    }
}
