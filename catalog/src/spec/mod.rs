//! Events as perf writes them: `cycles:u`, `r01c2`, `cpu/event=0xd1,umask=2/`, `{a,b}`.

mod cache_names;
mod modifiers;

pub use cache_names::{CacheEvent, cache_event};
pub use modifiers::{Exclusions, Modifiers};

use crate::formula::span_of;
use crate::name::{excerpt, is_valid, suggestion};
use crate::numbers::{Config, Field, parse_number};
use crate::problem::Mistake;

/// The most events that one `-e` list may hold.
pub const MAX_EVENTS: usize = 1024;

/// Terms that change no count: most are for sampling, and `percore` only asks perf for other rows.
const IGNORED_TERMS: [&str; 17] = [
    "period",
    "freq",
    "branch_type",
    "time",
    "call-graph",
    "stack-size",
    "max-stack",
    "nr",
    "inherit",
    "overwrite",
    "no-overwrite",
    "aux-output",
    "aux-action",
    "aux-sample-size",
    "metric-id",
    "ratio-to-prev",
    "percore",
];

/// Terms that would change the count, and what to do instead.
const REFUSED_TERMS: [(&str, &str); 2] = [
    (
        "no-inherit",
        "`stat --no-inherit` leaves out children, for all events",
    ),
    ("cpu", "-C chooses the CPUs, for all events"),
];

/// The privilege levels that an event counts in.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Privilege {
    #[default]
    Both,
    User,
    Kernel,
}

/// One `field=value` of a spec, or a bare word: a named event, or a field set to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term<'a> {
    pub name: &'a str,
    pub value: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form<'a> {
    /// Any name, `sched:sched_switch` and `EVENT:UMASK` too. A raw `r01c2` is a name until no definition has it.
    Name(&'a str),
    /// In place of the unit there may be an event, as in `cycles/cmask=1/`.
    Fields { unit: &'a str, terms: Vec<Term<'a>> },
}

/// One event. Its parts are slices of the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec<'a> {
    pub text: &'a str,
    pub form: Form<'a>,
    /// Its own and those of its group.
    pub modifiers: Modifiers,
    /// The text without its modifiers.
    pub bare: &'a str,
    /// Its `name=`.
    pub label: Option<&'a str>,
}

impl Spec<'_> {
    /// A text that means the same outside its group.
    pub fn standing_alone(&self) -> String {
        let letters = self.modifiers.letters();
        match parse(self.text) {
            Ok(alone) if alone.modifiers.letters() == letters => self.text.to_owned(),
            _ if self.bare.ends_with('/') => format!("{}{letters}", self.bare),
            _ => format!("{}:{letters}", self.bare),
        }
    }
}

/// The config of `r01c2`.
pub fn raw_config(name: &str) -> Option<u64> {
    let digits = name.strip_prefix(['r', 'R'])?;
    u64::from_str_radix(digits.strip_prefix("0x").unwrap_or(digits), 16).ok()
}

/// Parses one event. A pattern of names stands for several, so only a list may have it.
pub fn parse(text: &str) -> Result<Spec<'_>, Mistake> {
    let spec = parse_within(text, text)?;
    match spec.form {
        Form::Name(name) if !is_valid(name) => {
            let message = format!("`{}` is not a name", excerpt(name));
            Err(Mistake::new(message, span_of(name, text)))
        }
        _ => Ok(spec),
    }
}

/// A name, or a pattern of names.
fn parse_word<'a>(word: &'a str, whole: &str) -> Result<&'a str, Mistake> {
    let mistake = |message: String, at: &str| Err(Mistake::new(message, span_of(at, whole)));
    match word.trim() {
        "" => mistake("expected a name".to_owned(), word),
        word if is_valid(&word.replace(['*', '?', '[', ']', '!'], "_")) => Ok(word),
        word => mistake(format!("`{}` is not a name", excerpt(word)), word),
    }
}

fn parse_within<'a>(text: &'a str, whole: &str) -> Result<Spec<'a>, Mistake> {
    let text = text.trim();
    let mistake = |message: &str| Err(Mistake::new(message, span_of(text, whole)));
    if text.starts_with("mem:") || text.starts_with("breakpoint/") {
        return mistake("pmctop counts no breakpoints; `perf stat` does");
    }
    let mut spec = Spec {
        text,
        form: Form::Name(text),
        modifiers: Modifiers::default(),
        bare: text,
        label: None,
    };
    let Some((word, rest)) = text.split_once('/') else {
        if let Some((name, letters)) = text.rsplit_once(':')
            && let Some(modifiers) = Modifiers::parse(letters)
        {
            spec.bare = name;
            spec.modifiers = modifiers;
        }
        spec.form = Form::Name(parse_word(spec.bare, whole)?);
        return Ok(spec);
    };
    let Some((inside, after)) = rest.rsplit_once('/') else {
        return mistake("the event lacks its closing `/`");
    };
    spec.modifiers = parse_modifiers(after, whole)?;
    spec.bare = &text[..text.len() - after.len()];
    let mut terms = Vec::new();
    for term in split_outside_brackets(inside) {
        match term.split_once('=') {
            Some((name, value)) if name.trim().eq_ignore_ascii_case("name") => {
                let label = value.trim().trim_matches(['\'', '"']);
                spec.label = Some(label);
            }
            _ => terms.extend(parse_term(term, whole)?),
        }
    }
    let word = parse_word(word, whole)?;
    spec.form = if terms.is_empty() {
        Form::Name(word)
    } else {
        Form::Fields { unit: word, terms }
    };
    Ok(spec)
}

/// `None` for a term that changes no count.
fn parse_term<'a>(term: &'a str, whole: &str) -> Result<Option<Term<'a>>, Mistake> {
    let (name, value) = match term.split_once('=') {
        Some((name, value)) => (name.trim(), Some(value)),
        None => (term.trim(), None),
    };
    let is = |known: &str| known.eq_ignore_ascii_case(name);
    let is_empty = name.is_empty() && value.is_none();
    if is_empty || IGNORED_TERMS.into_iter().any(is) {
        return Ok(None);
    }
    if let Some((_, instead)) = REFUSED_TERMS.iter().find(|(known, _)| is(known)) {
        let message = format!("one event cannot have the term `{name}`; {instead}");
        return Err(Mistake::new(message, span_of(name, whole)));
    }
    let number = |value: &str| {
        parse_number(value).ok_or_else(|| {
            let message = format!(
                "`{}` is not a number; write hexadecimal as in 0xd1",
                excerpt(value)
            );
            Mistake::new(message, span_of(value, whole))
        })
    };
    // perf also takes an event's name as the value of `event`.
    if let Some(named) = value.map(str::trim)
        && is("event")
        && named.starts_with(char::is_alphabetic)
        && u64::from_str_radix(named, 16).is_err()
    {
        return parse_term(parse_word(named, whole)?, whole);
    }
    Ok(Some(Term {
        value: value.map(number).transpose()?,
        name: parse_word(name, whole)?,
    }))
}

fn parse_modifiers(text: &str, whole: &str) -> Result<Modifiers, Mistake> {
    let letters = text.trim().trim_start_matches(':');
    if letters.is_empty() {
        return Ok(Modifiers::default());
    }
    Modifiers::parse(letters).ok_or_else(|| {
        let message = format!(
            "unknown modifier `{}`; the modifiers are perf's, such as u and k",
            excerpt(letters)
        );
        Mistake::new(message, span_of(letters, whole))
    })
}

/// Parses an `-e` list into sets of events that must count together.
pub fn parse_list(text: &str) -> Result<Vec<Vec<Spec<'_>>>, Mistake> {
    let mut sets = Vec::new();
    for item in split_outside_brackets(text) {
        // A group may have a name, which nothing shows.
        let is_name = |name: &str| name.is_empty() || is_valid(name);
        let opened = item.split_once('{');
        let Some((_, opened)) = opened.filter(|(name, _)| is_name(name.trim())) else {
            sets.push(vec![parse_within(item, text)?]);
            continue;
        };
        let unclosed = || Mistake::new("the group lacks its closing `}`", span_of(item, text));
        let (members, after) = opened.rsplit_once('}').ok_or_else(unclosed)?;
        let of_group = parse_modifiers(after, text)?;
        let member = |member| {
            parse_within(member, text).map(|spec| Spec {
                modifiers: spec.modifiers.with(of_group),
                ..spec
            })
        };
        sets.push(
            split_outside_brackets(members)
                .map(member)
                .collect::<Result<_, _>>()?,
        );
    }
    if sets.iter().map(Vec::len).sum::<usize>() > MAX_EVENTS {
        return Err(Mistake::new(
            format!("the list has more than {MAX_EVENTS} events"),
            0..1,
        ));
    }
    Ok(sets)
}

/// Splits at the commas that are outside slashes, braces and quotes.
fn split_outside_brackets(text: &str) -> impl Iterator<Item = &str> {
    let mut in_slashes = false;
    let mut in_braces = false;
    let mut in_quotes = false;
    text.split(move |c| {
        match c {
            '\'' | '"' => in_quotes = !in_quotes,
            _ if in_quotes => {}
            '/' => in_slashes = !in_slashes,
            '{' | '}' => in_braces = c == '{',
            _ => {}
        }
        c == ',' && !in_slashes && !in_braces && !in_quotes
    })
}

/// Sets `terms` in `config`, by a unit's `format`. The mistake's span is within `text`.
pub fn encode<'f>(
    config: &mut Config,
    terms: &[Term],
    format: impl Iterator<Item = (&'f str, &'f Field)> + Clone,
    text: &str,
) -> Result<(), Mistake> {
    // As in perf, fields go on top of a whole config, wherever that is written.
    let is_whole = |term: &&Term| Field::whole_word(term.name).is_some();
    let fields = terms.iter().filter(|term| !is_whole(term));
    for term in terms.iter().filter(is_whole).chain(fields) {
        let mistake = |message| Mistake::new(message, span_of(term.name, text));
        let named = || {
            format
                .clone()
                .find(|(name, _)| name.eq_ignore_ascii_case(term.name))
                .map(|(_, field)| field.clone())
        };
        let field = Field::whole_word(term.name).or_else(named).ok_or_else(|| {
            let near = suggestion(term.name, format.clone().map(|(name, _)| name));
            mistake(format!(
                "the unit has no field or event `{}`{near}",
                excerpt(term.name)
            ))
        })?;
        let value = term.value.unwrap_or(1);
        if !field.set(config, value) {
            let width = field.width();
            return Err(mistake(format!(
                "{value:#x} is too wide for `{}`, which has {width} bits",
                term.name
            )));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_splits_only_between_events() {
        let sets =
            parse_list("cycles:U, {cpu/event=0xd1,umask=2,name=x/k,sched:sched_switch}:u,r01c2")
                .unwrap();
        assert_eq!(sets.iter().map(Vec::len).collect::<Vec<_>>(), [1, 2, 1]);
        assert_eq!(
            (&sets[0][0].form, sets[0][0].modifiers.privilege()),
            (&Form::Name("cycles"), Some(Privilege::User))
        );
        assert_eq!(
            (sets[1][0].label, sets[1][0].modifiers.privilege()),
            (Some("x"), Some(Privilege::Both))
        );
        assert_eq!(
            (&sets[1][1].form, sets[1][1].modifiers.privilege()),
            (&Form::Name("sched:sched_switch"), Some(Privilege::User))
        );
        assert_eq!(raw_config("r01c2"), Some(0x1c2));
    }

    #[test]
    fn an_event_keeps_its_groups_modifiers_when_it_stands_alone() {
        let sets = parse_list("g{cycles:u,cpu/event=1,name='a,b'/,cs:kH}:kWH").unwrap();
        let alone: Vec<_> = sets[0].iter().map(Spec::standing_alone).collect();
        assert_eq!(alone, ["cycles:ukH", "cpu/event=1,name='a,b'/kH", "cs:kH"]);
        assert_eq!(sets[0][1].label, Some("a,b"));
    }

    /// The configs are those that `perf stat -vv` shows.
    #[test]
    fn a_cache_event_has_many_spellings() {
        for (text, name, config) in [
            ("L1-dcache", "L1-dcache-loads", 0),
            ("l1d-miss", "L1-dcache-load-misses", 0x10000),
            ("L1-dcache-misses-store", "L1-dcache-store-misses", 0x10100),
            ("L2-speculative-load", "LLC-prefetches", 0x202),
        ] {
            let name = name.to_owned();
            assert_eq!(cache_event(text), Some(CacheEvent { name, config }));
        }
        assert_eq!(
            ["l1dx", "LLC-loads-stores", "lé"].map(cache_event),
            [None, None, None]
        );
    }

    #[test]
    fn mistakes_point_at_their_place() {
        for (text, at) in [
            ("cpu/event=d1/", 10),
            ("a,,b", 2),
            ("cpu/event=1", 0),
            ("cpu/event=1/zz", 12),
            ("{a,b", 0),
        ] {
            assert_eq!(parse_list(text).unwrap_err().span.start, at, "{text}");
        }
    }
}
