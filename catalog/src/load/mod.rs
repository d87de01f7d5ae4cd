//! Reads what `--load` names: our YAML, perf-cpp's CSV, Intel's and Linux's JSON, and trees of those.

mod csv;
mod json;
mod mapfile;

use std::path::Path;

use crate::definitions::{DefinitionFile, Event, File};
use crate::family::{CpuModel, Model};
use crate::name::same;
use crate::problem::Problem;
use crate::yaml::{self, Entries, Short, Text};

/// The most files that one path may hold.
pub const MAX_FILES: usize = 4096;
/// The most events in one table.
pub const MAX_EVENTS: usize = 100_000;

/// One event of a vendor's table.
struct Row {
    name: String,
    event: Event,
    /// On a hybrid, the core type that the table gives it to.
    core_type: Option<&'static str>,
}

impl Row {
    fn new(name: &str, spec: String) -> Self {
        let event = Event {
            spec: Text::at(spec, 0),
            vendor: Some(name.to_owned()),
            ..Event::default()
        };
        Self {
            name: name.to_owned(),
            event,
            core_type: None,
        }
    }

    fn refuse(mut self, why: impl std::fmt::Display) -> Self {
        self.event.refused = Some(format!("`{}` {why}", self.name));
        self
    }
}

#[derive(Default)]
pub struct Loaded {
    /// Files in our own form, yet to be checked.
    pub definitions: Vec<File>,
    /// Vendors' tables, as files of events.
    pub tables: Vec<File>,
}

pub struct Loader<'a> {
    pub model: Model,
    pub hardware: &'a CpuModel,
    /// Every family, to tell whose table a file is.
    pub families: &'a [CpuModel],
    pub loaded: Loaded,
}

fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase()
}

impl Loader<'_> {
    /// Reads a file, or the files in a folder. Of a tree with a `mapfile.csv`, reads only this CPU's.
    pub fn read(&mut self, path: &Path) -> Result<(), Problem> {
        let mut entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter();
        for _ in 0..MAX_FILES {
            let Some(entry) = entries.next() else {
                return Ok(());
            };
            let entry = entry.map_err(|error| match error.io_error() {
                Some(cause) => Problem::with(error.path().unwrap_or(path).display(), cause),
                None => Problem::with(path.display(), error),
            })?;
            let (found, is_named) = (entry.path(), entry.depth() == 0);
            if found.join(mapfile::NAME).is_file() {
                entries.skip_current_dir();
                self.read_tree(&found.join(mapfile::NAME))?;
            } else if found.file_name().is_some_and(|name| name == mapfile::NAME) {
                self.read_tree(found)?;
            } else if !found.is_dir()
                && (is_named
                    || found.is_file()
                        && ["yaml", "yml", "csv", "json"].contains(&&*extension(found)))
            {
                self.read_file(found, is_named)?;
            }
        }
        Err(Problem::with(
            path.display(),
            format!("the folder holds more than {MAX_FILES} files; name the ones to load"),
        ))
    }

    fn read_tree(&mut self, map: &Path) -> Result<(), Problem> {
        for (path, core_type) in mapfile::tables(map, self.model)? {
            let (name, text) = (path.display().to_string(), yaml::read_text(&path)?);
            self.add_table(
                name.clone(),
                json::rows(&name, &text)?,
                core_type.as_deref(),
            );
        }
        Ok(())
    }

    fn read_file(&mut self, path: &Path, is_named: bool) -> Result<(), Problem> {
        let (name, text) = (path.display().to_string(), yaml::read_text(path)?);
        let (mut rows, mut core_type) = match &*extension(path) {
            "json" => (json::rows(&name, &text)?, None),
            // The kernel gives raw events to the performance cores.
            "csv" | "tsv" | "txt" => (csv::rows(&name, &text)?, Some("p")),
            _ => {
                let definitions = yaml::parse(&name, &text)?;
                self.loaded.definitions.push(File {
                    path: name,
                    text,
                    built_in: false,
                    definitions,
                });
                return Ok(());
            }
        };
        if rows.is_empty() && is_named {
            return Err(Problem::with(name, "the file holds no events"));
        }
        let owners = self.owners(path);
        let ours = owners
            .iter()
            .find(|(family, _)| *family == self.hardware.name);
        core_type = ours.map_or(core_type, |(_, key)| {
            self.hardware
                .cores
                .iter()
                .find(|(name, _)| name == key)
                .map(|(name, _)| &**name)
        });
        let refusal = match owners.first() {
            Some((other, _)) if ours.is_none() && self.hardware.is_exact() => Some(format!(
                "is from {name}, a table for {other}, and this CPU is {}",
                self.hardware.name
            )),
            _ => None,
        };
        let is_ambiguous = |row: &Row| {
            self.hardware.cores.len() > 1
                && core_type.or(row.core_type).is_none()
                && row.event.spec.starts_with("cpu/")
        };
        let refuse = |row: Row| match &refusal {
            Some(why) => row.refuse(why),
            None if is_ambiguous(&row) => row.refuse(format_args!(
                "is from {name}, which does not say its core type; load the tree with its mapfile"
            )),
            None => row,
        };
        rows = rows.into_iter().map(refuse).collect();
        self.add_table(name, rows, core_type.map(str::to_owned).as_deref());
        Ok(())
    }

    /// The families that have a table of this name, each with what it is the table of.
    fn owners(&self, path: &Path) -> Vec<(String, String)> {
        let last = |path: &Path| {
            path.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        let names = [last(path), path.parent().map(last).unwrap_or_default()];
        let stem = path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .replace(['-', '_'], "");
        let mut owners = Vec::new();
        for hardware in self.families {
            let is_this = |table: &str| {
                names
                    .iter()
                    .any(|name| same(name, &last(Path::new(table.trim()))))
            };
            let tables = hardware
                .family
                .tables
                .iter()
                .filter(|(_, tables)| tables.split(',').any(is_this));
            let by_name = same(&stem, &hardware.name.replace('-', "")).then_some("p");
            owners.extend(
                tables
                    .map(|(key, _)| key)
                    .chain(by_name)
                    .map(|key| (hardware.name.clone(), key.to_owned())),
            );
        }
        owners
    }

    /// Adds a file for each core type that the rows are for.
    fn add_table(&mut self, path: String, rows: Vec<Row>, core_type: Option<&str>) {
        let mut parts: Vec<(Option<&str>, Vec<_>)> = Vec::new();
        for row in rows {
            let part = row
                .core_type
                .or(core_type)
                .filter(|_| self.hardware.cores.len() > 1 || row.core_type.is_some());
            let index = parts
                .iter()
                .position(|(known, _)| *known == part)
                .unwrap_or_else(|| {
                    parts.push((part, Vec::new()));
                    parts.len() - 1
                });
            parts[index]
                .1
                .push((Text::at(row.name, 0), Short::new(row.event)));
        }
        // A CPU with one core type takes a hybrid table's only part.
        let is_only_part = parts.iter().filter(|(part, _)| part.is_some()).count() == 1
            && self.hardware.cores.len() == 1;
        for (part, events) in parts {
            let families = part
                .filter(|_| !is_only_part)
                .map(|part| Text::at(format!("{}/{part}", self.hardware.name), 0));
            let definitions = DefinitionFile {
                families: families.into_iter().collect(),
                events: Entries(events),
                ..DefinitionFile::default()
            };
            self.loaded.tables.push(File {
                path: path.clone(),
                text: String::new(),
                built_in: false,
                definitions,
            });
        }
    }
}
