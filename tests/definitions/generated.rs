//! Files that are made from the definitions. Run with `PMCTOP_UPDATE=1` to write them anew.

use std::fmt::Write;

use pmctop_catalog::definitions::DefinitionFile;
use pmctop_core::catalog::built_in;

use crate::definitions_of;

fn assert_current(path: &str, expected: &str) {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("PMCTOP_UPDATE").is_some() {
        std::fs::write(&path, expected).unwrap();
    }
    let found = std::fs::read_to_string(&path).unwrap().replace('\r', "");
    assert!(
        found == expected,
        "{} is out of date; run this test with PMCTOP_UPDATE=1",
        path.display()
    );
}

#[test]
fn the_schema_is_current() {
    let schema = serde_json::to_string_pretty(&schemars::schema_for!(DefinitionFile)).unwrap();
    assert_current("assets/definitions.schema.json", &(schema + "\n"));
}

#[test]
fn the_page_of_families_is_current() {
    let mut page = "# Families and their views

This page is generated from `metrics/`. No family has been checked on silicon: `pmctop verify` does
that. `pmctop list views --family NAME` explains each view, and `pmctop --demo NAME` shows it.
"
    .to_owned();
    for hardware in built_in().all_hardware().chunk_by(|a, b| a.name == b.name) {
        let views = |hardware: &pmctop_catalog::family::CpuModel| {
            definitions_of(&hardware.full_name(), &[], |all| {
                all.offered_views()
                    .into_iter()
                    .map(|view| format!("`{}`", view.name))
                    .collect::<Vec<_>>()
            })
        };
        let (first, usual) = (&hardware[0], views(&hardware[0]));
        write!(
            page,
            "\n## {}\n\n{}. {}\n\n{} views: {}.\n",
            first.name,
            first.family.title,
            first.family.checked,
            usual.len(),
            usual.join(", ")
        )
        .unwrap();
        for (name, own) in hardware[1..]
            .iter()
            .map(|variant| (variant.full_name(), views(variant)))
        {
            let differences = [("adds", &own, &usual), ("lacks", &usual, &own)]
                .into_iter()
                .filter_map(|(verb, these, those)| {
                    let names: Vec<_> = these
                        .iter()
                        .filter(|view| !those.contains(view))
                        .cloned()
                        .collect();
                    (!names.is_empty()).then(|| format!("{verb} {}", names.join(", ")))
                });
            let differences = differences
                .reduce(|a, b| format!("{a}, and {b}"))
                .unwrap_or_else(|| "has the same views".to_owned());
            write!(page, "\n`{name}` {differences}.\n").unwrap();
        }
    }
    assert_current("docs/families.md", &page);
}
