//! One object of Intel's or Linux's JSON, read by key in any letter case.

use std::borrow::Cow;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::name::excerpt;
use crate::numbers::parse_number;

/// The keys that decide what is counted. A near miss of one is a mistake, as ignoring it would count something else.
const ENCODING_KEYS: [&str; 11] = [
    "EventName",
    "EventCode",
    "UMask",
    "UMaskExt",
    "CounterMask",
    "Invert",
    "EdgeDetect",
    "AnyThread",
    "MSRIndex",
    "MSRValue",
    "Unit",
];

/// One object, with its keys as they came, so that a repeated one shows.
pub struct Record<'a>(Vec<(Cow<'a, str>, Value)>);

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Record<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Keys;

        impl<'de> Visitor<'de> for Keys {
            type Value = Record<'de>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an event")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Record<'de>, A::Error> {
                let entries = std::iter::from_fn(|| map.next_entry().transpose())
                    .map(|entry| entry.map(|(Key(key), value)| (key, value)));
                entries.collect::<Result<_, _>>().map(Record)
            }
        }
        deserializer.deserialize_map(Keys)
    }
}

/// A message, and the key or value to point at.
pub type Complaint = (String, String);

impl Record<'_> {
    pub fn text(&self, key: &str) -> Cow<'_, str> {
        match self
            .0
            .iter()
            .find(|(known, _)| known.trim().eq_ignore_ascii_case(key))
            .map(|(_, value)| value)
        {
            Some(Value::String(text)) if !["null", "na"].contains(&text.trim()) => {
                text.trim().into()
            }
            None | Some(Value::Null | Value::String(_)) => "".into(),
            Some(other) => other.to_string().into(),
        }
    }

    /// The first of a key's numbers, or 0.
    pub fn number(&self, key: &str, width: u32) -> Result<u64, Complaint> {
        let text = self.text(key);
        let complaint = |what: &str| {
            (
                format!("`{}` is {what} for {key}", excerpt(&text)),
                text.to_string(),
            )
        };
        let first = text.split(',').next().filter(|first| !first.is_empty());
        let number = first
            .map_or(Some(0), parse_number)
            .ok_or_else(|| complaint("not a number"))?;
        if number.checked_shr(width).unwrap_or(0) == 0 {
            Ok(number)
        } else {
            Err(complaint("too wide"))
        }
    }

    pub fn check_keys(&self, known: &mut Vec<String>) -> Result<(), Complaint> {
        if self.0.len() > 256 {
            return Err(("the event has more than 256 keys".to_owned(), String::new()));
        }
        for (index, (key, _)) in self.0.iter().enumerate() {
            if self.0[..index]
                .iter()
                .any(|(earlier, _)| earlier.eq_ignore_ascii_case(key))
            {
                return Err((
                    format!("the event has `{}` twice", excerpt(key)),
                    key.to_string(),
                ));
            }
            if known.len() < 256 && !known.iter().any(|known| known == key) {
                let lower = excerpt(key.trim()).to_ascii_lowercase();
                if let Some(meant) = ENCODING_KEYS
                    .iter()
                    .find(|meant| strsim::osa_distance(&lower, &meant.to_ascii_lowercase()) == 1)
                {
                    return Err((
                        format!("unknown key `{}`; did you mean `{meant}`?", excerpt(key)),
                        key.to_string(),
                    ));
                }
                known.push(key.to_string());
            }
        }
        Ok(())
    }

    /// Takes the keys that it lacks from the record that its `ArchStdEvent` names.
    pub fn inherit(&mut self, standard: &Record) {
        for (key, value) in &standard.0 {
            if self.text(key).is_empty() {
                self.0.retain(|(own, _)| own != key);
                self.0.push((key.to_string().into(), value.clone()));
            }
        }
    }
}
