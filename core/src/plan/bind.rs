//! Ties each formula to one copy of each of its events, from one group wherever a group has them all.

use super::variants::{CoreTypeFormula, WantedColumn};
use super::{Binding, Column, Event, Group, MemberId};

pub fn columns(groups: &[Group], wanted: Vec<WantedColumn>) -> Vec<Column> {
    let column = |wanted: WantedColumn| {
        let binding = |variant: Result<CoreTypeFormula, _>| bind(groups, variant.ok()?);
        Column {
            bindings: wanted.variants.into_iter().map(binding).collect(),
            ..wanted.column
        }
    };
    wanted.into_iter().map(column).collect()
}

fn bind(groups: &[Group], variant: CoreTypeFormula) -> Option<Binding> {
    let find = |group: &Group, event: &Event| {
        group
            .members
            .iter()
            .position(|member| member.event.counts_same_as(event))
    };
    let company = |group: &Group| {
        variant
            .events
            .iter()
            .chain(&variant.companions)
            .filter(|event| find(group, event).is_some())
            .count()
    };
    let mut order: Vec<_> = (0..groups.len()).collect();
    order.sort_by_cached_key(|&group| std::cmp::Reverse(company(&groups[group])));
    let input = |event| {
        order.iter().find_map(|&group| {
            Some(MemberId {
                group,
                member: find(&groups[group], event)?,
            })
        })
    };
    Some(Binding {
        inputs: variant.events.iter().map(input).collect::<Option<_>>()?,
        program: variant.program,
    })
}
