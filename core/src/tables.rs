//! The vendors' tables that are installed on this machine. Nothing here runs until a name needs them.

use std::path::{Path, PathBuf};

use pmctop_catalog::definitions::File;
use pmctop_catalog::family::{CpuModel, Model, Vendor};
use pmctop_catalog::load::{Loader, Precedence, mapfile};
use pmctop_catalog::problem::Problem;
use pmctop_drivers::os;

/// Where `pmctop tables update` puts tables unless it is told otherwise.
pub fn own_folder() -> Option<PathBuf> {
    Some(os::config_folder()?.join("tables"))
}

/// Where a package puts them: in `share` beside the program's `bin`.
fn packaged_folder() -> Option<PathBuf> {
    let program = std::env::current_exe().ok()?;
    Some(program.parent()?.parent()?.join("share/pmctop/tables"))
}

/// The folders that may have tables. The first that has any for this CPU is used.
pub fn folders() -> Vec<PathBuf> {
    own_folder().into_iter().chain(packaged_folder()).collect()
}

/// A search of the installed tables for one CPU.
pub(crate) struct Search<'a> {
    pub model: Model,
    pub hardware: &'a CpuModel,
    /// The built-in definitions, whose names the tables leave alone.
    pub known: &'a [&'a File],
    /// Gives every family. Only a file that no map lists needs them, to tell whose it is.
    pub families: fn() -> Vec<CpuModel>,
    /// The one event to look for, if not everything is wanted.
    pub only: Option<&'a str>,
}

impl Search<'_> {
    pub fn run(&self) -> Result<Vec<File>, Problem> {
        let first_with_any = || {
            for folder in folders() {
                let files = self.in_folder(&folder)?;
                if !files.is_empty() {
                    return Ok(files);
                }
            }
            Ok(Vec::new())
        };
        // A message quotes the line with the mistake, so under sudo a file must be one that the caller can read.
        os::as_caller(first_with_any)
            .unwrap_or_else(|error| Err(Problem::with("cannot act as sudo's caller", error)))
    }

    fn in_folder(&self, folder: &Path) -> Result<Vec<File>, Problem> {
        let Ok(entries) = std::fs::read_dir(folder) else {
            return Ok(Vec::new());
        };
        let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        if folder.join(mapfile::NAME).is_file() {
            paths = vec![folder.to_owned()];
        }
        paths.retain(|path| self.may_have_tables(path));
        paths.sort();
        let mut families = Vec::new();
        if !paths.iter().all(|path| path.join(mapfile::NAME).is_file()) {
            families = (self.families)();
        }
        let mut loader = Loader::new(self.model, self.hardware, &families).only(self.only);
        for path in &paths {
            loader.find(path)?;
        }
        Ok(loader.finish(self.known, Precedence::UnderBuiltIn).tables)
    }

    /// A package has a folder for each vendor, and the others' need not be opened.
    fn may_have_tables(&self, path: &Path) -> bool {
        let is_another_vendors =
            |vendor: &Vendor| *vendor != self.model.vendor && path.ends_with(vendor.name());
        !Vendor::NAMED.iter().any(is_another_vendors)
    }
}
