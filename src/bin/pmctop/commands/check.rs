//! `pmctop check`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use pmctop_core::catalog::Catalog;
use pmctop_core::verdict::unknown_levels;
use serde_json::json;

use crate::listing::Listing;
use crate::options::OutputOptions;
use crate::session::own_definitions;
use crate::sink::tell;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pmctop check my-metrics.yaml
  pmctop check ~/.config/pmctop/definitions")]
pub struct Check {
    /// Files or folders
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputOptions,
}

impl Check {
    pub fn run(self) -> Result<ExitCode> {
        let mut catalog = Catalog::for_cpu(&pmctop_drivers::cpuid::identify());
        // The files may use names from the user's own. A mistake in those is not what was asked about.
        let _ = catalog.load(own_definitions().as_slice());
        let known = catalog.files.len();
        catalog.load(&self.files)?;
        if catalog.files.len() == known {
            tell(
                "no file was checked: found no definitions, and no vendor's table for this CPU; name each file",
            );
        }
        for warning in unknown_levels(&catalog.files[known..]) {
            tell(warning);
        }
        let summary = |file: &pmctop_catalog::definitions::File| {
            let all = &file.definitions;
            vec![
                json!(file.path),
                json!(all.events.0.len()),
                json!(all.metrics.0.len()),
                json!(all.views.0.len()),
                json!("ok"),
            ]
        };
        const KEYS: &[&str] = &["file", "events", "metrics", "views", "status"];
        Listing {
            keys: KEYS,
            in_table: KEYS,
            records: catalog.files[known..].iter().map(summary).collect(),
        }
        .print(&self.output)
    }
}
