//! Spreads groups that want the same counters over runs, so that each counts for a whole run.

use itertools::Itertools;

use crate::plan::{BackendId, Column, Group, Plan};

/// Whether two groups of a plan would take turns on the same counters.
fn are_rivals(one: &Group, other: &Group) -> bool {
    [one, other].map(|group| group.backend_id) == [BackendId::Perf; 2]
        && one.unit == other.unit
        && one.core_type == other.core_type
}

/// The indices of the groups that a column is computed from.
pub(super) fn groups_of(column: &Column) -> Vec<usize> {
    let bindings = column.bindings.iter().flatten();
    let members = bindings.flat_map(|binding| &binding.inputs);
    members.map(|id| id.group).sorted().dedup().collect()
}

/// Whether these groups can all be on the counters at once.
pub(super) fn fit_one_run(plan: &Plan, groups: &[usize]) -> bool {
    let mut pairs = groups.iter().tuple_combinations();
    pairs.all(|(&one, &other)| one == other || !are_rivals(&plan.groups[one], &plan.groups[other]))
}

/// For each turn, the groups that are left out of it. A plan that fits the counters has one turn.
///
/// A column's groups share a turn wherever they can. That matters on a hybrid CPU, where a count is the sum
/// of one group for each core type, and the next run may be on another type.
pub fn resting_groups(plan: &Plan) -> Vec<Vec<usize>> {
    let all = 0..plan.groups.len();
    let of_columns = plan.columns.iter().map(groups_of);
    let sets = of_columns.chain(all.clone().map(|group| vec![group]));
    let mut turns: Vec<Vec<usize>> = vec![Vec::new()];
    for set in sets.filter(|set| fit_one_run(plan, set)) {
        let has_room = |turn: &&mut Vec<usize>| fit_one_run(plan, &[turn, &set[..]].concat());
        match turns.iter_mut().find(has_room) {
            Some(turn) => turn.extend(set),
            None => turns.push(set),
        }
        for turn in &mut turns {
            turn.sort_unstable();
            turn.dedup();
        }
    }
    // A group also counts in every turn that has room for it, as the software events do.
    let mut resting = vec![Vec::new(); turns.len()];
    for (turn, resting) in turns.iter_mut().zip(&mut resting) {
        for group in all.clone() {
            turn.push(group);
            if !fit_one_run(plan, turn) {
                resting.extend(turn.pop());
            }
        }
    }
    resting
}
