//! The lines of a recording. These types are the file format, so a key here is never renamed or removed.
//!
//! A new key needs a default, for the files that lack it. Keys and lines that we do not know are passed over.

mod changes;
mod column;
mod end;
mod formula;
mod machine;
mod plan;
mod profile;
mod run;
mod sample;
mod target;
mod thread;

use std::io;

pub(crate) use changes::ChangesLine;
pub(crate) use end::EndLine;
pub use end::{CommandEnd, End};
pub(crate) use formula::step_word;
pub(crate) use plan::{BesidePlanLine, PlanLine};
use pmctop_catalog::name::excerpt;
pub(crate) use profile::{MAX_CHAIN, ProfileWriter};
pub use run::Run;
pub(crate) use run::RunLine;
pub(crate) use sample::SampleLine;
use serde::de::{DeserializeOwned, IntoDeserializer, value};
use serde::{Deserialize, Deserializer, Serialize};

use crate::sample::Track;

#[derive(Serialize, Deserialize)]
pub struct Header {
    /// The format's version.
    pub pmctop_recording: u32,
    #[serde(default)]
    pub written_by: String,
    /// The file has an [`EndLine`] unless it was cut short.
    #[serde(default)]
    pub has_end: bool,
    /// It is one of the files of a recorder's folder, which that recorder may delete.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_part: bool,
}

impl Header {
    pub(crate) fn of_version(version: u32) -> Self {
        Self {
            pmctop_recording: version,
            written_by: format!("pmctop {}", env!("CARGO_PKG_VERSION")),
            has_end: false,
            is_part: false,
        }
    }
}

/// A line's first key tells its kind, so that seeking parses nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LineKind {
    Header,
    Plan(Track),
    Changes,
    Sample,
    Run,
    End,
    Unknown,
}

impl LineKind {
    pub fn of(line: &[u8]) -> Self {
        match line.splitn(3, |&byte| byte == b'"').nth(1) {
            Some(b"pmctop_recording") => Self::Header,
            Some(b"plan") => Self::Plan(Track::Main),
            Some(b"tasks_plan") => Self::Plan(Track::Tasks),
            Some(b"functions_plan") => Self::Plan(Track::Functions),
            Some(b"changes") => Self::Changes,
            Some(b"time") => Self::Sample,
            Some(b"run") => Self::Run,
            Some(b"end") => Self::End,
            _ => Self::Unknown,
        }
    }
}

pub fn parse<T: DeserializeOwned>(line: &[u8]) -> io::Result<T> {
    serde_json::from_slice(line).map_err(|error| io::Error::other(excerpt(&error.to_string())))
}

/// The meaning of a word, unless it comes from a later release.
fn word<T: DeserializeOwned>(text: &str) -> Option<T> {
    T::deserialize(IntoDeserializer::<value::Error>::into_deserializer(text)).ok()
}

/// For a word that changes no value, so that one we do not know need not keep a file from opening.
fn if_known<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    from: D,
) -> Result<Option<T>, D::Error> {
    Ok(Option::<String>::deserialize(from)?
        .as_deref()
        .and_then(word))
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
