//! What is particular to comparing functions and lines: which are the same, and which come first.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use pmctop_core::derive::{MINOR_SHARE, Row};
use pmctop_core::recording::{Quantity, Summary};

use super::pair::{Pair, value};
use super::side::Comparison;

/// The names that several of one recording's functions or lines have. All others are paired by name
/// alone, since two builds of a program seldom have the same path.
pub fn ambiguous_names(summaries: &[Summary]) -> impl Iterator<Item = &str> {
    let rows = summaries.iter().map(|summary| &summary.row);
    rows.filter(|row| row.code.is_some())
        .unique_by(|row| &row.id)
        .filter_map(|row| row.name.as_deref())
        .duplicates()
}

/// Tells one function's pairs from another's. The two recordings number their functions apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Owner {
    is_only_in_b: bool,
    number: u32,
}

/// `None` for a row that is not code.
fn owner(pair: &Pair) -> Option<Owner> {
    let Row { code, number, .. } = &pair.either.row;
    code.as_ref().map(|_| Owner {
        is_only_in_b: pair.a.is_none(),
        number: *number,
    })
}

/// Puts functions in the order of their change in CPU time, after the rows that were counted.
pub fn largest_change_first(pairs: &mut [Pair], comparison: &Comparison) {
    // Other recordings last as long as the user chose, so only their rates compare.
    let telling = if comparison.is_of_commands {
        Quantity::Total
    } else {
        Quantity::Rate
    };
    let mut changes = HashMap::new();
    for pair in pairs.iter() {
        if pair.either.counts_nanoseconds && pair.either.quantity == telling {
            let change = value(pair.b).unwrap_or(0.0) - value(pair.a).unwrap_or(0.0);
            changes.insert(owner(pair), change.abs());
        }
    }
    changes.insert(None, f64::INFINITY);
    let change_of = |pair: &Pair| changes.get(&owner(pair)).copied().unwrap_or(0.0);
    pairs.sort_by(|x, y| {
        let by_change = change_of(y).total_cmp(&change_of(x));
        by_change.then(owner(x).cmp(&owner(y)))
    });
}

/// Drops the functions that have next to none of any event in both recordings. Gives a note if there are any.
pub fn leave_out_minor(pairs: &mut Vec<Pair>) -> Option<String> {
    let is_major = |pair: &&Pair| {
        let mut shares = pair.a.into_iter().chain(pair.b).flat_map(|side| side.share);
        shares.any(|share| share >= MINOR_SHARE)
    };
    let major: HashSet<_> = pairs.iter().filter(is_major).filter_map(owner).collect();
    let hidden = pairs.iter().filter_map(owner).unique().count() - major.len();
    pairs.retain(|pair| owner(pair).is_none_or(|owner| major.contains(&owner)));
    let percent = 100.0 * MINOR_SHARE;
    (hidden > 0).then(|| {
        format!("CSV and JSON have {hidden} more rows, each with under {percent}% of every event")
    })
}
