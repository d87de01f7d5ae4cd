//! Totals of a run that followed the tree, whose plans each counted some of the nodes.

use std::sync::Arc;

use pmctop_catalog::program::Scaling;

use super::Cell;
use crate::plan::{Column, Plan};
use crate::sample::Missing;

/// A node that was counted for less of the run than this may not be typical of it.
const MOST_OF_THE_RUN: f64 = 0.75;

/// Makes each node that `later` counts a counted one of `plan` too. True if there was any.
pub(super) fn wake_nodes(plan: &mut Arc<Plan>, later: &Plan) -> bool {
    let mut has_woken = false;
    for index in 0..plan.columns.len() {
        let column = &plan.columns[index];
        if !column.is_resting() {
            continue;
        }
        let is_awake = |other: &&Column| other.is_same_as(column) && !other.is_resting();
        if let Some(awake) = later.columns.iter().find(is_awake) {
            // Its bindings are to the other plan's groups, and totals need none.
            let bindings = column.bindings.clone();
            Arc::make_mut(plan).columns[index] = Column {
                bindings,
                ..awake.clone()
            };
            has_woken = true;
        }
    }
    has_woken
}

/// Adds to a total the doubts that come from the changes of plan. It was a column for this share of the run.
pub(super) fn after_moves(mut cell: Cell, column: &Column, share: f64) -> Cell {
    if cell.value.is_err() {
        return cell;
    }
    cell.coverage *= share as f32;
    if share < MOST_OF_THE_RUN {
        cell.partial.get_or_insert(Missing::OffPath);
    } else if column.scaling() == Scaling::Amount {
        cell.partial.get_or_insert(Missing::Replanned);
    }
    cell
}
