//! The definitions for one CPU: the built-in ones, with the user's laid over them.

use std::path::{Path, PathBuf};

use pmctop_catalog::bundle::Bundle;
use pmctop_catalog::definitions::{Definitions, Event, File};
use pmctop_catalog::family::Hardware;
use pmctop_catalog::namespace::Namespace;
use pmctop_catalog::problem::Problem;
use pmctop_catalog::yaml::{Entries, Short, Text};
use pmctop_catalog::{check, yaml};
use pmctop_drivers::kperf::{Kperf, Listed};

use crate::machine::Identity;
use crate::{Error, Result};

/// The index of everything in `metrics/`.
pub fn built_in() -> Bundle<'static> {
    Bundle::open(include_bytes!(concat!(env!("OUT_DIR"), "/metrics.postcard")))
}

#[derive(Clone, Debug)]
pub struct Catalog {
    pub hardware: Hardware,
    /// The built-in files, then the user's in the order loaded.
    pub files: Vec<File>,
}

impl Catalog {
    pub fn for_cpu(identity: &Identity) -> Self {
        let bundle = built_in();
        let catalog = Self::of(bundle.for_cpu(identity.vendor, identity.family, identity.model), &bundle);
        pmctop_drivers::os::kperf()
            .iter()
            .flatten()
            .fold(catalog, |catalog, kperf| catalog.with_database(kperf))
    }

    /// Adds the names in macOS's database of events, under all others.
    pub fn with_database(mut self, kperf: &Kperf) -> Self {
        let event = |Listed { name, about }: &Listed| {
            let named = Event::from(Text::at(format!("cpu/{name}/"), 0));
            (
                Text::at(name.clone(), 0),
                Short(Event { vendor: Some(name.clone()), about: Some(about.clone()), ..named }),
            )
        };
        let definitions = Definitions {
            events: Entries(kperf.events().iter().map(event).collect()),
            ..Definitions::default()
        };
        self.files.insert(
            0,
            File { definitions, path: "/usr/share/kpep".to_owned(), text: String::new(), built_in: false },
        );
        self
    }

    /// For a family, as `zen2` or `zen2/server` names it.
    pub fn for_family(name: &str) -> Result<Self> {
        let bundle = built_in();
        Ok(Self::of(bundle.named(name).map_err(Error::Usage)?, &bundle))
    }

    fn of(hardware: Hardware, bundle: &Bundle) -> Self {
        Self { files: bundle.files(Some(&hardware)), hardware }
    }

    /// Adds files, and the files in folders. With a mistake in any, none is added.
    pub fn load(&mut self, paths: &[PathBuf]) -> Result<()> {
        let mut files = Vec::new();
        for path in paths {
            read_path(path, &mut files)?;
        }
        self.add(files)
    }

    /// Checks definitions against every family that they are for, and adds them.
    pub fn add(&mut self, files: Vec<File>) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let bundle = built_in();
        let mut known = bundle.files(None);
        known.extend(self.files.iter().filter(|file| !file.built_in).cloned());
        check::check(&bundle.all_hardware(), &known, &files)?;
        self.files.extend(files);
        Ok(())
    }

    pub fn names(&self, core_type: &str) -> Namespace<'_> {
        Namespace::new(&self.hardware, core_type, &self.files)
    }
}

fn read_path(path: &Path, files: &mut Vec<File>) -> Result<(), Problem> {
    let is_yaml = |path: &Path| {
        path.extension().is_some_and(|end| ["yaml", "yml"].iter().any(|y| end.eq_ignore_ascii_case(y)))
    };
    for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
        let entry = entry.map_err(|error| match error.io_error() {
            Some(cause) => Problem::with(error.path().unwrap_or(path).display(), cause),
            None => Problem::with(path.display(), error),
        })?;
        if !entry.path().is_dir() && (entry.depth() == 0 || is_yaml(entry.path())) {
            let (path, text) = (entry.path().display().to_string(), yaml::read_text(entry.path())?);
            files.push(File { definitions: yaml::parse(&path, &text)?, path, text, built_in: false });
        }
    }
    Ok(())
}
