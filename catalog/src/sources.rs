//! Reads the `metrics/` folder, for the build.
//!
//! A file's place says what it holds. A family's file lists the definition files that it includes.
//! This module turns those lists round into each file's `families`, so that from here on a built-in
//! file is chosen in the same way as a user's.

use std::path::Path;

use crate::control::ControlTable;
use crate::definitions::{DefinitionFile, File};
use crate::family::Family;
use crate::problem::Problem;
use crate::unit::Pmu;
use crate::yaml::{self, Entries, Text};

/// Everything in `metrics/`.
#[derive(Default)]
pub(crate) struct Sources {
    /// In the order of their names.
    pub families: Vec<FamilyFile>,
    pub units: Vec<(Text, Pmu)>,
    pub files: Vec<File>,
    pub controls: ControlTable,
}

pub(crate) struct FamilyFile {
    pub name: String,
    /// The vendor's folder, such as `metrics/amd`, where the family's includes are.
    folder: String,
    pub family: Family,
}

impl FamilyFile {
    fn problem(&self, message: String) -> Problem {
        Problem::with(format!("{}/{}.yaml", self.folder, self.name), message)
    }
}

impl Sources {
    pub fn read(folder: &Path) -> Result<Self, Problem> {
        let mut sources = Self::default();
        let mut problems = Vec::new();
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let entry = entry.map_err(|error| Problem::with(folder.display(), error))?;
            let within = entry.path().strip_prefix(folder).unwrap_or(entry.path());
            let path = format!("metrics/{}", within.display()).replace('\\', "/");
            if path.ends_with(".yaml") {
                problems.extend(sources.add(&path, yaml::read_text(entry.path())?).err());
            }
        }
        Problem::all(problems)?;
        sources.families.sort_by(|a, b| a.name.cmp(&b.name));
        sources.check_units()?;
        sources.apply_includes()?;
        Ok(sources)
    }

    fn add(&mut self, path: &str, text: String) -> Result<(), Problem> {
        let parts: Vec<_> = path.trim_end_matches(".yaml").split('/').collect();
        let families = match parts[1..] {
            ["units", _] => {
                let units: Entries<Pmu> = yaml::parse(path, &text)?;
                self.units.extend(units.0);
                return Ok(());
            }
            ["controls", _] => {
                self.controls.add(yaml::parse(path, &text)?);
                return Ok(());
            }
            ["shared", ..] => Vec::new(),
            [vendor, name] => {
                self.families.push(FamilyFile {
                    name: name.to_owned(),
                    folder: format!("metrics/{vendor}"),
                    family: yaml::parse(path, &text)?,
                });
                return Ok(());
            }
            [vendor, "shared", ..] => vec![Text::at(vendor.to_owned(), 0)],
            _ => Vec::new(),
        };
        let mut definitions: DefinitionFile = yaml::parse(path, &text)?;
        if !definitions.families.is_empty() {
            let message = "a built-in file has no `families`; list it in each family's `include`";
            return Err(Problem::with(path, message));
        }
        definitions.families = families;
        self.files.push(File {
            path: path.to_owned(),
            text,
            built_in: true,
            definitions,
        });
        Ok(())
    }

    fn check_units(&self) -> Result<(), Problem> {
        let mut problems = Vec::new();
        for file in &self.families {
            let family = &file.family;
            let of_cores = family.cores.iter().map(|(_, unit)| unit);
            let of_models = family.cpus.iter().flat_map(|models| &models.units);
            for unit in of_cores.chain(&family.units).chain(of_models) {
                let found = self
                    .units
                    .iter()
                    .filter(|(name, _)| **name == **unit)
                    .count();
                if found != 1 {
                    let message =
                        format!("metrics/units/ defines `{unit}` {found} times, not once");
                    problems.push(file.problem(message));
                }
            }
        }
        Problem::all(problems)
    }

    fn apply_includes(&mut self) -> Result<(), Problem> {
        let mut problems = Vec::new();
        for includer in &mut self.families {
            // The bundle has no use for the lists, so they are taken out of the family.
            let lists = std::mem::take(&mut includer.family.include);
            for (part, includes) in lists.iter() {
                let selector = match part {
                    "all" => includer.name.clone(),
                    _ => format!("{}/{part}", includer.name),
                };
                for include in includes {
                    let stem = format!("{}/{include}", includer.folder);
                    if !include_in(&mut self.files, &stem, &selector) {
                        problems.push(includer.problem(format!("{stem} holds no definitions")));
                    }
                }
            }
        }
        for file in &self.files {
            if file.definitions.families.is_empty() && !file.path.starts_with("metrics/shared/") {
                problems.push(Problem::with(&file.path, "no family includes this file"));
            }
        }
        Problem::all(problems)
    }
}

/// Gives `selector` the file `STEM.yaml`, or the files in the folder `STEM`. Says whether there were any.
fn include_in(files: &mut [File], stem: &str, selector: &str) -> bool {
    let mut found = false;
    for file in files {
        let rest = file.path.strip_prefix(stem);
        if rest.is_some_and(|rest| rest == ".yaml" || rest.starts_with('/')) {
            let selector = Text::at(selector.to_owned(), 0);
            file.definitions.families.push(selector);
            found = true;
        }
    }
    found
}
