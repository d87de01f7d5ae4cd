//! perf's many spellings of the kernel's generic cache events, such as `l1d-read-miss`.

use crate::name::same;

/// Each list is in the order of the kernel's numbers, and each entry starts with the usual spelling.
const CACHES: [&[&str]; 7] = [
    &["L1-dcache", "l1-d", "l1d", "L1-data"],
    &["L1-icache", "l1-i", "l1i", "L1-instruction"],
    &["LLC", "L2"],
    &["dTLB", "d-tlb", "Data-TLB"],
    &["iTLB", "i-tlb", "Instruction-TLB"],
    &["branch", "branches", "bpu", "btb", "bpc"],
    &["node"],
];
const OPERATIONS: [&[&str]; 3] = [
    &["load", "loads", "read"],
    &["store", "stores", "write"],
    &[
        "prefetch",
        "prefetches",
        "speculative-read",
        "speculative-load",
    ],
];
const RESULTS: [&[&str]; 2] = [&["refs", "Reference", "ops", "access"], &["misses", "miss"]];

/// A generic cache event.
#[derive(Debug, PartialEq, Eq)]
pub struct CacheEvent {
    /// As `perf list` spells it.
    pub name: String,
    /// For the unit `hw_cache`.
    pub config: u64,
}

/// Takes the longest spelling in `lists` off the front of `text`, with its hyphen, and gives its list's index.
fn take(text: &mut &str, lists: &[&[&str]]) -> Option<usize> {
    let starts_with = |word: &str| {
        let rest = text.get(word.len()..);
        text.get(..word.len())
            .is_some_and(|start| same(start, word))
            && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
    };
    let lists = lists.iter().enumerate();
    let words = lists.flat_map(|(index, list)| list.iter().map(move |word| (index, *word)));
    let found = words.filter(|(_, word)| starts_with(word));
    let (index, word) = found.max_by_key(|(_, word)| word.len())?;
    *text = text[word.len()..].strip_prefix('-').unwrap_or_default();
    Some(index)
}

/// The operation and the result may come in either order. Without them, it counts all loads.
pub fn cache_event(mut text: &str) -> Option<CacheEvent> {
    let cache = take(&mut text, &CACHES)?;
    let first_operation = take(&mut text, &OPERATIONS);
    let result = take(&mut text, &RESULTS).unwrap_or(0);
    let operation = first_operation
        .or_else(|| take(&mut text, &OPERATIONS))
        .unwrap_or(0);
    if !text.is_empty() {
        return None;
    }
    let name = match result {
        0 => format!("{}-{}", CACHES[cache][0], OPERATIONS[operation][1]),
        _ => format!("{}-{}-misses", CACHES[cache][0], OPERATIONS[operation][0]),
    };
    Some(CacheEvent {
        name,
        config: (cache | operation << 8 | result << 16) as u64,
    })
}
