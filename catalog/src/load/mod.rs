//! Reads what `--load` names: our YAML, perf-cpp's CSV, Intel's and Linux's JSON, and trees of those.

mod csv;
mod json;
mod mapfile;

use std::path::Path;

use indexmap::IndexMap;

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

/// A link that we may not follow counts as a file, so that reading it reports the refusal.
fn may_be_file(path: &Path) -> bool {
    match path.metadata() {
        Ok(found) => found.is_file(),
        Err(error) => error.kind() == std::io::ErrorKind::PermissionDenied,
    }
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
            let found = entry.path();
            let is_named = entry.depth() == 0;
            if found.join(mapfile::NAME).is_file() {
                entries.skip_current_dir();
                self.read_tree(&found.join(mapfile::NAME))?;
            } else if found.file_name().is_some_and(|name| name == mapfile::NAME) {
                self.read_tree(found)?;
            } else if !found.is_dir()
                && (is_named
                    || may_be_file(found)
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
            let name = path.display().to_string();
            let text = yaml::read_text(&path)?;
            self.add_table(
                name.clone(),
                json::rows(&name, &text)?,
                core_type.as_deref(),
            );
        }
        Ok(())
    }

    /// `is_named` tells a file that the user named from one found in a folder.
    fn read_file(&mut self, path: &Path, is_named: bool) -> Result<(), Problem> {
        let name = path.display().to_string();
        let text = yaml::read_text(path)?;
        let (rows, core_type) = match &*extension(path) {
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
        self.add_lone_table(path, rows, core_type);
        Ok(())
    }

    /// Adds a table that came without a mapfile, so that only its name can say whose it is.
    fn add_lone_table(&mut self, path: &Path, rows: Vec<Row>, usual_core_type: Option<&str>) {
        let hardware = self.hardware;
        let name = path.display().to_string();
        let owners = self.owners(path);
        let ours = owners.iter().find(|owner| owner.family == hardware.name);
        let core_type = match ours {
            Some(owner) => {
                let mut core_types = hardware.cores.iter().map(|(name, _)| &**name);
                core_types.find(|name| *name == owner.table_of)
            }
            None => usual_core_type,
        };
        let mut checked = Vec::new();
        for row in rows {
            let lacks_core_type = hardware.cores.len() > 1
                && core_type.or(row.core_type).is_none()
                && row.event.spec.starts_with("cpu/");
            checked.push(match owners.first() {
                Some(other) if ours.is_none() && hardware.is_exact() => row.refuse(format_args!(
                    "is from {name}, a table for {}, and this CPU is {}",
                    other.family, hardware.name
                )),
                _ if lacks_core_type => row.refuse(format_args!(
                    "is from {name}, which does not say its core type; load the tree with its mapfile"
                )),
                _ => row,
            });
        }
        self.add_table(name, checked, core_type);
    }

    /// The families that have a table with the name of this file or of its folder.
    fn owners(&self, path: &Path) -> Vec<Owner> {
        let names = [
            last_part(path),
            path.parent().map(last_part).unwrap_or_default(),
        ];
        let is_this = |table: &str| {
            let table = last_part(Path::new(table.trim()));
            names.iter().any(|name| same(name, &table))
        };
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let stem = stem.replace(['-', '_'], "");
        let mut owners = Vec::new();
        for hardware in self.families {
            let owner = |table_of: &str| Owner {
                family: hardware.name.clone(),
                table_of: table_of.to_owned(),
            };
            for (table_of, tables) in hardware.family.tables.iter() {
                if tables.split(',').any(is_this) {
                    owners.push(owner(table_of));
                }
            }
            // perf-cpp names a table after its family, and lists the performance cores' events.
            if same(&stem, &hardware.name.replace('-', "")) {
                owners.push(owner("p"));
            }
        }
        owners
    }

    /// Adds a file for each core type that the rows are for.
    fn add_table(&mut self, path: String, rows: Vec<Row>, core_type: Option<&str>) {
        let is_hybrid = self.hardware.cores.len() > 1;
        let usual_core_type = if is_hybrid { core_type } else { None };
        let mut parts: IndexMap<Option<&str>, Vec<_>> = IndexMap::new();
        for row in rows {
            let events = parts.entry(row.core_type.or(usual_core_type)).or_default();
            events.push((Text::at(row.name, 0), Short::new(row.event)));
        }
        // A CPU with one core type takes a hybrid table's only part.
        let takes_any_part = !is_hybrid && parts.keys().flatten().count() == 1;
        for (part, events) in parts {
            let families = match part {
                Some(part) if !takes_any_part => {
                    vec![Text::at(format!("{}/{part}", self.hardware.name), 0)]
                }
                _ => Vec::new(),
            };
            self.loaded.tables.push(File {
                path: path.clone(),
                text: String::new(),
                built_in: false,
                definitions: DefinitionFile {
                    families,
                    events: Entries(events),
                    ..DefinitionFile::default()
                },
            });
        }
    }
}

/// A family that lists a table.
struct Owner {
    family: String,
    /// The unit or core type whose events the table has.
    table_of: String,
}

fn last_part(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}
