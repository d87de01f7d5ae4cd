//! Reads what `--load` names: our YAML, perf-cpp's CSV, Intel's, Linux's and Arm's JSON, and trees of those.

mod arm;
mod csv;
mod finish;
mod json;
mod lone;
pub mod mapfile;
mod metrics;
mod midr;
mod record;

use std::path::Path;

use indexmap::IndexMap;

use self::arm::ArmFile;
pub use self::finish::Precedence;
use self::lone::last_part;
use self::metrics::VendorMetric;
use crate::definitions::{DefinitionFile, Event, File};
use crate::family::{CpuModel, Model, Vendor};
use crate::name::excerpt;
use crate::problem::Problem;
use crate::yaml::{self, Entries, Short, Text};

/// The most files that one path may hold.
pub const MAX_FILES: usize = 4096;
/// The most events in one table.
pub const MAX_EVENTS: usize = 100_000;
/// The most metrics in one table.
pub const MAX_METRICS: usize = 4096;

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

/// What one of a vendor's files holds.
#[derive(Default)]
struct Table {
    rows: Vec<Row>,
    metrics: Vec<VendorMetric>,
    /// The mean retire latencies of events, for formulas to use where nobody measures them.
    latencies: Vec<(String, f64)>,
}

impl Table {
    fn check_size(path: &str, metrics: usize) -> Result<(), Problem> {
        if metrics > MAX_METRICS {
            return Err(Problem::with(
                path,
                format!("the file has more than {MAX_METRICS} metrics"),
            ));
        }
        Ok(())
    }

    fn is_empty(&self) -> bool {
        self.rows.is_empty() && self.metrics.is_empty() && self.latencies.is_empty()
    }

    fn refuse(&mut self, why: &str) {
        let rows = std::mem::take(&mut self.rows);
        self.rows = rows.into_iter().map(|row| row.refuse(why)).collect();
        for metric in &mut self.metrics {
            metric.refused = Some(why.to_owned());
        }
        self.latencies.clear();
    }
}

#[derive(Default)]
pub struct Loaded {
    /// Files in our own form, yet to be checked.
    pub definitions: Vec<File>,
    /// Vendors' tables, as files of events and of metrics.
    pub tables: Vec<File>,
}

pub struct Loader<'a> {
    model: Model,
    hardware: &'a CpuModel,
    /// Every family, to tell whose table a file is.
    families: &'a [CpuModel],
    /// The one event to read, if not everything is wanted.
    only: Option<&'a str>,
    loaded: Loaded,
    /// Each file's path and metrics. They wait for the events and metrics of the other files.
    metrics: Vec<(String, Vec<VendorMetric>)>,
    latencies: Vec<(String, f64)>,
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

impl<'a> Loader<'a> {
    pub fn new(model: Model, hardware: &'a CpuModel, families: &'a [CpuModel]) -> Self {
        Self {
            model,
            hardware,
            families,
            only: None,
            loaded: Loaded::default(),
            metrics: Vec::new(),
            latencies: Vec::new(),
        }
    }

    /// Makes it read just the event of this name from vendors' JSON, which takes a fraction of the time.
    pub fn only(self, event: Option<&'a str>) -> Self {
        Self {
            only: event,
            ..self
        }
    }

    /// Reads a file, or the files in a folder. Of a tree with a `mapfile.csv`, reads only this CPU's.
    pub fn read(&mut self, path: &Path) -> Result<(), Problem> {
        self.walk(path, true)
    }

    /// Reads a path that was found in a folder. A file of another kind, or for another CPU, is then no mistake.
    pub fn find(&mut self, path: &Path) -> Result<(), Problem> {
        self.walk(path, false)
    }

    fn walk(&mut self, path: &Path, is_named: bool) -> Result<(), Problem> {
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
            let is_named = is_named && entry.depth() == 0;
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
        for (path, core_type) in mapfile::tables(map, self.model, self.only.is_none())? {
            let table = self.read_json(&path, &yaml::read_text(&path)?, false)?;
            self.add_table(path.display().to_string(), table, core_type);
        }
        Ok(())
    }

    /// `is_named` tells a file that the user named from one found in a folder.
    fn read_file(&mut self, path: &Path, is_named: bool) -> Result<(), Problem> {
        let name = path.display().to_string();
        // Intel keeps the metrics of the parts with on-package memory beside the usual ones, under the same names.
        if !is_named && last_part(path).contains("hbm_metrics") {
            return Ok(());
        }
        let text = yaml::read_text(path)?;
        let (table, core_type) = match &*extension(path) {
            "json" => (self.read_json(path, &text, is_named)?, None),
            "csv" | "tsv" | "txt" => {
                let table = Table {
                    rows: csv::rows(&name, &text)?,
                    ..Table::default()
                };
                // The kernel gives raw events to the performance cores.
                (table, Some("p"))
            }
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
        if table.is_empty() && is_named {
            return Err(Problem::with(
                name,
                "the file holds no events and no metrics",
            ));
        }
        self.add_lone_table(path, table, core_type);
        Ok(())
    }

    fn read_json(&self, path: &Path, text: &str, is_named: bool) -> Result<Table, Problem> {
        let name = path.display().to_string();
        let mut place = None;
        if let Some(only) = self.only {
            place = json::find_name(text, only);
            if place.is_none() {
                return Ok(Table::default());
            }
        }
        let is_arm = self.model.vendor == Vendor::Arm;
        let Some(file) = ArmFile::parse(&name, text)? else {
            let mut standard = Vec::new();
            if text.contains("\"ArchStdEvent\"") {
                standard = mapfile::standard_texts(path)?;
            }
            let options = json::Options {
                standard: &standard,
                only: self.only,
                is_arm,
            };
            // Parsing one record costs a small part of parsing the file. Braces in its description may spoil that.
            let record = place.and_then(|place| json::record_around(text, place));
            let short =
                record.and_then(|record| json::table(&name, &format!("[{record}]"), options).ok());
            return match short {
                Some(table) if !table.rows.is_empty() => Ok(table),
                _ => json::table(&name, text, options),
            };
        };
        let product = &file.product_configuration;
        // Where the system does not say which Arm core this is, the user's word is taken.
        if product.describes(self.model) || is_named && is_arm && self.model.model == 0 {
            return file.table(&name);
        }
        // Arm's files lie in one folder, with no map.
        if !is_named {
            return Ok(Table::default());
        }
        let mut table = file.table(&name)?;
        let core = excerpt(&product.product_name);
        table.refuse(&format!(
            "is from {name}, a table for another CPU or revision ({core})"
        ));
        Ok(table)
    }

    /// Adds a file for each core type that the rows are for.
    fn add_table(&mut self, path: String, mut table: Table, core_type: Option<&str>) {
        let is_hybrid = self.hardware.cores.len() > 1;
        let usual_core_type = if is_hybrid { core_type } else { None };
        for metric in &mut table.metrics {
            metric.core_type = metric
                .core_type
                .take()
                .or(usual_core_type.map(str::to_owned));
        }
        if !table.metrics.is_empty() {
            self.metrics.push((path.clone(), table.metrics));
        }
        self.latencies.extend(table.latencies);
        let mut parts: IndexMap<Option<&str>, Vec<_>> = IndexMap::new();
        for row in table.rows {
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
