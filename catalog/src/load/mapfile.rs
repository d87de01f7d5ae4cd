//! The `mapfile.csv` at the top of Intel's perfmon and of Linux's pmu-events, which says whose tables are whose.

use std::path::{Path, PathBuf};

use super::extension;
use crate::family::Model;
use crate::problem::Problem;
use crate::unit::HYBRID_TYPES;
use crate::yaml::read_text;

pub const NAME: &str = "mapfile.csv";

/// This CPU's tables, each with its core type on a hybrid.
pub fn tables(map: &Path, cpu: Model) -> Result<Vec<(PathBuf, Option<String>)>, Problem> {
    let Some(vendor) = cpu.vendor.cpuid_text() else {
        return Ok(Vec::new());
    };
    let id = format!("{vendor}-{}-{:X}", cpu.family, cpu.model);
    let ids = [format!("{id}-{:X}", cpu.stepping), id];
    let text = read_text(map)?;
    let mut tables = Vec::new();
    for (_, row) in super::csv::records(&text) {
        let field = |index: usize| row.get(index).unwrap_or_default();
        let pattern = || {
            regex_lite::RegexBuilder::new(&format!("^({})$", field(0)))
                .case_insensitive(true)
                .size_limit(1 << 16)
                .build()
        };
        if !["core", "hybridcore", "uncore"].contains(&field(3))
            || !pattern().is_ok_and(|pattern| ids.iter().any(|id| pattern.is_match(id)))
        {
            continue;
        }
        let path = map.with_file_name(field(2).trim_start_matches('/'));
        if path.is_dir() {
            // Linux's form: the first match wins, and names a folder.
            let files = walkdir::WalkDir::new(path)
                .max_depth(1)
                .sort_by_file_name()
                .into_iter()
                .flatten();
            return Ok(files
                .map(|entry| (entry.into_path(), None))
                .filter(|(path, _)| extension(path) == "json")
                .collect());
        }
        let core_type = HYBRID_TYPES
            .iter()
            .find(|known| known.role == field(6))
            .map(|known| known.name.to_owned());
        if path.is_file() {
            tables.push((path, core_type));
        }
    }
    // One config folder may serve machines of several vendors, so a tree with nothing for this CPU is no error.
    Ok(tables)
}
