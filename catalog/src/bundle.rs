//! The built-in definitions, compiled so that a start decodes only what this CPU needs.

use std::collections::HashSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::control::ControlTable;
use crate::definitions::{DefinitionFile, File};
use crate::family::{CpuModel, Family, Model, Models, Vendor};
use crate::lazy::Lazy;
use crate::name::{excerpt, same, suggestion};
use crate::problem::Problem;
use crate::sources::Sources;
use crate::unit::Pmu;
use crate::yaml::{Entries, Short, Text};

/// An index over encoded families, units and files.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Bundle<'a> {
    /// One for each line of each family's `cpus`.
    #[serde(borrow)]
    cpus: Vec<CpuEntry<'a>>,
    units: Vec<(&'a str, Part)>,
    files: Vec<FileEntry<'a>>,
    controls: Part,
    /// The encoded values. They follow the index, so that opening it touches none of their pages.
    parts: &'a [u8],
}

#[derive(Debug, Serialize, Deserialize)]
struct CpuEntry<'a> {
    family_name: &'a str,
    models: Models,
    family: Part,
}

#[derive(Debug, Serialize, Deserialize)]
struct FileEntry<'a> {
    path: &'a str,
    /// The file's `families`, with spaces between them.
    families: &'a str,
    outline: Part,
    /// A real machine has no use for the demo's rates.
    demo: Part,
}

/// A file whose events and metrics are parts of their own, so that each is decoded only if it is used.
#[derive(Serialize, Deserialize)]
struct Outline<'a> {
    #[serde(borrow)]
    events: Vec<(&'a str, Part)>,
    metrics: Vec<(&'a str, Part)>,
    rest: DefinitionFile,
}

/// Where one encoded value starts among the parts.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Part(usize);

impl Part {
    fn append(parts: &mut Vec<u8>, value: &impl Serialize) -> Self {
        let part = Self(parts.len());
        parts.extend(encode(value));
        part
    }

    fn append_each<'a>(
        parts: &mut Vec<u8>,
        entries: &'a Entries<impl Serialize>,
    ) -> Vec<(&'a str, Self)> {
        entries
            .iter()
            .map(|(name, value)| (name, Self::append(parts, value)))
            .collect()
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("every definition type has a postcard form")
}

pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> T {
    postcard::from_bytes(bytes).expect("the build encoded this with the same types")
}

impl<'a> Bundle<'a> {
    /// Opens the output of [`compile`].
    pub fn open(bytes: &'a [u8]) -> Self {
        decode(bytes)
    }

    fn part<T: Deserialize<'a>>(&self, Part(start): Part) -> T {
        decode(&self.parts[start..])
    }

    pub fn family_names(&self) -> impl Iterator<Item = &'a str> {
        let families = self.cpus.chunk_by(|a, b| a.family_name == b.family_name);
        families.map(|entries| entries[0].family_name)
    }

    /// The family that a CPU's numbers fit best.
    pub fn for_cpu(&self, vendor: Vendor, family: u32, model: u32) -> CpuModel {
        let cpu = Model {
            vendor,
            family,
            model,
            stepping: 0,
        };
        self.candidates(cpu).next().unwrap_or_default()
    }

    /// The families that a CPU's numbers fit, the closest first. The last is the generic one.
    pub fn candidates(&self, cpu: Model) -> impl Iterator<Item = CpuModel> {
        let mut fitting = Vec::new();
        for entry in &self.cpus {
            if let Some(fit) = entry.models.fit(cpu) {
                fitting.push((fit, entry));
            }
        }
        // The sort is stable, so of equal fits the first listed wins.
        fitting.sort_by_key(|(fit, _)| std::cmp::Reverse(*fit));
        fitting.into_iter().map(|(_, entry)| self.assemble(entry))
    }

    /// A family, as `zen2` or `zen2/server` names it.
    pub fn named(&self, wanted: &str) -> Result<CpuModel, String> {
        let (family, variant) = match wanted.split_once('/') {
            Some((family, variant)) => (family, Some(variant)),
            None => (wanted, None),
        };
        let found = self.cpus.iter().find(|entry| {
            same(entry.family_name, family)
                && variant.is_none_or(|variant| entry.models.is_variant(variant))
        });
        found.map(|entry| self.assemble(entry)).ok_or_else(|| {
            let near = suggestion(family, self.family_names());
            format!(
                "unknown family `{}`{near} (`pmctop list families` shows all)",
                excerpt(wanted)
            )
        })
    }

    /// Every family, once for each of its variants.
    pub fn all_hardware(&self) -> Vec<CpuModel> {
        let mut seen = HashSet::new();
        self.cpus
            .iter()
            .filter(|entry| seen.insert((entry.family_name, &entry.models.variant)))
            .map(|entry| self.assemble(entry))
            .collect()
    }

    pub fn controls(&self) -> ControlTable {
        self.part(self.controls)
    }

    fn unit(&self, wanted: &str) -> Option<Pmu> {
        let (_, part) = self.units.iter().find(|(name, _)| *name == wanted)?;
        Some(self.part(*part))
    }

    fn assemble(&self, entry: &CpuEntry) -> CpuModel {
        let mut family: Family = self.part(entry.family);
        family.demo.sockets = entry.models.demo_sockets.unwrap_or(family.demo.sockets);
        let cores = family.cores.iter();
        let units = entry.models.units.iter().chain(&family.units);
        CpuModel {
            name: entry.family_name.to_owned(),
            cores: cores
                .filter_map(|(core_type, unit)| Some((core_type.to_owned(), self.unit(unit)?)))
                .collect(),
            units: units.filter_map(|name| self.unit(name)).collect(),
            models: entry.models.clone(),
            family,
        }
    }
}

impl Bundle<'static> {
    /// The files for this hardware, or all for `None`, without their `demo` rates.
    pub fn files(&self, hardware: Option<&CpuModel>) -> Vec<File> {
        self.files
            .iter()
            .filter(|entry| hardware.is_none_or(|hardware| entry.is_for(hardware)))
            .map(|entry| self.file(entry))
            .collect()
    }

    /// The files for a simulation of this hardware.
    pub fn demo_files(&self, hardware: &CpuModel) -> Vec<File> {
        let mut files = Vec::new();
        for entry in self.files.iter().filter(|entry| entry.is_for(hardware)) {
            let mut file = self.file(entry);
            file.definitions.demo = self.part(entry.demo);
            files.push(file);
        }
        files
    }

    fn file(&self, entry: &FileEntry) -> File {
        let outline: Outline = self.part(entry.outline);
        File {
            path: entry.path.to_owned(),
            text: String::new(),
            built_in: true,
            definitions: DefinitionFile {
                events: self.entries(outline.events),
                metrics: self.entries(outline.metrics),
                ..outline.rest
            },
        }
    }

    fn entries<T>(&self, parts: Vec<(&'static str, Part)>) -> Entries<Short<T>> {
        let entries = parts.into_iter().map(|(name, Part(start))| {
            (
                Text::at(name, 0),
                Short(Lazy::encoded(&self.parts[start..])),
            )
        });
        Entries(entries.collect())
    }
}

impl FileEntry<'_> {
    fn is_for(&self, hardware: &CpuModel) -> bool {
        let families = self.families.split_terminator(' ');
        hardware.rank(families, None).is_some()
    }
}

/// Reads and checks a `metrics/` folder, and encodes it.
pub fn compile(folder: &Path) -> Result<Vec<u8>, Problem> {
    let sources = Sources::read(folder)?;
    let mut parts = Vec::new();
    let mut bundle = Bundle {
        controls: Part::append(&mut parts, &sources.controls),
        ..Bundle::default()
    };
    for file in &sources.families {
        let family = Part::append(&mut parts, &file.family);
        bundle
            .cpus
            .extend(file.family.cpus.iter().map(|models| CpuEntry {
                family_name: &file.name,
                models: models.clone(),
                family,
            }));
    }
    for (name, unit) in &sources.units {
        bundle.units.push((name, Part::append(&mut parts, unit)));
    }
    let families_of_files: Vec<_> = sources.files.iter().map(joined_families).collect();
    for (file, families) in sources.files.iter().zip(&families_of_files) {
        let outline = Outline {
            events: Part::append_each(&mut parts, &file.definitions.events),
            metrics: Part::append_each(&mut parts, &file.definitions.metrics),
            rest: DefinitionFile {
                events: Entries::default(),
                metrics: Entries::default(),
                demo: Entries::default(),
                ..file.definitions.clone()
            },
        };
        bundle.files.push(FileEntry {
            path: &file.path,
            families,
            outline: Part::append(&mut parts, &outline),
            demo: Part::append(&mut parts, &file.definitions.demo),
        });
    }
    bundle.parts = &parts;
    let all_hardware = bundle.all_hardware();
    crate::check::check(&all_hardware, &[], &sources.files)?;
    sources.controls.check(&all_hardware)?;
    Ok(encode(&bundle))
}

fn joined_families(file: &File) -> String {
    let names: Vec<&str> = file
        .definitions
        .families
        .iter()
        .map(|name| &**name)
        .collect();
    names.join(" ")
}
