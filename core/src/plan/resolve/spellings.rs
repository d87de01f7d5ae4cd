//! The rarer ways in which perf names an event or a unit.

use itertools::Itertools;
use pmctop_catalog::name::excerpt;
use pmctop_catalog::numbers::parse_number;
use pmctop_catalog::spec::{Term, cache_event};
use pmctop_drivers::perf::FIXED_TYPES;

use super::{MAX_ALIASES, Resolved, Resolver, Unresolved};
use crate::plan::CORE;

/// `PERF_TYPE_RAW`.
const RAW_TYPE: u64 = 4;

impl Resolver<'_> {
    /// Any spelling of a generic cache event. A family's own encoding of it comes first.
    pub(super) fn by_cache_name(&self, name: &str, depth: usize) -> Option<Resolved> {
        let event = cache_event(name)?;
        let defined = self.by_definition(&event.name, depth);
        Some(defined.unwrap_or_else(|| self.raw("hw_cache", [event.config, 0], name)))
    }

    /// perf_event's type and config, as in `4:0x3c`.
    pub(super) fn by_numbers(&self, name: &str) -> Option<Resolved> {
        let (number, config) = name.split_once(':')?;
        let number = parse_number(number)?;
        let config = parse_number(config)?;
        let fixed = FIXED_TYPES
            .iter()
            .find(|(_, own)| u64::from(*own) == number);
        let unit = match fixed {
            Some((unit, _)) => unit.to_string(),
            None if number == RAW_TYPE => CORE.to_owned(),
            None => self.kernel?.numbered(number)?.name.clone(),
        };
        Some(self.raw(&unit, [config, 0], name))
    }

    /// `word/terms/`, where the word is a unit, a pattern of units, or an event.
    pub(super) fn by_word_and_terms(
        &self,
        word: &str,
        terms: &[Term],
        text: &str,
        depth: usize,
    ) -> Resolved {
        if word.contains(['*', '?', '[']) {
            return self.by_unit_pattern(word, terms, text, depth);
        }
        // Our tables know the unit only by its full name.
        let in_full = format!("uncore_{word}");
        if !self
            .hardware
            .units_named(&in_full, self.type_name())
            .0
            .is_empty()
        {
            return self.by_fields(&in_full, terms, text, depth);
        }
        match self.by_fields(word, terms, text, depth) {
            Err(Unresolved::Absent(why)) if depth < MAX_ALIASES => {
                // The definitions name many units that a machine lacks, which must not start a long search.
                let named = match depth {
                    0 => Some(self.by_name(word, 1)),
                    _ => self.by_definition(word, depth + 1),
                };
                let Some(Ok(event)) = named else {
                    return Err(Unresolved::Absent(why));
                };
                if terms
                    .iter()
                    .any(|term| term.name.eq_ignore_ascii_case("config"))
                {
                    return Err(Unresolved::Invalid(format!(
                        "in `{}`: a config replaces the event, so write a unit in place of `{}`",
                        excerpt(text),
                        excerpt(word)
                    )));
                }
                self.with_fields(event, terms, text)
            }
            outcome => outcome,
        }
    }

    /// One event stands for one unit or one of its boxes, so the pattern must come down to that.
    fn by_unit_pattern(&self, pattern: &str, terms: &[Term], text: &str, depth: usize) -> Resolved {
        let units = self
            .kernel
            .map(|kernel| kernel.matching(pattern))
            .unwrap_or_default();
        let mut found = Vec::new();
        let mut first_failure = None;
        for unit in &units {
            match self.by_fields(unit, terms, text, depth) {
                // As in perf, units that lack the event are passed over.
                Ok(event) if event.config.is_none() => {}
                Ok(event) => found.push((unit, event)),
                Err(failure) => _ = first_failure.get_or_insert(failure),
            }
        }
        match &found[..] {
            [(_, only)] => Ok(only.clone()),
            [] => Err(first_failure.unwrap_or_else(|| {
                Unresolved::Absent(format!("no unit of this machine has `{}`", excerpt(text)))
            })),
            _ => Err(Unresolved::Invalid(format!(
                "`{}` matches several units, so name each by itself: {}",
                excerpt(pattern),
                excerpt(&found.iter().map(|(unit, _)| unit).join(", "))
            ))),
        }
    }
}
