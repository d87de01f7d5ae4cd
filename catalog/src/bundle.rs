//! The built-in definitions, compiled so that a start decodes only what this CPU needs.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::control::ControlTable;
use crate::definitions::{DefinitionFile, File};
use crate::family::{CpuModel, Family, Model, Models, Vendor};
use crate::lazy::Lazy;
use crate::name::{same, suggestion};
use crate::problem::Problem;
use crate::sources::{FamilyFile, Sources};
use crate::yaml::{Entries, Short, Text};

/// An index over encoded families, units and files.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Bundle<'a> {
    #[serde(borrow)]
    families: Vec<(&'a str, Vec<Models>, Part)>,
    units: Vec<(&'a str, Part)>,
    files: Vec<EncodedFile<'a>>,
    controls: Part,
    /// They follow the index, so that opening it touches none of their pages.
    parts: &'a [u8],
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

/// The families that it is for with spaces between them, its outline, and its demo rates.
type EncodedFile<'a> = (&'a str, Part, Part);

/// Definitions whose events, metrics, views and verdicts are parts of their own.
#[derive(Serialize, Deserialize)]
struct Outline<'a> {
    path: &'a str,
    events: Vec<(&'a str, Part)>,
    metrics: Vec<(&'a str, Part)>,
    terms: Vec<(&'a str, &'a str)>,
    views: Vec<(&'a str, Part)>,
    verdicts: Vec<(&'a str, Part)>,
    rest: DefinitionFile,
}

impl<'a> Outline<'a> {
    fn append(
        parts: &mut Vec<u8>,
        File {
            path, definitions, ..
        }: &'a File,
    ) -> Part {
        let (events, metrics, terms, views, verdicts, demo) = Default::default();
        let outline = Self {
            path,
            events: Part::append_each(parts, &definitions.events),
            metrics: Part::append_each(parts, &definitions.metrics),
            terms: definitions
                .terms
                .iter()
                .map(|(name, formula)| (name, &**formula))
                .collect(),
            views: Part::append_each(parts, &definitions.views),
            verdicts: Part::append_each(parts, &definitions.verdicts),
            rest: DefinitionFile {
                events,
                metrics,
                terms,
                views,
                verdicts,
                demo,
                ..definitions.clone()
            },
        };
        Part::append(parts, &outline)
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
        self.families.iter().map(|(name, ..)| *name)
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
        for entry @ (_, models, _) in self.all_models() {
            if let Some(fit) = models.fit(cpu.vendor, cpu.family, cpu.model) {
                fitting.push((fit, entry));
            }
        }
        // The sort is stable, so of equal fits the first listed wins.
        fitting.sort_by_key(|(fit, _)| std::cmp::Reverse(*fit));
        fitting.into_iter().map(|(_, entry)| self.assemble(entry))
    }

    /// A family, as `zen2` or `zen2/server` names it.
    pub fn named(&self, wanted: &str) -> Result<CpuModel, String> {
        let (family, variant) = wanted
            .split_once('/')
            .map_or((wanted, None), |(family, part)| (family, Some(part)));
        let is_variant = |models: &Models| {
            variant.is_none_or(|v| models.variant.as_ref().is_some_and(|m| same(m, v)))
        };
        let found = self
            .all_models()
            .find(|(name, models, _)| same(name, family) && is_variant(models));
        found.map(|entry| self.assemble(entry)).ok_or_else(|| {
            let near = suggestion(family, self.family_names());
            format!(
                "unknown family `{}`{near} (`pmctop list families` shows all)",
                crate::name::excerpt(wanted)
            )
        })
    }

    /// Every family, once for each of its variants.
    pub fn all_hardware(&self) -> Vec<CpuModel> {
        let mut all: Vec<CpuModel> = Vec::new();
        for entry @ (name, models, _) in self.all_models() {
            if !all
                .iter()
                .any(|seen| seen.name == name && seen.models.variant == models.variant)
            {
                all.push(self.assemble(entry));
            }
        }
        all
    }

    pub fn controls(&self) -> ControlTable {
        self.part(self.controls)
    }

    fn all_models(&self) -> impl Iterator<Item = (&'a str, &Models, Part)> {
        self.families
            .iter()
            .flat_map(|(name, cpus, part)| cpus.iter().map(|models| (*name, models, *part)))
    }

    fn assemble(&self, (name, models, part): (&str, &Models, Part)) -> CpuModel {
        let family: Family = self.part(part);
        let unit = |wanted: &str| {
            self.units
                .iter()
                .find(|(name, _)| *name == wanted)
                .map(|&(_, part)| self.part(part))
        };
        CpuModel {
            name: name.to_owned(),
            cores: family
                .cores
                .iter()
                .filter_map(|(kind, name)| Some((kind.to_owned(), unit(name)?)))
                .collect(),
            units: models
                .units
                .iter()
                .chain(&family.units)
                .filter_map(|name| unit(name))
                .collect(),
            models: models.clone(),
            family,
        }
    }
}

impl Bundle<'static> {
    /// The files for this hardware, or all for `None`, without their `demo` rates.
    pub fn files(&self, hardware: Option<&CpuModel>) -> Vec<File> {
        self.files_with(hardware, |_| Entries::default())
    }

    /// The files for a simulation of this hardware.
    pub fn demo_files(&self, hardware: &CpuModel) -> Vec<File> {
        self.files_with(Some(hardware), |rates| self.part(rates))
    }

    fn files_with(
        &self,
        hardware: Option<&CpuModel>,
        demo: impl Fn(Part) -> Entries<Text>,
    ) -> Vec<File> {
        let applies = |families: &str| {
            hardware.is_none_or(|hardware| {
                hardware
                    .rank(families.split_terminator(' '), None)
                    .is_some()
            })
        };
        let chosen = self.files.iter().filter(|(families, ..)| applies(families));
        let file = |&(_, outline, rates): &EncodedFile| {
            let Outline {
                path,
                events,
                metrics,
                terms,
                views,
                verdicts,
                rest,
            } = self.part(outline);
            let term = |(name, formula)| (Text::at(name, 0), Text::at(formula, 0));
            let definitions = DefinitionFile {
                events: self.entries(events, Short),
                metrics: self.entries(metrics, Short),
                terms: Entries(terms.into_iter().map(term).collect()),
                views: self.entries(views, |view| view),
                verdicts: self.entries(verdicts, |verdict| verdict),
                demo: demo(rates),
                ..rest
            };
            File {
                path: path.to_owned(),
                text: String::new(),
                built_in: true,
                definitions,
            }
        };
        chosen.map(file).collect()
    }

    fn entries<T, E>(
        &self,
        parts: Vec<(&'static str, Part)>,
        wrap: fn(Lazy<T>) -> E,
    ) -> Entries<E> {
        let entry =
            |(name, Part(start))| (Text::at(name, 0), wrap(Lazy::encoded(&self.parts[start..])));
        Entries(parts.into_iter().map(entry).collect())
    }
}

/// Reads and checks a `metrics/` folder, and encodes it.
pub fn compile(folder: &Path) -> Result<Vec<u8>, Problem> {
    let Sources {
        families,
        units,
        files,
        controls,
    } = Sources::read(folder)?;

    let joined = |file: &File| {
        file.definitions
            .families
            .iter()
            .map(|name| &**name)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let (mut parts, file_families) = (Vec::new(), files.iter().map(joined).collect::<Vec<_>>());
    let bundle = Bundle {
        controls: Part::append(&mut parts, &controls),
        families: (families.iter())
            .map(|FamilyFile { name, family, .. }| {
                (
                    &**name,
                    family.cpus.clone(),
                    Part::append(&mut parts, family),
                )
            })
            .collect(),
        units: units
            .iter()
            .map(|(name, unit)| (&**name, Part::append(&mut parts, unit)))
            .collect(),
        files: (files.iter().zip(&file_families))
            .map(|(file, families)| {
                (
                    &**families,
                    Outline::append(&mut parts, file),
                    Part::append(&mut parts, &file.definitions.demo),
                )
            })
            .collect(),
        parts: &parts,
    };
    crate::check::check(&bundle.all_hardware(), &[], &files)?;
    controls.check(&bundle.all_hardware())?;
    Ok(encode(&bundle))
}
