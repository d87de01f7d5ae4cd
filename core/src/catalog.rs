//! The definitions for one CPU: the built-in ones, with the user's laid over them.

use std::path::PathBuf;
use std::sync::OnceLock;

use pmctop_catalog::bundle::Bundle;
use pmctop_catalog::check;
use pmctop_catalog::control::{Control, Feature};
use pmctop_catalog::definitions::{DefaultView, DefinitionFile, Event, File, Screen};
use pmctop_catalog::family::{CpuModel, Model, Vendor};
use pmctop_catalog::load::{Loaded, Loader, Precedence};
use pmctop_catalog::name::same;
use pmctop_catalog::namespace::Namespace;
use pmctop_catalog::problem::Problem;
use pmctop_catalog::yaml::{Entries, Short, Text};
use pmctop_drivers::kperf::{DatabaseEvent, Kperf};
use pmctop_drivers::os;

use crate::machine::{Identity, Machine};
use crate::tables::Search;
use crate::{Error, Result};

/// The index of everything in `metrics/`.
pub fn built_in() -> Bundle<'static> {
    Bundle::open(pmctop_metrics::BUNDLE)
}

/// The closest family whose counters the CPU can have.
fn closest_family(bundle: &Bundle, identity: &Identity) -> CpuModel {
    let is_possible = |hardware: &CpuModel| {
        if hardware.family.predates_x86_64 {
            return !identity.hypervisor && !identity.is_x86_64();
        }
        // All that is known of an unlisted Intel CPU's counters is what CPUID says.
        let rests_on_cpuid = !hardware.is_exact() && hardware.models.vendor == Vendor::Intel;
        !(rests_on_cpuid && identity.lacks_perfmon())
    };
    let mut candidates = bundle.candidates(identity.model());
    candidates.find(is_possible).unwrap_or_default()
}

/// The controls of a machine's exact model. No file of a user's has a say in them.
pub fn controls(machine: &Machine) -> Vec<Control> {
    let bundle = built_in();
    let identity = &machine.identity;
    let core_types: Vec<_> = machine
        .core_types
        .iter()
        .map(|core_type| &*core_type.name)
        .collect();
    let has = |feature: &Feature| {
        machine.simulated
            || identity.leaf(feature.leaf)[feature.word as usize] >> feature.bit & 1 == 1
    };
    bundle
        .controls()
        .of(&closest_family(&bundle, identity), &core_types, has)
}

/// Where the user's own definitions are, if there are any.
pub fn own_definitions() -> Option<PathBuf> {
    let folder = os::config_folder()?.join("definitions");
    (folder.is_dir() && os::as_caller(|| folder.is_dir()).unwrap_or(true)).then_some(folder)
}

#[derive(Clone, Debug)]
pub struct Catalog {
    pub hardware: CpuModel,
    /// The built-in files, then the user's in the order loaded.
    pub files: Vec<File>,
    model: Model,
    /// The installed tables, once a name has needed them. They lie between the built-in files and the user's.
    tables: OnceLock<Vec<File>>,
}

impl Catalog {
    pub fn for_cpu(identity: &Identity) -> Self {
        let bundle = built_in();
        let hardware = closest_family(&bundle, identity);
        let catalog = Self {
            files: bundle.files(Some(&hardware)),
            hardware,
            model: identity.model(),
            tables: OnceLock::new(),
        };
        match os::kperf() {
            Some(Ok(kperf)) => catalog.with_database(&kperf),
            _ => catalog,
        }
    }

    /// Adds the names in macOS's database of events, under all others.
    pub fn with_database(mut self, kperf: &Kperf) -> Self {
        let event = |DatabaseEvent { name, about }: &DatabaseEvent| {
            let named = Event::from(Text::at(format!("cpu/{name}/"), 0));
            (
                Text::at(name.clone(), 0),
                Short::new(Event {
                    vendor: Some(name.clone()),
                    about: Some(about.clone()),
                    ..named
                }),
            )
        };
        let definitions = DefinitionFile {
            events: Entries(kperf.events().iter().map(event).collect()),
            ..DefinitionFile::default()
        };
        self.files.insert(
            0,
            File {
                definitions,
                path: "/usr/share/kpep".to_owned(),
                text: String::new(),
                built_in: false,
            },
        );
        self
    }

    /// For a family, as `zen2` or `zen2/server` names it.
    pub fn for_family(name: &str) -> Result<Self> {
        let bundle = built_in();
        let hardware = bundle.named(name).map_err(Error::Usage)?;
        Ok(Self {
            files: bundle.demo_files(&hardware),
            model: hardware.models.first(),
            tables: OnceLock::new(),
            hardware,
        })
    }

    /// Adds files, and the files in folders. With a mistake in any, none is added.
    pub fn load(&mut self, paths: &[PathBuf]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let families = built_in().all_hardware();
        let mut loader = Loader::new(self.model, &self.hardware, &families);
        // A message quotes the line with the mistake, so under sudo a file must be one that the caller can read.
        os::as_caller(|| paths.iter().try_for_each(|path| loader.read(path)))
            .map_err(Error::doing("act as sudo's caller"))??;
        if loader.lacks_events() {
            self.load_tables()?;
        }
        let known: Vec<_> = self.all_files().collect();
        let loaded = loader.finish(&known, Precedence::OverBuiltIn);
        self.extend(loaded, &families)
    }

    /// The CPU as vendors' tables know it.
    pub fn model(&self) -> Model {
        self.model
    }

    /// Reads the installed tables, unless that has been done, and gives them. [`Self::names`] then has their names.
    pub fn load_tables(&self) -> Result<&[File]> {
        if let Some(tables) = self.tables.get() {
            return Ok(tables);
        }
        let tables = self.search_tables(None)?;
        Ok(self.tables.get_or_init(|| tables))
    }

    /// What to tell one whose name for an event or metric is unknown. `what` is the word that `list` takes.
    pub(crate) fn where_to_look(&self, what: &str) -> String {
        let search = format!("`pmctop list {what} PATTERN` searches the known ones.");
        if self.load_tables().is_ok_and(|tables| !tables.is_empty()) {
            return search;
        }
        format!(
            "{search} For more, run `pmctop tables update`, or --load a vendor's table: \
             github.com/intel/perfmon, or tools/perf/pmu-events in Linux's source"
        )
    }

    /// Looks for one event in the installed tables, without loading the rest.
    pub(crate) fn event_in_tables(
        &self,
        name: &str,
        core_type: &str,
    ) -> Result<Option<Event>, Problem> {
        if self.tables.get().is_some() {
            return Ok(None);
        }
        let files = self.search_tables(Some(name))?;
        let names = Namespace::new(&self.hardware, core_type, &files);
        let found = names.events().find(|(known, ..)| same(known, name));
        Ok(found.map(|(_, event, _)| event.clone()))
    }

    fn search_tables(&self, only: Option<&str>) -> Result<Vec<File>, Problem> {
        let known: Vec<_> = self.files.iter().filter(|file| file.built_in).collect();
        let search = Search {
            model: self.model,
            hardware: &self.hardware,
            known: &known,
            families: || built_in().all_hardware(),
            only,
        };
        search.run()
    }

    /// The installed tables come first, so that every file of the user's wins over them.
    fn all_files(&self) -> impl Iterator<Item = &File> {
        self.tables.get().into_iter().flatten().chain(&self.files)
    }

    /// Checks definitions against every family that they are for, and adds them.
    pub fn add(&mut self, definitions: Vec<File>) -> Result<()> {
        self.extend(
            Loaded {
                definitions,
                tables: Vec::new(),
            },
            &built_in().all_hardware(),
        )
    }

    fn extend(
        &mut self,
        Loaded {
            definitions,
            tables,
        }: Loaded,
        families: &[CpuModel],
    ) -> Result<()> {
        if !definitions.is_empty() {
            let built_in = built_in().files(None);
            let check = || {
                let own = self.all_files().filter(|file| !file.built_in);
                let known: Vec<_> = built_in.iter().chain(own).chain(&tables).collect();
                check::check(families, &known, &definitions)
            };
            // A name that is unknown so far may be one of the installed tables'.
            if let Err(problem) = check() {
                if self.load_tables()?.is_empty() {
                    return Err(problem.into());
                }
                check()?;
            }
        }
        self.files.extend(tables.into_iter().chain(definitions));
        Ok(())
    }

    /// What the monitor puts first, by the last file that says so.
    pub fn screen(&self) -> Screen {
        let mut files = self.files.iter().rev();
        files
            .find_map(|file| file.definitions.screen.clone())
            .unwrap_or_default()
    }

    /// What is counted when nothing is asked for, by the last file that says so.
    pub(crate) fn default_view(&self) -> DefaultView {
        let mut files = self.files.iter().rev();
        files
            .find_map(|file| file.definitions.default_view.clone())
            .unwrap_or_default()
    }

    /// The names of the events that every running core counts, the surest first.
    pub(crate) fn basic_events(&self) -> impl Iterator<Item = &str> {
        let lists = self
            .files
            .iter()
            .map(|file| &file.definitions.never_zero.basic);
        lists.flatten().map(|name| &**name)
    }

    pub fn names(&self, core_type: &str) -> Namespace<'_> {
        Namespace::new(&self.hardware, core_type, self.all_files())
    }
}
