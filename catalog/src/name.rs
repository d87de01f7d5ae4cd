//! Names as users type them: letter case is ignored, and `-` is the same as `_`.

use std::fmt;
use std::hash::{Hash, Hasher};

/// A name that compares and hashes by its folded spelling.
#[derive(Clone, Copy, Debug)]
pub struct Folded<'a>(pub &'a str);

impl Folded<'_> {
    fn bytes(&self) -> impl Iterator<Item = u8> {
        self.0.bytes().map(|byte| {
            if byte == b'-' {
                b'_'
            } else {
                byte.to_ascii_lowercase()
            }
        })
    }
}

impl PartialEq for Folded<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.bytes().eq(other.bytes())
    }
}

impl Eq for Folded<'_> {}

impl Hash for Folded<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Setting this bit lowers a letter's case; what else it merges only makes a rare collision.
        let fold = |word: u64, byte: &u8| {
            word << 8 | u64::from(if *byte == b'-' { b'_' } else { *byte } | 0x20)
        };
        self.0
            .as_bytes()
            .chunks(8)
            .for_each(|chunk| state.write_u64(chunk.iter().fold(0, fold)));
    }
}

impl fmt::Display for Folded<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.to_ascii_lowercase().replace('-', "_"))
    }
}

/// Whether two spellings are one name.
pub fn same(a: &str, b: &str) -> bool {
    Folded(a) == Folded(b)
}

/// Whether an event, metric or view may have this name.
pub fn is_valid(name: &str) -> bool {
    (1..=256).contains(&name.len())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-.:=".contains(c))
}

/// Up to three known names that are close to `name`, the closest first.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let wanted = Folded(&excerpt(name)).to_string();
    let mut scored: Vec<_> = known
        .into_iter()
        .filter_map(|candidate| {
            let folded = Folded(candidate).to_string();
            let edits = strsim::osa_distance(&wanted, &folded);
            let contains = wanted.len() > 3 && folded.contains(&wanted);
            (edits <= wanted.len().div_ceil(3) || contains).then_some((edits, candidate))
        })
        .collect();
    scored.sort_unstable();
    scored.dedup();
    scored
        .into_iter()
        .take(3)
        .map(|(_, candidate)| candidate)
        .collect()
}

/// "; did you mean `a` or `b`?", or nothing where no known name is close.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let near = nearest(name, known);
    if near.is_empty() {
        String::new()
    } else {
        format!("; did you mean `{}`?", near.join("` or `"))
    }
}

/// The start of a user's text, short enough and safe to quote in a message.
pub fn excerpt(text: &str) -> String {
    const LIMIT: usize = 80;
    let mut short: String = text.chars().take(LIMIT).map(printable).collect();
    if text.chars().nth(LIMIT).is_some() {
        short.push_str("...");
    }
    short
}

/// Text with nothing in it that a terminal would act on.
pub fn clean(text: &str) -> String {
    text.chars().map(printable).collect()
}

/// The character, unless a terminal would act on it, or reorder or break a line by it.
pub fn printable(c: char) -> char {
    let reorders = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if c.is_control() || reorders { '?' } else { c }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_dashes_do_not_matter() {
        assert!(same("L1-dcache-loads", "l1_DCACHE_loads"));
        assert!(!same("cycles", "cycle"));
    }

    #[test]
    fn spellings_of_one_name_hash_alike() {
        use std::hash::BuildHasher;
        let hash = |name| foldhash::fast::FixedState::default().hash_one(Folded(name));
        let (typed, defined) = ("-L1--Dcache-LOAD.é-Misses-", "_l1__dcache_load.é_misses_");
        for (end, _) in typed.char_indices() {
            assert_eq!(hash(&typed[..end]), hash(&defined[..end]), "{end}");
        }
        assert_ne!(hash("l1_dcache_loads"), hash("l2_dcache_loads"));
    }

    #[test]
    fn suggests_only_close_names() {
        assert_eq!(
            nearest("instrucions", ["cycles", "instructions"]),
            ["instructions"]
        );
        assert!(nearest("zebra", ["cycles", "instructions"]).is_empty());
    }
}
