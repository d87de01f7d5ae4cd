//! `pmctop tables update`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use pmctop_catalog::family::Model;
use pmctop_catalog::load::mapfile;
use pmctop_core::tables::own_folder;
use pmctop_drivers::os;

use super::pinned::{self, PinnedFile};
use super::supply::{self, Supply};
use crate::sink::tell;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pmctop tables update
  pmctop tables update --all --to tables    for a machine that is offline
  pmctop tables update --from tables        on that machine")]
pub struct Update {
    /// Every CPU's tables, and not just this one's
    #[arg(long, conflicts_with = "family")]
    all: bool,
    /// This family's tables, and not this machine's
    #[arg(long)]
    family: Option<String>,
    /// Take them from a folder that --to has filled, or from a server that has one
    #[arg(long, value_name = "FOLDER|URL")]
    from: Option<PathBuf>,
    /// Put them here, and not in `tables` of the config folder
    #[arg(long, value_name = "FOLDER")]
    to: Option<PathBuf>,
}

/// An update in which nothing is written until every file has arrived and passed its check.
struct Staging {
    supply: Supply,
    folder: PathBuf,
    /// The files that the folder lacks, or has in another version.
    new: Vec<(PinnedFile, Vec<u8>)>,
    tables: usize,
}

impl Update {
    pub fn run(self) -> Result<ExitCode> {
        let folder = self.to.clone().or_else(own_folder);
        let mut staging = Staging {
            supply: Supply::new(self.from.as_deref())?,
            folder: folder.context("there is no config folder; name a folder with --to")?,
            new: Vec::new(),
            tables: 0,
        };
        if self.all {
            staging.add_all()?;
        } else {
            staging.add_those_of(super::catalog(self.family.as_deref())?.model())?;
        }
        let folder = &staging.folder;
        if self.to.is_none() {
            os::create_folder(folder)
                .with_context(|| format!("cannot create {}", folder.display()))?;
        }
        // The maps come last, so that a first update that is cut short leaves no half-written table in use.
        staging
            .new
            .sort_by_key(|(file, _)| file.path.ends_with(mapfile::NAME));
        for (file, bytes) in &staging.new {
            let path = folder.join(file.path);
            write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
        }
        let state = if staging.new.is_empty() {
            "were up to date"
        } else {
            "are now"
        };
        tell(format_args!(
            "{} tables {state} in {}",
            staging.tables,
            folder.display()
        ));
        Ok(ExitCode::SUCCESS)
    }
}

impl Staging {
    /// Gives the file's bytes, from the folder itself if it has them already.
    fn add(&mut self, file: PinnedFile) -> Result<Vec<u8>> {
        self.tables += usize::from(file.is_table());
        if let Ok(bytes) = supply::read(&self.folder.join(file.path))
            && file.matches(&bytes)
        {
            return Ok(bytes);
        }
        let bytes = self.supply.get(&file)?;
        self.new.push((file, bytes.clone()));
        Ok(bytes)
    }

    /// A folder may have the tables of only some CPUs. Those that it has always come with their licence and map.
    fn add_all(&mut self) -> Result<()> {
        let all = pinned::files().filter(PinnedFile::is_table);
        let (absent, present): (Vec<_>, Vec<_>) = all.partition(|file| self.supply.lacks(file));
        if present.is_empty() {
            bail!("the folder has no tables; `pmctop tables update --all --to FOLDER` fills one");
        }
        for file in pinned::files().filter(|file| !file.is_table()) {
            if present
                .iter()
                .any(|table| vendor_of(table) == vendor_of(&file))
            {
                self.add(file)?;
            }
        }
        for file in present {
            self.add(file)?;
        }
        if let Some(first) = absent.first() {
            tell(format_args!(
                "the folder lacks {} tables, such as {}",
                absent.len(),
                first.path
            ));
        }
        Ok(())
    }

    fn add_those_of(&mut self, cpu: Model) -> Result<()> {
        let vendor = cpu.vendor.name();
        let own = pinned::files().filter(|file| vendor_of(file) == vendor);
        let (mut tables, others): (Vec<_>, Vec<_>) = own.partition(PinnedFile::is_table);
        let mut has_map = false;
        for file in others {
            let bytes = self.add(file)?;
            if file.path.ends_with(mapfile::NAME) {
                has_map = true;
                let rows = mapfile::listed(&String::from_utf8_lossy(&bytes), cpu);
                let is_listed = |table: &PinnedFile| {
                    let mut paths = rows.iter().map(|row| Path::new(vendor).join(&row.path));
                    paths.any(|path| Path::new(table.path).starts_with(path))
                };
                tables.retain(is_listed);
            }
        }
        // Arm's few files have no map. Each says which core it is for, so all that there are are taken.
        if !has_map {
            tables.retain(|table| !self.supply.lacks(table));
        }
        if tables.is_empty() {
            bail!(
                "this release of pmctop knows of no tables for this CPU; if its vendor has some, --load them"
            );
        }
        tables
            .into_iter()
            .try_for_each(|table| self.add(table).map(drop))
    }
}

fn vendor_of(file: &PinnedFile) -> &'static str {
    file.path.split('/').next().unwrap_or_default()
}

fn write(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    os::create_output_folder(path.parent().unwrap_or(path))?;
    os::create_file(path, true)?.write_all(bytes)
}
