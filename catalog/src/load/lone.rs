//! Tables that come without a mapfile, so that only their names can say whose they are.

use std::path::Path;

use super::{Loader, Table};
use crate::name::same;

impl Loader<'_> {
    /// Adds the table, but refuses what is another family's, or may be another core type's.
    pub(super) fn add_lone_table(
        &mut self,
        path: &Path,
        mut table: Table,
        usual_core_type: Option<&str>,
    ) {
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
}

/// A family that lists a table.
struct Owner {
    family: String,
    /// The unit or core type whose events the table has.
    table_of: String,
}

pub fn last_part(path: &Path) -> String {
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
