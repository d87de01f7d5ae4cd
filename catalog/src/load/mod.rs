//! Reads what `--load` names: our YAML, perf-cpp's CSV, Intel's, Linux's and Arm's JSON, and trees of those.

mod arm;
mod csv;
mod finish;
mod json;
pub mod mapfile;
mod metrics;
mod midr;
mod record;

use std::path::Path;

use indexmap::IndexMap;

use self::arm::ArmFile;
pub use self::finish::Precedence;
use self::metrics::VendorMetric;
use crate::definitions::{DefinitionFile, Event, File};
use crate::family::{CpuModel, Model, Vendor};
use crate::name::{Folded, excerpt, same};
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
        if let Some(only) = self.only
            && !Folded(text)
                .to_string()
                .contains(&format!("\"{}\"", Folded(only)))
        {
            return Ok(Table::default());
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
            return json::table(&name, text, options);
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

    /// Adds a table that came without a mapfile, so that only its name can say whose it is.
    fn add_lone_table(&mut self, path: &Path, mut table: Table, usual_core_type: Option<&str>) {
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
        if let (Some(other), None) = (owners.first(), ours)
            && hardware.is_exact()
        {
            let (theirs, own) = (&other.family, &hardware.name);
            table.refuse(&format!(
                "is from {name}, a table for {theirs}, and this CPU is {own}"
            ));
        } else if hardware.cores.len() > 1 && core_type.is_none() {
            let why = format!(
                "is from {name}, which does not say its core type; load the tree with its mapfile"
            );
            for row in std::mem::take(&mut table.rows) {
                let lacks_type = row.core_type.is_none() && row.event.spec.starts_with("cpu/");
                table
                    .rows
                    .push(if lacks_type { row.refuse(&why) } else { row });
            }
            for metric in &mut table.metrics {
                if metric.core_type.is_none() && metric.name.starts_with("tma_") {
                    metric.refused = Some(why.clone());
                }
            }
        }
        self.add_table(name, table, core_type);
    }

    /// The families that have a table with the name of this file or of its folder.
    fn owners(&self, path: &Path) -> Vec<Owner> {
        let names = [
            last_part(path),
            events_file_of(&last_part(path)),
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

/// The name of Intel's file of core events that goes with a file of metrics or latencies.
fn events_file_of(name: &str) -> String {
    let mut stem = name.trim_end_matches(".json").to_owned();
    for word in [
        "hbm_metrics",
        "_metrics",
        "_retire_latency",
        "_perf",
        "_core",
    ] {
        stem = stem.replace(word, "");
    }
    if name.contains("_metrics") || name.contains("_retire_latency") {
        format!("{stem}_core.json")
    } else {
        name.to_owned()
    }
}
