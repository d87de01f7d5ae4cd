//! The built-in definitions, compiled so that a start decodes only what this CPU needs.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::control::ControlTable;
use crate::definitions::{Definitions, File};
use crate::family::{Family, Hardware, Models, Vendor};
use crate::name::{same, suggestion};
use crate::problem::Problem;
use crate::unit::Unit;
use crate::yaml::{self, Entries, Text};

/// An index over encoded families, units and files.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Bundle<'a> {
    #[serde(borrow)]
    families: Vec<(&'a str, Vec<Models>, &'a [u8])>,
    units: Vec<(&'a str, &'a [u8])>,
    files: Vec<EncodedFile<'a>>,
    controls: &'a [u8],
}

/// A path, the families that it is for, and its definitions and demo rates, encoded apart.
type EncodedFile<'a> = (&'a str, Vec<&'a str>, [&'a [u8]; 2]);

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("every definition type has a postcard form")
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).expect("the build encoded this with the same types")
}

impl<'a> Bundle<'a> {
    /// Opens the output of [`compile`].
    pub fn open(bytes: &'a [u8]) -> Self {
        postcard::from_bytes(bytes).expect("the build encoded this with the same types")
    }

    pub fn family_names(&self) -> impl Iterator<Item = &'a str> {
        self.families.iter().map(|(name, ..)| *name)
    }

    /// The family that fits a CPU best.
    pub fn for_cpu(&self, vendor: Vendor, family: u32, model: u32) -> Hardware {
        let fits = self.all_models().filter_map(|entry| Some((entry.1.fit(vendor, family, model)?, entry)));
        // Of equal fits, the first listed wins.
        let best = fits.min_by_key(|(fit, _)| std::cmp::Reverse(*fit));
        best.map(|(_, entry)| self.assemble(entry)).unwrap_or_default()
    }

    /// A family, as `zen2` or `zen2/server` names it.
    pub fn named(&self, wanted: &str) -> Result<Hardware, String> {
        let (family, variant) =
            wanted.split_once('/').map_or((wanted, None), |(family, part)| (family, Some(part)));
        let is_variant =
            |models: &Models| variant.is_none_or(|v| models.variant.as_ref().is_some_and(|m| same(m, v)));
        let found = self.all_models().find(|(name, models, _)| same(name, family) && is_variant(models));
        found.map(|entry| self.assemble(entry)).ok_or_else(|| {
            let near = suggestion(family, self.family_names());
            format!(
                "unknown family `{}`{near} (`pmctop list families` shows all)",
                crate::name::excerpt(wanted)
            )
        })
    }

    /// Every family, once for each of its variants.
    pub fn all_hardware(&self) -> Vec<Hardware> {
        let mut all: Vec<Hardware> = Vec::new();
        for entry @ (name, models, _) in self.all_models() {
            if !all.iter().any(|seen| seen.name == name && seen.models.variant == models.variant) {
                all.push(self.assemble(entry));
            }
        }
        all
    }

    /// The files for this hardware, or all for `None`, without their `demo` rates.
    pub fn files(&self, hardware: Option<&Hardware>) -> Vec<File> {
        self.files_with(hardware, |_| Entries::default())
    }

    /// The files for a simulation of this hardware.
    pub fn demo_files(&self, hardware: &Hardware) -> Vec<File> {
        self.files_with(Some(hardware), decode)
    }

    fn files_with(&self, hardware: Option<&Hardware>, demo: impl Fn(&[u8]) -> Entries<Text>) -> Vec<File> {
        let applies =
            |families: &[&str]| hardware.is_none_or(|hardware| hardware.rank(families, None).is_some());
        let chosen = self.files.iter().filter(|(_, families, _)| applies(families));
        chosen
            .map(|(path, _, [rest, rates])| File {
                path: (*path).to_owned(),
                text: String::new(),
                built_in: true,
                definitions: Definitions { demo: demo(rates), ..decode(rest) },
            })
            .collect()
    }

    pub fn controls(&self) -> ControlTable {
        decode(self.controls)
    }

    fn all_models(&self) -> impl Iterator<Item = (&'a str, &Models, &'a [u8])> {
        self.families.iter().flat_map(|(name, cpus, bytes)| cpus.iter().map(|models| (*name, models, *bytes)))
    }

    fn assemble(&self, (name, models, bytes): (&str, &Models, &[u8])) -> Hardware {
        let family: Family = decode(bytes);
        let unit = |wanted: &str| {
            self.units.iter().find(|(name, _)| *name == wanted).map(|(_, bytes)| decode(bytes))
        };
        Hardware {
            name: name.to_owned(),
            cores: family
                .cores
                .iter()
                .filter_map(|(kind, name)| Some((kind.to_owned(), unit(name)?)))
                .collect(),
            units: models.units.iter().chain(&family.units).filter_map(|name| unit(name)).collect(),
            models: models.clone(),
            family,
        }
    }
}

/// Reads and checks a `metrics/` folder, and encodes it.
pub fn compile(folder: &Path) -> Result<Vec<u8>, Problem> {
    let (mut families, mut units, mut files, mut problems) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut controls = ControlTable::default();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.map_err(|error| Problem::with(folder.display(), error))?;
        let within = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        let path = format!("metrics/{}", within.display()).replace('\\', "/");
        if !path.ends_with(".yaml") {
            continue;
        }
        let text = yaml::read_text(entry.path())?;
        let read = match path.split('/').collect::<Vec<_>>()[1..] {
            ["units", _] => yaml::parse(&path, &text).map(|found: Entries<Unit>| units.extend(found.0)),
            [name, "family.yaml"] => {
                yaml::parse(&path, &text).map(|f: Family| families.push((name.to_owned(), f)))
            }
            ["controls", _] => yaml::parse(&path, &text).map(|found| controls.add(found)),
            _ => yaml::parse(&path, &text).map(|definitions: Definitions| {
                files.push(File { path: path.clone(), text: text.clone(), built_in: true, definitions });
            }),
        };
        problems.extend(read.err());
    }
    Problem::all(std::mem::take(&mut problems))?;
    for (name, family) in &families {
        let used = family.cores.iter().map(|(_, unit)| unit).chain(&family.units);
        for unit in used.chain(family.cpus.iter().flat_map(|models| &models.units)) {
            let found = units.iter().filter(|(known, _)| **known == **unit).count();
            if found != 1 {
                let message = format!("metrics/units/ defines `{unit}` {found} times, not once");
                problems.push(Problem::with(format!("metrics/{name}/family.yaml"), message));
            }
        }
    }
    Problem::all(problems)?;

    let family_bytes: Vec<_> = families.iter().map(|(_, family)| encode(family)).collect();
    let unit_bytes: Vec<_> = units.iter().map(|(_, unit)| encode(unit)).collect();
    let file_bytes: Vec<_> = files
        .iter()
        .map(|File { definitions, .. }| {
            [
                encode(&Definitions { demo: Entries::default(), ..definitions.clone() }),
                encode(&definitions.demo),
            ]
        })
        .collect();
    let control_bytes = encode(&controls);
    let bundle = Bundle {
        controls: &control_bytes,
        families: families
            .iter()
            .zip(&family_bytes)
            .map(|((n, f), bytes)| (&**n, f.cpus.clone(), &**bytes))
            .collect(),
        units: units.iter().zip(&unit_bytes).map(|((name, _), bytes)| (&**name, &**bytes)).collect(),
        files: (files.iter().zip(&file_bytes))
            .map(|(file, bytes)| {
                (
                    &*file.path,
                    file.definitions.families.iter().map(|f| &**f).collect(),
                    [&*bytes[0], &*bytes[1]],
                )
            })
            .collect(),
    };
    crate::check::check(&bundle.all_hardware(), &[], &files)?;
    controls.check(&bundle.all_hardware())?;
    Ok(encode(&bundle))
}
