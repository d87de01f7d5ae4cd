//! `config.yaml`: the user's defaults for the monitor. pmctop only ever reads it.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use pmctop_catalog::yaml::{self, Text};
use pmctop_drivers::os;
use serde::Deserialize;

use super::snapshot::Kind;
pub use super::theme::Palette;
use crate::options::parse_interval;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    view: Option<String>,
    interval: Option<Text>,
    theme: Option<Palette>,
    mouse: Option<bool>,
    snapshot: Vec<Kind>,
}

pub struct Config {
    pub path: PathBuf,
    pub view: Option<String>,
    pub interval: Option<Duration>,
    pub theme: Option<Palette>,
    pub mouse: bool,
    pub snapshot: Vec<Kind>,
}

impl Config {
    pub fn read() -> Result<Self> {
        let path = os::config_folder()
            .map(|folder| folder.join("config.yaml"))
            .unwrap_or_default();
        let read = || {
            if path.exists() {
                yaml::read_text(&path)
            } else {
                Ok(String::new())
            }
        };
        let (name, text) = (path.display().to_string(), os::as_caller(read)??);
        let Written {
            view,
            interval,
            theme,
            mouse,
            snapshot,
        } = yaml::parse(&name, &text)?;
        let checked = |time: Text| {
            parse_interval(&time)
                .map_err(|why| time.locate(time.mistake(why), &text).in_file(&name, &text))
        };
        Ok(Self {
            interval: interval.map(checked).transpose()?,
            mouse: mouse.unwrap_or(true),
            snapshot: Kind::ALL
                .into_iter()
                .filter(|kind| snapshot.is_empty() || snapshot.contains(kind))
                .collect(),
            path,
            view,
            theme,
        })
    }
}
