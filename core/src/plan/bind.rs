//! Ties each formula to one copy of each of its events, from one group wherever a group has them all.

use std::cmp::Reverse;

use super::variants::{CoreTypeFormula, WantedColumn};
use super::{Binding, Column, Event, Group, MemberId};

pub fn columns(groups: &[Group], wanted: Vec<WantedColumn>) -> Vec<Column> {
    let mut columns = Vec::new();
    for WantedColumn { column, variants } in wanted {
        let bindings = variants
            .into_iter()
            .map(|variant| bind(groups, variant.ok()?))
            .collect();
        columns.push(Column { bindings, ..column });
    }
    columns
}

/// Takes each event from the group that holds the most of the formula's events.
fn bind(groups: &[Group], formula: CoreTypeFormula) -> Option<Binding> {
    let mut best_first: Vec<_> = (0..groups.len()).collect();
    best_first.sort_by_cached_key(|&group| Reverse(events_held(&groups[group], &formula)));
    let mut inputs = Vec::new();
    for event in &formula.events {
        inputs.push(best_first.iter().find_map(|&group| {
            let member = position_in(&groups[group], event)?;
            Some(MemberId { group, member })
        })?);
    }
    Some(Binding {
        inputs,
        program: formula.program,
    })
}

/// How many of the formula's events, and of those in the same braces, a group holds.
fn events_held(group: &Group, formula: &CoreTypeFormula) -> usize {
    let events = formula.events.iter().chain(&formula.companions);
    events.filter_map(|event| position_in(group, event)).count()
}

fn position_in(group: &Group, event: &Event) -> Option<usize> {
    let mut members = group.members.iter();
    members.position(|member| member.event.counts_same_as(event))
}
