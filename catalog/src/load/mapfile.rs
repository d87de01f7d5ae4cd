//! The `mapfile.csv` at the top of Intel's perfmon and of Linux's pmu-events, which says whose tables are whose.

use std::path::{Path, PathBuf};

use super::{extension, midr};
use crate::family::Model;
use crate::numbers::parse_number;
use crate::problem::Problem;
use crate::unit::HYBRID_TYPES;
use crate::yaml::read_text;

pub const NAME: &str = "mapfile.csv";

/// A row of the map.
pub struct Listed {
    /// A file of Intel's, or a folder of Linux's. It is relative to the map's folder.
    pub path: String,
    /// On a hybrid, the core type that it is for.
    pub core_type: Option<&'static str>,
    pub has_events: bool,
}

/// The rows of a map's text that are for this CPU, and of a kind that we read.
pub fn listed(text: &str, cpu: Model) -> Vec<Listed> {
    let mut rows = Vec::new();
    for (_, row) in super::csv::records(text) {
        let field = |index: usize| row.get(index).unwrap_or_default();
        let has_events = ["core", "hybridcore", "uncore"].contains(&field(3));
        if !has_events && !["metrics", "retire latency"].contains(&field(3))
            || !matches(field(0), cpu)
        {
            continue;
        }
        let core_type = HYBRID_TYPES.iter().find(|known| known.role == field(6));
        let path = field(2).trim_start_matches('/').to_owned();
        let is_folder = extension(Path::new(&path)) != "json";
        rows.push(Listed {
            path,
            core_type: core_type.map(|known| known.name),
            has_events,
        });
        // In Linux's form, the first match wins.
        if is_folder {
            break;
        }
    }
    rows
}

/// The pattern is a MIDR for Arm, and a regular expression over CPUID's numbers for x86.
fn matches(pattern: &str, cpu: Model) -> bool {
    let Some(vendor) = cpu.vendor.cpuid_text() else {
        return parse_number(pattern).and_then(|midr| midr::is_at_least(cpu, midr)) == Some(true);
    };
    let id = format!("{vendor}-{}-{:X}", cpu.family, cpu.model);
    let ids = [format!("{id}-{:X}", cpu.stepping), id];
    // Most patterns are plain text, and compiling them all would take longer than reading the tables.
    if pattern
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || c == '-')
    {
        return ids.iter().any(|id| id.eq_ignore_ascii_case(pattern));
    }
    let pattern = regex_lite::RegexBuilder::new(&format!("^({pattern})$"))
        .case_insensitive(true)
        .size_limit(1 << 16)
        .build();
    pattern.is_ok_and(|pattern| ids.iter().any(|id| pattern.is_match(id)))
}

/// This CPU's files in the map's tree, each with its core type on a hybrid.
///
/// One config folder may serve machines of several vendors, so a tree with nothing for this CPU is no error.
pub fn tables(
    map: &Path,
    cpu: Model,
    with_metrics: bool,
) -> Result<Vec<(PathBuf, Option<&'static str>)>, Problem> {
    let mut tables = Vec::new();
    for row in listed(&read_text(map)?, cpu) {
        let path = map.with_file_name(&row.path);
        if path.is_dir() {
            tables.extend(json_files(&path).map(|file| (file, None)));
        } else if path.is_file() && (row.has_events || with_metrics) {
            tables.push((path, row.core_type));
        }
    }
    Ok(tables)
}

/// The texts of the files beside the nearest map above this file. They have the architecture's standard events.
pub fn standard_texts(file: &Path) -> Result<Vec<String>, Problem> {
    let file = std::path::absolute(file).map_err(|error| Problem::with(file.display(), error))?;
    let top = file.ancestors().find(|folder| folder.join(NAME).is_file());
    top.into_iter()
        .flat_map(json_files)
        .map(|path| read_text(&path))
        .collect()
}

fn json_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = walkdir::WalkDir::new(folder)
        .max_depth(1)
        .sort_by_file_name();
    let paths = entries
        .into_iter()
        .flatten()
        .map(walkdir::DirEntry::into_path);
    paths.filter(|path| extension(path) == "json")
}
