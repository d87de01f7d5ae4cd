//! Reads YAML, keeping the place of each name and formula. Only this module knows the YAML library.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::io::Read;
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::path::Path;

use indexmap::IndexMap;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_saphyr::{Location, MessageFormatter, Spanned, UserMessageFormatter};

use crate::lazy::Lazy;
use crate::name::{printable, same, suggestion};
use crate::problem::{Mistake, Problem};

/// The largest definition file, in bytes.
pub const MAX_FILE_BYTES: u64 = 16 << 20;
/// The deepest nesting in a YAML file.
pub const MAX_NESTING: usize = 32;
/// The most scalars, lists and maps in a YAML file, with its aliases written out.
pub const MAX_NODES: usize = 100_000;

/// A definition file's text, without its byte-order mark.
pub fn read_text(path: &Path) -> Result<String, Problem> {
    let problem = |message: &dyn fmt::Display| Problem::with(path.display(), message);
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).map_err(|error| problem(&error))?;
    file.take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| problem(&error))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(problem(&format!(
            "the file is larger than {} MiB",
            MAX_FILE_BYTES >> 20
        )));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

pub fn parse<T: DeserializeOwned + Default>(path: &str, text: &str) -> Result<T, Problem> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! { max_depth: MAX_NESTING, max_nodes: MAX_NODES, max_events: 2 * MAX_NODES },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_NODES },
        with_snippet: false,
    };
    let parsed: Result<Option<T>, _> = serde_saphyr::from_str_with_options(text, options);
    parsed.map(Option::unwrap_or_default).map_err(|error| {
        let span = error.location().map_or(0..0, |location| span(&location));
        Mistake::new(describe(&error), span).in_file(path, text)
    })
}

/// Definitions as the text of a file, without the keys that say nothing.
pub fn write(definitions: &impl Serialize) -> Result<String, Problem> {
    let problem = |error: &dyn fmt::Display| Problem::with("cannot write YAML", error);
    let mut tree = serde_json::to_value(definitions).map_err(|error| problem(&error))?;
    drop_empty_keys(&mut tree);
    serde_saphyr::to_string(&tree).map_err(|error| problem(&error))
}

fn drop_empty_keys(tree: &mut serde_json::Value) {
    use serde_json::Value;
    let Value::Object(map) = tree else { return };
    map.retain(|_, value| {
        drop_empty_keys(value);
        match value {
            Value::Null | Value::Bool(false) => false,
            Value::Array(items) => !items.is_empty(),
            Value::Object(keys) => !keys.is_empty(),
            _ => true,
        }
    });
}

/// The library's message without its place, and with the nearest known name if it is about a name.
fn describe(error: &serde_saphyr::Error) -> String {
    use serde_saphyr::Error;

    let hint = match error {
        Error::AliasError { error, .. } => return describe(error),
        Error::SerdeUnknownField {
            field: name,
            expected,
            ..
        }
        | Error::SerdeUnknownVariant {
            variant: name,
            expected,
            ..
        } => suggestion(name, expected.iter().copied()),
        _ => String::new(),
    };
    let message = UserMessageFormatter.format_message(error);
    message.chars().take(300).map(printable).collect::<String>() + &hint
}

fn span(location: &Location) -> Range<usize> {
    let start = location.span().byte_offset().unwrap_or(0) as usize;
    start..start + location.span().byte_len().unwrap_or(0) as usize
}

/// Text, and where it starts in its file.
#[derive(Clone, Debug, Default)]
pub struct Text {
    text: Cow<'static, str>,
    offset: usize,
}

impl Text {
    /// Text that is in no file.
    pub fn new(text: &str) -> Self {
        Self::at(text.to_owned(), 0)
    }

    pub fn at(text: impl Into<Cow<'static, str>>, offset: usize) -> Self {
        Self {
            text: text.into(),
            offset,
        }
    }

    /// A mistake that is the whole text.
    pub fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake::new(message, 0..self.text.len())
    }

    /// Moves a mistake's span from this text to `source`, where quotes and folded lines may have shifted it.
    pub fn locate(&self, mistake: Mistake, source: &str) -> Mistake {
        let rest = source.get(self.offset..).unwrap_or_default();
        let marked = self.text.get(mistake.span.clone()).unwrap_or_default();
        let exact = (0..2).find(|&quote| {
            rest.get(quote..)
                .is_some_and(|rest| rest.starts_with(&*self.text))
        });
        let within = exact
            .map(|quote| quote + mistake.span.start)
            .or_else(|| rest.find(marked));
        let start = self.offset + within.unwrap_or(0);
        Mistake {
            span: start..start + marked.len(),
            ..mistake
        }
    }
}

/// Two texts are the same wherever they stand.
impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Text {}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.text.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return String::deserialize(deserializer).map(|text| Self::at(text, 0));
        }
        let spanned = Spanned::<String>::deserialize(deserializer)?;
        Ok(Self::at(spanned.value, span(&spanned.defined).start))
    }
}

/// A map that keeps its order and the place of each key. Keys that differ only in letter case stay
/// apart, so that the check can point at them.
#[derive(Clone, Debug)]
pub struct Entries<T>(pub Vec<(Text, T)>);

impl<T> Entries<T> {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> + Clone {
        self.0.iter().map(|(name, value)| (&**name, value))
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.iter()
            .find(|(key, _)| same(key, name))
            .map(|(_, value)| value)
    }
}

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Serialize> Serialize for Entries<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let map = IndexMap::<Text, T, foldhash::fast::RandomState>::deserialize(deserializer)?;
        Ok(Self(map.into_iter().collect()))
    }
}

/// A map that may be written as just its main text.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent, bound = "T: Serialize + DeserializeOwned")]
pub struct Short<T>(pub(crate) Lazy<T>);

impl<T> Short<T> {
    pub fn new(value: T) -> Self {
        Self(value.into())
    }
}

impl<T: DeserializeOwned> Deref for Short<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Serde's `untagged` would do this too, but it loses the place and the reason of a mistake in the map.
enum TextOrMap<T> {
    Text(String),
    Map(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for TextOrMap<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = TextOrMap<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("text or a map")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
                Ok(TextOrMap::Text(text.to_owned()))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map)).map(TextOrMap::Map)
            }
        }
        deserializer.deserialize_any(Either(PhantomData))
    }
}

impl<'de, T: Deserialize<'de> + From<Text>> Deserialize<'de> for Short<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return T::deserialize(deserializer).map(Self::new);
        }
        let spanned = Spanned::<TextOrMap<T>>::deserialize(deserializer)?;
        Ok(Self::new(match spanned.value {
            TextOrMap::Text(text) => Text::at(text, span(&spanned.defined).start).into(),
            TextOrMap::Map(map) => map,
        }))
    }
}

#[cfg(feature = "schema")]
mod schema {
    use std::borrow::Cow;

    use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

    use super::{Entries, Short, Text};

    macro_rules! inline_schema {
        ($type:ident $(<$inner:ident>)?, $generator:ident => $schema:tt) => {
            impl$(<$inner: JsonSchema>)? JsonSchema for $type$(<$inner>)? {
                fn inline_schema() -> bool {
                    true
                }

                fn schema_name() -> Cow<'static, str> {
                    std::any::type_name::<Self>().into()
                }

                fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                    json_schema!($schema)
                }
            }
        };
    }

    inline_schema!(Text, _generator => { "type": ["string", "number"] });
    inline_schema!(Entries<T>, generator => { "type": "object", "additionalProperties": generator.subschema_for::<T>() });
    inline_schema!(Short<T>, generator => { "anyOf": [{ "type": "string" }, generator.subschema_for::<T>()] });
}
