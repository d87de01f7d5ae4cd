//! Events as perf writes them: `cycles:u`, `r01c2`, `cpu/event=0xd1,umask=2/`, `{a,b}`.

use crate::formula::span_of;
use crate::name::{excerpt, is_valid, suggestion};
use crate::numbers::{Config, Field, parse_number};
use crate::problem::Mistake;

/// The most events that one `-e` list may hold.
pub const MAX_EVENTS: usize = 1024;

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
    Fields {
        unit: &'a str,
        terms: Vec<Term<'a>>,
    },
}

/// One event. Its parts are slices of the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec<'a> {
    pub text: &'a str,
    pub form: Form<'a>,
    /// `None` where the spec has no modifier.
    pub privilege: Option<Privilege>,
    /// Its `name=`.
    pub label: Option<&'a str>,
}

/// The config of `r01c2`.
pub fn raw_config(name: &str) -> Option<u64> {
    let digits = name.strip_prefix(['r', 'R'])?;
    u64::from_str_radix(digits.strip_prefix("0x").unwrap_or(digits), 16).ok()
}

fn modifier(letters: &str) -> Option<Privilege> {
    match letters.to_ascii_lowercase().as_str() {
        "u" => Some(Privilege::User),
        "k" => Some(Privilege::Kernel),
        "uk" | "ku" => Some(Privilege::Both),
        _ => None,
    }
}

/// Parses one event.
pub fn parse(text: &str) -> Result<Spec<'_>, Mistake> {
    parse_within(text, text)
}

fn parse_within<'a>(text: &'a str, whole: &str) -> Result<Spec<'a>, Mistake> {
    let text = text.trim();
    let mistake = |message: String, at: &str| Mistake::new(message, span_of(at, whole));
    let word = |word: &'a str| match word.trim() {
        "" => Err(mistake("expected a name".to_owned(), word)),
        word if is_valid(word) => Ok(word),
        word => Err(mistake(format!("`{}` is not a name", excerpt(word)), word)),
    };
    let Some((unit, rest)) = text.split_once('/') else {
        let with_modifier = text
            .rsplit_once(':')
            .and_then(|(name, letters)| Some((name, Some(modifier(letters)?))));
        let (name, privilege) = with_modifier.unwrap_or((text, None));
        return Ok(Spec {
            text,
            form: Form::Name(word(name)?),
            privilege,
            label: None,
        });
    };
    let (inside, after) = rest
        .rsplit_once('/')
        .ok_or_else(|| mistake("the event lacks its closing `/`".to_owned(), text))?;
    let privilege = parse_modifier(after, whole)?;
    let mut terms = Vec::new();
    let mut label = None;
    for term in inside.split(',').filter(|term| !term.trim().is_empty()) {
        match term.split_once('=') {
            Some((name, value)) if name.trim().eq_ignore_ascii_case("name") => {
                label = Some(value.trim().trim_matches(['\'', '"']));
            }
            Some((name, value)) => {
                let number = parse_number(value).ok_or_else(|| {
                    mistake(
                        format!(
                            "`{}` is not a number; write hexadecimal as in 0xd1",
                            excerpt(value)
                        ),
                        value,
                    )
                })?;
                terms.push(Term {
                    name: word(name)?,
                    value: Some(number),
                });
            }
            None => terms.push(Term {
                name: word(term)?,
                value: None,
            }),
        }
    }
    if terms.is_empty() {
        return Err(mistake(
            "expected fields or an event's name between the slashes".to_owned(),
            text,
        ));
    }
    Ok(Spec {
        text,
        form: Form::Fields {
            unit: word(unit)?,
            terms,
        },
        privilege,
        label,
    })
}

fn parse_modifier(text: &str, whole: &str) -> Result<Option<Privilege>, Mistake> {
    let letters = text.trim().trim_start_matches(':');
    let unknown = || {
        let message = format!(
            "unknown modifier `{}`; the modifiers are u, k and uk",
            excerpt(letters)
        );
        Mistake::new(message, span_of(letters, whole))
    };
    if letters.is_empty() {
        Ok(None)
    } else {
        modifier(letters).map(Some).ok_or_else(unknown)
    }
}

/// Parses an `-e` list into sets of events that must count together.
pub fn parse_list(text: &str) -> Result<Vec<Vec<Spec<'_>>>, Mistake> {
    let mut sets = Vec::new();
    for item in split_outside_brackets(text) {
        let Some(opened) = item.trim().strip_prefix('{') else {
            sets.push(vec![parse_within(item, text)?]);
            continue;
        };
        let unclosed = || Mistake::new("the group lacks its closing `}`", span_of(item, text));
        let (members, after) = opened.rsplit_once('}').ok_or_else(unclosed)?;
        let privilege = parse_modifier(after, text)?;
        let member = |member| {
            parse_within(member, text).map(|spec| Spec {
                privilege: spec.privilege.or(privilege),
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

fn split_outside_brackets(text: &str) -> impl Iterator<Item = &str> {
    let mut in_slashes = false;
    let mut in_braces = false;
    text.split(move |c| {
        match c {
            '/' => in_slashes = !in_slashes,
            '{' | '}' => in_braces = c == '{',
            _ => {}
        }
        c == ',' && !in_slashes && !in_braces
    })
}

/// Sets `terms` in `config`, by a unit's `format`. The mistake's span is within `text`.
pub fn encode<'f>(
    config: &mut Config,
    terms: &[Term],
    format: impl Iterator<Item = (&'f str, &'f Field)> + Clone,
    text: &str,
) -> Result<(), Mistake> {
    for term in terms {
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
            (&sets[0][0].form, sets[0][0].privilege),
            (&Form::Name("cycles"), Some(Privilege::User))
        );
        assert_eq!(
            (sets[1][0].label, sets[1][0].privilege),
            (Some("x"), Some(Privilege::Kernel))
        );
        assert_eq!(
            (&sets[1][1].form, sets[1][1].privilege),
            (&Form::Name("sched:sched_switch"), Some(Privilege::User))
        );
        assert_eq!(raw_config("r01c2"), Some(0x1c2));
    }

    #[test]
    fn mistakes_point_at_their_place() {
        for (text, at) in [
            ("cpu/event=d1/", 10),
            ("a,,b", 2),
            ("cpu/event=1", 0),
            ("cpu/event=1/pp", 12),
            ("{a,b", 0),
        ] {
            assert_eq!(parse_list(text).unwrap_err().span.start, at, "{text}");
        }
    }
}
