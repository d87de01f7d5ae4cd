//! `pmctop tables`

mod pinned;
mod supply;
mod update;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;
use pmctop_catalog::definitions::File;
use pmctop_core::catalog::Catalog;
use pmctop_core::source::Host;
use serde_json::{Value, json};

use crate::listing::Listing;
use crate::options::OutputOptions;
use crate::sink::tell;

#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "Examples:
  pmctop tables
  pmctop tables --family sapphirerapids --format json"
)]
pub struct Tables {
    #[command(subcommand)]
    action: Option<Action>,
    /// For this family, and not for this machine
    #[arg(long)]
    family: Option<String>,
    #[command(flatten)]
    output: OutputOptions,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download this CPU's tables; no other command uses the network
    Update(update::Update),
}

/// The built-in definitions of a family, or else of this machine.
fn catalog(family: Option<&str>) -> Result<Catalog> {
    Ok(match family {
        Some(family) => Catalog::for_family(family)?,
        None => Catalog::for_cpu(&Host::detect()?.machine.identity),
    })
}

impl Tables {
    pub fn run(self) -> Result<ExitCode> {
        if let Some(Action::Update(update)) = self.action {
            return update.run();
        }
        let catalog = catalog(self.family.as_deref())?;
        let tables = catalog.load_tables()?;
        if tables.is_empty() {
            let folders = pmctop_core::tables::folders();
            let folders = folders.iter().map(|folder| folder.display()).join(" or ");
            tell(format_args!(
                "this CPU has no tables in {folders}; `pmctop tables update` fetches them"
            ));
        }
        // On a hybrid, a file has a part for each core type.
        let paths = tables.iter().map(|file| file.path.as_str()).unique();
        const KEYS: &[&str] = &["file", "events", "metrics", "from"];
        Listing {
            keys: KEYS,
            in_table: KEYS,
            records: paths.map(|path| record(path, tables)).collect(),
        }
        .print(&self.output)
    }
}

fn record(path: &str, tables: &[File]) -> Vec<Value> {
    let parts = tables
        .iter()
        .filter(|file| file.path == path)
        .map(|file| &file.definitions);
    let events = parts.clone().flat_map(|part| part.events.iter());
    let metrics = parts.flat_map(|part| part.metrics.iter());
    let pinned = pinned::files().find(|file| Path::new(path).ends_with(file.path));
    let origin = match (pinned, supply::read(Path::new(path))) {
        (Some(file), Ok(bytes)) if file.matches(&bytes) => file.origin.title,
        _ => "your own, or another release's",
    };
    vec![
        json!(path),
        json!(events.filter(|(_, event)| !event.is_helper).count()),
        json!(metrics.unique_by(|(name, _)| *name).count()),
        json!(origin),
    ]
}
