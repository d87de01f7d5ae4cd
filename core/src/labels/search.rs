//! Finds the cgroup that a user means by a path or a label.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use pmctop_catalog::name::{clean, excerpt};
use pmctop_drivers::Obstacle;
use pmctop_drivers::cgroups::{self, Hierarchy};
use pmctop_drivers::sysfs::Sysfs;

use super::{CgroupLabels, SHORT_ID_DIGITS, container_id};

/// How many of the cgroups that share a label a message lists.
const MAX_LISTED: usize = 4;

/// The folder of the cgroup with this path, or else of the only one with this label.
pub(crate) fn find_cgroup(
    sysfs: &Sysfs,
    hierarchy: &Hierarchy,
    name: &str,
) -> Result<PathBuf, Obstacle> {
    let no_such_path = match hierarchy.folder(name) {
        Ok(folder) => return Ok(folder),
        Err(obstacle) => obstacle,
    };
    let mut paths = BTreeSet::new();
    cgroups::visit(&hierarchy.folder("/")?, |folder, _| {
        paths.insert(hierarchy.name(&folder));
    });
    let labels = CgroupLabels::new(sysfs);
    let labelled: Vec<_> = paths
        .into_iter()
        .map(|path| (labels.of(&path).text, path))
        .collect();
    let mut found = known_as(name, &labelled);
    // A container that has been started again may still have its old cgroup, which is empty.
    let is_in_use = |(_, path): &&(String, String)| {
        let folder = hierarchy.folder(path);
        folder.is_ok_and(|folder| cgroups::is_populated(&folder))
    };
    if found.iter().any(is_in_use) {
        found.retain(is_in_use);
    }
    match found[..] {
        [] => Err(no_such_path),
        [(_, path)] => hierarchy.folder(path),
        _ => Err(ambiguous(name, &found)),
    }
}

/// Those of these labels and paths that have the label `name`. Failing that, those that it is short for.
pub(crate) fn known_as<'a>(
    name: &str,
    labelled: &'a [(String, String)],
) -> Vec<&'a (String, String)> {
    let mut found: Vec<_> = labelled.iter().filter(|(label, _)| label == name).collect();
    if found.is_empty() {
        let all = labelled.iter();
        found.extend(all.filter(|(label, path)| is_short_for(name, label, path)));
    }
    // A cgroup counts those under it, so they are not rivals.
    let all = found.clone();
    found.retain(|(_, inner)| {
        let holds =
            |(_, outer): &&(_, String)| outer != inner && Path::new(inner).starts_with(outer);
        !all.iter().any(holds)
    });
    found
}

/// Whether `name` is the end of a label, a service without its ending, or the start of a container's id.
fn is_short_for(name: &str, label: &str, path: &str) -> bool {
    let id = path.rsplit('/').next().and_then(container_id);
    let is_id = name.len() >= SHORT_ID_DIGITS && id.is_some_and(|id| id.starts_with(name));
    is_id && !label.ends_with("/conmon")
        || label.strip_suffix(".service") == Some(name)
        || label != path && label.ends_with(&format!("/{name}"))
}

fn ambiguous(name: &str, found: &[&(String, String)]) -> Obstacle {
    let have_own_labels = found.iter().map(|(label, _)| label).all_unique();
    let mut names: Vec<_> = found
        .iter()
        .take(MAX_LISTED)
        .map(|(label, path)| clean(if have_own_labels { label } else { path }))
        .collect();
    if found.len() > MAX_LISTED {
        names.push("...".to_owned());
    }
    Obstacle::new(
        format!("`{}` stands for {} cgroups", excerpt(name), found.len()),
        format!("name one of them: {}", names.join(", ")),
    )
}
