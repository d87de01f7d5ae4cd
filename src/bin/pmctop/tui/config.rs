//! `config.yaml`: the user's defaults for the monitor. pmctop only ever reads it.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use pmctop_catalog::yaml::{self, Text};
use pmctop_drivers::os;
use serde::Deserialize;

use crate::options::parse_interval;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Palette {
    /// Middle tones, which suit any background
    Auto,
    Dark,
    Light,
    /// No colour
    Mono,
}

impl Palette {
    /// `NO_COLOR` outranks the config file, but not an option.
    pub fn choose(option: Option<Self>, configured: Option<Self>) -> Self {
        match option {
            Some(palette) => palette,
            None if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) => {
                Self::Mono
            }
            None => configured.unwrap_or(Self::Auto),
        }
    }

    pub fn next(self) -> Self {
        match self {
            Self::Auto => Self::Dark,
            Self::Dark => Self::Light,
            Self::Light => Self::Mono,
            Self::Mono => Self::Auto,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SnapshotFormat {
    Csv,
    Json,
    Html,
    Markdown,
}

impl SnapshotFormat {
    const ALL: [Self; 4] = [Self::Csv, Self::Json, Self::Html, Self::Markdown];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Json => "json",
            Self::Html => "html",
            Self::Markdown => "md",
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    view: Option<String>,
    interval: Option<Text>,
    theme: Option<Palette>,
    mouse: Option<bool>,
    snapshot: Vec<SnapshotFormat>,
}

pub struct Config {
    pub path: PathBuf,
    pub view: Option<String>,
    pub interval: Option<Duration>,
    pub theme: Option<Palette>,
    pub mouse: bool,
    pub snapshot: Vec<SnapshotFormat>,
}

impl Config {
    pub fn read() -> Result<Self> {
        let path = os::config_folder()
            .map(|folder| folder.join("config.yaml"))
            .unwrap_or_default();
        let text = os::as_caller(|| {
            if path.exists() {
                yaml::read_text(&path)
            } else {
                Ok(String::new())
            }
        })??;
        let name = path.display().to_string();
        let file: ConfigFile = yaml::parse(&name, &text)?;
        let mut interval = None;
        if let Some(time) = &file.interval {
            let parsed = parse_interval(time);
            interval = Some(
                parsed
                    .map_err(|why| time.locate(time.mistake(why), &text).in_file(&name, &text))?,
            );
        }
        let mut snapshot = SnapshotFormat::ALL.to_vec();
        if !file.snapshot.is_empty() {
            snapshot.retain(|format| file.snapshot.contains(format));
        }
        Ok(Self {
            path,
            view: file.view,
            interval,
            theme: file.theme,
            mouse: file.mouse.unwrap_or(true),
            snapshot,
        })
    }
}
